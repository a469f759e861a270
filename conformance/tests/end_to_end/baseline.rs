//! `--baseline` and `diff` fail for the same losses, and for nothing that a selection left out.

use crate::support::Suite;
use rstest::rstest;
use serde_json::json;

const CAPABLE: &str =
    "DEVICE_ID set=7; ATOMIC_64 set=1; SINGLE_FP_CONFIG set=255; EXTENSIONS text=one%20two";

fn with_baseline(suite: Suite) -> Suite {
    suite.run_into("before.json", &[]);
    suite
}

/// Asserts what both commands make of a run with `arguments`.
#[track_caller]
fn both(suite: &Suite, arguments: &[&str], lost: Option<&str>) {
    let run = suite.run(&[&["--baseline", "before.json"], arguments].concat());
    for outcome in [&run, &suite.command(&["diff", "before.json", "report.json"])] {
        outcome.exits(i32::from(lost.is_some())).says(lost.unwrap_or_default());
    }
    assert_eq!(run.report["lost"].is_array(), lost.is_some());
}

#[rstest]
#[case::an_answer("DEVICE_ID code=UNSUPPORTED_ENUMERATION", "now no answer")]
#[case::a_boolean("ATOMIC_64 set=0", "ATOMIC_64: was true; now false")]
#[case::a_flag("SINGLE_FP_CONFIG set=253", "no longer has ROUND_TO_NEAREST")]
#[case::an_extension("EXTENSIONS text=two%20three", "no longer has one")]
fn a_capability_that_is_gone_fails(#[case] fault: &str, #[case] lost: &str) {
    let suite = with_baseline(Suite::faulty(CAPABLE)).faults(&format!("{CAPABLE}; {fault}"));
    let query = format!("::{}", fault.split(' ').next().unwrap());
    suite.run(&[&query]).exits(0);
    let run = suite.run(&[&query, "--baseline", "before.json", "--junit", "out.xml"]);
    assert!(suite.read("out.xml").contains(lost), "{}", run.exits(1).says(lost));
    suite.command(&["diff", "before.json", "report.json"]).exits(1).says("1 lost");
    suite.command(&["report", "report.json"]).exits(1).says(lost);
    both(&suite, &["--family", "usm"], None);
}

#[test]
fn a_device_that_is_gone_fails_where_it_was_selected() {
    let suite = Suite::faulty("NAME text=Acme").env("UR_CONFORM_BACKEND", "cpu,ur");
    let suite = with_baseline(suite.env("FAULTY_UR_DEVICES", "2")).env("FAULTY_UR_DEVICES", "1");
    for selectors in [&[][..], &["--device", "Acme"], &["--backend", "ur", "::TYPE"]] {
        both(&suite, selectors, Some("the device is gone"));
    }
    for selectors in [&["--device", "ur_native_cpu::0"][..], &["--backend", "cpu"], &["cpu::0::"]] {
        both(&suite, selectors, None);
    }
}

#[test]
fn a_check_that_no_longer_runs_fails() {
    let suite = with_baseline(Suite::faulty(""));
    suite.write(
        "known_failures.toml",
        "[[ur]]\nquery = 'MAX_COMPUTE_UNITS'\ncheck = 'stable'\nflaky = true\nreason = 'Races'\n",
    );
    let suite = suite.faults("MAX_COMPUTE_UNITS by-order");
    let run = suite.run(&[]);
    assert!(!run.exits(0).with_verdict("blocked").is_empty());
    both(&suite, &[], Some("no longer checked: rule"));
}

#[test]
fn gains_fixes_and_live_values_are_no_loss() {
    let before =
        "ATOMIC_64 set=0; SINGLE_FP_CONFIG flip=0x10000; CURRENT_CLOCK_THROTTLE_REASONS set=1";
    let suite = with_baseline(Suite::faulty(before));
    both(&suite.faults("CURRENT_CLOCK_THROTTLE_REASONS set=0"), &[], None);
}

/// Such a report has no `left_out`, rules that are gone, and a `pass` for rules that do not apply.
#[test]
fn a_baseline_of_the_first_release_is_held_to_the_driver_alone() {
    let suite = Suite::faulty(CAPABLE);
    let mut old = suite.run(&[]).report;
    old.as_object_mut().unwrap().remove("left_out");
    let tests = old["tests"].as_array_mut().unwrap();
    for rule in
        tests.iter_mut().filter(|test| test["query"].is_null() && test["verdict"] == "unsupported")
    {
        (rule["verdict"], rule["checked"]) = (json!("pass"), json!(["rule"]));
    }
    let mut dropped = tests.iter().find(|test| test["checked"] == json!(["rule"])).unwrap().clone();
    dropped["id"] = json!("ur_native_cpu::0::memory::a_rule_that_was_dropped");
    tests.push(dropped);
    suite.write("before.json", old.to_string());
    both(&suite, &[], None);
    both(&suite.faults("ATOMIC_64 set=0"), &["ATOMIC_64"], Some("now false"));
}

