//! `--driver-log`: all that drivers print, each piece under the id of its test.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The file is written as the run goes, so that it survives a run that does not.
pub(crate) struct DriverLog {
    path: PathBuf,
    file: File,
    failure: OnceLock<io::Error>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {}", .0.display(), .1)]
pub(crate) struct LogError(PathBuf, String);

impl DriverLog {
    /// Opens `path`, and empties it unless other processes have a `shared` use of it.
    pub fn open(path: &Path, shared: bool) -> Result<Self, LogError> {
        let open = || {
            if !shared {
                File::create(path)?;
            }
            File::options().append(true).create(true).open(path)
        };
        let file = open().map_err(|error| LogError(path.into(), error.to_string()))?;
        Ok(Self { path: path.into(), file, failure: OnceLock::new() })
    }

    pub(super) fn add(&self, test: &str, printed: &[u8]) {
        let end: &[u8] = if printed.ends_with(b"\n") { b"" } else { b"\n" };
        // One write, so that the pieces of libraries that run side by side do not mix.
        let piece = [format!("==== {test}\n").as_bytes(), printed, end].concat();
        if let Err(error) = (&self.file).write_all(&piece) {
            self.failure.get_or_init(|| error);
        }
    }

    /// Fails if any piece could not be written.
    pub fn check(&self) -> Result<(), LogError> {
        self.failure
            .get()
            .map_or(Ok(()), |error| Err(LogError(self.path.clone(), error.to_string())))
    }
}
