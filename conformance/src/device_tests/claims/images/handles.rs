//! The handles of bindless images, and the questions about which of them a device can make.

use super::bindless::{Memory, Surface, claim};
use super::pixels::*;
use super::sampling::every_sampler;
use crate::device_tests::toolkit::*;

/// Each type of image, and the query that claims it.
const SHAPES: [(Shape, QueryName); 8] = [
    (Shape::ROW, BINDLESS_IMAGES_SUPPORT_EXP),
    (Shape::PLANE, BINDLESS_IMAGES_SUPPORT_EXP),
    (Shape::VOLUME, IMAGE3D_MAX_DEPTH),
    (Shape::ROWS, IMAGE_ARRAY_SUPPORT_EXP),
    (Shape::PLANES, IMAGE_ARRAY_SUPPORT_EXP),
    (Shape::CUBE, CUBEMAP_SUPPORT_EXP),
    (Shape::ROW.mipmap(), MIPMAP_SUPPORT_EXP),
    (Shape::PLANE.mipmap(), MIPMAP_SUPPORT_EXP),
];
const FORMAT: PixelFormat = PixelFormat::COLOUR;

pub(super) fn tests() -> Vec<DeviceTest> {
    let claims = SHAPES.map(|(_, claim)| claim);
    vec![
        claim(
            "bindless_handles_are_made",
            "each type of bindless image that a device claims has a sampled and an unsampled \
             handle, and a 2D image has one for each sampler",
        )
        .reads(&claims)
        .run(handles_are_made),
        claim(
            "supported_bindless_formats_are_made",
            "where a *SupportExp function says yes to a format, its memory or handle is made",
        )
        .run(|trial| {
            let formats = PixelFormat::all(trial).into_iter().filter(|it| it.size().is_some());
            trial.each(formats, |format| yes_is_kept(trial, (Shape::PLANE, format), Memory::Image))
        }),
        claim(
            "supported_bindless_types_are_made",
            "where a *SupportExp function says yes to a type of image, in its own memory or in \
             USM, that memory or handle is made",
        )
        .run(|trial| {
            trial.each(SHAPES, |(shape, _)| {
                // There is no saying how the levels of a mipmap would lie in USM.
                let memories = [Memory::Image, Memory::PitchedUsm];
                let memories = &memories[..if shape.levels > 0 { 1 } else { 2 }];
                trial.each(memories, |memory| yes_is_kept(trial, (shape, FORMAT), *memory))
            })
        }),
        claim(
            "bindless_support_agrees",
            "the *SupportExp functions say yes to the types of image that the device's queries \
             claim, and no to an image past its limits",
        )
        .reads(&claims)
        .reads(&[BINDLESS_IMAGES_GATHER_SUPPORT_EXP])
        .run(support_agrees),
        test(
            "importable_handles_agree",
            "a device says yes to some type of external memory just if it has \
             EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP",
        )
        .requires(BINDLESS_IMAGES_SUPPORT_EXP)
        .reads(&[EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP])
        .run(importable_handles_agree),
    ]
}

/// The call that makes a handle of `memory`, with `sampler` if there is one, less its output.
/// And the call that destroys the handle, less that handle.
pub fn handle_calls(
    trial: &Trial,
    memory: Handle,
    (format, desc): (PixelFormat, Struct),
    sampler: Option<Struct>,
) -> Result<[Call; 2]> {
    let context = trial.shared_context()?;
    let [create, destroy] = match sampler {
        None => [
            call!(urBindlessImagesUnsampledImageCreateExp {}),
            call!(urBindlessImagesUnsampledImageHandleDestroyExp {}),
        ],
        Some(desc) => {
            let mut create =
                call!(urBindlessImagesSampledImageCreateExp { pSamplerDesc: desc.clone() });
            if !trial.session.library.takes(&create) {
                let sampler = trial.sampler_from(context, desc)?;
                create = call!(urBindlessImagesSampledImageCreateExp { hSampler: sampler });
            }
            [create, call!(urBindlessImagesSampledImageHandleDestroyExp {})]
        }
    };
    let image = fields!(hImageMem = memory, pImageFormat = format.fields(), pImageDesc = desc);
    let owner = fields!(hContext = context, hDevice = trial.device());
    Ok([create.with(image), destroy].map(|call| call.with(owner.clone())))
}

/// Has `destroy` called on `handle` at the end.
///
/// # Safety
///
/// The handle is new, and `destroy` is the second of its [`handle_calls`].
pub unsafe fn hold_handle(trial: &Trial, handle: Handle, destroy: Call) {
    let (held, destroy) =
        (Held::Object("ur_exp_image_native_handle_t"), destroy.with(fields!(hImage = handle)));
    // SAFETY: it is destroyed once, ahead of its memory.
    unsafe { trial.hold(handle, held, Some(destroy)) };
}

fn make_handle(
    trial: &Trial,
    image: &Surface,
    format: PixelFormat,
    sampler: Option<Struct>,
) -> Result {
    let [create, destroy] = handle_calls(trial, image.handle, (format, image.desc()), sampler)?;
    // SAFETY: the description is that of the memory.
    unsafe { hold_handle(trial, trial.output(create.with(fields!(phImage = OUT)))?, destroy) };
    Ok(())
}

/// A sampler that suits any format and any type of image.
fn plain_sampler() -> Option<Struct> {
    Some(fields!(normalizedCoords = true, addressingMode = SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE))
}

