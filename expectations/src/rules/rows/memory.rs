//! Global, cached, constant and local memory.

use super::*;

const GLOBAL: &str = "GLOBAL_MEM_SIZE";
const CACHED: Condition = ("GLOBAL_MEM_CACHE_TYPE", Not(&Is("NONE")));

pub(super) const ROWS: &[Rule] = &[
    warning("address_bits_32_or_64", "ADDRESS_BITS", Any(&[Equal(N(32)), Equal(N(64))]))
        .says("An address has 32 or 64 bits")
        .citing("SYCL 2020, info::device::address_bits").when(&[PROGRAMMABLE]),
    error("global_mem_not_zero", GLOBAL, AtLeast(N(1)))
        .when(&[PROGRAMMABLE])
        .says("A device has memory").certain_for(GPU_OR_CPU).citing("UR, UR_DEVICE_INFO_GLOBAL_MEM_SIZE"),
    warning("global_mem_in_range", GLOBAL, Between(32 * MIB, 1 << 52))
        .when(&[(GLOBAL, Set), PROGRAMMABLE])
        .says("Global memory, in bytes, is from 32 MiB to 4 PiB"),
    warning("global_mem_is_addressable", GLOBAL, AtMost(TwoToThe("ADDRESS_BITS")))
        .says("The device's addresses reach all of its memory").when(&[PROGRAMMABLE]),
    error("alloc_not_zero", "MAX_MEM_ALLOC_SIZE", AtLeast(N(1)))
        .when(&[PROGRAMMABLE])
        .says("Some memory can be allocated").certain_for(GPU_OR_CPU).citing("UR, UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE"),
    // An NPU may have no memory of its own, and allocate in the host's.
    error("alloc_fits_global_mem", "MAX_MEM_ALLOC_SIZE", AtMost(Of(GLOBAL)))
        .when(&[PROGRAMMABLE])
        .says("No allocation is larger than the memory that it is made in").certain_for(GPU_OR_CPU),
    warning(
        "alloc_floor",
        "MAX_MEM_ALLOC_SIZE",
        AtLeast(Greatest(&[Least(&[N(GIB), Over(GLOBAL, 4)]), ByProfile(32 * MIB, MIB)])),
    )
    .when(&[PROGRAMMABLE])
    .says("An allocation may take a quarter of the memory or 1 GiB, and at least 32 MiB in the full profile")
    .citing("OpenCL 3.0, CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    error("free_fits_global_mem", "GLOBAL_MEM_FREE", AtMost(Of(GLOBAL)))
        .live()
        .says("No more memory is free than there is").certain_for(GPU_OR_CPU),
    warning(
        "some_memory_is_free",
        "GLOBAL_MEM_FREE",
        AtLeast(Greatest(&[Over(GLOBAL, 1000), N(1)])),
    )
    .live()
    .says("A device that has just started has a thousandth of its memory free, in bytes").when(&[PROGRAMMABLE]),
    warning("base_alignment_floor", "MEM_BASE_ADDR_ALIGN", AtLeast(ByProfile(1024, 512)))
        .when(&[PROGRAMMABLE])
        .says("The alignment is in bits, and suits a vector of sixteen of the largest integers")
        .citing("OpenCL 3.0, CL_DEVICE_MEM_BASE_ADDR_ALIGN"),
    warning(
        "base_alignment_is_a_power_of_two",
        "MEM_BASE_ADDR_ALIGN",
        All(&[PowerOfTwo, AtMost(N(16 * MIB))]),
    )
    .when(&[PROGRAMMABLE])
    .says("An alignment is a power of two, and no more than a large page"),
    error("cache_has_a_size", "GLOBAL_MEM_CACHE_SIZE", AtLeast(N(1)))
        .when(&[CACHED])
        .says("A device with a type of cache has a cache").certain_for(GPU_OR_CPU),
    error("cache_has_a_type", "GLOBAL_MEM_CACHE_TYPE", Not(&Is("NONE")))
        .when(&[("GLOBAL_MEM_CACHE_SIZE", Set)])
        .says("A device whose cache has a size has a cache").certain_for(GPU_OR_CPU),
    warning("cache_is_in_bytes", "GLOBAL_MEM_CACHE_SIZE", Between(4 * KIB, 64 * GIB))
        .when(&[("GLOBAL_MEM_CACHE_SIZE", Set), PROGRAMMABLE])
        .says("A cache, in bytes, is from 4 KiB to 64 GiB"),
    warning(
        "cache_line_in_range",
        "GLOBAL_MEM_CACHELINE_SIZE",
        All(&[PowerOfTwo, Between(16, KIB)]),
    )
    .when(&[CACHED, GPU_OR_CPU])
    .says("A cache line is a power of two from 16 to 1024 bytes"),
    warning("constant_buffer_floor", "MAX_CONSTANT_BUFFER_SIZE", AtLeast(ByProfile(64 * KIB, KIB)))
        .when(&[PROGRAMMABLE])
        .says("A constant buffer may hold 64 KiB, or 1 KiB if embedded")
        .citing("SYCL 2020, info::device::max_constant_buffer_size"),
    warning("constant_buffer_fits_global_mem", "MAX_CONSTANT_BUFFER_SIZE", AtMost(Of(GLOBAL)))
        .when(&[(GLOBAL, Set)])
        .says("A constant buffer is allocated in global memory"),
    warning("constant_args_floor", "MAX_CONSTANT_ARGS", AtLeast(ByProfile(8, 4)))
        .when(&[PROGRAMMABLE])
        .says("A kernel may take 8 constant arguments, or 4 if embedded")
        .citing("SYCL 2020, info::device::max_constant_args"),
    warning("constant_args_fit_parameters", "MAX_CONSTANT_ARGS", AtMost(Of("MAX_PARAMETER_SIZE")))
        .says("Each constant argument takes some of the room for arguments"),
    warning("has_local_mem", "LOCAL_MEM_TYPE", Not(&Is("NONE")))
        .when(&[PROGRAMMABLE])
        .says("Only a custom device has no local memory")
        .citing("SYCL 2020, info::device::local_mem_type"),
    error("local_mem_has_a_size", "LOCAL_MEM_SIZE", AtLeast(N(1)))
        .when(&[("LOCAL_MEM_TYPE", Not(&Is("NONE")))])
        .says("A device with a type of local memory has local memory").certain_for(GPU_OR_CPU),
    error("local_mem_has_a_type", "LOCAL_MEM_TYPE", Not(&Is("NONE")))
        .when(&[("LOCAL_MEM_SIZE", Set)])
        .says("A device whose local memory has a size has local memory").certain_for(GPU_OR_CPU),
    warning("local_mem_floor", "LOCAL_MEM_SIZE", AtLeast(ByProfile(32 * KIB, KIB)))
        .when(&[("LOCAL_MEM_SIZE", Set), PROGRAMMABLE, NOT_OPENCL_1_0])
        .says("Local memory holds 32 KiB, or 1 KiB if embedded")
        .citing("SYCL 2020, info::device::local_mem_size"),
    warning("dedicated_local_mem_is_small", "LOCAL_MEM_SIZE", AtMost(N(64 * MIB)))
        .when(&[("LOCAL_MEM_TYPE", Is("LOCAL"))])
        .says("Dedicated local memory is on the chip, and under 64 MiB"),
    warning("integrated_gpu_shares_memory", "HOST_UNIFIED_MEMORY", Set)
        .when(&[("IS_INTEGRATED_GPU", Set)])
        .says("An integrated GPU uses the host's memory"),
    warning("memory_clock_is_in_megahertz", "MEMORY_CLOCK_RATE", Between(50, 50_000)).says(
        "A memory's clock rate in MHz is from 50 to 50,000; one that is unknown is unsupported",
    ).when(&[PROGRAMMABLE]),
    warning(
        "memory_bus_is_in_bits",
        "MEMORY_BUS_WIDTH",
        All(&[MultipleOf(N(8)), Between(16, 64 * KIB)]),
    )
    .says(
        "A memory's bus is whole bytes, from 16 to 65,536 bits; one that is unknown is unsupported",
    ).when(&[PROGRAMMABLE]),
    warning("bandwidth_is_in_bytes_a_second", "MAX_MEMORY_BANDWIDTH", Between(4 * GIB, 1 << 48))
        .says("Bandwidth is over 4 GiB/s, unless it was wrapped or is in another unit").when(&[PROGRAMMABLE]),
    warning(
        "bandwidth_covers_the_bus",
        "MAX_MEMORY_BANDWIDTH",
        AtLeast(Product(&[Of("MEMORY_CLOCK_RATE"), Of("MEMORY_BUS_WIDTH"), N(100_000)])),
    )
    .says("The bus moves about its width in each cycle of its clock, or more"),
];
