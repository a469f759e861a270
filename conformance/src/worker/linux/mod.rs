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
    share_one_heap();
    let reaper = OrphanReaper::new();
    limits::exhausted().map_or(Ok(reaper), |resource| Err(Error::Exhausted(resource)))
}

/// Has the libraries' threads use the pages that reading the exemptions has touched and freed. A heap
/// for each thread would take new ones, and grow by a system call for each.
fn share_one_heap() {
    #[cfg(target_env = "gnu")]
    for (option, value) in
        [(libc::M_ARENA_MAX, 1), (libc::M_TOP_PAD, 8 << 20), (libc::M_MMAP_THRESHOLD, 4 << 20)]
    {
        // SAFETY: it changes only where `malloc` finds its memory.
        unsafe { libc::mallopt(option, value) };
    }
}

/// This machine's name.
pub(crate) fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
