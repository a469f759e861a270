//! Work-groups, vectors, floating point, programs and queues.

use super::CAPABILITY;
use crate::cuda::attributes::*;
use crate::cuda::device::CudaDevice;
use crate::shim::bindings::flags;
use crate::shim::ur_values::{exec, fp, launch, queue};
use crate::shim::{Reply, derived, fixed, said};
use ur_conform_expectations::ResultCode;

/// What PTX's 16-bit arithmetic has.
const HALF: u32 = fp::ROUND_TO_NEAREST | fp::INF_NAN | fp::DENORM | fp::FMA;
const IEEE: u32 = HALF | fp::ROUND_TO_ZERO | fp::ROUND_TO_INF;
const GRID: &str = "cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, _Y, _Z)";

pub(super) fn answer(device: &CudaDevice, query: &str) -> Reply {
    let sizes = |[x, y, z]: [Attribute; 3]| -> Result<[usize; 3], ResultCode> {
        Ok([device.size(x)?, device.size(y)?, device.size(z)?])
    };
    let grid = || sizes([MAX_GRID_DIM_X, MAX_GRID_DIM_Y, MAX_GRID_DIM_Z]);
    let has_half = || device.capability().map(|capability| capability >= (5, 3));
    let has_clusters = || device.has_since((11, 8), CLUSTER_LAUNCH);
    match query {
        "MAX_COMPUTE_UNITS" | "NUM_COMPUTE_UNITS" => device.as_u32(MULTIPROCESSOR_COUNT),
        "MAX_CLOCK_FREQUENCY" => device.as_megahertz(CLOCK_RATE),
        "MAX_WORK_ITEM_DIMENSIONS" => fixed(3_u32),
        "MAX_WORK_ITEM_SIZES" => said(
            sizes([MAX_BLOCK_DIM_X, MAX_BLOCK_DIM_Y, MAX_BLOCK_DIM_Z])?,
            "cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, _Y, _Z)",
        ),
        "MAX_WORK_GROUP_SIZE" => device.as_size(MAX_THREADS_PER_BLOCK),
        "MAX_WORK_GROUPS_3D" => said(grid()?, GRID),
        "MAX_WORK_GROUPS" => said(grid()?.into_iter().fold(1, usize::saturating_mul), GRID),
        "MAX_REGISTERS_PER_WORK_GROUP" => device.as_u32(MAX_REGISTERS_PER_BLOCK),
        "SUB_GROUP_SIZES_INTEL" => said([device.get(WARP_SIZE)?], WARP_SIZE.source),
        "MAX_NUM_SUB_GROUPS" => said(
            device.get(MAX_THREADS_PER_BLOCK)?.checked_div(device.get(WARP_SIZE)?).unwrap_or(0),
            "cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, _WARP_SIZE)",
        ),
        // Independent thread scheduling came with Volta, and asynchronous barriers with Ampere.
        "SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS" => device.since(7, 0),
        "ASYNC_BARRIER" => device.since(8, 0),

        "COOPERATIVE_KERNEL_SUPPORT_EXP" => device.as_bool(COOPERATIVE_LAUNCH),
        "CLUSTER_LAUNCH_EXP" => said(has_clusters()?, CLUSTER_LAUNCH.source),
        "LAUNCH_PROPERTIES_SUPPORT_EXP" => fixed(true),
        "KERNEL_LAUNCH_CAPABILITIES" => derived(
            flags([
                (device.has(COOPERATIVE_LAUNCH)?, launch::COOPERATIVE),
                (has_clusters()?, launch::CLUSTER_DIMENSION),
                // Each launch says how much dynamic shared memory it takes.
                (true, launch::WORK_GROUP_MEMORY),
                // Programmatic dependent launch came with Hopper.
                (device.capability()? >= (9, 0), launch::OPPORTUNISTIC_QUEUE_SERIALIZE),
            ]),
            "cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, _CLUSTER_LAUNCH)",
        ),

        // A thread is scalar.
        "PREFERRED_VECTOR_WIDTH_HALF" | "NATIVE_VECTOR_WIDTH_HALF" => fixed(u32::from(has_half()?)),
        "PREFERRED_VECTOR_WIDTH_CHAR"
        | "PREFERRED_VECTOR_WIDTH_SHORT"
        | "PREFERRED_VECTOR_WIDTH_INT"
        | "PREFERRED_VECTOR_WIDTH_LONG"
        | "PREFERRED_VECTOR_WIDTH_LONG_LONG"
        | "PREFERRED_VECTOR_WIDTH_FLOAT"
        | "PREFERRED_VECTOR_WIDTH_DOUBLE"
        | "NATIVE_VECTOR_WIDTH_CHAR"
        | "NATIVE_VECTOR_WIDTH_SHORT"
        | "NATIVE_VECTOR_WIDTH_INT"
        | "NATIVE_VECTOR_WIDTH_LONG"
        | "NATIVE_VECTOR_WIDTH_LONG_LONG"
        | "NATIVE_VECTOR_WIDTH_FLOAT"
        | "NATIVE_VECTOR_WIDTH_DOUBLE" => fixed(1_u32),

        "SINGLE_FP_CONFIG" => derived(
            flags([(device.capability()? >= (2, 0), IEEE | fp::CORRECTLY_ROUNDED_DIVIDE_SQRT)]),
            CAPABILITY,
        ),
        "DOUBLE_FP_CONFIG" => derived(flags([(device.capability()? >= (2, 0), IEEE)]), CAPABILITY),
        "HALF_FP_CONFIG" => derived(flags([(has_half()?, HALF)]), CAPABILITY),
        "BFLOAT16" | "BFLOAT16_CONVERSIONS_NATIVE" => device.since(8, 0),

        "EXECUTION_CAPABILITIES" => fixed(exec::KERNEL),
        // The driver compiles and links PTX.
        "COMPILER_AVAILABLE" | "LINKER_AVAILABLE" => fixed(true),
        // PTX is no intermediate language in UR's sense, which is SPIR-V's.
        "BUILT_IN_KERNELS" | "IL_VERSION" => fixed(""),
        // No attribute tells it. CUDA 12.1 raised the limit, on Volta and later.
        "MAX_PARAMETER_SIZE" => {
            let raised = device.cuda_version()? >= (12, 1) && device.capability()? >= (7, 0);
            fixed(if raised { 32_764_usize } else { 4096 })
        }
        // The size that `printf` starts with.
        "PRINTF_BUFFER_SIZE" => fixed(1_usize << 20),

        // Streams and events make up an out-of-order queue with profiling.
        "QUEUE_PROPERTIES" | "QUEUE_ON_HOST_PROPERTIES" => {
            fixed(queue::OUT_OF_ORDER_EXEC_MODE_ENABLE | queue::PROFILING_ENABLE)
        }
        "QUEUE_ON_DEVICE_PROPERTIES" => fixed(0_u32),
        "MAX_COMPUTE_QUEUE_INDICES" => fixed(1_u32),
        // `cuEventElapsedTime` is documented to about half a microsecond.
        "PROFILING_TIMER_RESOLUTION" => fixed(500_usize),
        "PREFERRED_INTEROP_USER_SYNC" => fixed(true),

        _ => super::memory::answer(device, query),
    }
}
