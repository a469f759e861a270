//! Flags and variables select tests, and a selection that misses is never green.

use crate::support::{Outcome, Suite, Test};
use rstest::rstest;
use std::collections::BTreeSet;

fn families(run: &Outcome) -> Vec<&str> {
    let families: BTreeSet<_> = run.tests().map(|t| t.0["family"].as_str().unwrap()).collect();
    families.into_iter().collect()
}

fn three_devices() -> Suite {
    Suite::faulty("NAME text=Acme%20One device=1").env("FAULTY_UR_DEVICES", "3")
}

#[rstest]
#[case(&["--family", "memory"], &["memory"])]
#[case(&["::memory::"], &["memory"])]
#[case(&["--family", "MEMORY, usm"], &["memory", "usm"])]
#[case(&["--family", "usm", "--family", "atomic"], &["atomic", "usm"])]
#[case(&["::usm::", "::atomic::"], &["atomic", "usm"])]
#[case(&["--family", "platform"], &["platform"])]
fn families_are_selected(#[case] arguments: &[&str], #[case] expected: &[&str]) {
    let run = Suite::new().env("UR_CONFORM_BACKEND", "cpu").run(arguments);
    assert_eq!(families(run.exits(0)), expected);
}

#[test]
fn a_variable_selects_and_a_flag_overrides_it() {
    let suite = Suite::new().env("UR_CONFORM_BACKEND", "CPU").env("UR_CONFORM_FAMILY", "usm,float");
    assert_eq!(families(suite.run(&[]).exits(0)), ["float", "usm"]);
    assert_eq!(families(suite.run(&["--family", "memory"]).exits(0)), ["memory"]);
}

#[test]
fn the_other_flags_are_variables_too() {
    let suite = three_devices()
        .faults("VENDOR text=%ff")
        .env("UR_CONFORM_DEVICE", "ur_native_cpu::2")
        .env("UR_CONFORM_STRICT", "1")
        .env("UR_CONFORM_JSON", "out.json");
    let run = suite.command(&[]).with_report(&suite.path("out.json"));
    assert_eq!(run.exits(1).devices(), ["ur_native_cpu::2"]);
    suite.env("UR_CONFORM_EXPECT_DEVICES", "2").command(&[]).exits(3);
}

#[rstest]
#[case::id("ur_native_cpu::1")]
#[case::folded_id("UR-Native-CPU::1")]
#[case::uuid("6661756C-7479-7572-0000-000060000100")]
#[case::name("acme one")]
#[case::pattern("Ac*")]
fn a_device_is_selected(#[case] device: &str) {
    let run = three_devices().run(&["--device", device, "::TYPE"]);
    assert_eq!(run.exits(0).devices(), ["ur_native_cpu::1"]);
    assert_eq!(run.test("TYPE")["device"], "ur_native_cpu::1");
}

#[rstest]
#[case("global-mem-size", "GLOBAL_MEM_SIZE")]
#[case("IMAGE_SUPPORTED", "IMAGE_SUPPORT")]
fn a_filter_takes_any_spelling(#[case] filter: &str, #[case] query: &str) {
    assert_eq!(Suite::faulty("").run(&[filter]).exits(0).test(query).verdict(), "pass");
}

#[rstest]
#[case::all(&[])]
#[case::some(&["--family", "memory", "--device", "Acme*"])]
fn list_names_the_tests_that_run_runs(#[case] selectors: &[&str]) {
    let suite = three_devices().env("FAULTY_UR_SUB_DEVICES", "2");
    let listed = suite.command(&[&["list"], selectors].concat());
    let run = suite.run(selectors);
    let ids: Vec<&str> = run.exits(0).tests().map(Test::id).collect();
    assert_eq!(listed.exits(0).stdout.lines().collect::<Vec<_>>(), ids);
}

