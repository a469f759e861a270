//! What a probe tells the worker as it goes.

use crate::model::{GetterCall, Observation};

/// Hears of each call before it is made and after it returns.
pub(crate) trait CallLog: Sync {
    fn calling(&self, call: GetterCall);

    fn saw(&self, observation: Observation);

    /// A task that makes the calls of many tests tells of each, which gives it its time anew.
    fn heartbeat(&self);

    /// Ends the run, since the system would start no thread.
    fn no_thread(&self, error: &std::io::Error) -> !;
}
