//! What is read from a driver as a whole.

use super::live::{LONGEST, Live};
use super::sysman::Start;
use crate::shim::QueryNumbers;
use level_zero_sys::*;
use std::ptr::null_mut;
use ur_conform_bindings::{Event, announce};
use ur_conform_expectations::ResultCode;

/// The codes which say that there is no such thing, or not for this user. The loader gives
/// `UNINITIALIZED` for a function that a driver leaves out.
pub const REFUSALS: &[u32] = &[
    ze_result_t::ERROR_UNSUPPORTED_FEATURE.0,
    ze_result_t::ERROR_UNSUPPORTED_ENUMERATION.0,
    ze_result_t::ERROR_UNINITIALIZED.0,
    ze_result_t::ERROR_INSUFFICIENT_PERMISSIONS.0,
    ze_result_t::ERROR_NOT_AVAILABLE.0,
    ze_result_t::ERROR_DEPENDENCY_UNAVAILABLE.0,
];

/// The code with which a query fails when the call beneath it did. The caller's arguments were
/// right, so no code that blames them is passed on.
pub fn translate(code: ze_result_t) -> ResultCode {
    match code {
        ze_result_t::ERROR_DEVICE_LOST => ResultCode::DEVICE_LOST,
        ze_result_t::ERROR_DEVICE_REQUIRES_RESET => ResultCode::DEVICE_REQUIRES_RESET,
        ze_result_t::ERROR_DEVICE_IN_LOW_POWER_STATE => ResultCode::DEVICE_IN_LOW_POWER_STATE,
        ze_result_t::ERROR_OUT_OF_HOST_MEMORY => ResultCode::OUT_OF_HOST_MEMORY,
        ze_result_t::ERROR_OUT_OF_DEVICE_MEMORY => ResultCode::OUT_OF_DEVICE_MEMORY,
        ze_result_t::ERROR_UNINITIALIZED => ResultCode::UNINITIALIZED,
        ze_result_t::ERROR_UNSUPPORTED_FEATURE => ResultCode::UNSUPPORTED_FEATURE,
        _ => ResultCode::UNKNOWN,
    }
}

/// What `read` gave, or nothing if the driver refused it.
fn if_there<T>(read: Result<T, ze_result_t>) -> Result<Option<T>, ResultCode> {
    match read {
        Err(code) if REFUSALS.contains(&code.0) => Ok(None),
        read => read.map(Some).map_err(translate),
    }
}

#[derive(Clone)]
pub struct Driver {
    pub api: &'static Api,
    pub handle: Live<ze_driver_handle_t>,
    pub sysman: Start,
    pub numbers: QueryNumbers,
}

impl Driver {
    pub fn api_version(&self) -> Result<ze_api_version_t, ResultCode> {
        self.handle.get(self.api.zeDriverGetApiVersion).map_err(translate)
    }

    pub fn properties(&self) -> Result<ze_driver_properties_t, ResultCode> {
        self.handle.get(self.api.zeDriverGetProperties).map_err(translate)
    }

    pub fn ipc(&self) -> Result<ze_ipc_property_flags_t, ResultCode> {
        let ipc = if_there(self.handle.get(self.api.zeDriverGetIpcProperties))?;
        Ok(ipc.map_or(ze_ipc_property_flags_t(0), |ipc| ipc.flags))
    }

    pub fn extensions(&self) -> Result<Vec<String>, ResultCode> {
        let all = self.handle.list(self.api.zeDriverGetExtensionProperties).map_err(translate)?;
        Ok(all.iter().map(|extension| extension.name.text().into()).collect())
    }

    pub fn has(&self, extension: &str) -> Result<bool, ResultCode> {
        Ok(self.extensions()?.iter().any(|name| name == extension))
    }

    /// What `call` gives, if the driver lists `extension`.
    pub fn extended<T>(
        &self,
        extension: &str,
        call: impl FnOnce() -> Result<T, ze_result_t>,
    ) -> Result<Option<T>, ResultCode> {
        if self.has(extension)? { if_there(call()) } else { Ok(None) }
    }

    /// The version as Intel's recent drivers spell it: `1.6.33276+16`.
    pub fn version_text(&self) -> Result<Option<String>, ResultCode> {
        let read = || {
            let (driver, name) = (self.handle.raw(), c"zeIntelGetDriverVersionString");
            let mut address = null_mut();
            // SAFETY: the handle is live, and the name ends in a NUL.
            unsafe {
                (self.api.zeDriverGetExtensionFunctionAddress)(driver, name.as_ptr(), &mut address)
            }
            .ok()?;
            // SAFETY: the address is null, or that of the function of this name.
            let call: Option<zeIntelGetDriverVersionString> =
                unsafe { std::mem::transmute(address) };
            let call = call.ok_or(ze_result_t::ERROR_UNSUPPORTED_FEATURE)?;
            let (mut text, mut size) = (Text([0; LONGEST as usize]), 0);
            let name = "zeIntelGetDriverVersionString";
            let ask = |out: *mut u8, size: &mut usize| {
                announce(Event::Call(name, &[driver.0 as u64, out as u64, *size as u64]));
                // SAFETY: a size of 0 asks for the size alone, and any other is under `out`'s.
                let result = unsafe { call(driver, out.cast(), size) };
                announce(Event::Return(name, result.0));
                result.ok()
            };
            ask(null_mut(), &mut size)?;
            if size >= text.0.len() {
                return Err(ze_result_t::ERROR_UNSUPPORTED_SIZE);
            }
            ask(text.0.as_mut_ptr(), &mut size)?;
            Ok(text.text().into())
        };
        self.extended(extension::DRIVER_VERSION_STRING, read)
    }
}
