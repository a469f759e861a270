//! The sizes of images, and how many images and samplers a kernel takes.

use super::{DeviceTest, FIRST, Stop, Trial, counting, limit};
use ur_conform_adapters::log::{Data, OUT};
use ur_conform_adapters::ur::{Arg, ObjectScope, Range, UrError};
use ur_conform_adapters::{Handle, Missing, call, fields};
use ur_conform_expectations::constants::*;

/// The longest side that is tried. With the other sides at 2, such an image has 16 MiB.
const LONGEST: u64 = 1 << 20;

/// A type of image. The layers of an array count as its last dimension.
struct Type {
    /// As OpenCL C names it.
    name: &'static str,
    constant: u32,
    /// The query that limits each dimension.
    limits: &'static [&'static str],
}

const LAYERS: &str = "IMAGE_MAX_ARRAY_SIZE";
const ROW: Type =
    Type { name: "image1d", constant: MEM_TYPE_IMAGE1D, limits: &["IMAGE2D_MAX_WIDTH"] };
const ROWS: Type = Type {
    name: "image1d_array",
    constant: MEM_TYPE_IMAGE1D_ARRAY,
    limits: &["IMAGE2D_MAX_WIDTH", LAYERS],
};
const PLANE: Type = Type {
    name: "image2d",
    constant: MEM_TYPE_IMAGE2D,
    limits: &["IMAGE2D_MAX_WIDTH", "IMAGE2D_MAX_HEIGHT"],
};
const PLANES: Type = Type {
    name: "image2d_array",
    constant: MEM_TYPE_IMAGE2D_ARRAY,
    limits: &["IMAGE2D_MAX_WIDTH", "IMAGE2D_MAX_HEIGHT", LAYERS],
};
const VOLUME: Type = Type {
    name: "image3d",
    constant: MEM_TYPE_IMAGE3D,
    limits: &["IMAGE3D_MAX_WIDTH", "IMAGE3D_MAX_HEIGHT", "IMAGE3D_MAX_DEPTH"],
};

pub(super) const TESTS: &[DeviceTest] = &[
    limit(
        "longest_1d_image_works",
        "a 1D image of IMAGE2D_MAX_WIDTH keeps every pixel",
        ROW.limits,
        |trial| longest(trial, &ROW),
    ),
    limit(
        "longest_1d_image_arrays_work",
        "an array of 1D images keeps every pixel at each of its limits",
        ROWS.limits,
        |trial| longest(trial, &ROWS),
    ),
    limit(
        "longest_2d_images_work",
        "a 2D image keeps every pixel at each of its limits",
        PLANE.limits,
        |trial| longest(trial, &PLANE),
    ),
    limit(
        "longest_2d_image_arrays_work",
        "an array of 2D images keeps every pixel at each of its limits",
        PLANES.limits,
        |trial| longest(trial, &PLANES),
    ),
    limit(
        "longest_3d_images_work",
        "a 3D image keeps every pixel at each of its limits",
        VOLUME.limits,
        |trial| longest(trial, &VOLUME),
    ),
    limit(
        "too_long_an_image_is_refused",
        "an image that is one pixel or layer past a limit is refused",
        &[
            "IMAGE2D_MAX_WIDTH",
            "IMAGE2D_MAX_HEIGHT",
            "IMAGE3D_MAX_WIDTH",
            "IMAGE3D_MAX_HEIGHT",
            "IMAGE3D_MAX_DEPTH",
            LAYERS,
        ],
        too_long,
    )
    .without_commands(),
    limit(
        "most_images_are_read",
        "a kernel reads from as many images as MAX_READ_IMAGE_ARGS allows",
        &["MAX_READ_IMAGE_ARGS", "IMAGE_SUPPORT", "MAX_PARAMETER_SIZE"],
        |trial| {
            let (kernel, count) = most_arguments(trial, "read_images", 1)?;
            let image = |pixel| Ok(Arg::Image(one_pixel(trial, pixel)?, MEM_FLAG_READ_ONLY));
            let args: Vec<Arg> = (FIRST..).take(count).map(image).collect::<Result<_, Stop>>()?;
            // SAFETY: it copies out one pixel of each.
            unsafe { trial.expect_kernel(kernel, Range::items(1), &args, &counting(count)) }
                .map_err(|stop| stop.trying(format!("{count} images")))
        },
    ),
    limit(
        "most_images_are_written",
        "a kernel writes to as many images as MAX_WRITE_IMAGE_ARGS allows",
        &["MAX_WRITE_IMAGE_ARGS", "IMAGE_SUPPORT", "MAX_PARAMETER_SIZE"],
        most_written,
    ),
    limit(
        "most_samplers_work",
        "a kernel reads through as many samplers as MAX_SAMPLERS allows, each in its own mode",
        &["MAX_SAMPLERS", "IMAGE_SUPPORT", "MAX_PARAMETER_SIZE"],
        most_samplers,
    ),
];

