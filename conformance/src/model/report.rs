//! The JSON report, format 1. Fields may be added; none is renamed or removed.
//! The comments here are the descriptions in `docs/report.schema.json`.

#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
#[cfg(test)]
use tests as schema;
use ur_conform_adapters::libraries::LoadedLibrary;
use ur_conform_expectations::{Breach, Check, Severity, native};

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
    /// False if the run was interrupted, or gave up on a driver.
    pub complete: bool,
    /// Why the run was exit 3, if it was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// How many tests of the loaded backends the selection left out. Early reports do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<usize>,
    /// What the baseline had and this run lacks. Any of them fails the run.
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
    /// `--spec`
    pub spec: Option<String>,
    /// `--ur-library`
    pub ur_library: Option<String>,
    /// The files of exemptions that were read: paths, or `builtin`.
    pub known_failures: Vec<String>,
    /// `--strict`
    pub strict: bool,
    /// `--baseline`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    /// In a run under `cargo test` or nextest, what their command line selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub libtest: Option<Libtest>,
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

/// A device. What it would not tell is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Device {
    /// Where it came in this run: `ur_level_zero::0`, or `ur_level_zero::0.1` for a sub-device.
    pub id: String,
    /// The start of the id.
    pub backend: String,
    /// Its platform's name.
    pub platform: Option<String>,
    /// Its name.
    pub name: Option<String>,
    /// In the 8-4-4-4-12 form, in lower case. One of all zeros counts as none.
    pub uuid: Option<String>,
    /// Its `VENDOR_ID`.
    pub vendor_id: Option<u32>,
    /// Its `DEVICE_ID`.
    pub device_id: Option<u32>,
    /// Its `DRIVER_VERSION`.
    pub driver_version: Option<String>,
    /// The release that it was judged by; under a vendor's header, the nearest one.
    pub spec: String,
    /// Its answers to the queries that exemptions name in `answers`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub answers: BTreeMap<String, u64>,
    /// The id of the device that it is a part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// In a merged report, the identical devices that this one stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
    /// In a merged report, the tests in which it is unlike most devices of its model and driver.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differs: Vec<String>,
}

/// A device of one of the runs that were merged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Member {
    /// The machine that it is in.
    pub host: String,
    /// Its id in its own run.
    pub id: String,
    /// Its UUID.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uuid: Option<String>,
}

/// One test and its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Test {
    /// `DEVICE::FAMILY::NAME`, or `BACKEND::NAME` for a test of a whole library.
    pub id: String,
    /// The device's id; null for a test of a whole library.
    pub device: Option<String>,
    /// Its family.
    pub family: String,
    /// The query's enumerator; null for any other test.
    pub query: Option<String>,
    /// What the findings and the exemptions come to.
    pub verdict: Verdict,
    /// What blocked it, or why it is unsupported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What the driver answered, if it did.
    pub answer: Option<Answer>,
    /// Every broken check, exempted or not.
    pub findings: Vec<Finding>,
    /// The checks that ran to their end, whatever they found. Any other proves nothing.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<schema::Check>"))]
    pub checked: Vec<Check>,
    /// The exemptions that list this test for a failure that is gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stale: Vec<Citation>,
    /// The end of what the driver printed during a test with findings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

/// What a test comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    /// Nothing was found that fails the run.
    Pass,
    /// A finding has no exemption.
    Fail,
    /// Every finding that would fail the run has an exemption.
    KnownFailure,
    /// A listed failure is gone.
    UnexpectedPass,
    /// The device lacks what is optional.
    Unsupported,
    /// What it needs failed first, or it is listed with `skip`.
    Blocked,
}

/// A query's answer. Padding is zeroed and addresses are left out, so that two runs compare equal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Answer {
    /// In bytes.
    pub size: u64,
    /// The bytes. Those of a handle or pointer are zeros.
    pub hex: String,
    /// The object behind each handle or pointer: `platform`, `null`, `unknown`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub handles: Vec<String>,
    /// The value, for people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The value may change from one call to the next.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub live: bool,
}

/// A broken check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Finding {
    /// What was broken.
    #[cfg_attr(test, schemars(with = "schema::Check"))]
    pub check: Check,
    /// How badly.
    #[cfg_attr(test, schemars(with = "schema::Severity"))]
    pub severity: Severity,
    /// The call that showed it.
    pub call: String,
    /// What would have been right.
    pub expected: String,
    /// What was there, as a token that an exemption can pin.
    pub got: String,
    /// The values involved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The clause or the contradiction that it rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clause: Option<String>,
    /// The entry that lists it.
    pub exemption: Option<Citation>,
}

/// An entry in a file of exemptions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Citation {
    /// The file, as it was named.
    pub file: String,
    /// The line of the entry's header, from 1.
    pub line: usize,
    /// The entry's reason.
    #[serde(default)]
    pub reason: String,
    /// The entry's ticket.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
}

impl Test {
    /// The last part of the id.
    pub fn name(&self) -> &str {
        self.id.rsplit(':').next().unwrap_or_default()
    }

    /// The first part of the id.
    pub fn backend(&self) -> &str {
        self.id.split(':').next().unwrap_or_default()
    }
}

impl Verdict {
    /// Whether it makes a run exit 1.
    pub fn fails(self) -> bool {
        matches!(self, Self::Fail | Self::UnexpectedPass)
    }
}

impl From<Breach> for Finding {
    fn from(breach: Breach) -> Self {
        let Breach { check, severity, call, expected, got, detail, clause } = breach;
        Self { check, severity, call, expected, got, detail, clause, exemption: None }
    }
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

impl Device {
    /// Whether it is a part of another device.
    pub fn is_sub_device(&self) -> bool {
        self.parent.is_some() || self.id.contains('.')
    }
}

impl Finding {
    /// Whether it shows only in a run that has its device under a second API too.
    pub fn needs_other_api(&self) -> bool {
        self.call == native::OTHER_API
    }

    /// Whether it fails a run unless it is exempted.
    pub fn fails(&self, strict: bool) -> bool {
        strict || self.severity == Severity::Error
    }
}
