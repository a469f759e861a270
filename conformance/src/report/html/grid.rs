//! The matrix of tests against devices.

use super::cell::{self, Facts};
use super::groups::Groups;
use crate::device_tests::DeviceTest;
use crate::model::Test;
use crate::report::Matrix;
use crate::report::describe::{self, Tally};
use crate::report::matrix::Column;
use crate::report::rerun;
use crate::text::{printable, some_of};
use crate::vocabulary::{INCIDENTAL, key};
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use ur_conform_adapters::driver_tests;
use ur_conform_expectations::{family, rules};

/// More than anyone scrolls through, and few enough for a browser to lay out.
const MOST_COLUMNS: usize = 100;

pub(super) struct Grid<'a> {
    matrix: &'a Matrix<'a>,
    columns: Vec<&'a Column>,
    left_out: usize,
    /// By [`rank`].
    families: BTreeMap<(usize, &'a str), Vec<Row<'a>>>,
    groups: &'a Groups<'a>,
}

struct Row<'a> {
    name: &'a str,
    /// One for each column.
    cells: Vec<Option<u32>>,
}

/// Sorts families as the suite lists them, with any others last.
pub(super) fn rank(name: &str) -> (usize, &str) {
    (family::all().position(|family| family == name).unwrap_or(usize::MAX), name)
}

impl<'a> Grid<'a> {
    pub fn of(matrix: &'a Matrix, groups: &'a Groups<'a>) -> Self {
        let mut columns = Vec::new();
        for (position, column) in matrix.columns.iter().enumerate() {
            let device = matrix.device(column);
            let failing = Tally::of(matrix.tests(column)).failing() > 0;
            // That a library started is plain from its devices.
            if device.is_some()
                || matrix.tests(column).any(|test| !test.findings.is_empty())
                || failing
            {
                let usual = device.is_none_or(|device| device.differs.is_empty());
                columns.push(((!failing, !usual), position, column));
            }
        }
        let left_out = columns.len().saturating_sub(MOST_COLUMNS);
        columns.sort_by_key(|&(interest, ..)| interest);
        columns.truncate(MOST_COLUMNS);
        columns.sort_by_key(|&(_, position, _)| position);
        let columns: Vec<_> = columns.into_iter().map(|(.., column)| column).collect();

        let mut families = BTreeMap::<_, Vec<Row>>::new();
        let mut positions = HashMap::new();
        for (across, column) in columns.iter().enumerate() {
            for (&cell, test) in column.cells.iter().zip(matrix.tests(column)) {
                let rows = families.entry(rank(&test.family)).or_default();
                let down = *positions.entry((&test.family, key(test.name()))).or_insert(rows.len());
                if down == rows.len() {
                    rows.push(Row { name: test.name(), cells: vec![None; columns.len()] });
                }
                rows[down].cells[across] = Some(cell);
            }
        }
        Self { matrix, columns, left_out, families, groups }
    }

