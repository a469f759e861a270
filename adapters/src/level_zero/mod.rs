//! The `level_zero` backend: a shim that answers UR's queries from a Level Zero driver.

mod answers;
mod contract;
mod device;
mod driver;
mod live;
#[cfg(any(test, feature = "stand-ins"))]
#[path = "tests/stand_in.rs"]
pub mod stand_in;
mod sysman;
#[cfg(test)]
mod tests;

use crate::shim::{self, Platform, QueryNumbers, Reply, ShimDevice};
use crate::{Backend, CallError, DriverTest, Handle, LoadError, Missing, NativeGetter};
use device::ZeDevice;
use driver::Driver;
use level_zero_sys::{Api, ze_device_handle_t, ze_driver_handle_t, ze_result_t};
use live::Live;
use std::sync::OnceLock;
use sysman::Start;
use ur_conform_expectations::native;

pub(crate) const BACKEND: Backend = Backend {
    name: "level_zero",
    parts: &[],
    load: |options| shim::load(&BACKEND, options, |numbers| open(loader()?, Start::own(), numbers)),
    driver_tests: contract::TESTS,
};

fn loader() -> Result<&'static Api, LoadError> {
    static LOADER: OnceLock<Result<Api, LoadError>> = OnceLock::new();
    LOADER.get_or_init(|| Ok(Api::load()?)).as_ref().map_err(LoadError::clone)
}

/// Starts the drivers and lists their devices. No property is read yet, so that a fault in one
/// call costs only the queries that rest on it.
fn open(
    api: &'static Api,
    sysman: Start,
    numbers: &QueryNumbers,
) -> Result<Vec<Platform>, LoadError> {
    // SAFETY: 0 asks for every kind of driver.
    match unsafe { (api.zeInit)(0) } {
        ze_result_t::SUCCESS => {}
        ze_result_t::ERROR_UNINITIALIZED => {
            return Err(LoadError::Absent("no Level Zero driver finds a device".into()));
        }
        code => return Err(CallError::new("zeInit", code).into()),
    }
    let platform = |handle| {
        let driver = Driver { api, handle, sysman, numbers: numbers.clone() };
        let root =
            |root| Box::new(ZeDevice::new(driver.clone(), root, root)) as Box<dyn ShimDevice>;
        Ok(roots(api, handle)?.into_iter().map(root).collect())
    };
    drivers(api)?.into_iter().map(platform).collect()
}

/// See [`crate::adopt`].
pub(crate) unsafe fn adopt(
    device: Handle,
    numbers: &QueryNumbers,
) -> Result<Box<dyn ShimDevice>, LoadError> {
    // SAFETY: the caller promises a live device.
    let device = unsafe { Live::new(ze_device_handle_t(device.0)) };
    Ok(Box::new(locate(loader()?, device, Start::adopted(), numbers)?))
}

/// Finds the driver and the root of a device that another library opened. It starts nothing,
/// since how Level Zero is started is that library's choice, and part of what is tested.
fn locate(
    api: &'static Api,
    device: Live<ze_device_handle_t>,
    sysman: Start,
    numbers: &QueryNumbers,
) -> Result<ZeDevice, LoadError> {
    let found = |handle, root| {
        ZeDevice::new(Driver { api, handle, sysman, numbers: numbers.clone() }, root, device)
    };
    let drivers = drivers(api)?;
    for &driver in &drivers {
        let holds = |root: &Live<_>| {
            *root == device
                || root.children(api.zeDeviceGetSubDevices).is_ok_and(|all| all.contains(&device))
        };
        if let Some(root) = roots(api, driver)?.into_iter().find(holds) {
            return Ok(found(driver, root));
        }
    }
    match drivers[..] {
        // A card whose tiles are listed as roots is in no list, and nor is a tile's own part.
        [only] => Ok(found(only, device)),
        _ => Err(LoadError::Absent("no Level Zero driver lists this device".into())),
    }
}

fn drivers(api: &Api) -> Result<Vec<Live<ze_driver_handle_t>>, CallError> {
    live::drivers(api.zeDriverGet).map_err(|code| CallError::new("zeDriverGet", code))
}

fn roots(
    api: &Api,
    driver: Live<ze_driver_handle_t>,
) -> Result<Vec<Live<ze_device_handle_t>>, CallError> {
    driver.children(api.zeDeviceGet).map_err(|code| CallError::new("zeDeviceGet", code))
}

impl ShimDevice for ZeDevice {
    fn answer(&self, query: &str) -> Reply {
        self.memo.reply(query, || answers::answer(self, query))
    }

    fn partition(&self, _compute_units: u32) -> Result<Vec<Box<dyn ShimDevice>>, CallError> {
        let tiles = self
            .or_nothing(self.handle.children(self.driver.api.zeDeviceGetSubDevices), Vec::new());
        let tiles = tiles.map_err(|code| CallError::new("zeDeviceGetSubDevices", code))?;
        let device = |tile| Box::new(Self::new(self.driver.clone(), self.root, tile)) as _;
        Ok(tiles.into_iter().map(device).collect())
    }

    fn native(&self) -> Option<(native::Api, Handle)> {
        Some((native::Api::LevelZero, Handle(self.handle.raw().0)))
    }

    fn getters(&self, test: &DriverTest, _part: usize) -> Result<Vec<NativeGetter>, Missing> {
        contract::getters(self, test)
    }
}
