//! What is read from one device.

use super::driver::{Driver, REFUSALS, translate};
use super::live::{Live, behind};
use super::sysman::Sysman;
use crate::shim::Memo;
use level_zero_sys::*;
use std::sync::OnceLock;
use ur_conform_expectations::ResultCode;

type Handle = Live<ze_device_handle_t>;
type Pitch = ze_pitched_alloc_2dimage_linear_pitch_exp_info_t;

pub struct ZeDevice {
    pub driver: Driver,
    /// The device that the driver listed: this one, or the one that it is a tile of.
    pub root: Handle,
    pub handle: Handle,
    pub memo: Memo,
    sysman: OnceLock<Option<Sysman>>,
}

/// Declares a reader for each row. One with `if` is an extension's, and may give nothing.
macro_rules! readers {
    ($($name:ident: $ty:ty = $how:ident($call:ident) $(if $extension:ident)?;)*) => {
        impl ZeDevice {
            $(readers!(@one $name $ty, $how $call $($extension)?);)*
        }
    };
    (@nothing get) => { CType::empty() };
    (@nothing $list:ident) => { Vec::new() };
    (@one $name:ident $ty:ty, $how:ident $call:ident) => {
        pub fn $name(&self) -> Result<$ty, ResultCode> {
            let read = self.handle.$how(self.driver.api.$call);
            self.or_nothing(read, readers!(@nothing $how)).map_err(translate)
        }
    };
    (@one $name:ident $ty:ty, $how:ident $call:ident $extension:ident) => {
        pub fn $name(&self) -> Result<Option<$ty>, ResultCode> {
            self.driver.extended(extension::$extension, || self.handle.$how(self.driver.api.$call))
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
    tiles: Vec<Handle> = children(zeDeviceGetSubDevices);

    pci: ze_pci_ext_properties_t = get(zeDevicePciGetPropertiesExt) if PCI_PROPERTIES;
    eu_count: ze_eu_count_ext_t = extension(zeDeviceGetProperties) if EU_COUNT;
    ip_version: ze_device_ip_version_ext_t = extension(zeDeviceGetProperties) if IP_VERSION;
    luid: ze_device_luid_ext_properties_t = extension(zeDeviceGetProperties) if LUID;
    xe: ze_intel_xe_device_exp_properties_t = extension(zeDeviceGetProperties) if XE_PROPERTIES;
    block_array: ze_intel_device_block_array_exp_properties_t = extension(zeDeviceGetProperties) if BLOCK_ARRAY;
    mutable: ze_mutable_command_list_exp_properties_t = extension(zeDeviceGetProperties) if MUTABLE_COMMAND_LIST;
    usable: ze_device_usablemem_size_ext_properties_t = extension(zeDeviceGetProperties) if USABLE_MEMORY;
    pitched: ze_device_pitched_alloc_exp_properties_t = extension(zeDeviceGetImageProperties) if BINDLESS_IMAGE;
    vector_widths: Vec<ze_device_vector_width_properties_ext_t> = list(zeDeviceGetVectorWidthPropertiesExt) if VECTOR_SIZES;
    bandwidths: Vec<(ze_device_memory_properties_t, ze_device_memory_ext_properties_t)> = list_extended(zeDeviceGetMemoryProperties) if MEMORY_PROPERTIES;
    cache_lines: Vec<(ze_device_cache_properties_t, ze_device_cache_line_size_ext_t)> = list_extended(zeDeviceGetCacheProperties) if CACHE_LINE_SIZE;
}

impl ZeDevice {
    pub fn new(driver: Driver, root: Handle, handle: Handle) -> Self {
        Self { driver, root, handle, memo: Memo::default(), sysman: OnceLock::new() }
    }

    /// The same device, read into structures that start out with every bit set.
    pub fn filled_with_ones(&self) -> Self {
        let driver =
            Driver { handle: self.driver.handle.filled_with_ones(), ..self.driver.clone() };
        Self::new(driver, self.root.filled_with_ones(), self.handle.filled_with_ones())
    }

    pub fn properties(&self) -> Result<ze_device_properties_t, ResultCode> {
        self.handle.get(self.driver.api.zeDeviceGetProperties).map_err(translate)
    }

    /// Whether `code` says that the device has no such thing. A GPU or a CPU has all that the
    /// core calls describe, but an NPU has no modules, say.
    pub fn lacks(&self, code: ze_result_t) -> bool {
        let general = [ze_device_type_t::GPU, ze_device_type_t::CPU];
        REFUSALS.contains(&code.0)
            && self.properties().is_ok_and(|it| !general.contains(&it.r#type))
    }

    /// What `read` gave, or `nothing` if the device [lacks](Self::lacks) it.
    pub fn or_nothing<T>(
        &self,
        read: Result<T, ze_result_t>,
        nothing: T,
    ) -> Result<T, ze_result_t> {
        read.or_else(|code| if self.lacks(code) { Ok(nothing) } else { Err(code) })
    }

    /// The size of all the memories, with what the driver keeps back, if it tells. A driver may
    /// fill this extension's structure without listing the extension.
    pub fn physical_size(&self) -> Option<u64> {
        let all: Vec<(_, ze_device_memory_ext_properties_t)> =
            self.handle.list_extended(self.driver.api.zeDeviceGetMemoryProperties).ok()?;
        let sizes = all.iter().map(|(_, more)| more.physicalSize);
        sizes.reduce(u64::saturating_add).filter(|size| *size != 0)
    }

    pub fn is(&self, flag: ze_device_property_flags_t) -> Result<bool, ResultCode> {
        Ok(self.properties()?.flags.contains(flag))
    }

    pub fn compiles(&self, flag: ze_device_module_flags_t) -> Result<bool, ResultCode> {
        Ok(self.module()?.flags.contains(flag))
    }

    pub fn sysman(&self) -> Option<&Sysman> {
        let Driver { api, sysman, .. } = self.driver;
        self.sysman.get_or_init(|| Sysman::find(api, sysman, self.root, self.handle)).as_ref()
    }

    /// Whether the device takes work now.
    pub fn status(&self) -> ze_result_t {
        // SAFETY: the handle is live.
        unsafe { (self.driver.api.zeDeviceGetStatus)(self.handle.raw()) }
    }

    /// The page size of virtual memory. Only a context can be asked, so one is made for the call.
    pub fn page_size(&self) -> Result<usize, ResultCode> {
        let (api, driver, device) = (self.driver.api, self.driver.handle.raw(), self.handle);
        let description = ze_context_desc_t::empty();
        // SAFETY: the driver is live, and both pointers are valid.
        let context =
            device.filled(|out| unsafe { (api.zeContextCreate)(driver, &description, out) });
        let size = context.and_then(|context| {
            let ask = api.zeVirtualMemQueryPageSize;
            // SAFETY: the context and the device are live, and `out` is valid.
            let size = device.filled(|out| unsafe { ask(context, device.raw(), 1, out) });
            // SAFETY: the context is ours, and holds nothing.
            unsafe { (api.zeContextDestroy)(context) };
            size
        });
        self.or_nothing(size, 0).map_err(translate)
    }

    /// The limits of an image's pitch. Drivers from before this structure leave it empty.
    pub fn pitch(&self) -> Result<Option<Pitch>, ResultCode> {
        let (call, device) = (self.driver.api.zeDeviceGetImageProperties, self.handle.raw());
        let pitched = |pitched: *mut ze_device_pitched_alloc_exp_properties_t| {
            // SAFETY: the handle is live, and the three structures outlive the call.
            behind(pitched, |image| unsafe { call(device, image) })
        };
        let read = || self.handle.filled(|pitch: *mut Pitch| behind(pitch, pitched));
        let pitch = self.driver.extended(extension::BINDLESS_IMAGE, read)?;
        Ok(pitch.filter(|pitch| pitch.pitchAlign != 0))
    }
}
