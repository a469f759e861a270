//! The files that exemptions come from.

use super::entry::Entry;
use super::parse::parse;
use super::problem::{Lines, LoadError};
use crate::file::Text;
use crate::vocabulary::Vocabulary;
use std::path::PathBuf;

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
    pub(super) content: Text,
    pub(super) entries: Vec<Entry>,
}

impl Source {
    /// Reads and validates it.
    pub fn read(&self, vocabulary: &Vocabulary) -> Result<Document, LoadError> {
        match self {
            Self::Builtin => {
                let text = include_str!("builtin.toml").to_owned();
                Document::parse(BUILTIN, Text { text, ..Text::default() }, vocabulary)
            }
            Self::File { path, shown } => {
                let content = Text::read(path, LIMIT_MIB)
                    .map_err(|cause| LoadError::Unreadable { file: shown.clone(), cause })?;
                Document::parse(shown, content, vocabulary)
            }
        }
    }
}

impl Document {
    /// The file that would be cited as `name`, if it held `content`.
    pub fn parse(name: &str, content: Text, vocabulary: &Vocabulary) -> Result<Self, LoadError> {
        let entries = parse(&Lines::new(name, &content.text), vocabulary)?;
        Ok(Self { name: name.to_owned(), content, entries })
    }

    /// A file that does not exist yet.
    pub fn empty(name: &str) -> Self {
        Self { name: name.to_owned(), content: Text::default(), entries: Vec::new() }
    }

    /// How many entries it has.
    pub fn count(&self) -> usize {
        self.entries.len()
    }
}
