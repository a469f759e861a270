//! One query, as one release or header has it.

use crate::{Getter, Type, facts, names};

/// One row of a [`Table`](crate::Table).
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// The function that answers it.
    pub getter: Getter,
    /// Its value in the getter's enum.
    pub number: u32,
    /// The enumerator, as this release spells it: `UR_DEVICE_INFO_IMAGE_SUPPORTED`.
    pub symbol: String,
    /// Its one name in all releases: `IMAGE_SUPPORT`, `KERNEL_INFO_NUM_ARGS`.
    pub name: String,
    /// The type of its answer.
    pub ty: Type,
    /// The family that it is tested in.
    pub family: &'static str,
    /// It may answer `UNSUPPORTED_ENUMERATION`.
    pub optional: bool,
    /// It may answer that or `INVALID_ENUMERATION`.
    pub deprecated: bool,
    /// It belongs to an experimental feature.
    pub experimental: bool,
    /// Its value may change between two calls.
    pub live: bool,
    /// Its array may have no elements.
    pub may_be_empty: bool,
    /// What its number counts.
    pub unit: Option<Unit>,
}

/// The canonical name of a query that some release has. The only ones are those in
/// [`queries`](crate::queries), so a misspelt name does not compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryName(pub(crate) &'static str);

impl QueryName {
    /// Its text.
    pub const fn as_str(self) -> &'static str {
        self.0
    }
}

impl std::ops::Deref for QueryName {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

impl std::fmt::Display for QueryName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.0)
    }
}

/// What a query's number counts, or how people write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its unit")]
pub enum Unit {
    Bytes,
    Bits,
    BytesPerSecond,
    Megahertz,
    Nanoseconds,
    Milliwatts,
    Percent,
    Hex,
}

impl Unit {
    /// Its name. `Hex` is a way of writing, and has none.
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Bytes => "bytes",
            Self::Bits => "bits",
            Self::BytesPerSecond => "B/s",
            Self::Megahertz => "MHz",
            Self::Nanoseconds => "ns",
            Self::Milliwatts => "mW",
            Self::Percent => "percent",
            Self::Hex => return None,
        })
    }
}

impl Query {
    /// A query with no marks of the header's, and with all that its name tells.
    pub(crate) fn new(
        getter: Getter,
        number: u32,
        symbol: &str,
        ty: Type,
        family: &'static str,
    ) -> Self {
        let name = names::canonical(symbol);
        Self {
            getter,
            number,
            symbol: symbol.into(),
            ty,
            family,
            optional: false,
            deprecated: false,
            experimental: facts::experimental(&name),
            live: facts::live(&name),
            may_be_empty: facts::may_be_empty(&name),
            unit: facts::unit(&name),
            name,
        }
    }

    /// The name in a test's id: this release's spelling, less `UR_DEVICE_INFO_` or `UR_`.
    pub fn label(&self) -> &str {
        names::unprefixed(&self.symbol)
    }
}
