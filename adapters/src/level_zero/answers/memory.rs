//! The device's memory, caches and USM.

use super::{ELSEWHERE, ZeDevice, flags, said_if};
use crate::shim::ur_values::{cache_type, local_mem_type, usm};
use crate::shim::{Reply, derived, fixed, said};
use level_zero_sys::{
    ze_bandwidth_unit_t as Unit, ze_device_property_flags_t as Is,
    ze_memory_access_cap_flags_t as Access,
};
use ur_conform_expectations::{Release, ResultCode};

const TOTAL: &str = "zeDeviceGetMemoryProperties.totalSize";
const PHYSICAL: &str = "ze_device_memory_ext_properties_t.physicalSize";
const LINE: &str = "ze_device_cache_line_size_ext_t.cacheLineSize";
const BANDWIDTH: &str = "ze_device_memory_ext_properties_t.readBandwidth, writeBandwidth";

pub fn answer(device: &ZeDevice, query: &str) -> Reply {
    let memories = || device.memories().map(Vec::into_iter);
    let total =
        || Ok::<_, ResultCode>(memories()?.map(|it| it.totalSize).fold(0, u64::saturating_add));
    // UR has room for one cache, and the largest is the one in front of global memory.
    let cache =
        || device.caches().map(|all| all.iter().map(|it| it.cacheSize as u64).max().unwrap_or(0));
    let local = || device.compute().map(|it| u64::from(it.maxSharedLocalMemory));
    macro_rules! access {
        ($field:ident) => {
            said(
                capabilities(device.access()?.$field),
                concat!("zeDeviceGetMemoryAccessProperties.", stringify!($field)),
            )
        };
    }
    match query {
        // A driver may keep some of the physical memory back. An adapter may give either size.
        "GLOBAL_MEM_SIZE" => Ok(said(total()?, TOTAL)?.or(device.physical_size(), PHYSICAL)),
        "GLOBAL_MEM_FREE" => match device.sysman().and_then(|sysman| sysman.free_memory()) {
            // Sysman also counts what the driver keeps back from applications.
            Some(free) => said(free.min(total()?), "zesMemoryGetState.free"),
            None => said_if(
                device.usable()?.map(|it| it.currUsableMemSize),
                "ze_device_usablemem_size_ext_properties_t.currUsableMemSize",
            ),
        },
        "MAX_MEM_ALLOC_SIZE" => {
            let limit = device.properties()?.maxMemAllocSize;
            let answer = said(limit, "zeDeviceGetProperties.maxMemAllocSize")?;
            // This tells UR to allocate past the driver's limit, up to all of the memory.
            let relaxed = std::env::var("UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS");
            Ok(match relaxed.is_ok_and(|value| value.trim() != "0") {
                true => answer.or([total()?], TOTAL).or(device.physical_size(), PHYSICAL),
                false => answer,
            })
        }
        "MEMORY_CLOCK_RATE" => said_if(
            memories()?.map(|it| it.maxClockRate).max(),
            "zeDeviceGetMemoryProperties.maxClockRate",
        ),
        "MEMORY_BUS_WIDTH" => said_if(
            memories()?.map(|it| it.maxBusWidth).max(),
            "zeDeviceGetMemoryProperties.maxBusWidth",
        ),
        "MAX_MEMORY_BANDWIDTH" if device.driver.numbers.release < Release(2025, 2) => {
            said_if(bandwidth(device)?.and_then(|wide| u32::try_from(wide).ok()), BANDWIDTH)
        }
        "MAX_MEMORY_BANDWIDTH" => said_if(bandwidth(device)?, BANDWIDTH),
        "ERROR_CORRECTION_SUPPORT" => said(device.is(Is::ECC)?, "zeDeviceGetProperties.flags"),
        "HOST_UNIFIED_MEMORY" => derived(device.is(Is::INTEGRATED)?, "zeDeviceGetProperties.flags"),

        "GLOBAL_MEM_CACHE_SIZE" => said(cache()?, "zeDeviceGetCacheProperties.cacheSize"),
        "GLOBAL_MEM_CACHE_TYPE" => {
            fixed(if cache()? == 0 { cache_type::NONE } else { cache_type::READ_WRITE_CACHE })
        }
        "GLOBAL_MEM_CACHELINE_SIZE" => match &cache_lines(device)?[..] {
            [others @ .., largest] => Ok(said(largest, LINE)?.or(others, LINE)),
            // The query is mandatory, and this is what Intel's OpenCL driver says of its GPUs.
            [] => fixed(64_u32),
        },
        "LOCAL_MEM_SIZE" => said(local()?, "zeDeviceGetComputeProperties.maxSharedLocalMemory"),
        "LOCAL_MEM_TYPE" => {
            fixed(if local()? == 0 { local_mem_type::NONE } else { local_mem_type::LOCAL })
        }
        // Level Zero has no constant memory as such: any allocation may be passed as constant,
        // and such an argument costs one pointer.
        "MAX_CONSTANT_BUFFER_SIZE" => fixed(device.properties()?.maxMemAllocSize),
        "MAX_CONSTANT_ARGS" => fixed(device.module()?.maxArgumentsSize / 8),
        // Its SPIR-V environment has 64-bit pointers, the host's byte order, and vectors of up to
        // sixteen 64-bit elements.
        "ADDRESS_BITS" => fixed(64_u32),
        "ENDIAN_LITTLE" => fixed(cfg!(target_endian = "little")),
        "MEM_BASE_ADDR_ALIGN" => fixed(16 * 64_u32),

        "USM_HOST_SUPPORT" => access!(hostAllocCapabilities),
        "USM_DEVICE_SUPPORT" => access!(deviceAllocCapabilities),
        "USM_SINGLE_SHARED_SUPPORT" => access!(sharedSingleDeviceAllocCapabilities),
        "USM_CROSS_SHARED_SUPPORT" => access!(sharedCrossDeviceAllocCapabilities),
        "USM_SYSTEM_SHARED_SUPPORT" => access!(sharedSystemAllocCapabilities),
        "VIRTUAL_MEMORY_SUPPORT" => match device.page_size() {
            Err(ResultCode::UNSUPPORTED_FEATURE) => said(false, "zeVirtualMemQueryPageSize"),
            size => said(size? != 0, "zeVirtualMemQueryPageSize"),
        },
        _ => ELSEWHERE,
    }
}

