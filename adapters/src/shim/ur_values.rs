//! The values of UR's enums and flags that the shims answer with. They are written out
//! here, and not read from the table, so that the domain check of a shim can fail.

macro_rules! values {
    ($($module:ident, $c_type:literal { $($name:ident = $value:expr,)* })*) => {$(
        #[doc = concat!("`", $c_type, "`")]
        #[allow(missing_docs, reason = "each is named as in C")]
        pub mod $module {
            $(pub const $name: u32 = $value;)*
        }
    )*};
}

values! {
    device_type, "ur_device_type_t" {
        DEFAULT = 1,
        GPU = 3,
        CPU = 4,
        FPGA = 5,
        MCA = 6,
        VPU = 7,
        CUSTOM = 8,
    }
    fp, "ur_device_fp_capability_flag_t" {
        CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 0,
        ROUND_TO_NEAREST = 1 << 1,
        ROUND_TO_ZERO = 1 << 2,
        ROUND_TO_INF = 1 << 3,
        INF_NAN = 1 << 4,
        DENORM = 1 << 5,
        FMA = 1 << 6,
        SOFT_FLOAT = 1 << 7,
    }
    queue, "ur_queue_flag_t" {
        OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0,
        PROFILING_ENABLE = 1 << 1,
        ON_DEVICE = 1 << 2,
        ON_DEVICE_DEFAULT = 1 << 3,
    }
    cache_type, "ur_device_mem_cache_type_t" {
        NONE = 0,
        READ_WRITE_CACHE = 2,
    }
    local_mem_type, "ur_device_local_mem_type_t" {
        NONE = 0,
        LOCAL = 1,
        GLOBAL = 2,
    }
    exec, "ur_device_exec_capability_flag_t" {
        KERNEL = 1 << 0,
        NATIVE_KERNEL = 1 << 1,
    }
    partition, "ur_device_partition_t" {
        EQUALLY = 0x1086,
        BY_COUNTS = 0x1087,
        BY_AFFINITY_DOMAIN = 0x1088,
    }
    affinity, "ur_device_affinity_domain_flag_t" {
        NUMA = 1 << 0,
        L4_CACHE = 1 << 1,
        L3_CACHE = 1 << 2,
        L2_CACHE = 1 << 3,
        L1_CACHE = 1 << 4,
        NEXT_PARTITIONABLE = 1 << 5,
    }
    usm, "ur_device_usm_access_capability_flag_t" {
        ACCESS = 1 << 0,
        ATOMIC_ACCESS = 1 << 1,
        CONCURRENT_ACCESS = 1 << 2,
        ATOMIC_CONCURRENT_ACCESS = 1 << 3,
    }
    order, "ur_memory_order_capability_flag_t" {
        RELAXED = 1 << 0,
        ACQUIRE = 1 << 1,
        RELEASE = 1 << 2,
        ACQ_REL = 1 << 3,
        SEQ_CST = 1 << 4,
    }
    scope, "ur_memory_scope_capability_flag_t" {
        WORK_ITEM = 1 << 0,
        SUB_GROUP = 1 << 1,
        WORK_GROUP = 1 << 2,
        DEVICE = 1 << 3,
        SYSTEM = 1 << 4,
    }
    throttle, "ur_device_throttle_reasons_flag_t" {
        POWER_CAP = 1 << 0,
        CURRENT_LIMIT = 1 << 1,
        THERMAL_LIMIT = 1 << 2,
        PSU_ALERT = 1 << 3,
        SW_RANGE = 1 << 4,
        HW_RANGE = 1 << 5,
        OTHER = 1 << 6,
    }
    launch, "ur_kernel_launch_properties_flag_t" {
        COOPERATIVE = 1 << 0,
        CLUSTER_DIMENSION = 1 << 1,
        WORK_GROUP_MEMORY = 1 << 2,
        OPPORTUNISTIC_QUEUE_SERIALIZE = 1 << 3,
    }
    command_buffer_update, "ur_device_command_buffer_update_capability_flag_t" {
        KERNEL_ARGUMENTS = 1 << 0,
        LOCAL_WORK_SIZE = 1 << 1,
        GLOBAL_WORK_SIZE = 1 << 2,
        GLOBAL_WORK_OFFSET = 1 << 3,
        KERNEL_HANDLE = 1 << 4,
        EVENTS = 1 << 5,
    }
    block_array, "ur_exp_device_2d_block_array_capability_flag_t" {
        LOAD = 1 << 0,
        STORE = 1 << 1,
    }
    backend, "ur_backend_t" {
        LEVEL_ZERO = 1,
        OPENCL = 2,
        CUDA = 3,
        NATIVE_CPU = 5,
    }
}
