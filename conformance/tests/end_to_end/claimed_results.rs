//! A claim whose calls do the right thing passes. The wrong things are in `faults`.

use crate::faults::claims::{FEATURES, with_features};
use crate::support::Suite;

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_right_thing_passes_and_a_kernels_text_is_no_noise() {
    // This driver has nothing to make these of, or need not have.
    let lacking = [
        "kernel_specializes",
        "command_buffer_signals",
        "kernels_use_system_usm",
        "timestamps_keep_time",
    ];
    let claims = Vec::from_iter(with_features().filter(|claim| !lacking.contains(claim)));
    let suite = Suite::new();
    let log = suite.path("driver.log");
    let faults = format!(
        "{FEATURES}urEnqueueKernelLaunchWithArgsExp if=ask(hKernel,KERNEL_INFO_FUNCTION_NAME)~print print=noise"
    );
    let ids = Vec::from_iter(claims.iter().map(|claim| format!("ur_opencl::0::claims::{claim}")));
    let run = (Suite::wrapping(&faults).drivers(&["--intel-cpu", "--gpu", "none"]))
        .env("UR_CONFORM_DRIVER_LOG", &log)
        .run(&Vec::from_iter(ids.iter().map(String::as_str)));
    for claim in claims {
        assert_eq!(
            (run.test(claim).verdict(), run.test(claim).found()),
            ("pass", vec![]),
            "{claim}: {run}"
        );
    }
    let printed = suite.read("driver.log");
    assert_eq!(
        (printed.matches("noise").count(), printed.contains("a kernel prints")),
        (2, false),
        "{printed}"
    );
}
