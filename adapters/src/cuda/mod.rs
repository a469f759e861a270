//! The `cuda` backend: a shim over NVIDIA's driver API, and NVML where it is installed.

mod answers;
mod attributes;
mod device;
mod nvml;
mod nvml_sys;
mod sys;
#[cfg(test)]
mod tests;

use crate::shim::{self, Platform, QueryNumbers, Reply, ShimDevice};
use crate::{Backend, CallError, Handle, LoadError};
use device::CudaDevice;
use sys::*;
use ur_conform_expectations::native::Api;

/// More devices than this is a count that the driver never wrote.
const MAX_DEVICES: i32 = 1 << 16;

pub(crate) const BACKEND: Backend = Backend {
    name: "cuda",
    parts: &[],
    load: |options| shim::load(&BACKEND, options, open),
    driver_tests: &[],
};

fn open(numbers: &QueryNumbers) -> Result<Vec<Platform>, LoadError> {
    let api = Cuda::load()?;
    // SAFETY: the flags must be 0.
    match unsafe { (api.cuInit)(0) } {
        CUDA_SUCCESS => {}
        // The toolkit installs a stub to link against, on machines with no driver too.
        status @ (CUDA_ERROR_NO_DEVICE | CUDA_ERROR_STUB_LIBRARY) => {
            return Err(LoadError::Absent(CallError::new("cuInit", status).to_string()));
        }
        status => return Err(CallError::new("cuInit", status).into()),
    }
    let mut count = 0;
    // SAFETY: the pointer is to a local.
    let status = unsafe { (api.cuDeviceGetCount)(&mut count) };
    status.ok().map_err(|status| CallError::new("cuDeviceGetCount", status))?;
    match count {
        0 => return Err(LoadError::Absent("the CUDA driver lists no device".into())),
        1..=MAX_DEVICES => {}
        _ => return Err(CallError::new("cuDeviceGetCount", format!("a count of {count}")).into()),
    }
    let mut devices = Platform::new();
    for ordinal in 0..count {
        let mut id = DeviceId::default();
        // SAFETY: the pointer is to a local.
        let status = unsafe { (api.cuDeviceGet)(&mut id, ordinal) };
        status.ok().map_err(|status| CallError::new("cuDeviceGet", status))?;
        devices.push(Box::new(CudaDevice::new(api, id, numbers.release)));
    }
    Ok(vec![devices])
}

/// See [`crate::adopt`]. The handle is a `CUdevice`, so 0 is the first device. Whoever opened it
/// has called `cuInit`.
pub(crate) unsafe fn adopt(
    device: Handle,
    numbers: &QueryNumbers,
) -> Result<Box<dyn ShimDevice>, LoadError> {
    let id = i32::try_from(device.0)
        .map_err(|_| CallError::new("urDeviceGetNativeHandle", "a handle that is no CUdevice"))?;
    Ok(Box::new(CudaDevice::new(Cuda::load()?, DeviceId(id), numbers.release)))
}

impl ShimDevice for CudaDevice {
    fn answer(&self, query: &str) -> Reply {
        self.memo.reply(query, || answers::answer(self, query))
    }

    fn native(&self) -> Option<(Api, Handle)> {
        Some((Api::Cuda, Handle(usize::try_from(self.id.0).ok()?)))
    }
}
