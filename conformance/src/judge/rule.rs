//! A rule's test.

use super::{Judgement, Reading};
use ur_conform_expectations::Check;
use ur_conform_expectations::rules::{Input, Outcome, Rule};

/// One input of a rule. A query that the table does not have is none.
pub(crate) struct Operand<'a> {
    /// The query's canonical name.
    pub name: &'a str,
    pub of_parent: bool,
    pub reading: &'a Reading,
}

pub(crate) fn rule(rule: &Rule, operands: &[Operand<'_>]) -> Judgement {
    if let Some(failed) = operands.iter().find(|operand| operand.reading.is_failure()) {
        let whose = if failed.of_parent { "the parent's " } else { "" };
        return Judgement::blocked(format!("{whose}{} gave no sound value", failed.name));
    }
    let value = |input| {
        let (Input::Own(name) | Input::Parent(name)) = input;
        let wanted = (name, matches!(input, Input::Parent(_)));
        operands.iter().find(|operand| (operand.name, operand.of_parent) == wanted)?.reading.value()
    };
    let mut judgement = Judgement::default();
    match rule.evaluate(&value) {
        Outcome::Holds => judgement.check(Check::Rule, None),
        Outcome::Broken(violation) => judgement.check(Check::Rule, [violation]),
        Outcome::Unanswered(reason) => return Judgement::unsupported(reason),
    }
    judgement
}
