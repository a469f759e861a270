//! One test on one device: in short for the matrix, and in full for the panel beside it.

use super::{class, mark};
use crate::model::{Citation, Finding, Test, Verdict};
use crate::report::{describe, finding};
use crate::text::{clipped, clipped_to, counted, printable};
use maud::{Markup, html};
use std::cmp::Reverse;
use ur_conform_expectations::Severity;

pub(super) fn has_warning(test: &Test) -> bool {
    test.findings.iter().any(|finding| finding.severity == Severity::Warning)
}

/// What a cell of the matrix has beside its test.
pub(super) struct Facts {
    /// The number of its template.
    pub cell: u32,
    /// Whether it is unlike most devices of its model and driver.
    pub differs: bool,
    /// The same for the cells of a row that have the same result.
    pub result: usize,
    /// The numbers of its causes, with spaces between them.
    pub causes: Option<String>,
    /// Its name, unless that is the row's.
    pub name: Option<String>,
    /// Its command, unless that is the column's with its name.
    pub rerun: Option<String>,
}

pub(super) fn short(test: &Test, facts: Facts) -> Markup {
    let Facts { cell, differs, result, causes, name, rerun } = facts;
    let checks = Vec::from_iter(test.findings.iter().map(|found| found.check.name())).join(" ");
    let value = match &test.answer {
        Some(answer) => describe::answer(answer),
        None => describe::verdict(test.verdict).to_owned(),
    };
    let worst = test.findings.iter().min_by_key(|f| (Reverse(f.severity), f.exemption.is_some()));
    let remark = match (test.verdict, worst) {
        (Verdict::UnexpectedPass, _) => Some("listed, but passes".to_owned()),
        (_, worst) => worst.map(|Finding { check, got, .. }| format!("{check}: {got}")),
    };
    let warned = has_warning(test);
    html! {
        td.(class(test.verdict)).warned[warned].differs[differs] data-cell=(cell) data-result=(result)
            data-checks=[(!checks.is_empty()).then_some(checks)] data-causes=[causes]
            data-name=[name.as_deref().map(printable)] data-rerun=[rerun] tabindex="-1" {
            (mark(test.verdict))
            @if warned { span.mark.warned role="img" aria-label="warning" { "△" } }
            @if differs { span.mark.differs role="img" aria-label="stands out" { "≠" } }
            (printable(&clipped(&value)))
            @if let Some(remark) = remark { small { (printable(&clipped(&remark))) } }
        }
    }
}

pub(super) fn full(test: &Test) -> Markup {
    html! {
        p.outcome.(class(test.verdict)) { (mark(test.verdict)) (describe::verdict(test.verdict)) }
        @if let Some(reason) = &test.reason { p { (printable(reason)) } }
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
            (listing(&found.calls))
            (listing(&finding::stacks(found, usize::MAX)))
            @if let Some(entry) = &found.exemption { (citation(entry)) }
        }
    }
}

fn listing(lines: &[String]) -> Markup {
    html! { @if !lines.is_empty() { pre { @for line in lines { (printable(line)) "\n" } } } }
}

fn citation(Citation { file, line, reason, ticket, blame, .. }: &Citation) -> Markup {
    let is_address = |text: &str| {
        ["https://", "http://"].iter().any(|scheme| text.starts_with(scheme))
            && !text.contains(|c: char| !c.is_ascii_graphic())
    };
    html! {
        blockquote {
            p { @for line in reason.lines() { (printable(line)) " " } }
            p.quiet {
                "Listed at " code { (printable(file)) ":" (line) }
                @if let Some(blame) = blame { br; "Blame: " (printable(blame)) }
                @if let Some(ticket) = ticket {
                    br;
                    @if is_address(ticket) { a href=(ticket) rel="noreferrer" { (ticket) } }
                    @else { (printable(ticket)) }
                }
            }
        }
    }
}
