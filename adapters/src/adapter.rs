//! The trait that every backend implements: the C contract of an info query.

use crate::{DriverTest, Missing, NativeGetter};
use serde::{Deserialize, Serialize};
use std::ffi::c_void;
use ur_conform_expectations::native::Api;
use ur_conform_expectations::{Getter, ResultCode};

/// An opaque handle, as C passes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Handle(pub usize);

impl Handle {
    /// The null handle.
    pub const NULL: Self = Self(0);
}

/// The arguments that a getter takes before the query's number, in C's order, then zeros:
/// `[device, 0, 0]`, `[kernel, device, 0]`, `[context, start, size]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target(pub [usize; 3]);

impl From<Handle> for Target {
    fn from(handle: Handle) -> Self {
        Self([handle.0, 0, 0])
    }
}

/// A root device, as discovery found it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// The start of its id: `cpu`, `ur_level_zero_v2`.
    pub backend: String,
    /// The platform that listed it.
    pub platform: Handle,
    /// The device.
    pub device: Handle,
}

impl Listed {
    /// A device of `backend`, which is the start of its id.
    pub fn new(backend: impl Into<String>, platform: Handle, device: Handle) -> Self {
        Self { backend: backend.into(), platform, device }
    }
}

/// A call that failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{call} returned {got}")]
pub struct CallError {
    /// The function: `urDeviceGet`, `zeInit`.
    pub call: String,
    /// What it returned, as a name or a decimal number.
    pub got: String,
}

impl CallError {
    /// `call` returned `got`.
    pub fn new(call: impl Into<String>, got: impl ToString) -> Self {
        Self { call: call.into(), got: got.to_string() }
    }
}

/// A loaded driver. Dropping it shuts the driver down.
///
/// [`get_info`](Self::get_info) is UR's C signature as it stands, since a safer one would hide
/// the faults that the suite looks for.
pub trait Adapter: Send + Sync {
    /// The root devices, in the driver's order. It asks no device query, so that a fault in
    /// one costs that query alone.
    fn devices(&self) -> Result<Vec<Listed>, CallError>;

    /// Calls `getter` on `target`. The suite passes null handles, unknown queries and null or
    /// short buffers on purpose, and expects UR's error codes for them.
    ///
    /// # Safety
    ///
    /// Each handle in `target` is null or a live one of this adapter's. `value` is null or
    /// valid for writes of `size` bytes, and `size_ret` is null or valid for a write.
    unsafe fn get_info(
        &self,
        getter: Getter,
        target: Target,
        query: u32,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> ResultCode;

    /// The getters that it answers. The queries of any other are no tests.
    fn getters(&self) -> &[Getter] {
        &[Getter::Device]
    }

    /// Splits a root device of `compute_units` units into a few sub-devices: its tiles, else
    /// two equal halves. None where the device cannot be split. They live as long as the adapter.
    fn partition(&self, _device: Handle, _compute_units: u32) -> Result<Vec<Handle>, CallError> {
        Ok(Vec::new())
    }

    /// The API beneath `device`, and the handle that the device has there. None where the
    /// driver says that it has no such handle, or no shim takes it.
    #[doc(hidden)]
    fn native(&self, _device: Handle) -> Result<Option<(Api, Handle)>, CallError> {
        Ok(None)
    }

    /// The calls that failed while the driver was starting, and did not stop it.
    #[doc(hidden)]
    fn start_failures(&self) -> Vec<CallError> {
        Vec::new()
    }

    /// Shuts the driver down ahead of the drop, and gives the calls that failed.
    #[doc(hidden)]
    fn shut_down(&mut self) -> Vec<CallError> {
        Vec::new()
    }

    /// The native getters that one part of `test` calls on `device`.
    #[doc(hidden)]
    fn native_getters(
        &self,
        _device: Handle,
        test: &DriverTest,
        _part: usize,
    ) -> Result<Vec<NativeGetter>, Missing> {
        Err(Missing::Unsupported(format!("the backend has no test {}", test.name)))
    }

    /// The handle that its platforms give as their adapter, if it has no fixtures to tell that.
    #[doc(hidden)]
    fn handle(&self) -> Option<Handle> {
        None
    }

    /// The objects of `device`, none of which is made yet. Only a UR library has any.
    #[doc(hidden)]
    fn fixtures(&self, _device: Handle) -> Option<crate::ur::Fixtures<'_>> {
        None
    }
}
