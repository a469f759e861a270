//! What the platform and the device are, and how the device is built and split.

use super::{narrow, translated};
use crate::opencl::device::ClDevice;
use crate::opencl::params::*;
use crate::opencl::sys::*;
use crate::shim::ur_values::{affinity, backend, device_type, partition};
use crate::shim::{Reply, UNSUPPORTED, derived, fixed, said};
use ur_conform_expectations::{Release, ResultCode};

const DOMAINS: &[(u64, u32)] = &[
    (CL_DEVICE_AFFINITY_DOMAIN_NUMA, affinity::NUMA),
    (CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, affinity::L4_CACHE),
    (CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, affinity::L3_CACHE),
    (CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, affinity::L2_CACHE),
    (CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, affinity::L1_CACHE),
    (CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE, affinity::NEXT_PARTITIONABLE),
];

pub(in crate::opencl) fn answer(device: &ClDevice, query: &str) -> Reply {
    macro_rules! platform {
        ($name:ident) => {
            said(
                device.platform_text($name)?,
                concat!("clGetPlatformInfo(", stringify!($name), ")"),
            )
        };
    }
    match query {
        "PLATFORM_INFO_NAME" => platform!(CL_PLATFORM_NAME),
        "PLATFORM_INFO_VENDOR_NAME" => platform!(CL_PLATFORM_VENDOR),
        "PLATFORM_INFO_VERSION" => platform!(CL_PLATFORM_VERSION),
        "PLATFORM_INFO_EXTENSIONS" => platform!(CL_PLATFORM_EXTENSIONS),
        "PLATFORM_INFO_PROFILE" => platform!(CL_PLATFORM_PROFILE),
        "PLATFORM_INFO_BACKEND" => fixed(backend::OPENCL),

        "TYPE" => kind(device),
        "NAME" => device.relay(CL_DEVICE_NAME),
        "VENDOR" => device.relay(CL_DEVICE_VENDOR),
        "VENDOR_ID" => device.relay(CL_DEVICE_VENDOR_ID),
        "DEVICE_ID" => of_intel_gpu(device, CL_DEVICE_ID_INTEL),
        "IP_VERSION" => device.relay(CL_DEVICE_IP_VERSION_INTEL),
        "DRIVER_VERSION" => device.relay(CL_DRIVER_VERSION),
        "PROFILE" => device.relay(CL_DEVICE_PROFILE),
        "VERSION" => device.relay(CL_DEVICE_VERSION),
        "BACKEND_RUNTIME_VERSION" => {
            let (major, minor) = device.version()?;
            said(format!("{major}.{minor}"), CL_DEVICE_VERSION.source)
        }
        "EXTENSIONS" => device.relay(CL_DEVICE_EXTENSIONS),
        "AVAILABLE" => device.relay(CL_DEVICE_AVAILABLE),
        "UUID" => device.relay(CL_DEVICE_UUID_KHR),
        "LUID" if device.has_luid()? => device.relay(CL_DEVICE_LUID_KHR),
        "NODE_MASK" if device.has_luid()? => device.relay(CL_DEVICE_NODE_MASK_KHR),
        "PCI_ADDRESS" => pci_address(device),
        "IS_INTEGRATED_GPU" if !device.is_gpu()? => said(false, CL_DEVICE_TYPE.source),
        "IS_INTEGRATED_GPU" => derived(
            device.relay(CL_DEVICE_HOST_UNIFIED_MEMORY)?.bytes,
            CL_DEVICE_HOST_UNIFIED_MEMORY.source,
        ),

        "ESIMD_SUPPORT" => fixed(is_intel_gpu(device)?),
        // Intel's GPU driver counts each EU as a compute unit.
        "GPU_EU_COUNT" => of_intel_gpu(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        "GPU_EU_SLICES" => of_intel_gpu(device, CL_DEVICE_NUM_SLICES_INTEL),
        "GPU_SUBSLICES_PER_SLICE" => of_intel_gpu(device, CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL),
        "GPU_EU_COUNT_PER_SUBSLICE" | "EUS_PER_XE_CORE" => {
            of_intel_gpu(device, CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL)
        }
        "GPU_HW_THREADS_PER_EU" => of_intel_gpu(device, CL_DEVICE_NUM_THREADS_PER_EU_INTEL),
        "NUM_COMPUTE_UNITS" if is_intel_gpu(device)? => xe_cores(device),
        "NUM_COMPUTE_UNITS" => device.relay(CL_DEVICE_MAX_COMPUTE_UNITS),

        "SUPPORTED_PARTITIONS" => partitions(device, CL_DEVICE_PARTITION_PROPERTIES, schemes),
        "PARTITION_TYPE" => partitions(device, CL_DEVICE_PARTITION_TYPE, records),
        "PARTITION_MAX_SUB_DEVICES" => device.relay_or(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0_u32),
        "PARTITION_AFFINITY_DOMAIN" => {
            device.translate(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, DOMAINS)
        }
        // A program that is built for a device serves its sub-devices too.
        "BUILD_ON_SUBDEVICE" => fixed(false),

        _ => super::compute::answer(device, query),
    }
}

fn kind(device: &ClDevice) -> Reply {
    let bits = device.ulong(CL_DEVICE_TYPE)?;
    let is = |kind| bits & kind != 0;
    if is(CL_DEVICE_TYPE_GPU) {
        said(device_type::GPU, CL_DEVICE_TYPE.source)
    } else if is(CL_DEVICE_TYPE_CPU) {
        said(device_type::CPU, CL_DEVICE_TYPE.source)
    } else if is(CL_DEVICE_TYPE_CUSTOM) && device.release >= Release(2026, 0) {
        said(device_type::CUSTOM, CL_DEVICE_TYPE.source)
    } else if is(CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM) {
        // UR has no type for an accelerator as such, and this is the nearest.
        fixed(device_type::FPGA)
    } else {
        derived(device_type::DEFAULT, CL_DEVICE_TYPE.source)
    }
}

fn is_intel_gpu(device: &ClDevice) -> Result<bool, ResultCode> {
    Ok(device.offers(CL_DEVICE_ID_INTEL)? && device.is_gpu()?)
}

/// Intel's CPU driver has these parameters too, and means sockets and cores by them.
fn of_intel_gpu(device: &ClDevice, param: Param) -> Reply {
    if is_intel_gpu(device)? { device.relay(param) } else { UNSUPPORTED }
}

/// Intel's own compute unit is the Xe core, which OpenCL calls a sub-slice.
fn xe_cores(device: &ClDevice) -> Reply {
    let slices = device.uint(CL_DEVICE_NUM_SLICES_INTEL)?;
    match slices.saturating_mul(device.uint(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL)?) {
        0 => UNSUPPORTED,
        cores => said(
            cores,
            "clGetDeviceInfo(CL_DEVICE_NUM_SLICES_INTEL * CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL)",
        ),
    }
}

fn pci_address(device: &ClDevice) -> Reply {
    if !device.offers(CL_DEVICE_PCI_BUS_INFO_KHR)? {
        return UNSUPPORTED;
    }
    let bytes = device.bytes(CL_DEVICE_PCI_BUS_INFO_KHR)?;
    let [domain, bus, slot, function] =
        std::array::from_fn(|field| u32::from_ne_bytes(bytes.as_chunks().0[field]));
    said(
        format!("{domain:04x}:{bus:02x}:{slot:02x}.{function:x}"),
        CL_DEVICE_PCI_BUS_INFO_KHR.source,
    )
}

fn partitions(device: &ClDevice, param: Param, convert: fn(&[usize]) -> Vec<u32>) -> Reply {
    if device.offers(param)? {
        said(convert(&device.sizes(param)?), param.source)
    } else {
        fixed([0_u32; 0])
    }
}

/// The schemes that UR has a name for. OpenCL says "none" with a 0.
fn schemes(properties: &[usize]) -> Vec<u32> {
    let scheme = |property: &usize| match *property {
        CL_DEVICE_PARTITION_EQUALLY => Some(partition::EQUALLY),
        CL_DEVICE_PARTITION_BY_COUNTS => Some(partition::BY_COUNTS),
        CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN => Some(partition::BY_AFFINITY_DOMAIN),
        _ => None,
    };
    properties.iter().filter_map(scheme).collect()
}

/// A property list as `ur_device_partition_property_t`s, each a scheme and one value.
fn records(properties: &[usize]) -> Vec<u32> {
    match properties {
        [CL_DEVICE_PARTITION_EQUALLY, units, ..] => vec![partition::EQUALLY, narrow(*units)],
        [CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain, ..] => {
            vec![partition::BY_AFFINITY_DOMAIN, translated(*domain as u64, DOMAINS)]
        }
        [CL_DEVICE_PARTITION_BY_COUNTS, counts @ ..] => (counts.iter())
            .take_while(|units| **units != 0)
            .flat_map(|units| [partition::BY_COUNTS, narrow(*units)])
            .collect(),
        _ => Vec::new(),
    }
}
