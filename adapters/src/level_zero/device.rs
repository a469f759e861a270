//! What is read from one device. Each structure is fetched once, when a query first needs it.

use super::driver::{Driver, Once, REFUSALS};
use super::live::{Live, behind};
use super::sysman::Sysman;
use super::{answers, contract};
use crate::shim::{Reply, ShimDevice};
use crate::{CallError, DriverTest, Handle, Missing, NativeGetter};
use level_zero_sys::*;
use std::sync::{Arc, OnceLock};
use ur_conform_expectations::{ResultCode, native};

pub struct Device {
    pub driver: Arc<Driver>,
    /// The device that the driver listed: this one, or the one that it is a tile of.
    pub root: Live<ze_device_handle_t>,
    pub handle: Live<ze_device_handle_t>,
    cache: Cache,
    sysman: OnceLock<Option<Sysman>>,
    with_ones: OnceLock<Box<Device>>,
    physical_size: Once<u64>,
    page_size: Once<usize>,
    pitch: Once<ze_pitched_alloc_2dimage_linear_pitch_exp_info_t>,
}

/// Declares a cached reader for each row. One with `if` is an extension's, and may give nothing.
macro_rules! readers {
    ($($name:ident: $ty:ty = $how:ident($call:ident) $(if $extension:ident)?;)*) => {
        #[derive(Default)]
        struct Cache {
            properties: Once<ze_device_properties_t>,
            $($name: Once<$ty>,)*
        }

        impl Device {
            $(readers!(@one $name $ty, $how $call $($extension)?);)*
        }
    };
    (@nothing get) => { CType::empty() };
    (@nothing $list:ident) => { Vec::new() };
    (@one $name:ident $ty:ty, $how:ident $call:ident) => {
        pub fn $name(&self) -> Result<&$ty, ResultCode> {
            self.cache.$name.read(|| match self.handle.$how(self.driver.api.$call) {
                Err(code) if self.lacks(code) => Ok(readers!(@nothing $how)),
                read => read,
            })
        }
    };
    (@one $name:ident $ty:ty, $how:ident $call:ident $extension:ident) => {
        pub fn $name(&self) -> Result<Option<&$ty>, ResultCode> {
            let call = || self.handle.$how(self.driver.api.$call);
            self.driver.extended(extension::$extension, &self.cache.$name, call)
        }
    };
}

readers! {
    compute: ze_device_compute_properties_t = get(zeDeviceGetComputeProperties);
    module: ze_device_module_properties_t = get(zeDeviceGetModuleProperties);
    access: ze_device_memory_access_properties_t = get(zeDeviceGetMemoryAccessProperties);
    image: ze_device_image_properties_t = get(zeDeviceGetImageProperties);
    external: ze_device_external_memory_properties_t = get(zeDeviceGetExternalMemoryProperties);
    queue_groups: Vec<ze_command_queue_group_properties_t> = list(zeDeviceGetCommandQueueGroupProperties);
    memories: Vec<ze_device_memory_properties_t> = list(zeDeviceGetMemoryProperties);
    caches: Vec<ze_device_cache_properties_t> = list(zeDeviceGetCacheProperties);
    tiles: Vec<Live<ze_device_handle_t>> = children(zeDeviceGetSubDevices);

    pci: ze_pci_ext_properties_t = get(zeDevicePciGetPropertiesExt) if PCI_PROPERTIES;
    eu_count: ze_eu_count_ext_t = extension(zeDeviceGetProperties) if EU_COUNT;
    ip_version: ze_device_ip_version_ext_t = extension(zeDeviceGetProperties) if IP_VERSION;
    luid: ze_device_luid_ext_properties_t = extension(zeDeviceGetProperties) if LUID;
    xe: ze_intel_xe_device_exp_properties_t = extension(zeDeviceGetProperties) if XE_PROPERTIES;
    block_array: ze_intel_device_block_array_exp_properties_t = extension(zeDeviceGetProperties) if BLOCK_ARRAY;
    mutable: ze_mutable_command_list_exp_properties_t = extension(zeDeviceGetProperties) if MUTABLE_COMMAND_LIST;
    pitched: ze_device_pitched_alloc_exp_properties_t = extension(zeDeviceGetImageProperties) if BINDLESS_IMAGE;
    vector_widths: Vec<ze_device_vector_width_properties_ext_t> = list(zeDeviceGetVectorWidthPropertiesExt) if VECTOR_SIZES;
    bandwidths: Vec<(ze_device_memory_properties_t, ze_device_memory_ext_properties_t)> = list_extended(zeDeviceGetMemoryProperties) if MEMORY_PROPERTIES;
    cache_lines: Vec<(ze_device_cache_properties_t, ze_device_cache_line_size_ext_t)> = list_extended(zeDeviceGetCacheProperties) if CACHE_LINE_SIZE;
}

impl Device {
    pub fn new(
        driver: Arc<Driver>,
        root: Live<ze_device_handle_t>,
        handle: Live<ze_device_handle_t>,
    ) -> Self {
        let (cache, sysman, with_ones, physical_size, page_size, pitch) = Default::default();
        Self { driver, root, handle, cache, sysman, with_ones, physical_size, page_size, pitch }
    }

