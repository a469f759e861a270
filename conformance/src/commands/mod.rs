//! One module for each subcommand: its flags, and what it does with them.

pub(crate) mod completions;
pub(crate) mod diff;
pub(crate) mod explain;
pub(crate) mod info;
pub(crate) mod known_failures;
pub(crate) mod list;
pub(crate) mod report;
pub(crate) mod review;
pub(crate) mod run;
