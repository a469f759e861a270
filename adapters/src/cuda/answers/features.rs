//! The remaining features: those that CUDA has an attribute or a call for, and those that it lacks.

use crate::cuda::attributes::*;
use crate::cuda::device::CudaDevice;
use crate::shim::ur_values::command_buffer_update as update;
use crate::shim::{Reply, fixed, lacking};

pub(super) fn answer(device: &CudaDevice, query: &str) -> Reply {
    match query {
        "IPC_MEMORY_SUPPORT_EXP" | "USM_P2P_SUPPORT_EXP" => device.implied_by(UNIFIED_ADDRESSING),
        "IPC_EVENT_SUPPORT_EXP" if device.cuda_version()? >= (12, 0) => {
            device.as_bool(IPC_EVENT_SUPPORTED)
        }
        // The calls are older than their attribute.
        "IPC_EVENT_SUPPORT_EXP" => device.implied_by(UNIFIED_ADDRESSING),
        "IPC_PHYSICAL_MEMORY_SUPPORT_EXP" | "MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP" => {
            device.implied_by(HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED)
        }

        // Graphs are command buffers, and `cuGraphExecKernelNodeSetParams` updates them.
        "COMMAND_BUFFER_SUPPORT_EXP"
        | "COMMAND_BUFFER_UPDATE_SUPPORT_EXP"
        | "COMMAND_BUFFER_EVENT_SUPPORT_EXP"
        | "COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP"
        | "GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP" => fixed(true),
        "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP" => fixed(
            update::KERNEL_ARGUMENTS
                | update::LOCAL_WORK_SIZE
                | update::GLOBAL_WORK_SIZE
                | update::KERNEL_HANDLE,
        ),

        // Every CUDA device has the call or the register that each of these needs.
        "GLOBAL_VARIABLE_SUPPORT"
        | "USE_NATIVE_ASSERT"
        | "TIMESTAMP_RECORDING_SUPPORT_EXP"
        | "PER_EVENT_PROFILING_SUPPORT_EXP"
        | "REUSABLE_EVENTS_SUPPORT_EXP"
        | "ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP"
        | "ENQUEUE_HOST_TASK_SUPPORT_EXP"
        | "DEVICE_WAIT_SUPPORT_EXP"
        | "USM_CONTEXT_MEMCPY_SUPPORT_EXP"
        | "CLOCK_SUB_GROUP_SUPPORT_EXP"
        | "CLOCK_WORK_GROUP_SUPPORT_EXP"
        | "CLOCK_DEVICE_SUPPORT_EXP" => fixed(true),

        _ => lacking(query),
    }
}
