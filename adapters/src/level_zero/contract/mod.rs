//! The `driver` family: one test for each call of Level Zero that describes something, and one for
//! each extension's structure.

mod getters;

use super::device::ZeDevice;
use crate::{DriverTest, Missing, NativeGetter};
use getters::{Getters, behind_unknown};
use level_zero_sys::*;
use ur_conform_expectations::driver::Contract;

/// Each row is `name: shape(what it is called on, the call)`, and [`Getters`] has a method for each
/// shape and subject. A row with `if` needs the driver to list that extension.
macro_rules! tests {
    ($($name:ident: $shape:ident $(<$chained:ty>)? ($on:ident $(($list:ident))?, $call:ident) $(if $extension:ident)? $(, $behind:ident)?;)*) => {
        pub const TESTS: &[DriverTest] = &[$(DriverTest {
            name: stringify!($name),
            contract: tests!(@contract $($behind)? $shape),
            parts: || vec![stringify!($call)],
            status: |code| ze_result_t(code.0).to_string(),
        }),*];

        /// The getter of `test` on each object that it is made on.
        pub fn getters(device: &ZeDevice, test: &DriverTest) -> Result<Vec<NativeGetter>, Missing> {
            match test.name {
                $(stringify!($name) => {
                    let extension = None$(.or(Some(extension::$extension)))?;
                    let getters = Getters::new(device, stringify!($call), extension)?;
                    let getter = |on| getters.$shape$(::<_, $chained>)?(on, device.driver.api.$call);
                    Ok(getters.$on($(device.driver.api.$list)?)?.into_iter().map(getter)$(.map($behind))?.collect())
                })*
                other => Err(Missing::Unsupported(format!("Level Zero has no test {other}"))),
            }
        }
    };
    (@contract list) => { Contract::ZeList };
    (@contract drivers) => { Contract::ZeList };
    (@contract chained) => { Contract::ZeExtension };
    (@contract chained_to_first) => { Contract::ZeExtension };
    (@contract behind_unknown $shape:ident) => { Contract::ZeChain };
    (@contract $other:ident) => { Contract::ZeStructure };
}

tests! {
    ze_driver_get: drivers(loader, zeDriverGet);
    ze_driver_get_api_version: one(driver, zeDriverGetApiVersion);
    ze_driver_get_properties: one(driver, zeDriverGetProperties);
    ze_driver_get_ipc_properties: one(driver, zeDriverGetIpcProperties);
    ze_driver_get_extension_properties: list(driver, zeDriverGetExtensionProperties);

    ze_device_get: list(driver, zeDeviceGet);
    ze_device_get_sub_devices: list(device, zeDeviceGetSubDevices);
    ze_device_get_properties: one(device, zeDeviceGetProperties);
    ze_device_get_compute_properties: one(device, zeDeviceGetComputeProperties);
    ze_device_get_module_properties: one(device, zeDeviceGetModuleProperties);
    ze_device_get_command_queue_group_properties: list(device, zeDeviceGetCommandQueueGroupProperties);
    ze_device_get_memory_properties: list(device, zeDeviceGetMemoryProperties);
    ze_device_get_memory_access_properties: one(device, zeDeviceGetMemoryAccessProperties);
    ze_device_get_cache_properties: list(device, zeDeviceGetCacheProperties);
    ze_device_get_image_properties: one(device, zeDeviceGetImageProperties);
    ze_device_get_external_memory_properties: one(device, zeDeviceGetExternalMemoryProperties);
    ze_device_get_p2p_properties: towards(peer, zeDeviceGetP2PProperties);

    ze_device_pci_get_properties_ext: one(device, zeDevicePciGetPropertiesExt) if PCI_PROPERTIES;
    ze_device_get_vector_width_properties_ext: list(device, zeDeviceGetVectorWidthPropertiesExt) if VECTOR_SIZES;
    ze_eu_count_ext: chained<ze_eu_count_ext_t>(device, zeDeviceGetProperties) if EU_COUNT;
    ze_device_ip_version_ext: chained<ze_device_ip_version_ext_t>(device, zeDeviceGetProperties) if IP_VERSION;
    ze_mutable_command_list_exp_properties: chained<ze_mutable_command_list_exp_properties_t>(device, zeDeviceGetProperties) if MUTABLE_COMMAND_LIST;
    ze_float_atomic_ext_properties: chained<ze_float_atomic_ext_properties_t>(device, zeDeviceGetModuleProperties) if FLOAT_ATOMICS;
    ze_device_memory_ext_properties: chained_to_first<ze_device_memory_ext_properties_t>(having(zeDeviceGetMemoryProperties), zeDeviceGetMemoryProperties) if MEMORY_PROPERTIES;
    ze_device_cache_line_size_ext: chained_to_first<ze_device_cache_line_size_ext_t>(having(zeDeviceGetCacheProperties), zeDeviceGetCacheProperties) if CACHE_LINE_SIZE;

    ze_device_properties_chain: chained<ze_eu_count_ext_t>(device, zeDeviceGetProperties) if EU_COUNT, behind_unknown;
    ze_device_module_properties_chain: chained<ze_float_atomic_ext_properties_t>(device, zeDeviceGetModuleProperties) if FLOAT_ATOMICS, behind_unknown;
    ze_device_memory_properties_chain: chained_to_first<ze_device_memory_ext_properties_t>(having(zeDeviceGetMemoryProperties), zeDeviceGetMemoryProperties) if MEMORY_PROPERTIES, behind_unknown;

    zes_device_get_properties: one(card, zesDeviceGetProperties);
    zes_device_pci_get_properties: one(card, zesDevicePciGetProperties);
    zes_device_enum_memory_modules: list(card, zesDeviceEnumMemoryModules);
    zes_memory_get_properties: one(each(zesDeviceEnumMemoryModules), zesMemoryGetProperties);
    zes_device_enum_frequency_domains: list(card, zesDeviceEnumFrequencyDomains);
    zes_frequency_get_properties: one(each(zesDeviceEnumFrequencyDomains), zesFrequencyGetProperties);
    zes_device_enum_fans: list(card, zesDeviceEnumFans);
    zes_fan_get_properties: one(each(zesDeviceEnumFans), zesFanGetProperties);
    zes_device_enum_power_domains: list(card, zesDeviceEnumPowerDomains);
    zes_power_get_properties: one(each(zesDeviceEnumPowerDomains), zesPowerGetProperties);
}
