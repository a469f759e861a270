//! Images, bound and bindless.

use super::{ELSEWHERE, EXTENSIONS, ZeDevice, said_if};
use crate::shim::{Reply, derived, fixed, said};
use level_zero_sys::extension;
use ur_conform_expectations::ResultCode;

pub fn answer(device: &ZeDevice, query: &str) -> Reply {
    let image = || device.image();
    let any = || image().map(|it| it.maxImageDims1D | it.maxImageDims2D | it.maxImageDims3D != 0);
    let bindless = || Ok::<_, ResultCode>(any()? && device.driver.has(extension::BINDLESS_IMAGE)?);
    // The list is the whole driver's. That this device lacks what is listed is only inferred.
    let listed = |extension, usable: bool| match device.driver.has(extension)? {
        true if !usable => derived(false, "zeDeviceGetImageProperties.maxImageDims1D, 2D, 3D"),
        listed => said(listed, EXTENSIONS),
    };
    macro_rules! limit {
        ($field:ident as $ty:ty) => {
            said(image()?.$field as $ty, concat!("zeDeviceGetImageProperties.", stringify!($field)))
        };
    }
    match query {
        "IMAGE_SUPPORT" => said(any()?, "zeDeviceGetImageProperties.maxImageDims1D, 2D, 3D"),
        "IMAGE2D_MAX_WIDTH" | "IMAGE2D_MAX_HEIGHT" => limit!(maxImageDims2D as usize),
        "IMAGE3D_MAX_WIDTH" | "IMAGE3D_MAX_HEIGHT" | "IMAGE3D_MAX_DEPTH" => {
            limit!(maxImageDims3D as usize)
        }
        "IMAGE_MAX_BUFFER_SIZE" => limit!(maxImageBufferSize as usize),
        "IMAGE_MAX_ARRAY_SIZE" => limit!(maxImageArraySlices as usize),
        "MAX_SAMPLERS" => limit!(maxSamplers as u32),
        "MAX_READ_IMAGE_ARGS" => limit!(maxReadImageArgs as u32),
        "MAX_WRITE_IMAGE_ARGS" => limit!(maxWriteImageArgs as u32),
        // The SPIR-V environment must take such images, and each counts against both limits.
        "MAX_READ_WRITE_IMAGE_ARGS" => {
            fixed(image()?.maxReadImageArgs.min(image()?.maxWriteImageArgs))
        }
        "IMAGE_SRGB" => listed(extension::SRGB, any()?),

        // The extension brings sampled images, and images on pitched device memory.
        "BINDLESS_IMAGES_SUPPORT_EXP" => listed(extension::BINDLESS_IMAGE, any()?),
        "BINDLESS_IMAGES_1D_USM_SUPPORT_EXP" | "BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP" => {
            listed(extension::BINDLESS_IMAGE, image()?.maxImageDims1D != 0)
        }
        "BINDLESS_IMAGES_2D_USM_SUPPORT_EXP" | "BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP" => {
            listed(extension::BINDLESS_IMAGE, image()?.maxImageDims2D != 0)
        }
        // No call tells these, but a SPIR-V kernel may read any sampled image by its coordinates.
        "BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP"
        | "BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP" => {
            fixed(bindless()? && image()?.maxImageDims1D != 0)
        }
        "BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP"
        | "BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP" => {
            fixed(bindless()? && image()?.maxImageDims2D != 0)
        }
        "BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP" => {
            fixed(bindless()? && image()?.maxImageDims3D != 0)
        }
        "IMAGE_ARRAY_SUPPORT_EXP" => fixed(bindless()? && image()?.maxImageArraySlices != 0),

        "IMAGE_PITCH_ALIGN_EXP" if !bindless()? => fixed(0_u32),
        "MAX_IMAGE_LINEAR_WIDTH_EXP"
        | "MAX_IMAGE_LINEAR_HEIGHT_EXP"
        | "MAX_IMAGE_LINEAR_PITCH_EXP"
            if !bindless()? =>
        {
            fixed(0_usize)
        }
        "MAX_IMAGE_LINEAR_WIDTH_EXP" => said_if(
            device.pitched()?.map(|it| it.maxImageLinearWidth),
            "ze_device_pitched_alloc_exp_properties_t.maxImageLinearWidth",
        ),
        "MAX_IMAGE_LINEAR_HEIGHT_EXP" => said_if(
            device.pitched()?.map(|it| it.maxImageLinearHeight),
            "ze_device_pitched_alloc_exp_properties_t.maxImageLinearHeight",
        ),
        "MAX_IMAGE_LINEAR_PITCH_EXP" => said_if(
            device.pitch()?.map(|it| it.maxSupportedPitch),
            "ze_pitched_alloc_2dimage_linear_pitch_exp_info_t.maxSupportedPitch",
        ),
        "IMAGE_PITCH_ALIGN_EXP" => said_if(
            device.pitch()?.and_then(|it| u32::try_from(it.pitchAlign).ok()),
            "ze_pitched_alloc_2dimage_linear_pitch_exp_info_t.pitchAlign",
        ),

        _ => ELSEWHERE,
    }
}
