//! What a sequence needs of a device.

use super::*;
use crate::device_tests::claims::updates;
use ur_conform_expectations::commands::launch::SHAPES;
use ur_conform_expectations::commands::{Devices, Making, Program, Storage};

/// Stops unless the device says that it has all that `sequence` uses.
pub(super) fn check(trial: &Trial, sequence: &Sequence) -> Result {
    if let Mode::Recorded(_) = sequence.mode {
        trial.require(COMMAND_BUFFER_SUPPORT_EXP)?;
    }
    if sequence.habits.contains(&Habit::TiesNodes) {
        trial.require(COMMAND_BUFFER_EVENT_SUPPORT_EXP)?;
        let updates = updates::abilities(trial)?.unwrap_or(0);
        if sequence.is_resubmitted()
            && updates & DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS == 0
        {
            return unsupported("the device says that it cannot update a command's events");
        }
    }
    // Each question is two calls, so commands of one kind share it.
    let mut kinds = std::collections::HashSet::new();
    for (index, it) in sequence.commands.iter().enumerate() {
        let kind = (it.operation, it.is_node(), it.flags != 0, it.launch.program, it.launch.shape);
        if matches!(it.operation, Operation::Update | Operation::Submit) || kinds.insert(kind) {
            command(trial, sequence, index)?;
        }
    }
    (0..sequence.memories.len()).try_for_each(|index| memory(trial, sequence, index))?;
    if sequence.mode == Mode::Huge { huge::require(trial, sequence) } else { Ok(()) }
}

fn command(trial: &Trial, sequence: &Sequence, index: usize) -> Result {
    let (command, earlier) = (&sequence.commands[index], &sequence.commands[..index]);
    let claim = match command.operation {
        Operation::Timestamp => TIMESTAMP_RECORDING_SUPPORT_EXP,
        Operation::HostTask => ENQUEUE_HOST_TASK_SUPPORT_EXP,
        Operation::NativeCommand => ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP,
        Operation::EnqueuedAllocate => ASYNC_USM_ALLOCATIONS_SUPPORT_EXP,
        Operation::ContextCopy => USM_CONTEXT_MEMCPY_SUPPORT_EXP,
        Operation::DeviceWait => DEVICE_WAIT_SUPPORT_EXP,
        Operation::Release
            if command.flags != 0 && trial.session.table.release < Release(2025, 1) =>
        {
            return unsupported("only UR 2025.1 and later have a free wait for commands");
        }
        Operation::Update => {
            let mut needs = updates::ARGUMENTS;
            if command.launch.shape
                != sequence.commands[sequence.latest(command.waits[0], index)].launch.shape
            {
                needs |= updates::GLOBAL | updates::LOCAL;
            }
            let can =
                updates::abilities(trial)?.is_some_and(|abilities| abilities & needs == needs);
            return if can {
                Ok(())
            } else {
                unsupported("the device says that it cannot update a launch so")
            };
        }
        Operation::Submit => {
            let is_again = earlier
                .iter()
                .any(|it| it.operation == Operation::Submit && it.graph == command.graph);
            if is_again && trial.session.table.release < Release(2025, 3) {
                return unsupported(
                    "only UR 2025.3 and later order the submissions of a command buffer",
                );
            }
            COMMAND_BUFFER_SUPPORT_EXP
        }
        _ if command.is_node() => COMMAND_BUFFER_SUPPORT_EXP,
        Operation::Compute if command.launch.program == Program::Linked => LINKER_AVAILABLE,
        Operation::Compute
            if SHAPES[command.launch.shape].1.is_some()
                && trial.require(MAX_WORK_GROUP_SIZE)? < 4 =>
        {
            return unsupported("the device has no work-group of 4 items");
        }
        _ => return Ok(()),
    };
    Ok(trial.require(claim).map(drop)?)
}

fn memory(trial: &Trial, sequence: &Sequence, index: usize) -> Result {
    let lacks = |what: String| unsupported(format!("the device has no {what}"));
    let (memory, size) = (sequence.memories[index], sequence.size(index));
    if memory.making == Making::Pooled && !sequence.has_device_pool(index) {
        trial.require(USM_POOL_SUPPORT)?;
    }
    if size > 1 << 20 && trial.require(MAX_MEM_ALLOC_SIZE)? < size as u64 {
        return lacks("allocation that is large enough".into());
    }
    match memory.storage {
        Storage::Usm(kind) if !trial.has_usm(kind)? => lacks(format!("access in {}", kind.query())),
        Storage::Usm(kind)
            if sequence.devices == Devices::Peers
                && !trial.nested(trial.with_peer()?[1]).has_usm(kind)? =>
        {
            lacks(format!("peer with access in {}", kind.query()))
        }
        Storage::SubBuffer(origin)
            if !(origin as u64 * 8)
                .is_multiple_of(trial.says(MEM_BASE_ADDR_ALIGN)?.unwrap_or(0).max(8)) =>
        {
            lacks(format!("sub-buffer at an offset of {origin}"))
        }
        Storage::Image { .. } if memory.making == Making::Bindless => {
            trial.require(BINDLESS_IMAGES_SUPPORT_EXP)?;
            match trial.session.table.release < Release(2026, 0) {
                true => {
                    unsupported("adapters before UR 2026.0 count a bindless copy's width in pixels")
                }
                false => Ok(()),
            }
        }
        Storage::Image { dimensions, pixel, .. } => {
            trial.require(IMAGE_SUPPORT)?;
            let [width, height, depth] = sequence.extent(index);
            let limits: &[QueryName] = match dimensions {
                3 => &[IMAGE3D_MAX_WIDTH, IMAGE3D_MAX_HEIGHT, IMAGE3D_MAX_DEPTH],
                _ => &[IMAGE2D_MAX_WIDTH, IMAGE2D_MAX_HEIGHT][..dimensions],
            };
            for (limit, pixels) in limits.iter().zip([width / pixel, height, depth]) {
                if trial.require(*limit)? < pixels as u64 {
                    return lacks(format!("{limit} of {pixels}"));
                }
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
