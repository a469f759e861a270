//! The report for a terminal. It holds colours, which `console` drops where they are not wanted.

mod blocks;
mod devices;
mod listing;

pub(crate) use blocks::{causes, headings};
pub(crate) use devices::untested_lines;
pub(crate) use listing::{everything, explanation};

use super::describe::{self, Tally};
use super::{Matrix, untested};
use crate::model::{Report, Verdict};
use crate::text::{GREEN, RED, YELLOW, printable, shell_word};
use std::fmt::Write;

const MOST_LOSSES: usize = 40;
/// A green run takes at most 45 lines. Two of them are left for its progress.
const MOST_LINES: usize = 43;
/// What the devices keep, however many notes there are.
const FEWEST_DEVICE_LINES: usize = 20;

/// The causes of a run, and then its summary.
pub(crate) fn result(matrix: &Matrix<'_>, verbose: bool, json: Option<&str>) -> String {
    let brief = causes(matrix, false);
    let summary = summary(matrix, &brief, json);
    (if verbose { causes(matrix, true) } else { brief }) + &summary
}

/// The counts of each device and of the run, and what to do about its failures. It follows `causes`.
fn summary(matrix: &Matrix<'_>, causes: &str, json: Option<&str>) -> String {
    let report = &*matrix.report;
    let mut text = String::new();
    for (label, values) in super::provenance::brief_rows(report) {
        let _ = writeln!(text, "{label:<8} {}", printable(&values));
    }
    let ending = ending(matrix, Tally::of(&report.tests), json);
    // A red run is as long as its causes make it, and only its summary is held to the limit.
    let is_green = !report.fails() && describe::troubles(report).is_empty();
    let warnings = if is_green { causes } else { "" };
    let taken: usize = [warnings, &text, &ending].map(|part| part.lines().count()).iter().sum();
    let room = MOST_LINES.saturating_sub(taken + 1);
    let needed = FEWEST_DEVICE_LINES.min(2 * report.devices.len());
    let notes = notes(report, room.saturating_sub(needed));
    text += &devices::devices(matrix, room.saturating_sub(notes.lines().count()));
    text += &notes;
    text += &losses(report);
    let gap = if text.is_empty() { "" } else { "\n" };
    text + gap + &ending
}

/// The result of the run, what it leaves open, and what to do about its failures.
fn ending(matrix: &Matrix<'_>, total: Tally, json: Option<&str>) -> String {
    let report = &matrix.report;
    let (style, result) = if !report.complete {
        (RED, "INCOMPLETE")
    } else if report.fails() || !report.errors.is_empty() {
        (RED, "FAILED")
    } else {
        (GREEN, "ok")
    };
    let mut text = format!("{style}{result}{style:#}: {}\n", counts(total));
    text.extend(describe::left_out(report).map(|line| format!("{}\n", printable(&line))));
    text.extend(untested::headline(matrix).map(|line| format!("{YELLOW}{line}{YELLOW:#}\n")));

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
    causes(&Matrix::of(report), false) + &notes(report, usize::MAX) + &errors(report)
}

/// One line for each thing that changes no verdict, in `room` lines or fewer.
fn notes(report: &Report, room: usize) -> String {
    let all = report.notes.len();
    let shown = if all > room.max(1) { room.saturating_sub(1) } else { all };
    let line = |note: &String| format!("note: {}\n", printable(note));
    let mut text: String = report.notes[..shown].iter().map(line).collect();
    if shown < all {
        let _ = writeln!(text, "and {} more notes; --json has them all", all - shown);
    }
    text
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
