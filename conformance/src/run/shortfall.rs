//! What was asked for and is not there. A driver's CI must never turn green on the CPU alone.

use super::library::Visit;
use super::{Examined, Run};
use crate::library::Library;
use crate::report::{Verdict, some_of};
use crate::selection::covers;
use crate::setup::Setup;
use crate::text::nearest;
use std::collections::BTreeMap;
use ur_conform_adapters::LoadError;

/// Notes in `run` each library that gave no device, and each backend and device that is missing.
pub(super) fn note<'a>(
    run: &mut Run,
    setup: &Setup<'_>,
    visits: impl Iterator<Item = (&'a Library, &'a Visit)> + Clone,
) {
    let mut crashed = false;
    for (library, visit) in visits.clone() {
        let name = library.name();
        let mut named: Vec<&str> = setup
            .selection
            .backends
            .iter()
            .map(String::as_str)
            .filter(|backend| library.has(backend))
            .collect();
        if named.is_empty() && name == "ur" && setup.ur_library.is_some() {
            named.push(name);
        }
        let reason = match &visit.start {
            // Its `startup` test says more than this could, unless it is exempted.
            None => {
                crashed = true;
                let missing = |backend| {
                    format!("backend {backend} was named, and has no device: {name} did not start")
                };
                run.unjudged.extend(named.iter().map(missing));
                continue;
            }
            Some(Err(error @ LoadError::UnknownRelease(_))) => {
                run.errors.push(format!("{name}: {error}"));
                continue;
            }
            Some(Err(error)) => error.to_string(),
            Some(Ok(backends)) => {
                named.retain(|named| !backends.iter().any(|backend| covers(named, backend)));
                if backends.is_empty() {
                    "the driver lists no device".into()
                } else {
                    format!("the library has only {}", backends.join(", "))
                }
            }
        };
        run.errors.extend(
            named
                .iter()
                .map(|backend| format!("backend {backend} was named, and has no device: {reason}")),
        );
        if named.is_empty() && !matches!(&visit.start, Some(Ok(backends)) if !backends.is_empty()) {
            run.absent.push((name.into(), reason));
        }
    }

    let devices = || visits.clone().flat_map(|(_, visit)| &visit.devices);
    let selected =
        || devices().filter(|examined| examined.selected).map(|examined| &examined.device);
    for selector in setup.selection.devices.iter() {
        if !selected().any(|device| selector.matches(device)) {
            let there = devices()
                .map(|examined| &examined.device)
                .filter(|device| setup.selection.has_backend(&device.backend))
                .take(16);
            let there: Vec<String> = there
                .map(|device| {
                    device
                        .name
                        .as_ref()
                        .map_or(device.id.clone(), |name| format!("{} ({name})", device.id))
                })
                .collect();
            let there = if there.is_empty() { "none".into() } else { there.join(", ") };
            let errors = if crashed { &mut run.unjudged } else { &mut run.errors };
            errors
                .push(format!("no device matches `{}`; the devices are: {there}", selector.typed));
        }
    }
    let roots = selected().filter(|device| device.parent.is_none()).count();
    if let Some(expected) = setup.expect_devices.filter(|expected| roots < *expected) {
        run.errors.push(format!("expected {expected} root devices, and found {roots}"));
    }
}

/// An error for the run, or else for each named backend, if all its selected tests are blocked.
pub(super) fn unjudged(devices: &[Examined], setup: &Setup<'_>) -> Vec<String> {
    let first_reason = |backend: Option<&str>| {
        let within = |examined: &&Examined| {
            backend.is_none_or(|named| covers(named, &examined.device.backend))
        };
        let tests = devices.iter().filter(within).flat_map(|examined| &examined.tests);
        let mut tests = tests.filter(|tested| !tested.incidental).map(|tested| &tested.test);
        let first = tests.clone().next()?;
        let blocked =
            tests.all(|test| test.verdict == Verdict::Blocked && test.findings.is_empty());
        blocked.then(|| {
            format!(
                "every selected test is blocked, as {} is: {}",
                first.id,
                first.reason.as_deref().unwrap_or_default()
            )
        })
    };
    if let Some(reason) = first_reason(None) {
        return vec![format!("nothing was judged: {reason}")];
    }
    let of_backend = |named: &String| {
        Some(format!("nothing was judged on backend {named}: {}", first_reason(Some(named))?))
    };
    setup.selection.backends.iter().filter_map(of_backend).collect()
}

/// A note for each query that took a worker down, though no test of the run is there to say so.
pub(super) fn unselected_deaths(devices: &[Examined]) -> Vec<String> {
    let mut victims = BTreeMap::<&str, Vec<&str>>::new();
    for examined in devices {
        for query in &examined.unselected_deaths {
            victims.entry(query).or_default().push(&examined.device.id);
        }
    }
    let note = |(query, ids): (&str, Vec<&str>)| {
        let ids = some_of(&ids, 3);
        format!("{query} crashed or hung on {ids}; its test is not selected, so it fails nothing")
    };
    victims.into_iter().map(note).collect()
}

pub(super) fn empty_selection(setup: &Setup<'_>) -> String {
    let mut names = setup.recorded.filters.iter().filter_map(|filter| {
        let name = filter.rsplit("::").find(|part| !part.is_empty())?;
        let families = ur_conform_expectations::family::all().map(|family| -> &str { family });
        nearest(name, setup.vocabulary.tests.iter().map(String::as_str).chain(families))
            .filter(|near| !near.eq_ignore_ascii_case(name))
    });
    let by = match setup.recorded.filters.as_slice() {
        [] => String::new(),
        filters => format!(" by `{}`", filters.join("` or `")),
    };
    match names.next() {
        Some(name) => format!("no test is selected{by}; did you mean `{name}`?"),
        None => format!("no test is selected{by}; `ur-conform list` shows the tests"),
    }
}
