//! How each query is compared. Every device and platform query is in exactly one row, and a row
//! holds for the APIs that it names.

use super::Api::{self, *};
use super::comparison::Comparison::{self, LeftOut};
use super::comparison::{ALIGNED, CAPPED, CHOSEN, LIKELY, NEEDED, Row, SAME};
use super::comparison::{both, must, row, should};
use super::relation::Relation::{self, *};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Queries that the tables hold steady, and that one API may answer with a live value.
pub(super) const MOVING: &[&str] = &["MAX_CLOCK_FREQUENCY"];

/// The APIs against whose drivers and adapters every row has been checked.
const DRIVERS: &[Api] = &[LevelZero, OpenCl, Cuda];

const OF_THE_API: Comparison = LeftOut("it tells of an API and its driver, not of the device");
const LESS_IN_OPENCL: Comparison =
    LeftOut("NVIDIA's OpenCL offers less of the device than CUDA does");

const fn within(percent: i128) -> Relation {
    Near { percent, slack: 0 }
}

pub(super) fn find(query: &str) -> Option<&'static Row> {
    static INDEX: LazyLock<HashMap<&str, &Row>> = LazyLock::new(|| {
        ROWS.iter().flat_map(|row| row.queries.iter().map(move |query| (*query, row))).collect()
    });
    INDEX.get(query).copied()
}

