//! Bindless images: the features that build on others, and the limits that come with them.

use super::*;

const NO_BINDLESS: &[Condition] = &[("BINDLESS_IMAGES_SUPPORT_EXP", Clear)];
const NO_MIPMAPS: &[Condition] = &[("MIPMAP_SUPPORT_EXP", Clear)];
const USM_2D: &[Condition] = &[("BINDLESS_IMAGES_2D_USM_SUPPORT_EXP", Set)];
const FETCH_1D: &str = "BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP";
const FETCH_2D: &str = "BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP";
const FETCH_3D: &str = "BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP";
const FETCH_1D_USM: &str = "BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP";
const FETCH_2D_USM: &str = "BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP";

/// A feature that is a special case of another, and so false where that is.
const fn special(name: &'static str, query: &'static str) -> Rule {
    error(name, query, Clear).says("A device without a feature has no special case of it")
}

/// A feature that is of no use without another.
const fn useless(name: &'static str, query: &'static str) -> Rule {
    warning(name, query, Clear).says("A device without such images can do nothing with them")
}

/// A false "no" shows against the same feature in the other dimensions.
const fn sibling(name: &'static str, query: &'static str) -> Rule {
    warning(name, query, Set)
        .says("What a sampler does in one number of dimensions, it does in the others")
}

pub(super) const ROWS: &[Rule] = &[
    special("shared_usm_images_need_bindless", "BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP")
        .when(NO_BINDLESS),
    special("usm_1d_images_need_bindless", "BINDLESS_IMAGES_1D_USM_SUPPORT_EXP").when(NO_BINDLESS),
    special("usm_2d_images_need_bindless", "BINDLESS_IMAGES_2D_USM_SUPPORT_EXP").when(NO_BINDLESS),
    special("anisotropy_needs_mipmaps", "MIPMAP_ANISOTROPY_SUPPORT_EXP").when(NO_MIPMAPS),
    special("level_references_need_mipmaps", "MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP").when(NO_MIPMAPS),
    special("seamless_filtering_needs_cubemaps", "CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP")
        .when(&[("CUBEMAP_SUPPORT_EXP", Clear)]),
    // HIP has managed allocations even where the device says that it cannot migrate them.
    warning("shared_usm_images_need_shared_usm", "BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP", Clear)
        .when(&[("USM_SINGLE_SHARED_SUPPORT", Clear)])
        .says("A device without shared USM has no images in it"),
    useless("mipmaps_need_bindless", "MIPMAP_SUPPORT_EXP").when(NO_BINDLESS),
    useless("cubemaps_need_bindless", "CUBEMAP_SUPPORT_EXP").when(NO_BINDLESS),
    useless("gather_needs_bindless", "BINDLESS_IMAGES_GATHER_SUPPORT_EXP").when(NO_BINDLESS),
    useless("addressing_needs_bindless", "BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP")
        .when(NO_BINDLESS),
    useless("fetch_needs_bindless", FETCH_3D).when(NO_BINDLESS),
    useless("sampling_1d_usm_needs_its_images", "BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP")
        .when(&[("BINDLESS_IMAGES_1D_USM_SUPPORT_EXP", Clear)]),
    useless("sampling_2d_usm_needs_its_images", "BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP")
        .when(&[("BINDLESS_IMAGES_2D_USM_SUPPORT_EXP", Clear)]),
    sibling("fetch_1d_comes_with_2d", FETCH_1D).when(&[(FETCH_2D, Set)]),
    sibling("fetch_2d_comes_with_1d", FETCH_2D).when(&[(FETCH_1D, Set)]),
    sibling("fetch_2d_comes_with_3d", FETCH_2D).when(&[(FETCH_3D, Set)]),
    sibling("fetch_3d_comes_with_2d", FETCH_3D)
        .when(&[(FETCH_2D, Set), ("IMAGE3D_MAX_DEPTH", Set)]),
    sibling("fetch_1d_usm_comes_with_2d", FETCH_1D_USM).when(&[(FETCH_2D_USM, Set)]),
    sibling("fetch_2d_usm_comes_with_1d", FETCH_2D_USM)
        .when(&[(FETCH_1D_USM, Set), (FETCH_2D, Set)]),
    warning("fetch_1d_comes_with_usm", FETCH_1D, Set).when(&[(FETCH_1D_USM, Set)]).says(
        "What a sampler does with an image in USM, it does with one in the device's own layout",
    ),
    sibling("usm_1d_images_come_with_2d", "BINDLESS_IMAGES_1D_USM_SUPPORT_EXP").when(USM_2D),
    warning(
        "pitch_alignment_is_a_power_of_two",
        "IMAGE_PITCH_ALIGN_EXP",
        All(&[PowerOfTwo, AtMost(N(64 * KIB))]),
    )
    .when(USM_2D)
    .says("The rows of an image in USM are aligned to a power of two"),
    warning("linear_width_in_range", "MAX_IMAGE_LINEAR_WIDTH_EXP", Between(1, 1 << 32))
        .when(USM_2D)
        .says("A device with 2D images in USM has a limit for their width"),
    warning("linear_height_in_range", "MAX_IMAGE_LINEAR_HEIGHT_EXP", Between(1, 1 << 32))
        .when(USM_2D)
        .says("A device with 2D images in USM has a limit for their height"),
    warning(
        "linear_pitch_holds_a_row",
        "MAX_IMAGE_LINEAR_PITCH_EXP",
        AtLeast(Of("MAX_IMAGE_LINEAR_WIDTH_EXP")),
    )
    .when(USM_2D)
    .says("The greatest pitch holds the widest row, at a byte a pixel"),
    warning("anisotropy_is_a_ratio", "MIPMAP_MAX_ANISOTROPY_EXP", Between(2, 128))
        .when(&[("MIPMAP_ANISOTROPY_SUPPORT_EXP", Set)])
        .says("The greatest anisotropy is a small integer above 1, and not the bits of a float"),
];
