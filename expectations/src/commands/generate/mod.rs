//! Seeded sequences, each valid by construction.

mod draw;
pub(super) mod graphs;
mod ordering;
mod transfers;
pub(super) mod workloads;
mod writer;

pub(super) use draw::Draw;
pub(super) use ordering::{Link, callbacks, event, linked, sync_points, threads, timed};
pub(super) use transfers::{ADVICE, Focus, Twist, recorded, round_trip, transfer};
pub(super) use writer::Tie;

use super::{Command, Making, Memory, Sequence, Storage};

impl Sequence {
    fn on(queues: &[u32]) -> Self {
        Self { queues: queues.into(), ..Self::default() }
    }

    /// Adds a memory, and gives its position.
    fn allocate(&mut self, storage: Storage, spare: usize) -> usize {
        self.memories.push(Memory { storage, spare, making: Making::Plain });
        self.memories.len() - 1
    }

    /// Adds a command, and gives its position.
    fn push(&mut self, command: Command) -> usize {
        self.commands.push(command);
        self.commands.len() - 1
    }
}
