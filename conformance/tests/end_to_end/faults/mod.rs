//! Every test has a faulty driver that trips it by doing the wrong thing.
//!
//! The rules and the `driver` family have guards of their own among the unit tests, since they
//! need no UR library. `FAULTS_FOR=TEXT` runs only the faults of tests whose names hold that text,
//! or whose family it is. Commas separate several.

mod arithmetic;
pub mod claims;
mod functions;
mod images;
mod lifetime;
mod limits;
mod queries;
mod runtime;
mod sequences;
mod workloads;

use crate::support::{Outcome, Suite};
use rstest::rstest;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use ur_conform_expectations::{ResultCode, rules};

/// The rounds are shared among this many tests, so that they run side by side.
const PARTS: usize = 4;
/// A race may go the right way by chance, so its faults get this many more runs.
const RETRIES: usize = 2;

/// The tests that only a failed call can trip, if anything can.
const UNGUARDED: &[&str] = &[
    // It takes the event that `create_event` made, and makes no call of its own.
    "create_profiling",
];

const WRONG: &str = "claim WRONG_DATA";
const NOTHING: &str = "claim NOTHING_WRITTEN";
const ACCEPTED: &str = "claim SUCCESS";
const NULL: &str = "claim NULL_HANDLE";

/// A value of `FAULTY_UR`, and the tests that it trips, each with its findings.
///
/// `LAUNCH` stands for the function that launches a kernel, and `KERNEL` for that kernel's name.
/// Findings that end in `*` are met by any one that starts so, and is no failed call.
type Row<'a> = (&'a str, &'a [(&'a str, &'a str)]);

/// What lies beneath the faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Driver {
    /// The faulty library's imaginary device.
    Imaginary,
    /// The first of two devices of PoCL 7.1.
    Pocl,
    /// PoCL under `--exclusive`.
    PoclAlone,
    IntelCpu,
    /// UR's Level Zero adapter on the first of two simulated GPUs.
    Simulator,
    /// That adapter on the first of two virtual GPUs.
    Virtual,
}

/// One test, a fault, and what the test then finds.
#[derive(Clone, Debug)]
struct Trip {
    test: String,
    fault: String,
    found: String,
}

/// Faults that can be in one run, since none of them gives another's test its findings.
struct Round {
    driver: Driver,
    /// What the library does with or without the faults, such as a feature that the driver lacks.
    habits: String,
    trips: Vec<Trip>,
    /// Whether a fault shows only if it wins a race.
    races: bool,
}

fn rounds() -> Vec<Round> {
    let tables = [
        claims::rounds(),
        images::rounds(),
        arithmetic::rounds(),
        limits::rounds(),
        sequences::rounds(),
        workloads::rounds(),
        lifetime::rounds(),
        runtime::rounds(),
        functions::rounds(),
        queries::rounds(),
    ];
    tables.into_iter().flatten().collect()
}

/// The family of each test of a UR library, by the test's name.
static FAMILIES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let listed = Suite::faulty("").env_remove("UR_CONFORM_FAMILY").command(&["list"]);
    let tests = listed.exits(0).stdout.lines().filter_map(|id| {
        let (family, name) = id.strip_prefix("ur_native_cpu::0::")?.split_once("::")?;
        Some((name.into(), family.into()))
    });
    tests.collect()
});

/// Whether a finding tells only that a call failed, crashed or hung.
fn is_failed_call(finding: &str) -> bool {
    let mut words = finding.trim_start_matches("warning ").split([' ', ',']);
    let (check, got) = (words.next(), words.next());
    // A number is a wrong answer, though it could be read as a result.
    let result = got.filter(|got| got.starts_with(char::is_alphabetic)).and_then(ResultCode::named);
    matches!(check, Some("crash" | "timeout")) || result.is_some_and(|it| it != ResultCode::SUCCESS)
}

impl Trip {
    fn new(test: impl Into<String>, fault: impl Into<String>, found: impl Into<String>) -> Self {
        Self { test: test.into(), fault: fault.into(), found: found.into() }
    }

    fn shows_in(&self, run: &Outcome, driver: Driver) -> bool {
        let mut found = run.test_on(driver.device(), &self.test).found();
        found.dedup();
        match self.found.strip_suffix('*') {
            Some(start) => found.iter().any(|it| it.starts_with(start) && !is_failed_call(it)),
            None => found.join(", ") == self.found,
        }
    }

    fn describe(&self, run: &Outcome, driver: Driver) -> String {
        let test = run.test_on(driver.device(), &self.test);
        format!("{self:?} gave {} {:?} {}\n", test.verdict(), test.found(), test["reason"])
    }
}

