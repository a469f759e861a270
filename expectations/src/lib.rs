//! What is right: the size tables, the types in them, the families and the rules.
//! Pure data and logic; nothing here calls a driver.
//!
//! This crate is a part of `ur-conform`, and promises no stable API of its own.
//!
//! ```
//! use ur_conform_expectations::{Release, Table};
//!
//! let table = Table::builtin(Release::LATEST);
//! let query = table.find("GLOBAL_MEM_SIZE").unwrap();
//! assert_eq!((query.family, query.ty.size()), ("memory", Some(8)));
//! ```

// Each crate that needs Linux depends on this one, so the build stops before it reaches them.
#[cfg(not(target_os = "linux"))]
compile_error!("ur-conform runs only on Linux, so it cannot be built for this system");

pub mod commands;
pub mod contract;
pub mod driver;
pub mod family;
pub mod names;
pub mod native;
pub mod objects;
pub mod rules;
pub mod text;

mod builtin;
mod check;
mod clause;
mod facts;
mod function;
mod getter;
mod got;
mod header;
#[cfg(test)]
mod notation;
mod query;
mod release;
mod result_code;
mod table;
mod types;
mod value;
mod walk;

pub use builtin::generated::{constants, identifiers, query_names as queries};
pub use check::{Check, Severity, Violation};
pub use clause::{Clause, Is, Term};
pub use function::Function;
pub use getter::Getter;
pub use got::Got;
pub use header::{Cause, HeaderError, HeaderFault};
pub use query::{Query, QueryName, Unit};
pub use release::Release;
pub use result_code::ResultCode;
pub use table::Table;
pub use types::{Constant, Field, Kind, Type};
pub use value::{Undefined, Value};
