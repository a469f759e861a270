//! `--spec`: a built-in release, or a vendor's header.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use ur_conform_expectations::{HeaderError, Release, Table};

/// Where a size table comes from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Spec {
    Builtin(Release),
    Header(PathBuf),
}

/// A release that no table is built in for.
#[derive(Debug, thiserror::Error)]
#[error(
        "no table is built in for release `{}`; give that release's ur_api.h instead\n  built in: {}",
        .0.escape_debug(),
        Release::ALL.iter().map(Release::to_string).collect::<Vec<_>>().join(", ")
    )]
pub(crate) struct UnknownRelease(String);

impl Spec {
    /// Reads what the user typed. A relative path starts at `root`.
    pub fn parse(typed: &str, root: &Path) -> Result<Self, UnknownRelease> {
        if let Some(release) = Release::parse(typed) {
            return Ok(Self::Builtin(release));
        }
        let path = root.join(typed);
        if typed.trim().chars().all(|c| c.is_ascii_digit() || c == '.') && !path.is_file() {
            return Err(UnknownRelease(typed.into()));
        }
        Ok(Self::Header(path))
    }

    pub fn table(&self) -> Result<Arc<Table>, HeaderError> {
        match self {
            Self::Builtin(release) => Ok(Table::builtin(*release)),
            Self::Header(path) => Table::from_header(path),
        }
    }
}
