//! The raw calls, made in a worker. This stage records what happens and judges nothing.

mod caller;
mod log;
mod opinion;
mod prober;
mod threads;

pub(crate) use log::CallLog;
pub(crate) use prober::Prober;
