//! The bindings against NVIDIA's headers. The shim itself is in the end-to-end tests.

use super::{attributes, nvml_sys, sys};
use crate::shim::tests::assert_in_c;
use std::mem::offset_of;

fn include(header: &str) -> String {
    let drivers = std::env::var("WITH_DRIVERS_DIR").expect("run under scripts/with-drivers --all");
    format!("#include \"{drivers}/nvidia-headers/{header}\"")
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn cudas_constants_are_the_headers() {
    let mut facts = vec![("sizeof(CUuuid)", 16), ("sizeof(CUdevice)", 4), ("sizeof(CUresult)", 4)];
    facts.extend(sys::CONSTANTS.iter().chain(attributes::ATTRIBUTES));
    facts.extend(sys::STATUSES.iter().map(|(name, status)| (*name, i64::from(status.0))));
    assert_in_c(&include("cuda.h"), &facts);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn nvmls_constants_and_layouts_are_the_headers() {
    use nvml_sys::*;
    let mut facts = vec![
        ("sizeof(nvmlDevice_t)", size_of::<DeviceId>() as i64),
        ("sizeof(nvmlPciInfo_t)", size_of::<PciInfo>() as i64),
        ("offsetof(nvmlPciInfo_t, pciDeviceId)", offset_of!(PciInfo, ids) as i64),
        ("sizeof(nvmlMemory_t)", size_of::<MemoryInfo>() as i64),
        ("offsetof(nvmlMemory_t, free)", offset_of!(MemoryInfo, free) as i64),
    ];
    facts.extend(CONSTANTS);
    facts.extend(STATUSES.iter().map(|(name, status)| (*name, i64::from(status.0))));
    assert_in_c(&include("nvml.h"), &facts);
}
