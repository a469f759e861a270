//! The memory of bindless images, and copies from and to it.

use super::ObjectScope;
use crate::log::{Call, OUT, Struct};
use crate::ur::ledger::Held;
use crate::{FailedCall, Handle, call, fields};
use ur_conform_expectations::constants::*;

/// One end of a bindless copy.
#[derive(Clone)]
#[allow(missing_docs, reason = "they are named as in UR")]
pub struct BindlessEnd {
    pub memory: Handle,
    /// Whether that is an image's, and not an address.
    pub is_image: bool,
    pub format: Struct,
    pub desc: Struct,
    /// In bytes, rows and slices.
    pub origin: [usize; 3],
}

impl ObjectScope<'_> {
    /// The memory of a bindless image of this format and description.
    pub fn bindless_image(
        &self,
        context: Handle,
        image: (Struct, Struct),
    ) -> Result<Handle, FailedCall> {
        self.bindless_memory(context, image, false)
    }

    /// The memory of a bindless image or of a mipmap, which another function frees.
    pub fn bindless_memory(
        &self,
        context: Handle,
        (format, desc): (Struct, Struct),
        is_mipmap: bool,
    ) -> Result<Handle, FailedCall> {
        let owner = fields!(hContext = context, hDevice = self.device);
        let allocate = call!(urBindlessImagesImageAllocateExp {
            pImageFormat: format,
            pImageDesc: desc,
            phImageMem: OUT
        });
        let memory = self.checked(allocate.with(owner.clone()))?.handle(0)?;
        let free = match is_mipmap {
            true => call!(urBindlessImagesMipmapFreeExp { hMem: memory }).with(owner),
            false => call!(urBindlessImagesImageFreeExp { hImageMem: memory }).with(owner),
        };
        // SAFETY: it is freed once, while its context lives.
        Ok(unsafe {
            self.hold(memory, Held::Object("ur_exp_image_mem_native_handle_t"), Some(free))
        })
    }

    /// The copy of so many bytes, rows and slices, less its queue and its events. Its direction takes
    /// each address for the host's.
    pub fn bindless_copy_call(
        &self,
        from: BindlessEnd,
        to: BindlessEnd,
        [width, height, depth]: [usize; 3],
    ) -> Call {
        let (direction, kinds) = match (from.is_image, to.is_image) {
            (false, false) => {
                (EXP_IMAGE_COPY_FLAG_HOST_TO_HOST, EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_MEM)
            }
            (false, _) => {
                (EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE, EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_IMAGE)
            }
            (_, false) => {
                (EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST, EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_MEM)
            }
            _ => (EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE, EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_IMAGE),
        };
        let [source, target] = [from.origin, to.origin].map(|[x, y, z]| fields!(x, y, z));
        let copy = call!(urBindlessImagesImageCopyExp {
            pSrc: from.memory,
            pDst: to.memory,
            pSrcImageDesc: from.desc,
            pDstImageDesc: to.desc,
            pSrcImageFormat: from.format,
            pDstImageFormat: to.format,
            pCopyRegion: fields!(
                srcOffset = source,
                dstOffset = target,
                copyExtent = fields!(width, height, depth)
            ),
            imageCopyFlags: direction
        });
        self.session.library.either(copy.clone().with(fields!(imageCopyInputTypes = kinds)), copy)
    }
}
