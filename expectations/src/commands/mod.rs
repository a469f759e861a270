//! What commands must do: the `transfers`, `ordering` and `workloads` families.
//!
//! A [`Test`] gives [`Sequence`]s of commands. [`schedule`] proves that the specification fixes
//! the result of one, and says when the host may look. [`Contents`] says what it must see there.
//! [`shrink`] cuts a failing sequence down.

mod catalogue;
mod contents;
mod generate;
pub mod launch;
mod lifetimes;
mod operation;
mod order;
mod sequence;
mod shrink;
#[cfg(test)]
mod tests;
mod text;
mod themes;
mod validity;
mod workload;

pub use crate::objects::Usm;
pub use catalogue::{Owner, Test, tests};
pub use contents::{Contents, Difference};
pub use launch::{Launch, Program};
use operation::End;
pub use operation::{Operation, Shape};
pub use order::{Settled, schedule};
pub use sequence::{Command, Memory, Mode, Place, Sequence, Storage};
pub use shrink::shrink;
pub use workload::{BLOCK, Devices, Graph, Habit, Making};
