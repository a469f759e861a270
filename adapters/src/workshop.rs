//! Objects other than the device, and the tests that use a driver instead of asking it.

use crate::{CallError, Handle, Target};
use serde::{Deserialize, Serialize};
use ur_conform_expectations::{Breach, Getter};

/// Makes objects on one device as tests need them. Dropping it releases them all.
pub trait Workshop {
    /// Makes the object of `family`, and those that it needs, unless they are there already.
    fn make(&mut self, family: &str) -> Result<(), Missing>;

    /// The object to ask the query with the canonical name `query`. It is made if need be.
    fn subject(&mut self, getter: Getter, query: &str) -> Result<Subject, Missing>;

    /// Retains (`up`) or releases the object that [`subject`](Self::subject) gave for `getter`.
    fn count(&mut self, getter: Getter, up: bool) -> Result<(), CallError>;

    /// What a handle or pointer of this workshop's is: `context`, `usm_alloc`.
    fn name_of(&self, handle: Handle) -> Option<&'static str>;

    /// Runs one of the adapter's experiments.
    fn run(&mut self, experiment: &Experiment) -> Outcome;

    /// Releases all that it has made, and gives the calls that failed.
    fn release(&mut self) -> Vec<CallError> {
        Vec::new()
    }
}

/// An object that is ready for one query.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    /// The getter's leading arguments.
    pub target: Target,
    /// The right answer, where making the object settled it.
    pub known: Option<Known>,
    /// What the buffer must hold before a read, where the answer is written through it.
    pub input: Option<Vec<u8>>,
    /// The getter takes no buffer size, so no buffer can be too short.
    pub sizeless: bool,
}

/// An answer that is known from how the object was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Known {
    /// These numbers; a scalar is one number.
    Numbers(Vec<u64>),
    /// A number no less than this, or an array of such.
    AtLeast(u64),
    /// One of these numbers.
    OneOf(Vec<u64>),
    /// This text.
    Text(String),
    /// Text that holds this.
    Contains(String),
    /// These bytes.
    Bytes(Vec<u8>),
    /// The handles of these objects, by [`Workshop::name_of`], or `device`, `parent`,
    /// `platform` or `null`.
    Handles(Vec<String>),
    /// The members of a record that have these names have these numbers.
    Fields(Vec<(String, u64)>),
    /// A reference count: at least 1, and [`Workshop::count`] moves it.
    Counted,
    /// The query does not apply to this object, and the specification gives this result for it.
    Refused(ur_conform_expectations::ResultCode),
}

/// Why there is no object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Missing {
    /// The device says that it lacks such objects, in the words given.
    Unsupported(String),
    /// It should exist, and this call failed.
    Failed(CallError),
    /// A query that tells whether or how to make it gave an error or a malformed answer.
    Blocked {
        /// The query's canonical name.
        query: String,
        /// What asking it gave.
        error: CallError,
    },
}

/// A test that an adapter runs itself: a claim, or a part of a native API's own contract.
#[derive(Debug)]
pub struct Experiment {
    /// The test's name, in lower case, and like no rule's.
    pub name: &'static str,
    /// `claims` or `driver`.
    pub family: &'static str,
    /// What must hold, for people.
    pub statement: &'static str,
    /// The canonical names of the device queries that it asks. If one fails, it is blocked.
    pub inputs: &'static [&'static str],
    /// The families of the objects that it uses. If one cannot be made, it is blocked.
    pub needs: &'static [&'static str],
}

/// How an experiment went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// It ran these checks, and found these breaches of them.
    Ran(Vec<ur_conform_expectations::Check>, Vec<Breach>),
    /// The device does not claim the feature, or the driver lacks the call, in the words given.
    Unsupported(String),
    /// A query that it rests on gave an error or a malformed answer.
    Blocked {
        /// The query's canonical name.
        query: String,
        /// What asking it gave.
        error: CallError,
    },
}
