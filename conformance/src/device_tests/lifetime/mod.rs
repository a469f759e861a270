//! The `lifetime` family: objects live as long as they must, come back from native handles, leak
//! nothing, and refuse what their state does not allow.

mod contexts;
mod inputs;
mod kernels;
mod leaks;
mod mappings;
mod native_handles;
mod programs;
mod refusals;
mod releases;
mod startup;
mod steps;
mod usage;

use super::kernels::KERNELS_RUN;
use super::{Body, DeviceTest, Stop, Trial};
use ur_conform_expectations::family;

/// A leak stays in the process, and a misuse may harm it, so those tests come last.
pub(super) const TESTS: &[&[DeviceTest]] = &[
    releases::TESTS,
    inputs::TESTS,
    native_handles::TESTS,
    contexts::TESTS,
    mappings::TESTS,
    programs::TESTS,
    kernels::TESTS,
    leaks::TESTS,
    refusals::TESTS,
    startup::TESTS,
];

/// A test for root devices: an adapter counts references in the same way for a sub-device.
const fn test(
    name: &'static str,
    statement: &'static str,
    needs: &'static [&'static str],
    body: Body,
) -> DeviceTest {
    let test = DeviceTest::new(family::LIFETIME, name, statement, &[], needs, body);
    DeviceTest { on_sub_devices: false, ..test }
}

impl DeviceTest {
    /// The same test, resting on these queries.
    const fn asking(self, inputs: &'static [&'static str]) -> Self {
        Self { inputs, ..self }
    }

    /// The same test, which means nothing on a device that runs no commands.
    const fn running_commands(self) -> Self {
        Self { controls: &[KERNELS_RUN], ..self }
    }
}
