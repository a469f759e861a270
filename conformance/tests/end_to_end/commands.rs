//! A driver that succeeds and does the wrong thing is caught, and shown in a few commands.

use crate::support::{Outcome, Suite};
use rstest::rstest;

const RAGGED_FILL: &str =
    "urEnqueueMemBufferFill if=patternSize==1 if=offset%4 if=size>4 size:=size-(offset+size%4)";
const STALE_HOST_POINTER: &str = "\
    urMemBufferCreate then $host[phBuffer[0]]:=flags&USE_HOST_POINTER!=0*pProperties.pHost;\
    urMemBufferCreate if=flags&USE_HOST_POINTER flags:=flags^USE_HOST_POINTER|ALLOC_COPY_HOST_POINTER";
const LOSSY_UNMAP: &str = "\
    urEnqueueMemBufferMap blockingMap:=1 then $copy:=copy(ppRetMap[0],size) $real[$copy]:=ppRetMap[0] ppRetMap[0]:=$copy;\
    urEnqueueMemUnmap pMappedPtr:=$real[pMappedPtr]";
const FILLS_2D: &str = "urEnqueueUSMFill2D each=height call=urEnqueueUSMFill(pMem:=pMem+(i*pitch),size:=width) call=urQueueFinish skip";

/// Runs the test `name` on PoCL 7.1 with `faults`.
fn run(faults: &str, name: &str, more: &[&str]) -> Outcome {
    let suite = Suite::on_pocl(faults);
    // A command can only overtake another on a thread of its own, however many cores there are.
    let suite = suite.env("POCL_CPU_MAX_CU_COUNT", "4");
    let filter = format!("ur_opencl::0::{name}");
    suite.run(&[&["--backend", "ur_opencl", &filter], more].concat())
}

/// The commands that are shown with the finding `found` of the test `name`.
#[track_caller]
fn shown<'a>(run: &'a Outcome, name: &str, found: &str) -> Vec<&'a str> {
    let test = run.test(name);
    let position = test.found().iter().position(|own| own == found);
    let finding = test.findings().nth(position.unwrap_or_else(|| panic!("no {found} in {run}")));
    let detail = finding.unwrap()["detail"].as_str().unwrap();
    detail.lines().filter(|line| line.contains(". ur")).collect()
}

#[rstest]
#[case::ragged_buffer_fill(RAGGED_FILL, "buffer_fill", "command WRONG_BYTES")]
#[case::ragged_usm_fill(
    "urEnqueueUSMFill if=patternSize==1 if=pMem%4 if=size>4 size:=size-(pMem+size%4)",
    "device_usm_fill",
    "command WRONG_BYTES"
)]
#[case::flat_2d_fill(
    "urEnqueueUSMFill2D instead=urEnqueueUSMFill(size:=height-1*pitch+width/patternSize*patternSize)",
    "shared_usm_fill_2d",
    "bounds OVERRUN"
)]
#[case::literal_pitch(
    "urEnqueueMemBufferReadRect if=hostRowPitch==0 if=region.height>1 if=region.depth==1 bufferOrigin.y:=bufferOrigin.y+region.height-1 hostOrigin.y:=0 region.height:=1",
    "buffer_read_rect",
    "bounds OVERRUN"
)]
#[case::stale_host_pointer(
    STALE_HOST_POINTER,
    "host_pointer_buffer_map",
    "command STALE_HOST_MEMORY"
)]
#[case::lossy_unmap(LOSSY_UNMAP, "buffer_map", "command WRONG_BYTES")]
#[case::origin_of_a_sub_buffer(
    "urMemBufferPartition pRegion.origin:=0",
    "sub_buffer_write",
    "bounds OVERRUN"
)]
#[case::appended_copy(
    "urCommandBufferAppendMemBufferCopyExp srcOffset:=0",
    "command_buffer_copy",
    "command WRONG_BYTES"
)]
#[case::refused_copy(
    "urEnqueueMemBufferCopy if=size>4096 code=INVALID_SIZE",
    "buffer_copy",
    "command INVALID_SIZE"
)]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_wrong_transfer_is_caught(#[case] faults: &str, #[case] name: &str, #[case] found: &str) {
    let run = run(faults, &format!("transfers::{name}"), &[]);
    assert!((1..=5).contains(&shown(run.exits(1), name, found).len()), "{run}");
}

