//! The rows of the built-in tables, each with the releases that have it.

use std::collections::{BTreeMap, BTreeSet};
use ur_conform_expectations::{Getter, Kind, Release, Table, Type};

/// Rows, each with the positions in `Release::ALL` of the releases that have it.
struct Shared<Row>(BTreeMap<Row, BTreeSet<usize>>);

impl<Row> Default for Shared<Row> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<Row: Ord> Shared<Row> {
    fn add(&mut self, release: usize, row: Row) {
        self.0.entry(row).or_default().insert(release);
    }

    /// Each row once for each unbroken run of releases, with that run as Rust.
    fn spans(&self) -> Vec<(String, &Row)> {
        let mut spans = Vec::new();
        for (row, releases) in &self.0 {
            let releases = Vec::from_iter(releases.iter().copied());
            for run in releases.chunk_by(|a, b| a + 1 == *b) {
                let (first, last) = (Release::ALL[run[0]], Release::ALL[run[run.len() - 1]]);
                let mut span = match run[0] {
                    0 => "ALL".into(),
                    _ => format!("since({}, {})", first.0, first.1),
                };
                if last != Release::LATEST {
                    span += &format!(".to({}, {})", last.0, last.1);
                }
                spans.push((span, row));
            }
        }
        spans
    }
}

pub fn queries(tables: &[Table]) -> String {
    let mut rows = Shared::default();
    for (release, table) in tables.iter().enumerate() {
        for query in &table.queries {
            let marks = [(query.optional, "Optional"), (query.deprecated, "Deprecated")];
            let marks =
                Vec::from_iter(marks.iter().filter(|mark| mark.0).map(|mark| mark.1)).join(", ");
            let rest =
                format!("{:?}, {:?}, {:?}, &[{marks}]", query.symbol, query.ty.name, query.family);
            rows.add(release, (query.getter, query.number, rest));
        }
    }
    let lines = rows.spans().into_iter().map(|(span, (getter, number, rest))| {
        let number = if *number < 0x1000 { number.to_string() } else { format!("{number:#x}") };
        format!("    ({:<28}{getter:?}, {number}, {rest}),\n", span + ",")
    });
    format!(
        "use crate::Getter::*;\nuse crate::builtin::rows::{{ALL, Mark::*, QueryRow, since}};\n\n\
         pub const QUERIES: &[QueryRow] = &[\n{}];\n",
        String::from_iter(lines)
    )
}

pub fn functions(tables: &[Table]) -> String {
    let mut rows = Shared::default();
    for (release, table) in tables.iter().enumerate() {
        for name in table.functions() {
            let Some(function) = table.function(name) else { continue };
            let parameters = function.types.iter().zip(&function.parameters);
            let parameters = Vec::from_iter(parameters.map(|(ty, name)| format!("{ty} {name}")));
            let results = Vec::from_iter(function.results.iter().map(|result| result.0));
            let clauses = function.clauses.iter().map(|it| (it.result.0, it.notation()));
            rows.add(release, (name, parameters.join(", "), results, Vec::from_iter(clauses)));
        }
    }
    let lines = rows.spans().into_iter().map(|(span, (function, parameters, results, clauses))| {
        let span = span + ",";
        format!("    ({span:<28}{function:?}, {parameters:?}, &{results:?}, &{clauses:?}),\n")
    });
    format!(
        "use crate::builtin::rows::{{ALL, FunctionRow, since}};\n\n\
         pub const FUNCTIONS: &[FunctionRow] = &[\n{}];\n",
        String::from_iter(lines)
    )
}

#[derive(Default)]
struct Types<'a> {
    /// Name, variant of `Shape`, and what the variant holds, less its constants.
    shapes: Shared<(&'a str, &'static str, String)>,
    constants: BTreeMap<&'a str, Shared<(u32, &'a str)>>,
}

