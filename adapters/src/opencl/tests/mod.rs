//! The shim against a stand-in driver, and its bindings against the headers. The real drivers
//! are in the end-to-end tests.

mod answers;

use super::params::*;
use super::sys::*;
use crate::shim::tests::assert_in_c;

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn constants_and_layouts_are_the_headers() {
    let record = |shape| match shape {
        Shape::Named { size, name } => (size as i64, name as i64),
        _ => panic!("{shape:?} is no record"),
    };
    let mut facts = vec![
        ("sizeof(cl_name_version)", record(NAME_VERSIONS).0),
        ("offsetof(cl_name_version, name)", record(NAME_VERSIONS).1),
        ("sizeof(cl_queue_family_properties_intel)", record(QUEUE_FAMILIES).0),
        ("offsetof(cl_queue_family_properties_intel, name)", record(QUEUE_FAMILIES).1),
        ("CL_NAME_VERSION_MAX_NAME_SIZE", NAME_SIZE as i64),
        ("CL_QUEUE_FAMILY_MAX_NAME_SIZE_INTEL", NAME_SIZE as i64),
        (
            "sizeof(cl_device_device_enqueue_capabilities)",
            CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES.shape.unit() as i64,
        ),
        ("sizeof(cl_bool)", Shape::Bool.unit() as i64),
        ("CL_UUID_SIZE_KHR", CL_DEVICE_UUID_KHR.shape.unit() as i64),
        ("CL_LUID_SIZE_KHR", CL_DEVICE_LUID_KHR.shape.unit() as i64),
        ("sizeof(cl_device_pci_bus_info_khr)", CL_DEVICE_PCI_BUS_INFO_KHR.shape.unit() as i64),
    ];
    facts.extend(CONSTANTS);
    facts.extend(STATUSES.iter().map(|(name, status)| (*name, i64::from(status.0))));
    facts.extend(PARAMS.iter().map(|param| (param.name, i64::from(param.number))));
    let prelude = "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_ext.h>";
    // Debian's headers are older than this extension.
    facts.retain(|(name, _)| !name.contains("KERNEL_CLOCK"));
    assert_in_c(prelude, &facts);
}
