//! The calls that only help a test: a failure in one is never a "no", and never thrown away.

use crate::support::{Outcome, Suite, faulty_library};
use rstest::rstest;

/// The first Level Zero adapter with `faults`, and the shipped exemptions.
fn level_zero(faults: &str, arguments: &[&str]) -> Outcome {
    on_level_zero(Suite::wrapping(faults), arguments)
}

fn on_level_zero(suite: Suite, arguments: &[&str]) -> Outcome {
    suite.run(&[&["--backend", "ur_level_zero", "--known-failures", "builtin"], arguments].concat())
}

/// `suite` with a copy of the faulty library that does not export `functions`.
fn without(suite: Suite, functions: &[&str]) -> Suite {
    let mut library = std::fs::read(faulty_library()).unwrap();
    for function in functions {
        let symbol = format!("\0{function}\0");
        let at = library.windows(symbol.len()).position(|bytes| bytes == symbol.as_bytes());
        library[at.unwrap() + 1] = b'_';
    }
    let path = suite.write("libur.so", library).path("libur.so");
    suite.env("UR_CONFORM_UR_LIBRARY", path)
}

#[track_caller]
fn assert_fails(run: &Outcome, test: &str, function: &str, got: &str) {
    // A backend that was named and cannot start is exit 3.
    assert!(matches!(run.status.code(), Some(1 | 3)), "{run}");
    let test = run.test(test);
    let mut findings = test.findings();
    assert!(findings.any(|found| found["call"] == function && found["got"] == got), "{test:?}");
}

#[rstest]
#[case("urLoaderConfigCreate", "startup")]
#[case("urLoaderConfigEnableLayer", "startup")]
#[case("urDevicePartition", "create_sub_devices")]
#[case("urDeviceRelease", "shutdown")]
#[case("urAdapterRelease", "shutdown")]
#[case("urLoaderConfigRelease", "shutdown")]
#[case("urLoaderTearDown", "shutdown")]
fn a_helping_call_that_fails_or_is_not_exported_is_a_finding(
    #[case] function: &str,
    #[case] test: &str,
) {
    let suite = |faults: &str| Suite::faulty(faults).env("FAULTY_UR_SUB_DEVICES", "2");
    let run = suite(&format!("{function} code=UNKNOWN")).run(&["::VENDOR_ID"]);
    assert_fails(&run, test, function, "UNKNOWN");
    let run = without(suite(""), &[function]).run(&["::VENDOR_ID"]);
    assert_fails(&run, test, function, "NOT_EXPORTED");
}

#[rstest]
#[case("urPlatformGet", "UNINITIALIZED", "startup")]
#[case("urDeviceGet", "UNINITIALIZED", "startup")]
#[case("urDevicePartition", "DEVICE_NOT_FOUND", "create_sub_devices")]
#[case::a_listed_way_is_refused("urDevicePartition", "INVALID_VALUE", "create_sub_devices")]
fn an_error_is_no_empty_list(#[case] function: &str, #[case] code: &str, #[case] test: &str) {
    let suite = Suite::faulty(&format!("{function} code={code}"));
    assert_fails(
        &suite.env("FAULTY_UR_SUB_DEVICES", "2").run(&["::VENDOR_ID"]),
        test,
        function,
        code,
    );
}

#[test]
fn a_backend_that_nothing_names_is_a_finding() {
    let platform = "PLATFORM_INFO_BACKEND code=UNKNOWN";
    let run = Suite::faulty(platform).run(&["::VENDOR_ID"]);
    assert_eq!(run.exits(0).devices(), ["ur_native_cpu::0"]);
    let run =
        Suite::faulty(&format!("{platform}; ADAPTER_INFO_BACKEND size=8")).run(&["::VENDOR_ID"]);
    assert_fails(&run, "startup", "urPlatformGetInfo", "UNKNOWN");
}

#[test]
fn a_getter_that_is_not_exported_is_a_finding() {
    let run = without(Suite::faulty(""), &["urQueueGetInfo"]).run(&["::VENDOR_ID"]);
    assert_fails(&run, "startup", "urQueueGetInfo", "NOT_EXPORTED");
}

#[test]
fn a_library_for_device_queries_alone_need_export_no_more() {
    let absent = ["urContextCreate", "urContextRelease", "urQueueCreate", "urLoaderTearDown"];
    without(Suite::faulty(""), &absent).run(&[]).exits(0).says("no claim is tried");
}

