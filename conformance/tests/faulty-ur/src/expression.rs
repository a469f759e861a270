//! Arithmetic on a call's arguments, as it is written: `size-(size%4)`, `pArgs[i].type==LOCAL`.

use crate::parse::number;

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
    /// A parameter, `i`, `answer`, or a constant of the type that it stands beside.
    Name(String),
    /// `$name[key]`. With no key, that is 0.
    Variable(String, Box<Self>),
    Member(Box<Self>, String),
    Element(Box<Self>, Box<Self>),
    Binary(Box<Self>, Operator, Box<Self>),
    /// Whether the C string holds this word.
    Contains(Box<Self>, String),
    /// The true answer to a query about these handles.
    Ask(Vec<Self>, String),
    /// The kind of USM that a pointer is into.
    Usm(Box<Self>),
    /// The address of a lasting copy of so many bytes.
    Copy(Box<[Self; 2]>),
    /// Calls a function of the caller's with two arguments.
    Run(Box<[Self; 3]>),
    /// Another queue of this one's context and device.
    Spare(Box<Self>),
}

/// `place:=value`
pub struct Assignment {
    pub place: Expression,
    pub value: Expression,
}

/// `function(place:=value,…)`
pub struct Invocation {
    pub function: String,
    pub changes: Vec<Assignment>,
}

/// All of `text`, as `read` takes it.
fn whole<T>(mut text: &str, read: impl FnOnce(&mut &str) -> Option<T>) -> Option<T> {
    read(&mut text).filter(|_| text.is_empty())
}

impl Assignment {
    pub fn parse(text: &str) -> Option<Self> {
        whole(text, Self::read)
    }

    fn read(text: &mut &str) -> Option<Self> {
        let place = Expression::term(text).filter(|_| eat(text, ":="))?;
        Some(Self { place, value: Expression::chain(text)? })
    }
}

impl Invocation {
    pub fn parse(text: &str) -> Option<Self> {
        whole(text, |text| {
            let function = word(text).filter(|name| crate::exports::FUNCTIONS.contains(name))?;
            let changes = if eat(text, "(") { list(text, Assignment::read)? } else { Vec::new() };
            Some(Self { function: function.into(), changes })
        })
    }
}

impl Expression {
    pub fn parse(text: &str) -> Option<Self> {
        whole(text, Self::chain)
    }

    /// Operators have no precedence, and apply from left to right.
    fn chain(text: &mut &str) -> Option<Self> {
        let mut left = Self::term(text)?;
        loop {
            left = if eat(text, "~") {
                Self::Contains(left.into(), word(text)?.into())
            } else if let Some((_, operator)) = OPERATORS.iter().find(|(sign, _)| eat(text, sign)) {
                Self::Binary(left.into(), *operator, Self::term(text)?.into())
            } else {
                return Some(left);
            };
        }
    }

    fn term(text: &mut &str) -> Option<Self> {
        let index = |text: &mut &str| Self::chain(text).filter(|_| eat(text, "]"));
        if eat(text, "(") {
            return Self::chain(text).filter(|_| eat(text, ")"));
        }
        if eat(text, "$") {
            let name = word(text)?.into();
            let key = if eat(text, "[") { index(text)? } else { Self::Number(0) };
            return Some(Self::Variable(name, key.into()));
        }
        let first = word(text)?;
        if eat(text, "(") {
            return Self::function(first, list(text, Self::chain)?);
        }
        let mut term = number(first).map_or_else(|| Self::Name(first.into()), Self::Number);
        loop {
            term = if eat(text, ".") {
                Self::Member(term.into(), word(text)?.into())
            } else if eat(text, "[") {
                Self::Element(term.into(), index(text)?.into())
            } else {
                return Some(term);
            };
        }
    }

    fn function(name: &str, mut arguments: Vec<Self>) -> Option<Self> {
        Some(match (name, arguments.len()) {
            ("ask", 2..) => {
                let Self::Name(query) = arguments.pop()? else { return None };
                Self::Ask(arguments, query)
            }
            ("usm", 1) => Self::Usm(arguments.pop()?.into()),
            ("copy", 2) => Self::Copy(arguments.try_into().ok()?),
            ("run", 3) => Self::Run(arguments.try_into().ok()?),
            ("spare", 1) => Self::Spare(arguments.pop()?.into()),
            _ => return None,
        })
    }

    /// The names in it.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Name(name) => vec![name],
            Self::Variable(_, part)
            | Self::Member(part, _)
            | Self::Contains(part, _)
            | Self::Usm(part)
            | Self::Spare(part) => part.names(),
            Self::Element(left, right) | Self::Binary(left, _, right) => {
                [left.names(), right.names()].concat()
            }
            Self::Ask(parts, _) => parts.iter().flat_map(Self::names).collect(),
            Self::Run(parts) => parts.iter().flat_map(Self::names).collect(),
            Self::Copy(parts) => parts.iter().flat_map(Self::names).collect(),
        }
    }
}

/// The items up to a closing bracket, with commas between them.
fn list<T>(text: &mut &str, item: fn(&mut &str) -> Option<T>) -> Option<Vec<T>> {
    let mut items = Vec::new();
    while !eat(text, ")") {
        if !items.is_empty() && !eat(text, ",") {
            return None;
        }
        items.push(item(text)?);
    }
    Some(items)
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
