//! What a command and its children execute. A busy machine changes these counts very little.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

/// Each is none where the tool that counts it is not installed.
pub struct Counts {
    instructions: Option<i64>,
    system_calls: Option<i64>,
}

impl Counts {
    /// Runs `command` under Valgrind and under strace, with their files in `folder`.
    pub fn of(command: &Command, folder: &Path) -> Self {
        let callgrind = "valgrind -q --tool=callgrind --trace-children=yes --callgrind-out-file=";
        Self {
            instructions: files_of(callgrind, "%p", command, folder)
                .map(|files| instructions(&files)),
            system_calls: files_of("strace -f -c -U calls --output=", "summary", command, folder)
                .and_then(|files| files[0].lines().last()?.split_whitespace().next()?.parse().ok()),
        }
    }

    /// The counts, each with how far it is above that of `floor`.
    pub fn beyond(&self, floor: &Self) -> String {
        let show =
            |own: Option<i64>, floor: Option<i64>, unit: i64, tool: &str| match own.zip(floor) {
                Some((own, floor)) => format!("{} ({:+})", own / unit, (own - floor) / unit),
                None => format!("no {tool}"),
            };
        format!(
            "{:>14} million{:>18} calls",
            show(self.instructions, floor.instructions, 1_000_000, "valgrind"),
            show(self.system_calls, floor.system_calls, 1, "strace")
        )
    }
}

/// The text of each file that `tool` writes about `command`. Its last word takes the files' `name`.
fn files_of(tool: &str, name: &str, command: &Command, folder: &Path) -> Option<Vec<String>> {
    let folder = tempfile::tempdir_in(folder).unwrap();
    let mut words = Vec::from_iter(tool.split(' ').map(OsString::from));
    words.last_mut()?.push(folder.path().join(name));
    let mut tool = Command::new(&words[0]);
    tool.args(&words[1..]).arg(command.get_program()).args(command.get_args());
    tool.stdout(Stdio::null()).status().ok()?;
    let files =
        fs::read_dir(&folder).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap());
    Some(files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect())
}

/// A forked child starts with its parent's count, so only the greatest of each command line is taken.
fn instructions(profiles: &[String]) -> i64 {
    let mut most = BTreeMap::<&str, i64>::new();
    for profile in profiles {
        let field = |name| profile.lines().find_map(|line| line.strip_prefix(name));
        let Some((command, total)) = field("cmd:").zip(field("totals:")) else { continue };
        let entry = most.entry(command).or_default();
        *entry = total.trim().parse::<i64>().unwrap().max(*entry);
    }
    most.values().sum()
}
