//! A crash, an abort, an exit or a hang costs the test that it strikes, and no other.

use crate::support::{Outcome, Suite};
use rstest::rstest;

/// Long enough for any sound test on a busy machine.
const TIMEOUT: [&str; 2] = ["--timeout", "2"];

fn query_verdicts(run: &Outcome) -> Vec<(&str, &str)> {
    let queries = run.tests().filter(|test| !test["query"].is_null());
    queries.map(|test| (test.id(), test.verdict())).collect()
}

/// Asserts that `query` fails on the first of two devices, and that all others are as ever.
#[track_caller]
fn assert_costs_one_query(query: &str, action: &str, check: &str) -> Outcome {
    let suite = Suite::faulty("").env("FAULTY_UR_DEVICES", "2");
    let clean = suite.run(&[]);
    let run = suite.faults(&format!("{query} {action} device=0")).run(&TIMEOUT);
    let struck = run.exits(1).test_on("ur_native_cpu::0", query);
    assert_eq!(struck.checks(), [check], "{run}");
    let mut expected = query_verdicts(&clean);
    expected.iter_mut().find(|(id, _)| *id == struck.id()).unwrap().1 = "fail";
    assert_eq!(query_verdicts(&run), expected, "{run}");
    assert_eq!(run.with_verdict("fail"), [query], "{run}");
    assert_eq!(run.report["complete"], true);
    run
}

#[rstest]
fn the_end_of_the_process(
    #[values("NAME", "LOCAL_MEM_SIZE")] query: &str,
    #[values(
        ("segfault", "crash SIGSEGV"),
        ("segfault-elsewhere", "crash SIGSEGV"),
        ("abort", "crash SIGABRT"),
        ("exit=0", "crash 0")
    )]
    end: (&str, &str),
) {
    let run = assert_costs_one_query(query, end.0, "crash");
    assert_eq!(run.test_on("ur_native_cpu::0", query).found(), [end.1]);
}

#[rstest]
#[case("NAME", "hang")]
#[case("LOCAL_MEM_SIZE", "deaf-hang")]
fn a_hang(#[case] query: &str, #[case] action: &str) {
    assert_costs_one_query(query, action, "timeout");
}

#[rstest]
#[case::without_a_size_pointer("SUPPORTED_PARTITIONS", "segfault on=no-size-ret")]
#[case::with_a_short_buffer("UUID", "segfault on=short")]
#[case::while_partitioning("MAX_COMPUTE_UNITS", "abort")]
#[case::with_a_child_that_holds_the_pipes("VENDOR_ID", "fork segfault")]
fn a_crash_in_one_call(#[case] query: &str, #[case] action: &str) {
    assert_costs_one_query(query, action, "crash");
}

#[rstest]
fn a_signal_that_another_library_would_swallow_is_a_crash(
    #[values((libc::SIGSEGV, "SIGSEGV"), (libc::SIGFPE, "SIGFPE"), (libc::SIGBUS, "SIGBUS"))]
    signal: (i32, &str),
) {
    let faults = format!("urLoaderInit catch-signals; ATOMIC_64 raise={} on=size", signal.0);
    let run = Suite::faulty(&faults).run(&["::ATOMIC_64"]);
    assert_eq!(run.exits(1).test("ATOMIC_64").found(), [format!("crash {}", signal.1)]);
}

#[rstest]
#[ignore = "needs scripts/with-drivers"]
fn pocl_swallows_no_signal(#[values(libc::SIGSEGV, libc::SIGFPE)] signal: i32) {
    let suite = Suite::wrapping(&format!("VENDOR raise={signal} on=size start=0"));
    let run = suite.run(&["--backend", "ur_level_zero", "identity::VENDOR"]);
    assert_eq!(run.exits(1).test("VENDOR").checks(), ["crash"]);
}

#[test]
fn a_driver_keeps_the_page_faults_that_it_arranged() {
    let suite = Suite::faulty("urLoaderInit catch-signals; ATOMIC_64 touch-page");
    suite.run(&["::ATOMIC_64"]).exits(0);
    let run = suite.faults("ATOMIC_64 touch-page").run(&["::ATOMIC_64"]);
    assert_eq!(run.exits(1).test("ATOMIC_64").found(), ["crash SIGSEGV"]);
}

