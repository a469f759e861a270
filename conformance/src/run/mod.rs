//! One run: every selected library side by side, each through the stages, into one report.

mod assess;
mod blockers;
mod discover;
mod examinee;
mod gather;
mod library;
mod progress;
mod repeat;
mod shortfall;
mod shutdown;

use crate::error::{Error, Failure};
use crate::exit::Exit;
use crate::judge::{self, Reading};
use crate::library::Library;
use crate::probe::Opinion;
use crate::report::{self, Device, Report, Test, Verdict};
use crate::setup::Setup;
use crate::worker::{self, Crew, Place};
use library::Visit;
use progress::Progress;
use shutdown::Shutdown;
use std::sync::Arc;
use std::thread::Builder;
use ur_conform_adapters::libraries::LoadedLibrary;
use ur_conform_expectations::Table;

/// How far a run goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// The devices are found and their tests named. Each test comes back blocked.
    List,
    /// Each selected query is probed and judged by itself, and there are no other tests.
    Answers,
    /// Every test, with every check.
    Full,
}

/// A device and its tests.
#[derive(Debug)]
pub(crate) struct Examined {
    pub device: Device,
    pub place: Place,
    pub table: Arc<Table>,
    /// A device that is not selected has no tests, and may still be a witness for another.
    pub selected: bool,
    /// Whether its answers came through UR, and not through the shim that gave `opinion`.
    pub layered: bool,
    pub opinion: Option<Opinion>,
    /// The queries that crashed or hung, and were asked only to identify it or for another test.
    pub unselected_deaths: Vec<String>,
    pub tests: Vec<Tested>,
}

/// A test, with what the report leaves out.
#[derive(Debug)]
pub(crate) struct Tested {
    pub test: Test,
    /// The position of its query in the table.
    pub query: Option<usize>,
    pub reading: Reading,
    /// It was not asked for, and is reported only if it has something to say.
    pub incidental: bool,
}

/// What a run found, before the exemptions.
#[derive(Default)]
pub(crate) struct Run {
    pub devices: Vec<Examined>,
    /// The tests of whole libraries: their start and their shutdown.
    library_tests: Vec<Test>,
    /// The libraries that were not named and did not load, each with the reason.
    pub absent: Vec<(String, String)>,
    pub notes: Vec<String>,
    libraries: Vec<LoadedLibrary>,
    /// What was asked for and is missing. Any of them is exit 3.
    pub errors: Vec<String>,
    /// Why tests were not judged. Any of them is exit 3 too, unless a failure says it better.
    pub unjudged: Vec<String>,
    pub complete: bool,
    left_out: usize,
    /// The first library's worker, which ends while the report is being made.
    shutdown: Option<Shutdown>,
    progress: Progress,
    crew: Option<Crew>,
}

