//! `ur-conform known-failures add`

use super::files::{self, Error, Files};
use crate::cli::console;
use crate::error::Failure;
use crate::exit::Exit;
use crate::known_failures::editor::{Remarks, add};
use crate::known_failures::{BLAMES, Document, Source};
use crate::model::{Report, Test};
use crate::plan::selection::Selectors;
use crate::report::terminal;
use crate::text::shell_word;
use crate::vocabulary::DEFAULT_FILE;
use clap::ValueHint::FilePath;
use std::ffi::OsString;
use std::path::PathBuf;
use toml::value::{Date, Datetime};

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// The JSON report of the failed run; may repeat
    #[arg(long, value_name = "REPORT", required = true, value_hint = FilePath)]
    from: Vec<PathBuf>,
    /// Why these tests fail
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: OsString,
    /// Where the fix is tracked
    #[arg(long, value_name = "URL")]
    ticket: Option<String>,
    /// Whose fault it is
    #[arg(long, value_name = "WHO", value_parser = BLAMES.to_vec(), ignore_case = true)]
    blame: Option<String>,
    /// The last day on which `lint` accepts the entries, as 2027-06-30
    #[arg(long, value_name = "DATE", value_parser = date)]
    expires: Option<Date>,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    selectors: Selectors,
}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        let remarks = Remarks {
            reason: self.reason.to_string_lossy().trim().to_owned(),
            ticket: self.ticket.filter(|ticket| !ticket.trim().is_empty()),
            blame: self.blame.map(|blame| blame.to_lowercase()),
            expires: self.expires,
        };
        if remarks.reason.is_empty() {
            return Err(Error::NoReason.into());
        }
        let reports = files::open(&self.from)?;
        let vocabulary = self.files.names.vocabulary(&reports)?;
        let selection = self.selectors.resolve(&vocabulary)?;
        let wanted = |test: &Test, report: &Report| selection.has_test(test, report);
        if !reports.iter().any(|report| report.tests.iter().any(|test| wanted(test, report))) {
            console::eprint(&terminal::error("no test of the report is selected"))?;
            return Ok(Exit::Missing);
        }

        let mut others = self.files.sources(&reports);
        let last = others.iter().rposition(|source| *source != Source::Builtin);
        let Some(ref source @ Source::File { ref path, ref shown }) =
            last.map(|at| others.remove(at))
        else {
            return Err(Error::NoFile.into());
        };
        let _lock = self.files.lock(std::slice::from_ref(source))?;
        let target = if path.try_exists().unwrap_or(true) {
            source.read(&vocabulary)?
        } else {
            Document::parse(shown, b"", &vocabulary)?
        };
        let others = others.iter().map(|other| other.read(&vocabulary));
        let others: Vec<_> = others.collect::<Result<_, _>>()?;

        let mut edit = add(&target, &others, &reports, &wanted, &remarks, &vocabulary)?;
        let read = &reports[0].selection.known_failures;
        if !edit.is_empty() && !read.contains(shown) && (shown != DEFAULT_FILE || !read.is_empty())
        {
            let flag = format!("--known-failures {}", shell_word(shown));
            edit.notes
                .push(format!("the run did not read this file; give the next one {flag} too"));
        }
        let entries = |count| if count == 1 { "entry" } else { "entries" };
        let heading = match (edit.done.len() - edit.updated, edit.updated) {
            (0, 0) => format!("Nothing to add to {shown}: every selected failure is listed."),
            (new, 0) => format!("{new} new {} in {shown}:", entries(new)),
            (0, old) => format!("{old} {} updated in {shown}:", entries(old)),
            (new, old) => format!("{new} new {} in {shown}, and {old} updated:", entries(new)),
        };
        self.files.conclude(&edit, path, &heading)?;
        Ok(Exit::Success)
    }
}

fn date(typed: &str) -> Result<Date, &'static str> {
    let moment = typed.trim().parse::<Datetime>().ok();
    moment.and_then(|moment| moment.date).ok_or("expected a date such as 2027-06-30")
}
