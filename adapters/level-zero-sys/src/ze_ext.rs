//! The types of the core API's extensions. The `ze_intel_` ones are from `ze_intel_gpu.h`.

use crate::Address;
bindings! {
    properties ze_eu_count_ext_t: ZE_STRUCTURE_TYPE_EU_COUNT_EXT = 0x10005 {
        numTotalEUs: u32,
    }

    properties ze_device_ip_version_ext_t: ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT = 0x1000f {
        ipVersion: u32,
    }

    record ze_device_luid_ext_t {
        id: [u8; 8],
    }

    properties ze_device_luid_ext_properties_t: ZE_STRUCTURE_TYPE_DEVICE_LUID_EXT_PROPERTIES = 0x1000d {
        luid: ze_device_luid_ext_t,
        nodeMask: u32,
    }

    record ze_pci_address_ext_t {
        domain: u32,
        bus: u32,
        device: u32,
        function: u32,
    }

    record ze_pci_speed_ext_t {
        genVersion: i32,
        width: i32,
        maxBandwidth: i64,
    }

    properties ze_pci_ext_properties_t: ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES = 0x10008 {
        address: ze_pci_address_ext_t,
        maxSpeed: ze_pci_speed_ext_t,
    }

    flags ze_device_fp_atomic_ext_flags_t: "ZE_DEVICE_FP_ATOMIC_EXT_FLAG_" {
        GLOBAL_LOAD_STORE = 0,
        GLOBAL_ADD = 1,
        GLOBAL_MIN_MAX = 2,
        LOCAL_LOAD_STORE = 16,
        LOCAL_ADD = 17,
        LOCAL_MIN_MAX = 18,
    }

    properties ze_float_atomic_ext_properties_t: ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES = 0x10003 {
        fp16Flags: ze_device_fp_atomic_ext_flags_t,
        fp32Flags: ze_device_fp_atomic_ext_flags_t,
        fp64Flags: ze_device_fp_atomic_ext_flags_t,
    }

    enumeration ze_device_memory_ext_type_t: "ZE_DEVICE_MEMORY_EXT_TYPE_" {
        HBM = 0,
        HBM2 = 1,
        DDR = 2,
        DDR2 = 3,
        DDR3 = 4,
        DDR4 = 5,
        DDR5 = 6,
        LPDDR = 7,
        LPDDR3 = 8,
        LPDDR4 = 9,
        LPDDR5 = 10,
        SRAM = 11,
        L1 = 12,
        L3 = 13,
        GRF = 14,
        SLM = 15,
        GDDR4 = 16,
        GDDR5 = 17,
        GDDR5X = 18,
        GDDR6 = 19,
        GDDR6X = 20,
        GDDR7 = 21,
        HBM2E = 22,
        HBM3 = 23,
        HBM3E = 24,
        HBM4 = 25,
        LPDDR5X = 26,
        LPDDR6 = 27,
    }

    enumeration ze_bandwidth_unit_t: "ZE_BANDWIDTH_UNIT_" {
        UNKNOWN = 0,
        BYTES_PER_NANOSEC = 1,
        BYTES_PER_CLOCK = 2,
    }

    properties ze_device_memory_ext_properties_t: ZE_STRUCTURE_TYPE_DEVICE_MEMORY_EXT_PROPERTIES = 0x1000e {
        r#type: ze_device_memory_ext_type_t,
        physicalSize: u64,
        readBandwidth: u32,
        writeBandwidth: u32,
        bandwidthUnit: ze_bandwidth_unit_t,
    }

    properties ze_device_usablemem_size_ext_properties_t: ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES = 0x20041 {
        currUsableMemSize: u64,
    }

    properties ze_device_cache_line_size_ext_t: ZE_STRUCTURE_TYPE_DEVICE_CACHELINE_SIZE_EXT = 0x20028 {
        cacheLineSize: usize,
    }

    properties ze_device_vector_width_properties_ext_t: ZE_STRUCTURE_TYPE_DEVICE_VECTOR_WIDTH_PROPERTIES_EXT = 0x20029 {
        vector_width_size: u32,
        preferred_vector_width_char: u32,
        preferred_vector_width_short: u32,
        preferred_vector_width_int: u32,
        preferred_vector_width_long: u32,
        preferred_vector_width_float: u32,
        preferred_vector_width_double: u32,
        preferred_vector_width_half: u32,
        native_vector_width_char: u32,
        native_vector_width_short: u32,
        native_vector_width_int: u32,
        native_vector_width_long: u32,
        native_vector_width_float: u32,
        native_vector_width_double: u32,
        native_vector_width_half: u32,
    }

    flags ze_mutable_command_list_exp_flags_t: "ZE_MUTABLE_COMMAND_LIST_EXP_FLAG_" {
        RESERVED = 0,
    }

    flags ze_mutable_command_exp_flags_t: "ZE_MUTABLE_COMMAND_EXP_FLAG_" {
        KERNEL_ARGUMENTS = 0,
        GROUP_COUNT = 1,
        GROUP_SIZE = 2,
        GLOBAL_OFFSET = 3,
        SIGNAL_EVENT = 4,
        WAIT_EVENTS = 5,
        KERNEL_INSTRUCTION = 6,
        GRAPH_ARGUMENTS = 7,
    }

    properties ze_mutable_command_list_exp_properties_t: ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_PROPERTIES = 0x20015 {
        mutableCommandListFlags: ze_mutable_command_list_exp_flags_t,
        mutableCommandFlags: ze_mutable_command_exp_flags_t,
    }

    properties ze_device_pitched_alloc_exp_properties_t: ZE_STRUCTURE_TYPE_PITCHED_ALLOC_DEVICE_EXP_PROPERTIES = 0x2001d {
        maxImageLinearWidth: usize,
        maxImageLinearHeight: usize,
    }

    properties ze_pitched_alloc_2dimage_linear_pitch_exp_info_t: ZE_STRUCTURE_TYPE_PITCHED_ALLOC_2DIMAGE_LINEAR_PITCH_EXP_INFO = 0x20038 {
        pitchAlign: usize,
        maxSupportedPitch: usize,
    }

    flags ze_image_bindless_exp_flags_t: "ZE_IMAGE_BINDLESS_EXP_FLAG_" {
        BINDLESS = 0,
        SAMPLED_IMAGE = 1,
    }

    properties ze_image_bindless_exp_desc_t: ZE_STRUCTURE_TYPE_BINDLESS_IMAGE_EXP_DESC = 0x2001e {
        flags: ze_image_bindless_exp_flags_t,
    }

    properties ze_image_pitched_exp_desc_t: ZE_STRUCTURE_TYPE_PITCHED_IMAGE_EXP_DESC = 0x2001f {
        ptr: Address,
    }

    flags ze_intel_device_block_array_exp_flags_t: "ZE_INTEL_DEVICE_EXP_FLAG_2D_BLOCK_" {
        STORE = 0,
        LOAD = 1,
    }

    properties ze_intel_device_block_array_exp_properties_t: ZE_INTEL_DEVICE_BLOCK_ARRAY_EXP_PROPERTIES = 0x30007 {
        flags: ze_intel_device_block_array_exp_flags_t,
    }

    properties ze_intel_xe_device_exp_properties_t: ZE_STRUCTURE_TYPE_INTEL_XE_DEVICE_EXP_PROPERTIES = 0x30021 {
        numXeStacks: u32,
        numXeRegionsPerStack: u32,
        numXeClustersPerRegion: u32,
        numXeCorePerCluster: u32,
        numExecutionEnginesPerXeCore: u32,
        maxNumHwThreadsPerExecutionEngine: u32,
        maxNumLanesPerHwThread: u32,
    }
}
