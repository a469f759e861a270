//! The queries whose faults keep selected tests from being judged. Each is reported as a test,
//! whether or not it is selected itself, so that the run fails unless the fault is listed.

use super::discover::PARTITIONING;
use super::examinee::{Context, Examinee};
use super::gather::Stage;
use crate::plan::{Kind, Need};
use crate::worker::{Ending, Record, Reply};
use std::collections::BTreeSet;
use ur_conform_adapters::Missing;

impl Stage<'_, '_, '_> {
    /// Probes each query that a fixture or a device test found at fault. Where the probe finds no
    /// such fault, the test that met it is the one to fail.
    pub fn probe_blockers(&mut self) {
        let table = &self.context.table;
        let positions =
            |examinee| named(examinee).filter_map(|name| table.position(name)).collect();
        let wanted: Vec<Vec<usize>> = self.examinees.iter().map(positions).collect();
        self.probe(&wanted);
        for examinee in self.examinees.iter_mut() {
            let explains = |name: &&str| {
                let (Some(index), Some((judgement, reading))) =
                    (table.position(name), examinee.judge(name, table))
                else {
                    return false;
                };
                let not_run = matches!(examinee.queries[&index].probe.ending, Ending::NotRun(_));
                reading.is_failure() && (not_run || judgement.has_error())
            };
            let explained: BTreeSet<String> =
                named(examinee).filter(explains).map(Into::into).collect();
            let probes = examinee.queries.values_mut().map(|evidence| &mut evidence.probe);
            for record in probes.chain(examinee.tasks.values_mut().map(|(_, record)| record)) {
                if let Some(Reply::Missing(Missing::Blocked { query, error })) = record.reply()
                    && !explained.contains(query)
                {
                    record.ending = Ending::Replied(Reply::Missing(Missing::Failed(error.clone())));
                }
            }
        }
    }
}

/// Each blocker, as the position of its examinee and its position in the table.
pub(super) fn blockers(
    context: &Context<'_>,
    examinees: &[Examinee<'_>],
) -> BTreeSet<(usize, usize)> {
    let (table, selection) = (&context.table, &context.setup.selection);
    let mut suspects = BTreeSet::new();
    let mut crashes_too = BTreeSet::new();
    for (position, examinee) in examinees.iter().enumerate() {
        let mut names: Vec<&str> = named(examinee).collect();
        if !examinee.selected {
            // With a sound name or UUID it might have been.
            names.extend(selection.devices.iter().filter_map(|selector| selector.query()));
        }
        let part = format!("{}.0", examinee.device.id);
        if examinee.parent.is_none()
            && examinee.tests.iter().any(|test| selection.has_id(&test.id(&part)))
        {
            let most = examinee
                .judge(PARTITIONING[0], table)
                .and_then(|(_, reading)| reading.value()?.number());
            names.extend(&PARTITIONING[..if most > Some(1) { 2 } else { 1 }]);
        }
        suspects.extend(names.iter().filter_map(|name| Some((position, table.position(name)?))));

        for test in
            examinee.tests.iter().filter(|test| examinee.skipped(&test.name, context).is_none())
        {
            // The argument errors of a getter can be tried with any one of its queries.
            let misuses = examinee.misuses.get(test.name.as_str()).into_iter().flatten();
            let is_replaced = |need: &&Need| {
                misuses.clone().any(|(getter, _)| *getter == table.queries[need.query].getter)
            };
            let owned = |need: &Need| {
                (examinee.parent.filter(|_| need.of_parent).unwrap_or(position), need.query)
            };
            let needs = test.needs.iter().filter(|need| !is_replaced(need)).map(owned);
            match test.kind {
                Kind::Query(_) | Kind::Creation(_) => {}
                Kind::Rule(..) => suspects.extend(needs),
                Kind::Arguments | Kind::Experiment(_) => crashes_too.extend(needs),
            }
        }
    }
    let blocks = |suspect: &(usize, usize)| {
        let judged = examinees[suspect.0].judge(&table.queries[suspect.1].name, table);
        judged.is_some_and(|(judgement, reading)| {
            reading.is_failure() || judgement.is_fatal() && crashes_too.contains(suspect)
        })
    };
    suspects.union(&crashes_too).copied().filter(blocks).collect()
}

/// The queries that fixtures and device tests found at fault.
fn named<'a>(examinee: &'a Examinee<'_>) -> impl Iterator<Item = &'a str> {
    let probes = examinee.queries.values().map(|evidence| &evidence.probe);
    let records = probes.chain(examinee.tasks.values().map(|(_, record)| record));
    records.filter_map(|record: &Record| match record.reply()? {
        Reply::Missing(Missing::Blocked { query, .. }) => Some(query.as_str()),
        _ => None,
    })
}
