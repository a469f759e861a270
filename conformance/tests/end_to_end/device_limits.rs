//! A limit that does not hold is found by using it, with no help from the native API.

use crate::support::{Outcome, Suite};
use rstest::rstest;

const LAUNCH: &str = "urEnqueueKernelLaunchWithArgsExp";
const LOCAL: &str = "each=numArgs if=pArgs[i].type==LOCAL if=pArgs[i].size";
const WRONG: &str = "claim WRONG_DATA";
const NOTHING: &str = "claim NOTHING_WRITTEN";
const ACCEPTED: &str = "warning claim SUCCESS";
const REFUSED: &str = "claim OUT_OF_RESOURCES";

/// A fault in each launch of the kernel whose name holds `name`.
fn of(name: &str, fault: &str) -> String {
    format!("{LAUNCH} if=ask(hKernel,KERNEL_INFO_FUNCTION_NAME)~{name} {fault}")
}

/// Runs the tests of `expected` on PoCL's root device under `faults`, and holds each to its finding.
fn check(faults: &[&str], flags: &[&str], expected: &[(&str, &str)]) -> Outcome {
    let suite = Suite::wrapping(&faults.join(";")).drivers(&["--pocl", "--gpu", "none"]);
    let ids = Vec::from_iter(expected.iter().map(|(name, _)| format!("::0::limits::{name}")));
    let ids = Vec::from_iter(ids.iter().map(String::as_str));
    let run = suite.run(&[&["--known-failures", "builtin"], flags, &ids].concat());
    for (name, finding) in expected {
        let test = run.test_on("ur_opencl::0", name);
        assert!(
            test.found().iter().any(|found| found == finding),
            "{name}: {:?}\n{run}",
            test.found()
        );
    }
    run
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_launch_of_the_wrong_shape_is_found() {
    let faults = [
        &*of("ids", "if=pGlobalWorkOffset[1] pGlobalWorkOffset[1]:=pGlobalWorkOffset[1]%65536"),
        &of("ids", "if=workDim==2 pLocalWorkSize[1]:=1"),
        // Too many groups wrap around, and a size that no group divides is rounded down.
        &of("count_up", "if=pGlobalWorkSize[2]>65535 pGlobalWorkSize[2]:=pGlobalWorkSize[2]%65536"),
        &of("count_up", "if=pGlobalWorkSize[0]==4099 pGlobalWorkSize[0]:=4096"),
        &of(
            "count_through_group",
            "if=pLocalWorkSize[0]>64 pLocalWorkSize[0]:=pLocalWorkSize[0]/2",
        ),
        "MAX_WORK_ITEM_DIMENSIONS set=4",
    ];
    let expected = [
        ("work_items_know_their_ids", WRONG),
        ("global_offsets_move_the_ids", WRONG),
        ("most_work_groups_run", WRONG),
        ("work_groups_past_65535_run", WRONG),
        ("any_global_size_runs", WRONG),
        ("largest_work_group_computes", NOTHING),
        ("longest_work_groups_compute", NOTHING),
        ("most_dimensions_launch", "claim INVALID_WORK_DIMENSION"),
    ];
    check(&faults, &[], &expected).exits(1);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_barrier_that_does_not_wait_is_found() {
    const CONTROL_BARRIER: u32 = 224;
    let expected = [("largest_work_group_computes", WRONG), ("all_local_memory_works", WRONG)];
    check(&[&format!("urProgramCreateWithIL patch={CONTROL_BARRIER}")], &[], &expected);
}

#[rstest]
#[case::far_short(64_000, REFUSED, "65536 bytes failed, and 63488 were reached")]
#[case::by_a_little(65_500, "warning claim OUT_OF_RESOURCES", "and 65472 were reached")]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn local_memory_that_is_refused_is_stepped_down_from(
    #[case] from: u32,
    #[case] finding: &str,
    #[case] reached: &str,
) {
    let faults =
        ["LOCAL_MEM_SIZE set=65536", &format!("{LAUNCH} {LOCAL}>={from} code=OUT_OF_RESOURCES")];
    let run = check(&faults, &[], &[("all_local_memory_works", finding)]);
    assert!(run.report.to_string().contains(reached), "{run}");
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_launch_past_a_limit_that_succeeds_and_computes_nothing_is_an_error() {
    let faults = [
        "LOCAL_MEM_SIZE set=65536; MAX_WORK_GROUP_SIZE set=64; MAX_WORK_GROUPS_3D set=100,100,100",
        &format!("{LAUNCH} {LOCAL}>65536 skip"),
        &of("count_up", "if=pLocalWorkSize[0]>64 skip"),
        &of("count_up", "if=pGlobalWorkSize[1]==101 skip"),
        &of("argument_bytes_2048", "skip"),
    ];
    let tests = [
        "too_much_local_memory_is_refused",
        "too_large_a_work_group_is_refused",
        "most_work_groups_run",
        "too_large_arguments_are_refused",
    ];
    check(&faults, &[], &tests.map(|name| (name, NOTHING))).exits(1);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn what_works_past_a_limit_is_only_a_warning() {
    let faults = [
        "MAX_WORK_GROUP_SIZE set=64; MAX_WORK_GROUPS_3D set=100,100,100; MAX_WORK_ITEM_DIMENSIONS set=2",
        "IMAGE3D_MAX_DEPTH halve; MEM_BASE_ADDR_ALIGN double; MAX_MEM_ALLOC_SIZE set=0x8000000",
    ];
    let tests = [
        "too_large_a_work_group_is_refused",
        "most_work_groups_run",
        "most_dimensions_launch",
        "too_long_an_image_is_refused",
        "misaligned_sub_buffer_is_refused",
        "too_large_a_buffer_is_refused",
    ];
    let mut expected = Vec::from(tests.map(|name| (name, ACCEPTED)));
    // Here alone UR requires the refusal.
    expected.push(("too_much_device_usm_is_refused", "claim SUCCESS"));
    let run = check(&faults, &["--exclusive"], &expected);
    assert_eq!(run.with_verdict("fail"), ["too_much_device_usm_is_refused"]);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn arguments_that_do_not_arrive_are_found() {
    let last = "pArgs[numArgs-1].value";
    let faults = [
        &*of(
            "argument_bytes",
            &format!("{last}.value:=copy({last}.value,1016) {last}.value[1015]:=0"),
        ),
        &of("arguments_", &format!("{last}.value:=pArgs[1].value.value")),
        &of("copy_constant", "if=pArgs[2].value.value[2] skip"),
        &of("three_locals", "skip"),
        "KERNEL_GROUP_INFO_LOCAL_MEM_SIZE zero",
    ];
    let expected = [
        ("largest_arguments_arrive", WRONG),
        ("most_arguments_arrive", WRONG),
        ("most_constant_arguments_arrive", WRONG),
        ("largest_constant_buffer_is_read", NOTHING),
        ("local_arguments_do_not_overlap", NOTHING),
        ("kernel_counts_its_local_arguments", "warning claim 0"),
    ];
    check(&faults, &[], &expected);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn images_that_lose_pixels_at_a_limit_are_found() {
    let alias = "pArgs[numArgs-1].value.pointer:=pArgs[numArgs-2].value.pointer";
    let faults = [
        // The last pixel along a long side is lost.
        &*of("copy_image1d", "if=pGlobalWorkSize[0]>2 pGlobalWorkSize[0]:=pGlobalWorkSize[0]-1"),
        &of("copy_image2d", "if=pGlobalWorkSize[1]>2 pGlobalWorkSize[1]:=pGlobalWorkSize[1]-1"),
        "urMemImageCreate if=pImageDesc.depth>1024 code=OUT_OF_RESOURCES",
        &of("_images_", alias),
        &of("samplers_", alias),
    ];
    let expected = [
        ("longest_1d_image_works", WRONG),
        ("longest_1d_image_arrays_work", WRONG),
        ("longest_2d_images_work", WRONG),
        ("longest_2d_image_arrays_work", WRONG),
        ("longest_3d_images_work", REFUSED),
        ("most_images_are_read", WRONG),
        ("most_images_are_written", WRONG),
        ("most_samplers_work", WRONG),
    ];
    check(&faults, &[], &expected);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_false_base_alignment_is_found() {
    let faults = ["MEM_BASE_ADDR_ALIGN set=0x800000", "urMemBufferPartition pRegion.origin:=0"];
    let expected = [
        ("buffers_have_the_base_alignment", "warning claim WRONG_DATA"),
        ("sub_buffer_at_base_alignment_works", WRONG),
    ];
    check(&faults, &[], &expected);
}

/// Level Zero honours every alignment that it accepts, and that shows without running anything.
#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_alignment_over_64_kib_that_is_silently_lowered_is_found() {
    let flags = ["--backend", "ur_level_zero", "--known-failures", "builtin", "_usm_is_aligned"];
    let suite = Suite::wrapping("");
    suite.run(&flags).exits(0);
    let run = suite.faults("urUSM*Alloc if=pUSMDesc.align>65536 pUSMDesc.align:=0").run(&flags);
    for kind in ["host", "device", "shared"] {
        assert_eq!(run.test(&format!("{kind}_usm_is_aligned")).found(), ["claim MISALIGNED"]);
    }
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn allocations_stay_polite_unless_the_device_is_ours_alone() {
    let faults = [
        "MAX_MEM_ALLOC_SIZE set=0x14000000",
        "urUSM*Alloc if=size>0x10000000 code=OUT_OF_RESOURCES",
        "urMemBufferCreate if=size>0x10000000 code=OUT_OF_RESOURCES",
    ];
    let tests = [
        "largest_buffer_works",
        "largest_device_usm_works",
        "largest_host_usm_works",
        "largest_shared_usm_works",
    ];
    let run = check(
        &faults,
        &["--exclusive"],
        &tests.map(|name| (name, "warning claim OUT_OF_RESOURCES")),
    );
    assert!(
        run.report.to_string().contains("335544320 bytes failed, and 251658240 were reached"),
        "{run}"
    );

    let suite = Suite::wrapping(&faults.join(";")).drivers(&["--pocl", "--gpu", "none"]);
    let run = suite.run(&[&["--known-failures", "builtin", "--strict"], &tests[..]].concat());
    run.exits(0);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn an_allocation_whose_far_end_is_not_there_is_found() {
    let faults = [
        "urEnqueueMemBuffer* if=offset>0x8000000 offset:=0",
        "urEnqueueUSMMemcpy if=usm(pDst)==DEVICE after=1 skip",
    ];
    check(&faults, &[], &[("largest_buffer_works", WRONG), ("largest_device_usm_works", WRONG)]);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_grid_of_which_only_the_remainder_past_2_32_runs_is_found() {
    let faults = [
        // The launches that gauge the device's speed, which must not decide this test.
        &*of("count_runs", "if=pGlobalWorkSize[0]*pGlobalWorkSize[1]<0x100000000 skip"),
        &of("count_runs", "if=workDim==1 pGlobalWorkSize[0]:=pGlobalWorkSize[0]%0x100000000"),
        &of("count_runs", "if=workDim==2 pGlobalWorkSize[1]:=pGlobalWorkSize[1]%256"),
    ];
    let tests = ["row_past_2_32_items_runs", "grid_past_2_32_items_runs"];
    check(&faults, &["--exclusive"], &tests.map(|name| (name, WRONG))).exits(1);
}

#[test]
fn a_buffer_image_of_more_pixels_than_can_be_allocated_is_found() {
    let faults = "IMAGE_SUPPORT set=1; MAX_MEM_ALLOC_SIZE set=0x8000000; IMAGE_MAX_BUFFER_SIZE set=0x10000000";
    let run = Suite::faulty(faults).run(&["image_buffer_fits_alloc"]);
    assert_eq!(run.test("image_buffer_fits_alloc").found(), ["warning rule 268435456"]);
}

/// Nothing tells the suite of these, and no command runs on that device.
#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_faults_of_intels_opencl_driver_are_found_on_the_simulator() {
    let tests = [
        "device_usm_is_aligned",
        "too_much_local_memory_is_refused",
        "kernel_counts_its_local_arguments",
    ];
    let flags = ["--backend", "ur_opencl", "--device", "*Graphics*", "--known-failures", "none"];
    let run = Suite::real(&[]).run(&[&flags[..], &tests].concat());
    for (name, finding) in tests.into_iter().zip(["claim MISALIGNED", ACCEPTED, "warning claim 0"])
    {
        assert_eq!(run.test(name).found()[0], finding, "{run}");
    }
}
