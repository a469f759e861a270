//! A finding's calls, and the C program that reproduces it.

use crate::support::{Outcome, Suite, faulty_library, header};
use rstest::rstest;
use serde_json::Value;
use std::path::{Path, PathBuf};

const NEEDS: [&str; 2] = ["--known-failures", "none"];
/// The faults that come and go on the drivers used here, so that one run need not show them.
const FLAKY: [&str; 5] = [
    "mixed_barriers",
    "timestamp_goes_with_its_queue",
    "callbacks_on_one_event",
    "submitted_after_queued",
    "started_after_submitted",
];

/// Has `suite` write the reproducer of `test`, and builds it against `library`.
pub fn build(suite: &Suite, release: &str, library: &Path, test: &str) {
    let backend = test.split("::").next().unwrap();
    let written = suite.command(&[&["repro", "--backend", backend, test][..], &NEEDS].concat());
    suite.write("repro.c", &written.exits(0).stdout);
    suite.compile(release, library);
}

fn execute(suite: &Suite) -> Outcome {
    suite.finish(suite.prepare_program(suite.path("repro")).spawn().unwrap())
}

fn assert_shows_a_fault(suite: &Suite, test: &str) {
    let run = execute(suite);
    let shown = run.stdout.contains("FAIL: expected") || run.status.code().is_none();
    assert!(shown, "{test}: {}\n{}\n{}", run.status, run.stdout, suite.read("repro.c"));
}

/// The program fails with the faults of `suite`, and exits 0 without them.
pub fn assert_follows_the_fault(suite: Suite, release: &str, test: &str) {
    build(&suite, release, &faulty_library(), test);
    assert_shows_a_fault(&suite, test);
    execute(&suite.faults("")).exits(0).says("PASS");
}

pub fn real_loader(release: &str) -> PathBuf {
    header(release)
        .ancestors()
        .nth(3)
        .unwrap()
        .join("ur")
        .join(release)
        .join("lib/libur_loader.so.0")
}

#[rstest]
#[case(
    "VENDOR_ID code=INVALID_VALUE on=short",
    "VENDOR_ID",
    "urDeviceGetInfo(device, UR_DEVICE_INFO_VENDOR_ID, 3, buffer, &size_ret) returned UR_RESULT_ERROR_INVALID_VALUE"
)]
#[case(
    "VENDOR_ID segfault on=no-size-ret",
    "VENDOR_ID",
    "urDeviceGetInfo(device, UR_DEVICE_INFO_VENDOR_ID, 4, buffer, NULL) did not return"
)]
#[case(
    "urDeviceGet segfault",
    "startup",
    "urDeviceGet(platform[0], UR_DEVICE_TYPE_ALL, 0, NULL, &value5) did not return"
)]
#[case(
    "urLoaderTearDown code=UNKNOWN",
    "shutdown",
    "urLoaderTearDown() returned UR_RESULT_ERROR_UNKNOWN"
)]
fn a_finding_ends_with_the_call_that_gave_it(
    #[case] fault: &str,
    #[case] test: &str,
    #[case] call: &str,
) {
    let run = Suite::faulty(fault).run(&["::VENDOR_ID"]);
    let calls = &run.exits(1).test(test).findings().next().unwrap()["calls"];
    assert_eq!(calls.as_array().unwrap().last().unwrap(), call);
}

#[rstest]
#[case::threads("VENDOR_ID by-thread", "ur", "several threads")]
#[case::nothing("", "ur", "nothing to reproduce")]
fn it_says_why_there_is_no_program(#[case] fault: &str, #[case] backend: &str, #[case] why: &str) {
    let run = Suite::faulty(fault).command(&["repro", "--backend", backend, "::VENDOR_ID"]);
    assert_eq!(run.exits(1).says(why).stdout, "");
    assert_eq!(run.stderr.contains("rerun: "), !fault.is_empty());
}

#[test]
fn it_needs_a_test_that_exists() {
    Suite::faulty("").command(&["repro"]).exits(2).says("repro needs a test");
    Suite::faulty("").command(&["repro", "VENDOR_IDD"]).exits(3).says("VENDOR_ID");
}

#[rstest]
#[case::supported("VENDOR_ID code=UNKNOWN", "identity::VENDOR_ID")]
#[case::size("VENDOR_ID size=8", "identity::VENDOR_ID")]
#[case::size_past_63_bits("NAME say-size=0xf000000000000000", "identity::NAME")]
#[case::unwritten_size("NAME code=SUCCESS", "identity::NAME")]
#[case::read("VENDOR_ID code=INVALID_SIZE on=larger", "identity::VENDOR_ID")]
#[case::overrun("VENDOR_ID overrun=1", "identity::VENDOR_ID")]
#[case::underrun("VENDOR_ID underrun=1", "identity::VENDOR_ID")]
#[case::written("VENDOR_ID partial=2", "identity::VENDOR_ID")]
#[case::string("NAME no-nul", "identity::NAME")]
#[case::domain("ATOMIC_64 set=4", "atomic::ATOMIC_64")]
#[case::short_buffer("NAME truncate", "identity::NAME")]
#[case::scribble("NAME scribble", "identity::NAME")]
#[case::arguments("urDeviceGetInfo code=SUCCESS on=zero-size", "contract::arguments")]
#[case::handle("PLATFORM own-handle", "identity::PLATFORM")]
#[case::stable("VENDOR_ID unstable", "identity::VENDOR_ID")]
#[case::rule("MAX_MEM_ALLOC_SIZE set=0x7000000000000000", "memory::alloc_fits_global_mem")]
#[case::crash("VENDOR_ID segfault on=short", "identity::VENDOR_ID")]
#[case::hang("VENDOR_ID hang on=read", "identity::VENDOR_ID")]
#[case::hostile_text(
    "NAME text=*/%0a#error%20%22%5c??/%0a%ff; ATOMIC_64 set=4",
    "atomic::ATOMIC_64"
)]
#[ignore = "needs a C compiler and UR's headers: run under scripts/with-drivers --all"]
fn the_program_of_each_check_follows_the_fault(#[case] fault: &str, #[case] test: &str) {
    let suite = Suite::faulty(fault)
        .env("UR_CONFORM_TIMEOUT", if fault.contains("hang") { "1" } else { "30" });
    assert_follows_the_fault(suite, "2026.2", &format!("ur_native_cpu::0::{test}"));
}

