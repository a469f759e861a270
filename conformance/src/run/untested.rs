//! What was asked for and was not tested. A driver's CI must never turn green on the CPU alone.

use super::Setup;
use super::library::LibraryRun;
use crate::judge::DeviceResult;
use crate::model::{Device, Test, Verdict};
use crate::plan::selection::covers;
use crate::plan::{Depth, Planned, by_family, catalogue};
use crate::text::some_of;
use crate::worker::Library;
use std::collections::{BTreeMap, BTreeSet};
use ur_conform_adapters::LoadError;
use ur_conform_expectations::{family, names};

/// The gaps in a run.
#[derive(Default)]
pub(super) struct Untested {
    /// Any of them is exit 3.
    pub errors: Vec<String>,
    /// So is any of these, unless a test fails and so says it better.
    pub unless_failed: Vec<String>,
    /// The libraries that were not named and did not load, each with the reason.
    pub absent: Vec<(String, String)>,
}

impl Untested {
    pub fn find<'a>(
        &mut self,
        setup: &Setup<'_>,
        depth: Depth,
        runs: impl Iterator<Item = (&'a Library, &'a LibraryRun)> + Clone,
    ) {
        runs.clone().for_each(|(library, run)| self.backends(setup, library, run));
        let runs: Vec<&LibraryRun> = runs.map(|(_, run)| run).collect();
        let devices: Vec<&DeviceResult> = runs.iter().flat_map(|run| &run.devices).collect();
        self.devices(setup, &devices, runs.iter().any(|run| run.start.is_none()));
        if depth == Depth::Full && !setup.may_be_blocked {
            self.unless_failed.extend(all_blocked(setup, &devices));
        }
        let explained = !self.errors.is_empty() || runs.iter().any(|run| !run.complete);
        if explained || setup.may_be_empty {
            return;
        }
        if selected_tests(&devices, None).next().is_some() {
            if depth != Depth::Answers && !setup.may_be_blocked {
                self.errors.extend(idle_selectors(setup, &runs));
            }
        } else {
            match runs
                .iter()
                .flat_map(|run| &run.tests)
                .map(|(test, _)| test)
                .find(|test| !test.findings.is_empty())
            {
                Some(_) if !self.unless_failed.is_empty() => {}
                Some(test) => {
                    self.unless_failed.push(format!("nothing was judged, since {} failed", test.id))
                }
                None => self.errors.push(setup.vocabulary.selects_nothing(&setup.recorded.filters)),
            }
        }
    }

    /// Notes a library that gave no device, and each of its named backends that has none.
    fn backends(&mut self, setup: &Setup<'_>, library: &Library, run: &LibraryRun) {
        let name = library.name();
        let named = setup.selection.backends.iter().map(String::as_str);
        let mut named: Vec<&str> = named.filter(|backend| library.has(backend)).collect();
        if named.is_empty() && name == "ur" && setup.ur_library.is_some() {
            named.push(name);
        }
        let (reason, errors) = match &run.start {
            None => (format!("{name} did not start"), &mut self.unless_failed),
            Some(Err(error @ LoadError::UnknownRelease(_))) => {
                return self.errors.push(format!("{name}: {error}"));
            }
            // The call may have been for another of the library's adapters.
            Some(Err(LoadError::Failed(error))) if !named.is_empty() => {
                let (backends, call, got) = (named.join(", "), &error.call, &error.got);
                let why = format!("{name} did not start, since {call} gave {got}");
                return self
                    .errors
                    .push(format!("backend {backends} was named, and not tested: {why}"));
            }
            Some(Err(error)) => (error.to_string(), &mut self.errors),
            Some(Ok(listing)) if listing.devices.is_empty() => {
                ("the driver lists no device".into(), &mut self.errors)
            }
            Some(Ok(listing)) => {
                let backends =
                    Vec::from_iter(BTreeSet::from_iter(listing.devices.iter().map(String::as_str)));
                named.retain(|named| !backends.iter().any(|backend| covers(named, backend)));
                (format!("the library has only {}", backends.join(", ")), &mut self.errors)
            }
        };
        let reason = match &setup.virtual_gpu {
            Some(_) if named.iter().any(|backend| backend.contains("level_zero")) => {
                format!("{reason}; {}", crate::virtual_gpu::advice(name, run.start.as_ref()))
            }
            _ => reason,
        };
        errors.extend(
            named
                .iter()
                .map(|backend| format!("backend {backend} was named, and has no device: {reason}")),
        );
        if named.is_empty() && run.start.is_some() && run.devices.is_empty() {
            self.absent.push((name.into(), reason));
        }
    }

    /// Notes each named device that is missing. It may be that of a library that `crashed`.
    fn devices(&mut self, setup: &Setup<'_>, devices: &[&DeviceResult], crashed: bool) {
        let selected =
            || devices.iter().filter(|result| result.selected).map(|result| &result.device);
        for selector in &setup.selection.devices {
            if selected().any(|device| selector.matches(device)) {
                continue;
            }
            let there = devices.iter().map(|result| &result.device);
            let there =
                there.filter(|device| setup.selection.has_backend(&device.backend)).take(16);
            let there = Vec::from_iter(there.map(|device| match &device.name {
                Some(name) => format!("{} ({name})", device.id),
                None => device.id.clone(),
            }));
            let there = if there.is_empty() { "none".into() } else { there.join(", ") };
            let errors = if crashed { &mut self.unless_failed } else { &mut self.errors };
            errors
                .push(format!("no device matches `{}`; the devices are: {there}", selector.typed));
        }
        let roots = selected().filter(|device| device.parent.is_none()).count();
        if let Some(expected) = setup.expect_devices.filter(|expected| roots < *expected) {
            self.errors.push(format!("expected {expected} root devices, and found {roots}"));
        }
    }
}

