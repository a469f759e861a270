//! Claims about command buffers and graphs.

use super::{STEPPED, stepped, stepping};
use crate::device_tests::toolkit::*;

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "command_buffer_finalizes",
            "a device with COMMAND_BUFFER_SUPPORT_EXP makes a command buffer, and finalizes it",
        )
        .requires(COMMAND_BUFFER_SUPPORT_EXP)
        .on_sub_devices()
        .run(|trial| Ok(trial.finalize(trial.new_command_buffer(false)?)?)),
        test(
            "command_buffer_launches",
            "on a device with COMMAND_BUFFER_SUPPORT_EXP, an appended kernel runs once for each \
             submission",
        )
        .requires(COMMAND_BUFFER_SUPPORT_EXP)
        .needs_kernel_results()
        .depends_on("command_buffer_finalizes")
        .run(launches),
        test(
            "command_buffer_signals",
            "on a device with COMMAND_BUFFER_EVENT_SUPPORT_EXP, an appended kernel runs and \
             signals its event",
        )
        .requires(COMMAND_BUFFER_EVENT_SUPPORT_EXP)
        .uses(&["command_buffer", "program", "kernel"])
        .checks_data()
        .on_sub_devices()
        .run(signals),
        test("graph_is_made", "a device with GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP makes a graph")
            .requires(GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP)
            .on_sub_devices()
            .run(|trial| graph(trial).map(drop)),
        test(
            "graph_replays",
            "on a device with GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP, a captured kernel runs once \
             for each replay",
        )
        .requires(GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP)
        .needs_kernel_results()
        .depends_on("graph_is_made")
        .run(replays),
    ]
}

/// Runs the commands of `buffer` to their end.
pub(super) fn submit(trial: &Trial, buffer: Handle) -> Result {
    // SAFETY: whoever appended the commands vouched for them.
    Ok(unsafe { trial.complete(trial.default_queue()?, trial.submit_call(buffer)) }.map(drop)?)
}

/// A command buffer, a buffer of data, and the call that appends a step on that data.
fn appending(trial: &Trial) -> Result<(Handle, Location, Call)> {
    let (kernel, data) =
        (trial.kernel_named("multiply_add")?, trial.buffer_with(&stepped(0))?.into());
    let (buffer, (range, args)) = (trial.new_command_buffer(false)?, stepping(data));
    let append = trial.append_call(kernel, range, &args)?;
    Ok((buffer, data, append.with(fields!(hCommandBuffer = buffer, pSyncPoint = OUT))))
}

fn expect_steps(trial: &Trial, data: Location, steps: u32) -> Result {
    trial
        .expect_contents(KERNEL, trial.default_queue()?, data, &stepped(steps))
        .trying(format!("after {steps} submissions"))
}

/// Holds `data` to taking no step until `submit` is called, and then one each time.
fn steps_with(trial: &Trial, data: Location, submit: impl Fn() -> Result) -> Result {
    expect_steps(trial, data, 0)?;
    (1..=2).try_for_each(|steps| submit().and_then(|()| expect_steps(trial, data, steps)))
}

fn launches(trial: &Trial) -> Result {
    let (buffer, data, append) = appending(trial)?;
    // SAFETY: the kernel works on that data alone.
    unsafe { trial.call(append) }?;
    trial.finalize(buffer)?;
    steps_with(trial, data, || submit(trial, buffer))
}

fn signals(trial: &Trial) -> Result {
    let (buffer, data, append) = appending(trial)?;
    // SAFETY: the kernel works on that data alone, and the event is new.
    let event = unsafe {
        trial.own(trial.call(append.with(fields!(phEvent = OUT)))?.handle(1)?, "ur_event_handle_t")
    };
    trial.finalize(buffer)?;
    submit(trial, buffer)?;
    trial.wait(&[event])?;
    expect_steps(trial, data, 1)
}

fn graph(trial: &Trial) -> Result<Handle> {
    // SAFETY: the context is live.
    Ok(unsafe {
        trial.make(call!(urGraphCreateExp { hContext: trial.shared_context()?, phGraph: OUT }))
    }?)
}

fn replays(trial: &Trial) -> Result {
    // Level Zero captures only from such a queue.
    let queue = trial.new_queue(QUEUE_FLAG_SUBMISSION_IMMEDIATE)?;
    let (kernel, data) =
        (trial.kernel_named("multiply_add")?, trial.new_memory(trial.any_usm()?, STEPPED)?);
    trial.write(queue, data, &stepped(0))?;
    let (graph, (range, args)) = (graph(trial)?, stepping(data));
    let launch = trial.launch_call(kernel, range, &args)?.with(fields!(hQueue = queue));
    // SAFETY: the objects are live, the kernel works on that memory alone, and the capture is
    // ended whatever becomes of the launch.
    let executable = unsafe {
        trial.call(call!(urQueueBeginCaptureIntoGraphExp { hQueue: queue, hGraph: graph }))?;
        let launched = trial.call(launch);
        launched
            .and(trial.call(call!(urQueueEndGraphCaptureExp { hQueue: queue, phGraph: OUT })))?;
        trial.make(call!(urGraphInstantiateGraphExp { hGraph: graph, phExecGraph: OUT }))?
    };
    steps_with(trial, data, || {
        // SAFETY: as above.
        unsafe { trial.call(call!(urEnqueueGraphExp { hQueue: queue, hGraph: executable })) }?;
        Ok(trial.finish(queue)?)
    })
}
