//! From what `--ur-library` names to a loader that can be opened, and what happens as it starts.

mod archive;
pub(super) mod environment;
pub(super) mod folder;
pub(super) mod log;

use crate::LoadError;
use crate::libraries::{Preloaded, Role};
use std::path::{Path, PathBuf};

/// The shared loader that `named` stands for: a library, a static archive, or a build or install
/// folder. An archive is linked the first time, and again whenever it has changed.
pub fn shared_loader(named: &Path) -> Result<PathBuf, LoadError> {
    // The system would look for a bare name everywhere but in the working directory.
    let Some(path) = std::path::absolute(named).ok().filter(|path| path.exists()) else {
        return Ok(named.into());
    };
    let file = if path.is_dir() { folder::loader(&path)? } else { path };
    if file.extension().is_none_or(|extension| extension != "a") {
        return Ok(file);
    }
    archive::link(&file).map_err(|why| {
        LoadError::Absent(format!(
            "{} is a static loader, and could not be linked: {why}. \
             Configure UR with -DUR_STATIC_LOADER=OFF to get a shared one",
            file.display()
        ))
    })
}

/// A note on the adapters in this process that are no part of the build in the folder `named`.
/// UR takes what a build lacks from wherever the system finds it.
pub(super) fn foreign_adapters(named: &Path) -> Option<String> {
    let folder = named.canonicalize().ok().filter(|named| named.is_dir())?;
    let foreign: Vec<String> = (Preloaded::now().and_loaded_since().into_iter())
        .filter(|each| each.role == Role::Adapter && !Path::new(&each.path).starts_with(&folder))
        .map(|each| each.path)
        .collect();
    (!foreign.is_empty()).then(|| {
        format!("adapters from outside {} were loaded: {}", folder.display(), foreign.join(", "))
    })
}
