//! What a call is made on, and each shape of call in the one form that a [`Trial`] takes.

use super::super::device::Device;
use super::super::live::{Get, List, Live, behind};
use super::trial::Trial;
use crate::Outcome;
use level_zero_sys::*;

type DeviceHandle = ze_device_handle_t;

/// One test of one device.
pub struct Test<'a> {
    pub api: &'static Api,
    device: &'a Device,
    trial: Trial,
}

impl<'a> Test<'a> {
    pub fn new(device: &'a Device, call: &'static str, extension: bool) -> Self {
        let known = device.driver.api_version().is_ok_and(|it| it < ze_api_version_t::BOUND);
        // Sysman may lack any call, or keep it from this user, and an NPU may lack a core call.
        let optional =
            call.starts_with("zes") || device.lacks(ze_result_t::ERROR_UNSUPPORTED_FEATURE);
        let trial = Trial::new(call, known, optional, extension);
        Self { api: device.driver.api, device, trial }
    }

    pub fn outcome(self) -> Outcome {
        self.trial.outcome()
    }
}

/// The subjects.
impl Test<'_> {
    pub fn loader(&mut self) -> Option<()> {
        Some(())
    }

    pub fn driver(&mut self) -> Option<Live<ze_driver_handle_t>> {
        Some(self.device.driver.handle)
    }

    pub fn device(&mut self) -> Option<Live<DeviceHandle>> {
        Some(self.device.handle)
    }

    /// Another root of the same driver. One is enough, and keeps a run linear in the devices.
    pub fn peer(&mut self) -> Option<Live<DeviceHandle>> {
        let roots = self.device.driver.handle.children(self.api.zeDeviceGet).unwrap_or_default();
        self.trial.excuse("the driver has no second device");
        roots.into_iter().find(|root| *root != self.device.root)
    }

    pub fn card(&mut self) -> Option<Live<zes_device_handle_t>> {
        self.trial.excuse("the driver has no Sysman");
        Some(self.device.sysman()?.card)
    }

    pub fn memories(&mut self) -> Vec<Live<zes_mem_handle_t>> {
        self.components(self.api.zesDeviceEnumMemoryModules)
    }

    pub fn clocks(&mut self) -> Vec<Live<zes_freq_handle_t>> {
        self.components(self.api.zesDeviceEnumFrequencyDomains)
    }

    pub fn fans(&mut self) -> Vec<Live<zes_fan_handle_t>> {
        self.components(self.api.zesDeviceEnumFans)
    }

    pub fn powers(&mut self) -> Vec<Live<zes_pwr_handle_t>> {
        self.components(self.api.zesDeviceEnumPowerDomains)
    }

    fn components<H: CType>(&mut self, list: List<zes_device_handle_t, H>) -> Vec<Live<H>> {
        let Some(card) = self.card() else { return Vec::new() };
        self.trial.excuse("Sysman lists no such component");
        card.children(list).unwrap_or_default()
    }
}

/// The shapes. A trial lends `out` for one element, or for `count` of them.
impl Test<'_> {
    pub fn one<H: Copy, T: CType>(&mut self, on: Live<H>, call: Get<H, T>) {
        // SAFETY: the handle is live, and `out` is the trial's.
        self.trial.one(|out| unsafe { call(on.raw(), out) });
    }

    pub fn list<H: Copy, T: CType>(&mut self, on: Live<H>, call: List<H, T>) {
        // SAFETY: the handle is live, and the pointers are the trial's.
        self.trial.list(|count, out| unsafe { call(on.raw(), count, out) });
    }

    pub fn drivers<T: CType>(&mut self, (): (), call: Get<*mut u32, T>) {
        // SAFETY: the pointers are the trial's.
        self.trial.list(|count, out| unsafe { call(count, out) });
    }

    pub fn towards<T: CType>(
        &mut self,
        peer: Live<DeviceHandle>,
        call: unsafe extern "C" fn(DeviceHandle, DeviceHandle, *mut T) -> ze_result_t,
    ) {
        let device = self.device.handle;
        // SAFETY: both handles are live, and `out` is the trial's.
        self.trial.one(|out| unsafe { call(device.raw(), peer.raw(), out) });
    }

    pub fn chained<T: Properties, E: Properties>(
        &mut self,
        on: Live<DeviceHandle>,
        call: Get<DeviceHandle, T>,
    ) {
        // SAFETY: the handle is live, and `out` is a `T` that leads to the trial's `E`.
        self.trial.chained(|next: *mut E| behind(next, |out| unsafe { call(on.raw(), out) }));
    }

    /// As [`chained`](Self::chained), with a structure of an unknown type before the `E`.
    pub fn second<T: Properties, E: Properties>(
        &mut self,
        on: Live<DeviceHandle>,
        call: Get<DeviceHandle, T>,
    ) {
        // SAFETY: as in `chained`, by way of a structure that starts as every one does.
        self.trial.second(|next: *mut E| behind(next, |out| unsafe { call(on.raw(), out) }));
    }

    /// As [`chained_to_first`](Self::chained_to_first), in the same way.
    pub fn second_of_first<T: Properties, E: Properties>(
        &mut self,
        on: Live<DeviceHandle>,
        call: List<DeviceHandle, T>,
    ) {
        if on.list(call).is_ok_and(|all| !all.is_empty()) {
            // SAFETY: as in `second`, and the count is that one `T`.
            let first = |out| unsafe { call(on.raw(), &mut 1, out) };
            self.trial.second(|next: *mut E| behind(next, first));
        } else {
            self.trial.excuse("the call gives no element to extend");
        }
    }

    pub fn chained_to_first<T: Properties, E: Properties>(
        &mut self,
        on: Live<DeviceHandle>,
        call: List<DeviceHandle, T>,
    ) {
        if on.list(call).is_ok_and(|all| !all.is_empty()) {
            // SAFETY: as in `chained`, and the count is that one `T`.
            let first = |out| unsafe { call(on.raw(), &mut 1, out) };
            self.trial.chained(|next: *mut E| behind(next, first));
        } else {
            self.trial.excuse("the call gives no element to extend");
        }
    }
}
