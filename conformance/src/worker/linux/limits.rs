//! Limits on memory, processes and descriptors. A driver that fails for want of one is not to blame.

use libc::{c_int, c_void};
use rustix::io::Errno;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};
use rustix::process::{Pid, Resource as Limit, WaitOptions, getrlimit, waitpid};
use std::ptr::null_mut;
use std::{fmt, io};

/// With less than this left, a driver may fail to load its compiler.
const HEADROOM: usize = 256 << 20;
/// With fewer descriptors left, a driver may fail to open its libraries and devices.
const SPARE_DESCRIPTORS: usize = 8;

/// Why a run cannot go on, through no fault of the driver.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot start a worker process: {0}")]
    Start(io::Error),
    #[error("{0}")]
    Exhausted(Resource),
    #[error("{0}")]
    Bug(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Resource::of_error(&error).map_or(Self::Start(error), Self::Exhausted)
    }
}

/// What a process can run out of. The number is the exit status by which a worker says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    Memory = 177,
    Processes = 178,
    Descriptors = 179,
    ProcessorTime,
}

impl Resource {
    /// What a worker lacked that ended with `status`.
    pub(super) fn of_status(status: c_int) -> Option<Self> {
        let all = [Self::Memory, Self::Processes, Self::Descriptors];
        all.into_iter().find(|resource| *resource as c_int == status)
    }

    /// What was lacking, where `error` came from starting a process or a thread.
    pub fn of_error(error: &io::Error) -> Option<Self> {
        match error.raw_os_error()? {
            // A thread that gets no stack fails so too.
            libc::EAGAIN => exhausted().or(Some(Self::Processes)),
            libc::ENOMEM => Some(Self::Memory),
            libc::EMFILE | libc::ENFILE => Some(Self::Descriptors),
            _ => None,
        }
    }

    /// Ends the worker, so that the harness ends the run.
    pub fn exit(self) -> ! {
        // SAFETY: `_exit` may be called at any time.
        unsafe { libc::_exit(self as c_int) }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, limits, other): (_, &[_], _) = match self {
            Self::Memory => (
                "memory",
                &[(Limit::As, 'v', 1024), (Limit::Data, 'd', 1024)],
                ", or the container's limit on memory",
            ),
            Self::Processes => (
                "processes and threads",
                &[(Limit::Nproc, 'u', 1)],
                ", or the container's pids.max",
            ),
            Self::Descriptors => ("file descriptors", &[(Limit::Nofile, 'n', 1)], ""),
            Self::ProcessorTime => ("processor time", &[(Limit::Cpu, 't', 1)], ""),
        };
        let show = |&(limit, flag, unit): &(Limit, char, u64)| match getrlimit(limit).current {
            Some(most) => format!("`ulimit -{flag}` (now {})", most / unit),
            None => format!("`ulimit -{flag}` (now unlimited)"),
        };
        let limits = Vec::from_iter(limits.iter().map(show)).join(" or ");
        write!(f, "the run is short of {what}, so no driver can be judged: raise {limits}{other}")
    }
}

/// What this process can get no more of. It may be called in a signal handler.
pub(super) fn exhausted() -> Option<Resource> {
    extern "C" fn nothing(_: *mut c_void) -> c_int {
        0
    }
    let spare: [_; SPARE_DESCRIPTORS] =
        std::array::from_fn(|_| rustix::io::fcntl_dupfd_cloexec(rustix::stdio::stderr(), 0));
    if spare.into_iter().any(|copy| matches!(copy, Err(Errno::MFILE))) {
        return Some(Resource::Descriptors);
    }
    let (access, kind) =
        (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE | MapFlags::NORESERVE);
    // SAFETY: a new mapping disturbs nothing.
    let Ok(room) = (unsafe { mmap_anonymous(null_mut(), HEADROOM, access, kind) }) else {
        return Some(Resource::Memory);
    };
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child has the mapping for a stack, and has ended by the time that this returns.
    let child = unsafe { libc::clone(nothing, room.byte_add(HEADROOM), flags, null_mut()) };
    let refused = child < 0 && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
    if let Some(child) = Pid::from_raw(child.max(0)) {
        let _ = waitpid(Some(child), WaitOptions::empty());
    }
    // SAFETY: the mapping is this function's own.
    let _ = unsafe { munmap(room, HEADROOM) };
    refused.then_some(Resource::Processes)
}

/// Ends the worker if it can get no more of something.
pub(in crate::worker) fn exit_if_exhausted() {
    // In the harness's own process there is no one to tell.
    if super::trace::is_prepared()
        && let Some(resource) = exhausted()
    {
        resource.exit();
    }
}

/// How many processes the kernel has killed for want of memory, in any container.
pub(super) fn memory_kills() -> Option<u64> {
    let counters = std::fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}
