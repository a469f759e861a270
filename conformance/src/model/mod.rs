//! The plain data that passes between the stages. It imports no other module of this crate.

mod device;
mod finding;
mod getter_call;
mod native;
mod observation;
mod outcome;
mod record;
mod report;
mod spec;
mod task;
mod test;

pub(crate) use device::{Device, Member};
pub(crate) use finding::{Citation, DOCUMENTED, Finding};
pub(crate) use getter_call::GetterCall;
pub(crate) use native::NativeAnswers;
pub(crate) use observation::{Observation, UNWRITTEN, UNWRITTEN_GOT, size_token};
pub(crate) use outcome::{Basis, Mismatch, Outcome, Required};
pub(crate) use record::{Death, Ending, Found, Listing, Record, Reply, SanitizerReport};
pub(crate) use report::{FORMAT, Invocation, Libtest, Report, Selection};
pub(crate) use spec::{Spec, UnknownRelease};
pub(crate) use task::{Ask, DeviceIndex, Request, Start, Task, VirtualGpu};
pub(crate) use test::{Answer, Gap, Repeats, Test, Variant, Verdict};
