//! The tests that use a device instead of asking it.
//!
//! A test runs in the worker, and says what it expected and what it saw. How grave that is, and
//! how it is worded, is for the judge.

mod claims;
mod kernels;
mod lifetime;
mod limits;
mod sequences;
mod stdout;
mod trial;

pub(crate) use sequences::run as run_sequence;
use trial::{Stop, Trial};

use crate::model::Reply;
use ur_conform_adapters::ur::Fixtures;
use ur_conform_expectations::commands;

/// One use of a device, and what must come of it.
#[derive(Debug)]
pub(crate) struct DeviceTest {
    /// In lower case, and like no rule's.
    pub name: &'static str,
    pub family: &'static str,
    /// What it proves, for people.
    pub statement: &'static str,
    /// The canonical names of the device queries that it rests on. If one fails, it is blocked.
    pub inputs: &'static [&'static str],
    /// The queries of other objects that it asks as it goes, and holds to what then happens.
    pub tries: &'static [&'static str],
    /// The families of the objects that it uses. If one cannot be made, it is blocked.
    pub needs: &'static [&'static str],
    /// The tests that show that its means work at all. If one fails, it is blocked.
    pub controls: &'static [&'static str],
    /// Whether it is still run where a control found only that results do not come back, as on a
    /// simulator. It can then fail for a refusal, and is blocked where it comes to a result.
    pub checks_calls: bool,
    /// Whether a sub-device has it too, because it can go otherwise there than on the parent.
    pub on_sub_devices: bool,
    work: Work,
}

#[derive(Debug)]
enum Work {
    Body(Body),
    /// The harness hands these over one by one.
    Sequences(&'static commands::Test),
}

type Body = fn(&Trial<'_>) -> Result<(), Stop>;

impl DeviceTest {
    const fn new(
        family: &'static str,
        name: &'static str,
        statement: &'static str,
        inputs: &'static [&'static str],
        needs: &'static [&'static str],
        body: Body,
    ) -> Self {
        Self {
            name,
            family,
            statement,
            inputs,
            tries: &[],
            needs,
            controls: &[],
            checks_calls: false,
            on_sub_devices: true,
            work: Work::Body(body),
        }
    }

    /// The same test, which asks these queries of its own objects.
    const fn trying(self, tries: &'static [&'static str]) -> Self {
        Self { tries, ..self }
    }

    /// The same test, whose calls are checked even on a device from which no result comes back.
    const fn checking_results(self) -> Self {
        Self { controls: &[kernels::KERNELS_RUN], checks_calls: true, ..self }
    }

    /// Every query that it reads.
    pub fn queries(&self) -> impl Iterator<Item = &'static str> {
        self.inputs.iter().chain(self.tries).copied()
    }

    /// Every test, each after its controls.
    pub fn all() -> impl DoubleEndedIterator<Item = &'static Self> {
        [&[kernels::TESTS], claims::TESTS, limits::TESTS]
            .into_iter()
            .flatten()
            .copied()
            .flatten()
            .chain(&*sequences::TESTS)
            .chain(lifetime::TESTS.iter().copied().flatten())
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|test| test.name == name)
    }

    /// Runs it on the device of `fixtures`.
    pub(super) fn run(&self, fixtures: &Fixtures<'_>) -> Reply {
        let Work::Body(body) = self.work else {
            unreachable!("each sequence is a task of its own")
        };
        Trial::run(fixtures, self.inputs, body)
    }

    /// Where its sequences of commands come from, if it is made of them.
    pub fn sequences(&self) -> Option<&'static commands::Test> {
        if let Work::Sequences(test) = self.work { Some(test) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;
    use ur_conform_expectations::{Release, Table, family};

    #[test]
    fn tests_have_distinct_names_and_rest_on_real_queries_objects_and_earlier_tests() {
        let (table, mut names) = (Table::builtin(Release::LATEST), HashSet::new());
        for test in DeviceTest::all() {
            for input in test.queries() {
                assert!(table.find(input).is_some(), "{}: no query {input}", test.name);
            }
            for need in test.needs {
                assert!(family::Object::of(need).is_some(), "{}: no object {need}", test.name);
            }
            for control in test.controls {
                assert!(names.contains(control), "{}: {control} is no earlier test", test.name);
            }
            assert!(names.insert(test.name), "{} is there twice", test.name);
        }
    }
}
