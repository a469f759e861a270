//! The driver and its devices, as they describe themselves.

use super::host::Cpu;
use super::{Gpu, Handle, Kind, Result};
use level_zero_sys::*;

pub struct Driver;

/// A card, or one tile of it.
pub struct Device {
    pub card: u32,
    pub tile: Option<u32>,
}

pub const DRIVER: Handle = Handle::new(Kind::Driver, 1);
/// The memory of a card. It is mapped on demand, so the host need not have so much.
pub const CARD_MEMORY: u64 = 4 << 30;
pub const LARGEST_ALLOCATION: u64 = 1 << 30;
/// The nanoseconds in a tick of the device's timer.
pub const TICK: u64 = 50;
pub const SUB_GROUP_SIZES: [u32; 3] = [8, 16, 32];
/// The size of sub-groups in a kernel that requires none.
pub const SUB_GROUP_SIZE: u32 = 16;
pub const MOST_GROUPS: u32 = u32::MAX;
/// The most pixels along a side of an image in one or two dimensions, and in three.
pub const IMAGE_SIDES: [u32; 2] = [8192, 2048];
pub const IMAGE_LAYERS: u32 = 2048;
/// What the rows of an image in an allocation are aligned to.
pub const PITCH_ALIGNMENT: usize = 64;

/// Each extension, its minor version, and the first minor version of the API that we give it with.
const EXTENSIONS: &[(&str, u16, u16)] = &[
    (extension::EU_COUNT, 0, 0),
    (extension::IP_VERSION, 0, 0),
    (extension::PCI_PROPERTIES, 0, 0),
    ("ZE_experimental_global_offset", 0, 0),
    ("ZE_experimental_module_program", 0, 0),
    ("ZE_experimental_relaxed_allocation_limits", 0, 0),
    ("ZE_extension_image_copy", 0, 0),
    ("ZE_extension_kernel_max_group_size_properties", 0, 0),
    ("ZE_extension_memory_free_policies", 0, 0),
    ("ZE_experimental_event_pool_counter_based", 0, 9),
    ("ZE_experimental_immediate_command_list_append", 0, 9),
];

const BINDLESS_EXTENSIONS: &[(&str, u16, u16)] =
    &[(extension::BINDLESS_IMAGE, 0, 0), ("ZE_extension_image_view", 0, 0)];

fn text<const N: usize>(text: &str) -> Text<N> {
    Text(std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0)))
}

pub fn most_group_size() -> u32 {
    Cpu::get().map_or(1024, |cpu| cpu.most_group_size.min(1024) as u32)
}

pub fn most_local_memory() -> u32 {
    Cpu::get().map_or(64 << 10, |cpu| cpu.most_local_memory.min(64 << 10) as u32)
}

/// The longest pattern that an engine of this queue group fills with. As in Intel's driver, one
/// that computes has no limit.
pub fn longest_pattern(ordinal: u32) -> usize {
    if ordinal == 0 { usize::MAX } else { 4 }
}

impl Gpu {
    pub fn add_devices(&mut self) {
        self.objects.add(Handle::NULL, Driver);
        for card in 0..self.profile.cards {
            let root = self.objects.add(DRIVER, Device { card, tile: None });
            for tile in 0..self.profile.tiles {
                self.objects.add(root, Device { card, tile: Some(tile) });
            }
        }
    }

    /// The cards of the driver, or the tiles of a card.
    pub fn devices_of(&self, parent: Handle) -> Vec<Handle> {
        let all = self.objects.all::<Device>().map(|(handle, _)| handle);
        all.filter(|device| self.objects.parent(*device) == parent).collect()
    }

    fn uuid(&self, tail: [u32; 2]) -> [u8; 16] {
        let mut id = text(&format!("virtual {}", self.profile.name)).0;
        id[14..].copy_from_slice(&tail.map(|part| part as u8));
        id
    }

    pub fn driver_properties(&self) -> ze_driver_properties_t {
        ze_driver_properties_t {
            uuid: ze_driver_uuid_t { id: self.uuid([0, 0]) },
            driverVersion: 1 << 24 | self.profile.driver_minor << 16 | 65000,
            ..CType::empty()
        }
    }

    pub fn extensions(&self) -> Vec<ze_driver_extension_properties_t> {
        let bindless = if self.profile.has_bindless_images { BINDLESS_EXTENSIONS } else { &[] };
        let given = EXTENSIONS
            .iter()
            .chain(bindless)
            .filter(|(.., since)| *since <= self.profile.api_minor);
        let describe = |&(name, minor, _)| ze_driver_extension_properties_t {
            name: text(name),
            version: ze_api_version_t::new(1, minor).0,
        };
        given.map(describe).collect()
    }

    /// How many tiles' worth of everything a device has, and how many its card has.
    fn share(&self, device: &Device) -> (u32, u32) {
        let tiles = self.profile.tiles.max(1);
        (if device.tile.is_some() { 1 } else { tiles }, tiles)
    }

    pub fn device_properties(&self, device: Handle) -> Result<ze_device_properties_t> {
        type Flags = ze_device_property_flags_t;
        let device = self.objects.get::<Device>(device)?;
        let integrated = if self.profile.is_discrete { 0 } else { Flags::INTEGRATED.0 };
        let place = [device.card + 1, device.tile.map_or(0, |tile| tile + 1)];
        Ok(ze_device_properties_t {
            r#type: ze_device_type_t::GPU,
            // Callers take Intel's paths only for Intel's id.
            vendorId: 0x8086,
            deviceId: self.profile.device_id,
            flags: ze_device_property_flags_t(
                integrated | device.tile.map_or(0, |_| Flags::SUBDEVICE.0),
            ),
            subdeviceId: device.tile.unwrap_or(0),
            coreClockRate: 1000,
            maxMemAllocSize: LARGEST_ALLOCATION,
            maxHardwareContexts: 1 << 16,
            numThreadsPerEU: 8,
            physicalEUSimdWidth: 8,
            numEUsPerSubslice: 8,
            numSubslicesPerSlice: 4,
            numSlices: self.share(&device).0,
            timerResolution: TICK,
            timestampValidBits: 64,
            kernelTimestampValidBits: 64,
            uuid: ze_device_uuid_t { id: self.uuid(place) },
            name: text(&self.profile.device_name()),
            ..CType::empty()
        })
    }

