//! Images, which are CUDA's textures and surfaces. Its texture objects are bindless images.

use crate::cuda::attributes::*;
use crate::cuda::device::CudaDevice;
use crate::shim::{Reply, derived, fixed};

pub(super) fn answer(device: &CudaDevice, query: &str) -> Reply {
    // An image may be sampled as a texture and written as a surface, so the lower limit holds.
    let lower = |texture: Attribute, surface: Attribute| {
        device.as_size(if device.get(texture)? <= device.get(surface)? { texture } else { surface })
    };
    match query {
        "IMAGE_SUPPORT" => device.implied_by(MAXIMUM_TEXTURE2D_WIDTH),
        "IMAGE2D_MAX_WIDTH" => lower(MAXIMUM_TEXTURE2D_WIDTH, MAXIMUM_SURFACE2D_WIDTH),
        "IMAGE2D_MAX_HEIGHT" => lower(MAXIMUM_TEXTURE2D_HEIGHT, MAXIMUM_SURFACE2D_HEIGHT),
        "IMAGE3D_MAX_WIDTH" => lower(MAXIMUM_TEXTURE3D_WIDTH, MAXIMUM_SURFACE3D_WIDTH),
        "IMAGE3D_MAX_HEIGHT" => lower(MAXIMUM_TEXTURE3D_HEIGHT, MAXIMUM_SURFACE3D_HEIGHT),
        "IMAGE3D_MAX_DEPTH" => lower(MAXIMUM_TEXTURE3D_DEPTH, MAXIMUM_SURFACE3D_DEPTH),
        "IMAGE_MAX_ARRAY_SIZE" => {
            lower(MAXIMUM_TEXTURE2D_LAYERED_LAYERS, MAXIMUM_SURFACE2D_LAYERED_LAYERS)
        }
        "IMAGE_MAX_BUFFER_SIZE" => device.as_size(MAXIMUM_TEXTURE1D_LINEAR_WIDTH),
        // No attribute tells these. A kernel can bind this many on any GPU that the driver supports.
        "MAX_READ_IMAGE_ARGS" => fixed(256_u32),
        "MAX_WRITE_IMAGE_ARGS" => fixed(16_u32),
        "MAX_SAMPLERS" => fixed(32_u32),
        // A device that offers these must take 64, which is more than its surfaces.
        "MAX_READ_WRITE_IMAGE_ARGS" => fixed(0_u32),
        // `CU_TRSF_SRGB`.
        "IMAGE_SRGB" => fixed(true),

        "BINDLESS_IMAGES_SUPPORT_EXP" | "BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP" => {
            device.since(3, 0)
        }
        "BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP" => device.implied_by(MANAGED_MEMORY),
        "BINDLESS_IMAGES_1D_USM_SUPPORT_EXP"
        | "BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP" => {
            device.implied_by(MAXIMUM_TEXTURE1D_LINEAR_WIDTH)
        }
        // A texture over linear memory of one dimension is fetched by index, and never filtered.
        "BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP" => fixed(false),
        "BINDLESS_IMAGES_2D_USM_SUPPORT_EXP"
        | "BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP"
        | "BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP" => {
            device.implied_by(MAXIMUM_TEXTURE2D_LINEAR_WIDTH)
        }
        // PTX's `tex` takes integer coordinates in each of these geometries.
        "BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP" => device.implied_by(MAXIMUM_TEXTURE1D_WIDTH),
        "BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP" => device.implied_by(MAXIMUM_TEXTURE2D_WIDTH),
        "BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP" => device.implied_by(MAXIMUM_TEXTURE3D_WIDTH),
        "BINDLESS_IMAGES_GATHER_SUPPORT_EXP" => device.implied_by(MAXIMUM_TEXTURE2D_GATHER_WIDTH),
        "IMAGE_ARRAY_SUPPORT_EXP" => device.implied_by(MAXIMUM_TEXTURE2D_LAYERED_LAYERS),
        "IMAGE_PITCH_ALIGN_EXP" => device.as_u32(TEXTURE_PITCH_ALIGNMENT),
        "MAX_IMAGE_LINEAR_WIDTH_EXP" => device.as_size(MAXIMUM_TEXTURE2D_LINEAR_WIDTH),
        "MAX_IMAGE_LINEAR_HEIGHT_EXP" => device.as_size(MAXIMUM_TEXTURE2D_LINEAR_HEIGHT),
        "MAX_IMAGE_LINEAR_PITCH_EXP" => device.as_size(MAXIMUM_TEXTURE2D_LINEAR_PITCH),
        "MIPMAP_SUPPORT_EXP"
        | "MIPMAP_ANISOTROPY_SUPPORT_EXP"
        | "MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP" => {
            device.implied_by(MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH)
        }
        // `CUDA_TEXTURE_DESC::maxAnisotropy` is clamped to 16.
        "MIPMAP_MAX_ANISOTROPY_EXP" => {
            let mipmaps = device.has(MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH)?;
            derived(if mipmaps { 16_u32 } else { 0 }, MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH.source)
        }
        "CUBEMAP_SUPPORT_EXP" => device.implied_by(MAXIMUM_TEXTURECUBEMAP_WIDTH),
        // `CU_TRSF_SEAMLESS_CUBEMAP`.
        "CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP" => derived(
            device.has_since((11, 6), MAXIMUM_TEXTURECUBEMAP_WIDTH)?,
            MAXIMUM_TEXTURECUBEMAP_WIDTH.source,
        ),
        // `cuImportExternalMemory` and `cuImportExternalSemaphore`.
        "EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP" | "EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP" => {
            fixed(true)
        }

        _ => super::features::answer(device, query),
    }
}
