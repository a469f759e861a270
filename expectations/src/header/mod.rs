//! The reader of `ur_api.h`. It understands as much C as a header of declarations needs.
//!
//! ```text
//! bytes ─► text ─► lexer ─► preprocessor ─► parser ─► scope ─► queries
//! ```
//!
//! As in a C compiler, each type is checked and laid out once, where it is defined. A faulty
//! type matters only when a query uses it.

mod cursor;
mod declarator;
mod error;
mod expression;
mod flaws;
mod lexer;
mod macros;
mod parser;
mod preprocessor;
mod queries;
mod scope;
mod specifier;

pub use error::{Cause, HeaderError, HeaderFault};

use crate::text::{self, ReadError};
use crate::{Function, Query, Type};
use std::collections::BTreeMap;
use std::path::Path;

/// What a header may hold.
pub(crate) mod limits {
    /// The size of the file.
    pub const FILE_MIB: u64 = 32;
    /// Tokens read, and tokens that macros expand to.
    pub const TOKENS: usize = 4_000_000;
    /// The length of a name or a number.
    pub const NAME: usize = 255;
    /// The nesting of types, of expressions and of macros. It bounds every recursion.
    pub const DEPTH: usize = 128;
    /// The size of one type.
    pub const TYPE_BYTES: u64 = 1 << 40;
    /// The faults that are collected.
    pub const FAULTS: usize = 20_000;
    /// The faults that come with their line's text.
    pub const EXCERPTS: usize = 10;
}

pub(crate) type Functions = BTreeMap<String, Function>;
pub(crate) type Types = BTreeMap<String, Type>;

/// The queries, functions and types that `bytes` declare. What is not Unicode is replaced: it does
/// no harm in a comment.
pub(crate) fn read(bytes: &[u8]) -> Result<(Vec<Query>, Functions, Types), Vec<HeaderFault>> {
    let (text, _) = text::decode_lossy(bytes).map_err(|error| vec![unreadable(error)])?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    declarations(&text).map_err(|mut faults| {
        let lines: Vec<_> = text.lines().collect();
        for fault in faults.iter_mut().take(limits::EXCERPTS) {
            fault.excerpt = fault.line.and_then(|number| {
                let line = lines.get((number as usize).checked_sub(1)?)?;
                Some(text::excerpt(
                    number as usize,
                    line,
                    line.len() - line.trim_start().len(),
                    None,
                ))
            });
        }
        faults
    })
}

/// The bytes of the header at `path`.
pub(crate) fn load(path: &Path) -> Result<Vec<u8>, HeaderFault> {
    text::load(path, limits::FILE_MIB).map_err(unreadable)
}

fn unreadable(error: ReadError) -> HeaderFault {
    match error {
        ReadError::Io(error) => Cause::Unreadable(error.to_string()).of_file(),
        ReadError::TooLarge(_) => Cause::FileTooLarge.of_file(),
        ReadError::Nul | ReadError::Damaged(_) => Cause::Binary.of_file(),
    }
}

fn declarations(text: &str) -> Result<(Vec<Query>, Functions, Types), Vec<HeaderFault>> {
    let alone = |fault| vec![fault];
    let (tokens, macros) = lexer::lex(text).and_then(preprocessor::run).map_err(alone)?;
    let mut scope = scope::Scope::default();
    parser::Parser::new(tokens, &mut scope).file().map_err(alone)?;
    let queries = queries::collect(&mut scope, &macros)?;
    let types = scope.types();
    Ok((queries, scope.functions, types))
}
