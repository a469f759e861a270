//! The totals above the matrix, and what the run was asked for.

use super::class;
use super::grid::rank;
use crate::model::{Device, Report};
use crate::report::Matrix;
use crate::report::describe::{self, Tally, VERDICTS};
use crate::text::{printable, some_of};
use maud::{Markup, html};
use std::collections::HashMap;

pub(super) fn devices(matrix: &Matrix) -> Markup {
    let merged = matrix.report.devices.iter().any(|device| !device.members.is_empty());
    html! {
        table {
            thead { tr {
                th scope="col" { "Id" } th scope="col" { "Device" }
                @if merged { th scope="col" { "Machines" } }
                (headings())
            } }
            tbody { @for column in &matrix.columns {
                @let id = printable(&column.id);
                tr {
                    th scope="row" { a href={ "#device=" (id) } { code { (id) } } }
                    td {
                        @if let Some(device) = matrix.device(column) { (about(device)) }
                        @else { "the library" }
                        @if let Some(settings) = matrix.distinctive_settings(column) {
                            small.settings { "with " (printable(&settings)) }
                        }
                    }
                    @if merged { td { (machines(&matrix.hosts(column))) } }
                    (counts(Tally::of(matrix.tests(column))))
                }
                "\n"
            } }
        }
    }
}

fn about(device: &Device) -> Markup {
    html! {
        (printable(&describe::device(device)))
        small {
            @for fact in device.platform.iter().chain(&device.uuid) { (printable(fact)) " · " }
            "judged by " (printable(&device.spec))
        }
        @if !device.differs.is_empty() {
            small.differs {
                span.mark aria-hidden="true" { "≠" }
                "differs from others of its model and driver in "
                (printable(&some_of(&device.differs, 20)))
            }
        }
    }
}

fn machines(hosts: &[&str]) -> Markup {
    let all = html! { (printable(&hosts.join(", "))) };
    html! {
        @if hosts.len() > 4 { details { summary { (hosts.len()) " machines" } (all) } }
        @else { (all) }
    }
}

pub(super) fn families(matrix: &Matrix) -> Markup {
    let mut tallies = HashMap::<&str, Tally>::new();
    for (column, test) in matrix.cells() {
        tallies.entry(&test.family).or_default().add(test, matrix.weight(column));
    }
    let mut tallies: Vec<_> = tallies.into_iter().collect();
    tallies.sort_by_key(|&(family, _)| rank(family));
    html! {
        table {
            thead { tr { th scope="col" { "Family" } (headings()) } }
            tbody { @for (family, tally) in tallies {
                tr { th scope="row" { (printable(family)) } (counts(tally)) }
            } }
        }
    }
}

/// What the run was asked for, and its notes.
pub(super) fn run(report: &Report) -> Markup {
    let selection = &report.selection;
    let lists = [
        ("Families", &selection.families[..]),
        ("Devices", &selection.devices),
        ("Filters", &selection.filters),
        ("Specification", selection.spec.as_slice()),
        ("UR library", selection.ur_library.as_slice()),
        ("Known failures", &selection.known_failures),
        ("Baseline", selection.baseline.as_slice()),
    ];
    let merged = report.devices.iter().any(|device| !device.members.is_empty());
    html! {
        dl {
            dt { "Backends" }
            dd {
                @if selection.backends.is_empty() { "all" }
                (printable(&selection.backends.join(", ")))
            }
            @for (name, values) in lists.iter().filter(|(_, values)| !values.is_empty()) {
                dt { (name) }
                dd {
                    (printable(&values.join(", ")))
                    @if merged { span.quiet { " (in one run or more)" } }
                }
            }
            dt { "Warnings" } dd { @if selection.strict { "fail" } @else { "do not fail" } }
            @for (label, value) in crate::report::provenance::rows(report) {
                dt { (label[..1].to_uppercase()) (label[1..]) } dd { (printable(&value)) }
            }
            @for note in &report.notes { dt { "Note" } dd { (printable(note)) } }
        }
    }
}

fn headings() -> Markup {
    html! { @for verdict in VERDICTS { th.number scope="col" { (describe::verdict(verdict)) } } }
}

fn counts(tally: Tally) -> Markup {
    html! {
        @for verdict in VERDICTS {
            @match tally.get(verdict) {
                0 => td.number.quiet { "0" },
                count => td.number.(class(verdict)) { (count) },
            }
        }
    }
}
