//! Claims about images.

use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::call;
use ur_conform_adapters::log::OUT;
use ur_conform_adapters::ur::image_desc;
use ur_conform_expectations::constants::*;
use ur_conform_expectations::objects::IMAGE_SIZE;

/// The longest side that is tried. With its padding, such an image takes tens of MiB.
const LONGEST_SIDE: u64 = 1 << 17;

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "images_are_made",
        "a device with IMAGE_SUPPORT makes an image and a sampler",
        &["IMAGE_SUPPORT"],
        &["context"],
        |trial| {
            let context = trial.claimed()?;
            trial.image(context, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE)?;
            trial.sampler(context)?;
            Ok(())
        },
    ),
    claim(
        "images_take_each_access",
        "a device with IMAGE_SUPPORT makes a read-only image and a write-only one",
        &["IMAGE_SUPPORT"],
        &["context", "image_object"],
        |trial| {
            let context = trial.claimed()?;
            for (flag, name) in
                [(MEM_FLAG_READ_ONLY, "READ_ONLY"), (MEM_FLAG_WRITE_ONLY, "WRITE_ONLY")]
            {
                let made = trial.image(context, flag, IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE);
                made.map_err(|fault| Stop::from(fault).trying(format!("the flag was {name}")))?;
            }
            Ok(())
        },
    ),
    claim(
        "images_reach_their_limits",
        "a 2D image can be as wide as IMAGE2D_MAX_WIDTH, and as high as IMAGE2D_MAX_HEIGHT",
        &["IMAGE_SUPPORT", "IMAGE2D_MAX_WIDTH", "IMAGE2D_MAX_HEIGHT"],
        &["context", "image_object"],
        reach_their_limits,
    ),
    claim(
        "srgb_images_are_made",
        "a device with IMAGE_SRGB makes an sRGB image",
        &["IMAGE_SRGB"],
        &["context", "image_object"],
        |trial| {
            // Writing to an sRGB image is an extension of its own.
            trial.image(
                trial.claimed()?,
                MEM_FLAG_READ_ONLY,
                IMAGE_CHANNEL_ORDER_SRGBA,
                IMAGE_SIZE,
            )?;
            Ok(())
        },
    ),
    claim(
        "bindless_images_allocate",
        "a device with BINDLESS_IMAGES_SUPPORT_EXP allocates the memory of a bindless image",
        &["BINDLESS_IMAGES_SUPPORT_EXP"],
        &["context"],
        |trial| {
            let (context, device) = (trial.claimed()?, trial.device());
            let (format, desc) = image_desc(IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE);
            let allocate = call!(urBindlessImagesImageAllocateExp {
                hContext: context,
                hDevice: device,
                pImageFormat: format,
                pImageDesc: desc,
                phImageMem: OUT
            });
            let free = call!(urBindlessImagesImageFreeExp { hContext: context, hDevice: device });
            // SAFETY: the context is live, and the memory is freed once.
            unsafe { trial.call(free.with("hImageMem", trial.output(allocate)?)) }?;
            Ok(())
        },
    ),
];

fn reach_their_limits(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    for (axis, query) in trial.inputs[1..].iter().enumerate() {
        let limit = trial.require(query)?;
        let mut size = [1; 2];
        size[axis] = limit.min(LONGEST_SIDE) as usize;
        trial.image(context, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA, size).map_err(
            |fault| {
                Stop::from(fault).trying(format!("{query} is {limit}, and the image was {size:?}"))
            },
        )?;
    }
    Ok(())
}
