//! The JSON report, format 1. Fields may be added; none is renamed or removed.
//! The comments on its types are the descriptions in `docs/report.schema.json`.

#[cfg(test)]
pub(super) mod tests;

use super::{Device, Test};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
#[cfg(test)]
use tests as schema;
use ur_conform_adapters::libraries::LoadedLibrary;

/// The format that this build writes.
pub(crate) const FORMAT: u32 = 1;

// The JSON writer adds `devices` and `tests` itself, one to a line.
/// Everything that one run found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Report {
    /// The version of this format.
    pub format: u32,
    /// The version of ur-conform that wrote it.
    pub version: String,
    /// The machine's name.
    pub host: String,
    /// What was asked for.
    pub selection: Selection,
    /// Each loader, adapter and driver that was loaded, and what they brought in.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    #[cfg_attr(test, schemars(with = "Vec<schema::Library>"))]
    pub libraries: BTreeSet<LoadedLibrary>,
    /// The header that `--spec` named, with every link followed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    /// The variables that were set, of those that steer UR or a driver, or that exemptions name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    /// In a merged report, each different way in which its runs were started.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub invocations: Vec<Invocation>,
    /// False if the run was interrupted, or gave up on a driver.
    pub complete: bool,
    /// Why the run was exit 3, if it was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// How many tests of the loaded backends the selection left out. Early reports do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<usize>,
    /// Each way in which this run is worse than its baseline. Any of them fails the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<String>,
    /// Backends that were not run and why, and whatever else changes no verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The selected devices, each before its sub-devices.
    #[serde(skip_serializing)]
    pub devices: Vec<Device>,
    /// The selected tests.
    #[serde(skip_serializing)]
    pub tests: Vec<Test>,
}

/// How one or more of the merged runs were started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Invocation {
    /// What they asked for.
    pub selection: Selection,
    /// Their variables.
    pub variables: BTreeMap<String, String>,
}

/// The selectors of a run, as they were given. An empty list selects all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Selection {
    /// `--backend`
    pub backends: Vec<String>,
    /// `--family`
    pub families: Vec<String>,
    /// `--device`
    pub devices: Vec<String>,
    /// Substrings of test ids.
    pub filters: Vec<String>,
    /// `--exact`: the filters are whole ids.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
    /// `--spec`
    pub spec: Option<String>,
    /// `--ur-library`
    pub ur_library: Option<String>,
    /// `--kernels`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernels: Option<String>,
    /// `--exclusive`
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exclusive: bool,
    /// The files of exemptions that were read: paths, or `builtin`.
    pub known_failures: Vec<String>,
    /// `--strict`
    pub strict: bool,
    /// `--seed`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    /// `--baseline`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    /// In a run under `cargo test` or nextest, what their command line selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub libtest: Option<Libtest>,
    /// In such a run, the name of the test target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_target: Option<String>,
    /// The name of the program, if it has tests of a vendor's that `ur-conform` lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// The flags that were given and bear on how a test runs, such as `timeout`, each with its values.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, Vec<String>>,
}

/// The selectors of libtest. A test must pass these and the run's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Libtest {
    /// Substrings of test ids.
    pub filters: Vec<String>,
    /// `--exact`: the filters are whole ids.
    pub exact: bool,
    /// `--skip`
    pub skip: Vec<String>,
}

impl Report {
    /// Whether a test failed, or something of the baseline is lost.
    pub fn fails(&self) -> bool {
        !self.lost.is_empty() || self.tests.iter().any(|test| test.verdict.fails())
    }

    /// Whether every test of its backends ran: nothing was filtered out or given up on.
    pub fn is_exhaustive(&self) -> bool {
        let Selection { families, devices, filters, .. } = &self.selection;
        self.complete
            && self.errors.is_empty()
            && [families, devices, filters].iter().all(|selectors| selectors.is_empty())
    }
}
