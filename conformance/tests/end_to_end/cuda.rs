//! The `cuda` backend over a stand-in for NVIDIA's libraries. `docs/tested.md` has the real GPU.

use crate::support::{Outcome, Suite};
use rstest::rstest;
use std::os::unix::fs::symlink;
use ur_conform_adapters::shim::QueryNumbers;
use ur_conform_adapters::{Handle, adopt};
use ur_conform_expectations::native::Api;
use ur_conform_expectations::{Release, ResultCode, Table};

const CUDA: &str = "libcuda.so.1";
const NVML: &str = "libnvidia-ml.so.1";
const FROM_NVML: [&str; 6] = [
    "DEVICE_ID",
    "GLOBAL_MEM_FREE",
    "FAN_SPEED",
    "MIN_POWER_LIMIT",
    "MAX_POWER_LIMIT",
    "CURRENT_CLOCK_THROTTLE_REASONS",
];

/// A machine with the stand-in under the names in `present`. An empty file hides the other
/// library, in case the real one is installed.
fn machine(present: &[&str], settings: &str) -> Suite {
    let suite = Suite::new();
    let stand_in = std::env::current_exe().unwrap().with_file_name("libstand_in_nvidia.so");
    for name in [CUDA, NVML] {
        if present.contains(&name) {
            symlink(&stand_in, suite.path(name)).unwrap();
        } else {
            suite.write(name, "");
        }
    }
    let folder = suite.path("");
    suite.env("LD_LIBRARY_PATH", folder).env("STAND_IN_NVIDIA", settings)
}

fn run(settings: &str, arguments: &[&str]) -> Outcome {
    machine(&[CUDA, NVML], settings).run(&[&["--backend", "cuda"], arguments].concat())
}

#[test]
fn an_h100s_attributes_pass_under_every_table() {
    for release in Release::ALL {
        let run = run("", &["--strict", "--spec", &release.to_string()]);
        let bandwidth = run.exits(0).test("MAX_MEMORY_BANDWIDTH");
        if *release < Release(2025, 2) {
            assert_eq!(bandwidth.verdict(), "unsupported", "it does not fit 32 bits");
        } else {
            assert_eq!(bandwidth.number(), 3_352_320_000_000);
        }
    }
}

#[rstest]
#[case::product_not_slot("", "DEVICE_ID", 0x2330)]
#[case::megahertz("", "MAX_CLOCK_FREQUENCY", 1980)]
#[case::warps("", "MAX_NUM_SUB_GROUPS", 32)]
#[case::large_arguments("", "MAX_PARAMETER_SIZE", 32_764)]
#[case::driver_before_large_arguments("version=12000", "MAX_PARAMETER_SIZE", 4096)]
#[case::every_launch("", "KERNEL_LAUNCH_CAPABILITIES", 0b1111)]
#[case::no_cooperative_launch("attribute:95=0", "KERNEL_LAUNCH_CAPABILITIES", 0b1110)]
#[case::driver_before_clusters("version=11040 fail:120=1", "KERNEL_LAUNCH_CAPABILITIES", 0b1101)]
#[case::no_concurrent_atomics_over_pcie("", "USM_HOST_SUPPORT", 0b0111)]
#[case::coherent_link("attribute:86=1", "USM_HOST_SUPPORT", 0b1111)]
#[case::turing("attribute:75=7 attribute:76=5", "BFLOAT16_CONVERSIONS_NATIVE", 0)]
#[case::idle_is_not_throttled("reasons=1", "CURRENT_CLOCK_THROTTLE_REASONS", 0)]
#[case::power_heat_and_unnamed("reasons=84", "CURRENT_CLOCK_THROTTLE_REASONS", 0b100_0101)]
#[case::free_on_the_board("", "GLOBAL_MEM_FREE", 70 << 30)]
#[case::free_in_the_instance("mig=1", "GLOBAL_MEM_FREE", 9 << 30)]
#[case::an_instance_has_its_boards_power("mig=1", "MAX_POWER_LIMIT", 700_000)]
fn an_answer_follows_the_driver(#[case] settings: &str, #[case] query: &str, #[case] value: u64) {
    assert_eq!(run(settings, &[query]).exits(0).test(query).number(), value);
}

