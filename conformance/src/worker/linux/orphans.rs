//! Processes that a driver started, and that left their worker's group.

use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use std::time::{Duration, Instant};

/// While it lives, orphans of the workers become this process's children. Dropping it kills them.
pub(crate) struct OrphanReaper {
    /// The children from before, such as the shell's `>(tee log)`, which are not ours to kill.
    spared: Vec<Pid>,
}

impl OrphanReaper {
    pub(super) fn new() -> Self {
        let _ = process::set_child_subreaper(Some(process::getpid()));
        Self { spared: children() }
    }
}

impl Drop for OrphanReaper {
    fn drop(&mut self) {
        // Killing one makes orphans of its own children, so this goes on until none is left.
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(5) {
            let mut orphans = children();
            orphans.retain(|child| !self.spared.contains(child));
            if orphans.is_empty() {
                break;
            }
            for orphan in orphans {
                let _ = process::kill_process(orphan, Signal::KILL);
                let _ = process::waitpid(Some(orphan), WaitOptions::NOHANG);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let _ = process::set_child_subreaper(None);
    }
}

fn children() -> Vec<Pid> {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    if process::waitid(WaitId::All, peek).is_err() {
        return Vec::new();
    }
    let own = std::process::id().to_string();
    let child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The name before the last parenthesis may hold anything. The state and the parent follow.
        let stat = String::from_utf8_lossy(&stat);
        (stat.rsplit_once(')')?.1.split_whitespace().nth(1)? == own).then_some(pid)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
