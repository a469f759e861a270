//! Reading the files that exemptions come from.

mod field;
mod keys;
mod pieces;
mod problem;

pub(crate) use keys::BLAMES;
#[cfg(test)]
pub(super) use keys::KEYS;
pub(crate) use problem::LoadError;
pub(super) use problem::{Lines, Mistake, is_invisible};

use super::entry::Entry;
use crate::text::printable;
use crate::vocabulary::Vocabulary;
use std::path::PathBuf;
use ur_conform_expectations::text;

/// How the built-in file is cited.
pub(super) const BUILTIN: &str = "builtin";

/// Room for some 200,000 entries.
const LIMIT_MIB: u64 = 32;

/// Where exemptions come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// This project's own file, built in.
    Builtin,
    /// A file, and the name by which messages and reports cite it.
    File { path: PathBuf, shown: String },
}

/// A valid file of exemptions.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(super) name: String,
    /// Its text, less any byte order mark.
    pub(super) text: String,
    /// It was UTF-8 with a byte order mark, which an edit keeps.
    pub(super) marked: bool,
    pub(super) entries: Vec<Entry>,
}

impl Source {
    /// Reads and validates it.
    pub fn read(&self, vocabulary: &Vocabulary) -> Result<Document, LoadError> {
        match self {
            Self::Builtin => {
                Document::parse(BUILTIN, include_bytes!("../builtin.toml"), vocabulary)
            }
            Self::File { path, shown } => {
                let bytes =
                    text::load(path, LIMIT_MIB).map_err(|cause| unreadable(shown, cause))?;
                Document::parse(shown, &bytes, vocabulary)
            }
        }
    }
}

fn unreadable(file: &str, cause: text::ReadError) -> LoadError {
    LoadError(format!("{}: {cause}", printable(file)))
}

impl Document {
    /// The file that would be cited as `name`, if it held `bytes`.
    pub fn parse(name: &str, bytes: &[u8], vocabulary: &Vocabulary) -> Result<Self, LoadError> {
        let text = text::decode(bytes).map_err(|cause| unreadable(name, cause))?.into_owned();
        let entries = pieces::parse(&Lines::new(name, &text), vocabulary)?;
        let marked = bytes.starts_with("\u{feff}".as_bytes());
        Ok(Self { name: name.to_owned(), text, marked, entries })
    }

    /// How many entries it has.
    pub fn count(&self) -> usize {
        self.entries.len()
    }
}
