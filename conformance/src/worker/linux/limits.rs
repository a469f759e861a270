//! Limits on memory and processes. A driver that dies for want of either is not to blame.

use libc::{c_int, c_void};
use std::fmt;
use std::ptr::null_mut;

/// With less than this left, a driver may fail to load its compiler.
const HEADROOM: usize = 256 << 20;

/// What a process can run out of. The number is the exit status by which a worker says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    Memory = 177,
    Processes = 178,
    Descriptors,
    ProcessorTime,
}

impl Resource {
    /// What a worker lacked that ended with `status`.
    pub(super) fn of_status(status: c_int) -> Option<Self> {
        let all = [Self::Memory, Self::Processes];
        all.into_iter().find(|resource| *resource as c_int == status)
    }

    /// What was lacking, where `error` came from starting a process or a thread.
    pub fn of_error(error: &std::io::Error) -> Option<Self> {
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
                &[(libc::RLIMIT_AS, 'v', 1024), (libc::RLIMIT_DATA, 'd', 1024)],
                ", or the container's limit on memory",
            ),
            Self::Processes => (
                "processes and threads",
                &[(libc::RLIMIT_NPROC, 'u', 1)],
                ", or the container's pids.max",
            ),
            Self::Descriptors => ("file descriptors", &[(libc::RLIMIT_NOFILE, 'n', 1)], ""),
            Self::ProcessorTime => ("processor time", &[(libc::RLIMIT_CPU, 't', 1)], ""),
        };
        let show = |&(resource, flag, unit): &(_, char, libc::rlim_t)| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: `limit` is valid for the write.
            unsafe { libc::getrlimit(resource, &raw mut limit) };
            match limit.rlim_cur {
                libc::RLIM_INFINITY => format!("`ulimit -{flag}` (now unlimited)"),
                limit => format!("`ulimit -{flag}` (now {})", limit / unit),
            }
        };
        let limits = Vec::from_iter(limits.iter().map(show)).join(" or ");
        write!(f, "the run is short of {what}, so no driver can be judged: raise {limits}{other}")
    }
}

/// What this process can get no more of. It may be called in a signal handler.
pub(crate) fn exhausted() -> Option<Resource> {
    extern "C" fn nothing(_: *mut c_void) -> c_int {
        0
    }
    let failed_with = |code| std::io::Error::last_os_error().raw_os_error() == Some(code);
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new mapping disturbs nothing.
    let room = unsafe { libc::mmap(null_mut(), HEADROOM, access, kind, -1, 0) };
    if room == libc::MAP_FAILED {
        return Some(Resource::Memory);
    }
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child has the mapping for a stack, and has ended by the time that this returns.
    let child = unsafe { libc::clone(nothing, room.byte_add(HEADROOM), flags, null_mut()) };
    let refused = child < 0 && failed_with(libc::EAGAIN);
    // SAFETY: the child and the mapping are this function's own.
    unsafe {
        if child > 0 {
            libc::waitpid(child, null_mut(), 0);
        }
        libc::munmap(room, HEADROOM);
    }
    refused.then_some(Resource::Processes)
}

/// Ends the worker if it can get no more of something.
pub(in crate::worker) fn exit_if_exhausted() {
    if let Some(resource) = exhausted() {
        resource.exit();
    }
}

/// How many processes the kernel has killed for want of memory, in any container.
pub(super) fn memory_kills() -> Option<u64> {
    let counters = std::fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}
