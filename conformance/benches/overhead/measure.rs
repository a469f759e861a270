//! The time and the memory of whole commands.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// What one command costs.
pub struct Cost {
    /// The milliseconds of each round.
    times: Vec<f64>,
    /// The most MiB at one time: the peaks of the processes that lived together, added up.
    pub memory: f64,
}

impl Cost {
    pub fn milliseconds(&self) -> f64 {
        quartiles(self.times.clone())[1]
    }

    /// The quartiles of its time over that of `other` in the same round.
    pub fn over(&self, other: &Self) -> [f64; 3] {
        quartiles(self.times.iter().zip(&other.times).map(|(own, other)| own / other).collect())
    }
}

/// Runs the commands in turn, `rounds` times over, so that the machine's moods hit all alike.
pub fn alternate(rounds: usize, commands: impl Into<Vec<Command>>) -> Vec<Cost> {
    alternate_some_failing(rounds, commands.into(), usize::MAX)
}

/// Alternates `commands`, of which only the first so many `must_pass`.
pub fn alternate_some_failing(
    rounds: usize,
    mut commands: Vec<Command>,
    must_pass: usize,
) -> Vec<Cost> {
    // The run that measures memory also warms the caches.
    let first = |command: &mut Command| Cost {
        times: Vec::new(),
        memory: memory(command.stdout(Stdio::null())),
    };
    let (mut costs, count) = (Vec::from_iter(commands.iter_mut().map(first)), commands.len());
    for round in 0..rounds {
        for turn in (0..count).map(|turn| (turn + round) % count) {
            let start = Instant::now();
            let status = commands[turn].status().unwrap();
            costs[turn].times.push(start.elapsed().as_secs_f64() * 1e3);
            assert!(status.success() || turn >= must_pass, "{:?}: {status}", commands[turn]);
        }
    }
    costs
}

/// Pages that two processes share count twice, which can only overstate the suite's cost.
fn memory(command: &mut Command) -> f64 {
    let mut child = command.spawn().unwrap();
    let peak = |process: u32| {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
        line.trim().strip_suffix(" kB")?.parse::<u64>().ok()
    };
    let mut most = 0;
    while child.try_wait().unwrap().is_none() {
        most = most.max(family(child.id()).into_iter().filter_map(peak).sum());
        std::thread::sleep(Duration::from_micros(100));
    }
    most as f64 / 1024.0
}

fn family(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    children.split_whitespace().filter_map(|child| child.parse().ok()).chain([process]).collect()
}

fn quartiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[(values.len() - 1) * quarter / 4])
}
