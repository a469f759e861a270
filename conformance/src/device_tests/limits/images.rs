//! The sizes of images, and how many images and samplers a kernel takes.

use super::arguments::{most_pointers, reads_each};
use super::{limit, reach};
use crate::device_tests::toolkit::*;

/// The longest side that is tried. With the other sides at 2, such an image has 16 MiB.
const LONGEST: u64 = 1 << 20;

/// A type of image: its name in OpenCL C, its `MEM_TYPE`, and the query that limits each of its
/// dimensions. The layers of an array count as its last dimension.
struct Type(&'static str, u32, &'static [QueryName]);

const WIDTH: QueryName = IMAGE2D_MAX_WIDTH;
const HEIGHT: QueryName = IMAGE2D_MAX_HEIGHT;
const LAYERS: QueryName = IMAGE_MAX_ARRAY_SIZE;
const ROW: Type = Type("image1d", MEM_TYPE_IMAGE1D, &[WIDTH]);
const ROWS: Type = Type("image1d_array", MEM_TYPE_IMAGE1D_ARRAY, &[WIDTH, LAYERS]);
const PLANE: Type = Type("image2d", MEM_TYPE_IMAGE2D, &[WIDTH, HEIGHT]);
const PLANES: Type = Type("image2d_array", MEM_TYPE_IMAGE2D_ARRAY, &[WIDTH, HEIGHT, LAYERS]);
const VOLUME: Type =
    Type("image3d", MEM_TYPE_IMAGE3D, &[IMAGE3D_MAX_WIDTH, IMAGE3D_MAX_HEIGHT, IMAGE3D_MAX_DEPTH]);

pub(super) fn tests() -> Vec<DeviceTest> {
    let works = |name, statement, ty: Type| {
        limit(name, statement).reads(ty.2).run(move |trial| longest(trial, &ty))
    };
    let most = |name, statement, query| {
        limit(name, statement).reads(&[query]).requires(IMAGE_SUPPORT).requires(MAX_PARAMETER_SIZE)
    };
    vec![
        works("longest_1d_image_works", "a 1D image of IMAGE2D_MAX_WIDTH keeps every pixel", ROW),
        works(
            "longest_1d_image_arrays_work",
            "an array of 1D images keeps every pixel at each of its limits",
            ROWS,
        ),
        works(
            "longest_2d_images_work",
            "a 2D image keeps every pixel at each of its limits",
            PLANE,
        ),
        works(
            "longest_2d_image_arrays_work",
            "an array of 2D images keeps every pixel at each of its limits",
            PLANES,
        ),
        works(
            "longest_3d_images_work",
            "a 3D image keeps every pixel at each of its limits",
            VOLUME,
        ),
        test(
            "too_long_an_image_is_refused",
            "an image that is one pixel or layer past a limit is refused",
        )
        .reads(PLANE.2)
        .reads(VOLUME.2)
        .reads(&[LAYERS])
        .run(too_long),
        most(
            "most_images_are_read",
            "a kernel reads from as many images as MAX_READ_IMAGE_ARGS allows",
            MAX_READ_IMAGE_ARGS,
        )
        .run(|trial| {
            let image = |pixel| Ok(PLANE.make(trial, [1; 3], pixel)?.arg());
            reads_each(trial, "read_images", MAX_READ_IMAGE_ARGS, "images", image)
        }),
        most(
            "most_images_are_written",
            "a kernel writes to as many images as MAX_WRITE_IMAGE_ARGS allows",
            MAX_WRITE_IMAGE_ARGS,
        )
        .run(most_written),
        most(
            "most_samplers_work",
            "a kernel reads through as many samplers as MAX_SAMPLERS allows, each in its own mode",
            MAX_SAMPLERS,
        )
        .run(most_samplers),
    ]
}

impl Type {
    /// `length` in the dimension `axis`, and 2 in the others that it has.
    fn size(&self, axis: usize, length: usize) -> [usize; 3] {
        [0, 1, 2]
            .map(|each| if each == axis { length } else { 1 + usize::from(each < self.2.len()) })
    }

