//! The other objects: against themselves, each other and their device.

use super::*;

const BACKEND: &str = "PLATFORM_INFO_BACKEND";
const OPENCL: Condition = (BACKEND, Is("OPENCL"));
const KERNEL_GROUP: &str = "KERNEL_GROUP_INFO_WORK_GROUP_SIZE";
const KERNEL_SUB_GROUPS: &str = "KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS";
const REQUIRED_SUB_GROUP: &str = "KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL";
const MULTIPLE: &str = "KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";
const GRANULARITY: &str = "VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM";
const PEER_ACCESS: &str = "EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT";

/// UR states no order, and an adapter may take these times from different streams or clocks.
const fn usually_after(name: &'static str, later: &'static str, earlier: &'static str) -> Rule {
    warning(name, later, AtLeast(Of(earlier)))
        .live()
        .says("A command is queued, submitted and started, in that order")
}

const fn after(name: &'static str, later: &'static str, earlier: &'static str) -> Rule {
    error(name, later, AtLeast(Of(earlier)))
        .live()
        .says("A command cannot end before it starts, or be complete before it ends")
}

const fn pooled(name: &'static str, less: &'static str, more: &'static str) -> Rule {
    error(name, less, AtMost(Of(more)))
        .live()
        .says("A pool uses no more than it has reserved, and neither is above its high mark")
}

const fn for_each_device(name: &'static str, array: &'static str, count: &'static str) -> Rule {
    error(name, array, Length(Of(count))).says("The array has one entry for each device")
}

