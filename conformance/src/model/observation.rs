//! What one call of a getter showed.

use super::GetterCall;
use serde::{Deserialize, Serialize};
use ur_conform_adapters::guard::Overrun;
use ur_conform_expectations::ResultCode;

/// What the size variable holds before a call.
pub(crate) const UNWRITTEN: usize = usize::from_ne_bytes([0xa5; size_of::<usize>()]);

/// The `got` of a size that still holds that. Earlier versions gave the number itself.
pub(crate) const UNWRITTEN_GOT: &str = "UNWRITTEN";

/// A size that a driver gave, as a finding's `got`.
pub(crate) fn size_token(size: usize) -> String {
    if size == UNWRITTEN { UNWRITTEN_GOT.into() } else { size.to_string() }
}

/// What one call did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Observation {
    pub call: GetterCall,
    pub result: ResultCode,
    /// What the size variable held afterwards, if the call had one.
    pub size: Option<usize>,
    /// The size of the buffer.
    pub lent: usize,
    /// The buffer afterwards, less the untouched bytes at its end.
    #[serde(with = "serde_bytes")]
    pub touched: Vec<u8>,
    pub overrun: Option<Overrun>,
    /// The object behind each handle in the buffer.
    pub handles: Vec<String>,
}

impl Observation {
    pub fn succeeded(&self) -> bool {
        self.result == ResultCode::SUCCESS
    }

    /// The buffer's byte at `index`.
    #[inline]
    pub fn byte(&self, index: usize) -> u8 {
        self.touched.get(index).copied().unwrap_or(self.call.fill())
    }

    /// Whether the byte at `index` still holds the fill.
    #[inline]
    pub fn kept(&self, index: usize) -> bool {
        self.byte(index) == self.call.fill()
    }

    /// The first `size` bytes of the buffer.
    pub fn bytes(&self, size: usize) -> Vec<u8> {
        let mut bytes = self.touched[..size.min(self.touched.len())].to_vec();
        bytes.resize(size.min(self.lent), self.call.fill());
        bytes
    }
}
