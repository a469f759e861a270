//! Loading a backend, and finding its devices.

use super::ask::Connection;
use super::object::{Kind, Object};
use super::{Device, Error};
use crate::model::Spec;
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use ur_conform_adapters::{Adapter, BACKENDS, Options, Target};
use ur_conform_expectations::{Release, Table, names};

/// A started driver and its devices.
///
/// **This API calls the driver in the caller's process.** Unlike the suite, it has no worker: a
/// driver that crashes, hangs or overruns a buffer does so in yours.
///
/// ```
/// use ur_conform::{Driver, info};
///
/// let driver = Driver::load("cpu")?;
/// let size: usize = driver.device(0)?.get::<info::MaxWorkGroupSize>()?;
/// assert!(size > 0);
///
/// let error = driver.device(7).unwrap_err();
/// assert_eq!(error.to_string(), "there is no device 7: the driver has 1 device");
/// # Ok::<(), ur_conform::Error>(())
/// ```
///
/// The driver is shut down when this and all its devices and objects are dropped.
#[derive(Clone)]
pub struct Driver {
    connection: Arc<Connection>,
    devices: Vec<Device>,
    notes: Vec<String>,
}

/// How a [`Driver`] is loaded.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DriverOptions {
    ur_library: Option<PathBuf>,
    spec: Option<PathBuf>,
}

impl Driver {
    /// Starts a backend, named as `--backend` names it: `cpu`, `level-zero`, `opencl`, `cuda`,
    /// `ur`, or one of UR's adapters such as `ur_opencl`.
    pub fn load(backend: &str) -> Result<Self, Error> {
        Self::options().load(backend)
    }

    /// The options with which [`load`](Self::load) loads, to be changed.
    pub fn options() -> DriverOptions {
        DriverOptions::default()
    }

    /// How many root devices there are.
    pub fn device_count(&self) -> usize {
        self.devices.len()
    }

    /// The root device at `index`, in the driver's order.
    pub fn device(&self, index: usize) -> Result<Device, Error> {
        self.devices
            .get(index)
            .cloned()
            .ok_or(Error::NoSuchDevice { index, count: self.devices.len() })
    }

    /// Every root device.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// The release whose numbers the driver answers to, such as `2026.2`, or the header's path.
    pub fn spec(&self) -> String {
        self.connection.spec()
    }

    /// What a user should hear of, such as a header that does not match the library.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// An object that the caller made through this driver's library, to be asked its queries.
    /// `arguments` are those that the getter takes before the query's number: a context's handle,
    /// or a kernel's and a device's. [`object`](crate::object) lists them for each kind.
    ///
    /// # Safety
    ///
    /// The arguments are what that getter takes, and their objects outlive the result.
    ///
    /// # Panics
    ///
    /// If there are more than three.
    pub unsafe fn object<K: Kind>(&self, arguments: &[usize]) -> Object<K> {
        let mut target = Target::default();
        target.0[..arguments.len()].copy_from_slice(arguments);
        // SAFETY: the caller's promise is the one that this asks for.
        unsafe { Object::new(self.connection.clone(), target) }
    }

    /// `parts` are the backends whose devices are wanted, or none for all.
    fn start(
        connection: Connection,
        backend: &str,
        parts: &[String],
        notes: Vec<String>,
    ) -> Result<Self, Error> {
        let failed = |reason| Error::Load { backend: backend.into(), reason };
        let mut listed = connection.adapter.devices().map_err(|error| failed(error.to_string()))?;
        listed.retain(|device| parts.is_empty() || parts.contains(&device.backend));
        let (connection, mut counts) = (Arc::new(connection), HashMap::new());
        let devices = listed.into_iter().map(|listed| {
            let count = counts.entry(listed.backend.clone()).or_insert(0);
            *count += 1;
            Device::new(&connection, format!("{}::{}", listed.backend, *count - 1), &listed)
        });
        Ok(Self { devices: devices.collect(), connection, notes })
    }
}

impl DriverOptions {
    /// The UR loader, as `--ur-library` gives it.
    pub fn ur_library(self, path: impl Into<PathBuf>) -> Self {
        Self { ur_library: Some(path.into()), ..self }
    }

    /// A release such as `2025.2` or the path of a `ur_api.h`, as `--spec` gives it. With none,
    /// a UR library is recognised, and any other backend speaks the latest release.
    pub fn spec(self, spec: impl AsRef<Path>) -> Self {
        Self { spec: Some(spec.as_ref().into()), ..self }
    }

    /// See [`Driver::load`].
    pub fn load(&self, backend: &str) -> Result<Driver, Error> {
        let name = names::fold(backend);
        let found =
            BACKENDS.iter().find(|found| found.name == name || found.parts.contains(&&*name));
        let found = found.ok_or_else(|| {
            let known = BACKENDS.iter().flat_map(|known| [&[known.name], known.parts].concat());
            Error::UnknownBackend { name: backend.into(), known: Vec::from_iter(known).join(", ") }
        })?;
        let parts = Vec::from_iter((found.name != name).then(|| name.clone()));
        ur_conform_adapters::set_variable_for(&parts);
        let options = Options {
            ur_library: self.ur_library.clone(),
            table: self.table()?,
            parts,
            ..Options::default()
        };
        let loaded = (found.load)(&options)
            .map_err(|error| Error::Load { backend: name.clone(), reason: error.to_string() })?;
        let connection = Connection { adapter: loaded.adapter, table: loaded.table };
        Driver::start(connection, &name, &options.parts, loaded.notes)
    }

    /// A driver behind the caller's own implementation of the adapter trait.
    pub fn adopt(&self, adapter: impl Adapter + 'static) -> Result<Driver, Error> {
        let table = self.table()?.unwrap_or_else(|| Table::builtin(Release::LATEST));
        Driver::start(
            Connection { adapter: Box::new(adapter), table },
            "the adapter",
            &[],
            Vec::new(),
        )
    }

    fn table(&self) -> Result<Option<Arc<Table>>, Error> {
        let Some(given) = &self.spec else { return Ok(None) };
        let spec = match given.to_str() {
            Some(typed) => {
                Spec::parse(typed, Path::new("")).map_err(|error| Error::Spec(error.to_string()))?
            }
            None => Spec::Header(given.clone()),
        };
        spec.table().map(Some).map_err(|error| Error::Spec(error.to_string()))
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Driver");
        debug.field("spec", &self.spec()).field("devices", &self.devices).finish_non_exhaustive()
    }
}
