//! One fault of a device neither hides another, nor passes its blame to another test.

use crate::support::{Outcome, Suite};
use rstest::rstest;

const FILL: &str = "transfers::buffer_fill";
const LAUNCH: &str = "urEnqueueKernelLaunchWithArgsExp";

/// Runs these `tests` of the first device, and no other.
fn run(suite: &Suite, tests: &[&str]) -> Outcome {
    let ids = Vec::from_iter(tests.iter().map(|test| format!("ur_opencl::0::{test}")));
    suite.run(&Vec::from_iter(["--exact"].into_iter().chain(ids.iter().map(String::as_str))))
}

fn file_failures(suite: &Suite) {
    suite.command(&["known-failures", "add", "--from", "report.json", "--reason", "Ours"]).exits(0);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_lost_device_is_no_refusal_and_the_next_test_has_a_new_worker() {
    let suite = Suite::on_pocl(&format!(
        "MAX_WORK_GROUP_SIZE set=64; {LAUNCH} if=pLocalWorkSize[0]>64 $lost:=1 skip
         urQueueFinish if=$lost code=DEVICE_LOST"
    ));
    let run = run(&suite, &["limits::too_large_a_work_group_is_refused", FILL]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["too_large_a_work_group_is_refused"]);
    let found = run.test("too_large_a_work_group_is_refused").found();
    assert!(found.contains(&"claim DEVICE_LOST".into()), "{run}");
    assert_eq!(run.test("buffer_fill").verdict(), "pass");
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_sequence_that_loses_the_device_is_not_shrunk_to_an_innocent_one() {
    let suite = Suite::on_pocl(
        "urEnqueueMemBufferFill if=patternSize==128 $lost:=1; urQueueFinish if=$lost code=DEVICE_LOST",
    );
    let run = run(&suite, &[FILL, "transfers::buffer_map"]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["buffer_fill"]);
    for finding in run.test("buffer_fill").findings() {
        assert!(finding["detail"].to_string().contains("128-byte pattern"), "{finding}");
    }
}

#[rstest]
#[case::another_pattern(
    "urEnqueueMemBufferFill if=patternSize==128 segfault",
    "urEnqueueMemBufferFill if=patternSize==64 skip",
    "WRONG_BYTES"
)]
#[case::another_function(
    "urEnqueueMemBufferFill if=patternSize==128 segfault",
    "urEnqueueMemBufferFill $wide:=patternSize==64; urQueueFinish if=$wide segfault",
    "SIGSEGV in urQueueFinish"
)]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_filed_crash_hides_no_other_fault_of_its_test(
    #[case] filed: &str,
    #[case] other: &str,
    #[case] said: &str,
) {
    let suite = Suite::on_pocl(filed);
    run(&suite, &[FILL]).exits(1);
    file_failures(&suite);
    run(&suite, &[FILL]).exits(0);
    run(&suite.faults(&format!("{filed}; {other}")), &[FILL]).exits(1).says(said);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_query_that_blocks_a_sequence_is_reported_though_an_earlier_sequence_failed() {
    let (filed, test) = ("urEnqueueUSMMemcpy if=blocking==0 skip", "transfers::device_usm_copy");
    let suite = Suite::on_pocl(filed);
    run(&suite, &[test]).exits(1);
    file_failures(&suite);
    let run = run(&suite.faults(&format!("{filed}; USM_SINGLE_SHARED_SUPPORT size=1")), &[test]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["USM_SINGLE_SHARED_SUPPORT"]);
    assert_eq!(run.test("device_usm_copy").verdict(), "known_failure");
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_fault_that_needs_no_flag_of_a_queue_is_not_blamed_on_one() {
    let suite = Suite::on_pocl("urEnqueueEventsWaitWithBarrier instead=urEnqueueEventsWait");
    let suite = suite.env("POCL_CPU_MAX_CU_COUNT", "4");
    for filters in [
        &["::0::ordering::queue_with_"][..],
        &["::0::ordering::queue_with_", "::0::ordering::barrier"],
    ] {
        let run = suite.run(filters);
        let failed = run.exits(1).with_verdict("fail");
        assert!(failed.contains(&"barrier"), "{run}");
        assert!(!failed.iter().any(|name| name.starts_with("queue_with_")), "{run}");
    }
    // Once the barrier's own test has failed, a flag's test is blocked even if it would be lucky.
    let fault = "urQueueCreate then $flags[phQueue[0]]:=pProperties.flags
        urEnqueueEventsWaitWithBarrier if=$flags[hQueue]<2 instead=urEnqueueEventsWait";
    let run =
        run(&suite.faults(fault), &["ordering::barrier", "ordering::queue_with_profiling_enable"]);
    assert_eq!(run.exits(1).test("queue_with_profiling_enable")["reason"], "barrier failed");
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_queue_that_has_refused_a_launch_is_given_no_other() {
    let suite = Suite::on_pocl(&format!(
        "urQueueCreate then $spoilt[phQueue[0]]:=0; {LAUNCH} if=$spoilt[hQueue] segfault
         LOCAL_MEM_SIZE set=65536
         {LAUNCH} each=numArgs if=pArgs[i].type==LOCAL if=pArgs[i].size>60000 $spoilt[hQueue]:=1 code=OUT_OF_RESOURCES"
    ));
    let run = run(&suite, &["limits::all_local_memory_works", "limits::any_global_size_runs"]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["all_local_memory_works"]);
    assert_eq!(run.says("were reached").test("all_local_memory_works").checks(), ["claim"]);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_worker_that_has_grown_is_renewed() {
    let workers = |faults| run(&Suite::on_pocl(faults), &[FILL]).exits(0).events("start").len();
    assert!(workers("urEnqueueMemBufferFill leak-memory=0x4000000") > workers(""));
}

#[rstest]
#[case::a_command_that_is_gone(
    "urEnqueueMemBufferFill code=UNSUPPORTED_FEATURE",
    FILL,
    "unsupported",
    None
)]
#[case::advice_that_is_ignored(
    "urEnqueueUSMAdvise code=ADAPTER_SPECIFIC",
    "transfers::usm_advise",
    "unsupported",
    None
)]
#[case::an_alignment_that_every_address_has(
    "MEM_BASE_ADDR_ALIGN set=8",
    "limits::buffers_have_the_base_alignment",
    "unsupported",
    None
)]
#[case::what_may_hang_a_gpu(
    "",
    "limits::too_much_local_memory_is_refused",
    "unsupported",
    Some("untried")
)]
#[case::no_kernel_to_launch(
    "IL_VERSION text=",
    "ordering::kernel_waits",
    "unsupported",
    Some("untried")
)]
#[case::no_kernel_for_a_limit(
    "IL_VERSION text=",
    "limits::most_arguments_arrive",
    "unsupported",
    Some("untried")
)]
#[case::a_boolean_that_is_not_0("ATOMIC_64 set=4", "claims::buffer_atomics_64", "pass", None)]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_test_passes_only_if_it_was_tried_and_says_whose_lack_it_is_if_not(
    #[case] faults: &str,
    #[case] test: &str,
    #[case] verdict: &str,
    #[case] gap: Option<&str>,
) {
    let run = run(&Suite::on_pocl(faults), &[test]);
    let test = run.exits(0).test(&format!("ur_opencl::0::{test}"));
    assert_eq!((test.verdict(), test["gap"].as_str()), (verdict, gap), "{}", test.0);
}

#[rstest]
#[case::each_command_waits_for_the_other_device(
    "urEnqueueMemBufferRead if=numEventsInWaitList==0 if=$shared[hBuffer] skip",
    "pass"
)]
#[case::a_write_to_a_part_must_keep_the_rest(
    "urEnqueueMemBufferWrite if=offset call=urEnqueueMemBufferFill(offset:=0,size:=4,pPattern:=pSrc,patternSize:=1)",
    "fail"
)]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn two_devices_share_a_buffer(#[case] fault: &str, #[case] verdict: &str) {
    let marks =
        "urMemBufferCreate then $shared[phBuffer[0]]:=ask(hContext,CONTEXT_INFO_NUM_DEVICES)>1";
    let suite = Suite::on_pocl(&format!("{marks}; {fault}")).env("POCL_DEVICES", "cpu cpu");
    let run = run(&suite, &["lifetime::two_devices_share_a_buffer"]);
    assert_eq!(run.test("two_devices_share_a_buffer").verdict(), verdict, "{run}");
}