#[rstest]
#[case::no_layer("urLoaderConfigEnableLayer code=LAYER_NOT_PRESENT")]
#[case::one_domain("urDevicePartition code=DEVICE_PARTITION_FAILED")]
#[case::splits_otherwise("SUPPORTED_PARTITIONS set=0x1089; urDevicePartition code=INVALID_VALUE")]
fn urs_own_way_to_say_that_there_is_no_such_thing_passes(#[case] faults: &str) {
    Suite::faulty(faults).env("FAULTY_UR_SUB_DEVICES", "2").run(&["::VENDOR_ID"]).exits(0);
}

#[rstest]
#[case("PLATFORM_INFO_BACKEND set=2; IL_VERSION code=UNKNOWN", "create_program")]
#[case("IMAGE_SUPPORT code=UNSUPPORTED_ENUMERATION", "create_sampler")]
#[case("PLATFORM_INFO_BACKEND set=2; IL_VERSION no-nul", "create_program")]
#[case(
    "PLATFORM_INFO_BACKEND set=2; IL_VERSION text=SPIR-V_1.2; COMPILER_AVAILABLE size=4",
    "create_program"
)]
#[case("USM_DEVICE_SUPPORT size=8", "create_usm_alloc")]
#[case("USM_POOL_SUPPORT code=INVALID_VALUE", "create_usm_pool")]
#[case("IMAGE_SUPPORT partial=0", "create_sampler")]
#[case("IMAGE_SUPPORT code=SUCCESS", "create_image_object")]
#[case("QUEUE_PROPERTIES code=UNKNOWN on=read", "create_command_queue")]
#[case("VIRTUAL_MEMORY_SUPPORT code=UNKNOWN", "create_physical_memory")]
#[case(
    "VIRTUAL_MEMORY_SUPPORT set=1; urVirtualMemGranularityGetInfo code=UNKNOWN",
    "create_physical_memory"
)]
#[case("COMMAND_BUFFER_SUPPORT_EXP code=UNKNOWN", "create_command_buffer")]
#[case("SUPPORTED_PARTITIONS code=UNKNOWN", "listed_partitions_split")]
#[case("CONTEXT_INFO_USM_FILL2D_SUPPORT code=UNKNOWN", "usm_fills_in_2d")]
fn an_error_or_a_malformed_answer_is_not_read_as_no(#[case] faults: &str, #[case] test: &str) {
    // Any handle will do for a context that is never used.
    let run =
        Suite::faulty(&format!("{faults}; urContextCreate made; urContextRelease code=SUCCESS"))
            .env("UR_CONFORM_FAMILY", "")
            .run(&[test]);
    assert_eq!(run.exits(1).test(test).verdict(), "blocked", "{run}");
}

#[rstest]
#[case("IL_VERSION code=UNKNOWN", "kernel")]
#[case("SUB_GROUP_SIZES_INTEL code=UNKNOWN", "kernel")]
#[case("USM_DEVICE_SUPPORT size=8", "usm_alloc")]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn no_test_of_a_real_object_turns_unsupported(#[case] faults: &str, #[case] family: &str) {
    let run = level_zero(faults, &["--family", family]);
    let mut tests = run.exits(1).tests().filter(|test| test["family"] == family);
    assert!(tests.all(|test| test.verdict() == "blocked"), "{run}");
}

#[rstest]
#[case("urDeviceGetNativeHandle", "::VENDOR_ID", "native_handle")]
#[case("urUSMFree", "USM_ALLOC_INFO_TYPE", "release_objects")]
#[case("urUSMFree", "host_usm_allocates", "host_usm_allocates")]
#[case("urContextRelease", "host_usm_allocates", "release_objects")]
#[case("urQueueFlush", "create_event", "create_event")]
#[case("urEventWait", "create_event", "create_event")]
#[case("urQueueFinish", "create_event", "create_event")]
#[case("urUSMPoolCreate", "usm_pool_allocates", "usm_pool_allocates")]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_real_call_that_fails_or_is_not_exported_is_a_finding(
    #[case] function: &str,
    #[case] filter: &str,
    #[case] test: &str,
) {
    let run = level_zero(&format!("{function} code=UNKNOWN"), &[filter]);
    assert_fails(&run, test, function, "UNKNOWN");
    let run = on_level_zero(without(Suite::wrapping(""), &[function]), &[filter]);
    assert_fails(&run, test, function, "NOT_EXPORTED");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_device_may_have_no_native_handle_but_not_a_null_one() {
    level_zero("urDeviceGetNativeHandle code=UNSUPPORTED_FEATURE", &["::VENDOR_ID"]).exits(0);
    let run = level_zero("urDeviceGetNativeHandle code=SUCCESS", &["::VENDOR_ID"]);
    assert_fails(&run, "native_handle", "urDeviceGetNativeHandle", "NULL_HANDLE");
}
