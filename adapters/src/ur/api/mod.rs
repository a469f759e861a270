//! A UR library, and how its functions are called.

mod fenced;
mod invoke;
mod library;
mod lower;

pub(super) use invoke::Prepared;
pub use invoke::clear_stack_before_calls;
pub use library::Library;
pub use lower::{Outputs, Storage, number};
