//! Tests against devices: the shape in which one run, or a fleet's, is laid out.

use crate::model::{Device, Report, Test};
use std::borrow::Cow;
use std::collections::HashMap;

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