#[rstest]
#[case(&["--family", "memroy"], "memory")]
#[case(&["--backend", "level-zer0"], "level")]
#[case(&["--timeout", "0"], "timeout")]
#[case(&["--spec", "2031.0"], "2031.0")]
#[case(&["--known-failures", "absent.toml"], "absent.toml")]
#[case(&["--junit", "no/folder/junit.xml"], "no/folder/junit.xml")]
#[case(&["--frobnicate"], "--frobnicate")]
fn bad_input_is_exit_2(#[case] arguments: &[&str], #[case] message: &str) {
    Suite::faulty("").command(arguments).exits(2).says(message);
}

#[rstest]
#[case(&["--backend", "cpu,opencl"], "opencl")]
#[case(&["--backend", "ur_cuda"], "ur_cuda")]
#[case(&["--ur-library", "/no/such/libur_loader.so"], "/no/such/libur_loader.so")]
#[case(&["--device", "ur_native_cpu::3"], "ur_native_cpu::3")]
#[case(&["--device", "Acme*", "--device", "Other*"], "Other*")]
#[case(&["--expect-devices", "4"], "4")]
#[case(&["NO_SUCH_TEST"], "NO_SUCH_TEST")]
fn what_is_missing_is_exit_3_with_a_report(#[case] arguments: &[&str], #[case] message: &str) {
    let run = three_devices().run(arguments);
    assert!(run.exits(3).says(message).report["errors"].to_string().contains(message), "{run}");
}

#[test]
fn a_named_backend_with_no_device_is_exit_3() {
    Suite::faulty("").env("FAULTY_UR_DEVICES", "0").run(&["--backend", "cpu,ur"]).exits(3);
}

#[test]
fn exit_3_wins_over_a_failure_and_sub_devices_are_not_counted() {
    let suite = Suite::faulty("ATOMIC_64 set=4").env("FAULTY_UR_SUB_DEVICES", "2");
    suite.run(&["ATOMIC_64", "--expect-devices", "1"]).exits(1);
    let run = suite.run(&["ATOMIC_64", "--expect-devices", "2"]);
    assert_eq!(run.exits(3).test_on("ur_native_cpu::0", "ATOMIC_64").verdict(), "fail");
}

#[rstest]
#[case(&["--backend", "ur", "run"], "`ur-conform run --backend ur`")]
#[case(&["--family", "usm", "list"], "`ur-conform list --family usm`")]
#[case(&["--backend", "level-zero", "ur"], "--backend level-zero --backend ur`")]
#[case(&["list", "--backend=cpu", "UR-OpenCL"], "'--backend=cpu' --backend UR-OpenCL`")]
#[case(&["info", "--family", "memory", "usm"], "--family memory --family usm`")]
#[case(&["--device", "cpu::0", "ur_native_cpu::0"], "--device ur_native_cpu::0`")]
#[case(&["--known-failures", "builtin", "own.toml"], "--known-failures own.toml`")]
#[case(&["--strict", "1"], "`ur-conform --strict`")]
#[case(&["run", "all"], "`ur-conform run`")]
fn a_slip_of_the_hand_is_exit_2(#[case] arguments: &[&str], #[case] meant: &str) {
    Suite::faulty("").command(arguments).exits(2).says(meant);
}

#[rstest]
#[case(&["--family", "device", "memory"])]
#[case(&["--family", "kernel,usm", "--", "usm"])]
#[case(&["cpu"])]
#[case(&["--backend", "ur,"])]
fn what_only_resembles_a_slip_runs(#[case] arguments: &[&str]) {
    Suite::faulty("").command(arguments).exits(0);
}

#[rstest]
fn one_dead_filter_is_exit_3(#[values("run", "list", "info")] command: &str) {
    let suite = Suite::faulty("");
    let dead = |filter| suite.command(&[command, "::VENDOR_ID", filter]);
    dead("ATOMIC64").exits(3).says("did you mean `ATOMIC_64`?");
    dead("opencl::0::").exits(3);
    // The families leave it out in every release.
    dead("KERNEL_INFO_NUM_ARGS").exits(3);
    // Without UR it would still match the names of some tests.
    suite.command(&[command, "ur", "--backend", "cpu"]).exits(3);
}

