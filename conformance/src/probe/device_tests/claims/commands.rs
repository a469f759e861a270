//! Claims about command buffers and graphs.

use super::kernels::empty_kernel;
use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::log::OUT;
use ur_conform_adapters::ur::Range;
use ur_conform_adapters::{call, record};
use ur_conform_expectations::constants::*;

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "command_buffer_finalizes",
        "a device with COMMAND_BUFFER_SUPPORT_EXP makes a command buffer, and finalizes it",
        &["COMMAND_BUFFER_SUPPORT_EXP"],
        &["context"],
        |trial| Ok(trial.finalize(trial.command_buffer(trial.claimed()?, false)?)?),
    ),
    claim(
        "command_buffer_updates",
        "a launch in a command buffer changes as COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP allow",
        &["COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP"],
        &["context", "command_buffer", "program", "kernel"],
        updates,
    ),
    claim(
        "command_buffer_signals",
        "a device with COMMAND_BUFFER_EVENT_SUPPORT_EXP gives an event for an appended command",
        &["COMMAND_BUFFER_EVENT_SUPPORT_EXP"],
        &["context", "command_buffer", "program", "kernel"],
        |trial| {
            let (context, kernel) = (trial.claimed()?, empty_kernel(trial)?);
            let buffer = trial.command_buffer(context, false)?;
            trial.append_signalling(buffer, kernel, Range::one_group([1; 3]))?;
            Ok(trial.finalize(buffer)?)
        },
    ),
    claim(
        "graph_is_made",
        "a device with GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP makes a graph",
        &["GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP"],
        &["context"],
        |trial| {
            let create = call!(urGraphCreateExp { hContext: trial.claimed()?, phGraph: OUT });
            // SAFETY: the context is live.
            unsafe { trial.make(create, "urGraphDestroyExp") }?;
            Ok(())
        },
    ),
];

fn updates(trial: &Trial<'_>) -> Result<(), Stop> {
    // In 2025.0 one boolean stood for every kind of update.
    let abilities = match trial.session.knows(trial.inputs[0]) {
        true => trial.require(trial.inputs[0])? as u32,
        false => trial.require("COMMAND_BUFFER_UPDATE_SUPPORT_EXP").map(|_| u32::MAX)?,
    };
    let [offset, global, local, swaps] = [
        DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_OFFSET,
        DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE,
        DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE,
        DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_HANDLE,
    ]
    .map(|flag| abilities & flag != 0);
    let (context, kernel) = (trial.shared_context()?, empty_kernel(trial)?);
    let buffer = trial.command_buffer(context, true)?;
    let command = trial.append_updatable(buffer, kernel, Range::one_group([1; 3]))?;
    trial.finalize(buffer)?;
    // A new global size resets the local one, and a new local size needs a global one.
    let sizes = global && local;
    // Naming any kernel, even the same one, is an update that needs its own flag.
    let swaps = swaps && trial.session.knows(trial.inputs[0]);
    let update = record! {
        hNewKernel: swaps.then_some(kernel),
        newWorkDim: 3,
        pNewGlobalWorkOffset: offset.then_some([1, 0, 0]),
        pNewGlobalWorkSize: sizes.then_some([2, 1, 1]),
        pNewLocalWorkSize: sizes.then_some([1, 1, 1]),
    };
    // SAFETY: each array has three sizes.
    unsafe { trial.update_launch(buffer, command, update) }?;
    Ok(())
}
