//! The plain data that passes between the stages. It imports no other module of this crate.

mod call;
mod native;
mod observation;
mod outcome;
mod record;
mod report;
mod spec;
mod task;

pub(crate) use call::Call;
pub(crate) use native::{Opinion, Statement};
pub(crate) use observation::{Observation, UNWRITTEN};
pub(crate) use outcome::{Basis, Mismatch, Outcome};
pub(crate) use record::{Death, Ending, Listing, Record, Reply};
pub(crate) use report::*;
pub(crate) use spec::{Spec, UnknownRelease};
pub(crate) use task::{Ask, DeviceIndex, Request, Start, Task};
