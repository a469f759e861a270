//! What is read from a driver as a whole. Its devices share it.

use super::live::{LONGEST, Live};
use super::sysman::Start;
use crate::shim::Dialect;
use level_zero_sys::*;
use std::ptr::null_mut;
use std::sync::OnceLock;
use ur_conform_expectations::ResultCode;

/// The answer of a call that is made once, when a query first needs it.
pub struct Once<T>(OnceLock<Result<T, ze_result_t>>);

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Once<T> {
    pub fn read(&self, call: impl FnOnce() -> Result<T, ze_result_t>) -> Result<&T, ResultCode> {
        self.0.get_or_init(call).as_ref().map_err(|code| translate(*code))
    }

    /// The same for a call that the driver may lack.
    fn read_if_there(
        &self,
        call: impl FnOnce() -> Result<T, ze_result_t>,
    ) -> Result<Option<&T>, ResultCode> {
        match self.0.get_or_init(call) {
            Err(code) if REFUSALS.contains(&code.0) => Ok(None),
            read => read.as_ref().map(Some).map_err(|code| translate(*code)),
        }
    }
}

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

pub struct Driver {
    pub api: &'static Api,
    pub handle: Live<ze_driver_handle_t>,
    pub sysman: Start,
    pub dialect: Dialect,
    /// The user has told UR to allocate past the driver's limit, up to all of the memory.
    pub relaxed_limits: bool,
    api_version: Once<ze_api_version_t>,
    properties: Once<ze_driver_properties_t>,
    ipc: Once<ze_driver_ipc_properties_t>,
    extensions: Once<Vec<String>>,
    version_text: Once<String>,
}

impl Driver {
    pub fn new(
        api: &'static Api,
        handle: Live<ze_driver_handle_t>,
        sysman: Start,
        dialect: &Dialect,
    ) -> Self {
        let relaxed = std::env::var("UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS");
        let (api_version, properties, ipc, extensions, version_text) = Default::default();
        Self {
            api,
            handle,
            sysman,
            dialect: dialect.clone(),
            relaxed_limits: relaxed.is_ok_and(|value| value.trim() != "0"),
            api_version,
            properties,
            ipc,
            extensions,
            version_text,
        }
    }

    pub fn api_version(&self) -> Result<ze_api_version_t, ResultCode> {
        self.api_version.read(|| self.handle.get(self.api.zeDriverGetApiVersion)).copied()
    }

    pub fn properties(&self) -> Result<&ze_driver_properties_t, ResultCode> {
        self.properties.read(|| self.handle.get(self.api.zeDriverGetProperties))
    }

    pub fn ipc(&self) -> Result<ze_ipc_property_flags_t, ResultCode> {
        let ipc = self.ipc.read_if_there(|| self.handle.get(self.api.zeDriverGetIpcProperties))?;
        Ok(ipc.map_or(ze_ipc_property_flags_t(0), |ipc| ipc.flags))
    }

    pub fn extensions(&self) -> Result<&Vec<String>, ResultCode> {
        self.extensions.read(|| {
            let all = self.handle.list(self.api.zeDriverGetExtensionProperties)?;
            Ok(all.iter().map(|extension| extension.name.text().into()).collect())
        })
    }

    pub fn has(&self, extension: &str) -> Result<bool, ResultCode> {
        Ok(self.extensions()?.iter().any(|name| name == extension))
    }

    /// What `call` gives, if the driver lists `extension`.
    pub fn extended<'a, T>(
        &self,
        extension: &str,
        once: &'a Once<T>,
        call: impl FnOnce() -> Result<T, ze_result_t>,
    ) -> Result<Option<&'a T>, ResultCode> {
        if self.has(extension)? { once.read_if_there(call) } else { Ok(None) }
    }

    /// The version as Intel's recent drivers spell it: `1.6.33276+16`.
    pub fn version_text(&self) -> Result<Option<&String>, ResultCode> {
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
            // SAFETY: a size of 0 asks for the size alone.
            unsafe { call(driver, null_mut(), &mut size) }.ok()?;
            if size >= text.0.len() {
                return Err(ze_result_t::ERROR_UNSUPPORTED_SIZE);
            }
            // SAFETY: the buffer is longer than `size`.
            unsafe { call(driver, text.0.as_mut_ptr().cast(), &mut size) }.ok()?;
            Ok(text.text().into())
        };
        self.extended(extension::DRIVER_VERSION_STRING, &self.version_text, read)
    }
}
