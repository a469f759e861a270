//! What a shim says to one query, and where it has that from.

use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use ur_conform_expectations::ResultCode;

/// A shim's answer, or the code with which it has none.
pub type Reply = Result<Answer, ResultCode>;

/// The reply to a query whose value the shim cannot know.
pub const UNSUPPORTED: Reply = Err(ResultCode::UNSUPPORTED_ENUMERATION);

/// An answer's bytes. Their number comes from a Rust type, never from the size table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// As C would see them.
    pub bytes: Vec<u8>,
    /// The native call and field that the value came from. A constant of the shim's own has
    /// none, and is no second opinion.
    pub source: Option<Cow<'static, str>>,
    /// The shim inferred the value from `source`, so a disagreement with it is no error.
    pub derived: bool,
    /// Other values of the driver's that an adapter may rightly give, each with its source.
    pub alternatives: Vec<(Vec<u8>, Cow<'static, str>)>,
}

impl Answer {
    /// The same answer, where each of `values` from `source` would be right as well.
    #[must_use]
    pub fn or(
        mut self,
        values: impl IntoIterator<Item = impl Encode>,
        source: &'static str,
    ) -> Self {
        self.alternatives.extend(values.into_iter().map(|value| (value.encoded(), source.into())));
        self
    }
}

/// A value that the driver gave in `source`, or plain arithmetic on such that `source` shows.
pub fn said(value: impl Encode, source: &'static str) -> Reply {
    Ok(Answer { source: Some(source.into()), ..fixed(value)? })
}

/// A value that the shim infers from what the driver gave in `source`.
pub fn derived(value: impl Encode, source: &'static str) -> Reply {
    Ok(Answer { derived: true, ..said(value, source)? })
}

/// A value that the shim supplies itself.
pub fn fixed(value: impl Encode) -> Reply {
    Ok(Answer { bytes: value.encoded(), source: None, derived: false, alternatives: Vec::new() })
}

/// A Rust value with a C representation.
///
/// `i32` has one only as [`Signed`], so that a literal with no type does not compile.
pub trait Encode {
    /// The bytes that C would see.
    fn encoded(&self) -> Vec<u8>;
}

/// An `int32_t`.
#[derive(Clone, Copy, Debug)]
pub struct Signed(pub i32);

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Encode for $integer {
            fn encoded(&self) -> Vec<u8> {
                self.to_ne_bytes().to_vec()
            }
        }
    )*};
}
integers!(u8 u32 u64 usize);

impl Encode for Signed {
    fn encoded(&self) -> Vec<u8> {
        self.0.to_ne_bytes().to_vec()
    }
}

impl Encode for bool {
    fn encoded(&self) -> Vec<u8> {
        vec![u8::from(*self)]
    }
}

impl Encode for str {
    fn encoded(&self) -> Vec<u8> {
        self.bytes().chain([0]).collect()
    }
}

impl Encode for String {
    fn encoded(&self) -> Vec<u8> {
        self.as_str().encoded()
    }
}

impl<T: Encode> Encode for [T] {
    fn encoded(&self) -> Vec<u8> {
        self.iter().flat_map(Encode::encoded).collect()
    }
}

impl<T: Encode, const N: usize> Encode for [T; N] {
    fn encoded(&self) -> Vec<u8> {
        self.as_slice().encoded()
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encoded(&self) -> Vec<u8> {
        self.as_slice().encoded()
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    fn encoded(&self) -> Vec<u8> {
        T::encoded(self)
    }
}
