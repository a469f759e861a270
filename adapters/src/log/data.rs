//! The contents of memory, in forms that stay short in a log and in C.

use serde::{Deserialize, Serialize};

/// A run of bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Data {
    /// These bytes.
    Bytes(Vec<u8>),
    /// `pattern` over and over, for `size` bytes.
    Repeated { pattern: Vec<u8>, size: usize },
    /// `size` bytes of the `uint32_t` numbers from `first` on, each `step` above the last.
    Counting { first: u32, step: u32, size: usize },
}

impl Data {
    /// These `uint32_t` numbers.
    pub fn words(words: impl IntoIterator<Item = u32>) -> Self {
        Self::Bytes(words.into_iter().flat_map(u32::to_ne_bytes).collect())
    }

    /// These numbers, each cut to `size` bytes.
    pub fn numbers(size: usize, numbers: impl IntoIterator<Item = u64>) -> Self {
        let bytes = |number: u64| number.to_le_bytes().into_iter().take(size);
        Self::Bytes(numbers.into_iter().flat_map(bytes).collect())
    }

    /// `size` bytes that do not repeat, and differ from those of another `seed`.
    pub fn noise(seed: u32, size: usize) -> Self {
        Self::Counting { first: seed.wrapping_mul(0x85eb_ca6b), step: 0x9e37_79b1, size }
    }

    /// `size` times `byte`.
    pub fn filled(byte: u8, size: usize) -> Self {
        Self::Repeated { pattern: vec![byte], size }
    }

    /// The number of bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Repeated { size, .. } | Self::Counting { size, .. } => *size,
        }
    }

    /// The bytes themselves.
    pub fn bytes(&self) -> Vec<u8> {
        match *self {
            Self::Bytes(ref bytes) => bytes.clone(),
            Self::Repeated { ref pattern, size } => {
                let mut bytes = pattern.repeat(size.div_ceil(pattern.len()));
                bytes.truncate(size);
                bytes
            }
            Self::Counting { first, step, size } => {
                let words =
                    std::iter::successors(Some(first), |word| Some(word.wrapping_add(step)));
                words.flat_map(u32::to_ne_bytes).take(size).collect()
            }
        }
    }
}
