//! The numbers that a rule compares a value with.

use super::{Input, Values};
use crate::Value;
use std::fmt;

/// A constant, or a number that is worked out from other queries.
#[derive(Clone, Copy, Debug)]
pub(super) enum Term {
    /// This number.
    N(i128),
    /// The first number, or the second on a device with OpenCL's embedded profile.
    ByProfile(i128, i128),
    /// A query's value.
    Of(&'static str),
    /// A query's value on the device's parent.
    OfParent(&'static str),
    /// The largest element of an array.
    Largest(&'static str),
    /// The smallest element of an array.
    Smallest(&'static str),
    /// The product of an array's elements.
    Volume(&'static str),
    /// Two to the power of a query's value.
    TwoToThe(&'static str),
    /// The value in the first of an array of partition properties.
    Share(&'static str),
    /// The product of the terms.
    Product(&'static [Term]),
    /// The least of the terms.
    Least(&'static [Term]),
    /// The greatest of the terms.
    Greatest(&'static [Term]),
    /// A query's value over a constant, rounded down.
    Over(&'static str, i128),
}

impl Term {
    pub(super) fn inputs(&self, note: &mut dyn FnMut(Input)) {
        match *self {
            Self::N(_) => {}
            Self::ByProfile(..) => note(Input::Own("PROFILE")),
            Self::OfParent(query) => note(Input::Parent(query)),
            Self::Of(query)
            | Self::Largest(query)
            | Self::Smallest(query)
            | Self::Volume(query)
            | Self::TwoToThe(query)
            | Self::Share(query)
            | Self::Over(query, _) => note(Input::Own(query)),
            Self::Product(terms) | Self::Least(terms) | Self::Greatest(terms) => {
                terms.iter().for_each(|term| term.inputs(note));
            }
        }
    }

    /// The number, if its inputs are there. Products saturate, since a driver may say anything.
    pub(super) fn number(&self, value: Values<'_, '_>) -> Option<i128> {
        let own = |query| value(Input::Own(query));
        let array = |query, join| fold(elements(own(query)?).iter().map(Value::number), join);
        let each = |terms: &[Self], join| fold(terms.iter().map(|term| term.number(value)), join);
        match *self {
            Self::N(number) => Some(number),
            Self::ByProfile(full, embedded) => Some(match own("PROFILE") {
                Some(Value::Text(profile)) if profile.contains("EMBEDDED") => embedded,
                _ => full,
            }),
            Self::Of(query) => own(query)?.number(),
            Self::OfParent(query) => value(Input::Parent(query))?.number(),
            Self::Largest(query) => array(query, i128::max),
            Self::Smallest(query) => array(query, i128::min),
            Self::Volume(query) => array(query, i128::saturating_mul),
            Self::TwoToThe(query) => Some(1 << own(query)?.number()?.clamp(0, 126)),
            Self::Share(query) => match elements(own(query)?).first()? {
                Value::Record(fields) => head(&fields.get(1)?.1).number(),
                _ => None,
            },
            Self::Product(terms) => each(terms, i128::saturating_mul),
            Self::Least(terms) => each(terms, i128::min),
            Self::Greatest(terms) => each(terms, i128::max),
            Self::Over(query, divisor) => Some(own(query)?.number()? / divisor),
        }
    }
}

fn fold(numbers: impl Iterator<Item = Option<i128>>, join: fn(i128, i128) -> i128) -> Option<i128> {
    numbers.reduce(|a, b| Some(join(a?, b?)))?
}

/// An array's elements. Any other value is its own one element.
pub(super) fn elements(value: &Value) -> &[Value] {
    match value {
        Value::List(items) => items,
        single => std::slice::from_ref(single),
    }
}

/// A record's first field, which says what the record is. Any other value is itself.
pub(super) fn head(value: &Value) -> &Value {
    match value {
        Value::Record(fields) => fields.first().map_or(value, |(_, first)| first),
        other => other,
    }
}

/// The items as text, with `separator` between them.
pub(super) fn joined(items: &[impl ToString], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::N(number) => number.fmt(f),
            Self::ByProfile(full, embedded) if full == embedded => full.fmt(f),
            Self::ByProfile(full, embedded) => write!(f, "{full} ({embedded} if embedded)"),
            Self::Of(query) => f.write_str(query),
            Self::OfParent(query) => Input::Parent(query).fmt(f),
            Self::Largest(query) => write!(f, "the largest of {query}"),
            Self::Smallest(query) => write!(f, "the smallest of {query}"),
            Self::Volume(query) => write!(f, "the product of {query}"),
            Self::TwoToThe(query) => write!(f, "2^{query}"),
            Self::Share(query) => write!(f, "the value in {query}"),
            Self::Product(terms) => f.write_str(&joined(terms, " * ")),
            Self::Least(terms) => write!(f, "min({})", joined(terms, ", ")),
            Self::Greatest(terms) => write!(f, "max({})", joined(terms, ", ")),
            Self::Over(query, divisor) => write!(f, "{query} / {divisor}"),
        }
    }
}
