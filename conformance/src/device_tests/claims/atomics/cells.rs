//! The words that the items of `contend.h` contend for, and what must become of them.

use std::ptr::with_exposed_provenance_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use ur_conform_adapters::Handle;

/// The operations, in the order of their cells. Each cell is followed by its tally.
#[rustfmt::skip]
pub(super) const OPERATIONS: [&str; 14] = [
    "ADD", "EXCHANGE", "SUBTRACT", "INCREMENT", "DECREMENT", "AND", "OR", "XOR",
    "UNSIGNED_MIN", "UNSIGNED_MAX", "SIGNED_MIN", "SIGNED_MAX", "COMPARE_EXCHANGE", "LOAD_OR_STORE",
];

/// So many of the first operations also serve to test the others.
pub(super) const FOUNDATIONS: usize = 2;

/// The size of a contest's words, and the distance between its tickets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cells {
    pub bits: u32,
    pub step: u64,
}

impl Cells {
    /// For about so many `rounds` in all, whose tickets then span a word's whole range.
    pub fn new(bits: u32, rounds: u64) -> Self {
        Self { bits, step: ((u64::MAX >> (64 - bits)) / rounds) | 1 }
    }

    /// The bytes in a word.
    pub fn size(self) -> usize {
        self.bits as usize / 8
    }

    /// The ticket that is handed out after `rounds` others.
    pub fn ticket(self, rounds: u64) -> u64 {
        self.cut(rounds.wrapping_mul(self.step))
    }

    /// The cell and the tally of `operation`, once so many `rounds` are over.
    pub fn after(self, operation: usize, rounds: u64) -> [u64; 2] {
        let first = self.first(operation);
        let last =
            (0..rounds).fold(first, |old, round| self.next(operation, old, self.ticket(round)));
        [last, self.change(first, last)]
    }

    /// Plays one round on the host, and gives its ticket.
    ///
    /// # Safety
    ///
    /// The words are at `start`, and whatever else uses them now does so atomically.
    pub unsafe fn play(self, start: Handle) -> u64 {
        let update = |index: usize, next: &dyn Fn(u64) -> u64| {
            let word = with_exposed_provenance_mut::<u64>(start.0 + index * self.size());
            // SAFETY: the caller's promise.
            let old = unsafe {
                match self.bits {
                    32 => (AtomicU32::from_ptr(word.cast()))
                        .fetch_update(Relaxed, Relaxed, |old| Some(next(old.into()) as u32))
                        .map(u64::from)
                        .ok(),
                    _ => AtomicU64::from_ptr(word)
                        .fetch_update(Relaxed, Relaxed, |old| Some(next(old)))
                        .ok(),
                }
            };
            old.expect("each update gives a value")
        };
        let mut ticket = 0;
        for operation in 0..OPERATIONS.len() {
            let old = update(2 * operation, &|old| self.next(operation, old, ticket));
            let change = self.change(old, self.next(operation, old, ticket));
            update(2 * operation + 1, &|tally| tally.wrapping_add(change));
            if operation == 0 {
                ticket = old;
            }
        }
        ticket
    }

    fn first(self, operation: usize) -> u64 {
        // Counting is to carry from one half of a word into the other.
        let middle = 1 << (self.bits / 2);
        self.cut(match OPERATIONS[operation] {
            "INCREMENT" => middle - 100,
            "DECREMENT" => middle + 100,
            "AND" | "UNSIGNED_MIN" => u64::MAX,
            "SIGNED_MIN" => self.top() - 1,
            "SIGNED_MAX" => self.top(),
            "COMPARE_EXCHANGE" => LAST,
            "LOAD_OR_STORE" => LAST.wrapping_neg(),
            _ => 0,
        })
    }

    /// What the round of `ticket` makes of `old`, if it is the player's last.
    fn next(self, operation: usize, old: u64, ticket: u64) -> u64 {
        let (top, down) = (self.top(), self.cut(!ticket));
        let bit = 1 << (ticket >> (self.bits - self.bits.ilog2()));
        self.cut(match operation {
            0 => old.wrapping_add(self.step),
            2 => old.wrapping_sub(self.step),
            3 => old.wrapping_add(1),
            4 => old.wrapping_sub(1),
            5 => old & !bit,
            6 => old | bit,
            7 => old ^ ticket.wrapping_mul(LAST),
            8 => old.min(down),
            9 => old.max(ticket),
            // With the top bit flipped, signed numbers compare as unsigned ones do.
            10 => (old ^ top).min(down) ^ top,
            11 => (old ^ top).max(ticket) ^ top,
            _ => LAST,
        })
    }

    /// What a tally gains when its cell goes from `old` to `new`.
    fn change(self, old: u64, new: u64) -> u64 {
        self.cut(new.wrapping_mul(new).wrapping_sub(old.wrapping_mul(old)))
    }

    fn top(self) -> u64 {
        1 << (self.bits - 1)
    }

    fn cut(self, number: u64) -> u64 {
        number & u64::MAX >> (64 - self.bits)
    }
}

/// What each player writes in the end, where an operation just replaces the value.
const LAST: u64 = 0x9e37_79b9_7f4a_7c15;

#[cfg(test)]
mod tests {
    use super::super::{CPU_ROUNDS, ROUNDS};
    use super::*;
    use rstest::rstest;

    #[rstest]
    fn the_outcome_is_the_same_in_any_order(#[values(32, 64)] bits: u32) {
        let cells = Cells::new(bits, 4000);
        let bytes = |rounds| {
            let words = (0..OPERATIONS.len()).flat_map(|operation| cells.after(operation, rounds));
            ur_conform_adapters::log::Data::numbers(cells.size(), words).bytes()
        };
        let words = |bytes: Vec<u8>| {
            Vec::from_iter(bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)))
        };
        let mut memory = words(bytes(0));
        let start = Handle(memory.as_mut_ptr().expose_provenance());
        std::thread::scope(|scope| {
            for _ in 0..4 {
                // SAFETY: the words are there, and only these threads use them.
                scope.spawn(move || (0..1000).for_each(|_| _ = unsafe { cells.play(start) }));
            }
        });
        assert_eq!(memory, words(bytes(4000)));
    }

    /// The one exception is told by its tally.
    #[rstest]
    fn an_operation_that_stores_nothing_leaves_a_wrong_cell(
        #[values(32, 64)] bits: u32,
        #[values(ROUNDS, CPU_ROUNDS)] rounds: u64,
    ) {
        let cells = Cells::new(bits, rounds);
        let same =
            |operation: &usize| cells.after(*operation, rounds)[0] == cells.first(*operation);
        let unchanged = (0..OPERATIONS.len()).filter(same).map(|operation| OPERATIONS[operation]);
        assert_eq!(Vec::from_iter(unchanged), ["COMPARE_EXCHANGE"]);
    }
}
