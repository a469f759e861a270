//! Backtraces, sanitizers, debuggers, the driver's log and repeats, as `docs/debugging.md` has them.

use crate::support::{Outcome, Suite, faulty_library, repository};
use rstest::rstest;
use std::process::Command;

const VENDOR: &str = "ur_native_cpu::0::identity::VENDOR";
const FILTER: &str = "identity::VENDOR";

/// `buggy_driver.c`, built with `flags`, committing `bug`.
fn buggy(bug: &str, flags: &[&str]) -> Suite {
    let suite = Suite::faulty("");
    let (library, faulty) = (suite.path("libbuggy.so"), faulty_library());
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-g", "-o"]).arg(&library).args(flags);
    cc.arg(format!("-DFAULTY_LIBRARY={faulty:?}"));
    cc.arg(repository().join("conformance/tests/fixtures/buggy_driver.c"));
    assert!(cc.arg("-Wl,--no-as-needed").arg(faulty).status().unwrap().success());
    suite.env("UR_CONFORM_UR_LIBRARY", library).env("BUG", bug)
}

fn with_asan(suite: Suite) -> Suite {
    let runtime = Command::new("cc").arg("-print-file-name=libasan.so").output().unwrap().stdout;
    suite.env("LD_PRELOAD", String::from_utf8(runtime).unwrap().trim())
}

fn backtrace(run: &Outcome, test: &str) -> String {
    let frames = run.test(test).0["findings"][0]["backtrace"].as_array();
    let frames = frames.unwrap_or_else(|| panic!("no backtrace in {run}"));
    frames.iter().map(|frame| format!("{}\n", frame.as_str().unwrap())).collect()
}

fn under(suite: &Suite, tool: &str, options: &[&str]) -> Outcome {
    let mut command = suite.prepare_program(tool);
    command.args(options).args([env!("CARGO_BIN_EXE_ur-conform"), "--in-process", FILTER]);
    suite.finish(command.spawn().unwrap())
}

#[rstest]
#[case("VENDOR segfault", "VENDOR")]
#[case("VENDOR segfault-elsewhere", "VENDOR")]
#[case("VENDOR abort", "VENDOR")]
#[case("VENDOR deaf-hang", "VENDOR")]
#[case("urPlatformGet segfault", "startup")]
#[case("urLoaderInit hang", "startup")]
#[case("urLoaderTearDown abort", "shutdown")]
fn a_crash_or_hang_has_the_library_and_offset_of_each_frame(
    #[case] fault: &str,
    #[case] test: &str,
) {
    let run = Suite::faulty(fault).run(&[FILTER, "--timeout", "2"]);
    let stack = backtrace(run.exits(1), test);
    assert!(stack.lines().last().unwrap().contains("libfaulty_ur.so+0x"), "{stack}");
}

#[rstest]
#[case("segfault", "VENDOR", "commit_bug")]
#[case("abort", "VENDOR", "commit_bug")]
#[case("hang", "VENDOR", "commit_bug")]
#[case("recursion", "VENDOR", "recurse")]
#[case("start", "startup", "start")]
#[ignore = "needs a C compiler"]
fn a_frame_has_the_function_and_line_that_the_driver_tells(
    #[case] bug: &str,
    #[case] test: &str,
    #[case] function: &str,
) {
    let stack = backtrace(buggy(bug, &[]).run(&[FILTER, "--timeout", "2"]).exits(1), test);
    let named = |frame: &str| {
        frame.contains(&format!(" in {function} at ")) && frame.contains("buggy_driver.c:")
    };
    assert!(stack.lines().any(named), "{stack}");
}

#[test]
#[ignore = "needs a C compiler"]
fn a_stripped_function_is_not_given_its_neighbours_name() {
    let stack = backtrace(buggy("segfault", &["-s"]).run(&[FILTER]).exits(1), "VENDOR");
    let named =
        Vec::from_iter(stack.lines().map(|frame| frame.split_once(" in ").map(|(_, name)| name)));
    assert_eq!(named, [None, Some("urDeviceGetInfo")], "{stack}");
}

