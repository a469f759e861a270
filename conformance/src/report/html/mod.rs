//! One self-contained page. All its text is in the markup; the script only filters and shows it.

mod cell;
mod grid;
mod totals;

use super::Matrix;
use super::causes::{self, Cause};
use super::describe::{self, Tally};
use crate::model::Verdict;
use crate::text::{counted, printable};
use grid::Grid;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use ur_conform_expectations::Check;

/// Nothing is fetched, whatever a driver's text may hold.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'";

pub(super) fn write(matrix: &Matrix, out: &mut dyn Write) -> io::Result<()> {
    let report = &matrix.report;
    let troubles = describe::troubles(report);
    let failed = report.fails() || !troubles.is_empty();
    let (verdict, outcome) =
        if failed { (Verdict::Fail, "Failed") } else { (Verdict::Pass, "Passed") };
    // A folded column counts as often as it has devices.
    let mut tally = Tally::default();
    matrix.cells().for_each(|(column, test)| tally.add(test, matrix.weight(column)));
    let mut causes = causes::failing(matrix);
    let failing = causes.len();
    causes.extend(causes::warnings(matrix));
    let devices: usize = report.devices.iter().map(|device| device.members.len().max(1)).sum();
    let grid = Grid::of(matrix, &causes);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "ur-conform: " (outcome) " on " (printable(&report.host)) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { "ur-conform " span.outcome.(class(verdict)) { (mark(verdict)) (outcome) } }
                    p.quiet {
                        (printable(&report.host)) " · " (counted(devices, "device")) " · "
                        (counted(tally.total(), "test"))
                        @if devices > report.devices.len() { ", folded into " (counted(report.devices.len(), "column")) }
                        " · version " (printable(&report.version))
                        @if let Some(line) = describe::left_out(report) { " · " (printable(&line)) }
                    }
                }
                @if !troubles.is_empty() {
                    ul.troubles.fail { @for trouble in troubles { li { (printable(trouble)) } } }
                }
                nav.folds aria-label="Summaries" {
                    (totals::causes(matrix, &causes, failing))
                    (totals::devices(matrix))
                    (totals::families(matrix))
                    (totals::run(report))
                }
                (filters(matrix, tally, &causes))
                main {
                    (grid.table())
                    aside #detail aria-label="The chosen test" aria-live="polite" tabindex="0" {
                        p.quiet { "Choose a cell to see its value, findings and calls, and how to run it again." }
                        p.quiet {
                            kbd { "/" } " searches, " kbd { "Enter" } " goes to the matrix, and the "
                            "arrow keys move in it. " kbd { "n" } " and " kbd { "p" }
                            " go to the next and the previous match, or failure."
                        }
                    }
                }
                (grid.templates())
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    // On standard output the page may reach a CI log, where `##[` starts a command.
    writeln!(out, "{}", page.0.replace("##", "#&#35;"))
}

fn filters(matrix: &Matrix, tally: Tally, causes: &[Cause<'_>]) -> Markup {
    let (mut warned, mut checks) = (0, BTreeMap::<Check, usize>::new());
    for (column, test) in matrix.cells() {
        warned += matrix.weight(column) * usize::from(cell::has_warning(test));
        for check in BTreeSet::from_iter(test.findings.iter().map(|found| found.check)) {
            *checks.entry(check).or_default() += matrix.weight(column);
        }
    }
    let differing: usize = matrix
        .report
        .devices
        .iter()
        .map(|device| device.differs.len() * device.members.len())
        .sum();
    let verdicts = tally.present().map(|(v, n)| (class(v), sign(v), describe::verdict(v), n));
    let others = [("warned", "△", "warning", warned), ("differs", "≠", "stands out", differing)];
    html! {
        form #filters role="search" autocomplete="off" {
            input #search type="search" aria-label="Search" placeholder="Search ids, names and values";
            fieldset aria-label="Show only" {
                @for (class, sign, label, count) in verdicts.chain(others).filter(|f| f.3 > 0) {
                    label.(class) {
                        input type="checkbox" name="show" value=(class);
                        span.mark aria-hidden="true" { (sign) } (label) " " b { (count) }
                    }
                }
            }
            select #check aria-label="Check" hidden[checks.is_empty()] {
                option value="" { "Any check" }
                @for (check, count) in &checks { option value=(check) { (check) " (" (count) ")" } }
            }
            select #cause aria-label="Cause" hidden[causes.is_empty()] {
                option value="" { "Any cause" }
                @for (number, cause) in (1..).zip(causes) {
                    option value=(number) { (number) ". " (printable(&cause.title())) }
                }
            }
            label.differs hidden[matrix.report.devices.len() < 2] {
                input #varying type="checkbox"; "rows that differ"
            }
            output #count .quiet {}
        }
    }
}

fn class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::KnownFailure => "known_failure",
        Verdict::UnexpectedPass => "unexpected_pass",
        other => describe::verdict(other),
    }
}

/// Each verdict has a shape of its own, so that colour is never needed.
fn sign(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "✓",
        Verdict::Fail => "✗",
        Verdict::KnownFailure => "◆",
        Verdict::UnexpectedPass => "!",
        Verdict::Unsupported => "–",
        Verdict::Blocked => "⊘",
    }
}

fn mark(verdict: Verdict) -> Markup {
    html! { span.mark role="img" aria-label=(describe::verdict(verdict)) { (sign(verdict)) } }
}
