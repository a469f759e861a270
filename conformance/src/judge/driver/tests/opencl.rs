//! Each check of OpenCL's tests, tripped by a driver with that fault and by no other.

use super::{Judgement, Severity, ShimDevice, run, tests_of};
use rstest::rstest;
use ur_conform_adapters::opencl_stand_in::*;

/// Every finding of the family, as `TEST CHECK GOT`.
fn findings(device: &dyn ShimDevice) -> Vec<String> {
    let mut found = Vec::new();
    for test in tests_of("opencl") {
        let Judgement { excuse, violations, .. } = run(device, test);
        let test = test.name.trim_start_matches("cl_device_info_");
        found.extend(excuse.map(|(_, reason)| format!("{test}: {reason}")));
        for violation in violations {
            let mark = if violation.severity == Severity::Warning { " (warning)" } else { "" };
            found.push(format!("{test} {} {}{mark}", violation.check, violation.got));
        }
    }
    found
}

#[test]
fn a_conforming_driver_has_no_finding() {
    assert_eq!(findings(&*Driver::new().device()), [""; 0]);
}

#[rstest]
#[case::missing(CL_DEVICE_PIPE_SUPPORT, |call: &mut InfoCall| call.status = CL_INVALID_VALUE,
    &["sizes supported CL_DEVICE_PIPE_SUPPORT:CL_INVALID_VALUE"])]
#[case::deprecated(CL_DEVICE_HOST_UNIFIED_MEMORY, |call: &mut InfoCall| call.status = CL_INVALID_VALUE,
    &["sizes supported CL_DEVICE_HOST_UNIFIED_MEMORY:CL_INVALID_VALUE (warning)"])]
#[case::no_platform(CL_DEVICE_PLATFORM, |call: &mut InfoCall| call.status = CL_OUT_OF_RESOURCES,
    &["sizes supported CL_DEVICE_PLATFORM:CL_OUT_OF_RESOURCES", "handles handle CL_DEVICE_PLATFORM:CL_OUT_OF_RESOURCES"])]
#[case::text_with_no_end(CL_DEVICE_NAME, |call: &mut InfoCall| call.written.truncate(8),
    &["reads written CL_DEVICE_NAME:1"])]
#[case::absurd_size(CL_DEVICE_NAME, |call: &mut InfoCall| call.told = Some(1 << 40),
    &["sizes size CL_DEVICE_NAME:1099511627776"])]
#[case::no_size(CL_DEVICE_NAME, |call: &mut InfoCall| call.told = None,
    &["sizes size CL_DEVICE_NAME:unwritten"])]
#[case::read_fails(CL_DEVICE_NAME,
    |call: &mut InfoCall| if call.room.is_some() && !call.has_size_pointer { call.status = CL_OUT_OF_RESOURCES },
    &["reads read CL_DEVICE_NAME:CL_OUT_OF_RESOURCES"])]
#[case::tells_the_buffers_size(CL_DEVICE_NAME, |call: &mut InfoCall| call.told = call.room.or(call.told),
    &["reads read CL_DEVICE_NAME:73"])]
#[case::tells_no_size_on_a_read(CL_DEVICE_NAME, |call: &mut InfoCall| if call.room.is_some() { call.told = None },
    &["reads read CL_DEVICE_NAME:unwritten"])]
#[case::overrun(CL_DEVICE_ADDRESS_BITS, |call: &mut InfoCall| call.written = call.written.repeat(2),
    &["reads bounds CL_DEVICE_ADDRESS_BITS:overrun", "reads bounds spare_bytes (warning)"])]
#[case::half_written(CL_DEVICE_GLOBAL_MEM_SIZE, |call: &mut InfoCall| call.written.truncate(4),
    &["reads written CL_DEVICE_GLOBAL_MEM_SIZE:4"])]
