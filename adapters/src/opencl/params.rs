//! The parameters of `clGetDeviceInfo`: each one's number, type, and the version or extension
//! that obliges a device to answer it.

use Needs::{Either, Extension, Version};
use Shape::{Bool, Bytes, Named, Size, Sizes, Text, Uint, Ulong};

/// One `cl_device_info`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    pub name: &'static str,
    /// The call that reads it, as an answer's source.
    pub source: &'static str,
    pub number: u32,
    pub shape: Shape,
    pub needs: Needs,
}

/// The C type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A `cl_bool`, which has four bytes.
    Bool,
    Uint,
    /// A `cl_ulong` or a bit-field.
    Ulong,
    /// A `size_t` or a handle.
    Size,
    /// An array of `size_t` or `intptr_t`.
    Sizes,
    Text,
    Bytes(usize),
    /// An array of records of `size` bytes, each with a name at the offset `name`.
    Named {
        size: usize,
        name: usize,
    },
}

/// The bytes that a record has for its name.
pub const NAME_SIZE: usize = 64;
pub const NAME_VERSIONS: Shape = Named { size: 68, name: 4 };
pub const QUEUE_FAMILIES: Shape = Named { size: 88, name: 20 };

impl Shape {
    /// The size of the value, or of each of its elements.
    pub fn unit(self) -> usize {
        match self {
            Text => 1,
            Bool | Uint => 4,
            Ulong => 8,
            Size | Sizes => size_of::<usize>(),
            Bytes(size) | Named { size, .. } => size,
        }
    }

    /// Whether a value of this type can have `size` bytes.
    pub fn allows(self, size: usize) -> bool {
        match self {
            Text => size > 0,
            Sizes | Named { .. } => size.is_multiple_of(self.unit()),
            _ => size == self.unit(),
        }
    }
}

