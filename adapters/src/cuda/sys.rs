//! The part of the CUDA driver API that the shim calls. None of it needs a context.

use crate::shim::bindings::{constants, functions, status};
use ur_conform_expectations::ResultCode;

/// A `CUdevice`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct DeviceId(pub i32);

functions! {
    /// The driver, from CUDA 11.4 on.
    Cuda in "libcuda.so.1" => Status;

    cuInit(u32);
    cuDriverGetVersion(*mut i32);
    cuDeviceGetCount(*mut i32);
    cuDeviceGet(*mut DeviceId, i32);
    cuDeviceGetAttribute(*mut i32, i32, DeviceId);
    cuDeviceGetName(*mut u8, i32, DeviceId);
    cuDeviceGetPCIBusId(*mut u8, i32, DeviceId);
    cuDeviceGetUuid_v2(*mut [u8; 16], DeviceId);
    cuDeviceTotalMem_v2(*mut usize, DeviceId);
}

status! {
    /// A `CUresult`.
    Status {
        CUDA_SUCCESS = 0,
        CUDA_ERROR_INVALID_VALUE = 1,
        CUDA_ERROR_OUT_OF_MEMORY = 2,
        CUDA_ERROR_NOT_INITIALIZED = 3,
        CUDA_ERROR_DEINITIALIZED = 4,
        CUDA_ERROR_STUB_LIBRARY = 34,
        CUDA_ERROR_DEVICE_UNAVAILABLE = 46,
        CUDA_ERROR_NO_DEVICE = 100,
        CUDA_ERROR_INVALID_DEVICE = 101,
        CUDA_ERROR_OPERATING_SYSTEM = 304,
        CUDA_ERROR_SYSTEM_NOT_READY = 802,
        CUDA_ERROR_SYSTEM_DRIVER_MISMATCH = 803,
        CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE = 804,
        CUDA_ERROR_UNKNOWN = 999,
    }
}

impl From<Status> for ResultCode {
    fn from(status: Status) -> Self {
        match status {
            CUDA_ERROR_INVALID_VALUE => Self::INVALID_VALUE,
            CUDA_ERROR_OUT_OF_MEMORY => Self::OUT_OF_RESOURCES,
            CUDA_ERROR_NOT_INITIALIZED | CUDA_ERROR_DEINITIALIZED => Self::UNINITIALIZED,
            CUDA_ERROR_DEVICE_UNAVAILABLE => Self::DEVICE_NOT_AVAILABLE,
            CUDA_ERROR_INVALID_DEVICE => Self::INVALID_DEVICE,
            _ => Self::UNKNOWN,
        }
    }
}

constants! {
    u32 {
        CU_COMPUTEMODE_PROHIBITED = 2,
    }
}
