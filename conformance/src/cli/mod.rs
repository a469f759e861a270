//! The command line. Each subcommand has a module: its flags, and what it does with them.

mod completions;
pub(crate) mod console;
mod diff;
mod explain;
mod info;
mod known_failures;
mod list;
mod options;
mod report;
mod repro;
pub(crate) mod review;
pub(crate) mod run;
mod setup;
mod slips;
pub(crate) mod stale;
mod virtual_gpu;

use crate::error::Failure;
use crate::exit::Exit;
use crate::worker::Library;
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::path::Path;

const EXITS: &str = "\
Exit codes:
  0  no test failed, and no listed failure is gone
  1  a test failed, a listed failure is gone, or something of the baseline is lost
  2  a bad flag, variable or input file, or a report that could not be written
  3  a named backend or device is missing, a release is unknown, or a filter selects nothing";

/// Checks a device's queries, limits and commands against what Unified Runtime specifies
#[derive(Debug, Parser)]
#[command(name = "ur-conform", version, args_conflicts_with_subcommands = true, after_help = EXITS)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Run the tests (the default)
    #[command(after_help = EXITS)]
    Run(run::Args),
    /// Run one test, and print a C program that shows its finding
    #[command(after_help = repro::EXITS)]
    Repro(repro::Args),
    /// Print the id of each test that `run` would run
    List(list::Args),
    /// Print each device's properties
    Info(info::Args),
    /// Describe a query, a rule or another test
    Explain(explain::Args),
    /// Add, prune or lint exemptions
    KnownFailures(known_failures::Args),
    /// Show what broke, what was fixed and what changed between two runs
    Diff(diff::Args),
    /// Merge the reports of many machines
    Report(report::Args),
    /// Run any program on the virtual GPU
    #[command(after_help = virtual_gpu::EXITS)]
    VirtualGpu(virtual_gpu::Args),
    /// Print the completion script for a shell
    Completions(completions::Args),
}

pub(crate) fn main(libraries: &[Library]) -> Result<Exit, Failure> {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let parsed = parse::<Cli>(&arguments, libraries);
    // The flags after `virtual-gpu` are another program's, and so are the files that they name.
    let is_wrapper = arguments.get(1).is_some_and(|word| word == "virtual-gpu");
    if !is_wrapper && !parsed.as_ref().is_err_and(|error| !error.use_stderr()) {
        let is_command = |word: &&OsString| word.to_str().is_some_and(Command::has_subcommand);
        let command = arguments.get(1).filter(is_command);
        stale::withdraw(&arguments, command.is_none_or(|command| command == "run"), Path::new(""));
    }
    let cli = parsed.unwrap_or_else(|error| error.exit());
    match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Run(args) => args.run(libraries),
        Command::Repro(args) => args.run(libraries),
        Command::List(args) => args.run(libraries),
        Command::Info(args) => args.run(libraries),
        Command::Explain(args) => args.run(),
        Command::KnownFailures(args) => args.run(),
        Command::Diff(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::VirtualGpu(args) => args.run(),
        Command::Completions(args) => args.run(Cli::command()),
    }
}

/// Parses `arguments` and the variables, and refuses what looks like a slip. A variable that is set
/// and empty counts as unset, since that is how CI templates leave one out.
pub(crate) fn parse<T: Parser>(
    arguments: &[OsString],
    libraries: &[Library],
) -> clap::error::Result<T> {
    fn without_empty(command: clap::Command) -> clap::Command {
        let empty = |arg: &clap::Arg| {
            arg.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty())
        };
        command
            .mut_args(|arg| if empty(&arg) { arg.env(None) } else { arg })
            .mut_subcommands(without_empty)
    }
    let mut command = without_empty(T::command());
    let matches = command.try_get_matches_from_mut(arguments)?;
    match slips::find(&command, &matches, arguments, libraries) {
        Some(slip) => Err(clap::Error::raw(clap::error::ErrorKind::InvalidValue, slip + "\n")),
        None => T::from_arg_matches(&matches),
    }
}

#[test]
fn the_command_line_is_consistent() {
    Cli::command().debug_assert();
}
