//! `ur-conform virtual-gpu`

use super::console;
use crate::error::Failure;
use crate::exit::Exit;
use crate::virtual_gpu;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use ur_conform_virtual_gpu::{Profile, Schedule, variable};

pub(super) const EXITS: &str = "\
What the program does wrong beneath it goes to standard error.

Exit codes:
  the program's own, or 128 plus the signal that ended it
  1  the program gave 0, but the virtual GPU found an error
  2  a bad flag, or a program that could not be started";

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// tgllp, dg2, pvc, lnl or bmg
    #[arg(value_parser = virtual_gpu::profile)]
    profile: &'static Profile,
    /// When commands run: late, shuffled or early
    #[arg(long, value_name = "NAME", default_value = "late", value_parser = schedule)]
    schedule: Schedule,
    /// What the shuffled schedule and the noise in memory follow from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Print each call of Level Zero, and each command as it runs
    #[arg(long)]
    trace: bool,
    /// The program and its arguments
    #[arg(last = true, required = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

fn schedule(typed: &str) -> Result<Schedule, &'static str> {
    Schedule::named(typed).ok_or("expected late, shuffled or early")
}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        let gpu = virtual_gpu::install(self.profile, self.seed)?;
        let errors = tempfile::NamedTempFile::new()?;
        let status = std::process::Command::new(&self.command[0])
            .args(&self.command[1..])
            .envs(virtual_gpu::environment(&gpu))
            .env(variable::SCHEDULE, self.schedule.name())
            .env(variable::ERRORS, errors.path())
            .envs(self.trace.then_some((variable::TRACE, "1")))
            .status()
            .map_err(|error| format!("{}: {error}", self.command[0].display()))?;
        // A program may have the loader built in, so its absence matters only after a failure.
        if !status.success() && !ur_conform_adapters::has_level_zero_loader() {
            console::eprint(&format!("note: {}\n", virtual_gpu::GET_LOADER))?;
        }
        Ok(match status.code().or(status.signal().map(|signal| 128 + signal)) {
            Some(0) if errors.as_file().metadata()?.len() == 0 => Exit::Success,
            Some(0) | None => Exit::Failure,
            Some(code) => Exit::OfProgram(code as u8),
        })
    }
}
