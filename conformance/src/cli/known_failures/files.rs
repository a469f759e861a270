//! What the subcommands share: finding the files, and saving a change.

use crate::cli::console;
use crate::cli::setup::sources;
use crate::error::Failure;
use crate::file::{self, Lock, Target};
use crate::known_failures::Source;
use crate::known_failures::editor::Edit;
use crate::model::{Report, Spec};
use crate::text::printable;
use crate::vocabulary::{DEFAULT_FILE, Vocabulary};
use clap::ValueHint::FilePath;
use std::collections::BTreeSet;
use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
use std::path::{Component, Path, PathBuf};
use ur_conform_expectations::names::fold;

/// Why there is nothing to edit, or the edit is not saved.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("`builtin` and `none` cannot be edited; name a file with --known-failures")]
    NoFile,
    #[error("--reason is empty; say why the tests fail")]
    NoReason,
    #[error("cannot write {}, which is unchanged: {cause}", printable(.file))]
    Unsaved { file: String, cause: std::io::Error },
}

impl Error {
    fn unsaved(path: &Path, cause: std::io::Error) -> Self {
        Self::Unsaved { file: path.display().to_string(), cause }
    }
}

/// The names that a vendor's entries may use besides the built-in ones.
#[derive(Debug, clap::Args)]
pub(super) struct Names {
    /// The ur_api.h whose own queries the entries may name
    #[arg(long, value_name = "FILE", env = "UR_CONFORM_SPEC", value_hint = FilePath)]
    spec: Option<String>,
    /// The backend of an adapter of your own, which the entries may name; may repeat
    #[arg(long, value_name = "NAME")]
    own_backend: Vec<String>,
}

/// The files that an edit is about.
#[derive(Debug, clap::Args)]
pub(super) struct Files {
    /// The file of exemptions; may repeat, and `add` writes to the last
    /// [default: those here that the run read, or ./known_failures.toml]
    #[arg(long, alias = "file", value_name = "FILE", env = "UR_CONFORM_KNOWN_FAILURES", value_hint = FilePath)]
    known_failures: Vec<String>,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    pub names: Names,
}

impl Names {
    /// Whatever `reports` name exists, even if this build has not heard of it.
    pub fn vocabulary(&self, reports: &[Report]) -> Result<Vocabulary, Failure> {
        let table = match &self.spec {
            Some(typed) => Some(Spec::parse(typed, Path::new(""))?.table()?),
            None => None,
        };
        let own = self.own_backend.iter().map(String::as_str);
        let mut vocabulary = Vocabulary::new(table.as_deref(), own);
        for test in reports.iter().flat_map(|report| &report.tests) {
            vocabulary.backends.insert(fold(test.backend()));
            vocabulary.add_test(test.name());
        }
        Ok(vocabulary)
    }
}

impl Files {
    /// A report may come from anywhere, so it can point only at files under the working folder.
    pub fn sources(&self, reports: &[Report]) -> Vec<Source> {
        let is_here = |name: &&String| {
            let mut parts = Path::new(name).components();
            parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
                && Path::new(name).is_file()
        };
        let read = reports.iter().take(1).flat_map(|report| &report.selection.known_failures);
        let mut names = self.known_failures.clone();
        if names.is_empty() {
            names.extend(read.filter(is_here).cloned());
        }
        if names.is_empty() {
            names.push(DEFAULT_FILE.to_owned());
        }
        sources(&names, Path::new(""))
    }

    /// Keeps every other `add` and `prune` off the files of `sources` until the locks are dropped.
    pub fn lock(&self, sources: &[Source]) -> Result<Vec<Lock>, Error> {
        // One order for all, so that no two wait for each other.
        let mut paths = BTreeSet::new();
        for source in sources.iter().filter(|_| !self.dry_run) {
            if let Source::File { path, .. } = source
                && let Ok(Target::File(path)) = Target::of(path)
            {
                paths.insert(path);
            }
        }
        let lock = |path: PathBuf| match Lock::wait(&path) {
            // Such a file cannot be changed either, and may need no change.
            Err(cause) if matches!(cause.kind(), PermissionDenied | ReadOnlyFilesystem) => None,
            locked => Some(locked.map_err(|cause| Error::unsaved(&path, cause))),
        };
        paths.into_iter().filter_map(lock).collect()
    }

    /// Saves `edit` to `path`, or shows it, and says what was done under `heading`.
    pub fn conclude(&self, edit: &Edit, path: &Path, heading: &str) -> Result<(), Failure> {
        let mut text = format!("{}\n", printable(heading));
        text.extend(edit.done.iter().map(|line| format!("  {}\n", printable(line))));
        text.extend(edit.notes.iter().map(|note| format!("note: {}\n", printable(note))));
        if self.dry_run && !edit.is_empty() {
            text = format!("{}\n{text}Nothing was written: this is a dry run.\n", edit.preview());
        } else if !edit.is_empty() {
            file::replace(path, edit.after.as_bytes())
                .map_err(|cause| Error::unsaved(path, cause))?;
        }
        Ok(console::print(&text)?)
    }
}

/// Opens every report, or fails: an edit must not rest on a part of the evidence unawares.
pub(super) fn open(paths: &[PathBuf]) -> Result<Vec<Report>, Failure> {
    let open = |path: &PathBuf| {
        let mut report = Report::open(path)?;
        console::eprint(&report.caveats(path))?;
        report.assume_checked();
        // An edit needs no values, and a fleet's reports are held all at once.
        for test in &mut report.tests {
            (test.answer, test.output, test.reason) = (None, None, None);
        }
        Ok(report)
    };
    paths.iter().map(open).collect()
}
