//! The devices and contexts that a sequence's queues are on.

use super::*;
use ur_conform_expectations::commands::{Command, Devices, Storage};

/// A device in a context.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub context: Handle,
    pub device: Handle,
}

/// The sites of `devices`. Later sequences share them, since each context needs its own programs.
pub(super) fn of(trial: &Trial, devices: Devices) -> Result<Vec<Site>> {
    let own = Site { context: trial.shared_context()?, device: trial.device() };
    let members = match devices {
        Devices::One => return Ok(vec![own]),
        Devices::Peers => trial.with_peer()?,
        Devices::SubDevices => trial.fixtures.with_sub_devices()?,
        Devices::Contexts => vec![own.device],
    };
    let context =
        trial.fixtures.shared(format!("{devices:?}"), |scope| Ok(scope.context(&members)?))?;
    let sites = members.iter().map(|&device| Site { context, device });
    // A device that splits into one part has that for both.
    Ok((devices == Devices::Contexts)
        .then_some(own)
        .into_iter()
        .chain(sites.cycle())
        .take(3)
        .collect())
}

impl Run<'_> {
    pub(super) fn site(&self, queue: usize) -> Site {
        self.sites[self.sequence.site(queue)]
    }

    /// The queue at `position`, whose flags the device need have only if it lists them.
    pub(super) fn new_queue(&self, position: usize) -> Result<Handle> {
        use ResultCode as R;
        let (flags, site, table) =
            (self.sequence.queues[position], self.site(position), &self.trial.session.table);
        let mut each = (0..u32::BITS).map(|bit| flags & 1 << bit).filter(|flag| *flag != 0);
        if let Some(flag) = each.find(|flag| table.constant("ur_queue_flags_t", *flag).is_none()) {
            return unsupported(format!("{} has no queue flag {flag:#x}", table.release));
        }
        let refusals = [R::INVALID_QUEUE_PROPERTIES, R::INVALID_VALUE, R::UNSUPPORTED_FEATURE];
        match self.trial.queue(site.context, site.device, flags) {
            Err(failure)
                if failure.returned(&refusals)
                    && flags & !self.trial.nested(site.device).flags(QUEUE_PROPERTIES)? != 0 =>
            {
                unsupported(format!("the device has no queue with the flags {flags:#x}"))
            }
            queue => Ok(queue?),
        }
    }

    /// The position of the queue that gives `memory` its bytes, and reads it back.
    pub(super) fn home_queue(&self, memory: usize) -> usize {
        let home = self.sequence.home(memory);
        (0..self.queues.len()).find(|queue| self.sequence.site(*queue) == home).unwrap_or(0)
    }

    /// The queue and the event of each latest command on a buffer of `command`, if that was on
    /// another device. UR's guide has an adapter migrate a buffer only behind such a wait.
    pub(super) fn latest_elsewhere(&self, command: &Command) -> Vec<(usize, Handle)> {
        let buffers = command
            .places()
            .filter(|at| matches!(self.sequence.memories[at.memory].storage, Storage::Buffer(_)));
        let latest = buffers.filter_map(|at| self.memories[at.memory].latest);
        latest
            .filter(|(queue, _)| self.sequence.site(*queue) != self.sequence.site(command.queue))
            .collect()
    }
}
