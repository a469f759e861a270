//! Driver code runs in a worker process, so that a crash or a hang costs one task.
//!
//! The harness starts its own executable again as the worker. [`Workers`] is the harness's
//! side and [`serve`] the worker's; what is specific to the system is under `linux`.

mod budget;
mod library;
mod linux;
mod output;
mod panic;
mod protocol;
mod server;
mod symbols;
mod threads;
mod transcript;
mod values;
mod workers;

pub(crate) use library::Library;
pub(crate) use linux::{END_OF_OUTPUT, Error, Process, host_name, interruption, prepare_harness};
pub(crate) use linux::{ExitGuard, explain_lack_of_memory, machine_troubles};
pub(crate) use protocol::FLAG;
pub(crate) use server::{in_process, serve};
pub(crate) use symbols::symbolize;
pub(crate) use workers::{Notice, Workers};
