//! How a UR answer is compared with what a native API says of the same device.

mod comparison;
mod relation;
mod rows;
#[cfg(test)]
mod tests;

use crate::{Check, Query, ResultCode, Severity, Value, Violation};
use comparison::Comparison;
use relation::Relation;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The `call` of a disagreement with another API than the one beneath the answer. Such a finding
/// shows only in a run that has the device under both.
pub const OTHER_API: &str = "other_api";

/// An API beneath UR for which there is a shim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Api {
    /// Level Zero, with Sysman.
    LevelZero,
    /// OpenCL.
    OpenCl,
    /// The CUDA driver API, with NVML.
    Cuda,
    /// The operating system, for an adapter that runs kernels on the host.
    Host,
}

impl Api {
    /// Its name, for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::LevelZero => "Level Zero",
            Self::OpenCl => "OpenCL",
            Self::Cuda => "CUDA",
            Self::Host => "the host",
        }
    }
}

/// A native API's answer to one query, in UR's terms.
#[derive(Debug)]
pub struct NativeAnswer<'a> {
    /// The API that was asked.
    pub api: Api,
    /// Its answer.
    pub value: Value,
    /// The call and field that the answer came from.
    pub source: &'a str,
    /// Our shim inferred the value from `source`, and the driver did not give it.
    pub derived: bool,
    /// Other values of the driver's that are as right, each with its source.
    pub alternatives: Vec<(Value, &'a str)>,
}

impl fmt::Display for NativeAnswer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, source, .. } = self;
        match self.derived {
            true => write!(f, "the suite derives {value} from {}'s {source}", self.api.name())?,
            false => write!(f, "{} gives {value} in {source}", self.api.name())?,
        }
        let mut others = self.alternatives.iter().filter(|(other, _)| other != value);
        others.try_for_each(|(other, source)| write!(f, ", or {other} in {source}"))
    }
}

/// Where the answer under test came from.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// From UR's adapter for this API.
    Ur(Api),
    /// From one of our shims.
    Shim(&'a NativeAnswer<'a>),
}

/// The result of one comparison.
#[derive(Debug, PartialEq, Eq)]
pub enum Agreement {
    /// The APIs mean different things by this query.
    LeftOut,
    /// The two agree.
    Agrees,
    /// They do not. The detail shows both values and where each came from.
    Disagrees(Violation),
}

/// Compares `answer` with a native API's. Only a value that the driver beneath the answer gave
/// can make an error.
pub fn compare(
    query: &Query,
    answer: &Value,
    origin: Origin<'_>,
    native: &NativeAnswer<'_>,
) -> Agreement {
    let (beneath, api) = match origin {
        Origin::Ur(api) | Origin::Shim(&NativeAnswer { api, .. }) => (api, native.api.name()),
    };
    let Some((must, should)) = relations(query, beneath, native.api) else {
        return Agreement::LeftOut;
    };
    let values = || native.alternatives.iter().map(|(value, _)| value).chain([&native.value]);
    let broken = |relation: &Relation| !values().any(|value| relation.holds(answer, value));
    let (must, should) = (must.filter(broken), should.filter(broken));
    let Some(relation) = must.or(should) else { return Agreement::Agrees };

    let function = query.getter.function();
    let detail = match origin {
        Origin::Ur(_) => format!("{function} gives {answer} over {}; {native}", beneath.name()),
        Origin::Shim(own) => format!("{own}; {native}"),
    };
    let call = if native.api == beneath { "read" } else { OTHER_API };
    let live = query.live || rows::MOVING.contains(&query.name.as_str());
    let got = crate::rules::got(answer, live);
    let violation = Violation::error(Check::Native, call, format!("{relation} {api}'s"), got);
    Agreement::Disagrees(match must.is_some() && native.api == beneath && !native.derived {
        true => {
            violation.because(detail).citing(format!("Contradiction: {}", relation.reason(api)))
        }
        false => violation.because(detail).at(Severity::Warning),
    })
}

/// The finding for an answer that could not be compared, since asking `api` failed with `code`.
pub fn unanswered(query: &Query, api: Api, code: ResultCode) -> Option<Violation> {
    relations(query, api, api)?;
    let (function, api) = (query.getter.function(), api.name());
    let violation = Violation::error(Check::Native, "read", format!("an answer from {api}"), code)
        .because(format!("{api} failed where {function} gave a value, so nothing was compared"));
    Some(match code {
        ResultCode::UNSUPPORTED_FEATURE => violation.at(Severity::Warning),
        _ => violation.citing(format!("Contradiction: UR describes a device that {api} cannot")),
    })
}

/// What an answer through `beneath` must and should keep to, if it is compared with `api` at all.
fn relations(
    query: &Query,
    beneath: Api,
    api: Api,
) -> Option<(Option<Relation>, Option<Relation>)> {
    match rows::find(&query.name)?.comparison(api, beneath)? {
        Comparison::Compared { must, should } => Some((must, should)),
        Comparison::LeftOut(_) => None,
    }
}

/// How the query named `name` is compared with each API, or why it is not, for people.
pub fn describe(name: &str) -> Vec<String> {
    let mut all = rows::find(name).map_or(Vec::new(), |row| row.comparisons.clone());
    all.sort_by_key(|&((a, b), _)| (a != b, a, b));
    let line = |((a, b), comparison): ((Api, Api), Comparison)| match a == b {
        true => format!("{}: {}", a.name(), comparison.describe("error")),
        false => {
            format!("between {} and {}: {}", a.name(), b.name(), comparison.describe("warning"))
        }
    };
    all.into_iter().map(line).collect()
}
