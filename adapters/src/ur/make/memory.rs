//! Buffers, images, samplers, USM, and virtual and physical memory.

use super::{Maker, SMALL, output};
use crate::ur::api::Fault;
use crate::ur::api::constants::*;
use crate::ur::api::structs::{Flagged, ImageDesc, ImageFormat, SamplerDesc};
use crate::{CallError, Handle, Missing, Target};
use std::ptr::{null, null_mut};

/// The largest page that is believed. Devices have pages of 4 KiB to 2 MiB.
const LARGEST_PAGE: u64 = 128 << 20;

/// A kind of USM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(in crate::ur) enum Usm {
    Host = USM_TYPE_HOST,
    Device = USM_TYPE_DEVICE,
    Shared = USM_TYPE_SHARED,
}

impl Usm {
    /// The query that tells whether a device has it.
    pub const fn query(self) -> &'static str {
        match self {
            Self::Host => "USM_HOST_SUPPORT",
            Self::Device => "USM_DEVICE_SUPPORT",
            Self::Shared => "USM_SINGLE_SHARED_SUPPORT",
        }
    }
}

/// A 2D image of four 8-bit channels in `order`.
pub(in crate::ur) fn image_desc(
    order: u32,
    [width, height]: [usize; 2],
) -> (ImageFormat, ImageDesc) {
    let format = ImageFormat { channelOrder: order, channelType: IMAGE_CHANNEL_TYPE_UNORM_INT8 };
    let (stype, r#type) = (STRUCTURE_TYPE_IMAGE_DESC, MEM_TYPE_IMAGE2D);
    (format, ImageDesc { stype, r#type, width, height, depth: 1, ..ImageDesc::default() })
}

impl Maker<'_> {
    pub fn buffer(&self, context: Handle, size: usize) -> Result<Handle, Fault> {
        // SAFETY: the context is live.
        let buffer = output("urMemBufferCreate", |out| unsafe {
            self.library.urMemBufferCreate(context, MEM_FLAG_READ_WRITE, size, null(), out)
        })?;
        Ok(self.finally("urMemRelease", buffer))
    }

    /// An image, as [`image_desc`] describes it, with the access that `flags` give to kernels.
    pub fn image(
        &self,
        context: Handle,
        flags: u32,
        order: u32,
        size: [usize; 2],
    ) -> Result<Handle, Fault> {
        let (format, desc) = image_desc(order, size);
        // SAFETY: the context is live, and the flags ask for no host memory.
        let image = output("urMemImageCreate", |out| unsafe {
            self.library.urMemImageCreate(context, flags, &format, &desc, null_mut(), out)
        })?;
        Ok(self.finally("urMemRelease", image))
    }

    /// A sampler that is normalized, repeats and is linear: none of these is a zero.
    pub fn sampler(&self, context: Handle) -> Result<Handle, Fault> {
        let desc = SamplerDesc {
            stype: STRUCTURE_TYPE_SAMPLER_DESC,
            pNext: null(),
            normalizedCoords: true,
            addressingMode: SAMPLER_ADDRESSING_MODE_REPEAT,
            filterMode: SAMPLER_FILTER_MODE_LINEAR,
        };
        // SAFETY: the context is live.
        let sampler = output("urSamplerCreate", |out| unsafe {
            self.library.urSamplerCreate(context, &desc, out)
        })?;
        Ok(self.finally("urSamplerRelease", sampler))
    }

    /// Whether the device says that it can access USM of `kind`.
    pub fn has_usm(&self, kind: Usm) -> Result<bool, Missing> {
        Ok(self.flags(kind.query())? & DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS != 0)
    }

    /// [`SMALL`] bytes of USM, from `pool` unless it is null.
    pub fn usm(&self, context: Handle, kind: Usm, pool: Handle) -> Result<Handle, Fault> {
        let (library, device) = (self.library, self.device);
        // SAFETY: the context is live, and so is the pool if there is one.
        let memory = unsafe {
            match kind {
                Usm::Host => output("urUSMHostAlloc", |out| {
                    library.urUSMHostAlloc(context, null(), pool, SMALL, out)
                }),
                Usm::Device => output("urUSMDeviceAlloc", |out| {
                    library.urUSMDeviceAlloc(context, device, null(), pool, SMALL, out)
                }),
                Usm::Shared => output("urUSMSharedAlloc", |out| {
                    library.urUSMSharedAlloc(context, device, null(), pool, SMALL, out)
                }),
            }
        }?;
        // SAFETY: it is freed once, while its context lives.
        self.defer(move |library| unsafe { library.urUSMFree(context, memory) });
        Ok(memory)
    }

    pub fn pool(&self, context: Handle) -> Result<Handle, Fault> {
        let mut desc = Flagged::new(STRUCTURE_TYPE_USM_POOL_DESC, 0);
        // SAFETY: the context is live.
        let pool = output("urUSMPoolCreate", |out| unsafe {
            self.library.urUSMPoolCreate(context, &mut desc, out)
        })?;
        Ok(self.finally("urUSMPoolRelease", pool))
    }

    /// A pool for allocations that are enqueued. It is the native API's, as SYCL always asks for:
    /// an adapter need have no other.
    pub fn async_pool(&self, context: Handle) -> Result<Handle, Fault> {
        let flags = USM_POOL_FLAG_USE_NATIVE_MEMORY_POOL_EXP;
        let (mut desc, device) = (Flagged::new(STRUCTURE_TYPE_USM_POOL_DESC, flags), self.device);
        // SAFETY: the context is live.
        let pool = output("urUSMPoolCreateExp", |out| unsafe {
            self.library.urUSMPoolCreateExp(context, device, &mut desc, out)
        })?;
        // SAFETY: it is destroyed once, while its context lives.
        self.defer(move |library| unsafe { library.urUSMPoolDestroyExp(context, device, pool) });
        Ok(pool)
    }

    /// What the granularity of virtual memory is asked of.
    pub fn granularity_target(&self, context: Handle) -> Target {
        Target([context.0, self.device.0, SMALL])
    }

    /// The size of the least mapping.
    pub fn page(&self, context: Handle) -> Result<usize, Missing> {
        let query = "VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM";
        match self.session.number(self.granularity_target(context), query)? {
            Some(size @ 1..=LARGEST_PAGE) => Ok(size as usize),
            Some(size) => {
                let error = CallError::new("urVirtualMemGranularityGetInfo", size);
                Err(Missing::Blocked { query: query.into(), error })
            }
            None => Err(Missing::Unsupported(format!("the device does not answer {query}"))),
        }
    }

    pub fn physical_memory(&self, context: Handle, size: usize) -> Result<Handle, Fault> {
        // SAFETY: the context is live.
        let memory = output("urPhysicalMemCreate", |out| unsafe {
            self.library.urPhysicalMemCreate(context, self.device, size, null(), out)
        })?;
        Ok(self.finally("urPhysicalMemRelease", memory))
    }

    /// A virtual range of `size` bytes, mapped to `physical` for reading and writing.
    pub fn mapping(&self, context: Handle, physical: Handle, size: usize) -> Result<Handle, Fault> {
        // SAFETY: the context is live.
        let start = output("urVirtualMemReserve", |out| unsafe {
            self.library.urVirtualMemReserve(context, Handle::NULL, size, out)
        })?;
        // SAFETY: it is freed once, after it is unmapped.
        self.defer(move |library| unsafe { library.urVirtualMemFree(context, start, size) });
        let access = VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE;
        // SAFETY: the range is reserved, and the memory is live.
        unsafe { self.library.urVirtualMemMap(context, start, size, physical, 0, access) }?;
        // SAFETY: it is unmapped once, while the memory lives.
        self.defer(move |library| unsafe { library.urVirtualMemUnmap(context, start, size) });
        Ok(start)
    }
}
