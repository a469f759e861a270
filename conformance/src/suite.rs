//! The entry points: the command, and the `cargo test` target.

use crate::adapter::Adapter;
use crate::device_tests::DeviceTest;
use crate::device_tests::vendor::{self, Trial};
use crate::error::Failure;
use crate::exit::Exit;
use crate::worker::Library;
use crate::{cli, libtest, vocabulary, worker};
use std::error::Error;
use std::process::ExitCode;
use ur_conform_adapters::BACKENDS;
use ur_conform_expectations::names;

/// The whole suite, as the body of a `main` function.
///
/// Drivers run in worker processes, which are the present executable started again. So `main`
/// runs in each worker too, up to the call of [`test`](Self::test) or [`command`](Self::command):
/// do nothing before it that must happen only once.
pub struct Suite {
    libraries: Vec<Library>,
    tests: Vec<DeviceTest>,
}

impl Suite {
    /// The suite with the built-in backends.
    pub fn new() -> Self {
        Self { libraries: BACKENDS.iter().map(Library::Builtin).collect(), tests: Vec::new() }
    }

    /// Adds a backend of your own, which `load` starts inside a worker.
    ///
    /// `name` starts its devices' ids and heads its exemptions; a built-in backend of that name
    /// is replaced. `spec` is what `--spec` takes: the release (`"2026.2"`) or the `ur_api.h`
    /// whose query numbers the adapter answers to. Unless the user names others, only the
    /// backends that were added are run, and one that has no device fails the run.
    ///
    /// # Panics
    ///
    /// If `name` is empty, or has other characters than ASCII letters, digits, `-` and `_`.
    #[must_use]
    pub fn adapter<A: Adapter + 'static>(
        mut self,
        name: &str,
        spec: &str,
        load: impl Fn() -> Result<A, Box<dyn Error>> + Send + Sync + 'static,
    ) -> Self {
        let name = plain_name("backend", name);
        self.libraries.retain(|library| library.name() != name);
        let load = Box::new(move || Ok(Box::new(load()?) as Box<dyn Adapter>));
        self.libraries.push(Library::Vendor { name, spec: spec.into(), load });
        self
    }

    /// Adds a device test of your own, which is [written](crate::vendor) as `body`.
    ///
    /// Each root device of UR gets it as `DEVICE::vendor::NAME`. `statement` says what it proves,
    /// in a finding and in `explain`. Start `name` with your company's: exemptions go by names, so
    /// one that another test has is exit 2. Unless the user names others, the backend `ur` is run,
    /// and has to have a device. On the virtual GPU, `body` is called once for each schedule, and
    /// again while it leaves objects behind.
    ///
    /// # Panics
    ///
    /// If `name` is empty, or has other characters than ASCII letters, digits, `-` and `_`.
    #[must_use]
    pub fn device_test(
        mut self,
        name: &str,
        statement: &str,
        body: impl Fn(&Trial<'_>) -> vendor::Result + Send + Sync + 'static,
    ) -> Self {
        self.tests.push(vendor::running::define(&plain_name("test", name), statement, body));
        self
    }

    /// Runs as a test target under `cargo test` or `cargo nextest`. The `UR_CONFORM_*` variables
    /// configure it, and paths start at the root of the workspace.
    #[must_use = "the exit code is the result"]
    pub fn test(self) -> ExitCode {
        self.enter(libtest::main)
    }

    /// Runs as the `ur-conform` command.
    #[must_use = "the exit code is the result"]
    pub fn command(self) -> ExitCode {
        self.enter(cli::main)
    }

    fn enter(self, main: fn(&[Library]) -> Result<Exit, Failure>) -> ExitCode {
        DeviceTest::add(self.tests);
        if std::env::args_os().nth(1).is_some_and(|argument| argument == worker::FLAG) {
            return worker::serve(&self.libraries);
        }
        worker::explain_lack_of_memory();
        let exit =
            check_added_names().and_then(|()| main(&self.libraries)).unwrap_or_else(|error| {
                let _ = cli::console::eprint(&crate::report::terminal::error(&error.to_string()));
                Exit::BadInput
            });
        exit.into()
    }
}

fn plain_name(of: &str, typed: &str) -> String {
    let name = names::fold(typed);
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    assert!(is_plain, "a {of}'s name is letters, digits and underscores, not {name:?}");
    name
}

fn check_added_names() -> Result<(), Failure> {
    let mut taken = None;
    for test in DeviceTest::added() {
        if !taken.get_or_insert_with(vocabulary::builtin_tests).insert(vocabulary::key(&test.name))
        {
            return Err(
                format!("two tests are named {}; give yours another name", test.name).into()
            );
        }
    }
    Ok(())
}

impl Default for Suite {
    fn default() -> Self {
        Self::new()
    }
}
