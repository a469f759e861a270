//! One CUDA device, and reads of what the driver knows of it.

use super::attributes::*;
use super::nvml::Monitor;
use super::sys::*;
use crate::shim::Memo;
use crate::shim::bindings::read_text;
use std::sync::OnceLock;
use ur_conform_expectations::{Release, ResultCode};

pub(super) struct CudaDevice {
    api: Cuda,
    pub id: DeviceId,
    pub release: Release,
    pub memo: Memo,
    monitor: OnceLock<Option<Monitor>>,
}

impl CudaDevice {
    pub(super) fn new(api: Cuda, id: DeviceId, release: Release) -> Self {
        Self { api, id, release, memo: Memo::default(), monitor: OnceLock::new() }
    }

    /// An attribute. None of those that the shim reads can be negative.
    pub(super) fn get(&self, attribute: Attribute) -> Result<u32, ResultCode> {
        let mut value = 0;
        // SAFETY: the pointer is to a local.
        unsafe { (self.api.cuDeviceGetAttribute)(&mut value, attribute.number, self.id) }.ok()?;
        u32::try_from(value).map_err(|_| ResultCode::INVALID_SIZE)
    }

    pub(super) fn size(&self, attribute: Attribute) -> Result<usize, ResultCode> {
        Ok(self.get(attribute)? as usize)
    }

    pub(super) fn has(&self, attribute: Attribute) -> Result<bool, ResultCode> {
        Ok(self.get(attribute)? != 0)
    }

    /// A feature whose attribute came with the CUDA version `since`. An older driver lacks both.
    pub(super) fn has_since(
        &self,
        since: (i32, i32),
        attribute: Attribute,
    ) -> Result<bool, ResultCode> {
        Ok(self.cuda_version()? >= since && self.has(attribute)?)
    }

    /// The compute capability.
    pub(super) fn capability(&self) -> Result<(u32, u32), ResultCode> {
        Ok((self.get(COMPUTE_CAPABILITY_MAJOR)?, self.get(COMPUTE_CAPABILITY_MINOR)?))
    }

    /// The newest version of CUDA that the driver supports.
    pub(super) fn cuda_version(&self) -> Result<(i32, i32), ResultCode> {
        let mut version = 0;
        // SAFETY: the pointer is to a local.
        unsafe { (self.api.cuDriverGetVersion)(&mut version) }.ok()?;
        Ok((version / 1000, version % 1000 / 10))
    }

    pub(super) fn name(&self) -> Result<String, ResultCode> {
        let get = self.api.cuDeviceGetName;
        // SAFETY: `read_text` lends `size` bytes.
        read_text(|text, size| unsafe { get(text, size.into(), self.id) }.ok())
    }

    pub(super) fn pci_address(&self) -> Result<String, ResultCode> {
        let get = self.api.cuDeviceGetPCIBusId;
        // SAFETY: `read_text` lends `size` bytes.
        read_text(|text, size| unsafe { get(text, size.into(), self.id) }.ok())
    }

    pub(super) fn uuid(&self) -> Result<[u8; 16], ResultCode> {
        let mut uuid = [0; 16];
        // SAFETY: a `CUuuid` is 16 bytes.
        unsafe { (self.api.cuDeviceGetUuid_v2)(&mut uuid, self.id) }.ok()?;
        Ok(uuid)
    }

    pub(super) fn total_memory(&self) -> Result<u64, ResultCode> {
        let mut bytes = 0;
        // SAFETY: the pointer is to a local.
        unsafe { (self.api.cuDeviceTotalMem_v2)(&mut bytes, self.id) }.ok()?;
        Ok(bytes as u64)
    }

    /// The device in NVML, which starts on first use. Without it, its queries are unsupported.
    pub(super) fn monitor(&self) -> Result<&Monitor, ResultCode> {
        let monitor = self.monitor.get_or_init(|| Monitor::open(self.uuid().ok()?));
        monitor.as_ref().ok_or(ResultCode::UNSUPPORTED_ENUMERATION)
    }
}
