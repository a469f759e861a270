//! A vendor's own device tests. They are a part of their program, so this one is both the test and
//! the suite that it runs.

#[path = "../examples/vendor/src/bin/acme-conform/fill.rs"]
mod fill;
#[path = "end_to_end/support/mod.rs"]
mod support;

use libtest_mimic::Arguments;
use std::process::ExitCode;
use support::{Outcome, Suite, faulty_library, header};
use ur_conform::adapter::ResultCode;
use ur_conform::vendor::Arg::{Constant, Handle, List, Number, Out, Struct};
use ur_conform::vendor::{Result, Stop, Trial};

const FILL: &str = "ur_opencl::0::vendor::acme_fill";

/// Does what the variable `ACME` names.
fn chosen(trial: &Trial) -> Result {
    let (device, queue) = (("hDevice", Handle(trial.device())), ("hQueue", Handle(trial.queue())));
    let context = ("hContext", Handle(trial.context()));
    // SAFETY: each call is valid, is refused by the validation layer, or is never made.
    let call = |function, arguments: &[_]| unsafe { trial.call(function, arguments) }.map(drop);
    let new_queue = |member, flags| {
        let members = [(member, flags)];
        let properties = ("pProperties", Struct("ur_queue_properties_t", &members));
        // SAFETY: the handles are live.
        unsafe {
            trial.create("urQueueCreate", &[context, device, properties, ("phQueue", Out(1))])
        }
    };
    match &*std::env::var("ACME").unwrap_or_default() {
        "objects" => {
            let flags =
                "UR_QUEUE_FLAG_PROFILING_ENABLE | UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE";
            let made = ("hQueue", Handle(new_queue("flags", Constant(flags))?));
            let query = ("propName", Constant("UR_QUEUE_INFO_FLAGS"));
            call(
                "urQueueGetInfo",
                &[made, query, ("propSize", Number(4)), ("pPropValue", Out(4))],
            )?;
            trial.expect_output(3..=3)?;
            trial.expect_refusal(call("urQueueFlush", &[]), ResultCode::INVALID_NULL_HANDLE)
        }
        "panic" => panic!("the vendor's own assertion"),
        "abort" => std::process::abort(),
        "declined" => Err(Stop::unsupported("no such engine")),
        "older function" => call("urCommandBufferEnqueueExp", &[]),
        "new function" => call("urAcmeFlush", &[queue]),
        "renamed parameter" => call("urQueueFlush", &[("hAcmeQueue", queue.1)]),
        "member" => new_queue("flaggs", Number(0)).map(drop),
        "constant" => new_queue("flags", Constant("UR_MEM_FLAG_READ_WRITE")).map(drop),
        "struct" => call("urQueueCreate", &[("pProperties", Struct("ur_acme_t", &[]))]),
        "misfit" => call("urEventWait", &[("numEvents", List(&[Number(1)]))]),
        _ => Ok(()),
    }
}

fn the_suite(name: &str) -> ExitCode {
    ur_conform::Suite::new()
        .device_test(name, "it does as it is told", chosen)
        .device_test("acme_fill", "a fill repeats its pattern", fill::fill_repeats_its_pattern)
        .command()
}

fn command(suite: &Suite, arguments: &[&str]) -> Outcome {
    let mut program = suite.prepare_program(std::env::current_exe().unwrap());
    let added = program.get_envs().any(|(name, _)| name == "AS_THE_SUITE");
    program.envs((!added).then_some(("AS_THE_SUITE", "acme_chosen")));
    suite.finish(program.args(arguments).spawn().unwrap())
}

fn run(suite: &Suite, more: &[&str]) -> Outcome {
    let arguments = [&["--family", "vendor", "--json", "report.json"], more].concat();
    command(suite, &arguments).with_report(&suite.path("report.json"))
}

/// The reproducer of `test` fails on `suite`, and passes without its faults.
fn assert_reproduces(suite: Suite, test: &str) {
    suite.write("repro.c", &command(&suite, &["repro", test]).exits(0).stdout);
    suite.compile("2026.2", &faulty_library());
    let execute =
        |suite: &Suite| suite.finish(suite.prepare_program(suite.path("repro")).spawn().unwrap());
    execute(&suite).exits(1).says("FAIL: expected");
    execute(&suite.faults("")).exits(0).says("PASS");
}

fn the_example_passes_fails_under_a_fault_and_reproduces() {
    assert_eq!(run(&Suite::on_pocl(""), &[]).exits(0).test(FILL).verdict(), "pass");
    let suite = Suite::on_pocl("urEnqueueMemBufferFill if=size==64 size:=60");
    let failed = run(&suite, &[]);
    assert_eq!(failed.exits(1).test(FILL).found(), ["claim WRONG_DATA"]);
    let program = std::env::current_exe().unwrap().file_name().unwrap().display().to_string();
    failed
        .says("The vendor's test: a fill repeats its pattern")
        .says(&format!("{program} --backend"));

    command(&suite, &["known-failures", "add", "--from", "report.json", "--reason", "r"]).exits(0);
    assert_eq!(run(&suite, &[]).exits(0).test(FILL).verdict(), "known_failure");
    assert_reproduces(suite, FILL);
}

