//! Driver code runs in a worker process, so that a crash or a hang costs one task.
//!
//! The harness starts its own executable again as the worker. [`Workers`] is the harness's
//! side and [`serve`] the worker's; what is specific to the system is under `linux`.

mod budget;
mod library;
mod linux;
mod protocol;
mod server;
mod workers;

pub(crate) use library::Library;
pub(crate) use linux::{Error, host_name, interruption, prepare_harness};
pub(crate) use protocol::FLAG;
pub(crate) use server::serve;
pub(crate) use workers::Workers;
