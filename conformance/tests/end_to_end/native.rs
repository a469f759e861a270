//! The `native` check where a right adapter differs from the API beneath it, or that API fails.

use crate::support::Suite;
use rstest::rstest;
use std::os::unix::fs::symlink;

/// A machine that has the stand-in `built` under the name `library`.
fn with_stand_in(suite: Suite, built: &str, library: &str) -> Suite {
    symlink(std::env::current_exe().unwrap().with_file_name(built), suite.path(library)).unwrap();
    let folder = suite.path("");
    suite.env("LD_LIBRARY_PATH", folder)
}

/// The faulty library as UR's CUDA adapter, over the stand-in for NVIDIA's driver.
fn over_cuda(faults: &str, settings: &str) -> Suite {
    let faults = format!("PLATFORM_INFO_BACKEND set=3; ADAPTER_INFO_BACKEND set=3; {faults}");
    // The handle stays 0, which is the first CUDA device.
    let faults = format!("urDeviceGetNativeHandle code=SUCCESS; {faults}");
    with_stand_in(Suite::faulty(&faults), "libstand_in_nvidia.so", "libcuda.so.1")
        .env("STAND_IN_NVIDIA", settings)
}

const MAXWELL: &str = "attribute:75=5 attribute:76=2";

#[rstest]
#[case::less_than_maxwell_has("ATOMIC_64", 0, MAXWELL, 0, "the suite derives true from CUDA's")]
#[case::more_than_we_derive("MIPMAP_MAX_ANISOTROPY_EXP", 32, "", 0, "the suite derives 16 from")]
#[case::less_than_it_gives("MAX_WORK_GROUP_SIZE", 512, "", 0, "CUDA gives 1024 in")]
#[case::more_than_it_gives("MAX_WORK_GROUP_SIZE", 2048, "", 1, "cannot offer more than CUDA has")]
#[case::a_failed_call("MAX_COMPUTE_UNITS", 132, "fail:16=999", 1, "nothing was compared")]
fn only_what_the_driver_gave_makes_an_error(
    #[case] query: &str,
    #[case] value: u32,
    #[case] settings: &str,
    #[case] exit: i32,
    #[case] detail: &str,
) {
    let run = over_cuda(&format!("{query} set={value}"), settings).run(&[&format!("::{query}")]);
    let findings = run.exits(exit).test(query)["findings"].to_string();
    assert!(findings.contains(detail), "{findings}");
}

#[test]
fn a_native_library_that_cannot_be_loaded_is_a_warning() {
    let suite = over_cuda("", "");
    std::fs::remove_file(suite.path("libcuda.so.1")).unwrap();
    suite.write("libcuda.so.1", "");
    let run = suite.run(&["::VENDOR_ID"]);
    assert_eq!(run.exits(0).test("native_handle").found(), ["warning native unavailable"]);
    suite.run(&["--strict", "::VENDOR_ID"]).exits(1).says("libcuda.so.1");
}

#[rstest]
#[case::beneath_a_shim("cuda", "MAX_CLOCK_FREQUENCY")]
#[case::in_a_second_opinion("ur", "native_handle")]
fn a_crash_names_the_native_function(#[case] backend: &str, #[case] test: &str) {
    let run = over_cuda("", "abort:13=1").run(&["--backend", backend, "::MAX_CLOCK_FREQUENCY"]);
    let test = run.exits(1).test(test);
    assert_eq!(test.found(), ["crash SIGABRT"]);
    assert!(test["findings"].to_string().contains("cuDeviceGetAttribute"), "{run}");
}

#[test]
fn one_crashing_opencl_parameter_costs_no_other() {
    let (vendor_id, suite) = (0x1001, Suite::new());
    let run = with_stand_in(suite, "libstand_in_nvidia.so", "libOpenCL.so.1")
        .env("STAND_IN_NVIDIA", format!("abort:{vendor_id}=1"))
        .run(&["--backend", "opencl", "cl_device_info_sizes"]);
    let test = run.exits(1).test("cl_device_info_sizes");
    for found in ["crash SIGABRT", "size CL_DEVICE_TYPE:4", "size CL_DEVICE_GLOBAL_MEM_SIZE:4"] {
        assert!(test.found().contains(&found.into()), "{found} in {run}");
    }
    run.says("CL_DEVICE_VENDOR_ID").says("clGetDeviceInfo");
}

#[test]
fn native_cpu_is_compared_with_the_host() {
    let on = |platform| {
        let faults = format!("PLATFORM_INFO_NAME text={platform}; MAX_COMPUTE_UNITS set=99999");
        Suite::faulty(&faults).run(&["::MAX_COMPUTE_UNITS"])
    };
    let run = on("SYCL_NATIVE_CPU");
    assert_eq!(run.exits(0).test("MAX_COMPUTE_UNITS").found(), ["warning native 99999"]);
    assert_eq!(on("Emulator").test("MAX_COMPUTE_UNITS").found(), [""; 0]);
}

#[test]
fn an_npu_is_not_held_to_what_a_gpu_has() {
    let suite = with_stand_in(Suite::new(), "libstand_in_npu.so", "libze_loader.so.1");
    let run = suite.run(&["--backend", "level-zero"]);
    assert_eq!(run.exits(0).test("ze_device_get_module_properties").verdict(), "unsupported");
    assert_eq!(run.test("ze_device_get_compute_properties").verdict(), "pass");

    let run = suite.env("STAND_IN_NPU", "gpu").run(&["--backend", "level-zero"]);
    for test in ["ze_device_get_module_properties", "ATOMIC_64", "work_group_size_not_zero"] {
        assert_eq!(run.exits(1).test(test).verdict(), "fail");
    }
}

#[rstest]
#[case("1", 0)]
#[case("0", 1)]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn all_memory_is_one_allocation_only_under_relaxed_limits(#[case] value: &str, #[case] exit: i32) {
    let arguments = ["--backend", "ur_level_zero", "::MAX_MEM_ALLOC_SIZE", "::GLOBAL_MEM_SIZE"];
    let relaxed = "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS";
    let run = Suite::real(&[]).env(relaxed, "1").run(&arguments);
    let all = run.test("GLOBAL_MEM_SIZE").number();
    assert_eq!(run.test("MAX_MEM_ALLOC_SIZE").number(), all);

    let suite = Suite::wrapping(&format!("MAX_MEM_ALLOC_SIZE set={all}")).env(relaxed, value);
    let run = suite.run(&[&arguments[..], &["--known-failures", "builtin"]].concat());
    let found = run.exits(exit).test("MAX_MEM_ALLOC_SIZE").found();
    assert_eq!(found.iter().any(|it| it.starts_with("native")), exit == 1);
}
