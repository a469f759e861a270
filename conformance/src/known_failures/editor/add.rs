//! The entries that would turn failed runs green.

use super::draft::{Draft, Pins, Remarks};
use super::{Edit, EditError, Splice, after_remarks, flaky, lines_of};
use crate::known_failures::entry::token;
use crate::known_failures::index::{Devices, Index};
use crate::known_failures::matcher::{apply, ran};
use crate::known_failures::read::Document;
use crate::model::{Citation, Device, Report, Test};
use crate::text::{counted, some_of};
use crate::vocabulary::{Vocabulary, key};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use ur_conform_expectations::Check;

const PREAMBLE: &str = "\
# Failures that ur-conform expects. A listed test still runs, and fails the run once it passes.
format = 1
";

/// Adds entries to `target` for the failures in `reports` that are `wanted`, and are listed neither
/// there, nor in `others`, nor in another file that their run read. It marks the entries that they
/// show to be flaky.
pub(crate) fn add(
    target: &Document,
    others: &[Document],
    reports: &[Report],
    wanted: &dyn Fn(&Test, &Report) -> bool,
    remarks: &Remarks,
    vocabulary: &Vocabulary,
) -> Result<Edit, EditError> {
    let index = Index::of(others.iter().chain([target]));
    let elsewhere = |entry: &Citation| {
        Path::new(&entry.file).file_name() != Path::new(&target.name).file_name()
    };
    // Each wrong answer of each test: its entry in the words of the first report, and its devices.
    let mut failures = BTreeMap::new();
    let mut results = HashMap::<_, Vec<(&Test, &Device, bool)>>::new();
    let mut stale = 0;
    for report in reports {
        let devices = Devices::of(report);
        let mut judged = report.clone();
        apply(&index, &mut judged);
        for (test, judged) in report.tests.iter().zip(&judged.tests) {
            let device = devices.get(test);
            let is_wanted = wanted(test, report);
            let results = results.entry((test.backend(), key(test.name()))).or_default();
            results.extend(device.map(|device| (test, device, is_wanted)));
            stale += usize::from(!judged.stale.is_empty());
            for (finding, judged) in test.findings.iter().zip(&judged.findings) {
                let listed =
                    judged.exemption.is_some() || finding.exemption.as_ref().is_some_and(elsewhere);
                if is_wanted && !listed && finding.fails(report.selection.strict) {
                    let failure =
                        (test.backend(), key(test.name()), finding.check, token(&finding.got));
                    let first = || (Draft::of(test, finding), test.name(), Vec::new());
                    let (draft, _, failing) = failures.entry(failure).or_insert_with(first);
                    draft.include(test, finding);
                    failing.extend(device.or_else(|| devices.virtual_beneath(test)));
                }
            }
        }
    }

    let mut drafts = BTreeMap::<Draft, Vec<&str>>::new();
    for ((backend, test, check, _), (draft, name, failing)) in failures {
        for (pins, flaky) in scopes_by_profile(check, &failing, &results[&(backend, test)]) {
            let draft = Draft { pins, flaky: flaky || draft.flaky, ..draft.clone() };
            drafts.entry(draft).or_default().push(name);
        }
    }

    let (mut all, updates): (Vec<_>, Vec<_>) =
        flaky::mark(target, reports, wanted)?.into_iter().unzip();
    all.extend(splices(target, &drafts, remarks)?);
    all.sort_by_key(|(range, _)| (range.start, range.end));
    let mut edit = Edit::new(target, all, vocabulary)?;
    for (Draft { backend, check, got, flaky, .. }, queries) in &drafts {
        let queries = some_of(queries, 3);
        edit.done.push(format!("[[{backend}]] {check}, got {got}: {queries}"));
        edit.notes.extend(flaky.then(|| {
            let why = match check {
                Check::Native => {
                    "it may not show on every device, or without the device's other API"
                }
                _ => "it passes on the same device, or on one that no key tells apart",
            };
            format!("{queries}: marked flaky, since {why}")
        }));
    }
    edit.updated = updates.len();
    edit.done.extend(updates);
    edit.notes.extend((stale > 0).then(|| {
        let tests = counted(stale, "test");
        format!("a listed failure is gone in {tests}; `ur-conform known-failures prune` removes it")
    }));
    Ok(edit)
}

/// Hardware and each profile of the virtual GPU get entries of their own.
fn scopes_by_profile(
    check: Check,
    failing: &[&Device],
    results: &[(&Test, &Device, bool)],
) -> Vec<(Pins, bool)> {
    let mut profiles = BTreeSet::from_iter(failing.iter().map(|it| it.virtual_profile()));
    profiles.extend(failing.is_empty().then_some(None));
    let of_profile = |profile: Option<&str>| {
        let failing =
            Vec::from_iter(failing.iter().copied().filter(|it| it.virtual_profile() == profile));
        let results = results.iter().copied().filter(|it| it.1.virtual_profile() == profile);
        let mut scopes = scopes(check, &failing, &Vec::from_iter(results));
        for (pins, _) in scopes.iter_mut().filter(|_| profile.is_some()) {
            pins.name.clone_from(&failing[0].name);
        }
        scopes
    };
    profiles.into_iter().flat_map(of_profile).collect()
}

/// The scopes that cover the `failing` devices, each with whether it has to be flaky. None may
/// select a device that passes, where it would be stale at once; and if it can be helped, none
/// selects a device that the user left out.
fn scopes(
    check: Check,
    failing: &[&Device],
    results: &[(&Test, &Device, bool)],
) -> Vec<(Pins, bool)> {
    if failing.is_empty() {
        return vec![(Pins::default(), false)];
    }
    let passes =
        |test: &Test| ran(&[check], test) && test.findings.iter().all(|f| f.check != check);
    let avoiding = |unwanted: bool| {
        let avoided =
            results.iter().filter(|(test, _, wanted)| passes(test) || unwanted && !wanted);
        Pins::separating(failing, &avoided.map(|result| result.1).collect::<Vec<_>>())
    };
    let narrowest = avoiding(true);
    if narrowest.iter().any(|(_, flaky)| *flaky) { avoiding(false) } else { narrowest }
}

/// Each draft goes after the last entry of its backend, or else at the end.
fn splices(
    target: &Document,
    drafts: &BTreeMap<Draft, Vec<&str>>,
    remarks: &Remarks,
) -> Result<Vec<Splice>, EditError> {
    let text = &target.text;
    let mut lead = match text.chars().next_back() {
        None => PREAMBLE,
        Some('\n') => "",
        Some(_) => "\n",
    };
    let mut places = Vec::new();
    for (draft, queries) in drafts {
        let last = target.entries.iter().rfind(|entry| entry.backend == draft.backend);
        let lines = last.map(|entry| lines_of(target, entry)).transpose()?;
        let at = lines.map_or(text.len(), |lines| after_remarks(text, lines.end));
        // At the end of the file, its last backend goes on before any new one starts.
        places.push(((at, last.is_none()), draft.text(queries, remarks)));
    }
    places.sort_by_key(|(place, _)| *place);
    let splice = |((at, _), entry)| {
        let lead = if at == text.len() { std::mem::take(&mut lead) } else { "" };
        (at..at, format!("{lead}\n{entry}"))
    };
    Ok(places.into_iter().map(splice).collect())
}
