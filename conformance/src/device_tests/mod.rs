//! The tests that use a device instead of asking it: a folder for each family, on one toolkit.
//!
//! A test runs in the worker, and says what it expected, what it saw, and which clause that rests
//! on. The judge decides what is blocked, and words the findings.

mod claims;
mod functions;
mod lifetime;
mod limits;
mod sequences;
mod toolkit;
pub mod vendor;

pub(crate) use toolkit::DeviceTest;

use std::sync::{LazyLock, OnceLock};

/// The tests that a vendor has added to this program.
static ADDED: OnceLock<Vec<DeviceTest>> = OnceLock::new();

impl DeviceTest {
    /// Every test, each after its controls.
    pub fn all() -> impl DoubleEndedIterator<Item = &'static Self> + Clone {
        Self::builtin().iter().chain(Self::added())
    }

    /// Has the tests of a vendor follow the suite's own, in this process.
    pub fn add(tests: Vec<Self>) {
        ADDED.get_or_init(|| tests);
    }

    pub fn added() -> &'static [Self] {
        ADDED.get().map_or(&[], Vec::as_slice)
    }

    pub fn builtin() -> &'static [Self] {
        static ALL: LazyLock<Vec<DeviceTest>> = LazyLock::new(|| {
            let families = [
                claims::tests(),
                limits::tests(),
                functions::inputs::tests(),
                sequences::tests(),
                functions::errors::tests(),
                lifetime::tests(),
            ];
            std::iter::once(limits::kernels_run()).chain(families.into_iter().flatten()).collect()
        });
        &ALL
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|test| test.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;
    use std::path::Path;
    use ur_conform_expectations::{Release, Table, family};

    #[test]
    fn tests_have_distinct_names_and_rest_on_real_objects_and_earlier_tests() {
        let mut names = HashSet::new();
        for test in DeviceTest::all() {
            for need in &test.needs {
                assert!(family::Object::of(need).is_some(), "{}: no object {need}", test.name);
            }
            for control in &test.controls {
                assert!(names.contains(control), "{}: {control} is no earlier test", test.name);
            }
            let is_late =
                |own: &DeviceTest| own.inputs_of().is_some() && !names.contains(&*own.name);
            assert!(!(test.is_strict && DeviceTest::all().any(is_late)), "{}", test.name);
            assert!(names.insert(&*test.name), "{} is there twice", test.name);
        }
    }

    fn source(path: &Path) -> String {
        match path.read_dir() {
            Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
            Err(_) => std::fs::read_to_string(path).unwrap(),
        }
    }

    /// The compiler checks the names in a call, and this those in a string or a comment.
    #[test]
    fn each_function_and_type_that_the_source_names_is_in_some_release() {
        let source = source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/device_tests"));
        let tables = Release::ALL.iter().map(|release| Table::builtin(*release));
        let tables = Vec::from_iter(tables);
        for word in source.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
            let Some(rest) = word.strip_prefix("ur") else { continue };
            if rest.starts_with(char::is_uppercase) {
                let mut functions = tables.iter().flat_map(|table| table.functions());
                let is_start = source.contains(&format!("{word}*"))
                    || source.contains(&format!("starts_with(\"{word}\")"));
                let is_it =
                    |function: &str| function == word || is_start && function.starts_with(word);
                assert!(functions.any(is_it), "{word}");
            } else if rest.ends_with("_t") && !rest.ends_with("_handle_t") {
                assert!(tables.iter().any(|table| table.ty(word).is_some()), "{word}");
            }
        }
    }
}
