//! Compute units, work-groups, sub-groups, clocks and queues.

use super::*;

const SIZES: &str = "SUB_GROUP_SIZES_INTEL";
/// A size of 0 is one finding, and not also one of each rule that compares with it.
const HAS_WORK_GROUPS: Condition = ("MAX_WORK_GROUP_SIZE", Set);
const HAS_SUB_GROUPS: Condition = ("MAX_NUM_SUB_GROUPS", Set);

pub(super) const ROWS: &[Rule] = &[
    error("compute_units_not_zero", "MAX_COMPUTE_UNITS", AtLeast(N(1)))
        .says("A device has a compute unit")
        .citing("SYCL 2020, info::device::max_compute_units").when(&[PROGRAMMABLE]).certain_for(GPU_OR_CPU),
    warning("compute_units_in_range", "MAX_COMPUTE_UNITS", AtMost(N(1 << 20)))
        .says("No device has over a million compute units"),
    error("backend_units_not_zero", "NUM_COMPUTE_UNITS", AtLeast(N(1)))
        .says("A device has a compute unit, however its backend counts them").when(&[PROGRAMMABLE]).certain_for(GPU_OR_CPU).citing("UR, UR_DEVICE_INFO_NUM_COMPUTE_UNITS"),
    warning(
        "backend_units_fit_compute_units",
        "NUM_COMPUTE_UNITS",
        AtMost(Of("MAX_COMPUTE_UNITS")),
    )
    .says("A backend's own compute units are the same ones, or groups of them"),
    warning("three_dimensions", "MAX_WORK_ITEM_DIMENSIONS", AtLeast(N(3)))
        .when(&[PROGRAMMABLE])
        .says("An index space may have three dimensions")
        .citing("SYCL 2020, info::device::max_work_item_dimensions"),
    error(
        "item_size_for_each_dimension",
        "MAX_WORK_ITEM_SIZES",
        Length(Of("MAX_WORK_ITEM_DIMENSIONS")),
    )
    .says("There is one work-item size for each dimension").certain_for(GPU_OR_CPU),
    error("item_sizes_not_zero", "MAX_WORK_ITEM_SIZES", AtLeast(N(1)))
        .when(&[PROGRAMMABLE, HAS_WORK_GROUPS])
        .says("A work-group has a work-item in each dimension")
        .citing("SYCL 2020, info::device::max_work_item_sizes").certain_for(GPU_OR_CPU),
    warning("item_sizes_fit_work_group", "MAX_WORK_ITEM_SIZES", AtMost(Of("MAX_WORK_GROUP_SIZE")))
        .when(&[HAS_WORK_GROUPS])
        .says("No dimension of a work-group is larger than the whole"),
    warning("item_sizes_start_with_x", "MAX_WORK_ITEM_SIZES", Descending)
        .says("The first dimension is the largest, unless the order was reversed"),
    error("work_group_size_not_zero", "MAX_WORK_GROUP_SIZE", AtLeast(N(1)))
        .says("A work-group holds a work-item")
        .citing("SYCL 2020, info::device::max_work_group_size").when(&[PROGRAMMABLE]).certain_for(GPU_OR_CPU),
    warning(
        "work_group_fits_item_sizes",
        "MAX_WORK_GROUP_SIZE",
        AtMost(Volume("MAX_WORK_ITEM_SIZES")),
    )
    .when(&[PROGRAMMABLE])
    .says("The largest work-group can be laid out within the limits of its dimensions"),
    warning("gpu_work_group_in_range", "MAX_WORK_GROUP_SIZE", Between(16, 16 * KIB))
        .when(&[GPU, HAS_WORK_GROUPS])
        .says("A GPU's work-groups hold some hundreds of work-items"),
    error("work_groups_3d_not_zero", "MAX_WORK_GROUPS_3D", AtLeast(N(1)))
        .says("A launch has a work-group in each dimension").when(&[PROGRAMMABLE]).certain_for(GPU_OR_CPU).citing("UR, UR_DEVICE_INFO_MAX_WORK_GROUPS_3D"),
    warning("work_groups_3d_start_with_x", "MAX_WORK_GROUPS_3D", Descending)
        .says("The first dimension is the largest, unless the order was reversed"),
    warning(
        "gpu_work_groups_3d_in_range",
        "MAX_WORK_GROUPS_3D",
        Any(&[AtLeast(N(0xffff)), Not(&AtLeast(N(1)))]),
    )
    .when(&[GPU])
    .says("A GPU counts work-groups in at least 16 bits; less is likely a work-group's size"),
    error("work_groups_not_zero", "MAX_WORK_GROUPS", AtLeast(N(1)))
        .says("A launch has a work-group").when(&[PROGRAMMABLE]).certain_for(GPU_OR_CPU).citing("UR, UR_DEVICE_INFO_MAX_WORK_GROUPS"),
    warning(
        "work_groups_cover_a_dimension",
        "MAX_WORK_GROUPS",
        AtLeast(Smallest("MAX_WORK_GROUPS_3D")),
    )
    .says("The limit on all work-groups leaves room for those of one dimension"),
    warning("sub_groups_not_zero", "MAX_NUM_SUB_GROUPS", AtLeast(N(1)))
        .says("A work-group holds a sub-group")
        .citing("SYCL 2020, info::device::max_num_sub_groups").when(&[PROGRAMMABLE]),
    warning("sub_groups_fit_work_group", "MAX_NUM_SUB_GROUPS", AtMost(Of("MAX_WORK_GROUP_SIZE")))
        .when(&[HAS_WORK_GROUPS])
        .says("Each sub-group of a work-group holds a work-item"),
    warning(
        "sub_groups_cover_work_group",
        "MAX_WORK_GROUP_SIZE",
        AtMost(Product(&[Of("MAX_NUM_SUB_GROUPS"), Largest(SIZES)])),
    )
    .when(&[HAS_SUB_GROUPS])
    .says("The largest work-group can be split into sub-groups")
    .citing("SYCL 2020, the note on info::device::max_num_sub_groups"),
    warning(
        "sub_groups_can_be_filled",
        "MAX_WORK_GROUP_SIZE",
        AtLeast(Product(&[Of("MAX_NUM_SUB_GROUPS"), Smallest(SIZES)])),
    )
    .when(&[HAS_WORK_GROUPS])
    .says("The most sub-groups, at their smallest, fit into a work-group"),
    error("sub_group_sizes_not_zero", SIZES, AtLeast(N(1))).says(
        "A sub-group holds a work-item; zeros between the sizes are the halves of 8-byte elements",
    ).when(&[PROGRAMMABLE]).certain_for(GPU_OR_CPU).citing("UR, UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL"),
    warning("sub_group_sizes_fit_work_group", SIZES, AtMost(Of("MAX_WORK_GROUP_SIZE")))
        .when(&[HAS_WORK_GROUPS])
        .says("A sub-group is a part of a work-group"),
    warning("sub_group_sizes_are_a_set", SIZES, All(&[PowerOfTwo, Distinct]))
        .when(&[(SIZES, AtLeast(N(1)))])
        .says("Sub-group sizes are powers of two, each listed once"),
    warning(
        "registers_cover_work_group",
        "MAX_REGISTERS_PER_WORK_GROUP",
        All(&[AtLeast(Of("MAX_WORK_GROUP_SIZE")), AtMost(N(1 << 24))]),
    )
    .says("Each work-item of a work-group has a register, and not many thousands"),
    warning("runs_kernels", "EXECUTION_CAPABILITIES", Has(&["KERNEL"]))
        .when(&[PROGRAMMABLE])
        .says("A device runs kernels")
        .citing("OpenCL 3.0, CL_DEVICE_EXECUTION_CAPABILITIES"),
    warning("parameter_size_floor", "MAX_PARAMETER_SIZE", Floor(ByProfile(KIB, 256), GIB))
        .when(&[PROGRAMMABLE, NOT_OPENCL_1_0])
        .says("A kernel takes at least 1 KiB of arguments, or 256 bytes if embedded, and plausibly under 1 GiB")
        .citing("SYCL 2020, info::device::max_parameter_size"),
    warning("printf_buffer_floor", "PRINTF_BUFFER_SIZE", Floor(ByProfile(MIB, KIB), 64 * GIB))
        .when(&[PROGRAMMABLE])
        .says("The printf buffer holds at least 1 MiB, or 1 KiB if embedded, and plausibly under 64 GiB")
        .citing("SYCL 2020, info::device::printf_buffer_size"),
    // A virtual machine may hide the host's clock rate, so 0 is honest of a CPU.
    warning("gpu_has_a_clock", "MAX_CLOCK_FREQUENCY", Set)
        .when(&[GPU])
        .live()
        .says("A GPU's clock runs"),
    warning("clock_is_in_megahertz", "MAX_CLOCK_FREQUENCY", Between(10, 10_000))
        .when(&[("MAX_CLOCK_FREQUENCY", Set), PROGRAMMABLE])
        .live()
        .says("A clock rate in MHz is from 10 to 10,000"),
    warning("timer_is_in_nanoseconds", "PROFILING_TIMER_RESOLUTION", Between(1, 10_000_000))
        .when(&[PROGRAMMABLE])
        .says("A timer's tick lasts from 1 ns to 10 ms; more is likely ticks a second"),
    warning("queues_can_profile", "QUEUE_PROPERTIES", Has(&["PROFILING_ENABLE"]))
        .when(&[PROGRAMMABLE])
        .says("Every device's queues can profile")
        .citing("OpenCL 3.0, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"),
    warning(
        "host_queues_are_the_queues",
        "QUEUE_ON_HOST_PROPERTIES",
        SameAs(Own("QUEUE_PROPERTIES")),
    )
    .says("The queue properties are those of the host's queues")
    .citing("OpenCL 3.0, CL_DEVICE_QUEUE_PROPERTIES"),
    warning(
        "device_queues_floor",
        "QUEUE_ON_DEVICE_PROPERTIES",
        Has(&["OUT_OF_ORDER_EXEC_MODE_ENABLE", "PROFILING_ENABLE"]),
    )
    .when(&[("QUEUE_ON_DEVICE_PROPERTIES", Set)])
    .says("Queues on the device, where there are any, run out of order and can profile")
    .citing("OpenCL 3.0, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES"),
    error("queue_indices_not_zero", "MAX_COMPUTE_QUEUE_INDICES", AtLeast(N(1)))
        .says("A device with no notion of a queue index answers 1")
        .citing("UR, UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES").certain_for(GPU_OR_CPU),
    warning(
        "queue_indices_fit_compute_units",
        "MAX_COMPUTE_QUEUE_INDICES",
        AtMost(Greatest(&[Of("MAX_COMPUTE_UNITS"), N(1)])),
    )
    .says("Each compute queue has a compute unit to run on"),
];
