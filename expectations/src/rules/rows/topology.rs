//! The layout of Intel's GPUs, and power and cooling.

use super::*;

const LAYOUT: &[Term] =
    &[Of("GPU_EU_SLICES"), Of("GPU_SUBSLICES_PER_SLICE"), Of("GPU_EU_COUNT_PER_SUBSLICE")];
const HAS_XE_LAYOUT: &[Condition] = &[("XE_STACK_COUNT", Set)];

const fn count(name: &'static str, query: &'static str, most: i128) -> Rule {
    warning(name, query, Between(1, most))
        .when(&[PROGRAMMABLE])
        .says("A count of a GPU's parts is small and not 0; one that is unknown is unsupported")
}

pub(super) const ROWS: &[Rule] = &[
    count("eus_in_range", "GPU_EU_COUNT", 1 << 20),
    count("slices_in_range", "GPU_EU_SLICES", 1024),
    count("subslices_in_range", "GPU_SUBSLICES_PER_SLICE", 256),
    count("eus_per_subslice_in_range", "GPU_EU_COUNT_PER_SUBSLICE", 256),
    count("threads_per_eu_in_range", "GPU_HW_THREADS_PER_EU", 64),
    count("xe_stacks_in_range", "XE_STACK_COUNT", 64),
    warning("simd_width_in_range", "GPU_EU_SIMD_WIDTH", All(&[PowerOfTwo, Between(4, 128)]))
        .says("An execution unit's SIMD width is a power of two from 4 to 128")
        .when(&[PROGRAMMABLE]),
    // Parts may be fused off, so the layout is only a bound.
    warning("eus_fit_layout", "GPU_EU_COUNT", AtMost(Product(LAYOUT)))
        .says("Each execution unit is in a subslice of a slice"),
    warning("eus_fit_compute_units", "GPU_EU_COUNT", AtMost(Of("MAX_COMPUTE_UNITS")))
        .when(&[("VENDOR_ID", Equal(N(0x8086)))])
        .says("Intel's drivers count each execution unit as a compute unit"),
    warning(
        "eus_fit_xe_layout",
        "GPU_EU_COUNT",
        AtMost(Product(&[
            Of("XE_STACK_COUNT"),
            Of("XE_REGIONS_PER_STACK"),
            Of("XE_CLUSTERS_PER_REGION"),
            Of("XE_CORES_PER_CLUSTER"),
            Of("EUS_PER_XE_CORE"),
        ])),
    )
    .when(HAS_XE_LAYOUT)
    .says("Each execution unit is in a core of a cluster of a region of a stack"),
    warning(
        "lanes_cover_sub_groups",
        "MAX_LANES_PER_HW_THREAD",
        AtLeast(Largest("SUB_GROUP_SIZES_INTEL")),
    )
    .when(HAS_XE_LAYOUT)
    .says("A sub-group runs in one hardware thread"),
    // Level Zero gives -1 for a speed or a limit that it does not know.
    warning("fan_speed_is_a_percentage", "FAN_SPEED", Between(-1, 100))
        .live()
        .says("A fan's speed is a percentage of its greatest, or -1 if it is unknown")
        .citing("UR, UR_DEVICE_INFO_FAN_SPEED"),
    error("power_limits_in_order", "MIN_POWER_LIMIT", AtMost(Of("MAX_POWER_LIMIT")))
        .when(&[("MAX_POWER_LIMIT", AtLeast(N(1)))])
        .says("The least power limit is no more than the greatest"),
    warning(
        "max_power_is_in_milliwatts",
        "MAX_POWER_LIMIT",
        Any(&[Between(2_000, 20_000_000), Equal(N(-1))]),
    )
    .says("A power limit is from 2 W to 20 kW, in milliwatts, or -1 if it is unknown"),
    warning(
        "min_power_is_in_milliwatts",
        "MIN_POWER_LIMIT",
        Any(&[Between(1_000, 20_000_000), Between(-1, 0)]),
    )
    .says("A least power limit is from 1 W to 20 kW, in milliwatts, or 0, or -1 if it is unknown"),
];
