//! Each format of the header, in each type of image.

use super::pixels::*;
use crate::device_tests::toolkit::*;

/// Each type of image, and the limit that is above 0 if the device has it.
const SHAPES: [(Shape, QueryName); 5] = [
    (Shape::PLANE, IMAGE2D_MAX_HEIGHT),
    (Shape::VOLUME, IMAGE3D_MAX_DEPTH),
    (Shape::ROW, IMAGE2D_MAX_WIDTH),
    (Shape::PLANES, IMAGE_MAX_ARRAY_SIZE),
    (Shape::ROWS, IMAGE_MAX_ARRAY_SIZE),
];
const ORIGIN: Sides = [0; 3];
/// The room to spare in the host's memory: pixels in a row, and rows in a slice.
type Padding = [usize; 2];
const TIGHT: Padding = [0; 2];
const LOOSE: Padding = [3, 2];
const COPIED: u32 = MEM_FLAG_ALLOC_COPY_HOST_POINTER;

pub(super) fn tests() -> Vec<DeviceTest> {
    let test = |name, statement| {
        let limits = SHAPES.map(|(_, limit)| limit);
        test(name, statement).requires(IMAGE_SUPPORT).reads(&limits).uses(&["image_object"]).sweep()
    };
    let with_data = |name, statement| test(name, statement).depends_on("images_are_made");
    vec![
        test(
            "primary_image_formats_are_made",
            "a device with IMAGE_SUPPORT makes each type of image in the twelve primary formats",
        )
        .run(|trial| {
            let primary = images(trial)?.into_iter().filter(|(_, format)| format.is_primary());
            trial.each(primary, |kind| {
                with_image(trial, kind, |trial| Image::new(trial, kind).map(drop))
                    .citing("UR, urMemImageCreate: all adapters must support the primary formats")
            })
        }),
        test(
            "other_image_formats_are_made_or_refused",
            "any other pair of a channel order and a channel type is made, or refused as a format",
        )
        .run(made_or_refused),
        with_data(
            "image_formats_keep_pixels",
            "an image of each type and format that is made keeps the host's data, and what is \
             written to a part of it",
        )
        .run(|trial| each_accepted(trial, images(trial)?, keeps_pixels)),
        with_data(
            "image_formats_are_copied",
            "a part of an image of each format is copied to another place in another image",
        )
        .run(|trial| each_accepted(trial, in_turn(trial, &SHAPES)?, is_copied)),
        with_data(
            "image_formats_take_pitches",
            "a part of an image of each format is written from rows and slices with gaps, and \
             read into such",
        )
        .run(|trial| {
            each_accepted(trial, in_turn(trial, &SHAPES[..2])?, |it| it.moves_a_part(LOOSE))
        }),
        test("image_formats_are_described", "an image of each format tells how it was made")
            .verifies(&[IMAGE_INFO_WIDTH, MEM_INFO_CONTEXT])
            .run(|trial| each_accepted(trial, in_turn(trial, &SHAPES)?, is_described)),
        with_data(
            "image_formats_come_from_native_handles",
            "an image of each format that is made from another's native handle has its pixels",
        )
        .run(|trial| each_accepted(trial, in_turn(trial, &SHAPES)?, comes_from_its_handle)),
        with_data(
            "images_move_on_a_batched_queue",
            "a queue with SUBMISSION_BATCHED writes and reads a part of each type of image",
        )
        .run(|trial| {
            let queue = trial.new_queue(QUEUE_FLAG_SUBMISSION_BATCHED)?;
            let kinds =
                shapes(trial, &SHAPES)?.into_iter().map(|shape| (shape, PixelFormat::COLOUR));
            each_accepted(trial, kinds.collect(), |image| {
                image.queue = queue;
                image.moves_a_part(TIGHT)
            })
        }),
        with_data(
            "image_formats_are_decoded",
            "a kernel reads each channel of an image as its format says",
        )
        .needs_kernel_results()
        .run(are_decoded),
        with_data(
            "images_take_host_memory",
            "an image is made with each flag for host memory, and keeps its pixels",
        )
        .run(|trial| {
            let allocated = MEM_FLAG_ALLOC_HOST_POINTER;
            from_host(trial, &[MEM_FLAG_USE_HOST_POINTER, allocated, allocated | COPIED], TIGHT)
        }),
        with_data(
            "images_take_pitched_host_memory",
            "an image is made from rows and slices with the pitches of its description",
        )
        .run(|trial| from_host(trial, &[COPIED, MEM_FLAG_USE_HOST_POINTER], LOOSE)),
        with_data(
            "image_array_layers_are_reached",
            "a read or write of an array of 2D images takes the layers as its depth",
        )
        .requires(IMAGE_MAX_ARRAY_SIZE)
        .run(|trial| {
            let mut image = Image::new(trial, (Shape::PLANES, PixelFormat::COLOUR))?;
            image.held = Pixels::tight(0, Shape::PLANES.sides, PixelFormat::COLOUR);
            image
                .moves_a_part(TIGHT)
                .trying("layers are counted as in OpenCL, since UR does not say")
                .doubtful()
        }),
    ]
}

