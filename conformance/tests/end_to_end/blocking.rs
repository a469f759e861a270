//! Whatever keeps a selected test from being judged is a failure or an exemption.

use crate::support::Suite;
use rstest::rstest;

fn listing(backend: &str, test: &str, check: &str, more: &str) -> String {
    format!(
        "format = 1\n[[{backend}]]\nquery = '{test}'\ncheck = '{check}'\nreason = 'Put there'\n{more}"
    )
}

#[rstest]
#[case::a_named_backend(&["--backend", "cpu,ur"], "backend ur was named")]
#[case::a_named_device(&["--backend", "cpu,ur", "--device", "cpu::0,ur_native_cpu::0"], "no device matches")]
fn a_listed_crash_at_the_start_leaves_a_backend_missing(
    #[case] flags: &[&str],
    #[case] said: &str,
) {
    let suite = Suite::faulty("urLoaderInit segfault");
    let run = suite.write("known_failures.toml", listing("ur", "startup", "crash", "")).run(flags);
    assert_eq!(run.exits(3).says(said).test("ur::startup").verdict(), "known_failure");
}

#[rstest]
#[case::a_rules_input("GLOBAL_MEM_SIZE code=UNKNOWN", "alloc_fits_global_mem", "supported")]
#[case::a_malformed_input("GLOBAL_MEM_SIZE size=4", "alloc_fits_global_mem", "size")]
#[case::the_count_of_parts("PARTITION_MAX_SUB_DEVICES code=UNKNOWN", "::ATOMIC_64", "supported")]
#[case::the_units_to_split("MAX_COMPUTE_UNITS abort", "::ATOMIC_64", "crash")]
fn a_fault_that_blocks_a_selected_test_fails_the_run_unless_it_is_listed(
    #[case] fault: &str,
    #[case] filter: &str,
    #[case] check: &str,
) {
    let (suite, query) =
        (Suite::faulty(fault).env("FAULTY_UR_SUB_DEVICES", "2"), fault.split(' ').next().unwrap());
    let run = suite.run(&[filter, "::VENDOR_ID"]);
    assert_eq!(run.exits(1).test_on("ur_native_cpu::0", query).checks(), [check]);
    suite
        .write("known_failures.toml", listing("ur", query, check, ""))
        .run(&[filter, "::VENDOR_ID"])
        .exits(0);
}

#[test]
fn a_parents_fault_that_blocks_its_part_fails_the_run() {
    let suite = Suite::faulty("VENDOR_ID code=UNKNOWN").env("FAULTY_UR_SUB_DEVICES", "2");
    let run = suite.run(&["--device", "ur_native_cpu::0.1", "--family", "partition,identity"]);
    assert_eq!(run.exits(1).test_on("ur_native_cpu::0", "VENDOR_ID").verdict(), "fail");
}

#[test]
fn a_device_that_cannot_say_its_name_is_not_left_out_in_silence() {
    let suite = Suite::faulty("NAME code=UNKNOWN device=1").env("FAULTY_UR_DEVICES", "2");
    let run = suite.run(&["--device", "*", "::ATOMIC_64"]);
    assert_eq!(run.exits(1).test_on("ur_native_cpu::1", "NAME").verdict(), "fail");
    suite.run(&["--device", "ur_native_cpu::0", "::ATOMIC_64"]).exits(0);
}

#[test]
fn a_run_in_which_every_test_is_blocked_is_not_green() {
    let suite = Suite::faulty("");
    suite.write("known_failures.toml", listing("ur", "UUID", "crash", "skip = true"));
    suite.run(&["identity::UUID"]).exits(3).says("nothing was judged");
    suite.run(&["--backend", "cpu,ur", "identity::UUID"]).exits(3).says("backend ur");
}

#[rstest]
#[case("urDeviceGetInfo code=UNKNOWN", "claims", "USM_HOST_SUPPORT")]
#[case("IL_VERSION code=UNKNOWN", "kernel", "IL_VERSION")]
#[case("USM_DEVICE_SUPPORT size=8", "usm_alloc", "USM_DEVICE_SUPPORT")]
#[ignore = "needs scripts/with-drivers"]
fn an_error_in_what_a_fixture_or_claim_asks_is_no_answer(
    #[case] fault: &str,
    #[case] family: &str,
    #[case] query: &str,
) {
    let run = Suite::wrapping(fault).run(&["--backend", "ur_level_zero", "--family", family]);
    assert_eq!(run.exits(1).test(query).verdict(), "fail");
    assert!(!run.with_verdict("blocked").is_empty(), "{run}");
}

#[rstest]
#[case("CONTEXT_INFO_NUM_DEVICES", "context", &["stable"])]
#[case("QUEUE_INFO_FLAGS", "command_queue", &[])]
#[ignore = "needs scripts/with-drivers"]
fn only_thread_safe_getters_are_raced(
    #[case] query: &str,
    #[case] family: &str,
    #[case] checks: &[&str],
) {
    let suite = Suite::wrapping(&format!("{query} by-thread"));
    let run = suite.run(&["--backend", "ur_level_zero", &format!("{family}::{query}")]);
    assert_eq!(run.test(query).checks(), checks);
}
