//! One run: every selected library side by side, each through the stages, into one report.

mod device_tests;
mod discover;
mod gather;
mod jobs;
mod kernels;
mod library;
mod log;
mod progress;
mod repeat;
mod runner;
mod search;
mod setup;
mod trace;
mod untested;

pub(crate) use kernels::KernelFile;
pub(crate) use log::DriverLog;
pub(crate) use setup::Setup;
pub(crate) use trace::likely_table;

use crate::error::Failure;
use crate::exit::Exit;
use crate::judge::{self, DeviceResult, TestResult};
use crate::model::{FORMAT, Record, Report, Verdict};
use crate::plan::Depth;
use crate::report::provenance;
use crate::worker::{self, Library};
use library::LibraryRun;
use progress::Progress;
use std::collections::HashSet;
use std::thread::Builder;
use untested::Untested;

/// What a run found.
pub(crate) struct Run {
    /// With the exemptions applied.
    pub report: Report,
    /// The libraries that were not named and did not load, each with the reason.
    pub absent: Vec<(String, String)>,
    /// At [`Depth::Answers`] or for a reproducer, the devices with all that the report leaves out.
    pub answers: Vec<DeviceResult>,
    /// The records of each test of a whole library, by its id.
    pub library_records: Vec<(String, Vec<Record>)>,
}

/// Runs the selection of `setup`.
pub(crate) fn run(setup: &Setup<'_>, depth: Depth) -> Result<Run, Failure> {
    let _guard = setup.in_process.then(worker::ExitGuard::new);
    let Round { mut report, mut incidental, mut untested, answers, library_records } =
        round(setup, depth)?;
    if setup.rounds > 1 && depth == Depth::Full {
        let first = Report { tests: std::mem::take(&mut report.tests), ..report.clone() };
        let mut ran = u32::from(first.complete);
        repeat::add(&mut report, first, 0);
        for earlier in (1..setup.rounds).take_while(|_| worker::interruption().is_none()) {
            let next = round(setup, depth)?;
            ran += u32::from(next.report.complete);
            repeat::add(&mut report, next.report, earlier);
            incidental.extend(next.incidental);
            untested.unless_failed.extend(next.untested.unless_failed);
        }
        repeat::finish(&mut report, ran, setup.rounds);
        untested.unless_failed.dedup();
        report.complete &= worker::interruption().is_none();
    }
    setup.driver_log.iter().try_for_each(DriverLog::check)?;

    if let Some(file) = &setup.kernels {
        report.tests.iter_mut().for_each(|test| file.share_blame(test));
    }
    setup.known()?.apply(&mut report);
    report.tests.retain(|test| {
        !test.findings.is_empty()
            || test.verdict == Verdict::UnexpectedPass
            || !incidental.contains(&test.id)
    });
    if report.complete && report.errors.is_empty() && !report.fails() {
        report.errors = untested.unless_failed;
    }
    if report.fails() || !report.errors.is_empty() {
        report.notes.extend(worker::machine_troubles());
    }
    // Reading a large driver's debug information takes seconds, which a green run is spared.
    let findings = report.tests.iter_mut().flat_map(|test| &mut test.findings);
    let unlisted = findings.filter(|finding| finding.exemption.is_none());
    worker::symbolize(unlisted.flat_map(|finding| &mut finding.backtrace).collect());
    Ok(Run { report, absent: untested.absent, answers, library_records })
}

/// One pass over the selection, before the exemptions.
struct Round {
    report: Report,
    /// The ids of the tests that were not asked for.
    incidental: HashSet<String>,
    untested: Untested,
    answers: Vec<DeviceResult>,
    library_records: Vec<(String, Vec<Record>)>,
}

fn round(setup: &Setup<'_>, depth: Depth) -> Result<Round, Failure> {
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
        errors: std::mem::take(&mut untested.errors),
        left_out: Some(runs.iter().map(|run| run.left_out).sum()),
        notes: absent.map(|(library, reason)| format!("{library} was not run: {reason}")).collect(),
        ..Report::default()
    };
    let (mut devices, mut library_tests) = (Vec::new(), Vec::new());
    for (library, run) in libraries.iter().zip(runs) {
        let notes = run.start.iter().flatten().flat_map(|listing| &listing.notes);
        report.notes.extend(notes.map(|note| format!("{}: {note}", library.name())));
        report.notes.extend(run.notes);
        devices.extend(run.devices);
        library_tests.extend(run.tests);
    }
    report.notes.extend(untested::unselected_deaths(&devices));

    judge::second_opinions(&mut devices);
    devices.iter_mut().for_each(trace::comparisons);
    let blocks = |result: &TestResult| result.query.is_some() && !result.test.findings.is_empty();
    devices.retain(|device| device.selected || device.tests.iter().any(blocks));
    let answers =
        if depth == Depth::Answers || setup.keeps_records { devices.clone() } else { Vec::new() };

    let mut incidental: HashSet<String> =
        library_tests.iter().map(|(test, _)| test.id.clone()).collect();
    for device in devices {
        let unasked = device.tests.iter().filter(|result| result.incidental);
        incidental.extend(unasked.map(|result| result.test.id.clone()));
        report.devices.push(device.device);
        report.tests.extend(device.tests.into_iter().map(|result| result.test));
    }
    report.tests.extend(library_tests.iter().map(|(test, _)| test.clone()));
    let library_records = library_tests.into_iter().map(|(test, all)| (test.id, all)).collect();
    Ok(Round { report, incidental, untested, answers, library_records })
}

/// Gives each library a thread, which its workers do not outlive. In this process they take turns.
fn side_by_side(
    libraries: &[&Library],
    setup: &Setup<'_>,
    depth: Depth,
) -> Result<Vec<LibraryRun>, Failure> {
    let (progress, accompanied) = (&Progress::default(), libraries.len() > 1);
    if setup.in_process {
        // A driver in this process cannot be cut short.
        setup.known()?;
        for (name, value) in setup.virtual_gpu.iter().flat_map(crate::virtual_gpu::environment) {
            if !ur_conform_adapters::set_variable(name, Some(&value)) {
                return Err("the virtual GPU needs a worker, as this process has threads".into());
            }
        }
        ur_conform_adapters::set_variable_for(&setup.selection.backends);
        let one = |library: &&Library| {
            let run =
                |worker| library::run(library, setup, depth, accompanied, progress, Some(worker));
            worker::in_process(setup.libraries, run)?.map_err(|error| error as Failure)
        };
        return libraries.iter().map(one).collect();
    }
    let _reaper = worker::prepare_harness()?;
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for library in libraries {
            let run = move || library::run(library, setup, depth, accompanied, progress, None);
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
