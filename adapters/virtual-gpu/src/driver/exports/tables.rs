//! The tables through which the loader finds each function.

use super::{Code, commands::*, devices::*, kernels::*, objects::*};
use crate::Profile;
use level_zero_sys::ze_api_version_t;
use std::ffi::CStr;

/// Exports the getter of each table. A row is a position in the table, the function there, and
/// the minor version of the API that added it. The loader's table ends where its version does, and
/// the loader refuses a call whose place is left empty.
macro_rules! tables {
    ($($getter:ident { $($position:literal: $function:ident $(since $minor:literal)?,)* })*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $getter(version: ze_api_version_t, table: *mut *const ()) -> Code {
            $(if version >= ze_api_version_t::new(1, 0 $(+ $minor)?) {
                // SAFETY: the table of that version has this position.
                unsafe { table.add($position).write($function as *const ()) };
            })*
            Code::SUCCESS
        }
    )*};
}

tables! {
    zeGetGlobalProcAddrTable {
        0: zeInit,
        1: zeInitDrivers since 10,
    }
    zeGetDriverProcAddrTable {
        0: zeDriverGet,
        1: zeDriverGetApiVersion,
        2: zeDriverGetProperties,
        3: zeDriverGetIpcProperties,
        4: zeDriverGetExtensionProperties,
        5: zeDriverGetExtensionFunctionAddress since 1,
        6: zeDriverGetLastErrorDescription since 6,
    }
    zeGetDeviceProcAddrTable {
        0: zeDeviceGet,
        1: zeDeviceGetSubDevices,
        2: zeDeviceGetProperties,
        3: zeDeviceGetComputeProperties,
        4: zeDeviceGetModuleProperties,
        5: zeDeviceGetCommandQueueGroupProperties,
        6: zeDeviceGetMemoryProperties,
        7: zeDeviceGetMemoryAccessProperties,
        8: zeDeviceGetCacheProperties,
        9: zeDeviceGetImageProperties,
        10: zeDeviceGetExternalMemoryProperties,
        11: zeDeviceGetP2PProperties,
        12: zeDeviceCanAccessPeer,
        13: zeDeviceGetStatus,
        14: zeDeviceGetGlobalTimestamps since 1,
        17: zeDevicePciGetPropertiesExt since 3,
        18: zeDeviceGetRootDevice since 7,
        22: zeDeviceSynchronize since 14,
    }
    zeGetContextProcAddrTable {
        0: zeContextCreate,
        1: zeContextDestroy,
        2: zeContextGetStatus,
        3: zeContextSystemBarrier,
        4: zeContextMakeMemoryResident,
        5: zeContextEvictMemory,
        6: zeContextMakeImageResident,
        7: zeContextEvictImage,
        8: zeContextCreateEx since 1,
    }
    zeGetCommandQueueProcAddrTable {
        0: zeCommandQueueCreate,
        1: zeCommandQueueDestroy,
        2: zeCommandQueueExecuteCommandLists,
        3: zeCommandQueueSynchronize,
        4: zeCommandQueueGetOrdinal since 9,
        5: zeCommandQueueGetIndex since 9,
    }
    zeGetCommandListProcAddrTable {
        0: zeCommandListCreate,
        1: zeCommandListCreateImmediate,
        2: zeCommandListDestroy,
        3: zeCommandListClose,
        4: zeCommandListReset,
        5: zeCommandListAppendWriteGlobalTimestamp,
        6: zeCommandListAppendBarrier,
        7: zeCommandListAppendMemoryRangesBarrier,
        8: zeCommandListAppendMemoryCopy,
        9: zeCommandListAppendMemoryFill,
        10: zeCommandListAppendMemoryCopyRegion,
        11: zeCommandListAppendMemoryCopyFromContext,
        12: zeCommandListAppendImageCopy,
        13: zeCommandListAppendImageCopyRegion,
        14: zeCommandListAppendImageCopyToMemory,
        15: zeCommandListAppendImageCopyFromMemory,
        16: zeCommandListAppendMemoryPrefetch,
        17: zeCommandListAppendMemAdvise,
        18: zeCommandListAppendSignalEvent,
        19: zeCommandListAppendWaitOnEvents,
        20: zeCommandListAppendEventReset,
        21: zeCommandListAppendQueryKernelTimestamps,
        22: zeCommandListAppendLaunchKernel,
        23: zeCommandListAppendLaunchCooperativeKernel,
        24: zeCommandListAppendLaunchKernelIndirect,
        26: zeCommandListAppendImageCopyToMemoryExt since 3,
        27: zeCommandListAppendImageCopyFromMemoryExt since 3,
        28: zeCommandListHostSynchronize since 6,
        29: zeCommandListGetDeviceHandle since 9,
        30: zeCommandListGetContextHandle since 9,
        31: zeCommandListGetOrdinal since 9,
        32: zeCommandListImmediateGetIndex since 9,
        33: zeCommandListIsImmediate since 9,
        36: zeCommandListAppendLaunchKernelWithParameters since 14,
        37: zeCommandListAppendLaunchKernelWithArguments since 14,
    }
    zeGetCommandListExpProcAddrTable {
        1: zeCommandListImmediateAppendCommandListsExp since 9,
    }
    zeGetImageProcAddrTable {
        0: zeImageGetProperties,
        1: zeImageCreate,
        2: zeImageDestroy,
        4: zeImageViewCreateExt since 5,
    }
    zeGetMemProcAddrTable {
        0: zeMemAllocShared,
        1: zeMemAllocDevice,
        2: zeMemAllocHost,
        3: zeMemFree,
        4: zeMemGetAllocProperties,
        5: zeMemGetAddressRange,
        9: zeMemFreeExt since 3,
    }
    zeGetFenceProcAddrTable {
        0: zeFenceCreate,
        1: zeFenceDestroy,
        2: zeFenceHostSynchronize,
        3: zeFenceQueryStatus,
        4: zeFenceReset,
    }
    zeGetEventPoolProcAddrTable {
        0: zeEventPoolCreate,
        1: zeEventPoolDestroy,
        6: zeEventPoolGetContextHandle since 9,
        7: zeEventPoolGetFlags since 9,
    }
    zeGetEventProcAddrTable {
        0: zeEventCreate,
        1: zeEventDestroy,
        2: zeEventHostSignal,
        3: zeEventHostSynchronize,
        4: zeEventQueryStatus,
        5: zeEventHostReset,
        6: zeEventQueryKernelTimestamp,
        8: zeEventGetEventPool since 9,
        9: zeEventGetSignalScope since 9,
        10: zeEventGetWaitScope since 9,
        11: zeEventCounterBasedCreate since 15,
    }
    zeGetModuleProcAddrTable {
        0: zeModuleCreate,
        1: zeModuleDestroy,
        2: zeModuleDynamicLink,
        3: zeModuleGetNativeBinary,
        4: zeModuleGetGlobalPointer,
        5: zeModuleGetKernelNames,
        6: zeModuleGetProperties,
    }
    zeGetModuleBuildLogProcAddrTable {
        0: zeModuleBuildLogDestroy,
        1: zeModuleBuildLogGetString,
    }
    zeGetKernelProcAddrTable {
        0: zeKernelCreate,
        1: zeKernelDestroy,
        2: zeKernelSetCacheConfig,
        3: zeKernelSetGroupSize,
        4: zeKernelSuggestGroupSize,
        5: zeKernelSuggestMaxCooperativeGroupCount,
        6: zeKernelSetArgumentValue,
        7: zeKernelSetIndirectAccess,
        8: zeKernelGetIndirectAccess,
        9: zeKernelGetSourceAttributes,
        10: zeKernelGetProperties,
        11: zeKernelGetName,
    }
    zeGetKernelExpProcAddrTable {
        0: zeKernelSetGlobalOffsetExp since 1,
    }
    zeGetSamplerProcAddrTable {
        0: zeSamplerCreate,
        1: zeSamplerDestroy,
    }
    zeGetVirtualMemProcAddrTable {
        0: zeVirtualMemReserve,
        1: zeVirtualMemFree,
        2: zeVirtualMemQueryPageSize,
        3: zeVirtualMemMap,
        4: zeVirtualMemUnmap,
        5: zeVirtualMemSetAccessAttribute,
        6: zeVirtualMemGetAccessAttribute,
    }
    zeGetPhysicalMemProcAddrTable {
        0: zePhysicalMemCreate,
        1: zePhysicalMemDestroy,
    }
}