fn structs_constants_outputs_and_refusals_are_compared() {
    let on = |faults| Suite::on_pocl(faults).env("ACME", "objects");
    assert_eq!(run(&on(""), &[]).exits(0).test("acme_chosen").verdict(), "pass");
    for (fault, found) in [
        ("urQueueCreate pProperties.flags:=pProperties.flags&1", "claim 1"),
        ("urQueueFlush if=hQueue==0 code=SUCCESS", "claim SUCCESS"),
    ] {
        assert_eq!(run(&on(fault), &[]).exits(1).test("acme_chosen").found(), [found]);
        assert_reproduces(on(fault), "ur_opencl::0::vendor::acme_chosen");
    }
}

fn a_panic_or_a_crash_fails_that_test_alone() {
    for (act, found) in [("panic", "claim PANIC"), ("abort", "crash SIGABRT")] {
        let run = run(&Suite::on_pocl("").env("ACME", act), &[]);
        assert_eq!(run.exits(1).test("acme_chosen").found(), [found]);
        assert_eq!(run.test(FILL).verdict(), "pass");
        assert!(act != "panic" || run.stdout.contains("the vendor's own assertion"), "{run}");
    }
}

fn what_the_device_or_the_release_lacks_is_unsupported() {
    for (act, reason) in [
        ("declined", "no such engine"),
        ("older function", "UR 2026.2 has no urCommandBufferEnqueueExp"),
    ] {
        let run = run(&Suite::on_pocl("").env("ACME", act), &[]);
        assert_eq!(run.exits(0).test("acme_chosen")["reason"], reason);
    }
}

fn a_name_that_no_header_has_is_exit_2() {
    for (act, message) in [
        ("new function", "no known header has urAcmeFlush"),
        ("renamed parameter", "no known header has hAcmeQueue in urQueueFlush"),
        ("member", "no known header has flaggs in ur_queue_properties_t"),
        ("constant", "no known header has UR_MEM_FLAG_READ_WRITE in ur_queue_flags_t"),
        ("struct", "no known header has ur_acme_t"),
        ("misfit", "urEventWait: List([Number(1)]) is no uint32_t"),
    ] {
        let run = run(&Suite::on_pocl("").env("ACME", act), &[]);
        run.exits(2).says(&format!("error: a mistake in the test acme_chosen: {message}"));
    }
}

fn the_names_of_the_vendors_header_are_called() {
    let text = std::fs::read_to_string(header("2026.2")).unwrap();
    let (before, rest) = text.split_once("UR_APICALL urQueueFlush(").unwrap();
    let renamed =
        format!("{before}UR_APICALL urQueueFlush({}", rest.replacen("hQueue", "hAcmeQueue", 1));
    let added = "\nUR_APIEXPORT ur_result_t UR_APICALL urAcmeFlush(ur_queue_handle_t hQueue);\n";
    let suite = Suite::on_pocl("").env("ACME", "renamed parameter");
    suite.write("ur_api.h", renamed + added);
    let spec = ["--spec", "ur_api.h", "acme_chosen"];
    let flushed = run(&suite, &spec);
    assert_eq!(flushed.test("acme_chosen").verdict(), "pass", "{flushed}");
    assert!(flushed.events("done").contains(&"urQueueFlush"), "{}", flushed.journal);

    let lacking = run(&suite.env("ACME", "new function"), &spec);
    assert_eq!(lacking.exits(1).test("acme_chosen").found(), ["claim NOT_EXPORTED"]);
}

fn a_test_is_explained_and_needs_ur_and_a_name_of_its_own() {
    command(&Suite::new(), &["explain", "acme_fill"]).exits(0).says("a fill repeats its pattern");
    command(&Suite::new(), &[]).exits(3).says("backend ur was named, and has no device");
    for taken in ["acme-fill", "buffer_fill", "Atomic_64"] {
        let suite = Suite::new().env("AS_THE_SUITE", taken);
        command(&suite, &[]).exits(2).says("two tests are named");
    }
}

fn main() -> ExitCode {
    if let Ok(name) = std::env::var("AS_THE_SUITE") {
        return the_suite(&name);
    }
    macro_rules! test {
        ($body:ident) => {
            libtest_mimic::Trial::test(stringify!($body), || {
                $body();
                Ok(())
            })
        };
    }
    let on_real_drivers = [
        test!(the_example_passes_fails_under_a_fault_and_reproduces),
        test!(structs_constants_outputs_and_refusals_are_compared),
        test!(a_panic_or_a_crash_fails_that_test_alone),
        test!(what_the_device_or_the_release_lacks_is_unsupported),
        test!(a_name_that_no_header_has_is_exit_2),
        test!(the_names_of_the_vendors_header_are_called),
    ];
    let ignored = on_real_drivers
        .map(|test| test.with_kind("needs scripts/with-drivers --all").with_ignored_flag(true));
    let tests =
        ignored.into_iter().chain([test!(a_test_is_explained_and_needs_ur_and_a_name_of_its_own)]);
    libtest_mimic::run(&Arguments::from_args(), tests.collect()).exit_code()
}
