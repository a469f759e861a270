//! Each check of Level Zero's tests, tripped by a fault.

use super::*;
use crate::model::Verdict;
use rstest::rstest;
use ur_conform_adapters::level_zero_stand_in::model::{self, ROOT};
use ur_conform_adapters::level_zero_stand_in::sys::*;
use ur_conform_adapters::level_zero_stand_in::{ANY, Fault, Fault::*, put, root, spoil};

const PROPERTIES: (&str, &str) = ("ze_device_get_properties", "ze_device_properties_t");
const COMPUTE: (&str, &str) =
    ("ze_device_get_compute_properties", "ze_device_compute_properties_t");
const MODULE: (&str, &str) = ("ze_device_get_module_properties", "ze_device_module_properties_t");
const CACHES: (&str, &str) = ("ze_device_get_cache_properties", "ze_device_cache_properties_t");
const TILE_LIST: (&str, &str) = ("ze_device_get_sub_devices", "ze_device_handle_t");
const EXTENSIONS: (&str, &str) =
    ("ze_driver_get_extension_properties", "ze_driver_extension_properties_t");
const EU_COUNT: (&str, &str) = ("ze_eu_count_ext", "ze_eu_count_ext_t");
const MEMORY_EXT: (&str, &str) =
    ("ze_device_memory_ext_properties", "ze_device_memory_ext_properties_t");
const CHAIN: (&str, &str) = ("ze_device_properties_chain", "ze_eu_count_ext_t");
const CARD: (&str, &str) = ("zes_device_get_properties", "zes_device_properties_t");
const FAN: (&str, &str) = ("zes_fan_get_properties", "zes_fan_properties_t");

fn run(device: &dyn ShimDevice, name: &str) -> Judgement {
    super::run(device, tests_of("level_zero").iter().find(|it| it.name == name).unwrap())
}

/// Each violation as `CHECK GOT`, with `warning ` before one that is no error.
#[track_caller]
fn found(device: &dyn ShimDevice, name: &str) -> Vec<String> {
    let Judgement { excuse: None, violations, .. } = run(device, name) else {
        panic!("{name} did not run")
    };
    let prefix = |severity| if severity == Severity::Warning { "warning " } else { "" };
    violations.iter().map(|it| format!("{}{} {}", prefix(it.severity), it.check, it.got)).collect()
}

#[test]
fn a_sound_driver_passes_every_test() {
    let root = root();
    for device in root.partition(0).unwrap().iter().chain([&root]) {
        for test in tests_of("level_zero") {
            assert_eq!(found(&**device, test.name), [""; 0], "{}", test.name);
        }
    }
}

#[rstest]
#[case(PROPERTIES, Fails(ze_result_t::ERROR_UNSUPPORTED_FEATURE), &["supported UNSUPPORTED_FEATURE"])]
#[case(PROPERTIES, Overruns, &["bounds 4"])]
#[case(PROPERTIES, ClearsNext, &["warning bounds pNext"])]
#[case(PROPERTIES, Sets("stype", 0), &["warning bounds stype"])]
#[case(PROPERTIES, Skips("coreClockRate"), &["written coreClockRate"])]
#[case(PROPERTIES, Skips("id"), &["written uuid.id"])]
#[case(PROPERTIES, Skips("name"), &["written name"])]
#[case(PROPERTIES, OrsInto("flags"), &["written flags"])]
#[case(PROPERTIES, Drifts("timerResolution"), &["warning stable timerResolution"])]
#[case(PROPERTIES, DropsNul, &["string name"])]
#[case(PROPERTIES, Sets("type", 0), &["domain 0"])]
#[case(MODULE, Sets("fp32flags", 256), &["warning domain 256"])]
#[case(COMPUTE, Sets("numSubGroupSizes", 9), &["size 9"])]
#[case(COMPUTE, Skips("subGroupSizes"), &["written subGroupSizes"])]
#[case(CACHES, Fails(ze_result_t(5)), &["supported 5"])]
#[case(CACHES, Counts(u32::MAX), &["size 4294967295"])]
#[case(CACHES, Shrinks, &["size 1"])]
#[case(CACHES, KeepsCount, &["size 16"])]
#[case(CACHES, CountsWithoutArray, &["size 0"])]
#[case(CACHES, RefusesTooMany, &["read INVALID_SIZE"])]
#[case(CACHES, RefusesTooFew, &["short_buffer INVALID_SIZE"])]
#[case(CACHES, RaisesCount, &["warning short_buffer 2"])]
#[case(CACHES, TouchesSpare, &["warning bounds 1"])]
#[case(CACHES, ClearsNext, &["warning bounds pNext"])]
#[case(CACHES, Skips("cacheSize"), &["written cacheSize"])]
#[case(TILE_LIST, IgnoresCount, &["bounds 8"])]
#[case(TILE_LIST, Skips(""), &["written ze_device_handle_t"])]
#[case(EXTENSIONS, DropsNul, &["string name"])]
#[case(EU_COUNT, Skips("numTotalEUs"), &["written numTotalEUs"])]
#[case(EU_COUNT, Overruns, &["bounds 4"])]
#[case(MEMORY_EXT, Sets("bandwidthUnit", 3), &["warning domain 3"])]
#[case(MEMORY_EXT, Sets("type", 0x7fff_ffff), &["warning domain 2147483647"])]
#[case(MEMORY_EXT, Sets("type", 0x7000_0000), &["domain 1879048192"])]
#[case(EU_COUNT, Fails(ze_result_t::ERROR_UNSUPPORTED_FEATURE), &["warning supported UNSUPPORTED_FEATURE"])]
#[case(CHAIN, Skips("numTotalEUs"), &["warning written numTotalEUs"])]
#[case(CHAIN, Overruns, &["bounds 4"])]
#[case(CARD, Skips("deviceId"), &["warning written core.deviceId"])]
#[case(FAN, Sets("canControl", 2), &["warning domain 2"])]
#[case(FAN, Skips("subdeviceId"), &["written subdeviceId"])]
#[case(FAN, Fails(ze_result_t::ERROR_UNKNOWN), &["supported UNKNOWN"])]
fn a_fault_is_found(#[case] on: (&str, &str), #[case] fault: Fault, #[case] expected: &[&str]) {
    let device = root();
    spoil(on.1, fault);
    assert_eq!(found(&*device, on.0), expected);
}

