//! A conformance suite for oneAPI Unified Runtime (UR) and the drivers beneath it.
//! Most users want the `ur-conform` command; this library is for two other uses.
//!
//! **Running the suite from your own crate**, in a test target with `harness = false`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     ur_conform::Suite::new().test()
//! }
//! ```
//!
//! [`Suite::adapter`] adds a backend of your own, which implements [`adapter::Adapter`].
//! [`Suite::device_test`] adds a test of your own, which is written with [`vendor`].
//!
//! **Asking a device yourself**, with each query's type known at compile time. Unlike the suite,
//! this calls the driver in your own process. Start at [`Driver`]:
//!
//! ```
//! use ur_conform::{Driver, info};
//!
//! let device = Driver::load("cpu")?.device(0)?;
//! let bytes: u64 = device.get::<info::GlobalMemSize>()?;
//! # Ok::<(), ur_conform::Error>(())
//! ```

mod api;
mod cli;
mod device_tests;
mod error;
mod exit;
mod file;
mod fleet;
mod judge;
mod known_failures;
mod libtest;
mod model;
mod plan;
mod probe;
mod report;
mod run;
mod suite;
mod text;
mod virtual_gpu;
mod vocabulary;
mod worker;

pub use api::{Capabilities, Decode, Device, Driver, DriverOptions, Error, Info, Object, Platform};
pub use api::{info, object, values};
pub use device_tests::vendor;
pub use suite::Suite;

/// What it takes to put a driver of your own behind the suite.
pub mod adapter {
    pub use ur_conform_adapters::{Adapter, CallError, Handle, Listed, Target};
    pub use ur_conform_expectations::{Getter, ResultCode};
}