impl Type {
    /// `length` in the dimension `axis`, and 2 in the others that it has.
    fn size(&self, axis: usize, length: usize) -> [usize; 3] {
        [0, 1, 2].map(
            |each| if each == axis { length } else { 1 + usize::from(each < self.limits.len()) },
        )
    }

    /// The size of one layer of an image of `size`, and the number of layers if it is an array.
    fn layer(&self, mut size: [usize; 3]) -> ([usize; 3], Option<usize>) {
        let axis = self.limits.iter().position(|limit| *limit == LAYERS);
        let layers = axis.map(|axis| std::mem::replace(&mut size[axis], 1));
        (size, layers)
    }

    /// An image of this type, in a format that every adapter must have. Its pixels count up from
    /// `first`. They are given at once, since UR does not say how a command names a layer.
    fn make(
        &self,
        scope: &ObjectScope<'_>,
        context: Handle,
        size: [usize; 3],
        first: u32,
    ) -> Result<Handle, UrError> {
        let pixels = scope.host_with(&Data::Counting {
            first,
            step: 1,
            size: 4 * size.iter().product::<usize>(),
        });
        let ([width, height, depth], layers) = self.layer(size);
        let create = call!(urMemImageCreate {
            hContext: context,
            flags: MEM_FLAG_READ_WRITE | MEM_FLAG_ALLOC_COPY_HOST_POINTER,
            pHost: pixels,
            pImageFormat: fields! { channelOrder: IMAGE_CHANNEL_ORDER_RGBA, channelType: IMAGE_CHANNEL_TYPE_UNSIGNED_INT8 },
            pImageDesc: fields! { r#type: self.constant, width, height, depth, arraySize: layers },
            phMem: OUT
        });
        // SAFETY: the context is live, and the host memory has every pixel.
        unsafe { scope.make(create, "urMemRelease") }
    }
}

/// Reads the pixels of `image` up to `size` with a command, and holds them to counting from `first`.
fn expect_pixels(
    trial: &Trial<'_>,
    image: Handle,
    [width, height, depth]: [usize; 3],
    first: u32,
) -> Result<(), Stop> {
    let pixels = Data::Counting { first, step: 1, size: 4 * width * height * depth };
    let copy = trial.host(pixels.size());
    let read = call!(urEnqueueMemImageRead {
        hImage: image,
        origin: fields! {},
        region: fields! { width, height, depth },
        pDst: copy
    });
    // SAFETY: the copy has room for the region.
    unsafe { trial.complete(trial.shared_queue()?, read) }?;
    trial.expect_memory("urEnqueueMemImageRead", copy, &pixels)
}

fn longest(trial: &Trial<'_>, ty: &Type) -> Result<(), Stop> {
    trial.require("IMAGE_SUPPORT")?;
    let limits =
        ty.limits.iter().map(|limit| trial.require(limit)).collect::<Result<Vec<_>, _>>()?;
    let kernel = match trial.kernel_named(&format!("copy_{}", ty.name)) {
        Err(Stop::Missing(Missing::Unsupported(_), _)) => None,
        kernel => Some(kernel?),
    };
    for (axis, (query, most)) in ty.limits.iter().zip(limits).enumerate() {
        // OpenCL holds 1D images and arrays to the sides of a 2D image. UR does not say so.
        let is_own = *query == LAYERS || [PLANE.name, VOLUME.name].contains(&ty.name);
        let reached = trial.reach(
            most.min(LONGEST),
            &format!("as {query}"),
            if is_own { 0 } else { u64::MAX },
            |length| {
                let (scope, size) = (trial.nested(trial.device()), ty.size(axis, length));
                let (image, count) =
                    (ty.make(&scope, trial.shared_context()?, size, FIRST)?, size.iter().product());
                if let Some(kernel) = kernel {
                    let range = Range { dimensions: 3, global: size, ..Range::items(0) };
                    let args = [Arg::Image(image, MEM_FLAG_READ_ONLY), (count as u32).into()];
                    // SAFETY: it copies out no more pixels than it is told.
                    unsafe { trial.expect_kernel(kernel, range, &args, &counting(count)) }?;
                } else {
                    expect_pixels(trial, image, ty.layer(size).0, FIRST)?;
                }
                trial.end(&scope)
            },
        );
        trial.go_on(reached, || ty.name.into())?;
    }
    Ok(())
}

fn too_long(trial: &Trial<'_>) -> Result<(), Stop> {
    trial.require("IMAGE_SUPPORT")?;
    for (ty, axis) in [(PLANE, 0), (PLANE, 1), (VOLUME, 0), (VOLUME, 1), (VOLUME, 2), (PLANES, 2)] {
        let query = ty.limits[axis];
        if let Some(most @ 1..LONGEST) = trial.says(query)? {
            let made = ty.make(trial, trial.shared_context()?, ty.size(axis, most as usize + 1), 0);
            let refused = trial.expect_refusal("urMemImageCreate", made, &[]);
            trial.go_on(refused.map_err(Stop::doubtful), || {
                format!("one past {query}, which is {most}")
            })?;
        }
    }
    Ok(())
}

/// The kernel `STEM_NUMBER` that comes nearest to the test's limit, with room for `others` too.
fn most_arguments(trial: &Trial<'_>, stem: &str, others: u64) -> Result<(Handle, usize), Stop> {
    trial.require("IMAGE_SUPPORT")?;
    trial.largest_variant(
        stem,
        trial.require(trial.inputs[0])?.min(trial.room_for_pointers(others)?),
    )
}

fn one_pixel(trial: &Trial<'_>, pixel: u32) -> Result<Handle, Stop> {
    Ok(PLANE.make(trial, trial.shared_context()?, [1; 3], pixel)?)
}

fn most_written(trial: &Trial<'_>) -> Result<(), Stop> {
    let (kernel, count) = most_arguments(trial, "write_images", 1)?;
    let images: Vec<Handle> = (0..count).map(|_| one_pixel(trial, 0)).collect::<Result<_, _>>()?;
    let args = images.iter().map(|image| Arg::Image(*image, MEM_FLAG_WRITE_ONLY));
    let args = Vec::from_iter([FIRST.into()].into_iter().chain(args));
    // SAFETY: it writes the one pixel of each.
    unsafe { trial.launch(trial.shared_queue()?, kernel, Range::items(1), &args) }
        .map_err(|fault| Stop::from(fault).trying(format!("{count} images")))?;
    (0..).zip(images).try_for_each(|(index, image)| {
        expect_pixels(trial, image, [1; 3], FIRST + index)
            .map_err(|stop| stop.trying(format!("image {index} of {count}")))
    })
}

fn most_samplers(trial: &Trial<'_>) -> Result<(), Stop> {
    let (kernel, count) = most_arguments(trial, "samplers", 2)?;
    let mut args = vec![Arg::Image(one_pixel(trial, FIRST)?, MEM_FLAG_READ_ONLY)];
    // Left of the image lies its edge for one mode, and a border of zeros for the other.
    let modes =
        [(SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE, FIRST), (SAMPLER_ADDRESSING_MODE_CLAMP, 0)];
    let modes = (0..count).map(|index| modes[index.count_ones() as usize % 2]);
    for (mode, _) in modes.clone() {
        let desc = fields! { addressingMode: mode, filterMode: SAMPLER_FILTER_MODE_NEAREST };
        let create = call!(urSamplerCreate {
            hContext: trial.shared_context()?,
            pDesc: desc,
            phSampler: OUT
        });
        // SAFETY: the context is live.
        args.push(Arg::Sampler(unsafe { trial.make(create, "urSamplerRelease") }?));
    }
    // SAFETY: it copies out one pixel for each sampler.
    unsafe {
        trial.expect_kernel(
            kernel,
            Range::items(1),
            &args,
            &Data::words(modes.map(|(_, pixel)| pixel)),
        )
    }
    .map_err(|stop| stop.trying(format!("{count} samplers")))
}
