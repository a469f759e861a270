//! The entries that would turn failed runs green.

use super::draft::{Draft, Pins, Remarks};
use super::edit::{Edit, EditError, Splice, after_remarks, lines_of};
use super::entry::token;
use super::index::{Devices, Index};
use super::matcher::{apply, ran};
use super::source::Document;
use crate::model::{Citation, Device, Report, Test};
use crate::text::{counted, some_of};
use crate::vocabulary::{Vocabulary, key};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use ur_conform_expectations::Check;

const PREAMBLE: &str = "\
# Failures that ur-conform expects. A listed test still runs, and fails the run once it passes.
format = 1
";

/// One wrong answer of one test, wherever it was seen.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Failure {
    backend: String,
    /// By its key.
    test: String,
    check: Check,
    got: String,
}

/// A failure in the words of its first report, and its devices.
struct Sightings<'a> {
    name: &'a str,
    got: &'a str,
    devices: Vec<&'a Device>,
    /// A narrower run would not show it, and must not take its entry for stale.
    needs_other_api: bool,
    /// It was an error nowhere, and its entry must not hide one.
    warning: bool,
}

/// Adds entries to `target` for the failures in `reports` that are `wanted`, and are listed neither
/// there, nor in `others`, nor in another file that their run read.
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
    let mut failures = BTreeMap::<Failure, Sightings>::new();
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
                    let failure = Failure {
                        backend: test.backend().to_owned(),
                        test: key(test.name()),
                        check: finding.check,
                        got: token(&finding.got),
                    };
                    let first = Sightings {
                        name: test.name(),
                        got: &finding.got,
                        devices: vec![],
                        needs_other_api: finding.needs_other_api(),
                        warning: true,
                    };
                    let seen = failures.entry(failure).or_insert(first);
                    seen.devices.extend(device);
                    seen.warning &= !finding.fails(false);
                }
            }
        }
    }

    let mut drafts = BTreeMap::<Draft, Vec<&str>>::new();
    for (failure, Sightings { name, got, devices, needs_other_api, warning }) in &failures {
        let results = &results[&(failure.backend.as_str(), failure.test.clone())];
        for (pins, flaky) in scopes(failure.check, devices, results) {
            let (backend, got) = (failure.backend.clone(), (*got).to_owned());
            let flaky = flaky || *needs_other_api;
            let draft =
                Draft { backend, check: failure.check, got, warning: *warning, pins, flaky };
            drafts.entry(draft).or_default().push(name);
        }
    }

    let mut edit = Edit::new(target, splices(target, &drafts, remarks)?, vocabulary)?;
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
    edit.notes.extend((stale > 0).then(|| {
        let tests = counted(stale, "test");
        format!("a listed failure is gone in {tests}; `ur-conform known-failures prune` removes it")
    }));
    Ok(edit)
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
    let text = &target.content.text;
    let mut insertions = BTreeMap::<usize, [String; 2]>::new();
    for (draft, queries) in drafts {
        let last = target.entries.iter().rfind(|entry| entry.backend == draft.backend);
        let at = match last {
            Some(entry) => after_remarks(text, &lines_of(target, entry)?),
            None => text.len(),
        };
        // At the end of the file, its last backend goes on before any new one starts.
        let new = &mut insertions.entry(at).or_default()[usize::from(last.is_none())];
        *new += &format!("\n{}", draft.text(queries, remarks));
    }
    let crlf = text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
    let splice = |(at, new): (usize, [String; 2])| {
        let lead = match &text[..at] {
            "" => PREAMBLE,
            before if before.ends_with('\n') => "",
            _ => "\n",
        };
        let new = lead.to_owned() + &new.concat();
        (at..at, if crlf { new.replace('\n', "\r\n") } else { new })
    };
    Ok(insertions.into_iter().map(splice).collect())
}
