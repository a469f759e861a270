//! One OpenCL device, and careful reads of its parameters.

use super::params::*;
use super::sys::*;
use crate::CallError;
use crate::shim::bindings::text;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;
use ur_conform_expectations::driver::opencl;
use ur_conform_expectations::{Release, ResultCode};

/// The largest answer that is read. The longest real ones, lists of extensions, have a few KiB.
pub(super) const MAX_SIZE: usize = 1 << 20;
/// The most platforms, devices or sub-devices that one call may list.
const MAX_HANDLES: u32 = 1 << 16;
/// Spare bytes after each buffer, so that a driver's overrun is left to the `driver` family to
/// report, and corrupts nothing here.
const SLACK: usize = 1024;

/// Where a device's handle came from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Origin {
    /// This platform listed it.
    Listed(PlatformId),
    /// The shim split it from this device, and must release it.
    Split(DeviceId),
    /// Another library in this process owns it.
    Adopted,
}

pub(super) struct ClDevice {
    pub api: OpenCl,
    pub id: DeviceId,
    pub origin: Origin,
    pub release: Release,
    // Read on first use, since listing devices must ask them nothing.
    version: OnceLock<Result<(u32, u32), ResultCode>>,
    extensions: OnceLock<Result<String, ResultCode>>,
}

impl ClDevice {
    pub(super) fn new(api: OpenCl, id: DeviceId, origin: Origin, release: Release) -> Self {
        Self { api, id, origin, release, version: OnceLock::new(), extensions: OnceLock::new() }
    }

    /// The bytes of a parameter. A size that its type cannot have is `INVALID_SIZE`.
    pub(super) fn bytes(&self, param: Param) -> Result<Vec<u8>, ResultCode> {
        // SAFETY: the device is live, and `read` lends `size` bytes.
        let bytes = read(|size, value, size_ret| unsafe {
            (self.api.clGetDeviceInfo)(self.id, param.number, size, value, size_ret)
        })?;
        // Text of no bytes lacks only its NUL, which the `driver` family reports.
        let sound = param.shape == Shape::Text || param.shape.allows(bytes.len());
        if sound { Ok(bytes) } else { Err(ResultCode::INVALID_SIZE) }
    }

    fn exactly<const N: usize>(&self, param: Param) -> Result<[u8; N], ResultCode> {
        self.bytes(param)?.try_into().map_err(|_| ResultCode::INVALID_SIZE)
    }

    pub(super) fn uint(&self, param: Param) -> Result<u32, ResultCode> {
        self.exactly(param).map(u32::from_ne_bytes)
    }

    pub(super) fn ulong(&self, param: Param) -> Result<u64, ResultCode> {
        self.exactly(param).map(u64::from_ne_bytes)
    }

    pub(super) fn size(&self, param: Param) -> Result<usize, ResultCode> {
        self.exactly(param).map(usize::from_ne_bytes)
    }

    pub(super) fn sizes(&self, param: Param) -> Result<Vec<usize>, ResultCode> {
        Ok(self.bytes(param)?.as_chunks().0.iter().copied().map(usize::from_ne_bytes).collect())
    }

    pub(super) fn text(&self, param: Param) -> Result<String, ResultCode> {
        Ok(text(&self.bytes(param)?))
    }

    /// A string of the device's platform.
    pub(super) fn platform_text(&self, name: u32) -> Result<String, ResultCode> {
        let platform = match self.origin {
            Origin::Listed(platform) => platform,
            _ => PlatformId(self.size(CL_DEVICE_PLATFORM)?),
        };
        // SAFETY: the driver gave the platform, and `read` lends `size` bytes.
        let bytes = read(|size, value, size_ret| unsafe {
            (self.api.clGetPlatformInfo)(platform, name, size, value, size_ret)
        })?;
        Ok(text(&bytes))
    }

    /// The major and minor version of OpenCL. One in no known form is `INVALID_VALUE`.
    pub(super) fn version(&self) -> Result<(u32, u32), ResultCode> {
        *self.version.get_or_init(|| {
            opencl::version(&self.text(CL_DEVICE_VERSION)?).ok_or(ResultCode::INVALID_VALUE)
        })
    }

