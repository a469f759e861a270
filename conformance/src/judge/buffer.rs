//! What a getter did to the buffers that it was given. UR's getters and the native APIs' are all
//! read so, and each API then has its own words and severity for it.

use crate::model::Observation;
use ur_conform_adapters::guard::Overrun;
use ur_conform_expectations::contract;

/// The first call that wrote furthest outside its buffer.
pub(super) fn overrun<'a>(
    seen: impl DoubleEndedIterator<Item = &'a Observation>,
) -> Option<(&'a Observation, Overrun)> {
    let overruns = seen.rev().filter_map(|observation| Some((observation, observation.overrun?)));
    overruns.max_by_key(|(_, overrun)| overrun.before + overrun.after)
}

/// The first read that wrote furthest beyond an answer of `size` bytes, inside its buffer.
pub(super) fn spare<'a>(reads: &[&'a Observation], size: usize) -> Option<&'a Observation> {
    let end = |read: &&Observation| read.touched.iter().rposition(|byte| *byte != read.call.fill());
    reads.iter().rev().copied().filter(|read| end(read) >= Some(size)).max_by_key(end)
}

/// Whether `reads` left the byte at `index` unwritten.
pub(super) fn is_unwritten(reads: &[&Observation], index: usize, live: bool) -> bool {
    contract::is_unwritten(reads.iter().map(|read| (read.call.fill(), read.byte(index))), live)
}
