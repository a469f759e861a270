//! The shape of the source, which the compiler does not hold us to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The text of a file, or of all the files in a folder, without tests and comments.
fn code(path: &Path) -> String {
    if path.file_stem().is_some_and(|name| name == "tests") {
        String::new()
    } else if path.is_dir() {
        path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect()
    } else {
        let text = std::fs::read_to_string(path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        lines
            .filter(|line| !line.trim_start().starts_with("//"))
            .flat_map(|line| [line, "\n"])
            .collect()
    }
}

/// The names that follow `crate::` in `code`, those in a `crate::{…}` too.
fn imported(code: &str) -> BTreeSet<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let paths = code.split("crate::").skip(1).flat_map(|rest| {
        let ends = |c: char| if rest.starts_with('{') { c == ';' } else { !is_word(c) };
        rest.split(ends).next().unwrap().split(',')
    });
    paths
        .filter_map(|path| path.split(|c| !is_word(c)).find(|word| !word.is_empty()))
        .map(Into::into)
        .collect()
}

/// What is left of `imports` once each module that leads into no cycle is taken away.
fn cycles(mut imports: Imports) -> Imports {
    let is_leaf = |imports: &Imports, (name, used): (&String, &BTreeSet<String>)| {
        used.iter().all(|other| other == name || !imports.contains_key(other))
    };
    while let Some((leaf, _)) = imports.iter().find(|module| is_leaf(&imports, *module)) {
        imports.remove(&leaf.clone());
    }
    imports
}

fn modules() -> Imports {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = source.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|path| (path.file_stem().unwrap().to_str().unwrap().into(), imported(&code(&path))))
        .collect()
}

#[test]
fn the_top_level_modules_form_no_cycle() {
    assert_eq!(cycles(modules()), Imports::new());
}

#[test]
fn the_model_imports_no_sibling() {
    assert!(modules()["model"].iter().all(|name| name == "model"), "{:?}", modules()["model"]);
}

#[test]
fn a_cycle_would_be_seen() {
    let mut modules = modules();
    modules.insert("model".into(), imported("use crate::{text, judge::Reading};"));
    assert!(cycles(modules).contains_key("judge"));
}
