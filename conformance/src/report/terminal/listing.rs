//! Tests one by one, for `--verbose` and for libtest.

use crate::model::{Report, Test, Verdict};
use crate::report::untested::Kind;
use crate::report::{Column, Matrix, describe, finding, rerun};
use crate::text::{BOLD, GREEN, RED, YELLOW, printable};
use std::fmt::Write;

/// Every test, with its answer and all its findings.
pub(crate) fn everything(report: &Report) -> String {
    let (matrix, mut text) = (Matrix::of(report), String::new());
    for (column, test) in matrix.cells() {
        let (style, label) = match test.verdict {
            Verdict::Fail => (RED, "FAIL"),
            Verdict::UnexpectedPass => (RED, "UNEXPECTED PASS"),
            _ if describe::warns(test) => (YELLOW, "WARN"),
            Verdict::KnownFailure => (YELLOW, "KNOWN"),
            Verdict::Blocked => (YELLOW, "BLOCKED"),
            _ if Kind::of(test) == Some(Kind::Untried) => (YELLOW, "NOT TRIED"),
            _ if Kind::of(test) == Some(Kind::Unraced) => (YELLOW, "NOT RACED"),
            Verdict::Unsupported => (BOLD, "UNSUPPORTED"),
            Verdict::Pass => (GREEN, "PASS"),
        };
        let value = test.answer.as_ref().and_then(|answer| answer.text.as_ref());
        let aside = value.or(test.reason.as_ref()).map(|text| format!("   {}", printable(text)));
        let _ = writeln!(
            text,
            "{style}{label}{style:#} {}{}",
            printable(&test.id),
            aside.unwrap_or_default()
        );
        text += &explanation(&matrix, column, test);
    }
    text + "\n"
}

/// The indented lines under a test's name, without colours.
pub(crate) fn explanation(matrix: &Matrix<'_>, column: &Column, test: &Test) -> String {
    let mut lines = Vec::new();
    for found in &test.findings {
        lines.push(finding::title(test, found));
        let known =
            found.exemption.iter().map(|entry| format!("known, {}", describe::citation(entry)));
        lines.extend(
            finding::lines(test, found).into_iter().chain(known).map(|line| format!("  {line}")),
        );
    }
    lines.extend(test.stale.iter().map(|entry| {
        format!("{}:{} lists a failure that is gone: {}", entry.file, entry.line, entry.reason)
    }));
    if test.verdict.fails() {
        lines.extend(
            test.output
                .iter()
                .flat_map(|output| output.lines())
                .map(|line| format!("output: {line}")),
        );
        lines.push(format!("rerun: {}", rerun::command(matrix, column, test)));
    }
    lines.iter().map(|line| format!("  {}\n", printable(line))).collect()
}
