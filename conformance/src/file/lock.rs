//! Taking turns to change a file.

use rustix::fs::{FlockOperation, flock};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The sole right to read, change and replace a file, until it is dropped.
#[derive(Debug)]
pub(crate) struct Lock {
    file: File,
    path: PathBuf,
    /// The file was made, empty, only to be locked.
    made: bool,
}

impl Lock {
    /// Waits for the ordinary file at `path`, and makes it if it is absent.
    pub fn wait(path: &Path) -> io::Result<Self> {
        loop {
            // A network file system locks only a file that is open for writing.
            let (opened, made) = match File::options().write(true).open(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => (File::create_new(path), true),
                opened => (opened, false),
            };
            let lock = match opened {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                opened => Self { file: opened?, path: path.to_owned(), made },
            };
            flock(&lock.file, FlockOperation::LockExclusive)?;
            // Whoever held it before may have put a new file in its place.
            if lock.is_current() {
                return Ok(lock);
            }
        }
    }

    fn is_current(&self) -> bool {
        let inode = |found: io::Result<fs::Metadata>| found.ok().map(|found| found.ino());
        inode(self.file.metadata()) == inode(self.path.metadata())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.made && self.is_current() {
            // An empty file that stays behind does no harm.
            let _ = fs::remove_file(&self.path);
        }
    }
}
