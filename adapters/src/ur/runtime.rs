//! The [`Adapter`] over a started UR loader.

use super::api::Fault;
use super::api::constants::*;
use super::api::structs::PartitionProperty;
use super::discovery::{self, Root};
use super::getters::Function;
use super::session::Session;
use super::{claims, objects::Shop};
use crate::{Adapter, CallError, Experiment, Handle, Listed, LoadError, Target, Workshop};
use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};
use ur_conform_expectations::native::Api;
use ur_conform_expectations::{Getter, ResultCode, Table};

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
    /// Lists the devices of `session`, which will be asked the queries of `tested`.
    pub fn discover(session: Session, tested: &Table) -> Result<Self, LoadError> {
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
        runtime.roots = discovery::roots(&runtime.session, &runtime.adapters)?;
        Ok(runtime)
    }

    /// The root device that `device` is, or is a part of.
    pub fn root(&self, device: Handle) -> Option<&Root> {
        let parent = self.sub_devices().iter().find(|(sub, _)| *sub == device).map(|pair| pair.1);
        self.roots.iter().find(|root| root.listed.device == parent.unwrap_or(device))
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

    // The device is not asked how it splits, so that a fault in that query costs no other test.
    // A refusal is thus no fault here; the claims hold a device to the splits that it lists.
    fn partition(&self, device: Handle, compute_units: u32) -> Result<Vec<Handle>, CallError> {
        let ways = [
            (DEVICE_PARTITION_BY_AFFINITY_DOMAIN, DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE),
            (DEVICE_PARTITION_EQUALLY, compute_units / 2),
        ];
        for (kind, value) in ways.into_iter().filter(|(_, value)| *value > 0) {
            match discovery::split(
                &self.session,
                device,
                &[PartitionProperty { r#type: kind, value }],
            ) {
                Ok(parts) if !parts.is_empty() => {
                    self.sub_devices().extend(parts.iter().map(|part| (*part, device)));
                    return Ok(parts);
                }
                Err(fault @ Fault::Gave(..)) => return Err(fault.into()),
                Ok(_) | Err(_) => {}
            }
        }
        Ok(Vec::new())
    }

    fn native(&self, device: Handle) -> Result<Option<(Api, Handle)>, CallError> {
        let Some(root) = self.root(device) else { return Ok(None) };
        let api = match root.listed.backend.as_str() {
            "ur_level_zero" | "ur_level_zero_v2" => Api::LevelZero,
            "ur_opencl" => Api::OpenCl,
            "ur_cuda" => Api::Cuda,
            _ => return Ok(None),
        };
        let mut native = Handle::NULL;
        // SAFETY: the device is one of this runtime's, and the handle is written to a local.
        match unsafe { self.session.library.urDeviceGetNativeHandle(device, &mut native) } {
            Err(Fault::NotExported(_) | Fault::Returned(_, ResultCode::UNSUPPORTED_FEATURE)) => {
                return Ok(None);
            }
            other => other?,
        }
        // A CUDA device is an ordinal, so there 0 is a device.
        Ok((api == Api::Cuda || native != Handle::NULL).then_some((api, native)))
    }

    fn experiments(&self, _backend: &str) -> Vec<&'static Experiment> {
        // A library that makes no context is one for device queries alone.
        if self.session.library.exports("urContextCreate") { claims::all() } else { Vec::new() }
    }

    fn workshop(&self, root: &Listed, device: Handle) -> Option<Box<dyn Workshop + '_>> {
        Some(Box::new(Shop::new(self, self.root(root.device)?, device)))
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        let (library, subs) = (&self.session.library, self.sub_devices());
        let roots = self.roots.iter().map(|root| root.listed.device);
        for device in subs.iter().map(|(sub, _)| *sub).chain(roots) {
            // SAFETY: this runtime holds one reference to each.
            let _ = unsafe { library.apply("urDeviceRelease", device) };
        }
        for &adapter in &self.adapters {
            // SAFETY: as above, and nothing that was made through it is left.
            let _ = unsafe { library.apply("urAdapterRelease", adapter) };
        }
    }
}
