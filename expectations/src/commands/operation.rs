//! The commands that a sequence is made of, and what UR calls them.

use crate::constants::*;
use serde::{Deserialize, Serialize};

/// How a command addresses memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// By an offset and a size, or not at all.
    Flat,
    /// By a pointer, a pitch and a height.
    Rows,
    /// By an origin, a region and two pitches.
    Rect,
    /// By pixels in the image, and by a pointer and two pitches on the host.
    Pixels,
}

/// The memory that one end of a command takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Nothing,
    Buffer,
    Image,
    Usm,
    /// What the host can address.
    Host,
    /// The host's own memory, or USM.
    Pointer,
    /// A buffer or USM.
    Global,
    /// Any of those that a kernel can take.
    Argument,
}

macro_rules! operations {
    ($($variant:ident $name:literal $function:ident $shape:ident $from:ident $to:ident $($ty:ident)?;)*) => {
        /// One function of UR.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Operation {
            $(#[doc = concat!("`", stringify!($function), "`.")] $variant,)*
        }

        impl Operation {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The word for it in the names of tests.
            pub(super) fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The function, as the latest release calls it.
            pub fn function(self) -> &'static str {
                match self { $(Self::$variant => stringify!($function),)* }
            }

            /// How it addresses memory.
            pub fn shape(self) -> Shape {
                match self { $(Self::$variant => Shape::$shape,)* }
            }

            /// Its source and its destination.
            pub(super) fn ends(self) -> [End; 2] {
                match self { $(Self::$variant => [End::$from, End::$to],)* }
            }

            /// The `ur_command_t` of its event. None if it is the host that acts.
            pub fn command_type(self) -> Option<u32> {
                match self { $(Self::$variant => None$(.or(Some($ty)))?,)* }
            }
        }
    };
}

operations! {
    Read       "read"        urEnqueueMemBufferRead            Flat   Buffer  Host    COMMAND_MEM_BUFFER_READ;
    Write      "write"       urEnqueueMemBufferWrite           Flat   Host    Buffer  COMMAND_MEM_BUFFER_WRITE;
    Copy       "copy"        urEnqueueMemBufferCopy            Flat   Buffer  Buffer  COMMAND_MEM_BUFFER_COPY;
    Fill       "fill"        urEnqueueMemBufferFill            Flat   Nothing Buffer  COMMAND_MEM_BUFFER_FILL;
    ReadRect   "read_rect"   urEnqueueMemBufferReadRect        Rect   Buffer  Host    COMMAND_MEM_BUFFER_READ_RECT;
    WriteRect  "write_rect"  urEnqueueMemBufferWriteRect       Rect   Host    Buffer  COMMAND_MEM_BUFFER_WRITE_RECT;
    CopyRect   "copy_rect"   urEnqueueMemBufferCopyRect        Rect   Buffer  Buffer  COMMAND_MEM_BUFFER_COPY_RECT;
    Map        "map"         urEnqueueMemBufferMap             Flat   Nothing Buffer  COMMAND_MEM_BUFFER_MAP;
    Unmap      "unmap"       urEnqueueMemUnmap                 Flat   Nothing Buffer  COMMAND_MEM_UNMAP;
    ImageRead  "read"        urEnqueueMemImageRead             Pixels Image   Host    COMMAND_MEM_IMAGE_READ;
    ImageWrite "write"       urEnqueueMemImageWrite            Pixels Host    Image   COMMAND_MEM_IMAGE_WRITE;
    ImageCopy  "copy"        urEnqueueMemImageCopy             Pixels Image   Image   COMMAND_MEM_IMAGE_COPY;
    UsmFill    "fill"        urEnqueueUSMFill                  Flat   Nothing Usm     COMMAND_USM_FILL;
    UsmFill2d  "fill_2d"     urEnqueueUSMFill2D                Rows   Nothing Usm     COMMAND_USM_FILL_2D;
    UsmCopy    "copy"        urEnqueueUSMMemcpy                Flat   Pointer Pointer COMMAND_USM_MEMCPY;
    UsmCopy2d  "copy_2d"     urEnqueueUSMMemcpy2D              Rows   Pointer Pointer COMMAND_USM_MEMCPY_2D;
    Prefetch   "prefetch"    urEnqueueUSMPrefetch              Flat   Nothing Usm     COMMAND_USM_PREFETCH;
    Advise     "advise"      urEnqueueUSMAdvise                Flat   Nothing Usm     COMMAND_USM_ADVISE;
    Kernel     "kernel"      urEnqueueKernelLaunchWithArgsExp  Flat   Nothing Global  COMMAND_KERNEL_LAUNCH;
    Marker     "events_wait" urEnqueueEventsWait               Flat   Nothing Nothing COMMAND_EVENTS_WAIT;
    Barrier    "barrier"     urEnqueueEventsWaitWithBarrier    Flat   Nothing Nothing COMMAND_EVENTS_WAIT_WITH_BARRIER;
    BarrierExt "barrier_ext" urEnqueueEventsWaitWithBarrierExt Flat   Nothing Nothing COMMAND_EVENTS_WAIT_WITH_BARRIER;
    Finish     "finish"      urQueueFinish                     Flat   Nothing Nothing;
    Wait       "wait"        urEventWait                       Flat   Nothing Nothing;
    Poll       "poll"        urEventGetInfo                    Flat   Nothing Nothing;
    // The rest are only in workloads.
    Compute          "compute"        urEnqueueKernelLaunchWithArgsExp     Flat Argument Argument COMMAND_KERNEL_LAUNCH;
    Submit           "submit"         urEnqueueCommandBufferExp            Flat Nothing  Nothing  COMMAND_ENQUEUE_COMMAND_BUFFER_EXP;
    Timestamp        "timestamp"      urEnqueueTimestampRecordingExp       Flat Nothing  Nothing  COMMAND_TIMESTAMP_RECORDING_EXP;
    HostTask         "host_task"      urEnqueueHostTaskExp                 Flat Nothing  Nothing  COMMAND_HOST_TASK_EXP;
    NativeCommand    "native_command" urEnqueueNativeCommandExp            Flat Nothing  Nothing  COMMAND_ENQUEUE_NATIVE_EXP;
    EnqueuedAllocate "allocate"       urEnqueueUSMDeviceAllocExp           Flat Nothing  Usm      COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP;
    EnqueuedFree     "free"           urEnqueueUSMFreeExp                  Flat Nothing  Usm      COMMAND_ENQUEUE_USM_FREE_EXP;
    Allocate         "allocate"       urUSMDeviceAlloc                     Flat Nothing  Global;
    Release          "release"        urUSMFree                            Flat Nothing  Global;
    ReleaseQueue     "release"        urQueueRelease                       Flat Nothing  Nothing;
    Update           "update"         urCommandBufferUpdateKernelLaunchExp Flat Argument Argument;
    ContextCopy      "context_copy"   urUSMContextMemcpyExp                Flat Usm      Usm;
    DeviceWait       "device_wait"    urDeviceWaitExp                      Flat Nothing  Nothing;
}

