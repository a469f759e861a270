//! The model of memory: the bytes that each allocation must hold.

use super::{Command, Operation, Place, Sequence, Storage};
use std::ops::Range;

/// The most wrong bytes that are looked at.
const MOST_COUNTED: usize = 1 << 20;

/// The memory of a sequence, part of the way through it.
#[derive(Clone, Debug)]
pub struct Contents<'a> {
    sequence: &'a Sequence,
    bytes: Vec<Vec<u8>>,
    /// For each memory, the rows that have been written.
    written: Vec<Vec<Range<usize>>>,
}

/// How what the host saw differs from the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The first wrong byte, counted from the start of what was seen.
    pub at: usize,
    /// How many bytes are wrong, up to a MiB.
    pub count: usize,
    /// Whether no command has named that byte. Such a byte is preferred, as the worse fault.
    pub outside: bool,
}

impl<'a> Contents<'a> {
    /// The memory before any command. `initial` gives the bytes of a memory of a given size.
    pub fn new(sequence: &'a Sequence, initial: impl Fn(usize, usize) -> Vec<u8>) -> Self {
        let memories = 0..sequence.memories.len();
        Self {
            sequence,
            written: vec![Vec::new(); memories.len()],
            bytes: memories.map(|memory| initial(memory, sequence.size(memory))).collect(),
        }
    }

    /// What a memory holds, or a sub-buffer's parent.
    pub fn bytes(&self, memory: usize) -> &[u8] {
        &self.bytes[memory]
    }

    /// Does what the command at `index` does. `data` gives the pattern or the seed of the command
    /// at a position, in so many bytes.
    pub fn run(&mut self, index: usize, data: impl Fn(usize, usize) -> Vec<u8>) {
        let sequence = self.sequence;
        for (origin, command) in sequence.effects(index, &sequence.commands[index]) {
            self.apply(command, &data(origin.latest, command.pattern));
        }
    }

    /// Does `command`. `data` is that pattern or seed, or what the host writes into a mapping.
    pub fn apply(&mut self, command: &Command, data: &[u8]) {
        let Some(to) = command.to else { return };
        let source: Vec<u8> = match command.from {
            // A copy may be large, and between two memories it needs no third.
            Some(from) if from.memory != to.memory && !command.operation.computes() => {
                let rows = self.rows(command, &from).into_iter().zip(self.rows(command, &to));
                let both = self.bytes.get_disjoint_mut([from.memory, to.memory]);
                let [source, target] = both.expect("they differ");
                for (read, row) in rows {
                    target[row.clone()].copy_from_slice(&source[read]);
                    self.written[to.memory].push(row);
                }
                return;
            }
            Some(from) => {
                let rows = self.rows(command, &from).into_iter();
                let bytes =
                    rows.map(|row| &self.bytes[from.memory][row]).collect::<Vec<_>>().concat();
                if command.operation.computes() {
                    command.launch.compute(&bytes, data)
                } else {
                    bytes
                }
            }
            None if command.operation.fills() || command.operation == Operation::Map => {
                data.repeat(command.region.iter().product::<usize>() / data.len())
            }
            None => return,
        };
        for (row, bytes) in
            self.rows(command, &to).into_iter().zip(source.chunks(command.region[0]))
        {
            self.bytes[to.memory][row.clone()].copy_from_slice(bytes);
            self.written[to.memory].push(row);
        }
    }

    /// Compares `seen` with a memory from `start` on.
    pub fn compare(&self, memory: usize, start: usize, seen: &[u8]) -> Option<Difference> {
        let expected = &self.bytes[memory][start..][..seen.len()];
        if expected == seen {
            return None;
        }
        // Memory may be large, so only the blocks that differ are looked at byte by byte.
        let blocks = (0..).step_by(4096).zip(seen.chunks(4096).zip(expected.chunks(4096)));
        let differing = blocks.filter(|(_, (seen, expected))| seen != expected);
        let wrong = differing.flat_map(|(first, (block, _))| first..first + block.len());
        let mut wrong = wrong.filter(|at| seen[*at] != expected[*at]).take(MOST_COUNTED);
        let is_outside =
            |at: &usize| self.written[memory].iter().all(|row| !row.contains(&(start + at)));
        let outside = wrong.clone().find(is_outside);
        let count = wrong.clone().count();
        Some(Difference { at: outside.or(wrong.next())?, count, outside: outside.is_some() })
    }

    /// The bytes of each row that `command` names at `place`.
    fn rows(&self, command: &Command, place: &Place) -> Vec<Range<usize>> {
        let storage = self.sequence.storage(place);
        let [row, slice] = match storage {
            Storage::Image { .. } => {
                let [width, height, _] = self.sequence.extent(place.memory);
                [width, width * height]
            }
            _ => place.strides(command.region),
        };
        let ([x, y, z], [width, height, depth]) = (place.origin, command.region);
        let first = storage.margins()[0] + x;
        let starts = (z..z + depth).flat_map(|z| (y..y + height).map(move |y| z * slice + y * row));
        starts.map(|start| first + start..first + start + width).collect()
    }
}
