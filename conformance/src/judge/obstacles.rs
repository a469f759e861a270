//! What blocks a task: a query, an object or a control that it needs has failed.

use super::{DeviceRun, Judgement, Reading, task};
use crate::device_tests::DeviceTest;
use crate::model::{Ending, Mismatch, Record, Reply, Task};
use crate::vocabulary;
use std::borrow::Cow;
use ur_conform_adapters::Missing;
use ur_conform_expectations::family::Object;
use ur_conform_expectations::{Check, Getter, Got, Kind, Query, Severity, Table};

impl DeviceRun<'_> {
    /// The record that stands for `task`, if that is blocked.
    pub fn obstacle(&self, task: &Task, table: &Table) -> Option<Record> {
        let not_made = |family: &&str| self.behind(&vocabulary::creation(family));
        match task {
            Task::Probe(query) => match table.queries[*query].getter {
                // A mapping is made with the granularity, so that cannot wait for one.
                Getter::VirtualMemGranularity => not_made(&"context"),
                getter => not_made(&getter.family()?),
            },
            Task::Make(family) => Object::of(family)?.needs.iter().find_map(not_made),
            Task::DeviceTest(name, _) => {
                let test = DeviceTest::named(name)?;
                let fails =
                    |name: &str| Some(stops_tests(table.find(name)?, &self.judge(name, table)?));
                let input = test.inputs.iter().find(|name| fails(name) == Some(true));
                // A test that only moves data stands alone on a device that runs commands, and
                // whose control could not be tried for want of a kernel.
                let stands_alone = test.checks_calls
                    && !test.needs.contains(&"program")
                    && not_made(&"event").is_none()
                    && not_made(&"kernel").is_some();
                let mut controls = test
                    .controls
                    .iter()
                    .filter(|name| !stands_alone && !self.is_tried_despite(test, name));
                (input.map(|name| unsound(name)))
                    .or_else(|| test.needs.iter().find_map(not_made))
                    .or_else(|| controls.find_map(|control| self.behind(control)))
            }
            _ => None,
        }
    }

    /// The record of the test `name`, less the wrong data that its control has found already.
    pub(super) fn own_share(&self, name: &str) -> Option<Cow<'_, Record>> {
        let mut record = Cow::Borrowed(&self.tasks.get(name)?.1);
        if let Some(Reply::Tested(outcome)) = record.reply()
            && outcome.mismatches.iter().any(is_of_memory)
            && let Some(test) = DeviceTest::named(name)
            && let Some(control) =
                test.controls.iter().find(|name| self.is_tried_despite(test, name))
        {
            let mut outcome = outcome.clone();
            outcome.mismatches.retain(|mismatch| !is_of_memory(mismatch));
            record.to_mut().ending = match outcome.finds_fault() {
                true => Ending::Replied(Reply::Tested(outcome)),
                false => Ending::NotRun(format!("{control} failed").into()),
            };
        }
        Some(record)
    }

    /// The record of a task that needs the test `name`, if that has failed or is blocked.
    fn behind(&self, name: &str) -> Option<Record> {
        let record = self.own_share(name)?;
        match &record.ending {
            Ending::NotRun(reason) => Some(Record::not_run(reason.clone())),
            Ending::Replied(Reply::Missing(Missing::Blocked { query, .. })) => Some(unsound(query)),
            _ => task(&record, name).has_error().then(|| Record::not_run(format!("{name} failed"))),
        }
    }

    /// Whether `test` is run though its `control` found that results are wrong. The device has
    /// taken the commands, and what it accepts or refuses can still be seen.
    fn is_tried_despite(&self, test: &DeviceTest, control: &str) -> bool {
        let reply = self.tasks.get(control).and_then(|(_, record)| record.reply());
        let Some(Reply::Tested(outcome)) = reply else { return false };
        test.checks_calls
            && !outcome.mismatches.is_empty()
            && outcome.mismatches.iter().all(is_of_memory)
    }
}

/// Whether what became of `query` blocks the device tests that read it. A boolean that is neither
/// 0 nor 1 fails its own test, and is still a "yes" to them.
pub(super) fn stops_tests(query: &Query, (judgement, reading): &(Judgement, Reading)) -> bool {
    let mut errors = judgement.violations.iter().filter(|found| found.severity == Severity::Error);
    let is_yes = *query.ty.kind == Kind::Bool
        && judgement.failed(Check::Domain)
        && errors.all(|error| error.check == Check::Domain);
    judgement.is_fatal() || reading.is_failure() && !is_yes
}

fn is_of_memory(mismatch: &Mismatch) -> bool {
    Got::OF_MEMORY.contains(&mismatch.got)
}

fn unsound(query: &str) -> Record {
    Record::not_run(format!("{query} gave no sound value"))
}
