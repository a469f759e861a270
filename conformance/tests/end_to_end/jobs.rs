//! `--jobs`: root devices side by side.

use crate::support::{Outcome, Suite, Test, assert_all_ended, wait_until};
use rstest::rstest;

const ROUND_TRIP: &str = "transfers::buffer_round_trip";
const CALLBACK: &str = "ordering::callback_when_complete";
const OF_PEERS: &str = "lifetime::context_holds_two_devices";

/// The faulty library around real UR, on two virtual cards.
pub fn two_cards(faults: &str) -> Suite {
    (Suite::on_pocl(faults).env("UR_CONFORM_VIRTUAL_GPU", "bmg"))
        .env("UR_CONFORM_BACKEND", "ur_level_zero_v2")
}

/// After each line of the journal, how many of the events `opens` have had no `closes` yet.
fn open<'a>(run: &'a Outcome, opens: &str, closes: &str) -> Vec<(&'a str, usize)> {
    let mut count = 0;
    let lines = run.journal.lines().map(|line| {
        count =
            count + usize::from(line.starts_with(opens)) - usize::from(line.starts_with(closes));
        (line, count)
    });
    lines.collect()
}

#[rstest]
#[case("0")]
#[case("many")]
fn a_bad_number_of_jobs_is_exit_2(#[case] jobs: &str) {
    Suite::new().run(&["--jobs", jobs]).exits(2).says("a whole number above 0");
    Suite::new().env("UR_CONFORM_JOBS", jobs).run(&[]).exits(2).says("a whole number above 0");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn two_cards_are_used_at_once_and_an_interruption_ends_both() {
    let suite = two_cards("urEventSetCallback hang").env("UR_CONFORM_JOBS", "2");
    let child = suite.prepare(&["--timeout", "200", CALLBACK]).spawn().unwrap();
    assert!(wait_until(100, || suite.journal().matches("fatal hang").count() == 2));
    // SAFETY: the child is unreaped, so its number is no other process's.
    unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
    assert_all_ended(suite.finish(child).exits(128 + libc::SIGTERM));
}

#[rstest]
#[case::one_job(two_cards(""), &["--jobs", "1"])]
#[case::exclusive(two_cards(""), &["--jobs", "2", "--exclusive"])]
#[case::two_cpus(Suite::on_pocl("").env("POCL_DEVICES", "cpu cpu"), &["--jobs", "2"])]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn devices_take_turns_each_in_its_own_worker(#[case] suite: Suite, #[case] flags: &[&str]) {
    let run = suite.run(&[flags, &["--expect-devices", "2", ROUND_TRIP]].concat());
    let workers = open(run.exits(0), "start ", "done urLoaderTearDown");
    // The first worker, which asked the queries, is ended without a shutdown.
    assert_eq!(workers.iter().map(|(_, alive)| *alive).max(), Some(2), "{}", run.journal);
    assert_eq!(run.events("start").len(), 3);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_report_does_not_depend_on_the_jobs_and_a_crash_costs_one_test() {
    let second = "if=ask(hQueue,QUEUE_INFO_DEVICE)==$devices";
    let suite = two_cards(&format!(
        "urDeviceGet if=phDevices if=NumEntries>1 then $devices:=phDevices[1]
         urEnqueueUSMFill {second} segfault"
    ));
    let [one, two] = ["1", "2"].map(|jobs| {
        let run = suite.run(&["--jobs", jobs, ROUND_TRIP, OF_PEERS, "transfers::host_usm_fill"]);
        let crashed = run.exits(1).tests().filter(|test| test.checks().contains(&"crash"));
        let crashed = Vec::from_iter(crashed.map(Test::id));
        assert!(
            crashed
                .iter()
                .all(|id| id.starts_with("ur_level_zero_v2::1::transfers::host_usm_fill")),
            "{run}"
        );
        assert!(!crashed.is_empty() && !run.stdout.contains("--jobs"), "{run}");
        let line = |test: Test| format!("{} {} {:?}", test.id(), test.verdict(), test.found());
        Vec::from_iter(run.tests().map(line))
    });
    assert_eq!(one, two);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_shutdown_has_what_each_worker_found() {
    let suite = two_cards("urLoaderTearDown start=1 abort; urLoaderTearDown start=2 segfault");
    let run = suite.run(&["--jobs", "1", ROUND_TRIP]);
    assert_eq!(run.exits(1).test("ur::shutdown").found(), ["crash SIGABRT", "crash SIGSEGV"]);
}

#[rstest]
#[case::beside_another("2", "code=UNKNOWN", 0)]
#[case::by_itself("1", "code=UNKNOWN", 1)]
#[case::a_crash("2", "segfault", 1)]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_driver_may_refuse_a_second_process(#[case] jobs: &str, #[case] act: &str, #[case] exit: i32) {
    // A refusal is not waited out, or the run would outlast the test's deadline.
    let suite = two_cards(&format!("urPlatformGet start=2 {act}")).env("UR_CONFORM_TIMEOUT", "999");
    let run = suite.run(&["--jobs", jobs, ROUND_TRIP]);
    let passed = run.tests().filter(|it| it.id().ends_with(ROUND_TRIP) && it.verdict() == "pass");
    assert_eq!(passed.count(), if exit == 0 { 2 } else { 1 }, "{run}");
    assert_eq!(run.exits(exit).stdout.contains("was tested by itself"), exit == 0, "{run}");
}

/// Under another name the cards pass for real ones, which all the workers share.
#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_test_that_uses_a_peer_runs_alone() {
    let suite = two_cards(
        "NAME text=Card; urContextCreate if=DeviceCount>1 fork
         urMemBufferPartition sleep=300; urMemBufferPartition start=2 sleep=300",
    );
    let run = suite.run(&["--jobs", "2", "limits::sub_buffer_at_base_alignment_works", OF_PEERS]);
    let calls = open(&run, "call urMemBufferPartition", "done urMemBufferPartition");
    let beside = calls.iter().filter(|(line, _)| line.starts_with("fork "));
    assert_eq!(beside.map(|(_, others)| *others).max(), Some(0), "{}", run.journal);
    assert_eq!(run.events("done").iter().filter(|it| **it == "urMemBufferPartition").count(), 2);
}
