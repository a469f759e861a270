//! Raw bindings to the Level Zero calls that describe a device, core and Sysman, as of API 1.17,
//! and the types that the virtual GPU needs to implement the others.
//!
//! The loader is opened at run time, and names are those of `ze_api.h` and `zes_api.h`. Enums and
//! flags are integer newtypes, since a faulty driver may return any number. Each type also
//! [describes itself](CType), which is how the tests hold it against the headers.
//!
//! ```no_run
//! use level_zero_sys::{Api, ze_result_t};
//!
//! let api = Api::load()?;
//! // SAFETY: 0 asks for every kind of driver.
//! assert_eq!(unsafe { (api.zeInit)(0) }, ze_result_t::SUCCESS);
//! # Ok::<(), ur_conform_bindings::Error>(())
//! ```

#![allow(non_camel_case_types, non_snake_case, reason = "names are the headers'")]

#[macro_use]
mod macros;

#[cfg(not(types_only))]
mod api;
mod describe;
pub mod extension;
mod primitives;
mod ze;
mod ze_ext;
mod ze_objects;
mod zes;

#[cfg(not(types_only))]
pub use api::{Api, LOADER, zeIntelGetDriverVersionString};
pub use describe::{CType, Constant, Field, Item, Kind, Properties, items};
pub use primitives::*;
pub use ze::*;
pub use ze_ext::*;
pub use ze_objects::*;
pub use zes::*;
