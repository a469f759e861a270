//! Making and releasing something over and over leaks nothing.

use super::SIZE;
use super::usage::{Growth, Usage};
use crate::device_tests::toolkit::*;
use std::time::Duration;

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

pub(super) fn tests() -> Vec<DeviceTest> {
    let with_commands =
        |name, statement| test(name, statement).uses(WITH_BUFFER).depends_on(KERNELS_RUN);
    let usm = |name, statement, kind| {
        test(name, statement).requires_usm(kind).run(move |trial| {
            repeat(trial, "urUSMFree", MANY, |trial| trial.new_memory(kind, SIZE))
        })
    };
    vec![
        test("contexts_do_not_leak", "contexts that are released leak nothing").run(|trial| {
            repeat(trial, "urContextRelease", FEW, |trial| Ok(trial.context(&[trial.device()])?))
        }),
        with_commands("queues_do_not_leak", "queues that are used and released leak nothing")
            .run(queues),
        with_commands("events_do_not_leak", "commands whose events are released leak nothing")
            .run(events),
        with_commands("buffers_do_not_leak", "buffers that are released leak nothing").run(buffers),
        test("sub_buffers_do_not_leak", "sub-buffers that are released leak nothing")
            .uses(WITH_BUFFER)
            .run(sub_buffers),
        with_commands("maps_do_not_leak", "maps that are unmapped leak nothing").run(maps),
        usm("host_usm_does_not_leak", "host USM that is freed leaks nothing", Usm::Host),
        usm("device_usm_does_not_leak", "device USM that is freed leaks nothing", Usm::Device),
        usm("shared_usm_does_not_leak", "shared USM that is freed leaks nothing", Usm::Shared),
        test("images_do_not_leak", "images that are released leak nothing")
            .requires(IMAGE_SUPPORT)
            .uses(&["image_object"])
            .run(images),
        test("samplers_do_not_leak", "samplers that are released leak nothing")
            .requires(IMAGE_SUPPORT)
            .uses(&["sampler"])
            .run(samplers),
        test("programs_do_not_leak", "programs that are released leak nothing")
            .uses_kernels()
            // They are not built: so many builds would take seconds.
            .run(|trial| {
                repeat(trial, "urProgramRelease", HANDFUL, |trial| trial.unbuilt_program())
            }),
        test("kernels_do_not_leak", "kernels that are released leak nothing").uses_kernels().run(
            |trial| repeat(trial, "urKernelRelease", MANY, |trial| trial.kernel_named("empty")),
        ),
        test("launches_do_not_leak", "launches whose events are released leak nothing")
            .needs_kernel_results()
            .run(launches),
        test("command_buffers_do_not_leak", "command buffers that are released leak nothing")
            .requires(COMMAND_BUFFER_SUPPORT_EXP)
            .uses(&["command_buffer"])
            .run(command_buffers),
    ]
}

/// Does `round` so many times, and releases what it made after each. A leak is blamed on `release`.
fn repeat<T>(
    trial: &Trial,
    release: &str,
    Rounds { between, usual, most }: Rounds,
    round: impl Fn(&Trial) -> Result<T>,
) -> Result {
    unreproducible("it watches the process over many rounds");
    let mut readings = Vec::with_capacity(most / between + 1);
    let (Growth { resource, total }, rounds) = loop {
        // The first round fills whatever is made on first use, and does not count.
        for _ in 0..if readings.is_empty() { 1 } else { between } {
            trial.scoped(&round)?;
        }
        // A driver may give things back on a thread of its own.
        pause(Duration::from_micros(100));
        let rounds = readings.len() * between;
        readings.push(
            Usage::now().or_else(|error| untried(format!("/proc/self cannot be read: {error}")))?,
        );
        match Growth::of(&readings, between) {
            Some(growth) if growth.is_excessive() || rounds >= most => break (growth, rounds),
            None if rounds > 0 && rounds % usual == 0 => return Ok(()),
            _ => {}
        }
    };
    let gain = format!(
        "the process gained {total} {} in {rounds} rounds, and was still gaining",
        resource.unit
    );
    let leak = Stop::mismatch(release, "no lasting growth", resource.got.clone()).trying(gain);
    let clause = "UR: an object is deleted once it is released, and memory once it is freed";
    // Small blocks are not enough to end a process that runs for long.
    if resource.got == Got::SMALL_BLOCKS { leak.doubtful() } else { leak.citing(clause) }
}

