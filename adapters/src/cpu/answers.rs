//! The host's answer to each query.
//!
//! The backend runs no kernel. Where a limit is the choice of whoever would, and no fact of the
//! hardware, the answer is a constant that keeps to SYCL's and OpenCL's floors.

use super::host::{Host, HostMemory};
use super::processor::Instructions;
use crate::shim::ur_values::{
    backend, cache_type, device_type, exec, fp, local_mem_type, order, queue, scope, usm,
};
use crate::shim::{Reply, UNSUPPORTED, derived, fixed, lacking, said};
use rustix::time::{ClockId, clock_getres};
use std::path::Path;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The full profile requires a compiler.
const PROFILE: &str = "EMBEDDED_PROFILE";
const WORK_GROUP_SIZE: usize = 1024;
const WORK_GROUPS: usize = i32::MAX as usize;
/// The most elements that a vector type of SYCL or OpenCL has.
const LONGEST_VECTOR: u32 = 16;

const CPUINFO: &str = "/proc/cpuinfo";
const INSTRUCTIONS: &str = "the processor's feature bits";
const EDAC: &str = "/sys/devices/system/edac/mc/mc0";
const CACHES: &str = "/sys/devices/system/cpu/cpu*/cache";

pub(super) fn answer(host: &Host, query: &str) -> Reply {
    let Host { processor, cache, .. } = host;
    let has = processor.instructions;
    if let Some(element) = query.strip_prefix("NATIVE_VECTOR_WIDTH_") {
        return lanes(has, element).map_or(UNSUPPORTED, |lanes| derived(lanes, INSTRUCTIONS));
    }
    if let Some(element) = query.strip_prefix("PREFERRED_VECTOR_WIDTH_") {
        return lanes(has, element)
            .map_or(UNSUPPORTED, |lanes| derived(lanes.min(LONGEST_VECTOR), INSTRUCTIONS));
    }
    match query {
        "PLATFORM_INFO_NAME" => fixed("Host"),
        "PLATFORM_INFO_VENDOR_NAME" => fixed("ur-conform"),
        "PLATFORM_INFO_BACKEND" => fixed(backend::NATIVE_CPU),
        "PLATFORM_INFO_VERSION" | "VERSION" | "DRIVER_VERSION" => fixed(VERSION),
        "PLATFORM_INFO_PROFILE" | "PROFILE" => fixed(PROFILE),
        "PLATFORM_INFO_EXTENSIONS" | "EXTENSIONS" | "BUILT_IN_KERNELS" | "IL_VERSION" => fixed(""),

        "TYPE" => fixed(device_type::CPU),
        "NAME" => said(&processor.name, CPUINFO),
        "VENDOR" => said(&processor.vendor, CPUINFO),
        "VENDOR_ID" => derived(processor.vendor_id, CPUINFO),
        "BACKEND_RUNTIME_VERSION" => {
            said(sysinfo::System::kernel_version().unwrap_or_default(), "uname")
        }
        "AVAILABLE" | "HOST_UNIFIED_MEMORY" => fixed(true),
        "ADDRESS_BITS" => fixed(usize::BITS),
        "ENDIAN_LITTLE" => fixed(cfg!(target_endian = "little")),

        "MAX_COMPUTE_UNITS" | "NUM_COMPUTE_UNITS" => said(host.cores, "sched_getaffinity"),
        "MAX_CLOCK_FREQUENCY" => said(host.megahertz, "/sys/devices/system/cpu"),
        "PROFILING_TIMER_RESOLUTION" => {
            said(clock_getres(ClockId::Monotonic).tv_nsec as usize, "clock_getres")
        }
        "EXECUTION_CAPABILITIES" => fixed(exec::KERNEL | exec::NATIVE_KERNEL),
        "MAX_WORK_ITEM_DIMENSIONS" => fixed(3_u32),
        "MAX_WORK_ITEM_SIZES" => fixed([WORK_GROUP_SIZE; 3]),
        "MAX_WORK_GROUP_SIZE" => fixed(WORK_GROUP_SIZE),
        "MAX_WORK_GROUPS_3D" => fixed([WORK_GROUPS; 3]),
        "MAX_WORK_GROUPS" => fixed(WORK_GROUPS),
        "SUB_GROUP_SIZES_INTEL" => fixed([1_u32]),
        "MAX_NUM_SUB_GROUPS" => fixed(WORK_GROUP_SIZE as u32),
        "MAX_PARAMETER_SIZE" => fixed(4096_usize),
        "PRINTF_BUFFER_SIZE" => fixed(1_usize << 20),
        "QUEUE_PROPERTIES" | "QUEUE_ON_HOST_PROPERTIES" => fixed(queue::PROFILING_ENABLE),
        "MAX_COMPUTE_QUEUE_INDICES" => fixed(1_u32),

        "SINGLE_FP_CONFIG" => {
            let fma = if has.fma { fp::FMA } else { 0 };
            said(IEEE_754 | fp::CORRECTLY_ROUNDED_DIVIDE_SQRT | fma, INSTRUCTIONS)
        }
        // OpenCL requires a fused multiply-add of doubles. Without the instruction, libm has one.
        "DOUBLE_FP_CONFIG" => fixed(IEEE_754 | fp::FMA),
        "HALF_FP_CONFIG" => said(if has.fp16 { IEEE_754 | fp::FMA } else { 0 }, INSTRUCTIONS),
        "BFLOAT16" | "BFLOAT16_CONVERSIONS_NATIVE" => said(has.bfloat16, INSTRUCTIONS),

        "GLOBAL_MEM_SIZE" | "MAX_MEM_ALLOC_SIZE" => said(host.total_memory, "/proc/meminfo"),
        "GLOBAL_MEM_FREE" => said(HostMemory::now().free, "/proc/meminfo"),
        "GLOBAL_MEM_CACHE_TYPE" => {
            said(cache.map_or(cache_type::NONE, |_| cache_type::READ_WRITE_CACHE), CACHES)
        }
        "GLOBAL_MEM_CACHE_SIZE" => said(cache.map_or(0, |cache| cache.bytes), CACHES),
        "GLOBAL_MEM_CACHELINE_SIZE" => said(cache.map_or(0, |cache| cache.line), CACHES),
        "ERROR_CORRECTION_SUPPORT" => said(Path::new(EDAC).exists(), EDAC),
        "MEM_BASE_ADDR_ALIGN" => fixed(LONGEST_VECTOR * u64::BITS),
        "LOCAL_MEM_TYPE" => fixed(local_mem_type::GLOBAL),
        "LOCAL_MEM_SIZE" | "MAX_CONSTANT_BUFFER_SIZE" => fixed(64_u64 << 10),
        "MAX_CONSTANT_ARGS" => fixed(8_u32),
        // All memory is the host's, and its caches are coherent.
        "USM_HOST_SUPPORT"
        | "USM_DEVICE_SUPPORT"
        | "USM_SINGLE_SHARED_SUPPORT"
        | "USM_CROSS_SHARED_SUPPORT"
        | "USM_SYSTEM_SHARED_SUPPORT" => fixed(
            usm::ACCESS
                | usm::ATOMIC_ACCESS
                | usm::CONCURRENT_ACCESS
                | usm::ATOMIC_CONCURRENT_ACCESS,
        ),

        "ATOMIC_64" => fixed(cfg!(target_has_atomic = "64")),
        "ATOMIC_MEMORY_ORDER_CAPABILITIES" | "ATOMIC_FENCE_ORDER_CAPABILITIES" => fixed(
            order::RELAXED | order::ACQUIRE | order::RELEASE | order::ACQ_REL | order::SEQ_CST,
        ),
        "ATOMIC_MEMORY_SCOPE_CAPABILITIES" | "ATOMIC_FENCE_SCOPE_CAPABILITIES" => fixed(
            scope::WORK_ITEM | scope::SUB_GROUP | scope::WORK_GROUP | scope::DEVICE | scope::SYSTEM,
        ),
        "COMPOSITE_DEVICE" => fixed(0_usize),
        "SUPPORTED_PARTITIONS" | "PARTITION_TYPE" | "COMPONENT_DEVICES" => fixed([0_u8; 0]),
        _ => lacking(query),
    }
}

const IEEE_754: u32 =
    fp::ROUND_TO_NEAREST | fp::ROUND_TO_ZERO | fp::ROUND_TO_INF | fp::INF_NAN | fp::DENORM;

/// The elements of this type in one vector register.
fn lanes(has: Instructions, element: &str) -> Option<u32> {
    let [narrow, wide, float] = has.vector_bytes;
    Some(match element {
        "CHAR" => narrow,
        "SHORT" => narrow / 2,
        "INT" => wide / 4,
        "LONG" | "LONG_LONG" => wide / 8,
        "HALF" if has.fp16 => float / 2,
        "HALF" => 0,
        "FLOAT" => float / 4,
        "DOUBLE" => float / 8,
        _ => return None,
    })
}
