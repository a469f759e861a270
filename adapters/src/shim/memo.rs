//! The suite asks each query many times, and some native calls go to the kernel each time.

use super::Reply;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

/// The queries whose answers may change from one call to the next.
pub(crate) const LIVE: [&str; 4] =
    ["AVAILABLE", "GLOBAL_MEM_FREE", "CURRENT_CLOCK_THROTTLE_REASONS", "FAN_SPEED"];

/// A device's replies to the queries that are not [`LIVE`].
#[derive(Default)]
pub(crate) struct Memo(Mutex<HashMap<String, Reply>>);

impl Memo {
    pub fn reply(&self, query: &str, work_out: impl FnOnce() -> Reply) -> Reply {
        if LIVE.contains(&query) {
            return work_out();
        }
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(query.into()).or_insert_with(work_out).clone()
    }
}
