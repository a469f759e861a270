//! The raw calls, made in a worker. This stage records what happens and judges nothing.

mod buffer;
mod caller;
mod driver;
mod log;
mod native;
mod prober;
mod threads;

pub(crate) use driver::probe as driver;
pub(crate) use log::CallLog;
pub(crate) use prober::Prober;
