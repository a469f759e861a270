//! `ur-conform repro`

use super::console;
use super::review::check_filters;
use crate::error::Failure;
use crate::exit::Exit;
use crate::model::{Finding, Libtest, Record, Test};
use crate::plan::Depth;
use crate::report::c::{self, Reproducer};
use crate::report::{rerun, terminal};
use crate::run::{self, Run, Setup};
use crate::text::printable;
use crate::worker::Library;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use ur_conform_expectations::{Check, Severity};

pub(super) const EXITS: &str = "\
The filter is the test's id, or a part of it. Of several tests, the first with a finding is taken.

Exit codes:
  0  the program was printed
  1  the test has no finding, or no small program can show it
  2  a bad flag, variable or input file
  3  there is no such test";

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    run: super::run::Args,
}

impl Args {
    pub fn run(self, libraries: &[Library]) -> Result<Exit, Failure> {
        let filters = &self.run.setup.selectors.filters;
        if filters.is_empty() {
            return Err(
                "repro needs a test, as in `ur-conform repro ur_opencl::0::identity::NAME`".into(),
            );
        }
        let (mut setup, _) = self.run.resolve(libraries, Path::new(""))?;
        setup.keeps_records = true;
        let rounds = std::mem::replace(&mut setup.rounds, 1);
        let mut run = until_found(&setup, rounds, filters)?;
        let Some((test, finding)) = choose(&run, &setup, filters) else {
            check_filters(&mut run.report, &setup, filters, setup.recorded.exact);
            console::eprint(&terminal::errors(&run.report))?;
            if run.report.errors.is_empty() {
                console::eprint("the test has no finding, so there is nothing to reproduce\n")?;
            }
            return Ok(if run.report.errors.is_empty() { Exit::Failure } else { Exit::Missing });
        };
        // Alone, the test makes only the objects that it needs, and the program is the shorter.
        let mut alone = None;
        if run.report.tests.len() > 1 && test.device.is_some() {
            setup.selection.refine(&Libtest {
                filters: vec![test.id.clone()],
                exact: true,
                ..Libtest::default()
            });
            alone = Some(until_found(&setup, rounds, filters)?);
        }
        let again = alone
            .as_ref()
            .and_then(|run| Some((run, choose(run, &setup, std::slice::from_ref(&test.id))?)));
        let (run, (test, finding)) =
            again.filter(|(_, (other, _))| other.id == test.id).unwrap_or((&run, (test, finding)));
        match program(run, &setup, test, finding) {
            Ok(program) => console::print(&program).map(|()| Exit::Success).map_err(Into::into),
            Err(why) => {
                let rerun = rerun::in_run(&run.report, test);
                console::eprint(&format!(
                    "no small program can show the `{}` finding of {}: {}\nrerun: {rerun}\n",
                    finding.check,
                    printable(&test.id),
                    printable(&why)
                ))?;
                Ok(Exit::Failure)
            }
        }
    }
}

/// The first of so many `rounds` that has a finding, or else the last.
fn until_found(setup: &Setup<'_>, rounds: u32, filters: &[String]) -> Result<Run, Failure> {
    let mut run = run::run(setup, Depth::Full)?;
    for _ in 1..rounds {
        if !run.report.complete || choose(&run, setup, filters).is_some() {
            break;
        }
        run = run::run(setup, Depth::Full)?;
    }
    Ok(run)
}

/// The command that builds a program with the loader that `run` tested.
fn build_command(run: &Run, setup: &Setup<'_>) -> Vec<OsString> {
    let named = setup.ur_library.as_ref().filter(|path| path.is_file());
    let loaded = run.report.libraries.iter().map(|library| PathBuf::from(&library.path));
    let is_loader = |file: &PathBuf| {
        file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libur_loader"))
    };
    // A library that died as it started is not among those that were loaded.
    let in_folder = || ur_conform_adapters::loader_in(setup.ur_library.as_ref()?).ok();
    let loader = named.cloned().or_else(in_folder).or_else(|| loaded.into_iter().find(is_loader));
    let loader = loader.and_then(|path| path.canonicalize().ok());
    let header = run.report.header.as_ref().map(Path::new);
    ur_conform_adapters::build_command("repro.c", "repro", loader.as_deref(), header)
}

/// The test that `filters` name, and its gravest finding. A run also reports the failures of what
/// that test rests on, which are taken only if it has none of its own.
fn choose<'a>(
    run: &'a Run,
    setup: &Setup<'_>,
    filters: &[String],
) -> Option<(&'a Test, &'a Finding)> {
    let tests = &run.report.tests;
    let is_named = |test: &Test| filters.iter().any(|filter| filter.eq_ignore_ascii_case(&test.id));
    let exact = tests.iter().any(is_named);
    let findings = tests
        .iter()
        .filter(|test| !exact || is_named(test))
        .flat_map(|test| test.findings.iter().map(move |finding| (test, finding)));
    let is_fatal = |finding: &Finding| matches!(finding.check, Check::Crash | Check::Timeout);
    findings.min_by_key(|(test, finding)| {
        (
            !setup.selection.has_id(&test.id),
            finding.severity != Severity::Error,
            finding.exemption.is_some(),
            !is_fatal(finding),
        )
    })
}

fn program(run: &Run, setup: &Setup<'_>, test: &Test, finding: &Finding) -> Result<String, String> {
    if test.backend() != "ur" && !test.backend().starts_with("ur_") {
        return Err(
            "its answers come through a shim or an adapter in Rust, and not through UR".into()
        );
    }
    let device = run.answers.iter().find(|result| Some(&result.device.id) == test.device.as_ref());
    let records: Vec<&Record> = match device {
        Some(device) => device
            .tests
            .iter()
            .filter(|result| result.test.id == test.id)
            .flat_map(|result| &result.records)
            .collect(),
        None => run
            .library_records
            .iter()
            .filter(|(id, _)| *id == test.id)
            .flat_map(|(_, records)| records)
            .collect(),
    };
    let through_ur =
        run.answers.iter().find(|result| result.layered).map(|result| result.table.clone());
    let given = setup.spec.as_ref().map(|(_, table)| table.clone());
    let table =
        through_ur.or(given).or_else(|| records.first().map(|start| run::likely_table(start)));
    let table = table.ok_or("no call shows it")?;
    let recorded = run.report.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let chosen = ur_conform_adapters::variable_for(&[test.backend().into()]);
    // The others name this machine's files, or belong to whoever runs the program.
    let steers_ur = |(name, value): &(&str, &str)| {
        ["UR_", "SYCL_", "ONEAPI_"].iter().any(|start| name.starts_with(start))
            && !value.contains('/')
    };
    c::program(&Reproducer {
        test,
        finding,
        records: &records,
        table: &table,
        device: device.map(|result| (&result.device, result.index.root)),
        variables: recorded.filter(steers_ur).chain(chosen).collect(),
        timeout: setup.timeout,
        build: build_command(run, setup),
    })
}
