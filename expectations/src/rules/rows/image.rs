//! The limits of images.

use super::*;

/// A floor that holds where there are images. The embedded profile's is the lowest that a version
/// of OpenCL has had, and leaves 3D images optional.
const fn floor(name: &'static str, query: &'static str, full: i128, embedded: i128) -> Rule {
    warning(name, query, Floor(ByProfile(full, embedded), 1 << 24))
        .when(&[("IMAGE_SUPPORT", Set), PROGRAMMABLE])
        .says(
            "A device with images reaches the least limit for them, and plausibly stays under 2^24",
        )
}

pub(super) const ROWS: &[Rule] = &[
    floor("read_images_floor", "MAX_READ_IMAGE_ARGS", 128, 8)
        .citing("SYCL 2020, info::device::max_read_image_args"),
    floor("write_images_floor", "MAX_WRITE_IMAGE_ARGS", 8, 1)
        .citing("SYCL 2020, info::device::max_write_image_args"),
    floor("image2d_width_floor", "IMAGE2D_MAX_WIDTH", 8192, 2048)
        .citing("SYCL 2020, info::device::image2d_max_width"),
    floor("image2d_height_floor", "IMAGE2D_MAX_HEIGHT", 8192, 2048)
        .citing("SYCL 2020, info::device::image2d_max_height"),
    floor("image3d_width_floor", "IMAGE3D_MAX_WIDTH", 2048, 0)
        .citing("SYCL 2020, info::device::image3d_max_width"),
    floor("image3d_height_floor", "IMAGE3D_MAX_HEIGHT", 2048, 0)
        .citing("SYCL 2020, info::device::image3d_max_height"),
    floor("image3d_depth_floor", "IMAGE3D_MAX_DEPTH", 2048, 0)
        .citing("SYCL 2020, info::device::image3d_max_depth"),
    floor("image_array_floor", "IMAGE_MAX_ARRAY_SIZE", 2048, 256)
        .citing("OpenCL 3.0, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE"),
    floor("samplers_floor", "MAX_SAMPLERS", 16, 8).citing("SYCL 2020, info::device::max_samplers"),
    warning("read_write_images_floor", "MAX_READ_WRITE_IMAGE_ARGS", Floor(ByProfile(64, 8), 1 << 24))
        .when(&[("MAX_READ_WRITE_IMAGE_ARGS", Set), PROGRAMMABLE])
        .says("A kernel takes 64 read-write images if it takes any, or 8 if embedded, and plausibly under 2^24")
        .citing("OpenCL 3.0, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS"),
    warning("image_buffer_floor", "IMAGE_MAX_BUFFER_SIZE", AtLeast(ByProfile(64 * KIB, 2048)))
        .when(&[("IMAGE_SUPPORT", Set), PROGRAMMABLE])
        .says("An image that is made from a buffer may have 65,536 pixels, or 2,048 if embedded")
        .citing("SYCL 2020, info::device::image_max_buffer_size"),
    warning("image_buffer_fits_alloc", "IMAGE_MAX_BUFFER_SIZE", AtMost(Of("MAX_MEM_ALLOC_SIZE")))
        .says("Each pixel takes a byte of the buffer, or more"),
    warning("image_limits_need_images", "IMAGE2D_MAX_WIDTH", Equal(N(0)))
        .when(&[("IMAGE_SUPPORT", Clear)])
        .says("Without images their limits are 0")
        .citing("OpenCL 3.0, CL_DEVICE_IMAGE2D_MAX_WIDTH"),
    warning("image_args_need_images", "MAX_READ_IMAGE_ARGS", Equal(N(0)))
        .when(&[("IMAGE_SUPPORT", Clear)])
        .says("Without images a kernel takes none")
        .citing("OpenCL 3.0, CL_DEVICE_MAX_READ_IMAGE_ARGS"),
    error("images_have_a_size", "IMAGE2D_MAX_WIDTH", AtLeast(N(1)))
        .when(&[("IMAGE_SUPPORT", Set), PROGRAMMABLE])
        .says("A device with images has room for a pixel").certain_for(GPU_OR_CPU),
    error("srgb_needs_images", "IMAGE_SRGB", Clear)
        .when(&[("IMAGE_SUPPORT", Clear)])
        .says("A device without images has no sRGB images"),
];
