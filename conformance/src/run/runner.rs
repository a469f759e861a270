//! The one way from a task to the driver, and from its record back to its device.

use super::search::Search;
use crate::device_tests::DeviceTest;
use crate::judge::{self, DeviceRun};
use crate::model::{Ending, Mismatch, Record, Reply, Request, Task};
use crate::plan::Plan;
use crate::vocabulary;
use crate::worker::Workers;
use ur_conform_adapters::Missing;
use ur_conform_expectations::family::Object;
use ur_conform_expectations::{Getter, Table};

/// Runs tasks on some of a library's devices.
pub(super) struct Runner<'a, 'r, 'w> {
    pub workers: &'r mut Workers<'w>,
    pub plan: &'a Plan<'a>,
    pub seed: u32,
    pub devices: Vec<DeviceRun<'a>>,
}

impl Runner<'_, '_, '_> {
    /// Runs the tasks that `choose` gives for each device, which it is told the position of.
    pub fn run(&mut self, choose: impl Fn(usize, &DeviceRun<'_>) -> Vec<Task>) {
        let table = &self.plan.table;
        let (mut requests, mut owners) = (Vec::new(), Vec::new());
        let (mut searches, sequences) =
            (Vec::new(), |name: &str| DeviceTest::named(name)?.sequences());
        for (position, device) in self.devices.iter_mut().enumerate() {
            for task in choose(position, device) {
                let permitted = self.plan.permit(&device.device, &task);
                match permitted.and_then(|task| {
                    obstacle(device, &task, table).map_or(Ok(task), |record| Err(record.into()))
                }) {
                    Ok(Task::DeviceTest(name)) if sequences(&name).is_some() => {
                        searches.extend(sequences(&name).map(|test| (position, task, test)));
                    }
                    Ok(permitted) => {
                        requests.push(Request::Perform(device.index, permitted));
                        owners.push((position, task));
                    }
                    Err(record) => file(device, &task, *record, self.plan),
                }
            }
        }
        for ((position, task), record) in owners.into_iter().zip(self.workers.run(&requests)) {
            file(&mut self.devices[position], &task, record, self.plan);
        }
        for (position, task, test) in searches {
            let device = &mut self.devices[position];
            let search = Search { workers: self.workers, device: device.index, test };
            file(device, &task, search.run(self.seed.into()), self.plan);
        }
    }
}

/// The record that blocks `task`, if an input, an object or a control that it needs has failed.
fn obstacle(device: &DeviceRun<'_>, task: &Task, table: &Table) -> Option<Record> {
    let unsound = |name: &str| Record::not_run(format!("{name} gave no sound value"));
    let behind = |name: &str| {
        let (_, record) = device.tasks.get(name)?;
        match &record.ending {
            Ending::NotRun(_) => Some(record.clone()),
            Ending::Replied(Reply::Missing(Missing::Blocked { query, .. })) => Some(unsound(query)),
            _ => judge::task(record, name)
                .has_error()
                .then(|| Record::not_run(format!("{name} failed"))),
        }
    };
    let not_made = |family: &&str| behind(&vocabulary::creation(family));
    let failed = |name: &&&str| {
        let judged = device.judge(name, table);
        judged.is_some_and(|(judgement, reading)| reading.is_failure() || judgement.is_fatal())
    };
    match task {
        Task::Probe(query) => match table.queries[*query].getter {
            // A mapping is made with the granularity, so that cannot wait for one.
            Getter::VirtualMemGranularity => not_made(&"context"),
            getter => not_made(&getter.family()?),
        },
        Task::Make(family) => Object::of(family)?.needs.iter().find_map(not_made),
        Task::DeviceTest(name) => {
            let test = DeviceTest::named(name)?;
            let input = test.inputs.iter().find(failed).map(|name| unsound(name));
            let controls =
                || test.controls.iter().filter(|name| !tries_despite(test, name, device));
            // A test that only moves data stands alone on a device that runs commands, and whose
            // control could not be tried for want of a kernel.
            let stands_alone = test.checks_calls
                && !test.needs.contains(&"program")
                && not_made(&"event").is_none()
                && not_made(&"kernel").is_some();
            let control =
                || controls().filter(|_| !stands_alone).find_map(|control| behind(control));
            input.or_else(|| test.needs.iter().find_map(not_made)).or_else(control)
        }
        _ => None,
    }
}

/// Whether `test` is run though its `control` found that results are wrong. The device has taken
/// the commands, and what it accepts or refuses can still be seen.
fn tries_despite(test: &DeviceTest, control: &str, device: &DeviceRun<'_>) -> bool {
    let reply = device.tasks.get(control).and_then(|(_, record)| record.reply());
    let Some(Reply::Tested(outcome)) = reply else { return false };
    let mismatches = &outcome.mismatches;
    test.checks_calls && !mismatches.is_empty() && mismatches.iter().all(Mismatch::is_of_data)
}

/// Leaves the wrong results in `record` to the control of `test` that has found the same.
fn leave_to_control(test: &DeviceTest, record: &mut Record, device: &DeviceRun<'_>) {
    if let Some(control) = test.controls.iter().find(|name| tries_despite(test, name, device))
        && let Ending::Replied(Reply::Tested(outcome)) = &mut record.ending
        && outcome.mismatches.iter().any(Mismatch::is_of_data)
    {
        outcome.mismatches.retain(|mismatch| !mismatch.is_of_data());
        if !outcome.finds_fault() {
            *record = Record::not_run(format!("{control} failed"));
        }
    }
}

/// Puts `record` where the judge looks for it.
fn file(device: &mut DeviceRun<'_>, task: &Task, mut record: Record, plan: &Plan<'_>) {
    if let Task::DeviceTest(name) = task
        && let Some(test) = DeviceTest::named(name)
    {
        leave_to_control(test, &mut record, device);
    }
    // Only a finding shows its calls, and a run makes very many.
    if matches!(record.reply(), Some(Reply::Tested(outcome)) if !outcome.finds_fault())
        && record.beneath.iter().all(Vec::is_empty)
        && judge::undocumented(&record.steps, &plan.table).next().is_none()
    {
        record.steps = Vec::new();
    }
    let (family, name) = plan.test_of(task);
    let mut repeat = |query: usize, record| {
        device.queries.entry(query).and_modify(|evidence| evidence.repeats.push(record));
    };
    if let Some(Reply::Differences(differences)) = record.reply() {
        for (query, seen) in differences {
            let (seen, ending) = (vec![seen.clone()], Ending::Replied(Reply::Done));
            repeat(*query, Record { seen, worker: record.worker, ..Record::of(ending) });
        }
    }
    match task {
        Task::Probe(query) => drop(device.queries.insert(*query, record.into())),
        Task::Recognise(ask) | Task::Again(ask) => repeat(ask.query, record),
        Task::Misuse(ask, _) => {
            let getter = plan.table.queries[ask.query].getter;
            device.misuses.entry(name).or_default().push((getter, record));
        }
        Task::Driver(..) => device.parts.entry(name).or_default().push(record),
        // A query that dies in a race of its own takes the blame from the race of them all.
        Task::Threads(asks) if asks.len() == 1 => {
            if let Ending::Died(..) = record.ending {
                device.tasks.remove(&name);
                repeat(asks[0].query, record);
            }
        }
        _ => drop(device.tasks.insert(name, (family, record))),
    }
}