pub(super) const ROWS: &[Rule] = &[
    error("adapter_has_its_platforms_backend", "ADAPTER_INFO_BACKEND", SameAs(Own(BACKEND)))
        .says("An adapter and its platforms have one backend"),
    error("adapter_version_starts_at_1", "ADAPTER_INFO_VERSION", AtLeast(N(1)))
        .says("An adapter's first version is 1")
        .citing("UR, UR_ADAPTER_INFO_VERSION"),
    warning("layers_format", "LOADER_CONFIG_INFO_AVAILABLE_LAYERS", Shaped(Format::Names))
        .says("Layers are separated by semicolons")
        .citing("UR, UR_LOADER_CONFIG_INFO_AVAILABLE_LAYERS"),
    warning("platform_name_is_readable", "PLATFORM_INFO_NAME", Shaped(Format::Name))
        .says("A platform has a name"),
    warning("platform_vendor_is_readable", "PLATFORM_INFO_VENDOR_NAME", Shaped(Format::Name))
        .says("A platform has a vendor"),
    warning("platform_version_is_a_version", "PLATFORM_INFO_VERSION", Shaped(Format::Version))
        .says("A platform's version holds a number"),
    warning("platform_profile_is_defined", "PLATFORM_INFO_PROFILE", Shaped(Format::Profile))
        .when(&[OPENCL])
        .says("OpenCL has two profiles"),
    warning(
        "platform_extension_names_format",
        "PLATFORM_INFO_EXTENSIONS",
        Shaped(Format::Extensions),
    )
    .says("Extensions are separated by spaces alone, so a comma becomes a part of a name")
    .citing("OpenCL 3.0, CL_PLATFORM_EXTENSIONS"),
    warning("full_platform_has_a_compiler", "PLATFORM_INFO_PROFILE", Mentions("embedded"))
        .when(&[OPENCL, ("COMPILER_AVAILABLE", Clear), PROGRAMMABLE])
        .says("Only a device of an embedded platform may lack a compiler")
        .citing("OpenCL 3.0, CL_DEVICE_COMPILER_AVAILABLE"),
    warning("opencl_device_is_on_opencl", BACKEND, Is("OPENCL"))
        .when(&[("VERSION", Shaped(Format::OpenClVersion))])
        .says("A device with a version of OpenCL is on an OpenCL platform"),
    warning("cuda_platform_has_nvidia_devices", BACKEND, Not(&Is("CUDA")))
        .when(&[("VENDOR_ID", Not(&Equal(N(0x10de))))])
        .says("The devices of a CUDA platform are NVIDIA's"),
    warning("cpu_platform_has_cpus", BACKEND, Not(&Is("NATIVE_CPU")))
        .when(&[("TYPE", Not(&Is("CPU")))])
        .says("The devices of the native CPU platform are CPUs"),
    for_each_device(
        "context_counts_its_devices",
        "CONTEXT_INFO_DEVICES",
        "CONTEXT_INFO_NUM_DEVICES",
    ),
    for_each_device(
        "program_counts_its_devices",
        "PROGRAM_INFO_DEVICES",
        "PROGRAM_INFO_NUM_DEVICES",
    ),
    for_each_device(
        "program_has_a_binary_for_each_device",
        "PROGRAM_INFO_BINARY_SIZES",
        "PROGRAM_INFO_NUM_DEVICES",
    ),
    error(
        "program_counts_its_kernels",
        "PROGRAM_INFO_KERNEL_NAMES",
        Length(Of("PROGRAM_INFO_NUM_KERNELS")),
    )
    .says("A program names each of its kernels, with semicolons between them"),
    error("built_program_has_a_binary_type", "PROGRAM_BUILD_INFO_BINARY_TYPE", Not(&Is("NONE")))
        .when(&[("PROGRAM_BUILD_INFO_STATUS", Is("SUCCESS"))])
        .says("A build that succeeded left a binary"),
    usually_after(
        "submitted_after_queued",
        "PROFILING_INFO_COMMAND_SUBMIT",
        "PROFILING_INFO_COMMAND_QUEUED",
    ),
    usually_after(
        "started_after_submitted",
        "PROFILING_INFO_COMMAND_START",
        "PROFILING_INFO_COMMAND_SUBMIT",
    ),
    after("ended_after_started", "PROFILING_INFO_COMMAND_END", "PROFILING_INFO_COMMAND_START"),
    after("completed_after_ended", "PROFILING_INFO_COMMAND_COMPLETE", "PROFILING_INFO_COMMAND_END"),
    error(
        "image_row_fits_its_pitch",
        "IMAGE_INFO_ROW_PITCH",
        AtLeast(Product(&[Of("IMAGE_INFO_WIDTH"), Of("IMAGE_INFO_ELEMENT_SIZE")])),
    )
    .when(&[("IMAGE_INFO_ROW_PITCH", Set)])
    .says("The rows of an image do not overlap"),
    pooled(
        "pool_uses_what_it_reserved",
        "USM_POOL_INFO_USED_CURRENT_EXP",
        "USM_POOL_INFO_RESERVED_CURRENT_EXP",
    ),
    pooled(
        "pool_use_is_under_its_mark",
        "USM_POOL_INFO_USED_CURRENT_EXP",
        "USM_POOL_INFO_USED_HIGH_EXP",
    ),
    pooled(
        "pool_reserve_is_under_its_mark",
        "USM_POOL_INFO_RESERVED_CURRENT_EXP",
        "USM_POOL_INFO_RESERVED_HIGH_EXP",
    ),
    warning("granularity_is_a_page", GRANULARITY, All(&[PowerOfTwo, Between(4 * KIB, GIB)]))
        .says("Virtual memory is mapped in pages, from 4 KiB to 1 GiB"),
    error(
        "recommended_granularity_is_allowed",
        "VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED",
        All(&[AtLeast(Of(GRANULARITY)), MultipleOf(Of(GRANULARITY))]),
    )
    .says("The recommended granularity is a whole number of the least"),
    error(
        "kernel_is_in_its_program",
        "KERNEL_INFO_FUNCTION_NAME",
        Among(Own("PROGRAM_INFO_KERNEL_NAMES")),
    )
    .says("A program names the kernels that are made from it"),
    error(
        "kernel_work_group_fits_device",
        KERNEL_GROUP,
        All(&[AtLeast(N(1)), AtMost(Of("MAX_WORK_GROUP_SIZE"))]),
    )
    .says("A kernel's largest work-group is one that the device can run"),
    error(
        "kernel_work_group_holds_required",
        KERNEL_GROUP,
        AtLeast(Volume("KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE")),
    )
    .says("A kernel can run at the work-group size that it requires"),
    error("kernel_global_size_not_zero", "KERNEL_GROUP_INFO_GLOBAL_WORK_SIZE", AtLeast(N(1)))
        .says("A kernel can be launched on a work-item in each dimension")
        .citing("UR, UR_KERNEL_GROUP_INFO_GLOBAL_WORK_SIZE"),
    warning("kernel_registers_in_range", "KERNEL_INFO_NUM_REGS", Between(1, 64 * KIB)).says(
        "A kernel that does anything uses a register; a number that is unknown is unsupported",
    ),
    error(
        "kernel_local_mem_fits_device",
        "KERNEL_GROUP_INFO_LOCAL_MEM_SIZE",
        AtMost(Of("LOCAL_MEM_SIZE")),
    )
    .says("A kernel that can run needs no more local memory than there is"),
    warning(
        "kernel_private_mem_in_range",
        "KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE",
        AtMost(N(16 * MIB)),
    )
    .says("A work-item of a small kernel needs little private memory"),
    // The multiple is a hint, which a device with small work-groups may be unable to follow.
    error(
        "kernel_multiple_fits_device",
        MULTIPLE,
        All(&[AtLeast(N(1)), AtMost(Of("MAX_WORK_GROUP_SIZE"))]),
    )
    .certain_for((MULTIPLE, Clear))
    .says("Some work-group is a multiple of the preferred size"),
    // Where OpenCL has no sub-groups the device counts 0, and an adapter makes up a kernel's one.
    error("kernel_sub_groups_fit_device", KERNEL_SUB_GROUPS, AtMost(Of("MAX_NUM_SUB_GROUPS")))
        .says("A kernel has no more sub-groups in a work-group than the device allows")
        .certain_for(("MAX_NUM_SUB_GROUPS", Set)),
    warning("kernel_has_sub_groups", KERNEL_SUB_GROUPS, AtLeast(N(1)))
        .says("A kernel's work-group holds a sub-group"),
    error(
        "kernel_sub_groups_hold_required",
        "KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS",
        AtMost(Of(KERNEL_SUB_GROUPS)),
    )
    .says("A kernel can run with the number of sub-groups that it requires"),
    warning(
        "kernel_sub_group_size_is_the_devices",
        "KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE",
        Among(Own("SUB_GROUP_SIZES_INTEL")),
    )
    .says("A kernel's sub-groups have one of the device's sizes"),
    error(
        "required_sub_group_size_is_the_devices",
        REQUIRED_SUB_GROUP,
        Among(Own("SUB_GROUP_SIZES_INTEL")),
    )
    .when(&[(REQUIRED_SUB_GROUP, Set)])
    .says("A kernel that was built requires a sub-group size that the device has"),
    error("peer_atomics_need_access", "EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT", Not(&Equal(N(1))))
        .when(&[(PEER_ACCESS, Not(&Equal(N(1))))])
        .says("Atomics over a link need the link"),
];
