//! The call log, written as C: the calls that a finding shows, and a program that reproduces it.

mod calls;
mod expression;
mod needed;
mod program;
mod queries;
mod steps;
mod variables;
mod witness;

pub(crate) use calls::{MOST_CALLS, calls, plain_read};
pub(crate) use program::{Reproducer, program};
