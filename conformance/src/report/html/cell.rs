//! One test on one device: in short for the matrix, and in full for the panel beside it.

use super::{class, kind_class, mark};
use crate::model::{Citation, Finding, Test, Verdict};
use crate::report::c::MOST_CALLS;
use crate::report::untested::Kind;
use crate::report::{describe, finding};
use crate::text::{clipped, clipped_to, counted, printable};
use maud::{Markup, html};
use std::cmp::Reverse;
use ur_conform_expectations::{Check, Severity};

/// The characters of a call that would take more than two lines of the panel.
const LONG_CALL: usize = 140;

/// What a cell of the matrix has beside its test.
pub(super) struct Facts<'a> {
    /// The number of its template.
    pub cell: u32,
    /// Whether it is unlike most devices of its model and driver.
    pub differs: bool,
    /// The same for the cells of a row that have the same result.
    pub result: usize,
    /// The tags of its groups, with spaces between them.
    pub groups: Option<String>,
    /// The id of the test that blocks it.
    pub blocker: Option<&'a str>,
    /// Its name, unless that is the row's.
    pub name: Option<String>,
    /// Its command, unless that is the column's with its name.
    pub rerun: Option<String>,
}

pub(super) fn short(test: &Test, facts: Facts<'_>) -> Markup {
    let Facts { cell, differs, result, groups, blocker, name, rerun } = facts;
    let checks = Vec::from_iter(test.findings.iter().map(|found| found.check.name())).join(" ");
    let gap = gap(test);
    let value = match (&test.answer, gap) {
        (Some(answer), _) => describe::answer(answer),
        (None, Some(kind)) => kind.label().to_owned(),
        (None, None) => describe::verdict(test.verdict).to_owned(),
    };
    let worst = test.findings.iter().min_by_key(|f| (Reverse(f.severity), f.exemption.is_some()));
    let remark = match (test.verdict, worst) {
        (Verdict::UnexpectedPass, _) => Some("listed, but passes".to_owned()),
        (_, worst) => worst.map(|Finding { check, got, .. }| format!("{check}: {got}")),
    };
    let warned = describe::warns(test);
    html! {
        td.(class(test.verdict)).(gap.map_or("", kind_class)).warned[warned].differs[differs]
            data-cell=(cell) data-result=(result)
            data-checks=[(!checks.is_empty()).then_some(checks)] data-causes=[groups]
            data-blocker=[blocker.map(printable)]
            data-name=[name.as_deref().map(printable)] data-rerun=[rerun] tabindex="-1" {
            @match gap {
                Some(Kind::Untried) => span.mark role="img" aria-label="not tried" { "?" },
                Some(_) => span.mark role="img" aria-label="not raced" { "~" },
                None => (mark(test.verdict)),
            }
            @if warned { span.mark.warned role="img" aria-label="warning" { "△" } }
            @if differs { span.mark.differs role="img" aria-label="stands out" { "≠" } }
            span.word { (printable(&clipped(&value))) }
            @if let Some(remark) = remark { small { (printable(&clipped(&remark))) } }
        }
    }
}

/// What the suite left open of `test`, which its verdict does not tell.
fn gap(test: &Test) -> Option<Kind> {
    Kind::of(test).filter(|kind| matches!(kind, Kind::Untried | Kind::Unraced))
}

pub(super) fn full(test: &Test) -> Markup {
    html! {
        p.outcome.(class(test.verdict)) { (mark(test.verdict)) (describe::verdict(test.verdict)) }
        @if let Some(kind) = gap(test) { " " p.outcome.(kind_class(kind)) { (kind.label()) } }
        @if let Some(reason) = &test.reason { p.why { (printable(reason)) } }
        @for found in &test.findings { (section(test, found)) }
        @for entry in &test.stale {
            section.unexpected_pass { h3 { "The listed failure is gone" } (citation(entry)) }
        }
        @if let Some(answer) = &test.answer {
            dl {
                dt { "Value" }
                dd { (printable(&describe::answer(answer))) @if answer.live { " (live)" } }
                dt { "Size" } dd { (counted(answer.size as usize, "byte")) }
                @if !answer.hex.is_empty() {
                    dt { "Bytes" } dd.bytes { code { (printable(&clipped(&answer.hex))) } }
                }
            }
        }
        @if let Some(output) = &test.output {
            h3 { "The driver printed" }
            pre { @for line in output.lines() { (printable(line)) br; } }
        }
    }
}

fn section(test: &Test, found: &Finding) -> Markup {
    let (class, severity) = match (found.severity, &found.exemption) {
        (Severity::Warning, _) => ("warned", "warning"),
        (Severity::Error, Some(_)) => ("known_failure", "error"),
        (Severity::Error, None) => ("fail", "error"),
    };
    html! {
        section.(class) {
            h3 { code { (found.check) } " " (severity) }
            dl {
                dt { "Expected" } dd { (printable(&finding::value(test, found, &found.expected))) }
                dt { "Got" } dd { (printable(&clipped_to(&finding::value(test, found, &found.got), 1000))) }
            }
            @for story in finding::story(test, found) { p { (printable(&story)) } }
            @if let Some(clause) = &found.clause { p { (printable(clause)) } }
            @if let Some(line) = finding::frequency(test, found) { p { (line) } }
            (calls(test, found))
            (listing(&finding::stacks(found, usize::MAX)))
            @if let Some(entry) = &found.exemption { (citation(entry)) }
        }
    }
}

/// The calls of `found`, one to an item, with the offending one marked.
fn calls(test: &Test, found: &Finding) -> Markup {
    // The first value that a rule reads is the one that it is about.
    let is_rule = found.check == Check::Rule && test.query.is_none();
    let offending = if is_rule { 0 } else { found.calls.len().saturating_sub(1) };
    html! {
        @if found.calls.len() >= MOST_CALLS {
            p.cut {
                "Only the last " (MOST_CALLS) " calls are shown. "
                code { "ur-conform repro" } " writes them all."
            }
        }
        @if !found.calls.is_empty() {
            ol.calls { @for (position, line) in found.calls.iter().enumerate() {
                @let (call, result) =
                    line.split_at(line.rfind(") ").map_or(line.len(), |at| at + 1));
                @let (function, arguments) = call.split_at(call.find('(').unwrap_or(0));
                li.offending[position == offending].long[call.len() > LONG_CALL] {
                    span.call { b { (printable(function)) } (printable(arguments)) }
                    " " span.result { (printable(result.trim_start())) }
                    @if position == offending && found.calls.len() > 1 {
                        " " mark { "the fault shows here" }
                    }
                }
            } }
        }
    }
}

fn listing(lines: &[String]) -> Markup {
    html! { @if !lines.is_empty() { pre { @for line in lines { (printable(line)) "\n" } } } }
}

pub(super) fn citation(Citation { file, line, reason, ticket, blame, .. }: &Citation) -> Markup {
    let is_address = |text: &str| {
        ["https://", "http://"].iter().any(|scheme| text.starts_with(scheme))
            && !text.contains(|c: char| !c.is_ascii_graphic())
    };
    html! {
        blockquote {
            p { @for line in reason.lines() { (printable(line)) " " } }
            p.quiet {
                "Listed at " code { (printable(file)) ":" (line) }
                @if let Some(blame) = blame { " · Blame: " (printable(blame)) }
                @if let Some(ticket) = ticket {
                    " · "
                    @if is_address(ticket) { a href=(ticket) rel="noreferrer" { (ticket) } }
                    @else { (printable(ticket)) }
                }
            }
        }
    }
}
