//! The `opencl` backend: a shim over the ICD loader, and so over every OpenCL driver installed.

mod answers;
mod contract;
mod device;
mod params;
mod partition;
#[cfg(any(test, feature = "stand-ins"))]
#[path = "tests/stand_in.rs"]
pub mod stand_in;
mod sys;
#[cfg(test)]
mod tests;

use crate::shim::{self, Platform, QueryNumbers, Reply, ShimDevice};
use crate::{Backend, CallError, DriverTest, Handle, LoadError, Missing, NativeGetter};
use device::{ClDevice, Origin, list};
use sys::*;
use ur_conform_expectations::native::Api;

pub(crate) const BACKEND: Backend = Backend {
    name: "opencl",
    parts: &[],
    load: |options| shim::load(&BACKEND, options, |numbers| open(OpenCl::load()?, numbers)),
    driver_tests: contract::TESTS,
};

fn open(api: OpenCl, numbers: &QueryNumbers) -> Result<Vec<Platform>, LoadError> {
    // SAFETY: `list` lends room for `count` handles.
    let platforms =
        list("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR, |count, ids, total| unsafe {
            (api.clGetPlatformIDs)(count, ids, total)
        })?;
    let mut found = Vec::new();
    for platform in platforms {
        let of_type = |kind| {
            list("clGetDeviceIDs", CL_DEVICE_NOT_FOUND, |count, ids, total| {
                // SAFETY: the loader listed the platform, and `list` lends room for `count` handles.
                match unsafe { (api.clGetDeviceIDs)(platform, kind, count, ids, total) } {
                    // Drivers from before OpenCL 1.2 do not know this type.
                    CL_INVALID_DEVICE_TYPE | CL_INVALID_VALUE if kind == CL_DEVICE_TYPE_CUSTOM => {
                        CL_DEVICE_NOT_FOUND
                    }
                    status => status,
                }
            })
        };
        let mut ids = of_type(CL_DEVICE_TYPE_ALL)?;
        // "All" may leave out custom devices.
        let mut custom = of_type(CL_DEVICE_TYPE_CUSTOM)?;
        custom.retain(|id| !ids.contains(id));
        ids.append(&mut custom);
        let device = |id| -> Box<dyn ShimDevice> {
            Box::new(ClDevice::new(api, id, Origin::Listed(platform), numbers.release))
        };
        found.push(ids.into_iter().map(device).collect::<Platform>());
    }
    found.retain(|devices| !devices.is_empty());
    if found.is_empty() {
        return Err(LoadError::Absent("no OpenCL driver lists a device".into()));
    }
    Ok(found)
}

/// See [`crate::adopt`]. The loader starts its drivers when platforms are listed, which this
/// never asks for.
pub(crate) unsafe fn adopt(
    device: Handle,
    numbers: &QueryNumbers,
) -> Result<Box<dyn ShimDevice>, LoadError> {
    Ok(Box::new(ClDevice::new(
        OpenCl::load()?,
        DeviceId(device.0),
        Origin::Adopted,
        numbers.release,
    )))
}

impl ShimDevice for ClDevice {
    fn answer(&self, query: &str) -> Reply {
        answers::answer(self, query)
    }

    fn partition(&self, compute_units: u32) -> Result<Vec<Box<dyn ShimDevice>>, CallError> {
        let parts = partition::split(self, compute_units)?;
        Ok(parts.into_iter().map(|part| Box::new(part) as _).collect())
    }

    fn native(&self) -> Option<(Api, Handle)> {
        Some((Api::OpenCl, Handle(self.id.0)))
    }

    fn getters(&self, test: &DriverTest, part: usize) -> Result<Vec<NativeGetter>, Missing> {
        contract::getter(self, test, part).map(Vec::from_iter)
    }
}