/// What obliges a device to answer a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Version(u32, u32),
    Extension(&'static str),
    /// An extension that this version took in.
    Either(u32, u32, &'static str),
}

macro_rules! params {
    ($($needs:expr => { $($name:ident = $number:literal, $shape:expr;)* })*) => {
        $($(pub const $name: Param = Param {
            name: stringify!($name),
            source: concat!("clGetDeviceInfo(", stringify!($name), ")"),
            number: $number,
            shape: $shape,
            needs: $needs,
        };)*)*

        pub const PARAMS: &[Param] = &[$($($name,)*)*];
    };
}

params! {
    Version(1, 0) => {
        CL_DEVICE_TYPE = 0x1000, Ulong;
        CL_DEVICE_VENDOR_ID = 0x1001, Uint;
        CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002, Uint;
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS = 0x1003, Uint;
        CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004, Size;
        CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005, Sizes;
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR = 0x1006, Uint;
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT = 0x1007, Uint;
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT = 0x1008, Uint;
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG = 0x1009, Uint;
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT = 0x100a, Uint;
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100b, Uint;
        CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100c, Uint;
        CL_DEVICE_ADDRESS_BITS = 0x100d, Uint;
        CL_DEVICE_MAX_READ_IMAGE_ARGS = 0x100e, Uint;
        CL_DEVICE_MAX_WRITE_IMAGE_ARGS = 0x100f, Uint;
        CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010, Ulong;
        CL_DEVICE_IMAGE2D_MAX_WIDTH = 0x1011, Size;
        CL_DEVICE_IMAGE2D_MAX_HEIGHT = 0x1012, Size;
        CL_DEVICE_IMAGE3D_MAX_WIDTH = 0x1013, Size;
        CL_DEVICE_IMAGE3D_MAX_HEIGHT = 0x1014, Size;
        CL_DEVICE_IMAGE3D_MAX_DEPTH = 0x1015, Size;
        CL_DEVICE_IMAGE_SUPPORT = 0x1016, Bool;
        CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017, Size;
        CL_DEVICE_MAX_SAMPLERS = 0x1018, Uint;
        CL_DEVICE_MEM_BASE_ADDR_ALIGN = 0x1019, Uint;
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE = 0x101a, Uint;
        CL_DEVICE_SINGLE_FP_CONFIG = 0x101b, Ulong;
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE = 0x101c, Uint;
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE = 0x101d, Uint;
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101e, Ulong;
        CL_DEVICE_GLOBAL_MEM_SIZE = 0x101f, Ulong;
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 0x1020, Ulong;
        CL_DEVICE_MAX_CONSTANT_ARGS = 0x1021, Uint;
        CL_DEVICE_LOCAL_MEM_TYPE = 0x1022, Uint;
        CL_DEVICE_LOCAL_MEM_SIZE = 0x1023, Ulong;
        CL_DEVICE_ERROR_CORRECTION_SUPPORT = 0x1024, Bool;
        CL_DEVICE_PROFILING_TIMER_RESOLUTION = 0x1025, Size;
        CL_DEVICE_ENDIAN_LITTLE = 0x1026, Bool;
        CL_DEVICE_AVAILABLE = 0x1027, Bool;
        CL_DEVICE_COMPILER_AVAILABLE = 0x1028, Bool;
        CL_DEVICE_EXECUTION_CAPABILITIES = 0x1029, Ulong;
        CL_DEVICE_QUEUE_PROPERTIES = 0x102a, Ulong;
        CL_DEVICE_NAME = 0x102b, Text;
        CL_DEVICE_VENDOR = 0x102c, Text;
        CL_DRIVER_VERSION = 0x102d, Text;
        CL_DEVICE_PROFILE = 0x102e, Text;
        CL_DEVICE_VERSION = 0x102f, Text;
        CL_DEVICE_EXTENSIONS = 0x1030, Text;
        CL_DEVICE_PLATFORM = 0x1031, Size;
    }
    Version(1, 1) => {
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF = 0x1034, Uint;
        CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035, Bool;
        CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR = 0x1036, Uint;
        CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT = 0x1037, Uint;
        CL_DEVICE_NATIVE_VECTOR_WIDTH_INT = 0x1038, Uint;
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG = 0x1039, Uint;
        CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103a, Uint;
        CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE = 0x103b, Uint;
        CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF = 0x103c, Uint;
        CL_DEVICE_OPENCL_C_VERSION = 0x103d, Text;
    }
    Version(1, 2) => {
        CL_DEVICE_LINKER_AVAILABLE = 0x103e, Bool;
        CL_DEVICE_BUILT_IN_KERNELS = 0x103f, Text;
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE = 0x1040, Size;
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE = 0x1041, Size;
        CL_DEVICE_PARENT_DEVICE = 0x1042, Size;
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES = 0x1043, Uint;
        CL_DEVICE_PARTITION_PROPERTIES = 0x1044, Sizes;
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN = 0x1045, Ulong;
        CL_DEVICE_PARTITION_TYPE = 0x1046, Sizes;
        CL_DEVICE_REFERENCE_COUNT = 0x1047, Uint;
        CL_DEVICE_PREFERRED_INTEROP_USER_SYNC = 0x1048, Bool;
        CL_DEVICE_PRINTF_BUFFER_SIZE = 0x1049, Size;
    }
    Either(1, 2, "cl_khr_fp64") => {
        CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032, Ulong;
    }
    Either(2, 0, "cl_khr_image2d_from_buffer") => {
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT = 0x104a, Uint;
        CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT = 0x104b, Uint;
    }
    Version(2, 0) => {
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS = 0x104c, Uint;
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE = 0x104d, Size;
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES = 0x104e, Ulong;
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE = 0x104f, Uint;
        CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE = 0x1050, Uint;
        CL_DEVICE_MAX_ON_DEVICE_QUEUES = 0x1051, Uint;
        CL_DEVICE_MAX_ON_DEVICE_EVENTS = 0x1052, Uint;
        CL_DEVICE_SVM_CAPABILITIES = 0x1053, Ulong;
        CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE = 0x1054, Size;
        CL_DEVICE_MAX_PIPE_ARGS = 0x1055, Uint;
        CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS = 0x1056, Uint;
        CL_DEVICE_PIPE_MAX_PACKET_SIZE = 0x1057, Uint;
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT = 0x1058, Uint;
        CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT = 0x1059, Uint;
        CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT = 0x105a, Uint;
    }
    Either(2, 1, "cl_khr_il_program") => {
        CL_DEVICE_IL_VERSION = 0x105b, Text;
    }
    Version(2, 1) => {
        CL_DEVICE_MAX_NUM_SUB_GROUPS = 0x105c, Uint;
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 0x105d, Bool;
    }
    Either(3, 0, "cl_khr_extended_versioning") => {
        CL_DEVICE_NUMERIC_VERSION = 0x105e, Uint;
        CL_DEVICE_EXTENSIONS_WITH_VERSION = 0x1060, NAME_VERSIONS;
        CL_DEVICE_ILS_WITH_VERSION = 0x1061, NAME_VERSIONS;
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION = 0x1062, NAME_VERSIONS;
    }
    Version(3, 0) => {
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES = 0x1063, Ulong;
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES = 0x1064, Ulong;
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT = 0x1065, Bool;
        CL_DEVICE_OPENCL_C_ALL_VERSIONS = 0x1066, NAME_VERSIONS;
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x1067, Size;
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = 0x1068, Bool;
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069, Bool;
        CL_DEVICE_OPENCL_C_FEATURES = 0x106f, NAME_VERSIONS;
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES = 0x1070, Ulong;
        CL_DEVICE_PIPE_SUPPORT = 0x1071, Bool;
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED = 0x1072, Text;
    }
    Extension("cl_khr_command_buffer") => {
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR = 0x12a9, Ulong;
        CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR = 0x12aa, Ulong;
    }
    Extension("cl_khr_command_buffer_mutable_dispatch") => {
        CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR = 0x12b0, Ulong;
    }
    Extension("cl_khr_device_uuid") => {
        CL_DEVICE_UUID_KHR = 0x106a, Bytes(16);
        CL_DRIVER_UUID_KHR = 0x106b, Bytes(16);
        CL_DEVICE_LUID_VALID_KHR = 0x106c, Bool;
        CL_DEVICE_LUID_KHR = 0x106d, Bytes(8);
        CL_DEVICE_NODE_MASK_KHR = 0x106e, Uint;
    }
    Extension("cl_khr_fp16") => {
        CL_DEVICE_HALF_FP_CONFIG = 0x1033, Ulong;
    }
    Extension("cl_khr_integer_dot_product") => {
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR = 0x1073, Ulong;
    }
    Extension("cl_khr_kernel_clock") => {
        CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR = 0x1076, Ulong;
    }
    Extension("cl_khr_pci_bus_info") => {
        CL_DEVICE_PCI_BUS_INFO_KHR = 0x410f, Bytes(16);
    }
    Extension("cl_khr_spir") => {
        CL_DEVICE_SPIR_VERSIONS = 0x40e0, Text;
    }
    Extension("cl_khr_subgroup_named_barrier") => {
        CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR = 0x2035, Uint;
    }
    Extension("cl_intel_command_queue_families") => {
        CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL = 0x418b, QUEUE_FAMILIES;
    }
    Extension("cl_intel_device_attribute_query") => {
        CL_DEVICE_IP_VERSION_INTEL = 0x4250, Uint;
        CL_DEVICE_ID_INTEL = 0x4251, Uint;
        CL_DEVICE_NUM_SLICES_INTEL = 0x4252, Uint;
        CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL = 0x4253, Uint;
        CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL = 0x4254, Uint;
        CL_DEVICE_NUM_THREADS_PER_EU_INTEL = 0x4255, Uint;
        CL_DEVICE_FEATURE_CAPABILITIES_INTEL = 0x4256, Ulong;
    }
    Extension("cl_intel_planar_yuv") => {
        CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL = 0x417e, Size;
        CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL = 0x417f, Size;
    }
    Extension("cl_intel_required_subgroup_size") => {
        CL_DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108, Sizes;
    }
    Extension("cl_intel_unified_shared_memory") => {
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL = 0x4190, Ulong;
        CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL = 0x4191, Ulong;
        CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4192, Ulong;
        CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4193, Ulong;
        CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL = 0x4194, Ulong;
    }
    Extension("cl_nv_device_attribute_query") => {
        CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, Uint;
        CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 0x4001, Uint;
        CL_DEVICE_REGISTERS_PER_BLOCK_NV = 0x4002, Uint;
        CL_DEVICE_WARP_SIZE_NV = 0x4003, Uint;
        CL_DEVICE_GPU_OVERLAP_NV = 0x4004, Bool;
        CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV = 0x4005, Bool;
        CL_DEVICE_INTEGRATED_MEMORY_NV = 0x4006, Bool;
    }
}
