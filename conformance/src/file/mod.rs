//! Users' files: read as people save them, and replaced whole or not at all.

mod atomic;
mod encoding;
mod lock;

pub(crate) use atomic::{Buffer, Target, replace};
pub(crate) use encoding::{ReadError, Text};
pub(crate) use lock::Lock;
