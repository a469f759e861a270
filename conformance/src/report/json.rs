//! The JSON report as a file.

use super::causes::{self, Case};
use super::untested::{Kind, Untested};
use super::{Matrix, rerun};
use crate::model::Test;
use crate::text::printable;
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, Write};

/// One test and its verdict.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Hosted<'a> {
    #[serde(flatten)]
    test: Cow<'a, Test>,
    /// In a merged report, the machines of a test of a whole library.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    hosts: &'a [String],
}

/// Failing findings that are most likely one fault.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Cause<'a> {
    /// The check that they broke.
    check: &'a str,
    /// Their `got`.
    got: &'a str,
    /// The cause, for people.
    title: String,
    /// The ids of their tests.
    tests: Vec<String>,
    /// A shell command that runs the first of them again.
    rerun: String,
}

/// Tests of one device that were not tested, for one reason.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Reason<'a> {
    /// The id of the device, or the backend for tests of a whole library.
    device: &'a str,
    /// What kept them from being tested.
    kind: Kind,
    /// How many tests they are. In a merged report, each member of the device has as many.
    count: usize,
    /// The reason, for people. Rare reasons that differ only in a name or a number count as one.
    reason: String,
}

/// Writes one run, or several as one, with a device or a test a line, for `grep` and `diff`.
/// The tests are made as they are written: those of a fleet may not fit in memory.
pub(crate) fn write(matrix: &Matrix, out: &mut impl Write) -> io::Result<()> {
    let head = serde_json::to_string_pretty(&matrix.report)?;
    out.write_all(escaped(head.strip_suffix("\n}").unwrap_or(&head)).as_bytes())?;
    let failing = causes::failing(matrix);
    let failing = failing.iter().map(|cause| {
        let Case { column, test, finding } = cause.first();
        let (check, rerun) = (finding.check.name(), rerun::command(matrix, column, test));
        Cause { check, got: &finding.got, title: cause.title(), tests: cause.ids(), rerun }
    });
    list("causes", failing, out)?;
    let reasons = matrix.columns.iter().flat_map(|column| {
        let (device, untested) = (&column.id, Untested::of(matrix, column));
        let reasons = untested.reasons().iter();
        Vec::from_iter(reasons.map(|it| Reason {
            device,
            kind: it.kind,
            count: it.count,
            reason: it.text.clone(),
        }))
    });
    list("untested", reasons, out)?;
    list("devices", &matrix.report.devices, out)?;
    let tests = matrix.columns.iter().flat_map(|column| {
        matrix.tests(column).map(|test| {
            let (id, mut test) = (column.test_id(test), Cow::Borrowed(test));
            if test.id != id {
                test.to_mut().id = id;
                test.to_mut().device = column.device.map(|_| column.id.clone());
            }
            Hosted { test, hosts: &column.hosts }
        })
    });
    list("tests", tests, out)?;
    out.write_all(b"\n}\n")
}

fn list(
    name: &str,
    items: impl IntoIterator<Item: Serialize>,
    out: &mut impl Write,
) -> io::Result<()> {
    write!(out, ",\n  \"{name}\": [")?;
    for (position, item) in items.into_iter().enumerate() {
        let comma = if position == 0 { "" } else { "," };
        write!(out, "{comma}\n    {}", escaped(&serde_json::to_string(&item)?))?;
    }
    out.write_all(b"\n  ]")
}

/// JSON lets through some characters that steer a terminal or a CI log, and `--json -` may reach one.
pub(crate) fn escaped(json: &str) -> Cow<'_, str> {
    if matches!(printable(json), Cow::Borrowed(_)) && !json.contains("##") {
        return json.into();
    }
    let escape = |part: &str| match part {
        _ if part == "\n" || printable(part) == part => part.to_owned(),
        _ => part.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    json.split_inclusive(|_| true).map(escape).collect::<String>().replace("##", "#\\u0023").into()
}
