//! Who is asked: one folder for each backend, behind the [`Adapter`] trait. All FFI to drivers
//! is here, and every driver is loaded at run time.
//!
//! This crate is a part of `ur-conform`, and promises no stable API of its own.
//!
//! ```no_run
//! use ur_conform_adapters::{BACKENDS, Options};
//!
//! let cpu = (BACKENDS[0].load)(&Options::default()).unwrap();
//! assert_eq!(cpu.adapter.devices().unwrap().len(), 1);
//! ```

pub mod guard;
pub mod libraries;
pub mod log;
pub mod shim;
pub mod ur;

mod adapter;
mod backend;
mod cpu;
mod cuda;
mod driver_test;
mod environment;
#[cfg_attr(feature = "stand-ins", allow(missing_docs, reason = "only tests reach into it"))]
mod level_zero;
mod missing;
#[cfg_attr(feature = "stand-ins", allow(missing_docs, reason = "only tests reach into it"))]
mod opencl;
mod tether;

pub use adapter::{Adapter, CallError, Handle, Listed, Target};
pub use backend::{BACKENDS, Backend, LoadError, Loaded, Options, adopt, driver_tests};
pub use cpu::free_host_memory;
pub use driver_test::{DriverTest, NativeGetter};
pub use environment::{cache_folder, has_level_zero_loader, set_variable};
pub use missing::{FailedCall, Missing};
pub use tether::Tether;
pub use ur::{build_command, loader_in, shared_loader};
pub use ur::{set_variable_for, variable_for};

#[doc(hidden)]
pub use ur_conform_expectations::identifiers;

#[cfg(feature = "stand-ins")]
#[doc(hidden)]
pub use {level_zero::stand_in as level_zero_stand_in, opencl::stand_in as opencl_stand_in};
