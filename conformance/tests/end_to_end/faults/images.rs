//! The faults of the claims about each format, each sampler and bindless images.

use super::{Driver, NULL, Round, Row, WRONG};

/// Only NVIDIA's devices run the kernels of these tests, so no driver here can trip them.
pub const NEED_NVIDIA: [&str; 6] = [
    "bindless_handles_are_read",
    "bindless_samplers_address",
    "bindless_samplers_address_each_dimension",
    "cubemaps_are_sampled",
    "cubemaps_are_seamless",
    "mipmaps_are_sampled",
];

/// Cubemaps, rightly made of arrays for an adapter that has none.
const CUBEMAPS: &str = "
    urBindlessImagesImageAllocateExp if=pImageDesc.type==IMAGE_CUBEMAP_EXP pImageDesc.type:=IMAGE2D_ARRAY
    urBindlessImagesImageCopyExp if=pSrcImageDesc.type==IMAGE_CUBEMAP_EXP pSrcImageDesc.type:=IMAGE2D_ARRAY pDstImageDesc.type:=IMAGE2D_ARRAY
    CUBEMAP_SUPPORT_EXP set=1
";

pub(super) fn rounds() -> Vec<Round> {
    vec![
        Round::of(Driver::IntelCpu, BOUND),
        Round::of(Driver::Virtual, ON_LEVEL_ZERO),
        Round::of(Driver::Virtual, COPIES).with(CUBEMAPS),
    ]
}

#[rustfmt::skip]
const BOUND: &[Row] = &[
    ("urMemImageCreate if=pImageDesc.type==IMAGE1D_ARRAY if=pImageFormat.channelType==SNORM_INT16 code=SUCCESS",
     &[("primary_image_formats_are_made", NULL)]),
    ("urMemImageCreate if=pImageFormat.channelType==INT_101010 pImageFormat.channelOrder:=RGBA pImageFormat.channelType:=UNORM_INT8",
     &[("other_image_formats_are_made_or_refused", "warning claim SUCCESS")]),
    ("urEnqueueMemImageWrite if=origin.z if=rowPitch==0 origin.z:=0", &[
        ("image_formats_keep_pixels", WRONG), ("images_take_host_memory", WRONG), ("images_move_on_a_batched_queue", WRONG),
    ]),
    ("urEnqueueMemImageCopy dstOrigin.x:=srcOrigin.x", &[("image_formats_are_copied", WRONG)]),
    ("urEnqueueMemImageRead slicePitch:=0", &[("image_formats_take_pitches", WRONG)]),
    ("urMemImageCreate if=pImageDesc.slicePitch pImageDesc.slicePitch:=0", &[("images_take_pitched_host_memory", WRONG)]),
    ("urMemImageCreate if=pImageFormat.channelOrder==RGBA if=pImageFormat.channelType==UNSIGNED_INT16 pImageFormat.channelType:=SIGNED_INT16",
     &[("image_formats_are_described", "claim WRONG_FORMAT")]),
    ("urMemImageCreate if=pImageFormat.channelOrder==BGRA if=pImageDesc.width==2 pImageFormat.channelOrder:=RGBA",
     &[("image_formats_are_decoded", "warning claim WRONG_DATA*")]),
    ("urMemImageCreateWithNativeHandle instead=urMemImageCreate(flags:=1)", &[("image_formats_come_from_native_handles", WRONG)]),
    ("urSamplerCreate if=pDesc.addressingMode==MIRRORED_REPEAT if=pDesc.filterMode==LINEAR pDesc.addressingMode:=REPEAT",
     &[("samplers_are_described", "claim 3")]),
    ("urCommandBufferAppendKernelLaunchWithArgsExp pGlobalWorkSize[0]:=8", &[("command_buffers_sample", WRONG)]),
];

#[rustfmt::skip]
const ON_LEVEL_ZERO: &[Row] = &[
    ("urEnqueueMemImageWrite origin.z:=0", &[("image_array_layers_are_reached", "warning claim WRONG_DATA")]),
    ("urBindlessImagesImageGetInfoExp if=propName==4 propName:=0", &[("bindless_formats_are_described", "claim WRONG_WIDTH*")]),
    ("urUSMPitchedAllocExp then pResultPitch[0]:=pResultPitch[0]+4", &[("pitched_usm_allocates", "claim MISALIGNED")]),
    ("urBindlessImagesUnsampledImageCreateExp code=SUCCESS", &[
        ("bindless_handles_are_made", NULL), ("supported_bindless_types_are_made", NULL),
        ("supported_bindless_formats_are_made", "claim NULL_HANDLE*"),
    ]),
    ("urBindlessImagesGetImageMemoryHandleTypeSupportExp if=pImageDesc.type==IMAGE3D then pSupportedRet[0]:=0",
     &[("bindless_support_agrees", "claim 0*")]),
    ("urBindlessImagesSupportsImportingHandleTypeExp then pSupportedRet[0]:=0", &[("importable_handles_agree", "claim 0")]),
];

#[rustfmt::skip]
const COPIES: &[Row] = &[
    ("urBindlessImagesImageCopyExp pCopyRegion.dstOffset.x:=0", &[
        ("bindless_formats_keep_pixels", "claim WRONG_DATA*"), ("bindless_images_are_copied", WRONG),
        ("bindless_arrays_are_copied", WRONG), ("cubemaps_are_copied", WRONG), ("usm_1d_images_are_copied", WRONG),
        ("usm_2d_images_are_copied", WRONG), ("host_usm_images_are_copied", WRONG),
    ]),
    // Each level is the first.
    ("MIPMAP_SUPPORT_EXP set=1; urBindlessImagesImageAllocateExp pImageDesc.numMipLevel:=0
      urBindlessImagesMipmapGetLevelExp skip then phImageMem[0]:=hImageMem", &[("mipmaps_keep_their_levels", WRONG)]),
];
