//! Arithmetic on a call's arguments: `size-(size%4)`, `pArgs[1].type==LOCAL`.

use crate::arguments::{Arguments, Place};
use crate::parse::number;
use ur_conform_expectations::Kind;

type Operator = fn(u64, u64) -> u64;

/// Each stands before any that it starts with.
const OPERATORS: &[(&str, Operator)] = &[
    ("==", |a, b| (a == b).into()),
    ("!=", |a, b| (a != b).into()),
    ("<=", |a, b| (a <= b).into()),
    (">=", |a, b| (a >= b).into()),
    ("<?", u64::min),
    (">?", u64::max),
    ("<", |a, b| (a < b).into()),
    (">", |a, b| (a > b).into()),
    ("+", u64::wrapping_add),
    ("-", u64::wrapping_sub),
    ("*", u64::wrapping_mul),
    ("/", |a, b| a.checked_div(b).unwrap_or(0)),
    ("%", |a, b| a.checked_rem(b).unwrap_or(0)),
    ("&", |a, b| a & b),
    ("|", |a, b| a | b),
    ("^", |a, b| a ^ b),
];

pub enum Expression {
    Number(u64),
    /// A parameter, or a constant of the type that it is compared with.
    Name(String),
    Member(Box<Self>, String),
    Element(Box<Self>, Box<Self>),
    Binary(Box<Self>, Operator, Box<Self>),
}

impl Expression {
    pub fn parse(mut text: &str) -> Option<Self> {
        Self::chain(&mut text).filter(|_| text.is_empty())
    }

    /// Operators have no precedence, and apply from left to right.
    fn chain(text: &mut &str) -> Option<Self> {
        let mut left = Self::term(text)?;
        while let Some((_, operator)) = OPERATORS.iter().find(|(sign, _)| eat(text, sign)) {
            left = Self::Binary(left.into(), *operator, Self::term(text)?.into());
        }
        Some(left)
    }

    fn term(text: &mut &str) -> Option<Self> {
        if eat(text, "(") {
            return Self::chain(text).filter(|_| eat(text, ")"));
        }
        let first = word(text)?;
        let mut term = number(first).map_or_else(|| Self::Name(first.into()), Self::Number);
        loop {
            term = if eat(text, ".") {
                Self::Member(term.into(), word(text)?.into())
            } else if eat(text, "[") {
                Self::Element(term.into(), Self::chain(text).filter(|_| eat(text, "]"))?.into())
            } else {
                return Some(term);
            };
        }
    }

    /// Its value. What lies behind a null pointer is 0.
    pub fn value(&self, arguments: &Arguments) -> u64 {
        match self {
            Self::Number(number) => *number,
            Self::Binary(left, operator, right) => {
                operator(left.value(arguments), right.value_beside(left, arguments))
            }
            _ => self.place(arguments).map_or(0, |place| place.get()),
        }
    }

    /// The same, where it may name a constant of the type of `other`.
    pub fn value_beside(&self, other: &Self, arguments: &Arguments) -> u64 {
        let name = match self {
            Self::Name(name) if name.starts_with(char::is_uppercase) => name,
            _ => return self.value(arguments),
        };
        let mut other = other;
        while let Self::Binary(left, ..) = other {
            other = left;
        }
        // Behind a null pointer there is no type, and a comparison has to fail.
        let Some(Place { ty, .. }) = other.place(arguments) else { return u64::MAX };
        let constants = match &*ty.kind {
            Kind::Enum(constants) | Kind::Flags(constants) => &constants[..],
            _ => &[],
        };
        let found = constants.iter().find(|constant| constant.name == *name);
        found.map_or_else(|| self.value(arguments), |constant| constant.value.into())
    }

    /// What it names. None behind a null pointer.
    pub fn place(&self, arguments: &Arguments) -> Option<Place> {
        match self {
            Self::Name(name) => Some(arguments.find(name).unwrap_or_else(|| {
                let names = arguments.declared.parameters.join(", ");
                panic!("FAULTY_UR: {name} is no constant here, and the parameters are {names}")
            })),
            Self::Member(of, name) => arguments.member(&of.place(arguments)?, name),
            Self::Element(of, index) => {
                arguments.element(&of.place(arguments)?, index.value(arguments) as usize)
            }
            Self::Number(_) | Self::Binary(..) => panic!("FAULTY_UR: a number is no argument"),
        }
    }
}

fn eat(text: &mut &str, sign: &str) -> bool {
    text.strip_prefix(sign).map(|rest| *text = rest).is_some()
}

fn word<'a>(text: &mut &'a str) -> Option<&'a str> {
    let end = text.find(|each: char| !each.is_alphanumeric() && each != '_');
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    *text = rest;
    (!word.is_empty()).then_some(word)
}