fn selected_tests<'a>(
    devices: &'a [&DeviceResult],
    backend: Option<&'a str>,
) -> impl Iterator<Item = &'a Test> {
    let within = devices
        .iter()
        .filter(move |result| backend.is_none_or(|named| covers(named, &result.device.backend)));
    within
        .flat_map(|result| &result.tests)
        .filter(|result| !result.incidental)
        .map(|result| &result.test)
}

/// An error for each named family, backend and device that the other selectors leave no test.
/// Filters do not count, since those of `cargo test` narrow a selection that is meant for all tests.
fn idle_selectors(setup: &Setup<'_>, runs: &[&LibraryRun]) -> Vec<String> {
    let (selection, named) = (&setup.selection, &setup.recorded.families);
    if named.is_empty() {
        return Vec::new();
    }
    let mut offered: Vec<(&Device, BTreeSet<&str>)> = Vec::new();
    for run in runs {
        let (Some(Ok(listing)), Some(first)) = (&run.start, run.devices.first()) else { continue };
        let families = by_family(catalogue(&first.table));
        let families = Vec::from_iter(families.filter(|all| selection.has_family(all[0].family)));
        for DeviceResult { device, table, .. } in run.devices.iter().filter(|it| it.selected) {
            let has = |test: &&Planned| {
                test.is_offered(table, &device.backend, listing)
                    && test.applies(device.parent.is_some())
            };
            let own = families.iter().filter_map(|tests| tests.iter().find(has));
            offered.push((device, own.map(|test| test.family).collect()));
        }
    }
    let named = Vec::from_iter(named.iter().map(|typed| names::fold(typed)));
    let families = family::all().filter(|family| {
        named.iter().any(|name| name == family) && !offered.iter().any(|it| it.1.contains(family))
    });
    let tested = || offered.iter().filter(|it| !it.1.is_empty()).map(|it| it.0);
    let backends = selection.backends.iter();
    let backends = backends.filter(|named| !tested().any(|device| covers(named, &device.backend)));
    // One that has no selected device was ruled out by `--device`.
    let backends = backends.filter(|named| offered.iter().any(|it| covers(named, &it.0.backend)));
    let devices = selection.devices.iter().filter(|named| !tested().any(|it| named.matches(it)));
    // One that matches no device has an error of its own.
    let devices = devices.filter(|named| offered.iter().any(|it| named.matches(it.0)));
    let idle = (backends.map(|backend| format!("backend {backend}")))
        .chain(devices.map(|device| format!("device `{}`", device.typed)));
    (families
        .map(|family| format!("family {family} was named, and no selected device has its tests")))
    .chain(idle.map(|what| format!("{what} was named, and has no test of {}", named.join(" or "))))
    .collect()
}

/// An error for the run, or else for each named backend, if all its selected tests are blocked.
fn all_blocked(setup: &Setup<'_>, devices: &[&DeviceResult]) -> Vec<String> {
    let reason = |backend| {
        let Test { id, reason, .. } = selected_tests(devices, backend).next()?;
        let is_blocked = |test: &Test| test.verdict == Verdict::Blocked && test.findings.is_empty();
        let all = selected_tests(devices, backend).all(is_blocked);
        all.then_some(format!("every selected test is blocked, as {id} is: {}", reason.as_ref()?))
    };
    if let Some(reason) = reason(None) {
        return vec![format!("nothing was judged: {reason}")];
    }
    let named = setup.selection.backends.iter();
    named
        .filter_map(|named| {
            Some(format!("nothing was judged on backend {named}: {}", reason(Some(named))?))
        })
        .collect()
}

/// A note for each query that took a worker down, though no test of the run is there to say so.
pub(super) fn unselected_deaths(devices: &[DeviceResult]) -> Vec<String> {
    let mut victims = BTreeMap::<&str, Vec<&str>>::new();
    for result in devices {
        for query in &result.unselected_deaths {
            victims.entry(query).or_default().push(&result.device.id);
        }
    }
    let note = |(query, ids): (&str, Vec<&str>)| {
        let ids = some_of(&ids, 3);
        format!("{query} crashed or hung on {ids}; its test is not selected, so it fails nothing")
    };
    victims.into_iter().map(note).collect()
}