/// Exports getters that leave their tables empty. An old loader drops a driver that lacks one.
macro_rules! empty_tables {
    ($($getter:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $getter(_: ze_api_version_t, _: usize) -> Code {
            Code::SUCCESS
        }
    )*};
}

empty_tables! {
    zetGetDeviceProcAddrTable zetGetContextProcAddrTable
    zetGetCommandListProcAddrTable zetGetModuleProcAddrTable zetGetKernelProcAddrTable
    zetGetMetricProcAddrTable zetGetMetricGroupProcAddrTable zetGetMetricStreamerProcAddrTable
    zetGetMetricQueryPoolProcAddrTable zetGetMetricQueryProcAddrTable zetGetDebugProcAddrTable
    zesGetGlobalProcAddrTable zesGetDeviceProcAddrTable zesGetDriverProcAddrTable
    zesGetOverclockProcAddrTable zesGetSchedulerProcAddrTable zesGetPerformanceFactorProcAddrTable
    zesGetPowerProcAddrTable zesGetFrequencyProcAddrTable zesGetEngineProcAddrTable
    zesGetStandbyProcAddrTable zesGetFirmwareProcAddrTable zesGetMemoryProcAddrTable
    zesGetFabricPortProcAddrTable zesGetTemperatureProcAddrTable zesGetPsuProcAddrTable
    zesGetFanProcAddrTable zesGetLedProcAddrTable zesGetRasProcAddrTable
    zesGetDiagnosticsProcAddrTable
}

/// The function that a caller finds by its name, or null. Intel's call for a counter-based event
/// came before the specification's, and has the same arguments.
pub fn extension_function(name: &CStr, profile: &Profile) -> *const () {
    let Profile { api_minor, has_bindless_images, .. } = *profile;
    match name.to_bytes() {
        b"zexCounterBasedEventCreate2" if api_minor >= 14 => zeEventCounterBasedCreate as _,
        b"zeCommandListImmediateAppendCommandListsExp" if api_minor >= 9 => {
            zeCommandListImmediateAppendCommandListsExp as _
        }
        b"zeImageGetDeviceOffsetExp" if has_bindless_images => zeImageGetDeviceOffsetExp as _,
        b"zeMemGetPitchFor2dImage" if has_bindless_images => zeMemGetPitchFor2dImage as _,
        _ => std::ptr::null(),
    }
}
