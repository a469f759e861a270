//! Runs a test that is made of sequences, and shrinks those that fail.
//!
//! Each sequence is a task of its own, so the search goes on in a new worker after a crash.

use super::runner::Runner;
use crate::judge::{self, Symptom};
use crate::model::{Ending, Found, Outcome, Record, Reply, Task};
use ur_conform_adapters::Missing;
use ur_conform_expectations::commands::{self, Mode, Owner, Sequence, Test};
use ur_conform_expectations::{Check, Got, Severity};

/// What shrinking one sequence may cost, in runs and in new workers.
const RUNS: usize = 600;
const WORKERS: usize = 24;
/// A workload's warnings, and its faults after the first few, are worth that many times less.
const THRIFT: usize = 4;
/// A test ends once its own sequences have cost so many workers in a row, or so many in all.
const WORKERS_IN_A_ROW: usize = 4;
const WORKERS_IN_ALL: usize = 16;
/// A test stops shrinking once so many of its faults have turned out to be another test's.
const HAND_OVERS: usize = 2;
/// How often a sequence that can race is run before it is taken to pass.
const RACES: usize = 3;

/// One test on the device at a position.
pub(super) struct Search<'s, 'a, 'r, 'w> {
    pub runner: &'s mut Runner<'a, 'r, 'w>,
    pub device: usize,
    pub test: &'static Test,
}

impl Search<'_, '_, '_, '_> {
    /// The one record that stands for the test's sequences. If any fails, it is that of the worst,
    /// shrunk, and holds those of the others that fail in another way.
    pub fn run(mut self) -> Record {
        let (mut seen, mut failed, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        let (mut in_a_row, mut in_all, mut handed_over) = (0, 0, 0);
        for sequence in self.test.sequences(self.runner.seed.into()) {
            if let Some(link) = self.broken_link(&sequence) {
                rest.push(Record::not_run(format!("{link} failed")));
                continue;
            }
            let record = self.perform(&sequence);
            let symptoms = self.symptoms(&record);
            in_a_row = if costs_a_worker(&record) { in_a_row + 1 } else { 0 };
            in_all += usize::from(in_a_row > 0);
            let is_last = is_blocked(&record) || symptoms.iter().any(is_slow);
            if symptoms.is_empty() {
                rest.push(record.clone());
            }
            for symptom in &symptoms {
                if seen.contains(symptom) || handed_over >= HAND_OVERS {
                    continue;
                }
                let is_minor = symptom.severity != Severity::Error || failed.len() >= 3;
                let thrift = match self.test.is_long {
                    true if self.is_listed(&record, symptom) => None,
                    true if is_minor => Some(THRIFT),
                    _ => Some(1),
                };
                let shrunk = self.shrink(sequence.clone(), record.clone(), symptom, thrift);
                match self.hand_over(&shrunk, symptom) {
                    Some(Owner { blocks: false, .. }) => {
                        seen.push(symptom.clone());
                        rest.push(Record::of(Ending::Replied(Reply::Tested(Outcome::default()))));
                    }
                    Some(Owner { name, .. }) => {
                        handed_over += 1;
                        rest.push(Record::not_run(format!("{name} failed")));
                        break;
                    }
                    None => {
                        seen.extend(self.symptoms(&shrunk));
                        failed.push((symptom.severity, shrunk));
                    }
                }
            }
            if is_last || in_a_row >= WORKERS_IN_A_ROW || in_all >= WORKERS_IN_ALL {
                break;
            }
        }
        // A program that has crashed one worker may have left the next one to crash in another test.
        if in_all > 0 && self.test.is_long {
            self.runner.workers.renew();
        }
        let rest = rest.into_iter().rev().max_by_key(weight);
        failed.sort_by_key(|(severity, record)| {
            std::cmp::Reverse((record.reply().is_none(), *severity))
        });
        let mut failed = failed.into_iter().map(|(_, record)| record);
        let Some(mut worst) = failed.next() else { return rest.expect("a test has sequences") };
        let rest = rest.map(|rest| Record::of(rest.ending));
        worst.found.as_mut().expect("it was shrunk").others = failed.chain(rest).collect();
        worst
    }

    /// The record of the simplest form of `sequence` that shows `symptom`. With no `thrift`,
    /// nothing is spent on that.
    fn shrink(
        &mut self,
        sequence: Sequence,
        mut record: Record,
        symptom: &Symptom,
        thrift: Option<usize>,
    ) -> Record {
        let (mut runs, mut workers) = (0, 0);
        let (mut is_spent, thrift) = (is_slow(symptom) || thrift.is_none(), thrift.unwrap_or(1));
        let sequence = commands::shrink(sequence, |simpler| {
            let can_race = matches!(simpler.mode, Mode::Threads(_) | Mode::SharedQueues(_))
                || simpler.slow_command().is_some();
            for _ in 0..if can_race { RACES } else { 1 } {
                if is_spent {
                    return None;
                }
                let again = self.perform(simpler);
                let symptoms = self.symptoms(&again);
                runs += thrift * cost(simpler);
                workers += thrift * usize::from(costs_a_worker(&again));
                is_spent = runs >= RUNS
                    || workers >= WORKERS
                    || matches!(again.ending, Ending::NotRun(_))
                    || symptoms.iter().any(is_slow);
                if symptoms.contains(symptom) {
                    let owner = self.test.owner_of(simpler).filter(|_| self.test.is_long);
                    is_spent |= owner.is_some_and(|owner| self.has_found(&owner.name, symptom));
                    record = again;
                    return Some(true);
                }
            }
            Some(false)
        });
        Record {
            found: Some(Box::new(Found { sequence, others: Vec::new(), is_alone: false })),
            ..record
        }
    }

    /// The earlier test that has shown that nothing keeps `sequence` in order, whatever its flags.
    /// The sequence would pass or fail by chance.
    fn broken_link(&self, sequence: &Sequence) -> Option<&'static str> {
        let link = self.test.test_of_link(sequence)?;
        let (_, record) = self.runner.devices[self.device].tasks.get(link)?;
        judge::symptoms(record, link).iter().any(|it| Got::is_of_memory(&it.got)).then_some(link)
    }

