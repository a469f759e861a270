//! The [`Adapter`] over a started UR loader.

use super::discovery::{self, Root};
use super::fixtures::Fixtures;
use super::getters::Function;
use super::session::Session;
use crate::log::{Call, OUT};
use crate::{Adapter, CallError, Handle, Listed, LoadError, Missing, Target, call};
use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};
use ur_conform_expectations::native::Api;
use ur_conform_expectations::{Getter, Got, ResultCode, Table};

/// A loader with all its adapters and their devices.
pub(super) struct Runtime {
    pub session: Session,
    pub roots: Vec<Root>,
    adapters: Vec<Handle>,
    /// Each sub-device that was handed out, with its root.
    sub_devices: Mutex<Vec<(Handle, Handle)>>,
    getters: Vec<Getter>,
    /// The pool queries that have a getter of their own.
    pool_exp: Vec<u32>,
}

impl Runtime {
    /// Lists the devices of `session`, which will be asked the queries of `tested`. An adapter
    /// that fails to list its own is named in `notes`, and does not keep the others from being tested.
    pub fn discover(
        session: Session,
        tested: &Table,
        notes: &mut Vec<String>,
    ) -> Result<Self, LoadError> {
        let pool_exp = tested
            .queries
            .iter()
            .filter(|query| query.getter == Getter::UsmPool && query.name.ends_with("_EXP"));
        let mut runtime = Self {
            adapters: discovery::adapters(&session)?,
            roots: Vec::new(),
            sub_devices: Mutex::default(),
            getters: session.getters().collect(),
            pool_exp: pool_exp.map(|query| query.number).collect(),
            session,
        };
        if runtime.adapters.is_empty() {
            return Err(LoadError::Absent("the UR loader finds no adapter".into()));
        }
        let (mut failures, mut faults) = (Vec::new(), Vec::new());
        for &adapter in &runtime.adapters {
            match discovery::roots(&runtime.session, &[adapter], &mut failures) {
                Ok(roots) => runtime.roots.extend(roots),
                Err(fault) if !matches!(fault.got, Got::NOT_EXPORTED | Got::UNKNOWN_SIGNATURE) => {
                    let name = discovery::adapter_name(&runtime.session, adapter);
                    notes.push(format!("{name} lists no device, since {fault}"));
                    faults.push(fault);
                }
                Err(fault) => return Err(fault.into()),
            }
        }
        if runtime.roots.is_empty() && !faults.is_empty() {
            return Err(faults.remove(0).into());
        }
        failures.append(&mut faults);
        runtime.session.failures.append(&mut failures);
        Ok(runtime)
    }

    /// The root device that `device` is, or is a part of.
    pub fn root(&self, device: Handle) -> Option<&Root> {
        let parent = self.sub_devices().iter().find(|(sub, _)| *sub == device).map(|pair| pair.1);
        self.roots.iter().find(|root| root.listed.device == parent.unwrap_or(device))
    }

    /// Whether `root` is the device of UR's own Native CPU adapter. Another adapter with that
    /// backend may emulate some other processor.
    fn is_host(&self, root: &Root) -> Result<bool, CallError> {
        let Some(query) = self.session.table.find("PLATFORM_INFO_NAME") else { return Ok(false) };
        match self.session.read(root.listed.platform.into(), query) {
            Ok(name) => Ok(name.starts_with(b"SYCL_NATIVE_CPU")),
            Err(fault) => self.session.blame(fault).map_or(Ok(false), |error| Err(error.into())),
        }
    }

    fn sub_devices(&self) -> MutexGuard<'_, Vec<(Handle, Handle)>> {
        self.sub_devices.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Adapter for Runtime {
    fn devices(&self) -> Result<Vec<Listed>, CallError> {
        Ok(self.roots.iter().map(|root| root.listed.clone()).collect())
    }

    unsafe fn get_info(
        &self,
        getter: Getter,
        target: Target,
        query: u32,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> ResultCode {
        let function = if getter == Getter::UsmPool && self.pool_exp.contains(&query) {
            Function::of_pool_exp(&self.session.library)
        } else {
            self.session.function(getter)
        };
        let Some(function) = function else { return ResultCode::UNSUPPORTED_FEATURE };
        // SAFETY: the caller's promise is the one that this asks for.
        unsafe { function.call(target, query, size, value, size_ret) }
    }

    fn getters(&self) -> &[Getter] {
        &self.getters
    }

    fn partition(&self, device: Handle, compute_units: u32) -> Result<Vec<Handle>, CallError> {
        if !self.roots.iter().any(|root| root.listed.device == device) {
            return Err(CallError::new("urDevicePartition", ResultCode::INVALID_DEVICE));
        }
        match discovery::sub_devices(&self.session, device, compute_units) {
            Ok(parts) => {
                self.session.adopt(parts.clone(), "ur_device_handle_t");
                self.sub_devices().extend(parts.iter().map(|part| (*part, device)));
                Ok(parts)
            }
            Err(Missing::Unsupported(_) | Missing::Untried(_)) => Ok(Vec::new()),
            Err(Missing::Failed(error) | Missing::Blocked { error, .. }) => Err(error.into()),
        }
    }

    fn native(&self, device: Handle) -> Result<Option<(Api, Handle)>, CallError> {
        let Some(root) = self.root(device) else { return Ok(None) };
        let api = match root.listed.backend.as_str() {
            "ur_level_zero" | "ur_level_zero_v2" => Api::LevelZero,
            "ur_opencl" => Api::OpenCl,
            "ur_cuda" => Api::Cuda,
            "ur_native_cpu" => return Ok(self.is_host(root)?.then_some((Api::Host, Handle::NULL))),
            _ => return Ok(None),
        };
        let call = call!(urDeviceGetNativeHandle { hDevice: device, phNativeDevice: OUT });
        // SAFETY: the device is one of this runtime's.
        match unsafe { self.session.library.call(&call) } {
            Err(fault) if fault.returned(&[ResultCode::UNSUPPORTED_FEATURE]) => Ok(None),
            Err(fault) => self.session.blame(fault).map_or(Ok(None), |error| Err(error.into())),
            // A CUDA device is an ordinal, so there 0 is a device.
            Ok(native) if api == Api::Cuda => Ok(Some((api, native.handles(0)[0]))),
            Ok(native) => Ok(Some((api, native.handle(0)?))),
        }
    }

    fn start_failures(&self) -> Vec<CallError> {
        self.session.failures.iter().cloned().map(Into::into).collect()
    }

    fn shut_down(&mut self) -> Vec<CallError> {
        let subs = std::mem::take(&mut *self.sub_devices()).into_iter().map(|(sub, _)| sub);
        let devices = subs.chain(self.roots.drain(..).map(|root| root.listed.device));
        let held = (devices.map(|device| ("urDeviceRelease", device)))
            .chain(self.adapters.drain(..).map(|adapter| ("urAdapterRelease", adapter)));
        let session = &mut self.session;
        let release = |(function, handle)| {
            // SAFETY: this runtime holds one reference to each, and nothing made from them is left.
            unsafe { session.library.call(&Call::on(function, handle)) }.map(drop)
        };
        let mut failures = session.failed(held.map(release));
        failures.extend(session.end());
        failures.into_iter().map(Into::into).collect()
    }

    fn fixtures(&self, device: Handle) -> Option<Fixtures<'_>> {
        Some(Fixtures::new(&self.session, &self.roots, self.root(device)?, device))
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.shut_down();
        }
    }
}
