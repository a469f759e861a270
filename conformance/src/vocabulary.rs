//! The names that an exemption or a selector may use.

use crate::device_tests::DeviceTest;
use crate::text::nearest;
use std::collections::BTreeSet;
use std::sync::OnceLock;
use ur_conform_adapters::{BACKENDS, driver_tests};
use ur_conform_expectations::{Table, family, names, rules};

/// The file of exemptions that is read where none is named.
pub(crate) const DEFAULT_FILE: &str = "known_failures.toml";

/// A library could not be started. Its test belongs to no device: `ur::startup`.
pub(crate) const STARTUP: &str = "startup";
/// A library could not be shut down. Its test belongs to no device: `ur::shutdown`.
pub(crate) const SHUTDOWN: &str = "shutdown";
/// The argument errors of the device's getter.
pub(crate) const ARGUMENTS: &str = "arguments";
/// Queries from several threads at once, where no single query is to blame.
pub(crate) const CONCURRENCY: &str = "concurrency";
/// Asking the native API through the device's native handle.
pub(crate) const NATIVE_HANDLE: &str = "native_handle";
/// Releasing the objects that were made on a device.
pub(crate) const RELEASE_OBJECTS: &str = "release_objects";
/// Splitting a device.
pub(crate) const CREATE_SUB_DEVICES: &str = "create_sub_devices";

/// The steps of a run that are no tests until they fail. No filter selects them.
pub(crate) const INCIDENTAL: [&str; 6] =
    [STARTUP, SHUTDOWN, CONCURRENCY, NATIVE_HANDLE, RELEASE_OBJECTS, CREATE_SUB_DEVICES];

/// The name of the test that makes the object of `family`.
pub(crate) fn creation(family: &str) -> String {
    format!("create_{family}")
}

/// The name of the test of the argument errors of the getters of an object's `family`.
pub(crate) fn arguments(family: &str) -> String {
    format!("{family}_{ARGUMENTS}")
}

/// Every backend's and test's name that this build knows, in any release.
#[derive(Debug)]
pub(crate) struct Vocabulary {
    /// Folded: `level_zero`, `ur`, `ur_opencl`.
    pub backends: BTreeSet<String>,
    /// By [`key`], the tests that a header or a report adds.
    added: BTreeSet<String>,
    tests: OnceLock<BTreeSet<String>>,
}

/// What two spellings of one test's name have in common.
pub(crate) fn key(name: &str) -> String {
    names::canonical(name)
}

/// The [`key`] of each of the suite's own tests.
pub(crate) fn builtin_tests() -> BTreeSet<String> {
    let named = (rules::all().map(|rule| rule.name))
        .chain(DeviceTest::builtin().iter().map(|test| &*test.name))
        .chain(driver_tests().map(|(_, test)| test.name))
        .chain(INCIDENTAL)
        .chain([ARGUMENTS]);
    let of_objects = family::OBJECTS.iter().flat_map(|object| {
        object.made.then(|| creation(object.family)).into_iter().chain([arguments(object.family)])
    });
    let others = named.map(key).chain(of_objects.map(|name| key(&name)));
    names::all().map(String::from).chain(others).collect()
}

impl Vocabulary {
    /// The error that none of `filters` selects a test, with what was probably meant.
    pub fn selects_nothing(&self, filters: &[String]) -> String {
        let meant = filters.iter().find_map(|filter| {
            let name = filter.rsplit("::").find(|part| !part.is_empty())?;
            let families = family::all().map(|family| -> &str { family });
            nearest(name, self.tests().iter().map(String::as_str).chain(families))
                .filter(|near| !near.eq_ignore_ascii_case(name))
        });
        let by = if filters.is_empty() {
            String::new()
        } else {
            format!(" by `{}`", filters.join("` or `"))
        };
        match meant {
            Some(name) => format!("no test is selected{by}; did you mean `{name}`?"),
            None => format!("no test is selected{by}; `ur-conform list` shows the tests"),
        }
    }

    /// The built-in names, with those of a vendor's `header` and `backends`.
    pub fn new<'a>(header: Option<&Table>, backends: impl IntoIterator<Item = &'a str>) -> Self {
        let queries = header.iter().flat_map(|table| &table.queries).map(|it| it.name.clone());
        let added = queries.chain(DeviceTest::added().iter().map(|test| key(&test.name))).collect();
        let mut backends: BTreeSet<String> = backends.into_iter().map(names::fold).collect();
        for backend in BACKENDS {
            backends
                .extend(backend.parts.iter().chain([&backend.name]).map(|name| name.to_string()));
        }
        Self { backends, added, tests: OnceLock::new() }
    }

    /// Takes `name` for a test's, too.
    pub fn add_test(&mut self, name: &str) {
        self.added.insert(key(name));
        self.tests.take();
    }

    /// Each test by its [`key`]: `IMAGE_SUPPORT`, `ALLOC_FITS_GLOBAL_MEM`. Listing them builds
    /// every device test, so it waits until it is needed.
    pub fn tests(&self) -> &BTreeSet<String> {
        self.tests.get_or_init(|| {
            let mut tests = builtin_tests();
            tests.extend(self.added.iter().cloned());
            tests
        })
    }
}