impl Operation {
    /// Those that each have tests of their own in `transfers` and `ordering`.
    pub(super) fn basic() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().take_while(|operation| *operation != Self::Compute)
    }

    /// Whether it is one of them.
    pub fn is_basic(self) -> bool {
        Self::basic().any(|basic| basic == self)
    }

    /// Those of them that put a command on a queue.
    pub(super) fn enqueued() -> impl Iterator<Item = Self> {
        Self::basic().filter(|operation| operation.command_type().is_some())
    }

    /// Whether it repeats a pattern over its destination.
    pub fn fills(self) -> bool {
        matches!(self, Self::Fill | Self::UsmFill | Self::UsmFill2d | Self::Kernel)
    }

    /// Whether it launches one of the [signatures](super::launch::SIGNATURES), now or later.
    pub fn computes(self) -> bool {
        matches!(self, Self::Compute | Self::Update)
    }

    /// Whether the caller can ask it to block.
    pub(super) fn can_block(self) -> bool {
        matches!(self, Self::Map | Self::Timestamp)
            || self.ends().iter().any(|end| matches!(end, End::Host | End::Pointer))
    }

    /// Whether the later commands of its queue wait for it.
    pub(super) fn is_barrier(self) -> bool {
        matches!(self, Self::Barrier | Self::BarrierExt)
    }

    /// The function that appends it to a command buffer.
    pub fn appended(self) -> Option<&'static str> {
        Some(match self {
            Self::Read => "urCommandBufferAppendMemBufferReadExp",
            Self::Write => "urCommandBufferAppendMemBufferWriteExp",
            Self::Copy => "urCommandBufferAppendMemBufferCopyExp",
            Self::Fill => "urCommandBufferAppendMemBufferFillExp",
            Self::ReadRect => "urCommandBufferAppendMemBufferReadRectExp",
            Self::WriteRect => "urCommandBufferAppendMemBufferWriteRectExp",
            Self::CopyRect => "urCommandBufferAppendMemBufferCopyRectExp",
            Self::UsmFill => "urCommandBufferAppendUSMFillExp",
            Self::UsmCopy => "urCommandBufferAppendUSMMemcpyExp",
            Self::Prefetch => "urCommandBufferAppendUSMPrefetchExp",
            Self::Advise => "urCommandBufferAppendUSMAdviseExp",
            _ => return None,
        })
    }
}
