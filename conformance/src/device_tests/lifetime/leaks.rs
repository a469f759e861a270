//! Making and releasing something over and over leaks nothing.

use super::SIZE;
use crate::device_tests::toolkit::*;

pub(super) fn tests() -> Vec<DeviceTest> {
    let with_commands =
        |name, statement| test(name, statement).uses(WITH_BUFFER).depends_on(KERNELS_RUN);
    let usm = |name, statement, kind| {
        test(name, statement).requires_usm(kind).run(move |trial| {
            trial.expect_no_leak("urUSMFree", MANY, |trial| trial.new_memory(kind, SIZE))
        })
    };
    vec![
        test("contexts_do_not_leak", "contexts that are released leak nothing").run(|trial| {
            trial.expect_no_leak("urContextRelease", FEW, |trial| {
                Ok(trial.context(&[trial.device()])?)
            })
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
                trial.expect_no_leak("urProgramRelease", HANDFUL, |trial| trial.unbuilt_program())
            }),
        test("kernels_do_not_leak", "kernels that are released leak nothing").uses_kernels().run(
            |trial| {
                trial.expect_no_leak("urKernelRelease", MANY, |trial| trial.kernel_named("empty"))
            },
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
    trial.expect_no_leak("urQueueRelease", FEW, |trial| {
        touch(trial, trial.new_queue(0)?, buffer, source)
    })
}

fn buffers(trial: &Trial) -> Result {
    let (queue, source) = (trial.new_queue(0)?, trial.host(SIZE));
    trial.expect_no_leak("urMemRelease", MANY, |trial| {
        touch(trial, queue, trial.new_buffer(SIZE)?, source)
    })
}

fn events(trial: &Trial) -> Result {
    let (queue, buffer) = (trial.new_queue(0)?, Location::from(trial.new_buffer(SIZE)?));
    let write = buffer.write_call(trial.host(SIZE), 64, false);
    trial.expect_no_leak("urEventRelease", MANY, |trial| {
        // SAFETY: the buffer and the source are larger than that.
        Ok(unsafe { trial.complete(queue, write.clone()) }?)
    })
}

fn launches(trial: &Trial) -> Result {
    let (queue, kernel) = (trial.new_queue(0)?, trial.kernel_named("empty")?);
    let launch = trial.launch_call(kernel, Range::one_group([1; 3]), &[])?;
    trial.expect_no_leak("urEventRelease", MANY, |trial| {
        // SAFETY: the kernel has no arguments.
        Ok(unsafe { trial.complete(queue, launch.clone()) }?)
    })
}

fn sub_buffers(trial: &Trial) -> Result {
    let buffer = trial.new_buffer(SIZE)?;
    trial.expect_no_leak("urMemRelease", FEW, |trial| Ok(trial.sub_buffer(buffer, 0, SIZE / 2)?))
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
    trial.expect_no_leak("urEnqueueMemUnmap", MANY, |trial| {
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
    trial.expect_no_leak("urMemRelease", MANY, |trial| {
        Ok(trial.image(context, flags, order, [64, 64])?)
    })
}

fn samplers(trial: &Trial) -> Result {
    trial.expect_no_leak("urSamplerRelease", MANY, |trial| {
        Ok(trial.any_sampler(trial.shared_context()?)?)
    })
}

fn command_buffers(trial: &Trial) -> Result {
    trial.expect_no_leak("urCommandBufferReleaseExp", FEW, |trial| {
        Ok(trial.finalize(trial.new_command_buffer(false)?)?)
    })
}
