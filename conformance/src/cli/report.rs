//! `ur-conform report`

use crate::cli::console;
use crate::error::Failure;
use crate::exit::Exit;
use crate::fleet::{Fleet, Overview};
use crate::model::Report;
use crate::report::{Outputs, github, terminal};
use crate::text::printable;
use clap::ValueHint::FilePath;
use std::path::PathBuf;

const EXITS: &str = "\
Exits 1 if a test failed or a run is incomplete, 3 if a run missed a backend or device or has no
tests, and 2 if a report cannot be read. The other reports are merged all the same.";

// These flags have no variables: those of a job name the very reports that are read here.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(after_help = EXITS, mut_args = |arg| arg.env(None))]
pub(crate) struct Args {
    /// JSON reports, of runs or of earlier merges
    #[arg(value_name = "REPORT", required = true, value_hint = FilePath)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        let outputs = self.outputs;
        outputs.check(&self.reports)?;
        github::summary_file()?;
        let (mut fleet, mut exit) = (Fleet::default(), Exit::Success);
        for path in &self.reports {
            match Report::open(path) {
                Ok(report) => {
                    exit = exit.max(crate::run::exit(&report));
                    if report.tests.is_empty() && report.complete {
                        exit = exit.max(Exit::Missing);
                    }
                    fleet.add(&path.to_string_lossy(), &report);
                }
                Err(error) => {
                    exit = Exit::BadInput;
                    fleet.miss(error.to_string());
                }
            }
        }
        let (matrix, outliers) = fleet.finish();

        let text = Overview { matrix: &matrix, outliers: &outliers }.to_string();
        let print = if outputs.uses_stdout() { console::eprint } else { console::print };
        let errors = matrix.report.errors.iter().map(|error| terminal::error(&printable(error)));
        let printed = print(&text).and(console::eprint(&errors.collect::<String>()));
        let published = github::publish(&matrix, outputs.uses_stdout());
        outputs.write(&matrix)?;
        printed?;
        published?;
        Ok(exit)
    }
}