/// Those of `all` that the device has.
fn shapes(trial: &Trial, all: &[(Shape, QueryName)]) -> Result<Vec<Shape>> {
    let mut own = Vec::new();
    for (shape, limit) in all {
        own.extend((trial.says(*limit)? > Some(0)).then_some(*shape));
    }
    Ok(own)
}

/// Each format in each type.
fn images(trial: &Trial) -> Result<Vec<Kind>> {
    let formats = PixelFormat::all(trial);
    let with = |shape| formats.iter().map(move |format| (shape, *format));
    Ok(shapes(trial, &SHAPES)?.into_iter().flat_map(with).collect())
}

/// Each format once, in the types of `all` by turns.
fn in_turn(trial: &Trial, all: &[(Shape, QueryName)]) -> Result<Vec<Kind>> {
    let shapes = shapes(trial, all)?;
    // Each order starts one shape later, so that a channel type meets them all.
    let turn = |it: PixelFormat| (it.order as usize + it.ty as usize).checked_rem(shapes.len());
    Ok(PixelFormat::all(trial).into_iter().filter_map(|it| Some((shapes[turn(it)?], it))).collect())
}

/// Gives `check` a new image of each of those `kinds` that the device makes. Another test judges
/// the refusals.
fn each_accepted(trial: &Trial, kinds: Vec<Kind>, check: impl Fn(&mut Image) -> Result) -> Result {
    let mut is_any_made = false;
    trial.each(kinds.into_iter().filter(|(_, format)| format.size().is_some()), |kind| {
        with_image(trial, kind, |trial| match Image::new(trial, kind) {
            Err(stop) if stop.refusal().is_some() => Ok(()),
            image => {
                is_any_made = true;
                check(&mut image?)
            }
        })
    })?;
    if is_any_made { Ok(()) } else { untried("the device made no such image") }
}

fn made_or_refused(trial: &Trial) -> Result {
    let codes = [ResultCode::UNSUPPORTED_IMAGE_FORMAT, ResultCode::INVALID_IMAGE_FORMAT_DESCRIPTOR];
    let others = images(trial)?.into_iter().filter(|(_, format)| !format.is_primary());
    trial.each(others, |kind @ (shape, format)| {
        let is_packed = (IMAGE_CHANNEL_TYPE_UNORM_SHORT_565..=IMAGE_CHANNEL_TYPE_INT_101010)
            .contains(&format.ty);
        let is_senseless = is_packed && format.channels().is_some() && format.size().is_none();
        with_image(trial, kind, |trial| {
            match create(trial, format, shape.desc(), 0, Handle::NULL) {
                made @ Ok(_) if is_senseless => trial.expect_refusal(
                    made,
                    &[],
                    "its packed type has other channels than its order",
                ),
                Ok(_) => Ok(()),
                refused => trial.expect_refusal(refused, &codes, "it is not supported").citing(
                    "UR: UNSUPPORTED_IMAGE_FORMAT is the result for a format that a device lacks",
                ),
            }
        })
    })
}

fn keeps_pixels(image: &mut Image) -> Result {
    Image::from_host(image.trial, image.kind, COPIED, TIGHT)?
        .expect_all()
        .trying("made from the host's data")?;
    image.moves_a_part(TIGHT)
}

