//! The query contract: the results, sizes and bytes that UR lets a getter give.
//!
//! The judge words its findings from these rules. The suite holds the answers that it needs for
//! its own work to the same rules, through [`Query::sound_bytes`] and [`Query::sound_value`].

use crate::{Got, Kind, Query, ResultCode, Severity, Value};

/// What a buffer holds before a read. The two differ in every bit.
pub const FILLS: [u8; 2] = [0xa5, 0x5a];
/// No answer has so many bytes.
const TOO_LONG: usize = 8 << 20;

/// The size that an answer should have had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is a relation to a number of bytes")]
pub enum RightSize {
    Exactly(usize),
    LessThan(usize),
    MultipleOf(usize),
    AtLeast(usize),
}

impl Query {
    /// How grave it is to refuse the query with `code`. None where its marks allow that.
    pub fn refusal_fault(&self, code: ResultCode) -> Option<Severity> {
        match code {
            ResultCode::UNSUPPORTED_ENUMERATION if self.optional || self.deprecated => None,
            ResultCode::UNSUPPORTED_ENUMERATION if self.experimental => Some(Severity::Warning),
            ResultCode::INVALID_ENUMERATION if self.deprecated => None,
            _ => Some(Severity::Error),
        }
    }

    /// Whether `got` says that the query is unsupported, in a way that is no error.
    pub fn is_declined(&self, got: &Got) -> bool {
        matches!(got, Got::Result(code) if self.refusal_fault(*code) != Some(Severity::Error))
    }

    /// What is wrong with an answer of `size` bytes, and how grave that is.
    pub fn size_fault(&self, size: usize) -> Option<(RightSize, Severity)> {
        let stride = self.ty.stride();
        let right = match self.ty.size() {
            Some(exact) if size == exact => return None,
            Some(exact) => RightSize::Exactly(exact),
            None if size >= TOO_LONG => RightSize::LessThan(TOO_LONG),
            None if !size.is_multiple_of(stride) => RightSize::MultipleOf(stride),
            // Text without even a NUL is a fault of its bytes.
            None if size > 0 || self.may_be_empty || *self.ty.kind == Kind::Text => return None,
            None => RightSize::AtLeast(stride),
        };
        // A device may have no sub-groups and no LUID, and UR does not say how it answers then.
        let may_have_none =
            ["SUB_GROUP_SIZES_INTEL", "LUID", "KERNEL_INFO_SPILL_MEM_SIZE"].contains(&&*self.name);
        let is_empty = matches!(right, RightSize::AtLeast(_));
        Some((right, if is_empty && may_have_none { Severity::Warning } else { Severity::Error }))
    }

    /// Whether `bytes` are text that does not end in a NUL.
    pub fn lacks_nul(&self, bytes: &[u8]) -> bool {
        *self.ty.kind == Kind::Text && bytes.last() != Some(&0)
    }

    /// The answer's bytes, if its size is right and all of them are written.
    ///
    /// The getter gave `size` when it was asked for that alone. `read` calls it with a buffer of
    /// that size which holds a fill, and gives the buffer and the size that it then reports.
    pub fn sound_bytes(
        &self,
        size: usize,
        read: impl Fn(u8) -> Result<(Vec<u8>, usize), Got>,
    ) -> Result<Vec<u8>, Got> {
        if matches!(self.size_fault(size), Some((_, Severity::Error))) {
            return Err(Got::WRONG_SIZE);
        }
        if size == 0 {
            return Ok(Vec::new());
        }
        let read = |fill| match read(fill) {
            Ok((bytes, reported)) if reported == size => Ok((fill, bytes)),
            Ok(_) => Err(Got::WRONG_SIZE),
            // A query that has a size is supported, whatever the read then says.
            Err(got) if self.is_declined(&got) => Err(Got::REFUSED_READ),
            Err(got) => Err(got),
        };
        let mut reads = vec![read(FILLS[0])?];
        if reads[0].1.contains(&FILLS[0]) {
            for fill in [FILLS[1], FILLS[0], FILLS[1]] {
                reads.push(read(fill)?);
            }
            let significant = self.ty.significant(&reads[0].1);
            let byte = |at: usize| reads.iter().map(move |(fill, bytes)| (*fill, bytes[at]));
            if (0..size).any(|at| significant[at] && is_unwritten(byte(at), self.live)) {
                return Err(Got::UNWRITTEN);
            }
        }
        Ok(reads.swap_remove(0).1)
    }

    /// The value of `bytes`, if the suite can act on it.
    ///
    /// A boolean that is neither 0 nor 1 fails its own test. It still says "yes" plainly enough
    /// for the feature to be tried.
    pub fn sound_value(&self, bytes: &[u8]) -> Result<Option<Value>, Got> {
        match *self.ty.kind {
            _ if self.lacks_nul(bytes) => Err(Got::NO_NUL),
            Kind::Bool => Ok(self.ty.decode(&[u8::from(bytes != [0])])),
            _ if self.ty.undefined(bytes).is_some() => Err(Got::UNDEFINED_VALUE),
            _ => Ok(self.ty.decode(bytes)),
        }
    }
}

/// Whether a getter left a byte unwritten, given its fill and its value after each read.
///
/// The byte has to have kept both fills. A `live` value may hit both by chance, so its byte has
/// to have kept the fill in every read.
pub fn is_unwritten(mut reads: impl Iterator<Item = (u8, u8)> + Clone, live: bool) -> bool {
    let mut kept = reads.clone().filter(|(fill, byte)| fill == byte);
    let kept_both = kept.next().is_some_and(|first| kept.any(|other| other != first));
    kept_both && (!live || reads.all(|(fill, byte)| fill == byte))
}

impl std::fmt::Display for RightSize {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exactly(size) => write!(f, "{size}"),
            Self::LessThan(size) => write!(f, "less than {size}"),
            Self::MultipleOf(size) => write!(f, "a multiple of {size}"),
            Self::AtLeast(size) => write!(f, "at least {size}"),
        }
    }
}
