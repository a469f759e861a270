//! Turns the selected tests into tasks, in the order in which they depend on each other.

use super::device_tests::DeviceTests;
use super::jobs::Ends;
use super::runner::Runner;
use crate::device_tests::DeviceTest;
use crate::judge::{self, DeviceRun};
use crate::model::{Ask, Ending, GetterCall, Task};
use crate::plan::{Depth, Need, Planned, TestKind};
use crate::vocabulary::{CONCURRENCY, RELEASE_OBJECTS};
use crate::worker::Error;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use ur_conform_expectations::Getter;
use ur_conform_expectations::family::{self, Object};

/// The getters that UR allows to be called from several threads at once.
const THREAD_SAFE: [Getter; 5] =
    [Getter::LoaderConfig, Getter::Adapter, Getter::Platform, Getter::Device, Getter::Context];

impl Runner<'_, '_, '_> {
    /// Runs every task that the devices' tests need. The native API is asked only if there is
    /// something to `compare` it with.
    pub fn gather(&mut self, compare: bool, jobs: Option<NonZeroUsize>) -> Result<Ends, Error> {
        let tests = self.device_tests();
        let wanted = self.wanted_queries(&tests);
        self.make_objects(&wanted, &tests);
        self.probe(&wanted);
        if self.plan.depth == Depth::Full {
            self.run(|_, device| repeatable(device).rev().map(Task::Again).collect());
            self.race();
            self.misuse();
            if compare {
                self.query_native();
            }
            self.run(|_, device| device.runnable().flat_map(driver_tasks).collect());
        }
        self.finish();
        if tests.is_empty() { Ok(Ends::default()) } else { self.use_devices(&tests, jobs) }
    }

    /// Probes the queries that the tasks so far have blamed, and releases the objects.
    pub fn finish(&mut self) {
        let table = &self.plan.table;
        let blamed = |device: &DeviceRun<'_>| {
            device.blamed().filter_map(|name| table.position(name)).collect()
        };
        self.probe(&Vec::from_iter(self.devices.iter().map(blamed)));
        self.release();
    }

    /// For each device, the queries that its own tests or its sub-devices' need.
    fn wanted_queries(&self, tests: &DeviceTests) -> Vec<BTreeSet<usize>> {
        let mut wanted = vec![BTreeSet::new(); self.devices.len()];
        let busy_roots = BTreeSet::from_iter(tests.keys().map(|index| index.root));
        for (position, device) in self.devices.iter().enumerate() {
            // Their types help to tell which of them share hardware.
            if busy_roots.len() > 1
                && device.parent.is_none()
                && busy_roots.contains(&device.index.root)
            {
                wanted[position].extend(self.plan.table.position("TYPE"));
            }
            let needs = device.runnable().flat_map(|test| &test.needs);
            for need in needs.filter(|need| self.plan.offers(need.query)) {
                wanted[device.parent.filter(|_| need.of_parent).unwrap_or(position)]
                    .insert(need.query);
            }
        }
        wanted
    }

    fn make_objects(&mut self, wanted: &[BTreeSet<usize>], tests: &DeviceTests) {
        let table = &self.plan.table;
        let needed = |(device, queries): (&DeviceRun<'_>, &BTreeSet<usize>)| {
            let mut families: BTreeSet<&str> =
                queries.iter().filter_map(|query| table.queries[*query].getter.family()).collect();
            for test in device.runnable() {
                if let TestKind::Creation(object) = test.kind {
                    families.insert(object.family);
                }
            }
            let names = tests.get(&device.index).into_iter().flatten();
            let tests = names.filter_map(|name| DeviceTest::named(name));
            families.extend(tests.flat_map(|test| &test.needs));
            for object in family::OBJECTS.iter().rev() {
                if families.contains(object.family) {
                    families.extend(object.needs);
                }
            }
            families
        };
        let needed: Vec<BTreeSet<&str>> = self.devices.iter().zip(wanted).map(needed).collect();
        for Object { family, .. } in family::OBJECTS.iter().filter(|object| object.made) {
            self.run(|position, _| {
                Vec::from_iter(
                    needed[position].contains(family).then(|| Task::Make(family.to_string())),
                )
            });
        }
    }

    fn probe(&mut self, wanted: &[BTreeSet<usize>]) {
        self.run(|position, device| {
            let new = wanted[position].iter().filter(|query| !device.queries.contains_key(query));
            new.copied().map(Task::Probe).collect()
        });
    }

    /// Asks the thread-safe queries from several threads. If that kills the worker, each is raced
    /// by itself, to find the one to blame.
    fn race(&mut self) {
        let table = &self.plan.table;
        let asks = |device: &DeviceRun<'_>| -> Vec<Ask> {
            let is_safe = |ask: &Ask| THREAD_SAFE.contains(&table.queries[ask.query].getter);
            repeatable(device).filter(is_safe).collect()
        };
        self.run(|_, device| {
            Vec::from_iter(Some(asks(device)).filter(|asks| !asks.is_empty()).map(Task::Threads))
        });
        self.run(|_, device| {
            match device.tasks.get(CONCURRENCY).map(|(_, record)| &record.ending) {
                Some(Ending::Died(..)) => {
                    asks(device).into_iter().map(|ask| Task::Threads(vec![ask])).collect()
                }
                _ => Vec::new(),
            }
        });
    }

    fn misuse(&mut self) {
        let table = &self.plan.table;
        let getter_of = |need: &Need| table.queries[need.query].getter;
        self.run(|_, device| {
            let answered = |&Need { query, .. }: &Need| {
                let evidence = device.queries.get(&query).filter(|evidence| evidence.is_whole())?;
                let read = evidence.probe.saw(GetterCall::Read)?;
                (read.succeeded() && read.overrun.is_none())
                    .then_some(Ask { query, size: read.lent })
            };
            let mut tasks = Vec::new();
            for test in device.runnable().filter(|test| matches!(test.kind, TestKind::Arguments)) {
                for needs in test.needs.chunk_by(|a, b| getter_of(a) == getter_of(b)) {
                    let Some(ask) = needs.iter().find_map(answered) else { continue };
                    let calls = GetterCall::MISUSES.into_iter().map(|(call, _)| call);
                    let specified =
                        calls.filter(|call| call.specified(getter_of(&needs[0])).is_some());
                    tasks.extend(specified.map(|call| Task::Misuse(ask, call)));
                }
            }
            tasks
        });
    }

    /// Every device is asked what any is tested for, since it may be another's twin.
    fn query_native(&mut self) {
        let (table, selection) = (&self.plan.table, self.plan.selection);
        let tests = self.devices.iter().flat_map(DeviceRun::runnable);
        let mut queries: BTreeSet<usize> = tests
            .filter_map(
                |test| if let TestKind::Query(query) = test.kind { Some(query) } else { None },
            )
            .filter(|query| table.queries[*query].getter == Getter::Device)
            .collect();
        if queries.is_empty() {
            return;
        }
        queries.extend(
            ["VENDOR_ID", "DEVICE_ID", "UUID"].iter().filter_map(|name| table.position(name)),
        );
        self.run(|_, device| {
            // What took the worker down would do the same beneath UR.
            let is_safe = |query: &usize| {
                device
                    .queries
                    .get(query)
                    .is_none_or(|evidence| evidence.probe.saw(GetterCall::Read).is_some())
            };
            let wanted = device.parent.is_some() || selection.may_have_root(&device.device.id);
            let task = || Task::QueryNative(queries.iter().copied().filter(is_safe).collect());
            Vec::from_iter(wanted.then(task))
        });
    }

    pub fn release(&mut self) {
        self.run(|_, device| {
            let made = device.tasks.iter().any(|(name, (family, _))| {
                Object::of(family).is_some() || DeviceTest::named(name).is_some()
            });
            let earlier = device.tasks.get(RELEASE_OBJECTS);
            let failed =
                earlier.is_some_and(|(_, record)| judge::task(record, RELEASE_OBJECTS).has_error());
            Vec::from_iter((made && !failed).then_some(Task::Release))
        });
    }
}

/// A task for each part of `test`, if it is of the `driver` family.
fn driver_tasks(test: &Planned) -> impl Iterator<Item = Task> {
    let parts = if let TestKind::Driver(_, test) = test.kind { (test.parts)().len() } else { 0 };
    (0..parts).map(|part| Task::Driver(test.name.clone(), part))
}

/// The queries that have harmed no worker so far, each with a buffer that has room to spare.
fn repeatable<'a>(device: &'a DeviceRun<'_>) -> impl DoubleEndedIterator<Item = Ask> + 'a {
    let whole =
        device.queries.iter().filter(|(_, evidence)| device.selected && evidence.is_whole());
    whole.filter_map(|(&query, evidence)| {
        Some(Ask { query, size: evidence.probe.saw(GetterCall::ReadLarger)?.lent })
    })
}
