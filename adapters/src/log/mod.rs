//! The call log: what the suite does to a driver, step by step.
//!
//! Each call is announced before it is made, so a crash names its function. The log also holds
//! the host's writes and what a test expects, which is enough to write the test as a C program.

mod call;
mod data;
pub mod values;

pub use call::{Argument, Call, KEPT, Name, OUT, REUSED, Struct};
pub use data::Data;

use crate::{Handle, Target};
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;
use std::time::Duration;
use ur_conform_bindings::Event;
use ur_conform_expectations::{Getter, Query, ResultCode};

/// What the host's allocations are aligned to: the largest page that hosts have by default.
pub const PAGE: usize = 64 << 10;

/// One entry of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// A function of UR is about to be called.
    Call(Call),
    /// A function of a native API is about to be called, with these arguments.
    NativeCall(Name, Vec<u64>),
    /// The latest call of this function has returned this result. For a call of UR, the outputs
    /// are what it wrote to each [`Argument::Output`].
    Return(Name, ResultCode, Vec<Vec<u8>>),
    /// A query is about to be probed. Those calls are many and alike, so they are recorded apart.
    Query(Box<QueryStep>),
    /// The next step makes or prepares an object that later tests share.
    Shared,
    /// One of many cases begins. It rests on the steps before the first, and on no other case.
    Case,
    /// The host has allocated so many zeroed bytes.
    Allocate(Handle, usize),
    /// The host has written to memory.
    Store(Handle, Data),
    /// The virtual GPU has started the schedule of this name, with this seed.
    Schedule(Name, u32),
    /// From here on the heap's free blocks are filled with this byte, unless it is 0.
    Heap(u8),
    /// From here on this variable of the environment has this value, or is not set.
    Variable(Name, Option<String>),
    /// The host has slept.
    Pause(Duration),
    /// The test has compared something, and whether that was as expected.
    Expect(Expectation, bool),
    /// No small program can show what the test does, for this reason.
    Unreproducible(Name),
}

/// A query, and what it is put to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueryStep {
    /// The function that answers it.
    pub getter: Getter,
    /// Its number in that function's enum.
    pub number: u32,
    /// The arguments before the number.
    pub target: Target,
    /// The pointer that the buffer holds before a read, if the answer is written through one.
    pub input: Option<Handle>,
    /// Whether the getter takes no buffer size.
    pub sizeless: bool,
    /// The size of the buffer, where the harness chose it.
    pub size: Option<usize>,
    /// The objects that the answer could name, if it is a handle.
    pub objects: Vec<(Name, Handle)>,
}

impl QueryStep {
    /// `query`, put to `target`.
    pub fn new(query: &Query, target: Target) -> Self {
        let (input, sizeless, size, objects) = Default::default();
        Self { getter: query.getter, number: query.number, target, input, sizeless, size, objects }
    }
}

impl Step {
    /// Whether `handle` is a parameter of it, or in a list that is.
    pub fn mentions(&self, handle: Handle) -> bool {
        let own = Argument::Handle(handle);
        match self {
            Self::Call(call) => call.arguments.iter().any(|(_, value)| {
                *value == own || matches!(value, Argument::List(all) if all.contains(&own))
            }),
            Self::Query(query) => query.target.0.contains(&handle.0),
            _ => false,
        }
    }
}

/// What a test holds the driver to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expectation {
    /// The memory at this address holds these bytes.
    Memory(Handle, Data),
    /// The unsigned number of so many bytes at this address lies between these two, inclusive.
    Number(Handle, usize, [u64; 2]),
    /// The number that the latest call wrote first lies between these two, inclusive.
    Output([u64; 2]),
    /// The address that the latest call gave is a multiple of this.
    Aligned(usize),
    /// The latest call gave one of these results, or any error if none is listed.
    Result(Vec<ResultCode>),
}

static LISTENER: OnceLock<fn(Step)> = OnceLock::new();

/// Has `listener` hear of every later step in this process, on the thread that takes it.
pub fn listen(listener: fn(Step)) {
    LISTENER.get_or_init(|| listener);
    ur_conform_bindings::listen(|event| {
        record(|| match event {
            Event::Call(function, words) => Step::NativeCall(function.into(), words.into()),
            Event::Return(function, status) => {
                Step::Return(function.into(), ResultCode(status), Vec::new())
            }
        })
    });
}

/// Logs the step that `step` makes, if anyone listens.
pub fn record(step: impl FnOnce() -> Step) {
    if let Some(listener) = LISTENER.get() {
        listener(step());
    }
}

/// The function that had been announced and had not returned when `steps` ended.
pub fn in_flight(steps: &[Step]) -> Option<&str> {
    let mut open: Vec<&str> = Vec::new();
    for step in steps {
        match step {
            Step::Call(Call { function, .. }) | Step::NativeCall(function, _) => {
                open.push(function)
            }
            Step::Return(function, ..) => {
                open.iter().rposition(|name| name == function).map(|at| open.remove(at));
            }
            _ => {}
        }
    }
    open.pop()
}
