//! The types of the calls that make objects and submit work. An enum or a flag type lists only
//! the values that the virtual GPU tells apart.

use crate::{Address, ze_bool_t};

bindings! {
    flags ze_init_driver_type_flags_t: "ZE_INIT_DRIVER_TYPE_FLAG_" {
        GPU = 0,
    }

    properties ze_init_driver_type_desc_t: ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC = 0x20021 {
        flags: ze_init_driver_type_flags_t,
    }

    flags ze_command_queue_flags_t: "ZE_COMMAND_QUEUE_FLAG_" {
        IN_ORDER = 1,
    }

    enumeration ze_command_queue_mode_t: "ZE_COMMAND_QUEUE_MODE_" {
        SYNCHRONOUS = 1,
    }

    enumeration ze_command_queue_priority_t: "ZE_COMMAND_QUEUE_PRIORITY_" {
        NORMAL = 0,
    }

    properties ze_command_queue_desc_t: ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC = 0xe {
        ordinal: u32,
        index: u32,
        flags: ze_command_queue_flags_t,
        mode: ze_command_queue_mode_t,
        priority: ze_command_queue_priority_t,
    }

    flags ze_command_list_flags_t: "ZE_COMMAND_LIST_FLAG_" {
        IN_ORDER = 3,
    }

    properties ze_command_list_desc_t: ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC = 0xf {
        commandQueueGroupOrdinal: u32,
        flags: ze_command_list_flags_t,
    }

    record ze_copy_region_t {
        originX: u32,
        originY: u32,
        originZ: u32,
        width: u32,
        height: u32,
        depth: u32,
    }

    record ze_image_region_t {
        originX: u32,
        originY: u32,
        originZ: u32,
        width: u32,
        height: u32,
        depth: u32,
    }

    flags ze_event_pool_flags_t: "ZE_EVENT_POOL_FLAG_" {
        IPC = 1,
    }

    properties ze_event_pool_desc_t: ZE_STRUCTURE_TYPE_EVENT_POOL_DESC = 0x10 {
        flags: ze_event_pool_flags_t,
        count: u32,
    }

    properties ze_event_pool_counter_based_exp_desc_t: ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC = 0x20014 {
        flags: u32,
    }

    properties ze_event_desc_t: ZE_STRUCTURE_TYPE_EVENT_DESC = 0x11 {
        index: u32,
        signal: u32,
        wait: u32,
    }

    flags ze_event_counter_based_flags_t: "ZE_EVENT_COUNTER_BASED_FLAG_" {
        IPC = 3,
    }

    properties ze_event_counter_based_desc_t: ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_DESC = 0x2003a {
        flags: ze_event_counter_based_flags_t,
        signal: u32,
        wait: u32,
    }

    record ze_kernel_timestamp_data_t {
        kernelStart: u64,
        kernelEnd: u64,
    }

    record ze_kernel_timestamp_result_t {
        global: ze_kernel_timestamp_data_t,
        context: ze_kernel_timestamp_data_t,
    }

    flags ze_fence_flags_t: "ZE_FENCE_FLAG_" {
        SIGNALED = 0,
    }

    properties ze_fence_desc_t: ZE_STRUCTURE_TYPE_FENCE_DESC = 0x12 {
        flags: ze_fence_flags_t,
    }

    enumeration ze_image_type_t: "ZE_IMAGE_" {
        TYPE_1D = 0,
        TYPE_1DARRAY = 1,
        TYPE_2D = 2,
        TYPE_2DARRAY = 3,
        TYPE_3D = 4,
    }

    enumeration ze_image_format_layout_t: "ZE_IMAGE_FORMAT_" {
        LAYOUT_8 = 0,
        LAYOUT_16 = 1,
        LAYOUT_32 = 2,
        LAYOUT_8_8 = 3,
        LAYOUT_8_8_8_8 = 4,
        LAYOUT_16_16 = 5,
        LAYOUT_16_16_16_16 = 6,
        LAYOUT_32_32 = 7,
        LAYOUT_32_32_32_32 = 8,
    }

    enumeration ze_image_format_type_t: "ZE_IMAGE_FORMAT_TYPE_" {
        UINT = 0,
        SINT = 1,
        UNORM = 2,
        SNORM = 3,
        FLOAT = 4,
    }

    enumeration ze_image_format_swizzle_t: "ZE_IMAGE_FORMAT_SWIZZLE_" {
        R = 0,
        G = 1,
        B = 2,
        A = 3,
    }

    record ze_image_format_t {
        layout: ze_image_format_layout_t,
        r#type: ze_image_format_type_t,
        x: ze_image_format_swizzle_t,
        y: ze_image_format_swizzle_t,
        z: ze_image_format_swizzle_t,
        w: ze_image_format_swizzle_t,
    }

    properties ze_image_desc_t: ZE_STRUCTURE_TYPE_IMAGE_DESC = 0x13 {
        flags: u32,
        r#type: ze_image_type_t,
        format: ze_image_format_t,
        width: u64,
        height: u32,
        depth: u32,
        arraylevels: u32,
        miplevels: u32,
    }

    flags ze_image_sampler_filter_flags_t: "ZE_IMAGE_SAMPLER_FILTER_FLAG_" {
        POINT = 0,
        LINEAR = 1,
    }

    properties ze_image_properties_t: ZE_STRUCTURE_TYPE_IMAGE_PROPERTIES = 0x14 {
        samplerFilterFlags: ze_image_sampler_filter_flags_t,
    }

    enumeration ze_sampler_address_mode_t: "ZE_SAMPLER_ADDRESS_MODE_" {
        NONE = 0,
        REPEAT = 1,
        CLAMP = 2,
        CLAMP_TO_BORDER = 3,
        MIRROR = 4,
    }

    enumeration ze_sampler_filter_mode_t: "ZE_SAMPLER_FILTER_MODE_" {
        NEAREST = 0,
        LINEAR = 1,
    }

    properties ze_sampler_desc_t: ZE_STRUCTURE_TYPE_SAMPLER_DESC = 0x1f {
        addressMode: ze_sampler_address_mode_t,
        filterMode: ze_sampler_filter_mode_t,
        isNormalized: ze_bool_t,
    }

    properties ze_device_mem_alloc_desc_t: ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC = 0x15 {
        flags: u32,
        ordinal: u32,
    }

    properties ze_host_mem_alloc_desc_t: ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC = 0x16 {
        flags: u32,
    }

    properties ze_relaxed_allocation_limits_exp_desc_t: ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC = 0x20001 {
        flags: u32,
    }

    properties ze_physical_mem_desc_t: ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC = 0x20 {
        flags: u32,
        size: usize,
    }

    enumeration ze_memory_access_attribute_t: "ZE_MEMORY_ACCESS_ATTRIBUTE_" {
        NONE = 0,
        READWRITE = 1,
        READONLY = 2,
    }

    enumeration ze_memory_type_t: "ZE_MEMORY_TYPE_" {
        UNKNOWN = 0,
        HOST = 1,
        DEVICE = 2,
        SHARED = 3,
    }

    properties ze_memory_allocation_properties_t: ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES = 0x17 {
        r#type: ze_memory_type_t,
        id: u64,
        pageSize: u64,
    }

    flags ze_driver_memory_free_policy_ext_flags_t: "ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_" {
        BLOCKING_FREE = 0,
        DEFER_FREE = 1,
    }

    properties ze_driver_memory_free_ext_properties_t: ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES = 0x10009 {
        freePolicies: ze_driver_memory_free_policy_ext_flags_t,
    }

    properties ze_memory_free_ext_desc_t: ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC = 0x1000a {
        freePolicy: ze_driver_memory_free_policy_ext_flags_t,
    }

    enumeration ze_module_format_t: "ZE_MODULE_FORMAT_" {
        IL_SPIRV = 0,
        NATIVE = 1,
    }

    record ze_module_constants_t {
        numConstants: u32,
        pConstantIds: Address,
        pConstantValues: Address,
    }

    properties ze_module_desc_t: ZE_STRUCTURE_TYPE_MODULE_DESC = 0x1b {
        format: ze_module_format_t,
        inputSize: usize,
        pInputModule: Address,
        pBuildFlags: Address,
        pConstants: Address,
    }

    properties ze_module_program_exp_desc_t: ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC = 0x20002 {
        count: u32,
        inputSizes: Address,
        pInputModules: Address,
        pBuildFlags: Address,
        pConstants: Address,
    }

    flags ze_module_property_flags_t: "ZE_MODULE_PROPERTY_FLAG_" {
        IMPORTS = 0,
    }

    properties ze_module_properties_t: ZE_STRUCTURE_TYPE_MODULE_PROPERTIES = 0x1c {
        flags: ze_module_property_flags_t,
    }

    properties ze_kernel_desc_t: ZE_STRUCTURE_TYPE_KERNEL_DESC = 0x1d {
        flags: u32,
        pKernelName: Address,
    }

    record ze_kernel_uuid_t {
        kid: [u8; 16],
        mid: [u8; 16],
    }

    properties ze_kernel_properties_t: ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES = 0x1e {
        numKernelArgs: u32,
        requiredGroupSizeX: u32,
        requiredGroupSizeY: u32,
        requiredGroupSizeZ: u32,
        requiredNumSubGroups: u32,
        requiredSubgroupSize: u32,
        maxSubgroupSize: u32,
        maxNumSubgroups: u32,
        localMemSize: u32,
        privateMemSize: u32,
        spillMemSize: u32,
        uuid: ze_kernel_uuid_t,
    }

    properties ze_kernel_preferred_group_size_properties_t: ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES = 0x21 {
        preferredMultiple: u32,
    }

    properties ze_kernel_max_group_size_properties_ext_t: ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES = 0x10013 {
        maxGroupSize: u32,
    }
}
