//! All the tests of a device, from the records of its tasks.

use super::query::Evidence;
use super::rule::Operand;
use super::{Judgement, Reading, blockers, task};
use crate::model::{Device, DeviceIndex, Ending, NativeAnswers, Record, Reply, Test};
use crate::plan::{Depth, Need, Plan, Planned, Selected, TestKind};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use ur_conform_expectations::{Check, Getter, Query, Table};

/// A device, its selected tests, and the records of its tasks.
#[derive(Clone)]
pub(crate) struct DeviceRun<'a> {
    pub index: DeviceIndex,
    pub device: Device,
    /// The position of its parent among the devices that are run with it.
    pub parent: Option<usize>,
    /// A device that is not selected has no tests, and may still be another's twin or parent.
    pub selected: bool,
    pub tests: Vec<Selected<'a>>,
    /// By position in the table.
    pub queries: BTreeMap<usize, Evidence>,
    /// By the name of the test: the bad calls, each with the function that it was made of.
    pub misuses: BTreeMap<String, Vec<(Getter, Record)>>,
    /// By the name of the test: the parts of the tests of the `driver` family, in order.
    pub parts: BTreeMap<String, Vec<Record>>,
    /// By the name of the test: the tests that are one task, each with its family.
    pub tasks: BTreeMap<String, (&'static str, Record)>,
}

/// A device and its judged tests.
#[derive(Clone, Debug)]
pub(crate) struct DeviceResult {
    pub device: Device,
    pub index: DeviceIndex,
    pub table: Arc<Table>,
    pub selected: bool,
    /// Whether its answers came through UR, and not through the shim that gave `native_answers`.
    pub layered: bool,
    pub native_answers: Option<NativeAnswers>,
    /// The queries that crashed or hung, and are neither selected nor in the way of a test.
    pub unselected_deaths: Vec<String>,
    pub tests: Vec<TestResult>,
}

/// A test, with what the report leaves out.
#[derive(Clone, Debug)]
pub(crate) struct TestResult {
    pub test: Test,
    /// The position of its query in the table.
    pub query: Option<usize>,
    pub reading: Reading,
    /// It was not asked for, and is reported only if it has something to say.
    pub incidental: bool,
    /// What it was judged from, where a reproducer is wanted.
    pub records: Vec<Record>,
}

impl<'a> DeviceRun<'a> {
    pub fn new(index: DeviceIndex, device: Device, parent: Option<usize>) -> Self {
        let (tests, queries, misuses, parts, tasks) = Default::default();
        Self { index, device, parent, selected: false, tests, queries, misuses, parts, tasks }
    }

    /// Its selected tests that are not listed with `skip`.
    pub fn runnable(&self) -> impl Iterator<Item = &'a Planned> + Clone {
        self.tests.iter().filter(|test| test.skipped.is_none()).map(|test| test.test)
    }

    /// Judges what has been seen so far of the query `name`.
    pub fn judge(&self, name: &str, table: &Table) -> Option<(Judgement, Reading)> {
        let index = table.position(name)?;
        Some(super::query::query(&table.queries[index], &self.device, self.queries.get(&index)?))
    }
}

/// What became of each query that was probed on a device, by position in the table.
pub(super) type Judged = BTreeMap<usize, (Judgement, Reading)>;

