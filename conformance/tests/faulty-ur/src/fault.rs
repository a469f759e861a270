//! What can go wrong, and when.

use crate::expression::{Assignment, Expression, Invocation};
use crate::spirv::Patch;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use ur_conform_expectations::ResultCode;

/// One clause of `FAULTY_UR`.
#[derive(Default)]
pub struct Fault {
    /// A function, a pattern of functions, or a query's canonical name.
    pub target: String,
    pub actions: Vec<Action>,
    /// What is done after the call.
    pub then: Vec<Action>,
    /// The calls of a getter that it is confined to.
    pub on: Option<Occasion>,
    pub device: Option<DeviceChoice>,
    /// How many values `i` takes. Without it, `i` is 0.
    pub each: Option<Expression>,
    /// None of these may be 0.
    pub conditions: Vec<Expression>,
    /// Only in the process that loads the library as the nth, from 0.
    pub start: Option<usize>,
    /// The number of matching calls that are spared first.
    pub after: usize,
    /// The matching calls so far.
    pub calls: AtomicUsize,
    /// What the first call saw, for the changes that depend on history.
    pub first: OnceLock<First>,
}

impl Fault {
    /// Whether its target is `function`, or a pattern that matches that.
    pub fn aims_at(&self, function: &str) -> bool {
        match self.target.split_once('*') {
            Some((start, end)) => function.strip_prefix(start).is_some_and(|it| it.ends_with(end)),
            None => self.target == function,
        }
    }

    /// The names that it uses of the call that it strikes.
    pub fn names(&self) -> Vec<&str> {
        let mut parts: Vec<&Expression> = self.conditions.iter().chain(&self.each).collect();
        for action in self.actions.iter().chain(&self.then) {
            match action {
                Action::Assign(Assignment { place, value }) => parts.extend([place, value]),
                Action::Call(other) | Action::Replace(Replacement::Instead(other)) => {
                    parts.extend(other.changes.iter().map(|change| &change.value))
                }
                _ => {}
            }
        }
        parts.into_iter().flat_map(Expression::names).collect()
    }
}

pub struct First {
    pub bytes: Vec<u8>,
    pub thread: std::thread::ThreadId,
    /// The turn of [`Question`](crate::distort::Question).
    pub turn: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DeviceChoice {
    /// The root device with this position among all that were listed.
    Root(usize),
    /// Any sub-device.
    Sub,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Size,
    Read,
    NoSizeRet,
    Short,
    Larger,
    NullHandle,
    BadQuery,
    ZeroSize,
    NoBuffer,
    NoOutput,
}

pub enum Action {
    /// Returns this code and does nothing else.
    Code(ResultCode),
    Assign(Assignment),
    /// Makes this call too.
    Call(Invocation),
    Replace(Replacement),
    Patch(Patch),
    /// The library's `urPrint*` function gives the query this name.
    Rename(String),
    Change(Change),
    Delivery(Delivery),
    Mischief(Mischief),
}

/// What is done in the place of the call.
pub enum Replacement {
    /// A handle that stands for nothing is given through the last parameter.
    Made,
    /// Nothing, though a command still waits and gives an event.
    Skip,
    /// The same, and the call is made when the library is next called.
    Late,
    Instead(Invocation),
}

/// A wrong answer, delivered by the contract.
pub enum Change {
    Set(Vec<u64>),
    Bytes(Vec<u8>),
    OwnHandle,
    Zero,
    Double,
    Halve,
    Flip(u64),
    Size(usize),
    NoNul,
    Frozen,
    Unstable,
    ByOrder,
    ByThread,
}

/// A wrong way to hand an answer over.
#[derive(Clone, Copy)]
pub enum Delivery {
    SaySize(usize),
    Overrun(usize),
    Underrun(usize),
    Partial(usize),
    Spill,
    IgnoreSize,
    Truncate,
    Scribble,
}

/// What is done to the process.
pub enum Mischief {
    Segfault,
    SegfaultElsewhere,
    Abort,
    Raise(i32),
    CatchSignals,
    TouchPage,
    Exit(i32),
    Hang,
    DeafHang,
    Sleep(u64),
    Print(Vec<u8>),
    CorruptHeap,
    Flood,
    FloodDescriptors,
    CloseOutput,
    CloseDescriptors,
    Fork,
    LeakDescriptor,
    LeakMapping,
    LeakMemory(usize),
}
