//! The device of the library standing alone: a CPU that does not exist, so that no test depends
//! on the machine that runs it.

use crate::call::Reply;
use ur_conform_expectations::{Kind, Query, Release, ResultCode, Table, Type};

pub const COMPUTE_UNITS: u64 = 4;

/// An answer, which is encoded as the query's type has it.
pub enum Answer<'a> {
    Text(&'a str),
    Numbers(&'a [u64]),
    /// The constants of an enum or flag type, with spaces between them.
    Named(&'a str),
}

use Answer::{Named, Numbers, Text};

pub fn answer(query: &Query) -> Reply {
    let name = query.name.as_str();
    let vector = ["NATIVE_VECTOR_WIDTH_", "PREFERRED_VECTOR_WIDTH_"];
    let answer = match vector.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name) {
        "CHAR" => Numbers(&[16]),
        "SHORT" => Numbers(&[8]),
        "INT" | "FLOAT" => Numbers(&[4]),
        "LONG" | "LONG_LONG" | "DOUBLE" => Numbers(&[2]),

        "PLATFORM_INFO_NAME" => Text("Imaginary"),
        "PLATFORM_INFO_VENDOR_NAME" | "VENDOR" => Text("Acme"),
        "PLATFORM_INFO_BACKEND" | "ADAPTER_INFO_BACKEND" => Named("NATIVE_CPU"),
        "PLATFORM_INFO_VERSION" | "VERSION" | "BACKEND_RUNTIME_VERSION" => Text("1.0"),
        "DRIVER_VERSION" => Text("0.1.0"),
        // The full profile requires a compiler.
        "PLATFORM_INFO_PROFILE" | "PROFILE" => Text("EMBEDDED_PROFILE"),
        "LOADER_CONFIG_INFO_AVAILABLE_LAYERS" => {
            Text("UR_LAYER_PARAMETER_VALIDATION;UR_LAYER_BOUNDS_CHECKING")
        }
        "NAME" => Text("Imaginary CPU"),
        "TYPE" => Named("CPU"),
        "VENDOR_ID" => Numbers(&[0xac3e]),

        "AVAILABLE"
        | "HOST_UNIFIED_MEMORY"
        | "ENDIAN_LITTLE"
        | "ATOMIC_64"
        | "REFERENCE_COUNT"
        | "ADAPTER_INFO_VERSION"
        | "PROFILING_TIMER_RESOLUTION"
        | "SUB_GROUP_SIZES_INTEL"
        | "MAX_COMPUTE_QUEUE_INDICES" => Numbers(&[1]),
        "MAX_COMPUTE_UNITS" | "NUM_COMPUTE_UNITS" => Numbers(&[COMPUTE_UNITS]),
        "MAX_CLOCK_FREQUENCY" => Numbers(&[2000]),
        "EXECUTION_CAPABILITIES" => Named("KERNEL NATIVE_KERNEL"),
        "MAX_WORK_ITEM_DIMENSIONS" => Numbers(&[3]),
        "MAX_WORK_ITEM_SIZES" => Numbers(&[1024; 3]),
        "MAX_WORK_GROUP_SIZE" | "MAX_NUM_SUB_GROUPS" | "MEM_BASE_ADDR_ALIGN" => Numbers(&[1024]),
        "MAX_WORK_GROUPS_3D" => Numbers(&[0x7fff_ffff; 3]),
        "MAX_WORK_GROUPS" => Numbers(&[0x7fff_ffff]),
        "MAX_PARAMETER_SIZE" => Numbers(&[4096]),
        "PRINTF_BUFFER_SIZE" => Numbers(&[1 << 20]),
        "QUEUE_PROPERTIES" | "QUEUE_ON_HOST_PROPERTIES" => Named("PROFILING_ENABLE"),
        "SINGLE_FP_CONFIG" => Named(
            "ROUND_TO_NEAREST ROUND_TO_ZERO ROUND_TO_INF INF_NAN DENORM FMA \
             CORRECTLY_ROUNDED_DIVIDE_SQRT",
        ),
        "DOUBLE_FP_CONFIG" => {
            Named("ROUND_TO_NEAREST ROUND_TO_ZERO ROUND_TO_INF INF_NAN DENORM FMA")
        }

        "ADDRESS_BITS" | "GLOBAL_MEM_CACHELINE_SIZE" => Numbers(&[64]),
        "GLOBAL_MEM_SIZE" | "MAX_MEM_ALLOC_SIZE" => Numbers(&[16 << 30]),
        "GLOBAL_MEM_FREE" => Numbers(&[12 << 30]),
        "GLOBAL_MEM_CACHE_TYPE" => Named("READ_WRITE_CACHE"),
        "GLOBAL_MEM_CACHE_SIZE" => Numbers(&[8 << 20]),
        "LOCAL_MEM_TYPE" => Named("GLOBAL"),
        "LOCAL_MEM_SIZE" | "MAX_CONSTANT_BUFFER_SIZE" => Numbers(&[64 << 10]),
        "MAX_CONSTANT_ARGS" => Numbers(&[8]),
        "USM_HOST_SUPPORT"
        | "USM_DEVICE_SUPPORT"
        | "USM_SINGLE_SHARED_SUPPORT"
        | "USM_CROSS_SHARED_SUPPORT"
        | "USM_SYSTEM_SHARED_SUPPORT" => {
            Named("ACCESS ATOMIC_ACCESS CONCURRENT_ACCESS ATOMIC_CONCURRENT_ACCESS")
        }
        "ATOMIC_MEMORY_ORDER_CAPABILITIES" | "ATOMIC_FENCE_ORDER_CAPABILITIES" => {
            Named("RELAXED ACQUIRE RELEASE ACQ_REL SEQ_CST")
        }
        "ATOMIC_MEMORY_SCOPE_CAPABILITIES" | "ATOMIC_FENCE_SCOPE_CAPABILITIES" => {
            Named("WORK_ITEM SUB_GROUP WORK_GROUP DEVICE SYSTEM")
        }

        _ if is_unanswered(query) => return Err(ResultCode::UNSUPPORTED_ENUMERATION),
        // It lacks all else: a false, a zero, a null, or an empty text or list.
        _ if *query.ty.kind == Kind::Text => Text(""),
        _ => return Ok(vec![0; query.ty.size().unwrap_or(0)]),
    };
    Ok(answer.encoded(&query.ty))
}

/// What a CPU has no value for, and a vendor's own queries.
fn is_unanswered(query: &Query) -> bool {
    const OF_A_CARD: &[&str] = &[
        "DEVICE_ID",
        "PCI_ADDRESS",
        "IP_VERSION",
        "LUID",
        "NODE_MASK",
        "MAX_REGISTERS_PER_WORK_GROUP",
        "MEMORY_CLOCK_RATE",
        "MAX_MEMORY_BANDWIDTH",
        "MEMORY_BUS_WIDTH",
    ];
    let has = |release: &Release| Table::builtin(*release).find(&query.name).is_some();
    matches!(query.family, "topology" | "power")
        || OF_A_CARD.contains(&query.name.as_str())
        || !Release::ALL.iter().rev().any(has)
}

impl Answer<'_> {
    pub fn encoded(&self, ty: &Type) -> Vec<u8> {
        match self {
            Text(text) => text.bytes().chain([0]).collect(),
            Numbers(numbers) => {
                let width = crate::distort::width(ty);
                numbers.iter().flat_map(|number| crate::distort::encode(*number, width)).collect()
            }
            Named(names) => {
                let (Kind::Enum(constants) | Kind::Flags(constants)) = &*ty.kind else {
                    panic!("{} has no constants", ty.name)
                };
                let value = |name| match constants.iter().find(|each| each.name == name) {
                    Some(constant) => constant.value,
                    None => panic!("{} has no constant {name}", ty.name),
                };
                names.split(' ').map(value).fold(0, |a, b| a | b).to_ne_bytes().to_vec()
            }
        }
    }
}
