//! How far a limit is tried, and what is said of one that is refused. Wrong results are in `faults`.

use crate::support::{Outcome, Suite};
use rstest::rstest;

const LAUNCH: &str = "urEnqueueKernelLaunchWithArgsExp";
const LOCAL: &str = "each=numArgs if=pArgs[i].type==LOCAL if=pArgs[i].size";
const ACCEPTED: &str = "warning claim SUCCESS";
const REFUSED: &str = "claim OUT_OF_RESOURCES";

/// Runs the tests of `expected` on PoCL's root device under `faults`, and holds each to its finding.
fn check(faults: &[&str], flags: &[&str], expected: &[(&str, &str)]) -> Outcome {
    let suite = Suite::on_pocl(&faults.join(";"));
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

    let suite = Suite::on_pocl(&faults.join(";"));
    let run = suite.run(&[&["--known-failures", "builtin", "--strict"], &tests[..]].concat());
    run.exits(0);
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
    let run = Suite::real(&[]).run(&[&flags[..], &["--exclusive"], &tests].concat());
    for (name, finding) in tests.into_iter().zip(["claim MISALIGNED", ACCEPTED, "warning claim 0"])
    {
        assert_eq!(run.test(name).found()[0], finding, "{run}");
    }
}
