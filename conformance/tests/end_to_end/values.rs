//! Wrong values that keep the call contract: those that UR has, and those that runtimes have shipped.

use crate::support::{Outcome, Suite};
use rstest::rstest;
use std::collections::BTreeSet;
use std::sync::LazyLock;

const LEVEL_ZERO: &str = "ur_level_zero::0";
const DEVICE_TESTS: [&str; 4] = ["--backend", "ur", "--family", "device"];

/// A run through the faulty library with no fault.
static CLEAN: LazyLock<Outcome> = LazyLock::new(|| Suite::wrapping("").run(&DEVICE_TESTS));

/// Each finding on `device`, as `TEST: CHECK SEVERITY`, with its wrong answer.
fn findings(run: &Outcome, device: &str) -> BTreeSet<(String, String)> {
    let mut all = BTreeSet::new();
    for test in run.tests().filter(|test| test["device"] == device) {
        for finding in test.findings() {
            let [severity, check, got] =
                ["severity", "check", "got"].map(|key| finding[key].as_str().unwrap());
            all.insert((format!("{}: {check} {severity}", test.name()), got.into()));
        }
    }
    all
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_values_that_urs_two_adapters_disagree_on_are_flagged() {
    let run = Suite::real(&[]).run(&DEVICE_TESTS);
    for (device, test, got) in [
        (LEVEL_ZERO, "cache_line_in_range: rule warning", "1"),
        (LEVEL_ZERO, "GLOBAL_MEM_CACHELINE_SIZE: native warning", "1"),
        (LEVEL_ZERO, "base_alignment_floor: rule warning", "8"),
        (LEVEL_ZERO, "MEM_BASE_ADDR_ALIGN: native warning", "8"),
        (LEVEL_ZERO, "runs_kernels: rule warning", "2"),
        (LEVEL_ZERO, "EXECUTION_CAPABILITIES: native warning", "2"),
        (run.opencl_gpu(), "native_double_needs_fp64: rule warning", "1"),
        (run.opencl_gpu(), "NATIVE_VECTOR_WIDTH_DOUBLE: native warning", "1"),
    ] {
        assert!(findings(&run, device).contains(&(test.into(), got.into())), "{test} in {run}");
    }
}

/// The simulated GPU has no Sysman, so free memory is a value of the test's own.
#[rstest]
#[case::wide_elements("SUB_GROUP_SIZES_INTEL set=32,0", "sub_group_sizes_not_zero: rule error")]
#[case::nothing_free("GLOBAL_MEM_FREE set=0", "some_memory_is_free: rule warning")]
#[case::no_memory("GLOBAL_MEM_SIZE zero", "global_mem_not_zero: rule error")]
#[case::all_ones("GLOBAL_MEM_SIZE set=-1", "GLOBAL_MEM_SIZE: native error")]
#[case::cache_of_no_size("GLOBAL_MEM_CACHE_SIZE zero", "cache_has_a_size: rule error")]
#[case::under_the_floor("MAX_MEM_ALLOC_SIZE set=0x8000000", "alloc_floor: rule warning")]
#[case::slot_for_product("DEVICE_ID set=2", "DEVICE_ID: native error")]
#[case::fused_parts_counted("GPU_EU_COUNT set=128", "GPU_EU_COUNT: native error")]
#[case::narrow_char("NATIVE_VECTOR_WIDTH_CHAR set=8", "NATIVE_VECTOR_WIDTH_CHAR: native warning")]
#[case::narrow_short(
    "NATIVE_VECTOR_WIDTH_SHORT set=4",
    "NATIVE_VECTOR_WIDTH_SHORT: native warning"
)]
#[case::narrow_int("NATIVE_VECTOR_WIDTH_INT set=2", "NATIVE_VECTOR_WIDTH_INT: native warning")]
#[case::concurrent_atomics("USM_HOST_SUPPORT set=15", "USM_HOST_SUPPORT: native error")]
#[case::no_cooperative_launch(
    "KERNEL_LAUNCH_CAPABILITIES zero",
    "KERNEL_LAUNCH_CAPABILITIES: native error"
)]
#[case::no_fetch_in_1d(
    "BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP zero",
    "fetch_1d_comes_with_2d: rule warning"
)]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_shipped_wrong_value_is_found(#[case] fault: &str, #[case] finding: &str) {
    let shows = |run| findings(run, LEVEL_ZERO).iter().any(|(found, _)| found == finding);
    let faulty = Suite::wrapping(fault).run(&DEVICE_TESTS);
    assert!(!shows(&CLEAN), "{}", *CLEAN);
    assert!(shows(&faulty), "{faulty}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_disagreement_shows_both_values_and_their_sources() {
    let run =
        Suite::wrapping("GPU_EU_COUNT set=128").run(&["::GPU_EU_COUNT", "--device", LEVEL_ZERO]);
    run.exits(1).says("urDeviceGetInfo gives 128 over Level Zero; Level Zero gives 96 in ze");

    let shims = Suite::real(&[]).run(&[
        "--backend",
        "level-zero,opencl",
        "--verbose",
        "::GLOBAL_MEM_CACHE_SIZE",
    ]);
    shims.exits(0).says(
        "Level Zero gives 1048576 in zeDeviceGetCacheProperties.cacheSize; \
         OpenCL gives 3932160 in clGetDeviceInfo(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)",
    );
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_disagreement_between_two_apis_can_be_rerun_and_its_exemption_suits_a_narrower_run() {
    let (suite, query) = (Suite::real(&[]), "GLOBAL_MEM_CACHE_SIZE");
    let both = ["--backend", "level-zero", "--backend", "opencl", "--strict", query];
    suite.run(&both).exits(1).says(&format!(" ur-conform {} ::{query}", both[..5].join(" ")));

    let layered = ["--backend", "ur", "--strict", &format!("{LEVEL_ZERO}::memory::{query}")];
    suite.run(&layered).exits(1);
    suite.command(&["known-failures", "add", "--from", "report.json", "--reason", "r"]).exits(0);
    assert_eq!(suite.run(&layered).exits(0).with_verdict("known_failure").len(), 1);
    suite.run(&[&layered[..], &["--device", LEVEL_ZERO]].concat()).exits(0);
}

#[test]
fn a_rule_that_does_not_apply_is_unsupported_and_says_why() {
    let run = Suite::faulty("IMAGE_SUPPORT zero").run(&["samplers_floor"]);
    let test = run.test("samplers_floor");
    assert_eq!(test.verdict(), "unsupported");
    assert_eq!(test["reason"], "it applies only to IMAGE_SUPPORT true");
}

#[test]
fn an_adapter_need_not_say_whether_a_gpu_is_integrated() {
    let run = Suite::faulty("IS_INTEGRATED_GPU code=UNSUPPORTED_ENUMERATION").run(&[]);
    let found = run.exits(0).test("IS_INTEGRATED_GPU").found();
    assert_eq!(found, ["warning supported UNSUPPORTED_ENUMERATION"]);
}

#[test]
fn a_list_of_extensions_is_held_to_its_form_and_to_the_flags() {
    let faults = "EXTENSIONS text=cl_khr_fp16,%20cl_khr_fp64; DOUBLE_FP_CONFIG zero";
    let run = Suite::faulty(faults).run(&[]);
    run.exits(1).says("Contradiction: The device lists cl_khr_fp64");
    assert_eq!(run.test("fp64_extension_has_flags").found(), ["rule 0"]);
    assert_eq!(run.test("extension_names_format").checks(), ["rule"]);
}

/// The device is PoCL, behind a layer.
#[rstest]
#[case("OpenCL 1.0", "CL_DEVICE_DOUBLE_FP_CONFIG", "NATIVE_VECTOR_WIDTH_INT")]
#[case("OpenCL 1.1", "CL_DEVICE_OPENCL_C_VERSION", "PRINTF_BUFFER_SIZE")]
#[ignore = "needs the real drivers and a C compiler: run under scripts/with-drivers"]
fn an_old_device_is_not_faulted_for_what_its_version_lacks(
    #[case] version: &str,
    #[case] last: &str,
    #[case] lacking: &str,
) {
    let suite = Suite::real(&[]);
    let layer = suite.write("layer.c", include_str!("old_opencl.c")).path("layer.so");
    let mut cc = std::process::Command::new("cc");
    cc.args([format!("-DVERSION={version:?}"), format!("-DLAST={last}")]);
    cc.args(["-shared", "-fPIC", "-o"]).args([&layer, &suite.path("layer.c")]);
    assert!(cc.status().unwrap().success());

    let arguments = ["--backend", "opencl", "--device", "pthread*", "--strict"];
    let run = suite.env("OPENCL_LAYERS", layer).run(&arguments);
    assert_eq!(run.exits(0).test(lacking).verdict(), "unsupported");
    assert_eq!(run.with_verdict("blocked"), [""; 0]);
}
