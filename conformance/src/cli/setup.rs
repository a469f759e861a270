//! The flags that `run`, `list` and `info` share, and what they come to.

use crate::device_tests::DeviceTest;
use crate::error::Failure;
use crate::known_failures::Source;
use crate::model;
use crate::model::Spec;
use crate::plan::selection::Selectors;
use crate::run::{KernelFile, Setup};
use crate::virtual_gpu;
use crate::vocabulary::{DEFAULT_FILE, Vocabulary};
use crate::worker::Library;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;
use ur_conform_expectations::names;
use ur_conform_virtual_gpu::Profile;

/// Which devices are asked, and how.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct SetupArgs {
    #[command(flatten)]
    pub selectors: Selectors,
    /// Exit 3 if fewer root devices are selected
    #[arg(long, value_name = "N", env = "UR_CONFORM_EXPECT_DEVICES", help_heading = "Selection")]
    expect_devices: Option<usize>,
    /// A build or install folder of Unified Runtime, or its shared or static loader [default: libur_loader as the system finds it]
    #[arg(long, value_name = "PATH", env = "UR_CONFORM_UR_LIBRARY", help_heading = "Driver", value_hint = clap::ValueHint::AnyPath)]
    ur_library: Option<PathBuf>,
    /// A built-in table such as 2025.2, or a ur_api.h [default: recognised from the library]
    #[arg(long, value_name = "RELEASE|FILE", env = "UR_CONFORM_SPEC", help_heading = "Driver", value_hint = clap::ValueHint::FilePath)]
    spec: Option<String>,
    /// Your own build of the suite's kernels, for an adapter that takes neither SPIR-V nor PTX
    #[arg(long, value_name = "FILE", env = "UR_CONFORM_KERNELS", help_heading = "Driver", value_hint = clap::ValueHint::FilePath)]
    kernels: Option<PathBuf>,
    /// Put the virtual GPU in place of the Level Zero drivers: tgllp, dg2, pvc, lnl or bmg
    #[arg(long, value_name = "PROFILE", env = "UR_CONFORM_VIRTUAL_GPU", value_parser = virtual_gpu::profile, help_heading = "Driver")]
    virtual_gpu: Option<&'static Profile>,
    /// Nothing else uses the devices: also try what takes most of their memory, or seconds
    #[arg(long, env = "UR_CONFORM_EXCLUSIVE", value_parser = clap::builder::BoolishValueParser::new(), help_heading = "Driver")]
    exclusive: bool,
    /// The time that one test may take
    #[arg(long, value_name = "SECONDS", env = "UR_CONFORM_TIMEOUT", default_value = "30", value_parser = seconds, help_heading = "Driver")]
    timeout: Duration,
    /// Run the driver in this process, with no timeout, for a debugger, Valgrind or a sanitizer
    #[arg(long, env = "UR_CONFORM_IN_PROCESS", value_parser = clap::builder::BoolishValueParser::new(), help_heading = "Driver")]
    in_process: bool,
    /// Try other sequences of commands in `transfers`, `ordering` and `workloads`, and other schedules of the virtual GPU [default: 0]
    #[arg(long, value_name = "N", env = "UR_CONFORM_SEED", help_heading = "Selection")]
    seed: Option<u32>,
    /// A file of exemptions, `builtin` or `none`; may repeat [default: ./known_failures.toml if it is there]
    #[arg(long, value_name = "FILE", env = "UR_CONFORM_KNOWN_FAILURES", help_heading = "Verdicts", value_hint = clap::ValueHint::FilePath)]
    known_failures: Vec<String>,
}

impl SetupArgs {
    /// The files that a run reads, or would read if they were there.
    pub fn inputs(&self, root: &Path) -> Vec<PathBuf> {
        let exemptions = sources(&self.known_failures, root).into_iter().filter_map(|source| {
            if let Source::File { path, .. } = source { Some(path) } else { None }
        });
        let others = [
            self.ur_library.clone(),
            self.kernels.clone(),
            self.spec.clone().map(Into::into),
            Some(DEFAULT_FILE.into()),
        ];
        exemptions.chain(others.into_iter().flatten().map(|path| root.join(path))).collect()
    }

