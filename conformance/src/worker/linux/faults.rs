//! The signals by which a process learns that it has gone wrong.
//!
//! Drivers catch these for the whole process. PoCL steps over a division by zero, and LLVM
//! returns from a raised `SIGSEGV`, so the crash of any other library would pass unseen. The
//! worker therefore stands in front of their handlers. It hands on only an access to a protected
//! page, which is how a driver moves shared memory to the host.

use super::{callers, limits, trace};
use libc::{c_int, c_void, siginfo_t};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// None of our kernels divides by zero or traps, so no driver has a use for these.
const FATAL: [c_int; 5] = [libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGABRT, libc::SIGTRAP];
/// The `si_code` of an access to a page that is mapped and protected.
const SEGV_ACCERR: c_int = 2;

/// A driver calls or restores the handler that it found, so each driver's needs a front of its own.
const FRONTS: [Handler; 6] =
    [front::<0>, front::<1>, front::<2>, front::<3>, front::<4>, front::<5>];
/// The handler behind each front, or 0.
static BEHIND: [AtomicUsize; FRONTS.len()] = [const { AtomicUsize::new(0) }; FRONTS.len()];

/// The signal that is ending the process, once there is one.
static ENDING: AtomicI32 = AtomicI32::new(0);
/// The seconds that taking a stack may last. The unwinder needs a lock that a thread may hold.
const TRACE_SECONDS: u32 = 2;

/// The signal by which the harness has a hung worker leave its stack, and end.
pub(super) fn hang_signal() -> c_int {
    libc::SIGRTMIN() + 9
}

/// Makes each of the signals fatal, whatever the process had for it.
pub(super) fn reset() {
    for signal in FATAL.into_iter().chain([libc::SIGSEGV, hang_signal()]) {
        install(signal, fatal, current(signal), stack_for(signal));
    }
}

/// Steps in front of the handlers that drivers have installed since the last call.
pub(in crate::worker) fn guard() {
    let is_ours = |found: usize| {
        FRONTS.iter().chain([&(fatal as Handler)]).any(|ours| *ours as usize == found)
    };
    for signal in FATAL.into_iter().chain([libc::SIGSEGV]) {
        let action = current(signal);
        let theirs = action.sa_sigaction;
        if is_ours(theirs) {
            continue;
        }
        if signal != libc::SIGSEGV || [libc::SIG_DFL, libc::SIG_IGN].contains(&theirs) {
            install(signal, fatal, action, stack_for(signal));
        } else if let Some(free) =
            BEHIND.iter().position(|behind| [0, theirs].contains(&behind.load(SeqCst)))
        {
            BEHIND[free].store(theirs, SeqCst);
            install(signal, FRONTS[free], action, action.sa_flags);
        }
    }
}

/// A spare stack may be small, so it is used only where the thread's own may have overflowed.
fn stack_for(signal: c_int) -> c_int {
    if signal == libc::SIGSEGV { libc::SA_ONSTACK } else { 0 }
}

fn current(signal: c_int) -> libc::sigaction {
    // SAFETY: the structure is plain data, which the call fills.
    unsafe {
        let mut action = std::mem::zeroed();
        libc::sigaction(signal, null(), &raw mut action);
        action
    }
}

fn install(signal: c_int, handler: Handler, mut action: libc::sigaction, flags: c_int) {
    action.sa_sigaction = handler as usize;
    action.sa_flags = flags | libc::SA_SIGINFO;
    // SAFETY: the handler has the type that `SA_SIGINFO` asks for, and is fit to run in a signal.
    unsafe { libc::sigaction(signal, &raw const action, null_mut()) };
}

extern "C" fn front<const N: usize>(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: `info` is the kernel's, or is null where a driver's handler has none to pass on.
    if unsafe { info.as_ref() }.is_none_or(|info| info.si_code != SEGV_ACCERR) {
        return fatal(signal, info, context);
    }
    // SAFETY: `guard` stored a handler before it installed this front. The kernel, too, passes
    // three arguments to a handler that takes one.
    let theirs: Handler = unsafe { std::mem::transmute(BEHIND[N].load(SeqCst)) };
    theirs(signal, info, context);
}

extern "C" fn fatal(signal: c_int, _: *mut siginfo_t, context: *mut c_void) {
    if signal == hang_signal() && callers::pass_on(signal) {
        return;
    }
    let signal = match ENDING.compare_exchange(0, signal, SeqCst, SeqCst) {
        Ok(_) => {
            limits::exit_if_exhausted();
            install(libc::SIGALRM, fatal, current(libc::SIGALRM), 0);
            // SAFETY: the call takes an integer.
            unsafe { libc::alarm(TRACE_SECONDS) };
            // SAFETY: `context` is the kernel's, or is null where a driver's handler has none.
            trace::write(unsafe { context.cast::<libc::ucontext_t>().as_ref() });
            signal
        }
        Err(first) => {
            if first == signal {
                // Another thread has crashed alike, and is taking its stack.
                std::thread::sleep(std::time::Duration::from_secs(TRACE_SECONDS.into()));
            }
            first
        }
    };
    // SAFETY: each may be called in a handler, and the set is plain data.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigaddset(&raw mut set, signal);
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &raw const set, null_mut());
        libc::raise(signal);
    }
}
