//! Tasks in, records out, however many workers that takes.

use super::linux::{Event, Process};
use super::patience::Patience;
use super::protocol::Message;
use super::{Closing, Crew, Death, Ending, Record, Start, Task, interruption};
use crate::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

/// The tasks that are handed over at once. After a death the rest of them is sent again.
const BATCH: usize = 1024;
/// Starting and stopping a driver get at least this long, however short the timeout of a test.
const LEAST_FOR_START: Duration = Duration::from_secs(2);

const INTERRUPTED: &str = "the run was interrupted";

/// One library's workers, one after the other.
pub(crate) struct Session<'a> {
    timeout: Duration,
    /// Hears of the task in flight while a worker is slow.
    waiting: &'a dyn Fn(&Task),
    process: Option<Process>,
    workers: usize,
    /// The tasks that are handed over at once.
    batch: usize,
    /// Tasks that a new worker must repeat with the same result, the start first.
    anchors: Vec<(Task, Record)>,
    patience: Patience,
    /// Why no more tasks are run.
    closed: Option<Arc<str>>,
    /// The anchor that a new worker failed at or answered otherwise, or a death that no task
    /// could be blamed for.
    pub relapse: Option<Record>,
    /// Why the machine cannot carry the run, if it cannot.
    pub failure: Option<Error>,
    /// Whether every task so far was run.
    pub complete: bool,
}

impl<'a> Session<'a> {
    /// Starts the first worker, and does `meanwhile` in the time that the driver takes to start.
    /// The record is that of the start.
    pub fn open<T>(
        crew: &Crew,
        start: Start,
        timeout: Duration,
        waiting: &'a dyn Fn(&Task),
        meanwhile: impl FnOnce() -> T,
    ) -> io::Result<(Self, Record, T)> {
        let mut session = Self {
            timeout,
            waiting,
            process: None,
            workers: 0,
            batch: BATCH,
            anchors: Vec::new(),
            patience: Patience::default(),
            closed: None,
            relapse: None,
            failure: None,
            complete: true,
        };
        let (mut process, tasks) = (crew.hire()?, [Task::Start(Box::new(start))]);
        process.send(&tasks, session.limit(&tasks));
        let result = meanwhile();
        let record = session.collect(process, &tasks, 0).pop();
        session.complete = record.is_some();
        let record = record.unwrap_or_else(|| Record::not_run(INTERRUPTED));
        session.anchors.extend(tasks.map(|task| (task, record.clone())));
        Ok((session, record, result))
    }

    /// Runs `tasks` in order, and gives one record for each.
    pub fn run(&mut self, tasks: &[Task]) -> Vec<Record> {
        let mut records = Vec::with_capacity(tasks.len());
        while let Some(next) = tasks.get(records.len()) {
            if self.process.is_none() && self.refusal(next).is_none() {
                self.restart();
            }
            if let Some(reason) = self.refusal(next) {
                self.complete = false;
                records.push(Record::not_run(reason));
                continue;
            }
            let rest = &tasks[records.len()..];
            let due = rest.iter().take(self.batch).take_while(|task| !self.patience.is_spent(task));
            let batch = &rest[..due.count()];
            for (task, record) in batch.iter().zip(self.exchange(batch)) {
                if self.is_misplaced(&record, batch.len()) {
                    break;
                }
                self.patience.count(task, &record.ending);
                records.push(record);
            }
        }
        records
    }

    /// Runs `tasks`, and has every later worker repeat those that come to their end: they set up
    /// what later tasks need, or show that the devices are still the same ones.
    pub fn anchor(&mut self, tasks: Vec<Task>) -> Vec<Record> {
        let mut records = Vec::with_capacity(tasks.len());
        for task in tasks {
            // One at a time, so that a death in the next one does not lose this one's effect.
            let record = self.run(std::slice::from_ref(&task)).remove(0);
            if record.reply().is_some() {
                self.anchors.push((task, record.clone()));
            }
            records.push(record);
        }
        records
    }

    /// Ends the present worker, so that the next task runs in a new one.
    pub fn renew(&mut self) {
        self.process = None;
    }

    /// Has the driver shut down, unless no worker is left.
    pub fn close(mut self) -> Option<Closing> {
        let limit = self.limit(&[Task::Shutdown]);
        Some(Closing::begin(self.process.take()?, limit, self.workers))
    }

