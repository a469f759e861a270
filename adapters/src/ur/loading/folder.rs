//! Where things are in a build or install folder of UR.

use crate::LoadError;
use std::path::{Path, PathBuf};

const LOADERS: [&str; 3] = ["libur_loader.a", "libur_loader.so", "libur_loader.so.0"];
const HEADERS: [&str; 2] = ["include/unified-runtime/ur_api.h", "include/ur_api.h"];

/// The loader in `folder`. A build keeps its old loader when `UR_STATIC_LOADER` is switched, so
/// the newest is taken.
pub fn loader_in(folder: &Path) -> Result<PathBuf, LoadError> {
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let newest = |inner: &str| {
        let files = LOADERS.iter().map(|name| folder.join(inner).join(name));
        let dated = files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file)));
        dated.max().map(|(_, file)| file)
    };
    ["", "lib", "lib64", &multiarch].into_iter().find_map(newest).ok_or_else(|| {
        LoadError::Absent(format!(
            "{} holds no libur_loader.so or libur_loader.a, nor does its lib folder; \
             name a folder that UR was built or installed in",
            folder.display()
        ))
    })
}

/// The `ur_api.h` that was installed with `named`, or that it was built from.
pub(in crate::ur) fn header(named: &Path) -> Option<PathBuf> {
    named.canonicalize().ok()?.ancestors().take(3).find_map(|folder| {
        let values = cmake_values(folder);
        let source = values.iter().find(|(name, _)| name == "unified-runtime_SOURCE_DIR");
        let root = source.map_or(folder, |(_, path)| Path::new(path));
        HEADERS.iter().map(|header| root.join(header)).find(|header| header.is_file())
    })
}

/// The names and values with which `folder` was configured, if it is a build folder.
pub(super) fn cmake_values(folder: &Path) -> Vec<(String, String)> {
    let cache = std::fs::read_to_string(folder.join("CMakeCache.txt")).unwrap_or_default();
    let entry = |line: &str| {
        let (name, typed) = line.split_once(':')?;
        Some((name.into(), typed.split_once('=')?.1.into()))
    };
    cache.lines().filter_map(entry).collect()
}
