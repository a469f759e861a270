//! Work-groups, vectors, floating point, programs and queues.

use super::narrow;
use crate::opencl::device::ClDevice;
use crate::opencl::params::*;
use crate::opencl::sys::*;
use crate::shim::ur_values::{exec, fp, queue};
use crate::shim::{Reply, UNSUPPORTED, derived, fixed, said};
use ur_conform_expectations::ResultCode;

const FP: &[(u64, u32)] = &[
    (CL_FP_DENORM, fp::DENORM),
    (CL_FP_INF_NAN, fp::INF_NAN),
    (CL_FP_ROUND_TO_NEAREST, fp::ROUND_TO_NEAREST),
    (CL_FP_ROUND_TO_ZERO, fp::ROUND_TO_ZERO),
    (CL_FP_ROUND_TO_INF, fp::ROUND_TO_INF),
    (CL_FP_FMA, fp::FMA),
    (CL_FP_SOFT_FLOAT, fp::SOFT_FLOAT),
    (CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, fp::CORRECTLY_ROUNDED_DIVIDE_SQRT),
];
const EXEC: &[(u64, u32)] =
    &[(CL_EXEC_KERNEL, exec::KERNEL), (CL_EXEC_NATIVE_KERNEL, exec::NATIVE_KERNEL)];
const QUEUE: &[(u64, u32)] = &[
    (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, queue::OUT_OF_ORDER_EXEC_MODE_ENABLE),
    (CL_QUEUE_PROFILING_ENABLE, queue::PROFILING_ENABLE),
    (CL_QUEUE_ON_DEVICE, queue::ON_DEVICE),
    (CL_QUEUE_ON_DEVICE_DEFAULT, queue::ON_DEVICE_DEFAULT),
];

