//! The tests of the `driver` family, and the native getters that they call.

use ur_conform_expectations::ResultCode;
use ur_conform_expectations::driver::{Contract, Output};

/// A test of a native API's own getter.
#[derive(Clone, Copy, Debug)]
pub struct DriverTest {
    /// The test's name, in lower case, and like no rule's.
    pub name: &'static str,
    /// What the getter is held to.
    pub contract: Contract,
    /// The names of its parts. Each is a task, so that a crash in one costs no other.
    pub parts: fn() -> Vec<&'static str>,
    /// The name of a status that the getter returned.
    pub status: fn(ResultCode) -> String,
}

type Function = dyn Fn(usize, *mut u8, *mut usize) -> u32;

/// A native call that is bound to its object, in the form of UR's getters.
pub struct NativeGetter {
    /// What it writes.
    pub output: Output,
    /// The statuses by which the device may say that it has no such thing.
    pub refusals: &'static [u32],
    pub(crate) function: Box<Function>,
}

impl NativeGetter {
    /// Makes the call, and gives the API's own status. Sizes are in bytes, even where the API
    /// counts elements.
    ///
    /// # Safety
    ///
    /// The adapter is still there. `value` is null, or valid for writes of `size` bytes whose
    /// `stype` and `pNext` members are set. `size_ret` is null or valid for a write.
    pub unsafe fn call(&self, size: usize, value: *mut u8, size_ret: *mut usize) -> ResultCode {
        ResultCode((self.function)(size, value, size_ret))
    }
}
