//! The report for a terminal. It holds colours, which `console` drops where they are not wanted.

mod blocks;
mod listing;

pub(crate) use blocks::{causes, headings};
pub(crate) use listing::{everything, explanation};

use super::Matrix;
use super::describe::{self, Tally};
use crate::model::{Report, Verdict};
use crate::text::{BOLD, GREEN, RED, printable, shell_word};
use std::fmt::Write;

const MOST_LOSSES: usize = 40;

/// The counts of each device and of the run, and what to do about its failures.
pub(crate) fn summary(report: &Report, json: Option<&str>) -> String {
    let (matrix, total) = (Matrix::of(report), Tally::of(&report.tests));
    let mut text = String::new();
    for (label, values) in super::provenance::brief_rows(report) {
        let _ = writeln!(text, "{label:<8} {}", printable(&values));
    }
    let devices =
        report.devices.iter().zip(&matrix.columns).filter(|(_, column)| !column.cells.is_empty());
    let devices = devices.map(|(device, column)| {
        let about = format!("{}, UR {}", describe::device(device), device.spec);
        (&device.id, (&device.parent, about, Tally::of(matrix.tests(column))))
    });
    // A processor may have dozens of sub-devices, all alike.
    for alike in
        Vec::from_iter(devices).chunk_by(|(_, one), (_, next)| one.0.is_some() && one == next)
    {
        let (first, (_, about, tally)) = &alike[0];
        let (ids, each) = match alike {
            [_, .., (last, _)] => (format!("{first} to {last}"), "each "),
            _ => (first.to_string(), ""),
        };
        let _ = writeln!(text, "{BOLD}{}{BOLD:#}   {}", printable(&ids), printable(about));
        let _ = writeln!(text, "  {each}{}", counts(*tally));
    }
    text += &notes(report);
    text += &losses(report);
    let (style, result) = if !report.complete {
        (RED, "INCOMPLETE")
    } else if report.fails() || !report.errors.is_empty() {
        (RED, "FAILED")
    } else {
        (GREEN, "ok")
    };
    let gap = if text.is_empty() { "" } else { "\n" };
    let _ = writeln!(text, "{gap}{style}{result}{style:#}: {}", counts(total));
    text.extend(describe::left_out(report).map(|line| format!("{}\n", printable(&line))));

    let from = shell_word(json.unwrap_or("run.json"));
    let first = if json.is_some() { "" } else { ", run again with --json run.json, and then" };
    if total.get(Verdict::Fail) > 0 {
        let _ = writeln!(
            text,
            "To file these as known failures{first}:\n  ur-conform known-failures add --from {from} --reason 'why they fail'"
        );
    }
    if total.get(Verdict::UnexpectedPass) > 0 {
        let _ = writeln!(
            text,
            "To remove the entries of what is fixed{first}:\n  ur-conform known-failures prune --from {from}"
        );
    }
    text
}

/// What `list` and `info` say beside their output.
pub(crate) fn remarks(report: &Report) -> String {
    causes(&Matrix::of(report), false) + &notes(report) + &errors(report)
}

/// One line for each thing that changes no verdict.
fn notes(report: &Report) -> String {
    report.notes.iter().map(|note| format!("note: {}\n", printable(note))).collect()
}

/// What the baseline had and the run lacks.
fn losses(report: &Report) -> String {
    let line = |lost: &String| format!("{RED}LOST{RED:#} {}\n", printable(lost));
    let mut text: String = report.lost.iter().take(MOST_LOSSES).map(line).collect();
    if let Some(more @ 1..) = report.lost.len().checked_sub(MOST_LOSSES) {
        let _ = writeln!(text, "and {more} more losses; --json has them all");
    }
    text
}

/// What made the run exit 3.
pub(crate) fn errors(report: &Report) -> String {
    report.errors.iter().map(|message| error(&printable(message))).collect()
}

/// `message`, which may have several lines, as an error.
pub(crate) fn error(message: &str) -> String {
    let lines: Vec<_> = message.lines().map(printable).collect();
    format!("{RED}error{RED:#}: {}\n", lines.join("\n"))
}

fn counts(tally: Tally) -> String {
    let mut text =
        format!("{} passed, {} failed", tally.get(Verdict::Pass), tally.get(Verdict::Fail));
    let rest = [
        (Verdict::UnexpectedPass, "passed unexpectedly"),
        (Verdict::KnownFailure, "known to fail"),
        (Verdict::Unsupported, "unsupported"),
        (Verdict::Blocked, "blocked"),
    ];
    for (verdict, what) in rest.into_iter().filter(|(verdict, _)| tally.get(*verdict) > 0) {
        let _ = write!(text, ", {} {what}", tally.get(verdict));
    }
    if tally.warned > 0 {
        let _ = write!(text, "; {} with warnings", tally.warned);
    }
    text
}
