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
pub mod shim;

mod adapter;
mod backend;
mod cpu;
mod cuda;
mod level_zero;
mod opencl;
mod ur;
mod workshop;

pub use adapter::{Adapter, CallError, Handle, Listed, Target};
pub use backend::{BACKENDS, Backend, LoadError, Loaded, Options, adopt};
pub use ur::shared_loader;
pub use ur::{set_variable_for, variable_for};
pub use workshop::{Experiment, Known, Missing, Outcome, Subject, Workshop};
