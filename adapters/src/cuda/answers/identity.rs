//! What the platform and the device are, and the state of the board.

use crate::cuda::attributes::*;
use crate::cuda::device::CudaDevice;
use crate::cuda::sys::CU_COMPUTEMODE_PROHIBITED;
use crate::shim::ur_values::{backend, device_type};
use crate::shim::{Reply, Signed, derived, fixed, said};
use ur_conform_expectations::ResultCode;

const VENDOR: &str = "NVIDIA Corporation";
const VENDOR_ID: u32 = 0x10de;
const LIMITS: &str = "nvmlDeviceGetPowerManagementLimitConstraints";

pub(in crate::cuda) fn answer(device: &CudaDevice, query: &str) -> Reply {
    match query {
        "PLATFORM_INFO_NAME" => fixed("NVIDIA CUDA"),
        "PLATFORM_INFO_VENDOR_NAME" | "VENDOR" => fixed(VENDOR),
        "PLATFORM_INFO_VERSION" => fixed(format!("CUDA {}", dotted(device.cuda_version()?))),
        "PLATFORM_INFO_EXTENSIONS" | "EXTENSIONS" => fixed(""),
        "PLATFORM_INFO_PROFILE" | "PROFILE" => fixed("FULL_PROFILE"),
        "PLATFORM_INFO_BACKEND" => fixed(backend::CUDA),

        // Every device that this driver lists is a GPU of NVIDIA's.
        "TYPE" => derived(device_type::GPU, "cuDeviceGet"),
        "VENDOR_ID" => derived(VENDOR_ID, "cuDeviceGet"),
        "NAME" => said(device.name()?, "cuDeviceGetName"),
        "UUID" => said(device.uuid()?, "cuDeviceGetUuid"),
        "PCI_ADDRESS" => said(device.pci_address()?, "cuDeviceGetPCIBusId"),
        "DEVICE_ID" => said(device.monitor()?.product_id()?, "nvmlDeviceGetPciInfo(pciDeviceId)"),
        // CUDA has several versions, and which of them each query tells is the shim's choice.
        "VERSION" => fixed(dotted(device.capability()?)),
        "BACKEND_RUNTIME_VERSION" => fixed(dotted(device.cuda_version()?)),
        "DRIVER_VERSION" => match device.monitor().and_then(|monitor| monitor.driver_version()) {
            Ok(version) => fixed(version),
            Err(_) => fixed(dotted(device.cuda_version()?)),
        },
        "AVAILABLE" => {
            derived(device.get(COMPUTE_MODE)? != CU_COMPUTEMODE_PROHIBITED, COMPUTE_MODE.source)
        }
        "IS_INTEGRATED_GPU" => device.as_bool(INTEGRATED),

        // An administrator may split a GPU with MIG, and each part is then a device of its own.
        "SUPPORTED_PARTITIONS" | "PARTITION_TYPE" => fixed([0_u32; 0]),
        "PARTITION_MAX_SUB_DEVICES" | "PARTITION_AFFINITY_DOMAIN" => fixed(0_u32),
        "BUILD_ON_SUBDEVICE" => fixed(false),

        "FAN_SPEED" => said(signed(device.monitor()?.fan_speed()?)?, "nvmlDeviceGetFanSpeed"),
        "MIN_POWER_LIMIT" => said(signed(device.monitor()?.power_limits()?[0])?, LIMITS),
        "MAX_POWER_LIMIT" => said(signed(device.monitor()?.power_limits()?[1])?, LIMITS),
        "CURRENT_CLOCK_THROTTLE_REASONS" => {
            said(device.monitor()?.throttle_reasons()?, "nvmlDeviceGetCurrentClocksThrottleReasons")
        }

        _ => super::compute::answer(device, query),
    }
}

fn dotted<T: std::fmt::Display>((major, minor): (T, T)) -> String {
    format!("{major}.{minor}")
}

fn signed(value: u32) -> Result<Signed, ResultCode> {
    value.try_into().map(Signed).map_err(|_| ResultCode::INVALID_SIZE)
}
