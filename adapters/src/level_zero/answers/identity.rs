//! What the device and its platform are, and how the device divides.

use super::{ELSEWHERE, EXTENSIONS, ZeDevice, said_if};
use crate::shim::ur_values::{affinity, backend, device_type, partition};
use crate::shim::{Reply, UNSUPPORTED, derived, fixed, said};
use level_zero_sys::{ze_device_property_flags_t as Is, ze_device_type_t, ze_result_t};
use ur_conform_expectations::ResultCode;

pub const INTEL: u32 = 0x8086;
const NO_HANDLES: [usize; 0] = [];

pub fn answer(device: &ZeDevice, query: &str) -> Reply {
    let driver = &device.driver;
    let tiles = || Ok::<_, ResultCode>(device.tiles()?.len() as u32);
    let is_tile = device.handle != device.root;
    // A LUID is Windows' name for a device. Elsewhere a driver leaves it empty.
    let luid = || device.luid().map(|luid| luid.filter(|luid| luid.luid.id != [0; 8]));
    match query {
        "TYPE" => said(kind(device.properties()?.r#type), "zeDeviceGetProperties.type"),
        "NAME" => said(&*device.properties()?.name.text(), "zeDeviceGetProperties.name"),
        "VENDOR_ID" => said(device.properties()?.vendorId, "zeDeviceGetProperties.vendorId"),
        "DEVICE_ID" => said(device.properties()?.deviceId, "zeDeviceGetProperties.deviceId"),
        "UUID" => said(device.properties()?.uuid.id, "zeDeviceGetProperties.uuid"),
        "LUID" => said_if(luid()?.map(|it| it.luid.id), "ze_device_luid_ext_properties_t.luid"),
        "NODE_MASK" => {
            said_if(luid()?.map(|it| it.nodeMask), "ze_device_luid_ext_properties_t.nodeMask")
        }
        "IP_VERSION" => said_if(
            device.ip_version()?.map(|it| it.ipVersion),
            "ze_device_ip_version_ext_t.ipVersion",
        ),
        "PCI_ADDRESS" => pci_address(device),
        "IS_INTEGRATED_GPU" => said(
            device.is(Is::INTEGRATED)? && device.properties()?.r#type == ze_device_type_t::GPU,
            "zeDeviceGetProperties.flags",
        ),
        "AVAILABLE" => match device.status() {
            status if device.lacks(status) => fixed(true),
            ze_result_t::ERROR_UNSUPPORTED_FEATURE => fixed(true),
            status => derived(status == ze_result_t::SUCCESS, "zeDeviceGetStatus"),
        },
        "VENDOR" | "PLATFORM_INFO_VENDOR_NAME" => match device.properties()?.vendorId {
            INTEL => fixed("Intel(R) Corporation"),
            other => fixed(format!("PCI vendor {other:#06x}")),
        },
        "DRIVER_VERSION" => driver_version(device),
        "BACKEND_RUNTIME_VERSION" | "PLATFORM_INFO_VERSION" => {
            said(driver.api_version()?.to_string(), "zeDriverGetApiVersion")
        }
        // Level Zero gives a device no version, and its driver's is the nearest thing.
        "VERSION" => fixed(driver.api_version()?.to_string()),
        "EXTENSIONS" | "PLATFORM_INFO_EXTENSIONS" => {
            said(driver.extensions()?.join(" "), EXTENSIONS)
        }
        "PROFILE" | "PLATFORM_INFO_PROFILE" => fixed("FULL_PROFILE"),
        "PLATFORM_INFO_NAME" => fixed("Level Zero"),
        "PLATFORM_INFO_BACKEND" => fixed(backend::LEVEL_ZERO),

        "PARTITION_MAX_SUB_DEVICES" => said(tiles()?, "zeDeviceGetSubDevices.pCount"),
        "SUPPORTED_PARTITIONS" => {
            let kinds = Vec::from_iter((tiles()? > 0).then_some(partition::BY_AFFINITY_DOMAIN));
            derived(kinds, "zeDeviceGetSubDevices.pCount")
        }
        "PARTITION_AFFINITY_DOMAIN" => match tiles()? {
            0 => derived(0_u32, "zeDeviceGetSubDevices.pCount"),
            // Each tile has memory of its own.
            _ => fixed(affinity::NUMA | affinity::NEXT_PARTITIONABLE),
        },
        "PARTITION_TYPE" => fixed(Vec::from_iter(
            is_tile.then_some([partition::BY_AFFINITY_DOMAIN, affinity::NUMA]),
        )),
        // A module built for a root runs on its tiles.
        "BUILD_ON_SUBDEVICE" => fixed(false),
        // Tiles that the driver lists as roots are components, of a card that the shim has no
        // handle for. No device that it does have a handle for is a composite.
        "COMPONENT_DEVICES" => fixed(NO_HANDLES),
        "COMPOSITE_DEVICE" if !is_tile && device.is(Is::SUBDEVICE)? => UNSUPPORTED,
        "COMPOSITE_DEVICE" => fixed(0_usize),
        _ => ELSEWHERE,
    }
}

fn kind(theirs: ze_device_type_t) -> u32 {
    match theirs {
        ze_device_type_t::GPU => device_type::GPU,
        ze_device_type_t::CPU => device_type::CPU,
        ze_device_type_t::FPGA => device_type::FPGA,
        ze_device_type_t::MCA => device_type::MCA,
        ze_device_type_t::VPU => device_type::VPU,
        _ => device_type::CUSTOM,
    }
}

fn driver_version(device: &ZeDevice) -> Reply {
    if let Some(text) = device.driver.version_text()? {
        return said(text, "zeIntelGetDriverVersionString");
    }
    // The specification promises only a number that grows. Intel's GPU driver packs three in it,
    // and they are what its releases are called.
    let number = device.driver.properties()?.driverVersion;
    let is_intel_gpu = device
        .properties()
        .is_ok_and(|it| (it.vendorId, it.r#type) == (INTEL, ze_device_type_t::GPU));
    let text = match is_intel_gpu {
        true => format!("{}.{}.{}", number >> 24, number >> 16 & 0xff, number & 0xffff),
        false => number.to_string(),
    };
    said(text, "zeDriverGetProperties.driverVersion")
}

fn pci_address(device: &ZeDevice) -> Reply {
    let text =
        |domain, bus, slot, function| format!("{domain:04x}:{bus:02x}:{slot:02x}.{function:x}");
    match device.pci()?.map(|pci| pci.address) {
        Some(at) => said(
            text(at.domain, at.bus, at.device, at.function),
            "zeDevicePciGetPropertiesExt.address",
        ),
        None => said_if(
            device
                .sysman()
                .and_then(|it| it.pci())
                .map(|at| text(at.domain, at.bus, at.device, at.function)),
            "zesDevicePciGetProperties.address",
        ),
    }
}
