//! Ctrl-C and its kin, and the names of signals.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

static INTERRUPTION: AtomicI32 = AtomicI32::new(0);

/// From now on SIGINT, SIGTERM and SIGHUP end the run in order, with its reports.
pub(super) fn install() {
    extern "C" fn note(signal: libc::c_int) {
        INTERRUPTION.store(signal, Relaxed);
    }
    let handler = note as extern "C" fn(libc::c_int) as libc::sighandler_t;
    // SAFETY: the handler only stores to an atomic.
    unsafe {
        libc::signal(libc::SIGINT, handler);
        libc::signal(libc::SIGTERM, handler);
        if libc::signal(libc::SIGHUP, handler) == libc::SIG_IGN {
            // The run is under `nohup`.
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
        }
        // A file that outgrows its limit is then an error to report, like a full disk.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        // If the parent ignored this, the workers' exit statuses would be thrown away.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
    }
}

/// The signal that has asked the run to end, if one has.
pub(crate) fn interruption() -> Option<u8> {
    u8::try_from(INTERRUPTION.load(Relaxed)).ok().filter(|signal| *signal != 0)
}

/// `SIGSEGV`, or the number of a signal that has no name here.
pub(super) fn name(signal: libc::c_int) -> String {
    macro_rules! names {
        ($($name:ident)*) => {
            match signal {
                $(libc::$name => stringify!($name).into(),)*
                _ => format!("SIG{signal}"),
            }
        };
    }
    names!(SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM SIGTERM SIGXCPU SIGXFSZ SIGSYS)
}
