//! Runs the real binary with a clean environment in a temporary folder.
//!
//! ```ignore
//! // The faulty library standing alone, which needs only Rust.
//! let run = Suite::faulty("ATOMIC_64 set=4").run(&["ATOMIC_64"]);
//! assert_eq!(run.exits(1).test("ATOMIC_64").found(), ["domain 4"]);
//!
//! // The same fault on top of real UR, under `scripts/with-drivers --gpu skl`.
//! let run = Suite::wrapping("ATOMIC_64 set=4").drivers(&["--gpu", "skl"]).run(&["ATOMIC_64"]);
//! ```
//!
//! A benchmark can use it too: `#[path = "../tests/end_to_end/support/mod.rs"] mod support;`.

#![allow(dead_code, unused_imports, reason = "each target that includes it uses a part")]

mod outcome;
mod processes;

pub use outcome::{Outcome, Test};
pub use processes::{assert_all_ended, wait_until};

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// A command that takes longer than this has hung.
const DEADLINE: Duration = Duration::from_secs(300);
/// What `scripts/with-drivers` needs to find its files.
const INHERITED: &[&str] = &["PATH", "HOME", "XDG_CACHE_HOME", "WITH_DRIVERS_DIR"];
/// The drivers that this machine may have installed, and that no default test may meet.
const HIDDEN: &[&str] = &[
    "libur_loader.so.0",
    "libur_loader.so",
    "libze_loader.so.1",
    "libOpenCL.so.1",
    "libcuda.so.1",
    "libnvidia-ml.so.1",
];

/// The project's own exemptions. As a file, and not as `builtin`, a stale entry fails a run.
pub const SHIPPED_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../known_failures.toml");

/// The repository's root.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The faulty library, which cargo builds beside the running test or benchmark.
pub fn faulty_library() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libfaulty_ur.so")
}

/// The `ur_api.h` of `release`, which `scripts/with-drivers --all` installs.
pub fn header(release: &str) -> PathBuf {
    let folder =
        std::env::var_os("WITH_DRIVERS_DIR").expect("run under scripts/with-drivers --all");
    Path::new(&folder).join("headers").join(release).join("ur_api.h")
}

/// A working folder and an environment, in which any number of commands can run in turn.
pub struct Suite {
    folder: TempDir,
    /// What is captured, apart from the working folder so that a test can list that.
    captured: TempDir,
    variables: BTreeMap<OsString, OsString>,
    drivers: Option<Vec<String>>,
}

impl Suite {
    /// A machine with no driver, and no `known_failures.toml`.
    pub fn new() -> Self {
        let inherited = std::env::vars_os().filter(|(name, _)| INHERITED.iter().any(|i| name == i));
        let (folder, captured) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        Self { folder, captured, variables: inherited.collect(), drivers: None }
    }

    /// The faulty library standing alone, as `ur_native_cpu::0`. It makes no objects, so the
    /// variables select `--backend ur --family device`; a flag overrides either.
    pub fn faulty(faults: &str) -> Self {
        Self::new().with_library(faults).env("UR_CONFORM_FAMILY", "device")
    }

    /// The faulty library around real UR, on the simulated GPU and PoCL, with `--backend ur`.
    pub fn wrapping(faults: &str) -> Self {
        Self::new().with_library(faults).env("FAULTY_UR_WRAP", "libur_loader.so.0").drivers(&[])
    }

    /// The faulty library around real UR, on PoCL 7.1 alone.
    pub fn on_pocl(faults: &str) -> Self {
        Self::wrapping(faults).drivers(&["--pocl", "--gpu", "none"])
    }

    /// The real drivers, as `scripts/with-drivers` sets them up with `options`.
    pub fn real(options: &[&str]) -> Self {
        Self::new().drivers(options)
    }

    fn with_library(self, faults: &str) -> Self {
        let journal = self.captured.path().join("journal");
        (self.faults(faults).env("FAULTY_UR_JOURNAL", journal))
            .env("UR_CONFORM_BACKEND", "ur")
            .env("UR_CONFORM_UR_LIBRARY", faulty_library())
    }

    /// Replaces the faults.
    pub fn faults(self, faults: &str) -> Self {
        self.env("FAULTY_UR", faults)
    }