#[rstest]
#[ignore = "needs a C compiler with AddressSanitizer"]
fn a_healthy_run_passes_under_address_sanitizer(#[values("--strict", "--in-process")] flag: &str) {
    with_asan(buggy("", &["-fsanitize=address,undefined"]))
        .run(&[flag, "--backend", "ur,cpu"])
        .exits(0);
}

#[test]
#[ignore = "needs a C compiler with AddressSanitizer"]
fn a_use_after_free_is_found_with_its_stacks() {
    let suite = with_asan(buggy("use-after-free", &["-fsanitize=address"]));
    let run = suite.run(&[FILTER, "--driver-log", "log"]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["VENDOR"]);
    assert_eq!(run.test("VENDOR").found(), ["sanitizer heap-use-after-free"]);
    let stack = backtrace(&run, "VENDOR");
    assert!(stack.contains("buggy_driver.c:20") && stack.contains("freed by thread"), "{stack}");
    run.says("heap-use-after-free on address").says("commit_bug");
    assert!(!run.stdout.contains("Shadow") && suite.read("log").contains("Shadow"), "{run}");
}

#[test]
#[ignore = "needs a C compiler with AddressSanitizer"]
fn a_leak_is_a_warning_on_the_shutdown() {
    let run = with_asan(buggy("leak", &["-fsanitize=address"])).run(&[FILTER]);
    assert_eq!(run.exits(0).test("shutdown").found(), ["warning sanitizer memory-leak"]);
    assert!(backtrace(&run, "shutdown").contains("commit_bug"));
}

#[test]
#[ignore = "needs a C compiler with UBSan"]
fn undefined_behaviour_fails_a_call_that_succeeds() {
    let suite =
        buggy("overflow", &["-fsanitize=undefined"]).env("UBSAN_OPTIONS", "log_path=elsewhere");
    let run = suite.run(&[FILTER]);
    assert_eq!(run.exits(1).test("VENDOR").found(), ["sanitizer undefined-behavior"]);
    assert!(backtrace(run.says("signed integer overflow"), "VENDOR").contains("commit_bug"));
}

#[test]
fn a_report_on_a_query_that_is_not_selected_fails_the_run_too() {
    let run =
        Suite::faulty("NAME print=a.c:3:5:%20runtime%20error:%20overflow").run(&["::ATOMIC_64"]);
    assert_eq!(run.exits(1).test("NAME").found(), ["sanitizer undefined-behavior"]);
}

#[test]
#[ignore = "needs a C compiler and gdb"]
fn gdb_stops_at_a_breakpoint_in_the_driver() {
    let commands = ["set breakpoint pending on", "break commit_bug", "run", "delete", "continue"];
    let options = [
        &["-batch", "-nx"][..],
        commands.map(|command| ["-ex", command]).as_flattened(),
        &["--args"],
    ]
    .concat();
    under(&buggy("", &[]), "gdb", &options)
        .says("Breakpoint 1, commit_bug")
        .says("exited normally");
}

#[rstest]
#[case("", 0)]
#[case("use-after-free", 9)]
#[ignore = "needs a C compiler and Valgrind"]
fn valgrind_sees_the_driver(#[case] bug: &str, #[case] exit: i32) {
    let run = under(&buggy(bug, &[]), "valgrind", &["--error-exitcode=9"]);
    assert_eq!(run.exits(exit).stderr.contains("commit_bug"), exit != 0, "{run}");
}

