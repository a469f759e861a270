//! The functions, and how they are found.

use crate::*;
use std::ffi::{c_char, c_void};

/// The file name of the Level Zero loader.
pub const LOADER: &str = if cfg!(windows) { "ze_loader.dll" } else { "libze_loader.so.1" };

/// Intel's function of this name, which `zeDriverGetExtensionFunctionAddress` finds.
pub type zeIntelGetDriverVersionString =
    unsafe extern "C" fn(ze_driver_handle_t, *mut c_char, *mut usize) -> ze_result_t;

ur_conform_bindings::functions! {
    /// A loader's functions. One that an old loader lacks returns `UNSUPPORTED_FEATURE`, as a new
    /// loader does for a function that the driver lacks.
    Api in LOADER => ze_result_t, else ze_result_t::ERROR_UNSUPPORTED_FEATURE;

    zeInit(u32);
    zeDriverGet(*mut u32, *mut ze_driver_handle_t);
    zeDriverGetApiVersion(ze_driver_handle_t, *mut ze_api_version_t);
    zeDriverGetProperties(ze_driver_handle_t, *mut ze_driver_properties_t);
    zeDriverGetIpcProperties(ze_driver_handle_t, *mut ze_driver_ipc_properties_t);
    zeDriverGetExtensionProperties(ze_driver_handle_t, *mut u32, *mut ze_driver_extension_properties_t);
    zeDriverGetExtensionFunctionAddress(ze_driver_handle_t, *const c_char, *mut *mut c_void);

    zeDeviceGet(ze_driver_handle_t, *mut u32, *mut ze_device_handle_t);
    zeDeviceGetSubDevices(ze_device_handle_t, *mut u32, *mut ze_device_handle_t);
    zeDeviceGetStatus(ze_device_handle_t);
    zeDeviceGetProperties(ze_device_handle_t, *mut ze_device_properties_t);
    zeDeviceGetComputeProperties(ze_device_handle_t, *mut ze_device_compute_properties_t);
    zeDeviceGetModuleProperties(ze_device_handle_t, *mut ze_device_module_properties_t);
    zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t, *mut u32, *mut ze_command_queue_group_properties_t);
    zeDeviceGetMemoryProperties(ze_device_handle_t, *mut u32, *mut ze_device_memory_properties_t);
    zeDeviceGetMemoryAccessProperties(ze_device_handle_t, *mut ze_device_memory_access_properties_t);
    zeDeviceGetCacheProperties(ze_device_handle_t, *mut u32, *mut ze_device_cache_properties_t);
    zeDeviceGetImageProperties(ze_device_handle_t, *mut ze_device_image_properties_t);
    zeDeviceGetExternalMemoryProperties(ze_device_handle_t, *mut ze_device_external_memory_properties_t);
    zeDeviceGetP2PProperties(ze_device_handle_t, ze_device_handle_t, *mut ze_device_p2p_properties_t);
    zeDevicePciGetPropertiesExt(ze_device_handle_t, *mut ze_pci_ext_properties_t);
    zeDeviceGetVectorWidthPropertiesExt(ze_device_handle_t, *mut u32, *mut ze_device_vector_width_properties_ext_t);

    zeContextCreate(ze_driver_handle_t, *const ze_context_desc_t, *mut ze_context_handle_t);
    zeContextDestroy(ze_context_handle_t);
    zeVirtualMemQueryPageSize(ze_context_handle_t, ze_device_handle_t, usize, *mut usize);

    zesInit(u32);
    zesDriverGet(*mut u32, *mut zes_driver_handle_t);
    zesDriverGetDeviceByUuidExp(zes_driver_handle_t, zes_uuid_t, *mut zes_device_handle_t, *mut ze_bool_t, *mut u32);
    zesDeviceGet(zes_driver_handle_t, *mut u32, *mut zes_device_handle_t);
    zesDeviceGetProperties(zes_device_handle_t, *mut zes_device_properties_t);
    zesDevicePciGetProperties(zes_device_handle_t, *mut zes_pci_properties_t);
    zesDeviceEnumMemoryModules(zes_device_handle_t, *mut u32, *mut zes_mem_handle_t);
    zesMemoryGetProperties(zes_mem_handle_t, *mut zes_mem_properties_t);
    zesMemoryGetState(zes_mem_handle_t, *mut zes_mem_state_t);
    zesDeviceEnumFrequencyDomains(zes_device_handle_t, *mut u32, *mut zes_freq_handle_t);
    zesFrequencyGetProperties(zes_freq_handle_t, *mut zes_freq_properties_t);
    zesFrequencyGetState(zes_freq_handle_t, *mut zes_freq_state_t);
    zesDeviceEnumFans(zes_device_handle_t, *mut u32, *mut zes_fan_handle_t);
    zesFanGetProperties(zes_fan_handle_t, *mut zes_fan_properties_t);
    zesFanGetState(zes_fan_handle_t, zes_fan_speed_units_t, *mut i32);
    zesDeviceEnumPowerDomains(zes_device_handle_t, *mut u32, *mut zes_pwr_handle_t);
    zesPowerGetProperties(zes_pwr_handle_t, *mut zes_power_properties_t);
}
