//! Turns the selected tests into tasks, in the order in which they depend on each other.

use super::Depth;
use super::examinee::{Batch, Context, Examinee};
use crate::judge;
use crate::plan::{Kind, Need};
use crate::probe::Call;
use crate::vocabulary::{self, NATIVE_HANDLE, RELEASE_OBJECTS};
use crate::worker::{Ask, Ending, Record, Reply, Session, Task};
use std::collections::BTreeSet;
use ur_conform_adapters::Missing;
use ur_conform_expectations::Getter;
use ur_conform_expectations::family::{self, Object};

/// Runs every task that the tests of `examinees` need.
pub(super) fn gather(
    session: &mut Session<'_>,
    context: &Context<'_>,
    examinees: &mut [Examinee<'_>],
) {
    let mut wanted = vec![vec![false; context.table.queries.len()]; examinees.len()];
    for (position, examinee) in examinees.iter().enumerate() {
        for test in
            examinee.tests.iter().filter(|test| examinee.skipped(&test.name, context).is_none())
        {
            let offered =
                |need: &&Need| context.getters.contains(&context.table.queries[need.query].getter);
            for need in test.needs.iter().filter(offered) {
                let owner = examinee.parent.filter(|_| need.of_parent).unwrap_or(position);
                wanted[owner][need.query] = true;
            }
        }
    }
    let positions = |marks: Vec<bool>| (0..marks.len()).filter(|query| marks[*query]).collect();
    let wanted: Vec<Vec<usize>> = wanted.into_iter().map(positions).collect();
    let mut stage = Stage { session, context, examinees };
    stage.make_objects(&wanted);
    stage.probe(&wanted);
    if context.depth == Depth::Full {
        stage.ask_again();
        stage.race();
        stage.misuse();
        stage.consult();
        stage.experiment_by_backend();
    }
    stage.probe_blockers();
    stage.release();
}

pub(super) struct Stage<'s, 'w, 'e> {
    pub session: &'s mut Session<'w>,
    pub context: &'s Context<'s>,
    pub examinees: &'s mut [Examinee<'e>],
}

