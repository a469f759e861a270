//! The names that a header has declared so far, and the checks that make a type sound.

use super::flaws::{Flaw, Flaws};
use super::{Cause, Functions, Types, limits};
use crate::{Constant, Field, Kind, Type};
use std::collections::HashMap;
use std::sync::Arc;

/// A type as a declaration gives it, which need not be complete yet.
#[derive(Clone)]
pub(super) struct Declared {
    /// As the header spells it.
    pub name: Arc<str>,
    pub state: State,
}

#[derive(Clone)]
pub(super) enum State {
    Sound {
        kind: Arc<Kind>,
        depth: usize,
    },
    Faulty(Flaw),
    /// `struct x`, whose definition may come later, or `void`.
    Tag(Arc<str>),
    /// A name that nothing has declared.
    Unknown(Arc<str>),
}

impl State {
    pub fn leaf(kind: Kind) -> Self {
        Self::Sound { kind: Arc::new(kind), depth: 0 }
    }
}

/// A member of a record, before it is laid out.
pub(super) struct Member {
    pub name: String,
    pub line: u32,
    pub ty: Declared,
    pub tag: Option<String>,
}

/// An enumerator that may be a query.
pub(super) struct Enumerator {
    pub symbol: String,
    pub value: i128,
    pub line: u32,
    pub documentation: String,
    pub deprecated: bool,
    /// Its value is written as another enumerator's name.
    pub alias: bool,
}

#[derive(Default)]
pub(super) struct Scope {
    pub typedefs: HashMap<String, State>,
    /// By `struct x`, `union x` or `enum x`.
    pub tags: HashMap<Arc<str>, State>,
    pub constants: HashMap<String, i128>,
    /// By the enum's tag, and by its typedef's name.
    pub enums: HashMap<String, Arc<[Enumerator]>>,
    pub functions: Functions,
    pub flaws: Flaws,
}

impl Scope {
    pub fn faulty(&mut self, line: u32, cause: Cause) -> State {
        State::Faulty(self.flaws.own(line, cause))
    }

    /// The type that `name` stands for.
    pub fn named(&mut self, name: &str) -> Declared {
        self.pair_flags(name);
        let state = match (self.typedefs.get(name), Type::primitive(name)) {
            (Some(state), _) => state.clone(),
            (None, Some(ty)) => State::Sound { kind: ty.kind, depth: 0 },
            (None, None) if name == "void" => State::Tag(name.into()),
            (None, None) => State::Unknown(name.into()),
        };
        Declared { name: name.into(), state }
    }

    /// Every sound type whose name is one of UR's.
    pub fn types(&mut self) -> Types {
        let names: Vec<String> =
            self.typedefs.keys().filter(|name| name.starts_with("ur_")).cloned().collect();
        let sound = |name: String| {
            let declared = self.named(&name);
            Some((name, self.complete(&declared, 0).ok()?.0))
        };
        names.into_iter().filter_map(sound).collect()
    }

    /// UR declares a set of flags as a `uint32_t` named `x_flags_t`, and its bits as `x_flag_t`.
    fn pair_flags(&mut self, name: &str) {
        let kind = |name: &str| match self.typedefs.get(name)? {
            State::Sound { kind, .. } => Some(&**kind),
            _ => None,
        };
        if let Some(stem) = name.strip_suffix("_flags_t")
            && let Some(Kind::Int { size: 4, .. }) = kind(name)
            && let Some(Kind::Enum(bits)) = kind(&format!("{stem}_flag_t"))
        {
            self.typedefs.insert(name.into(), State::leaf(Kind::Flags(bits.clone())));
        }
    }

    /// `ty` where its size is needed, at `line`, with its depth.
    pub fn complete(&mut self, ty: &Declared, line: u32) -> Result<(Type, usize), Flaw> {
        let state = match &ty.state {
            State::Tag(tag) => self.tags.get(tag).unwrap_or(&ty.state),
            state => state,
        };
        let cause = match state {
            State::Sound { kind, .. } if matches!(**kind, Kind::Array { len: None, .. }) => {
                Cause::FlexibleArray
            }
            State::Sound { kind, depth } => {
                return Ok((Type { name: ty.name.clone(), kind: kind.clone() }, *depth));
            }
            State::Faulty(flaw) => return Err(*flaw),
            State::Tag(tag) => Cause::Incomplete(tag.to_string()),
            State::Unknown(name) => Cause::UnknownType(name.to_string()),
        };
        Err(self.flaws.own(line, cause))
    }

