//! What happened during one task. What that means is for the judge.

use super::{GetterCall, NativeAnswers, Observation, Outcome};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;
use ur_conform_adapters::libraries::LoadedLibrary;
use ur_conform_adapters::log::Step;
use ur_conform_adapters::{CallError, LoadError, Missing};
use ur_conform_expectations::commands::Sequence;
use ur_conform_expectations::driver::Output;
use ur_conform_expectations::objects::Expected;
use ur_conform_expectations::{Getter, Release, ResultCode, Violation};

/// All that is known of one task.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record {
    /// The calls of the query under test that returned.
    pub seen: Vec<Observation>,
    /// Every other call, and what the host did between them.
    pub steps: Vec<Step>,
    /// For a reproducer alone: the worker's start, then [`Step::Shared`], then the steps by which
    /// earlier tasks made the device and its fixtures.
    pub setup: Vec<Step>,
    pub ending: Ending,
    /// The end of what the driver printed meanwhile.
    pub output: Option<String>,
    pub sanitizers: Vec<SanitizerReport>,
    /// On the virtual GPU, what that found, each with the number of steps that came before it.
    pub beneath: Option<Vec<(Violation, usize)>>,
    /// Where the worker was when it died, innermost frame first.
    pub backtrace: Vec<String>,
    /// How many workers came before the one that ran it. Objects do not outlive a worker.
    pub worker: usize,
    /// The failing sequence of commands that it is the record of, if it is one.
    pub found: Option<Box<Found>>,
}

/// A sequence that fails, once it is shrunk.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Found {
    pub sequence: Sequence,
    /// The records of its test's other sequences that fail, each in a way of its own, and one that
    /// stands for the rest.
    pub others: Vec<Record>,
    /// Whether another test has found it, and its own test's sequences have not run.
    pub is_alone: bool,
}

/// How a task ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    Replied(Reply),
    /// The worker died, in this call if it had announced one.
    Died(Death, Option<GetterCall>),
    /// It was never run, for the reason given.
    NotRun(Arc<str>),
}

/// What a started library offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub release: Release,
    /// The backend of each root device.
    pub devices: Vec<String>,
    pub getters: Vec<Getter>,
    /// Whether its devices can be used, and not only asked.
    pub makes_objects: bool,
    pub notes: Vec<String>,
    pub libraries: Vec<LoadedLibrary>,
    /// The calls that failed without stopping the start.
    pub failures: Vec<CallError>,
}

/// The end of a task that the worker survived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reply {
    /// The observations say it all.
    Done,
    Started(Box<Result<Listing, LoadError>>),
    SubDevices(Result<usize, CallError>),
    /// The query was probed, on an object whose right answer is known.
    Expecting(Expected),
    /// There is no object to ask.
    Missing(Missing),
    /// What a thread saw, by position in the table, where one thread alone saw something else.
    Differences(Vec<(usize, Observation)>),
    NativeAnswers(NativeAnswers),
    /// What each native getter that was called was to write.
    Outputs(Vec<Output>),
    /// The objects or the driver were released, and these calls failed.
    Released(Vec<CallError>),
    Tested(Outcome),
}

/// What a sanitizer printed of one error.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SanitizerReport {
    /// `heap-use-after-free`
    pub kind: String,
    pub error: String,
    pub stack: Vec<String>,
}

impl SanitizerReport {
    pub const LEAK: &str = "memory-leak";
}

/// How a worker was lost.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Death {
    /// By the signal of this name.
    Signal(String),
    /// By a call of `exit` with this status.
    Exit(i32),
    /// It was killed after this long in one task.
    Timeout(Duration),
    /// It was killed because what it wrote made no sense.
    Garbled,
}

impl Record {
    /// A task that was never run.
    pub fn not_run(reason: impl Into<Arc<str>>) -> Self {
        Self::of(Ending::NotRun(reason.into()))
    }

    /// A task of which only the ending is known.
    pub fn of(ending: Ending) -> Self {
        let (seen, steps, setup, output, sanitizers, backtrace, worker) = Default::default();
        let (found, beneath) = (None, None);
        Self { seen, steps, setup, ending, output, sanitizers, beneath, backtrace, found, worker }
    }

    /// The reply, if the task came to its end.
    pub fn reply(&self) -> Option<&Reply> {
        match &self.ending {
            Ending::Replied(reply) => Some(reply),
            Ending::Died(..) | Ending::NotRun(_) => None,
        }
    }

    /// What the library offers, if this is the record of a start that went well.
    pub fn listing(&self) -> Option<&Listing> {
        match self.reply()? {
            Reply::Started(started) => started.as_ref().as_ref().ok(),
            _ => None,
        }
    }

    /// The first function of UR that said that the device is lost, and its result.
    pub fn lost_device(&self) -> Option<(&str, ResultCode)> {
        self.failures().find(|(_, code)| code.loses_device())
    }

    /// Whether its worker's queues may be unusable from now on. On CUDA, for one, a kernel's fault
    /// shows at the next wait, and fails every later call of the process.
    pub fn spoils_worker(&self) -> bool {
        self.failures().any(|(function, code)| {
            code.loses_device() || ["urQueueFinish", "urEventWait"].contains(&function)
        })
    }

    fn failures(&self) -> impl Iterator<Item = (&str, ResultCode)> {
        self.steps.iter().filter_map(|step| match step {
            Step::Return(function, code, _)
                if *code != ResultCode::SUCCESS && function.starts_with("ur") =>
            {
                Some((&**function, *code))
            }
            _ => None,
        })
    }

    /// Itself, and the records of its test's other sequences.
    pub fn flattened(&self) -> Vec<Self> {
        let mut own = self.clone();
        let others = own.found.as_mut().map(|found| std::mem::take(&mut found.others));
        std::iter::once(own).chain(others.into_iter().flatten()).collect()
    }

    /// What kept its task from its end, and each other sequence of its test from theirs.
    pub fn missing(&self) -> Vec<&Missing> {
        let own = match self.reply() {
            Some(Reply::Missing(missing)) => Some(missing),
            Some(Reply::Tested(outcome)) => outcome.missing.as_ref(),
            _ => None,
        };
        let others = self.found.iter().flat_map(|found| &found.others);
        own.into_iter().chain(others.flat_map(Self::missing)).collect()
    }

    /// Makes `change` to each of those.
    pub fn change_missing(&mut self, change: &impl Fn(&mut Missing)) {
        match &mut self.ending {
            Ending::Replied(Reply::Missing(missing)) => change(missing),
            Ending::Replied(Reply::Tested(outcome)) => outcome.missing.iter_mut().for_each(change),
            _ => {}
        }
        let others = self.found.iter_mut().flat_map(|found| &mut found.others);
        others.for_each(|other| other.change_missing(change));
    }

    /// What `call` did, if it was made and returned.
    pub fn saw(&self, call: GetterCall) -> Option<&Observation> {
        self.seen.iter().find(|observation| observation.call == call)
    }
}
