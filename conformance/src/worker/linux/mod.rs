//! All of the harness that is specific to Linux.

pub(super) mod callers;
mod capture;
mod exit;
mod faults;
mod limits;
pub(super) mod link;
mod machine;
mod mailbox;
mod orphans;
mod process;
mod signals;
mod stopwatch;
mod trace;

pub(crate) use capture::END as END_OF_OUTPUT;
pub(super) use exit::end;
pub(crate) use exit::{ExitGuard, explain_lack_of_memory};
pub(super) use faults::guard;
pub(crate) use limits::Error;
pub(super) use limits::exit_if_exhausted;
pub(crate) use machine::machine_troubles;
use orphans::OrphanReaper;

pub(super) use process::Event;
pub(crate) use process::Process;
pub(crate) use signals::interruption;

/// Readies this process for starting workers, or says what it is short of.
pub(crate) fn prepare_harness() -> Result<OrphanReaper, Error> {
    signals::install();
    let reaper = OrphanReaper::new();
    limits::exhausted().map_or(Ok(reaper), |resource| Err(Error::Exhausted(resource)))
}

/// This machine's name.
pub(crate) fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
