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
use ur_conform_expectations::{Breach, Check, family};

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
    /// It was not made, or cannot be tried.
    Unclaimed(String),
    /// This query, which it rests on, failed so.
    Blocked(String, CallError),
    Broken(Box<Breach>),
}

impl Stop {
    /// `call` gave `got`, where it should have given what `expected` says.
    fn broken(call: &str, expected: impl ToString, got: impl ToString) -> Self {
        Breach::error(Check::Claim, call, expected, got).into()
    }

    /// The same, with what was being tried.
    fn trying(self, what: String) -> Self {
        match self {
            Self::Broken(breach) => breach.because(what).into(),
            unclaimed => unclaimed,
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
        match missing {
            Missing::Unsupported(why) => Self::Unclaimed(why),
            Missing::Blocked { query, error } => Self::Blocked(query, error),
            Missing::Failed(error) => Self::broken(&error.call, "SUCCESS", error.got),
        }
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
    let maker = Maker::new(shop.maker.session, shop.maker.device);
    let breaches = match (claim.attempt)(&Trial { maker, shop, inputs: claim.experiment.inputs }) {
        Ok(()) => Vec::new(),
        Err(Stop::Unclaimed(why)) => return Outcome::Unsupported(why),
        Err(Stop::Blocked(query, error)) => return Outcome::Blocked { query, error },
        Err(Stop::Broken(mut breach)) => {
            breach.detail.get_or_insert_with(|| claim.experiment.statement.into());
            vec![*breach]
        }
    };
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
