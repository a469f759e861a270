//! Which kernels are built for floating point and atomic operations. Wrong results are in `faults`.

use crate::support::{Outcome, Suite};

const TESTS: &[&str] = &["::fp16_", "::fp32_", "::fp64_", "_atomics_"];

/// Whether the claim `name` is one of those that are tested here.
fn covers(name: &str) -> bool {
    TESTS.iter().any(|part| format!("::{name}").contains(part))
}

fn run(faults: &str, tests: &[&str]) -> Outcome {
    let suite = Suite::on_pocl(faults);
    suite.run(&[&["--family", "claims", "--known-failures", "builtin"], tests].concat())
}

/// The narrow scope is what UR's HIP adapter answers.
#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn only_what_is_claimed_is_built_and_tried() {
    let modest = "SINGLE_FP_CONFIG set=0x12; DOUBLE_FP_CONFIG zero;
        ATOMIC_64 zero; ATOMIC_MEMORY_SCOPE_CAPABILITIES set=7; USM_HOST_SUPPORT set=1;
        urKernelCreate if=pKernelName~fp16 abort; urKernelCreate if=pKernelName~fp64 abort;
        urKernelCreate if=pKernelName~atomics if=pKernelName~group_atomics_32==0 abort";
    let run = run(modest, TESTS);
    let mut passed = run.exits(0).with_verdict("pass");
    passed.retain(|name| covers(name));
    let expected = "fp32_computes fp32_functions_are_accurate fp32_has_inf_and_nan \
        fp32_rounds_to_nearest buffer_atomics_32 local_atomics_32 device_usm_atomics_32 \
        shared_usm_atomics_32";
    assert_eq!(passed.join(" "), expected);
}

/// The simulator runs nothing, so each test ends where it comes to a result. Its `skl` has all
/// three precisions.
#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn intels_gpu_compiler_builds_each_kernel() {
    let faults = "USM_SINGLE_SHARED_SUPPORT set=15; urProgramBuild then print=BUILT";
    let suite = Suite::wrapping(faults).drivers(&["--gpu", "skl"]);
    let tests = ["_computes", "fp32_rounds_divide", "buffer_atomics", "shared_usm_concurrent"];
    let device = ["--backend", "ur_opencl", "--device", "*Graphics*"];
    let files = ["--known-failures", "builtin", "--driver-log", "log"];
    let run = suite.run(&[&device[..], &files, &tests].concat());
    // Nothing was judged, and nothing failed.
    let mut blocked = run.exits(3).with_verdict("blocked");
    blocked.retain(|name| covers(name));
    assert_eq!(blocked.len(), 8, "{run}");
    let log = suite.read("log");
    for name in blocked {
        assert!(log.contains(&format!("::{name}\nBUILT")), "{name} built nothing: {log}");
    }
}
