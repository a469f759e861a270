//! JUnit XML, in the elements that Jenkins, GitLab and GitHub's actions have in common.

use super::describe::{self, Tally};
use super::matrix::Column;
use super::untested::{Kind, Untested};
use super::{Matrix, rerun};
use crate::model::{Test, Verdict};
use crate::text::printable;
use std::fmt;
use std::io::{self, Write};

/// Writes a suite for each device or library, and one for what went wrong with the run itself.
pub(super) fn write(matrix: &Matrix, out: &mut dyn Write) -> io::Result<()> {
    let troubles = describe::troubles(&matrix.report);
    let all = Tally::of(matrix.cells().map(|(_, test)| test));
    let (errors, failures) = (troubles.len(), all.failing());
    let tests = all.total() + errors;
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<testsuites name="ur-conform" tests="{tests}" failures="{failures}" errors="{errors}" time="0">"#
    )?;
    if errors > 0 {
        open_suite(matrix, "run", Tally::default(), errors, out)?;
        for (number, trouble) in (1..).zip(troubles) {
            writeln!(out, r#"    <testcase classname="run" name="error {number}" time="0">"#)?;
            writeln!(out, r#"      <error type="run" message="{0}">{0}</error>"#, Xml(trouble))?;
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    for column in &matrix.columns {
        open_suite(matrix, &column.id, Tally::of(matrix.tests(column)), 0, out)?;
        properties(matrix, column, out)?;
        matrix.tests(column).try_for_each(|test| case(matrix, column, test, out))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn open_suite(
    matrix: &Matrix,
    name: &str,
    tally: Tally,
    errors: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (name, host) = (Xml(name), Xml(&matrix.report.host));
    let (tests, failures) = (tally.total() + errors, tally.failing());
    let skipped = tally.total() - failures - tally.get(Verdict::Pass);
    writeln!(
        out,
        r#"  <testsuite name="{name}" hostname="{host}" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="0">"#
    )
}

fn properties(matrix: &Matrix, column: &Column, out: &mut dyn Write) -> io::Result<()> {
    let device = matrix.device(column);
    let listed = |list: String| Some(list).filter(|list| !list.is_empty());
    let hosts = listed(matrix.hosts(column).join(", "));
    let differs = device.and_then(|device| listed(device.differs.join(", ")));
    let all = [
        ("device", device.and_then(|device| device.name.as_ref())),
        ("platform", device.and_then(|device| device.platform.as_ref())),
        ("uuid", device.and_then(|device| device.uuid.as_ref())),
        ("driver", device.and_then(|device| device.driver_version.as_ref())),
        ("spec", device.map(|device| &device.spec)),
        ("hosts", hosts.as_ref()),
        ("differs", differs.as_ref()),
    ];
    let known = all.into_iter().filter_map(|(name, value)| Some((name, value?.clone())));
    let untested = Untested::of(matrix, column);
    let reasons = untested.kinds().map(|kind| ("untested", untested.line(kind, usize::MAX)));
    let known = Vec::from_iter(known.chain(reasons).chain(super::provenance::rows(&matrix.report)));
    if known.is_empty() {
        return Ok(());
    }
    writeln!(out, "    <properties>")?;
    for (name, value) in known {
        writeln!(out, r#"      <property name="{name}" value="{}"/>"#, Xml(&value))?;
    }
    writeln!(out, "    </properties>")
}

fn case(matrix: &Matrix, column: &Column, test: &Test, out: &mut dyn Write) -> io::Result<()> {
    // Jenkins takes what stands before a class name's last dot for its package.
    let class = format!("{}.{}", column.id.replace('.', "_"), test.family);
    let (class, name) = (Xml(&class), column.test_id(test));
    write!(out, r#"    <testcase classname="{class}" name="{}" time="0""#, Xml(&name))?;
    let unraced = Kind::of(test) == Some(Kind::Unraced);
    if test.verdict == Verdict::Pass && test.findings.is_empty() && !unraced {
        return writeln!(out, "/>");
    }
    writeln!(out, ">")?;

    let device =
        matrix.device(column).map(|device| format!("device: {}", describe::device(device)));
    let rerun =
        test.verdict.fails().then(|| format!("rerun: {}", rerun::command(matrix, column, test)));
    let gap = unraced.then(|| Kind::Unraced.label().to_owned());
    let lines = gap.into_iter().chain(describe::details(test)).chain(device).chain(rerun);
    let body = lines.map(|line| Xml(&line).to_string()).collect::<Vec<_>>().join("\n");
    let (verdict, cause) = (describe::verdict(test.verdict), describe::cause(test));
    let message = if cause == verdict { cause } else { format!("{verdict}: {cause}") };
    let message = Xml(&message);
    if test.verdict.fails() {
        writeln!(out, r#"      <failure type="{verdict}" message="{message}">{body}</failure>"#)?;
    } else if test.verdict != Verdict::Pass {
        // JUnit has no expected failure; skipped keeps it in sight without failing the build.
        writeln!(out, r#"      <skipped message="{message}">{message}</skipped>"#)?;
    }
    if unraced || !test.verdict.fails() && !test.findings.is_empty() {
        writeln!(out, "      <system-out>{body}</system-out>")?;
    }
    writeln!(out, "    </testcase>")
}

/// One line of text in an element or an attribute. XML has no way to hold most control characters.
struct Xml<'a>(&'a str);

impl fmt::Display for Xml<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = printable(self.0);
        let marked =
            text.bytes().fold(false, |any, b| any | matches!(b, b'&' | b'<' | b'>' | b'"' | b'#'));
        // On standard output the file may reach a CI log, where `##[` starts a command.
        if marked {
            f.write_str(&maud::html! { (text) }.0.replace("##", "#&#35;"))
        } else {
            f.write_str(&text)
        }
    }
}
