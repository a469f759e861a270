//! Why a header gives no table.

use super::limits;
use std::fmt;
use std::path::PathBuf;

/// How many faults a message spells out. The rest are counted.
const SHOWN: usize = 500;

/// Why a header gives no table. It names the file, and the line and cause of each fault.
#[derive(Debug, thiserror::Error)]
pub struct HeaderError {
    /// The header.
    pub path: PathBuf,
    /// At least one, in the order of the queries that they spoil.
    pub faults: Vec<HeaderFault>,
}

/// One thing that is wrong with a header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeaderFault {
    /// Where it is, unless it is the whole file's.
    pub line: Option<u32>,
    /// The query, and the fields that lead from its type to the fault: `UR_X: a_t.b.c`.
    pub path: String,
    /// What is wrong there.
    pub cause: Cause,
    /// The line as it is shown, for the first few faults.
    pub excerpt: Option<String>,
}

/// What is wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum Cause {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("is larger than {} MiB, which no ur_api.h is", limits::FILE_MIB)]
    FileTooLarge,
    #[error("{}", crate::text::ReadError::Nul)]
    Binary,
    #[error("has more than {} tokens, with its macros expanded", limits::TOKENS)]
    TooManyTokens,
    #[error("a name of more than {} characters", limits::NAME)]
    NameTooLong,
    #[error("has no `enum ur_device_info_t` with queries in it, so it is not a ur_api.h")]
    NotUr,
    #[error("{0} is never closed; is the file cut short?")]
    Unclosed(&'static str),
    #[error("the file ends where {0} should be; is it cut short?")]
    Truncated(&'static str),
    #[error("expected {expected}, found `{}`", .found.escape_debug())]
    Unexpected { expected: &'static str, found: String },
    #[error("`{}` is defined twice", .0.escape_debug())]
    Redefined(String),
    #[error("nested more than {} deep", limits::DEPTH)]
    TooDeep,
    #[error("`{}` is no integer constant that the header defines", .0.escape_debug())]
    NotConstant(String),
    #[error("the expression overflows, or divides by zero")]
    Arithmetic,
    #[error("its comment does not start with its type, as in `/// [uint32_t] ...`")]
    Untyped,
    #[error("its number, {0}, is not between 0 and 0x7ffffffe")]
    BadNumber(i128),
    #[error("it has the number or the name of {0}")]
    Duplicate(String),
    #[error("an array of length {0}")]
    EmptyArray(i128),
    #[error("a flexible array, which has no size")]
    FlexibleArray,
    #[error("a record with no members")]
    EmptyRecord,
    #[error("`{0}` is an incomplete type here")]
    Incomplete(String),
    #[error("`{0}` is an unknown type here")]
    UnknownType(String),
    #[error("`{0}` contains itself")]
    ContainsItself(String),
    #[error("larger than {} GiB", limits::TYPE_BYTES >> 30)]
    TypeTooLarge,
    #[error("{0}, whose layout depends on the compiler")]
    Unportable(&'static str),
}

impl Cause {
    pub(super) fn at(self, line: u32) -> HeaderFault {
        HeaderFault { line: Some(line), ..self.of_file() }
    }

    pub(super) fn of_file(self) -> HeaderFault {
        HeaderFault { line: None, path: String::new(), cause: self, excerpt: None }
    }
}

impl fmt::Display for HeaderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.path.display();
        for (index, fault) in self.faults.iter().take(SHOWN).enumerate() {
            write!(f, "{}{file}", if index == 0 { "" } else { "\n" })?;
            if let Some(line) = fault.line {
                write!(f, ":{line}")?;
            }
            if !fault.path.is_empty() {
                write!(f, ": {}", fault.path)?;
            }
            write!(f, ": {}", fault.cause)?;
            fault.excerpt.iter().try_for_each(|excerpt| write!(f, "\n{excerpt}"))?;
        }
        match self.faults.len() {
            ..=SHOWN => Ok(()),
            count @ ..limits::FAULTS => write!(f, "\n{file}: and {} more faults", count - SHOWN),
            count => write!(f, "\n{file}: and at least {} more faults", count - SHOWN),
        }
    }
}
