//! Every report leads with the causes, worst first, and its rerun hint reproduces them.

use crate::repro::assert_each_cause_is_shown;
use crate::support::{Outcome, Suite};
use crate::whole_runs::{first_on_simulator, green_on_simulator};
use std::collections::BTreeSet;
use std::path::Path;

/// One slip in every query, a wrong value, an overrun and a crash.
const FAULTS: &str = "urDeviceGetInfo code=INVALID_VALUE on=short; ATOMIC_64 set=4; \
                      MAX_SAMPLERS overrun=2 on=read; VENDOR segfault on=no-size-ret device=1";

fn headings<'a>(text: &'a str, label: &str) -> Vec<&'a str> {
    let lines = text.lines().filter_map(|line| line.strip_prefix(label));
    lines.filter_map(|line| line.trim().split(':').next()).collect()
}

/// Runs the first rerun hint of `run` in a shell with none of the suite's variables.
fn rerun(run: &Outcome, faults: &str) -> Outcome {
    let hint = run.stdout.lines().find_map(|line| line.strip_prefix("  rerun: ")).unwrap();
    let folder = Path::new(env!("CARGO_BIN_EXE_ur-conform")).parent().unwrap();
    let suite = Suite::new().faults(faults).env("FAULTY_UR_DEVICES", "2").env("PATH", folder);
    let suite = suite.env("FAULTY_UR_SUB_DEVICES", if run.devices().len() > 2 { "2" } else { "0" });
    let mut shell = suite.prepare_program("/bin/sh");
    shell.args(["-c", &format!("{hint} --json again.json")]);
    suite.finish(shell.spawn().unwrap()).with_report(&suite.path("again.json"))
}

#[test]
fn every_report_leads_with_the_causes_worst_first() {
    let suite = Suite::faulty("").env("FAULTY_UR_DEVICES", "2");
    suite.run_into("before.json", &[]).exits(0);
    let suite =
        suite.faults(FAULTS).env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "summary.md");
    let run = suite.run(&["--html", "page.html"]);
    let order = ["crash", "bounds", "domain", "short_buffer"];
    let diff = suite.command(&["diff", "before.json", "report.json"]);
    for outcome in [&run, &diff, &suite.command(&["report", "report.json"])] {
        assert!(
            outcome.exits(1).stdout.starts_with("FAIL  crash: SIGSEGV in urDeviceGetInfo"),
            "{outcome}"
        );
        assert_eq!(headings(&outcome.stdout, "FAIL "), order, "{outcome}");
        assert!(outcome.stdout.lines().count() < 80, "{outcome}");
    }
    run.says("INVALID_VALUE instead of INVALID_SIZE").says("queries on 2 devices of ur_native_cpu");
    run.says("into a buffer that is one byte short")
        .says(") returned UR_RESULT_ERROR_INVALID_VALUE");
    assert_eq!(run.stdout.matches("\n::error ").count(), order.len());
    for file in ["summary.md", "page.html"].map(|name| suite.read(name)) {
        let places = order.map(|check| file.find(&format!("{check}: ")).unwrap());
        assert!(places.is_sorted() && Some(places[3]) < file.find("Imaginary"), "{file}");
    }

    let causes = run.report["causes"].as_array().unwrap();
    assert_eq!(Vec::from_iter(causes.iter().map(|cause| &cause["check"])), order);
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let grouped = causes.iter().flat_map(|cause| {
        let ids = cause["tests"].as_array().unwrap().iter();
        ids.map(move |id| (text(id), format!("{} {}", text(&cause["check"]), text(&cause["got"]))))
    });
    let found = run
        .tests()
        .flat_map(|test| test.found().into_iter().map(move |found| (test.id().to_owned(), found)));
    assert_eq!(BTreeSet::from_iter(grouped), BTreeSet::from_iter(found));
}

#[test]
fn a_fault_of_the_loader_is_said_once() {
    let suite = Suite::faulty("urLoaderConfigGetInfo code=INVALID_VALUE on=short")
        .env("FAULTY_UR_DEVICES", "3");
    let run = suite.run(&["--family", "loader"]);
    assert_eq!(headings(&run.exits(1).says("of the loader\n").stdout, "FAIL "), ["short_buffer"]);
}

