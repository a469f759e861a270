//! The `claims` family: a real use of each thing that a device says it can do.

mod atomics;
mod clocks;
mod commands;
mod compilers;
mod floats;
mod images;
mod kernels;
mod launches;
mod listing;
mod memory;
mod partitions;
mod pitched;
mod pools;
mod queues;
mod refusals;
mod selectors;
mod stdout;
mod sub_groups;
pub(super) mod updates;
mod usm;

pub(super) use launches::COOPERATIVE;

use super::toolkit::*;
use ur_conform_expectations::family;

pub(super) fn tests() -> Vec<DeviceTest> {
    let files = [
        listing::tests(),
        selectors::tests(),
        compilers::tests(),
        usm::tests(),
        pools::tests(),
        pitched::tests(),
        memory::tests(),
        images::tests(),
        queues::tests(),
        clocks::tests(),
        commands::tests(),
        updates::tests(),
        kernels::tests(),
        sub_groups::tests(),
        launches::tests(),
        floats::tests(),
        atomics::tests(),
        partitions::tests(),
        refusals::tests(),
    ];
    in_family(family::CLAIMS, files)
}

/// The size of the memory that [`stepping`] works on.
const STEPPED: usize = 1024;

/// The range and the arguments with which `multiply_add` takes `memory` one step further.
fn stepping(memory: Location) -> (Range, [Arg; 5]) {
    let count = STEPPED / 4;
    let args = [memory.arg(), memory.arg(), (count as u32).into(), 3_u32.into(), 7_u32.into()];
    (Range::items(count), args)
}

/// What that memory holds after so many `steps`.
fn stepped(steps: u32) -> Data {
    let (first, step) = (0..steps).fold((1, 5), |(first, step), _| (3 * first + 7, 3 * step));
    Data::Counting { first, step, size: STEPPED }
}

/// Each of `all` with each, itself included.
fn pairs<T: Copy>(all: &[T]) -> impl Iterator<Item = (T, T)> {
    all.iter().flat_map(|first| all.iter().map(|second| (*first, *second)))
}
