//! The `opencl` backend on real drivers: Intel's on the simulated GPU, and PoCL.

use crate::support::{Outcome, SHIPPED_FILE, Suite};
use rstest::rstest;
use ur_conform_expectations::Release;

fn run(options: &[&str], arguments: &[&str]) -> Outcome {
    Suite::real(options).run(&[&["--backend", "opencl"], arguments].concat())
}

/// The id of the root device whose name starts with `name`. The loader chooses their order.
fn root<'a>(run: &'a Outcome, name: &str) -> &'a str {
    let mut devices = run.report["devices"].as_array().unwrap().iter();
    let named = devices.find(|device| device["name"].as_str().unwrap().starts_with(name));
    named.unwrap_or_else(|| panic!("no {name} in {run}"))["id"].as_str().unwrap()
}

#[test]
fn a_machine_with_no_driver_has_no_device() {
    Suite::new().run(&["--backend", "opencl"]).exits(3).says("opencl");
}

#[rstest]
#[case("tgllp", 0xff20, 512, false, true)]
#[case("skl", 0x1902, 256, true, true)]
#[case("dg1", 0x4905, 512, false, true)]
#[case("pvc", 0x0bd5, 1024, true, false)]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_gpu_passes_with_its_own_values(
    #[case] product: &str,
    #[case] id: u64,
    #[case] work_group: u64,
    #[case] fp64: bool,
    #[case] images: bool,
) {
    let run = run(&["--gpu", product], &["--strict", "--known-failures", SHIPPED_FILE]);
    let value = |query| run.exits(0).test_on(root(&run, "Intel"), query).number();
    assert_eq!((value("DEVICE_ID"), value("MAX_WORK_GROUP_SIZE")), (id, work_group));
    assert_eq!((value("DOUBLE_FP_CONFIG") != 0, value("IMAGE_SUPPORT") != 0), (fp64, images));
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn every_table_passes() {
    for release in Release::ALL.iter().map(Release::to_string) {
        let run = run(&[], &["--strict", "--known-failures", SHIPPED_FILE, "--spec", &release]);
        assert_eq!(run.exits(0).report["devices"][0]["spec"], release);
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn tiles_and_halves_are_devices() {
    let run = run(&["--tiles"], &["--strict", "--known-failures", SHIPPED_FILE]);
    let units = |id: &str| run.exits(0).test_on(id, "MAX_COMPUTE_UNITS").number();
    for whole in [root(&run, "Intel"), root(&run, "pthread")] {
        let parts = run.devices().into_iter().filter(|id| id.starts_with(&format!("{whole}.")));
        let half = units(whole) / 2;
        // One core cannot be split.
        let expected = if half == 0 { vec![] } else { vec![half; 2] };
        assert_eq!(parts.map(units).collect::<Vec<_>>(), expected, "{whole}");
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_driver_family_finds_the_drivers_own_faults() {
    let run = run(&["--gpu", "pvc"], &["--family", "driver"]);
    let found = |device, test| run.exits(1).test_on(root(&run, device), test).found();
    assert_eq!(
        found("Intel", "cl_device_info_sizes"),
        ["supported CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR:CL_INVALID_VALUE"]
    );
    assert_eq!(
        found("Intel", "cl_device_info_short_buffers"),
        ["short_buffer CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:CL_SUCCESS"]
    );
    assert_eq!(
        found("pthread", "cl_device_info_sizes"),
        ["size CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:4"]
    );
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_broken_gpu_fails_for_its_work_group() {
    let run = run(&["--gpu", "adlp"], &["--known-failures", SHIPPED_FILE]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["work_group_size_not_zero"]);
}

#[rstest]
#[case("2025.0")]
#[case("2026.2")]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_device_that_ur_opened_gives_a_second_opinion(#[case] release: &str) {
    let suite = Suite::wrapping("LOCAL_MEM_SIZE set=32768").drivers(&["--ur", release]);
    let run = suite.run(&["--backend", "ur_opencl", "::LOCAL_MEM_SIZE"]);
    let test = run.exits(1).test_on(root(&run, "Intel"), "LOCAL_MEM_SIZE");
    assert!(test.found().contains(&"native 32768".into()), "{run}");
    run.says("clGetDeviceInfo(CL_DEVICE_LOCAL_MEM_SIZE)");
}
