//! The part of NVML that the shim calls.

use crate::shim::bindings::{constants, functions, status};
use std::ffi::c_char;
use ur_conform_expectations::ResultCode;

/// An `nvmlDevice_t`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct DeviceId(pub usize);

/// An `nvmlPciInfo_t`.
#[derive(Default)]
#[repr(C)]
pub struct PciInfo {
    legacy_address: [u8; 16],
    location: [u32; 3],
    /// The product's id in the upper half, and the vendor's in the lower.
    pub ids: u32,
    subsystem: u32,
    address: [u8; 32],
}

/// An `nvmlMemory_t`.
#[derive(Default)]
#[repr(C)]
pub struct MemoryInfo {
    total: u64,
    pub free: u64,
    used: u64,
}

functions! {
    /// NVIDIA's management library.
    Nvml in "libnvidia-ml.so.1" => Status;

    nvmlInit_v2();
    nvmlShutdown();
    nvmlSystemGetDriverVersion(*mut u8, u32);
    nvmlDeviceGetHandleByUUID(*const c_char, *mut DeviceId);
    nvmlDeviceGetDeviceHandleFromMigDeviceHandle(DeviceId, *mut DeviceId);
    nvmlDeviceGetPciInfo_v3(DeviceId, *mut PciInfo);
    nvmlDeviceGetMemoryInfo(DeviceId, *mut MemoryInfo);
    nvmlDeviceGetFanSpeed(DeviceId, *mut u32);
    nvmlDeviceGetPowerManagementLimitConstraints(DeviceId, *mut u32, *mut u32);
    // Its successor's name is missing from older drivers.
    nvmlDeviceGetCurrentClocksThrottleReasons(DeviceId, *mut u64);
}

status! {
    /// An `nvmlReturn_t`.
    Status {
        NVML_SUCCESS = 0,
        NVML_ERROR_UNINITIALIZED = 1,
        NVML_ERROR_NOT_SUPPORTED = 3,
        NVML_ERROR_NO_PERMISSION = 4,
        NVML_ERROR_FUNCTION_NOT_FOUND = 13,
        NVML_ERROR_GPU_IS_LOST = 15,
        NVML_ERROR_RESET_REQUIRED = 16,
    }
}

impl From<Status> for ResultCode {
    fn from(status: Status) -> Self {
        match status {
            NVML_ERROR_NOT_SUPPORTED | NVML_ERROR_NO_PERMISSION | NVML_ERROR_FUNCTION_NOT_FOUND => {
                Self::UNSUPPORTED_ENUMERATION
            }
            NVML_ERROR_UNINITIALIZED => Self::UNINITIALIZED,
            NVML_ERROR_GPU_IS_LOST => Self::DEVICE_LOST,
            NVML_ERROR_RESET_REQUIRED => Self::DEVICE_REQUIRES_RESET,
            _ => Self::UNKNOWN,
        }
    }
}

constants! {
    u64 {
        nvmlClocksEventReasonGpuIdle = 0x1,
        nvmlClocksEventReasonApplicationsClocksSetting = 0x2,
        nvmlClocksEventReasonSwPowerCap = 0x4,
        nvmlClocksEventReasonSwThermalSlowdown = 0x20,
        nvmlClocksThrottleReasonHwThermalSlowdown = 0x40,
        nvmlClocksThrottleReasonHwPowerBrakeSlowdown = 0x80,
    }
}
