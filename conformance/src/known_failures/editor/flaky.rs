//! Entries whose failures turn out to come and go.

use super::{EditError, Splice, changed, lines_of, remove};
use crate::known_failures::index::{Devices, Index};
use crate::known_failures::matcher::is_gone;
use crate::known_failures::read::Document;
use crate::model::{Report, Test};
use crate::text::some_of;
use crate::vocabulary::key;
use std::collections::{BTreeSet, HashSet};
use toml_edit::Table;
use ur_conform_expectations::names::fold;

/// The changes that mark as flaky what `target` lists and `reports` show to be so, in the tests
/// that are `wanted`. Each comes with what it does, for people.
pub(super) fn mark(
    target: &Document,
    reports: &[Report],
    wanted: &dyn Fn(&Test, &Report) -> bool,
) -> Result<Vec<(Splice, String)>, EditError> {
    let flaky = flaky_items(&Index::of([target]), reports, wanted);
    let mut changes = Vec::new();
    for (position, entry) in target.entries.iter().enumerate() {
        let queries = entry.queries.as_deref().unwrap_or_default();
        let is_flaky = |query: &String| flaky.contains(&(position, query.clone()));
        let names = Vec::from_iter(queries.iter().filter(|query| is_flaky(query)));
        if names.is_empty() {
            continue;
        }
        let lines = lines_of(target, entry)?;
        let text = &target.text[lines.clone()];
        let mut new = changed(text, |table| {
            remove(table, "query", queries.iter().map(|query| !is_flaky(query)));
            set_flaky(table);
        });
        // Its other tests must still be seen to be fixed, so they keep an entry of their own.
        if names.len() < queries.len() {
            let steady =
                changed(text, |table| remove(table, "query", queries.iter().map(is_flaky)));
            new = format!("{steady}\n{new}");
        }
        let (file, line) = (&target.name, entry.citation.line);
        changes.push(((lines, new), format!("{file}:{line}: now flaky: {}", some_of(&names, 3))));
    }
    Ok(changes)
}

/// The position of an entry and the key of a test, where one device both had the listed failure
/// and did not: in two rounds of a run, or in two runs.
fn flaky_items(
    index: &Index,
    reports: &[Report],
    wanted: &dyn Fn(&Test, &Report) -> bool,
) -> BTreeSet<(usize, String)> {
    let (mut failed, mut passed) = (HashSet::new(), HashSet::new());
    for report in reports {
        let devices = Devices::of(report);
        for test in report.tests.iter().filter(|test| wanted(test, report)) {
            let driver = devices.get(test).map(|device| (&device.uuid, &device.driver_version));
            for (position, entry) in index.naming(test, &devices) {
                let case = (position, key(test.name()), (&report.host, &test.id, driver));
                let mut listed = test.findings.iter().filter(|found| entry.lists(found)).peekable();
                if listed.peek().is_some() && entry.must_fail() {
                    failed.insert(case.clone());
                    if listed.all(|found| test.is_intermittent(found)) {
                        passed.insert(case);
                    }
                } else if is_gone(entry, test) && devices.can_refute(test, entry) {
                    passed.insert(case);
                }
            }
        }
    }
    failed.intersection(&passed).map(|(position, name, _)| (*position, name.clone())).collect()
}

fn set_flaky(table: &mut Table) {
    table.retain(|name, _| fold(name) != "flaky");
    table.insert("flaky", toml_edit::value(true));
}
