//! Filling any kind of memory, and reading it back.

use super::{Arg, ObjectScope};
use crate::log::{Call, Data, Name};
use crate::{FailedCall, Handle, call, fields};
use ur_conform_expectations::constants::MEM_FLAG_READ_ONLY;

/// What memory holds before a command writes to it, so that a byte which is left out shows.
pub const UNTOUCHED: u8 = 0xcd;

/// A place that commands can write to and read from.
#[derive(Clone, Copy, Debug)]
pub enum Location {
    /// A buffer, from this offset on.
    Buffer(Handle, usize),
    /// An image's pixels from its origin on: so many across, down and deep, of so many bytes each.
    Image(Handle, [usize; 3], usize),
    /// An address in USM, or in the host's own memory.
    Address(Handle),
}

impl From<Handle> for Location {
    /// The start of a buffer.
    fn from(buffer: Handle) -> Self {
        Self::Buffer(buffer, 0)
    }
}

impl Location {
    /// The place that is `bytes` further on in a buffer or an allocation.
    #[must_use]
    pub fn plus(self, bytes: usize) -> Self {
        match self {
            Self::Buffer(buffer, offset) => Self::Buffer(buffer, offset + bytes),
            Self::Address(start) => Self::Address(Handle(start.0 + bytes)),
            Self::Image(..) => panic!("an image is addressed by pixels"),
        }
    }

    /// The object, or the address.
    pub fn handle(self) -> Handle {
        let (Self::Buffer(handle, _) | Self::Image(handle, ..) | Self::Address(handle)) = self;
        handle
    }

    /// The object or address as a kernel's argument. A kernel only reads such an image.
    pub fn arg(self) -> Arg {
        match self {
            Self::Buffer(buffer, 0) => Arg::Buffer(buffer),
            Self::Buffer(..) => panic!("a kernel takes a whole buffer"),
            Self::Image(image, ..) => Arg::Object(image, MEM_FLAG_READ_ONLY),
            Self::Address(start) => Arg::Pointer(start),
        }
    }

    /// The command that writes `size` bytes here from the host's `source`, less its queue and events.
    pub fn write_call(self, source: Handle, size: usize, blocking: bool) -> Call {
        match self {
            Self::Buffer(buffer, offset) => call!(urEnqueueMemBufferWrite {
                hBuffer: buffer,
                blockingWrite: blocking,
                offset,
                size,
                pSrc: source
            }),
            Self::Image(image, [width, height, depth], _) => call!(urEnqueueMemImageWrite {
                hImage: image,
                blockingWrite: blocking,
                region: fields!(width, height, depth),
                pSrc: source
            }),
            Self::Address(start) => {
                call!(urEnqueueUSMMemcpy { blocking, pDst: start, pSrc: source, size })
            }
        }
    }

    /// The command that reads `size` bytes from here to the host's `target`.
    pub fn read_call(self, target: Handle, size: usize, blocking: bool) -> Call {
        match self {
            Self::Buffer(buffer, offset) => call!(urEnqueueMemBufferRead {
                hBuffer: buffer,
                blockingRead: blocking,
                offset,
                size,
                pDst: target
            }),
            Self::Image(image, [width, height, depth], _) => call!(urEnqueueMemImageRead {
                hImage: image,
                blockingRead: blocking,
                region: fields!(width, height, depth),
                pDst: target
            }),
            Self::Address(start) => Self::Address(target).write_call(start, size, blocking),
        }
    }

    /// The function of that command.
    pub fn reader(self) -> Name {
        self.read_call(Handle::NULL, 0, false).function
    }

    /// The command that repeats a pattern over `size` bytes here, less that pattern.
    pub fn fill_call(self, size: usize) -> Call {
        match self {
            Self::Buffer(buffer, offset) => {
                call!(urEnqueueMemBufferFill { hBuffer: buffer, offset, size })
            }
            Self::Address(start) => call!(urEnqueueUSMFill { pMem: start, size }),
            Self::Image(..) => panic!("UR has no fill of an image"),
        }
    }
}

impl ObjectScope<'_> {
    /// Has `queue` write `data` to `location`. Gives the command's event once it is complete.
    pub fn write(
        &self,
        queue: Handle,
        location: impl Into<Location>,
        data: &Data,
    ) -> Result<Handle, FailedCall> {
        let location = self.checked_location(location.into(), data.size());
        // SAFETY: both ends have that many bytes.
        unsafe {
            self.complete(queue, location.write_call(self.host_with(data), data.size(), false))
        }
    }

    /// Has `queue` read `size` bytes from `location`. Gives host memory that holds them.
    pub fn read(
        &self,
        queue: Handle,
        location: impl Into<Location>,
        size: usize,
    ) -> Result<Handle, FailedCall> {
        let location = self.checked_location(location.into(), size);
        let copy = self.host_with(&Data::filled(UNTOUCHED, size));
        // SAFETY: both ends have that many bytes.
        unsafe { self.complete(queue, location.read_call(copy, size, false)) }.map(|_| copy)
    }

    /// Panics unless `location` has `size` bytes. UR itself refuses a range that an object lacks.
    pub fn checked_location(&self, location: Location, size: usize) -> Location {
        match location {
            Location::Buffer(..) => {}
            Location::Image(_, sides, pixel) => {
                assert_eq!(sides.iter().product::<usize>() * pixel, size, "the image's size");
            }
            Location::Address(start) => self.check_memory(start, size, false),
        }
        location
    }
}
