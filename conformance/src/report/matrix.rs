//! Tests against devices: the shape in which one run, or a fleet's, is laid out.

use crate::model::{Device, Invocation, Report, Selection, Test};
use foldhash::HashMap;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// A report with its tests sorted into columns.
#[derive(Debug)]
pub(crate) struct Matrix<'a> {
    /// When runs were merged, each of its tests is a cell that many columns may share, and only
    /// the column says which device it is of.
    pub report: Cow<'a, Report>,
    pub columns: Vec<Column>,
}

/// The tests of a device, or those of a whole library.
#[derive(Debug, Default)]
pub(crate) struct Column {
    /// The device's id, or the library's backend.
    pub id: String,
    /// A position in the report's devices.
    pub device: Option<usize>,
    /// The machines of a library's column, when runs were merged.
    pub hosts: Vec<String>,
    /// How the first of those machines ran the library, as a position in the report's invocations.
    pub invocation: Option<usize>,
    /// Positions in the report's tests.
    pub cells: Vec<u32>,
}

impl<'a> Matrix<'a> {
    /// A column for each device of `report`, and then one for each library.
    pub fn of(report: &'a Report) -> Self {
        let column = |id: &str, device| Column { id: id.to_owned(), device, ..Column::default() };
        let devices = report.devices.iter().enumerate();
        let mut columns: Vec<_> = devices.clone().map(|(at, d)| column(&d.id, Some(at))).collect();
        let mut positions: HashMap<_, _> = devices.map(|(at, d)| (d.id.as_str(), at)).collect();
        for (cell, test) in (0..).zip(&report.tests) {
            let library = || test.id.rsplit_once("::").unwrap_or_default().0;
            let owner = test.device.as_deref().unwrap_or_else(library);
            let position = *positions.entry(owner).or_insert_with(|| {
                columns.push(column(owner, None));
                columns.len() - 1
            });
            columns[position].cells.push(cell);
        }
        Self { report: Cow::Borrowed(report), columns }
    }

    pub fn tests<'m>(&'m self, column: &'m Column) -> impl Iterator<Item = &'m Test> {
        column.cells.iter().map(|&cell| &self.report.tests[cell as usize])
    }

    /// Every test, with its column.
    pub fn cells(&self) -> impl Iterator<Item = (&Column, &Test)> {
        self.columns.iter().flat_map(|column| self.tests(column).map(move |test| (column, test)))
    }

    /// How many devices, or starts of a library, `column` stands for.
    pub fn weight(&self, column: &Column) -> usize {
        self.device(column).map_or(column.hosts.len(), |device| device.members.len()).max(1)
    }

    pub fn device(&self, column: &Column) -> Option<&Device> {
        column.device.map(|position| &self.report.devices[position])
    }

    /// The machines that `column` stands for, each once. None, unless runs were merged.
    pub fn hosts<'m>(&'m self, column: &'m Column) -> Vec<&'m str> {
        let members = self.device(column).into_iter().flat_map(|device| &device.members);
        let hosts = members.map(|member| &member.host).chain(&column.hosts);
        let mut hosts: Vec<_> = hosts.map(String::as_str).collect();
        hosts.sort_unstable();
        hosts.dedup();
        hosts
    }

    /// What the run of `column` asked for. In a merged report, that is the run of its first device.
    pub fn selection(&self, column: &Column) -> &Selection {
        self.invocations(column).next().map_or(&self.report.selection, |run| &run.selection)
    }

    /// The variables of the run of `column`. In a merged report, those of its first device.
    pub fn variables(&self, column: &Column) -> &BTreeMap<String, String> {
        self.invocations(column).next().map_or(&self.report.variables, |run| &run.variables)
    }

    /// The variables and flags of the runs of `column` that other merged runs did not share:
    /// `POCL_DEVICES=basic --seed 7`. Nothing if all the runs were started alike.
    pub fn distinctive_settings(&self, column: &Column) -> Option<String> {
        let all = Vec::from_iter(self.report.invocations.iter().map(settings));
        let common =
            Vec::from_iter(all.first()?.iter().filter(|s| all.iter().all(|run| run.contains(s))));
        if all.iter().all(|run| run.len() == common.len()) {
            return None;
        }
        let describe = |run| {
            let mut own = settings(run);
            own.retain(|setting| !common.contains(&setting));
            if own.is_empty() { "the common settings".into() } else { own.join(" ") }
        };
        let ways = Vec::from_iter(BTreeSet::from_iter(self.invocations(column).map(describe)));
        (!ways.is_empty()).then(|| ways.join(", or "))
    }

    fn invocations<'m>(
        &'m self,
        column: &Column,
    ) -> impl Iterator<Item = &'m Invocation> + use<'m> {
        let members = self.device(column).into_iter().flat_map(|device| &device.members);
        let positions = members.filter_map(|member| member.invocation).chain(column.invocation);
        let all = &self.report.invocations;
        positions.filter_map(|position| all.get(position))
    }
}

/// Each variable and flag that bears on how the tests of `run` went.
fn settings(run: &Invocation) -> Vec<String> {
    let variables = run.variables.iter().map(|(name, value)| format!("{name}={value}"));
    let flag = |(name, values): (&String, &Vec<String>)| {
        format!("--{name} {}", values.join(",")).trim_end().to_owned()
    };
    variables.chain(run.selection.options.iter().map(flag)).collect()
}

impl Column {
    /// The id that the cell `test` has in this column.
    pub fn test_id(&self, test: &Test) -> String {
        match self.device {
            Some(_) => format!("{}::{}::{}", self.id, test.family, test.name()),
            None => format!("{}::{}", self.id, test.name()),
        }
    }
}