#[case::short_buffer_is_filled(CL_DEVICE_NAME,
    |call: &mut InfoCall| (call.status, call.written) = (CL_SUCCESS, b"Stand-in\0".to_vec()),
    &["short_buffers bounds CL_DEVICE_NAME:overrun", "short_buffers short_buffer CL_DEVICE_NAME:CL_SUCCESS"])]
#[case::empty_buffer_is_taken(CL_DEVICE_NAME, |call: &mut InfoCall| if call.room == Some(0) { call.status = CL_SUCCESS },
    &["short_buffers short_buffer CL_DEVICE_NAME:CL_SUCCESS"])]
#[case::null_device(CL_DEVICE_VENDOR_ID, |call: &mut InfoCall| if call.device == 0 { call.status = CL_INVALID_VALUE },
    &["arguments arguments null_device:CL_INVALID_VALUE"])]
#[case::no_output(CL_DEVICE_VENDOR_ID,
    |call: &mut InfoCall| if call.room.is_none() && !call.has_size_pointer { call.status = CL_INVALID_VALUE },
    &["arguments arguments no_output:CL_INVALID_VALUE"])]
fn a_faulty_call_is_found(#[case] param: Param, #[case] fault: Fault, #[case] expected: &[&str]) {
    assert_eq!(findings(&*Driver::new().faulty(param.number, fault).device()), expected);
}

#[rstest]
#[case(CL_DEVICE_SINGLE_FP_CONFIG, &[0; 4], "sizes size CL_DEVICE_SINGLE_FP_CONFIG:4")]
#[case(CL_DEVICE_MAX_WORK_ITEM_SIZES, &[1; 12], "sizes size CL_DEVICE_MAX_WORK_ITEM_SIZES:12")]
#[case(CL_DEVICE_IL_VERSION, &[], "sizes size CL_DEVICE_IL_VERSION:0")]
#[case(CL_DEVICE_IL_VERSION, b"SPIR-V", "reads string CL_DEVICE_IL_VERSION:unterminated")]
#[case(CL_DEVICE_ILS_WITH_VERSION, &[b'x'; 68], "reads string CL_DEVICE_ILS_WITH_VERSION:unterminated")]
#[case(CL_DEVICE_AVAILABLE, &4_u32.to_ne_bytes(), "reads domain CL_DEVICE_AVAILABLE:4")]
#[case(CL_DEVICE_PLATFORM, &[0; 8], "handles handle CL_DEVICE_PLATFORM:null")]
#[case(CL_DEVICE_PARENT_DEVICE, &[1; 8], "handles handle CL_DEVICE_PARENT_DEVICE:other")]
fn a_faulty_value_is_found(#[case] param: Param, #[case] value: &[u8], #[case] expected: &str) {
    assert_eq!(findings(&*Driver::new().with(param, value).device()), [expected]);
}

#[test]
fn every_test_finds_a_call_that_succeeds_wrongly() {
    let faults: [(Param, Fault); 4] = [
        (CL_DEVICE_NAME, |call| call.told = None),
        (CL_DEVICE_PLATFORM, |call| call.written.fill(0)),
        (CL_DEVICE_GLOBAL_MEM_SIZE, |call| call.written.truncate(4)),
        (CL_DEVICE_VENDOR_ID, |call| call.status = CL_SUCCESS),
    ];
    for test in tests_of("opencl") {
        let trips = |(param, fault): &(Param, Fault)| {
            !run(&*Driver::new().faulty(param.number, *fault).device(), test).violations.is_empty()
        };
        assert!(faults.iter().any(trips), "no fault trips {}", test.name);
    }
}

#[test]
fn an_unknown_parameter_must_be_refused() {
    let device = Driver::new().faulty(0x7fff_ffff, |call| call.status = CL_SUCCESS).device();
    assert_eq!(findings(&*device), ["arguments arguments unknown_parameter:CL_SUCCESS"]);
}

