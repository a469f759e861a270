//! A device's sheet for a terminal.

use super::sheet::{Property, Sheet, Status};
use crate::text::{BOLD, DIM, RED, hanging, printable};

pub(super) fn page(Sheet { device, features, properties }: &Sheet) -> String {
    let name = printable(device.name.as_deref().unwrap_or("(no name)"));
    let mut text =
        format!("{BOLD}{}{BOLD:#}   {name}, UR {}\n", printable(&device.id), device.spec);
    if let Some(features) = features {
        let list = if features.is_empty() { "none".into() } else { features.join(" ") };
        text += &format!("  features: {}\n", hanging(&list, 12));
    }
    for family in properties.chunk_by(|a, b| a.family == b.family) {
        text += &format!("\n  {BOLD}{}{BOLD:#}\n", family[0].family);
        let width = family.iter().map(|property| property.name.len()).max().unwrap_or(0).min(100);
        for property in family {
            text += &format!("    {:width$}  {}\n", property.name, value(property, width + 6));
        }
    }
    text
}

fn value(property: &Property, column: usize) -> String {
    let shown = property.text.as_deref().map(|text| match text.trim() {
        "" => "\"\"".into(),
        text => hanging(&printable(text), column),
    });
    let (style, mark) = match property.status {
        Status::Ok => return shown.unwrap_or_default(),
        Status::Unsupported => (DIM, "unsupported"),
        Status::NotAsked => (DIM, "not asked"),
        Status::Failed => (RED, "failed"),
        Status::Crashed => (RED, "crashed"),
        Status::TimedOut => (RED, "timed out"),
    };
    let reason = property.reason.as_ref().map(|reason| format!(": {}", printable(reason)));
    let shown = shown.map(|shown| shown + "  ").unwrap_or_default();
    format!("{shown}{style}<{mark}{}>{style:#}", reason.unwrap_or_default())
}
