//! Runs a test that is made of sequences, and shrinks those that fail.
//!
//! Each sequence is a task of its own, so shrinking goes on in a new worker after a crash.

use crate::judge;
use crate::model::{
    DeviceIndex, Ending, Found, NEVER_CALLED, Record, Reply, Request, STILL_INCOMPLETE, Task,
};
use crate::worker::Workers;
use ur_conform_adapters::Missing;
use ur_conform_expectations::commands::{self, Mode, Operation, Sequence, Test};
use ur_conform_expectations::{Check, Severity};

/// What shrinking one sequence may cost, in runs and in new workers.
const RUNS: usize = 600;
const CRASHES: usize = 24;
/// How often a sequence that can race is run before it is taken to pass.
const RACES: usize = 3;

/// What tells one fault from another.
#[derive(Clone, PartialEq)]
struct Symptom {
    severity: Severity,
    check: Check,
    got: String,
    /// The function that failed. Wrong bytes are the same fault whichever command left them.
    refuser: Option<String>,
}

impl Symptom {
    /// Whether each sight of it takes a wait, which is too long to repeat.
    fn is_slow(&self) -> bool {
        self.check == Check::Timeout || [NEVER_CALLED, STILL_INCOMPLETE].contains(&&*self.got)
    }
}

/// One test on one device.
pub(super) struct Search<'a, 'w> {
    pub workers: &'a mut Workers<'w>,
    pub device: DeviceIndex,
    pub test: &'static Test,
}

impl Search<'_, '_> {
    /// The one record that stands for the sequences of `seed`. If any fails, it is that of the
    /// worst, shrunk, and holds those of the others that fail in another way.
    pub fn run(mut self, seed: u64) -> Record {
        let (mut seen, mut failed) = (Vec::new(), Vec::new());
        let mut otherwise: Option<Record> = None;
        for sequence in self.test.sequences(seed) {
            let record = self.perform(&sequence);
            let symptoms = self.symptoms(&record);
            let is_last = match record.reply() {
                Some(Reply::Missing(missing)) => !matches!(missing, Missing::Unsupported(_)),
                reply => reply.is_none() || symptoms.iter().any(Symptom::is_slow),
            };
            if let Some(symptom) = symptoms.iter().find(|symptom| !seen.contains(*symptom)) {
                let shrunk = self.shrink(sequence, record, symptom);
                seen.extend(self.symptoms(&shrunk));
                failed.push((symptom.severity, shrunk));
            } else if symptoms.is_empty() {
                // One sequence that ran makes the test pass, unless a later one is blocked.
                let has_run = |old: &Record| matches!(old.reply(), Some(Reply::Tested(_)));
                otherwise = otherwise.filter(|old| has_run(old) && !is_last).or(Some(record));
            }
            if is_last {
                break;
            }
        }
        let rank = |(severity, record): &(Severity, Record)| (record.reply().is_none(), *severity);
        failed.sort_by_key(|failure| std::cmp::Reverse(rank(failure)));
        let mut failed = failed.into_iter().map(|(_, record)| record);
        let Some(mut worst) = failed.next() else {
            return otherwise.expect("a test has sequences");
        };
        worst.found.as_mut().expect("it was shrunk").others = failed.collect();
        worst
    }

    /// The record of the simplest form of `sequence` that shows `symptom`.
    fn shrink(&mut self, sequence: Sequence, mut record: Record, symptom: &Symptom) -> Record {
        let (mut runs, mut crashes) = (0, 0);
        let mut is_spent = symptom.is_slow();
        let sequence = commands::shrink(sequence, |simpler| {
            for _ in 0..if can_race(simpler) { RACES } else { 1 } {
                if is_spent {
                    return None;
                }
                let again = self.perform(simpler);
                let symptoms = self.symptoms(&again);
                runs += 1;
                crashes += usize::from(again.reply().is_none());
                is_spent = runs >= RUNS
                    || crashes >= CRASHES
                    || matches!(again.ending, Ending::NotRun(_))
                    || symptoms.iter().any(Symptom::is_slow);
                if symptoms.contains(symptom) {
                    record = again;
                    return Some(true);
                }
            }
            Some(false)
        });
        Record { found: Some(Box::new(Found { sequence, others: Vec::new() })), ..record }
    }

    fn perform(&mut self, sequence: &Sequence) -> Record {
        let task = Task::Sequence(self.test.name.clone(), Box::new(sequence.clone()));
        self.workers.run(&[Request::Perform(self.device, task)]).remove(0)
    }

    fn symptoms(&self, record: &Record) -> Vec<Symptom> {
        let findings = judge::task(record, &self.test.name).violations.into_iter();
        let mut symptoms = Vec::from_iter(findings.map(|finding| Symptom {
            severity: finding.severity,
            check: finding.check,
            got: finding.got,
            refuser: (finding.expected == "SUCCESS").then_some(finding.call),
        }));
        symptoms.sort_by_key(|symptom| std::cmp::Reverse(symptom.severity));
        symptoms
    }
}

fn can_race(sequence: &Sequence) -> bool {
    matches!(sequence.mode, Mode::Threads(_))
        || sequence.commands.iter().any(|command| command.operation == Operation::Kernel)
}
