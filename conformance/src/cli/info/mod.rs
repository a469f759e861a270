//! `ur-conform info`

mod features;
mod sheet;
mod text;
mod units;

use super::review::check_filters;
use crate::cli::console;
use crate::cli::setup::SetupArgs;
use crate::error::Failure;
use crate::exit::Exit;
use crate::plan::Depth;
use crate::report::{Destination, Outputs, json, terminal};
use crate::run;
use crate::worker::Library;
use serde::Serialize;
use sheet::Sheet;
use std::io::Write;
use std::path::Path;
use ur_conform_expectations::names;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    setup: SetupArgs,
    /// Write JSON instead, to FILE or else to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", value_hint = clap::ValueHint::FilePath, help_heading = "Output")]
    json: Option<Destination>,
}

/// What `--json` writes. Fields may be added; none is renamed or removed.
#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    version: &'a str,
    host: &'a str,
    complete: bool,
    errors: &'a [String],
    notes: &'a [String],
    devices: &'a [Sheet],
}

impl Args {
    pub fn run(mut self, libraries: &[Library]) -> Result<Exit, Failure> {
        Outputs { json: self.json.clone(), ..Outputs::default() }
            .check(&self.setup.inputs(Path::new("")))?;
        let asked = self.setup.selectors.recorded();
        // Looking at a device should make no queue or kernel on it, unless those are asked for.
        let names_object =
            |filter: &String| names::canonical(filter).contains("_INFO") || filter.contains("::");
        if asked.families.is_empty() && !asked.filters.iter().any(names_object) {
            self.setup.selectors.families = vec!["device".into(), "platform".into()];
        }
        let whole = asked.filters.is_empty()
            && self.setup.selectors.families.iter().any(|family| names::fold(family) == "device");

        let setup = self.setup.resolve(libraries, Path::new(""))?;
        let run::Run { mut report, answers, .. } = run::run(&setup, Depth::Answers)?;
        let mut sheets = Vec::from_iter(answers.iter().map(|device| Sheet::of(device, whole)));
        sheets.retain(|sheet| !sheet.properties.is_empty());
        check_filters(&mut report, &setup, &asked.filters, setup.recorded.exact);
        // A query's faults are marked on its line, and are for `run` to fail.
        report.tests.retain(|test| test.query.is_none());

        if let Some(destination) = &self.json {
            let document = Document {
                format: 1,
                version: &report.version,
                host: &report.host,
                complete: report.complete,
                errors: &report.errors,
                notes: &report.notes,
                devices: &sheets,
            };
            let text = serde_json::to_string_pretty(&document)?;
            destination.write(|out| writeln!(out, "{}", json::escaped(&text)))?;
        } else {
            console::print(&Vec::from_iter(sheets.iter().map(text::page)).join("\n"))?;
        }
        console::eprint(&terminal::remarks(&report))?;
        Ok(run::exit(&report))
    }
}