    /// Checks every name, and reads every file but the exemptions.
    pub fn resolve<'a>(
        &self,
        libraries: &'a [Library],
        root: &'a Path,
    ) -> Result<Setup<'a>, Failure> {
        let spec = match &self.spec {
            Some(typed) => {
                let spec = Spec::parse(typed, root)?;
                let table = spec.table()?;
                Some((spec, table))
            }
            None => None,
        };
        let vendors =
            || libraries.iter().filter(|library| matches!(library, Library::Vendor { .. }));
        let mut vocabulary =
            Vocabulary::new(spec.as_ref().map(|(_, table)| &**table), vendors().map(Library::name));
        for library in vendors() {
            if let Some(header @ Spec::Header(_)) = library.spec(root)? {
                header.table()?.queries.iter().for_each(|query| vocabulary.add_test(&query.name));
            }
        }
        let mut selection = self.selectors.resolve(&vocabulary)?;
        let has_own_tests = !DeviceTest::added().is_empty();
        if selection.backends.is_empty() {
            // A vendor's own adapters and tests are what their suite is for, and must never be
            // passed over.
            selection.backends.extend(vendors().map(|library| library.name().into()));
            if has_own_tests || selection.backends.is_empty() {
                let through_ur = self.virtual_gpu.map(virtual_gpu::backend);
                selection
                    .backends
                    .extend(through_ur.or(has_own_tests.then_some("ur")).map(Into::into));
            }
        }
        let install = |profile| virtual_gpu::install(profile, self.seed.unwrap_or_default());
        let sources = sources(&self.known_failures, root);
        let shown = |source: Source| match source {
            Source::Builtin => "builtin".into(),
            Source::File { shown, .. } => shown,
        };
        let recorded = model::Selection {
            spec: self.spec.clone(),
            seed: self.seed,
            ur_library: self.ur_library.as_ref().map(|path| path.display().to_string()),
            kernels: self.kernels.as_ref().map(|path| path.display().to_string()),
            exclusive: self.exclusive,
            program: has_own_tests.then(program_name).flatten(),
            known_failures: sources.iter().cloned().map(shown).collect(),
            ..self.selectors.recorded()
        };
        Ok(Setup {
            keeps_records: false,
            libraries,
            selection,
            recorded,
            expect_devices: self.expect_devices,
            may_be_empty: false,
            may_be_blocked: false,
            ur_library: self.ur_library.as_deref().map(|path| library_path(path, root)),
            virtual_gpu: self.virtual_gpu.map(install).transpose()?,
            kernels: self
                .kernels
                .as_deref()
                .map(|path| KernelFile::open(path, root))
                .transpose()?,
            spec,
            timeout: self.timeout,
            in_process: self.in_process,
            driver_log: None,
            rounds: 1,
            jobs: None,
            seed: self.seed.unwrap_or_default(),
            exemptions: sources,
            known: OnceLock::new(),
            vocabulary,
            root,
        })
    }
}

fn program_name() -> Option<String> {
    Some(Path::new(&std::env::args_os().next()?).file_name()?.display().to_string())
}

/// What the values of `--known-failures` stand for.
pub(crate) fn sources(typed: &[String], root: &Path) -> Vec<Source> {
    let file = |name: &str| Source::File { path: root.join(name), shown: name.into() };
    if typed.is_empty() {
        // A link that leads nowhere is there too, and gets its error.
        return root
            .join(DEFAULT_FILE)
            .symlink_metadata()
            .is_ok()
            .then(|| file(DEFAULT_FILE))
            .into_iter()
            .collect();
    }
    // A variable cannot repeat, so it may hold a list.
    let names = typed.iter().flat_map(|typed| {
        let list = !root.join(typed).exists();
        typed
            .split(move |c| list && matches!(c, ',' | ':'))
            .map(move |name| if list { name.trim() } else { name })
    });
    let source = |name: &str| match names::fold(name).as_str() {
        "none" => None,
        "builtin" => Some(Source::Builtin),
        _ => Some(file(name)),
    };
    names.filter_map(source).collect()
}

/// A bare name is the file of that name here if there is one, and else for the system to find.
fn library_path(typed: &Path, root: &Path) -> PathBuf {
    let path = Path::new(".").join(root).join(typed);
    if typed.components().count() == 1 && !path.exists() { typed.into() } else { path }
}

fn seconds(typed: &str) -> Result<Duration, &'static str> {
    let duration =
        typed.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}
