//! The answers about an object that are known, because the suite made it.

mod basis;

pub use basis::{Basis, basis};

use crate::ResultCode;
use crate::constants::*;
use serde::{Deserialize, Serialize};

/// The size of a buffer or allocation of which only the existence matters.
pub const SMALL: usize = 12 << 10;
/// The width and height of such an image.
pub const IMAGE_SIZE: [usize; 2] = [48, 20];

/// An answer that is known from how the object was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expected {
    /// These numbers; a scalar is one number.
    Numbers(Vec<u64>),
    /// A number no less than this, or an array of such.
    AtLeast(u64),
    /// One of these numbers.
    OneOf(Vec<u64>),
    /// This text.
    Text(String),
    /// Text that holds this.
    Contains(String),
    /// These bytes.
    Bytes(Vec<u8>),
    /// The handles of the fixtures of these names, or `device`, `parent`, `platform` or `null`.
    Handles(Vec<String>),
    /// The members of a record that have these names have these numbers.
    Fields(Vec<(String, u64)>),
    /// A reference count: at least 1, and a retain and a release move it.
    Counted,
    /// The query does not apply to this object, and the specification gives this result for it.
    Refused(ResultCode),
}

/// How the object that a query is put to was made, where that differs between devices.
/// Only what concerns that kind of object is filled in.
#[derive(Clone, Debug, Default)]
pub struct Made {
    /// It can be retained and released.
    pub is_counted: bool,
    /// The loader's validation layer is on.
    pub validates: bool,
    /// What the adapter's platform gives as its backend.
    pub backend: Option<u64>,
    /// The flags of a queue.
    pub queue_flags: u32,
    /// The kind of a USM allocation.
    pub usm_type: u32,
    /// The allocation is from the pool.
    pub is_pooled: bool,
    /// The size of physical memory.
    pub page: usize,
    /// What a program or kernel was made from.
    pub program: Program,
}

/// A program, and the one of its kernels that is asked about.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Its intermediate language, if it was made from one and the release can give it back.
    pub il: Option<Vec<u8>>,
    /// The options that it was built with.
    pub options: &'static str,
    /// The number of its kernels, if that is known.
    pub kernels: Option<u32>,
    /// The kernel's name.
    pub kernel: String,
    /// The number of the kernel's arguments.
    pub arguments: u32,
    /// The local memory that it declares.
    pub local_bytes: u32,
    /// The work-group that it requires.
    pub work_group: [u32; 3],
    /// The sub-group size that it requires.
    pub sub_group: Option<u32>,
}

