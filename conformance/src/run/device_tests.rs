//! Runs the tests that use a device.

use super::jobs::Ends;
use super::runner::Runner;
use crate::device_tests::DeviceTest;
use crate::judge::DeviceRun;
use crate::model::{DeviceIndex, Task};
use crate::plan::{Planned, TestKind};
use crate::worker::Error;
use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;
use ur_conform_adapters::ur::surroundings::DISPATCH;

/// The names of the device tests that are run on each device that has any.
pub(super) type DeviceTests = HashMap<DeviceIndex, BTreeSet<&'static str>>;

impl Runner<'_, '_, '_> {
    /// Each device's selected tests, with their controls. Where one is strict, its root device also
    /// runs each function's own test of strict calls.
    pub fn device_tests(&self) -> DeviceTests {
        let name = |test: &Planned| {
            if let TestKind::DeviceTest(test) = test.kind { Some(&*test.name) } else { None }
        };
        let mut all = DeviceTests::new();
        for device in &self.devices {
            let mut names = BTreeSet::from_iter(device.runnable().filter_map(name));
            if names.is_empty() {
                continue;
            }
            let mut is_strict = false;
            for test in DeviceTest::all().rev() {
                if names.contains(&*test.name) {
                    names.extend(&test.controls);
                    is_strict |= test.is_strict;
                }
            }
            all.entry(device.index).or_default().extend(names);
            if is_strict {
                let own = DeviceTest::all()
                    .filter(|test| test.inputs_of().is_some() && test.is_in(&self.plan.table));
                let root = DeviceIndex { sub: None, ..device.index };
                all.entry(root).or_default().extend(own.map(|test| &*test.name));
            }
        }
        all
    }

    /// Runs `tests`. Each root device has workers of its own, so what one leaves behind in the loader
    /// or the heap is never blamed on the next.
    pub fn use_devices(
        &mut self,
        tests: &DeviceTests,
        jobs: Option<NonZeroUsize>,
    ) -> Result<Ends, Error> {
        let has_tests = |device: &DeviceRun<'_>| tests.contains_key(&device.index);
        self.for_each_root(jobs, has_tests, |runner| {
            // The queries were asked as the user's environment has it.
            runner.workers.add_variable(DISPATCH);
            runner.run_in_order(tests);
            runner.finish();
        })
    }

    fn run_in_order(&mut self, tests: &DeviceTests) {
        let wanted = Vec::from_iter(self.devices.iter().map(|device| tests.get(&device.index)));
        let turns = DeviceTest::all().flat_map(|test| (0..wanted.len()).map(move |at| (test, at)));
        let is_wanted = |(test, position): &(&DeviceTest, usize)| {
            wanted[*position].is_some_and(|names| names.contains(&*test.name))
        };
        let mut has_objects = false;
        for (test, position) in turns.filter(is_wanted) {
            // What UR does not promise may wreck a process, so it has one to itself.
            let is_risky = !test.is_promised() && !self.is_blocked(position, test);
            if is_risky && has_objects {
                self.release();
                self.workers.renew();
            }
            self.run_device_test(position, test);
            if is_risky {
                self.workers.renew();
            }
            has_objects = !is_risky;
        }
    }

    fn is_blocked(&self, position: usize, test: &DeviceTest) -> bool {
        let task = Task::DeviceTest(test.name.clone(), None);
        self.devices[position].obstacle(&task, &self.plan.table).is_some()
    }
}
