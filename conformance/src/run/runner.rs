//! The one way from a task to the driver, and from its record back to its device.

use super::search::Search;
use crate::device_tests::DeviceTest;
use crate::judge::{self, DeviceRun};
use crate::model::{Ending, Record, Reply, Request, Task};
use crate::plan::Plan;
use crate::worker::Workers;
use std::sync::RwLock;
use ur_conform_expectations::commands::Devices;

/// Runs tasks on some of a library's devices.
pub(super) struct Runner<'a, 'r, 'w> {
    pub workers: &'r mut Workers<'w>,
    pub plan: &'a Plan<'a>,
    pub seed: u32,
    pub devices: Vec<DeviceRun<'a>>,
    /// Held by the jobs that run side by side. A task that also uses another root device runs alone,
    /// so that nothing which it does there is blamed on that device's own test.
    pub peers: Option<&'r RwLock<()>>,
}

impl Runner<'_, '_, '_> {
    /// Runs the tasks that `choose` gives for each device, which it is told the position of.
    pub fn run(&mut self, choose: impl Fn(usize, &DeviceRun<'_>) -> Vec<Task>) {
        let each = self.devices.iter().enumerate().flat_map(|(position, device)| {
            choose(position, device).into_iter().map(move |task| (position, task))
        });
        let tasks = Vec::from_iter(each);
        for ((position, task), record) in tasks.iter().zip(self.records(&tasks)) {
            self.file(*position, task, record);
        }
    }

    /// Runs `test` on the device at `position`: as one task, or as one for each sequence.
    pub fn run_device_test(&mut self, position: usize, test: &DeviceTest) {
        let task = Task::DeviceTest(test.name.clone(), None);
        let record = match test.sequences {
            Some(test) => Search { runner: self, device: position, test }.run(),
            None => self.records(&[(position, task.clone())]).remove(0),
        };
        if let Some(function) = test.inputs_of()
            && (record.reply().is_none() || judge::task(&record, &test.name).has_error())
        {
            let index = self.devices[position].index;
            self.workers.run(&[Request::Perform(index, Task::Lenient(function.into()))]);
        }
        self.file(position, &task, record);
    }

    /// The record of each of `tasks`, which come with the positions of their devices. One that an
    /// exemption forbids, or that the judge finds blocked, does not reach a worker.
    pub fn records(&mut self, tasks: &[(usize, Task)]) -> Vec<Record> {
        let (mut requests, mut stand_ins) = (Vec::with_capacity(tasks.len()), Vec::new());
        for (turn, (position, task)) in tasks.iter().enumerate() {
            let device = &self.devices[*position];
            match self.plan.permit(&device.device, task) {
                Err(skipped) => stand_ins.push((turn, *skipped)),
                Ok(task) => match device.obstacle(&task, &self.plan.table) {
                    Some(blocked) => stand_ins.push((turn, blocked)),
                    None => requests.push(Request::Perform(device.index, task)),
                },
            }
        }
        let peers = self.peers.filter(|_| !requests.is_empty());
        let is_alone = peers.is_some() && tasks.iter().any(|(_, task)| uses_peer(task));
        let _alone = peers.filter(|_| is_alone).map(RwLock::write);
        let _beside = peers.filter(|_| !is_alone).map(RwLock::read);
        let mut records = self.workers.run(&requests);
        stand_ins.into_iter().for_each(|(turn, stand_in)| records.insert(turn, stand_in));
        records
    }

    /// Puts `record` where the judge looks for it.
    pub fn file(&mut self, position: usize, task: &Task, mut record: Record) {
        let (device, plan) = (&mut self.devices[position], self.plan);
        // Only a finding shows its calls, and a run makes very many.
        if matches!(record.reply(), Some(Reply::Tested(outcome)) if !outcome.finds_fault())
            && record.beneath.iter().all(Vec::is_empty)
            && record.lost_device().is_none()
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
}

fn uses_peer(task: &Task) -> bool {
    match task {
        Task::DeviceTest(_, Some(sequence)) => sequence.devices == Devices::Peers,
        Task::DeviceTest(name, None) => DeviceTest::named(name).is_some_and(|test| test.uses_peer),
        _ => false,
    }
}
