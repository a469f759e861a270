//! Discovery, partitioning and the answers that no installed driver exercises.

use crate::opencl::params::*;
use crate::opencl::stand_in::{Driver, LIVE};
use crate::opencl::sys::*;
use crate::shim::ur_values::{device_type, fp, order, partition};
use crate::shim::{Encode, Reply, UNSUPPORTED, fixed, said};
use crate::{CallError, LoadError};
use rstest::rstest;
use ur_conform_expectations::{Getter, Release, ResultCode, Table};

#[rstest]
fn every_mandatory_query_of_every_release_is_answered(
    #[values("OpenCL 1.2", "OpenCL 2.0", "OpenCL 3.0")] version: &str,
) {
    let for_every_shim = ["PLATFORM", "PARENT_DEVICE", "REFERENCE_COUNT", "PLATFORM_INFO_ADAPTER"];
    for release in Release::ALL {
        let driver =
            Driver::new().with(CL_DEVICE_VERSION, version).with(CL_DEVICE_ADDRESS_BITS, 64_u32);
        let platforms = driver.open(*release).unwrap();
        let table = Table::builtin(*release);
        let unanswered: Vec<_> = (table.queries.iter())
            .filter(|query| matches!(query.getter, Getter::Device | Getter::Platform))
            .filter(|query| !query.optional && !for_every_shim.contains(&query.name.as_str()))
            .filter(|query| platforms[0][0].answer(&query.name).is_err())
            .map(|query| &query.name)
            .collect();
        assert!(unanswered.is_empty(), "{release}: {unanswered:?}");
    }
}

#[rstest]
#[case(CL_DEVICE_PCI_BUS_INFO_KHR, [1_u32, 0x4b, 3, 2], "PCI_ADDRESS", "0001:4b:03.2")]
#[case(CL_DEVICE_SUB_GROUP_SIZES_INTEL, [16_usize, 32], "SUB_GROUP_SIZES_INTEL", [16_u32, 32])]
#[case(CL_DEVICE_HALF_FP_CONFIG, CL_FP_DENORM | CL_FP_FMA, "HALF_FP_CONFIG", fp::DENORM | fp::FMA)]
#[case(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU | 1, "TYPE", device_type::CPU)]
#[case(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CUSTOM, "TYPE", device_type::CUSTOM)]
#[case(CL_DEVICE_PARTITION_PROPERTIES, 0_usize, "SUPPORTED_PARTITIONS", [0_u32; 0])]
#[case(CL_DEVICE_PARTITION_TYPE, 0_usize, "PARTITION_TYPE", [0_u32; 0])]
#[case(CL_DEVICE_PARTITION_TYPE, [CL_DEVICE_PARTITION_BY_COUNTS, 3, 1, 0, 0],
    "PARTITION_TYPE", [partition::BY_COUNTS, 3, partition::BY_COUNTS, 1])]
#[case(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
    "ATOMIC_FENCE_ORDER_CAPABILITIES", order::ACQUIRE | order::RELEASE | order::ACQ_REL)]
#[case(
    CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR,
    CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR,
    "CLOCK_DEVICE_SUPPORT_EXP",
    true
)]
fn a_parameter_becomes_urs_answer(
    #[case] param: Param,
    #[case] value: impl Encode,
    #[case] query: &str,
    #[case] expected: impl Encode,
) {
    let extension = if let Needs::Extension(name) = param.needs { name } else { "" };
    let device = Driver::new().with(CL_DEVICE_EXTENSIONS, extension).with(param, value).device();
    let answer = device.answer(query).unwrap();
    assert_eq!((answer.bytes, answer.source), (expected.encoded(), Some(param.source.into())));
}

#[rstest]
#[case::none("OpenCL 3.0", "", 0, fixed(256_u32), fixed([1_u32]))]
#[case::counted("OpenCL 3.0", "", 4, said(4_u32, CL_DEVICE_MAX_NUM_SUB_GROUPS.source), UNSUPPORTED)]
#[case::listed_and_not_counted("OpenCL 3.0", "cl_khr_subgroups", 0,
    said(0_u32, CL_DEVICE_MAX_NUM_SUB_GROUPS.source), UNSUPPORTED)]
