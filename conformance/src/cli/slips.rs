//! Command lines and variables that parse, and would quietly test something else than was meant.

use super::Cli;
use crate::plan::selection::names_device;
use crate::text::{nearest, printable, shell_word};
use crate::worker::Library;
use clap::parser::ValueSource;
use clap::{ArgMatches, Command, CommandFactory, ValueHint};
use std::ffi::{OsStr, OsString};
use ur_conform_expectations::{family, names};

const PREFIX: &str = "UR_CONFORM_";

/// The first slip, in words. `matches` is what `command` made of `arguments`.
pub(super) fn find(
    command: &Command,
    matches: &ArgMatches,
    arguments: &[OsString],
    libraries: &[Library],
) -> Option<String> {
    unknown_variable()
        .or_else(|| empty_value(command, matches))
        .or_else(|| stray_word(command, matches, arguments, libraries))
}

fn unknown_variable() -> Option<String> {
    let ours = |name: &str| name.to_ascii_uppercase().starts_with(PREFIX);
    let set = std::env::vars_os().filter(|(_, value)| !value.is_empty());
    let set = set.map(|(name, _)| name.to_string_lossy().into_owned());
    let mut set = set.filter(|name| ours(name)).peekable();
    set.peek()?;
    // `run` is the default command, and every variable is one of its flags.
    let command = Cli::command();
    let known: Vec<&str> =
        command.get_arguments().filter_map(|arg| arg.get_env()?.to_str()).collect();
    let typed = set.find(|name| !known.contains(&name.as_str()))?;
    let flags = known.iter().map(|name| &name[PREFIX.len()..]);
    let hint = nearest(&typed[PREFIX.len()..], flags)
        .map(|flag| format!("; did you mean {PREFIX}{flag}?"));
    let (typed, known) = (printable(&typed), known.join(", "));
    Some(format!("unknown variable {typed}{}\n  known: {known}", hint.unwrap_or_default()))
}

/// `--backend "$UNSET"` would otherwise select every backend, and pass on the CPU alone.
fn empty_value(command: &Command, matches: &ArgMatches) -> Option<String> {
    if let Some((name, matches)) = matches.subcommand() {
        return empty_value(command.find_subcommand(name)?, matches);
    }
    let blank =
        |value: &OsStr| value.to_string_lossy().chars().all(|c| c.is_whitespace() || c == ',');
    command.get_arguments().find_map(|arg| {
        let id = arg.get_id().as_str();
        if arg.get_env().is_none() && arg.get_value_hint() != ValueHint::FilePath {
            return None;
        }
        // Filters that follow each other are one occurrence.
        let apart =
            arg.is_positional() && matches.value_source(id) == Some(ValueSource::CommandLine);
        let mut given = matches.get_raw_occurrences(id)?;
        given.any(|mut values| if apart { values.any(blank) } else { values.all(blank) }).then(
            || {
                let what = match (matches.value_source(id), arg.get_long()) {
                    (Some(ValueSource::EnvVariable), _) => {
                        arg.get_env().unwrap_or_default().display().to_string()
                    }
                    (_, Some(flag)) => format!("--{flag}"),
                    (_, None) => "an argument".to_owned(),
                };
                format!("{what} is empty; give it a value, or leave it out")
            },
        )
    })
}

/// A word that was read as a filter, and is far more likely a command or a flag's value.
fn stray_word(
    command: &Command,
    matches: &ArgMatches,
    arguments: &[OsString],
    libraries: &[Library],
) -> Option<String> {
    let own = matches.subcommand().map_or(matches, |(_, own)| own);
    let filters: Vec<&String> = own.try_get_many("filters").ok()??.collect();
    let words: Vec<String> =
        arguments.iter().skip(1).map(|word| word.display().to_string()).collect();
    let first = usize::from(matches.subcommand().is_some());
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    (first..end).find_map(|at| {
        let word = words[at].as_str();
        if !word.split(',').all(|part| filters.iter().any(|filter| *filter == part)) {
            return None;
        }
        let mut meant = words.clone();
        meant.remove(at);
        if command.find_subcommand(word).is_some() {
            meant.splice(..first, [word.to_owned()]);
        } else if word != "all" && !follows_switch(&words[..at], word) {
            let flag = continued_flag(&words[..at], word, libraries)?;
            meant.splice(at..at, [flag.to_owned(), word.to_owned()]);
        }
        let meant: String = meant.iter().map(|word| format!(" {}", shell_word(word))).collect();
        let word = printable(word);
        Some(format!(
            "`{word}` would be a filter here; did you mean `ur-conform{meant}`?\n  \
             to use it as a filter, put it last, after `--`"
        ))
    })
}

/// As in `--strict 1`.
fn follows_switch(before: &[String], word: &str) -> bool {
    let switches = ["--strict", "--verbose", "-v", "--exclusive", "--in-process"];
    before.last().is_some_and(|flag| switches.contains(&flag.as_str()))
        && ["1", "true", "yes", "on"].contains(&names::fold(word).as_str())
}

/// The flag at the end of `before`, if `word` is a second value for it: `--backend opencl ur`.
fn continued_flag<'a>(before: &'a [String], word: &str, libraries: &[Library]) -> Option<&'a str> {
    let (flag, value) = match before {
        [.., last] if last.starts_with("--") => last.split_once('=')?,
        [.., flag, value] => (flag.as_str(), value.as_str()),
        _ => return None,
    };
    let fits = |name: &str| match flag {
        "--backend" => libraries
            .iter()
            .any(|library| library.name() == name || library.parts().contains(&name)),
        // `--family device memory` narrows the first, as it was meant to.
        "--family" if names::fold(value) == "device" && family::DEVICE.contains(&name) => false,
        "--family" => name == "device" || family::all().any(|family| family == name),
        "--device" => names_device(name),
        "--known-failures" => name == "builtin" || name.ends_with(".toml"),
        _ => false,
    };
    word.split(',').all(|part| fits(&names::fold(part))).then_some(flag)
}