    pub fn table(&self) -> Markup {
        let differs = |&column| -> HashSet<_> {
            self.matrix.device(column).iter().flat_map(|d| &d.differs).map(|n| key(n)).collect()
        };
        let differs: Vec<_> = self.columns.iter().map(differs).collect();
        let statements: HashMap<&str, &str> = (rules::all()
            .map(|rule| (rule.name, rule.statement)))
        .chain(DeviceTest::all().map(|test| (&*test.name, &*test.statement)))
        .chain(driver_tests().map(|(_, test)| (test.name, test.contract.statement())))
        .collect();
        html! {
            div.sheet {
                @if self.left_out > 0 {
                    p.quiet {
                        (self.left_out) " more columns are left out of the matrix. "
                        "They are listed under Devices, and in full in the JSON report."
                    }
                }
                table #matrix role="grid" aria-label="Tests against devices" {
                    thead { tr {
                        th scope="col" { "Test" }
                        @for column in &self.columns { (self.heading(column)) }
                    } }
                    @for ((_, family), rows) in &self.families {
                        tbody data-family=(printable(family)) {
                            tr.family { th scope="rowgroup" colspan=(self.columns.len() + 1) {
                                span { (printable(family)) (failures(self.failing(rows))) }
                            } }
                            @for row in rows { (self.row(row, &differs, statements.get(row.name).copied())) "\n" }
                        }
                    }
                }
                p #nothing .quiet hidden { "No test matches." }
            }
        }
    }

    /// The list in which some of the columns are picked.
    pub fn picker(&self) -> Markup {
        html! {
            details #picker hidden[self.columns.len() < 2] {
                summary { "All devices" }
                fieldset aria-label="Devices" { @for column in &self.columns {
                    label {
                        input type="checkbox" name="device" value=(printable(&column.id));
                        code { (printable(&column.id)) }
                        @if let Some(device) = self.matrix.device(column) {
                            span.quiet { (printable(&describe::device(device))) }
                        }
                    }
                } }
            }
        }
    }

    /// The panel's content for each cell that is shown, once however many columns share it.
    pub fn templates(&self) -> Markup {
        let shown: BTreeSet<_> = self.columns.iter().flat_map(|column| &column.cells).collect();
        html! {
            @for &cell in shown {
                template id={ "cell-" (cell) } {
                    (cell::full(&self.matrix.report.tests[cell as usize]))
                }
                "\n"
            }
        }
    }

    fn test(&self, cell: u32) -> &Test {
        &self.matrix.report.tests[cell as usize]
    }

    /// How many tests of `rows` fail, on all the devices that the columns stand for.
    fn failing(&self, rows: &[Row]) -> usize {
        let cells = rows.iter().flat_map(|row| row.cells.iter().zip(&self.columns));
        let failing =
            cells.filter(|(cell, _)| cell.is_some_and(|cell| self.test(cell).verdict.fails()));
        failing.map(|(_, column)| self.matrix.weight(column)).sum()
    }

    fn heading(&self, column: &Column) -> Markup {
        let device = self.matrix.device(column);
        let name = device.map_or("the library", |d| d.name.as_deref().unwrap_or("unnamed device"));
        let hosts = self.matrix.hosts(column);
        let members = device.map_or(0, |device| device.members.len());
        let id = printable(&column.id);
        html! {
            th scope="col" data-id=(id) data-hosts=(printable(&hosts.join(" ")))
                data-library[device.is_none()] data-rerun=(rerun::start(self.matrix, column)) {
                // A narrow heading breaks between the words of the id.
                button type="button" {
                    code { @for part in id.split_inclusive('_') { (part) wbr; } }
                }
                small.about.name { (printable(name)) }
                @if let Some(device) = device {
                    small.about {
                        "UR " (printable(&device.spec))
                        @if let Some(version) = &device.driver_version { ", driver " (printable(version)) }
                    }
                }
                @if !hosts.is_empty() {
                    small.about {
                        @if members > 1 { (members) " × " }
                        "on " (printable(&some_of(&hosts, 1)))
                    }
                }
                @if let Some(settings) = self.matrix.distinctive_settings(column) {
                    small.about.settings { "with " (printable(&settings)) }
                }
                (failures(Tally::of(self.matrix.tests(column)).failing()))
                @if device.is_some_and(|device| !device.differs.is_empty()) {
                    small.differs {
                        span.mark aria-hidden="true" { "≠" } span.word { "stands out" }
                    }
                }
            }
        }
    }

    /// `statement` is what its test checks.
    fn row(&self, row: &Row, differs: &[HashSet<String>], statement: Option<&str>) -> Markup {
        let (name, mut results) = (key(row.name), HashMap::new());
        let mut short = |cell, column: &Column, differs: &HashSet<String>| {
            let test = self.test(cell);
            let answer = test.answer.as_ref().filter(|_| !test.varies());
            let checks = Vec::from_iter(test.findings.iter().map(|found| found.check));
            let (result, next) =
                ((test.verdict, checks, answer.map(|a| (&a.hex, &a.handles))), results.len());
            let special = !test.findings.is_empty() || INCIDENTAL.contains(&test.name());
            let id = column.test_id(test);
            cell::short(
                test,
                Facts {
                    cell,
                    differs: differs.contains(&name),
                    result: *results.entry(result).or_insert(next),
                    groups: self.groups.tags(&id),
                    blocker: self.groups.blocker(&id),
                    name: (test.name() != row.name).then(|| test.name().into()),
                    rerun: special.then(|| rerun::command(self.matrix, column, test)),
                },
            )
        };
        html! {
            tr data-about=[statement] {
                th scope="row" title=(printable(row.name)) { (printable(row.name)) }
                @for ((cell, column), differs) in row.cells.iter().zip(&self.columns).zip(differs) {
                    @if let Some(cell) = *cell { (short(cell, column, differs)) } @else { td tabindex="-1" {} }
                }
            }
        }
    }
}

fn failures(count: usize) -> Markup {
    html! { @if count > 0 {
        small.failures.fail {
            span.mark aria-hidden="true" { "✗" } (count) span.word { " failing" }
        }
    } }
}
