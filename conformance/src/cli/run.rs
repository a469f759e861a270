//! `ur-conform run`

use super::options::Options;
use super::review::{Baseline, Extent, check_filters};
use crate::cli::console;
use crate::cli::setup::SetupArgs;
use crate::error::Failure;
use crate::exit::Exit;
use crate::model::Report;
use crate::plan::Depth;
use crate::report::{Matrix, Outputs, github, terminal};
use crate::run::{self, DriverLog, Setup};
use crate::worker::Library;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    pub setup: SetupArgs,
    /// Use up to N root devices at once; --exclusive means 1 [default: one for each core and free GiB]
    #[arg(short, long, value_name = "N", env = "UR_CONFORM_JOBS", value_parser = jobs, help_heading = "Driver")]
    jobs: Option<NonZeroUsize>,
    /// Let warnings fail the run
    #[arg(long, env = "UR_CONFORM_STRICT", value_parser = clap::builder::BoolishValueParser::new(), help_heading = "Verdicts")]
    strict: bool,
    /// Also fail where the run is worse than this JSON report: for a lost device, answer or check, or a new warning
    #[arg(long, value_name = "REPORT", env = "UR_CONFORM_BASELINE", help_heading = "Verdicts", value_hint = clap::ValueHint::FilePath)]
    baseline: Option<PathBuf>,
    /// Run each test N times, and say how often it failed
    #[arg(long, value_name = "N", env = "UR_CONFORM_REPEAT", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Verdicts")]
    repeat: Option<u32>,
    /// Write all that the drivers print to FILE, marked by test
    #[arg(long, value_name = "FILE", env = "UR_CONFORM_DRIVER_LOG", help_heading = "Reports", value_hint = clap::ValueHint::FilePath)]
    driver_log: Option<PathBuf>,
    /// Show every test with its answer, and every cause and warning in full
    #[arg(short, long, env = "UR_CONFORM_VERBOSE", value_parser = clap::builder::BoolishValueParser::new(), help_heading = "Reports")]
    verbose: bool,
    #[command(flatten, next_help_heading = "Reports")]
    pub outputs: Outputs,
}

impl Args {
    pub fn run(self, libraries: &[Library]) -> Result<Exit, Failure> {
        let (mut setup, baseline) = self.resolve(libraries, Path::new(""))?;
        let mut report = run::run(&setup, Depth::Full)?.report;
        check_filters(&mut report, &setup, &self.setup.selectors.filters, setup.recorded.exact);
        baseline.hold(&mut report, Extent::Whole);
        let tests = if self.verbose { terminal::everything(&report) } else { String::new() };
        self.publish(&report, tests)?;
        let exit = run::exit(&report);
        // Freeing them takes milliseconds. In a static they are no leak to a sanitizer.
        static KEPT: OnceLock<Box<dyn Send + Sync>> = OnceLock::new();
        let _ = KEPT.set(Box::new((report, setup.known.take())));
        Ok(exit)
    }

    /// Checks all that can be checked before a driver is started.
    pub fn resolve<'a>(
        &self,
        libraries: &'a [Library],
        root: &'a Path,
    ) -> Result<(Setup<'a>, Baseline), Failure> {
        let baseline = self.baseline.as_ref().map(|path| root.join(path));
        let mut inputs = self.setup.inputs(root);
        inputs.extend(
            baseline.clone().into_iter().chain(github::summary_file()?.map(|(path, _)| path)),
        );
        let driver_log = self.driver_log.as_ref().map(|path| root.join(path));
        self.outputs.check_with_log(&inputs, driver_log.as_deref())?;
        let mut setup = self.setup.resolve(libraries, root)?;
        setup.recorded.options = self.options.0.clone();
        setup.recorded.strict = self.strict;
        setup.jobs = if setup.recorded.exclusive { Some(NonZeroUsize::MIN) } else { self.jobs };
        setup.rounds = self.repeat.unwrap_or(1);
        if driver_log.is_some() && setup.in_process {
            return Err(
                "--driver-log needs a worker; under --in-process, drivers print to standard error"
                    .into(),
            );
        }
        let shared = std::env::var_os("NEXTEST").is_some();
        setup.driver_log = driver_log.map(|path| DriverLog::open(&path, shared)).transpose()?;
        setup.recorded.baseline = self.baseline.as_ref().map(|path| path.display().to_string());
        Ok((setup, Baseline::open(baseline.as_deref())?))
    }

    /// Prints `tests`, the causes and the summary, and writes the reports.
    pub fn publish(&self, report: &Report, tests: String) -> Result<(), Failure> {
        let json =
            self.outputs.json.as_ref().filter(|json| !json.is_stdout()).map(ToString::to_string);
        let aside = self.outputs.uses_stdout();
        let print = if aside { console::eprint } else { console::print };
        let matrix = Matrix::of(report);
        let printed = print(&(tests + &terminal::result(&matrix, self.verbose, json.as_deref())));
        let published = github::publish(&matrix, aside);
        let errors = console::eprint(&terminal::errors(report));
        self.outputs.write(&matrix)?;
        published?;
        Ok(printed.and(errors)?)
    }
}

fn jobs(typed: &str) -> Result<NonZeroUsize, &'static str> {
    typed.trim().parse().map_err(|_| "expected a whole number above 0")
}
