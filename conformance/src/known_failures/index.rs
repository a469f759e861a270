//! Finding the entries that bear on a test, without looking at the others.

use super::entry::{Entry, tables, token};
use super::read::Document;
use super::scope::{Scope, Variables};
use crate::model::{Device, Finding, Report, Test};
use crate::vocabulary::key;
use foldhash::HashMap;

/// Entries in the order of their files, by backend and name.
#[derive(Debug, Default)]
pub(super) struct Index {
    pub entries: Vec<Entry>,
    by_name: Positions,
    /// Those for `"*"`, by the wrong answer.
    by_got: Positions,
}

/// The positions of entries, by a key and then by backend.
type Positions = HashMap<String, HashMap<String, Vec<usize>>>;

/// A report's devices by their ids, and the variables that they ran under.
pub(super) struct Devices<'a>(HashMap<&'a str, &'a Device>, &'a Variables);

impl Index {
    pub fn new(entries: Vec<Entry>) -> Self {
        let (mut by_name, mut by_got) = (Positions::default(), Positions::default());
        for (position, entry) in entries.iter().enumerate() {
            let (positions, keys) = match &entry.queries {
                Some(names) => (&mut by_name, &names[..]),
                None => (&mut by_got, entry.got.as_slice()),
            };
            for key in keys {
                let tables = positions.entry(key.clone()).or_default();
                let found = tables.entry(entry.backend.clone()).or_default();
                found.extend((found.last() != Some(&position)).then_some(position));
            }
        }
        Self { entries, by_name, by_got }
    }

    pub fn of<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Self {
        Self::new(documents.into_iter().flat_map(|document| &document.entries).cloned().collect())
    }

    /// The entries that name the test `name` of `backend`, on whatever device.
    pub fn named(&self, backend: &str, name: &str) -> Vec<(usize, &Entry)> {
        self.look_up(&self.by_name, &key(name), backend)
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
        let mut found = self.look_up(&self.by_got, &token(&finding.got), test.backend());
        found.retain(|(_, entry)| {
            test.device.is_some() && entry.lists(finding) && devices.in_scope(test, &entry.scope)
        });
        found
    }

    fn look_up(&self, positions: &Positions, key: &str, backend: &str) -> Vec<(usize, &Entry)> {
        let Some(by_backend) = positions.get(key) else { return Vec::new() };
        let positions = tables(backend).filter_map(|table| by_backend.get(table));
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

    /// Whether a pass of `test` counts against `entry`.
    pub fn can_refute(&self, test: &Test, entry: &Entry) -> bool {
        self.get(test)
            .or_else(|| self.virtual_beneath(test))
            .is_none_or(|it| entry.scope.is_refuted_by(it))
    }

    /// A virtual device of the library that `test` is a test of as a whole.
    pub fn virtual_beneath(&self, test: &Test) -> Option<&'a Device> {
        let own = self.0.values().filter(|it| tables(&it.backend).any(|own| own == test.backend()));
        own.copied().filter(|it| it.virtual_profile().is_some()).min_by_key(|it| &it.id)
    }

    fn matching(&self, table: &str, scope: &Scope) -> impl Iterator<Item = &'a Device> {
        self.0.values().copied().filter(move |device| {
            tables(&device.backend).any(|own| own == table)
                && scope.holds_under(self.1)
                && scope.selects(device)
        })
    }
}
