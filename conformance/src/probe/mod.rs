//! The raw calls, made in a worker. This stage records what happens and judges nothing.

mod asker;
mod call;
mod opinion;
mod prober;
mod threads;

pub(crate) use call::{Call, Observation, UNWRITTEN};
pub(crate) use opinion::{Opinion, Statement};
pub(crate) use prober::Prober;

/// Hears of each call before it is made and after it returns.
pub(crate) trait Journal {
    fn calling(&mut self, call: Call);
    fn saw(&mut self, observation: Observation);
    /// A task that makes the calls of many tests counts each here, which gives it its time anew.
    fn pulse(&self) -> &std::sync::atomic::AtomicUsize;
}
