//! Variables, which are the only way to tell UR's loader some things.

/// Sets or removes a variable, and tells whether that could be done. A worker has one thread
/// until it loads a driver. A caller of the typed API may have more, and then it cannot.
pub(in crate::ur) fn set(name: &str, value: Option<&str>) -> bool {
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