impl Driver {
    fn device(self) -> &'static str {
        match self {
            Self::Imaginary => "ur_native_cpu::0",
            Self::Pocl | Self::PoclAlone | Self::IntelCpu => "ur_opencl::0",
            Self::Simulator | Self::Virtual => "ur_level_zero::0",
        }
    }

    /// Runs the tests of `trips` with the library's `script`.
    fn run(self, script: &str, trips: &[Trip]) -> Outcome {
        let script = (script.replace("LAUNCH ", "urEnqueueKernelLaunchWithArgsExp "))
            .replace("=KERNEL~", "=ask(hKernel,KERNEL_INFO_FUNCTION_NAME)~");
        let suite = match self {
            Self::Imaginary => Suite::faulty(&script).env_remove("UR_CONFORM_FAMILY"),
            // A command can only overtake another on a thread of its own.
            Self::Pocl | Self::PoclAlone => Suite::on_pocl(&script)
                .env("POCL_DEVICES", "cpu cpu")
                .env("POCL_CPU_MAX_CU_COUNT", "4"),
            Self::IntelCpu => Suite::wrapping(&script).drivers(&["--intel-cpu", "--gpu", "none"]),
            Self::Simulator => Suite::wrapping(&script).drivers(&["--tiles"]),
            Self::Virtual => Suite::wrapping(&script)
                .drivers(&["--pocl", "--gpu", "none"])
                .env("UR_CONFORM_BACKEND", "ur_level_zero")
                .env("UR_CONFORM_VIRTUAL_GPU", "bmg"),
        };
        let id =
            |Trip { test, .. }: &Trip| format!("{}::{}::{test}", self.device(), FAMILIES[test]);
        let ids = Vec::from_iter(trips.iter().map(id));
        let mut arguments = Vec::from_iter(ids.iter().map(String::as_str));
        arguments.extend((self == Self::PoclAlone).then_some("--exclusive"));
        suite.run(&arguments)
    }
}

impl Round {
    fn new(driver: Driver, trips: impl IntoIterator<Item = Trip>) -> Self {
        let wanted = std::env::var("FAULTS_FOR").unwrap_or_default();
        let is_wanted = |it: &Trip| {
            wanted.split(',').any(|text| it.test.contains(text) || FAMILIES[&it.test] == text)
        };
        let trips = trips.into_iter().filter(is_wanted).collect();
        Self { driver, habits: String::new(), trips, races: false }
    }

    fn of(driver: Driver, rows: &[Row]) -> Self {
        let trips = rows.iter().flat_map(|&(fault, tests)| {
            tests.iter().map(move |&(test, found)| Trip::new(test, fault, found))
        });
        Self::new(driver, trips)
    }

    fn with(self, habits: &str) -> Self {
        Self { habits: habits.into(), ..self }
    }

    fn racing(self) -> Self {
        Self { races: true, ..self }
    }

    /// The faults of the trips, around the habits. A habit gets a call as the faults have left it,
    /// and a fault has the last word on a query's answer.
    fn script(&self) -> String {
        let mut seen = BTreeSet::new();
        let faults = self.trips.iter().map(|trip| &trip.fault).filter(|fault| seen.insert(*fault));
        let (calls, answers): (Vec<_>, Vec<_>) = (faults.flat_map(|it| it.split([';', '\n'])))
            .map(str::trim)
            .partition(|clause| clause.starts_with("ur") || clause.starts_with("LAUNCH "));
        [&calls[..], &[&self.habits], &answers[..]].concat().join("\n")
    }

    /// Describes the trips that do not show. One fault may block another's test, so the run is
    /// repeated without the faults that have shown.
    fn missed(mut self) -> String {
        let mut retries = if self.races { RETRIES } else { 0 };
        while !self.trips.is_empty() {
            let (run, before) = (self.driver.run(&self.script(), &self.trips), self.trips.len());
            self.trips.retain(|trip| !trip.shows_in(&run, self.driver));
            if self.trips.len() == before {
                if retries == 0 {
                    return self.trips.iter().map(|it| it.describe(&run, self.driver)).collect();
                }
                retries -= 1;
            }
        }
        String::new()
    }
}

#[test]
fn every_test_has_a_fault_that_does_the_wrong_thing() {
    let trips = rounds().into_iter().flat_map(|round| round.trips);
    // A test of inputs turns the wrong thing into a crash by itself.
    let is_wrong = |trip: &Trip| !is_failed_call(&trip.found) || trip.test.ends_with("_inputs");
    let wrong = trips.filter(is_wrong).map(|trip| trip.test);
    let elsewhere = rules::all().map(|rule| rule.name).chain(images::NEED_NVIDIA);
    let guarded = BTreeSet::from_iter(wrong.chain(elsewhere.map(String::from)));
    let unguarded = Vec::from_iter(FAMILIES.keys().filter(|name| !guarded.contains(*name)));
    assert_eq!(unguarded, UNGUARDED, "each test needs a row in a table of this folder");
    let families = BTreeSet::from_iter(FAMILIES.values().map(String::as_str));
    let unlisted = ur_conform_expectations::family::all().filter(|it| !families.contains(it));
    assert_eq!(Vec::from_iter(unlisted), ["driver", "vendor"]);
}

#[rstest]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_fault_trips_its_tests(#[values(0, 1, 2, 3)] part: usize) {
    let missed =
        String::from_iter(rounds().into_iter().skip(part).step_by(PARTS).map(Round::missed));
    assert!(missed.is_empty(), "{missed}");
}

/// A finding that the driver has by itself would prove nothing of a test. What needs `--exclusive`
/// takes too long on a sound driver, and is left out.
#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn no_test_is_tripped_without_its_fault() {
    let mut sound = BTreeMap::<_, Vec<Trip>>::new();
    for round in rounds().into_iter().filter(|round| round.driver != Driver::PoclAlone) {
        sound.entry((round.driver, round.habits)).or_default().extend(round.trips);
    }
    let mut shown = String::new();
    for ((driver, habits), trips) in sound.into_iter().filter(|(_, trips)| !trips.is_empty()) {
        let run = driver.run(&habits, &trips);
        let showing = trips.iter().filter(|trip| trip.shows_in(&run, driver));
        shown.extend(showing.map(|trip| trip.describe(&run, driver)));
    }
    assert!(shown.is_empty(), "{shown}");
}
