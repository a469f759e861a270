//! The features that an adapter could build on this driver.

use super::{ELSEWHERE, EXTENSIONS, ZeDevice, flags};
use crate::shim::ur_values::{block_array, command_buffer_update as update};
use crate::shim::{Reply, derived, fixed, said};
use level_zero_sys::{
    extension, ze_intel_device_block_array_exp_flags_t as Block, ze_ipc_property_flags_t as Ipc,
    ze_mutable_command_exp_flags_t as Mutable,
};
use ur_conform_expectations::ResultCode;

const MUTABLE: &str = "ze_mutable_command_list_exp_properties_t.mutableCommandFlags";

pub fn answer(device: &ZeDevice, query: &str) -> Reply {
    let driver = &device.driver;
    // Intel's driver had these under other names first, and an adapter may use those.
    let listed = |extension| derived(driver.has(extension)?, EXTENSIONS);
    let shares = |kind| said(driver.ipc()?.contains(kind), "zeDriverGetIpcProperties.flags");
    match query {
        "EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP" => said(
            device.external().map(|it| it.memoryAllocationImportTypes.0 | it.imageImportTypes.0)?
                != 0,
            "zeDeviceGetExternalMemoryProperties.memoryAllocationImportTypes, imageImportTypes",
        ),
        "MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP" => said(
            device.external()?.memoryAllocationExportTypes.0 != 0,
            "zeDeviceGetExternalMemoryProperties.memoryAllocationExportTypes",
        ),
        "EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP" => listed(extension::EXTERNAL_SEMAPHORES),
        "USM_HOST_ALLOC_REGISTER_SUPPORT_EXP" => listed(extension::EXTERNAL_MEMORY_MAPPING),
        "GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP" => said(
            driver.has(extension::RECORD_REPLAY_GRAPH)?
                || driver.has(extension::RECORD_REPLAY_GRAPH_EXP)?,
            EXTENSIONS,
        ),
        "IPC_MEMORY_SUPPORT_EXP" => shares(Ipc::MEMORY),
        "IPC_EVENT_SUPPORT_EXP" => shares(Ipc::EVENT_POOL),
        "TIMESTAMP_RECORDING_SUPPORT_EXP" => derived(
            device.properties()?.timestampValidBits != 0,
            "zeDeviceGetProperties.timestampValidBits",
        ),
        "PER_EVENT_PROFILING_SUPPORT_EXP" => derived(
            device.properties()?.kernelTimestampValidBits != 0,
            "zeDeviceGetProperties.kernelTimestampValidBits",
        ),
        "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP" => derived(updates(device)?, MUTABLE),
        "COMMAND_BUFFER_UPDATE_SUPPORT_EXP" => derived(updates(device)? != 0, MUTABLE),
        "2D_BLOCK_ARRAY_CAPABILITIES_EXP" => match device.block_array()? {
            Some(it) => said(
                flags(
                    it.flags.0,
                    &[(Block::LOAD.0, block_array::LOAD), (Block::STORE.0, block_array::STORE)],
                ),
                "ze_intel_device_block_array_exp_properties_t.flags",
            ),
            // A driver may have the instructions, and be older than the extension that tells so.
            None => fixed(0_u32),
        },

        // Every driver has command lists, events that can be reset, peer access, a module's
        // global variables, dynamic linking, and copies on an immediate list.
        "COMMAND_BUFFER_SUPPORT_EXP"
        | "COMMAND_BUFFER_EVENT_SUPPORT_EXP"
        | "REUSABLE_EVENTS_SUPPORT_EXP"
        | "USM_P2P_SUPPORT_EXP"
        | "GLOBAL_VARIABLE_SUPPORT"
        | "DYNAMIC_LINK_SUPPORT_EXP"
        | "USM_CONTEXT_MEMCPY_SUPPORT_EXP"
        | "PREFERRED_INTEROP_USER_SYNC" => fixed(true),

        _ => ELSEWHERE,
    }
}

fn updates(device: &ZeDevice) -> Result<u32, ResultCode> {
    let pairs = [
        (Mutable::KERNEL_ARGUMENTS.0, update::KERNEL_ARGUMENTS),
        (Mutable::GROUP_SIZE.0, update::LOCAL_WORK_SIZE),
        (Mutable::GROUP_COUNT.0, update::GLOBAL_WORK_SIZE),
        (Mutable::GLOBAL_OFFSET.0, update::GLOBAL_WORK_OFFSET),
        (Mutable::KERNEL_INSTRUCTION.0, update::KERNEL_HANDLE),
        (Mutable::SIGNAL_EVENT.0 | Mutable::WAIT_EVENTS.0, update::EVENTS),
    ];
    Ok(device.mutable()?.map_or(0, |it| flags(it.mutableCommandFlags.0, &pairs)))
}
