//! Removing what runs prove fixed.

use super::{Edit, EditError, changed, is_comment, lines_of, remove, with_gap};
use crate::known_failures::entry::Entry;
use crate::known_failures::index::{Devices, Index};
use crate::known_failures::matcher::{is_gone, ran};
use crate::known_failures::read::Document;
use crate::known_failures::scope::{uuid_digits, uuids};
use crate::known_failures::wildcards::{Wildcards, has_every_backend};
use crate::model::{Finding, Report, Test, Verdict};
use crate::text::some_of;
use crate::vocabulary::{Vocabulary, key};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use ur_conform_expectations::Check;

/// The variables by which a run sees only some of a machine's devices.
const DEVICE_MASKS: [&str; 8] = [
    "ONEAPI_DEVICE_SELECTOR",
    "UR_ADAPTERS_FORCE_LOAD",
    "ZE_AFFINITY_MASK",
    "CUDA_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "POCL_DEVICES",
];

/// What runs show of one check of one query in an entry. The greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Proof {
    None,
    Fixed,
    /// A strict run needs it, for a warning.
    Warning,
    /// The check was kept from running, or from racing, on a device that may need it.
    Blocked,
    Needed,
}

/// What runs show of a file's entries, which go by their positions.
#[derive(Default)]
struct Evidence {
    proofs: HashMap<(usize, String, Check), Proof>,
    /// For each query that fails a run as an unexpected pass, one such test.
    stale: HashMap<(usize, String), String>,
    /// For each query that passed in a narrowed run, what that run left out.
    unseen: HashMap<(usize, String), String>,
}