#[rustfmt::skip]
pub(super) static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| vec![
    // Identity.
    row(DRIVERS, SAME, &["TYPE", "DEVICE_ID", "LUID", "NODE_MASK", "IP_VERSION", "IS_INTEGRATED_GPU",
        "ENDIAN_LITTLE", "ADDRESS_BITS"]),
    // The device of an adapter for the host is the adapter's own making, and so are its numbers.
    row(DRIVERS, SAME, &["VENDOR_ID"]).on(Host, should(EqualUnlessAbsent)),
    row(DRIVERS, LIKELY, &["VENDOR"]).on(Host, should(SameMaker)),
    // UR leaves the wording of names and versions to the adapter, and a device may come and go.
    row(DRIVERS, LIKELY, &["NAME", "AVAILABLE", "PROFILE"]),
    // Under MIG, CUDA has one UUID for the board and another for the instance.
    row(DRIVERS, SAME, &["UUID"]).on(Cuda, LIKELY),
    row(DRIVERS, must(SameAddress), &["PCI_ADDRESS"]),
    row(DRIVERS, LIKELY, &["DRIVER_VERSION"]).on(LevelZero, should(Contained)).across(DRIVERS, OF_THE_API),
    row(DRIVERS, LIKELY, &["VERSION", "PLATFORM_INFO_NAME", "PLATFORM_INFO_VENDOR_NAME", "PLATFORM_INFO_PROFILE",
        "PLATFORM_INFO_BACKEND"]).across(DRIVERS, OF_THE_API),
    row(DRIVERS, should(Contained), &["PLATFORM_INFO_VERSION"]).across(DRIVERS, OF_THE_API),
    row(DRIVERS, should(Contained), &["BACKEND_RUNTIME_VERSION"])
        .on(LevelZero, LeftOut("the API's version and the driver's are both a runtime's version"))
        .across(DRIVERS, OF_THE_API),
    row(DRIVERS, LeftOut("UR leaves the format and the content to the adapter"),
        &["EXTENSIONS", "PLATFORM_INFO_EXTENSIONS"]),
    row(DRIVERS, LeftOut("UR's objects are not the native API's"),
        &["PLATFORM", "PARENT_DEVICE", "REFERENCE_COUNT", "COMPONENT_DEVICES", "COMPOSITE_DEVICE",
        "PLATFORM_INFO_ADAPTER"]),

    // Compute. Level Zero's layout counts the parts that are fused off, and an adapter need not.
    row(DRIVERS, SAME, &["MAX_COMPUTE_UNITS"])
        .on(LevelZero, both(AtMost, within(150)))
        .on(Host, should(AtMost))
        .across(DRIVERS, should(within(150))),
    row(DRIVERS, CAPPED, &["NUM_COMPUTE_UNITS"]).on(Cuda, SAME).on(Host, should(AtMost)),
    row(DRIVERS, CAPPED, &["MAX_WORK_ITEM_DIMENSIONS", "MAX_WORK_ITEM_SIZES", "MAX_WORK_GROUP_SIZE",
        "MAX_REGISTERS_PER_WORK_GROUP"]),
    row(DRIVERS, CAPPED, &["MAX_WORK_GROUPS_3D"]).across(DRIVERS, OF_THE_API),
    row(DRIVERS, CAPPED, &["MAX_WORK_GROUPS"]).on(Cuda, NEEDED).across(DRIVERS, OF_THE_API),
    // Where OpenCL has no sub-groups, an adapter makes up the one that SYCL needs.
    row(DRIVERS, CAPPED, &["MAX_NUM_SUB_GROUPS"])
        .on(OpenCl, must(EqualUnlessAbsent)).across(&[Cuda], LESS_IN_OPENCL),
    row(DRIVERS, both(Subset, SameSet), &["SUB_GROUP_SIZES_INTEL"]),
    row(DRIVERS, CAPPED, &["SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS"]).across(&[Cuda], LESS_IN_OPENCL),
    // OpenCL may give the rate of the moment. A wrong unit is out by a thousand.
    row(DRIVERS, SAME, &["MAX_CLOCK_FREQUENCY"])
        .on(OpenCl, must(within(2000)))
        .on(Host, should(within(2000)))
        .across(DRIVERS, should(within(2000))),
    row(DRIVERS, CAPPED, &["EXECUTION_CAPABILITIES", "MAX_PARAMETER_SIZE", "PRINTF_BUFFER_SIZE"])
        .across(&[Cuda], OF_THE_API),
    // Newer Level Zero gives ticks a second, which an adapter may round either way.
    row(DRIVERS, SAME, &["PROFILING_TIMER_RESOLUTION"])
        .on(LevelZero, must(Near { percent: 100, slack: 1 }))
        .across(DRIVERS, should(Near { percent: 100, slack: 1 }))
        .across(&[Cuda], OF_THE_API),
    // A queue that keeps its order will do for one that need not.
    row(DRIVERS, LIKELY, &["QUEUE_PROPERTIES", "QUEUE_ON_HOST_PROPERTIES", "PREFERRED_INTEROP_USER_SYNC"])
        .across(&[Cuda], OF_THE_API),
    row(DRIVERS, CAPPED, &["QUEUE_ON_DEVICE_PROPERTIES"]).across(DRIVERS, OF_THE_API),
    row(DRIVERS, CAPPED, &["MAX_COMPUTE_QUEUE_INDICES"]).across(DRIVERS, OF_THE_API),
    // The other launch properties are an adapter's own work.
    row(DRIVERS, must(SameFlag("COOPERATIVE")), &["KERNEL_LAUNCH_CAPABILITIES"])
        .on(Cuda, both(SameFlag("COOPERATIVE"), SameFlag("CLUSTER_DIMENSION")))
        .across(DRIVERS, OF_THE_API),
    row(DRIVERS, CAPPED, &["COOPERATIVE_KERNEL_SUPPORT_EXP", "CLUSTER_LAUNCH_EXP", "ASYNC_BARRIER"])
        .across(DRIVERS, OF_THE_API),

    // Programs. Level Zero names only its newest SPIR-V, and OpenCL may list them all.
    row(DRIVERS, CAPPED, &["COMPILER_AVAILABLE", "LINKER_AVAILABLE"]),
    row(DRIVERS, both(NoneIfNone, SharedWord), &["IL_VERSION"])
        .on(OpenCl, both(NoneIfNone, SameWords))
        .across(DRIVERS, should(SharedWord))
        .across(&[Cuda], OF_THE_API),
    row(DRIVERS, both(AtMost, SameWords), &["BUILT_IN_KERNELS"]).across(DRIVERS, OF_THE_API),
    row(DRIVERS, LIKELY, &["PROGRAM_SET_SPECIALIZATION_CONSTANTS"])
        .on(OpenCl, should(AtLeast)).across(&[Cuda], OF_THE_API),

    // Arithmetic. How wide a vector should be is an adapter's advice.
    row(DRIVERS, CHOSEN, &["PREFERRED_VECTOR_WIDTH_CHAR", "PREFERRED_VECTOR_WIDTH_SHORT",
        "PREFERRED_VECTOR_WIDTH_INT",
        "PREFERRED_VECTOR_WIDTH_LONG", "PREFERRED_VECTOR_WIDTH_LONG_LONG", "PREFERRED_VECTOR_WIDTH_FLOAT",
        "PREFERRED_VECTOR_WIDTH_DOUBLE"]),
    row(DRIVERS, CHOSEN, &["NATIVE_VECTOR_WIDTH_CHAR", "NATIVE_VECTOR_WIDTH_SHORT", "NATIVE_VECTOR_WIDTH_INT",
        "NATIVE_VECTOR_WIDTH_LONG", "NATIVE_VECTOR_WIDTH_LONG_LONG", "NATIVE_VECTOR_WIDTH_FLOAT",
        "NATIVE_VECTOR_WIDTH_DOUBLE"]).on(Host, should(AtMost)),
    row(DRIVERS, CHOSEN, &["PREFERRED_VECTOR_WIDTH_HALF", "NATIVE_VECTOR_WIDTH_HALF"])
        .across(&[Cuda], LESS_IN_OPENCL),
    row(DRIVERS, CAPPED, &["SINGLE_FP_CONFIG"]),
    // OpenCL defines the flag for division and square roots for single precision alone.
    row(DRIVERS, CAPPED, &["DOUBLE_FP_CONFIG"])
        .on(Cuda, should(SameFlagsBut("CORRECTLY_ROUNDED_DIVIDE_SQRT")))
        .across(DRIVERS, should(SameFlagsBut("CORRECTLY_ROUNDED_DIVIDE_SQRT"))),
    row(DRIVERS, CAPPED, &["HALF_FP_CONFIG"])
        .on(Cuda, should(BothOrNeither))
        .across(DRIVERS, should(SameFlagsBut("CORRECTLY_ROUNDED_DIVIDE_SQRT")))
        .across(&[Cuda], LESS_IN_OPENCL),
    // Some drivers have the conversions and do not list them, or list them for the whole driver.
    row(DRIVERS, LIKELY, &["BFLOAT16", "BFLOAT16_CONVERSIONS_NATIVE"]).across(&[Cuda], LESS_IN_OPENCL),
    row(DRIVERS, CAPPED, &["ATOMIC_64"]),
    row(DRIVERS, CAPPED, &["ATOMIC_MEMORY_ORDER_CAPABILITIES", "ATOMIC_MEMORY_SCOPE_CAPABILITIES",
        "ATOMIC_FENCE_ORDER_CAPABILITIES", "ATOMIC_FENCE_SCOPE_CAPABILITIES"])
        .on(Cuda, LIKELY).across(&[Cuda], LESS_IN_OPENCL),

    // Memory. An adapter may keep a little back, and others may take what is free at any time.
    row(DRIVERS, both(within(110), Equal), &["GLOBAL_MEM_SIZE"])
        .on(Host, should(within(110)))
        .across(DRIVERS, should(within(110))),
    row(DRIVERS, should(Near { percent: 150, slack: 1 << 30 }), &["GLOBAL_MEM_FREE"]),
    row(DRIVERS, CAPPED, &["MAX_MEM_ALLOC_SIZE"]).on(Cuda, NEEDED).across(&[Cuda], LESS_IN_OPENCL),
    row(DRIVERS, CAPPED, &["MAX_CONSTANT_BUFFER_SIZE"]),
    row(DRIVERS, SAME, &["GLOBAL_MEM_CACHE_TYPE", "LOCAL_MEM_TYPE", "ERROR_CORRECTION_SUPPORT",
        "HOST_UNIFIED_MEMORY"]),
    row(DRIVERS, SAME, &["GLOBAL_MEM_CACHELINE_SIZE"]).on(Host, should(EqualUnlessAbsent)),
    // Level Zero may list several caches.
    row(DRIVERS, SAME, &["GLOBAL_MEM_CACHE_SIZE"])
        .on(LevelZero, CHOSEN)
        .on(Host, should(EqualUnlessAbsent))
        .across(&[Cuda], LeftOut("NVIDIA's OpenCL gives another cache than the L2")),
    row(DRIVERS, ALIGNED, &["MEM_BASE_ADDR_ALIGN"]).on(Cuda, LIKELY),
    // A CUDA kernel may opt in to more shared memory than a block has by default.
    row(DRIVERS, SAME, &["LOCAL_MEM_SIZE"]).on(Cuda, should(AtLeast)),
    row(DRIVERS, CAPPED, &["MAX_CONSTANT_ARGS"])
        .across(DRIVERS, LeftOut("only OpenCL sets constant arguments apart")),
    // Level Zero may list several memories.
    row(DRIVERS, SAME, &["MEMORY_CLOCK_RATE", "MEMORY_BUS_WIDTH"]).on(LevelZero, CHOSEN),
    row(DRIVERS, should(within(110)), &["MAX_MEMORY_BANDWIDTH"]),
    // CUDA's attributes bound the flags, and do not settle them.
    row(DRIVERS, CAPPED, &["USM_HOST_SUPPORT", "USM_DEVICE_SUPPORT", "USM_SINGLE_SHARED_SUPPORT",
        "USM_CROSS_SHARED_SUPPORT", "USM_SYSTEM_SHARED_SUPPORT"])
        .on(Cuda, both(AtMost, BothOrNeither)).across(&[Cuda], LESS_IN_OPENCL),
    row(DRIVERS, CAPPED, &["VIRTUAL_MEMORY_SUPPORT"]).across(DRIVERS, OF_THE_API),

    // Images. CUDA has limits for textures and for surfaces, and an adapter may use either.
    row(DRIVERS, CAPPED, &["IMAGE_SUPPORT"]),
    row(DRIVERS, CAPPED, &["IMAGE2D_MAX_WIDTH", "IMAGE2D_MAX_HEIGHT", "IMAGE3D_MAX_DEPTH", "IMAGE_MAX_BUFFER_SIZE",
        "IMAGE_MAX_ARRAY_SIZE", "MAX_READ_IMAGE_ARGS", "MAX_WRITE_IMAGE_ARGS", "MAX_READ_WRITE_IMAGE_ARGS",
        "MAX_SAMPLERS"]).on(Cuda, LIKELY).across(&[Cuda], LESS_IN_OPENCL),
    row(DRIVERS, CAPPED, &["IMAGE3D_MAX_WIDTH", "IMAGE3D_MAX_HEIGHT"])
        .on(Cuda, LIKELY)
        .across(DRIVERS, LeftOut("Level Zero has one limit for all three dimensions"))
        .across(&[Cuda], LESS_IN_OPENCL),
    row(DRIVERS, CAPPED, &["IMAGE_SRGB"]).across(DRIVERS, OF_THE_API),
    row(DRIVERS, ALIGNED, &["IMAGE_PITCH_ALIGN_EXP"]).across(DRIVERS, OF_THE_API),
    row(DRIVERS, CAPPED, &["MAX_IMAGE_LINEAR_WIDTH_EXP", "MAX_IMAGE_LINEAR_HEIGHT_EXP",
        "MAX_IMAGE_LINEAR_PITCH_EXP"])
        .across(DRIVERS, OF_THE_API),
    row(DRIVERS, CAPPED, &["BINDLESS_IMAGES_SUPPORT_EXP", "BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP",
        "BINDLESS_IMAGES_1D_USM_SUPPORT_EXP", "BINDLESS_IMAGES_2D_USM_SUPPORT_EXP",
        "BINDLESS_IMAGES_GATHER_SUPPORT_EXP", "BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP",
        "BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP", "BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP",
        "BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP", "BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP",
        "BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP", "BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP",
        "BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP", "IMAGE_ARRAY_SUPPORT_EXP", "MIPMAP_SUPPORT_EXP",
        "MIPMAP_ANISOTROPY_SUPPORT_EXP", "MIPMAP_MAX_ANISOTROPY_EXP", "MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP",
        "CUBEMAP_SUPPORT_EXP", "CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP"]).across(DRIVERS, OF_THE_API),

    // Partitions. An adapter may split a Level Zero device by its compute queues as well.
    row(DRIVERS, CAPPED, &["PARTITION_MAX_SUB_DEVICES", "PARTITION_AFFINITY_DOMAIN"]).on(LevelZero, LIKELY),
    row(DRIVERS, both(Subset, SameSet), &["SUPPORTED_PARTITIONS"]).on(LevelZero, should(AtLeast)),
    row(DRIVERS, SAME, &["PARTITION_TYPE"]).across(DRIVERS, OF_THE_API),

    // Topology and power.
    row(DRIVERS, SAME, &["GPU_EU_COUNT"]).on(LevelZero, CAPPED),
    row(DRIVERS, SAME, &["GPU_EU_SIMD_WIDTH", "GPU_EU_SLICES", "GPU_SUBSLICES_PER_SLICE",
        "GPU_EU_COUNT_PER_SUBSLICE", "GPU_HW_THREADS_PER_EU", "XE_STACK_COUNT", "XE_REGIONS_PER_STACK",
        "XE_CLUSTERS_PER_REGION", "XE_CORES_PER_CLUSTER", "EUS_PER_XE_CORE", "MAX_LANES_PER_HW_THREAD"]),
    row(DRIVERS, should(Near { percent: 100, slack: 25 }), &["FAN_SPEED"]),
    // Sysman has limits for several power domains, in an older and a newer form.
    row(DRIVERS, SAME, &["MIN_POWER_LIMIT", "MAX_POWER_LIMIT"]).on(LevelZero, LIKELY),
    row(DRIVERS, LeftOut("the reasons may change between the two calls"), &["CURRENT_CLOCK_THROTTLE_REASONS"]),

    // Features that the native API has as such.
    row(DRIVERS, CAPPED, &["MEM_CHANNEL_SUPPORT", "HOST_PIPE_READ_WRITE_SUPPORT"]),
    row(DRIVERS, CAPPED, &["GLOBAL_VARIABLE_SUPPORT", "TIMESTAMP_RECORDING_SUPPORT_EXP",
        "COMMAND_BUFFER_SUPPORT_EXP",
        "EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP", "EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP",
        "MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP", "IPC_MEMORY_SUPPORT_EXP", "USM_P2P_SUPPORT_EXP",
        "ASYNC_USM_ALLOCATIONS_SUPPORT_EXP", "CLOCK_SUB_GROUP_SUPPORT_EXP", "CLOCK_WORK_GROUP_SUPPORT_EXP",
        "CLOCK_DEVICE_SUPPORT_EXP", "2D_BLOCK_ARRAY_CAPABILITIES_EXP"]).across(DRIVERS, OF_THE_API),
    // Features that an adapter builds on the native API, if it chooses to.
    row(DRIVERS, NEEDED, &["COMMAND_BUFFER_UPDATE_SUPPORT_EXP", "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP",
        "GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP", "PER_EVENT_PROFILING_SUPPORT_EXP", "IPC_EVENT_SUPPORT_EXP",
        "IPC_PHYSICAL_MEMORY_SUPPORT_EXP", "USM_HOST_ALLOC_REGISTER_SUPPORT_EXP"]).across(DRIVERS, OF_THE_API),
    row(DRIVERS, LeftOut("it is the adapter's own work, of which no native query tells"), &[
        "BUILD_ON_SUBDEVICE", "KERNEL_SET_SPECIALIZATION_CONSTANTS", "ESIMD_SUPPORT", "USM_POOL_SUPPORT",
        "USE_NATIVE_ASSERT", "COMMAND_BUFFER_EVENT_SUPPORT_EXP", "COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP",
        "ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP", "ENQUEUE_HOST_TASK_SUPPORT_EXP", "LOW_POWER_EVENTS_SUPPORT_EXP",
        "REUSABLE_EVENTS_SUPPORT_EXP", "MULTI_DEVICE_COMPILE_SUPPORT_EXP", "DEVICE_WAIT_SUPPORT_EXP",
        "DYNAMIC_LINK_SUPPORT_EXP", "USM_CONTEXT_MEMCPY_SUPPORT_EXP", "LAUNCH_PROPERTIES_SUPPORT_EXP"]),
]);
