//! What the machine does to a run is not blamed on the driver.

use crate::support::{Suite, wait_until};
use rstest::rstest;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

/// A copy of the binary, which any user may run.
fn copy_of_binary(suite: &Suite) -> PathBuf {
    // A file that this process has open for writing cannot be run, and other tests' forks would
    // hold it so.
    let mut copy = suite.prepare_program("cp");
    copy.args([env!("CARGO_BIN_EXE_ur-conform"), "copy"]);
    suite.finish(copy.spawn().unwrap()).exits(0);
    fs::set_permissions(suite.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    suite.path("copy")
}

#[rstest]
#[case(libc::RLIMIT_AS, 100 << 20, "`ulimit -v` (now 102400)")]
#[case(libc::RLIMIT_DATA, 64 << 20, "`ulimit -d` (now 65536)")]
#[case(libc::RLIMIT_NPROC, 1, "`ulimit -u` (now 1)")]
#[case(libc::RLIMIT_NPROC, 2, "`ulimit -u` (now 2)")]
#[case(libc::RLIMIT_NPROC, 3, "`ulimit -u` (now 3)")]
#[case(libc::RLIMIT_NOFILE, 6, "`ulimit -n` (now 6)")]
fn a_low_limit_is_named(#[case] resource: u32, #[case] most: u64, #[case] named: &str) {
    let suite = Suite::new();
    let mut command = suite.prepare_program(copy_of_binary(&suite));
    // SAFETY: it only reads the process's own id.
    if unsafe { libc::geteuid() } == 0 {
        // Root has no limit on processes. Each case has a user of its own, whose are counted.
        command.uid(61_000 + (most % 100) as u32);
    }
    let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
    // SAFETY: the closure makes one system call, which only reads the limit.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(resource, &raw const limit);
            Ok(())
        })
    };
    let run = suite.finish(command.args(["--backend", "cpu"]).spawn().unwrap());
    assert!(!run.exits(2).says(named).stdout.contains("crash"), "{run}");
}

#[test]
fn a_binary_that_is_replaced_during_the_run_still_restarts_its_worker() {
    let suite = Suite::faulty("ATOMIC_64 deaf-hang");
    let mut command = suite.prepare_program(copy_of_binary(&suite));
    let child = command.args(["--json", "report.json", "--timeout", "2"]).spawn().unwrap();
    assert!(wait_until(60, || suite.journal().contains("start")));
    suite.write("next", "another build");
    fs::rename(suite.path("next"), suite.path("copy")).unwrap();
    let run = suite.finish(child).with_report(&suite.path("report.json"));
    assert_eq!(run.exits(1).with_verdict("fail"), ["ATOMIC_64"]);
    assert_eq!(run.report["complete"], true);
}
