//! The faults that UR 2026.2.1 really has are found, with no knowledge of them.

use crate::support::Suite;

const LEVEL_ZERO: &str = "ur_level_zero::0";

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_contract_fault_is_found() {
    let arguments = ["--backend", "ur", "--family", "device", "--known-failures", "none"];
    let run = Suite::real(&[]).run(&arguments);
    let gpu = run.exits(1).opencl_gpu();
    for (device, query, finding) in [
        (LEVEL_ZERO, "SUPPORTED_PARTITIONS", "crash SIGSEGV"),
        (LEVEL_ZERO, "ATOMIC_64", "domain 4"),
        (LEVEL_ZERO, "PCI_ADDRESS", "supported UNINITIALIZED"),
        (LEVEL_ZERO, "FAN_SPEED", "supported UNINITIALIZED"),
        (LEVEL_ZERO, "MIN_POWER_LIMIT", "supported UNINITIALIZED"),
        (LEVEL_ZERO, "MAX_POWER_LIMIT", "supported UNINITIALIZED"),
        (LEVEL_ZERO, "CURRENT_CLOCK_THROTTLE_REASONS", "read UNINITIALIZED"),
        (LEVEL_ZERO, "GLOBAL_MEM_FREE", "read UNINITIALIZED"),
        (LEVEL_ZERO, "LUID", "supported UNSUPPORTED_FEATURE"),
        (LEVEL_ZERO, "NODE_MASK", "supported UNSUPPORTED_FEATURE"),
        (gpu, "SUB_GROUP_SIZES_INTEL", "bounds 8"),
        (gpu, "IMAGE_PITCH_ALIGN_EXP", "warning supported UNSUPPORTED_ENUMERATION"),
    ] {
        let test = run.test_on(device, query);
        assert!(test.found().iter().any(|found| found == finding), "no {finding} in {test:?}");
    }
    let count = |finding: &str| {
        let on_gpu = run.tests().filter(|test| test["device"] == gpu);
        on_gpu.filter(|test| test.found().iter().any(|found| found == finding)).count()
    };
    assert!((50..=60).contains(&count("short_buffer INVALID_VALUE")), "{run}");
    assert_eq!(count("warning supported UNSUPPORTED_ENUMERATION"), 8);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_crash_under_the_old_loader_is_one_failure_and_the_other_backends_run() {
    // The crash depends on what the heap holds.
    let suite = Suite::real(&["--old-loader"]).env("MALLOC_PERTURB_", "165");
    let run = suite.run(&["--family", "device", "--known-failures", "builtin"]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["startup"], "{run}");
    assert_eq!(run.test("ur::startup").found(), ["crash SIGSEGV"]);
    for device in ["cpu::0", "level_zero::0", "opencl::0"] {
        assert_eq!(run.test_on(device, "NAME").verdict(), "pass");
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_second_level_zero_adapter_is_told_from_the_first() {
    let suite = Suite::real(&[]).env("UR_LOADER_USE_LEVEL_ZERO_V2", "1");
    let run = suite.run(&["--backend", "ur", "::identity::TYPE"]);
    assert!(run.devices().contains(&"ur_level_zero_v2::0"), "{run}");
    assert!(!run.devices().contains(&LEVEL_ZERO), "{run}");
}
