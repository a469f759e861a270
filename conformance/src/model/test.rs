//! A test with its verdict and its answer, as a report shows it.

#[cfg(test)]
use super::report::tests as schema;
use super::{Citation, Finding};
use serde::{Deserialize, Serialize};
use ur_conform_expectations::Check;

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
    /// What the suite could not try of it. An unsupported test without this is of a feature that
    /// the device lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<Gap>,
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
    /// Under `--repeat`, how often it ran and failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Repeats>,
}

/// What the suite could not try, through no lack of the device's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Gap {
    /// The test is unsupported, since the suite lacks the means to try it here, such as a kernel.
    Untried,
    /// The test found nothing, but its slow command was over before the others were enqueued.
    Unraced,
}

/// The rounds of one test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Repeats {
    /// Those in which it was not blocked.
    pub runs: u32,
    /// Those in which it had a failing finding, exempted or not.
    pub failed: u32,
    /// Those in which it could not provoke its race.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unraced: u32,
    /// Each way in which it went without an error, unless that is just what the test shows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<Variant>,
}

/// How a test went in some rounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Variant {
    /// The first of these rounds, from 1.
    pub round: u32,
    /// Its verdict, before the exemptions.
    pub verdict: Verdict,
    /// What blocked it, or why it was unsupported.
    pub reason: Option<String>,
    /// What the driver answered, if it did.
    pub answer: Option<Answer>,
    /// The checks that ran to their end.
    #[cfg_attr(test, schemars(with = "Vec<schema::Check>"))]
    pub checked: Vec<Check>,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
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

impl Test {
    /// The last part of the id.
    pub fn name(&self) -> &str {
        self.id.rsplit(':').next().unwrap_or_default()
    }

    /// Whether `--repeat` saw `finding`, which is one of its own, in some rounds only. A round
    /// that did not race could not have shown it.
    pub fn is_intermittent(&self, finding: &Finding) -> bool {
        let telling = self.repeats.as_ref().map(|all| all.runs.saturating_sub(all.unraced));
        telling.zip(finding.occurrences).is_some_and(|(rounds, seen)| seen < rounds)
    }

    /// Whether it could not provoke its race, so that finding nothing proves nothing.
    pub fn is_unraced(&self) -> bool {
        self.gap == Some(Gap::Unraced)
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
