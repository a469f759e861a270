//! Other features that build on one another.

use super::*;

const UPDATES: &str = "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP";

const fn of_command_buffers(name: &'static str, query: &'static str) -> Rule {
    error(name, query, Clear)
        .when(&[("COMMAND_BUFFER_SUPPORT_EXP", Clear)])
        .says("A device without command buffers can do nothing with them")
}

const fn of_device_usm(name: &'static str, query: &'static str) -> Rule {
    warning(name, query, Clear)
        .when(&[("USM_DEVICE_SUPPORT", Clear)])
        .says("A device without USM allocations of its own can do nothing with them")
}

pub(super) const ROWS: &[Rule] = &[
    of_command_buffers("updates_need_command_buffers", UPDATES),
    of_command_buffers("events_need_command_buffers", "COMMAND_BUFFER_EVENT_SUPPORT_EXP"),
    of_command_buffers("subgraphs_need_command_buffers", "COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP"),
    error("event_updates_need_events", UPDATES, Not(&Has(&["EVENTS"])))
        .when(&[("COMMAND_BUFFER_EVENT_SUPPORT_EXP", Clear)])
        .says("Commands that have no events have none to update"),
    warning(
        "new_kernels_need_new_arguments",
        UPDATES,
        Implies(&[("KERNEL_HANDLE", "KERNEL_ARGUMENTS")]),
    )
    .says("A command that can be given another kernel can be given its arguments"),
    of_device_usm("pools_need_usm", "USM_POOL_SUPPORT"),
    of_device_usm("async_allocations_need_usm", "ASYNC_USM_ALLOCATIONS_SUPPORT_EXP"),
    of_device_usm("peer_access_needs_usm", "USM_P2P_SUPPORT_EXP"),
    of_device_usm("context_memcpy_needs_usm", "USM_CONTEXT_MEMCPY_SUPPORT_EXP"),
    of_device_usm("ipc_memory_needs_usm", "IPC_MEMORY_SUPPORT_EXP"),
    warning("registered_memory_needs_host_usm", "USM_HOST_ALLOC_REGISTER_SUPPORT_EXP", Clear)
        .when(&[("USM_HOST_SUPPORT", Clear)])
        .says("A device that cannot reach the host's memory has none registered"),
    warning("ipc_physical_needs_virtual_memory", "IPC_PHYSICAL_MEMORY_SUPPORT_EXP", Clear)
        .when(&[("VIRTUAL_MEMORY_SUPPORT", Clear)])
        .says("Physical memory is of use only where it can be mapped"),
    warning("timestamps_need_a_timer", "TIMESTAMP_RECORDING_SUPPORT_EXP", Clear)
        .when(&[("PROFILING_TIMER_RESOLUTION", Clear)])
        .says("A device without a timer records no timestamps"),
    warning("intel_gpu_has_esimd", "ESIMD_SUPPORT", Set)
        .when(&[GPU, ("VENDOR_ID", Equal(N(0x8086))), ("GPU_HW_THREADS_PER_EU", Set)])
        .says("A GPU under Intel's own driver, which tells of its execution units, runs ESIMD"),
    warning("esimd_needs_an_intel_gpu", "VENDOR_ID", Equal(N(0x8086)))
        .when(&[("ESIMD_SUPPORT", Set)])
        .says("ESIMD is for Intel's GPUs alone"),
    warning(
        "block_stores_come_with_loads",
        "2D_BLOCK_ARRAY_CAPABILITIES_EXP",
        Implies(&[("STORE", "LOAD")]),
    )
    .says("A device that stores 2D blocks loads them"),
    warning("bfloat16_extension_is_native", "BFLOAT16_CONVERSIONS_NATIVE", Set)
        .when(&[("EXTENSIONS", Lists("cl_intel_bfloat16_conversions"))])
        .says("A device that lists cl_intel_bfloat16_conversions has them"),
];