#[rstest]
#[case::sub_device("VENDOR_ID size=8 device=sub", "ur_native_cpu::1.1::identity::VENDOR_ID")]
#[case::start("urDeviceGet abort", "ur::startup")]
#[case::shutdown("urLoaderTearDown code=UNKNOWN", "ur::shutdown")]
#[ignore = "needs a C compiler and UR's headers: run under scripts/with-drivers --all"]
fn the_program_finds_its_device_or_needs_none(#[case] fault: &str, #[case] test: &str) {
    let suite =
        Suite::faulty(fault).env("FAULTY_UR_DEVICES", "2").env("FAULTY_UR_SUB_DEVICES", "2");
    assert_follows_the_fault(suite, "2026.2", test);
}

#[rstest]
#[case::failed_call("2026.2", "urUSMHostAlloc code=OUT_OF_RESOURCES", "claims::host_usm_allocates")]
#[case::failed_release("2026.2", "urUSMFree code=UNKNOWN", "claims::host_usm_allocates")]
#[case::memory_left_unused(
    "2026.2",
    "urEnqueueMemBufferWrite if=blockingWrite code=UNKNOWN",
    "claims::queues_take_blocking_calls"
)]
#[case::undocumented_refusal(
    "2026.2",
    "urEnqueueKernelLaunchWithArgsExp if=workDim==4 code=UNKNOWN",
    "limits::most_dimensions_launch"
)]
#[case::fixture("2026.2", "urMemBufferCreate segfault", "buffer::create_buffer")]
#[case::count(
    "2026.2",
    "CONTEXT_INFO_REFERENCE_COUNT frozen",
    "context::CONTEXT_INFO_REFERENCE_COUNT"
)]
#[case::kernel("2025.0", "urEnqueueMemBufferRead skip", "limits::kernel_result_comes_back")]
#[case::kernel("2025.1", "urEnqueueMemBufferRead skip", "limits::kernel_result_comes_back")]
#[case::kernel("2025.2", "urEnqueueMemBufferRead skip", "limits::kernel_result_comes_back")]
#[case::kernel("2025.3", "urEnqueueMemBufferRead skip", "limits::kernel_result_comes_back")]
#[case::kernel("2026.0", "urEnqueueMemBufferRead skip", "limits::kernel_result_comes_back")]
#[case::kernel("2026.1", "urEnqueueMemBufferRead skip", "limits::kernel_result_comes_back")]
#[case::kernel("2026.2", "urEnqueueMemBufferRead skip", "limits::kernel_result_comes_back")]
#[ignore = "needs the real drivers: run under scripts/with-drivers --all"]
fn the_program_of_a_test_that_uses_the_device_follows_the_fault(
    #[case] release: &str,
    #[case] fault: &str,
    #[case] test: &str,
) {
    let suite = Suite::wrapping(fault).drivers(&["--ur", release, "--pocl", "--gpu", "none"]);
    assert_follows_the_fault(suite, release, &format!("ur_opencl::0::{test}"));
}

/// Each cause of `run` that is UR's has a program that shows it.
pub fn assert_each_cause_is_shown(suite: &Suite, run: &Outcome) {
    let causes: &Vec<Value> = run.exits(1).report["causes"].as_array().unwrap();
    let of_ur = causes.iter().filter_map(|cause| {
        let mut tests = cause["tests"].as_array()?.iter().filter_map(Value::as_str);
        tests.find(|test| test.starts_with("ur"))
    });
    assert!(of_ur.clone().count() > 3);
    for test in of_ur {
        if FLAKY.iter().any(|name| test.ends_with(name)) {
            continue;
        }
        if test.contains("leak") || test.ends_with("global_timestamps_keep_time") {
            let backend = test.split("::").next().unwrap();
            suite.command(&["repro", "--backend", backend, test]).exits(1).says("no small program");
            continue;
        }
        build(suite, "2026.2", &real_loader("2026.2"), test);
        assert_shows_a_fault(suite, test);
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers --all"]
fn a_program_holds_only_what_its_test_needs() {
    let suite = Suite::on_pocl("urEnqueueMemBufferFill skip");
    let test = "ur_opencl::0::transfers::buffer_fill";
    let program = suite.command(&["repro", "--exact", test]);
    assert!(!program.exits(0).stdout.contains("urProgram"), "{}", program.stdout);
    assert_follows_the_fault(suite, "2026.2", test);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers --all"]
fn the_program_is_of_the_selected_test_and_not_of_one_that_it_brings_along() {
    let suite = Suite::real(&["--pocl", "--gpu", "none"]);
    let program = suite.command(&["repro", "--virtual-gpu", "lnl", "::mixed_event_times"]);
    program.exits(0).says("// Reproduces ur_level_zero_v2::0::workloads::mixed_event_times");
}

#[test]
fn a_finding_of_a_later_round_has_its_program() {
    let run = Suite::faulty("VENDOR_ID abort start=1").command(&[
        "repro",
        "--repeat",
        "3",
        "::VENDOR_ID",
    ]);
    run.exits(0).says("expected urDeviceGetInfo to return");
}
