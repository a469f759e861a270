//! The built-in releases, from rows that `examples/generate_tables` writes.

mod rows;

#[rustfmt::skip]
pub(crate) mod generated {
    pub mod constants;
    pub(super) mod functions;
    pub mod identifiers;
    pub(super) mod queries;
    pub mod query_names;
    pub(super) mod types;
}

use crate::{Clause, Constant, Field, Function, Getter, Kind, Query, Release, ResultCode, Type};
use generated::{functions::FUNCTIONS, queries::QUERIES, types::TYPES};
use rows::{ConstantRow, FieldRow, Mark, Shape};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(crate) fn queries(release: Release) -> Vec<Query> {
    let mut queries = Vec::with_capacity(QUERIES.len());
    for &(span, getter, number, symbol, name, family, marks) in QUERIES {
        if span.has(release) {
            let ty = ty(release, name).expect("the generator writes every type that it names");
            queries.push(Query {
                optional: marks.contains(&Mark::Optional),
                deprecated: marks.contains(&Mark::Deprecated),
                ..Query::new(getter, number, symbol, ty, family)
            });
        }
    }
    queries
}

/// The enumerators of all releases.
pub(crate) fn symbols() -> impl Iterator<Item = &'static str> {
    QUERIES.iter().map(|row| row.3)
}

pub(crate) fn enumerators(release: Release) -> impl Iterator<Item = (Getter, u32, &'static str)> {
    QUERIES.iter().filter(move |row| row.0.has(release)).map(|row| (row.1, row.2, row.3))
}

pub(crate) fn functions(release: Release) -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().filter(move |row| row.0.has(release)).map(|row| row.1)
}

pub(crate) fn forms() -> impl Iterator<Item = (&'static str, &'static str, bool)> {
    FUNCTIONS.iter().map(|row| (row.1, row.2, row.4.iter().any(|(_, cases)| !cases.is_empty())))
}

pub(crate) fn function(release: Release, name: &str) -> Option<&'static Function> {
    static MADE: [OnceLock<Function>; FUNCTIONS.len()] =
        [const { OnceLock::new() }; FUNCTIONS.len()];
    let first = FUNCTIONS.partition_point(|row| row.1 < name);
    let mut forms = FUNCTIONS[first..].iter().take_while(|row| row.1 == name);
    let at = first + forms.position(|row| row.0.has(release))?;
    Some(MADE[at].get_or_init(|| {
        let (_, _, parameters, results, clauses) = FUNCTIONS[at];
        let parameters = parameters.split(", ").filter_map(|each| each.rsplit_once(' '));
        let (types, parameters) = parameters.map(|(ty, name)| (ty.into(), name.into())).unzip();
        let results = results.iter().copied().map(ResultCode).collect();
        let clauses = clauses.iter().map(|(code, cases)| Clause::noted(ResultCode(*code), cases));
        Function { parameters, types, results, clauses: clauses.collect() }
    }))
}

/// The type that is spelt `name`. Each is made once.
pub(crate) fn ty(release: Release, name: &str) -> Option<Type> {
    static MADE: Mutex<BTreeMap<Release, BTreeMap<Arc<str>, Type>>> = Mutex::new(BTreeMap::new());
    let made = || MADE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(ty) = made().entry(release).or_default().get(name) {
        return Some(ty.clone());
    }
    let ty = Type::primitive(name)
        .or_else(|| Some(Type { name: name.into(), kind: Arc::new(kind(release, name)?) }))?;
    made().entry(release).or_default().insert(ty.name.clone(), ty.clone());
    Some(ty)
}

fn kind(release: Release, name: &str) -> Option<Kind> {
    match name.strip_suffix(']').and_then(|array| array.split_once('[')) {
        Some(("char", "")) => return Some(Kind::Text),
        Some((element, len)) => {
            return Some(Kind::Array { element: ty(release, element)?, len: len.parse().ok() });
        }
        None => {}
    }
    let constants = |prefix: &str, rows: &[ConstantRow]| {
        let own = rows.iter().filter(|row| row.0.has(release));
        own.map(|&(_, value, symbol)| Constant {
            name: symbol[prefix.len()..].into(),
            symbol: symbol.into(),
            value,
        })
        .collect()
    };
    let field = |&(of, name, tag): &FieldRow| {
        Some(Field { name: name.into(), offset: 0, ty: ty(release, of)?, tag: tag.map(Into::into) })
    };
    Some(match TYPES.iter().find(|row| row.1 == name && row.0.has(release))?.2 {
        Shape::Bool => Kind::Bool,
        Shape::Handle => Kind::Handle,
        Shape::Pointer => Kind::Pointer,
        Shape::Unsigned(size) => Kind::Int { size, signed: false },
        Shape::Enum(prefix, rows) => Kind::Enum(constants(prefix, rows)),
        Shape::Flags(prefix, rows) => Kind::Flags(constants(prefix, rows)),
        Shape::Struct(rows) => Kind::record(rows.iter().map(field).collect::<Option<_>>()?, false),
        Shape::Union(rows) => Kind::record(rows.iter().map(field).collect::<Option<_>>()?, true),
    })
}
