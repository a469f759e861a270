//! Gives each finding the calls that show it.

use crate::judge::{DeviceResult, DeviceRun};
use crate::model::{Record, Test};
use crate::plan::{Plan, TestKind};
use crate::report::c;
use std::sync::Arc;
use ur_conform_adapters::log::Step;
use ur_conform_expectations::{Release, Table};

/// Fills in the calls of `results`, which were judged from `runs`. The records stay with each
/// test if they are to be `kept`, for a reproducer.
pub(super) fn devices(
    plan: &Plan<'_>,
    runs: &[DeviceRun<'_>],
    results: &mut [DeviceResult],
    kept: bool,
) {
    for (run, result) in runs.iter().zip(results) {
        for result in
            result.tests.iter_mut().filter(|result| kept || !result.test.findings.is_empty())
        {
            let records = records(runs, run, result.test.name(), result.query);
            test(&mut result.test, &records, &plan.table);
            if kept {
                result.records = records.into_iter().cloned().collect();
            }
        }
    }
}

/// Fills in the calls of one test, from its `records`.
pub(super) fn test(test: &mut Test, records: &[&Record], table: &Table) {
    for finding in &mut test.findings {
        finding.calls = c::calls(finding, records, table);
    }
}

/// Fills in the calls of the `native` check's findings, which come once the records are gone.
pub(super) fn comparisons(device: &mut DeviceResult) {
    for result in &mut device.tests {
        let (Some(query), Some(answer)) = (result.query, &result.test.answer) else { continue };
        for finding in result.test.findings.iter_mut().filter(|finding| finding.calls.is_empty()) {
            finding.calls.push(c::plain_read(
                &device.table.queries[query],
                answer.size,
                &device.table,
            ));
        }
    }
}

/// The newest table that fits the calls of a `start` that did not get as far as telling its release.
pub(crate) fn likely_table(start: &Record) -> Arc<Table> {
    let fits = |table: &Arc<Table>| {
        start.steps.iter().all(|step| {
            let Step::Call(call) = step else { return true };
            let declared = table.parameters(&call.function).unwrap_or_default();
            call.arguments
                .iter()
                .all(|(name, _)| name.is_empty() || declared.iter().any(|own| own == name))
        })
    };
    Release::ALL
        .iter()
        .rev()
        .map(|release| Table::builtin(*release))
        .find(fits)
        .unwrap_or_else(|| Table::builtin(Release::LATEST))
}

/// The records that the test `name` of `run` was judged from.
fn records<'a>(
    runs: &'a [DeviceRun<'_>],
    run: &'a DeviceRun<'_>,
    name: &str,
    query: Option<usize>,
) -> Vec<&'a Record> {
    let mut records: Vec<&Record> = Vec::from_iter(run.tasks.get(name).map(|(_, record)| record));
    let found = records.first().copied().and_then(|record| record.found.as_deref());
    records.extend(found.into_iter().flat_map(|found| &found.others));
    records.extend(run.parts.get(name).into_iter().flatten());
    records.extend(run.misuses.get(name).into_iter().flatten().map(|(_, record)| record));
    if let Some(evidence) = query.and_then(|query| run.queries.get(&query)) {
        records.extend([&evidence.probe].into_iter().chain(&evidence.repeats));
    }
    let rule =
        run.runnable().find(|test| test.name == name && matches!(test.kind, TestKind::Rule(..)));
    for need in rule.iter().flat_map(|rule| &rule.needs) {
        let owner = run.parent.filter(|_| need.of_parent).map_or(run, |parent| &runs[parent]);
        records.extend(owner.queries.get(&need.query).map(|evidence| &evidence.probe));
    }
    records
}