fn is_copied(target: &mut Image) -> Result {
    let source = Image::from_host(target.trial, target.kind, COPIED, TIGHT)?;
    target.write(2, ORIGIN, target.held.sides, TIGHT)?;
    let ([from, to], region @ [width, height, depth]) = part(target.held.sides);
    let [source_origin, target_origin] = [from, to].map(|[x, y, z]| fields!(x, y, z));
    target.perform(call!(urEnqueueMemImageCopy {
        hImageSrc: source.handle,
        hImageDst: target.handle,
        srcOrigin: source_origin,
        dstOrigin: target_origin,
        region: fields!(width, height, depth)
    }))?;
    target.held.copy(to, &source.held, from, region);
    target.expect_all().trying("after a copy")
}

fn is_described(image: &mut Image) -> Result {
    let Image { trial, handle, kind, .. } = *image;
    let (context, query) = (trial.shared_context()?, trial.query(MEM_INFO_CONTEXT)?);
    let told = match trial.session.read(handle.into(), query) {
        Ok(bytes) if bytes == context.0.to_ne_bytes() => Ok(()),
        Ok(_) => Stop::mismatch("urMemGetInfo", "the image's context", Got::OTHER_HANDLE),
        Err(failure) => Err(failure.into()),
    };
    trial.go_on(naming(trial, kind, told))?;
    // The test is blocked where an image answers none of its own queries.
    trial.session.number(handle, IMAGE_INFO_WIDTH)?;
    // SAFETY: the image is live.
    unsafe { expect_description(trial, call!(urMemImageGetInfo { hMemory: handle }), kind) }
}

fn comes_from_its_handle(image: &mut Image) -> Result {
    let Image { trial, handle, kind: (shape, format), .. } = *image;
    image.write(2, ORIGIN, image.held.sides, TIGHT)?;
    let get =
        call!(urMemGetNativeHandle { hMem: handle, hDevice: trial.device(), phNativeMem: OUT });
    // SAFETY: the image is live.
    let native = trial.optional(unsafe { trial.output(get) })?;
    let create = call!(urMemImageCreateWithNativeHandle {
        hNativeMem: native,
        hContext: trial.shared_context()?,
        pImageFormat: format.fields(),
        pImageDesc: shape.desc(),
        pProperties: fields!(isNativeHandleOwned = false),
        phMem: OUT
    });
    // SAFETY: the handle is of such an image, which outlives the new one.
    image.handle = trial.optional(unsafe { trial.make(create) })?;
    image.expect_all()
}

fn from_host(trial: &Trial, all_flags: &[u32], padding: Padding) -> Result {
    let kinds = shapes(trial, &SHAPES[..3])?
        .into_iter()
        .flat_map(|shape| PixelFormat::EACH_SIZE.map(|format| (shape, format)));
    each_accepted(trial, kinds.collect(), |Image { trial, kind, .. }| {
        trial.each(all_flags, |flags| {
            let tried = Image::from_host(trial, *kind, *flags, padding).and_then(|mut image| {
                if *flags != MEM_FLAG_ALLOC_HOST_POINTER {
                    image.expect_all()?;
                }
                image.moves_a_part(TIGHT)
            });
            naming(trial, *kind, tried.trying(format!("with the flags {flags:#x}")))
        })
    })
}

fn are_decoded(trial: &Trial) -> Result {
    let kernel = trial.kernel_named("decode_pixel")?;
    // A test of its own decodes sRGB.
    let formats = PixelFormat::all(trial)
        .into_iter()
        .filter(|format| format.order != IMAGE_CHANNEL_ORDER_SRGBA);
    let kinds = formats.map(|format| (Shape::new(MEM_TYPE_IMAGE2D, [2, 1, 1]), format));
    each_accepted(trial, kinds.collect(), |Image { trial, handle, kind: (_, format), .. }| {
        let (kind, pixel, channels) = encoded(*format);
        let image = Location::Image(*handle, [2, 1, 1], pixel.len());
        trial.write(
            trial.default_queue()?,
            image,
            &Data::Bytes([vec![0; pixel.len()], pixel].concat()),
        )?;
        // SAFETY: it writes four words.
        let seen =
            unsafe { trial.run_kernel(kernel, Range::items(1), &[image.arg(), kind.into()], 16) };
        let decoded = seen.and_then(|seen| {
            channels.into_iter().try_for_each(|(name, right)| {
                let Some(at) = "rgba".find(name) else { return Ok(()) };
                trial
                    .expect_memory(KERNEL, Handle(seen.0 + 4 * at), &Data::words([right]))
                    .trying(format!("channel {name}"))
            })
        });
        // For the other formats, UR has only their names.
        if format.is_primary() { decoded } else { decoded.doubtful() }
    })
}

