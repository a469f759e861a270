//! A UR library, whose functions are called only with the parameters that it is known to take.

use crate::{FailedCall, LoadError};
use std::ffi::OsStr;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;
use ur_conform_expectations::{Function, Got, Table};

const SYSTEM_NAMES: [&str; 2] = ["libur_loader.so.0", "libur_loader.so"];

/// An open library. It is never closed: drivers leave threads and exit handlers behind.
pub struct Library {
    exports: ManuallyDrop<libloading::Library>,
    /// The tables that tell its functions' parameters. All that have a function must agree.
    authorities: Vec<Arc<Table>>,
}

impl From<FailedCall> for LoadError {
    fn from(failure: FailedCall) -> Self {
        match failure.got {
            Got::NOT_EXPORTED => Self::Absent(failure.to_string()),
            Got::UNKNOWN_SIGNATURE => Self::UnknownRelease(format!(
                "{failure}, so it was not called; give the library's own ur_api.h with --spec"
            )),
            _ => Self::Failed(failure.into()),
        }
    }
}

impl Library {
    /// Opens `named`, or else the loader that the system finds. No function can be called
    /// until [`declared_by`](Self::declared_by) says what its parameters are.
    pub(in crate::ur) fn open(named: Option<&Path>) -> Result<Self, LoadError> {
        // SAFETY: running a driver's initialisers is what the user asked for.
        let open = |name: &OsStr| unsafe { libloading::Library::new(name) };
        let opened = match named {
            Some(path) => open(path.as_os_str()),
            None => open(SYSTEM_NAMES[0].as_ref())
                .or_else(|first| open(SYSTEM_NAMES[1].as_ref()).map_err(|_| first)),
        };
        let exports = opened.map_err(|why| {
            let name = named.unwrap_or(Path::new("libur_loader")).display();
            LoadError::Absent(format!("{name} does not load: {why}"))
        })?;
        Ok(Self { exports: ManuallyDrop::new(exports), authorities: Vec::new() })
    }

    /// The library with the tables that tell its functions' parameters.
    pub(in crate::ur) fn declared_by(self, authorities: Vec<Arc<Table>>) -> Self {
        Self { authorities, ..self }
    }

    /// Whether it exports `function`.
    pub fn exports(&self, function: &str) -> bool {
        // SAFETY: the address is not used.
        unsafe { self.export::<unsafe extern "C" fn()>(function) }.is_some()
    }

    /// The exported `function`, whatever its parameters are.
    ///
    /// # Safety
    ///
    /// `F` is a pointer to a function of the export's type, or is never called.
    pub unsafe fn export<F: Copy>(&self, function: &str) -> Option<F> {
        // SAFETY: the caller vouches for the type, and the library is never closed.
        unsafe { self.exports.get::<F>(function.as_bytes()) }.ok().map(|symbol| *symbol)
    }

    /// How `function` is declared, and in which table, if all that have it agree.
    pub fn declaration(&self, function: &str) -> Option<(&Table, &Function)> {
        let mut all =
            self.authorities.iter().filter_map(|table| Some((&**table, table.function(function)?)));
        all.next().filter(|(_, first)| all.all(|(_, other)| other.parameters == first.parameters))
    }

    /// The number of the parameters of `function`, if it is known.
    pub fn arity(&self, function: &str) -> Option<usize> {
        Some(self.declaration(function)?.1.parameters.len())
    }
}
