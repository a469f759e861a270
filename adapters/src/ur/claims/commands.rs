//! Claims about command buffers and graphs.

use super::kernels::empty_kernel;
use super::{Claim, Stop, Trial, claim};
use crate::Handle;
use crate::ur::api::constants::*;
use crate::ur::make::{Range, output};

pub(super) const CLAIMS: &[Claim] = &[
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
            let event = output("urCommandBufferAppendKernelLaunchExp", |out| {
                trial.append_launch(buffer, kernel, &Range::one_group([1; 3]), Some(out), None)
            })?;
            trial.finally("urEventRelease", event);
            Ok(trial.finalize(buffer)?)
        },
    ),
    claim(
        "graph_is_made",
        "a device with GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP makes a graph",
        &["GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP"],
        &["context"],
        |trial| {
            let context = trial.claimed()?;
            // SAFETY: the context is live.
            let graph = output("urGraphCreateExp", |out| unsafe {
                trial.library.urGraphCreateExp(context, out)
            })?;
            trial.finally("urGraphDestroyExp", graph);
            Ok(())
        },
    ),
];

fn updates(trial: &Trial<'_>) -> Result<(), Stop> {
    // In 2025.0 one boolean stood for every kind of update.
    let abilities = match trial.shop.knows(trial.inputs[0]) {
        true => trial.shop.require(trial.inputs[0])? as u32,
        false => trial.shop.require("COMMAND_BUFFER_UPDATE_SUPPORT_EXP").map(|_| u32::MAX)?,
    };
    let [offset, global, local, swaps] = [
        DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_OFFSET,
        DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE,
        DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE,
        DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_HANDLE,
    ]
    .map(|flag| abilities & flag != 0);
    let (context, kernel) = (trial.shared_context()?, empty_kernel(trial)?);
    let (buffer, first) = (trial.command_buffer(context, true)?, Range::one_group([1; 3]));
    let command = output("urCommandBufferAppendKernelLaunchExp", |out| {
        trial.append_launch(buffer, kernel, &first, None, Some(out))
    })?;
    // Since 2025.2 a command belongs to its buffer, and there is no such function.
    if trial.session.owes("urCommandBufferReleaseCommandExp") {
        trial.finally("urCommandBufferReleaseCommandExp", command);
    }
    trial.finalize(buffer)?;
    // A new global size resets the local one, and a new local size needs a global one.
    let sizes = global && local;
    let second = Range { offset: [1, 0, 0], global: [2, 1, 1], ..first };
    // Naming any kernel, even the same one, is an update that needs its own flag.
    let kernel = if swaps { kernel } else { Handle::NULL };
    Ok(trial.update_launch(buffer, command, kernel, second, [offset, sizes, sizes])?)
}
