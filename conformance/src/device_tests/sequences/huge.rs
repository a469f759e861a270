//! The memory of a huge sequence, of which the host sees only the ends of each block.

use super::*;
use crate::device_tests::limits::budget;
use ur_conform_expectations::commands::{BLOCK, Storage};

/// Stops unless the run may take so much memory, and that much is free.
pub(super) fn require(trial: &Trial, sequence: &Sequence) -> Result {
    if !trial.session.exclusive {
        return untried("it is tried only under --exclusive");
    }
    let total: usize = (0..sequence.memories.len()).map(|memory| sequence.size(memory)).sum();
    let is_pinned =
        sequence.memories.iter().any(|memory| memory.storage == Storage::Usm(Usm::Host));
    match total as u64 <= budget(trial, is_pinned.then_some(Usm::Host))? {
        true => Ok(()),
        false => untried("too little memory is free"),
    }
}

impl Run<'_> {
    /// Gives each block of `memory` its byte. A block is too small to be what is tested.
    pub(super) fn fill_blocks(&self, memory: usize) -> Result {
        for (block, byte) in self.contents.bytes(memory).iter().enumerate() {
            let fill =
                self.whole(memory).plus(block * BLOCK).fill_call(BLOCK).with_pattern(&[*byte; 4]);
            self.call(fill.with(fields!(hQueue = self.queues[0])))?;
        }
        Ok(())
    }

    /// Compares the first byte of each block of `memory` with the model, and then the last.
    pub(super) fn compare_blocks(&mut self, memory: usize) -> Result {
        let blocks = self.contents.bytes(memory).len();
        for offset in [0, BLOCK - 1] {
            let seen = self.trial.host(blocks);
            for block in 0..blocks {
                let read = self.whole(memory).plus(block * BLOCK + offset).read_call(
                    Handle(seen.0 + block),
                    1,
                    true,
                );
                self.call(read.with(fields!(hQueue = self.queues[0])))?;
            }
            self.compare(memory, 0, seen, blocks, None)?;
        }
        Ok(())
    }
}