/// The kind of number that `decode_pixel` is to read, a pixel, and what it gives for each channel.
/// The values tell the channels apart, and signed types from unsigned ones.
fn encoded(format: PixelFormat) -> (u32, Vec<u8>, Vec<(char, u32)>) {
    let sixteenths =
        |k: i32, most: u32| (f64::from(k) / 16.0 * f64::from(most)).round() as i32 as u32;
    let channels = format.channels().unwrap_or_default().chars().zip([3, 6, 10, 13]);
    let Some(size) = format.channel_size() else {
        let widths = match format.ty {
            IMAGE_CHANNEL_TYPE_UNORM_SHORT_565 => [5, 6, 5],
            IMAGE_CHANNEL_TYPE_UNORM_SHORT_555 => [5; 3],
            _ => [10; 3],
        };
        let packed = (channels.clone().zip(widths))
            .fold(0, |packed, ((_, k), bits)| packed << bits | sixteenths(k, (1 << bits) - 1));
        let pixel = Data::numbers(format.size().unwrap_or(0), [packed.into()]);
        return (2, pixel.bytes(), channels.map(|(name, k)| (name, k as u32)).collect());
    };
    let top = 1_u32 << (8 * size - 1);
    // The kind, what is stored, and what is read.
    let value = |k: i32| {
        let (negative, float) = (-k as u32, (-k as f32 / 16.0).to_bits());
        match format.ty {
            IMAGE_CHANNEL_TYPE_SIGNED_INT8..=IMAGE_CHANNEL_TYPE_SIGNED_INT32 => {
                (0, negative, negative)
            }
            IMAGE_CHANNEL_TYPE_UNSIGNED_INT8..=IMAGE_CHANNEL_TYPE_UNSIGNED_INT32 => {
                (1, top + k as u32, top + k as u32)
            }
            IMAGE_CHANNEL_TYPE_SNORM_INT8 | IMAGE_CHANNEL_TYPE_SNORM_INT16 => {
                (2, sixteenths(-k, top - 1), negative)
            }
            // A half has 13 fewer bits of fraction than a float, and a bias that is 112 less.
            IMAGE_CHANNEL_TYPE_HALF_FLOAT => {
                (2, 0x8000 | ((float << 1 >> 14) - (112 << 10)), negative)
            }
            IMAGE_CHANNEL_TYPE_FLOAT => (2, float, negative),
            _ => (2, sixteenths(k, 2 * (top - 1) + 1), k as u32),
        }
    };
    let pixel = Data::numbers(size, channels.clone().map(|(_, k)| value(k).1.into()));
    (value(1).0, pixel.bytes(), channels.map(|(name, k)| (name, value(k).2)).collect())
}

fn create(
    trial: &Trial,
    format: PixelFormat,
    desc: Struct,
    flags: u32,
    host: Handle,
) -> Result<Handle> {
    let create = call!(urMemImageCreate {
        hContext: trial.shared_context()?,
        flags: MEM_FLAG_READ_WRITE | flags,
        pImageFormat: format.fields(),
        pImageDesc: desc,
        pHost: host,
        phMem: OUT
    });
    // SAFETY: this file passes host memory that has every pixel, and outlives the image.
    Ok(unsafe { trial.make(create) }?)
}

/// The pitches that describe `rows`. Both are 0 if there are no gaps, as is that of a lone slice.
fn pitches(rows: &Pixels, padding: Padding) -> Struct {
    let [_, row, slice] = if padding == TIGHT { [0; 3] } else { rows.pitches };
    fields!(rowPitch = row, slicePitch = if rows.sides[2] > 1 { slice } else { 0 })
}

