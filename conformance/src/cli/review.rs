//! What only a finished run can show: a filter that selected nothing, and what a baseline had.

use crate::error::Failure;
use crate::fleet::Diff;
use crate::model::{Libtest, Report, Test};
use crate::plan;
use crate::plan::selection::Selection;
use crate::run::Setup;
use crate::text::printable;
use std::collections::BTreeSet;
use std::path::Path;
use ur_conform_expectations::{Release, Table, names};

/// Makes it an error that one of `filters` can match no test in any release, and a note that it
/// matches none in this run. With `exact`, they are whole ids.
pub(crate) fn check_filters(
    report: &mut Report,
    setup: &Setup<'_>,
    filters: &[String],
    exact: bool,
) {
    if !report.complete || !report.errors.is_empty() || report.devices.is_empty() {
        return;
    }
    let mut possible = None;
    for filter in filters.iter().filter(|filter| !filter.trim().is_empty()) {
        let name = names::fold(filter);
        // `ur` is a part of many a test's name, so it would select some even without UR.
        if setup.vocabulary.backends.contains(&name)
            && !report.devices.iter().any(|device| device.backend.contains(&name))
        {
            report
                .errors
                .push(format!("the filter `{filter}` names a backend that has no selected device"));
            continue;
        }
        let mut alone = Selection::default();
        alone.refine(&Libtest { filters: vec![filter.clone()], exact, skip: Vec::new() });
        if report.tests.iter().any(|test| alone.has_id(&test.id)) {
            continue;
        }
        let tests = possible.get_or_insert_with(|| tests_of_any_release(setup));
        let mut ids = report.devices.iter().flat_map(|device| {
            tests.iter().map(|(family, name)| [&device.id, *family, name].join("::"))
        });
        if ids.any(|id| alone.has_id(&id)) {
            report
                .notes
                .push(format!("the filter `{filter}` matches no test of this release and backend"));
        } else {
            report.errors.push(setup.vocabulary.selects_nothing(std::slice::from_ref(filter)));
        }
    }
}

/// The family and name of each test in the selected families.
fn tests_of_any_release(setup: &Setup<'_>) -> BTreeSet<(&'static str, String)> {
    let given = setup.spec.iter().map(|(_, table)| table.clone());
    let tables = Release::ALL.iter().map(|release| Table::builtin(*release)).chain(given);
    let tests = tables.flat_map(|table| plan::catalogue(&table));
    let is_named = |backend| setup.libraries.iter().any(|library| library.name() == backend);
    tests
        .filter(|test| match test.kind {
            plan::TestKind::Driver(backend, _) => is_named(backend),
            plan::TestKind::DeviceTest(_) => is_named("ur"),
            _ => true,
        })
        .filter(|test| setup.selection.has_family(test.family))
        .map(|test| (test.family, test.name.clone()))
        .collect()
}

/// The report that a run is held to, if there is one.
pub(crate) struct Baseline(Option<Report>);

impl Baseline {
    pub fn open(path: Option<&Path>) -> Result<Self, Failure> {
        let Some(path) = path else { return Ok(Self(None)) };
        let report = Report::open(path)?;
        if report.tests.iter().all(|test| test.device.is_none()) {
            let path = path.to_string_lossy();
            return Err(format!(
                "{}: has no test of a device, so it is no baseline",
                printable(&path)
            )
            .into());
        }
        Ok(Self(Some(report)))
    }

    /// Notes in `report` how it is worse than the baseline, as `diff` would.
    pub fn hold(&self, report: &mut Report, extent: Extent) {
        // An incomplete run fails already, and would list all that it did not get to.
        let Some(baseline) = self.0.as_ref().filter(|_| report.complete) else { return };
        let diff = match extent {
            Extent::Names => Diff::of_lists(baseline, report),
            Extent::Whole | Extent::Part => Diff::between(baseline, report),
        };
        report.lost = diff.losses().collect();
        if extent == Extent::Part || report.tests.is_empty() || report.fails() {
            return;
        }
        if let Some(flaw) = diff.flaw() {
            return report.errors.push(format!("the run cannot be held to its baseline: {flaw}"));
        }
        let [had, has] = [baseline, report].map(|run| {
            let tested = run.tests.iter().filter(|test| test.device.is_some());
            BTreeSet::from_iter(tested.map(Test::backend))
        });
        let note = |backend| format!("the baseline has no test of {backend}");
        let notes = Vec::from_iter(has.difference(&had).map(note));
        report.notes.extend(notes);
    }
}

/// How much of a run a report holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Whole,
    /// One family of one device, which the baseline need not have.
    Part,
    /// The tests were only listed, so no more than devices and whole tests can be lost.
    Names,
}
