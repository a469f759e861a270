//! Making and releasing something over and over leaks nothing.

use super::steps::*;
use super::usage::{Growth, Usage};
use super::{DeviceTest, Stop, Trial, test};
use crate::device_tests::kernels::WITH_KERNELS;
use crate::device_tests::trial::pause;
use std::time::Duration;
use ur_conform_adapters::log::{self, Data, OUT, Step};
use ur_conform_adapters::ur::{ObjectScope, Range, UrError, Usm};
use ur_conform_adapters::{Handle, call};
use ur_conform_expectations::constants::*;

/// How often a test makes and releases its object.
#[derive(Clone, Copy)]
struct Rounds {
    /// From one reading to the next.
    between: usize,
    /// After so many, a test passes unless something grows.
    usual: usize,
    /// While something grows it goes on to so many, in case a large pool is filling.
    most: usize,
}

const MANY: Rounds = Rounds { between: 50, usual: 1000, most: 3000 };
/// For what takes some drivers a millisecond.
const FEW: Rounds = Rounds { between: 5, usual: 60, most: 300 };
/// For what takes some drivers a tenth of a second.
const HANDFUL: Rounds = Rounds { between: 1, usual: 4, most: 200 };

#[rustfmt::skip]
pub(super) const TESTS: &[DeviceTest] = &[
    test("contexts_do_not_leak", "contexts that are released leak nothing", &["context"], |trial| {
        repeat(trial, "urContextRelease", FEW, |scope| Ok(scope.context().map(drop)?))
    }),
    test("queues_do_not_leak", "queues that are used and released leak nothing", WITH_BUFFER, queues).running_commands(),
    test("events_do_not_leak", "commands whose events are released leak nothing", WITH_BUFFER, events).running_commands(),
    test("buffers_do_not_leak", "buffers that are released leak nothing", WITH_BUFFER, buffers).running_commands(),
    test("sub_buffers_do_not_leak", "sub-buffers that are released leak nothing", WITH_BUFFER, sub_buffers),
    test("maps_do_not_leak", "maps that are unmapped leak nothing", WITH_BUFFER, maps).running_commands(),
    test("host_usm_does_not_leak", "host USM that is freed leaks nothing", &["context"], |trial| usm(trial, Usm::Host))
        .asking(&[Usm::Host.query()]),
    test("device_usm_does_not_leak", "device USM that is freed leaks nothing", &["context"], |trial| usm(trial, Usm::Device))
        .asking(&[Usm::Device.query()]),
    test("shared_usm_does_not_leak", "shared USM that is freed leaks nothing", &["context"], |trial| usm(trial, Usm::Shared))
        .asking(&[Usm::Shared.query()]),
    test("images_do_not_leak", "images that are released leak nothing", &["context", "image_object"], images)
        .asking(&["IMAGE_SUPPORT"]),
    test("samplers_do_not_leak", "samplers that are released leak nothing", &["context", "sampler"], samplers)
        .asking(&["IMAGE_SUPPORT"]),
    test("programs_do_not_leak", "programs that are released leak nothing", WITH_KERNELS, programs),
    test("kernels_do_not_leak", "kernels that are released leak nothing", WITH_KERNELS, kernels),
    test("launches_do_not_leak", "launches whose events are released leak nothing", WITH_KERNELS, launches).running_commands(),
    test("command_buffers_do_not_leak", "command buffers that are released leak nothing", &["context", "command_buffer"], command_buffers)
        .asking(&["COMMAND_BUFFER_SUPPORT_EXP"]),
];

/// Does `round` so many times, each in a scope of its own, whose objects `release` gives back.
fn repeat(
    trial: &Trial<'_>,
    release: &str,
    Rounds { between, usual, most }: Rounds,
    round: impl Fn(&ObjectScope<'_>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    log::record(|| Step::Unreproducible("it watches the process over many rounds".into()));
    let mut readings = Vec::with_capacity(most / between + 1);
    let (Growth { resource, total }, rounds) = loop {
        // The first round fills whatever is made on first use, and does not count.
        for _ in 0..if readings.is_empty() { 1 } else { between } {
            let scope = trial.nested(trial.device());
            round(&scope)?;
            released(scope.release())?;
        }
        // A driver may give things back on a thread of its own.
        pause(Duration::from_micros(100));
        let rounds = readings.len() * between;
        let unreadable = |error| Stop::unsupported(format!("/proc/self cannot be read: {error}"));
        readings.push(Usage::now().map_err(unreadable)?);
        match Growth::of(&readings, between) {
            Some(growth) if growth.is_excessive() || rounds >= most => break (growth, rounds),
            None if rounds > 0 && rounds % usual == 0 => return Ok(()),
            _ => {}
        }
    };
    let leak = Stop::mismatch(release, "no lasting growth", resource.got).trying(format!(
        "the process gained {total} {} in {rounds} rounds, and was still gaining",
        resource.unit
    ));
    let clause = "UR: an object is deleted once it is released, and memory once it is freed";
    Err(if resource.is_grave { by(clause)(leak) } else { leak.doubtful() })
}

/// Writes a little to `buffer`, and waits. Drivers put off allocating until an object is used.
fn touch(
    scope: &ObjectScope<'_>,
    queue: Handle,
    buffer: Handle,
    source: Handle,
) -> Result<(), UrError> {
    let write =
        call!(urEnqueueMemBufferWrite { hQueue: queue, hBuffer: buffer, size: 64, pSrc: source });
    // SAFETY: the buffer and the source are larger than that.
    unsafe { scope.call(write) }?;
    scope.finish(queue)
}

/// A queue, a buffer, and host memory to write from.
fn means(trial: &Trial<'_>) -> Result<[Handle; 3], Stop> {
    let context = trial.shared_context()?;
    Ok([
        trial.queue(context, 0)?,
        trial.buffer(context, SIZE)?,
        trial.host_with(&Data::noise(1, SIZE)),
    ])
}

fn queues(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, [_, buffer, source]) = (trial.shared_context()?, means(trial)?);
    repeat(trial, "urQueueRelease", FEW, |scope| {
        Ok(touch(scope, scope.queue(context, 0)?, buffer, source)?)
    })
}

