//! `ur_result_t`. No release has renumbered a code, so one list serves them all.

use serde::{Deserialize, Serialize};
use std::fmt;

/// What a call returned. A faulty driver may return any number.
///
/// It displays as the name without `UR_RESULT_` or `UR_RESULT_ERROR_`, or else in decimal.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(transparent)]
pub struct ResultCode(pub u32);

macro_rules! codes {
    ($($name:ident = $value:literal,)*) => {
        impl ResultCode {
            $(
                #[doc = concat!("The code ", stringify!($value), ".")]
                pub const $name: Self = Self($value);
            )*

            /// The code that displays as `name`.
            #[doc(hidden)]
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => name.parse().ok().map(Self),
                }
            }

            /// The code's name, if a release defines it.
            pub fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($value => Some(stringify!($name)),)*
                    _ => None,
                }
            }
        }
    };
}

codes! {
    SUCCESS = 0,
    INVALID_OPERATION = 1,
    INVALID_QUEUE_PROPERTIES = 2,
    INVALID_QUEUE = 3,
    INVALID_VALUE = 4,
    INVALID_CONTEXT = 5,
    INVALID_PLATFORM = 6,
    INVALID_BINARY = 7,
    INVALID_PROGRAM = 8,
    INVALID_SAMPLER = 9,
    INVALID_BUFFER_SIZE = 10,
    INVALID_MEM_OBJECT = 11,
    INVALID_EVENT = 12,
    INVALID_EVENT_WAIT_LIST = 13,
    MISALIGNED_SUB_BUFFER_OFFSET = 14,
    INVALID_WORK_GROUP_SIZE = 15,
    COMPILER_NOT_AVAILABLE = 16,
    PROFILING_INFO_NOT_AVAILABLE = 17,
    DEVICE_NOT_FOUND = 18,
    INVALID_DEVICE = 19,
    DEVICE_LOST = 20,
    DEVICE_REQUIRES_RESET = 21,
    DEVICE_IN_LOW_POWER_STATE = 22,
    DEVICE_PARTITION_FAILED = 23,
    INVALID_DEVICE_PARTITION_COUNT = 24,
    INVALID_WORK_ITEM_SIZE = 25,
    INVALID_WORK_DIMENSION = 26,
    INVALID_KERNEL_ARGS = 27,
    INVALID_KERNEL = 28,
    INVALID_KERNEL_NAME = 29,
    INVALID_KERNEL_ARGUMENT_INDEX = 30,
    INVALID_KERNEL_ARGUMENT_SIZE = 31,
    INVALID_KERNEL_ATTRIBUTE_VALUE = 32,
    INVALID_IMAGE_SIZE = 33,
    INVALID_IMAGE_FORMAT_DESCRIPTOR = 34,
    MEM_OBJECT_ALLOCATION_FAILURE = 35,
    INVALID_PROGRAM_EXECUTABLE = 36,
    UNINITIALIZED = 37,
    OUT_OF_HOST_MEMORY = 38,
    OUT_OF_DEVICE_MEMORY = 39,
    OUT_OF_RESOURCES = 40,
    PROGRAM_BUILD_FAILURE = 41,
    PROGRAM_LINK_FAILURE = 42,
    UNSUPPORTED_VERSION = 43,
    UNSUPPORTED_FEATURE = 44,
    INVALID_ARGUMENT = 45,
    INVALID_NULL_HANDLE = 46,
    HANDLE_OBJECT_IN_USE = 47,
    INVALID_NULL_POINTER = 48,
    INVALID_SIZE = 49,
    UNSUPPORTED_SIZE = 50,
    UNSUPPORTED_ALIGNMENT = 51,
    INVALID_SYNCHRONIZATION_OBJECT = 52,
    INVALID_ENUMERATION = 53,
    UNSUPPORTED_ENUMERATION = 54,
    UNSUPPORTED_IMAGE_FORMAT = 55,
    INVALID_NATIVE_BINARY = 56,
    INVALID_GLOBAL_NAME = 57,
    FUNCTION_ADDRESS_NOT_AVAILABLE = 58,
    INVALID_GROUP_SIZE_DIMENSION = 59,
    INVALID_GLOBAL_WIDTH_DIMENSION = 60,
    PROGRAM_UNLINKED = 61,
    OVERLAPPING_REGIONS = 62,
    INVALID_HOST_PTR = 63,
    INVALID_USM_SIZE = 64,
    OBJECT_ALLOCATION_FAILURE = 65,
    ADAPTER_SPECIFIC = 66,
    LAYER_NOT_PRESENT = 67,
    IN_EVENT_LIST_EXEC_STATUS = 68,
    DEVICE_NOT_AVAILABLE = 69,
    INVALID_SPEC_ID = 70,
    INVALID_GRAPH = 71,
    GRAPH_CAPTURE_UNSUPPORTED = 72,
    GRAPH_CAPTURE_INVALIDATED = 73,
    GRAPH_CAPTURE_MERGE_ATTEMPT = 74,
    COMMAND_LIST_NOT_CAPTURING = 75,
    GRAPH_UNJOINED_FORKS = 76,
    GRAPH_INTERNAL_EVENT = 77,
    INVALID_COMMAND_BUFFER_EXP = 0x1000,
    INVALID_COMMAND_BUFFER_SYNC_POINT_EXP = 0x1001,
    INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP = 0x1002,
    INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP = 0x1003,
    UNKNOWN = 0x7ffffffe,
}

impl ResultCode {
    /// Whether it says that the device is lost, and so that no later call can be judged.
    pub fn loses_device(self) -> bool {
        self == Self::DEVICE_LOST || self == Self::DEVICE_REQUIRES_RESET
    }
}

impl fmt::Display for ResultCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => self.0.fmt(f),
        }
    }
}

impl fmt::Debug for ResultCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