/// Writes 64 bytes from `source` to `buffer` with no event, and waits. Drivers put off allocating
/// until an object is used.
fn touch(trial: &Trial, queue: Handle, buffer: Handle, source: Handle) -> Result {
    let write = Location::from(buffer).write_call(source, 64, false);
    // SAFETY: the callers' buffer and source are larger than that.
    unsafe { trial.call(write.with(fields!(hQueue = queue))) }?;
    Ok(trial.finish(queue)?)
}

fn queues(trial: &Trial) -> Result {
    let (buffer, source) = (trial.new_buffer(SIZE)?, trial.host(SIZE));
    repeat(trial, "urQueueRelease", FEW, |trial| touch(trial, trial.new_queue(0)?, buffer, source))
}

fn buffers(trial: &Trial) -> Result {
    let (queue, source) = (trial.new_queue(0)?, trial.host(SIZE));
    repeat(trial, "urMemRelease", MANY, |trial| {
        touch(trial, queue, trial.new_buffer(SIZE)?, source)
    })
}

fn events(trial: &Trial) -> Result {
    let (queue, buffer) = (trial.new_queue(0)?, Location::from(trial.new_buffer(SIZE)?));
    let write = buffer.write_call(trial.host(SIZE), 64, false);
    // SAFETY: the buffer and the source are larger than that.
    repeat(trial, "urEventRelease", MANY, |trial| {
        Ok(unsafe { trial.complete(queue, write.clone()) }?)
    })
}

fn launches(trial: &Trial) -> Result {
    let (queue, kernel) = (trial.new_queue(0)?, trial.kernel_named("empty")?);
    let launch = trial.launch_call(kernel, Range::one_group([1; 3]), &[])?;
    // SAFETY: the kernel has no arguments.
    repeat(trial, "urEventRelease", MANY, |trial| {
        Ok(unsafe { trial.complete(queue, launch.clone()) }?)
    })
}

fn sub_buffers(trial: &Trial) -> Result {
    let buffer = trial.new_buffer(SIZE)?;
    repeat(trial, "urMemRelease", FEW, |trial| Ok(trial.sub_buffer(buffer, 0, SIZE / 2)?))
}

fn maps(trial: &Trial) -> Result {
    let (queue, buffer) = (trial.new_queue(0)?, trial.new_buffer(SIZE)?);
    let map = call!(urEnqueueMemBufferMap {
        hQueue: queue,
        hBuffer: buffer,
        blockingMap: true,
        mapFlags: MAP_FLAG_READ | MAP_FLAG_WRITE,
        size: SIZE,
        ppRetMap: OUT
    });
    repeat(trial, "urEnqueueMemUnmap", MANY, |trial| {
        // SAFETY: the region is the buffer, and is unmapped once.
        unsafe {
            let mapped = trial.output(map.clone())?;
            trial.call(call!(urEnqueueMemUnmap {
                hQueue: queue,
                hMem: buffer,
                pMappedPtr: mapped
            }))?;
        }
        Ok(trial.finish(queue)?)
    })
}

fn images(trial: &Trial) -> Result {
    let (context, flags, order) =
        (trial.shared_context()?, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA);
    repeat(trial, "urMemRelease", MANY, |trial| Ok(trial.image(context, flags, order, [64, 64])?))
}

fn samplers(trial: &Trial) -> Result {
    repeat(trial, "urSamplerRelease", MANY, |trial| Ok(trial.any_sampler(trial.shared_context()?)?))
}

fn command_buffers(trial: &Trial) -> Result {
    repeat(trial, "urCommandBufferReleaseExp", FEW, |trial| {
        Ok(trial.finalize(trial.new_command_buffer(false)?)?)
    })
}
