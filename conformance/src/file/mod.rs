//! Users' files: replaced whole or not at all, by one writer at a time.

mod atomic;
mod lock;

pub(crate) use atomic::{Buffer, Target, replace};
pub(crate) use lock::Lock;
