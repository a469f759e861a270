//! A Level Zero driver that executes on the CPU. It is as unhelpful as the specification allows,
//! and reports what its caller does wrong.
//!
//! The crate is compiled twice. With `--cfg shared_library` it is the driver, which the Level Zero
//! loader opens. Otherwise it holds that library as bytes, and offers the means to `install` and
//! to control it.

#![deny(unsafe_code)]

#[cfg(any(test, shared_library))]
mod driver;
mod finding;
#[cfg(not(shared_library))]
#[allow(unsafe_code, reason = "it calls the shared library")]
mod library;
mod profile;
mod settings;

pub use finding::{Check, Finding, Rule};
#[cfg(not(shared_library))]
pub use library::{Control, install};
pub use profile::{PROFILES, Profile};
pub use settings::{Schedule, Settings, variable};