    /// The same device, read into structures that start out with every bit set.
    pub fn filled_with_ones(&self) -> &Self {
        self.with_ones.get_or_init(|| {
            let Driver { api, handle, sysman, ref dialect, .. } = *self.driver;
            let driver = Arc::new(Driver::new(api, handle.filled_with_ones(), sysman, dialect));
            Box::new(Self::new(
                driver,
                self.root.filled_with_ones(),
                self.handle.filled_with_ones(),
            ))
        })
    }

    pub fn properties(&self) -> Result<&ze_device_properties_t, ResultCode> {
        self.cache.properties.read(|| self.handle.get(self.driver.api.zeDeviceGetProperties))
    }

    /// Whether `code` says that the device has no such thing. A GPU or a CPU has all that the
    /// core calls describe, but an NPU has no modules, say.
    pub fn lacks(&self, code: ze_result_t) -> bool {
        let general = [ze_device_type_t::GPU, ze_device_type_t::CPU];
        REFUSALS.contains(&code.0)
            && self.properties().is_ok_and(|it| !general.contains(&it.r#type))
    }

    /// The size of all the memories, with what the driver keeps back, if it tells. A driver may
    /// fill this extension's structure without listing the extension.
    pub fn physical_size(&self) -> Option<u64> {
        let read = || {
            let all: Vec<(_, ze_device_memory_ext_properties_t)> =
                self.handle.list_extended(self.driver.api.zeDeviceGetMemoryProperties)?;
            Ok(all.iter().map(|(_, more)| more.physicalSize).fold(0, u64::saturating_add))
        };
        self.physical_size.read(read).ok().copied().filter(|size| *size != 0)
    }

    pub fn is(&self, flag: ze_device_property_flags_t) -> Result<bool, ResultCode> {
        Ok(self.properties()?.flags.contains(flag))
    }

    pub fn compiles(&self, flag: ze_device_module_flags_t) -> Result<bool, ResultCode> {
        Ok(self.module()?.flags.contains(flag))
    }

    pub fn sysman(&self) -> Option<&Sysman> {
        self.sysman.get_or_init(|| Sysman::find(self)).as_ref()
    }

    /// Whether the device takes work now.
    pub fn status(&self) -> ze_result_t {
        // SAFETY: the handle is live.
        unsafe { (self.driver.api.zeDeviceGetStatus)(self.handle.raw()) }
    }

    /// The bytes that could be allocated now.
    pub fn usable_memory(&self) -> Result<Option<u64>, ResultCode> {
        let read = || self.handle.extension(self.driver.api.zeDeviceGetProperties);
        let fresh = Once::<ze_device_usablemem_size_ext_properties_t>::default();
        let usable = self.driver.extended(extension::USABLE_MEMORY, &fresh, read)?;
        Ok(usable.map(|it| it.currUsableMemSize))
    }

    /// The page size of virtual memory. Only a context can be asked, so one is made for the call.
    pub fn page_size(&self) -> Result<usize, ResultCode> {
        let (api, driver, device) = (self.driver.api, self.driver.handle.raw(), self.handle.raw());
        let read = || {
            let description = ze_context_desc_t::empty();
            // SAFETY: the driver is live, and both pointers are valid.
            let context = self
                .handle
                .filled(|out| unsafe { (api.zeContextCreate)(driver, &description, out) })?;
            // SAFETY: the context and the device are live, and `out` is valid.
            let size = self
                .handle
                .filled(|out| unsafe { (api.zeVirtualMemQueryPageSize)(context, device, 1, out) });
            // SAFETY: the context is ours, and holds nothing.
            unsafe { (api.zeContextDestroy)(context) };
            size.or_else(|code| if self.lacks(code) { Ok(0) } else { Err(code) })
        };
        self.page_size.read(read).copied()
    }

    /// The limits of an image's pitch. Drivers from before this structure leave it empty.
    pub fn pitch(
        &self,
    ) -> Result<Option<&ze_pitched_alloc_2dimage_linear_pitch_exp_info_t>, ResultCode> {
        let (call, device) = (self.driver.api.zeDeviceGetImageProperties, self.handle.raw());
        let pitched = |pitched: *mut ze_device_pitched_alloc_exp_properties_t| {
            // SAFETY: the handle is live, and the three structures outlive the call.
            behind(pitched, |image| unsafe { call(device, image) })
        };
        let read = || self.handle.filled(|pitch| behind(pitch, pitched));
        let pitch = self.driver.extended(extension::BINDLESS_IMAGE, &self.pitch, read)?;
        Ok(pitch.filter(|pitch| pitch.pitchAlign != 0))
    }
}

impl ShimDevice for Device {
    fn answer(&self, query: &str) -> Reply {
        answers::answer(self, query)
    }

    fn partition(&self, _compute_units: u32) -> Result<Vec<Box<dyn ShimDevice>>, CallError> {
        let tiles = self.handle.children(self.driver.api.zeDeviceGetSubDevices);
        let tiles = tiles.or_else(|code| if self.lacks(code) { Ok(Vec::new()) } else { Err(code) });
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
