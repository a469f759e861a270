//! The `claims` family: a real use of each thing that a device says it can do.

mod atomics;
mod commands;
mod floats;
mod images;
mod kernels;
mod memory;
mod partitions;
mod queues;
mod usm;

use super::{Body, DeviceTest, Stop, Trial};
use ur_conform_expectations::family;

pub(super) const TESTS: &[&[DeviceTest]] = &[
    usm::TESTS,
    memory::TESTS,
    images::TESTS,
    queues::TESTS,
    commands::TESTS,
    kernels::TESTS,
    floats::FP16,
    floats::FP32,
    floats::FP64,
    atomics::TESTS,
    partitions::TESTS,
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