#[test]
fn warnings_are_counted_and_shown_in_full_on_request() {
    let suite = Suite::faulty("VENDOR text=a%ff; NAME text=a%ff").env("FAULTY_UR_DEVICES", "2");
    let tests = ["identity::VENDOR", "identity::NAME"];
    let run = suite.run(&tests);
    assert!(
        !run.exits(0)
            .says("WARN  string: ")
            .says("2 queries on 2 devices")
            .stdout
            .contains("at byte 1")
    );
    assert_eq!(run.report["causes"], serde_json::json!([]));
    suite.run(&[&tests[..], &["--verbose"]].concat()).says("at byte 1").says("also: ");
    suite.run(&[&tests[..], &["--strict"]].concat()).exits(1).says("FAIL  string: ");
}

#[test]
fn the_rerun_hint_carries_the_timeout_and_the_variables() {
    let faults = "MAX_SAMPLERS hang device=1";
    let suite =
        Suite::faulty(faults).env("FAULTY_UR_DEVICES", "2").env("UR_CONFORM_TIMEOUT", "1.5");
    let run = suite.env("ONEAPI_DEVICE_SELECTOR", "native_cpu:*;it's $HOME").run(&["::image::"]);
    let again = rerun(run.exits(1), faults);
    assert_eq!(again.exits(1).says("after 1.5 s").devices(), ["ur_native_cpu::1"]);
    assert_eq!(again.report["variables"]["ONEAPI_DEVICE_SELECTOR"], "native_cpu:*;it's $HOME");
}

#[test]
fn the_rerun_hint_selects_one_test() {
    let faults = "VENDOR text=a no-nul";
    let suite = Suite::faulty(faults).env("FAULTY_UR_SUB_DEVICES", "2");
    let again = rerun(suite.run(&["--family", "identity"]).exits(1), faults);
    let ids = Vec::from_iter(again.exits(1).tests().map(|test| test.id()));
    assert_eq!(ids, ["ur_native_cpu::0::identity::VENDOR"]);
}

#[test]
fn the_variables_of_several_causes_are_given_once() {
    let run = Suite::faulty(FAULTS).env("ONEAPI_DEVICE_SELECTOR", "a b").run(&[]);
    run.exits(1).says(" ONEAPI_DEVICE_SELECTOR='a b'\n").says("\n  export ");
    assert_eq!(run.stdout.matches("ONEAPI_DEVICE_SELECTOR").count(), 1, "{run}");
    assert_eq!(run.stdout.matches("rerun: ur-conform ").count(), 3, "{run}");
    assert!(run.report["causes"][2]["rerun"].to_string().contains("ONEAPI_DEVICE_SELECTOR"));
}

#[test]
fn the_rerun_hint_keeps_the_queries_that_an_unstable_answer_depends_on() {
    let faults = "MAX_SAMPLERS by-order";
    let run = Suite::faulty(faults).env("FAULTY_UR_DEVICES", "2").run(&["--family", "image"]);
    let again = rerun(run.exits(1), faults);
    assert_eq!(again.exits(1).report["selection"]["families"][0], "image");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_first_run_and_a_green_one_are_short() {
    for (run, exit, most) in [(first_on_simulator(), 1, 250), (green_on_simulator(), 0, 43)] {
        // A slow machine shows its progress more often.
        let errors = run.stderr.lines().filter(|line| !line.contains(" s] "));
        assert!(run.exits(exit).stdout.lines().chain(errors).count() <= most, "{run}");
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers --all"]
fn each_cause_on_the_simulator_has_a_program_that_shows_it() {
    assert_each_cause_is_shown(&Suite::real(&[]), first_on_simulator());
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers --all"]
fn each_cause_on_pocl_has_a_program_that_shows_it() {
    let suite = Suite::real(&["--pocl", "--gpu", "none"]);
    assert_each_cause_is_shown(
        &suite,
        &suite.run(&["--backend", "ur", "--known-failures", "none"]),
    );
}
