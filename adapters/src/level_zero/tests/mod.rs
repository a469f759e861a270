//! The shim against a stand-in driver. The real one is in the end-to-end tests.

mod answers;
mod intel;
mod sysman;

use super::live::Live;
use super::stand_in::{ANY, API, Fault, calls, model, numbers, put, root, root_under, spoil};
use super::sysman::Start;
use crate::shim::{Encode, ShimDevice};
use crate::{CallError, Handle, LoadError};
use level_zero_sys::*;
use model::{ROOT, TILES};
use rstest::rstest;
use ur_conform_expectations::{Release, ResultCode, Table, native};

fn adopted(handle: usize) -> Result<Box<dyn ShimDevice>, LoadError> {
    // SAFETY: the stand-in never dereferences a handle.
    let handle = unsafe { Live::new(ze_device_handle_t(handle)) };
    Ok(Box::new(super::locate(&API, handle, Start::Inherit, &numbers(Release::LATEST))?))
}

/// Asserts a value that came from the driver.
#[track_caller]
fn assert_said(device: &dyn ShimDevice, query: &str, value: impl Encode) {
    let answer = device.answer(query).unwrap_or_else(|code| panic!("{query}: {code}"));
    assert_eq!(answer.bytes, value.encoded(), "{query}");
    assert!(answer.source.is_some(), "{query} has no source");
}

/// Asserts a value that is the shim's own.
#[track_caller]
fn assert_fixed(device: &dyn ShimDevice, query: &str, value: impl Encode) {
    assert_eq!(device.answer(query), crate::shim::fixed(value), "{query}");
}

#[track_caller]
fn assert_unsupported(device: &dyn ShimDevice, query: &str) {
    assert_eq!(device.answer(query), Err(ResultCode::UNSUPPORTED_ENUMERATION), "{query}");
}

#[test]
fn no_hardware_is_no_fault() {
    model::install();
    spoil("zeInit", Fault::Fails(ze_result_t::ERROR_UNINITIALIZED));
    let error = super::open(&API, Start::Call, &numbers(Release::LATEST)).err();
    assert!(matches!(error, Some(LoadError::Absent(_))), "{error:?}");
}

#[rstest]
#[case("zeInit", Fault::Fails(ze_result_t::ERROR_DEVICE_LOST), "zeInit", "DEVICE_LOST")]
#[case("ze_driver_handle_t", Fault::Fails(ze_result_t(99)), "zeDriverGet", "99")]
#[case("ze_device_handle_t", Fault::Counts(u32::MAX), "zeDeviceGet", "UNSUPPORTED_SIZE")]
fn a_failed_start_names_its_call(
    #[case] spoilt: &str,
    #[case] fault: Fault,
    #[case] call: &str,
    #[case] got: &str,
) {
    model::install();
    spoil(spoilt, fault);
    let error = super::open(&API, Start::Call, &numbers(Release::LATEST)).err();
    assert_eq!(error, Some(LoadError::Failed(CallError::new(call, got))));
}

#[test]
fn an_answer_is_read_once_under_each_fill_and_only_when_needed() {
    let device = root();
    assert_eq!((calls("ze_device_properties_t"), calls("zesInit")), (0, 0));
    assert_said(&*device, "NAME", "Stand-in");
    assert_said(&*device, "NAME", "Stand-in");
    assert_eq!((calls("ze_device_properties_t"), calls("ze_device_image_properties_t")), (2, 0));
}

#[test]
fn tiles_are_sub_devices() {
    let device = root();
    let tiles = device.partition(0).unwrap();
    let handles: Vec<_> = tiles.iter().map(|tile| tile.native().unwrap()).collect();
    assert_eq!(handles, TILES.map(|tile| (native::Api::LevelZero, Handle(tile))));
    assert_said(&*device, "PARTITION_MAX_SUB_DEVICES", 2_u32);
    assert_said(&*device, "SUPPORTED_PARTITIONS", [0x1088_u32]);
    assert_fixed(&*device, "PARTITION_TYPE", [0_u32; 0]);
    assert_fixed(&*tiles[1], "PARTITION_TYPE", [0x1088_u32, 1]);
    assert_said(&*tiles[1], "PARTITION_AFFINITY_DOMAIN", 0_u32);

    spoil("ze_device_handle_t", Fault::Fails(ze_result_t::ERROR_DEVICE_LOST));
    let error = CallError::new("zeDeviceGetSubDevices", "DEVICE_LOST");
    assert_eq!(device.partition(0).err(), Some(error));
}

#[test]
fn adopting_starts_nothing() {
    model::install();
    let tile = adopted(TILES[1]).unwrap();
    assert_said(&*tile, "GLOBAL_MEM_FREE", 2 * model::GIB);
    assert_fixed(&*tile, "PARTITION_TYPE", [0x1088_u32, 1]);
    assert_eq!((calls("zeInit"), calls("zesInit")), (0, 0));
}

#[test]
fn an_adopted_device_is_asked_with_its_own_driver() {
    model::install();
    assert!(adopted(99).is_ok(), "an unlisted device can only be the one driver's");
    put(ANY, &[ze_driver_handle_t(7), ze_driver_handle_t(model::DRIVER)]);
    put(7, &[ze_api_version_t::new(1, 0)]);
    assert_said(&*adopted(ROOT).unwrap(), "PLATFORM_INFO_VERSION", "1.13");
    assert!(matches!(adopted(99), Err(LoadError::Absent(_))));
}
