//! The part of the OpenCL API that the shim calls. The device's parameters are in `params`.

use crate::shim::bindings::{constants, functions, status};
use std::ffi::c_void;
use ur_conform_expectations::ResultCode;

/// A `cl_platform_id`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct PlatformId(pub usize);

/// A `cl_device_id`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct DeviceId(pub usize);

functions! {
    /// The ICD loader, which passes each call to the driver that made the handle.
    OpenCl in "libOpenCL.so.1" => Status;

    clGetPlatformIDs(u32, *mut PlatformId, *mut u32);
    clGetPlatformInfo(PlatformId, u32, usize, *mut c_void, *mut usize);
    clGetDeviceIDs(PlatformId, u64, u32, *mut DeviceId, *mut u32);
    clGetDeviceInfo(DeviceId, u32, usize, *mut c_void, *mut usize);
    clCreateSubDevices(DeviceId, *const usize, u32, *mut DeviceId, *mut u32);
    clReleaseDevice(DeviceId);
}

status! {
    /// The `cl_int` that a call returns.
    Status {
        CL_SUCCESS = 0,
        CL_DEVICE_NOT_FOUND = -1,
        CL_OUT_OF_RESOURCES = -5,
        CL_OUT_OF_HOST_MEMORY = -6,
        CL_DEVICE_PARTITION_FAILED = -18,
        CL_INVALID_DEVICE_PARTITION_COUNT = -68,
        CL_INVALID_VALUE = -30,
        CL_INVALID_DEVICE_TYPE = -31,
        CL_INVALID_PLATFORM = -32,
        CL_INVALID_DEVICE = -33,
        CL_INVALID_OPERATION = -59,
        CL_PLATFORM_NOT_FOUND_KHR = -1001,
    }
}

impl From<Status> for ResultCode {
    fn from(status: Status) -> Self {
        match status {
            CL_OUT_OF_RESOURCES => Self::OUT_OF_RESOURCES,
            CL_OUT_OF_HOST_MEMORY => Self::OUT_OF_HOST_MEMORY,
            CL_INVALID_VALUE => Self::INVALID_VALUE,
            CL_INVALID_PLATFORM => Self::INVALID_PLATFORM,
            CL_INVALID_DEVICE => Self::INVALID_DEVICE,
            CL_INVALID_OPERATION => Self::INVALID_OPERATION,
            _ => Self::UNKNOWN,
        }
    }
}

constants! {
    u32 {
        CL_PLATFORM_PROFILE = 0x0900,
        CL_PLATFORM_VERSION = 0x0901,
        CL_PLATFORM_NAME = 0x0902,
        CL_PLATFORM_VENDOR = 0x0903,
        CL_PLATFORM_EXTENSIONS = 0x0904,
    }
    usize {
        CL_DEVICE_PARTITION_EQUALLY = 0x1086,
        CL_DEVICE_PARTITION_BY_COUNTS = 0x1087,
        CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN = 0x1088,
    }
    u64 {
        CL_DEVICE_TYPE_CPU = 1 << 1,
        CL_DEVICE_TYPE_GPU = 1 << 2,
        CL_DEVICE_TYPE_ACCELERATOR = 1 << 3,
        CL_DEVICE_TYPE_CUSTOM = 1 << 4,
        CL_DEVICE_TYPE_ALL = 0xffff_ffff,

        CL_FP_DENORM = 1 << 0,
        CL_FP_INF_NAN = 1 << 1,
        CL_FP_ROUND_TO_NEAREST = 1 << 2,
        CL_FP_ROUND_TO_ZERO = 1 << 3,
        CL_FP_ROUND_TO_INF = 1 << 4,
        CL_FP_FMA = 1 << 5,
        CL_FP_SOFT_FLOAT = 1 << 6,
        CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7,

        CL_EXEC_KERNEL = 1 << 0,
        CL_EXEC_NATIVE_KERNEL = 1 << 1,

        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0,
        CL_QUEUE_PROFILING_ENABLE = 1 << 1,
        CL_QUEUE_ON_DEVICE = 1 << 2,
        CL_QUEUE_ON_DEVICE_DEFAULT = 1 << 3,

        CL_DEVICE_AFFINITY_DOMAIN_NUMA = 1 << 0,
        CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE = 1 << 1,
        CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE = 1 << 2,
        CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE = 1 << 3,
        CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE = 1 << 4,
        CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE = 1 << 5,

        CL_DEVICE_ATOMIC_ORDER_RELAXED = 1 << 0,
        CL_DEVICE_ATOMIC_ORDER_ACQ_REL = 1 << 1,
        CL_DEVICE_ATOMIC_ORDER_SEQ_CST = 1 << 2,
        CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM = 1 << 3,
        CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP = 1 << 4,
        CL_DEVICE_ATOMIC_SCOPE_DEVICE = 1 << 5,
        CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES = 1 << 6,

        CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL = 1 << 0,
        CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL = 1 << 1,
        CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL = 1 << 2,
        CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL = 1 << 3,

        CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR = 1 << 0,
        CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR = 1 << 1,
        CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR = 1 << 2,
        CL_MUTABLE_DISPATCH_ARGUMENTS_KHR = 1 << 3,

        CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR = 1 << 0,
        CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR = 1 << 1,
        CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR = 1 << 2,
    }
}
