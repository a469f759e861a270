//! The source of a generator's choices.

use std::collections::HashMap;
use std::panic::Location;

/// Makes choices from a seed.
///
/// Each place in the code that picks has a shuffled deck of its own, so it meets every choice
/// before it meets one again. A few sequences therefore cover every edge case.
pub(in crate::commands) struct Draw {
    state: u64,
    /// Whether numbers may be other than the listed edge cases.
    pub explores: bool,
    /// The position of the sequence among those of its test.
    pub case: usize,
    /// Which end of a copy is being chosen, as each has its own decks.
    pub end: usize,
    decks: HashMap<(&'static Location<'static>, usize, usize), Vec<usize>>,
}

impl Draw {
    pub fn new(name: &str) -> Self {
        let mut draw = Self { state: 0, explores: false, case: 0, end: 0, decks: HashMap::new() };
        name.bytes().for_each(|byte| draw.stir(byte.into()));
        draw
    }

    /// Makes the later choices depend on `seed`.
    pub fn stir(&mut self, seed: u64) {
        self.state = self.next() ^ seed;
    }

    /// SplitMix64, written out so that no update of a crate changes what a seed means.
    pub fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }

    #[track_caller]
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        let random = self.next();
        let deck = self.decks.entry((Location::caller(), self.end, choices.len())).or_default();
        if deck.is_empty() {
            deck.extend(0..choices.len());
        }
        choices[deck.swap_remove((random % deck.len() as u64) as usize)]
    }

    #[track_caller]
    pub fn flip(&mut self) -> bool {
        self.pick(&[false, true])
    }

    /// One of `edges`, which rise. When exploring, often a number between one and the one before.
    #[track_caller]
    pub fn number(&mut self, edges: &[usize]) -> usize {
        let edge = self.pick(edges);
        match edges.iter().rfind(|lower| **lower < edge) {
            Some(lower) if self.explores => edge - self.below(edge - lower),
            _ => edge,
        }
    }
}
