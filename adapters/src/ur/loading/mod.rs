//! From what `--ur-library` names to a loader that can be opened, and what happens as it starts.

mod archive;
pub(super) mod folder;
pub(super) mod log;

pub use folder::loader_in;

use crate::LoadError;
use crate::libraries::{Preloaded, Role};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The shared loader that `named` stands for: a library, a static archive, or a build or install
/// folder. An archive is linked the first time, and again whenever it has changed. The linker is
/// ended once `is_cancelled` says so.
pub fn shared_loader(named: &Path, is_cancelled: fn() -> bool) -> Result<PathBuf, LoadError> {
    // The system would look for a bare name everywhere but in the working directory.
    let Some(path) = std::path::absolute(named).ok().filter(|path| path.exists()) else {
        return Ok(named.into());
    };
    let file = if path.is_dir() { loader_in(&path)? } else { path };
    if !is_archive(&file) {
        return Ok(file);
    }
    archive::link(&file, is_cancelled).map_err(|why| {
        LoadError::Absent(format!(
            "{} is a static loader, and could not be linked: {why}. \
             Configure UR with -DUR_STATIC_LOADER=OFF to get a shared one",
            file.display()
        ))
    })
}

/// The words of a command that builds the C file `source` into `program`, with the static or shared
/// `loader`, or else the system's. The `header` is the one that came with the loader, unless it is given.
pub fn build_command(
    source: &str,
    program: &str,
    loader: Option<&Path>,
    header: Option<&Path>,
) -> Vec<OsString> {
    let header = header.map(PathBuf::from).or_else(|| folder::header(loader?));
    let include =
        header.as_deref().and_then(Path::parent).unwrap_or("DIRECTORY_OF_UR_API_H".as_ref());
    let mut command;
    if let Some(loader) = loader.filter(|loader| is_archive(loader)) {
        command = archive::compiler();
        command.args(["-x", "c", source, "-x", "none", "-I"]).arg(include);
        archive::add_libraries(&mut command, loader);
    } else {
        command = Command::new("cc");
        command.args([source, "-I"]).args([include, loader.unwrap_or("-lur_loader".as_ref())]);
        command.arg("-Wl,--allow-shlib-undefined");
        loader.inspect(|loader| archive::add_search_path(&mut command, loader));
    }
    command.args(["-o", program]);
    [command.get_program()].into_iter().chain(command.get_args()).map(Into::into).collect()
}

fn is_archive(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "a")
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