#[rstest]
#[case::barrier_holds_nothing(
    "urEnqueueEventsWaitWithBarrier* instead=urEnqueueEventsWait",
    "barrier",
    "command WRONG_BYTES"
)]
#[case::map_races(
    "urEnqueueMemBufferMap numEventsInWaitList:=0 phEventWaitList:=0 blockingMap:=1 hQueue:=spare(hQueue)",
    "buffer_map_waits",
    "command WRONG_BYTES"
)]
#[case::read_does_not_block(
    "urEnqueueMemBufferRead* blockingRead:=0",
    "blocking_calls",
    "command WRONG_BYTES"
)]
#[case::wait_returns_early(
    "urEventWait code=SUCCESS",
    "host_waits_for_events",
    "command WRONG_BYTES"
)]
#[case::never_complete(
    "EVENT_INFO_COMMAND_EXECUTION_STATUS answer:=RUNNING",
    "buffer_copy_event",
    "command RUNNING"
)]
#[case::no_event(
    "urEnqueueEventsWait* if=numEventsInWaitList==0 phEvent:=0",
    "events_wait_event",
    "command NO_EVENT"
)]
#[case::stale_times(
    "urEventGetProfilingInfo if=$time[hEvent+propName] answer:=$time[hEvent+propName]; urEventGetProfilingInfo $time[hEvent+propName]:=answer",
    "event_times",
    "command STALE_TIMES"
)]
#[case::never_called(
    "urEventSetCallback code=SUCCESS",
    "callback_when_running",
    "command NEVER_CALLED"
)]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_wrong_order_or_event_is_caught(#[case] faults: &str, #[case] name: &str, #[case] found: &str) {
    // A race can go the right way by chance.
    let repeats = if found.ends_with("WRONG_BYTES") { "4" } else { "1" };
    let run = run(faults, &format!("ordering::{name}"), &["--repeat", repeats]);
    assert!((1..=5).contains(&shown(run.exits(1), name, found).len()), "{run}");
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_crash_is_shrunk_too() {
    let run = run(
        "urEnqueueMemBufferCopy if=size>16 if=dstOffset%2 segfault",
        "transfers::buffer_copy",
        &[],
    );
    assert_eq!(
        shown(run.exits(1), "buffer_copy", "crash SIGSEGV"),
        ["1. urEnqueueMemBufferCopy: q0, 17 bytes from m0[0] to m1[1]"]
    );
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_hang_on_one_of_several_threads_shows_its_call_and_its_stack() {
    let one_thread = "urEnqueueMemBufferCopy if=$hung==0 $hung:=1 hang";
    let run = run(one_thread, "ordering::queues_in_threads", &["--timeout", "8"]);
    let finding = run.exits(1).test("queues_in_threads").findings().next().unwrap();
    let calls = finding["calls"].as_array().unwrap().iter().filter_map(|call| call.as_str());
    let unreturned = Vec::from_iter(calls.filter(|call| call.ends_with("did not return")));
    // Two threads may reach the fault at the same moment.
    let is_copy = |call: &&str| call.starts_with("urEnqueueMemBufferCopy(");
    assert!(!unreturned.is_empty() && unreturned.iter().all(is_copy), "{run}");
    assert!(finding["backtrace"].to_string().contains("libfaulty_ur.so"), "{run}");
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_refusal_is_unsupported_only_where_the_header_and_the_device_allow_it() {
    let name = "transfers::host_usm_fill_2d";
    assert_eq!(run("", name, &[]).test("host_usm_fill_2d").verdict(), "unsupported");
    assert_eq!(run(FILLS_2D, name, &[]).exits(0).test("host_usm_fill_2d").verdict(), "pass");
    let claimed = run("CONTEXT_INFO_USM_FILL2D_SUPPORT set=1", name, &[]);
    assert_eq!(claimed.test("host_usm_fill_2d").found(), ["command UNSUPPORTED_FEATURE"]);
    let unlisted =
        run("urEnqueueUSMPrefetch code=UNSUPPORTED_FEATURE", "transfers::usm_prefetch", &[]);
    assert!(
        unlisted
            .exits(0)
            .test("usm_prefetch")
            .found()
            .contains(&"warning command UNSUPPORTED_FEATURE".into())
    );
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_seed_gives_other_commands_and_is_in_the_rerun_line() {
    let faults = "urEnqueueMemBufferFill if=size>4200 if=size<60000 skip";
    run(faults, "transfers::buffer_fill", &["--seed", "7"]).exits(1).says("--seed 7");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_simulator_runs_no_command_and_its_usm_fill_has_the_wrong_event() {
    let run =
        Suite::real(&[]).run(&["--backend", "ur_level_zero", "::transfers::", "usm_fill_event"]);
    assert_eq!(run.test("usm_fill_event").found(), ["command MEM_BUFFER_FILL"]);
    let mut transfers = run.tests().filter(|test| test["family"] == "transfers");
    assert!(transfers.all(|test| test.verdict() == "blocked"), "{run}");
    assert_eq!(run.test("kernel_result_comes_back").verdict(), "fail");
}