    /// Runs under `scripts/with-drivers` with `options`.
    pub fn drivers(mut self, options: &[&str]) -> Self {
        self.drivers = Some(options.iter().map(ToString::to_string).collect());
        self
    }

    /// Sets a variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(name.into(), value.as_ref().into());
        self
    }

    /// Unsets a variable.
    pub fn env_remove(mut self, name: &str) -> Self {
        self.variables.remove(OsStr::new(name));
        self
    }

    /// The file `name` in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file in the working folder.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Reads a file in the working folder.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `ur-conform run --json report.json ARGUMENTS`
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.run_into("report.json", arguments)
    }

    /// `ur-conform run --json REPORT ARGUMENTS`
    pub fn run_into(&self, report: &str, arguments: &[&str]) -> Outcome {
        let _ = fs::remove_file(self.path(report));
        let outcome = self.command(&[&["run", "--json", report], arguments].concat());
        outcome.with_report(&self.path(report))
    }

    /// `ur-conform ARGUMENTS`, for any subcommand. The outcome has no report.
    pub fn command(&self, arguments: &[&str]) -> Outcome {
        self.finish(self.prepare(arguments).spawn().unwrap())
    }

    /// The command for `ur-conform ARGUMENTS`, to be spawned and then given to `finish`.
    pub fn prepare(&self, arguments: &[&str]) -> Command {
        let mut command = self.prepare_program(env!("CARGO_BIN_EXE_ur-conform"));
        command.args(arguments);
        command
    }

    /// The same for another program.
    pub fn prepare_program(&self, program: impl AsRef<OsStr>) -> Command {
        let captured = |name: &str| self.captured.path().join(name);
        let mut command = Command::new(match self.drivers {
            Some(_) => repository().join("scripts/with-drivers").into_os_string(),
            None => program.as_ref().into(),
        });
        command.env_clear();
        match &self.drivers {
            Some(options) => command.args(options).arg("--").arg(program),
            // The dynamic linker gives up at an empty file, and so never finds the system's own.
            None => {
                HIDDEN.iter().for_each(|name| drop(File::create(captured(name)).unwrap()));
                (command.env("LD_LIBRARY_PATH", self.captured.path()))
                    .env("OCL_ICD_VENDORS", self.captured.path())
            }
        };
        let _ = fs::remove_file(captured("journal"));
        // Files, since a process that is left behind would hold a pipe open.
        (command.envs(&self.variables).current_dir(&self.folder).stdin(Stdio::null()))
            .stdout(File::create(captured("stdout")).unwrap())
            .stderr(File::create(captured("stderr")).unwrap());
        // SAFETY: `isolate` makes system calls only.
        unsafe { command.pre_exec(isolate) };
        command
    }

    /// Waits for a command from `prepare`.
    pub fn finish(&self, mut child: Child) -> Outcome {
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait().unwrap() {
                break status;
            }
            if start.elapsed() > DEADLINE {
                child.kill().unwrap();
                panic!("ur-conform hung\n{}\n{}", self.capture("stderr"), self.journal());
            }
            std::thread::sleep(Duration::from_millis(2));
        };
        let (stdout, stderr) = (self.capture("stdout"), self.capture("stderr"));
        Outcome { status, stdout, stderr, journal: self.journal(), report: Default::default() }
    }

    /// Builds `repro.c` against `library`.
    pub fn compile(&self, release: &str, library: &Path) {
        let mut compiler = Command::new("cc");
        compiler.args([
            "-Wall",
            "-Werror",
            "-o",
            "repro",
            "repro.c",
            "-Wl,--allow-shlib-undefined",
        ]);
        compiler.arg("-I").arg(header(release).parent().unwrap()).arg(library);
        let built = compiler.current_dir(self.path("")).output().unwrap();
        let complaint = String::from_utf8_lossy(&built.stderr);
        assert!(built.status.success(), "{}{complaint}", self.read("repro.c"));
    }

    /// What the faulty library has noted so far in the latest command.
    pub fn journal(&self) -> String {
        self.capture("journal")
    }

    fn capture(&self, name: &str) -> String {
        let bytes = fs::read(self.captured.path().join(name)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// Keeps the test runner's descriptors from a library that closes and floods what it finds,
/// and its crashes from filling the disk with core files.
fn isolate() -> std::io::Result<()> {
    // SAFETY: neither call touches memory but for reading the limit.
    unsafe {
        libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    Ok(())
}
