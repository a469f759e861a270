//! The harness against a library that misbehaves at random. `docs/testing.md` has the long run.

use crate::jobs::two_cards;
use crate::support::{Outcome, Suite, Test, assert_all_ended};
use rstest::rstest;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const VERDICTS: &[&str] = &["pass", "fail", "unsupported", "blocked"];
/// What is tested where there are thousands of devices.
const CROWD_FAMILY: &str = "atomic";
/// A few tests of each family that uses the device. A seed runs those of one family.
const USES: [&[&str]; 7] = [
    &[
        "claims::host_usm_allocates",
        "claims::kernels_use_device_usm",
        "claims::program_specializes",
    ],
    &["limits::largest_work_group_computes", "limits::sub_buffer_at_base_alignment_works"],
    &["transfers::buffer_round_trip", "transfers::device_usm_fill", "transfers::buffer_map"],
    &[
        "ordering::in_order_queue",
        "ordering::queues_in_threads",
        "ordering::callback_when_complete",
    ],
    &[
        "workloads::mixed_commands",
        "workloads::released_queues",
        "workloads::calls_from_new_threads",
    ],
    &[
        "lifetime::objects_release_in_any_order",
        "lifetime::queues_do_not_leak",
        "lifetime::linked_program_runs",
    ],
    &["errors::queue_", "errors::enqueue_mem_buffer_", "errors::kernel_create"],
];

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect("a whole number"))
}

fn seeds() -> Range<u64> {
    let first = number("STRESS_FIRST", 0);
    first..first + number("STRESS_RUNS", 12)
}

/// The names of the tests that `run` has for `device`.
fn names<'a>(run: &'a Outcome, device: &str) -> BTreeSet<&'a str> {
    run.tests().filter(|test| test["device"] == device).map(Test::name).collect()
}

/// `owed` gives the tests that a device has in a clean run.
fn assert_sound<'a>(run: &Outcome, owed: impl Fn(&str) -> BTreeSet<&'a str>) {
    assert!(matches!(run.status.code(), Some(0 | 1 | 3)), "{run}");
    assert!(!run.stderr.contains("panicked at"), "{run}");
    assert_all_ended(run);

    assert_eq!(run.report["format"], 1, "no report: {run}");
    let mut by_device: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for test in run.tests() {
        assert!(VERDICTS.contains(&test.verdict()), "{test:?}");
        let tests = by_device.entry(test.0["device"].as_str().unwrap_or_default()).or_default();
        assert!(tests.insert(test.name()), "{} has two verdicts", test.id());
    }
    for device in run.devices() {
        // A step such as `concurrency` is a further test where it fails.
        let given = by_device.remove(device).unwrap_or_default();
        assert!(given.is_superset(&owed(device)), "a test of {device} has no verdict");
    }

    let (fatal, risky) = (run.events("fatal"), run.events("risky"));
    let mut outputs = run.tests().filter_map(|test| test.0["output"].as_str());
    assert!(!risky.is_empty() || !outputs.any(|text| text.contains("panicked at")), "{run}");
    if run.status.success() {
        // Where one family is selected, a query outside it may still be asked, and may crash.
        let is_noted = run.report["notes"].to_string().contains("its test is not selected");
        assert!(fatal.is_empty() || is_noted, "exit 0 after {fatal:?}: {run}");
        assert!(!is_noted || run.report["selection"]["families"][0] == CROWD_FAMILY, "{run}");
        assert!(run.report["complete"] == true && !run.devices().is_empty(), "{run}");
        assert_eq!(run.with_verdict("fail"), [""; 0], "{run}");
        assert!(is_noted || run.with_verdict("blocked").is_empty(), "{run}");
    } else {
        // On a busy machine a sound test can run out of the short time that it has here.
        let is_slow = run.tests().any(|test| test.checks().contains(&"timeout"));
        assert!(!fatal.is_empty() || !risky.is_empty() || is_slow, "a false alarm: {run}");
    }
}

/// Holds the run of each seed to what `attempt` gives with it: a clean run, and the device of that
/// whose tests each device must have, unless each has its own.
fn stress<'a>(attempt: impl Fn(u64) -> (Outcome, &'a Outcome, Option<&'a str>)) {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    let mut broken = Vec::new();
    for seed in seeds() {
        let (run, clean, model) = attempt(seed);
        let owed = |device: &str| names(clean, model.unwrap_or(device));
        if std::panic::catch_unwind(|| assert_sound(&run, owed)).is_err() {
            broken.push(format!("seed {seed}: {:?}", run.events("scenario").first()));
        }
        let acts = run.events("fatal").into_iter().chain(run.events("risky")).map(String::from);
        let forked = (!run.events("fork").is_empty()).then(|| "fork".to_owned());
        for event in acts.chain(forked).chain([run.status.to_string()]).collect::<BTreeSet<_>>() {
            *counts.entry(event).or_default() += 1;
        }
    }
    println!("runs with each event, of seeds {:?}: {counts:#?}", seeds());
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn a_hostile_driver_never_breaks_the_harness() {
    let [all, few] =
        ["device", CROWD_FAMILY].map(|family| Suite::faulty("").run(&["--family", family]));
    stress(|seed| {
        let (mut suite, mut clean) =
            (Suite::faulty("").env("FAULTY_UR_SEED", seed.to_string()), &all);
        if seed % 49 == 48 {
            suite = suite.env("FAULTY_UR_DEVICES", "2000").env("UR_CONFORM_FAMILY", CROWD_FAMILY);
            clean = &few;
        }
        (suite.run(&["--timeout", "0.5"]), clean, Some(clean.devices()[0]))
    });
}

#[rstest]
#[case::on_pocl(Suite::on_pocl, &[])]
// A clean run has to be green, and this adapter has faults of its own in the workloads.
#[case::two_jobs_on_the_virtual_gpu(two_cards, &["workloads"])]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn nor_does_one_that_turns_hostile_while_its_device_is_used(
    #[case] drivers: fn(&str) -> Suite,
    #[case] without: &[&str],
) {
    let suite = || drivers("").env("UR_CONFORM_JOBS", "2");
    let is_wanted = |tests: &&[&str]| !without.iter().any(|family| tests[0].starts_with(family));
    let uses = Vec::from_iter(USES.into_iter().filter(is_wanted));
    let clean = Vec::from_iter(uses.iter().map(|tests| suite().run(tests)));
    clean.iter().for_each(|run| _ = run.exits(0));
    stress(|seed| {
        let family = seed as usize % uses.len();
        let suite = suite().env("FAULTY_UR_SEED", seed.to_string()).env("UR_CONFORM_TIMEOUT", "1");
        (suite.run(uses[family]), &clean[family], None)
    });
}

#[test]
fn clean_runs_give_identical_verdicts() {
    let suite = Suite::faulty("ATOMIC_64 set=4; VENDOR_ID abort").env("FAULTY_UR_DEVICES", "2");
    let verdicts = || -> Vec<String> {
        let run = suite.run(&["--backend", "cpu,ur", "--strict"]);
        let line = |test: Test| format!("{} {} {:?}", test.id(), test.verdict(), test.found());
        run.exits(1).tests().map(line).collect()
    };
    let first = verdicts();
    for _ in 1..number("STRESS_RUNS", 5).min(100) {
        assert_eq!(verdicts(), first);
    }
}
