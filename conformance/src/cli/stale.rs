//! An earlier run's reports must not pass for those of a run that ends before it writes its own.

use crate::model::{FORMAT, Report};
use crate::report::{Matrix, Outputs};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Replaces each earlier report that this command is to write with one that says "incomplete".
/// The command line may be one that clap refuses, so its words are read here. With `variables`,
/// those of `run` count too. Relative paths start at `root`.
pub(crate) fn withdraw(arguments: &[OsString], variables: bool, root: &Path) {
    let mut words: Vec<&OsStr> = Vec::new();
    for argument in arguments {
        let parts = if argument.as_bytes().starts_with(b"--") { 2 } else { 1 };
        words
            .extend(argument.as_bytes().splitn(parts, |byte| *byte == b'=').map(OsStr::from_bytes));
    }
    let variable = |name: &str| std::env::var_os(name).filter(|_| variables);
    let baseline = variable("UR_CONFORM_BASELINE");
    let real = |path: &OsStr| -> Option<PathBuf> { root.join(path).canonicalize().ok() };
    let output = |flag: &str, name: &str| {
        let at = words.iter().position(|word| *word == flag).map(|at| at + 1);
        let path = at.map_or_else(|| variable(name), |at| Some(words.get(at)?.into()))?;
        let file = real(&path)?;
        // A file that is named twice is an input too, and the command will refuse to replace it.
        let others = words.iter().enumerate().filter(|(other, _)| Some(*other) != at);
        let mut others = others.map(|(_, word)| *word).chain(baseline.as_deref());
        others.all(|other| real(other).as_ref() != Some(&file)).then(|| path.into())
    };
    let mut outputs = Outputs {
        json: output("--json", "UR_CONFORM_JSON"),
        junit: output("--junit", "UR_CONFORM_JUNIT"),
        html: output("--html", "UR_CONFORM_HTML"),
    };
    outputs.rebase(root);
    for destination in [&mut outputs.json, &mut outputs.junit, &mut outputs.html] {
        destination.take_if(|destination| !destination.holds_report());
    }
    // What cannot be written now is refused before the run.
    let _ = outputs.write(&Matrix::of(&Report {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        host: crate::worker::host_name(),
        errors: vec!["the command ended before it wrote its report; see what it printed".into()],
        ..Report::default()
    }));
}
