//! Memory, USM and atomics.

use super::CAPABILITY;
use crate::cuda::attributes::*;
use crate::cuda::device::CudaDevice;
use crate::shim::bindings::flags;
use crate::shim::ur_values::{cache_type, local_mem_type, order, scope, usm};
use crate::shim::{Reply, UNSUPPORTED, derived, fixed, said};
use ur_conform_expectations::Release;

const ORDERED: u32 = order::ACQUIRE | order::RELEASE | order::ACQ_REL | order::SEQ_CST;
const ON_DEVICE: u32 = scope::WORK_ITEM | scope::SUB_GROUP | scope::WORK_GROUP | scope::DEVICE;
const ALONE: u32 = usm::ACCESS | usm::ATOMIC_ACCESS;
const CONCURRENT: u32 = usm::CONCURRENT_ACCESS | usm::ATOMIC_CONCURRENT_ACCESS;

pub(super) fn answer(device: &CudaDevice, query: &str) -> Reply {
    // Atomics that are coherent with other processors came with Pascal.
    let system_atomics = || device.capability().map(|capability| capability >= (6, 0));
    match query {
        "ADDRESS_BITS" => fixed(usize::BITS),
        "ENDIAN_LITTLE" => fixed(true),
        // CUDA sets one allocation no limit of its own.
        "GLOBAL_MEM_SIZE" | "MAX_MEM_ALLOC_SIZE" => {
            said(device.total_memory()?, "cuDeviceTotalMem")
        }
        "GLOBAL_MEM_FREE" => {
            said(device.monitor()?.free_memory()?, "nvmlDeviceGetMemoryInfo(free)")
        }
        // In bits. A buffer at the textures' alignment can be put to any use.
        "MEM_BASE_ADDR_ALIGN" => {
            derived(device.get(TEXTURE_ALIGNMENT)?.saturating_mul(8), TEXTURE_ALIGNMENT.source)
        }
        "GLOBAL_MEM_CACHE_TYPE" => derived(
            if device.has(L2_CACHE_SIZE)? {
                cache_type::READ_WRITE_CACHE
            } else {
                cache_type::NONE
            },
            L2_CACHE_SIZE.source,
        ),
        "GLOBAL_MEM_CACHE_SIZE" => device.as_u64(L2_CACHE_SIZE),
        "GLOBAL_MEM_CACHELINE_SIZE" => fixed(128_u32),
        "MAX_CONSTANT_BUFFER_SIZE" => device.as_u64(TOTAL_CONSTANT_MEMORY),
        // CUDA has no such limit, so this is the least that OpenCL allows.
        "MAX_CONSTANT_ARGS" => fixed(8_u32),
        "LOCAL_MEM_TYPE" => fixed(local_mem_type::LOCAL),
        "LOCAL_MEM_SIZE" => device.as_u64(MAX_SHARED_MEMORY_PER_BLOCK),
        "ERROR_CORRECTION_SUPPORT" => device.as_bool(ECC_ENABLED),
        "HOST_UNIFIED_MEMORY" => device.implied_by(INTEGRATED),
        "MEMORY_CLOCK_RATE" => device.as_megahertz(MEMORY_CLOCK_RATE),
        "MEMORY_BUS_WIDTH" => device.as_u32(GLOBAL_MEMORY_BUS_WIDTH),
        "MAX_MEMORY_BANDWIDTH" => bandwidth(device),
        "VIRTUAL_MEMORY_SUPPORT" => device.as_bool(VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED),

        "USM_HOST_SUPPORT" => host_memory(
            device,
            CAN_MAP_HOST_MEMORY,
            "cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, _HOST_NATIVE_ATOMIC_SUPPORTED)",
        ),
        "USM_SYSTEM_SHARED_SUPPORT" => host_memory(
            device,
            PAGEABLE_MEMORY_ACCESS,
            "cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, _HOST_NATIVE_ATOMIC_SUPPORTED)",
        ),
        "USM_DEVICE_SUPPORT" => {
            let unified = device.has(UNIFIED_ADDRESSING)?;
            let concurrent = unified && system_atomics()?;
            derived(flags([(unified, ALONE), (concurrent, CONCURRENT)]), UNIFIED_ADDRESSING.source)
        }
        "USM_SINGLE_SHARED_SUPPORT" | "USM_CROSS_SHARED_SUPPORT" => {
            let managed = device.has(MANAGED_MEMORY)?;
            let concurrent = managed && device.has(CONCURRENT_MANAGED_ACCESS)?;
            derived(
                flags([(managed, ALONE), (concurrent, CONCURRENT)]),
                "cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, _CONCURRENT_MANAGED_ACCESS)",
            )
        }
        "ASYNC_USM_ALLOCATIONS_SUPPORT_EXP" => device.implied_by(MEMORY_POOLS_SUPPORTED),
        "USM_HOST_ALLOC_REGISTER_SUPPORT_EXP" => device.as_bool(HOST_REGISTER_SUPPORTED),

        "ATOMIC_64" => device.since(3, 5),
        "ATOMIC_MEMORY_SCOPE_CAPABILITIES" => {
            derived(ON_DEVICE | flags([(system_atomics()?, scope::SYSTEM)]), CAPABILITY)
        }
        "ATOMIC_FENCE_SCOPE_CAPABILITIES" => derived(
            ON_DEVICE | flags([(device.capability()? >= (2, 0), scope::SYSTEM)]),
            CAPABILITY,
        ),
        "ATOMIC_MEMORY_ORDER_CAPABILITIES" | "ATOMIC_FENCE_ORDER_CAPABILITIES"
            if device.capability()? >= (7, 0) =>
        {
            derived(order::RELAXED | ORDERED, CAPABILITY)
        }
        // Before Volta, PTX has plain atomics and fences, from which an adapter may build more.
        "ATOMIC_MEMORY_ORDER_CAPABILITIES" => fixed(order::RELAXED),
        "ATOMIC_FENCE_ORDER_CAPABILITIES" => fixed(order::RELAXED | (ORDERED & !order::SEQ_CST)),

        _ => super::images::answer(device, query),
    }
}

/// Access to the host's memory. The device's atomics there are atomic for the host too only if
/// the link between them carries atomics, which PCIe does not.
fn host_memory(device: &CudaDevice, reachable: Attribute, source: &'static str) -> Reply {
    let reachable = device.has(UNIFIED_ADDRESSING)? && device.has(reachable)?;
    let coherent = reachable && device.has(HOST_NATIVE_ATOMIC_SUPPORTED)?;
    derived(flags([(reachable, ALONE | usm::CONCURRENT_ACCESS), (coherent, CONCURRENT)]), source)
}

/// The peak: the bus's width, twice in each cycle.
fn bandwidth(device: &CudaDevice) -> Reply {
    const SOURCE: &str =
        "cuDeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, _GLOBAL_MEMORY_BUS_WIDTH)";
    let hertz = u64::from(device.get(MEMORY_CLOCK_RATE)?) * 1000;
    let bytes = hertz.saturating_mul(2 * u64::from(device.get(GLOBAL_MEMORY_BUS_WIDTH)?)) / 8;
    match bytes {
        0 => UNSUPPORTED,
        _ if device.release >= Release(2025, 2) => derived(bytes, SOURCE),
        _ => u32::try_from(bytes).map_or(UNSUPPORTED, |bytes| derived(bytes, SOURCE)),
    }
}
