//! The answers of today's Intel drivers, against what UR's adapter makes of them.

use super::model::{GIB, list_extensions, with};
use super::*;
use ur_conform_expectations::Severity;
use ur_conform_expectations::native::{Agreement, NativeAnswer, Origin};

/// What the `native` check finds if UR gives `value`.
fn finding(device: &dyn ShimDevice, name: &str, value: impl Encode) -> Option<Severity> {
    let table = Table::builtin(Release::LATEST);
    let (query, answer) = (table.find(name).unwrap(), device.answer(name).unwrap());
    let (api, decode) = (native::Api::LevelZero, |bytes: &[u8]| query.ty.decode(bytes).unwrap());
    let theirs = NativeAnswer {
        api,
        value: decode(&answer.bytes),
        source: answer.source.as_deref()?,
        derived: answer.derived,
        alternatives: answer.alternatives.iter().map(|(it, from)| (decode(it), &**from)).collect(),
    };
    match native::compare(query, &decode(&value.encoded()), Origin::Ur(api), &theirs) {
        Agreement::Disagrees(breach) => Some(breach.severity),
        _ => None,
    }
}

#[rstest]
fn the_global_size_is_the_usable_or_the_physical_one(#[values(true, false)] listed: bool) {
    let (device, physical) = (&*root(), 20 * GIB);
    if !listed {
        list_extensions(&[]);
    }
    put(ANY, &[with!(ze_device_memory_properties_t { totalSize: 19 * GIB })]);
    put(ANY, &[with!(ze_device_memory_ext_properties_t { physicalSize: physical })]);
    assert_eq!(finding(device, "GLOBAL_MEM_SIZE", physical), None);
    assert_eq!(finding(device, "GLOBAL_MEM_SIZE", 19 * GIB), None);
    assert_eq!(finding(device, "GLOBAL_MEM_SIZE", 2 * physical), Some(Severity::Error));
}

#[test]
fn a_physical_size_of_nothing_is_no_size() {
    assert_eq!(finding(&*root(), "GLOBAL_MEM_SIZE", 0_u64), Some(Severity::Error));
}

#[rstest]
#[case("PREFERRED_VECTOR_WIDTH_DOUBLE", "preferred_vector_width_double")]
#[case("NATIVE_VECTOR_WIDTH_DOUBLE", "native_vector_width_double")]
fn a_width_of_zero_counts_only_if_the_driver_wrote_it(
    #[case] query: &str,
    #[case] member: &'static str,
) {
    assert_eq!(finding(&*root(), query, 1_u32), Some(Severity::Error));
    let device = &*root();
    spoil("ze_device_vector_width_properties_ext_t", Fault::Skips(member));
    assert_fixed(device, query, 1_u32);
    assert_said(device, "NATIVE_VECTOR_WIDTH_CHAR", 8_u32);
}

#[test]
fn an_adapter_may_pick_the_widths_of_any_simd_mode() {
    let found = [16_u32, 4, 2].map(|width| finding(&*root(), "PREFERRED_VECTOR_WIDTH_CHAR", width));
    assert_eq!(found, [None, None, Some(Severity::Warning)]);
}

#[rstest]
#[case("ze_device_properties_t", "coreClockRate", "MAX_CLOCK_FREQUENCY")]
#[case("ze_device_compute_properties_t", "maxGroupCountY", "MAX_WORK_GROUPS_3D")]
#[case("ze_device_module_properties_t", "flags", "ATOMIC_64")]
#[case("ze_device_cache_properties_t", "cacheSize", "GLOBAL_MEM_CACHE_SIZE")]
#[case("ze_driver_ipc_properties_t", "flags", "IPC_MEMORY_SUPPORT_EXP")]
#[case("ze_device_ip_version_ext_t", "ipVersion", "IP_VERSION")]
#[case("zes_power_properties_t", "maxLimit", "MAX_POWER_LIMIT")]
fn no_unwritten_member_is_the_drivers_word(
    #[case] structure: &str,
    #[case] member: &'static str,
    #[case] query: &str,
) {
    assert!(root().answer(query).unwrap().source.is_some());
    let device = root();
    spoil(structure, Fault::Skips(member));
    match numbers(Release::LATEST).is_optional(query) {
        true => assert_unsupported(&*device, query),
        false => assert_eq!(device.answer(query).unwrap().source, None),
    }
}

#[test]
fn bindless_images_are_an_error_only_where_the_driver_does_not_list_them() {
    let device = &*root();
    put(ANY, &[ze_device_image_properties_t::empty()]);
    assert_eq!(finding(device, "BINDLESS_IMAGES_SUPPORT_EXP", true), Some(Severity::Warning));
    let device = &*root();
    list_extensions(&[]);
    assert_eq!(finding(device, "BINDLESS_IMAGES_SUPPORT_EXP", true), Some(Severity::Error));
}

#[rstest]
#[case(ze_result_t::ERROR_UNSUPPORTED_FEATURE, ResultCode::UNSUPPORTED_ENUMERATION)]
#[case(ze_result_t::ERROR_DEVICE_LOST, ResultCode::DEVICE_LOST)]
fn an_extension_that_fails_is_not_taken_for_one_that_is_lacking(
    #[case] result: ze_result_t,
    #[case] code: ResultCode,
) {
    let device = root();
    spoil("ze_device_ip_version_ext_t", Fault::Fails(result));
    assert_eq!(device.answer("IP_VERSION"), Err(code));
}
