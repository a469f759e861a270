//! Doing something over and over, to see whether it leaks.

use super::usage::{Growth, Usage};
use super::*;
use std::time::Duration;

/// How often a test makes and releases its object.
#[derive(Clone, Copy)]
pub struct Rounds {
    /// From one reading to the next.
    between: usize,
    /// After so many, a test passes unless something grows.
    usual: usize,
    /// While something grows it goes on to so many, in case a large pool is filling.
    most: usize,
}

pub const MANY: Rounds = Rounds { between: 50, usual: 1000, most: 3000 };
/// For what takes some drivers a millisecond.
pub const FEW: Rounds = Rounds { between: 5, usual: 60, most: 300 };
/// For what takes some drivers a tenth of a second.
pub const HANDFUL: Rounds = Rounds { between: 1, usual: 4, most: 200 };

impl Trial<'_> {
    /// Does `round` so many times, and releases what it made after each. A leak is blamed on `release`.
    pub fn expect_no_leak<T>(
        &self,
        release: &str,
        Rounds { between, usual, most }: Rounds,
        round: impl Fn(&Trial) -> Result<T>,
    ) -> Result {
        unreproducible("it watches the process over many rounds");
        let mut readings = Vec::with_capacity(most / between + 1);
        let (Growth { resource, total }, rounds) = loop {
            // The first round fills whatever is made on first use, and does not count.
            for _ in 0..if readings.is_empty() { 1 } else { between } {
                self.scoped(&round)?;
            }
            // A driver may give things back on a thread of its own.
            pause(Duration::from_micros(100));
            let rounds = readings.len() * between;
            readings.push(
                Usage::now()
                    .or_else(|error| untried(format!("/proc/self cannot be read: {error}")))?,
            );
            match Growth::of(&readings, between) {
                Some(growth) if growth.is_excessive() || rounds >= most => break (growth, rounds),
                None if rounds > 0 && rounds % usual == 0 => return Ok(()),
                _ => {}
            }
        };
        let gain = format!(
            "the process gained {total} {} in {rounds} rounds, and was still gaining",
            resource.unit
        );
        let leak = Stop::mismatch(release, "no lasting growth", resource.got.clone()).trying(gain);
        let clause = "UR: an object is deleted once it is released, and memory once it is freed";
        // Small blocks are not enough to end a process that runs for long.
        if resource.got == Got::SMALL_BLOCKS { leak.doubtful() } else { leak.citing(clause) }
    }
}
