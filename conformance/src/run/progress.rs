//! Tells what a long run is busy with: on a terminal in one line that is redrawn, and in a log with
//! a line now and then.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A run that ends sooner shows nothing on a terminal.
const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(30);
/// Short of the narrowest usual terminal, since a line that wraps cannot be redrawn.
const WIDTH: usize = 79;
const CLEAR: &str = "\r\x1b[K";

/// A terminal's line is gone again when this is dropped.
pub(super) struct Progress {
    start: Instant,
    redraws: bool,
    /// How long after the start something was last shown.
    shown: Mutex<Option<Duration>>,
}

impl Default for Progress {
    fn default() -> Self {
        let redraws = std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { start: Instant::now(), redraws, shown: Mutex::new(None) }
    }
}

impl Progress {
    /// Shows the test that is under way, if it is time to.
    pub fn show(&self, test: impl FnOnce() -> String) {
        if let Some(text) = self.text(self.start.elapsed(), test) {
            let _ = write!(std::io::stderr(), "{text}");
        }
    }

    fn text(&self, elapsed: Duration, test: impl FnOnce() -> String) -> Option<String> {
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let (delay, interval) =
            if self.redraws { (DELAY, INTERVAL) } else { (LOG_INTERVAL, LOG_INTERVAL) };
        if elapsed < shown.map_or(delay, |shown| shown + interval) {
            return None;
        }
        *shown = Some(elapsed);
        let line = format!("[{} s] waiting for {}", elapsed.as_secs(), test());
        let line = crate::text::printable(&line);
        Some(match self.redraws {
            true => CLEAR.chars().chain(line.chars().take(WIDTH)).collect(),
            false => format!("{line}\n"),
        })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.redraws && self.shown.get_mut().is_ok_and(|shown| shown.is_some()) {
            let _ = write!(std::io::stderr(), "{CLEAR}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::log(false, "[30 s] waiting for a\n[61 s] waiting for a\n")]
    #[case::terminal(
        true,
        "\r\x1b[K[1 s] waiting for a\r\x1b[K[30 s] waiting for a\r\x1b[K[61 s] waiting for a"
    )]
    fn it_is_shown_as_often_as_suits_its_reader(#[case] redraws: bool, #[case] expected: &str) {
        let progress = Progress { start: Instant::now(), redraws, shown: Mutex::new(None) };
        let show = |milliseconds| progress.text(Duration::from_millis(milliseconds), || "a".into());
        let shown =
            String::from_iter([100, 1000, 30_000, 30_050, 61_000].into_iter().filter_map(show));
        assert_eq!(shown, expected);
        std::mem::forget(progress);
    }
}
