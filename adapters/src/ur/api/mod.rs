//! A UR library, and how its functions are called.

mod invoke;
mod library;
mod lower;

pub use library::{Library, UrError};
pub use lower::{Outputs, Storage};
