//! A device as Sysman sees it: free memory, throttling, fans and power.

use super::live::{self, Get, List, Live};
use level_zero_sys::*;

/// How Sysman is started. The specification warns against using both of its ways in one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// `ZES_ENABLE_SYSMAN=1` had `zeInit` start it, and a core handle serves as Sysman's.
    Variable,
    /// We call `zesInit`, when a query first needs it.
    Call,
    /// The library that opened the device called `zesInit`, or there is no Sysman.
    Inherit,
}

impl Start {
    /// For a driver that we start.
    pub fn own() -> Self {
        Self::Call.unless_variable()
    }

    /// For a driver that another library started.
    pub fn adopted() -> Self {
        Self::Inherit.unless_variable()
    }

    fn unless_variable(self) -> Self {
        let set = std::env::var_os("ZES_ENABLE_SYSMAN").is_some_and(|value| value == "1");
        if set { Self::Variable } else { self }
    }
}

pub struct Sysman {
    api: &'static Api,
    /// The whole card: Sysman has no handle for a tile.
    pub card: Live<zes_device_handle_t>,
    /// The tile that the device is, if it is one.
    tile: Option<u32>,
}

impl Sysman {
    /// Sysman's view of `device`, if it has one.
    pub fn find(
        api: &'static Api,
        start: Start,
        root: Live<ze_device_handle_t>,
        device: Live<ze_device_handle_t>,
    ) -> Option<Self> {
        let properties = device.get(api.zeDeviceGetProperties).ok()?;
        let is_tile = properties.flags.contains(ze_device_property_flags_t::SUBDEVICE);
        let tile = is_tile.then_some(properties.subdeviceId);
        let (card, tile) = if start == Start::Variable {
            // SAFETY: under the variable, a root's core handle is its Sysman handle too.
            let card = unsafe { Live::new(zes_device_handle_t(root.raw().0)) };
            card.get(api.zesDeviceGetProperties).ok()?;
            (card, tile)
        } else {
            if start == Start::Call {
                // SAFETY: 0 asks for every kind of driver, and the call may be repeated.
                unsafe { (api.zesInit)(0) }.ok().ok()?;
            }
            let drivers = live::drivers(api.zesDriverGet).ok()?;
            drivers.into_iter().find_map(|driver| {
                ask_for(api, driver, properties.uuid.id)
                    .or_else(|| Some((search(api, driver, root)?, tile)))
            })?
        };
        Some(Self { api, card: device.alike(card), tile })
    }

    pub fn pci(&self) -> Option<zes_pci_address_t> {
        Some(self.card.get(self.api.zesDevicePciGetProperties).ok()?.address)
    }

    /// The free bytes of all the device's memory modules.
    pub fn free_memory(&self) -> Option<u64> {
        let (list, get) = (self.api.zesDeviceEnumMemoryModules, self.api.zesMemoryGetProperties);
        let states = (self.components(list, get))
            .filter(|(_, memory)| self.owns(memory.onSubdevice, memory.subdeviceId))
            .map(|(memory, _)| memory.get(self.api.zesMemoryGetState).ok());
        let states: Vec<_> = states.collect::<Option<_>>()?;
        states.iter().map(|state| state.free).reduce(u64::saturating_add)
    }

    /// What is slowing any of the device's GPU clocks.
    pub fn throttle_reasons(&self) -> Option<zes_freq_throttle_reason_flags_t> {
        let list = self.api.zesDeviceEnumFrequencyDomains;
        (self.components(list, self.api.zesFrequencyGetProperties))
            .filter(|(_, clock)| clock.r#type == zes_freq_domain_t::GPU)
            .filter(|(_, clock)| self.affects(clock.onSubdevice, clock.subdeviceId))
            .filter_map(|(clock, _)| clock.get(self.api.zesFrequencyGetState).ok())
            .map(|state| state.throttleReasons)
            .reduce(|all, one| zes_freq_throttle_reason_flags_t(all.0 | one.0))
    }

    /// The speed of the fastest fan that can be measured, in percent.
    pub fn fan_speed(&self) -> Option<i32> {
        let speed = |fan: Live<_>| {
            let percent = zes_fan_speed_units_t::PERCENT;
            // SAFETY: the handle is live, and `out` is valid.
            self.card
                .filled(|out| unsafe { (self.api.zesFanGetState)(fan.raw(), percent, out) })
                .ok()
        };
        (self.components(self.api.zesDeviceEnumFans, self.api.zesFanGetProperties))
            .filter(|(_, fan)| self.affects(fan.onSubdevice, fan.subdeviceId))
            .filter_map(|(fan, _)| speed(fan))
            .filter(|&speed| speed != UNKNOWN)
            .max()
    }

    /// A limit of the first power domain that spans the device, no more and no less, and knows it.
    pub fn power_limit(&self, limit: fn(&zes_power_properties_t) -> i32) -> Option<i32> {
        let (list, get) = (self.api.zesDeviceEnumPowerDomains, self.api.zesPowerGetProperties);
        (self.components(list, get))
            .filter(|(_, power)| {
                (power.onSubdevice.0 != 0).then_some(power.subdeviceId) == self.tile
            })
            .map(|(_, power)| limit(&power))
            .find(|&milliwatts| milliwatts != UNKNOWN)
    }

    /// All the components of one kind, or none if any cannot be read: a part would give a false sum.
    fn components<H: CType, T: CType>(
        &self,
        list: List<zes_device_handle_t, H>,
        get: Get<H, T>,
    ) -> impl Iterator<Item = (Live<H>, T)> {
        let read = || -> Result<Vec<_>, ze_result_t> {
            self.card.children(list)?.into_iter().map(|each| Ok((each, each.get(get)?))).collect()
        };
        read().unwrap_or_default().into_iter()
    }

    fn owns(&self, on_tile: ze_bool_t, tile: u32) -> bool {
        self.tile.is_none_or(|ours| on_tile.0 != 0 && tile == ours)
    }

    fn affects(&self, on_tile: ze_bool_t, tile: u32) -> bool {
        on_tile.0 == 0 || self.owns(on_tile, tile)
    }
}

/// What Sysman gives for a number that it does not know.
const UNKNOWN: i32 = -1;

/// The card and tile with a UUID. Only this call can tell the tile of a device listed as a root.
fn ask_for(
    api: &Api,
    driver: Live<zes_driver_handle_t>,
    id: [u8; 16],
) -> Option<(Live<zes_device_handle_t>, Option<u32>)> {
    let (uuid, mut on_tile, mut tile) = (zes_uuid_t { id }, ze_bool_t(0), 0);
    // SAFETY: the handle is live, and the three pointers are valid.
    let card = driver.filled(|out| unsafe {
        (api.zesDriverGetDeviceByUuidExp)(driver.raw(), uuid, out, &mut on_tile, &mut tile)
    });
    // SAFETY: the driver has just given the handle out.
    Some((unsafe { Live::new(card.ok()?) }, (on_tile.0 != 0).then_some(tile)))
}

/// The card that has the UUID of `root`.
fn search(
    api: &Api,
    driver: Live<zes_driver_handle_t>,
    root: Live<ze_device_handle_t>,
) -> Option<Live<zes_device_handle_t>> {
    let uuid = root.get(api.zeDeviceGetProperties).ok()?.uuid.id;
    let is_root = |card: &Live<_>| {
        card.get(api.zesDeviceGetProperties).is_ok_and(|card| card.core.uuid.id == uuid)
    };
    driver.children(api.zesDeviceGet).ok()?.into_iter().find(is_root)
}
