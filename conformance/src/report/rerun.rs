//! The command that runs one test again, as the run had it.

use super::matrix::{Column, Matrix};
use crate::model::{Report, Test};
use crate::text::shell_word;
use crate::vocabulary::{DEFAULT_FILE, INCIDENTAL};
use ur_conform_expectations::Check;

/// A flag's name and its values. A switch has none.
type Flag = (String, Vec<String>);

/// A shell command for `test`, of `column`: a `cargo test` line if the run was one.
pub(crate) fn command(matrix: &Matrix<'_>, column: &Column, test: &Test) -> String {
    let selection = matrix.selection(column);
    let mut flags = match test.findings.iter().any(|found| found.needs_other_api()) {
        true => vec![("backend".into(), selection.backends.clone())],
        false => place(matrix, column),
    };
    // No filter selects an incidental test, and an unstable answer may depend on the other queries.
    let alone = !INCIDENTAL.contains(&test.name())
        && test.findings.iter().all(|found| found.check != Check::Stable);
    let filters = if alone {
        vec![format!("::{}", test.name())]
    } else {
        flags.push(("family".into(), selection.families.clone()));
        selection.filters.iter().filter(|filter| !filter.starts_with("--skip ")).cloned().collect()
    };
    flags.retain(|(_, values)| !values.is_empty());
    let filters = filters.iter().map(|filter| format!(" {}", shell_word(filter)));
    spell(matrix, column, flags) + &filters.collect::<String>()
}

/// The same for a test of a single run.
pub(crate) fn in_run(report: &Report, test: &Test) -> String {
    let matrix = Matrix::of(report);
    let found = matrix.cells().find(|(_, other)| other.id == test.id);
    found.map(|(column, test)| command(&matrix, column, test)).unwrap_or_default()
}

/// The same for any ordinary test of `column`, up to its filter.
pub(super) fn start(matrix: &Matrix<'_>, column: &Column) -> String {
    spell(matrix, column, place(matrix, column))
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
            let id = device.members.first().map_or(&device.id, |member| &member.id);
            flags.push(("device".into(), vec![id.clone()]));
        }
    }
    flags
}

fn spell(matrix: &Matrix<'_>, column: &Column, mut flags: Vec<Flag>) -> String {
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

    // The host has no driver to steer, and merged runs that disagree have no one value.
    let merged = !matrix.hosts(column).is_empty();
    let variables = matrix.variables(column).iter().filter(|(name, value)| {
        !column.id.starts_with("cpu::") && is_name(name) && !(merged && value.contains(" | "))
    });
    let mut words: Vec<String> =
        variables.map(|(name, value)| format!("{name}={}", shell_word(value))).collect();
    flags.retain(|(name, _)| is_name(&name.replace('-', "_")));
    if let Some(target) = &selection.test_target {
        for (name, values) in flags {
            let value = if values.is_empty() { "1".into() } else { shell_word(&values.join(",")) };
            words.push(format!("UR_CONFORM_{}={value}", name.to_uppercase().replace('-', "_")));
        }
        words.push(format!("cargo test --test {} --", shell_word(target)));
    } else {
        words.push("ur-conform".into());
        for (name, values) in flags {
            words.extend(values.is_empty().then(|| format!("--{name}")));
            words.extend(values.iter().map(|value| format!("--{name} {}", shell_word(value))));
        }
    }
    words.join(" ")
}

/// Whether a shell takes `name` as it is. A stored report may hold anything.
fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
