//! Asking from several threads at once.

use super::CallLog;
use super::caller::QueryCaller;
use crate::model::{Ask, GetterCall, Observation};
use std::sync::Barrier;
use std::thread::Builder;
use ur_conform_adapters::guard::Guarded;

/// The threads that ask beside the worker's own.
const HELPERS: usize = 2;

/// A buffer for each of those.
pub(super) type Buffers = [Guarded; HELPERS];

/// Reads each query into a buffer of the size given with it, from all threads at once. Gives,
/// by position in `asks`, each observation that differs from what one thread alone saw just
/// before. A difference need not be a fault: it may be in padding, or in a live value.
pub(super) fn race(
    asks: &[(QueryCaller<'_>, Ask)],
    own: &mut Guarded,
    [first, second]: &mut Buffers,
    log: &dyn CallLog,
) -> Vec<(usize, Observation)> {
    let read = |index: usize, buffer: &mut Guarded| {
        log.heartbeat();
        asks[index].0.call(GetterCall::Threaded, asks[index].1.size, buffer)
    };
    let alone: Vec<Observation> = (0..asks.len()).map(|index| read(index, own)).collect();
    let gate = Barrier::new(HELPERS + 1);
    let run = |shift: usize, buffer: &mut Guarded| {
        gate.wait();
        let order = (shift..asks.len()).chain(0..shift);
        let seen = order.map(|index| (index, read(index, buffer)));
        seen.filter(|(index, observation)| *observation != alone[*index]).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        // One helper asks the same query as this thread, and the other a different one.
        let helpers = [(0, first), (asks.len() / 3, second)].map(|(shift, buffer)| {
            let helper = Builder::new().spawn_scoped(scope, move || run(shift, buffer));
            helper.unwrap_or_else(|error| log.no_thread(&error))
        });
        let mut differences = run(0, own);
        for helper in helpers {
            differences
                .extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        differences
    })
}
