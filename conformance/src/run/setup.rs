//! What a run is given.

use super::kernels::KernelFile;
use super::log::DriverLog;
use crate::known_failures::{KnownFailures, LoadError, Source};
use crate::model::{self, Spec};
use crate::plan::selection::Selection;
use crate::vocabulary::Vocabulary;
use crate::worker::Library;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use ur_conform_expectations::{Release, Table};

/// All that a run needs, checked and loaded.
pub(crate) struct Setup<'a> {
    pub libraries: &'a [Library],
    pub selection: Selection,
    /// The selection as the report records it.
    pub recorded: model::Selection,
    pub expect_devices: Option<usize>,
    /// Selecting no test is no error, as where a filter was meant for another test target.
    pub may_be_empty: bool,
    /// Nor is it one that every test is blocked, as in a small part of a larger run.
    pub may_be_blocked: bool,
    /// Each test keeps the records that it was judged from, for a reproducer.
    pub keeps_records: bool,
    pub ur_library: Option<PathBuf>,
    pub virtual_gpu: Option<model::VirtualGpu>,
    pub kernels: Option<KernelFile>,
    pub spec: Option<(Spec, Arc<Table>)>,
    pub timeout: Duration,
    /// What the sequences of commands follow from.
    pub seed: u32,
    pub in_process: bool,
    /// How many root devices are used at once, unless that is left to the machine.
    pub jobs: Option<NonZeroUsize>,
    pub driver_log: Option<DriverLog>,
    /// How many times the tests are run.
    pub rounds: u32,
    pub exemptions: Vec<Source>,
    /// What is in them, once they have been [read](Self::known).
    pub known: OnceLock<Result<KnownFailures, LoadError>>,
    pub vocabulary: Vocabulary,
    /// Where relative paths start. Empty for the working directory.
    pub root: &'a Path,
}

impl Setup<'_> {
    /// The exemptions. A driver may start before they are read, and is asked nothing until then.
    pub fn known(&self) -> Result<&KnownFailures, LoadError> {
        let load = || KnownFailures::load(&self.exemptions, &self.vocabulary);
        self.known.get_or_init(load).as_ref().map_err(Clone::clone)
    }

    /// Does what the run will need and no driver has a part in, while the drivers start.
    /// Gives the exemptions.
    pub(super) fn prepare(&self) -> Result<&KnownFailures, LoadError> {
        let known = self.known()?;
        let given = self.spec.as_ref().map(|(_, table)| table.clone());
        crate::plan::catalogue(&given.unwrap_or_else(|| Table::builtin(Release::LATEST)));
        Ok(known)
    }
}
