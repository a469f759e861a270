//! The kinds of comparison that rules are made of.

use super::format::{Format, names, pci_address};
use super::term::{Term, elements, head, joined};
use super::{Input, Values};
use crate::Value;
use std::fmt;

/// What a value must be. A constraint on a number holds for each element of an array.
#[derive(Clone, Copy, Debug)]
pub(super) enum Constraint {
    /// True, not zero, or not empty.
    Set,
    /// False, zero or empty.
    Clear,
    AtLeast(Term),
    AtMost(Term),
    Equal(Term),
    /// From the first to the second, both included.
    Between(i128, i128),
    /// From a specification's floor to a ceiling that only garbage passes.
    Floor(Term, i128),
    PowerOfTwo,
    MultipleOf(Term),
    /// An array, or a list of names, with so many entries.
    Length(Term),
    /// An array with no element twice.
    Distinct,
    /// An array in which no element is larger than the one before it.
    Descending,
    /// This constant, or a set or an array that holds it.
    Is(&'static str),
    /// A set that holds all these constants.
    Has(&'static [&'static str]),
    /// A set that holds the second of each pair if it holds the first.
    Implies(&'static [(&'static str, &'static str)]),
    /// The same as another answer.
    SameAs(Input),
    /// Made of the elements, flags or names of another answer.
    Among(Input),
    /// Text of this shape.
    Shaped(Format),
    /// Text that holds this, in any letter case.
    Mentions(&'static str),
    /// A list of extensions that holds this one.
    Lists(&'static str),
    /// Text that holds another query's text.
    Quotes(&'static str),
    /// The bus or the device of the PCI address that another query gives.
    FieldOf(&'static str),
    Not(&'static Constraint),
    All(&'static [Constraint]),
    Any(&'static [Constraint]),
}

impl Constraint {
    pub(super) fn inputs(&self, note: &mut dyn FnMut(Input)) {
        match *self {
            Self::AtLeast(term)
            | Self::AtMost(term)
            | Self::Floor(term, _)
            | Self::Equal(term)
            | Self::MultipleOf(term)
            | Self::Length(term) => term.inputs(note),
            Self::SameAs(input) | Self::Among(input) => note(input),
            Self::Quotes(query) | Self::FieldOf(query) => note(Input::Own(query)),
            Self::Not(constraint) => constraint.inputs(note),
            Self::All(constraints) | Self::Any(constraints) => {
                constraints.iter().for_each(|constraint| constraint.inputs(note));
            }
            Self::Set
            | Self::Clear
            | Self::Between(..)
            | Self::PowerOfTwo
            | Self::Distinct
            | Self::Descending
            | Self::Is(_)
            | Self::Has(_)
            | Self::Implies(_)
            | Self::Shaped(_)
            | Self::Lists(_)
            | Self::Mentions(_) => {}
        }
    }

    /// What it asks, in the words that suit the type of `answer`.
    pub(super) fn asked_of(&self, answer: &Value) -> String {
        let [set, clear] = match answer {
            Value::Bool(_) => ["true", "false"],
            Value::Text(_) | Value::List(_) => ["not empty", "empty"],
            _ => ["not 0", "0"],
        };
        match self {
            Self::Set => set.to_owned(),
            Self::Clear => clear.to_owned(),
            other => other.to_string(),
        }
    }

    /// Whether `answer` meets it. None if an input is missing, or a type does not suit it.
    pub(super) fn met_by(&self, answer: &Value, value: Values<'_, '_>) -> Option<bool> {
        let items = elements(answer);
        let each = |holds: &dyn Fn(i128) -> bool| {
            items.iter().try_fold(true, |all, item| Some(all && holds(item.number()?)))
        };
        let against = |term: Term, holds: fn(i128, i128) -> bool| {
            let bound = term.number(value)?;
            each(&|number| holds(number, bound))
        };
        let has = |constant| has(answer, constant);
        match *self {
            Self::Set => Some(is_set(answer)),
            Self::Clear => Some(!is_set(answer)),
            Self::AtLeast(term) => against(term, |number, bound| number >= bound),
            Self::AtMost(term) => against(term, |number, bound| number <= bound),
            Self::Equal(term) => against(term, |number, bound| number == bound),
            Self::Between(least, most) => each(&|number| (least..=most).contains(&number)),
            Self::Floor(term, most) => {
                let least = term.number(value)?;
                each(&|number| (least..=most).contains(&number))
            }
            Self::PowerOfTwo => each(&|number| number > 0 && number.count_ones() == 1),
            Self::MultipleOf(term) => against(term, |n, step| n.checked_rem(step) == Some(0)),
            Self::Length(term) => {
                let length = text(answer).map_or(items.len(), |text| names(text).count());
                Some(length as i128 == term.number(value)?)
            }
            Self::Distinct => {
                let mut numbers = items.iter().map(Value::number).collect::<Option<Vec<_>>>()?;
                numbers.sort_unstable();
                Some(numbers.is_sorted_by(|a, b| a < b))
            }
            Self::Descending => Some(items.is_sorted_by(|a, b| a.number() >= b.number())),
            Self::Is(constant) => Some(has(constant)),
            Self::Has(constants) => Some(constants.iter().all(|constant| has(constant))),
            Self::Implies(pairs) => Some(pairs.iter().all(|(one, other)| !has(one) || has(other))),
            Self::SameAs(input) => Some(answer == value(input)?),
            Self::Among(input) => Some(is_among(answer, value(input)?)),
            Self::Shaped(format) => Some(format.fits(text(answer)?)),
            Self::Mentions(word) => Some(text(answer)?.to_ascii_lowercase().contains(word)),
            Self::Lists(name) => Some(text(answer)?.split([' ', ',']).any(|word| word == name)),
            Self::Quotes(query) => Some(text(answer)?.contains(text(value(Input::Own(query))?)?)),
            Self::FieldOf(query) => match pci_address(text(value(Input::Own(query))?)?) {
                Some([_, bus, device, _]) => each(&|n| n == bus.into() || n == device.into()),
                None => Some(false),
            },
            Self::Not(constraint) => constraint.met_by(answer, value).map(|met| !met),
            Self::All(constraints) => constraints
                .iter()
                .try_fold(true, |all, one| Some(all && one.met_by(answer, value)?)),
            Self::Any(constraints) => constraints
                .iter()
                .try_fold(false, |any, one| Some(any || one.met_by(answer, value)?)),
        }
    }
}

fn text(value: &Value) -> Option<&str> {
    match value {
        Value::Text(text) => Some(text),
        _ => None,
    }
}

fn is_set(value: &Value) -> bool {
    match value {
        Value::Text(text) => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        other => other.number() != Some(0),
    }
}

/// Constants are matched by name, since releases renumber them.
fn has(value: &Value, constant: &str) -> bool {
    elements(value).iter().any(|item| match head(item) {
        Value::Enum { name, .. } => name.as_deref() == Some(constant),
        Value::Flags { names, .. } => names.iter().any(|name| name == constant),
        _ => false,
    })
}

fn is_among(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Flags { names, .. }, _) => names.iter().all(|name| has(whole, name)),
        (Value::Text(part), Value::Text(whole)) => names(whole).any(|name| name == part),
        _ => elements(part).iter().all(|item| elements(whole).contains(head(item))),
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Set => f.write_str("set"),
            Self::Clear => f.write_str("clear"),
            Self::AtLeast(term) => write!(f, "at least {term}"),
            Self::AtMost(term) => write!(f, "at most {term}"),
            Self::Equal(term) => write!(f, "equal to {term}"),
            Self::Between(least, most) => write!(f, "from {least} to {most}"),
            Self::Floor(least, most) => write!(f, "from {least} to {most}"),
            Self::PowerOfTwo => f.write_str("a power of two"),
            Self::MultipleOf(term) => write!(f, "a multiple of {term}"),
            Self::Length(term) => write!(f, "with {term} entries"),
            Self::Distinct => f.write_str("with no entry twice"),
            Self::Descending => f.write_str("in descending order"),
            Self::Is(constant) => f.write_str(constant),
            Self::Has(constants) => write!(f, "with {}", constants.join(", ")),
            Self::Implies(pairs) => {
                let pairs: Vec<_> = pairs.iter().map(|(a, b)| format!("{b} if {a}")).collect();
                write!(f, "with {}", pairs.join(", "))
            }
            Self::SameAs(input) => write!(f, "the same as {input}"),
            Self::Among(input) => write!(f, "among {input}"),
            Self::Shaped(format) => f.write_str(format.describe()),
            Self::Mentions(word) | Self::Lists(word) => write!(f, "with `{word}` in it"),
            Self::Quotes(query) => write!(f, "with {query} in it"),
            Self::FieldOf(query) => write!(f, "a field of {query}"),
            Self::Not(Self::Mentions(word)) => write!(f, "without `{word}` in it"),
            Self::Not(constraint) => write!(f, "not {constraint}"),
            Self::All(constraints) => f.write_str(&joined(constraints, " and ")),
            Self::Any(constraints) => f.write_str(&joined(constraints, " or ")),
        }
    }
}
