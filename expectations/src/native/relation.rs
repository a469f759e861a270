//! The ways in which two answers can agree.

use crate::Value;
use crate::rules::pci_address;
use std::fmt;

/// How the answer under test stands to the native one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Relation {
    Equal,
    /// Equal, unless the native API has no such thing and says 0.
    EqualUnlessAbsent,
    /// A smaller number, fewer flags, constants or words, or false; each element of an array of
    /// numbers.
    AtMost,
    /// The reverse of [`Self::AtMost`].
    AtLeast,
    /// Both are zero, false or empty, or neither is.
    BothOrNeither,
    /// Zero, false or empty if the native one is.
    NoneIfNone,
    /// No element that the native one lacks.
    Subset,
    /// The same elements, in any order.
    SameSet,
    /// The larger is at most so many percent of the smaller, or at most `slack` above it.
    Near {
        percent: i128,
        slack: i128,
    },
    /// Both have this flag, or neither.
    SameFlag(&'static str),
    /// The same flags, apart from this one.
    SameFlagsBut(&'static str),
    /// The same words, in any order, with spaces or semicolons between them.
    SameWords,
    /// A word in common, unless neither has any.
    SharedWord,
    /// One text holds the other.
    Contained,
    /// The same PCI address, however it is padded.
    SameAddress,
    /// It names no other maker of processors than the native one does.
    SameMaker,
}

/// The makers whose names an adapter is apt to have written in, whatever the host is.
const MAKERS: [&str; 2] = ["intel", "amd"];

impl Relation {
    pub(super) fn holds(self, ours: &Value, theirs: &Value) -> bool {
        use Value::{Flags, List, Text};
        match (self, ours, theirs) {
            _ if ours == theirs => true,
            (Self::EqualUnlessAbsent, ..) => is_nothing(theirs),
            (Self::AtMost, ..) => at_most(ours, theirs),
            (Self::AtLeast, ..) => at_most(theirs, ours),
            (Self::BothOrNeither, ..) => is_nothing(ours) == is_nothing(theirs),
            (Self::NoneIfNone, ..) => is_nothing(ours) || !is_nothing(theirs),
            (Self::Subset, List(a), List(b)) => within(a, b),
            (Self::SameSet, List(a), List(b)) => within(a, b) && within(b, a),
            (Self::Near { percent, slack }, ..) => {
                ours.number().zip(theirs.number()).is_some_and(|(a, b)| {
                    (a - b).abs() <= slack || a.max(b) * 100 <= a.min(b) * percent
                })
            }
            (Self::SameFlag(flag), Flags { names: a, .. }, Flags { names: b, .. }) => {
                a.iter().any(|name| name == flag) == b.iter().any(|name| name == flag)
            }
            (Self::SameFlagsBut(flag), Flags { names: a, .. }, Flags { names: b, .. }) => {
                a.iter().filter(|name| *name != flag).eq(b.iter().filter(|name| *name != flag))
            }
            (Self::SameWords, Text(a), Text(b)) => words(a) == words(b),
            (Self::SharedWord, Text(a), Text(b)) => {
                let (a, b) = (words(a), words(b));
                a == b || a.iter().any(|word| b.contains(word))
            }
            (Self::Contained, Text(a), Text(b)) => {
                let (a, b) = (a.trim(), b.trim());
                a.is_empty() == b.is_empty() && (a.contains(b) || b.contains(a))
            }
            (Self::SameAddress, Text(a), Text(b)) => {
                pci_address(a).is_some_and(|address| Some(address) == pci_address(b))
            }
            (Self::SameMaker, Text(a), Text(b)) => {
                let (a, b) = (a.to_lowercase(), b.to_lowercase());
                MAKERS.iter().all(|maker| !a.contains(maker) || b.contains(maker))
            }
            _ => false,
        }
    }

    /// Why no right adapter for `api` can break it.
    pub(super) fn reason(self, api: &str) -> String {
        match self {
            Self::AtMost | Self::NoneIfNone | Self::Subset => {
                format!("an adapter cannot offer more than {api} has")
            }
            Self::AtLeast => format!("an adapter cannot ask for less than {api} needs"),
            _ => format!("UR and {api} tell the same fact of one device, and differ"),
        }
    }
}

fn is_nothing(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        other => other.number() == Some(0),
    }
}

fn at_most(less: &Value, more: &Value) -> bool {
    match (less, more) {
        (Value::Flags { raw: less, .. }, Value::Flags { raw: more, .. }) => less & !more == 0,
        (Value::Text(less), Value::Text(more)) => within(&words(less), &words(more)),
        (Value::List(less), Value::List(more)) => match less.first().or(more.first()) {
            Some(Value::Int(_)) => {
                less.len() == more.len() && less.iter().zip(more).all(|(a, b)| at_most(a, b))
            }
            _ => within(less, more),
        },
        _ => less.number().zip(more.number()).is_some_and(|(less, more)| less <= more),
    }
}

fn within<T: PartialEq>(part: &[T], whole: &[T]) -> bool {
    part.iter().all(|item| whole.contains(item))
}

fn words(text: &str) -> Vec<&str> {
    let mut words: Vec<_> = text.split([' ', ';']).filter(|word| !word.is_empty()).collect();
    words.sort_unstable();
    words
}

/// The words that go before the native API's name: "at most OpenCL's".
impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Equal => f.write_str("equal to"),
            Self::EqualUnlessAbsent => f.write_str("equal, unless that is 0, to"),
            Self::AtMost => f.write_str("no more than"),
            Self::AtLeast => f.write_str("no less than"),
            Self::BothOrNeither => f.write_str("zero or not, like"),
            Self::NoneIfNone => f.write_str("zero, where that is zero, like"),
            Self::Subset => f.write_str("a subset of"),
            Self::SameMaker => f.write_str("of the same maker as"),
            Self::SameSet => f.write_str("the same set as"),
            Self::Near { percent, slack } => {
                write!(f, "within a factor of {}", percent as f64 / 100.0)?;
                if slack == 0 { f.write_str(" of") } else { write!(f, ", or {slack}, of") }
            }
            Self::SameFlag(flag) => write!(f, "the same in {flag} as"),
            Self::SameFlagsBut(flag) => write!(f, "the same, {flag} aside, as"),
            Self::SameWords => f.write_str("the same words as"),
            Self::SharedWord => f.write_str("with a word of"),
            Self::Contained => f.write_str("holding, or held in,"),
            Self::SameAddress => f.write_str("the same address as"),
        }
    }
}
