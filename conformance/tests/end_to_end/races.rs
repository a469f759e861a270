//! A test of order knows whether it raced.

use crate::support::Suite;

const TEST: &str = "::0::ordering::buffer_copy_waits";
const IGNORES_ITS_LIST: &str = "urEnqueueMemBufferCopy if=numEventsInWaitList \
    numEventsInWaitList:=0 phEventWaitList:=0 hQueue:=spare(hQueue)";

/// A command can only overtake another on a thread of its own.
fn suite(faults: &str) -> Suite {
    Suite::on_pocl(faults).env("POCL_CPU_MAX_CU_COUNT", "4")
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_race_that_cannot_be_provoked_is_counted_and_proves_nothing_either_way() {
    let suite = suite(IGNORES_ITS_LIST);
    suite.run(&[TEST]).exits(1);
    suite.command(&["known-failures", "add", "--from", "report.json", "--reason", "Ours"]).exits(0);
    suite.run_into("before.json", &[TEST]).exits(0);

    let at_once = "urEnqueue* then call=urQueueFinish";
    let suite = suite.faults(&format!("{IGNORES_ITS_LIST}; {at_once}"));
    let run = suite.run(&[TEST, "--baseline", "before.json"]);
    let test = run.exits(0).says("Not tested: 1 not raced").test("buffer_copy_waits");
    assert_eq!((test.verdict(), test["gap"].as_str()), ("pass", Some("unraced")));
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn the_delay_grows_until_a_slow_host_has_raced() {
    let run = suite(&format!("urEnqueueMemBufferCopy sleep=6; {IGNORES_ITS_LIST}")).run(&[TEST]);
    assert_eq!(run.exits(1).test("buffer_copy_waits").checks(), ["command"]);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_device_with_no_kernels_races_too() {
    suite("IL_VERSION text=").run(&[TEST]).exits(0);
    let run = suite(&format!("IL_VERSION text=; {IGNORES_ITS_LIST}")).run(&[TEST]);
    assert_eq!(run.exits(1).test("buffer_copy_waits").checks(), ["command"]);
}
