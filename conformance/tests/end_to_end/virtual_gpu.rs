//! UR's real Level Zero adapters on the virtual GPU.

use crate::repro::{build, real_loader};
use crate::support::{Outcome, SHIPPED_FILE, Suite, Test};
use rstest::rstest;
use std::collections::BTreeSet;
use ur_conform_expectations::family::USES;

const BARRIER: &str = "ur_level_zero_v2::0::ordering::barrier";
/// An entry for all hardware, whose fault the virtual GPU does not show.
const FOR_HARDWARE: &str = "format = 1\n
[[ur_level_zero_v2]]\nquery = 'buffer_fill'\ncheck = 'command'\nreason = 'Seen on a real card'\n";

/// UR's `release` on `profile`, with kernels.
pub fn on(profile: &str, release: &str) -> Suite {
    Suite::real(&["--ur", release, "--pocl", "--gpu", "none"])
        .env("UR_CONFORM_VIRTUAL_GPU", profile)
}

/// It stands for both cards, as its tests of two devices use the other.
pub fn first_card(profile: &str) -> &'static str {
    if ["lnl", "bmg"].contains(&profile) { "ur_level_zero_v2::0" } else { "ur_level_zero::0" }
}

/// A machine with no driver, and a cache of its own.
fn bare() -> Suite {
    let suite = Suite::new();
    let cache = suite.path("cache");
    suite.env("XDG_CACHE_HOME", cache)
}

#[test]
fn what_is_missing_is_named_with_the_way_to_get_it() {
    bare().run(&["--virtual-gpu", " BMG"]).exits(3).says("pip install intel-cmplr-lib-ur");
    let shim = ["--virtual-gpu", "bmg", "--backend", "level-zero"];
    bare().run(&shim).exits(3).says("conda-forge level-zero");
    bare().run(&["--virtual-gpu", "b580"]).exits(2).says("bmg    Two discrete cards");
}

#[test]
fn a_cache_that_cannot_be_written_is_the_users_trouble() {
    bare().write("cache", "").run(&["--virtual-gpu", "bmg"]).exits(2).says("XDG_CACHE_HOME");
}

#[rstest]
#[case::its_status("exit 7", 7)]
#[case::its_signal("kill -TERM $$", 128 + 15)]
#[case::the_driver("test -s \"$ZE_ENABLE_ALT_DRIVERS\" -a $VIRTUAL_GPU_PROFILE = dg2", 0)]
fn any_program_runs_on_it(#[case] script: &str, #[case] exit: i32) {
    bare().command(&["virtual-gpu", "dg2", "--", "sh", "-c", script]).exits(exit);
}

#[test]
fn the_programs_flags_are_not_ours() {
    let suite = bare();
    suite.run(&["--backend", "cpu", "::NAME"]).exits(0);
    let report = suite.read("report.json");
    suite.command(&["virtual-gpu", "dg2", "--", "true", "--json", "report.json"]).exits(0);
    assert_eq!(suite.read("report.json"), report);
}

#[test]
fn a_program_that_is_not_there_is_bad_input() {
    bare().command(&["virtual-gpu", "dg2", "--", "./absent"]).exits(2).says("./absent");
}

#[track_caller]
pub fn assert_each_family_has_a_pass(run: &Outcome, card: &str, families: &[&str]) {
    let passed =
        run.exits(0).tests().filter(|test| test["device"] == card && test.verdict() == "pass");
    let passed = BTreeSet::from_iter(passed.filter_map(|test| test.0["family"].as_str()));
    assert!(families.iter().all(|family| passed.contains(family)), "{passed:?}");
}

