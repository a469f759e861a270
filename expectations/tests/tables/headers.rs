//! The seven real headers.

#[path = "../../examples/generate_tables/render/mod.rs"]
mod render;

use crate::parse;
use std::path::PathBuf;
use ur_conform_expectations::{Release, Table};

fn folder() -> PathBuf {
    let drivers =
        std::env::var_os("WITH_DRIVERS_DIR").expect("run under scripts/with-drivers --all");
    PathBuf::from(drivers).join("headers")
}

pub fn path(release: Release) -> PathBuf {
    folder().join(release.to_string()).join("ur_api.h")
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_header_yields_its_built_in_table() {
    for &release in Release::ALL {
        let (read, builtin) =
            (Table::from_header(&path(release)).unwrap(), Table::builtin(release));
        assert_eq!(read.release, release);
        assert_eq!(read.queries, builtin.queries, "{release}");
        assert_eq!(read.functions(), builtin.functions(), "{release}");
        for function in read.functions() {
            assert_eq!(read.function(function), builtin.function(function), "{release}");
        }
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_generated_files_are_up_to_date() {
    for (path, text) in render::files(&folder()).unwrap() {
        let same = std::fs::read_to_string(&path).unwrap() == text;
        assert!(same, "{} is stale: regenerate it as docs/tables.md says", path.display());
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_edited_header_has_its_edits_and_stays_nearest_to_its_release() {
    let release = Release(2025, 3);
    let text = std::fs::read_to_string(path(release)).unwrap();
    let (device_id, last) = ("  UR_DEVICE_INFO_DEVICE_ID =", "  UR_DEVICE_INFO_FORCE_UINT32");
    let id_comment = text[..text.find(device_id).unwrap()].rfind("[uint32_t]").unwrap();
    let mut text = text
        .replace(last, &format!("/// [size_t]\nUR_DEVICE_INFO_L3_CACHE_SIZE = 0xA000,\n{last}"));
    text.replace_range(id_comment..id_comment + 10, "[uint64_t]");
    let table = parse(text.replace('\n', "\r\n")).unwrap();
    assert_eq!(
        (table.release, table.queries.len()),
        (release, Table::builtin(release).queries.len() + 1)
    );
    assert_eq!(table.find("L3_CACHE_SIZE").unwrap().family, "memory");
    assert_eq!(table.find("DEVICE_ID").unwrap().ty.size(), Some(8));
}