fn capabilities(theirs: Access) -> u32 {
    let pairs = [
        (Access::RW.0, usm::ACCESS),
        (Access::ATOMIC.0, usm::ATOMIC_ACCESS),
        (Access::CONCURRENT.0, usm::CONCURRENT_ACCESS),
        (Access::CONCURRENT_ATOMIC.0, usm::ATOMIC_CONCURRENT_ACCESS),
    ];
    flags(theirs.0, &pairs)
}

/// The line of each cache that tells it, from the smallest cache to the largest.
fn cache_lines(device: &ZeDevice) -> Result<Vec<u32>, ResultCode> {
    let mut caches: Vec<_> = device.cache_lines()?.into_iter().flatten().collect();
    caches.sort_by_key(|(cache, _)| cache.cacheSize);
    let lines = caches.iter().filter_map(|(_, line)| u32::try_from(line.cacheLineSize).ok());
    Ok(lines.filter(|&size| size != 0).collect())
}

/// Bytes a second, of the fastest memory in its faster direction.
fn bandwidth(device: &ZeDevice) -> Result<Option<u64>, ResultCode> {
    let each = device.bandwidths()?.into_iter().flatten().filter_map(|(memory, more)| {
        let ticks_a_second = match more.bandwidthUnit {
            Unit::BYTES_PER_NANOSEC => 1_000_000_000,
            Unit::BYTES_PER_CLOCK => u64::from(memory.maxClockRate) * 1_000_000,
            _ => return None,
        };
        u64::from(more.readBandwidth.max(more.writeBandwidth)).checked_mul(ticks_a_second)
    });
    Ok(each.max().filter(|&bandwidth| bandwidth != 0))
}
