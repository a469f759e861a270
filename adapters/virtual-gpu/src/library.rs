//! The shared library, as a program that embeds it sees it.

use crate::{Finding, Rule, Schedule};
use std::ffi::{CStr, CString, c_char};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libze_virtual_gpu.so"));

/// Writes the driver into `folder` unless it is there, and gives its path. Each build has a file
/// of its own, which appears whole or not at all.
pub fn install(folder: &Path) -> io::Result<PathBuf> {
    if BYTES.is_empty() {
        return Err(io::Error::other("this program was built with no linker for the driver"));
    }
    let mut hasher = DefaultHasher::new();
    hasher.write(BYTES);
    let path = folder.join(format!("libze_virtual_gpu-{:016x}.so", hasher.finish()));
    if !std::fs::read(&path).is_ok_and(|found| found == BYTES) {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(BYTES)?;
        file.persist(&path)?;
    }
    Ok(path)
}

type Listener = unsafe extern "C" fn(*const c_char, *const c_char, *const c_char);

/// The driver's own functions, for a harness that shares its process.
#[derive(Clone, Copy, Debug)]
pub struct Control {
    restart: unsafe extern "C" fn(*const c_char, u32),
    submitted: extern "C" fn() -> u64,
    start_census: extern "C" fn(),
    end_round: extern "C" fn() -> bool,
}

impl Control {
    /// Loads the driver, whose findings then go to `listener` and not to stderr. The listener is
    /// called during a call of Level Zero, and must make none.
    ///
    /// # Safety
    ///
    /// `library` is a path that [`install`] gave.
    pub unsafe fn open(library: &Path, listener: fn(Finding)) -> Result<Self, libloading::Error> {
        static LISTENER: OnceLock<fn(Finding)> = OnceLock::new();
        unsafe extern "C" fn hear(rule: *const c_char, call: *const c_char, detail: *const c_char) {
            // SAFETY: the driver passes three C strings.
            let text = |text| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
            if let (Some(listener), Some(rule)) = (LISTENER.get(), Rule::named(&text(rule))) {
                listener(Finding { rule, call: text(call), detail: text(detail) });
            }
        }
        LISTENER.get_or_init(|| listener);
        // SAFETY: the library is this crate, whose `exports::control` has these signatures. It is
        // linked so that it is never unloaded.
        unsafe {
            let library = libloading::Library::new(library)?;
            library.get::<extern "C" fn(Listener)>(b"virtualGpuListen")?(hear);
            Ok(Self {
                restart: *library.get(b"virtualGpuRestart")?,
                submitted: *library.get(b"virtualGpuSubmitted")?,
                start_census: *library.get(b"virtualGpuStartCensus")?,
                end_round: *library.get(b"virtualGpuEndRound")?,
            })
        }
    }

    /// Runs what is left of the submitted work, and starts `schedule` from its beginning.
    pub fn restart(&self, schedule: Schedule, seed: u32) {
        let name = CString::new(schedule.name()).expect("a name has no NUL");
        // SAFETY: the name is a C string.
        unsafe { (self.restart)(name.as_ptr(), seed) };
    }

    /// How many copies, fills and launches were submitted since the last restart.
    pub fn submitted(&self) -> u64 {
        (self.submitted)()
    }

    /// Counts the objects that exist, before the first of some rounds of the same work.
    pub fn start_census(&self) {
        (self.start_census)();
    }

    /// Counts them again after a round, and reports those that pile up. It tells whether another
    /// round is needed to tell a leak from a cache.
    pub fn end_round(&self) -> bool {
        (self.end_round)()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_library_is_written_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = install(&folder.path().join("new")).unwrap();
        std::fs::write(&path, "cut short").unwrap();
        assert_eq!(install(path.parent().unwrap()).unwrap(), path);
        // SAFETY: `install` gave the path.
        assert_eq!(unsafe { Control::open(&path, drop) }.unwrap().submitted(), 0);
    }
}
