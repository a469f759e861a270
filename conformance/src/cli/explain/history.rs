//! How a query changed from release to release.

use ur_conform_expectations::{Constant, Kind, Query, Release, Table, Type};

/// The release, or the header's path.
pub(super) fn title(table: &Table) -> String {
    table.header.as_ref().map_or(table.release.to_string(), |path| path.display().to_string())
}

/// In the base in which UR writes it.
pub(super) fn number(number: u32) -> String {
    if number < 0x1000 { number.to_string() } else { format!("{number:#x}") }
}

/// The releases that have the query `name`, then each change. If `table` is a vendor's, the last
/// line compares it with its nearest release.
pub(super) fn lines(name: &str, table: &Table) -> Vec<String> {
    let tables = Vec::from_iter(Release::ALL.iter().map(|release| Table::builtin(*release)));
    let having = Vec::from_iter(tables.iter().filter(|table| table.find(name).is_some()));
    let mut lines = vec![match having[..] {
        [] => "none that is built in".into(),
        [only] => format!("{} only", only.release),
        [first, .., last] => format!("{} to {}", first.release, last.release),
    }];
    let line = |title: String, old: &Table, new: &Table| {
        let changes = changes(old.find(name), new.find(name));
        (!changes.is_empty()).then(|| format!("{title}: {}", changes.join("; ")))
    };
    lines.extend(tables.windows(2).filter_map(|pair| line(title(&pair[1]), &pair[0], &pair[1])));
    if table.header.is_some() {
        let against = format!("{}, against {}", title(table), table.release);
        lines.extend(line(against, &Table::builtin(table.release), table));
    }
    lines
}

fn changes(old: Option<&Query>, new: Option<&Query>) -> Vec<String> {
    let (old, new) = match (old, new) {
        (None, None) => return Vec::new(),
        (None, Some(_)) => return vec!["added".into()],
        (Some(_), None) => return vec!["removed".into()],
        (Some(old), Some(new)) => (old, new),
    };
    let mut changes = Vec::new();
    if old.symbol != new.symbol {
        changes.push(format!("renamed from {} to {}", old.label(), new.label()));
    }
    if old.number != new.number {
        changes.push(format!("renumbered from {} to {}", number(old.number), number(new.number)));
    }
    if old.ty.name != new.ty.name {
        changes.push(format!("retyped from {} to {}", old.ty.name, new.ty.name));
    }
    let before = changes.len();
    for (verb, these, others) in [("gained", new, old), ("lost", old, new)] {
        let only = constants(&these.ty)
            .iter()
            .filter(|constant| !constants(&others.ty).contains(constant));
        let names = Vec::from_iter(only.map(|constant| constant.name.as_str()));
        changes.extend((!names.is_empty()).then(|| format!("{verb} {}", names.join(", "))));
    }
    if changes.len() == before && old.ty.name == new.ty.name && old.ty != new.ty {
        changes.push(format!("a part of {} changed", new.ty.name));
    }
    for (mark, was, is) in
        [("optional", old.optional, new.optional), ("deprecated", old.deprecated, new.deprecated)]
    {
        changes.extend(
            (was != is).then(|| format!("{} {mark}", if is { "became" } else { "no longer" })),
        );
    }
    changes
}

fn constants(ty: &Type) -> &[Constant] {
    match &*ty.kind {
        Kind::Enum(constants) | Kind::Flags(constants) => constants,
        Kind::Array { element, .. } => constants(element),
        _ => &[],
    }
}
