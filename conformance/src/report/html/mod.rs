//! One self-contained page. All its text is in the markup; the script only filters and shows it.

mod cell;
mod grid;
mod totals;

use super::Matrix;
use super::describe::{self, Tally};
use crate::model::Verdict;
use crate::text::{counted, printable};
use grid::Grid;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::io::{self, Write};

/// Nothing is fetched, whatever a driver's text may hold.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'";

pub(super) fn write(matrix: &Matrix, out: &mut dyn Write) -> io::Result<()> {
    let report = &matrix.report;
    let troubles = describe::troubles(report);
    let failed = report.fails() || !troubles.is_empty();
    let (verdict, outcome) =
        if failed { (Verdict::Fail, "Failed") } else { (Verdict::Pass, "Passed") };
    let tally = Tally::of(matrix.all_tests());
    let devices = report.devices.iter().map(|device| device.members.len().max(1)).sum();
    let grid = Grid::of(matrix);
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
                        (counted(tally.total(), "test")) " · version " (printable(&report.version))
                        @if let Some(line) = describe::left_out(report) { " · " (printable(&line)) }
                    }
                }
                @if !troubles.is_empty() {
                    ul.troubles.fail { @for trouble in troubles { li { (printable(trouble)) } } }
                }
                nav.folds aria-label="Summaries" {
                    (totals::devices(matrix))
                    (totals::families(matrix))
                    (totals::run(report))
                }
                (filters(matrix, tally))
                main {
                    (grid.table())
                    aside #detail aria-label="The chosen test" aria-live="polite" tabindex="0" {
                        p.quiet { "Choose a cell to see its value, findings and exemption." }
                        p.quiet {
                            kbd { "/" } " searches, " kbd { "Enter" } " goes to the matrix, and the "
                            "arrow keys move in it."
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

fn filters(matrix: &Matrix, tally: Tally) -> Markup {
    let warned = matrix.all_tests().filter(|test| cell::has_warning(test)).count();
    let differing: usize = matrix.report.devices.iter().map(|device| device.differs.len()).sum();
    let verdicts = tally.present().map(|(v, n)| (class(v), sign(v), describe::verdict(v), n));
    let others = [("warned", "△", "warning", warned), ("differs", "≠", "stands out", differing)];
    html! {
        form #filters role="search" {
            input #search type="search" aria-label="Search"
                placeholder="Search names and values" autocomplete="off";
            fieldset aria-label="Show only" {
                @for (class, sign, label, count) in verdicts.chain(others).filter(|f| f.3 > 0) {
                    label.(class) {
                        input type="checkbox" value=(class);
                        span.mark aria-hidden="true" { (sign) } (label) " " b { (count) }
                    }
                }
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
