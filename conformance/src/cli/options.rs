//! The flags of `run` that a rerun hint has to repeat.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use std::collections::BTreeMap;

/// Those that only choose the tests and their pace, or say what to do with their results. Any
/// other is repeated, so that a new flag is not forgotten.
const PASSED_OVER: [&str; 12] = [
    "exact",
    "backend",
    "family",
    "device",
    "expect-devices",
    "jobs",
    "baseline",
    "verbose",
    "json",
    "junit",
    "html",
    "driver-log",
];

/// Each such flag that was given, as a flag or a variable, with its values. It adds no flag, and
/// must be the first field of its struct, since clap takes the values out as it fills the others.
#[derive(Debug)]
pub(super) struct Options(pub BTreeMap<String, Vec<String>>);

impl FromArgMatches for Options {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let command = super::run::Args::augment_args(Command::new("run"));
        let given = command.get_arguments().filter_map(|arg| {
            let id = arg.get_id().as_str();
            let flag = arg.get_long().filter(|flag| !PASSED_OVER.contains(flag))?;
            matches.value_source(id).filter(|source| *source != ValueSource::DefaultValue)?;
            let values = match matches.try_get_one::<bool>(id) {
                Ok(on) => on.filter(|on| **on).map(|_| Vec::new())?,
                Err(_) => matches.get_raw(id)?.map(|value| value.display().to_string()).collect(),
            };
            Some((flag.to_owned(), values))
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

impl Args for Options {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
