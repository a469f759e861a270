//! `ur-conform known-failures lint`

use super::files::Names;
use crate::cli::console;
use crate::cli::setup::sources;
use crate::error::Failure;
use crate::exit::Exit;
use crate::known_failures::Document;
use crate::known_failures::lint::{MOST_COMPARED, Policy, lint};
use crate::text::counted;
use crate::vocabulary::DEFAULT_FILE;
use clap::ValueHint::FilePath;
use std::path::Path;

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(after_help = "Exits 1 if it finds anything, and 2 if a file is not valid.")]
pub(super) struct Args {
    /// Files of exemptions that are used together, or `builtin`
    #[arg(value_name = "FILE", env = "UR_CONFORM_KNOWN_FAILURES", default_value = DEFAULT_FILE, value_hint = FilePath)]
    files: Vec<String>,
    /// Find the entries that have no ticket, too
    #[arg(long)]
    require_ticket: bool,
    #[command(flatten)]
    names: Names,
}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        let vocabulary = self.names.vocabulary(&[])?;
        let sources = sources(&self.files, Path::new(""));
        let documents = sources.iter().map(|source| source.read(&vocabulary));
        let documents: Vec<_> = documents.collect::<Result<_, _>>()?;
        let (problems, thorough) = lint(&documents, Policy::now(self.require_ticket));

        let mut listed: String = problems.iter().map(|problem| format!("{problem}\n")).collect();
        if !thorough {
            listed += &format!(
                "note: some entries were compared with only the last {MOST_COMPARED} of their like\n"
            );
        }
        let exemptions = counted(documents.iter().map(Document::count).sum(), "exemption");
        console::print(&format!(
            "{listed}{} in {exemptions}.\n",
            counted(problems.len(), "problem")
        ))?;
        Ok(if problems.is_empty() { Exit::Success } else { Exit::Failure })
    }
}
