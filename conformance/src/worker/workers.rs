//! Requests in, records out, however many workers that takes.

use super::budget::CrashBudget;
use super::linux::{Error, Event, Process, interruption};
use super::protocol::Message;
use super::transcript::Transcript;
use super::{output, symbols, threads};
use crate::model::{Death, Ending, GetterCall, Record, Request, SanitizerReport, Start, Task};
use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

/// The requests that are handed over at once. After a death the rest of them is sent again.
const BATCH: usize = 1024;
/// Starting and stopping a driver get at least this long, however short the timeout of a test.
const LEAST_FOR_START: Duration = Duration::from_secs(2);

/// A worker is renewed once its device tests have added so much to its memory. What an adapter
/// leaks may be pinned, and a run has over a thousand such tasks.
const MOST_GROWTH: u64 = 512 << 20;

const INTERRUPTED: &str = "the run was interrupted";

/// What the workers tell of a request as it goes.
pub(crate) enum Notice<'a> {
    /// The worker has been given it, or is still at it.
    Busy,
    Printed(&'a [u8]),
}

type Watcher<'a> = dyn Fn(&Request, Notice<'_>) + Sync + 'a;

/// One library's workers, one after the other.
pub(crate) struct Workers<'a> {
    timeout: Duration,
    /// What each worker is started with.
    variables: Vec<(&'static str, OsString)>,
    most_output: u64,
    has_virtual_gpu: bool,
    is_in_process: bool,
    pub watcher: &'a Watcher<'a>,
    process: Option<Process>,
    restarts: usize,
    batch: usize,
    /// What a new worker must repeat with the same result, the start first.
    replayed: Vec<(Request, Record)>,
    transcript: Option<Transcript>,
    budget: CrashBudget,
    /// Why no more tasks are run.
    closed: Option<Arc<str>>,
    /// Why the machine cannot carry the run, if it cannot.
    failure: Option<Error>,
    /// What a new worker failed to repeat, or a death that no task could be blamed for.
    pub mismatch: Option<Record>,
    /// Whether every request so far was carried out.
    pub complete: bool,
}

/// A driver that is starting, while the harness is free for other work.
pub(crate) struct Starting<'a> {
    workers: Workers<'a>,
    request: [Request; 1],
}

impl<'a> Starting<'a> {
    /// Waits for the start, and gives its record.
    pub fn wait(self) -> Result<(Workers<'a>, Record), Error> {
        let Self { mut workers, request } = self;
        let record = workers.collect(&request, 0).pop();
        workers.complete = record.is_some();
        let (record, [request]) = (record.unwrap_or_else(|| Record::not_run(INTERRUPTED)), request);
        workers.replayed.extend(record.reply().map(|_| (request, record.clone())));
        workers.failure.take().map_or(Ok((workers, record)), Err)
    }
}

