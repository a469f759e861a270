//! The reader of `ur_api.h`. It understands as much C as a header of declarations needs.
//!
//! ```text
//! bytes ─► source ─► lexer ─► preprocessor ─► parser ─► scope ─► queries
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
mod source;
mod specifier;

pub use error::{Cause, HeaderError, HeaderFault};
pub(crate) use source::load;

use crate::{Function, Query, Type};
use std::collections::BTreeMap;

/// What a header may hold. `docs/tables.md` states the same figures.
pub(crate) mod limits {
    /// The size of the file.
    pub const FILE_BYTES: u64 = 32 << 20;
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
}

pub(crate) type Functions = BTreeMap<String, Function>;
pub(crate) type Types = BTreeMap<String, Type>;

/// The queries, functions and types that `bytes` declare.
pub(crate) fn read(bytes: &[u8]) -> Result<(Vec<Query>, Functions, Types), Vec<HeaderFault>> {
    let alone = |fault| vec![fault];
    let text = source::decode(bytes).map_err(alone)?;
    let (tokens, macros) = lexer::lex(&text).and_then(preprocessor::run).map_err(alone)?;
    let mut scope = scope::Scope::default();
    parser::Parser::new(tokens, &mut scope).file().map_err(alone)?;
    let queries = queries::collect(&mut scope, &macros)?;
    let types = scope.types();
    Ok((queries, scope.functions, types))
}
