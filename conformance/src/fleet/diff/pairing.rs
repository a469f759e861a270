//! Which device of one run is which of another.

use crate::model::{Device, Report};
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// For each device of `new`, the position of the same one in `old`.
///
/// A device is known by its backend and UUID, else by its model. On one machine another UUID is
/// another device; between two machines, devices of one model stand for each other.
pub(super) fn pair(old: &Report, new: &Report) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        old: &old.devices,
        new: &new.devices,
        partners: vec![None; new.devices.len()],
        taken: vec![false; old.devices.len()],
    };
    // Sub-devices may share one UUID, so they are paired within their parents, and after them.
    for sub_devices in [false, true] {
        let level = |device: &Device| device.is_sub_device() == sub_devices;
        let uuid = |d: &Device| Some((d.backend.clone(), d.uuid.clone().filter(|_| level(d))?));
        let model = |device: &Device| level(device).then(|| device.model());
        let anonymous = |device: &Device| model(device).filter(|_| device.uuid.is_none());
        let both = |device: &Device| Some((uuid(device)?, model(device)?));
        pairing.by(both, both);
        pairing.by(uuid, uuid);
        pairing.by(anonymous, anonymous);
        pairing.by(anonymous, model);
        pairing.by(model, anonymous);
        if old.host != new.host {
            pairing.by(model, model);
        }
    }
    pairing.partners
}

struct Pairing<'a> {
    old: &'a [Device],
    new: &'a [Device],
    partners: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Pairing<'_> {
    /// Pairs the devices that are left and have equal keys, in their order.
    fn by<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(&Device) -> Option<K>,
        new_key: impl Fn(&Device) -> Option<K>,
    ) {
        // A parent goes by its old position, once it has been paired.
        let (mut old_parents, mut new_parents) = (HashMap::new(), HashMap::new());
        for (device, partner) in self.new.iter().zip(&self.partners) {
            if let Some(partner) = *partner {
                old_parents.insert(self.old[partner].id.as_str(), partner);
                new_parents.insert(device.id.as_str(), partner);
            }
        }
        let mut waiting = HashMap::<_, VecDeque<usize>>::new();
        for (position, device) in self.old.iter().enumerate() {
            if let Some(key) = old_key(device).filter(|_| !self.taken[position]) {
                let parent = device.parent_id().and_then(|id| old_parents.get(id));
                waiting.entry((parent, key)).or_default().push_back(position);
            }
        }
        for (device, partner) in self.new.iter().zip(&mut self.partners) {
            if let Some(key) = new_key(device).filter(|_| partner.is_none()) {
                let parent = device.parent_id().and_then(|id| new_parents.get(id));
                *partner = waiting.get_mut(&(parent, key)).and_then(VecDeque::pop_front);
                partner.iter().for_each(|&position| self.taken[position] = true);
            }
        }
    }
}
