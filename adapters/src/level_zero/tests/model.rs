//! What the stand-in serves unless a test changes it: a sound, recent driver with every
//! extension and Sysman, and two cards of which the first has two tiles.

use super::{ANY, Mapped, put, reset};
use level_zero_sys::*;

pub const DRIVER: usize = 1;
pub const ROOT: usize = 10;
pub const TILES: [usize; 2] = [11, 12];
pub const OTHER_ROOT: usize = 20;
/// Sysman's handles for the roots.
pub const CARD: usize = 30;
pub const OTHER_CARD: usize = 31;
/// The components of `CARD`: each kind has one on each tile, and one for the whole card.
pub const ON_TILE: [usize; 2] = [40, 41];
pub const ON_CARD: usize = 42;

pub const GIB: u64 = 1 << 30;

/// A structure that is empty but for these members.
macro_rules! with {
    ($ty:ident { $($field:ident: $value:expr),* $(,)? }) => {
        $ty { $($field: $value,)* ..$ty::empty() }
    };
}
#[cfg(test)]
pub(crate) use with;

fn text<const N: usize>(text: &str) -> Text<N> {
    Text(std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0)))
}

pub fn list_extensions(names: &[&str]) {
    let listed = |name: &&str| ze_driver_extension_properties_t { name: text(name), version: 1 };
    put(ANY, &names.iter().map(listed).collect::<Vec<_>>());
}

fn properties(handle: usize) -> ze_device_properties_t {
    let tile = TILES.iter().position(|tile| *tile == handle);
    with!(ze_device_properties_t {
        r#type: ze_device_type_t::GPU,
        vendorId: 0x8086,
        deviceId: 0x0bd5,
        flags: ze_device_property_flags_t(4 | tile.map_or(0, |_| 2)),
        subdeviceId: tile.unwrap_or(0) as u32,
        numSlices: 2,
        numSubslicesPerSlice: 32,
        numEUsPerSubslice: 8,
        uuid: ze_device_uuid_t { id: [handle as u8; 16] },
        name: text("Stand-in"),
    })
}

pub fn install() {
    reset();
    core();
    extensions();
    sysman();
}

#[rustfmt::skip]
fn core() {
    put(ANY, &[ze_driver_handle_t(DRIVER)]);
    put(ANY, &[ze_api_version_t::new(1, 13)]);
    put(ANY, &[with!(ze_driver_properties_t { driverVersion: 0x0103_6013 })]);
    put(ANY, &[with!(ze_driver_ipc_properties_t { flags: ze_ipc_property_flags_t::MEMORY })]);
    put(DRIVER, &[ROOT, OTHER_ROOT].map(ze_device_handle_t));
    put(ROOT, &TILES.map(ze_device_handle_t));
    put::<ze_device_handle_t>(ANY, &[]);
    for handle in [ROOT, TILES[0], TILES[1], OTHER_ROOT] {
        put(handle, &[properties(handle)]);
    }
    put(ANY, &[with!(ze_device_compute_properties_t {
        maxTotalGroupSize: 1024, maxGroupCountX: 7, maxGroupCountY: 5, maxGroupCountZ: 3,
        numSubGroupSizes: 2, subGroupSizes: [32, 16, 0, 0, 0, 0, 0, 0],
    })]);
    put(ANY, &[with!(ze_device_module_properties_t {
        spirvVersionSupported: 0x1_0005,
        flags: ze_device_module_flags_t(2 | 4),
        fp16flags: ze_device_fp_flags_t(0xff),
        fp32flags: ze_device_fp_flags_t(1 | 64),
        fp64flags: ze_device_fp_flags_t(4 | 32),
    })]);
    put(ANY, &[(2, 8), (1 | 4, 4)].map(|(flags, queues)| with!(ze_command_queue_group_properties_t {
        flags: ze_command_queue_group_property_flags_t(flags), numQueues: queues,
    })));
    put(ANY, &[with!(ze_device_memory_properties_t { maxClockRate: 1600, totalSize: 4 * GIB, name: text("HBM") }); 2]);
    put(ANY, &[with!(ze_device_memory_access_properties_t { hostAllocCapabilities: ze_memory_access_cap_flags_t(1 | 4) })]);
    put(ANY, &[1 << 16, 1 << 24].map(|size| with!(ze_device_cache_properties_t { cacheSize: size })));
    put(ANY, &[with!(ze_device_image_properties_t { maxImageDims2D: 16384 })]);
    put(ANY, &[ze_device_external_memory_properties_t::empty()]);
    put(ANY, &[ze_device_p2p_properties_t::empty()]);
    put(ANY, &[ze_context_handle_t(50)]);
    put(ANY, &[65536_usize]);
}

