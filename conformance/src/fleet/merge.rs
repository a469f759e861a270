//! Folding the runs of many machines into one matrix.
//!
//! Reports are taken one at a time, and each distinct result is kept once, so that memory follows
//! how much the fleet differs and hardly how large it is.

use super::identity::Model;
use super::outliers::{self, Outlier};
use crate::model::{Answer, Device, FORMAT, Invocation, Member, Report, Selection, Test};
use crate::report::{Column, Matrix};
use crate::text::counted;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// Runs that are being merged.
#[derive(Debug, Default)]
pub(crate) struct Fleet {
    report: Report,
    columns: Vec<Column>,
    runs: usize,
    hosts: HashSet<String>,
    notes: HashSet<String>,
    /// Devices of one model, driver and release, or one library: those that ought to agree.
    groups: HashMap<Group, u32>,
    /// For each column.
    column_groups: Vec<u32>,
    cells: HashMap<Vec<u8>, u32>,
    /// Columns by their parent's column and their sorted cells.
    folds: HashMap<(u32, Option<usize>, Vec<u32>), usize>,
    /// How many ids have been given out under each backend or parent.
    numbered: HashMap<String, usize>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Group {
    Devices { model: Model, driver: Option<String>, spec: String },
    Library(String),
}

impl Fleet {
    /// Takes in `run`, which came from `file`.
    pub fn add(&mut self, file: &str, run: &Report) {
        self.add_head(file, run);
        let own = Invocation { selection: run.selection.clone(), variables: run.variables.clone() };
        let invocations = if run.invocations.is_empty() { &[own][..] } else { &run.invocations };
        let invocations = Vec::from_iter(invocations.iter().map(|it| self.invocation(it)));
        let matrix = Matrix::of(run);
        let mut folded = HashMap::new();
        for column in &matrix.columns {
            let device = matrix.device(column);
            let group = self.group(device, column);
            let cells: Vec<_> = matrix.tests(column).map(|t| self.cell(group, t)).collect();
            let parent = device.and_then(|device| folded.get(device.parent_id()?).copied());
            let mut sorted = cells.clone();
            sorted.sort_unstable();
            let next = self.columns.len();
            let position = *self.folds.entry((group, parent, sorted)).or_insert(next);
            if position == next {
                self.open_column(column, device, parent, cells);
                self.column_groups.push(group);
            }
            self.join(position, device, &run.host, &invocations);
            folded.insert(column.id.as_str(), position);
        }
    }

    /// Records that a report could not be read, so that every output says so.
    pub fn miss(&mut self, why: String) {
        self.report.errors.push(why);
    }

    /// The merged runs, and the devices that stand out in them.
    pub fn finish(mut self) -> (Matrix<'static>, Vec<Outlier>) {
        self.report.format = FORMAT;
        self.report.version = env!("CARGO_PKG_VERSION").to_owned();
        self.report.complete = self.report.errors.is_empty();
        if self.hosts.len() != 1 {
            self.report.host = counted(self.hosts.len(), "machine");
        }
        let mut matrix = Matrix { report: Cow::Owned(self.report), columns: self.columns };
        let outliers = outliers::mark(&mut matrix, &self.column_groups);
        (matrix, outliers)
    }

    fn add_head(&mut self, file: &str, run: &Report) {
        self.runs += 1;
        if self.runs == 1 {
            self.report.host.clone_from(&run.host);
            self.report.selection = run.selection.clone();
        } else if self.report.selection != run.selection {
            self.narrow(&run.selection);
        }
        crate::report::provenance::merge(&mut self.report, run);
        let origin = format!("{file} (from {})", run.host);
        let errors = &mut self.report.errors;
        errors.extend((!run.complete).then(|| format!("{origin}: the run is incomplete")));
        errors.extend(run.errors.iter().map(|error| format!("{origin}: {error}")));
        errors.extend(run.tests.is_empty().then(|| format!("{origin}: the run has no tests")));
        self.report.lost.extend(run.lost.iter().map(|lost| format!("{origin}: {lost}")));
        self.report.left_out =
            self.report.left_out.into_iter().chain(run.left_out).reduce(usize::saturating_add);
        let new_notes = run.notes.iter().filter(|&note| self.notes.insert(note.clone()));
        self.report.notes.extend(new_notes.cloned());
        let members = run.devices.iter().flat_map(|device| &device.members);
        let hosts: Vec<_> = members.map(|member| member.host.clone()).collect();
        self.hosts.extend(if hosts.is_empty() { vec![run.host.clone()] } else { hosts });
    }

