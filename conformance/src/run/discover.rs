//! Who the devices are, and which sub-devices they have.
//!
//! A device's name is a query like any other, probed once: a fault in it costs that query alone.

use super::runner::Runner;
use crate::judge::{DeviceRun, PARTITIONING, Reading};
use crate::model::{Ask, Device, DeviceIndex, GetterCall, Reply, Task};
use crate::vocabulary::CREATE_SUB_DEVICES;
use std::collections::BTreeSet;
use ur_conform_expectations::{Check, Table, Value};

const IDENTITY: [&str; 6] =
    ["NAME", "UUID", "VENDOR_ID", "DEVICE_ID", "DRIVER_VERSION", "PLATFORM_INFO_NAME"];
/// The root devices that a new worker must recognise, from the first on.
const RECOGNISED: usize = 16;

impl Runner<'_, '_, '_> {
    /// Identifies the root devices, adds each one's sub-devices after it, and marks the selected.
    pub fn discover(&mut self) {
        let (table, selection) = (&self.plan.table, self.plan.selection);
        let may_be_selected = |device: &Device| {
            selection.has_backend(&device.backend) && selection.may_have_root(&device.id)
        };
        self.identify(&[&IDENTITY[..], &PARTITIONING].concat(), &may_be_selected);
        self.run(|_, root| {
            fingerprint(root, table).into_iter().chain(partition(root, table)).collect()
        });

        for root in std::mem::take(&mut self.devices) {
            let count =
                match root.tasks.get(CREATE_SUB_DEVICES).and_then(|(_, record)| record.reply()) {
                    Some(Reply::SubDevices(Ok(count))) => *count,
                    _ => 0,
                };
            let (Device { id, backend, spec, .. }, index) = (root.device.clone(), root.index);
            let parent = self.devices.len();
            self.devices.push(root);
            self.devices.extend((0..count).map(|sub| {
                let device = Device {
                    id: format!("{id}.{sub}"),
                    backend: backend.clone(),
                    spec: spec.clone(),
                    parent: Some(id.clone()),
                    ..Device::default()
                };
                DeviceRun::new(DeviceIndex { sub: Some(sub), ..index }, device, Some(parent))
            }));
        }
        self.identify(&IDENTITY, &|device| device.parent.is_some());

        for position in 0..self.devices.len() {
            let DeviceRun { device, parent, .. } = &self.devices[position];
            let parent = parent.map(|parent| &self.devices[parent].device);
            self.devices[position].selected = selection.has_device(device, parent);
        }
    }

    /// Asks `names`, and what the exemptions select devices by, of each device that is `wanted`.
    fn identify(&mut self, names: &[&str], wanted: &dyn Fn(&Device) -> bool) {
        let (plan, table) = (self.plan, &self.plan.table);
        let deciding =
            |device: &Device| BTreeSet::from_iter(plan.known.deciding_queries(&device.backend));
        for listed in [false, true] {
            let due = |device: &Device| -> Vec<usize> {
                let more = deciding(device).into_iter().filter(|name| !names.contains(name));
                let names = names.iter().copied().chain(more);
                let due = names.filter(|name| {
                    wanted(device) && plan.may_skip(&device.backend, name) == listed
                });
                due.filter_map(|name| table.position(name))
                    .filter(|query| plan.offers(*query))
                    .collect()
            };
            self.run(|_, run| due(&run.device).into_iter().map(Task::Probe).collect());
            for run in &mut self.devices {
                let deciding = deciding(&run.device);
                for name in due(&run.device).into_iter().map(|query| &table.queries[query].name) {
                    let Some(value) =
                        run.judge(name, table).and_then(|(_, reading)| reading.value().cloned())
                    else {
                        continue;
                    };
                    let number = value.number().and_then(|number| number.try_into().ok());
                    if let Some(number) = number.filter(|_| deciding.contains(name.as_str())) {
                        run.device.answers.insert(name.clone(), number);
                    }
                    describe(&mut run.device, name, value);
                }
            }
        }
    }
}

fn describe(device: &mut Device, name: &str, value: Value) {
    let number = value.number().and_then(|number| u32::try_from(number).ok());
    match (name, value) {
        ("NAME", Value::Text(text)) => device.name = Some(text),
        ("DRIVER_VERSION", Value::Text(text)) => device.driver_version = Some(text),
        ("PLATFORM_INFO_NAME", Value::Text(text)) => device.platform = Some(text),
        ("VENDOR_ID", _) => device.vendor_id = number,
        ("DEVICE_ID", _) => device.device_id = number,
        ("UUID", Value::List(bytes))
            if bytes.len() == 16 && bytes.iter().any(|byte| byte.number() != Some(0)) =>
        {
            let digits = hex::encode(Vec::from_iter(
                bytes.iter().map(|byte| byte.number().unwrap_or_default() as u8),
            ));
            device.uuid = Some(
                [&digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]]
                    .join("-"),
            );
        }
        _ => {}
    }
}

/// A read by which a new worker shows that it has found the same device.
fn fingerprint(root: &DeviceRun<'_>, table: &Table) -> Option<Task> {
    ["UUID", "NAME"].iter().filter(|_| root.index.root < RECOGNISED).find_map(|name| {
        let (judgement, reading) = root.judge(name, table)?;
        let query = table.position(name)?;
        let size = root.queries[&query].probe.saw(GetterCall::Read)?.lent;
        let harmless =
            judgement.violations.iter().all(|violation| violation.check == Check::ShortBuffer);
        (harmless && matches!(reading, Reading::Sound(_)))
            .then_some(Task::Recognise(Ask { query, size }))
    })
}

/// The task that splits `root`, if it says that it can be split.
fn partition(root: &DeviceRun<'_>, table: &Table) -> Option<Task> {
    let number = |name| match root.judge(name, table)?.1 {
        Reading::Sound(value) => u32::try_from(value.number()?).ok(),
        _ => None,
    };
    let [Some(2..), Some(units)] = PARTITIONING.map(number) else { return None };
    Some(Task::Partition(units))
}
