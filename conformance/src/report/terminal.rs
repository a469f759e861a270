//! The report for a terminal. It holds colours, which `console` drops where they are not wanted.

use super::Matrix;
use super::describe::{self, Tally, warns};
use crate::model::{Device, Finding, Report, Test, Verdict};
use crate::text::{BOLD, GREEN, RED, YELLOW, printable, shell_word};
use crate::vocabulary::DEFAULT_FILE;
use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

/// The last lines of a driver's output that are shown with a failure.
const OUTPUT_LINES: usize = 12;
const MOST_LOSSES: usize = 100;

/// The warnings, and then each test that fails, so that those stay in view.
pub(crate) fn findings(report: &Report) -> String {
    warnings(report)
        + &entries(report, report.tests.iter().filter(|test| test.verdict.fails()), false)
}

/// Each test that has a warning and does not fail.
pub(crate) fn warnings(report: &Report) -> String {
    entries(report, report.tests.iter().filter(|test| warns(test)), false)
}

/// Every test, with its answer and all its findings.
pub(crate) fn everything(report: &Report) -> String {
    entries(report, report.tests.iter(), true)
}

fn entries<'a>(report: &Report, tests: impl Iterator<Item = &'a Test>, verbose: bool) -> String {
    let devices: HashMap<&str, &Device> =
        report.devices.iter().map(|device| (device.id.as_str(), device)).collect();
    let mut text = String::new();
    for test in tests {
        let (style, label) = match test.verdict {
            Verdict::Fail => (RED, "FAIL"),
            Verdict::UnexpectedPass => (RED, "UNEXPECTED PASS"),
            _ if warns(test) => (YELLOW, "WARN"),
            Verdict::KnownFailure => (YELLOW, "KNOWN"),
            Verdict::Blocked => (YELLOW, "BLOCKED"),
            Verdict::Unsupported => (BOLD, "UNSUPPORTED"),
            Verdict::Pass => (GREEN, "PASS"),
        };
        let aside = if test.verdict.fails() {
            test.device
                .as_deref()
                .and_then(|id| devices.get(id))
                .map(|device| printable(&describe::device(device)).into_owned())
        } else {
            test.answer
                .as_ref()
                .and_then(|answer| answer.text.as_ref())
                .or(test.reason.as_ref())
                .filter(|_| verbose)
                .map(|text| printable(text).into())
        };
        let aside = aside.map(|aside| format!("   {aside}")).unwrap_or_default();
        let _ = writeln!(text, "{style}{label}{style:#} {}{aside}", printable(&test.id));
        text += &explanation(report, test, verbose);
    }
    if !text.is_empty() {
        text.push('\n');
    }
    text
}

/// The indented lines under a test's name, without colours.
pub(crate) fn explanation(report: &Report, test: &Test, verbose: bool) -> String {
    let mut text = String::new();
    let mut line = |line: &str| text.extend(["  ", &printable(line), "\n"]);
    for finding in test
        .findings
        .iter()
        .filter(|finding| verbose || test.verdict.fails() || finding.exemption.is_none())
    {
        line(&sentence(finding));
        if let Some(clause) = &finding.clause {
            line(&format!("  {clause}"));
        }
        if let Some(entry) = &finding.exemption {
            line(&format!("  known, {}:{}: {}", entry.file, entry.line, entry.reason));
        }
    }
    for entry in &test.stale {
        line(&format!(
            "{}:{} lists a failure that is gone: {}",
            entry.file, entry.line, entry.reason
        ));
    }
    if test.verdict.fails() {
        let output: Vec<&str> = test.output.iter().flat_map(|output| output.lines()).collect();
        for printed in &output[output.len().saturating_sub(OUTPUT_LINES)..] {
            line(&format!("output: {printed}"));
        }
        line(&format!("rerun:  {}", rerun(report, test)));
    }
    text
}

fn sentence(finding: &Finding) -> String {
    let Finding { check, call, expected, got, .. } = finding;
    let mut text = format!("{check}: expected {expected}, got {got}");
    if let Some(detail) = &finding.detail {
        let _ = write!(text, " ({detail})");
    }
    if !matches!(call.as_str(), "" | "read" | "size") && !finding.needs_other_api() {
        let _ = write!(text, " [{call}]");
    }
    text
}

/// The command that runs `test` again.
pub(crate) fn rerun(report: &Report, test: &Test) -> String {
    let selection = &report.selection;
    let mut words = vec!["ur-conform"];
    let several =
        report.devices.iter().filter(|device| device.backend == test.backend()).nth(1).is_some();
    let mut device = test.device.as_ref().filter(|_| several || !selection.devices.is_empty());
    if test.findings.iter().any(Finding::needs_other_api) {
        words.extend(selection.backends.iter().flat_map(|backend| ["--backend", backend]));
        device = None;
    } else {
        words.extend(["--backend", test.backend()]);
    }
    for (flag, value) in [
        ("--device", device),
        ("--ur-library", selection.ur_library.as_ref()),
        ("--spec", selection.spec.as_ref()),
    ] {
        words.extend(value.into_iter().flat_map(|value| [flag, value]));
    }
    match selection.known_failures.as_slice() {
        [only] if only == DEFAULT_FILE => {}
        [] if !Path::new(DEFAULT_FILE).exists() => {}
        [] => words.extend(["--known-failures", "none"]),
        files => words.extend(files.iter().flat_map(|file| ["--known-failures", file])),
    }
    words.extend(selection.strict.then_some("--strict"));
    words.extend(Some(test.name()).filter(|name| !crate::vocabulary::INCIDENTAL.contains(name)));
    words.into_iter().map(shell_word).collect::<Vec<_>>().join(" ")
}

/// The counts of each device and of the run, and what to do about its failures.
pub(crate) fn summary(report: &Report, json: Option<&str>) -> String {
    let (matrix, total) = (Matrix::of(report), Tally::of(&report.tests));
    let mut text = String::new();
    for (label, values) in super::provenance::brief_rows(report) {
        let _ = writeln!(text, "{label:<8} {}", printable(&values));
    }
    for (device, column) in
        report.devices.iter().zip(&matrix.columns).filter(|(_, column)| !column.cells.is_empty())
    {
        let (id, about) = (printable(&device.id), describe::device(device));
        let _ = writeln!(text, "{BOLD}{id}{BOLD:#}   {}, UR {}", printable(&about), device.spec);
        let _ = writeln!(text, "  {}", counts(Tally::of(matrix.tests(column))));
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
    findings(report) + &notes(report) + &errors(report)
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