impl Stage<'_, '_, '_> {
    /// Runs the tests that are one task each. `choose` gives a device's: the family, the name,
    /// and the task or else the record of why it cannot run.
    pub fn tasks(
        &mut self,
        choose: impl Fn(usize, &Examinee<'_>) -> Vec<(&'static str, String, Result<Task, Record>)>,
    ) {
        let mut batch = Batch::new();
        for (position, examinee) in self.examinees.iter_mut().enumerate() {
            for (family, name, task) in choose(position, examinee) {
                match examinee.skipped(&name, self.context).map_or(task, Err) {
                    Ok(task) => batch.add(position, (family, name), task),
                    Err(record) => drop(examinee.tasks.insert(name, (family, record))),
                }
            }
        }
        for ((position, (family, name)), record) in batch.run(self.session) {
            self.examinees[position].tasks.insert(name, (family, record));
        }
    }

    fn make_objects(&mut self, wanted: &[Vec<usize>]) {
        let table = &self.context.table;
        let needed = |(examinee, queries): (&Examinee<'_>, &Vec<usize>)| {
            let mut families: BTreeSet<&str> =
                queries.iter().filter_map(|query| table.queries[*query].getter.family()).collect();
            for test in &examinee.tests {
                match test.kind {
                    Kind::Creation(object) => families.extend([object.family]),
                    Kind::Experiment(experiment) => families.extend(experiment.needs),
                    _ => {}
                }
            }
            for object in family::OBJECTS.iter().rev() {
                if families.contains(object.family) {
                    families.extend(object.needs);
                }
            }
            families
        };
        let needed: Vec<BTreeSet<&str>> = self.examinees.iter().zip(wanted).map(needed).collect();
        for object in family::OBJECTS.iter().filter(|object| object.made) {
            self.tasks(|position, examinee| {
                let task = || {
                    obstacle(examinee, object.needs)
                        .map_or_else(|| Ok(Task::Make(examinee.place, object.family.into())), Err)
                };
                needed[position]
                    .contains(object.family)
                    .then(|| (object.family, vocabulary::creation(object.family), task()))
                    .into_iter()
                    .collect()
            });
        }
    }

    pub fn probe(&mut self, wanted: &[Vec<usize>]) {
        let mut batch = Batch::new();
        for (position, examinee) in self.examinees.iter_mut().enumerate() {
            for &index in &wanted[position] {
                if examinee.queries.contains_key(&index) {
                    continue;
                }
                let query = &self.context.table.queries[index];
                // A mapping is made with the granularity, so that cannot wait for one.
                let object = match query.getter {
                    Getter::VirtualMemGranularity => Some("context"),
                    getter => getter.family(),
                };
                match examinee
                    .skipped(&query.name, self.context)
                    .or_else(|| obstacle(examinee, object.as_slice()))
                {
                    Some(record) => drop(examinee.queries.insert(index, record.into())),
                    None => batch.add(position, index, Task::Probe(examinee.place, index)),
                }
            }
        }
        for ((position, index), record) in batch.run(self.session) {
            self.examinees[position].queries.insert(index, record.into());
        }
    }

    fn misuse(&mut self) {
        let mut batch = Batch::new();
        for (position, examinee) in self.examinees.iter().enumerate() {
            for test in &examinee.tests {
                if !matches!(test.kind, Kind::Arguments)
                    || examinee.skipped(&test.name, self.context).is_some()
                {
                    continue;
                }
                let answered = |query: usize| {
                    let evidence = examinee.queries.get(&query)?;
                    let read = evidence.probe.saw(Call::Read).filter(|read| {
                        evidence.is_whole() && read.succeeded() && read.overrun.is_none()
                    })?;
                    Some(Ask { query, size: read.lent })
                };
                let getter_of = |need: &Need| self.context.table.queries[need.query].getter;
                for needs in test.needs.chunk_by(|a, b| getter_of(a) == getter_of(b)) {
                    let Some(ask) = needs.iter().find_map(|need| answered(need.query)) else {
                        continue;
                    };
                    let getter = getter_of(&needs[0]);
                    let misuses = Call::MISUSES.into_iter().map(|(call, _)| call);
                    for call in misuses.filter(|call| call.specified(getter).is_some()) {
                        batch.add(
                            position,
                            (test.name.as_str(), getter),
                            Task::Misuse(examinee.place, ask, call),
                        );
                    }
                }
            }
        }
        for ((position, (name, getter)), record) in batch.run(self.session) {
            self.examinees[position].misuses.entry(name).or_default().push((getter, record));
        }
    }

    /// Every device is asked what any is tested for, since it may be another's twin.
    fn consult(&mut self) {
        let context = self.context;
        let of_device = |query: &usize| context.table.queries[*query].getter == Getter::Device;
        let tested = self.examinees.iter().flat_map(|examinee| &examinee.tests);
        let mut queries: BTreeSet<usize> = tested
            .filter_map(|test| if let Kind::Query(query) = test.kind { Some(query) } else { None })
            .filter(of_device)
            .collect();
        if queries.is_empty() || !(context.layered || context.accompanied) {
            return;
        }
        queries.extend(
            ["VENDOR_ID", "DEVICE_ID", "UUID"]
                .iter()
                .filter_map(|name| context.table.position(name)),
        );
        self.tasks(|_, examinee| {
            if examinee.place.sub.is_none()
                && !context.setup.selection.may_have_root(&examinee.device.id)
            {
                return Vec::new();
            }
            // What was skipped, or took the worker down, would do the same beneath UR.
            let safe = |query: &usize| {
                examinee
                    .queries
                    .get(query)
                    .is_none_or(|evidence| evidence.probe.saw(Call::Read).is_some())
            };
            let task =
                Task::Consult(examinee.place, queries.iter().copied().filter(safe).collect());
            vec![(family::CONTRACT, NATIVE_HANDLE.into(), Ok(task))]
        });
    }

    /// These tests make and release objects, so each adapter has a worker of its own for them.
    /// What one adapter leaves behind in the loader or the heap is then never blamed on the next.
    fn experiment_by_backend(&mut self) {
        let has_some = |examinee: &&Examinee<'_>| {
            examinee.tests.iter().any(|test| matches!(test.kind, Kind::Experiment(_)))
        };
        let backends: BTreeSet<String> =
            self.examinees.iter().filter(has_some).map(|e| e.device.backend.clone()).collect();
        for (position, backend) in backends.iter().enumerate() {
            if position > 0 {
                self.release();
                self.session.renew();
            }
            self.experiment(backend);
        }
    }

    fn experiment(&mut self, backend: &str) {
        let table = &self.context.table;
        self.tasks(|_, examinee| {
            if examinee.device.backend != backend {
                return Vec::new();
            }
            let failed = |name: &&&str| {
                examinee.judge(name, table).is_some_and(|(judgement, reading)| {
                    reading.is_failure() || judgement.is_fatal()
                })
            };
            let experiments = examinee.tests.iter().filter_map(|test| {
                if let Kind::Experiment(experiment) = test.kind { Some(experiment) } else { None }
            });
            experiments
                .map(|experiment| {
                    let unsound = experiment
                        .inputs
                        .iter()
                        .find(failed)
                        .map(|name| Record::not_run(format!("{name} gave no sound value")));
                    let task =
                        unsound.or_else(|| obstacle(examinee, experiment.needs)).map_or_else(
                            || Ok(Task::Experiment(examinee.place, experiment.name.into())),
                            Err,
                        );
                    (experiment.family, experiment.name.into(), task)
                })
                .collect()
        });
    }

    fn release(&mut self) {
        self.tasks(|_, examinee| {
            let made = examinee
                .tasks
                .values()
                .any(|(family, _)| *family == family::CLAIMS || Object::of(family).is_some());
            let has_failed = (examinee.tasks.get(RELEASE_OBJECTS))
                .is_some_and(|(_, record)| judge::task(record, RELEASE_OBJECTS).has_error());
            (made && !has_failed)
                .then(|| {
                    (family::CONTRACT, RELEASE_OBJECTS.into(), Ok(Task::Release(examinee.place)))
                })
                .into_iter()
                .collect()
        });
    }
}

/// The record that blocks a test if the object of one of `families` could not be made.
fn obstacle(examinee: &Examinee<'_>, families: &[&str]) -> Option<Record> {
    families.iter().find_map(|family| {
        let name = vocabulary::creation(family);
        let (_, record) = examinee.tasks.get(&name)?;
        match &record.ending {
            Ending::NotRun(_) => Some(record.clone()),
            Ending::Replied(Reply::Missing(Missing::Blocked { query, .. })) => {
                Some(Record::not_run(format!("{query} gave no sound value")))
            }
            _ => judge::task(record, &name)
                .blocks()
                .then(|| Record::not_run(format!("{name} failed"))),
        }
    })
}
