//! Which tests each device gets: the catalogue, less what is not selected or is listed with `skip`.

mod catalogue;
pub(crate) mod selection;
mod skip;

pub(crate) use catalogue::{Need, Planned, TestKind, by_family, catalogue};

use crate::known_failures::KnownFailures;
use crate::model::{Device, Listing, Record, Task};
use crate::vocabulary::{self, CONCURRENCY, CREATE_SUB_DEVICES, NATIVE_HANDLE, RELEASE_OBJECTS};
use selection::Selection;
use std::sync::Arc;
use ur_conform_expectations::Table;
use ur_conform_expectations::family::{CONTRACT, DRIVER};

/// How far a run goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// The devices are found and their tests named. Each test comes back blocked.
    List,
    /// Each selected query is probed and judged by itself, and there are no other tests.
    Answers,
    /// Every test, with every check.
    Full,
}

/// What is to be done on the devices of one started library.
pub(crate) struct Plan<'a> {
    pub table: Arc<Table>,
    pub selection: &'a Selection,
    pub depth: Depth,
    listing: &'a Listing,
    pub known: &'a KnownFailures,
    catalogue: &'static [Planned],
}

/// A selected test of one device.
#[derive(Clone)]
pub(crate) struct Selected<'a> {
    pub test: &'a Planned,
    /// What stands in for running it, if it is listed with `skip`.
    pub skipped: Option<Box<Record>>,
}

impl<'a> Plan<'a> {
    pub fn new(
        table: Arc<Table>,
        listing: &'a Listing,
        selection: &'a Selection,
        known: &'a KnownFailures,
        depth: Depth,
    ) -> Self {
        let catalogue = catalogue(&table);
        Self { table, selection, depth, listing, known, catalogue }
    }

    /// Whether the library has the getter of the query at this position in the table.
    pub fn offers(&self, query: usize) -> bool {
        self.listing.getters.contains(&self.table.queries[query].getter)
    }

    /// The family and the name of the test that `task` is a part of.
    pub fn test_of(&self, task: &Task) -> (&'static str, String) {
        let of_query = |index: usize| {
            (self.table.queries[index].family, self.table.queries[index].label().into())
        };
        let named = |name: String| {
            let test = self.catalogue.iter().find(|test| test.name == name);
            (test.map_or(CONTRACT, |test| test.family), name)
        };
        match task {
            Task::Probe(query) => of_query(*query),
            Task::Recognise(ask) | Task::Again(ask) => of_query(ask.query),
            Task::Misuse(ask, _) => match self.table.queries[ask.query].getter.family() {
                Some(family) => (family, vocabulary::arguments(family)),
                None => (CONTRACT, vocabulary::ARGUMENTS.into()),
            },
            Task::Make(family) => named(vocabulary::creation(family)),
            Task::DeviceTest(name, _) | Task::Lenient(name) => named(name.clone()),
            Task::Driver(name, _) => (DRIVER, name.clone()),
            Task::Partition(_) => ("partition", CREATE_SUB_DEVICES.into()),
            Task::Threads(_) => (CONTRACT, CONCURRENCY.into()),
            Task::QueryNative(_) => (CONTRACT, NATIVE_HANDLE.into()),
            Task::Release => (CONTRACT, RELEASE_OBJECTS.into()),
        }
    }

    /// The selected tests of `device`, and the number of its others.
    pub fn tests(&self, device: &Device, is_selected: bool) -> (Vec<Selected<'_>>, usize) {
        let is_offered = |test: &&Planned| {
            test.is_offered(&self.table, &device.backend, self.listing)
                && (self.depth != Depth::Answers || matches!(test.kind, TestKind::Query(_)))
                && test.applies(device.parent.is_some())
        };
        let has_id = |test: &Planned| {
            self.selection.has_every_id() || self.selection.has_id(&test.id(&device.id))
        };
        let (mut tests, mut others) = (Vec::new(), 0);
        for family in by_family(self.catalogue) {
            let has_family = is_selected && self.selection.has_family(family[0].family);
            for test in family.iter().filter(is_offered) {
                if has_family && has_id(test) {
                    tests.push(Selected { test, skipped: self.skipped(device, &test.name) });
                } else {
                    others += 1;
                }
            }
        }
        (tests, others)
    }
}
