//! The form of the generated data. A row names the releases that have it, so what they share is
//! written once.

use crate::{Getter, Release};

/// The releases from the first to the second.
#[derive(Clone, Copy)]
pub(super) struct Span(Release, Release);

pub(super) const ALL: Span = Span(Release::ALL[0], Release::LATEST);

pub(super) const fn since(year: u16, update: u8) -> Span {
    Span(Release(year, update), ALL.1)
}

impl Span {
    pub const fn to(self, year: u16, update: u8) -> Self {
        Self(self.0, Release(year, update))
    }

    pub fn has(self, release: Release) -> bool {
        self.0 <= release && release <= self.1
    }
}

/// What a query may answer instead of a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Optional,
    Deprecated,
}

/// Releases, getter, number, enumerator, type, family and marks.
pub(super) type QueryRow =
    (Span, Getter, u32, &'static str, &'static str, &'static str, &'static [Mark]);

/// Releases, name, parameters, results, and each clause's result and notation. Sorted by name.
pub(super) type FunctionRow =
    (Span, &'static str, &'static str, &'static [u32], &'static [(u32, &'static str)]);

/// Releases, name and shape.
pub(super) type TypeRow = (Span, &'static str, Shape);

/// Releases, value and enumerator. Sorted by value.
pub(super) type ConstantRow = (Span, u32, &'static str);

/// Type, name, and the name of its tag if it is a tagged union.
pub(super) type FieldRow = (&'static str, &'static str, Option<&'static str>);

pub(super) enum Shape {
    Bool,
    Handle,
    Pointer,
    Unsigned(usize),
    /// With the prefix that its enumerators share.
    Enum(&'static str, &'static [ConstantRow]),
    Flags(&'static str, &'static [ConstantRow]),
    Struct(&'static [FieldRow]),
    Union(&'static [FieldRow]),
}
