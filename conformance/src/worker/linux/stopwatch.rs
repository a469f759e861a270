//! The time that a worker has had for a task. A job that is suspended, as by Slurm or Ctrl-Z, or
//! frozen with its container, has none meanwhile.

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use std::process::Child;
use std::time::{Duration, Instant};

/// The watch is read far more often than this, so the rest of a longer gap was a suspension.
const LONGEST_GAP: Duration = Duration::from_millis(100);

pub(super) struct Stopwatch {
    counted: Duration,
    last_read: Instant,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { counted: Duration::ZERO, last_read: Instant::now() }
    }

    /// The time since the start in which both this process and `worker` could run.
    pub fn read(&mut self, worker: Option<&Child>) -> Duration {
        let gap = std::mem::replace(&mut self.last_read, Instant::now()).elapsed();
        if !worker.is_some_and(is_suspended) {
            self.counted += gap.min(LONGEST_GAP);
        }
        self.counted
    }
}

/// Whether someone else has stopped `worker`. A driver that stops itself has hung.
fn is_suspended(worker: &Child) -> bool {
    let peek = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let status = waitid(WaitId::Pid(Pid::from_child(worker)), peek).ok().flatten();
    let signal = status.and_then(|status| status.stopping_signal());
    matches!(signal, Some(libc::SIGSTOP | libc::SIGTSTP)) && is_signalling(worker) == Some(false)
}

/// Whether a thread of the stopped `worker` stands in a call that sends a signal.
fn is_signalling(worker: &Child) -> Option<bool> {
    let senders = [libc::SYS_kill, libc::SYS_tkill, libc::SYS_tgkill].map(|call| call.to_string());
    for thread in std::fs::read_dir(format!("/proc/{}/task", worker.id())).ok()? {
        let call = std::fs::read_to_string(thread.ok()?.path().join("syscall")).ok()?;
        if senders.iter().any(|sender| call.split(' ').next() == Some(sender)) {
            return Some(true);
        }
    }
    Some(false)
}
