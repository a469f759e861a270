//! A run that is stopped, or whose disk is full, leaves things in order.

use crate::support::{Outcome, Suite, assert_all_ended, wait_until};
use rstest::rstest;
use std::os::unix::process::CommandExt;

/// Sends `signal` to a run once its driver hangs.
fn interrupt(suite: &Suite, signal: i32) -> Outcome {
    let child = suite.prepare(&["--json", "report.json", "--timeout", "200"]).spawn().unwrap();
    assert!(wait_until(60, || suite.journal().contains("fatal hang")), "{}", suite.journal());
    // SAFETY: the process is our own child, and has not been waited for.
    unsafe { libc::kill(child.id() as i32, signal) };
    suite.finish(child).with_report(&suite.path("report.json"))
}

#[rstest]
fn a_signal_leaves_an_incomplete_report_and_no_worker(
    #[values(libc::SIGINT, libc::SIGTERM)] signal: i32,
) {
    let run = interrupt(&Suite::faulty("TYPE set=99; ATOMIC_64 fork deaf-hang"), signal);
    assert!(!run.status.success(), "{run}");
    assert_eq!(run.report["complete"], false, "{run}");
    assert_eq!(run.test("TYPE").found(), ["domain 99"], "what was found before is kept");
    assert_eq!(run.test("ATOMIC_64").verdict(), "blocked");
    assert_all_ended(&run);
}

#[test]
fn no_worker_or_child_of_one_outlives_a_harness_that_is_killed() {
    let run = interrupt(&Suite::faulty("ATOMIC_64 fork deaf-hang"), libc::SIGKILL);
    assert!(!run.events("fork").is_empty());
    assert_all_ended(&run);
}

#[rstest]
#[case::the_whole_job(true)]
#[case::the_worker_alone(false)]
fn the_time_for_which_a_run_is_suspended_does_not_count(#[case] whole: bool) {
    // The second sleep leaves the call unfinished when the run goes on, however long the first was.
    let suite = Suite::faulty("ATOMIC_64 fork sleep=300 sleep=100 on=size");
    let child = suite.prepare(&["--timeout", "2", "::ATOMIC_64"]).spawn().unwrap();
    assert!(wait_until(60, || suite.journal().contains("fork")));
    let journal = suite.journal();
    let worker = journal.lines().find_map(|line| line.strip_prefix("start ")?.parse().ok());
    let signal = |signal| {
        for process in whole.then_some(child.id() as i32).into_iter().chain(worker) {
            // SAFETY: each is a process of this test's own run.
            unsafe { libc::kill(process, signal) };
        }
    };
    signal(libc::SIGSTOP);
    std::thread::sleep(std::time::Duration::from_millis(2500));
    signal(libc::SIGCONT);
    suite.finish(child).exits(0);
}

#[test]
fn a_driver_that_stops_itself_has_hung() {
    let suite = Suite::faulty(&format!("ATOMIC_64 raise={}", libc::SIGSTOP));
    let run = suite.run(&["--timeout", "0.5", "::ATOMIC_64"]);
    assert_eq!(run.exits(1).test("ATOMIC_64").checks(), ["timeout"]);
}

#[rstest]
fn in_process_a_driver_cannot_choose_the_exit_code(
    #[values("urLoaderInit exit=0", "ATOMIC_64 exit=0", "urLoaderTearDown exit=3")] fault: &str,
) {
    Suite::faulty(fault).command(&["--in-process", "::ATOMIC_64"]).exits(1).says("did not finish");
}

#[rstest]
fn a_full_disk_is_an_error_that_loses_no_earlier_file(
    #[values("--json", "--junit", "--html")] format: &str,
) {
    let suite = Suite::new();
    let mut command = suite.write("out", "earlier").prepare(&["--backend", "cpu", format, "out"]);
    // A limit on the size of files fails a write halfway as a full disk does, and needs no mount.
    // SAFETY: the closure makes system calls only.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(
                libc::RLIMIT_FSIZE,
                &libc::rlimit { rlim_cur: 20 << 10, rlim_max: 20 << 10 },
            );
            Ok(())
        })
    };
    suite.finish(command.spawn().unwrap()).exits(2).says("out: File too large");
    assert_eq!(suite.read("out"), "earlier");
    assert_eq!(std::fs::read_dir(suite.path("")).unwrap().count(), 1, "a partial file is left");
}