impl<'a> Types<'a> {
    fn add(&mut self, release: usize, ty: &'a Type) -> Result<(), String> {
        let mut members = String::new();
        let shape = match &*ty.kind {
            // These are told by their spelling.
            _ if Type::primitive(&ty.name).is_some() => return Ok(()),
            Kind::Text if &*ty.name == "char[]" => return Ok(()),
            Kind::Array { element, .. } if ty.name.matches('[').count() == 1 => {
                return self.add(release, element);
            }
            Kind::Bool => "Bool",
            Kind::Handle => "Handle",
            Kind::Pointer => "Pointer",
            Kind::Int { size, signed: false } => {
                members = size.to_string();
                "Unsigned"
            }
            kind @ (Kind::Enum(constants) | Kind::Flags(constants)) => {
                let rows = self.constants.entry(&ty.name).or_default();
                constants
                    .iter()
                    .for_each(|constant| rows.add(release, (constant.value, &constant.symbol)));
                let prefix =
                    constants.first().and_then(|first| first.symbol.strip_suffix(&first.name));
                members = format!("{:?}, &[\n", prefix.unwrap_or_default());
                if matches!(kind, Kind::Enum(_)) { "Enum" } else { "Flags" }
            }
            Kind::Record { fields, union, .. } => {
                members += "&[\n";
                for field in fields {
                    self.add(release, &field.ty)?;
                    members += &format!(
                        "        ({:?}, {:?}, {:?}),\n",
                        field.ty.name, field.name, field.tag
                    );
                }
                if *union { "Union" } else { "Struct" }
            }
            kind => {
                return Err(format!(
                    "`{}` needs a new `Shape` in builtin/rows.rs: {kind:?}",
                    ty.name
                ));
            }
        };
        self.shapes.add(release, (&ty.name, shape, members));
        Ok(())
    }
}

pub fn types(tables: &[Table]) -> Result<String, String> {
    let mut types = Types::default();
    for (release, table) in tables.iter().enumerate() {
        table.queries.iter().try_for_each(|query| types.add(release, &query.ty))?;
        table
            .declared_types()
            .filter(|ty| is_passed(ty))
            .try_for_each(|ty| types.add(release, ty))?;
    }
    let lines = types.shapes.spans().into_iter().map(|(span, (name, shape, members))| {
        let mut members = members.clone();
        for (span, (value, name)) in
            types.constants.get(name).map(Shared::spans).unwrap_or_default()
        {
            let value = if *shape == "Flags" || *value >= 0x1000 {
                format!("{value:#x}")
            } else {
                value.to_string()
            };
            members += &format!("        ({:<28}{value}, {name:?}),\n", span + ",");
        }
        let members = match members.as_str() {
            "" => members,
            list if list.ends_with('\n') => format!("({list}    ])"),
            other => format!("({other})"),
        };
        format!("    ({span}, {name:?}, {shape}{members}),\n")
    });
    Ok(format!(
        "use crate::builtin::rows::{{ALL, Shape::*, TypeRow, since}};\n\n\
         pub const TYPES: &[TypeRow] = &[\n{}];\n",
        String::from_iter(lines)
    ))
}

/// Whether a client's calls may hold `ty`. The others serve layers, or stand in other tables.
pub fn is_passed(ty: &Type) -> bool {
    let is_query = Getter::ALL.iter().any(|getter| getter.enum_name() == &*ty.name);
    let is_bit = ty.name.ends_with("_flag_t");
    let for_layers = ty.name.ends_with("_params_t") || &*ty.name == "ur_function_t";
    !(is_query || is_bit || for_layers || &*ty.name == "ur_result_t")
}

/// The constants that have one value in all the releases that define them.
pub fn constants(tables: &[Table]) -> String {
    let mut values = BTreeMap::<&str, BTreeSet<u32>>::new();
    for ty in tables.iter().flat_map(Table::declared_types).filter(|ty| is_passed(ty)) {
        if let Kind::Enum(constants) | Kind::Flags(constants) = &*ty.kind {
            for constant in constants {
                values.entry(&constant.symbol).or_default().insert(constant.value);
            }
        }
    }
    let lines =
        values.iter().filter(|(_, values)| values.len() == 1).filter_map(|(name, values)| {
            Some(format!(
                "pub const {}: u32 = {:#x};\n",
                name.strip_prefix("UR_")?,
                values.first()?
            ))
        });
    format!(
        "//! UR's constants, less `UR_`. Those whose value differs between releases are left out.\n\n\
         #![allow(missing_docs, reason = \"they are as ur_api.h has them\")]\n\n{}",
        String::from_iter(lines)
    )
}
