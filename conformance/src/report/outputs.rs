//! The report files that a command was asked for.

use super::{Destination, Matrix, OutputError, html, json, junit};
use crate::file::{Buffer, Target};
use clap::ValueHint::FilePath;
use std::io;
use std::path::{Path, PathBuf};

/// The flags that ask for report files.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct Outputs {
    /// Write the JSON report to FILE; `-` is standard output
    #[arg(long, value_name = "FILE", env = "UR_CONFORM_JSON", value_hint = FilePath)]
    pub json: Option<Destination>,
    /// Write JUnit XML to FILE; `-` is standard output
    #[arg(long, value_name = "FILE", env = "UR_CONFORM_JUNIT", value_hint = FilePath)]
    pub junit: Option<Destination>,
    /// Write a self-contained HTML page to FILE; `-` is standard output
    #[arg(long, value_name = "FILE", env = "UR_CONFORM_HTML", value_hint = FilePath)]
    pub html: Option<Destination>,
}

type Writer = fn(&Matrix, &mut Buffer) -> io::Result<()>;

impl Outputs {
    /// Takes relative paths from `root`.
    pub fn rebase(&mut self, root: &Path) {
        for destination in [&mut self.json, &mut self.junit, &mut self.html].into_iter().flatten() {
            destination.rebase(root);
        }
    }

    /// Whether a report goes to standard output, which must then hold nothing else.
    pub fn uses_stdout(&self) -> bool {
        self.wanted().any(|(_, destination, _)| destination.is_stdout())
    }

    /// Refuses, before any time is spent on a run, what could not be written after it, and what
    /// would replace one of the `inputs`.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<(), OutputError> {
        self.check_with_log(inputs, None)
    }

    /// The same, for a run that also writes the drivers' output to `log`.
    pub fn check_with_log(
        &self,
        inputs: &[PathBuf],
        log: Option<&Path>,
    ) -> Result<(), OutputError> {
        let log = log.map(|path| Destination::from(path.as_os_str().to_owned()));
        let reports = self.wanted().map(|(flag, destination, _)| (flag, destination));
        let inputs: Vec<Target> =
            inputs.iter().filter_map(|input| Target::of(input).ok()).collect();
        let mut taken: Vec<(&str, Target)> = Vec::new();
        for (flag, destination) in reports.chain(log.iter().map(|log| ("driver-log", log))) {
            let target = destination.target()?;
            if let Some((other, _)) = taken.iter().find(|(_, other)| *other == target) {
                return Err(OutputError::Shared(other, flag, destination.clone()));
            }
            if matches!(target, Target::File(_)) && inputs.contains(&target) {
                return Err(OutputError::Input(flag, destination.clone()));
            }
            destination.try_out()?;
            if !matches!(target, Target::Stream(_)) {
                taken.push((flag, target));
            }
        }
        Ok(())
    }

    /// Writes every report that can be written, and returns the first failure.
    pub fn write(&self, matrix: &Matrix) -> Result<(), OutputError> {
        let mut outcome = Ok(());
        for (_, destination, writer) in self.wanted() {
            outcome = outcome.and(destination.write(|out| writer(matrix, out)));
        }
        outcome
    }

    fn wanted(&self) -> impl Iterator<Item = (&'static str, &Destination, Writer)> {
        let all: [(_, _, Writer); 3] = [
            ("json", &self.json, |matrix, out| json::write(matrix, out)),
            ("junit", &self.junit, |matrix, out| junit::write(matrix, out)),
            ("html", &self.html, |matrix, out| html::write(matrix, out)),
        ];
        all.into_iter().filter_map(|(flag, wanted, writer)| Some((flag, wanted.as_ref()?, writer)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;
    use std::ffi::OsString;

    fn outputs(json: &str, html: &str) -> Outputs {
        let [json, html] = [json, html].map(|name| Some(OsString::from(name).into()));
        Outputs { json, junit: None, html }
    }

    #[rstest]
    #[case("-", "-", "--json and --html would both be written to standard output")]
    #[case("-", "/dev/stdout", "--json and --html would both be written to /dev/stdout")]
    #[case("out", "./out", "--json and --html would both be written to ./out")]
    #[case("-", "absent/out", "cannot write absent/out: the folder absent does not exist")]
    fn what_cannot_be_written_is_refused(
        #[case] json: &str,
        #[case] html: &str,
        #[case] why: &str,
    ) {
        assert_eq!(outputs(json, html).check(&[]).unwrap_err().to_string(), why);
    }

    #[test]
    fn a_failed_report_does_not_cost_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let mut outputs = outputs("absent/out", "page");
        outputs.rebase(folder.path());
        assert!(outputs.write(&Matrix::of(&Default::default())).is_err());
        assert!(folder.path().join("page").exists());
    }
}