    /// Keeps every run's selectors, so that the merged report claims no more than each of them.
    fn narrow(&mut self, other: &Selection) {
        let own = &mut self.report.selection;
        own.strict &= other.strict;
        own.exact &= other.exact;
        own.libtest = None;
        let all_backends = own.backends.is_empty() || other.backends.is_empty();
        for (own, other) in [
            (&mut own.backends, &other.backends),
            (&mut own.families, &other.families),
            (&mut own.devices, &other.devices),
            (&mut own.filters, &other.filters),
            (&mut own.known_failures, &other.known_failures),
        ] {
            own.extend_from_slice(other);
            own.sort();
            own.dedup();
        }
        if all_backends {
            own.backends.clear();
        }
    }

    /// The position of `invocation` in the merged report.
    fn invocation(&mut self, invocation: &Invocation) -> usize {
        let all = &mut self.report.invocations;
        all.iter().position(|known| known == invocation).unwrap_or_else(|| {
            all.push(invocation.clone());
            all.len() - 1
        })
    }

    fn group(&mut self, device: Option<&Device>, column: &Column) -> u32 {
        let group = match device {
            Some(device) => Group::Devices {
                model: device.model(),
                driver: device.driver_version.clone(),
                spec: device.spec.clone(),
            },
            None => Group::Library(column.id.split("::").next().unwrap_or_default().to_owned()),
        };
        let next = self.groups.len() as u32;
        *self.groups.entry(group).or_insert(next)
    }

    fn cell(&mut self, group: u32, test: &Test) -> u32 {
        let exempted = Vec::from_iter(test.findings.iter().map(|found| found.exemption.is_some()));
        let outcome = (test.verdict, test.gap, &test.reason, exempted);
        let key = outliers::behaviour(test, (group, test.name(), &test.family, outcome));
        if let Some(&cell) = self.cells.get(&key) {
            if test.varies() {
                blur(&mut self.report.tests[cell as usize], test);
            }
            return cell;
        }
        let cell = self.report.tests.len() as u32;
        self.report.tests.push(test.clone());
        self.cells.insert(key, cell);
        cell
    }

    fn open_column(
        &mut self,
        original: &Column,
        device: Option<&Device>,
        parent: Option<usize>,
        cells: Vec<u32>,
    ) {
        let parent = parent.map(|position| self.columns[position].id.clone());
        let stem = match (&parent, device) {
            (Some(parent), _) => format!("{parent}."),
            (None, Some(device)) => format!("{}::", device.backend),
            (None, None) => original.id.split("::").next().unwrap_or_default().to_owned(),
        };
        let count = self.numbered.entry(stem.clone()).or_default();
        let id = match (device, *count) {
            // Its parent was not selected, and it must still read as a sub-device.
            (Some(device), n) if parent.is_none() && device.is_sub_device() => {
                format!("{stem}{n}.0")
            }
            (Some(_), n) => format!("{stem}{n}"),
            (None, 0) => stem,
            (None, n) => format!("{stem}::variant_{n}"),
        };
        *count += 1;
        let position = device.map(|device| {
            let (id, members, differs) = (id.clone(), Vec::new(), Vec::new());
            self.report.devices.push(Device { id, parent, members, differs, ..device.clone() });
            self.report.devices.len() - 1
        });
        self.columns.push(Column { id, device: position, cells, ..Column::default() });
    }

    /// `invocations` has the position in the merged report of each invocation of the run.
    fn join(
        &mut self,
        position: usize,
        device: Option<&Device>,
        host: &str,
        invocations: &[usize],
    ) {
        let sole = (invocations.len() == 1).then(|| invocations[0]);
        let column = &mut self.columns[position];
        let (Some(device), Some(position)) = (device, column.device) else {
            if column.hosts.is_empty() {
                column.invocation = sole;
            }
            return column.hosts.push(host.to_owned());
        };
        let folded = &mut self.report.devices[position];
        folded.uuid.take_if(|uuid| Some(&*uuid) != device.uuid.as_ref());
        folded.members.extend(device.members.iter().map(|member| Member {
            invocation: member.invocation.and_then(|at| invocations.get(at).copied()).or(sole),
            ..member.clone()
        }));
        if device.members.is_empty() {
            let (id, uuid) = (device.id.clone(), device.uuid.clone());
            folded.members.push(Member { host: host.to_owned(), id, uuid, invocation: sole });
        }
    }
}

/// A shared cell must not show one device's UUID or free memory as that of another.
fn blur(cell: &mut Test, other: &Test) {
    if let (Some(own), Some(other)) = (&mut cell.answer, &other.answer)
        && !own.hex.is_empty()
        && !own.same_value(other)
    {
        let text = Some("(varies between devices)".to_owned());
        *own = Answer { size: own.size, text, live: own.live, ..Answer::default() };
    }
}