#[test]
fn in_process_there_is_no_worker_and_no_timeout_and_the_verdicts_are_the_same() {
    let suite = Suite::faulty("ATOMIC_64 set=4; VENDOR sleep=50 on=size print=chatter");
    let verdicts = |run: &Outcome| {
        Vec::from_iter(run.tests().map(|test| (test.id().to_owned(), test.verdict().to_owned())))
    };
    let expected = verdicts(&suite.run(&["--backend", "cpu,ur"]));
    let child = suite
        .prepare(&["--backend", "cpu,ur", "--in-process", "--timeout", "0.001", "--json", "-"])
        .spawn()
        .unwrap();
    let (pid, mut run) = (child.id().to_string(), suite.finish(child));
    run.report = serde_json::from_str(&run.stdout).expect("only the report");
    assert_eq!(verdicts(run.exits(1).says("chatter")), expected);
    assert_eq!(run.events("start"), [pid]);
}

#[test]
fn in_process_a_crash_ends_the_run_with_its_stack() {
    let run = Suite::faulty("VENDOR segfault").run(&["--in-process", FILTER]);
    assert_eq!(run.says("libfaulty_ur.so+0x").status.code(), None);
}

#[test]
fn the_log_has_all_that_was_printed_under_its_test() {
    let suite =
        Suite::faulty("urLoaderInit print=hello; VENDOR flood on=size; UUID print=last abort");
    suite.write("log", "an earlier run").run(&["--driver-log", "log", FILTER]).exits(0);
    let log = std::fs::read(suite.path("log")).unwrap();
    let text = String::from_utf8_lossy(&log);
    assert!(text.starts_with("==== ur::startup\nhello\nhello\n"), "{text:.100}");
    assert!(
        text.contains("::identity::UUID\nlast\n") && text.contains(&format!("==== {VENDOR}\n"))
    );
    assert!(log.len() > 4 << 20);
}

#[rstest]
#[case("absent/log", "cannot write")]
#[case("/dev/full", "cannot write /dev/full")]
#[case("known_failures.toml", "known_failures.toml")]
#[case("report.json", "report.json")]
fn a_log_that_cannot_be_kept_is_an_error(#[case] path: &str, #[case] said: &str) {
    let suite = Suite::faulty("VENDOR print=chatter");
    suite.write("known_failures.toml", "format = 1\n");
    suite.run(&["--driver-log", path, FILTER]).exits(2).says(said);
    assert_eq!(suite.read("known_failures.toml"), "format = 1\n");
}

#[test]
fn repeats_count_the_failures_and_add_marks_those_that_come_and_go() {
    let suite = Suite::faulty("ATOMIC_64 set=4; AVAILABLE set=7 start=1");
    let arguments = ["--repeat", "3", "::ATOMIC_64", "::AVAILABLE", "::VENDOR_ID"];
    let run = suite.run(&arguments);
    let repeats = |name| run.exits(1).test(name)["repeats"].to_string();
    assert_eq!(repeats("ATOMIC_64"), r#"{"failed":3,"runs":3}"#);
    assert_eq!(repeats("AVAILABLE"), r#"{"failed":1,"runs":3}"#);
    assert_eq!(repeats("VENDOR_ID"), r#"{"failed":0,"runs":3}"#);

    suite
        .command(&["known-failures", "add", "--from", "report.json", "--reason", "Put there"])
        .exits(0);
    let file = suite.read("known_failures.toml");
    let flaky = Vec::from_iter(file.split("[[").filter(|entry| entry.contains("flaky = true")));
    assert!(flaky.len() == 1 && flaky[0].contains("AVAILABLE"), "{file}");
    suite.run_into("sometimes.json", &arguments).exits(0);
    suite.run_into("never.json", &arguments[2..]).exits(0);
    suite.command(&["diff", "never.json", "sometimes.json"]).exits(0).says("AVAILABLE");
}

#[test]
fn a_device_that_is_missing_in_one_round_fails_the_run() {
    let run = Suite::faulty("").env("FAULTY_UR_DEVICES", "2,1").run(&["--repeat", "2", FILTER]);
    run.exits(3).says("ur_native_cpu::1 was missing in round 2");
}
