//! `ur-conform known-failures prune`

use super::files::{self, Error, Files};
use crate::error::Failure;
use crate::exit::Exit;
use crate::known_failures::Source;
use crate::known_failures::editor::prune;
use clap::ValueHint::FilePath;
use std::path::PathBuf;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// The JSON reports of all the machines and drivers that the entries are for
    #[arg(long, value_name = "REPORT", required = true, num_args = 1.., value_hint = FilePath)]
    from: Vec<PathBuf>,
    /// Let runs that left devices out prove an entry fixed: together they had all that it is for
    #[arg(long)]
    trust_narrowed_runs: bool,
    #[command(flatten)]
    files: Files,
}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        let reports = files::open(&self.from)?;
        let vocabulary = self.files.names.vocabulary(&reports)?;
        let sources = self.files.sources(&reports);
        // A lock would make an absent file, which is to be an error.
        let absent =
            |source: &Source| matches!(source, Source::File { path, .. } if !path.exists());
        let _locks = self.files.lock(if sources.iter().any(absent) { &[] } else { &sources })?;
        // Every file is read before any is written, so that a bad one leaves all as they were.
        let mut edits = Vec::new();
        for source in sources {
            if let Source::File { path, shown } = &source {
                let document = source.read(&vocabulary)?;
                let edit = prune(&document, &reports, self.trust_narrowed_runs, &vocabulary)?;
                let heading = if edit.is_empty() {
                    format!("Nothing in {shown} is proved fixed.")
                } else {
                    format!("Fixed, and no longer in {shown}:")
                };
                edits.push((edit, path.clone(), heading));
            }
        }
        if edits.is_empty() {
            return Err(Error::NoFile.into());
        }
        for (edit, path, heading) in edits {
            self.files.conclude(&edit, &path, &heading)?;
        }
        Ok(Exit::Success)
    }
}
