//! The kernels of `signatures.cl`: what each takes, and what it computes from that.

use Parameter::*;
use serde::{Deserialize, Serialize};

/// The work-items of every launch, each of which may write one word.
pub const ITEMS: usize = 64;

/// One parameter of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// The words that it writes.
    Output,
    /// The words that it reads.
    Input,
    /// How many words there are of each.
    Count,
    /// A scalar, a vector or a struct of so many bytes.
    Value(usize),
    /// Local memory, whose elements have so many bytes and that alignment.
    Local(usize),
    /// A byte for each local argument, which counts its elements.
    Lengths,
}

/// Each kernel's name and parameters. Those with local arguments are last.
pub const SIGNATURES: [(&str, &[Parameter]); 6] = [
    ("blend", &[Output, Input, Count, Value(4)]),
    (
        "blend_scalars",
        &[Value(1), Output, Value(2), Input, Value(1), Count, Value(8), Value(2), Value(4)],
    ),
    (
        "blend_scalars_and_vectors",
        &[Value(2), Input, Value(16), Value(1), Output, Value(64), Value(8), Count],
    ),
    ("structs_blend", &[Value(3), Count, Value(16), Input, Value(12), Value(40), Output]),
    ("blend_locals", &[Local(1), Output, Local(16), Input, Count, Lengths, Local(2), Value(4)]),
    (
        "blend_locals_wide",
        &[
            Output,
            Local(2),
            Value(1),
            Local(8),
            Input,
            Local(64),
            Count,
            Lengths,
            Value(8),
            Value(4),
        ],
    ),
];

/// The global size of each shape of a launch, and the size of its work-groups if that is given.
/// They are few, since a driver may compile a kernel again for each.
pub const SHAPES: [(&[usize], Option<[usize; 3]>); 4] = [
    (&[ITEMS], Some([4, 1, 1])),
    (&[ITEMS], None),
    (&[16, 4], None),
    (&[8, 4, 2], Some([2, 2, 1])),
];

/// How a kernel's program came to be.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Program {
    /// By `urProgramBuild`.
    #[default]
    Built,
    /// By `urProgramCompile` and `urProgramLink`.
    Linked,
    /// From the binary of one that was built.
    Reloaded,
}

/// How a command launches one of the kernels. Those with the same signature and program share one
/// kernel object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Launch {
    /// Its position in [`SIGNATURES`].
    pub signature: usize,
    /// Where the kernel is from.
    pub program: Program,
    /// Its position in [`SHAPES`].
    pub shape: usize,
    /// The order in which the arguments are given: 0 is their own, and 1 the reverse.
    pub order: usize,
    /// The elements that each local argument has beyond the first.
    pub extra: [usize; 3],
}

impl Launch {
    /// The name of its kernel.
    pub fn kernel(&self) -> &'static str {
        SIGNATURES[self.signature].0
    }

    /// The parameters of that kernel.
    pub fn parameters(&self) -> &'static [Parameter] {
        SIGNATURES[self.signature].1
    }

    /// Whether it has local arguments.
    pub fn has_locals(&self) -> bool {
        self.parameters().contains(&Lengths)
    }

    /// The positions of the arguments, in the order in which they are given.
    pub fn positions(&self) -> Vec<usize> {
        let mut positions = Vec::from_iter(0..self.parameters().len());
        match self.order {
            0 => {}
            1 => positions.reverse(),
            order => positions.sort_by_key(|at| ((at + 1) * order).wrapping_mul(0x9e37_79b9) % 251),
        }
        positions
    }

    /// The bytes of each argument that `seed` gives, or that the kernel stores in a local one.
    /// Those for the input and the output are empty.
    pub fn arguments(&self, count: usize, seed: &[u8]) -> Vec<Vec<u8>> {
        let mut locals = self.extra.iter().enumerate();
        let bytes = |(position, parameter): (usize, &Parameter)| match *parameter {
            Output | Input => Vec::new(),
            Count => (count as u32).to_le_bytes().into(),
            Lengths => self.extra.iter().map(|extra| *extra as u8 + 1).chain([0]).collect(),
            // With such bytes each float is a normal number.
            Value(size) => (0..size)
                .map(|at| {
                    0x21 + ((usize::from(seed[at % seed.len()]) + 7 * at + 29 * position) % 61)
                        as u8
                })
                .collect(),
            Local(size) => {
                let (number, extra) = locals.next().expect("a kernel has three at most");
                (0..=*extra).flat_map(|at| vec![(64 * number + at + 1) as u8; size]).collect()
            }
        };
        self.parameters().iter().enumerate().map(bytes).collect()
    }

    /// What the kernel writes for the words of `input`.
    pub(super) fn compute(&self, input: &[u8], seed: &[u8]) -> Vec<u8> {
        let mut folded = Vec::new();
        for (parameter, bytes) in self.parameters().iter().zip(self.arguments(0, seed)) {
            match parameter {
                // A local argument starts with its misalignment.
                Local(_) => folded.extend([0].into_iter().chain(bytes)),
                Value(_) => folded.extend(bytes),
                _ => {}
            }
        }
        let (hash, words) = (fold(folded), (0..).zip(input.as_chunks().0));
        words
            .flat_map(|(item, word)| blend(u32::from_le_bytes(*word), hash, item).to_le_bytes())
            .collect()
    }
}

/// The hash that a kernel makes of the `bytes` of its arguments.
pub fn fold(bytes: impl IntoIterator<Item = u8>) -> u32 {
    bytes.into_iter().fold(0, |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

/// What the work-item `item` writes for the word `input`.
pub fn blend(input: u32, hash: u32, item: u32) -> u32 {
    input.wrapping_mul(3).wrapping_add(hash).wrapping_add(item)
}