    /// Gives an error to the earlier test that it belongs to, unless that has found one itself.
    /// Tells which test that is.
    fn hand_over(&mut self, shrunk: &Record, symptom: &Symptom) -> Option<Owner> {
        let sequence =
            &shrunk.found.as_ref().filter(|_| symptom.severity == Severity::Error)?.sequence;
        let owner = self.test.owner_of(sequence)?;
        if !self.has_found(&owner.name, symptom) {
            let (mut record, tasks) = (shrunk.clone(), &self.runner.devices[self.device].tasks);
            let (own, found) = (tasks.get(&owner.name).map(|it| &it.1), record.found.as_mut()?);
            found.others = own.map(Record::flattened).unwrap_or_default();
            found.is_alone = own.is_none_or(|own| own.found.as_ref().is_some_and(|it| it.is_alone));
            self.runner.file(self.device, &Task::DeviceTest(owner.name.clone(), None), record);
        }
        Some(owner)
    }

    /// Whether the earlier `test` has `symptom`.
    fn has_found(&self, test: &str, symptom: &Symptom) -> bool {
        let known = self.runner.devices[self.device].tasks.get(test);
        known.is_some_and(|(_, record)| judge::symptoms(record, test).contains(symptom))
    }

    /// Whether an exemption lists `symptom` as it stands in `record`, and no reproducer is wanted.
    fn is_listed(&self, record: &Record, symptom: &Symptom) -> bool {
        let (device, name) = (&self.runner.devices[self.device].device, &self.test.name);
        let mut found = judge::task(record, name).violations.into_iter();
        !self.runner.workers.keeps_transcript()
            && found.any(|it| {
                Symptom::of(&it) == *symptom && self.runner.plan.known.lists(device, name, &it)
            })
    }

    fn perform(&mut self, sequence: &Sequence) -> Record {
        let task = Task::DeviceTest(self.test.name.clone(), Some(Box::new(sequence.clone())));
        self.runner.records(&[(self.device, task)]).remove(0)
    }

    fn symptoms(&self, record: &Record) -> Vec<Symptom> {
        judge::symptoms(record, &self.test.name)
    }
}

/// Whether each sight of `symptom` takes a wait, which is too long to repeat.
fn is_slow(symptom: &Symptom) -> bool {
    let waits = [Got::NEVER_CALLED, Got::STILL_INCOMPLETE];
    symptom.check == Check::Timeout || waits.iter().any(|got| got.to_string() == symptom.got)
}

/// How many runs of a small sequence take about as long as one of `sequence`.
fn cost(sequence: &Sequence) -> usize {
    let bytes: usize = (0..sequence.memories.len()).map(|memory| sequence.size(memory)).sum();
    match sequence.mode {
        Mode::Repeated => 60,
        Mode::Huge => 200,
        _ => 1 + sequence.commands.len() / 16 + (bytes >> 20),
    }
}

fn costs_a_worker(record: &Record) -> bool {
    matches!(record.ending, Ending::Died(..)) || record.spoils_worker()
}

fn is_blocked(record: &Record) -> bool {
    matches!(
        record.ending,
        Ending::NotRun(_) | Ending::Replied(Reply::Missing(Missing::Blocked { .. }))
    )
}

/// Of the sequences that found nothing, the one with the greatest weight gives the verdict.
fn weight(record: &Record) -> u8 {
    match record.reply() {
        _ if is_blocked(record) => 4,
        Some(Reply::Tested(outcome)) => 2 + u8::from(outcome.unraced),
        Some(Reply::Missing(Missing::Untried(_))) => 1,
        _ => 0,
    }
}
