//! Opening a JSON report.

use crate::model::{FORMAT, Report, Verdict};
use crate::text::printable;
use serde::Deserialize;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use ur_conform_expectations::Check;
use ur_conform_expectations::text::{self, ReadError};

/// Room for a few thousand devices.
const LIMIT_MIB: u64 = 512;

/// Why a file gives no report.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", printable(&.path.to_string_lossy()), printable(&.cause.to_string()))]
pub(crate) struct OpenError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("is empty; the run may have been killed before it wrote its report")]
    Empty,
    #[error("is cut short at line {0}")]
    CutShort(usize),
    #[error("is damaged, or is not a report of ur-conform: {0}")]
    Damaged(String),
    #[error("has format {0}, which is newer than format {FORMAT}; upgrade ur-conform")]
    Newer(u64),
}

impl Report {
    /// Reads the report in `path`. Fields that this build does not know are passed over.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let read = || parse(&text::decode(&text::load(path, LIMIT_MIB)?)?);
        read().map_err(|cause| OpenError { path: path.to_owned(), cause })
    }

    /// A warning for each way in which the run that wrote `path` fell short.
    pub fn caveats(&self, path: &Path) -> String {
        let incomplete = (!self.complete).then_some("the run is incomplete");
        let caveats = incomplete.into_iter().chain(self.errors.iter().map(String::as_str));
        let path = path.to_string_lossy();
        caveats.map(|why| format!("warning: {}: {}\n", printable(&path), printable(why))).collect()
    }

    /// For a report that does not say which checks ran, takes those that its verdicts imply.
    pub fn assume_checked(&mut self) {
        if self.tests.iter().any(|test| !test.checked.is_empty()) {
            return;
        }
        for test in &mut self.tests {
            let sound = test.findings.iter().all(|finding| !finding.fails(false));
            test.checked = match test.verdict {
                Verdict::UnexpectedPass if sound => Check::ALL.to_vec(),
                Verdict::Pass => {
                    Check::ALL.iter().copied().filter(|&c| c != Check::Native).collect()
                }
                Verdict::Unsupported => vec![Check::Supported, Check::Read],
                _ => test.findings.iter().map(|finding| finding.check).collect(),
            };
        }
    }
}

fn parse(text: &str) -> Result<Report, Cause> {
    let report: Report = serde_json::from_str(text).map_err(|error| diagnose(text, &error))?;
    match report.format {
        0 => return Err(Cause::Damaged("there is no format 0".to_owned())),
        1..=FORMAT => {}
        newer => return Err(Cause::Newer(newer.into())),
    }
    let mut devices = HashSet::new();
    if let Some(twice) = report.devices.iter().find(|device| !devices.insert(&device.id)) {
        return Err(Cause::Damaged(format!("it lists the device {} twice", twice.id)));
    }
    let mut used = report.tests.iter().filter_map(|test| test.device.as_ref());
    if let Some(stray) = used.find(|device| !devices.contains(device)) {
        return Err(Cause::Damaged(format!("it has tests of {stray}, but no such device")));
    }
    Ok(report)
}

fn diagnose(text: &str, error: &serde_json::Error) -> Cause {
    #[derive(Deserialize)]
    struct Head {
        format: u64,
    }
    match serde_json::from_str(text) {
        Ok(Head { format }) if format > FORMAT.into() => Cause::Newer(format),
        _ if text.trim().is_empty() => Cause::Empty,
        _ if error.is_eof() => Cause::CutShort(error.line()),
        _ => {
            // The message repeats a bad value in full, and ends with its place.
            let message = error.to_string();
            let what = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
            let what: String = what.chars().take(300).collect();
            Cause::Damaged(format!("line {}, column {}: {what}", error.line(), error.column()))
        }
    }
}
