//! The tests that each function gets, and what the process is like during any device test.

use crate::repro::assert_follows_the_fault;
use crate::support::{Suite, header, wait_until};
use rstest::rstest;
use ur_conform_expectations::family;

const ON_POCL: [&str; 4] = ["--backend", "ur_opencl", "--known-failures", "none"];

/// Every family but `errors`, which calls each function and looks at the effect of none, and
/// `workloads`, which calls again what shorter tests do.
pub fn families_of_effects() -> String {
    let others = family::all().filter(|it| {
        ![family::ERRORS, family::WORKLOADS, family::DRIVER, family::VENDOR].contains(it)
    });
    Vec::from_iter(others).join(",")
}

#[rstest]
#[case::third_size(
    "urEnqueueKernelLaunchWithArgsExp if=pGlobalWorkSize $third:=pGlobalWorkSize[2]",
    "lifetime::enqueue_kernel_launch_with_args_exp_inputs",
    "crash SIGSEGV"
)]
#[case::pattern_is_read_late(
    "urEnqueueMemBufferFill late",
    "lifetime::enqueue_mem_buffer_fill_inputs",
    "crash SIGSEGV"
)]
#[case::copied_memory_is_kept(
    "urMemBufferCreate if=flags&ALLOC_COPY_HOST_POINTER flags:=flags^ALLOC_COPY_HOST_POINTER|USE_HOST_POINTER",
    "lifetime::mem_buffer_create_inputs",
    "crash SIGSEGV"
)]
#[case::null_arguments(
    "urCommandBufferAppendKernelLaunchWithArgsExp if=numArgs if=pArgs==0 segfault",
    "errors::command_buffer_append_kernel_launch_with_args_exp_errors",
    "crash SIGSEGV"
)]
#[case::last_enumerator_is_off_by_one(
    "urSamplerCreate if=pDesc.filterMode==2 code=SUCCESS",
    "errors::sampler_create_errors",
    "arguments SUCCESS"
)]
#[case::result_of_a_later_clause(
    "urEnqueueMemBufferFill if=pPattern==0 code=INVALID_SIZE",
    "errors::enqueue_mem_buffer_fill_errors",
    "arguments INVALID_SIZE"
)]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_fault_is_found_and_reproduced(#[case] fault: &str, #[case] test: &str, #[case] found: &str) {
    let (suite, id) = (Suite::on_pocl(fault), format!("ur_opencl::0::{test}"));
    let run = suite.run(&[&ON_POCL[..], &[&id]].concat());
    assert_eq!(run.exits(1).test(test.rsplit("::").next().unwrap()).found(), [found]);
    run.says("MALLOC_PERTURB_=165 UR_ENABLE_LOADER_INTERCEPT=1 ");
    assert_follows_the_fault(suite, "2026.2", &id);
}

#[rstest]
#[case::own_test("", "enqueue_kernel_launch_with_args_exp_inputs")]
#[case::only_the_workload("if=pArgs[1].size!=4", "mixed_commands")]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_workload_is_strict_unless_the_functions_own_test_fails(
    #[case] condition: &str,
    #[case] failing: &str,
) {
    let fault = format!("urEnqueueKernelLaunchWithArgsExp {condition} $third:=pGlobalWorkSize[2]");
    let run =
        Suite::on_pocl(&fault).run(&[&ON_POCL[..], &["::workloads::mixed_commands"]].concat());
    assert_eq!(run.exits(1).with_verdict("fail"), [failing], "{run}");
    assert!(["pass", "fail"].contains(&run.test("mixed_commands").verdict()), "{run}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_validation_layer_of_2026_0_reads_three_sizes_of_a_launch_that_has_one() {
    let suite = Suite::real(&["--ur", "2026.0", "--pocl", "--gpu", "none"]);
    let run = suite.run(&[&ON_POCL[..], &["::enqueue_kernel_launch"]].concat());
    assert_eq!(
        run.with_verdict("fail").last(),
        Some(&"enqueue_kernel_launch_with_args_exp_inputs")
    );
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_clauses_are_those_of_the_header_that_is_given() {
    let (suite, clause) = (Suite::on_pocl(""), "///         + `NULL == phQueue`\n");
    let text = std::fs::read_to_string(header("2026.2")).unwrap();
    let stricter = format!("{clause}///         + `NULL == pProperties`\n");
    suite.write("same.h", &text).write("stricter.h", text.replacen(clause, &stricter, 1));
    let run =
        |spec| suite.run(&[&ON_POCL[..], &["--spec", spec, "::queue_create_errors"]].concat());
    assert_eq!(run("same.h").exits(0).test("queue_create_errors").verdict(), "pass");
    assert_eq!(
        run("stricter.h").exits(1).test("queue_create_errors").found(),
        ["arguments SUCCESS"]
    );
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn errors_are_not_tried_without_the_validation_layer() {
    let suite = Suite::on_pocl("urLoaderConfigEnableLayer code=LAYER_NOT_PRESENT");
    let run = suite.run(&[&ON_POCL[..], &["::queue_finish_errors"]].concat());
    assert_eq!(run.test("queue_finish_errors")["gap"], "untried");
}

#[rstest]
#[case::ours(None, [None, Some("1")])]
#[case::the_users(Some("0"), [Some("0"), Some("0")])]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn only_device_tests_go_through_the_loaders_dispatch(
    #[case] users: Option<&str>,
    #[case] expected: [Option<&str>; 2],
) {
    const NAME: &str = "UR_ENABLE_LOADER_INTERCEPT";
    let value_during = |function: &str| {
        let suite = Suite::on_pocl(&format!("{function} hang"));
        let suite = users.into_iter().fold(suite, |suite, value| suite.env(NAME, value));
        let mut run = suite.prepare(&["::enqueue_events_wait_errors"]).spawn().unwrap();
        assert!(wait_until(60, || suite.journal().contains(&format!("call {function}"))));
        let journal = suite.journal();
        let worker = journal.lines().rev().find_map(|line| line.strip_prefix("start ")).unwrap();
        let variables = std::fs::read_to_string(format!("/proc/{worker}/environ")).unwrap();
        run.kill().and_then(|()| run.wait()).unwrap();
        variables.split('\0').find_map(|it| Some(it.strip_prefix(NAME)?[1..].to_owned()))
    };
    let values = ["urDeviceGetInfo", "urEnqueueEventsWait"].map(value_during);
    assert_eq!(values.each_ref().map(Option::as_deref), expected);
}
