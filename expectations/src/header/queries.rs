//! The enumerators of the getters' enums, as rows of a table.

use super::flaws::Flaw;
use super::lexer::{Token, lex};
use super::macros::Macros;
use super::parser::Parser;
use super::scope::{Declared, Enumerator, Scope, State};
use super::{Cause, HeaderFault, limits};
use crate::{Getter, Kind, Query, Type, facts, family, names};
use std::collections::HashMap;
use std::sync::Arc;

/// Every query, or every fault of every query.
pub(super) fn collect(
    scope: &mut Scope,
    macros: &Macros<'_>,
) -> Result<Vec<Query>, Vec<HeaderFault>> {
    let (mut queries, mut faults) = (Vec::new(), Vec::new());
    let mut named = HashMap::new();
    let devices = scope.enums.get(Getter::Device.enum_name());
    if devices.is_none_or(|all| all.iter().all(Enumerator::is_sentinel)) {
        return Err(vec![Cause::NotUr.of_file()]);
    }
    for &getter in Getter::ALL {
        let Some(enumerators) = scope.enums.get(getter.enum_name()).cloned() else { continue };
        let mut numbered = HashMap::<i128, String>::new();
        for enumerator in enumerators.iter().filter(|enumerator| !enumerator.is_sentinel()) {
            let Enumerator { symbol, value, line, documentation, .. } = enumerator;
            let name = names::canonical(symbol);
            let twin = numbered.get(value);
            if twin.is_some_and(|twin| enumerator.alias || names::canonical(twin) == name) {
                continue;
            }
            let fault = |cause: Cause| HeaderFault { path: symbol.clone(), ..cause.at(*line) };
            if let Some(twin) = twin.or(named.get(&name)) {
                faults.push(fault(Cause::Duplicate(twin.clone())));
            } else if !(0..0x7fff_ffff).contains(value) {
                faults.push(fault(Cause::BadNumber(*value)));
            }
            numbered.insert(*value, symbol.clone());
            named.insert(name.clone(), symbol.clone());
            match declared(enumerator, &name, scope, macros)
                .map(|ty| (answer(&ty, scope, *line), ty))
            {
                Err(cause) => faults.push(fault(cause)),
                Ok((Err(flaw), ty)) => {
                    let definition = |tag: &str| match scope.tags.get(tag) {
                        Some(State::Faulty(flaw)) => Some(*flaw),
                        _ => None,
                    };
                    scope.flaws.report(
                        flaw,
                        format!("{symbol}: {}", ty.name),
                        &definition,
                        &mut faults,
                    );
                }
                Ok((Ok(ty), _)) => {
                    let family = getter.family().unwrap_or_else(|| family::of_device_query(&name));
                    queries.push(Query {
                        optional: documentation.contains("[optional-query]"),
                        deprecated: enumerator.deprecated
                            || documentation.contains("[deprecated-value]"),
                        ..Query::new(getter, *value as u32, symbol, ty, family)
                    });
                }
            }
            if faults.len() >= limits::FAULTS {
                return Err(faults);
            }
        }
    }
    queries.sort_by_key(|query| (query.getter, query.number));
    if faults.is_empty() { Ok(queries) } else { Err(faults) }
}

/// The type in the brackets that open the enumerator's comment, marks aside.
fn declared(
    enumerator: &Enumerator,
    name: &str,
    scope: &mut Scope,
    macros: &Macros<'_>,
) -> Result<Declared, Cause> {
    let mut rest = enumerator.documentation.trim_start();
    while let Some(after) =
        ["[optional-query]", "[deprecated-value]"].iter().find_map(|mark| rest.strip_prefix(mark))
    {
        rest = after.trim_start();
    }
    let rest = rest.strip_prefix('[').ok_or(Cause::Untyped)?;
    let mut depth = 1;
    let close = rest.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    });
    let spelling = facts::corrected_type(name, &rest[..close.ok_or(Cause::Untyped)?]);
    let mut words = lex(spelling).map_err(|fault| fault.cause)?;
    words.retain(|word| word.text != "::");
    words.push(Token { text: "]", line: 0, starts_line: false, spaced: false });
    words.iter_mut().for_each(|word| word.line = enumerator.line);
    let mut tokens = Vec::new();
    macros.expand(&words, &mut tokens).map_err(|fault| fault.cause)?;
    let mut parser = Parser::new(tokens, scope);
    let parsed = parser.specifier().and_then(|(base, _)| parser.declarator(&base));
    match parsed.map_err(|fault| fault.cause)? {
        (None, ty) if parser.cursor.at + 1 == parser.cursor.tokens.len() => Ok(ty),
        _ => Err(Cause::Untyped),
    }
}

/// A query's own type, which alone may be an array of any length.
fn answer(ty: &Declared, scope: &mut Scope, line: u32) -> Result<Type, Flaw> {
    if let State::Sound { kind, .. } = &ty.state
        && let Kind::Array { element, len: None } = &**kind
    {
        let kind = if &*element.name == "char" { Arc::new(Kind::Text) } else { kind.clone() };
        return Ok(Type { name: ty.name.clone(), kind });
    }
    scope.complete(ty, line).map(|(ty, _)| ty)
}
