//! Each way to Sysman, and what is read from it.

use super::model::{CARD, GIB, ON_TILE, with};
use super::*;
use crate::level_zero::stand_in::Mapped;
use crate::shim::Signed;
use crate::shim::ur_values::throttle;

const NO_SUCH_CALL: Fault = Fault::Fails(ze_result_t::ERROR_UNSUPPORTED_FEATURE);

#[rstest]
#[case::by_uuid(Start::Call, || ())]
#[case::by_search(Start::Call, || spoil(&Mapped::spelling(), NO_SUCH_CALL))]
#[case::by_variable(Start::Variable, || {
    spoil("zes_driver_handle_t", NO_SUCH_CALL);
    put(ROOT, &[zes_device_properties_t::empty()]);
    model::components(ROOT);
})]
fn a_card_has_all_its_components_and_a_tile_its_own(#[case] start: Start, #[case] prepare: fn()) {
    model::install();
    prepare();
    let card = &*root_under(Release::LATEST, start);
    assert_said(card, "GLOBAL_MEM_FREE", 3 * GIB);
    assert_said(
        card,
        "CURRENT_CLOCK_THROTTLE_REASONS",
        throttle::POWER_CAP | throttle::THERMAL_LIMIT,
    );
    assert_said(card, "FAN_SPEED", Signed(70));
    assert_said(card, "MIN_POWER_LIMIT", Signed(150_000));
    assert_said(card, "MAX_POWER_LIMIT", Signed(600_000));

    let tile = &*card.partition(0).unwrap()[1];
    assert_said(tile, "GLOBAL_MEM_FREE", 2 * GIB);
    assert_said(tile, "CURRENT_CLOCK_THROTTLE_REASONS", throttle::THERMAL_LIMIT);
    assert_said(tile, "FAN_SPEED", Signed(40));
    assert_unsupported(tile, "MIN_POWER_LIMIT");
    assert_said(tile, "MAX_POWER_LIMIT", Signed(300_000));
    assert_eq!(calls("zesInit") > 0, start == Start::Call);
}

#[test]
fn a_tile_that_is_listed_as_a_root_has_only_its_own_memory() {
    let device = &*root();
    put::<Mapped>(ROOT, &[[CARD, 1]]);
    assert_said(device, "GLOBAL_MEM_FREE", GIB);
}

#[test]
fn live_values_are_read_afresh() {
    let device = &*root();
    assert_said(device, "GLOBAL_MEM_FREE", 3 * GIB);
    put(ON_TILE[1], &[with!(zes_mem_state_t { free: 0 })]);
    assert_said(device, "GLOBAL_MEM_FREE", GIB);
    put(ON_TILE[1], &[with!(zes_mem_state_t { free: u64::MAX })]);
    assert_said(device, "GLOBAL_MEM_FREE", 8 * GIB);
    assert_eq!(calls("zesInit"), 1);
}

#[test]
fn a_reason_that_ur_has_no_name_for_is_other() {
    let device = &*root();
    spoil("zes_freq_state_t", Fault::Sets("throttleReasons", 1 << 7 | 1 << 2));
    assert_said(
        device,
        "CURRENT_CLOCK_THROTTLE_REASONS",
        throttle::OTHER | throttle::CURRENT_LIMIT,
    );
}

#[rstest]
#[case("zesInit", &["GLOBAL_MEM_FREE", "FAN_SPEED", "MAX_POWER_LIMIT", "PCI_ADDRESS"])]
#[case("zes_mem_state_t", &["GLOBAL_MEM_FREE"])]
#[case("zes_freq_handle_t", &["CURRENT_CLOCK_THROTTLE_REASONS"])]
#[case("int32_t", &["FAN_SPEED"])]
#[case("zes_power_properties_t", &["MIN_POWER_LIMIT", "MAX_POWER_LIMIT"])]
fn what_sysman_refuses_is_unsupported(#[case] refused: &str, #[case] queries: &[&str]) {
    let device = &*root();
    model::list_extensions(&[]);
    spoil(refused, Fault::Fails(ze_result_t::ERROR_INSUFFICIENT_PERMISSIONS));
    queries.iter().for_each(|query| assert_unsupported(device, query));
}

#[test]
fn sysman_and_the_extensions_stand_in_for_each_other() {
    let device = &*root();
    spoil("ze_pci_ext_properties_t", NO_SUCH_CALL);
    spoil("zes_mem_handle_t", NO_SUCH_CALL);
    assert_said(device, "PCI_ADDRESS", "0001:4d:00.0");
    assert_said(device, "GLOBAL_MEM_FREE", 5 * GIB);
}
