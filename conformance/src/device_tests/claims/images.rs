//! Claims about images.

use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::image_desc;
use ur_conform_expectations::objects::IMAGE_SIZE;

/// The longest side that is tried. With its padding, such an image takes tens of MiB.
const LONGEST_SIDE: u64 = 1 << 17;
const SIDES: [QueryName; 2] = [IMAGE2D_MAX_WIDTH, IMAGE2D_MAX_HEIGHT];
const RGBA: u32 = IMAGE_CHANNEL_ORDER_RGBA;

pub(super) fn tests() -> Vec<DeviceTest> {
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

fn bindless_memory(trial: &Trial, (format, desc): (Struct, Struct)) -> Result<Handle> {
    let owner = fields!(hContext = trial.shared_context()?, hDevice = trial.device());
    let allocate = call!(urBindlessImagesImageAllocateExp {
        pImageFormat: format,
        pImageDesc: desc,
        phImageMem: OUT
    });
    // SAFETY: the context is live.
    let memory = unsafe { trial.output(allocate.with(owner.clone())) }?;
    let free = call!(urBindlessImagesImageFreeExp { hImageMem: memory }).with(owner);
    // SAFETY: it is freed once, while its context lives.
    Ok(unsafe { trial.hold(memory, Held::Object("ur_exp_image_mem_native_handle_t"), Some(free)) })
}

fn bindless(trial: &Trial) -> Result {
    bindless_memory(trial, image_desc(RGBA, IMAGE_SIZE))?;
    // Adapters have taken a copy's width in pixels and in bytes. With one channel both are right.
    let ([width, height], (format, desc)) =
        (IMAGE_SIZE, image_desc(IMAGE_CHANNEL_ORDER_R, IMAGE_SIZE));
    let (queue, data) = (trial.new_queue(0)?, Data::noise(2, width * height));
    let image = (bindless_memory(trial, (format.clone(), desc.clone()))?, desc.clone());
    let rows = |data: &Data| (trial.host_with(data), desc.clone().with(fields!(rowPitch = width)));
    let (source, seen) = (rows(&data), rows(&Data::filled(UNTOUCHED, data.size())));
    for (from, to, direction, kinds) in [
        (
            &source,
            &image,
            EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE,
            EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_IMAGE,
        ),
        (
            &image,
            &seen,
            EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST,
            EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_MEM,
        ),
    ] {
        let copy = call!(urBindlessImagesImageCopyExp {
            pSrc: from.0,
            pDst: to.0,
            pSrcImageDesc: from.1.clone(),
            pDstImageDesc: to.1.clone(),
            pSrcImageFormat: format.clone(),
            pDstImageFormat: format.clone(),
            pCopyRegion: fields!(copyExtent = fields!(width, height, depth = 1)),
            imageCopyFlags: direction
        });
        let with_kinds = copy.clone().with(fields!(imageCopyInputTypes = kinds));
        // SAFETY: each copy is of the whole image.
        unsafe { trial.complete(queue, trial.session.library.either(with_kinds, copy)) }?;
    }
    trial.expect_memory("urBindlessImagesImageCopyExp", seen.0, &data)
}