#[rstest]
#[case("OpenCL 1.2", "", 0)]
#[case("OpenCL 1.2", "cl_khr_il_programs", 0)]
#[case("OpenCL 1.2", "cl_khr_icd  cl_khr_il_program ", 1)]
#[case("OpenCL 2.1 vendor", "", 1)]
fn only_the_version_or_an_extension_obliges_a_device(
    #[case] version: &str,
    #[case] extensions: &str,
    #[case] expected: usize,
) {
    let driver = (Driver::new().with(CL_DEVICE_VERSION, version))
        .with(CL_DEVICE_EXTENSIONS, extensions)
        .faulty(CL_DEVICE_IL_VERSION.number, |call| call.status = CL_INVALID_VALUE);
    assert_eq!(findings(&*driver.device()).len(), expected);
}

#[rstest]
#[case(0, &[])]
#[case(1, &["reads written CL_DEVICE_LUID_KHR:8"])]
fn only_a_valid_luid_must_be_written(#[case] valid: u32, #[case] expected: &[&str]) {
    let driver = (Driver::new().with(CL_DEVICE_EXTENSIONS, "cl_khr_device_uuid"))
        .with(CL_DEVICE_LUID_VALID_KHR, valid)
        .faulty(CL_DEVICE_LUID_KHR.number, |call| call.written.clear());
    assert_eq!(findings(&*driver.device()), expected);
}

#[test]
fn a_sub_device_must_name_its_parent() {
    let root = (Driver::new().with(CL_DEVICE_PARTITION_PROPERTIES, CL_DEVICE_PARTITION_BY_COUNTS))
        .with(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 2_u32)
        .faulty(CL_DEVICE_PARENT_DEVICE.number, |call| call.written.fill(0))
        .device();
    let parts = root.partition(2).unwrap();
    assert_eq!(findings(&*parts[0]), ["handles handle CL_DEVICE_PARENT_DEVICE:null"]);
}

#[test]
fn unwritten_bytes_after_a_nul_are_a_warning() {
    let driver = (Driver::new().with(CL_DEVICE_NAME, "a\0\0\0"))
        .faulty(CL_DEVICE_NAME.number, |call| call.written.truncate(2));
    assert_eq!(findings(&*driver.device()), ["reads written CL_DEVICE_NAME:3 (warning)"]);
}

#[rstest]
#[case(CL_DEVICE_TYPE_GPU, "")]
#[case(CL_DEVICE_TYPE_CPU, " (warning)")]
fn only_a_gpu_must_tell_intels_attributes(#[case] kind: u64, #[case] mark: &str) {
    let driver = (Driver::new().with(CL_DEVICE_EXTENSIONS, "cl_intel_device_attribute_query"))
        .with(CL_DEVICE_TYPE, kind)
        .faulty(CL_DEVICE_ID_INTEL.number, |call| call.status = CL_INVALID_VALUE);
    let expected = format!("sizes supported CL_DEVICE_ID_INTEL:CL_INVALID_VALUE{mark}");
    assert_eq!(findings(&*driver.device()), [expected]);
}

#[rstest]
#[case(Driver::new().with(CL_DEVICE_VERSION, "3.0"), "reads string CL_DEVICE_VERSION:malformed", "VERSION")]
#[case(Driver::new().faulty(CL_DEVICE_EXTENSIONS.number, |call| call.status = CL_OUT_OF_RESOURCES),
    "sizes supported CL_DEVICE_EXTENSIONS:CL_OUT_OF_RESOURCES", "EXTENSIONS")]
fn no_test_passes_while_the_parameters_to_ask_are_unknown(
    #[case] driver: Driver,
    #[case] finding: &str,
    #[case] query: &str,
) {
    let (blocked, found): (Vec<_>, Vec<_>) = (findings(&*driver.device()).into_iter())
        .partition(|line| line.ends_with(&format!("{query} gave no sound value")));
    assert!(blocked.iter().any(|line| line.starts_with("short_buffers")), "{blocked:?}");
    assert_eq!(found, [finding]);
}
