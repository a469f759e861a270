//! The list of backends, and how one is loaded.

use crate::shim::{QueryNumbers, ShimDevice};
use crate::{Adapter, CallError, DriverTest, Handle, cpu, cuda, level_zero, opencl, ur};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use ur_conform_expectations::Table;
use ur_conform_expectations::native::Api;

/// One library that can be loaded, and so one worker process.
#[derive(Debug)]
pub struct Backend {
    /// As `--backend` takes it, folded: `level_zero`.
    pub name: &'static str,
    /// The backends in device ids that it gives, if they are other than its name.
    pub parts: &'static [&'static str],
    /// Loads and starts the driver.
    pub load: fn(&Options) -> Result<Loaded, LoadError>,
    /// Its tests of the native API itself.
    pub driver_tests: &'static [DriverTest],
}

/// Every backend. The first is the CPU.
pub const BACKENDS: &[Backend] =
    &[cpu::BACKEND, level_zero::BACKEND, opencl::BACKEND, cuda::BACKEND, ur::BACKEND];

/// Every test of the `driver` family, with the name of its backend.
pub fn driver_tests() -> impl Iterator<Item = (&'static str, &'static DriverTest)> {
    BACKENDS.iter().flat_map(|backend| backend.driver_tests.iter().map(|test| (backend.name, test)))
}

/// What the user said about loading.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The UR loader, if it is not the one that the system finds.
    pub ur_library: Option<PathBuf>,
    /// The table that `--spec` named. With none, UR is recognised and a shim takes the latest.
    pub table: Option<Arc<Table>>,
    /// The parts that the user named, such as `ur_level_zero_v2`. Empty for all of them.
    pub parts: Vec<String>,
    /// The vendor's own build of the suite's kernels.
    pub kernels: Option<PathBuf>,
    /// Nothing else is using the devices.
    pub exclusive: bool,
}

/// A started driver.
pub struct Loaded {
    /// The driver.
    pub adapter: Box<dyn Adapter>,
    /// The table whose numbers it answers to.
    pub table: Arc<Table>,
    /// What the user should hear of, such as a header that does not match the library.
    pub notes: Vec<String>,
}

/// Why a backend gives no devices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum LoadError {
    /// The library is not installed, or finds no hardware. No fault, unless the backend was named.
    #[error("{0}")]
    Absent(String),
    /// No table fits the library: its release is unknown, or `--spec` cannot be used with it.
    #[error("{0}")]
    UnknownRelease(String),
    /// The driver is there, and a call failed that should not.
    #[error(transparent)]
    Failed(#[from] CallError),
}

/// A shim for a device that another library has opened, to serve as a second opinion.
///
/// # Safety
///
/// `device` is a live device handle of `api` in this process, and outlives the shim.
pub unsafe fn adopt(
    api: Api,
    device: Handle,
    numbers: &QueryNumbers,
) -> Result<Box<dyn ShimDevice>, LoadError> {
    // SAFETY: the caller's promise is the one that each of these asks for.
    unsafe {
        match api {
            Api::LevelZero => level_zero::adopt(device, numbers),
            Api::OpenCl => opencl::adopt(device, numbers),
            Api::Cuda => cuda::adopt(device, numbers),
            Api::Host => Ok(cpu::host()),
        }
    }
}