#[rstest]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn every_family_passes_with_the_shipped_exemptions(
    #[values("tgllp", "dg2", "pvc", "lnl", "bmg")] profile: &str,
) {
    let (card, run) = (first_card(profile), &crate::whole_runs::on_virtual_gpu(profile).0);
    assert_each_family_has_a_pass(run, card, &USES);
    let tests = Vec::from_iter(run.tests().filter(|test| test["device"] == card));
    let count = |wanted: &dyn Fn(&Test) -> bool| tests.iter().filter(|it| wanted(it)).count();
    let uses_device = |test: &Test| USES.iter().any(|family| test["family"] == *family);
    assert!(count(&|test| test.verdict() == "pass") >= 700, "{run}");
    let blocked = count(&|test| uses_device(test) && test.verdict() == "blocked");
    assert!(blocked * 20 < count(&uses_device), "{run}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn peers_and_virtual_memory_work() {
    let tests = ["peer_access_enables", "virtual_memory_maps", "two_devices_share_a_buffer"];
    let run = on("bmg", "2026.2").run(&tests);
    for test in tests {
        assert_eq!(run.test_on("ur_level_zero_v2::1", test).verdict(), "pass", "{run}");
    }
}

#[rstest]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_driver_itself_passes_strictly(#[values("tgllp", "dg2", "pvc", "lnl", "bmg")] profile: &str) {
    let run = on(profile, "2026.2").run(&["--backend", "level-zero", "--strict"]);
    let device = &run.exits(0).report["devices"][0];
    assert_eq!(device["name"], format!("Virtual GPU ({profile})"));
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn with_no_driver_for_kernels_the_rest_works() {
    // Debian's PoCL takes no SPIR-V.
    let suite = Suite::real(&["--gpu", "none"]);
    let families = ["--family", "device,program,claims,transfers,ordering"];
    let arguments = ["--virtual-gpu", "lnl", "--known-failures", SHIPPED_FILE];
    let run = suite.run(&[&arguments[..], &families].concat());
    assert_eq!(run.exits(0).test("create_program").verdict(), "unsupported");
    assert_eq!(run.test("buffer_copy_rect").verdict(), "pass");
    assert!(run.test("events_wait").checks().contains(&"hazard"), "{run}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_release_that_lacks_the_second_adapter_can_run_the_first() {
    let suite = on("bmg", "2025.0");
    suite.run(&["::NAME"]).exits(3).says("give --backend ur_level_zero");
    suite.run(&["--backend", "ur_level_zero", "::identity::NAME"]).exits(0);
}

/// Each finding's check, `got` and call.
fn findings(run: &Outcome) -> BTreeSet<String> {
    let of = |test: Test<'_>| {
        let brief =
            |it: &serde_json::Value| ["check", "got", "call"].map(|key| it[key].to_string());
        Vec::from_iter(test.findings().map(|it| format!("{} {:?}", test.id(), brief(it))))
    };
    run.tests().flat_map(of).collect()
}

#[rstest]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_seed_finds_the_barrier_that_waits_for_one_list(
    #[values("1", "2", "3", "4", "5", "6", "7", "8", "9", "10")] seed: &str,
) {
    let arguments = ["--seed", seed, "--exact", BARRIER];
    let faulty = on("bmg", "2025.3").run(&arguments);
    assert_eq!(faulty.exits(1).with_verdict("fail"), ["barrier"]);
    let mended = on("bmg", "2026.0").run(&arguments);
    assert_eq!(mended.exits(0).test(BARRIER).verdict(), "pass");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_hazard_is_shrunk_and_is_no_other_tests() {
    let suite = on("lnl", "2026.0");
    let run = suite.run(&["::events_wait", "::barrier_with_list", "::wait_list"]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["events_wait"]);
    let hazard = run.test("events_wait").findings().find(|it| it["check"] == "hazard").unwrap();
    let [detail, clause] = ["detail", "clause"].map(|key| hazard[key].as_str().unwrap());
    assert!(detail.contains(" writes and zeCommandListAppend"), "{detail}");
    assert!(detail.contains("\n3. ") && !detail.contains("\n6. "), "{detail}");
    assert!(clause.starts_with("Level Zero, Execution Barriers"), "{clause}");
    let alone = suite.run(&["--exact", "ur_level_zero_v2::0::ordering::events_wait"]);
    assert_eq!(findings(&alone), findings(&run));
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_listed_fault_of_a_workload_is_shrunk_only_for_its_reproducer() {
    let (suite, test) = (on("lnl", "2026.2"), "mixed_event_times");
    let listed = ["--known-failures", SHIPPED_FILE, "::mixed_event_times"];
    let run = suite.run(&listed);
    assert_eq!(run.exits(0).test(test).verdict(), "known_failure");
    let detail = run.test(test).findings().next().unwrap()["detail"].as_str().unwrap();
    assert!(detail.contains("\n5. "), "{detail}");
    let program = suite.command(&[&["repro"], &listed[..]].concat());
    assert_eq!(program.exits(0).stdout.matches(", &event").count(), 1, "{}", program.stdout);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_fault_that_is_handed_to_a_test_which_did_not_run_makes_no_entry_of_it_stale() {
    const OTHER: &str = "[[ur_level_zero]]\nquery = 'mixed_maps'\ncheck = 'crash'\n\
        device = 'Virtual*'\nreason = 'Another fault'\n";
    let suite = on("dg2", "2026.2");
    let run = suite.write("known_failures.toml", OTHER).run(&["::mixed_host_allocated_maps"]);
    assert_eq!(run.exits(1).test("mixed_host_allocated_maps").verdict(), "blocked");
    assert_eq!(run.test("mixed_maps").verdict(), "fail");
    assert!(!run.stdout.contains("lists a failure that is gone"), "{run}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn objects_that_pile_up_are_the_finding_of_the_test_that_left_them() {
    let suite =
        Suite::wrapping("urSamplerRelease code=SUCCESS").drivers(&["--pocl", "--gpu", "none"]);
    let run = suite.run(&[
        "--virtual-gpu",
        "lnl",
        "--backend",
        "ur_level_zero_v2",
        "::samplers_sample",
        "::in_order_queue",
    ]);
    assert_eq!(run.test("samplers_sample").found(), ["warning usage KEPT"]);
    assert_eq!(run.test("in_order_queue").found(), [""; 0]);
}

const RUN_REPRODUCER: [&str; 4] = ["virtual-gpu", "bmg", "--", "./repro"];

#[rstest]
#[case(BARRIER, "2025.3")]
#[case("ur_level_zero_v2::0::ordering::events_wait", "2026.2")]
#[case("ur_level_zero_v2::0::transfers::usm_advise", "2026.2")]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_reproducer_fails_every_time(#[case] test: &str, #[case] release: &str) {
    let suite = on("bmg", release);
    build(&suite, release, &real_loader(release), test);
    assert!(suite.read("repro.c").contains("// Run: ur-conform virtual-gpu bmg -- ./repro"));
    for _ in 0..8 {
        let run = suite.command(&RUN_REPRODUCER);
        assert!(
            run.exits(1).stdout.contains("FAIL") && !run.stdout.contains("to succeed"),
            "{run}"
        );
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_reproducer_passes_once_its_fault_is_mended() {
    // It has no kernel, since the two releases declare a launch differently.
    let suite = on("bmg", "2025.3").drivers(&["--ur", "2025.3", "--gpu", "none"]);
    build(&suite, "2025.3", &real_loader("2025.3"), BARRIER);
    suite.command(&RUN_REPRODUCER).exits(1).says("FAIL");
    let mended = suite.drivers(&["--ur", "2026.0", "--gpu", "none"]);
    mended.command(&RUN_REPRODUCER).exits(0).says("PASS");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_error_fails_a_program_that_saw_none() {
    let suite = on("bmg", "2026.2");
    build(&suite, "2026.2", &real_loader("2026.2"), "ur_level_zero_v2::0::transfers::usm_advise");
    let source = suite.read("repro.c");
    let lines = source.lines().map(|line| line.replace("  fail_on(", "  if (0) fail_on("));
    suite.write("repro.c", Vec::from_iter(lines).join("\n"));
    suite.compile("2026.2", &real_loader("2026.2"));
    let run = suite.command(&RUN_REPRODUCER);
    assert!(run.exits(1).stdout.contains("PASS"), "{run}");
    assert!(run.stderr.contains("usage: zeCommandListAppendMemAdvise: UNDEFINED_VALUE"), "{run}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn its_entries_and_those_for_hardware_leave_each_other_alone() {
    const FILE: &str = "known_failures.toml";
    let suite = on("lnl", "2025.3");
    let tests = ["--exact", BARRIER, "ur_level_zero_v2::0::transfers::buffer_fill"];
    let run = suite.write(FILE, FOR_HARDWARE).run(&tests);
    assert_eq!(run.exits(1).test("buffer_fill").verdict(), "pass");
    suite.command(&["known-failures", "add", "--from", "report.json", "--reason", "r"]).exits(0);
    let added = suite.read(FILE).replace(FOR_HARDWARE, "");
    let pinned = added.matches("device = \"Virtual GPU (lnl)\"").count();
    assert!(pinned > 0 && pinned == added.matches("[[").count(), "{added}");
    assert_eq!(suite.run(&tests).exits(0).test(BARRIER).verdict(), "known_failure");

    let suite = suite.drivers(&["--ur", "2026.0", "--pocl", "--gpu", "none"]);
    assert_eq!(suite.run(&tests).exits(1).with_verdict("unexpected_pass"), ["barrier"]);
    suite.command(&["known-failures", "prune", "--from", "report.json"]).exits(0);
    assert_eq!(suite.read(FILE).trim_end(), FOR_HARDWARE.trim_end());
}
