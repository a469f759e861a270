//! Finding the entries that bear on a test, without looking at the others.

use super::entry::{Entry, tables, token};
use super::scope::{Scope, Variables};
use super::source::Document;
use crate::model::{Device, Finding, Report, Test};
use crate::vocabulary::key;
use foldhash::HashMap;
use std::cell::LazyCell;

/// Entries in the order of their files, by backend and name.
#[derive(Debug, Default)]
pub(super) struct Index {
    pub entries: Vec<Entry>,
    backends: HashMap<String, Shelf>,
}

/// The positions of one backend's entries.
#[derive(Debug, Default)]
struct Shelf {
    by_name: HashMap<String, Vec<usize>>,
    /// Those for `"*"`.
    by_got: HashMap<String, Vec<usize>>,
}

/// A report's devices by their ids, and the variables that they ran under.
pub(super) struct Devices<'a>(HashMap<&'a str, &'a Device>, &'a Variables);

impl Index {
    pub fn new(entries: Vec<Entry>) -> Self {
        let mut backends = HashMap::<String, Shelf>::default();
        for (position, entry) in entries.iter().enumerate() {
            let shelf = backends.entry(entry.backend.clone()).or_default();
            let (map, keys) = match &entry.queries {
                Some(names) => (&mut shelf.by_name, &names[..]),
                None => (&mut shelf.by_got, entry.got.as_slice()),
            };
            for key in keys {
                let positions = map.entry(key.clone()).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        Self { entries, backends }
    }

    pub fn of<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Self {
        Self::new(documents.into_iter().flat_map(|document| &document.entries).cloned().collect())
    }

    /// The entries that name the test `name` of `backend`, on whatever device.
    pub fn named(&self, backend: &str, name: &str) -> Vec<(usize, &Entry)> {
        let key = LazyCell::new(|| key(name));
        self.look_up(backend, |shelf| shelf.by_name.get(&*key))
    }

    /// The entries that name `test` and select its device.
    pub fn naming(&self, test: &Test, devices: &Devices) -> Vec<(usize, &Entry)> {
        let mut found = self.named(test.backend(), test.name());
        found.retain(|(_, entry)| devices.in_scope(test, &entry.scope));
        found
    }

    /// The entries for `"*"` that list `finding`. A library's start-up is no query, and is never
    /// among them: a run in which nothing was asked must not turn green by accident.
    pub fn wildcards(
        &self,
        test: &Test,
        finding: &Finding,
        devices: &Devices,
    ) -> Vec<(usize, &Entry)> {
        let got = LazyCell::new(|| token(&finding.got));
        let mut found = self.look_up(test.backend(), |shelf| shelf.by_got.get(&*got));
        found.retain(|(_, entry)| {
            test.device.is_some() && entry.lists(finding) && devices.in_scope(test, &entry.scope)
        });
        found
    }

    fn look_up(
        &self,
        backend: &str,
        pick: impl Fn(&Shelf) -> Option<&Vec<usize>>,
    ) -> Vec<(usize, &Entry)> {
        let positions = tables(backend).filter_map(|table| pick(self.backends.get(table)?));
        positions.flatten().map(|&position| (position, &self.entries[position])).collect()
    }
}

impl<'a> Devices<'a> {
    pub fn of(report: &'a Report) -> Self {
        let devices = report.devices.iter().map(|device| (device.id.as_str(), device));
        Self(devices.collect(), &report.variables)
    }

    /// The device that `test` ran on.
    pub fn get(&self, test: &Test) -> Option<&'a Device> {
        self.0.get(test.device.as_deref()?).copied()
    }

    /// The devices that `entry` is for.
    pub fn selected_by(&self, entry: &Entry) -> impl Iterator<Item = &'a Device> {
        self.matching(&entry.backend, &entry.scope)
    }

    /// A test of a whole library is in a scope if any of the library's devices is.
    pub fn in_scope(&self, test: &Test, scope: &Scope) -> bool {
        let selected = || match self.get(test) {
            Some(device) => scope.selects(device),
            None => {
                scope.is_for_any_device() || self.matching(test.backend(), scope).next().is_some()
            }
        };
        scope.holds_under(self.1) && selected()
    }

    fn matching(&self, table: &str, scope: &Scope) -> impl Iterator<Item = &'a Device> {
        self.0.values().copied().filter(move |device| {
            tables(&device.backend).any(|own| own == table)
                && scope.holds_under(self.1)
                && scope.selects(device)
        })
    }
}