#[rustfmt::skip]
fn extensions() {
    let name = |item| if let Item::Extension { text, .. } = item { Some(text) } else { None };
    list_extensions(&items().into_iter().filter_map(name).collect::<Vec<_>>());
    put(ANY, &[with!(ze_pci_ext_properties_t { address: ze_pci_address_ext_t { domain: 0, bus: 0x3a, device: 2, function: 1 } })]);
    put(ANY, &[with!(ze_eu_count_ext_t { numTotalEUs: 448 })]);
    put(ANY, &[with!(ze_device_ip_version_ext_t { ipVersion: 0x030f_0007 })]);
    put(ANY, &[with!(ze_device_luid_ext_properties_t { luid: ze_device_luid_ext_t { id: [9; 8] }, nodeMask: 2 })]);
    put(ANY, &[with!(ze_intel_xe_device_exp_properties_t { numXeStacks: 2, numXeCorePerCluster: 16 })]);
    put(ANY, &[with!(ze_intel_device_block_array_exp_properties_t { flags: ze_intel_device_block_array_exp_flags_t::LOAD })]);
    put(ANY, &[with!(ze_mutable_command_list_exp_properties_t { mutableCommandFlags: ze_mutable_command_exp_flags_t(1 | 2 | 16) })]);
    put(ANY, &[with!(ze_device_usablemem_size_ext_properties_t { currUsableMemSize: 5 * GIB })]);
    put(ANY, &[ze_float_atomic_ext_properties_t::empty()]);
    put(ANY, &[with!(ze_device_pitched_alloc_exp_properties_t { maxImageLinearWidth: 8192, maxImageLinearHeight: 4096 })]);
    put(ANY, &[with!(ze_pitched_alloc_2dimage_linear_pitch_exp_info_t { pitchAlign: 64, maxSupportedPitch: 1 << 18 })]);
    put(ANY, &[(16, 8), (4, 2)].map(|(preferred, native)| with!(ze_device_vector_width_properties_ext_t {
        preferred_vector_width_char: preferred, native_vector_width_char: native, native_vector_width_half: 8,
    })));
    put(ANY, &[32, 128].map(|size| with!(ze_device_cache_line_size_ext_t { cacheLineSize: size })));
    put(ANY, &[with!(ze_device_memory_ext_properties_t {
        readBandwidth: 800, writeBandwidth: 400, bandwidthUnit: ze_bandwidth_unit_t::BYTES_PER_NANOSEC,
    }); 2]);
}

#[rustfmt::skip]
fn sysman() {
    put(ANY, &[zes_driver_handle_t(2)]);
    put(ANY, &[OTHER_CARD, CARD].map(zes_device_handle_t));
    put::<Mapped>(ROOT, &[[CARD, 0]]);
    put::<Mapped>(TILES[0], &[[CARD, 1]]);
    put::<Mapped>(TILES[1], &[[CARD, 2]]);
    put(CARD, &[with!(zes_device_properties_t { core: properties(ROOT) })]);
    put(OTHER_CARD, &[with!(zes_device_properties_t { core: properties(OTHER_ROOT) })]);
    put(CARD, &[with!(zes_pci_properties_t { address: zes_pci_address_t { domain: 1, bus: 0x4d, device: 0, function: 0 } })]);
    components(CARD);

    let (yes, gpu) = (ze_bool_t(1), zes_freq_domain_t::GPU);
    for (tile, handle) in (0..).zip(ON_TILE) {
        put(handle, &[with!(zes_mem_properties_t { onSubdevice: yes, subdeviceId: tile })]);
        put(handle, &[with!(zes_mem_state_t { free: (1 + u64::from(tile)) * GIB })]);
        put(handle, &[with!(zes_freq_properties_t { r#type: gpu, onSubdevice: yes, subdeviceId: tile })]);
        put(handle, &[with!(zes_freq_state_t { throttleReasons: zes_freq_throttle_reason_flags_t([2, 8][tile as usize]) })]);
        put(handle, &[with!(zes_fan_properties_t { onSubdevice: yes, subdeviceId: tile })]);
        put::<i32>(handle, &[[70, -1][tile as usize]]);
        put(handle, &[with!(zes_power_properties_t { onSubdevice: yes, subdeviceId: tile, minLimit: -1, maxLimit: 300_000 })]);
    }
    put(ON_CARD, &[with!(zes_freq_properties_t { r#type: zes_freq_domain_t::MEMORY })]);
    put(ON_CARD, &[with!(zes_freq_state_t { throttleReasons: zes_freq_throttle_reason_flags_t::PSU_ALERT })]);
    put(ON_CARD, &[zes_fan_properties_t::empty()]);
    put::<i32>(ON_CARD, &[40]);
    put(ON_CARD, &[with!(zes_power_properties_t { minLimit: 150_000, maxLimit: 600_000 })]);
}

/// Lists the components under `card`.
pub fn components(card: usize) {
    let all = [ON_TILE[0], ON_TILE[1], ON_CARD];
    put(card, &ON_TILE.map(zes_mem_handle_t));
    put(card, &all.map(zes_freq_handle_t));
    put(card, &all.map(zes_fan_handle_t));
    put(card, &all.map(zes_pwr_handle_t));
}