impl<'a> Workers<'a> {
    /// Begins to start the driver in `worker`, or else in a new one.
    pub fn start(
        start: Start,
        worker: Option<Process>,
        timeout: Duration,
        watcher: &'a Watcher<'a>,
    ) -> Result<Starting<'a>, Error> {
        let mut variables = Vec::from(output::sanitizer_options());
        variables.extend(
            ur_conform_adapters::variable_for(&start.parts)
                .map(|(name, value)| (name, value.into())),
        );
        variables.extend(start.virtual_gpu.iter().flat_map(crate::virtual_gpu::environment));
        let mut workers = Self {
            timeout,
            is_in_process: worker.is_some(),
            process: Some(worker.map_or_else(|| Process::spawn(&variables), Ok)?),
            variables,
            most_output: start.most_output,
            has_virtual_gpu: start.virtual_gpu.is_some(),
            watcher,
            restarts: 0,
            batch: BATCH,
            replayed: Vec::new(),
            transcript: None,
            budget: CrashBudget::default(),
            closed: None,
            failure: None,
            mismatch: None,
            complete: true,
        };
        let request = [Request::Start(Box::new(start))];
        if interruption().is_none() {
            workers.send(&request);
        }
        Ok(Starting { workers, request })
    }

    /// Carries out `requests` in order, and gives one record for each.
    pub fn run(&mut self, requests: &[Request]) -> Vec<Record> {
        let mut records = Vec::with_capacity(requests.len());
        while let Some(next) = requests.get(records.len()) {
            if self.process.is_none() && self.refusal(next).is_none() {
                self.restart();
            }
            if let Some(reason) = self.refusal(next) {
                self.complete = false;
                records.push(Record::not_run(reason));
                continue;
            }
            let rest = &requests[records.len()..];
            let due = rest.iter().take(self.batch).take_while(|due| !self.budget.is_spent(due));
            let batch = &rest[..due.count()];
            for (request, record) in batch.iter().zip(self.exchange(batch)) {
                if self.is_misplaced(&record, batch.len()) {
                    break;
                }
                self.budget.count(request, &record);
                if self.is_worn_out(request, &record) {
                    self.renew();
                }
                if is_replayed(request) && record.reply().is_some() {
                    self.replayed.push((request.clone(), record.clone()));
                }
                records.push(record);
            }
        }
        records
    }

    /// Has every later record tell what its task rested on. The driver has just started.
    pub fn keep_transcript(&mut self) {
        let transcript = self.transcript.insert(Transcript::default());
        self.replayed.iter_mut().for_each(|(request, record)| transcript.note(request, record));
    }

    /// Workers that go on from here by themselves, each after the same start. The present one ends,
    /// unless it is in this process: a debugger is watching that one, so it is handed on.
    pub fn fork(&mut self) -> Self {
        Self {
            process: self.process.take().filter(|_| self.is_in_process),
            variables: self.variables.clone(),
            replayed: self.replayed.clone(),
            transcript: self.transcript.clone(),
            budget: self.budget.clone(),
            closed: self.closed.clone(),
            failure: None,
            mismatch: None,
            ..*self
        }
    }

    /// Takes over what has become of a [`fork`](Self::fork).
    pub fn join(&mut self, fork: Self) {
        self.complete &= fork.complete;
        self.closed = self.closed.take().or(fork.closed);
        self.mismatch = self.mismatch.take().or(fork.mismatch);
    }

    /// Whether a new worker's driver refused what the first one's did, as it may while another has
    /// the devices open.
    pub fn was_refused(&self) -> bool {
        self.mismatch.as_ref().is_some_and(|record| record.reply().is_some())
    }

    pub fn keeps_transcript(&self) -> bool {
        self.transcript.is_some()
    }

    pub fn is_in_process(&self) -> bool {
        self.is_in_process
    }

    /// Gives later workers a variable, unless the user has set it.
    pub fn add_variable(&mut self, (name, value): (&'static str, &str)) {
        self.variables.extend(std::env::var_os(name).is_none().then(|| (name, value.into())));
    }

    /// Ends the present worker, so that the next task runs in a new one.
    pub fn renew(&mut self) {
        self.process = None;
    }

    /// Has the driver shut down, and does `meanwhile` as it does so. There is no record if no worker
    /// is left, or the run is interrupted.
    pub fn shut_down(&mut self, meanwhile: impl FnOnce()) -> Result<Option<Record>, Error> {
        let before = self.send(&[Request::Shutdown]);
        meanwhile();
        let mut record = self.collect(&[Request::Shutdown], before).pop();
        // The driver's exit handlers run after the reply, and are a part of its shutdown.
        if let Some(mut process) = self.process.take() {
            match (
                self.receive(&mut process, &Request::Shutdown, &|_| Some(&Request::Shutdown)),
                &mut record,
            ) {
                (Some(end), Some(record)) => {
                    // LeakSanitizer gives the process an exit status of its own.
                    let leaked =
                        end.sanitizers.iter().any(|report| report.kind == SanitizerReport::LEAK);
                    if !matches!(end.ending, Ending::Died(Death::Exit(status), _) if status == 0 || leaked)
                    {
                        (record.ending, record.backtrace) = (end.ending, end.backtrace);
                    }
                    record.output = end.output.or(record.output.take());
                    record.sanitizers.extend(end.sanitizers);
                }
                _ => record = None,
            }
        }
        self.complete &= interruption().is_none();
        self.failure.take().map_or(Ok(record), Err)
    }

    /// Whether the worker is unfit for more after the device test that gave `record`. Such a test
    /// is handed over by itself, so the worker is idle.
    fn is_worn_out(&mut self, request: &Request, record: &Record) -> bool {
        let (Request::Perform(_, Task::DeviceTest(..)), Some(process)) =
            (request, &mut self.process)
        else {
            return false;
        };
        record.spoils_worker() || process.growth() > MOST_GROWTH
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
            self.mismatch = Some(record.clone());
        } else {
            self.mismatch.take_if(|unexplained| is_garbled(unexplained));
        }
        batch > 1
    }

    fn refusal(&self, request: &Request) -> Option<Arc<str>> {
        if interruption().is_some() {
            Some(INTERRUPTED.into())
        } else if self.budget.is_spent(request) {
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
        self.restarts += 1;
        match Process::spawn(&self.variables) {
            Ok(process) => self.process = Some(process),
            Err(error) => return self.fail(error.into()),
        }
        let records = self
            .exchange(&Vec::from_iter(self.replayed.iter().map(|(request, _)| request.clone())));
        let differs = |(now, (_, then)): &(Record, &(Request, Record))| !same(now, then);
        if let Some((record, _)) = records.into_iter().zip(&self.replayed).find(differs) {
            self.mismatch = Some(record);
            self.process = None;
            self.closed =
                Some("given up: the driver did not come back as it was after a restart".into());
        }
    }

    /// Has the present worker carry out `requests`, as far as it gets. A death is the last record.
    fn exchange(&mut self, requests: &[Request]) -> Vec<Record> {
        let before = self.send(requests);
        self.collect(requests, before)
    }

    /// Hands `requests` to the present worker, and gives the number of tasks that it had finished.
    fn send(&mut self, requests: &[Request]) -> usize {
        let limit = self.limit(&requests[0]);
        let Some(process) = &mut self.process else { return 0 };
        (self.watcher)(&requests[0], Notice::Busy);
        let before = process.finished();
        process.send(requests, limit);
        before
    }

    /// The records of `requests`, which were sent when the worker had finished `before` tasks.
    fn collect(&mut self, requests: &[Request], before: usize) -> Vec<Record> {
        let mut records = Vec::with_capacity(requests.len());
        let Some(mut process) = self.process.take() else { return records };
        let in_flight = |finished: usize| requests.get(finished.wrapping_sub(before));
        for request in requests {
            let Some(mut record) = self.receive(&mut process, request, &in_flight) else {
                return records;
            };
            if let Some(transcript) = &mut self.transcript {
                transcript.note(request, &mut record);
            }
            let died = record.reply().is_none();
            records.push(record);
            if died {
                return records;
            }
        }
        self.process = Some(process);
        records
    }

    fn limit(&self, request: &Request) -> Duration {
        match request {
            Request::Start(_) | Request::Shutdown => self.timeout.max(LEAST_FOR_START),
            Request::Perform(..) => self.timeout,
        }
    }

    /// Reads the record of `request`, unless the run is interrupted first. `in_flight` tells which request
    /// the worker is at once it has finished so many.
    fn receive<'r>(
        &mut self,
        process: &mut Process,
        request: &Request,
        in_flight: &dyn Fn(usize) -> Option<&'r Request>,
    ) -> Option<Record> {
        // Most tasks are one step with one call, or one probe. A run holds thousands of their records.
        let calls = match request {
            Request::Perform(_, Task::Probe(_)) => {
                1 + GetterCall::READS.len() + GetterCall::SHORT.len()
            }
            _ => 1,
        };
        let (mut seen, mut steps) = (Vec::with_capacity(calls), Vec::with_capacity(1));
        let (mut printed, mut beneath) = (Vec::new(), Vec::new());
        let ending = loop {
            match process.next(self.limit(request)) {
                Event::Message(Message::Saw(observation)) => seen.push(observation),
                Event::Message(Message::Step(thread, step)) => steps.push((thread, step)),
                Event::Message(Message::Beneath(found)) => beneath.push((found, steps.len())),
                Event::Message(Message::Printed(bytes)) => printed = bytes.into_vec(),
                Event::Message(Message::Done(reply)) => break Ending::Replied(reply),
                // Whoever signals the harness may have signalled the worker too.
                Event::Death(_) if interruption().is_some() => return None,
                // What it has found so far is still in its mailbox.
                Event::Silence if interruption().is_some() => process.kill(),
                Event::Silence => in_flight(process.finished())
                    .into_iter()
                    .for_each(|slow| (self.watcher)(slow, Notice::Busy)),
                Event::Death(death) => {
                    if let Some(resource) = process.lacked() {
                        self.fail(Error::Exhausted(resource));
                    }
                    printed.extend(process.last_output(self.most_output));
                    if let Some(message) = super::panic::reported(&death, &printed) {
                        self.fail(Error::Bug(message));
                    }
                    break Ending::Died(death, process.in_flight());
                }
            }
        };
        if !printed.is_empty() {
            (self.watcher)(request, Notice::Printed(&printed));
        }
        let (output, sanitizers) = output::digest(&printed);
        let died = matches!(ending, Ending::Died(..));
        let backtrace = if died { symbols::frames(&process.trace()) } else { Vec::new() };
        let steps = threads::untangle(steps);
        super::values::keep(&steps);
        Some(Record {
            seen,
            steps,
            setup: Vec::new(),
            ending,
            output,
            sanitizers,
            beneath: self.has_virtual_gpu.then_some(beneath),
            backtrace,
            found: None,
            worker: self.restarts,
        })
    }
}

/// Whether `request` sets up what later ones need, or shows that the devices are the same ones.
fn is_replayed(request: &Request) -> bool {
    matches!(
        request,
        Request::Perform(_, Task::Partition(_) | Task::Recognise(_) | Task::Lenient(_))
    )
}

/// Whether a new worker's record agrees with the first one's.
fn same(now: &Record, then: &Record) -> bool {
    match (now.listing(), then.listing()) {
        (Some(now), Some(then)) => (now.release, &now.devices) == (then.release, &then.devices),
        _ => (&now.seen, &now.ending) == (&then.seen, &then.ending),
    }
}
