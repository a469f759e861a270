//! One run: every selected library side by side, each through the stages, into one report.

mod discover;
mod gather;
mod library;
mod progress;
mod runner;
mod setup;
mod untested;

pub(crate) use setup::Setup;

use crate::error::Failure;
use crate::exit::Exit;
use crate::judge::{self, DeviceResult, TestResult};
use crate::model::{FORMAT, Report, Verdict};
use crate::plan::Depth;
use crate::report::provenance;
use crate::worker::{self, Library};
use library::LibraryRun;
use progress::Progress;
use std::thread::Builder;
use untested::Untested;

/// What a run found.
pub(crate) struct Run {
    /// With the exemptions applied.
    pub report: Report,
    /// The libraries that were not named and did not load, each with the reason.
    pub absent: Vec<(String, String)>,
    /// At [`Depth::Answers`], the devices with the value of each query.
    pub answers: Vec<DeviceResult>,
}

/// Runs the selection of `setup`.
pub(crate) fn run(setup: &Setup<'_>, depth: Depth) -> Result<Run, Failure> {
    let named = &setup.selection.backends;
    let wanted =
        |library: &&Library| named.is_empty() || named.iter().any(|backend| library.has(backend));
    let libraries: Vec<&Library> = setup.libraries.iter().filter(wanted).collect();
    let runs = side_by_side(&libraries, setup, depth)?;

    let mut untested = Untested::default();
    if worker::interruption().is_none() {
        untested.find(setup, depth, libraries.iter().copied().zip(&runs));
    }
    let absent = untested.absent.iter();
    let header = setup.spec.as_ref().and_then(|(_, table)| table.header.as_ref());
    let listings = || runs.iter().map(|run| run.start.iter().flatten());
    let mut report = Report {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        host: worker::host_name(),
        selection: setup.recorded.clone(),
        libraries: listings().flatten().flat_map(|listing| listing.libraries.clone()).collect(),
        header: header
            .map(|path| path.canonicalize().as_ref().unwrap_or(path).display().to_string()),
        variables: provenance::variables(),
        complete: runs.iter().all(|run| run.complete),
        errors: untested.errors,
        left_out: Some(runs.iter().map(|run| run.left_out).sum()),
        notes: absent.map(|(library, reason)| format!("{library} was not run: {reason}")).collect(),
        ..Report::default()
    };
    let (mut devices, mut library_tests) = (Vec::new(), Vec::new());
    for (library, run) in libraries.iter().zip(runs) {
        let notes = run.start.iter().flatten().flat_map(|listing| &listing.notes);
        report.notes.extend(notes.map(|note| format!("{}: {note}", library.name())));
        devices.extend(run.devices);
        library_tests.extend(run.tests);
    }
    report.notes.extend(untested::unselected_deaths(&devices));

    judge::second_opinions(&mut devices);
    let blocks = |result: &TestResult| result.query.is_some() && !result.test.findings.is_empty();
    devices.retain(|device| device.selected || device.tests.iter().any(blocks));
    let answers = if depth == Depth::Answers { devices.clone() } else { Vec::new() };

    let mut asked_for = Vec::new();
    for device in devices {
        report.devices.push(device.device);
        asked_for.extend(device.tests.iter().map(|result| !result.incidental));
        report.tests.extend(device.tests.into_iter().map(|result| result.test));
    }
    report.tests.extend(library_tests);
    setup.known.apply(&mut report);
    let mut asked_for = asked_for.into_iter();
    report.tests.retain(|test| {
        asked_for.next() == Some(true)
            || !test.findings.is_empty()
            || test.verdict == Verdict::UnexpectedPass
    });
    if report.complete && report.errors.is_empty() && !report.fails() {
        report.errors = untested.unless_failed;
    }
    Ok(Run { report, absent: untested.absent, answers })
}

/// Gives each library a thread, which its workers do not outlive.
fn side_by_side(
    libraries: &[&Library],
    setup: &Setup<'_>,
    depth: Depth,
) -> Result<Vec<LibraryRun>, Failure> {
    let _reaper = worker::prepare_harness()?;
    let (progress, accompanied) = (&Progress::default(), libraries.len() > 1);
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for library in libraries {
            let run = move || library::run(library, setup, depth, accompanied, progress);
            threads.push(Builder::new().spawn_scoped(scope, run).map_err(worker::Error::from)?);
        }
        let runs = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        runs.map(|run| run.map_err(|error| error as Failure)).collect()
    })
}

/// The exit code of the run that gave `report`.
pub(crate) fn exit(report: &Report) -> Exit {
    if let Some(signal) = worker::interruption().filter(|_| !report.complete) {
        Exit::Interrupted(signal)
    } else if !report.errors.is_empty() {
        Exit::Missing
    } else if !report.complete || report.fails() {
        Exit::Failure
    } else {
        Exit::Success
    }
}