#[test]
fn every_test_finds_a_call_that_overruns_its_output() {
    for test in tests_of("level_zero") {
        let device = root();
        let getters = device.getters(test, 0).unwrap();
        spoil(&getters[0].output.name, Overruns);
        let found = found(&*device, test.name);
        assert!(found.iter().any(|it| it.starts_with("bounds ")), "{}: {found:?}", test.name);
    }
}

#[rstest]
#[case(PROPERTIES, Fails(ze_result_t::ERROR_UNKNOWN), "supported bounds")]
#[case(PROPERTIES, KeepsCount, "supported bounds written string domain stable")]
#[case(TILE_LIST, DropsNul, "supported size read bounds written short_buffer stable")]
fn only_a_check_that_could_fail_has_run(
    #[case] on: (&str, &str),
    #[case] fault: Fault,
    #[case] checks: &str,
) {
    let device = root();
    spoil(on.1, fault);
    let checked = run(&*device, on.0).into_test(String::new(), None, "", None).checked;
    let names = Vec::from_iter(checked.iter().map(|check| check.name())).join(" ");
    assert_eq!(names, format!("{checks} crash timeout"));
}

#[test]
fn a_member_that_has_no_meaning_may_be_left_alone() {
    let device = root();
    spoil(PROPERTIES.1, Skips("subdeviceId"));
    assert_eq!(found(&*device, PROPERTIES.0), [""; 0]);
    assert_eq!(found(&*device.partition(0).unwrap()[0], PROPERTIES.0), ["written subdeviceId"]);

    put(ANY, &[ze_device_compute_properties_t::empty()]);
    spoil(COMPUTE.1, Skips("subGroupSizes"));
    assert_eq!(found(&*device, COMPUTE.0), [""; 0]);
}

#[rstest]
#[case(1 << 8, &[])]
#[case(0xdead_beef, &["domain 3735928559"])]
fn a_newer_driver_may_have_newer_flags_but_no_garbage(
    #[case] flags: u32,
    #[case] expected: &[&str],
) {
    let device = root();
    put(ANY, &[ze_api_version_t::new(1, 30)]);
    spoil(MODULE.1, Sets("flags", flags));
    assert_eq!(found(&*device, MODULE.0), expected);
}

#[rstest]
#[case(EU_COUNT.0, || model::list_extensions(&[]), "the driver does not list ZE_extension_eu_count")]
#[case(FAN.0, || spoil("zesInit", Fails(ze_result_t::ERROR_UNINITIALIZED)), "the driver has no Sysman")]
#[case(FAN.0, || put::<zes_fan_handle_t>(model::CARD, &[]), "Sysman lists no such component")]
#[case(FAN.0, || spoil(FAN.1, Fails(ze_result_t::ERROR_NOT_AVAILABLE)), "zesFanGetProperties returned NOT_AVAILABLE")]
#[case(CHAIN.0, || spoil(CHAIN.1, Fails(ze_result_t::ERROR_INVALID_ARGUMENT)), "zeDeviceGetProperties returned INVALID_ARGUMENT")]
#[case("ze_device_get_p2p_properties", || put(model::DRIVER, &[ze_device_handle_t(ROOT)]), "the driver has no second device")]
fn what_a_driver_need_not_have_is_unsupported(
    #[case] name: &str,
    #[case] prepare: fn(),
    #[case] reason: &str,
) {
    let device = root();
    prepare();
    assert_eq!(run(&*device, name).excuse, Some((Verdict::Unsupported, reason.into())));
}
