//! The model of memory: the bytes that each allocation must hold.

use super::{Command, Operation, Place, Sequence, Storage};
use std::ops::Range;

/// The memory of a sequence, part of the way through it.
#[derive(Debug)]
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
    /// How many bytes are wrong.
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

    /// Does `command`. `data` is a fill's pattern, or what the host writes into a mapping.
    pub fn apply(&mut self, command: &Command, data: &[u8]) {
        let Some(to) = command.to else { return };
        let source: Vec<u8> = match command.from {
            Some(from) => {
                let rows = self.rows(command, &from).into_iter();
                rows.map(|row| &self.bytes[from.memory][row]).collect::<Vec<_>>().concat()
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
        let mut named = vec![false; self.bytes[memory].len()];
        for row in &self.written[memory] {
            named[row.clone()].fill(true);
        }
        let wrong = || (0..seen.len()).filter(|at| seen[*at] != expected[*at]);
        let outside = wrong().find(|at| !named[start + at]);
        let at = outside.or(wrong().next())?;
        Some(Difference { at, count: wrong().count(), outside: outside.is_some() })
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
