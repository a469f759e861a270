//! Buffers, images, samplers, USM, and virtual and physical memory.

use super::{Location, ObjectScope};
use crate::FailedCall;
use crate::log::{OUT, Struct};
use crate::ur::ledger::Held;
use crate::{Handle, Missing, Target, call, fields};
use ur_conform_expectations::constants::*;
use ur_conform_expectations::objects::SMALL;
pub use ur_conform_expectations::objects::Usm;
use ur_conform_expectations::queries::*;

/// The largest page that is believed. Devices have pages of 4 KiB to 2 MiB.
const LARGEST_PAGE: u64 = 128 << 20;

/// The format and description of a 2D image of four 8-bit channels in `order`.
pub fn image_desc(order: u32, [width, height]: [usize; 2]) -> (Struct, Struct) {
    let format = fields!(channelOrder = order, channelType = IMAGE_CHANNEL_TYPE_UNORM_INT8);
    (format, fields!(r#type = MEM_TYPE_IMAGE2D, width, height, depth = 1))
}

impl ObjectScope<'_> {
    /// A buffer that kernels may read and write.
    pub fn buffer(&self, context: Handle, size: usize) -> Result<Handle, FailedCall> {
        // SAFETY: it has no host memory.
        unsafe { self.buffer_from(context, MEM_FLAG_READ_WRITE, size, Handle::NULL) }
    }

    /// A buffer with `flags`, which copies or uses the memory at `host` unless that is null.
    ///
    /// # Safety
    ///
    /// That memory has `size` bytes, and outlives a buffer that uses it.
    pub unsafe fn buffer_from(
        &self,
        context: Handle,
        flags: u32,
        size: usize,
        host: Handle,
    ) -> Result<Handle, FailedCall> {
        self.create(call!(urMemBufferCreate {
            hContext: context,
            flags,
            size,
            pProperties: (host != Handle::NULL).then(|| fields!(pHost = host)),
            phBuffer: OUT
        }))
    }

    /// The `size` bytes of `parent` from `origin` on.
    pub fn sub_buffer(
        &self,
        parent: Handle,
        origin: usize,
        size: usize,
    ) -> Result<Handle, FailedCall> {
        self.sub_buffer_with(parent, MEM_FLAG_READ_WRITE, origin, size)
    }

    /// The same, with the access that `flags` give to kernels.
    pub fn sub_buffer_with(
        &self,
        parent: Handle,
        flags: u32,
        origin: usize,
        size: usize,
    ) -> Result<Handle, FailedCall> {
        self.create(call!(urMemBufferPartition {
            hBuffer: parent,
            flags,
            bufferCreateType: BUFFER_CREATE_TYPE_REGION,
            pRegion: fields!(origin, size),
            phMem: OUT
        }))
    }

    /// An image, as [`image_desc`] describes it, with the access that `flags` give to kernels.
    pub fn image(
        &self,
        context: Handle,
        flags: u32,
        order: u32,
        [width, height]: [usize; 2],
    ) -> Result<Location, FailedCall> {
        let (format, desc) = image_desc(order, [width, height]);
        let image = self.create(call!(urMemImageCreate {
            hContext: context,
            flags,
            pImageFormat: format,
            pImageDesc: desc,
            phMem: OUT
        }))?;
        Ok(Location::Image(image, [width, height, 1], 4))
    }

    /// A sampler with these modes of addressing and of filtering.
    pub fn sampler(
        &self,
        context: Handle,
        normalized: bool,
        [addressing, filter]: [u32; 2],
    ) -> Result<Handle, FailedCall> {
        let desc = fields!(
            normalizedCoords = normalized,
            addressingMode = addressing,
            filterMode = filter
        );
        self.sampler_from(context, desc)
    }

    /// A sampler of the description `desc`.
    pub fn sampler_from(&self, context: Handle, desc: Struct) -> Result<Handle, FailedCall> {
        self.create(call!(urSamplerCreate { hContext: context, pDesc: desc, phSampler: OUT }))
    }

    /// A sampler that is normalized, repeats and is linear: none of these is a zero.
    pub fn any_sampler(&self, context: Handle) -> Result<Handle, FailedCall> {
        self.sampler(context, true, [SAMPLER_ADDRESSING_MODE_REPEAT, SAMPLER_FILTER_MODE_LINEAR])
    }

    /// Whether the device says that it can access USM of `kind`.
    pub fn has_usm(&self, kind: Usm) -> Result<bool, Missing> {
        Ok(self.flags(kind.query())? & DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS != 0)
    }

    /// The kind of USM that is allocated where any will do.
    pub fn any_usm(&self) -> Result<Usm, Missing> {
        for kind in [Usm::Device, Usm::Shared, Usm::Host] {
            if self.has_usm(kind)? {
                return Ok(kind);
            }
        }
        Err(Missing::Unsupported("the device says that it has no USM".into()))
    }

    /// `size` bytes of USM.
    pub fn usm(&self, context: Handle, kind: Usm, size: usize) -> Result<Handle, FailedCall> {
        self.usm_from(context, kind, size, Handle::NULL, 0)
    }

    /// `size` bytes of USM, from `pool` unless that is null, and aligned to `align` unless it is 0.
    pub fn usm_from(
        &self,
        context: Handle,
        kind: Usm,
        size: usize,
        pool: Handle,
        align: u32,
    ) -> Result<Handle, FailedCall> {
        self.usm_with(context, kind, size, pool, (align > 0).then(|| fields!(align)))
    }

    /// The same, with any description.
    pub fn usm_with(
        &self,
        context: Handle,
        kind: Usm,
        size: usize,
        pool: Handle,
        desc: Option<Struct>,
    ) -> Result<Handle, FailedCall> {
        let (call, held) = match kind {
            Usm::Host => (call!(urUSMHostAlloc {}), Held::HostMemory(size)),
            Usm::Device => {
                (call!(urUSMDeviceAlloc { hDevice: self.device }), Held::DeviceMemory(size))
            }
            Usm::Shared => {
                (call!(urUSMSharedAlloc { hDevice: self.device }), Held::HostMemory(size))
            }
        };
        let call = call.with(fields!(hContext = context, pUSMDesc = desc, pool, size, ppMem = OUT));
        let memory = self.checked(call)?.handle(0)?;
        // SAFETY: it is freed once, while its context lives.
        Ok(unsafe {
            self.hold(memory, held, Some(call!(urUSMFree { hContext: context, pMem: memory })))
        })
    }

    /// A pool of USM.
    pub fn pool(&self, context: Handle) -> Result<Handle, FailedCall> {
        self.pool_with(context, fields!())
    }

    /// The same, as `desc` describes it.
    pub fn pool_with(&self, context: Handle, desc: Struct) -> Result<Handle, FailedCall> {
        self.create(call!(urUSMPoolCreate { hContext: context, pPoolDesc: desc, ppPool: OUT }))
    }

    /// A pool for allocations that are enqueued. It is the native API's, as SYCL always asks for:
    /// an adapter need have no other.
    pub fn async_pool(&self, context: Handle) -> Result<Handle, FailedCall> {
        self.async_pool_with(context, fields!(flags = USM_POOL_FLAG_USE_NATIVE_MEMORY_POOL_EXP))
    }

    /// The same, as `desc` describes it.
    pub fn async_pool_with(&self, context: Handle, desc: Struct) -> Result<Handle, FailedCall> {
        let call = call!(urUSMPoolCreateExp {
            hContext: context,
            hDevice: self.device,
            pPoolDesc: desc,
            pPool: OUT
        });
        let pool = self.checked(call)?.handle(0)?;
        let undo =
            call!(urUSMPoolDestroyExp { hContext: context, hDevice: self.device, hPool: pool });
        // SAFETY: it is destroyed once, while its context lives.
        Ok(unsafe { self.hold(pool, Held::Object("ur_usm_pool_handle_t"), Some(undo)) })
    }

    /// What the granularity of virtual memory is asked of.
    pub fn granularity_target(&self, context: Handle) -> Target {
        Target([context.0, self.device.0, SMALL])
    }

    /// The size of the least mapping.
    pub fn page(&self, context: Handle) -> Result<usize, Missing> {
        let query = VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM;
        match self.session.number(self.granularity_target(context), query)? {
            Some(size @ 1..=LARGEST_PAGE) => Ok(size as usize),
            Some(size) => {
                let error = FailedCall::new("urVirtualMemGranularityGetInfo", size);
                Err(Missing::Blocked { query: query.to_string(), error })
            }
            None => Err(Missing::Unsupported(format!("the device does not answer {query}"))),
        }
    }

    /// Physical memory of `size` bytes.
    pub fn physical_memory(&self, context: Handle, size: usize) -> Result<Handle, FailedCall> {
        self.create(call!(urPhysicalMemCreate {
            hContext: context,
            hDevice: self.device,
            size,
            phPhysicalMem: OUT
        }))
    }

    /// A virtual range of `size` bytes, mapped to `physical` for reading and writing.
    pub fn mapping(
        &self,
        context: Handle,
        physical: Handle,
        size: usize,
    ) -> Result<Handle, FailedCall> {
        self.mapping_with(context, physical, size, VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE)
    }

    /// The same, with the access of `flags`.
    pub fn mapping_with(
        &self,
        context: Handle,
        physical: Handle,
        size: usize,
        flags: u32,
    ) -> Result<Handle, FailedCall> {
        let reserved =
            self.checked(call!(urVirtualMemReserve { hContext: context, size, ppStart: OUT }))?;
        let start = reserved.handle(0)?;
        let free = call!(urVirtualMemFree { hContext: context, pStart: start, size });
        // SAFETY: it is freed once, after it is unmapped.
        unsafe { self.hold(start, Held::DeviceMemory(0), Some(free)) };
        self.checked(call!(urVirtualMemMap {
            hContext: context,
            pStart: start,
            size,
            hPhysicalMem: physical,
            flags
        }))?;
        let unmap = call!(urVirtualMemUnmap { hContext: context, pStart: start, size });
        // SAFETY: it is unmapped once, while the memory lives.
        Ok(unsafe { self.hold(start, Held::DeviceMemory(size), Some(unmap)) })
    }
}
