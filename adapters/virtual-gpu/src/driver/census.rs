//! Finds objects that pile up while a caller does the same thing over and over.
//!
//! A round is some work after which the caller has given back all that it took. A cache or a pool
//! may grow in the first few rounds. Only a leak grows in every one.

use super::Gpu;
use super::objects::{Counts, KINDS};
use crate::{Finding, Rule};

/// Growth in so many rounds in a row is reported.
const ROUNDS: usize = 8;
/// Growth by so many objects is more than a cache, and is reported after the third round.
const MOST_CACHED: usize = 2048;

/// The counts before the first round, and after each.
#[derive(Default)]
pub struct Census(Vec<Counts>);

impl Census {
    /// For how many of the latest rounds there were ever more objects of `kind`, and by how many.
    fn growth(&self, kind: usize) -> (usize, usize) {
        let gains = self.0.windows(2).rev().map(|pair| pair[1][kind].saturating_sub(pair[0][kind]));
        let gains = gains.take_while(|gain| *gain > 0);
        (gains.clone().count(), gains.sum())
    }
}

impl Gpu {
    pub fn start_census(&mut self) {
        self.census = Census(vec![self.objects.counts()]);
    }

    /// Ends a round, and tells whether another is needed to tell a leak from a cache.
    pub fn end_round(&mut self) -> bool {
        self.census.0.push(self.objects.counts());
        let (mut is_growing, found) = (false, self.findings.len());
        for (kind, (name, call)) in KINDS.iter().enumerate() {
            let (rounds, gain) = self.census.growth(kind);
            is_growing |= rounds > 0;
            let rule = match rounds {
                3.. if gain >= MOST_CACHED => Rule::PILED_UP,
                ROUNDS.. => Rule::KEPT,
                _ => continue,
            };
            let detail = format!("each of {rounds} rounds left more {name}s behind, {gain} in all");
            self.findings.push(Finding { rule, call: (*call).into(), detail });
        }
        // Two kinds may take turns to grow.
        is_growing && self.findings.len() == found && self.census.0.len() <= 2 * ROUNDS
    }
}
