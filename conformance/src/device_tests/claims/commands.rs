//! Claims about command buffers and graphs.

use super::read_back::{Memory, STEPPED, stepped, stepping};
use super::{DeviceTest, Stop, Trial, claim, kernel_claim};
use crate::device_tests::kernels::{KERNEL, KERNELS_RUN};
use ur_conform_adapters::log::{Call, OUT};
use ur_conform_adapters::ur::Arg;
use ur_conform_adapters::{Handle, call};
use ur_conform_expectations::constants::*;

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "command_buffer_finalizes",
        "a device with COMMAND_BUFFER_SUPPORT_EXP makes a command buffer, and finalizes it",
        &["COMMAND_BUFFER_SUPPORT_EXP"],
        &["context"],
        |trial| Ok(trial.finalize(trial.command_buffer(trial.claimed()?, false)?)?),
    ),
    DeviceTest {
        controls: &[KERNELS_RUN, "command_buffer_finalizes"],
        ..kernel_claim(
            "command_buffer_launches",
            "on a device with COMMAND_BUFFER_SUPPORT_EXP, an appended kernel runs once for each submission",
            &["COMMAND_BUFFER_SUPPORT_EXP"],
            |trial| {
                let (buffer, data, append) = appending(trial)?;
                // SAFETY: the kernel works on that data alone.
                unsafe { trial.call(append) }?;
                trial.finalize(buffer)?;
                expect_steps(trial, data, 0)?;
                (1..=2).try_for_each(|steps| {
                    submit(trial, buffer).and_then(|()| expect_steps(trial, data, steps))
                })
            },
        )
    },
    claim(
        "command_buffer_signals",
        "on a device with COMMAND_BUFFER_EVENT_SUPPORT_EXP, an appended kernel runs and signals its event",
        &["COMMAND_BUFFER_EVENT_SUPPORT_EXP"],
        &["context", "command_buffer", "program", "kernel"],
        signals,
    )
    .checking_results(),
    claim(
        "graph_is_made",
        "a device with GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP makes a graph",
        &["GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP"],
        &["context"],
        |trial| graph(trial).map(drop),
    ),
    DeviceTest {
        controls: &[KERNELS_RUN, "graph_is_made"],
        ..kernel_claim(
            "graph_replays",
            "on a device with GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP, a captured kernel runs once for each replay",
            &["GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP"],
            replays,
        )
    },
];

/// Runs the commands of `buffer` to their end.
pub(super) fn submit(trial: &Trial<'_>, buffer: Handle) -> Result<(), Stop> {
    // SAFETY: whoever appended the commands vouched for them.
    unsafe { trial.complete(trial.shared_queue()?, trial.submit_call(buffer)) }?;
    Ok(())
}

/// A command buffer, a buffer of data, and the call that appends a step on that data.
fn appending(trial: &Trial<'_>) -> Result<(Handle, Handle, Call), Stop> {
    let (context, kernel) = (trial.claimed()?, trial.kernel_named("multiply_add")?);
    let data = trial.buffer_with(&stepped(0))?;
    let (buffer, (range, args)) =
        (trial.command_buffer(context, false)?, stepping(Arg::Buffer(data)));
    let append = trial.append_call(kernel, range, &args)?;
    Ok((buffer, data, append.with("hCommandBuffer", buffer).with("pSyncPoint", OUT)))
}

fn expect_steps(trial: &Trial<'_>, data: Handle, steps: u32) -> Result<(), Stop> {
    (trial.expect_memory(KERNEL, trial.read_back(data, 0, STEPPED)?, &stepped(steps)))
        .map_err(|stop| stop.trying(format!("after {steps} submissions")))
}

fn signals(trial: &Trial<'_>) -> Result<(), Stop> {
    let (buffer, data, append) = appending(trial)?;
    let function = append.function.clone();
    // SAFETY: the kernel works on that data alone, and the event is new.
    let event = unsafe {
        trial.own(trial.call(append.with("phEvent", OUT))?.handle(1, function)?, "urEventRelease")
    };
    trial.finalize(buffer)?;
    submit(trial, buffer)?;
    trial.wait(&[event])?;
    expect_steps(trial, data, 1)
}

fn graph(trial: &Trial<'_>) -> Result<Handle, Stop> {
    let create = call!(urGraphCreateExp { hContext: trial.claimed()?, phGraph: OUT });
    // SAFETY: the context is live.
    Ok(unsafe { trial.make(create, "urGraphDestroyExp") }?)
}

fn replays(trial: &Trial<'_>) -> Result<(), Stop> {
    // Level Zero captures only from such a queue.
    let queue = trial.queue(trial.claimed()?, QUEUE_FLAG_SUBMISSION_IMMEDIATE)?;
    let kernel = trial.kernel_named("multiply_add")?;
    let memory = Memory::new(trial, queue, trial.any_usm()?, STEPPED)?.put(&stepped(0))?;
    let (graph, (range, args)) = (graph(trial)?, stepping(Arg::Pointer(memory.start)));
    let launch = trial.launch_call(kernel, range, &args)?.with("hQueue", queue);
    let instantiate = call!(urGraphInstantiateGraphExp { hGraph: graph, phExecGraph: OUT });
    // SAFETY: the objects are live, the kernel works on that memory alone, and the capture is
    // ended whatever becomes of the launch.
    let executable = unsafe {
        trial.call(call!(urQueueBeginCaptureIntoGraphExp { hQueue: queue, hGraph: graph }))?;
        let launched = trial.call(launch);
        launched
            .and(trial.call(call!(urQueueEndGraphCaptureExp { hQueue: queue, phGraph: OUT })))?;
        trial.make(instantiate, "urGraphExecutableGraphDestroyExp")?
    };
    for steps in 0..=2 {
        if steps > 0 {
            // SAFETY: as above.
            unsafe { trial.call(call!(urEnqueueGraphExp { hQueue: queue, hGraph: executable })) }?;
            trial.finish(queue)?;
        }
        memory
            .expect(KERNEL, &stepped(steps))
            .map_err(|stop| stop.trying(format!("after {steps} replays")))?;
    }
    Ok(())
}