    pub fn array(&mut self, element: &Declared, len: Option<i128>, line: u32) -> Declared {
        let len_text = len.map(|len| len.to_string()).unwrap_or_default();
        let (base, inner) =
            element.name.split_at(element.name.find('[').unwrap_or(element.name.len()));
        let state = match (self.complete(element, line), len) {
            (Ok(_), Some(len @ ..=0)) => self.faulty(line, Cause::EmptyArray(len)),
            (Err(flaw), Some(len @ ..=0)) => {
                let own = self.flaws.own(line, Cause::EmptyArray(len));
                State::Faulty(
                    self.flaws.within(line, vec![(String::new(), own), (String::new(), flaw)]),
                )
            }
            (Err(flaw), _) => State::Faulty(flaw),
            (Ok((element, _)), Some(len))
                if !fits(len.saturating_mul(element.size().unwrap_or(0) as i128)) =>
            {
                self.faulty(line, Cause::TypeTooLarge)
            }
            (Ok((element, depth)), len) => {
                self.nested(Kind::Array { element, len: len.map(|len| len as usize) }, depth, line)
            }
        };
        Declared { name: format!("{base}[{len_text}]{inner}").into(), state }
    }

    pub fn record(&mut self, members: Vec<Member>, union: bool, line: u32) -> State {
        let (mut fields, mut flaws, mut deepest, mut total) = (Vec::new(), Vec::new(), 0, 0);
        for Member { name, line, ty, tag } in members {
            match self.complete(&ty, line) {
                Ok((ty, depth)) => {
                    deepest = deepest.max(depth);
                    let size = ty.size().unwrap_or(0) as i128;
                    total = if union { size.max(total) } else { size + total };
                    fields.push(Field { name, offset: 0, ty, tag });
                }
                Err(flaw) => flaws.push((name, flaw)),
            }
        }
        if !flaws.is_empty() {
            State::Faulty(self.flaws.within(line, flaws))
        } else if fields.is_empty() {
            self.faulty(line, Cause::EmptyRecord)
        } else if !fits(total) {
            self.faulty(line, Cause::TypeTooLarge)
        } else {
            self.nested(Kind::record(fields, union), deepest, line)
        }
    }

    pub fn enumeration(&mut self, enumerators: &[Enumerator], line: u32) -> State {
        let within =
            |low: i128, high: i128| enumerators.iter().all(|e| (low..=high).contains(&e.value));
        // `1 << 31` is an `int` in C, so the two ranges may mix.
        if !within(i32::MIN.into(), u32::MAX.into()) {
            return self.faulty(line, Cause::Unportable("an enum wider than 32 bits"));
        }
        let shared = shared_prefix(enumerators);
        let real = enumerators.iter().filter(|enumerator| !enumerator.is_sentinel());
        let mut constants: Vec<_> = real
            .map(|e| Constant {
                name: e.symbol[shared..].into(),
                symbol: e.symbol.clone().into(),
                value: e.value as u32,
            })
            .collect();
        constants.sort_by(|a, b| (a.value, &a.name).cmp(&(b.value, &b.name)));
        State::leaf(Kind::Enum(constants))
    }

    fn nested(&mut self, kind: Kind, deepest: usize, line: u32) -> State {
        if deepest == limits::DEPTH {
            return self.faulty(line, Cause::TooDeep);
        }
        State::Sound { kind: Arc::new(kind), depth: deepest + 1 }
    }
}

impl Enumerator {
    /// It is there to widen the enum, and is no value.
    pub fn is_sentinel(&self) -> bool {
        self.symbol.ends_with("FORCE_UINT32")
    }
}

fn fits(bytes: i128) -> bool {
    bytes <= i128::from(limits::TYPE_BYTES) && isize::try_from(bytes).is_ok()
}

/// The length of the whole words with which every enumerator starts.
fn shared_prefix(enumerators: &[Enumerator]) -> usize {
    let Some(first) = enumerators.first() else { return 0 };
    let common = |other: &Enumerator| {
        let same = first.symbol.bytes().zip(other.symbol.bytes()).take_while(|(a, b)| a == b);
        same.count().min(other.symbol.len() - 1)
    };
    let len = enumerators.iter().map(common).min().unwrap_or(0);
    first.symbol[..len].rfind('_').map_or(0, |at| at + 1)
}