#[rstest]
#[case(&[], "", "libcuda.so.1")]
#[case(&[CUDA], "cuInit=100", "cuInit returned CUDA_ERROR_NO_DEVICE")]
#[case(&[CUDA], "cuInit=34", "cuInit returned CUDA_ERROR_STUB_LIBRARY")]
#[case(&[CUDA], "count=0", "lists no device")]
fn no_gpu_is_an_error_only_where_cuda_was_named(
    #[case] present: &[&str],
    #[case] settings: &str,
    #[case] reason: &str,
) {
    let suite = machine(present, settings);
    suite.run(&["--backend", "cuda"]).exits(3).says(reason);
    suite.run(&["VENDOR_ID"]).exits(0).says(reason);
}

#[rstest]
#[case("cuInit=803", "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH")]
#[case("cuInit=12345", "12345")]
#[case("cuDeviceGetCount=999", "CUDA_ERROR_UNKNOWN")]
#[case("count=-1", "a count of -1")]
#[case("cuDeviceGet=101", "CUDA_ERROR_INVALID_DEVICE")]
fn a_driver_that_cannot_start_is_a_failure(#[case] settings: &str, #[case] got: &str) {
    let run = machine(&[CUDA], settings).run(&["VENDOR_ID"]);
    assert_eq!(run.exits(1).says(got).test("cuda::startup").verdict(), "fail");
}

#[rstest]
#[case("fail:10=999", "SUB_GROUP_SIZES_INTEL", "supported UNKNOWN")]
#[case("attribute:8=-1", "LOCAL_MEM_SIZE", "supported INVALID_SIZE")]
#[case("cuDeviceTotalMem_v2=46", "GLOBAL_MEM_SIZE", "supported DEVICE_NOT_AVAILABLE")]
#[case("nvmlDeviceGetFanSpeed=15", "FAN_SPEED", "supported DEVICE_LOST")]
fn a_failed_call_fails_its_query(#[case] settings: &str, #[case] query: &str, #[case] found: &str) {
    let run = run(settings, &[]);
    assert_eq!(run.exits(1).test(query).found(), [found]);
    assert_eq!(run.test("MAX_COMPUTE_UNITS").verdict(), "pass");
}

#[rstest]
#[case::absent(&[CUDA], "", &FROM_NVML)]
#[case::cannot_start(&[CUDA, NVML], "nvmlInit_v2=9", &FROM_NVML)]
#[case::lacks_the_device(&[CUDA, NVML], "nvmlDeviceGetHandleByUUID=6", &FROM_NVML)]
#[case::no_fan(&[CUDA, NVML], "nvmlDeviceGetFanSpeed=3", &["FAN_SPEED"])]
#[case::not_permitted(&[CUDA, NVML], "nvmlDeviceGetMemoryInfo=4", &["GLOBAL_MEM_FREE"])]
fn what_nvml_cannot_tell_is_unsupported(
    #[case] present: &[&str],
    #[case] settings: &str,
    #[case] expected: &[&str],
) {
    let run = machine(present, settings).run(&["--backend", "cuda", "--strict"]);
    let unsupported = run.exits(0).with_verdict("unsupported");
    let lacking: Vec<_> = FROM_NVML.into_iter().filter(|name| unsupported.contains(name)).collect();
    assert_eq!(lacking, expected);
}

/// No UR release on hand has a CUDA adapter, so the test adopts the device itself. It runs
/// itself again, since the library path is read when a process starts.
#[test]
fn device_zero_is_adopted_without_starting_the_driver() {
    if std::env::var_os("STAND_IN_NVIDIA").is_none() {
        let suite = machine(&[CUDA], "cuInit=999");
        let mut again = suite.prepare_program(std::env::current_exe().unwrap());
        again.arg("device_zero_is_adopted_without_starting_the_driver");
        suite.finish(again.spawn().unwrap()).exits(0).says("1 passed");
        return;
    }
    let numbers = QueryNumbers::of(&Table::builtin(Release::LATEST));
    // SAFETY: the stand-in takes any number for a device.
    let units =
        |id| unsafe { adopt(Api::Cuda, Handle(id), &numbers) }.unwrap().answer("MAX_COMPUTE_UNITS");
    assert_eq!(units(0).unwrap().bytes, 132_u32.to_ne_bytes());
    assert_eq!(units(1), Err(ResultCode::INVALID_DEVICE));
}
