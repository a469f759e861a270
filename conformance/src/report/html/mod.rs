//! One self-contained page. All its text is in the markup; the script only filters and shows it.

mod cell;
mod grid;
mod groups;
mod totals;

use super::Matrix;
use super::describe::{self, Tally};
use super::untested::{self, Kind, Untested};
use crate::model::Verdict;
use crate::text::{counted, printable};
use grid::Grid;
use groups::Groups;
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
    let devices: usize = report.devices.iter().map(|device| device.members.len().max(1)).sum();
    let groups = Groups::of(matrix);
    let grid = Grid::of(matrix, &groups);
    let headline = untested::headline(matrix);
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
                    @if let Some(line) = &headline { p.headline { (line) } }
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
                (summaries(matrix, &groups, headline.is_some()))
                (filters(matrix, tally, &groups, &grid))
                main {
                    (grid.table())
                    aside #panel aria-label="The chosen test" hidden {
                        div.tools {
                            button #copy type="button" { "Copy rerun line" }
                            button #widen type="button" aria-pressed="false" { "Widen" }
                            button #close type="button" { "Close" }
                        }
                        div #detail aria-live="polite" tabindex="0" {}
                    }
                }
                footer.quiet {
                    "Choose a cell for its findings, calls and rerun line, "
                    "or a heading for that device alone. "
                    kbd { "/" } " search · " kbd { "Enter" } " to the matrix · "
                    kbd { "n" } " " kbd { "p" } " next, previous · "
                    kbd { "c" } " copy · " kbd { "w" } " widen · " kbd { "Esc" } " close"
                }
                (grid.templates())
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    // On standard output the page may reach a CI log, where `##[` starts a command.
    writeln!(out, "{}", page.0.replace("##", "#&#35;"))
}

/// The tabs above the matrix. The one that a reader needs first is open.
fn summaries(matrix: &Matrix, groups: &Groups<'_>, has_doubts: bool) -> Markup {
    let stands_out = matrix.report.devices.iter().any(|device| !device.differs.is_empty());
    let devices = if stands_out { "Devices: some stand out" } else { "Devices" };
    let excused = groups.excused();
    let wanted = [
        ("causes", groups.has_failures()),
        ("devices", stands_out),
        ("untested", has_doubts),
        ("excused", excused.is_some()),
    ];
    let open = wanted.into_iter().find_map(|(id, wanted)| wanted.then_some(id));
    let tabs = [
        ("causes", groups.causes()),
        ("untested", groups.untested()),
        ("excused", excused),
        ("devices", Some((devices.into(), totals::devices(matrix)))),
        ("families", Some(("Totals by family".into(), totals::families(matrix)))),
        ("run", Some(("Selection, libraries and notes".into(), totals::run(&matrix.report)))),
    ];
    let tabs = Vec::from_iter(tabs.into_iter().filter_map(|(id, tab)| Some((id, tab?))));
    html! {
        div.folds {
            nav aria-label="Summaries" { @for (id, (name, _)) in &tabs {
                button type="button" aria-controls=(id) aria-expanded=(open == Some(*id)) { (name) }
            } }
            @for (id, (name, content)) in &tabs {
                section id=(id) aria-label=(name) tabindex="0" hidden[open != Some(*id)] {
                    (content)
                }
            }
        }
    }
}

fn filters(matrix: &Matrix, tally: Tally, groups: &Groups<'_>, grid: &Grid<'_>) -> Markup {
    let mut checks = BTreeMap::<Check, usize>::new();
    for (column, test) in matrix.cells() {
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
    let untested = Untested::across(matrix, &matrix.columns);
    let others = [
        ("warned", "△", "warning", tally.warned),
        (kind_class(Kind::Untried), "?", "not tried", untested.count(Kind::Untried)),
        (kind_class(Kind::Unraced), "~", "not raced", untested.count(Kind::Unraced)),
        ("differs", "≠", "stands out", differing),
    ];
    html! {
        form #filters role="search" autocomplete="off" {
            input #search type="search" aria-label="Search" placeholder="Search tests and values";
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
            select #cause aria-label="Cause" { option value="" { "Any cause" } (groups.options()) }
            (grid.picker())
            label.differs hidden[matrix.report.devices.len() < 2] {
                input #varying type="checkbox"; "rows that differ"
            }
            span.status {
                output #count .quiet {}
                button #reveal type="button" hidden {}
                button #clear type="button" hidden { "Clear" }
            }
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

fn kind_class(kind: Kind) -> &'static str {
    match kind {
        Kind::Blocked => "blocked",
        Kind::Untried => "untried",
        Kind::Unraced => "unraced",
        Kind::Lacking => "unsupported",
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