/// An image, and the pixels of it that commands reach. Of an array those are the first layer's,
/// since UR does not say how a command names another.
struct Image<'a> {
    trial: &'a Trial<'a>,
    handle: Handle,
    queue: Handle,
    kind: Kind,
    held: Pixels,
}

impl<'a> Image<'a> {
    fn new(trial: &'a Trial<'a>, kind: Kind) -> Result<Self> {
        Self::from_host(trial, kind, 0, TIGHT)
    }

    fn from_host(trial: &'a Trial<'a>, kind: Kind, flags: u32, padding: Padding) -> Result<Self> {
        let (shape @ Shape { sides: [width, height, depth], .. }, format) = kind;
        let sides = [width, height, if shape.has_layers() { 1 } else { depth }];
        let (mut held, mut host, mut desc) =
            (Pixels::tight(0, sides, format), Handle::NULL, shape.desc());
        if flags & (COPIED | MEM_FLAG_USE_HOST_POINTER) != 0 {
            let given = Pixels::padded(1, shape.sides, format, padding);
            held.copy(ORIGIN, &given, ORIGIN, sides);
            (host, desc) = (trial.host_with(&given.data()), desc.with(pitches(&given, padding)));
        }
        let queue = trial.default_queue()?;
        Ok(Self { trial, handle: create(trial, format, desc, flags, host)?, queue, kind, held })
    }

    /// Other tests are about order and events, so each command here has ended before the next.
    fn perform(&self, command: Call) -> Result {
        // SAFETY: each region of this file lies within its image and its host memory.
        unsafe { self.trial.call(command.with(fields!(hQueue = self.queue))) }?;
        Ok(self.trial.finish(self.queue)?)
    }

    fn transfer(&self, command: Call, [x, y, z]: Sides, host: &Pixels, padding: Padding) -> Result {
        let [width, height, depth] = host.sides;
        let place = fields!(
            hImage = self.handle,
            origin = fields!(x, y, z),
            region = fields!(width, height, depth)
        );
        self.perform(command.with(place).with(pitches(host, padding)))
    }

    fn write(&mut self, seed: u32, origin: Sides, region: Sides, padding: Padding) -> Result {
        let source = Pixels::padded(seed, region, self.kind.1, padding);
        let write = call!(urEnqueueMemImageWrite { pSrc: self.trial.host_with(&source.data()) });
        self.held.copy(origin, &source, ORIGIN, region);
        self.transfer(write, origin, &source, padding)
    }

    fn expect(&self, origin: Sides, region: Sides, padding: Padding) -> Result {
        let mut target = Pixels::padded(9, region, self.kind.1, padding);
        let seen = self.trial.host_with(&target.data());
        self.transfer(call!(urEnqueueMemImageRead { pDst: seen }), origin, &target, padding)?;
        target.copy(ORIGIN, &self.held, origin, region);
        self.trial.expect_memory("urEnqueueMemImageRead", seen, &target.data())
    }

    fn expect_all(&self) -> Result {
        self.expect(ORIGIN, self.held.sides, TIGHT)
    }

    /// Writes all of it and then a part, and reads all of it and then another part.
    fn moves_a_part(&mut self, padding: Padding) -> Result {
        let ([first, second], region) = part(self.held.sides);
        self.write(2, ORIGIN, self.held.sides, TIGHT)?;
        self.write(3, first, region, padding)?;
        self.expect_all().trying(format!("after a write of {region:?} pixels at {first:?}"))?;
        self.expect(second, region, padding)
            .trying(format!("a read of {region:?} pixels at {second:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case(IMAGE_CHANNEL_ORDER_R, IMAGE_CHANNEL_TYPE_HALF_FLOAT, &[0x00, 0xb2])]
    #[case(IMAGE_CHANNEL_ORDER_RG, IMAGE_CHANNEL_TYPE_SNORM_INT8, &[0xe8, 0xd0])]
    #[case(IMAGE_CHANNEL_ORDER_RGB, IMAGE_CHANNEL_TYPE_UNORM_SHORT_565, &[0x13, 0x33])]
    fn a_pixel_is_encoded_as_opencl_has_it(
        #[case] order: u32,
        #[case] ty: u32,
        #[case] bytes: &[u8],
    ) {
        assert_eq!(encoded(PixelFormat { order, ty }).1, bytes);
    }
}
