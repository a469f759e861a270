//! Rules: limits that a value must keep, and what queries must agree on.
//!
//! A rule is one row in a file of `rows/`: a query, a constraint on its value, and the
//! conditions under which it applies. All else is derived from the row.

mod constraint;
mod format;
mod rows;
mod term;
#[cfg(test)]
mod tests;

pub(crate) use format::pci_address;

use crate::{Check, Severity, Value, Violation};
use constraint::Constraint;
use std::fmt;

/// Where a rule's input comes from. The name is a query's canonical one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The device under test, or an object that was made on it.
    Own(&'static str),
    /// The device's parent. A rule with such an input is a test of sub-devices alone.
    Parent(&'static str),
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Own(name) => f.write_str(name),
            Self::Parent(name) => write!(f, "the parent's {name}"),
        }
    }
}

/// Whose test a rule is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every device's.
    Any,
    /// A root device's.
    Root,
    /// A sub-device's.
    Sub,
}

/// The values of a device's queries.
type Values<'f, 'a> = &'f dyn Fn(Input) -> Option<&'a Value>;

/// A query, and what its value must be for a rule to apply.
type Condition = (&'static str, Constraint);

/// One row of the table of rules.
#[derive(Debug)]
pub struct Rule {
    /// The test's name, in lower case.
    pub name: &'static str,
    /// What breaking it is, at the worst.
    pub severity: Severity,
    /// What must hold, for people.
    pub statement: &'static str,
    /// The clause that it rests on, or `Contradiction`, or `Plausibility`.
    pub source: &'static str,
    query: &'static str,
    constraint: Constraint,
    conditions: &'static [Condition],
    /// Where an error is certain. Elsewhere breaking the rule is a warning.
    certain: Option<Condition>,
    scope: Scope,
    /// The query's value changes from run to run, so a finding's `got` must not hold it.
    live: bool,
}

/// What a rule says of one device.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The values agree with it.
    Holds,
    /// It does not apply, or a value that it cannot do without is unsupported. The text says which.
    Unanswered(String),
    /// The values break it. The detail shows every one of them.
    Broken(Violation),
}

impl Rule {
    /// The canonical name of the query in whose family the rule is a test.
    /// A table without that query has no such test.
    pub fn main(&self) -> &'static str {
        self.query
    }

    /// Which devices it is a test of.
    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// Every query that it reads, the main one first. If one of them fails, the rule is blocked.
    pub fn inputs(&self) -> Vec<Input> {
        let mut inputs = Vec::new();
        let mut note = |input| {
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        };
        for (query, constraint) in self.parts() {
            note(Input::Own(query));
            constraint.inputs(&mut note);
        }
        inputs
    }

    /// Its own constraint, then its conditions.
    fn parts(&self) -> impl Iterator<Item = Condition> {
        let conditions = self.conditions.iter().copied().chain(self.certain);
        std::iter::once((self.query, self.constraint)).chain(conditions)
    }

    /// What breaking it is and where, for people.
    pub fn describe_severity(&self) -> String {
        match self.certain {
            Some((query, constraint)) => format!("error for {query} {constraint}, else warning"),
            None => self.severity.to_string(),
        }
    }

    /// Applies the rule. `value` gives none for a query that is unsupported or not in the table.
    pub fn evaluate<'a>(&self, value: &dyn Fn(Input) -> Option<&'a Value>) -> Outcome {
        let met =
            |(query, constraint): Condition| constraint.met_by(value(Input::Own(query))?, value);
        let mut known = true;
        for &(query, constraint) in self.conditions {
            match (met((query, constraint)), value(Input::Own(query))) {
                (Some(true), _) => {}
                (Some(false), Some(answer)) => {
                    let needed = constraint.asked_of(answer);
                    return Outcome::Unanswered(format!("it applies only to {query} {needed}"));
                }
                _ => known = false,
            }
        }
        match (met((self.query, self.constraint)), value(Input::Own(self.query))) {
            (Some(true), _) if known => Outcome::Holds,
            (Some(false), Some(answer)) if known => {
                let certain = self.certain.is_none_or(|condition| met(condition) == Some(true));
                let severity = if certain { self.severity } else { Severity::Warning };
                Outcome::Broken(self.violation(answer, value).at(severity))
            }
            _ => Outcome::Unanswered(match self.inputs().iter().find(|i| value(**i).is_none()) {
                Some(input) => format!("{input} is unsupported"),
                None => "an input is empty, or not of the type that the rule reads".to_owned(),
            }),
        }
    }

    fn violation(&self, answer: &Value, value: Values<'_, '_>) -> Violation {
        let shown = |input: Input| Some(format!("{input} = {}", shortened(value(input)?)));
        let values: Vec<_> = self.inputs().into_iter().filter_map(shown).collect();
        let expected = format!("{} {}", self.query, self.constraint.asked_of(answer));
        Violation::error(Check::Rule, "read", expected, got(answer, self.live))
            .because(values.join(", "))
            .citing(format!("{}: {}", self.source, self.statement))
    }
}

/// The start of a value. Lists of extensions or of sizes run to kilobytes.
fn shortened(value: &Value) -> String {
    const MOST: usize = 160;
    let text = value.to_string();
    if text.chars().count() > MOST { format!("{text:.MOST$}…") } else { text }
}

/// A wrong value as a finding's `got`, which has to be the same in every run.
pub(crate) fn got(answer: &Value, live: bool) -> String {
    match answer.token() {
        token if token.is_empty() => "empty".to_owned(),
        token if live && token != "0" => "nonzero".to_owned(),
        token => token,
    }
}

/// Every rule.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    rows::ALL.iter().copied().flatten()
}
