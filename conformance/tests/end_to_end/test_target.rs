//! The `conformance` test target, as `cargo test` and `cargo nextest` drive it.

use crate::support::{Outcome, Suite, repository};
use rstest::rstest;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

static TARGET: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--offline", "--no-run", "--message-format=json", "--test=conformance"]);
    let output = cargo.current_dir(repository()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let built = messages.flatten().find(|message| message["target"]["name"] == "conformance");
    built.unwrap()["executable"].as_str().unwrap().into()
});

/// Runs the target as cargo would in a member of a workspace whose root is the suite's folder.
fn test(suite: &Suite, arguments: &[&str]) -> Outcome {
    let member = suite.path("member");
    std::fs::create_dir_all(&member).unwrap();
    suite.write("Cargo.toml", "[workspace]\nmembers = ['member']\n");
    let mut command = suite.prepare_program(&*TARGET);
    command.args(arguments).current_dir(&member).env("CARGO_MANIFEST_DIR", &member);
    suite.finish(command.spawn().unwrap())
}

fn shown(outcome: &Outcome) -> Vec<&str> {
    let lines = outcome.stdout.lines().filter(|line| line.contains(" ... "));
    lines.filter_map(|line| line.strip_prefix("test ")?.split(' ').next()).collect()
}

#[test]
fn a_filter_runs_one_family_alone() {
    let run = test(&Suite::new().env("UR_CONFORM_BACKEND", "cpu"), &["::memory::"]);
    assert!(shown(run.exits(0)).contains(&"cpu::0::memory::GLOBAL_MEM_SIZE"));
    assert!(shown(&run).iter().all(|id| id.starts_with("cpu::0::memory::")), "{run}");
}

#[rstest]
#[case(&["--exact", "cpu::0::identity::VENDOR"], &["VENDOR"])]
#[case(&["identity::VENDOR", "--skip", "vendor_"], &["VENDOR"])]
#[case(&["--exact", "cpu::0::identity::TYPE", "cpu::0::identity::NAME"], &["TYPE", "NAME"])]
#[case(&["--ignored"], &[])]
fn libtest_flags_select(#[case] arguments: &[&str], #[case] names: &[&str]) {
    let run = test(&Suite::new().env("UR_CONFORM_BACKEND", "cpu"), arguments);
    let expected: Vec<String> =
        names.iter().map(|name| format!("cpu::0::identity::{name}")).collect();
    assert_eq!(shown(run.exits(0)), expected);
}

#[rstest]
#[case::another_targets_test(&["some_unit_test"], "", 0)]
#[case::a_filter_meant_for_us(&["::memroy::"], "", 3)]
#[case::a_name_of_ours(&["ATOMIC64"], "", 3)]
#[case::one_filter_of_two(&["::VENDOR_ID", "atomic64"], "", 3)]
#[case::half_an_exact_id(&["--exact", "cpu::0::identity::NAME", "cpu::0::identity::TYP"], "", 3)]
#[case::one_filter_of_a_variable(&[], "::VENDOR_ID,ATOMIC64", 3)]
#[case::a_variable_and_another_targets_test(&["some_unit_test"], "::VENDOR_ID", 0)]
#[case::a_variable(&[], "no_such_test", 3)]
fn an_empty_selection_fails_only_where_it_was_ours(
    #[case] arguments: &[&str],
    #[case] variable: &str,
    #[case] exit: i32,
) {
    test(
        &Suite::new().env("UR_CONFORM_BACKEND", "cpu").env("UR_CONFORM_FILTER", variable),
        arguments,
    )
    .exits(exit);
}

#[test]
fn a_missing_driver_is_ignored_with_its_reason_unless_it_was_named() {
    let run = test(&Suite::new().env("UR_CONFORM_FAMILY", "identity"), &[]);
    let ignored = |line: &str| {
        line.starts_with("test ur::startup")
            && line.contains("ignored")
            && line.contains("libur_loader")
    };
    assert!(run.exits(0).stdout.lines().any(ignored), "{run}");
    test(&Suite::new().env("UR_CONFORM_BACKEND", "ur"), &[]).exits(3).says("backend ur was named");
}

#[test]
fn paths_start_at_the_workspace_root() {
    let suite = Suite::faulty("ATOMIC_64 set=4").env("UR_CONFORM_JSON", "out.json");
    test(&suite, &[]).exits(1).says("domain: expected 0 or 1, got 4");
    suite.write(
        "known_failures.toml",
        "format = 1\n[[ur]]\nquery = 'ATOMIC_64'\ncheck = 'domain'\nreason = 'raw bit'\n",
    );
    let run = test(&suite, &[]).with_report(&suite.path("out.json"));
    assert_eq!(
        run.exits(0).says("known failure: raw bit").test("ATOMIC_64").verdict(),
        "known_failure"
    );
}

#[test]
fn a_report_on_standard_output_stands_alone() {
    let run = test(&Suite::new().env("UR_CONFORM_BACKEND", "cpu").env("UR_CONFORM_JSON", "-"), &[]);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&run.exits(0).stdout).unwrap()["format"],
        1
    );
}

