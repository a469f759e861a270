//! A UR library, and how its functions are called.

mod invoke;
mod library;
mod lower;

pub use library::{Fault, Library};
pub use lower::{Outputs, Storage};
