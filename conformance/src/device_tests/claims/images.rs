//! Claims about images.

use super::read_back::{each, expect_to_keep_pixels, round_trip};
use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::log::{OUT, Struct};
use ur_conform_adapters::ur::{Held, image_desc};
use ur_conform_adapters::{Handle, call, fields};
use ur_conform_expectations::constants::*;
use ur_conform_expectations::objects::IMAGE_SIZE;

/// The longest side that is tried. With its padding, such an image takes tens of MiB.
const LONGEST_SIDE: u64 = 1 << 17;

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "images_are_made",
        "a device with IMAGE_SUPPORT makes a sampler, and an image that keeps what is written to it",
        &["IMAGE_SUPPORT"],
        &["context"],
        |trial| {
            let context = trial.claimed()?;
            let image =
                trial.image(context, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE)?;
            trial.sampler(context)?;
            expect_to_keep_pixels(trial, image, IMAGE_SIZE)
        },
    )
    .checking_results(),
    claim(
        "images_take_each_access",
        "a device with IMAGE_SUPPORT makes images that kernels only read or only write, and that keep what the host writes",
        &["IMAGE_SUPPORT"],
        &["context", "image_object"],
        |trial| {
            let flags = [(MEM_FLAG_READ_ONLY, "READ_ONLY"), (MEM_FLAG_WRITE_ONLY, "WRITE_ONLY")];
            each(trial, flags, |(flag, name)| {
                keeps_pixels(trial, flag, IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE)
                    .map_err(|stop| stop.trying(format!("the flag was {name}")))
            })
        },
    )
    .checking_results(),
    claim(
        "images_reach_their_limits",
        "a 2D image as wide as IMAGE2D_MAX_WIDTH, or as high as IMAGE2D_MAX_HEIGHT, keeps what is written to it",
        &["IMAGE_SUPPORT", "IMAGE2D_MAX_WIDTH", "IMAGE2D_MAX_HEIGHT"],
        &["context", "image_object"],
        reach_their_limits,
    )
    .checking_results(),
    claim(
        "srgb_images_are_made",
        "a device with IMAGE_SRGB makes an sRGB image, which keeps what the host writes",
        &["IMAGE_SRGB"],
        &["context", "image_object"],
        // For a kernel to write to an sRGB image is an extension of its own.
        |trial| keeps_pixels(trial, MEM_FLAG_READ_ONLY, IMAGE_CHANNEL_ORDER_SRGBA, IMAGE_SIZE),
    )
    .checking_results(),
    claim(
        "bindless_images_allocate",
        "a device with BINDLESS_IMAGES_SUPPORT_EXP allocates the memory of a bindless image, which keeps what is copied to it",
        &["BINDLESS_IMAGES_SUPPORT_EXP"],
        &["context"],
        bindless,
    )
    .checking_results(),
];

fn keeps_pixels(trial: &Trial<'_>, flags: u32, order: u32, size: [usize; 2]) -> Result<(), Stop> {
    let image = trial.image(trial.claimed()?, flags, order, size)?;
    expect_to_keep_pixels(trial, image, size)
}

fn reach_their_limits(trial: &Trial<'_>) -> Result<(), Stop> {
    trial.claimed()?;
    each(trial, trial.inputs[1..].iter().enumerate(), |(axis, query)| {
        let limit = trial.require(query)?;
        let mut size = [1; 2];
        size[axis] = limit.min(LONGEST_SIDE) as usize;
        keeps_pixels(trial, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA, size)
            .map_err(|stop| stop.trying(format!("{query} is {limit}, and the image was {size:?}")))
    })
}

fn bindless_memory(trial: &Trial<'_>, (format, desc): (Struct, Struct)) -> Result<Handle, Stop> {
    let (context, device) = (trial.claimed()?, trial.device());
    let allocate = call!(urBindlessImagesImageAllocateExp {
        hContext: context,
        hDevice: device,
        pImageFormat: format,
        pImageDesc: desc,
        phImageMem: OUT
    });
    // SAFETY: the context is live.
    let memory = unsafe { trial.output(allocate) }?;
    let free = call!(urBindlessImagesImageFreeExp {
        hContext: context,
        hDevice: device,
        hImageMem: memory
    });
    // SAFETY: it is freed once, while its context lives.
    Ok(unsafe {
        trial.hold(memory, Held::Object("ur_exp_image_mem_native_handle_t".into()), Some(free))
    })
}

fn bindless(trial: &Trial<'_>) -> Result<(), Stop> {
    bindless_memory(trial, image_desc(IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE))?;
    // Adapters have taken a copy's width in pixels and in bytes. With one channel both are right.
    let [width, height] = IMAGE_SIZE;
    let (format, desc) = image_desc(IMAGE_CHANNEL_ORDER_R, IMAGE_SIZE);
    let memory = bindless_memory(trial, (format.clone(), desc.clone()))?;
    let mut rows = desc.clone();
    rows.members.push(("rowPitch".into(), width.into()));
    let copy = |from: &Struct, to: &Struct, direction: u32, kinds: u32| {
        let copy = call!(urBindlessImagesImageCopyExp {
            pSrcImageDesc: from.clone(),
            pDstImageDesc: to.clone(),
            pSrcImageFormat: format.clone(),
            pDstImageFormat: format.clone(),
            pCopyRegion: fields! { copyExtent: fields! { width, height, depth: 1 } },
            imageCopyFlags: direction
        });
        let has_kinds = trial.session.library.has_parameter(&copy.function, "imageCopyInputTypes");
        copy.with("imageCopyInputTypes", has_kinds.then_some(kinds))
    };
    let write = copy(
        &rows,
        &desc,
        EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE,
        EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_IMAGE,
    );
    let read = copy(
        &desc,
        &rows,
        EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST,
        EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_MEM,
    );
    let queue = trial.queue(trial.shared_context()?, 0)?;
    // SAFETY: each copy is of the whole image.
    unsafe {
        round_trip(
            trial,
            queue,
            write.with("pDst", memory),
            read.with("pSrc", memory),
            width * height,
        )
    }
}
