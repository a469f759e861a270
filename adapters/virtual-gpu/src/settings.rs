//! What the driver reads from its environment.

use crate::Profile;

/// The names of the variables.
pub mod variable {
    /// The libraries that the Level Zero loader takes in place of the machine's drivers.
    pub const DRIVERS: &str = "ZE_ENABLE_ALT_DRIVERS";
    /// The name of a [`Profile`](crate::Profile).
    pub const PROFILE: &str = "VIRTUAL_GPU_PROFILE";
    /// The name of a [`Schedule`](crate::Schedule). The default is `late`.
    pub const SCHEDULE: &str = "VIRTUAL_GPU_SCHEDULE";
    /// The seed of the noise and of the shuffled schedule. The default is 0.
    pub const SEED: &str = "VIRTUAL_GPU_SEED";
    /// A file to which each error that goes to stderr is appended as well.
    pub const ERRORS: &str = "VIRTUAL_GPU_ERRORS";
    /// If it is set, each call and each command that runs is written to stderr.
    pub const TRACE: &str = "VIRTUAL_GPU_TRACE";
}

/// When submitted commands run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// Only once the host waits, and then only what it waits for, newest first.
    Late,
    /// At times and in an order that the seed picks.
    Shuffled,
    /// As soon as they may.
    Early,
}

impl Schedule {
    /// Every schedule, starting with the one that shows the most.
    pub const ALL: [Self; 3] = [Self::Late, Self::Shuffled, Self::Early];

    /// Its name in [`variable::SCHEDULE`].
    pub fn name(self) -> &'static str {
        match self {
            Self::Late => "late",
            Self::Shuffled => "shuffled",
            Self::Early => "early",
        }
    }

    /// The schedule of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|schedule| schedule.name().eq_ignore_ascii_case(name.trim()))
    }
}

/// How the driver starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The machine that it stands for.
    pub profile: &'static Profile,
    /// When commands run.
    pub schedule: Schedule,
    /// The seed of the noise and of the shuffled schedule.
    pub seed: u32,
}

impl Settings {
    /// The settings of this process, or what is wrong with them.
    pub fn of_process() -> Result<Self, String> {
        fn read<T>(name: &str, default: &str, parse: fn(&str) -> Option<T>) -> Result<T, String> {
            let text = std::env::var(name).unwrap_or_else(|_| default.into());
            parse(&text).ok_or_else(|| format!("{name} cannot be {text:?}"))
        }
        Ok(Self {
            profile: read(variable::PROFILE, "", Profile::named)?,
            schedule: read(variable::SCHEDULE, "late", Schedule::named)?,
            seed: read(variable::SEED, "0", |text| text.trim().parse().ok())?,
        })
    }
}
