//! Claims about images and samplers.

mod bindless;
mod formats;
mod handles;
mod pixels;
mod sampling;
mod textures;

use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::image_desc;
use ur_conform_expectations::objects::IMAGE_SIZE;

/// The longest side that is tried. With its padding, such an image takes tens of MiB.
const LONGEST_SIDE: u64 = 1 << 17;
const SIDES: [QueryName; 2] = [IMAGE2D_MAX_WIDTH, IMAGE2D_MAX_HEIGHT];
const RGBA: u32 = IMAGE_CHANNEL_ORDER_RGBA;

pub(super) fn tests() -> Vec<DeviceTest> {
    let files = [
        controls,
        sampling::tests,
        formats::tests,
        bindless::tests,
        handles::tests,
        textures::tests,
    ];
    files.into_iter().flat_map(|tests| tests()).collect()
}

/// The plainest uses, which the tests of the other files rest on.
fn controls() -> Vec<DeviceTest> {
    let test = |name, statement| test(name, statement).checks_data().on_sub_devices();
    vec![
        test(
            "images_are_made",
            "a device with IMAGE_SUPPORT makes a sampler, and an image that keeps what is \
             written to it",
        )
        .requires(IMAGE_SUPPORT)
        .run(|trial| {
            trial.go_on(keeps_pixels(trial, MEM_FLAG_READ_WRITE, RGBA, IMAGE_SIZE))?;
            Ok(trial.any_sampler(trial.shared_context()?).map(drop)?)
        }),
        test(
            "images_take_each_access",
            "a device with IMAGE_SUPPORT makes images that kernels only read or only write, and \
             that keep what the host writes",
        )
        .requires(IMAGE_SUPPORT)
        .uses(&["image_object"])
        .run(|trial| {
            let flags = [(MEM_FLAG_READ_ONLY, "READ_ONLY"), (MEM_FLAG_WRITE_ONLY, "WRITE_ONLY")];
            trial.each(flags, |(flag, name)| {
                keeps_pixels(trial, flag, RGBA, IMAGE_SIZE).trying(format!("the flag was {name}"))
            })
        }),
        test(
            "images_reach_their_limits",
            "a 2D image as wide as IMAGE2D_MAX_WIDTH, or as high as IMAGE2D_MAX_HEIGHT, keeps \
             what is written to it",
        )
        .requires(IMAGE_SUPPORT)
        .reads(&SIDES)
        .uses(&["image_object"])
        .run(reach_their_limits),
        test(
            "srgb_images_are_made",
            "a device with IMAGE_SRGB makes an sRGB image, which keeps what the host writes",
        )
        .requires(IMAGE_SRGB)
        .uses(&["image_object"])
        // For a kernel to write to an sRGB image is an extension of its own.
        .run(|trial| {
            keeps_pixels(trial, MEM_FLAG_READ_ONLY, IMAGE_CHANNEL_ORDER_SRGBA, IMAGE_SIZE)
        }),
        test(
            "bindless_images_allocate",
            "a device with BINDLESS_IMAGES_SUPPORT_EXP allocates the memory of a bindless image, \
             which keeps what is copied to it",
        )
        .requires(BINDLESS_IMAGES_SUPPORT_EXP)
        .run(bindless),
    ]
}

fn keeps_pixels(trial: &Trial, flags: u32, order: u32, size: [usize; 2]) -> Result {
    let image = trial.image(trial.shared_context()?, flags, order, size)?;
    trial.expect_to_keep(trial.new_queue(0)?, image, 4 * size[0] * size[1])
}

fn reach_their_limits(trial: &Trial) -> Result {
    trial.each(SIDES.into_iter().enumerate(), |(axis, query)| {
        let (limit, mut size) = (trial.require(query)?, [1; 2]);
        size[axis] = limit.min(LONGEST_SIDE) as usize;
        keeps_pixels(trial, MEM_FLAG_READ_WRITE, RGBA, size)
            .trying(format!("{query} is {limit}, and the image was {size:?}"))
    })
}

fn bindless(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    trial.bindless_image(context, image_desc(RGBA, IMAGE_SIZE))?;
    // Adapters have taken a copy's width in pixels and in bytes. With one channel both are right.
    let ([width, height], (format, desc)) =
        (IMAGE_SIZE, image_desc(IMAGE_CHANNEL_ORDER_R, IMAGE_SIZE));
    let (queue, data) = (trial.new_queue(0)?, Data::noise(2, width * height));
    let memory = trial.bindless_image(context, (format.clone(), desc.clone()))?;
    let image = BindlessEnd { memory, is_image: true, format, desc, origin: [0; 3] };
    let rows = |data: &Data| {
        let desc = image.desc.clone().with(fields!(rowPitch = width));
        BindlessEnd { memory: trial.host_with(data), is_image: false, desc, ..image.clone() }
    };
    let (source, seen) = (rows(&data), rows(&Data::filled(UNTOUCHED, data.size())));
    for (from, to) in [(source, image.clone()), (image.clone(), seen.clone())] {
        // SAFETY: each copy is of the whole image.
        unsafe { trial.complete(queue, trial.bindless_copy_call(from, to, [width, height, 1])) }?;
    }
    trial.expect_memory("urBindlessImagesImageCopyExp", seen.memory, &data)
}
