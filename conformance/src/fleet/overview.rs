//! Merged runs, for the terminal.

use super::outliers::{self, Outlier};
use crate::report::describe::{self, Tally};
use crate::report::untested::{self, Untested};
use crate::report::{Matrix, terminal};
use crate::text::{clipped, counted, printable, some_of};
use std::fmt;

/// The files hold them all.
const MOST_COLUMNS: usize = 50;

/// The causes, each column's totals, and then what stands out.
pub(crate) struct Overview<'a> {
    pub matrix: &'a Matrix<'a>,
    pub outliers: &'a [Outlier],
}

impl fmt::Display for Overview<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { matrix, outliers } = *self;
        out.write_str(&terminal::causes(matrix, false))?;
        let devices = &matrix.report.devices;
        let members = devices.iter().map(|device| device.members.len()).sum();
        let (members, columns) = (counted(members, "device"), counted(devices.len(), "column"));
        writeln!(out, "{}: {members}, folded into {columns}", printable(&matrix.report.host))?;
        if let Some(line) = describe::left_out(&matrix.report) {
            writeln!(out, "{}", printable(&line))?;
        }
        if let Some(line) = untested::headline(matrix) {
            writeln!(out, "{line}")?;
        }

        let tallied = matrix.columns.iter().map(|column| (column, Tally::of(matrix.tests(column))));
        let mut shown: Vec<_> = tallied
            .filter(|(column, tally)| column.device.is_some() || tally.failing() > 0)
            .collect();
        shown.sort_by_key(|(_, tally)| tally.failing() == 0);
        for (column, tally) in shown.iter().take(MOST_COLUMNS) {
            let what = matrix.device(column).map_or("the library".to_owned(), |device| {
                format!("{} x {}", device.members.len(), describe::device(device))
            });
            let totals: Vec<_> = tally
                .present()
                .map(|(v, count)| format!("{count} {}", describe::verdict(v)))
                .collect();
            writeln!(out, "\n{}  {}", printable(&column.id), printable(&what))?;
            writeln!(out, "  on {}", printable(&some_of(&matrix.hosts(column), 4)))?;
            if let Some(settings) = matrix.distinctive_settings(column) {
                writeln!(out, "  with {}", printable(&clipped(&settings)))?;
            }
            writeln!(out, "  {}", totals.join(", "))?;
            for line in terminal::untested_lines(&Untested::of(matrix, column)) {
                writeln!(out, "{line}")?;
            }
        }
        if shown.len() > MOST_COLUMNS {
            writeln!(out, "\nand {} more columns", shown.len() - MOST_COLUMNS)?;
        }
        for lost in matrix.report.lost.iter().take(MOST_COLUMNS) {
            writeln!(out, "LOST {}", printable(lost))?;
        }
        outliers::write(matrix, outliers, out)
    }
}
