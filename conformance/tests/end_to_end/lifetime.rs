//! What a right driver may do in an object's life is no error. The wrong things are in `faults`.

use crate::support::Suite;

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_pool_that_fills_is_no_leak_and_an_undocumented_result_is_a_warning() {
    let habits = "urKernelCreate if=$pooled<1500 $pooled:=$pooled+1 leak-memory=4096
        urContextSetExtendedDeleter $refuse:=1 code=UNSUPPORTED_FEATURE
        urProgramCreateWithIL if=$refuse $refuse:=0 code=INVALID_NATIVE_BINARY";
    let tests = ["kernels_do_not_leak", "context_deleter_runs_once", "failed_link_is_reported"];
    let suite = Suite::on_pocl(habits);
    let run =
        suite.run(&[&["--device", "ur_opencl::0", "--family", "lifetime"], &tests[..]].concat());
    let seen =
        tests.map(|test| (run.exits(0).test(test).verdict(), run.test(test).found().join(", ")));
    let warning = "warning claim INVALID_NATIVE_BINARY".to_owned();
    assert_eq!(
        seen,
        [("pass", String::new()), ("unsupported", String::new()), ("unsupported", warning)]
    );
}
