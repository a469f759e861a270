//! What is known of a query that its header does not say in a form that a program can read.
//! Queries go by their canonical names.

use crate::Unit;

/// Whether its value may change between two calls.
pub(crate) fn live(name: &str) -> bool {
    name.ends_with("REFERENCE_COUNT")
        || matches!(
            name,
            "GLOBAL_MEM_FREE"
                | "FAN_SPEED"
                | "CURRENT_CLOCK_THROTTLE_REASONS"
                | "QUEUE_INFO_EMPTY"
                | "EVENT_INFO_COMMAND_EXECUTION_STATUS"
                | "USM_POOL_INFO_RESERVED_CURRENT_EXP"
                | "USM_POOL_INFO_RESERVED_HIGH_EXP"
                | "USM_POOL_INFO_USED_CURRENT_EXP"
                | "USM_POOL_INFO_USED_HIGH_EXP"
        )
        // A vendor's own readings, which would otherwise fail `stable` now and then.
        || name.starts_with("CURRENT_")
        || name.ends_with("_FREE")
        || name.ends_with("TEMPERATURE")
        || name.ends_with("UTILIZATION")
}

/// Whether it belongs to an experimental feature.
pub(crate) fn experimental(name: &str) -> bool {
    // The specification defines the last among its experimental features, with no suffix.
    name.ends_with("_EXP") || name.starts_with("EXP_") || name == "IS_INTEGRATED_GPU"
}

/// Whether its array may have no elements.
pub(crate) fn may_be_empty(name: &str) -> bool {
    matches!(
        name,
        "SUPPORTED_PARTITIONS" | "PARTITION_TYPE" | "COMPONENT_DEVICES" | "PROGRAM_INFO_IL"
    )
}

/// The type to take where the header's `spelling` is at odds with its own description.
pub(crate) fn corrected_type<'a>(name: &str, spelling: &'a str) -> &'a str {
    match (name, spelling) {
        // An intermediate language is binary, and has no closing NUL.
        ("PROGRAM_INFO_IL", "char[]") => "uint8_t[]",
        _ => spelling,
    }
}

/// What its number counts.
pub(crate) fn unit(name: &str) -> Option<Unit> {
    Some(match name {
        "MAX_MEM_ALLOC_SIZE"
        | "MAX_PARAMETER_SIZE"
        | "GLOBAL_MEM_CACHELINE_SIZE"
        | "GLOBAL_MEM_CACHE_SIZE"
        | "GLOBAL_MEM_SIZE"
        | "GLOBAL_MEM_FREE"
        | "MAX_CONSTANT_BUFFER_SIZE"
        | "LOCAL_MEM_SIZE"
        | "PRINTF_BUFFER_SIZE"
        | "IMAGE_PITCH_ALIGN_EXP"
        | "MAX_IMAGE_LINEAR_PITCH_EXP"
        | "MEM_INFO_SIZE"
        | "IMAGE_INFO_ELEMENT_SIZE"
        | "IMAGE_INFO_ROW_PITCH"
        | "IMAGE_INFO_SLICE_PITCH"
        | "USM_ALLOC_INFO_SIZE"
        | "USM_POOL_INFO_RELEASE_THRESHOLD_EXP"
        | "USM_POOL_INFO_MAXIMUM_SIZE_EXP"
        | "USM_POOL_INFO_RESERVED_CURRENT_EXP"
        | "USM_POOL_INFO_RESERVED_HIGH_EXP"
        | "USM_POOL_INFO_USED_CURRENT_EXP"
        | "USM_POOL_INFO_USED_HIGH_EXP"
        | "VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM"
        | "VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED"
        | "PHYSICAL_MEM_INFO_SIZE"
        | "PROGRAM_INFO_BINARY_SIZES"
        | "KERNEL_INFO_SPILL_MEM_SIZE"
        | "KERNEL_GROUP_INFO_LOCAL_MEM_SIZE"
        | "KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE" => Unit::Bytes,
        "ADDRESS_BITS" | "MEM_BASE_ADDR_ALIGN" | "MEMORY_BUS_WIDTH" => Unit::Bits,
        "MAX_MEMORY_BANDWIDTH" => Unit::BytesPerSecond,
        "MAX_CLOCK_FREQUENCY" | "MEMORY_CLOCK_RATE" => Unit::Megahertz,
        "PROFILING_TIMER_RESOLUTION" => Unit::Nanoseconds,
        _ if name.starts_with("PROFILING_INFO_") => Unit::Nanoseconds,
        "MIN_POWER_LIMIT" | "MAX_POWER_LIMIT" => Unit::Milliwatts,
        "FAN_SPEED" => Unit::Percent,
        "VENDOR_ID" | "DEVICE_ID" | "IP_VERSION" | "NODE_MASK" | "UUID" | "LUID" => Unit::Hex,
        _ => return None,
    })
}
