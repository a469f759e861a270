//! What one worker loads: a built-in backend, or a vendor's own adapter.

use crate::model::{Spec, UnknownRelease};
use ur_conform_adapters::{Adapter, Backend, LoadError, Loaded, Options};

/// Starts a vendor's adapter.
pub(crate) type Loader =
    dyn Fn() -> Result<Box<dyn Adapter>, Box<dyn std::error::Error>> + Send + Sync;

/// A source of devices.
pub(crate) enum Library {
    Builtin(&'static Backend),
    Vendor {
        name: String,
        /// The release or header whose numbers the adapter answers to.
        spec: String,
        load: Box<Loader>,
    },
}

impl Library {
    /// As `--backend` takes it, folded.
    pub fn name(&self) -> &str {
        match self {
            Self::Builtin(backend) => backend.name,
            Self::Vendor { name, .. } => name,
        }
    }

    /// The backends in its devices' ids, if they are other than its name.
    pub fn parts(&self) -> &[&str] {
        match self {
            Self::Builtin(backend) => backend.parts,
            Self::Vendor { .. } => &[],
        }
    }

    /// Whether `backend` is the library or one of its parts.
    pub fn has(&self, backend: &str) -> bool {
        let prefixed = backend.strip_prefix(self.name()).is_some_and(|rest| rest.starts_with('_'));
        backend == self.name() || (prefixed && !self.parts().is_empty())
    }

    /// Those of the `named` backends that are its parts. None if the whole is named.
    pub fn parts_among(&self, named: &[String]) -> Vec<String> {
        let whole = named.iter().any(|backend| backend == self.name());
        named.iter().filter(|backend| !whole && self.has(backend)).cloned().collect()
    }

    /// Whether its answers come through a layer above the native API, which can then be asked too.
    pub fn is_layered(&self) -> bool {
        !self.parts().is_empty()
    }

    /// The table that it is judged by where the user names none, if it has one of its own.
    pub fn spec(&self, root: &std::path::Path) -> Result<Option<Spec>, UnknownRelease> {
        match self {
            Self::Builtin(_) => Ok(None),
            Self::Vendor { spec, .. } => Spec::parse(spec, root).map(Some),
        }
    }

    /// Starts the driver in this process.
    pub fn load(&self, options: &Options) -> Result<Loaded, LoadError> {
        match self {
            Self::Builtin(backend) => (backend.load)(options),
            Self::Vendor { name, load, .. } => {
                let table = options
                    .table
                    .clone()
                    .ok_or_else(|| LoadError::UnknownRelease(format!("{name} has no table")))?;
                let adapter = load().map_err(|error| LoadError::Absent(error.to_string()))?;
                Ok(Loaded { adapter, table, notes: Vec::new() })
            }
        }
    }
}
