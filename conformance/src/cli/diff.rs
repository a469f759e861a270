//! `ur-conform diff`

use crate::cli::console;
use crate::error::Failure;
use crate::exit::Exit;
use crate::fleet::Diff;
use crate::model::Report;
use crate::report::terminal;
use clap::ValueHint::FilePath;
use std::path::PathBuf;

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(after_help = "\
Exits 1 if there is a new finding, something is lost, or the later run is incomplete; otherwise 3 if
it missed a backend or device, the earlier run is incomplete, or the two have no test in common.")]
pub(crate) struct Args {
    /// The JSON report of the earlier run
    #[arg(value_hint = FilePath)]
    old: PathBuf,
    /// The JSON report of the later run
    #[arg(value_hint = FilePath)]
    new: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        let (old, new) = (Report::open(&self.old)?, Report::open(&self.new)?);
        console::eprint(&(old.caveats(&self.old) + &new.caveats(&self.new)))?;
        let diff = Diff::between(&old, &new);
        console::print(&diff.to_string())?;
        Ok(if diff.is_worse() || !new.complete {
            Exit::Failure
        } else if let Some(flaw) = diff.flaw() {
            console::eprint(&terminal::error(flaw))?;
            Exit::Missing
        } else if new.errors.is_empty() {
            Exit::Success
        } else {
            Exit::Missing
        })
    }
}