#[test]
fn a_crash_on_a_bad_argument_is_one_failure() {
    let run = Suite::faulty("urDeviceGetInfo segfault on=null-handle").run(&[]);
    let failed = run.exits(1).with_verdict("fail");
    assert_eq!(failed.len(), 1, "{run}");
    assert_eq!(run.test(failed[0])["family"], "contract");
}

#[test]
fn a_crash_in_a_query_that_is_not_selected_is_noted_and_fails_nothing() {
    let run = Suite::faulty("NAME segfault").run(&["--family", "memory"]);
    assert!(run.exits(0).report["devices"][0]["name"].is_null());
    run.says("note: NAME crashed or hung on ur_native_cpu::0; its test is not selected");
}

#[rstest]
#[case("urLoaderInit segfault", "crash")]
#[case("urAdapterGet exit=0", "crash")]
#[case("urDeviceGet abort", "crash")]
#[case("urPlatformGet hang", "timeout")]
fn a_driver_that_does_not_start_is_one_failure(#[case] fault: &str, #[case] check: &str) {
    let run = Suite::faulty(fault).run(&["--backend", "cpu,ur", "--timeout", "2"]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["startup"]);
    assert_eq!(run.test("ur::startup").checks(), [check]);
    assert_eq!(run.test("cpu::0::identity::NAME").verdict(), "pass");
}

#[rstest]
#[case("urLoaderTearDown segfault")]
#[case("urAdapterRelease hang")]
fn a_driver_that_does_not_stop_is_one_failure(#[case] fault: &str) {
    let run = Suite::faulty(fault).run(&TIMEOUT);
    assert_eq!(run.exits(1).with_verdict("fail"), ["shutdown"]);
}

#[test]
fn what_a_driver_prints_is_shown_with_its_failure_alone() {
    let suite = Suite::faulty("VENDOR print=chatter; ATOMIC_64 print=last%20words abort");
    let run = suite.run(&[]);
    let output = run.exits(1).says("last words").test("ATOMIC_64")["output"].to_string();
    assert!(output.contains("last words") && !output.contains("chatter"), "{output}");

    let piped = suite.command(&["--json", "-"]);
    serde_json::from_str::<serde_json::Value>(&piped.exits(1).stdout).expect("only the report");
}

#[rstest]
fn noise_fails_nothing(#[values("flood", "close-output", "fork")] action: &str) {
    Suite::faulty(&format!("ADDRESS_BITS {action} on=size")).run(&["--strict"]).exits(0);
}

#[test]
fn a_driver_that_hangs_on_every_query_is_given_up_on_early() {
    let suite = Suite::faulty("urDeviceGetInfo deaf-hang").env("FAULTY_UR_DEVICES", "4");
    let run = suite.run(&["--timeout", "0.5"]);
    assert!(run.exits(1).events("start").len() <= 12, "{}", run.journal);
    assert_eq!(run.report["complete"], false);
    assert_eq!(run.with_verdict("pass"), [""; 0]);
    assert!(run.with_verdict("blocked").len() > 4 * 193, "{run}");
}

#[test]
fn a_device_that_is_gone_after_a_restart_does_not_pass() {
    let suite = Suite::faulty("ATOMIC_64 segfault device=0").env("FAULTY_UR_DEVICES", "2,1");
    let run = suite.run(&[]);
    assert_eq!(run.exits(1).test_on("ur_native_cpu::1", "ATOMIC_64").verdict(), "blocked");
    assert_eq!(run.report["complete"], false);
}

#[test]
fn a_list_of_more_devices_than_any_machine_has_is_refused() {
    let run = Suite::faulty("").env("FAULTY_UR_DEVICES", "100000").run(&[]);
    assert_eq!(run.exits(3).test("ur::startup").found(), ["supported ABSURD_COUNT"]);
}

#[rstest]
fn a_driver_that_breaks_the_workers_descriptors_does_not_pass(
    #[values("close-descriptors", "flood-descriptors")] action: &str,
) {
    let run = Suite::faulty(&format!("LOCAL_MEM_SIZE {action}")).run(&[]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["LOCAL_MEM_SIZE"], "{run}");
}

#[test]
fn noise_on_the_workers_socket_that_does_not_recur_is_the_librarys_failure() {
    let run = Suite::faulty("LOCAL_MEM_SIZE flood-descriptors start=0").run(&[]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["startup"], "{run}");
}