fn events(trial: &Trial<'_>) -> Result<(), Stop> {
    let [queue, buffer, source] = means(trial)?;
    let write = call!(urEnqueueMemBufferWrite { hBuffer: buffer, size: 64, pSrc: source });
    repeat(trial, "urEventRelease", MANY, |scope| {
        // SAFETY: the buffer and the source are larger than that.
        Ok(unsafe { scope.complete(queue, write.clone()) }.map(drop)?)
    })
}

fn buffers(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, [queue, _, source]) = (trial.shared_context()?, means(trial)?);
    repeat(trial, "urMemRelease", MANY, |scope| {
        Ok(touch(scope, queue, scope.buffer(context, SIZE)?, source)?)
    })
}

fn sub_buffers(trial: &Trial<'_>) -> Result<(), Stop> {
    let buffer = trial.buffer(trial.shared_context()?, SIZE)?;
    repeat(trial, "urMemRelease", FEW, |scope| {
        Ok(scope.sub_buffer(buffer, 0, SIZE / 2).map(drop)?)
    })
}

fn maps(trial: &Trial<'_>) -> Result<(), Stop> {
    let [queue, buffer, _] = means(trial)?;
    repeat(trial, "urEnqueueMemUnmap", MANY, |scope| {
        let map = call!(urEnqueueMemBufferMap {
            hQueue: queue,
            hBuffer: buffer,
            blockingMap: true,
            mapFlags: MAP_FLAG_READ | MAP_FLAG_WRITE,
            size: SIZE,
            ppRetMap: OUT
        });
        // SAFETY: the region is the buffer, and is unmapped once.
        unsafe {
            let mapped = scope.output(map)?;
            scope.call(call!(urEnqueueMemUnmap {
                hQueue: queue,
                hMem: buffer,
                pMappedPtr: mapped
            }))?;
        }
        Ok(scope.finish(queue)?)
    })
}

fn usm(trial: &Trial<'_>, kind: Usm) -> Result<(), Stop> {
    let context = trial.with_usm(kind)?;
    repeat(trial, "urUSMFree", MANY, |scope| Ok(scope.usm(context, kind, SIZE).map(drop)?))
}

fn images(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    repeat(trial, "urMemRelease", MANY, |scope| {
        Ok(scope
            .image(context, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA, [64, 64])
            .map(drop)?)
    })
}

fn samplers(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    repeat(trial, "urSamplerRelease", MANY, |scope| Ok(scope.sampler(context).map(drop)?))
}

/// They are not built: so many builds would take seconds.
fn programs(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, code) = (trial.shared_context()?, trial.fixtures.code(SMALLEST)?);
    repeat(trial, "urProgramRelease", HANDFUL, |scope| {
        Ok(scope.program(context, &code).map(drop)?)
    })
}

fn kernels(trial: &Trial<'_>) -> Result<(), Stop> {
    let program = trial.fixtures.program_with("empty", "")?;
    repeat(trial, "urKernelRelease", MANY, |scope| Ok(scope.kernel(program, "empty").map(drop)?))
}

fn launches(trial: &Trial<'_>) -> Result<(), Stop> {
    let (queue, kernel) = (trial.queue(trial.shared_context()?, 0)?, trial.kernel_named("empty")?);
    let launch = trial.launch_call(kernel, Range::one_group([1; 3]), &[])?;
    repeat(trial, "urEventRelease", MANY, |scope| {
        // SAFETY: the kernel has no arguments.
        Ok(unsafe { scope.complete(queue, launch.clone()) }.map(drop)?)
    })
}

fn command_buffers(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    repeat(trial, "urCommandBufferReleaseExp", FEW, |scope| {
        Ok(scope.finalize(scope.command_buffer(context, false)?)?)
    })
}