#[test]
fn under_nextest_a_test_is_one_family_of_one_device() {
    let suite =
        Suite::faulty("ATOMIC_64 set=4").env("NEXTEST", "1").env("UR_CONFORM_JSON", "out.json");
    let list = test(&suite, &["--list", "--format", "terse"]);
    assert!(list.exits(0).stdout.lines().all(|line| line.ends_with(": test")), "{list}");
    list.says("ur_native_cpu::0::atomic: test");
    test(&suite, &["--exact", "ur_native_cpu::0::atomic", "--nocapture"])
        .exits(1)
        .says("ATOMIC_64");
    test(&suite, &["--exact", "ur_native_cpu::0::memory", "--nocapture"]).exits(0);
    test(&suite, &["--exact", "ur_native_cpu::7::memory", "--nocapture"]).exits(3);
    assert!(!suite.path("out.json").exists());
}

#[rstest]
#[case::no_library(Suite::new().env("UR_CONFORM_BACKEND", "ur"), "selection", 3)]
#[case::a_crash(Suite::faulty("urLoaderInit segfault"), "ur::startup", 1)]
fn under_nextest_a_driver_that_does_not_start_is_a_test(
    #[case] suite: Suite,
    #[case] name: &str,
    #[case] exit: i32,
) {
    let suite = suite.env("NEXTEST", "1");
    assert_eq!(
        test(&suite, &["--list", "--format", "terse"]).exits(0).stdout,
        format!("{name}: test\n")
    );
    test(&suite, &["--exact", name, "--nocapture"]).exits(exit);
}

#[rstest]
fn an_unknown_variable_is_exit_2(#[values(false, true)] nextest: bool) {
    let suite = Suite::faulty("").env("UR_CONFORM_BACKENDS", "ur");
    let suite = if nextest { suite.env("NEXTEST", "1") } else { suite };
    test(&suite, &["--list"]).exits(2).says("did you mean UR_CONFORM_BACKEND?");
}

#[test]
fn exit_2_leaves_no_earlier_green_report() {
    let suite = Suite::faulty("").env("UR_CONFORM_JSON", "out.json");
    test(&suite, &["::TYPE"]).exits(0).says("The selection left out");
    let suite = suite.env("UR_CONFORM_FAMILY", "memroy");
    assert_eq!(test(&suite, &[]).exits(2).stdout, "");
    assert!(suite.read("out.json").contains("\"complete\": false"));
}

#[test]
fn a_drivers_text_is_no_command_in_the_log() {
    let run = test(&Suite::faulty("ATOMIC_64 set=4 print=##[error]"), &["ATOMIC_64"]);
    assert!(!run.exits(1).says("[error]").stdout.contains("##["), "{run}");
}

#[test]
fn a_baseline_holds_under_cargo_test_and_nextest() {
    let suite = Suite::faulty("ATOMIC_64 set=1").env("FAULTY_UR_DEVICES", "2");
    suite.run_into("before.json", &[]);
    let suite = suite.faults("ATOMIC_64 set=0").env("UR_CONFORM_BASELINE", "before.json");
    test(&suite, &["::ATOMIC_64"]).exits(1).says("was true; now false");
    test(&suite, &["::atomic::", "--skip", "atomic_64"]).exits(0);
    test(&suite, &["--exact", "ur_native_cpu::0::identity::VENDOR"]).exits(0);
    test(&suite, &["some_unit_test"]).exits(0);

    let suite = suite.env("NEXTEST", "1");
    test(&suite, &["--list", "--format", "terse"]).says("baseline: test");
    test(&suite, &["--exact", "ur_native_cpu::1::atomic"]).exits(1).says("now false");
    test(&suite, &["--exact", "ur_native_cpu::1::memory"]).exits(0);
    test(&suite, &["--exact", "baseline"]).exits(0);
    let suite = suite.env("FAULTY_UR_DEVICES", "1");
    test(&suite, &["--exact", "baseline"]).exits(1).says("the device is gone");
}

#[test]
fn under_nextest_a_dead_filter_is_a_test() {
    let suite = Suite::faulty("").env("NEXTEST", "1").env("UR_CONFORM_FILTER", "::TYPE,ATOMIC64");
    test(&suite, &["--list", "--format", "terse"]).says("selection: test");
    test(&suite, &["--exact", "selection"]).exits(3).says("ATOMIC64");
    test(&suite, &["--exact", "ur_native_cpu::0::identity"]).exits(0);
}

#[test]
fn the_rerun_hint_is_a_cargo_test_line() {
    let suite = Suite::faulty("ATOMIC_64 set=4")
        .env("UR_CONFORM_TIMEOUT", "7")
        .env("UR_CONFORM_STRICT", "yes");
    let run = test(&suite, &["::atomic::"]);
    run.exits(1)
        .says(" UR_CONFORM_BACKEND=ur_native_cpu UR_CONFORM_STRICT=1 UR_CONFORM_TIMEOUT=7 ");
    assert!(
        !run.says(
            " cargo test --test conformance -- --exact ur_native_cpu::0::atomic::ATOMIC_64\n"
        )
        .stdout
        .contains("ur-conform --")
    );
}