pub(super) fn answer(device: &ClDevice, query: &str) -> Reply {
    match query {
        "MAX_COMPUTE_UNITS" => device.relay(CL_DEVICE_MAX_COMPUTE_UNITS),
        "MAX_CLOCK_FREQUENCY" => device.relay(CL_DEVICE_MAX_CLOCK_FREQUENCY),
        "MAX_WORK_ITEM_DIMENSIONS" => device.relay(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS),
        "MAX_WORK_ITEM_SIZES" => device.relay(CL_DEVICE_MAX_WORK_ITEM_SIZES),
        "MAX_WORK_GROUP_SIZE" => device.relay(CL_DEVICE_MAX_WORK_GROUP_SIZE),
        "MAX_WORK_GROUPS" => fixed(max_work_groups(device)?),
        "MAX_WORK_GROUPS_3D" => fixed([max_work_groups(device)?; 3]),
        "MAX_REGISTERS_PER_WORK_GROUP" => device.relay(CL_DEVICE_REGISTERS_PER_BLOCK_NV),
        "MAX_NUM_SUB_GROUPS" => max_sub_groups(device),
        "SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS" if has_sub_groups(device)? => {
            device.relay(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS)
        }
        "SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS" => {
            device.relay_or(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, false)
        }
        "SUB_GROUP_SIZES_INTEL" => sub_group_sizes(device),

        // OpenCL C's `long` has 64 bits, as `long long` has.
        "PREFERRED_VECTOR_WIDTH_CHAR" => device.relay(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR),
        "PREFERRED_VECTOR_WIDTH_SHORT" => device.relay(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT),
        "PREFERRED_VECTOR_WIDTH_INT" => device.relay(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT),
        "PREFERRED_VECTOR_WIDTH_LONG" | "PREFERRED_VECTOR_WIDTH_LONG_LONG" => {
            device.relay(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG)
        }
        "PREFERRED_VECTOR_WIDTH_FLOAT" => device.relay(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT),
        "PREFERRED_VECTOR_WIDTH_DOUBLE" => device.relay(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE),
        "PREFERRED_VECTOR_WIDTH_HALF" => device.relay(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF),
        "NATIVE_VECTOR_WIDTH_CHAR" => device.relay(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR),
        "NATIVE_VECTOR_WIDTH_SHORT" => device.relay(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT),
        "NATIVE_VECTOR_WIDTH_INT" => device.relay(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT),
        "NATIVE_VECTOR_WIDTH_LONG" | "NATIVE_VECTOR_WIDTH_LONG_LONG" => {
            device.relay(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG)
        }
        "NATIVE_VECTOR_WIDTH_FLOAT" => device.relay(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
        "NATIVE_VECTOR_WIDTH_DOUBLE" => device.relay(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE),
        "NATIVE_VECTOR_WIDTH_HALF" => device.relay(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF),

        "SINGLE_FP_CONFIG" => device.translate(CL_DEVICE_SINGLE_FP_CONFIG, FP),
        "DOUBLE_FP_CONFIG" => device.translate(CL_DEVICE_DOUBLE_FP_CONFIG, FP),
        "HALF_FP_CONFIG" => device.translate(CL_DEVICE_HALF_FP_CONFIG, FP),
        "BFLOAT16" | "BFLOAT16_CONVERSIONS_NATIVE" => device.lists("cl_intel_bfloat16_conversions"),

        "EXECUTION_CAPABILITIES" => device.translate(CL_DEVICE_EXECUTION_CAPABILITIES, EXEC),
        "MAX_PARAMETER_SIZE" => device.relay(CL_DEVICE_MAX_PARAMETER_SIZE),
        "COMPILER_AVAILABLE" => device.relay(CL_DEVICE_COMPILER_AVAILABLE),
        "IL_VERSION" => device.relay_or(CL_DEVICE_IL_VERSION, ""),
        "LINKER_AVAILABLE" => device.relay(CL_DEVICE_LINKER_AVAILABLE),
        "BUILT_IN_KERNELS" => device.relay_or(CL_DEVICE_BUILT_IN_KERNELS, ""),
        "PRINTF_BUFFER_SIZE" => device.relay(CL_DEVICE_PRINTF_BUFFER_SIZE),
        // `clSetProgramSpecializationConstant` came with 2.2, and is for programs made from an IL.
        "PROGRAM_SET_SPECIALIZATION_CONSTANTS" => derived(
            device.version()? >= (2, 2) && !device.text(CL_DEVICE_IL_VERSION)?.is_empty(),
            CL_DEVICE_IL_VERSION.source,
        ),

        "QUEUE_PROPERTIES" | "QUEUE_ON_HOST_PROPERTIES" => {
            device.translate(CL_DEVICE_QUEUE_PROPERTIES, QUEUE)
        }
        "QUEUE_ON_DEVICE_PROPERTIES" => {
            device.translate(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, QUEUE)
        }
        "MAX_COMPUTE_QUEUE_INDICES" => fixed(1_u32),
        "PROFILING_TIMER_RESOLUTION" => device.relay(CL_DEVICE_PROFILING_TIMER_RESOLUTION),
        "PREFERRED_INTEROP_USER_SYNC" => device.relay(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC),

        _ => super::memory::answer(device, query),
    }
}

/// OpenCL limits a launch only by the range of the device's `size_t`.
fn max_work_groups(device: &ClDevice) -> Result<usize, ResultCode> {
    match device.uint(CL_DEVICE_ADDRESS_BITS)? {
        32 => Ok(u32::MAX as usize),
        64 => Ok(usize::MAX),
        _ => Err(ResultCode::UNSUPPORTED_ENUMERATION),
    }
}

/// Whether the driver counts sub-groups. Since 3.0 one that has none may say 0.
fn counts_sub_groups(device: &ClDevice) -> Result<bool, ResultCode> {
    Ok(device.offers(CL_DEVICE_MAX_NUM_SUB_GROUPS)?
        && (device.uint(CL_DEVICE_MAX_NUM_SUB_GROUPS)? > 0 || device.has("cl_khr_subgroups")?))
}

fn has_sub_groups(device: &ClDevice) -> Result<bool, ResultCode> {
    Ok(counts_sub_groups(device)?
        || device.has("cl_khr_subgroups")?
        || device.has("cl_intel_subgroups")?
        || !listed_sizes(device)?.is_empty())
}

fn listed_sizes(device: &ClDevice) -> Result<Vec<usize>, ResultCode> {
    let param = CL_DEVICE_SUB_GROUP_SIZES_INTEL;
    if device.offers(param)? { device.sizes(param) } else { Ok(Vec::new()) }
}

/// UR has no device without sub-groups, so there each work-item is a sub-group of its own.
fn max_sub_groups(device: &ClDevice) -> Reply {
    if counts_sub_groups(device)? {
        device.relay(CL_DEVICE_MAX_NUM_SUB_GROUPS)
    } else if has_sub_groups(device)? {
        UNSUPPORTED
    } else {
        fixed(narrow(device.size(CL_DEVICE_MAX_WORK_GROUP_SIZE)?))
    }
}

/// Without Intel's extension, only a kernel knows the size of its sub-groups.
fn sub_group_sizes(device: &ClDevice) -> Reply {
    let sizes = Vec::from_iter(listed_sizes(device)?.into_iter().map(narrow));
    if !sizes.is_empty() {
        said(sizes, CL_DEVICE_SUB_GROUP_SIZES_INTEL.source)
    } else if has_sub_groups(device)? {
        UNSUPPORTED
    } else {
        fixed([1_u32])
    }
}
