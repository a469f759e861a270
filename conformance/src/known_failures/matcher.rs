//! Findings against entries: every failure must be listed, and every listed one must be there.

use super::entry::Entry;
use super::index::{Devices, Index};
use super::read::BUILTIN;
use super::wildcards::Wildcards;
use crate::model::{Citation, Report, Test, Verdict};
use crate::text::some_of;
use std::collections::{BTreeMap, BTreeSet};
use ur_conform_expectations::Check;

/// What the entries say of one test.
#[derive(Default)]
struct Ruling {
    /// One for each finding.
    exemptions: Vec<Option<Citation>>,
    stale: Vec<Citation>,
}

/// Cites the exemptions in `report` and settles each verdict. A report may be judged again.
pub(super) fn apply(index: &Index, report: &mut Report) {
    let devices = Devices::of(report);
    let mut rulings: Vec<_> = report.tests.iter().map(|test| rule(index, test, &devices)).collect();
    let wildcards = Wildcards::weigh(index, report, &devices, |_, _| true);
    for (position, entry) in index.entries.iter().enumerate() {
        if let Some(test) = wildcards.witness(position, entry) {
            rulings[test].stale.push(entry.citation.clone());
        }
    }
    let mut notes = fixed_in_builtin(&report.tests, &rulings);
    notes.extend(only_warnings(index, report, &devices));
    notes.extend(slips(index));
    notes.retain(|note| !report.notes.contains(note));
    report.notes.extend(notes);
    let strict = report.selection.strict;
    for (test, ruling) in report.tests.iter_mut().zip(rulings) {
        for (finding, exemption) in test.findings.iter_mut().zip(ruling.exemptions) {
            finding.exemption = exemption;
        }
        test.stale = ruling.stale.into_iter().filter(|entry| entry.file != BUILTIN).collect();
        test.verdict = verdict(test, strict);
    }
}

/// A user cannot edit `builtin`, so its stale entries are notes, and fail nothing.
fn fixed_in_builtin(tests: &[Test], rulings: &[Ruling]) -> Vec<String> {
    let mut fixed = BTreeMap::<_, Vec<&str>>::new();
    for (test, ruling) in tests.iter().zip(rulings) {
        for entry in ruling.stale.iter().filter(|entry| entry.file == BUILTIN) {
            fixed.entry((entry.line, &entry.reason)).or_default().push(&test.id);
        }
    }
    let note = |((line, reason), tests): (_, Vec<_>)| {
        format!("the fault of {BUILTIN}:{line} is gone from {}: {reason}", some_of(&tests, 2))
    };
    fixed.into_iter().map(note).collect()
}

/// An entry whose error has become a warning is not stale, and would hide the error's return.
fn only_warnings(index: &Index, report: &Report, devices: &Devices) -> Option<String> {
    let listing = |fails: bool| {
        let mut seen = BTreeSet::new();
        for test in &report.tests {
            for finding in test.findings.iter().filter(|it| it.fails(false) == fails) {
                let named = index.naming(test, devices).into_iter();
                for (position, entry) in named.chain(index.wildcards(test, finding, devices)) {
                    let is_own = entry.citation.file != BUILTIN && entry.severity.is_none();
                    if is_own && entry.lists(finding) && entry.must_fail() {
                        seen.insert((position, entry.queries.as_ref().map(|_| test.name())));
                    }
                }
            }
        }
        seen
    };
    let warned = Some(listing(false)).filter(|warned| !warned.is_empty())?;
    let needed = listing(true);
    let cited = warned.difference(&needed).map(|&(position, _)| &index.entries[position].citation);
    let mut places: Vec<_> = cited.map(|entry| format!("{}:{}", entry.file, entry.line)).collect();
    places.dedup();
    (!places.is_empty()).then(|| {
        format!(
            "what is listed at {} is only a warning now, and the entry would hide an error; \
             `ur-conform known-failures prune` mends it",
            some_of(&places, 3)
        )
    })
}

/// The first few values that make an entry match nothing, unnoticed.
fn slips(index: &Index) -> impl Iterator<Item = String> {
    let all = index.entries.iter().flat_map(|e| e.slips.iter().map(|slip| (&e.citation, slip)));
    all.take(3).map(|(entry, slip)| format!("{}:{}: {}", entry.file, entry.line, slip.cause))
}

fn rule(index: &Index, test: &Test, devices: &Devices) -> Ruling {
    let named = index.naming(test, devices);
    if named.is_empty() && test.findings.is_empty() {
        return Ruling::default();
    }
    let exemption = |finding| {
        let by_name = named.iter().copied().find(|(_, entry)| entry.lists(finding));
        let listed = by_name.or_else(|| index.wildcards(test, finding, devices).first().copied());
        listed.map(|(_, entry)| entry.citation.clone())
    };
    let stale =
        named.iter().filter(|(_, entry)| is_gone(entry, test) && devices.can_refute(test, entry));
    Ruling {
        exemptions: test.findings.iter().map(exemption).collect(),
        stale: stale.map(|(_, entry)| entry.citation.clone()).collect(),
    }
}

/// Whether the checks that `entry` lists ran in `test` and found nothing. A warning is something,
/// and so is another wrong answer, which fails by itself.
pub(super) fn is_gone(entry: &Entry, test: &Test) -> bool {
    entry.must_fail()
        && ran(&entry.checks, test)
        && !test.findings.iter().any(|finding| entry.checks.contains(&finding.check))
}

/// Whether `test` tried all of `checks` that it has. Where nothing went wrong, a check that did not
/// run does not apply, as `string` to a number; but `native` may have lacked its library.
/// A test that could not provoke its race has tried none.
pub(super) fn ran(checks: &[Check], test: &Test) -> bool {
    let unhindered = test.findings.is_empty() && test.verdict != Verdict::Blocked;
    let checked = |check: &Check| test.checked.contains(check);
    !test.is_unraced()
        && checks.iter().any(checked)
        && checks.iter().all(|check| checked(check) || unhindered && *check != Check::Native)
}

fn verdict(test: &Test, strict: bool) -> Verdict {
    let mut failing = test.findings.iter().filter(|finding| finding.fails(strict));
    if failing.clone().any(|finding| finding.exemption.is_none()) {
        Verdict::Fail
    } else if !test.stale.is_empty() {
        Verdict::UnexpectedPass
    } else if failing.next().is_some() {
        Verdict::KnownFailure
    } else if matches!(test.verdict, Verdict::Unsupported | Verdict::Blocked) {
        test.verdict
    } else {
        Verdict::Pass
    }
}