    pub fn queue_groups(&self) -> Vec<ze_command_queue_group_properties_t> {
        type Flags = ze_command_queue_group_property_flags_t;
        let computes = Flags::COMPUTE.0 | Flags::COOPERATIVE_KERNELS.0;
        let describe = |(ordinal, engines): (u32, &u32)| ze_command_queue_group_properties_t {
            flags: ze_command_queue_group_property_flags_t(
                Flags::COPY.0 | if ordinal == 0 { computes } else { 0 },
            ),
            maxMemoryFillPatternSize: longest_pattern(ordinal),
            numQueues: *engines,
            ..CType::empty()
        };
        (0..).zip(self.profile.engines).map(describe).collect()
    }

    pub fn memory_properties(&self, device: Handle) -> Result<ze_device_memory_properties_t> {
        let (own, all) = self.share(&*self.objects.get(device)?);
        Ok(ze_device_memory_properties_t {
            maxClockRate: 1000,
            maxBusWidth: 64,
            totalSize: CARD_MEMORY / u64::from(all) * u64::from(own),
            name: text(if self.profile.is_discrete { "HBM" } else { "DDR" }),
            ..CType::empty()
        })
    }

    pub fn image_limits(&self) -> ze_device_image_properties_t {
        if !self.profile.has_images {
            return CType::empty();
        }
        ze_device_image_properties_t {
            maxImageDims1D: IMAGE_SIDES[0],
            maxImageDims2D: IMAGE_SIDES[0],
            maxImageDims3D: IMAGE_SIDES[1],
            maxImageBufferSize: 1 << 16,
            maxImageArraySlices: IMAGE_LAYERS,
            maxSamplers: 16,
            maxReadImageArgs: 128,
            maxWriteImageArgs: 64,
            ..CType::empty()
        }
    }

    pub fn pci_properties(&self, device: Handle) -> Result<ze_pci_ext_properties_t> {
        let bus = 0xf0 + self.objects.get::<Device>(device)?.card;
        Ok(ze_pci_ext_properties_t {
            address: ze_pci_address_ext_t { domain: 0xffff, bus, device: 0, function: 0 },
            // The specification's value for "unknown".
            maxSpeed: ze_pci_speed_ext_t { genVersion: -1, width: -1, maxBandwidth: -1 },
            ..CType::empty()
        })
    }
}

pub fn compute_properties() -> ze_device_compute_properties_t {
    let size = most_group_size();
    ze_device_compute_properties_t {
        maxTotalGroupSize: size,
        maxGroupSizeX: size,
        maxGroupSizeY: size,
        maxGroupSizeZ: size,
        maxGroupCountX: MOST_GROUPS,
        maxGroupCountY: MOST_GROUPS,
        maxGroupCountZ: MOST_GROUPS,
        maxSharedLocalMemory: most_local_memory(),
        numSubGroupSizes: SUB_GROUP_SIZES.len() as u32,
        subGroupSizes: std::array::from_fn(|at| SUB_GROUP_SIZES.get(at).copied().unwrap_or(0)),
        ..CType::empty()
    }
}

/// With no OpenCL driver to run kernels, the version of SPIR-V is 0, which stands for none.
pub fn module_properties() -> ze_device_module_properties_t {
    type Flags = ze_device_module_flags_t;
    type Fp = ze_device_fp_flags_t;
    let has = |name| Cpu::get().is_some_and(|cpu| cpu.extensions.split(' ').any(|it| it == name));
    let only_with = |name, bits: u32| if has(name) { bits } else { 0 };
    let roundings = Fp::ROUND_TO_NEAREST.0 | Fp::ROUND_TO_ZERO.0 | Fp::ROUND_TO_INF.0;
    let ieee = Fp::DENORM.0 | Fp::INF_NAN.0 | Fp::FMA.0 | roundings;
    ze_device_module_properties_t {
        spirvVersionSupported: Cpu::get().map_or(0, |_| ze_api_version_t::new(1, 2).0),
        flags: ze_device_module_flags_t(
            only_with("cl_khr_fp64", Flags::FP64.0)
                | only_with("cl_khr_int64_extended_atomics", Flags::INT64_ATOMICS.0),
        ),
        fp32flags: ze_device_fp_flags_t(ieee),
        fp64flags: ze_device_fp_flags_t(only_with("cl_khr_fp64", ieee)),
        maxArgumentsSize: Cpu::get().map_or(1024, |cpu| cpu.most_argument_bytes.min(2048) as u32),
        printfBufferSize: 1 << 20,
        nativeKernelSupported: ze_native_kernel_uuid_t { id: text("virtual SPIR-V").0 },
        ..CType::empty()
    }
}

/// No access is concurrent, since a command runs while the host waits.
pub fn access_properties() -> ze_device_memory_access_properties_t {
    type Flags = ze_memory_access_cap_flags_t;
    let access = ze_memory_access_cap_flags_t(Flags::RW.0 | Flags::ATOMIC.0);
    ze_device_memory_access_properties_t {
        hostAllocCapabilities: access,
        deviceAllocCapabilities: access,
        sharedSingleDeviceAllocCapabilities: access,
        sharedCrossDeviceAllocCapabilities: access,
        ..CType::empty()
    }
}
