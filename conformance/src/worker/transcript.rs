//! What the present worker did that later tasks rest on, which a reproducer has to do too.

use crate::model::{DeviceIndex, Record, Request, Task};
use std::collections::HashMap;
use ur_conform_adapters::log::Step;

/// The driver's start, and what was made since for each device.
#[derive(Clone, Default)]
pub(super) struct Transcript {
    start: Vec<Step>,
    partitions: HashMap<usize, Vec<Step>>,
    fixtures: HashMap<DeviceIndex, Vec<Step>>,
}

impl Transcript {
    /// Gives `record` its set-up, and notes what `request` has added for later ones.
    pub fn note(&mut self, request: &Request, record: &mut Record) {
        match request {
            Request::Start(_) => *self = Self { start: record.steps.clone(), ..Self::default() },
            Request::Shutdown => {
                record.setup =
                    self.start.iter().chain(self.partitions.values().flatten()).cloned().collect()
            }
            Request::Perform(index, task) => {
                let partition = self.partitions.get(&index.root).filter(|_| index.sub.is_some());
                let fixtures = self.fixtures.entry(*index).or_default();
                record.setup = [
                    &self.start[..],
                    &[Step::Shared][..],
                    partition.map_or(&[][..], Vec::as_slice),
                    fixtures,
                ]
                .concat();
                for at in (0..record.steps.len()).filter(|at| record.steps[*at] == Step::Shared) {
                    let rest = &record.steps[at + 1..];
                    let length = if matches!(rest.first(), Some(Step::Call(_))) { 2 } else { 1 };
                    let before = record.steps[..at].last();
                    fixtures
                        .extend(before.filter(|it| matches!(it, Step::Unreproducible(_))).cloned());
                    fixtures.extend(rest.iter().take(length).cloned());
                }
                if let Task::Partition(_) = task {
                    self.partitions.insert(index.root, record.steps.clone());
                }
            }
        }
    }
}