/// Judges every test of `runs`, whose answers are `layered` if they came through UR.
pub(crate) fn devices(
    plan: &Plan<'_>,
    runs: &mut [DeviceRun<'_>],
    layered: bool,
) -> Vec<DeviceResult> {
    let table = &plan.table;
    runs.iter_mut().for_each(|run| blockers::blame_the_unexplained(run, table));
    let judge_queries = |run: &DeviceRun<'_>| -> Judged {
        let judge = |index: usize, evidence| {
            super::query::query(&table.queries[index], &run.device, evidence)
        };
        run.queries.iter().map(|(index, evidence)| (*index, judge(*index, evidence))).collect()
    };
    let judged: Vec<Judged> = runs.iter().map(judge_queries).collect();
    let blockers = match plan.depth {
        Depth::Full => blockers::find(plan, runs, &judged),
        _ => BTreeSet::new(),
    };

    let judge_device = |(position, run): (usize, &DeviceRun<'_>)| {
        let (id, own) = (run.device.id.clone(), &judged[position]);
        let result =
            |judgement: Judgement, family: &str, name: &str, query: Option<usize>, incidental| {
                let symbol = query.map(|index| table.queries[index].symbol.as_str());
                let test =
                    judgement.into_test([&id, family, name].join("::"), Some(&id), family, symbol);
                let reading = query.and_then(|index| Some(own.get(&index)?.1.clone()));
                TestResult {
                    test,
                    query,
                    reading: reading.unwrap_or_default(),
                    incidental,
                    records: Vec::new(),
                }
            };
        let mut tests = Vec::new();
        for selected in &run.tests {
            let Planned { family, name, kind, .. } = selected.test;
            let parent = run.parent.map(|parent| &judged[parent]);
            let query = if let TestKind::Query(index) = kind { Some(*index) } else { None };
            tests.push(result(
                judge_test(plan, selected, run, own, parent),
                family,
                name,
                query,
                false,
            ));
        }

        let selected: BTreeSet<usize> = tests.iter().filter_map(|test| test.query).collect();
        let mut unselected_deaths = Vec::new();
        for (&index, (judgement, _)) in own.iter().filter(|(index, _)| !selected.contains(index)) {
            let query @ Query { family, .. } = &table.queries[index];
            // UBSan reports a line only once, and so to no selected test after this.
            if blockers.contains(&(position, index)) || judgement.failed(Check::Sanitizer) {
                tests.push(result(judgement.clone(), family, query.label(), Some(index), true));
            } else if judgement.is_fatal() {
                unselected_deaths.push(query.label().to_owned());
            }
        }
        let mut native_answers = None;
        let is_selected =
            |name: &String| run.tests.iter().any(|selected| selected.test.name == *name);
        for (name, (family, record)) in run.tasks.iter().filter(|(name, _)| !is_selected(name)) {
            tests.push(result(
                task::task(run.own_share(name).as_deref().unwrap_or(record), name),
                family,
                name,
                None,
                true,
            ));
            if let Ending::Replied(Reply::NativeAnswers(given)) = &record.ending {
                native_answers = Some(given.clone());
            }
        }
        let (device, index, selected) = (run.device.clone(), run.index, run.selected);
        let table = table.clone();
        DeviceResult {
            device,
            index,
            table,
            selected,
            layered,
            native_answers,
            unselected_deaths,
            tests,
        }
    };
    runs.iter().enumerate().map(judge_device).collect()
}

fn judge_test(
    plan: &Plan<'_>,
    Selected { test, skipped }: &Selected<'_>,
    run: &DeviceRun<'_>,
    own: &Judged,
    parent: Option<&Judged>,
) -> Judgement {
    let record = run.own_share(&test.name);
    if plan.depth == Depth::List {
        return Judgement::blocked("only listed");
    }
    if let Some(record) = skipped.as_deref().or(record.as_deref()) {
        let mut judgement = task::task(record, &test.name);
        // A test of a function's inputs leaves its results to the others.
        if matches!(test.kind, TestKind::DeviceTest(test) if test.inputs_of().is_none()) {
            super::undocumented::warn(&mut judgement, &record.steps, &plan.table);
        }
        return judgement;
    }
    let operand = |&Need { query, of_parent }: &Need| {
        let (_, reading) = if of_parent { parent? } else { own }.get(&query)?;
        Some(Operand { name: &plan.table.queries[query].name, of_parent, reading })
    };
    let mut operands = test.needs.iter().filter_map(operand);
    match &test.kind {
        TestKind::Query(index) if own.contains_key(index) => own[index].0.clone(),
        TestKind::Rule(rule, _) => super::rule::rule(rule, &Vec::from_iter(operands)),
        TestKind::Arguments => match run.misuses.get(&test.name) {
            Some(misuses) => task::arguments(misuses),
            None if operands.all(|operand| *operand.reading == Reading::Unsupported) => {
                Judgement::unsupported("no query of this object is supported")
            }
            None => Judgement::blocked("no query answered that could be misused"),
        },
        TestKind::Driver(_, driver) if run.parts.contains_key(&test.name) => {
            super::driver::judge(driver, &run.parts[&test.name])
        }
        _ => Judgement::blocked("it was not run"),
    }
}
