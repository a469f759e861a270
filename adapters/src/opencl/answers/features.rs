//! The features that OpenCL has as extensions, and those that it lacks.

use crate::opencl::device::ClDevice;
use crate::opencl::params::*;
use crate::opencl::sys::*;
use crate::shim::bindings::flags;
use crate::shim::ur_values::{block_array, command_buffer_update as update};
use crate::shim::{Reply, lacking, said};

const UPDATES: &[(u64, u32)] = &[
    (CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, update::KERNEL_ARGUMENTS),
    (CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR, update::LOCAL_WORK_SIZE),
    (CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, update::GLOBAL_WORK_SIZE),
    (CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, update::GLOBAL_WORK_OFFSET),
];

pub(super) fn answer(device: &ClDevice, query: &str) -> Reply {
    match query {
        "COMMAND_BUFFER_SUPPORT_EXP" => device.lists("cl_khr_command_buffer"),
        "COMMAND_BUFFER_UPDATE_SUPPORT_EXP" => {
            device.lists("cl_khr_command_buffer_mutable_dispatch")
        }
        "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP" => {
            device.translate(CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR, UPDATES)
        }
        "MEM_CHANNEL_SUPPORT" => device.lists("cl_intel_mem_channel_property"),
        "HOST_PIPE_READ_WRITE_SUPPORT" => device.lists("cl_intel_program_scope_host_pipe"),
        "GLOBAL_VARIABLE_SUPPORT" => device.lists("cl_intel_global_variable_access"),
        "2D_BLOCK_ARRAY_CAPABILITIES_EXP" => said(
            flags([(
                device.has("cl_intel_subgroup_2d_block_io")?,
                block_array::LOAD | block_array::STORE,
            )]),
            CL_DEVICE_EXTENSIONS.source,
        ),
        "CLOCK_SUB_GROUP_SUPPORT_EXP" => clock(device, CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR),
        "CLOCK_WORK_GROUP_SUPPORT_EXP" => {
            clock(device, CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR)
        }
        "CLOCK_DEVICE_SUPPORT_EXP" => clock(device, CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR),

        _ => lacking(query),
    }
}

fn clock(device: &ClDevice, scope: u64) -> Reply {
    let param = CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR;
    if device.offers(param)? {
        said(device.ulong(param)? & scope != 0, param.source)
    } else {
        said(false, CL_DEVICE_EXTENSIONS.source)
    }
}
