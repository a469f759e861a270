//! Findings grouped by what is most likely one fault, across queries, devices and sub-devices.

use super::finding;
use super::matrix::{Column, Matrix};
use crate::model::{Citation, Finding, Test, Verdict};
use crate::text::{counted, some_of};
use crate::vocabulary::key;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use ur_conform_expectations::{Check, Severity};

/// Every device has these tests, and one library answers them all.
const LOADER: &str = "loader";
/// The innermost frames that two crashes of one cause share. Those of `abort` alone are always the same.
const FRAMES: usize = 10;

/// A finding, and where it was found.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub column: &'a Column,
    pub test: &'a Test,
    pub finding: &'a Finding,
}

/// Findings with one check and one `got`, in the report's order. There is at least one.
pub(crate) struct Cause<'a>(Vec<Case<'a>>);

/// How bad a finding is, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Harm {
    Death,
    MemoryOverwritten,
    WrongResult,
    Other,
}

/// The causes of the findings that fail a test.
pub(crate) fn failing<'a>(matrix: &'a Matrix<'_>) -> Vec<Cause<'a>> {
    let strict = matrix.report.selection.strict;
    group(unlisted(matrix).filter(|case| fails(case, strict)))
}

/// The causes of the warnings that are not listed and fail nothing.
pub(super) fn warnings<'a>(matrix: &'a Matrix<'_>) -> Vec<Cause<'a>> {
    let strict = matrix.report.selection.strict;
    group(unlisted(matrix).filter(|case| !fails(case, strict)))
}

/// Each entry that lists a failure that is gone, with the tests that it is gone from.
pub(super) fn stale<'a>(
    matrix: &'a Matrix<'_>,
) -> Vec<(&'a Citation, Vec<(&'a Column, &'a Test)>)> {
    let mut entries = BTreeMap::new();
    for (column, test) in matrix.cells().filter(|(_, test)| test.verdict.fails()) {
        for entry in &test.stale {
            entries
                .entry((&entry.file, entry.line))
                .or_insert((entry, Vec::new()))
                .1
                .push((column, test));
        }
    }
    entries.into_values().collect()
}

fn unlisted<'a>(matrix: &'a Matrix<'_>) -> impl Iterator<Item = Case<'a>> {
    let cases = matrix.cells().flat_map(|(column, test)| {
        test.findings.iter().map(move |finding| Case { column, test, finding })
    });
    cases.filter(|case| case.finding.exemption.is_none())
}

fn fails(Case { test, finding, .. }: &Case<'_>, strict: bool) -> bool {
    // A merged report may hold a strict run's failures without being strict itself.
    let by_warnings =
        || test.findings.iter().all(|found| !found.fails(false) || found.exemption.is_some());
    finding.fails(strict) || (test.verdict == Verdict::Fail && by_warnings())
}

/// The causes of `cases`: the worst first, and of equally bad ones the widest.
pub(crate) fn group<'a>(cases: impl IntoIterator<Item = Case<'a>>) -> Vec<Cause<'a>> {
    let (mut causes, mut positions) = (Vec::new(), HashMap::new());
    for case in cases {
        let Finding { check, severity, got, call, backtrace, .. } = case.finding;
        let function = call.split('(').next();
        // A hang is caught at a different instruction each time.
        let frames = (*check != Check::Timeout).then(|| &backtrace[..backtrace.len().min(FRAMES)]);
        let place = (case.test.family == LOADER, function, frames);
        let position =
            *positions.entry((check, severity, got, place, subject(&case))).or_insert(causes.len());
        if position == causes.len() {
            causes.push(Cause(Vec::new()));
        }
        causes[position].0.push(case);
    }
    causes.sort_by_key(|cause| {
        let finding = cause.first().finding;
        (finding.severity == Severity::Warning, harm(finding), Reverse(cause.0.len()))
    });
    causes
}

/// What else two findings must share. One slip breaks the calling contract of many queries in the
/// same way, and a failing function fails whatever calls it; but two wrong values are two faults.
fn subject(Case { test, finding, .. }: &Case<'_>) -> String {
    match (finding.check, harm(finding)) {
        // A getter that refuses valid calls has one fault, whether or not the queries are optional.
        (Check::Supported, _) if finding.expected.starts_with("SUCCESS") => {
            let getter = test.query.as_ref().and_then(|query| query.split("_INFO_").next());
            getter.unwrap_or_default().into()
        }
        (Check::Size | Check::Written | Check::String | Check::Domain | Check::Stable, _) => {
            finding.expected.clone()
        }
        (_, Harm::WrongResult) => key(test.name()),
        _ => finding.expected.clone(),
    }
}

fn harm(finding: &Finding) -> Harm {
    match finding.check {
        Check::Crash | Check::Timeout => Harm::Death,
        Check::Bounds | Check::Sanitizer => Harm::MemoryOverwritten,
        Check::Supported | Check::Read | Check::ShortBuffer | Check::Arguments => Harm::Other,
        _ if finding.expected == "SUCCESS" => Harm::Other,
        _ => Harm::WrongResult,
    }
}

impl<'a> Cause<'a> {
    /// The one that stands for all.
    pub fn first(&self) -> Case<'a> {
        self.0[0]
    }

    pub fn cases(&self) -> &[Case<'a>] {
        &self.0
    }

    /// `short_buffer: INVALID_VALUE instead of INVALID_SIZE`
    pub fn title(&self) -> String {
        finding::title(self.first().test, self.first().finding)
    }

    /// The ids of its tests, each once.
    pub fn ids(&self) -> Vec<String> {
        let mut ids: Vec<_> = self.0.iter().map(|case| case.column.test_id(case.test)).collect();
        ids.dedup();
        ids
    }

    /// The names of its tests, each once.
    pub fn names(&self) -> Vec<&'a str> {
        distinct(self.0.iter().map(|case| case.test.name()))
    }

    pub fn reach(&self, matrix: &Matrix<'_>) -> String {
        reach(matrix, &Vec::from_iter(self.0.iter().map(|case| (case.column, case.test))))
    }
}

/// `61 queries on 4 devices of ur_opencl`, or the id of a single test.
pub(crate) fn reach(matrix: &Matrix<'_>, tests: &[(&Column, &Test)]) -> String {
    let (column, test) = tests[0];
    let names = distinct(tests.iter().map(|(_, test)| test.name()));
    let what = match names.len() {
        1 => test.name().to_owned(),
        count if tests.iter().all(|(_, test)| test.query.is_some()) => format!("{count} queries"),
        count => format!("{count} tests"),
    };
    let columns: HashMap<&str, usize> =
        tests.iter().map(|(column, _)| (&*column.id, matrix.weight(column))).collect();
    let backends = some_of(&distinct(tests.iter().map(|(_, test)| test.backend())), 4);
    match columns.values().sum() {
        _ if tests.iter().all(|(_, test)| test.family == LOADER) => format!("{what} of the loader"),
        1 if names.len() == 1 => column.test_id(test),
        1 => format!("{what} on {}", column.id),
        count if column.device.is_none() => format!("{what} of {backends}, {count} times"),
        count => format!("{what} on {} of {backends}", counted(count, "device")),
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}
