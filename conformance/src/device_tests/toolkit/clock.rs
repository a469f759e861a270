//! The host's waits, and its own clock.

use super::Result;
use std::time::{Duration, Instant};
use ur_conform_adapters::log::{self, Step};

/// How long the host goes on asking for something that is due at once.
const PATIENCE: Duration = Duration::from_secs(1);

/// Sleeps. The test's time limit then starts anew.
pub fn pause(duration: Duration) {
    log::record(|| Step::Pause(duration));
    std::thread::sleep(duration);
}

/// Asks `is_so` after ever longer pauses, until it holds or they add up to a second. No clock is
/// read, so a job that is suspended meanwhile loses none of that time.
pub fn eventually(mut is_so: impl FnMut() -> Result<bool>) -> Result<bool> {
    let (mut next, mut spent) = (Duration::from_micros(100), Duration::ZERO);
    while !is_so()? {
        if spent >= PATIENCE {
            return Ok(false);
        }
        pause(next);
        spent += next;
        next = (next * 2).min(PATIENCE / 10);
    }
    Ok(true)
}

/// The time, less all that this thread has spent waiting for a processor on a busy machine.
pub(super) fn thread_clock() -> Instant {
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let waited = statistics.split(' ').nth(1).and_then(|nanoseconds| nanoseconds.parse().ok());
    Instant::now() - Duration::from_nanos(waited.unwrap_or(0))
}
