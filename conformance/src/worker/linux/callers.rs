//! The threads that are in a call of the driver. The stack of one of them tells why a worker hangs.

use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

/// Each is a thread's id, or 0. There are more than any test has threads.
static CALLERS: [AtomicI32; 8] = [const { AtomicI32::new(0) }; 8];

/// The kernel's id of this thread.
pub(in crate::worker) fn this_thread() -> i32 {
    thread_local! {
        static ID: i32 = rustix::thread::gettid().as_raw_nonzero().get();
    }
    ID.with(|id| *id)
}

/// Notes that this thread starts a call, or else has ended one.
pub(in crate::worker) fn set_calling(is_calling: bool) {
    let (old, new) = if is_calling { (0, this_thread()) } else { (this_thread(), 0) };
    let _ = CALLERS.iter().any(|slot| slot.compare_exchange(old, new, SeqCst, SeqCst).is_ok());
}

/// Sends `signal` on to a thread that is in a call, unless this one is or none is. It tells whether
/// it did, and may be called in a signal handler.
pub(super) fn pass_on(signal: libc::c_int) -> bool {
    let mut callers = CALLERS.iter().map(|slot| slot.load(SeqCst)).filter(|thread| *thread != 0);
    let own = rustix::thread::gettid().as_raw_nonzero().get();
    !callers.clone().any(|thread| thread == own)
        // SAFETY: the call takes integers.
        && callers.any(|thread| unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), thread, signal) } == 0)
}
