//! The queries whose faults keep selected tests from being judged. Each is reported as a test,
//! whether or not it is selected itself, so that the run fails unless the fault is listed.

use super::device::{DeviceRun, Judged};
use crate::model::{Ending, Record};
use crate::plan::{Need, Plan, TestKind};
use std::collections::BTreeSet;
use ur_conform_adapters::Missing;
use ur_conform_expectations::Table;

/// The queries that tell whether a device can be split, and into what.
pub(crate) const PARTITIONING: [&str; 2] = ["PARTITION_MAX_SUB_DEVICES", "MAX_COMPUTE_UNITS"];

impl DeviceRun<'_> {
    /// The queries that its fixtures and device tests found at fault.
    pub fn blamed(&self) -> impl Iterator<Item = &str> {
        let probes = self
            .queries
            .values()
            .map(|evidence| &evidence.probe)
            .chain(self.parts.values().flatten());
        let records = probes.chain(self.tasks.values().map(|(_, record)| record));
        records.flat_map(Record::missing).filter_map(|missing| match missing {
            Missing::Blocked { query, .. } => Some(query.as_str()),
            _ => None,
        })
    }
}

/// Where a blamed query's own test finds no such fault, the test that met it is the one to fail.
pub(super) fn blame_the_unexplained(run: &mut DeviceRun<'_>, table: &Table) {
    let explains = |name: &&str| {
        run.judge(name, table).is_some_and(|(judgement, reading)| {
            let probe = table.position(name).map(|index| &run.queries[&index].probe.ending);
            reading.is_failure()
                && (judgement.has_error() || matches!(probe, Some(Ending::NotRun(_))))
        })
    };
    let explained: BTreeSet<String> = run.blamed().filter(explains).map(Into::into).collect();
    let probes = run
        .queries
        .values_mut()
        .map(|evidence| &mut evidence.probe)
        .chain(run.parts.values_mut().flatten());
    for record in probes.chain(run.tasks.values_mut().map(|(_, record)| record)) {
        record.change_missing(&|missing| {
            if let Missing::Blocked { query, error } = missing
                && !explained.contains(query)
            {
                *missing = Missing::Failed(error.clone());
            }
        });
    }
}

/// Each blocker, as the position of its device among `runs` and its position in the table.
pub(super) fn find(
    plan: &Plan<'_>,
    runs: &[DeviceRun<'_>],
    judged: &[Judged],
) -> BTreeSet<(usize, usize)> {
    let (table, selection) = (&plan.table, plan.selection);
    let mut blockers = BTreeSet::new();
    // A crash in one of its calls blocks some tests, though the query has given a value.
    let mut suspect = |(position, query): (usize, usize), crashes_too: bool| {
        let blocks = judged[position].get(&query).is_some_and(|judged| match crashes_too {
            true => super::obstacles::stops_tests(&table.queries[query], judged),
            false => judged.1.is_failure(),
        });
        blockers.extend(blocks.then_some((position, query)));
    };
    for (position, run) in runs.iter().enumerate() {
        let mut names: Vec<&str> = run.blamed().collect();
        if !run.selected {
            // With a sound name or UUID it might have been.
            names.extend(selection.devices.iter().filter_map(|selector| selector.query()));
        }
        let part = format!("{}.0", run.device.id);
        if run.parent.is_none() && run.runnable().any(|test| selection.has_id(&test.id(&part))) {
            let most = run
                .judge(PARTITIONING[0], table)
                .and_then(|(_, reading)| reading.value()?.number());
            names.extend(&PARTITIONING[..if most > Some(1) { 2 } else { 1 }]);
        }
        let queries = names.iter().filter_map(|name| table.position(name));
        queries.for_each(|query| suspect((position, query), false));

        for test in run.runnable() {
            // The argument errors of a getter can be tried with any one of its queries.
            let misuses = run.misuses.get(&test.name).into_iter().flatten();
            let is_replaced = |need: &&Need| {
                misuses.clone().any(|(getter, _)| *getter == table.queries[need.query].getter)
            };
            let owned = |need: &Need| {
                (run.parent.filter(|_| need.of_parent).unwrap_or(position), need.query)
            };
            let needs = test.needs.iter().filter(|need| !is_replaced(need)).map(owned);
            match test.kind {
                TestKind::Query(_) | TestKind::Creation(_) | TestKind::Driver(..) => {}
                TestKind::Rule(..) => needs.for_each(|need| suspect(need, false)),
                TestKind::Arguments | TestKind::DeviceTest(_) => {
                    needs.for_each(|need| suspect(need, true))
                }
            }
        }
    }
    blockers
}