#[test]
fn an_empty_report_is_no_baseline_and_no_good_run() {
    let suite = with_baseline(Suite::faulty(""));
    let mut empty = suite.run(&["NO_SUCH_TEST"]).report;
    suite.command(&["diff", "before.json", "report.json"]).exits(3);
    empty.as_object_mut().unwrap().remove("errors");
    suite.write("empty.json", empty.to_string());
    suite.command(&["diff", "before.json", "empty.json"]).exits(3).says("no test in common");
    suite.command(&["diff", "empty.json", "before.json"]).exits(3);
    suite.command(&["report", "before.json", "empty.json"]).exits(3).says("has no tests");
    suite.run(&["--baseline", "empty.json"]).exits(2).says("empty.json");
    suite.run(&["--baseline", "absent.json"]).exits(2).says("absent.json");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn on_real_ur_the_native_checks_must_stay() {
    let suite = Suite::wrapping("").env("UR_CONFORM_KNOWN_FAILURES", "builtin");
    let suite = with_baseline(suite.env("UR_CONFORM_FAMILY", "device"));
    both(&suite, &[], None);
    both(&suite, &["--backend", "ur_level_zero", "--family", "memory"], None);
    let suite = suite.faults("urDeviceGetNativeHandle code=UNSUPPORTED_FEATURE");
    both(&suite, &["--backend", "ur_level_zero"], Some("no longer checked: native"));
}

#[test]
fn a_new_warning_is_worse_until_it_is_listed() {
    let suite = with_baseline(Suite::faulty("")).faults("VENDOR text=a%ff");
    both(&suite, &["::VENDOR"], Some("string (warning)"));
    let entry = "[[ur]]\nquery = 'VENDOR'\ncheck = 'string'\nreason = 'Latin-1'\n";
    suite.write("known_failures.toml", entry).run(&["--baseline", "before.json"]).exits(0);
}

#[rstest]
#[case("urEnqueueMemBufferFill", "::transfers::buffer_fill")]
#[case("urEnqueueMemBufferCopyRect", "::transfers::buffer_copy_rect")]
#[case("urEnqueueMemBufferReadRect", "::transfers::buffer_read_rect")]
#[case("urEnqueueMemBufferMap", "::transfers::buffer_map")]
#[case("urEnqueueUSMFill", "::transfers::usm_fill")]
#[case("urEnqueueMemBufferWriteRect", "::transfers::buffer_write_rect")]
#[case("urEnqueueEventsWaitWithBarrier", "::ordering::barrier_with_list")]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_command_that_is_gone_is_a_loss(#[case] function: &str, #[case] test: &str) {
    let suite = Suite::on_pocl("");
    let suite = with_baseline(suite.env("UR_CONFORM_FILTER", format!("ur_opencl::0{test}")));
    both(&suite, &[], None);
    both(&suite.faults(&format!("{function} code=UNSUPPORTED_FEATURE")), &[], Some(test));
}

#[rstest]
#[case::a_boolean("ATOMIC_64 set=0 start=1", "was true; now false in round 2")]
#[case::an_answer("DEVICE_ID code=UNSUPPORTED_ENUMERATION start=2", "now no answer")]
#[case::in_the_first_round("DEVICE_ID code=UNSUPPORTED_ENUMERATION start=0", "in round 1")]
fn every_round_is_held_to_the_baseline(#[case] fault: &str, #[case] lost: &str) {
    let suite = Suite::faulty(CAPABLE).env("UR_CONFORM_FILTER", "::ATOMIC_64,::DEVICE_ID");
    let suite = with_baseline(suite);
    both(&suite, &["--repeat", "3"], None);
    let suite = suite.faults(&format!("{CAPABLE}; {fault}"));
    both(&suite, &["--repeat", "3"], Some(lost));
    // What the baseline had only in some of its own rounds is not lost.
    suite.run_into("before.json", &["--repeat", "3"]).says("3 of 3 rounds ran");
    both(&suite, &["--repeat", "3"], None);
}

#[test]
fn a_device_that_is_missing_in_the_first_round_fails_the_run() {
    let suite = Suite::faulty("").env("FAULTY_UR_DEVICES", "3").env("UR_CONFORM_FILTER", "::NAME");
    let suite = with_baseline(suite).env("FAULTY_UR_DEVICES", "1,3");
    let run = suite.run(&["--baseline", "before.json", "--repeat", "2"]);
    run.exits(3).says("ur_native_cpu::2 was missing before round 2");
    suite.command(&["diff", "before.json", "report.json"]).exits(3);
}

#[test]
fn a_baseline_that_can_prove_nothing_is_exit_3() {
    let suite = Suite::faulty("").env("UR_CONFORM_FILTER", "::NAME");
    let neither_passes = |why| {
        suite.run(&["--baseline", "before.json"]).exits(3).says(why);
        suite.run(&[]).exits(0);
        suite.command(&["diff", "before.json", "report.json"]).exits(3).says(why);
    };
    suite.run_into("before.json", &["--backend", "cpu"]).exits(0);
    neither_passes("no test in common");
    let run = suite.run(&["--baseline", "before.json", "--backend", "cpu,ur"]);
    run.exits(0).says("the baseline has no test of ur_native_cpu");

    let mut incomplete = suite.run(&[]).report;
    incomplete["complete"] = json!(false);
    suite.write("before.json", incomplete.to_string());
    neither_passes("the earlier run is incomplete");
}
