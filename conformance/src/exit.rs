//! The exit codes, which are a part of the contract.

/// How a command ended. Where several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    /// No test failed, and no listed failure is gone.
    Success,
    /// A test failed, or a listed failure is gone.
    Failure,
    /// A named backend or device is missing, a release is unknown, or the selection is empty.
    Missing,
    /// A bad flag or input file, or a report that could not be written.
    BadInput,
    /// The program that `virtual-gpu` ran gave this status.
    OfProgram(u8),
    /// This signal ended the run early.
    Interrupted(u8),
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::BadInput => 2,
            Self::Missing => 3,
            Self::OfProgram(status) => status,
            Self::Interrupted(signal) => 128 | signal,
        }
    }
}

impl From<Exit> for std::process::ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}
