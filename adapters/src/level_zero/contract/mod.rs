//! The `driver` family: Level Zero's own contract, with one test for each call that describes
//! something, and one for each extension's structure.

mod members;
mod shapes;
mod trial;

use super::device::Device;
use crate::{Experiment, Outcome};
use level_zero_sys::*;
use shapes::Test;

const FILLS: &str = "The call fills its structure and nothing else, leaves stype and pNext alone, \
    ends its names with a NUL, and sets only defined values";
const COUNTS: &str = "The call tells the true count when given 0 or too many, writes no more \
    elements than it is given, and fills each with defined values, leaving stype and pNext alone";
const WALKS: &str = "The call returns from a chain of two structures. It fills the second, unless \
    it refuses the first, whose type it does not know";

struct Row {
    experiment: Experiment,
    call: &'static str,
    /// The extension that the driver must list for the test to run.
    extension: Option<&'static str>,
    run: fn(&mut Test),
}

/// Each row is `name: shape(what it is called on, the call)`, and [`Test`] has a method for each
/// shape and subject.
macro_rules! tests {
    ($($name:ident: $shape:ident $(<$chained:ty>)? ($on:ident, $call:ident) $(if $extension:ident)?;)*) => {
        static TESTS: &[Row] = &[$(Row {
            experiment: Experiment {
                name: stringify!($name),
                family: "driver",
                statement: tests!(@statement $shape),
                inputs: &[],
                needs: &[],
            },
            call: stringify!($call),
            extension: tests!(@extension $($extension)?),
            run: |test| {
                for subject in test.$on().into_iter() {
                    test.$shape$(::<_, $chained>)?(subject, test.api.$call);
                }
            },
        }),*];
    };
    (@statement list) => { COUNTS };
    (@statement drivers) => { COUNTS };
    (@statement second) => { WALKS };
    (@statement second_of_first) => { WALKS };
    (@statement $other:ident) => { FILLS };
    (@extension) => { None };
    (@extension $extension:ident) => { Some(extension::$extension) };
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
    ze_device_memory_ext_properties: chained_to_first<ze_device_memory_ext_properties_t>(device, zeDeviceGetMemoryProperties) if MEMORY_PROPERTIES;
    ze_device_cache_line_size_ext: chained_to_first<ze_device_cache_line_size_ext_t>(device, zeDeviceGetCacheProperties) if CACHE_LINE_SIZE;

    ze_device_properties_chain: second<ze_eu_count_ext_t>(device, zeDeviceGetProperties) if EU_COUNT;
    ze_device_module_properties_chain: second<ze_float_atomic_ext_properties_t>(device, zeDeviceGetModuleProperties) if FLOAT_ATOMICS;
    ze_device_memory_properties_chain: second_of_first<ze_device_memory_ext_properties_t>(device, zeDeviceGetMemoryProperties) if MEMORY_PROPERTIES;

    zes_device_get_properties: one(card, zesDeviceGetProperties);
    zes_device_pci_get_properties: one(card, zesDevicePciGetProperties);
    zes_device_enum_memory_modules: list(card, zesDeviceEnumMemoryModules);
    zes_memory_get_properties: one(memories, zesMemoryGetProperties);
    zes_device_enum_frequency_domains: list(card, zesDeviceEnumFrequencyDomains);
    zes_frequency_get_properties: one(clocks, zesFrequencyGetProperties);
    zes_device_enum_fans: list(card, zesDeviceEnumFans);
    zes_fan_get_properties: one(fans, zesFanGetProperties);
    zes_device_enum_power_domains: list(card, zesDeviceEnumPowerDomains);
    zes_power_get_properties: one(powers, zesPowerGetProperties);
}

pub fn experiments() -> Vec<&'static Experiment> {
    TESTS.iter().map(|row| &row.experiment).collect()
}

pub fn run(device: &Device, experiment: &Experiment) -> Outcome {
    let Some(row) = TESTS.iter().find(|row| row.experiment.name == experiment.name) else {
        return Outcome::Unsupported(format!("Level Zero has no test {}", experiment.name));
    };
    if let Some(extension) = row.extension.filter(|name| device.driver.has(name) != Ok(true)) {
        return Outcome::Unsupported(format!("the driver does not list {extension}"));
    }
    let mut test = Test::new(device, row.call, row.extension.is_some());
    (row.run)(&mut test);
    test.outcome()
}
