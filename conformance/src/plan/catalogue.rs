//! From a table to the tests of a device.

use crate::device_tests::DeviceTest;
use crate::model::Listing;
use crate::vocabulary;
use std::sync::{Arc, Mutex, PoisonError};
use ur_conform_adapters::{DriverTest, driver_tests};
use ur_conform_expectations::family::{self, Object};
use ur_conform_expectations::rules::{self, Input, Rule, Scope};
use ur_conform_expectations::{Getter, Table};

/// The queries of a getter with which its argument errors may be tried. The first that answers
/// is used, so that a fault in one query does not fail that test too.
const MISUSABLE: usize = 4;

/// What a test examines.
#[derive(Debug)]
pub(crate) enum TestKind {
    /// The query at this position in the table.
    Query(usize),
    Rule(&'static Rule, Scope),
    /// The argument errors of the getters of its family.
    Arguments,
    Creation(&'static Object),
    /// A test of the native API beneath the backend of this name.
    Driver(&'static str, &'static DriverTest),
    DeviceTest(&'static DeviceTest),
}

/// A query that must be probed for a test.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Need {
    /// Its position in the table.
    pub query: usize,
    pub of_parent: bool,
}

/// A test that a device may have.
#[derive(Debug)]
pub(crate) struct Planned {
    pub family: &'static str,
    pub name: String,
    pub kind: TestKind,
    pub needs: Vec<Need>,
}

/// Every test that `table` allows, in the reports' order. They are listed once in a process.
pub(crate) fn catalogue(table: &Arc<Table>) -> &'static [Planned] {
    static LISTED: Mutex<Vec<(Arc<Table>, &[Planned])>> = Mutex::new(Vec::new());
    let mut listed = LISTED.lock().unwrap_or_else(PoisonError::into_inner);
    let position =
        listed.iter().position(|(own, _)| Arc::ptr_eq(own, table)).unwrap_or_else(|| {
            listed.push((table.clone(), list(table).leak()));
            listed.len() - 1
        });
    listed[position].1
}

/// The tests of each family of a [`catalogue`].
pub(crate) fn by_family(tests: &[Planned]) -> impl Iterator<Item = &[Planned]> {
    tests.chunk_by(|one, next| one.family == next.family)
}

fn list(table: &Table) -> Vec<Planned> {
    let mut tests = Vec::new();
    let mut add = |family, name: &str, kind, needs| {
        tests.push(Planned { family, name: name.into(), kind, needs });
    };
    let own = |query| Need { query, of_parent: false };
    let misusable = |family: Option<&str>| -> Vec<Need> {
        let of = |getter: &'static Getter| {
            (0..table.queries.len())
                .filter(|query| table.queries[*query].getter == *getter)
                .take(MISUSABLE)
        };
        Getter::ALL
            .iter()
            .filter(|getter| getter.family() == family)
            .flat_map(of)
            .map(own)
            .collect()
    };
    add(family::CONTRACT, vocabulary::ARGUMENTS, TestKind::Arguments, misusable(None));
    for object in family::OBJECTS {
        if object.made {
            add(
                object.family,
                &vocabulary::creation(object.family),
                TestKind::Creation(object),
                Vec::new(),
            );
        }
        add(
            object.family,
            &vocabulary::arguments(object.family),
            TestKind::Arguments,
            misusable(Some(object.family)),
        );
    }
    for (index, query) in table.queries.iter().enumerate() {
        add(query.family, query.label(), TestKind::Query(index), vec![own(index)]);
    }
    for rule in rules::all() {
        let need = |input| match input {
            Input::Own(name) => table.position(name).map(own),
            Input::Parent(name) => {
                table.position(name).map(|query| Need { query, of_parent: true })
            }
        };
        if let Some(main) = table.find(rule.main()) {
            add(
                main.family,
                rule.name,
                TestKind::Rule(rule, rule.scope()),
                rule.inputs().into_iter().filter_map(need).collect(),
            );
        }
    }
    for (backend, test) in driver_tests() {
        add(family::DRIVER, test.name, TestKind::Driver(backend, test), Vec::new());
    }
    for test in DeviceTest::all().filter(|test| test.is_in(table)) {
        let needs = test.inputs.iter().filter_map(|name| table.position(name)).map(own).collect();
        add(test.family, &test.name, TestKind::DeviceTest(test), needs);
    }
    tests.sort_by_cached_key(|test| family::all().position(|family| family == test.family));
    tests
}

impl Planned {
    /// Its id on the device `device`.
    pub fn id(&self, device: &str) -> String {
        [device, self.family, &self.name].join("::")
    }

    /// Whether it is a test of `backend`, which is of the library that gave `listing`.
    pub fn is_offered(&self, table: &Table, backend: &str, listing: &Listing) -> bool {
        let getters = &listing.getters;
        let answered = |need: &Need| getters.contains(&table.queries[need.query].getter);
        match self.kind {
            TestKind::Query(_) | TestKind::Rule(..) => self.needs.iter().all(answered),
            TestKind::Arguments => self.needs.iter().any(answered),
            TestKind::Creation(_) => table
                .queries
                .iter()
                .any(|query| query.family == self.family && getters.contains(&query.getter)),
            TestKind::Driver(own, _) => own == backend,
            TestKind::DeviceTest(_) => listing.makes_objects,
        }
    }

    /// Whether a sub-device has this test, or a root device.
    pub fn applies(&self, sub_device: bool) -> bool {
        match self.kind {
            TestKind::Rule(_, Scope::Root) => !sub_device,
            TestKind::Rule(_, Scope::Sub) => sub_device,
            TestKind::DeviceTest(test) => test.on_sub_devices || !sub_device,
            _ => true,
        }
    }
}