/// The right answer to the query with the canonical name `query`, if the making settles it.
pub fn expected(query: &str, made: &Made) -> Option<Expected> {
    use Expected::*;
    let is = |number: u32| Numbers(vec![number.into()]);
    let size = |bytes: usize| Numbers(vec![bytes as u64]);
    let object = |name: &str| Handles(vec![name.into()]);
    let fields = |fields: &[(&str, u32)]| {
        Fields(fields.iter().map(|&(name, value)| (name.into(), value.into())).collect())
    };
    let ([width, height], program) = (IMAGE_SIZE, &made.program);
    Some(match query {
        _ if query.ends_with("_INFO_REFERENCE_COUNT") && made.is_counted => Counted,
        _ if query.ends_with("_INFO_REFERENCE_COUNT") => AtLeast(1),
        "LOADER_CONFIG_INFO_AVAILABLE_LAYERS" if made.validates => {
            Contains("UR_LAYER_PARAMETER_VALIDATION".into())
        }
        "ADAPTER_INFO_BACKEND" => Numbers(vec![made.backend?]),
        "ADAPTER_INFO_VERSION" => AtLeast(1),
        "PLATFORM_INFO_ADAPTER" => object("adapter"),

        "QUEUE_INFO_CONTEXT"
        | "EVENT_INFO_CONTEXT"
        | "MEM_INFO_CONTEXT"
        | "SAMPLER_INFO_CONTEXT"
        | "USM_POOL_INFO_CONTEXT"
        | "PHYSICAL_MEM_INFO_CONTEXT"
        | "PROGRAM_INFO_CONTEXT"
        | "KERNEL_INFO_CONTEXT" => object("context"),
        "CONTEXT_INFO_DEVICES"
        | "QUEUE_INFO_DEVICE"
        | "PHYSICAL_MEM_INFO_DEVICE"
        | "PROGRAM_INFO_DEVICES" => object("device"),
        "CONTEXT_INFO_NUM_DEVICES" | "PROGRAM_INFO_NUM_DEVICES" => is(1),

        // An adapter may show the way of submission that it chose, which is only a hint.
        "QUEUE_INFO_FLAGS" => {
            let hints = [0, QUEUE_FLAG_SUBMISSION_BATCHED, QUEUE_FLAG_SUBMISSION_IMMEDIATE];
            OneOf(hints.map(|hint| (made.queue_flags | hint).into()).into())
        }
        "QUEUE_INFO_DEVICE_DEFAULT" => object("device_queue"),
        "QUEUE_INFO_SIZE" if made.queue_flags & QUEUE_FLAG_ON_DEVICE != 0 => AtLeast(1),
        "QUEUE_INFO_SIZE" => Refused(ResultCode::INVALID_QUEUE),
        "EVENT_INFO_COMMAND_QUEUE" => object("command_queue"),
        "EVENT_INFO_COMMAND_TYPE" => is(COMMAND_MEM_BUFFER_WRITE),
        "EVENT_INFO_COMMAND_EXECUTION_STATUS" => is(EVENT_STATUS_COMPLETE),

        "MEM_INFO_SIZE" => size(SMALL),
        "IMAGE_INFO_FORMAT" => fields(&[
            ("channelOrder", IMAGE_CHANNEL_ORDER_RGBA),
            ("channelType", IMAGE_CHANNEL_TYPE_UNORM_INT8),
        ]),
        "IMAGE_INFO_ELEMENT_SIZE" => is(4),
        "IMAGE_INFO_ROW_PITCH" => AtLeast(4 * width as u64),
        "IMAGE_INFO_WIDTH" => size(width),
        "IMAGE_INFO_HEIGHT" => size(height),
        // UR does not say how a dimension that an image lacks is counted.
        "IMAGE_INFO_DEPTH"
        | "IMAGE_INFO_ARRAY_SIZE"
        | "IMAGE_INFO_NUM_MIP_LEVELS"
        | "IMAGE_INFO_NUM_SAMPLES" => OneOf(vec![0, 1]),
        "SAMPLER_INFO_NORMALIZED_COORDS" => is(1),
        "SAMPLER_INFO_ADDRESSING_MODE" => is(SAMPLER_ADDRESSING_MODE_REPEAT),
        "SAMPLER_INFO_FILTER_MODE" => is(SAMPLER_FILTER_MODE_LINEAR),

        "USM_ALLOC_INFO_TYPE" => is(made.usm_type),
        "USM_ALLOC_INFO_BASE_PTR" => object("usm_alloc"),
        "USM_ALLOC_INFO_SIZE" => AtLeast(SMALL as u64),
        "USM_ALLOC_INFO_DEVICE" if made.usm_type != USM_TYPE_HOST => object("device"),
        "USM_ALLOC_INFO_POOL" if made.is_pooled => object("usm_pool"),
        "USM_POOL_INFO_USED_CURRENT_EXP" | "USM_POOL_INFO_USED_HIGH_EXP" => is(0),
        "VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM" | "VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED" => {
            AtLeast(1)
        }
        "VIRTUAL_MEM_INFO_ACCESS_MODE" => is(VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE),
        "PHYSICAL_MEM_INFO_SIZE" => AtLeast(made.page as u64),
        "PHYSICAL_MEM_INFO_PROPERTIES" => fields(&[("flags", 0)]),

        "PROGRAM_INFO_IL" => Bytes(program.il.clone()?),
        "PROGRAM_INFO_BINARY_SIZES" => AtLeast(1),
        "PROGRAM_INFO_NUM_KERNELS" => is(program.kernels?),
        "PROGRAM_INFO_KERNEL_NAMES" => Contains(program.kernel.clone()),
        "PROGRAM_BUILD_INFO_STATUS" => is(PROGRAM_BUILD_STATUS_SUCCESS),
        "PROGRAM_BUILD_INFO_OPTIONS" => Contains(program.options.into()),
        "PROGRAM_BUILD_INFO_LOG" => Text(String::new()),
        "PROGRAM_BUILD_INFO_BINARY_TYPE" => is(PROGRAM_BINARY_TYPE_EXECUTABLE),

        "KERNEL_INFO_FUNCTION_NAME" => Text(program.kernel.clone()),
        "KERNEL_INFO_NUM_ARGS" => is(program.arguments),
        "KERNEL_INFO_PROGRAM" => object("program"),
        "KERNEL_GROUP_INFO_WORK_GROUP_SIZE" => {
            AtLeast(program.work_group.iter().product::<u32>().into())
        }
        "KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE" => {
            Numbers(program.work_group.map(u64::from).into())
        }
        "KERNEL_GROUP_INFO_LOCAL_MEM_SIZE" => AtLeast(program.local_bytes.into()),
        "KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE" => AtLeast(1),
        "KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE"
        | "KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL" => is(program.sub_group?),
        "KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS" if program.sub_group.is_some() => AtLeast(1),
        "KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS" => is(0),

        // An adapter may ignore a property that was asked for, but none was.
        "EXP_COMMAND_BUFFER_INFO_DESCRIPTOR" => fields(&[
            ("stype", STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC),
            ("isUpdatable", 0),
            ("enableProfiling", 0),
        ]),
        _ => return None,
    })
}

/// A kind of USM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u32)]
#[allow(missing_docs, reason = "they are UR's kinds")]
pub enum Usm {
    Host = USM_TYPE_HOST,
    Device = USM_TYPE_DEVICE,
    Shared = USM_TYPE_SHARED,
}

impl Usm {
    /// The function that allocates it.
    pub const fn function(self) -> &'static str {
        match self {
            Self::Host => "urUSMHostAlloc",
            Self::Device => "urUSMDeviceAlloc",
            Self::Shared => "urUSMSharedAlloc",
        }
    }

    /// The query that tells whether a device has it.
    pub const fn query(self) -> crate::QueryName {
        match self {
            Self::Host => crate::queries::USM_HOST_SUPPORT,
            Self::Device => crate::queries::USM_DEVICE_SUPPORT,
            Self::Shared => crate::queries::USM_SINGLE_SHARED_SUPPORT,
        }
    }
}
