//! The `claims` family: the cheapest real use of each thing that a device says it can do.

mod commands;
mod images;
mod kernels;
mod memory;
mod partitions;
mod queues;
mod usm;

use super::api::Fault;
use super::make::Maker;
use super::objects::{Shop, fixtures};
use crate::{CallError, Experiment, Handle, Missing, Outcome};
use std::ops::Deref;
use ur_conform_expectations::{Breach, Check, Severity, family};

const GROUPS: &[&[Claim]] = &[
    usm::CLAIMS,
    memory::CLAIMS,
    images::CLAIMS,
    queues::CLAIMS,
    commands::CLAIMS,
    kernels::CLAIMS,
    partitions::CLAIMS,
];

/// One advertised capability, and the use of it.
struct Claim {
    experiment: Experiment,
    attempt: fn(&Trial<'_>) -> Result<(), Stop>,
}

/// A claim that is made by the first of `inputs`, and is tried with the objects of `needs`.
const fn claim(
    name: &'static str,
    statement: &'static str,
    inputs: &'static [&'static str],
    needs: &'static [&'static str],
    attempt: fn(&Trial<'_>) -> Result<(), Stop>,
) -> Claim {
    Claim {
        experiment: Experiment { name, family: family::CLAIMS, statement, inputs, needs },
        attempt,
    }
}

/// Why a claim was not borne out.
enum Stop {
    /// It was not made or cannot be tried, or a call failed. The text says what was being tried.
    Missing(Missing, Option<String>),
    Broken(Box<Breach>),
}

impl Stop {
    /// The device does not make the claim, in these words.
    fn unclaimed(why: impl Into<String>) -> Self {
        Missing::Unsupported(why.into()).into()
    }

    /// `call` gave `got`, where it should have given what `expected` says.
    fn broken(call: &str, expected: impl ToString, got: impl ToString) -> Self {
        Breach::error(Check::Claim, call, expected, got).into()
    }

    /// The same, where a correct driver could do so too.
    fn doubtful(call: &str, expected: impl ToString, got: impl ToString) -> Self {
        Breach::error(Check::Claim, call, expected, got).at(Severity::Warning).into()
    }

    /// The same, with what was being tried.
    fn trying(self, what: String) -> Self {
        match self {
            Self::Broken(breach) => breach.because(what).into(),
            Self::Missing(missing, _) => Self::Missing(missing, Some(what)),
        }
    }
}

impl From<Breach> for Stop {
    fn from(breach: Breach) -> Self {
        Self::Broken(Box::new(breach))
    }
}

impl From<Missing> for Stop {
    fn from(missing: Missing) -> Self {
        Self::Missing(missing, None)
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Missing::from(fault).into()
    }
}

/// One attempt at a claim. What is made through it is released when the attempt ends.
struct Trial<'a> {
    maker: Maker<'a>,
    shop: &'a Shop<'a>,
    inputs: &'static [&'static str],
}

impl<'a> Deref for Trial<'a> {
    type Target = Maker<'a>;

    fn deref(&self) -> &Maker<'a> {
        &self.maker
    }
}

impl Trial<'_> {
    /// The device's context, if the device makes the claim.
    fn claimed(&self) -> Result<Handle, Stop> {
        self.shop.require(self.inputs[0])?;
        self.shared_context()
    }

    /// The context that the device's fixtures are in.
    fn shared_context(&self) -> Result<Handle, Stop> {
        Ok(self.shop.get(&fixtures::CONTEXT)?)
    }
}

fn claims() -> impl Iterator<Item = &'static Claim> {
    GROUPS.iter().copied().flatten()
}

/// Every claim.
pub(super) fn all() -> Vec<&'static Experiment> {
    claims().map(|claim| &claim.experiment).collect()
}

/// Puts the claim that `experiment` names to the device of `shop`.
pub(super) fn run(shop: &Shop<'_>, experiment: &Experiment) -> Outcome {
    let Some(claim) = claims().find(|claim| claim.experiment.name == experiment.name) else {
        return Outcome::Unsupported(format!("this backend has no test {}", experiment.name));
    };
    let (session, Experiment { statement, inputs, .. }) = (shop.maker.session, &claim.experiment);
    let trial = Trial { maker: Maker::new(session, shop.maker.device), shop, inputs };
    let ending = (claim.attempt)(&trial);
    let failed = |error: CallError| Breach::error(Check::Claim, error.call, "SUCCESS", error.got);
    let mut breaches: Vec<Breach> = (trial.release().into_iter())
        .map(|error| failed(error).citing("UR: an object that is live can be released"))
        .collect();
    breaches.dedup();
    let breach = match ending {
        Ok(()) => None,
        Err(Stop::Broken(breach)) => Some(*breach),
        Err(Stop::Missing(missing, detail)) => match session.missing(missing) {
            Missing::Failed(error) => Some(Breach { detail, ..failed(error) }),
            _ if !breaches.is_empty() => None,
            Missing::Unsupported(why) => return Outcome::Unsupported(why),
            Missing::Blocked { query, error } => return Outcome::Blocked { query, error },
        },
    };
    if let Some(mut breach) = breach {
        if breach.severity == Severity::Error {
            breach.clause.get_or_insert_with(|| format!("Contradiction: {statement}"));
        } else {
            breach.detail.get_or_insert_with(|| statement.to_string());
        }
        breaches.insert(0, breach);
    }
    Outcome::Ran(vec![Check::Claim], breaches)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;
    use ur_conform_expectations::{Release, Table};

    #[test]
    fn claims_have_distinct_names_and_rest_on_real_queries_and_objects() {
        let (table, mut names) = (Table::builtin(Release::LATEST), HashSet::new());
        for claim in all() {
            assert!(names.insert(claim.name), "{} is there twice", claim.name);
            for input in claim.inputs {
                assert!(table.find(input).is_some(), "{}: no query {input}", claim.name);
            }
            for need in claim.needs {
                assert!(family::Object::of(need).is_some(), "{}: no object {need}", claim.name);
            }
        }
    }
}
