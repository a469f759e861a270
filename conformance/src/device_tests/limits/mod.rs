//! The `limits` family: each limit that a device advertises, used to the full and one past it.

mod alignment;
mod allocations;
mod arguments;
mod geometry;
mod images;
mod local_memory;

use super::kernels::{KERNELS_RUN, WITH_KERNELS};
use super::{Body, DeviceTest, Stop, Trial};
use ur_conform_adapters::log::Data;
use ur_conform_adapters::ur::{Arg, Range, UrError, kernels};
use ur_conform_adapters::{Handle, Missing};
use ur_conform_expectations::family;

pub(super) const TESTS: &[&[DeviceTest]] = &[
    geometry::TESTS,
    local_memory::TESTS,
    arguments::TESTS,
    images::TESTS,
    alignment::TESTS,
    allocations::TESTS,
];

/// The largest allocation without `--exclusive`. With the small ones, it stays under 256 MiB.
const POLITE: u64 = 248 << 20;
/// What the kernels count up from.
const FIRST: u32 = 0x2000_0001;

/// A test of the limits among `inputs` that runs kernels, on root devices.
const fn limit(
    name: &'static str,
    statement: &'static str,
    inputs: &'static [&'static str],
    body: Body,
) -> DeviceTest {
    let test = DeviceTest::new(family::LIMITS, name, statement, inputs, WITH_KERNELS, body);
    DeviceTest { controls: &[KERNELS_RUN], checks_calls: true, on_sub_devices: false, ..test }
}

impl DeviceTest {
    /// The same test, for a limit that a part of a device may have less of.
    const fn also_on_sub_devices(self) -> Self {
        Self { on_sub_devices: true, ..self }
    }

    /// The same test, where it is not worth its cost unless results come back. A simulator writes
    /// out all the memory that a command uses.
    const fn costly(self) -> Self {
        Self { checks_calls: false, ..self }
    }

    /// The same test, where it runs no command and so needs only a context.
    const fn without_commands(self) -> Self {
        Self { needs: &["context"], controls: &[], ..self }
    }
}

/// `count` words that count up from [`FIRST`].
fn counting(count: usize) -> Data {
    Data::Counting { first: FIRST, step: 1, size: 4 * count }
}

impl Trial<'_> {
    fn require_exclusive(&self) -> Result<(), Stop> {
        let why = "it is tried only under --exclusive";
        if self.session.exclusive { Ok(()) } else { Err(Stop::unsupported(why)) }
    }

    /// The numbers of the kernels `STEM_NUMBER` that there is code for, in rising order.
    fn variants(&self, stem: &str) -> Result<Vec<u64>, Stop> {
        let mut numbers = Vec::new();
        for number in kernels::variants(stem) {
            match self.fixtures.code(&format!("{stem}_{number}")) {
                Err(Missing::Unsupported(_)) => {}
                code => numbers.push(code.map(|_| number)?),
            }
        }
        Ok(numbers)
    }

    /// The kernel `STEM_NUMBER` whose number is the largest up to `most`, and that number.
    fn largest_variant(&self, stem: &str, most: u64) -> Result<(Handle, usize), Stop> {
        let none =
            || Stop::unsupported(format!("the device has no kernel {stem} for up to {most}"));
        let number =
            self.variants(stem)?.into_iter().rfind(|number| *number <= most).ok_or_else(none)?;
        let kernel = self.kernel_named(&format!("{stem}_{number}"));
        Ok((kernel.map_err(|stop| stop.trying(format!("{stem}_{number}")))?, number as usize))
    }

    /// Keeps a mismatch in `result` for the judge, so that the test goes on to its next case.
    fn go_on(&self, result: Result<(), Stop>, case: impl FnOnce() -> String) -> Result<(), Stop> {
        match result.map_err(|stop| stop.trying(case())) {
            Err(stop @ Stop::Mismatch(_)) => {
                self.note(stop);
                Ok(())
            }
            other => other,
        }
    }

    /// Tries `attempt` with `most` of `unit`. Where a call fails, it steps down to find how much
    /// works. A shortfall of up to `tolerated` is doubtful, and a greater one is not.
    fn reach(
        &self,
        most: u64,
        unit: &str,
        tolerated: u64,
        attempt: impl Fn(usize) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let just_below = [0, 64, 256, 1024].into_iter().filter(|less| *less <= most / 32);
        let parts = [31, 30, 28, 24, 20, 16, 12, 8, 4, 2, 1].map(|part| most / 32 * part);
        let mut refusal = None;
        for size in just_below.map(|less| most - less).chain(parts).filter(|size| *size > 0) {
            match attempt(size as usize) {
                Err(stop @ Stop::Missing(Missing::Failed(_), _)) => {
                    refusal = refusal.or(Some(stop))
                }
                result => {
                    self.go_on(result, || format!("with {size} {unit}"))?;
                    let Some(stop) = refusal else { return Ok(()) };
                    let stop =
                        stop.trying(format!("{most} {unit} failed, and {size} were reached"));
                    return Err(if most - size <= tolerated { stop.doubtful() } else { stop });
                }
            }
        }
        refusal.map_or(Ok(()), |stop| {
            Err(stop.trying(format!("{most} {unit} failed, as did far fewer")))
        })
    }

    /// Launches `kernel` as [`expect_kernel`](Self::expect_kernel) does, but lets the driver refuse.
    /// If it accepts, the result must be right, and the acceptance is given as a doubtful mismatch.
    ///
    /// # Safety
    ///
    /// As for that method, whether or not the driver gives the kernel all that is asked for.
    unsafe fn refused_or_right(
        &self,
        kernel: Handle,
        range: Range,
        args: &[Arg],
        expected: &Data,
    ) -> Result<Option<Stop>, Stop> {
        let (out, queue) =
            (self.new_output(expected.size())?, self.queue(self.shared_context()?, 0)?);
        let launch = match self.launch_call(kernel, range, &[&[Arg::Buffer(out)], args].concat()) {
            Err(UrError::Returned(..)) => return Ok(None),
            launch => launch?.with("hQueue", queue),
        };
        let function = launch.function.clone();
        // SAFETY: the caller's promise.
        let accepted = match self.expect_refusal(&function, unsafe { self.call(launch) }, &[]) {
            Err(stop @ Stop::Mismatch(_)) => stop.doubtful(),
            refused => return refused.map(|()| None),
        };
        // A driver that submits late also refuses late.
        if let Err(UrError::Returned(..)) = self.finish(queue) {
            return Ok(None);
        }
        match self.expect_output_buffer(out, expected) {
            Ok(()) => Ok(Some(accepted)),
            Err(stop @ Stop::Mismatch(_)) => {
                self.note(stop.trying("the launch was accepted".into()));
                Ok(Some(accepted))
            }
            Err(stop) => Err(stop),
        }
    }

    /// The same, for a launch that is past a limit in the way that `case` tells. UR requires no
    /// refusal of any, so it is only doubtful to accept one.
    ///
    /// # Safety
    ///
    /// As for [`refused_or_right`](Self::refused_or_right).
    unsafe fn expect_launch_refused(
        &self,
        case: String,
        kernel: Handle,
        range: Range,
        args: &[Arg],
        expected: &Data,
    ) -> Result<(), Stop> {
        // SAFETY: the caller's promise.
        let accepted = unsafe { self.refused_or_right(kernel, range, args, expected) };
        self.go_on(accepted.and_then(|accepted| accepted.map_or(Ok(()), Err)), || case)
    }
}
