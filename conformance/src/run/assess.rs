//! Hands each test's records to the judge.

use super::blockers::blockers;
use super::examinee::{Context, Examinee};
use super::{Depth, Examined, Tested};
use crate::judge::{self, Judgement, Operand, Reading};
use crate::plan::{Kind, Need, Planned};
use crate::vocabulary::NATIVE_HANDLE;
use crate::worker::{Ending, Reply};
use std::collections::BTreeSet;
use ur_conform_expectations::Query;

/// What the judge made of each query that was probed, by position in the table.
type Judged = Vec<Option<(Judgement, Reading)>>;

/// Judges every test of `examinees`.
pub(super) fn assess(context: &Context<'_>, examinees: Vec<Examinee<'_>>) -> Vec<Examined> {
    let table = &context.table;
    let judge_queries = |examinee: &Examinee<'_>| -> Judged {
        let judge = |(index, query)| {
            Some(judge::query(query, &examinee.device, examinee.queries.get(&index)?))
        };
        table.queries.iter().enumerate().map(judge).collect()
    };
    let mut judged: Vec<Judged> = examinees.iter().map(judge_queries).collect();
    let blockers =
        if context.depth == Depth::Full { blockers(context, &examinees) } else { BTreeSet::new() };
    let mut all = Vec::new();
    for (position, mut examinee) in examinees.into_iter().enumerate() {
        let mut tests = Vec::with_capacity(examinee.tests.len());
        for test in std::mem::take(&mut examinee.tests) {
            let judgement = judge_test(context, test, &mut examinee, position, &mut judged);
            let query = if let Kind::Query(index) = test.kind { Some(index) } else { None };
            let reading = query
                .and_then(|index| judged[position][index].as_ref())
                .map(|(_, reading)| reading.clone());
            let (device, symbol) =
                (&examinee.device.id, query.map(|index| table.queries[index].symbol.as_str()));
            let test = judgement.into_test(test.id(device), Some(device), test.family, symbol);
            tests.push(Tested {
                test,
                query,
                reading: reading.unwrap_or_default(),
                incidental: false,
            });
        }
        for &(_, index) in blockers.range((position, 0)..(position + 1, 0)) {
            let unselected = tests.iter().all(|tested| tested.query != Some(index));
            if let Some((judgement, reading)) =
                judged[position][index].clone().filter(|_| unselected)
            {
                let (device, query) = (&examinee.device.id, &table.queries[index]);
                let id = [device, query.family, query.label()].join("::");
                let test = judgement.into_test(id, Some(device), query.family, Some(&query.symbol));
                tests.push(Tested { test, query: Some(index), reading, incidental: true });
            }
        }
        let fatal = |(query, judged): (&Query, &Option<(Judgement, Reading)>)| {
            let is_test = || tests.iter().any(|tested| tested.test.name() == query.label());
            (judged.as_ref()?.0.is_fatal() && !is_test()).then(|| query.label().to_owned())
        };
        let unselected_deaths =
            table.queries.iter().zip(&judged[position]).filter_map(fatal).collect();
        let mut opinion = None;
        for (name, (family, record)) in examinee.tasks {
            let id = [&examinee.device.id, family, &name].join("::");
            let test =
                judge::task(&record, &name).into_test(id, Some(&examinee.device.id), family, None);
            tests.push(Tested { test, query: None, reading: Reading::Failed, incidental: true });
            if let (NATIVE_HANDLE, Ending::Replied(Reply::Opinion(given))) =
                (name.as_str(), record.ending)
            {
                opinion = Some(given);
            }
        }
        let Examinee { device, place, selected, .. } = examinee;
        all.push(Examined {
            device,
            place,
            table: table.clone(),
            selected,
            layered: context.layered,
            opinion,
            unselected_deaths,
            tests,
        });
    }
    all
}

fn judge_test(
    context: &Context<'_>,
    test: &Planned,
    examinee: &mut Examinee<'_>,
    position: usize,
    judged: &mut [Judged],
) -> Judgement {
    let task = examinee.tasks.remove(&test.name);
    if context.depth == Depth::List {
        return Judgement::blocked("only listed");
    }
    if let Some(record) = examinee.skipped(&test.name, context) {
        return judge::task(&record, &test.name);
    }
    let devices = (position, examinee.parent);
    let judgement = match &test.kind {
        Kind::Query(index) => {
            judged[position][*index].as_mut().map(|(judgement, _)| std::mem::take(judgement))
        }
        Kind::Rule(rule, _) => Some(judge::rule(rule, &operands(context, test, devices, judged))),
        Kind::Arguments => Some(match examinee.misuses.get(test.name.as_str()) {
            Some(misuses) => judge::arguments(misuses),
            None if operands(context, test, devices, judged)
                .iter()
                .all(|operand| *operand.reading == Reading::Unsupported) =>
            {
                Judgement::unsupported("no query of this object is supported")
            }
            None => Judgement::blocked("no query answered that could be misused"),
        }),
        Kind::Creation(_) | Kind::Experiment(_) => {
            task.map(|(_, record)| judge::task(&record, &test.name))
        }
    };
    judgement.unwrap_or_else(|| Judgement::blocked("it was not run"))
}

/// What the queries that `test` needs gave on its device, or on the parent.
fn operands<'a>(
    context: &'a Context<'_>,
    test: &Planned,
    (own, parent): (usize, Option<usize>),
    judged: &'a [Judged],
) -> Vec<Operand<'a>> {
    let operand = |&Need { query, of_parent }: &Need| {
        let (_, reading) = judged[if of_parent { parent? } else { own }][query].as_ref()?;
        Some(Operand { name: &context.table.queries[query].name, of_parent, reading })
    };
    test.needs.iter().filter_map(operand).collect()
}
