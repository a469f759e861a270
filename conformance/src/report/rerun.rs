//! The command that runs one test again, as the run had it.

use super::causes;
use super::matrix::{Column, Matrix};
use crate::model::{Report, Test};
use crate::plan::selection::covers;
use crate::text::shell_word;
use crate::vocabulary::{DEFAULT_FILE, INCIDENTAL};
use ur_conform_adapters::ur::surroundings::{DIRTY_HEAP, DISPATCH};
use ur_conform_expectations::names::fold;
use ur_conform_expectations::{Check, family};

/// A flag's name and its values. A switch has none.
type Flag = (String, Vec<String>);

/// A shell command for `test`, of `column`: a `cargo test` line if the run was one.
pub(crate) fn command(matrix: &Matrix<'_>, column: &Column, test: &Test) -> String {
    command_after(&[], matrix, column, test)
}

/// The command for `test`, in a shell to which the `exported` variables have been given.
pub(crate) fn command_after(
    exported: &[String],
    matrix: &Matrix<'_>,
    column: &Column,
    test: &Test,
) -> String {
    let selection = matrix.selection(column);
    let needs_twin = test.findings.iter().any(|found| found.needs_other_api());
    let mut flags = match needs_twin {
        true => vec![("backend".into(), selection.backends.clone())],
        false => place(matrix, column),
    };
    // No filter selects an incidental test, and an unstable answer may depend on the other queries.
    let alone = !INCIDENTAL.contains(&test.name())
        && test.findings.iter().all(|found| found.check != Check::Stable);
    let filters = if !alone {
        flags.push(("family".into(), families(matrix, column, &selection.families)));
        let filters = selection.filters.iter().filter(|filter| !filter.starts_with("--skip "));
        selection.exact.then(|| "--exact".into()).into_iter().chain(filters.cloned()).collect()
    } else if needs_twin {
        vec![format!("::{}", test.name())]
    } else {
        vec![
            "--exact".into(),
            format!("{}::{}::{}", own_id(matrix, column), test.family, test.name()),
        ]
    };
    flags.retain(|(_, values)| !values.is_empty());
    let filters = filters.iter().map(|filter| format!(" {}", shell_word(filter)));
    // A device test has these in any case, but not under `--in-process`, nor in another program.
    let ours = [DIRTY_HEAP, DISPATCH].into_iter().filter(|(name, _)| {
        family::uses_device(&test.family) && !matrix.variables(column).contains_key(*name)
    });
    let ours = String::from_iter(ours.map(|(name, value)| format!("{name}={value} ")));
    ours + &spell(exported, matrix, column, flags) + &filters.collect::<String>()
}

/// The variables that all the failures' commands have, if there are several: `NAME=value`.
pub(crate) fn shared_variables(matrix: &Matrix<'_>) -> Vec<String> {
    let failing = causes::failing(matrix).into_iter().map(|cause| cause.first().column);
    let stale = causes::stale(matrix).into_iter().map(|(_, tests)| tests[0].0);
    let all = failing.chain(stale).map(|column| variables(matrix, column));
    let all = Vec::from_iter(all.filter(|own| !own.is_empty()));
    let [first, _, ..] = &all[..] else { return Vec::new() };
    first.iter().filter(|word| all.iter().all(|own| own.contains(word))).cloned().collect()
}

/// The command for a test of a single run.
pub(crate) fn in_run(report: &Report, test: &Test) -> String {
    let matrix = Matrix::of(report);
    let found = matrix.cells().find(|(_, other)| other.id == test.id);
    found.map(|(column, test)| command(&matrix, column, test)).unwrap_or_default()
}

/// The command for any ordinary test of `column`, up to the `::FAMILY::NAME` that ends it.
pub(super) fn start(matrix: &Matrix<'_>, column: &Column) -> String {
    let start = spell(&[], matrix, column, place(matrix, column));
    format!("{start} --exact {}", shell_word(own_id(matrix, column)))
}

/// The id that the device of `column` has in its own run.
fn own_id<'a>(matrix: &'a Matrix<'_>, column: &'a Column) -> &'a str {
    let member = matrix.device(column).and_then(|device| device.members.first());
    member.map_or(&column.id, |member| &member.id)
}

/// Those of the `named` families that `column` has, since naming another would be an error.
fn families(matrix: &Matrix<'_>, column: &Column, named: &[String]) -> Vec<String> {
    let library = || matrix.report.tests.iter().filter(|test| covers(&column.id, test.backend()));
    let has = |typed: &&String| {
        let family = fold(typed);
        family == "device" || matrix.tests(column).chain(library()).any(|it| it.family == family)
    };
    let own = Vec::from_iter(named.iter().filter(has).cloned());
    if own.is_empty() { named.into() } else { own }
}

/// The flags that select `column`. In a merged report it is its first device, on that one's machine.
fn place(matrix: &Matrix<'_>, column: &Column) -> Vec<Flag> {
    let report = &matrix.report;
    let backend = column.id.split("::").next().unwrap_or_default();
    let mut flags = vec![("backend".into(), vec![backend.into()])];
    if let Some(device) = matrix.device(column) {
        let several =
            report.devices.iter().filter(|other| other.backend == backend).nth(1).is_some();
        if several || !matrix.selection(column).devices.is_empty() || device.members.len() > 1 {
            flags.push(("device".into(), vec![own_id(matrix, column).into()]));
        }
    }
    flags
}

fn spell(
    exported: &[String],
    matrix: &Matrix<'_>,
    column: &Column,
    mut flags: Vec<Flag>,
) -> String {
    let selection = matrix.selection(column);
    let mut options = selection.options.clone();
    // Early reports have these, and no `options`.
    for (name, value) in [("ur-library", &selection.ur_library), ("spec", &selection.spec)] {
        options.extend(value.iter().map(|value| (name.to_owned(), vec![value.clone()])));
    }
    if !selection.known_failures.is_empty() && selection.known_failures != [DEFAULT_FILE] {
        options.insert("known-failures".into(), selection.known_failures.clone());
    }
    options.extend(selection.strict.then(|| ("strict".to_owned(), Vec::new())));
    flags.extend(options);

    let mut words = variables(matrix, column);
    words.retain(|word| !exported.contains(word));
    flags.retain(|(name, _)| is_name(&name.replace('-', "_")));
    if let Some(target) = &selection.test_target {
        for (name, values) in flags {
            let value = if values.is_empty() { "1".into() } else { shell_word(&values.join(",")) };
            words.push(format!("UR_CONFORM_{}={value}", name.to_uppercase().replace('-', "_")));
        }
        words.push(format!("cargo test --test {} --", shell_word(target)));
    } else {
        words.push(shell_word(selection.program.as_deref().unwrap_or("ur-conform")));
        for (name, values) in flags {
            words.extend(values.is_empty().then(|| format!("--{name}")));
            words.extend(values.iter().map(|value| format!("--{name} {}", shell_word(value))));
        }
    }
    words.join(" ")
}

/// The variables of the run of `column`, as a shell sets them.
fn variables(matrix: &Matrix<'_>, column: &Column) -> Vec<String> {
    // The host has no driver to steer, and merged runs that disagree have no one value.
    let merged = !matrix.hosts(column).is_empty();
    let variables = matrix.variables(column).iter().filter(|(name, value)| {
        !column.id.starts_with("cpu::") && is_name(name) && !(merged && value.contains(" | "))
    });
    variables.map(|(name, value)| format!("{name}={}", shell_word(value))).collect()
}

/// Whether a shell takes `name` as it is. A stored report may hold anything.
fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