#[test]
fn a_filter_of_another_release_is_a_note() {
    let suite = Suite::faulty("").env("FAULTY_UR_RELEASE", "2025.0");
    suite
        .run(&["::VENDOR_ID", "FAN_SPEED"])
        .exits(0)
        .says("note: the filter `FAN_SPEED` matches no");
}

#[rstest]
fn an_empty_selector_is_exit_2(
    #[values("run", "list", "info")] command: &str,
    #[values(["--backend", ""], ["--family", " , "], ["--device", ""], ["NAME", ""], ["--spec", ""])]
    arguments: [&str; 2],
) {
    Suite::faulty("").command(&[&[command], &arguments[..]].concat()).exits(2).says("is empty");
}

#[rstest]
fn an_unknown_variable_is_exit_2_unless_it_is_empty(
    #[values("run", "list", "info")] command: &str,
) {
    let with = |name, value| Suite::faulty("").env(name, value).command(&[command]);
    with("UR_CONFORM_BACKENDS", "ur").exits(2).says("did you mean UR_CONFORM_BACKEND?");
    with("ur_conform_device", "cpu::0").exits(2).says("did you mean UR_CONFORM_DEVICE?");
    with("UR_CONFORM_BACKEND", ",").exits(2).says("UR_CONFORM_BACKEND is empty");
    with("UR_CONFORM_BACKENDS", "").exits(0);
    with("UR_CONFORM_DEVICE", "").exits(0);
}

#[test]
fn every_summary_says_how_many_tests_were_left_out() {
    let suite = (three_devices().env("UR_CONFORM_FAMILY", ""))
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary.md");
    let all = suite.run(&[]).says("left out no test of ur, but").tests().count();
    let run = suite.run(&["--family", "usm", "--device", "Acme*", "--html", "page.html"]);
    let left_out = all - run.tests().count();
    assert_eq!(run.report["left_out"], left_out);
    let said = format!("left out {left_out} tests, and any backend but ur");
    run.says(&said);
    suite.command(&["report", "report.json"]).says(&said);
    assert!(suite.read("summary.md").contains(&said) && suite.read("page.html").contains(&said));
}

#[rstest]
#[case::family(&["--backend", "cpu", "--family", "memory,transfers"], "family transfers was named")]
#[case::backend(&["--backend", "cpu,ur", "--family", "loader"], "backend cpu was named")]
#[case::device(
    &["--backend", "cpu,ur", "--family", "loader", "--device", "cpu::0,ur_native_cpu::0"],
    "device `cpu::0` was named"
)]
fn one_selector_that_selects_nothing_is_exit_3(#[case] arguments: &[&str], #[case] said: &str) {
    Suite::faulty("").run(arguments).exits(3).says(said);
    Suite::faulty("").command(&[&["list"], arguments].concat()).exits(3).says(said);
}

#[test]
fn an_exact_filter_is_a_whole_id() {
    let (suite, id) = (three_devices(), "ur_native_cpu::1::identity::VENDOR");
    assert_eq!(Vec::from_iter(suite.run(&["--exact", id]).exits(0).tests().map(Test::id)), [id]);
    suite.run(&["--exact", id, "::VENDOR_ID"]).exits(3);
    suite.run_into("all.json", &[]).exits(0);
    suite.run(&["--exact", id, "--baseline", "all.json"]).exits(0);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_tests_of_another_adapter_are_not_counted_as_left_out() {
    let suite = Suite::real(&[]).env("UR_CONFORM_BACKEND", "ur_level_zero");
    let all = suite.command(&["list"]).exits(0).stdout.lines().count();
    let run = suite.run(&["::identity::TYPE"]);
    assert_eq!(run.report["left_out"], all - run.exits(0).tests().count());
}