/// Removes from `document` the entries and items that `reports` prove fixed and none still needs.
/// A run that left devices out proves nothing fixed, unless the user has `trust` in it.
pub(crate) fn prune(
    document: &Document,
    reports: &[Report],
    trust: bool,
    vocabulary: &Vocabulary,
) -> Result<Edit, EditError> {
    let index = Index::of([document]);
    let mut evidence = Evidence::default();
    reports.iter().for_each(|report| evidence.gather(&index, report, trust));

    let (mut splices, mut done, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    let every = ["*".to_owned()];
    for (position, entry) in index.entries.iter().enumerate().filter(|(_, e)| e.must_fail()) {
        let queries = entry.queries.as_deref().unwrap_or(&every);
        let proof = |query: &String, &check: &Check| {
            evidence.proofs.get(&(position, query.clone(), check)).copied().unwrap_or(Proof::None)
        };
        let fixed = |query: &String, check: &Check| proof(query, check) == Proof::Fixed;
        let (gone, kept): (Vec<_>, Vec<_>) =
            queries.iter().partition(|query| entry.checks.iter().all(|check| fixed(query, check)));
        let idle = |check: &&Check| kept.iter().all(|query| fixed(query, check));
        let idle: Vec<_> = entry.checks.iter().filter(idle).collect();

        let place = format!("{}:{}", document.name, entry.citation.line);
        for query in &kept {
            let item = (position, (*query).clone());
            let worst = entry.checks.iter().map(|check| proof(query, check)).max();
            let why = match (worst, evidence.stale.get(&item), evidence.unseen.get(&item)) {
                (Some(Proof::Blocked), Some(test), _) => {
                    format!(
                        "{test} passes, but {query} is blocked or did not race elsewhere; narrow the entry"
                    )
                }
                (Some(Proof::Warning | Proof::Needed), Some(test), _) => {
                    format!("{test} passes, but {query} fails elsewhere; narrow the entry")
                }
                (Some(Proof::None), _, Some(cause)) => format!(
                    "{query} is kept, since the run {cause}; --trust-narrowed-runs removes it"
                ),
                _ => continue,
            };
            notes.push(format!("{place}: {why}"));
        }
        let mut proofs = kept.iter().flat_map(|q| entry.checks.iter().map(move |c| proof(q, c)));
        let warns = entry.severity.is_none()
            && !kept.is_empty()
            && proofs.all(|proof| matches!(proof, Proof::Fixed | Proof::Warning));
        if gone.is_empty() && idle.is_empty() && !warns {
            continue;
        }
        let (text, lines) = (&document.text, lines_of(document, entry)?);
        if kept.is_empty() {
            if text[..lines.start].lines().next_back().is_some_and(is_comment) {
                notes.push(format!("{place}: the comment above this entry is kept"));
            }
            splices.push((with_gap(text, lines), String::new()));
            done.push(format!("{place}: the entry for {}", some_of(&gone, 3)));
            continue;
        }
        let new = changed(&text[lines.clone()], |table| {
            remove(table, "query", queries.iter().map(|query| gone.contains(&query)));
            remove(table, "check", entry.checks.iter().map(|check| idle.contains(&check)));
            table.extend(warns.then_some(("severity", "warning")));
        });
        splices.push((lines, new));
        let checks = idle.iter().map(|check| format!("the check {check}"));
        let errors = warns.then(|| "its errors, so it lists warnings alone".to_owned());
        let items: Vec<_> = gone.into_iter().cloned().chain(checks).chain(errors).collect();
        done.push(format!("{place}: {}", some_of(&items, 10)));
    }
    notes.extend(flaky_notes(document, &evidence));
    let mut edit = Edit::new(document, splices, vocabulary)?;
    (edit.done, edit.notes) = (done, notes);
    Ok(edit)
}

/// A note on each flaky entry of `document` that the runs bear on. No run can prove one fixed.
fn flaky_notes(document: &Document, evidence: &Evidence) -> Vec<String> {
    let mut names = BTreeMap::<usize, (BTreeSet<&str>, bool)>::new();
    let unseen = evidence.unseen.keys().map(|(position, name)| (position, name, Proof::Fixed));
    let proofs =
        evidence.proofs.iter().map(|((position, name, _), proof)| (position, name, *proof));
    for (position, name, proof) in proofs.chain(unseen).filter(|it| it.2 != Proof::None) {
        if document.entries[*position].citation.flaky {
            let (names, is_seen) = names.entry(*position).or_default();
            names.insert(name);
            *is_seen |= matches!(proof, Proof::Needed | Proof::Warning);
        }
    }
    let note = |(position, (names, is_seen)): (usize, (BTreeSet<&str>, bool))| {
        let (line, names) = (document.entries[position].citation.line, Vec::from_iter(names));
        let advice = match is_seen {
            true => "",
            false => "; no report has its failure, so remove it by hand if that is fixed",
        };
        format!(
            "{}:{line}: the flaky entry for {} is kept{advice}",
            document.name,
            some_of(&names, 3)
        )
    };
    names.into_iter().map(note).collect()
}

impl Evidence {
    fn gather(&mut self, index: &Index, report: &Report, trust: bool) {
        let (devices, strict) = (Devices::of(report), report.selection.strict);
        let mut found = Vec::new();
        for test in &report.tests {
            for (position, entry) in index.naming(test, &devices) {
                if !devices.can_refute(test, entry) {
                    continue;
                }
                let name = key(test.name());
                for &check in &entry.checks {
                    found.push((position, name.clone(), check, proof(entry, check, test, strict)));
                }
                if is_gone(entry, test) {
                    self.stale.insert((position, name), format!("{} on {}", test.id, report.host));
                }
            }
        }
        let weigh = |strict| {
            Wildcards::weigh(index, report, &devices, |e, found| e.is_needed_for(found, strict))
        };
        let (errors, Wildcards { matched, gone, unraced }) = (weigh(false).matched, weigh(strict));
        let every = |proof| move |(position, check)| (position, "*".to_owned(), check, proof);
        found.extend(errors.into_iter().map(every(Proof::Needed)));
        found.extend(matched.into_iter().map(every(Proof::Warning)));
        found.extend(unraced.into_iter().map(every(Proof::Blocked)));
        found.extend(gone.into_keys().map(every(Proof::Fixed)));

        let tested: HashSet<_> =
            report.tests.iter().map(|test| (test.device.as_deref(), key(test.name()))).collect();
        let mut causes = HashMap::new();
        for (position, name, check, proof) in found {
            let entry = &index.entries[position];
            let cause = (proof == Proof::Fixed && !trust).then(|| {
                let has_test = |id| tested.contains(&(Some(id), name.clone()));
                let cause = || narrowing(entry, report, &devices, has_test);
                causes.entry((position, name.clone())).or_insert_with(cause).is_some()
            });
            if cause != Some(true) {
                self.record((position, name, check), proof);
            }
        }
        self.unseen.extend(causes.into_iter().filter_map(|(item, cause)| Some((item, cause?))));
    }

    fn record(&mut self, item: (usize, String, Check), proof: Proof) {
        let known = self.proofs.entry(item).or_insert(proof);
        *known = proof.max(*known);
    }
}

/// How the run may have missed a device that needs `entry`, if it may have.
fn narrowing<'a>(
    entry: &Entry,
    report: &'a Report,
    devices: &Devices<'a>,
    has_test: impl Fn(&'a str) -> bool,
) -> Option<String> {
    let selected = || devices.selected_by(entry);
    let seen: BTreeSet<_> = selected().flat_map(uuids).filter_map(uuid_digits).collect();
    // A mask that the entry itself asks for hides nothing that it is about.
    let mask = DEVICE_MASKS
        .into_iter()
        .find(|&mask| report.variables.contains_key(mask) && !entry.scope.env.contains_key(mask));
    let cause = if !report.complete || !report.errors.is_empty() {
        return Some("was incomplete".to_owned());
    } else if !report.selection.filters.is_empty() && !selected().all(|d| has_test(&d.id)) {
        "a filter"
    } else if !has_every_backend(entry, report) {
        "--backend"
    } else if !entry.scope.uuids.is_empty() && entry.scope.uuids.is_subset(&seen) {
        return None;
    } else if !report.selection.devices.is_empty() {
        "--device"
    } else {
        mask?
    };
    Some(format!("was narrowed by {cause}"))
}

/// Another wrong answer keeps the entry for the user to correct, until it has an entry of its own.
/// An error that has become a warning is fixed, unless the run was strict.
fn proof(entry: &Entry, check: Check, test: &Test, strict: bool) -> Proof {
    let findings = || test.findings.iter().filter(|finding| finding.check == check);
    let unlisted = |f: &Finding| f.fails(strict) && f.exemption.is_none() && !entry.lists(f);
    if findings().any(|finding| entry.is_needed_for(finding, false) || unlisted(finding)) {
        Proof::Needed
    } else if findings().any(|finding| entry.is_needed_for(finding, strict)) {
        Proof::Warning
    } else if ran(&[check], test) || is_gone(entry, test) {
        Proof::Fixed
    } else if test.verdict == Verdict::Blocked
        || test.is_unraced()
        || test.findings.iter().any(|f| f.fails(false))
    {
        Proof::Blocked
    } else {
        Proof::None
    }
}
