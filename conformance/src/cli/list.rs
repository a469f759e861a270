//! `ur-conform list`

use super::review::check_filters;
use crate::cli::console;
use crate::cli::setup::SetupArgs;
use crate::error::Failure;
use crate::exit::Exit;
use crate::plan::Depth;
use crate::report::terminal;
use crate::run;
use crate::worker::Library;
use std::path::Path;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    setup: SetupArgs,
}

impl Args {
    pub fn run(self, libraries: &[Library]) -> Result<Exit, Failure> {
        let setup = self.setup.resolve(libraries, Path::new(""))?;
        let mut report = run::run(&setup, Depth::List)?.report;
        check_filters(&mut report, &setup, &self.setup.selectors.filters, setup.recorded.exact);
        let ids: String = report.tests.iter().flat_map(|test| [&test.id, "\n"]).collect();
        console::print(&ids)?;
        // Only finding the devices can have failed, and then the list is short of their tests.
        console::eprint(&terminal::remarks(&report))?;
        Ok(run::exit(&report))
    }
}
