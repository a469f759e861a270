//! An OpenCL driver in a function table, which conforms until a test changes it.

use crate::LoadError;
pub use crate::opencl::params::*;
pub use crate::opencl::sys::*;
use crate::shim::{Encode, Platform, QueryNumbers, ShimDevice};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::c_void;
use ur_conform_expectations::{Release, Table};

const PLATFORM: usize = 0x100;
const ROOT: usize = 0x200;

/// One call of `clGetDeviceInfo`, as the driver is about to carry it out.
pub struct InfoCall {
    pub device: usize,
    /// The buffer's size, unless it is null.
    pub room: Option<usize>,
    pub has_size_pointer: bool,
    pub status: Status,
    /// What goes through the size pointer.
    pub told: Option<usize>,
    /// What goes into the buffer, whether or not it fits.
    pub written: Vec<u8>,
}

/// Changes the calls of one parameter.
pub type Fault = fn(&mut InfoCall);

#[derive(Default)]
pub struct Driver {
    values: HashMap<u32, Vec<u8>>,
    fault: Option<(u32, Fault)>,
    /// What `clGetPlatformIDs` and `clGetDeviceIDs` return, if not success.
    pub listing: [Option<Status>; 2],
    /// How many sub-devices an affinity domain gives.
    pub tiles: u32,
}

thread_local! {
    static DRIVER: RefCell<Driver> = RefCell::default();
    /// The sub-devices that are not yet released.
    pub static LIVE: RefCell<Vec<usize>> = RefCell::default();
}

impl Driver {
    /// A GPU of OpenCL 3.0 with no extension, whose other parameters are all zero or empty.
    pub fn new() -> Self {
        let zeros = |param: &Param| (param.number, vec![0; param.shape.unit()]);
        (Self { values: PARAMS.iter().map(zeros).collect(), ..Self::default() })
            .with(CL_DEVICE_VERSION, "OpenCL 3.0 stand-in")
            .with(CL_DEVICE_NAME, "Stand-in")
            .with(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU)
            .with(CL_DEVICE_PLATFORM, PLATFORM)
    }

    pub fn with(mut self, param: Param, value: impl Encode) -> Self {
        self.values.insert(param.number, value.encoded());
        self
    }

    pub fn faulty(self, number: u32, fault: Fault) -> Self {
        Self { fault: Some((number, fault)), ..self }
    }

    /// Makes this the thread's driver, and opens it as the backend does.
    pub fn open(self, release: Release) -> Result<Vec<Platform>, LoadError> {
        DRIVER.set(self);
        let api = OpenCl {
            clGetPlatformIDs: platform_ids,
            clGetPlatformInfo: platform_info,
            clGetDeviceIDs: device_ids,
            clGetDeviceInfo: device_info,
            clCreateSubDevices: create_sub_devices,
            clReleaseDevice: release_device,
        };
        crate::opencl::open(api, &QueryNumbers::of(&Table::builtin(release)))
    }

    pub fn device(self) -> Box<dyn ShimDevice> {
        self.open(Release::LATEST).unwrap().remove(0).remove(0)
    }
}

/// Writes `items` and `count` through the pointers that are not null.
unsafe fn give<T: Copy, N>(items: &[T], to: *mut T, count: Option<N>, count_to: *mut N) {
    // SAFETY: the shim lends both, with guards or slack for what a fault adds.
    unsafe {
        if !to.is_null() {
            to.copy_from(items.as_ptr(), items.len());
        }
        if let (Some(count), Some(place)) = (count, count_to.as_mut()) {
            *place = count;
        }
    }
}

unsafe extern "C" fn platform_ids(_: u32, ids: *mut PlatformId, count: *mut u32) -> Status {
    // SAFETY: as `give` says.
    unsafe { give(&[PlatformId(PLATFORM)], ids, Some(1), count) };
    DRIVER.with_borrow(|driver| driver.listing[0]).unwrap_or(CL_SUCCESS)
}

unsafe extern "C" fn device_ids(
    _: PlatformId,
    _: u64,
    _: u32,
    ids: *mut DeviceId,
    count: *mut u32,
) -> Status {
    // SAFETY: as `give` says.
    unsafe { give(&[DeviceId(ROOT)], ids, Some(1), count) };
    DRIVER.with_borrow(|driver| driver.listing[1]).unwrap_or(CL_SUCCESS)
}

unsafe extern "C" fn platform_info(
    _: PlatformId,
    _: u32,
    _: usize,
    value: *mut c_void,
    size: *mut usize,
) -> Status {
    // SAFETY: as `give` says.
    unsafe { give(b"text\0", value.cast(), Some(5), size) };
    CL_SUCCESS
}

unsafe extern "C" fn device_info(
    DeviceId(device): DeviceId,
    number: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> Status {
    let (mut bytes, fault) =
        DRIVER.with_borrow(|driver| (driver.values.get(&number).cloned(), driver.fault));
    if number == CL_DEVICE_PARENT_DEVICE.number && device > ROOT {
        bytes = Some(ROOT.encoded());
    }
    let room = (!value.is_null()).then_some(size);
    let (status, written) = match bytes {
        _ if device == 0 => (CL_INVALID_DEVICE, Vec::new()),
        Some(bytes) if room.is_none_or(|room| room >= bytes.len()) => (CL_SUCCESS, bytes),
        _ => (CL_INVALID_VALUE, Vec::new()),
    };
    let told = (status == CL_SUCCESS).then_some(written.len());
    let mut call =
        InfoCall { device, room, has_size_pointer: !size_ret.is_null(), status, told, written };
    if let Some((_, fault)) = fault.filter(|(faulty, _)| *faulty == number) {
        fault(&mut call);
    }
    // SAFETY: as `give` says.
    unsafe { give(&call.written, value.cast(), call.told, size_ret) };
    call.status
}

unsafe extern "C" fn create_sub_devices(
    _: DeviceId,
    properties: *const usize,
    _: u32,
    ids: *mut DeviceId,
    count_ret: *mut u32,
) -> Status {
    // SAFETY: each list of properties has a scheme and a value.
    let [scheme, value] = unsafe { properties.cast::<[usize; 2]>().read() };
    let count = DRIVER.with_borrow(|driver| match scheme {
        CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN => driver.tiles,
        CL_DEVICE_PARTITION_BY_COUNTS => 2,
        _ => {
            let units = &driver.values[&CL_DEVICE_MAX_COMPUTE_UNITS.number];
            u32::from_ne_bytes(units[..].try_into().unwrap()) / value as u32
        }
    });
    if count == 0 {
        return CL_DEVICE_PARTITION_FAILED;
    }
    let parts: Vec<_> = (1..=count as usize).map(|index| DeviceId(ROOT + index)).collect();
    if !ids.is_null() {
        LIVE.with_borrow_mut(|live| live.extend(parts.iter().map(|part| part.0)));
    }
    // SAFETY: as `give` says.
    unsafe { give(&parts, ids, Some(count), count_ret) };
    CL_SUCCESS
}

unsafe extern "C" fn release_device(device: DeviceId) -> Status {
    LIVE.with_borrow_mut(|live| live.retain(|part| *part != device.0));
    CL_SUCCESS
}
