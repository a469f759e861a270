//! The header's names as Rust items, so that a misspelt one does not compile.

use std::collections::{BTreeMap, BTreeSet};
use ur_conform_expectations::{Kind, Table};

/// An enum for each function and struct, whose variants are its parameters or members.
pub fn identifiers(tables: &[Table]) -> String {
    let mut members = BTreeMap::<&str, BTreeSet<&str>>::new();
    for table in tables {
        for function in table.functions() {
            let parameters = table.parameters(function).unwrap_or_default();
            members.entry(function).or_default().extend(parameters.iter().map(String::as_str));
        }
        for ty in table.declared_types().filter(|ty| super::rows::is_passed(ty)) {
            if let Kind::Record { fields, .. } = &*ty.kind {
                members.entry(&ty.name).or_default().extend(fields.iter().map(|own| &*own.name));
            }
        }
    }
    let line = |name: &str, members: &BTreeSet<&str>| {
        let escaped =
            members.iter().map(|member| if *member == "type" { "r#type" } else { member });
        format!("pub enum {name} {{ {} }}\n", Vec::from_iter(escaped).join(", "))
    };
    format!(
        "//! Each function and struct, with the parameters or members that it has in any release.\n\
         //! `Member` has those of them all.\n\n\
         #![allow(missing_docs, non_camel_case_types, reason = \"they are as ur_api.h has them\")]\n\n{}{}",
        line("Member", &members.values().flatten().copied().collect()),
        String::from_iter(members.iter().map(|(name, members)| line(name, members)))
    )
}

/// A constant for each query of any release.
pub fn query_names(tables: &[Table]) -> String {
    let names = tables.iter().flat_map(|table| &table.queries).map(|query| &query.name);
    let line = |name: &String| {
        let lead = if name.starts_with(char::is_numeric) { "_" } else { "" };
        format!("pub const {lead}{name}: QueryName = QueryName({name:?});\n")
    };
    format!(
        "//! The queries of all releases, by their canonical names.\n\n\
         #![allow(missing_docs, reason = \"they are as ur_api.h has them\")]\n\n\
         use crate::QueryName;\n\n{}",
        String::from_iter(BTreeSet::from_iter(names).into_iter().map(line))
    )
}
