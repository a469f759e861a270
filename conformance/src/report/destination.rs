//! Where a report goes.

use crate::file::{Buffer, Target};
use crate::text::printable;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A path, or `-` for standard output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Destination(PathBuf);

/// Why a report cannot be written.
#[derive(Debug, thiserror::Error)]
pub(crate) enum OutputError {
    #[error("cannot write {destination}: {}", printable(&.cause.to_string()))]
    Write { destination: Destination, cause: io::Error },
    #[error("--{0} and --{1} would both be written to {2}")]
    Shared(&'static str, &'static str, Destination),
    #[error("--{0} would replace {1}, which is one of the files to be read")]
    Input(&'static str, Destination),
}

impl Destination {
    /// Standard output.
    pub fn stdout() -> Self {
        Self("-".into())
    }

    /// Takes a relative path from `root`.
    pub fn rebase(&mut self, root: &Path) {
        if *self != Self::stdout() {
            self.0 = root.join(&self.0);
        }
    }

    /// Whether this is `-`, or another name for standard output.
    pub fn is_stdout(&self) -> bool {
        matches!(self.target(), Ok(Target::Stdout))
    }

    /// Writes what `content` does. A file is replaced whole or not at all.
    pub fn write(
        &self,
        content: impl FnOnce(&mut Buffer) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        self.target()?.write(content).map_err(|cause| self.failed(cause))
    }

    /// Whether it is a file that starts as one of our reports does.
    pub fn holds_report(&self) -> bool {
        let Ok(Target::File(path)) = self.target() else { return false };
        let mut start = Vec::new();
        let _ = File::open(path).and_then(|file| file.take(512).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start);
        let marks: &[&str] = if start.starts_with('{') {
            &["\"format\"", "\"complete\""]
        } else {
            &["<testsuites name=\"ur-conform\"", "<title>ur-conform"]
        };
        marks.iter().any(|mark| start.contains(mark))
    }

    /// Asks for the permissions that [`write`](Self::write) will need, and changes nothing.
    pub(super) fn try_out(&self) -> Result<(), OutputError> {
        let tried = match self.target()? {
            Target::Stdout => Ok(()),
            // Opening a pipe would wait for its reader, and closing it would end the reader.
            Target::Stream(path) => path.metadata().map(drop),
            Target::File(path) if path.exists() => {
                File::options().write(true).open(&path).and_then(|_| make_beside(&path))
            }
            Target::File(path) => make_beside(&path),
        };
        tried.map_err(|cause| self.failed(cause))
    }

    pub(super) fn target(&self) -> Result<Target, OutputError> {
        if *self == Self::stdout() {
            return Ok(Target::Stdout);
        }
        Target::of(&self.0).map_err(|cause| self.failed(cause))
    }

    fn failed(&self, cause: io::Error) -> OutputError {
        OutputError::Write { destination: self.clone(), cause }
    }
}

fn make_beside(path: &Path) -> io::Result<()> {
    tempfile::tempfile_in(path.parent().unwrap_or(path)).map(drop)
}

impl From<OsString> for Destination {
    fn from(name: OsString) -> Self {
        Self(name.into())
    }
}

impl std::fmt::Display for Destination {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if *self == Self::stdout() {
            return f.write_str("standard output");
        }
        f.write_str(&printable(&self.0.to_string_lossy()))
    }
}
