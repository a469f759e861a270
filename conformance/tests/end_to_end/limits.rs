//! What the machine does to a run is not blamed on the driver.

use crate::support::{Outcome, Suite, wait_until};
use rstest::rstest;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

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
#[case(libc::RLIMIT_NOFILE, 8, "`ulimit -n` (now 8)")]
#[case(libc::RLIMIT_NOFILE, 12, "`ulimit -n` (now 12)")]
fn a_low_limit_is_named(#[case] resource: u32, #[case] most: u64, #[case] named: &str) {
    let suite = Suite::new();
    let mut command = suite.prepare_program(copy_of_binary(&suite));
    // SAFETY: it only reads the process's own id.
    if unsafe { libc::geteuid() } == 0 {
        // Root has no limit on processes. Each case has a user of its own, whose are counted.
        command.uid(61_000 + (most % 100) as u32);
    }
    let run = limited(&suite, command.args(["--backend", "cpu"]), resource, most);
    assert!(!run.exits(2).says(named).stdout.contains("crash"), "{run}");
}

fn limited(suite: &Suite, command: &mut Command, resource: u32, most: u64) -> Outcome {
    let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
    // SAFETY: the closure makes one system call, which only reads the limit.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(resource, &raw const limit);
            Ok(())
        })
    };
    suite.finish(command.spawn().unwrap())
}

#[test]
fn a_report_that_does_not_fit_the_memory_is_exit_2() {
    let suite = Suite::new();
    // An empty note takes 3 bytes in the file, and 24 in memory.
    let notes = "\"\",".repeat(3 << 20);
    suite.write("large.json", format!("{{\"notes\": [{notes}"));
    let mut command = suite.prepare(&["--backend", "cpu", "--baseline", "large.json"]);
    limited(&suite, &mut command, libc::RLIMIT_DATA, 32 << 20).exits(2).says("`ulimit -d`");
}

#[rstest]
#[case("HOME", "file/.cache")]
#[case("XDG_CACHE_HOME", "file")]
#[case("POCL_CACHE_DIR", "file")]
#[case("TMPDIR", "file")]
fn a_red_run_names_a_folder_that_drivers_cannot_write(#[case] name: &str, #[case] folder: &str) {
    let suite = Suite::faulty("ATOMIC_64 set=4").env("XDG_CACHE_HOME", "").env(name, "file");
    let hint = format!("the machine may be at fault: drivers build kernels in {folder},");
    suite.write("file", "").run(&["::ATOMIC_64"]).exits(1).says(&hint);
    assert!(!suite.run(&["::VENDOR_ID"]).exits(0).stdout.contains("at fault"));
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
