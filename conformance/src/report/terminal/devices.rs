//! Each device's counts and what was not tested on it, cut to the lines that there is room for.

use super::counts;
use crate::report::describe::{self, Tally};
use crate::report::untested::Untested;
use crate::report::{Column, Matrix};
use crate::text::{BOLD, counted, printable};
use std::cmp::Reverse;

/// The characters that the reasons of one kind may take.
const ROOM: usize = 130;

/// One device, or several that are summed up together.
struct Entry<'a> {
    columns: Vec<&'a Column>,
    about: String,
    tally: Tally,
    untested: Untested<'a>,
    /// The counts are those of each device, and not their sum.
    each: bool,
    /// It takes two lines at most.
    short: bool,
}

/// The devices of a run, in `room` lines or fewer. The least notable are cut down first.
pub(super) fn devices(matrix: &Matrix<'_>, room: usize) -> String {
    let is_parent = |entry: &Entry<'_>| parent(matrix, entry).is_none();
    let mut entries = Vec::from_iter(matrix.columns.iter().filter_map(|c| Entry::of(matrix, c)));
    // A processor may have dozens of sub-devices, all alike.
    entries.dedup_by(|next, entry| {
        !is_parent(entry) && parent(matrix, entry) == parent(matrix, next) && entry.absorb(next)
    });
    let height = |entries: &[Entry<'_>]| entries.iter().map(|e| e.lines().len()).sum::<usize>();
    if height(&entries) > room {
        for mut next in std::mem::take(&mut entries) {
            if !entries.iter_mut().any(|entry| entry.absorb(&mut next)) {
                entries.push(next);
            }
        }
    }

    let mut notable_first = Vec::from_iter(0..entries.len());
    notable_first.sort_by_key(|&at| Reverse(entries[at].notability()));
    let mut lines = height(&entries);
    for &at in notable_first.iter().rev() {
        if lines > room {
            lines -= entries[at].lines().len();
            entries[at].short = true;
            lines += entries[at].lines().len();
        }
    }
    if lines > room {
        let (_, others) = notable_first.split_at((room / 2).saturating_sub(1));
        let columns = others.iter().flat_map(|&at| std::mem::take(&mut entries[at].columns));
        let sum = Entry::sum(matrix, columns.collect());
        entries.retain(|entry| !entry.columns.is_empty());
        entries.push(sum);
    }
    entries.iter().flat_map(Entry::lines).map(|line| line + "\n").collect()
}

/// A line for each kind of what was not tested.
pub(crate) fn untested_lines(untested: &Untested<'_>) -> impl Iterator<Item = String> {
    untested.kinds().map(|kind| format!("  {}", printable(&untested.line(kind, ROOM))))
}

fn parent<'a>(matrix: &'a Matrix<'_>, entry: &Entry<'_>) -> Option<&'a str> {
    matrix.device(entry.columns[0])?.parent.as_deref()
}

impl<'a> Entry<'a> {
    fn of(matrix: &'a Matrix<'_>, column: &'a Column) -> Option<Self> {
        let device = matrix.device(column).filter(|_| !column.cells.is_empty())?;
        Some(Self {
            columns: vec![column],
            about: format!("{}, UR {}", describe::device(device), device.spec),
            tally: Tally::of(matrix.tests(column)),
            untested: Untested::of(matrix, column),
            each: true,
            short: false,
        })
    }

    fn sum(matrix: &'a Matrix<'_>, columns: Vec<&'a Column>) -> Self {
        Self {
            about: "--html and --json have each".into(),
            tally: Tally::of(columns.iter().flat_map(|column| matrix.tests(column))),
            untested: Untested::across(matrix, columns.iter().copied()),
            columns,
            each: false,
            short: true,
        }
    }

    /// Takes the devices of `other`, if both would read the same.
    fn absorb(&mut self, other: &mut Self) -> bool {
        let backend = |entry: &Self| entry.columns[0].id.split("::").next();
        let alike = backend(self) == backend(other)
            && (&self.about, self.tally, &self.untested)
                == (&other.about, other.tally, &other.untested);
        if alike {
            self.columns.append(&mut other.columns);
        }
        alike
    }

    fn notability(&self) -> (usize, usize) {
        (self.tally.failing(), self.untested.doubtful())
    }

    fn name(&self) -> String {
        let adjacent = |pair: &[&Column]| pair[0].device.map(|at| at + 1) == pair[1].device;
        match &self.columns[..] {
            all if !self.each => counted(all.len(), "more device"),
            [first, .., last] if self.columns.windows(2).all(adjacent) => {
                format!("{} to {}", first.id, last.id)
            }
            [first, others @ ..] if !others.is_empty() => {
                format!("{} and {} alike", first.id, others.len())
            }
            all => all[0].id.clone(),
        }
    }

    fn lines(&self) -> Vec<String> {
        let (name, about) = (self.name(), printable(&self.about));
        let heading = format!("{BOLD}{}{BOLD:#}   {about}", printable(&name));
        let each = if self.each && self.columns.len() > 1 { "each " } else { "" };
        let counts = format!("{each}{}", counts(self.tally));
        if !self.short {
            let head = [heading, format!("  {counts}")];
            return head.into_iter().chain(untested_lines(&self.untested)).collect();
        }
        let room = if self.untested.kinds().count() == 1 { ROOM } else { 0 };
        let kinds =
            Vec::from_iter(self.untested.kinds().map(|kind| self.untested.line(kind, room)));
        let reasons = (!kinds.is_empty()).then(|| format!("  {}", printable(&kinds.join(" | "))));
        [format!("{heading}: {counts}")].into_iter().chain(reasons).collect()
    }
}