fn handles_are_made(trial: &Trial) -> Result {
    trial.each(SHAPES, |(shape, claim)| {
        if trial.says(claim)? <= Some(0) {
            return Ok(());
        }
        let mut samplers = vec![plain_sampler()];
        // A mipmap is only ever sampled.
        samplers.extend((shape.levels == 0).then_some(None));
        if shape == Shape::PLANE {
            samplers.extend(every_sampler(trial)?.into_iter().map(|(_, desc)| Some(desc)));
        }
        with_image(trial, (shape, FORMAT), |trial| {
            let image = Surface::empty(trial, Memory::Image, (shape, FORMAT), 0)?;
            samplers.into_iter().try_for_each(|sampler| make_handle(trial, &image, FORMAT, sampler))
        })
    })
}

/// The answer of a function whose last parameter is a boolean.
fn says_yes(trial: &Trial, question: Call) -> Result<bool> {
    let question = question
        .with(fields!(hDevice = trial.device(), pSupportedRet = Argument::Output(1, UNTOUCHED)));
    // SAFETY: this file's questions have valid descriptions and live objects.
    let answer = unsafe { trial.call(question) }?;
    trial.expect_output(&answer.function, answer.number(0), 0..=1)?;
    Ok(answer.number(0) == 1)
}

/// The questions about an image's memory, its unsampled handle and its sampled handle.
fn questions(
    trial: &Trial,
    (format, desc): (PixelFormat, Struct),
    memory: Memory,
) -> Result<[Call; 3]> {
    let ty = match memory {
        Memory::Image => EXP_IMAGE_MEM_TYPE_OPAQUE_HANDLE,
        _ => EXP_IMAGE_MEM_TYPE_USM_POINTER,
    };
    let context = trial.shared_context()?;
    let about = fields!(
        hContext = context,
        pImageDesc = desc,
        pImageFormat = format.fields(),
        imageMemHandleType = ty
    );
    let all = [
        call!(urBindlessImagesGetImageMemoryHandleTypeSupportExp {}),
        call!(urBindlessImagesGetImageUnsampledHandleSupportExp {}),
        call!(urBindlessImagesGetImageSampledHandleSupportExp {}),
    ];
    Ok(all.map(|question| question.with(about.clone())))
}

fn yes_is_kept(trial: &Trial, kind @ (shape, format): Kind, memory: Memory) -> Result {
    with_image(trial, kind, |trial| {
        let answers =
            questions(trial, (format, shape.desc()), memory)?.map(|it| says_yes(trial, it));
        let [of_memory, unsampled, sampled] = answers;
        let (handles, allocates) = ([(unsampled?, None), (sampled?, plain_sampler())], of_memory?);
        if !allocates && handles.iter().all(|(is_yes, _)| !is_yes) {
            return Ok(());
        }
        let image = match Surface::empty(trial, memory, kind, 0) {
            // The handles may be for imported memory.
            Err(stop) if stop.refusal().is_some() && !allocates => return Ok(()),
            image => image?,
        };
        for (_, sampler) in handles.into_iter().filter(|(is_yes, _)| *is_yes) {
            make_handle(trial, &image, format, sampler)?;
        }
        Ok(())
    })
    .trying(format!("in {memory:?}"))
}

fn support_agrees(trial: &Trial) -> Result {
    let expect = |shape: Shape, desc, right: bool, why: String| {
        let [of_memory, unsampled, sampled] = questions(trial, (FORMAT, desc), Memory::Image)?;
        // A mipmap or a gather image is only ever sampled.
        let is_plain = shape.levels == 0 && shape.ty != MEM_TYPE_IMAGE_GATHER_EXP;
        let all = [of_memory, sampled].into_iter().chain(is_plain.then_some(unsampled));
        with_image(trial, (shape, FORMAT), |trial| {
            all.into_iter().try_for_each(|question| {
                let (function, right) = (question.function.clone(), u64::from(right));
                let answer = says_yes(trial, question)?.into();
                trial.expect_output(&function, answer, right..=right).trying(&why)
            })
        })
    };
    let gather = (
        Shape { ty: MEM_TYPE_IMAGE_GATHER_EXP, ..Shape::PLANE },
        BINDLESS_IMAGES_GATHER_SUPPORT_EXP,
    );
    trial.each(SHAPES.into_iter().chain([gather]), |(shape, claim)| {
        let Some(claimed) = trial.says(claim)? else { return Ok(()) };
        let desc =
            if shape == gather.0 { shape.desc().with(fields!(depth = 0)) } else { shape.desc() };
        expect(shape, desc, claimed > 0, format!("{claim} is {claimed}"))
    })?;
    // No device has sides of 2^40 pixels.
    trial.each(SHAPES, |(shape, _)| {
        let desc = shape.desc().with(fields!(width = 1_u64 << 40));
        expect(shape, desc, false, "with a width of 2^40".into())
    })
}

fn importable_handles_agree(trial: &Trial) -> Result {
    let Some(claimed) = trial.says(EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP)? else {
        return unsupported("the device does not answer EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP");
    };
    let mut yeses = Vec::new();
    for ty in trial.constants("ur_exp_external_mem_type_t") {
        let question =
            call!(urBindlessImagesSupportsImportingHandleTypeExp { memHandleType: ty.value });
        yeses.extend(says_yes(trial, question).trying(&ty.name)?.then_some(ty.name));
    }
    match (claimed > 0, &yeses[..]) {
        (true, []) => Stop::mismatch(trial.latest_function(), "a yes for some type", 0),
        (false, [ty, ..]) => Stop::mismatch(trial.latest_function(), "a no", 1).trying(ty),
        _ => Ok(()),
    }
}
