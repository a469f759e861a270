//! What is amiss with the machine, and makes a right driver fail without saying why.

use rustix::process::{Resource, getrlimit};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The room that a driver's compiler may need for its files.
const ROOM: u64 = 64 << 20;
/// The files that a driver and its compiler may have open.
const DESCRIPTORS: u64 = 256;
/// The variables that move a driver's cache of kernels.
const CACHES: [&str; 3] = ["POCL_CACHE_DIR", "NEO_CACHE_DIR", "CUDA_CACHE_PATH"];

/// A note on each thing that may be the true cause of a failed run.
pub(crate) fn machine_troubles() -> Vec<String> {
    let named = |name: &str| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let cache = named("XDG_CACHE_HOME").or_else(|| Some(named("HOME")?.join(".cache")));
    let moved = CACHES.into_iter().filter_map(named);
    let folders = BTreeSet::from_iter(moved.chain(cache).chain([std::env::temp_dir()]));
    let unusable = folders.into_iter().filter_map(|folder| {
        let (error, folder) = (try_writing(&folder).err()?, folder.display());
        Some(format!("drivers build kernels in {folder}, which cannot be written: {error}"))
    });
    let limits = [(Resource::Nofile, DESCRIPTORS, 'n', 1), (Resource::Fsize, ROOM, 'f', 1024)];
    let low = limits.into_iter().filter_map(|(resource, least, flag, unit)| {
        let most = getrlimit(resource).current.filter(|most| *most < least)?;
        Some(format!("`ulimit -{flag}` is only {}", most / unit))
    });
    unusable.chain(low).map(|trouble| format!("the machine may be at fault: {trouble}")).collect()
}

/// Tries `folder`, or the one that a driver would make it in.
fn try_writing(folder: &Path) -> io::Result<()> {
    let there = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    let mut file = tempfile::tempfile_in(there)?;
    // A quota shows only in a write, which a limit of no bytes would make fatal.
    if getrlimit(Resource::Fsize).current != Some(0) {
        file.write_all(&[0])?;
    }
    let system = rustix::fs::fstatvfs(&file)?;
    match system.f_bavail.saturating_mul(system.f_frsize) {
        free @ ..ROOM if system.f_blocks > 0 => {
            Err(io::Error::other(format!("only {} KiB are free", free >> 10)))
        }
        _ => Ok(()),
    }
}
