//! `ur-conform known-failures`

mod add;
mod files;
mod lint;
mod prune;

use crate::error::Failure;
use crate::exit::Exit;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Write the narrowest entries that turn a failed run green
    Add(Box<add::Args>),
    /// Remove what runs prove fixed
    Prune(prune::Args),
    /// Find expired, duplicate and overlapping entries, empty values, and hidden crashes
    Lint(lint::Args),
}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        match self.command {
            Command::Add(args) => args.run(),
            Command::Prune(args) => args.run(),
            Command::Lint(args) => args.run(),
        }
    }
}