    /// A driver's writes to the socket overtake the messages that wait in the mailbox, so in a
    /// batch they show at an earlier task. From then on each task is handed over by itself.
    fn is_misplaced(&mut self, record: &Record, batch: usize) -> bool {
        let is_garbled = |record: &Record| matches!(record.ending, Ending::Died(Death::Garbled, _));
        if !is_garbled(record) {
            return false;
        }
        if batch > 1 {
            self.batch = 1;
            self.relapse = Some(record.clone());
        } else {
            self.relapse.take_if(|unexplained| is_garbled(unexplained));
        }
        batch > 1
    }

    fn refusal(&self, task: &Task) -> Option<Arc<str>> {
        if interruption().is_some() {
            Some(INTERRUPTED.into())
        } else if self.patience.is_spent(task) {
            Some("given up: the driver hung or crashed on one call after another".into())
        } else {
            self.closed.clone()
        }
    }

    fn fail(&mut self, error: Error) {
        self.closed = Some(error.to_string().into());
        self.failure = Some(error);
    }

    fn restart(&mut self) {
        self.workers += 1;
        match Process::spawn() {
            Ok(process) => self.process = Some(process),
            Err(error) => return self.fail(Error::starting(error)),
        }
        let tasks: Vec<Task> = self.anchors.iter().map(|(task, _)| task.clone()).collect();
        let records = self.exchange(&tasks);
        let differs = |(now, (_, then)): &(Record, &(Task, Record))| !same(now, then);
        if let Some((record, _)) = records.into_iter().zip(&self.anchors).find(differs) {
            self.relapse = Some(record);
            self.process = None;
            self.closed =
                Some("given up: the driver did not come back as it was after a restart".into());
        }
    }

    /// Has the present worker run `tasks`, as far as it gets. A death is the last record.
    fn exchange(&mut self, tasks: &[Task]) -> Vec<Record> {
        let Some(mut process) = self.process.take() else { return Vec::new() };
        let finished_before = process.finished();
        process.send(tasks, self.limit(tasks));
        self.collect(process, tasks, finished_before)
    }

    fn limit(&self, tasks: &[Task]) -> Duration {
        match tasks.first() {
            Some(Task::Start(_) | Task::Shutdown) => self.timeout.max(LEAST_FOR_START),
            _ => self.timeout,
        }
    }

    /// Reads the records of `tasks`, which `process` was sent after it had finished so many others.
    fn collect(
        &mut self,
        mut process: Process,
        tasks: &[Task],
        finished_before: usize,
    ) -> Vec<Record> {
        let (mut records, timeout) = (Vec::with_capacity(tasks.len()), self.limit(tasks));
        let (mut seen, mut output) = (Vec::new(), None);
        while records.len() < tasks.len() {
            let ending = match process.next(timeout) {
                Event::Message(Message::Saw(observation)) => {
                    seen.push(observation);
                    continue;
                }
                Event::Message(Message::Printed(text)) => {
                    output = Some(text);
                    continue;
                }
                Event::Message(Message::Done(reply)) => Ending::Replied(reply),
                // Whoever signals the harness may have signalled the worker too.
                Event::Death(_) if interruption().is_some() => return records,
                // What it has found so far is still in its mailbox.
                Event::Silence if interruption().is_some() => {
                    process.kill();
                    continue;
                }
                Event::Silence => {
                    if let Some(task) = tasks.get(process.finished().wrapping_sub(finished_before))
                    {
                        (self.waiting)(task);
                    }
                    continue;
                }
                Event::Death(death) => {
                    if let Some(resource) = process.lacked() {
                        self.fail(Error::Exhausted(resource));
                    }
                    let (ending, output) = (
                        Ending::Died(death, process.in_flight()),
                        process.last_output().or(output),
                    );
                    records.push(Record { seen, ending, output, worker: self.workers });
                    return records;
                }
            };
            records.push(Record {
                #[expect(clippy::drain_collect, reason = "exact size: a run keeps thousands")]
                seen: seen.drain(..).collect(),
                ending,
                output: output.take(),
                worker: self.workers,
            });
        }
        self.process = Some(process);
        records
    }
}

/// Whether a new worker's record of an anchor agrees with the first.
fn same(now: &Record, then: &Record) -> bool {
    match (now.listing(), then.listing()) {
        (Some(now), Some(then)) => (now.release, &now.devices) == (then.release, &then.devices),
        _ => (&now.seen, &now.ending) == (&then.seen, &then.ending),
    }
}
