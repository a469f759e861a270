//! The words in which files tell of devices, answers and findings. They are not yet escaped.

use crate::model::{Answer, Citation, Device, Finding, Report, Test, Verdict};
use crate::text::{clipped, counted};
use ur_conform_expectations::Severity;

/// Every verdict, the worst first.
pub(crate) const VERDICTS: [Verdict; 6] = [
    Verdict::Fail,
    Verdict::UnexpectedPass,
    Verdict::KnownFailure,
    Verdict::Blocked,
    Verdict::Unsupported,
    Verdict::Pass,
];

/// How many tests have each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    verdicts: [usize; VERDICTS.len()],
    /// Those that do not fail, and have a warning that is not listed.
    pub warned: usize,
}

impl Tally {
    pub fn of<'a>(tests: impl IntoIterator<Item = &'a Test>) -> Self {
        let mut tally = Self::default();
        tests.into_iter().for_each(|test| tally.add(test, 1));
        tally
    }

    /// Counts `test` as often as `times`.
    pub fn add(&mut self, test: &Test, times: usize) {
        self.verdicts[test.verdict as usize] += times;
        self.warned += times * usize::from(warns(test));
    }

    pub fn get(&self, verdict: Verdict) -> usize {
        self.verdicts[verdict as usize]
    }

    pub fn total(&self) -> usize {
        self.verdicts.iter().sum()
    }

    pub fn failing(&self) -> usize {
        VERDICTS.iter().filter(|verdict| verdict.fails()).map(|&verdict| self.get(verdict)).sum()
    }

    /// The verdicts that occur, the worst first.
    pub fn present(self) -> impl Iterator<Item = (Verdict, usize)> {
        VERDICTS.into_iter().map(move |v| (v, self.get(v))).filter(|(_, count)| *count > 0)
    }
}

pub(crate) fn warns(test: &Test) -> bool {
    let warning =
        |found: &Finding| found.severity == Severity::Warning && found.exemption.is_none();
    !test.verdict.fails() && test.findings.iter().any(warning)
}

pub(crate) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::KnownFailure => "known failure",
        Verdict::UnexpectedPass => "unexpected pass",
        Verdict::Unsupported => "unsupported",
        Verdict::Blocked => "blocked",
    }
}

/// `Intel(R) Graphics [0xff20], driver 1.3.24595`
pub(crate) fn device(device: &Device) -> String {
    let name = clipped(device.name.as_deref().unwrap_or("unnamed device"));
    match &device.driver_version {
        Some(version) => format!("{name}, driver {}", clipped(version)),
        None => name,
    }
}

/// The value as people read it, or else its bytes.
pub(crate) fn answer(answer: &Answer) -> String {
    match &answer.text {
        Some(text) if !text.is_empty() => text.clone(),
        _ if !answer.handles.is_empty() => answer.handles.join(", "),
        None if answer.size > 0 => format!("bytes {}", answer.hex),
        _ => "(empty)".to_owned(),
    }
}

/// `domain: expected 0 or 1, got 4`
pub(crate) fn finding(finding: &Finding) -> String {
    let Finding { check, severity, expected, got, .. } = finding;
    let warning = if *severity == Severity::Warning { " (warning)" } else { "" };
    format!("{check}{warning}: expected {}, got {}", clipped(expected), clipped(got))
}

/// `known_failures.toml:12: Returns the raw flag bit (https://…)`
pub(crate) fn citation(Citation { file, line, reason, ticket, .. }: &Citation) -> String {
    let ticket = ticket.as_ref().map(|ticket| format!(" ({ticket})")).unwrap_or_default();
    let reason: Vec<_> = reason.lines().map(str::trim).collect();
    format!("{file}:{line}: {}{ticket}", reason.join(" "))
}

/// Why `test` has its verdict, in one line.
pub(crate) fn cause(test: &Test) -> String {
    let causes: Vec<_> = match test.verdict {
        Verdict::Fail => {
            test.findings.iter().filter(|found| found.exemption.is_none()).map(finding).collect()
        }
        Verdict::KnownFailure => test
            .findings
            .iter()
            .filter_map(|found| found.exemption.as_ref())
            .map(citation)
            .collect(),
        Verdict::UnexpectedPass => test.stale.iter().map(gone).collect(),
        _ => test.reason.iter().cloned().collect(),
    };
    if causes.is_empty() { verdict(test.verdict).to_owned() } else { causes.join("; ") }
}

/// All that was found in `test`, a line at a time.
pub(crate) fn details(test: &Test) -> Vec<String> {
    let mut lines = Vec::new();
    for found in &test.findings {
        let warning = if found.fails(false) { "" } else { " (warning)" };
        lines.push(super::finding::title(test, found) + warning);
        lines.extend(super::finding::lines(test, found).iter().map(|line| format!("  {line}")));
        lines.extend(found.exemption.iter().map(|entry| format!("  known: {}", citation(entry))));
    }
    lines.extend(test.stale.iter().map(gone));
    lines.extend(test.answer.iter().map(|value| format!("value: {}", clipped(&answer(value)))));
    lines.extend(test.output.iter().flat_map(|text| text.lines()).map(|l| format!("driver: {l}")));
    lines
}

pub(crate) fn gone(entry: &Citation) -> String {
    format!("the failure is gone that is listed at {}", citation(entry))
}

/// What is wrong with a run as a whole.
pub(crate) fn troubles(report: &Report) -> Vec<&str> {
    let unexplained = !report.complete && report.errors.is_empty();
    let incomplete = unexplained.then_some("the run is incomplete: not every test was run");
    report.errors.iter().chain(&report.lost).map(String::as_str).chain(incomplete).collect()
}

/// `The selection left out 12 tests, and any backend but ur.`. Nothing if `report` does not say.
pub(crate) fn left_out(report: &Report) -> Option<String> {
    let backends = report.selection.backends.join(", ");
    let left_out = match (report.left_out?, backends.is_empty()) {
        (0, true) => "no test".into(),
        (0, false) => format!("no test of {backends}, but every other backend"),
        (count, true) => counted(count, "test"),
        (count, false) => format!("{}, and any backend but {backends}", counted(count, "test")),
    };
    Some(format!("The selection left out {left_out}."))
}