    pub(super) fn has(&self, extension: &str) -> Result<bool, ResultCode> {
        match self.extensions.get_or_init(|| self.text(CL_DEVICE_EXTENSIONS)) {
            Ok(all) => Ok(all.split_ascii_whitespace().any(|name| name == extension)),
            Err(code) => Err(*code),
        }
    }

    /// Whether its version or extensions oblige it to answer `param`.
    pub(super) fn offers(&self, param: Param) -> Result<bool, ResultCode> {
        Ok(match param.needs {
            Needs::Version(1, 0) => true,
            Needs::Version(major, minor) => self.version()? >= (major, minor),
            Needs::Extension(name) => self.has(name)?,
            Needs::Either(major, minor, name) => {
                self.version()? >= (major, minor) || self.has(name)?
            }
        })
    }

    /// Whether it has a reason to refuse a parameter that it `offers`: its version has deprecated
    /// the parameter, or the extension defines it for GPUs alone.
    pub(super) fn may_refuse(&self, param: Param) -> bool {
        let since = |first| self.version().is_ok_and(|version| version >= first);
        match param {
            CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => since((1, 2)),
            CL_DEVICE_HOST_UNIFIED_MEMORY => since((2, 0)),
            CL_DEVICE_OPENCL_C_VERSION => since((3, 0)),
            _ => param.needs == CL_DEVICE_ID_INTEL.needs && self.is_gpu() == Ok(false),
        }
    }

    /// Whether its LUID and node mask mean anything.
    pub(super) fn has_luid(&self) -> Result<bool, ResultCode> {
        Ok(self.offers(CL_DEVICE_LUID_VALID_KHR)? && self.uint(CL_DEVICE_LUID_VALID_KHR)? != 0)
    }

    pub(super) fn is_gpu(&self) -> Result<bool, ResultCode> {
        Ok(self.ulong(CL_DEVICE_TYPE)? & CL_DEVICE_TYPE_GPU != 0)
    }
}

impl Drop for ClDevice {
    fn drop(&mut self) {
        if let Origin::Split(_) = self.origin {
            // SAFETY: this is the one reference that `clCreateSubDevices` gave.
            let _ = unsafe { (self.api.clReleaseDevice)(self.id) };
        }
    }
}

/// Asks `call` for a size, and then for that many bytes.
fn read(call: impl Fn(usize, *mut c_void, *mut usize) -> Status) -> Result<Vec<u8>, ResultCode> {
    let mut size = 0;
    call(0, null_mut(), &mut size).ok()?;
    if size > MAX_SIZE {
        return Err(ResultCode::INVALID_SIZE);
    }
    // Words, so that the buffer is aligned for any parameter's type.
    let mut words = vec![0_u64; (size + SLACK) / 8];
    if size > 0 {
        call(size, words.as_mut_ptr().cast(), &mut 0).ok()?;
    }
    Ok(words.iter().flat_map(|word| word.to_ne_bytes()).take(size).collect())
}

/// Asks `call` for a count, and then for that many handles. The status `none` means no handles.
pub(super) fn list<T: Copy + Default>(
    name: &str,
    none: Status,
    call: impl Fn(u32, *mut T, *mut u32) -> Status,
) -> Result<Vec<T>, CallError> {
    let failed = |status| CallError::new(name, status);
    let mut count = 0;
    match call(0, null_mut(), &mut count) {
        status if status == none => return Ok(Vec::new()),
        status => status.ok().map_err(failed)?,
    }
    if count > MAX_HANDLES {
        return Err(CallError::new(name, format!("a count of {count}")));
    }
    let mut handles = vec![T::default(); count as usize + SLACK / size_of::<T>()];
    let mut given = count;
    if count > 0 {
        call(count, handles.as_mut_ptr(), &mut given).ok().map_err(failed)?;
    }
    handles.truncate(given.min(count) as usize);
    Ok(handles)
}
