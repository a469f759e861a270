//! The ways in which the harness's own process can end early, each given its right exit code.

use super::limits::{self, Resource};
use crate::exit::Exit;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Once, OnceLock};

unsafe extern "C" {
    fn at_quick_exit(handler: extern "C" fn()) -> libc::c_int;
}

/// The id of the process that has an [`ExitGuard`], or 0. A copy that a driver forked has another.
static GUARDED: AtomicU32 = AtomicU32::new(0);

/// While it lives, a driver in this process cannot end the run with an exit code of its own choice.
pub(crate) struct ExitGuard(());

impl ExitGuard {
    pub fn new() -> Self {
        extern "C" fn exiting() {
            if GUARDED.load(SeqCst) == std::process::id() {
                end("error: the driver called exit, so the run did not finish\n", Exit::Failure);
            }
        }
        static REGISTERED: Once = Once::new();
        // SAFETY: the handler is a function of this executable, which outlives the call of it.
        REGISTERED.call_once(|| _ = unsafe { (libc::atexit(exiting), at_quick_exit(exiting)) });
        GUARDED.store(std::process::id(), SeqCst);
        Self(())
    }
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        GUARDED.store(0, SeqCst);
    }
}

/// From now on an allocation that fails, for which Rust aborts, is exit 2 and names the limit.
pub(crate) fn explain_lack_of_memory() {
    static MESSAGE: OnceLock<String> = OnceLock::new();
    extern "C" fn aborting(signal: libc::c_int) {
        let was_refused = std::io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
        if was_refused || limits::exhausted() == Some(Resource::Memory) {
            end(MESSAGE.get().map_or("", String::as_str), Exit::BadInput);
        }
        // SAFETY: both may be called in a handler.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    MESSAGE.get_or_init(|| format!("error: {}\n", Resource::Memory));
    let handler = aborting as extern "C" fn(libc::c_int) as libc::sighandler_t;
    // SAFETY: the handler allocates nothing, and takes no lock.
    unsafe { libc::signal(libc::SIGABRT, handler) };
}

/// It may be called in a signal handler.
pub(in crate::worker) fn end(message: &str, exit: Exit) -> ! {
    let _ = rustix::io::write(rustix::stdio::stderr(), message.as_bytes());
    // SAFETY: `_exit` may be called at any time.
    unsafe { libc::_exit(exit.code().into()) }
}
