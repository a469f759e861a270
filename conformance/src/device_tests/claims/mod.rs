//! The `claims` family: a real use of each thing that a device says it can do.

mod atomics;
mod clocks;
mod commands;
mod floats;
mod images;
mod kernels;
mod launches;
mod memory;
mod partitions;
mod pitched;
mod queues;
mod read_back;
mod refusals;
mod sampling;
mod sub_groups;
mod updates;
mod usm;

use super::kernels::{KERNELS_RUN, WITH_KERNELS};
use super::{Body, DeviceTest, Stop, Trial};
use ur_conform_expectations::family;

pub(super) const TESTS: &[&[DeviceTest]] = &[
    usm::TESTS,
    pitched::TESTS,
    memory::TESTS,
    images::TESTS,
    sampling::TESTS,
    queues::TESTS,
    clocks::TESTS,
    commands::TESTS,
    updates::TESTS,
    kernels::TESTS,
    sub_groups::TESTS,
    launches::TESTS,
    floats::FP16,
    floats::FP32,
    floats::FP64,
    atomics::TESTS,
    partitions::TESTS,
    refusals::TESTS,
];

/// A claim that is made by the first of `inputs`, and is tried with the objects of `needs`.
const fn claim(
    name: &'static str,
    statement: &'static str,
    inputs: &'static [&'static str],
    needs: &'static [&'static str],
    body: Body,
) -> DeviceTest {
    DeviceTest::new(family::CLAIMS, name, statement, inputs, needs, body)
}

/// A claim that only a kernel's result can bear out. A sub-device runs kernels as its parent does.
const fn kernel_claim(
    name: &'static str,
    statement: &'static str,
    inputs: &'static [&'static str],
    body: Body,
) -> DeviceTest {
    let test = claim(name, statement, inputs, WITH_KERNELS, body);
    DeviceTest { controls: &[KERNELS_RUN], on_sub_devices: false, ..test }
}
