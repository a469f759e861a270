//! Driver code runs in a worker process, so that a crash or a hang costs one task.
//!
//! The harness starts its own executable again as the worker. [`Session`] is the harness's
//! side and [`serve`] the worker's; what is specific to the system is under `linux`.

mod closing;
mod crew;
mod linux;
mod patience;
mod protocol;
mod record;
mod server;
mod session;

pub(crate) use closing::Closing;
pub(crate) use crew::Crew;
pub(crate) use linux::{
    Resource, catch_interrupts, exhausted, host_name, interruption, prefer_huge_pages,
};
pub(crate) use protocol::{Ask, Listing, Place, Reply, Start, Task};
pub(crate) use record::{Death, Ending, Record};
pub(crate) use server::serve;
pub(crate) use session::Session;

/// The first argument of a worker's command line.
pub(crate) const FLAG: &str = "--ur-conform-worker";
