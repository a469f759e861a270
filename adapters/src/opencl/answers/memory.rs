//! Memory, images, USM and atomics.

use super::translated;
use crate::opencl::device::ClDevice;
use crate::opencl::params::*;
use crate::opencl::sys::*;
use crate::shim::ur_values::{order, scope, usm};
use crate::shim::{Reply, UNSUPPORTED, derived, fixed, said};

const USM: &[(u64, u32)] = &[
    (CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL, usm::ACCESS),
    (CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL, usm::ATOMIC_ACCESS),
    (CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL, usm::CONCURRENT_ACCESS),
    (CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL, usm::ATOMIC_CONCURRENT_ACCESS),
];
/// OpenCL has one bit for acquire, release and both.
const ORDERS: &[(u64, u32)] = &[
    (CL_DEVICE_ATOMIC_ORDER_RELAXED, order::RELAXED),
    (CL_DEVICE_ATOMIC_ORDER_ACQ_REL, order::ACQUIRE | order::RELEASE | order::ACQ_REL),
    (CL_DEVICE_ATOMIC_ORDER_SEQ_CST, order::SEQ_CST),
];
/// OpenCL has no bit for sub-groups, and what is atomic in a work-group is so in any part of it.
const SCOPES: &[(u64, u32)] = &[
    (CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM, scope::WORK_ITEM),
    (CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP, scope::WORK_ITEM | scope::SUB_GROUP | scope::WORK_GROUP),
    (CL_DEVICE_ATOMIC_SCOPE_DEVICE, scope::DEVICE),
    (CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, scope::SYSTEM),
];

pub(super) fn answer(device: &ClDevice, query: &str) -> Reply {
    match query {
        "ADDRESS_BITS" => device.relay(CL_DEVICE_ADDRESS_BITS),
        "ENDIAN_LITTLE" => device.relay(CL_DEVICE_ENDIAN_LITTLE),
        "GLOBAL_MEM_SIZE" => device.relay(CL_DEVICE_GLOBAL_MEM_SIZE),
        "MAX_MEM_ALLOC_SIZE" => device.relay(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        "MEM_BASE_ADDR_ALIGN" => device.relay(CL_DEVICE_MEM_BASE_ADDR_ALIGN),
        "GLOBAL_MEM_CACHELINE_SIZE" => device.relay(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE),
        "GLOBAL_MEM_CACHE_SIZE" => device.relay(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
        "MAX_CONSTANT_BUFFER_SIZE" => device.relay(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
        "MAX_CONSTANT_ARGS" => device.relay(CL_DEVICE_MAX_CONSTANT_ARGS),
        "LOCAL_MEM_SIZE" => device.relay(CL_DEVICE_LOCAL_MEM_SIZE),
        "ERROR_CORRECTION_SUPPORT" => device.relay(CL_DEVICE_ERROR_CORRECTION_SUPPORT),
        "HOST_UNIFIED_MEMORY" => device.relay(CL_DEVICE_HOST_UNIFIED_MEMORY),
        // UR numbers these two enums as OpenCL does.
        "GLOBAL_MEM_CACHE_TYPE" => device.relay(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE),
        "LOCAL_MEM_TYPE" => device.relay(CL_DEVICE_LOCAL_MEM_TYPE),

        "IMAGE_SUPPORT" => device.relay(CL_DEVICE_IMAGE_SUPPORT),
        "MAX_READ_IMAGE_ARGS" => device.relay(CL_DEVICE_MAX_READ_IMAGE_ARGS),
        "MAX_WRITE_IMAGE_ARGS" => device.relay(CL_DEVICE_MAX_WRITE_IMAGE_ARGS),
        "MAX_READ_WRITE_IMAGE_ARGS" => device.relay_or(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 0_u32),
        "MAX_SAMPLERS" => device.relay(CL_DEVICE_MAX_SAMPLERS),
        "IMAGE2D_MAX_WIDTH" => device.relay(CL_DEVICE_IMAGE2D_MAX_WIDTH),
        "IMAGE2D_MAX_HEIGHT" => device.relay(CL_DEVICE_IMAGE2D_MAX_HEIGHT),
        "IMAGE3D_MAX_WIDTH" => device.relay(CL_DEVICE_IMAGE3D_MAX_WIDTH),
        "IMAGE3D_MAX_HEIGHT" => device.relay(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
        "IMAGE3D_MAX_DEPTH" => device.relay(CL_DEVICE_IMAGE3D_MAX_DEPTH),
        "IMAGE_MAX_BUFFER_SIZE" => device.relay(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE),
        "IMAGE_MAX_ARRAY_SIZE" => device.relay(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
        "IMAGE_SRGB" if device.uint(CL_DEVICE_IMAGE_SUPPORT)? == 0 => fixed(false),
        "IMAGE_SRGB" if device.has("cl_khr_srgb_image_writes")? => fixed(true),
        // A device may read sRGB without that extension, but only a context lists its formats.
        "IMAGE_SRGB" => UNSUPPORTED,

        "USM_HOST_SUPPORT" => device.translate(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, USM),
        "USM_DEVICE_SUPPORT" => device.translate(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, USM),
        "USM_SINGLE_SHARED_SUPPORT" => {
            device.translate(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, USM)
        }
        "USM_CROSS_SHARED_SUPPORT" => {
            device.translate(CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, USM)
        }
        "USM_SYSTEM_SHARED_SUPPORT" => {
            device.translate(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, USM)
        }

        "ATOMIC_64" => said(
            device.has("cl_khr_int64_base_atomics")?
                && device.has("cl_khr_int64_extended_atomics")?,
            CL_DEVICE_EXTENSIONS.source,
        ),
        "ATOMIC_MEMORY_ORDER_CAPABILITIES" => {
            atomics(device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, ORDERS)
        }
        "ATOMIC_MEMORY_SCOPE_CAPABILITIES" => {
            atomics(device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, SCOPES)
        }
        "ATOMIC_FENCE_ORDER_CAPABILITIES" => {
            atomics(device, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, ORDERS)
        }
        "ATOMIC_FENCE_SCOPE_CAPABILITIES" => {
            atomics(device, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, SCOPES)
        }

        _ => super::features::answer(device, query),
    }
}

/// Before 3.0 the version says it: 2.x has every order and scope, and 1.x the least that 3.0 allows.
fn atomics(device: &ClDevice, param: Param, bits: &[(u64, u32)]) -> Reply {
    const LEAST: u64 = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    match device.version()? {
        // Only some of the scopes have a bit of their own.
        (3.., _) if bits == SCOPES => derived(translated(device.ulong(param)?, bits), param.source),
        (3.., _) => device.translate(param, bits),
        (2, _) => derived(translated(u64::MAX, bits), CL_DEVICE_VERSION.source),
        _ if param == CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            fixed(translated(LEAST | CL_DEVICE_ATOMIC_ORDER_ACQ_REL, bits))
        }
        _ => fixed(translated(LEAST, bits)),
    }
}
