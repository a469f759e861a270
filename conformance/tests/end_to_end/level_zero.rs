//! The `level-zero` backend on Intel's real driver, with its simulated GPU.

use crate::support::{Outcome, SHIPPED_FILE, Suite};
use rstest::rstest;

const SHIPPED: &[&str] = &["--strict", "--known-failures", SHIPPED_FILE];

fn run(options: &[&str], arguments: &[&str]) -> Outcome {
    Suite::real(options).run(&[&["--backend", "level-zero"], arguments].concat())
}

fn device_queries(run: &Outcome) -> usize {
    let queries = run.tests().filter_map(|test| test.0["query"].as_str());
    queries.filter(|query| query.starts_with("UR_DEVICE_INFO_")).count()
}

#[rstest]
#[case("tgllp", 0xff20, 512, false, true)]
#[case("skl", 0x1902, 256, true, true)]
#[case("dg1", 0x4905, 512, false, true)]
#[case("pvc", 0x0bd5, 1024, true, false)]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_product_answers_every_query_and_passes(
    #[case] product: &str,
    #[case] id: u64,
    #[case] work_group: u64,
    #[case] fp64: bool,
    #[case] images: bool,
) {
    let run = run(&["--gpu", product], SHIPPED);
    assert_eq!(device_queries(run.exits(0)), 193);
    let queries = ["DEVICE_ID", "MAX_WORK_GROUP_SIZE", "DOUBLE_FP_CONFIG", "IMAGE_SUPPORT"];
    let [got_id, got_group, doubles, got_images] = queries.map(|name| run.test(name).number());
    assert_eq!((got_id, got_group, doubles != 0, got_images != 0), (id, work_group, fp64, images));
    assert_ne!(run.test("HALF_FP_CONFIG").number(), 0);
    assert_eq!(run.test("GLOBAL_MEM_FREE").verdict(), "unsupported");
    if product == "tgllp" {
        assert_eq!(run.test("GPU_EU_COUNT").number(), 96);
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_broken_product_fails_for_its_work_group_size() {
    let run = run(&["--gpu", "adlp"], &["--known-failures", SHIPPED_FILE]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["work_group_size_not_zero"]);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_tile_is_a_device_with_half_the_units() {
    let run = run(&["--gpu", "pvc", "--tiles"], SHIPPED);
    let ids = ["0", "0.0", "0.1", "1", "1.0", "1.1"].map(|index| format!("level_zero::{index}"));
    assert_eq!(run.exits(0).devices(), ids);
    let units = ids.each_ref().map(|id| run.test_on(id, "MAX_COMPUTE_UNITS").number());
    assert_eq!(units, [512, 256, 256, 512, 256, 256]);
    assert_eq!(run.test_on(&ids[1], "ze_device_get_p2p_properties").verdict(), "pass");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn tiles_on_a_product_that_has_none_fail_only_as_listed() {
    let run = run(&["--tiles"], SHIPPED);
    let peer = run.exits(0).test_on("level_zero::0", "ze_device_get_p2p_properties");
    assert_eq!(peer.found(), ["written flags"]);
}

#[rstest]
#[case("2025.0", "ur_level_zero")]
#[case("2026.2", "ur_level_zero")]
#[case("2026.2", "ur_level_zero_v2")]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_shim_adopts_each_root_and_tile_that_ur_opens(#[case] release: &str, #[case] backend: &str) {
    let suite = Suite::wrapping("DEVICE_ID set=1").drivers(&["--ur", release, "--tiles"]);
    let run = suite.run(&["--backend", backend, "::DEVICE_ID"]);
    assert_eq!(run.exits(1).devices().len(), 6);
    for device in run.devices() {
        let findings = run.test_on(device, "DEVICE_ID")["findings"].to_string();
        assert!(findings.contains("zeDeviceGetProperties.deviceId"), "{device}: {findings}");
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn every_table_passes() {
    let counts = [149, 153, 167, 170, 179, 185, 193];
    for (release, count) in ur_conform_expectations::Release::ALL.iter().zip(counts) {
        let run = run(&[], &[SHIPPED, &["--spec", &release.to_string()]].concat());
        assert_eq!(device_queries(run.exits(0)), count, "{release}");
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_loader_that_lacks_the_newer_functions_serves_too() {
    assert_eq!(device_queries(run(&["--old-loader"], SHIPPED).exits(0)), 193);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_driver_with_no_hardware_is_absent() {
    run(&["--gpu", "none"], &[]).exits(3).says("no Level Zero driver finds a device");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_driver_family_finds_the_drivers_own_faults() {
    let run = run(&[], &["--family", "driver", "--timeout", "5"]);
    let failed = run.exits(1).tests().filter(|test| test.verdict() == "fail");
    let found: Vec<_> =
        failed.map(|it| format!("{}: {}", it.name(), it.found().join(", "))).collect();
    let expected = [
        "ze_driver_get_properties: written uuid.id",
        "ze_driver_get_extension_properties: size 0",
        "ze_device_get: size 16",
        "ze_device_get_module_properties: written nativeKernelSupported.id",
        "ze_device_pci_get_properties_ext: supported UNINITIALIZED",
        "ze_device_module_properties_chain: timeout SIGKILL",
    ];
    assert_eq!(found, expected);
}