#[case::before_the_count("OpenCL 2.0", "cl_khr_subgroups", 0, UNSUPPORTED, UNSUPPORTED)]
fn no_sub_group_is_made_up_for_a_device_that_has_some(
    #[case] version: &str,
    #[case] extensions: &str,
    #[case] counted: u32,
    #[case] count: Reply,
    #[case] sizes: Reply,
) {
    let device = (Driver::new().with(CL_DEVICE_VERSION, version))
        .with(CL_DEVICE_EXTENSIONS, extensions)
        .with(CL_DEVICE_MAX_WORK_GROUP_SIZE, 256_usize)
        .with(CL_DEVICE_MAX_NUM_SUB_GROUPS, counted)
        .device();
    assert_eq!(device.answer("MAX_NUM_SUB_GROUPS"), count);
    assert_eq!(device.answer("SUB_GROUP_SIZES_INTEL"), sizes);
}

#[rstest]
#[case("OpenCL 1.0", "NATIVE_VECTOR_WIDTH_INT")]
#[case("OpenCL 1.0", "IS_INTEGRATED_GPU")]
#[case("OpenCL 1.1", "LINKER_AVAILABLE")]
#[case("OpenCL 1.1", "PRINTF_BUFFER_SIZE")]
#[case("OpenCL 1.1", "IMAGE_MAX_ARRAY_SIZE")]
fn what_an_old_version_does_not_tell_is_unsupported(#[case] version: &str, #[case] query: &str) {
    assert_eq!(Driver::new().with(CL_DEVICE_VERSION, version).device().answer(query), UNSUPPORTED);
}

#[rstest]
#[case("OpenCL 1.2", Err(ResultCode::INVALID_VALUE))]
#[case("OpenCL 2.0", UNSUPPORTED)]
fn a_refusal_is_a_no_only_once_the_parameter_is_deprecated(
    #[case] version: &str,
    #[case] reply: Reply,
) {
    let driver = (Driver::new().with(CL_DEVICE_VERSION, version))
        .faulty(CL_DEVICE_HOST_UNIFIED_MEMORY.number, |call| call.status = CL_INVALID_VALUE);
    assert_eq!(driver.device().answer("HOST_UNIFIED_MEMORY"), reply);
}

#[rstest]
#[case("OpenCL 1.1", true)]
#[case("OpenCL 1.2", false)]
fn a_failure_to_say_how_it_splits_is_not_taken_for_a_no(
    #[case] version: &str,
    #[case] whole: bool,
) {
    let driver = (Driver::new().with(CL_DEVICE_VERSION, version))
        .faulty(CL_DEVICE_PARTITION_PROPERTIES.number, |call| call.status = CL_OUT_OF_RESOURCES);
    assert_eq!(driver.device().partition(8).is_ok(), whole);
}

#[test]
fn a_size_that_the_type_cannot_have_gives_no_answer() {
    let narrow = Driver::new().with(CL_DEVICE_GLOBAL_MEM_SIZE, 1_u32).device();
    assert_eq!(narrow.answer("GLOBAL_MEM_SIZE"), Err(ResultCode::INVALID_SIZE));
    let absurd = Driver::new().faulty(CL_DEVICE_NAME.number, |call| call.told = Some(usize::MAX));
    assert_eq!(absurd.device().answer("NAME"), Err(ResultCode::INVALID_SIZE));
}

#[test]
fn no_device_is_absence_and_a_failed_call_is_a_fault() {
    let error = |listing| {
        let mut driver = Driver::new();
        driver.listing = listing;
        driver.open(Release::LATEST).err().unwrap()
    };
    assert!(matches!(error([Some(CL_PLATFORM_NOT_FOUND_KHR), None]), LoadError::Absent(_)));
    assert!(matches!(error([None, Some(CL_DEVICE_NOT_FOUND)]), LoadError::Absent(_)));
    let failed = CallError::new("clGetDeviceIDs", "CL_OUT_OF_HOST_MEMORY");
    assert_eq!(error([None, Some(CL_OUT_OF_HOST_MEMORY)]), failed.into());
}

#[rstest]
#[case::tiles(512, 4, 4)]
#[case::a_domain_for_each_core(256, 128, 2)]
#[case::no_further_domain(256, 0, 2)]
#[case::odd(3, 0, 2)]
#[case::one_unit(1, 0, 0)]
fn a_device_splits_into_a_few_which_are_released(
    #[case] units: u32,
    #[case] tiles: u32,
    #[case] expected: usize,
) {
    let schemes = [CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN];
    let mut driver = (Driver::new().with(CL_DEVICE_PARTITION_PROPERTIES, schemes))
        .with(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA)
        .with(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, units)
        .with(CL_DEVICE_MAX_COMPUTE_UNITS, units);
    driver.tiles = tiles;
    let parts = driver.device().partition(units).unwrap();
    assert_eq!((parts.len(), LIVE.with_borrow(Vec::len)), (expected, expected));
    drop(parts);
    assert_eq!(LIVE.with_borrow(Vec::len), 0);
}