    /// The first layer of a new image, in a format that every adapter must have. Its pixels count
    /// up from `first`. They are given at once, since UR does not say how a command names a layer.
    fn make(&self, trial: &Trial, mut size: [usize; 3], first: u32) -> Result<Location> {
        let pixels = Data::Counting { first, step: 1, size: 4 * size.iter().product::<usize>() };
        let axis = self.2.iter().position(|limit| *limit == LAYERS);
        let (layers, [width, height, depth]) =
            (axis.map(|axis| std::mem::replace(&mut size[axis], 1)), size);
        let format = fields!(
            channelOrder = IMAGE_CHANNEL_ORDER_RGBA,
            channelType = IMAGE_CHANNEL_TYPE_UNSIGNED_INT8
        );
        let create = call!(urMemImageCreate {
            hContext: trial.shared_context()?,
            flags: MEM_FLAG_READ_WRITE | MEM_FLAG_ALLOC_COPY_HOST_POINTER,
            pHost: trial.host_with(&pixels),
            pImageFormat: format,
            pImageDesc: fields!(r#type = self.1, width, height, depth, arraySize = layers),
            phMem: OUT
        });
        // SAFETY: the context is live, and the host memory has every pixel.
        Ok(Location::Image(unsafe { trial.make(create) }?, size, 4))
    }
}

/// Reads `image` with a command, and holds its pixels to counting from `first`.
fn expect_pixels(trial: &Trial, image: Location, first: u32) -> Result {
    let Location::Image(_, sides, pixel) = image else { unreachable!("it is an image") };
    let pixels = Data::Counting { first, step: 1, size: pixel * sides.iter().product::<usize>() };
    trial.expect_contents(&image.reader(), trial.default_queue()?, image, &pixels)
}

fn longest(trial: &Trial, ty @ &Type(name, _, queries): &Type) -> Result {
    trial.require(IMAGE_SUPPORT)?;
    let limits =
        queries.iter().map(|query| trial.require(*query)).collect::<Result<Vec<_>, _>>()?;
    let kernel = trial.kernel_if_any(&format!("copy_{name}"))?;
    trial.each(queries.iter().zip(limits).enumerate(), |(axis, (query, most))| {
        // OpenCL holds 1D images and arrays to the sides of a 2D image. UR does not say so.
        let is_own = *query == LAYERS || [PLANE.0, VOLUME.0].contains(&name);
        let (unit, tolerated) = (format!("as {query}"), if is_own { 0 } else { u64::MAX });
        let reached = reach(trial, most.min(LONGEST), &unit, tolerated, |trial, length| {
            let size = ty.size(axis, length);
            let (image, count) = (ty.make(trial, size, FIRST)?, size.iter().product());
            let Some(kernel) = kernel else { return expect_pixels(trial, image, FIRST) };
            let range = Range { dimensions: 3, global: size, ..Range::items(0) };
            let args = [image.arg(), (count as u32).into()];
            // SAFETY: it copies out no more pixels than it is told.
            unsafe { trial.expect_kernel(kernel, range, &args, &counting(count)) }
        });
        reached.trying(name)
    })
}

fn too_long(trial: &Trial) -> Result {
    trial.require(IMAGE_SUPPORT)?;
    let sides = [(PLANE, 0), (PLANE, 1), (VOLUME, 0), (VOLUME, 1), (VOLUME, 2), (PLANES, 2)];
    trial.each(sides, |(ty, axis)| {
        let query = ty.2[axis];
        let Some(most @ 1..LONGEST) = trial.says(query)? else { return Ok(()) };
        let made = ty.make(trial, ty.size(axis, most as usize + 1), 0);
        trial.expect_refusal(made, &[], &format!("one past {query}, which is {most}"))
    })
}

fn most_written(trial: &Trial) -> Result {
    let (kernel, count) = most_pointers(trial, "write_images", MAX_WRITE_IMAGE_ARGS, 1)?;
    let images: Vec<Location> =
        (0..count).map(|_| PLANE.make(trial, [1; 3], 0)).collect::<Result<_>>()?;
    let args = images.iter().map(|image| Arg::Object(image.handle(), MEM_FLAG_WRITE_ONLY));
    let args = Vec::from_iter([FIRST.into()].into_iter().chain(args));
    // SAFETY: it writes the one pixel of each.
    unsafe { trial.launch(trial.default_queue()?, kernel, Range::items(1), &args) }
        .trying(format!("{count} images"))?;
    (0..).zip(images).try_for_each(|(index, image)| {
        expect_pixels(trial, image, FIRST + index).trying(format!("image {index} of {count}"))
    })
}

fn most_samplers(trial: &Trial) -> Result {
    let (kernel, count) = most_pointers(trial, "samplers", MAX_SAMPLERS, 2)?;
    let (context, mut args) =
        (trial.shared_context()?, vec![PLANE.make(trial, [1; 3], FIRST)?.arg()]);
    // Left of the image lies its edge for one mode, and a border of zeros for the other.
    let modes =
        [(SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE, FIRST), (SAMPLER_ADDRESSING_MODE_CLAMP, 0)];
    let modes = (0..count).map(|index| modes[index.count_ones() as usize % 2]);
    for (mode, _) in modes.clone() {
        args.push(Arg::Sampler(trial.sampler(
            context,
            false,
            [mode, SAMPLER_FILTER_MODE_NEAREST],
        )?));
    }
    let expected = Data::words(modes.map(|(_, pixel)| pixel));
    // SAFETY: it copies out one pixel for each sampler.
    unsafe { trial.expect_kernel(kernel, Range::items(1), &args, &expected) }
        .trying(format!("{count} samplers"))
}