/// Runs the selection of `setup` through the workers of `crew`.
pub(crate) fn run(crew: Crew, setup: &Setup<'_>, depth: Depth) -> Result<Run, Failure> {
    worker::catch_interrupts();
    if let Some(resource) = worker::exhausted() {
        return Err(Error::Exhausted(resource).into());
    }
    let named = &setup.selection.backends;
    let wanted =
        |library: &&Library| named.is_empty() || named.iter().any(|backend| library.has(backend));
    let libraries: Vec<&Library> = setup.libraries.iter().filter(wanted).collect();
    let progress = Progress::default();
    let visit =
        |library| library::visit(&crew, library, setup, depth, libraries.len() > 1, &progress);
    // A worker does not outlive the thread that started it, so each further thread waits for its own.
    let visit_to_the_end = |library| {
        visit(library).map(|mut visit| {
            visit.tests.extend(visit.shutdown.take().and_then(|shutdown| shutdown.wait(&progress)));
            visit
        })
    };
    let visits = std::thread::scope(|scope| {
        let others = libraries.iter().skip(1);
        let spawn = |library| Builder::new().spawn_scoped(scope, move || visit_to_the_end(library));
        let others: Vec<_> =
            others.copied().map(spawn).collect::<Result<_, _>>().map_err(Error::starting)?;
        let first = libraries.first().map(|library| visit(library));
        let others = others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        first.into_iter().chain(others).collect::<Result<Vec<Visit>, _>>()
    })
    .map_err(|error| error as Failure)?;
    let complete = worker::interruption().is_none();
    let mut run = Run { complete, progress, crew: Some(crew), ..Run::default() };
    if run.complete {
        shortfall::note(&mut run, setup, libraries.iter().copied().zip(&visits));
    }
    for visit in visits {
        run.devices.extend(visit.devices);
        run.library_tests.extend(visit.tests);
        run.notes.extend(visit.notes);
        run.libraries.extend(visit.libraries);
        run.complete &= visit.complete;
        run.left_out += visit.left_out;
        run.shutdown = run.shutdown.or(visit.shutdown);
    }
    run.notes.extend(shortfall::unselected_deaths(&run.devices));
    judge::second_opinions(&mut run.devices);
    if depth == Depth::Full {
        run.unjudged.extend(shortfall::unjudged(&run.devices, setup));
    }
    let blocks = |tested: &Tested| tested.query.is_some() && !tested.test.findings.is_empty();
    run.devices.retain(|device| device.selected || device.tests.iter().any(blocks));
    Ok(run)
}

impl Run {
    /// Makes it an error that no test was selected, unless something else already says why.
    pub fn require_tests(&mut self, setup: &Setup<'_>) {
        let mut tests = self.devices.iter().flat_map(|device| &device.tests);
        if !self.errors.is_empty() || !self.complete || tests.any(|tested| !tested.incidental) {
            return;
        }
        match self.library_tests.iter().find(|test| !test.findings.is_empty()) {
            Some(_) if !self.unjudged.is_empty() => {}
            Some(test) => {
                self.unjudged.push(format!("nothing was judged, since {} failed", test.id))
            }
            None => self.errors.push(shortfall::empty_selection(setup)),
        }
    }

    /// The report, with the exemptions applied.
    pub fn into_report(self, setup: &Setup<'_>) -> Report {
        let absent =
            self.absent.iter().map(|(library, reason)| format!("{library} was not run: {reason}"));
        let mut report = Report {
            format: report::FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            host: worker::host_name(),
            selection: setup.recorded.clone(),
            libraries: self.libraries.into_iter().collect(),
            header: setup
                .spec
                .as_ref()
                .and_then(|(_, table)| table.header.as_ref())
                .map(|path| path.canonicalize().as_ref().unwrap_or(path).display().to_string()),
            variables: report::provenance::variables(),
            complete: self.complete,
            errors: self.errors,
            left_out: Some(self.left_out),
            notes: absent.chain(self.notes).collect(),
            ..Report::default()
        };
        let mut incidental = Vec::new();
        report.tests.reserve(
            self.devices.iter().map(|device| device.tests.len()).sum::<usize>()
                + self.library_tests.len(),
        );
        for examined in self.devices {
            report.devices.push(examined.device);
            for tested in examined.tests {
                incidental.push(tested.incidental);
                report.tests.push(tested.test);
            }
        }
        report.tests.extend(self.library_tests);
        setup.known.apply(&mut report);
        if let Some(shutdown) = self.shutdown {
            match shutdown.wait(&self.progress) {
                Some(test) => setup.known.append(&mut report, test),
                None => report.complete = false,
            }
        }
        drop(self.crew);
        if report.complete && report.errors.is_empty() && !report.fails() {
            report.errors = self.unjudged;
        }
        let mut incidental = incidental.into_iter();
        report.tests.retain(|test| {
            !incidental.next().unwrap_or(true)
                || !test.findings.is_empty()
                || test.verdict == Verdict::UnexpectedPass
        });
        report
    }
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
