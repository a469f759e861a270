//! The declarations at the top of a file: typedefs, tags and exported functions.

use super::cursor::Cursor;
use super::lexer::Token;
use super::macros::split_call;
use super::scope::{Scope, State};
use super::{Cause, HeaderFault, expression};
use crate::{Clause, Function, Kind, ResultCode};
use std::sync::Arc;

pub(super) struct Parser<'a, 's> {
    pub cursor: Cursor<'a>,
    pub scope: &'s mut Scope,
}

/// What the attributes of a declaration say.
#[derive(Clone, Copy, Default)]
pub(super) struct Attributes {
    pub deprecated: bool,
    pub moves_layout: bool,
}

pub(super) const MOVED_LAYOUT: Cause = Cause::Unportable("a packed or specially aligned type");

impl<'a, 's> Parser<'a, 's> {
    pub fn new(tokens: Vec<Token<'a>>, scope: &'s mut Scope) -> Self {
        Self { cursor: Cursor::new(tokens), scope }
    }

    pub fn file(&mut self) -> Result<(), HeaderFault> {
        let mut linkages = Vec::new();
        while !self.cursor.peek().is_empty() {
            let next = [0, 1, 2].map(|ahead| self.cursor.ahead(ahead));
            match next {
                ["extern", "\"C\"", "{"] => {
                    linkages.push(self.cursor.line());
                    self.cursor.at += 3;
                }
                ["}", ..] if linkages.pop().is_some() => self.cursor.at += 1,
                ["__extension__", ..] => self.cursor.at += 1,
                ["typedef", ..] => self.typedef()?,
                ["struct" | "union" | "enum", ..] => {
                    self.specifier()?;
                    self.other()?;
                }
                _ => self.other()?,
            }
        }
        linkages.pop().map_or(Ok(()), |line| Err(Cause::Unclosed("this bracket").at(line)))
    }

    fn typedef(&mut self) -> Result<(), HeaderFault> {
        self.cursor.at += 1;
        let (base, enumerators) = self.specifier()?;
        loop {
            let line = self.cursor.line();
            let (name, ty) = self.declarator(&base)?;
            let name = name.ok_or_else(|| self.cursor.unexpected("the typedef's name"))?;
            let state = match &ty.state {
                State::Sound { kind, .. } => match **kind {
                    Kind::Int { size: 1, .. } if name == "ur_bool_t" => State::leaf(Kind::Bool),
                    Kind::Pointer if name.ends_with("_handle_t") => State::leaf(Kind::Handle),
                    _ => ty.state,
                },
                State::Unknown(unknown) => {
                    self.scope.faulty(line, Cause::UnknownType(unknown.to_string()))
                }
                _ => ty.state,
            };
            // C lets a typedef be repeated, as long as it means the same.
            if let (Some(State::Sound { kind: old, .. }), State::Sound { kind: new, .. }) =
                (self.scope.typedefs.get(name), &state)
                && !Arc::ptr_eq(old, new)
                && old != new
                && !matches!(**old, Kind::Flags(_))
            {
                return Err(Cause::Redefined(name.into()).at(line));
            }
            self.scope.typedefs.insert(name.into(), state);
            self.scope.enums.extend(enumerators.clone().map(|all| (name.into(), all)));
            if !self.cursor.eat(",") {
                return self.cursor.expect("`;`");
            }
        }
    }

    /// Passes over any other declaration, but notes a `ur*` function.
    fn other(&mut self) -> Result<(), HeaderFault> {
        let (mut last, start) = ("", self.cursor.at);
        while !self.cursor.eat(";") {
            if self.cursor.peek() == "typedef" {
                return self.typedef();
            }
            let group = self.cursor.skip()?;
            let exported = matches!(last.as_bytes(), [b'u', b'r', b'A'..=b'Z', ..]);
            last = group[0].text;
            match last {
                "{" => break,
                "(" if exported => {
                    let parts = split_call(group).unwrap_or_default().0;
                    let (types, parameters) = parts.into_iter().filter_map(parameter).unzip();
                    let len = group.len();
                    let function = self.cursor.tokens[self.cursor.at - len - 1].text;
                    let documentation = self.cursor.documentation(start);
                    let (results, clauses) =
                        (results(&documentation), Clause::all_in(&documentation));
                    self.scope
                        .functions
                        .insert(function.into(), Function { parameters, types, results, clauses });
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Takes any attributes and qualifiers.
    pub fn attributes(&mut self) -> Result<Attributes, HeaderFault> {
        let mut found = Attributes::default();
        loop {
            match [self.cursor.peek(), self.cursor.ahead(1)] {
                [
                    "const" | "volatile" | "restrict" | "__restrict" | "__cdecl" | "__extension__",
                    _,
                ] => {
                    self.cursor.at += 1;
                    continue;
                }
                ["_Alignas" | "alignas", "("] => {
                    found.moves_layout = true;
                    self.cursor.at += 1;
                }
                ["__attribute__" | "__declspec", "("] => self.cursor.at += 1,
                ["[", "["] => {}
                _ => return Ok(found),
            }
            for word in self.cursor.skip()? {
                match word.text.trim_matches('_') {
                    "deprecated" => found.deprecated = true,
                    "packed" | "aligned" | "align" | "mode" | "vector_size" => {
                        found.moves_layout = true
                    }
                    _ => {}
                }
            }
        }
    }

    /// Takes the constant expression that ends before one of `ends`. The inner error is the
    /// expression's own, and spoils only what uses it.
    pub fn constant(&mut self, ends: &[&str]) -> Result<Result<i128, HeaderFault>, HeaderFault> {
        let start = self.cursor.at;
        while !ends.contains(&self.cursor.peek()) {
            self.cursor.skip()?;
        }
        let mut own = Cursor::new(self.cursor.tokens[start..=self.cursor.at].to_vec());
        let value = expression::evaluate(&mut own, &|name| self.scope.constants.get(name).copied());
        if value.is_ok() && own.at + 1 != own.tokens.len() {
            return Err(own.unexpected("the end of the value"));
        }
        Ok(value)
    }
}

/// A parameter's type and name. The name is the last one before any `[` or the first `)`, which
/// is right for `void (*name)(int)` too.
fn parameter(tokens: &[Token<'_>]) -> Option<(String, String)> {
    let head = tokens.iter().take_while(|token| !matches!(token.text, "[" | ")")).count();
    let at = tokens[..head].iter().rposition(|token| token.is_name() && token.text != "void")?;
    let words = tokens[..at].iter().map(|token| token.text).filter(|word| *word != "const");
    let ty = words.collect::<Vec<_>>().join(" ").replace("* ", "*");
    Some((if head < tokens.len() { "void *".into() } else { ty }, tokens[at].text.into()))
}

/// The results that a function's `documentation` names.
fn results(documentation: &str) -> Vec<ResultCode> {
    let names = documentation.split("::UR_RESULT_").skip(1).filter_map(|rest| {
        let symbol = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        ResultCode::named(symbol.trim_start_matches("ERROR_"))
    });
    let mut results: Vec<ResultCode> = names.collect();
    results.sort_by_key(|result| result.0);
    results.dedup();
    results
}
