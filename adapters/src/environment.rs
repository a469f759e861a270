//! What the process gets from its surroundings, and the variables by which it tells a loader things.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Sets or removes a variable, and tells whether that could be done. A worker has one thread
/// until it loads a driver. A caller of the typed API may have more, and then it cannot.
pub fn set_variable(name: &str, value: Option<impl AsRef<OsStr>>) -> bool {
    if !std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1) {
        return false;
    }
    match value {
        // SAFETY: there is no other thread that could read the environment.
        Some(value) => unsafe { std::env::set_var(name, value) },
        // SAFETY: as above.
        None => unsafe { std::env::remove_var(name) },
    }
    true
}

/// Our folder in the user's cache. It need not exist yet.
pub fn cache_folder() -> Result<PathBuf, String> {
    let named = std::env::var_os("XDG_CACHE_HOME").filter(|path| Path::new(path).is_absolute());
    let root = named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    Ok(root.ok_or("there is no cache folder: set XDG_CACHE_HOME")?.join("ur-conform"))
}

/// Whether the system finds the Level Zero loader.
pub fn has_level_zero_loader() -> bool {
    level_zero_sys::Api::load().is_ok()
}
