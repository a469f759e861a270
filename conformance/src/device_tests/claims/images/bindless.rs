//! The memory of bindless images, and each kind of copy between it, USM and the host.

use super::pixels::*;
use crate::device_tests::toolkit::*;

const COPY: &str = "urBindlessImagesImageCopyExp";
const ORIGIN: Sides = [0; 3];

/// Where the pixels at one end of a copy are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    Image,
    /// From `urUSMPitchedAllocExp`.
    PitchedUsm,
    HostUsm,
    Host,
}
use Memory::*;

const OF_IMAGES: &[[Memory; 2]] = &[[Host, Image], [Image, Host], [Image, Image]];
const OF_USM: &[[Memory; 2]] = &[
    [Host, PitchedUsm],
    [PitchedUsm, Host],
    [PitchedUsm, Image],
    [Image, PitchedUsm],
    [PitchedUsm, PitchedUsm],
];

/// Begins a test of bindless images.
pub fn claim(name: &str, statement: &str) -> Definition {
    test(name, statement)
        .requires(BINDLESS_IMAGES_SUPPORT_EXP)
        .depends_on("bindless_images_allocate")
        .sweep()
}

pub(super) fn tests() -> Vec<DeviceTest> {
    let copies = |definition: Definition,
                  shapes: &'static [Shape],
                  ways: &'static [[Memory; 2]]| {
        definition
            .run(move |trial| each_size(trial, shapes, |trial, kind| copy_parts(trial, kind, ways)))
    };
    vec![
        claim(
            "bindless_formats_keep_pixels",
            "the memory of a bindless image, in each format that is allocated, keeps its pixels",
        )
        .run(|trial| each_format(trial, |trial, kind, _| copy_parts(trial, kind, &OF_IMAGES[..1]))),
        claim(
            "bindless_formats_are_described",
            "the memory of a bindless image tells how it was made, or says UNSUPPORTED_ENUMERATION",
        )
        .run(|trial| {
            each_format(trial, |trial, kind, memory| {
                let ask = call!(urBindlessImagesImageGetInfoExp { hContext: trial.shared_context()?, hImageMem: memory });
                // SAFETY: the memory is live.
                unsafe { expect_description(trial, ask, kind) }
            })
        }),
        copies(
            claim(
                "bindless_images_are_copied",
                "a part of a bindless image in one, two or three dimensions is copied from the \
                 host, to the host and to another image",
            ),
            &[Shape::ROW, Shape::PLANE, Shape::VOLUME],
            OF_IMAGES,
        ),
        copies(
            claim(
                "bindless_arrays_are_copied",
                "with IMAGE_ARRAY_SUPPORT_EXP, a part of some layers of an array is copied each way",
            )
            .requires(IMAGE_ARRAY_SUPPORT_EXP),
            &[Shape::ROWS, Shape::PLANES],
            OF_IMAGES,
        ),
        copies(
            claim(
                "cubemaps_are_copied",
                "with CUBEMAP_SUPPORT_EXP, a part of some faces of a cubemap is copied each way",
            )
            .requires(CUBEMAP_SUPPORT_EXP),
            &[Shape::CUBE],
            OF_IMAGES,
        ),
        claim(
            "mipmaps_keep_their_levels",
            "with MIPMAP_SUPPORT_EXP, each level of a mipmap keeps pixels of its own",
        )
        .requires(MIPMAP_SUPPORT_EXP)
        .run(|trial| {
            let shapes = [Shape::ROW, Shape::PLANE, Shape::VOLUME].map(Shape::mipmap);
            each_size(trial, &shapes, |trial, (shape, format)| {
                let pixels = |level| Pixels::tight(level, shape.level(level).sides, format);
                let (_, levels) = mipmap(trial, (shape, format), pixels)?;
                (0..).zip(levels).try_for_each(|(level, surface)| surface.expect().trying(format!("level {level}")))
            })
        }),
        claim(
            "pitched_usm_allocates",
            "with BINDLESS_IMAGES_2D_USM_SUPPORT_EXP, pitched USM has room for each row, at a \
             multiple of IMAGE_PITCH_ALIGN_EXP",
        )
        .requires(BINDLESS_IMAGES_2D_USM_SUPPORT_EXP)
        .reads(&[USM_POOL_SUPPORT])
        .run(pitched_usm_allocates),
        copies(
            claim(
                "usm_1d_images_are_copied",
                "with BINDLESS_IMAGES_1D_USM_SUPPORT_EXP, a part of a row is copied between USM \
                 and the host, an image or more USM",
            )
            .requires(BINDLESS_IMAGES_1D_USM_SUPPORT_EXP),
            &[Shape::ROW],
            OF_USM,
        ),
        copies(
            claim(
                "usm_2d_images_are_copied",
                "with BINDLESS_IMAGES_2D_USM_SUPPORT_EXP, a rectangle is copied between pitched \
                 USM and the host, an image or more USM",
            )
            .requires(BINDLESS_IMAGES_2D_USM_SUPPORT_EXP),
            &[Shape::PLANE],
            OF_USM,
        ),
        copies(
            claim("host_usm_images_are_copied", "a bindless copy from host to host moves a rectangle of host USM")
                .requires(BINDLESS_IMAGES_2D_USM_SUPPORT_EXP)
                .requires_usm(Usm::Host),
            &[Shape::PLANE],
            &[[HostUsm, HostUsm]],
        ),
    ]
}

/// Does `check` for each of `shapes`, with pixels of each size.
fn each_size(trial: &Trial, shapes: &[Shape], check: impl Fn(&Trial, Kind) -> Result) -> Result {
    let kinds =
        shapes.iter().flat_map(|shape| PixelFormat::EACH_SIZE.map(|format| (*shape, format)));
    each_allocated(trial, kinds, |trial, kind, _| check(trial, kind))
}

/// Does `check` for each format, in one, two and three dimensions by turns.
fn each_format(trial: &Trial, check: impl Fn(&Trial, Kind, Handle) -> Result) -> Result {
    // Four turns, since three would give a channel type the same shape in every order.
    let shapes = [Shape::PLANE, Shape::ROW, Shape::PLANE, Shape::VOLUME].into_iter().cycle();
    let kinds = shapes.zip(PixelFormat::all(trial)).filter(|(_, format)| format.size().is_some());
    each_allocated(trial, kinds, check)
}

/// Gives `check` the memory of each of those `kinds` that the device allocates.
fn each_allocated(
    trial: &Trial,
    kinds: impl Iterator<Item = Kind>,
    check: impl Fn(&Trial, Kind, Handle) -> Result,
) -> Result {
    let has_depth = trial.says(IMAGE3D_MAX_DEPTH)? > Some(0);
    trial.each(kinds.filter(|(shape, _)| has_depth || shape.ty != MEM_TYPE_IMAGE3D), |kind| {
        with_image(trial, kind, |trial| match allocate(trial, kind) {
            Err(stop) if stop.refusal().is_some() && !kind.1.is_primary() => Ok(()),
            // UR requires the primary formats of `urMemImageCreate` alone.
            Err(stop) if stop.refusal().is_some() && kind.1 != PixelFormat::COLOUR => {
                Err(stop).doubtful()
            }
            memory => check(trial, kind, memory?),
        })
    })
}

fn copy_parts(trial: &Trial, kind: Kind, ways: &[[Memory; 2]]) -> Result {
    let ([from, to], region) = part(kind.0.sides);
    trial.each(ways, |[source, target]| {
        let copied = Surface::new(trial, *source, kind, 1).and_then(|source| {
            let mut target = Surface::new(trial, *target, kind, 2)?;
            target.copy(to, &source, from, region)?;
            target.expect()
        });
        naming(
            trial,
            kind,
            copied.trying(format!(
                "{region:?} pixels from {source:?} at {from:?} to {target:?} at {to:?}"
            )),
        )
    })
}

fn pitched_usm_allocates(trial: &Trial) -> Result {
    // A fault in that query is its own test's finding.
    let alignment = trial.says(IMAGE_PITCH_ALIGN_EXP).ok().flatten().unwrap_or(0).max(1);
    let hints = trial.constants("ur_usm_advice_flags_t");
    let mut extras = vec![fields!()];
    extras.extend(hints.iter().map(|hint| fields!(pUSMDesc = fields!(hints = hint.value))));
    if trial.says(USM_POOL_SUPPORT)? > Some(0) {
        extras.push(fields!(pool = trial.pool(trial.shared_context()?)?));
    }
    // The bytes in a pixel, the pixels in a row, and the rows.
    let sizes = [[1, 1, 1], [2, 129, 3], [4, 128, 7], [8, 65, 2], [16, 257, 5]];
    trial.each(sizes.into_iter().cycle().zip(extras), |([pixel, width, height], extra)| {
        let kept = pitched(trial, [pixel, width, height], extra).and_then(|(memory, pitch)| {
            if !(pitch as u64).is_multiple_of(alignment) {
                let required = format!("a pitch that is a multiple of {alignment}");
                Stop::mismatch("urUSMPitchedAllocExp", required, Got::MISALIGNED)
                    .trying(format!("the pitch is {pitch}"))?;
            }
            trial.expect_to_keep(trial.default_queue()?, Location::Address(memory), pitch * height)
        });
        kept.trying(format!("{height} rows of {width} pixels of {pixel} bytes"))
    })
}

/// Pitched USM for `height` rows of `width` pixels of so many bytes, and its pitch.
fn pitched(
    trial: &Trial,
    [pixel, width, height]: [usize; 3],
    more: Struct,
) -> Result<(Handle, usize)> {
    let (context, row) = (trial.shared_context()?, pixel * width);
    // A reproducer compares the pitch in the host's memory, and takes the address from the output.
    let answer = trial.host(size_of::<usize>());
    let allocate = call!(urUSMPitchedAllocExp {
        hContext: context,
        hDevice: trial.device(),
        widthInBytes: row,
        height,
        elementSizeBytes: pixel,
        ppMem: OUT,
        pResultPitch: answer
    });
    // SAFETY: the objects are live.
    let memory = unsafe { trial.output(allocate.with(more)) }?;
    let pitch = trial.number_at(answer, size_of::<usize>()) as usize;
    let free = call!(urUSMFree { hContext: context, pMem: memory });
    // SAFETY: it is freed once, while its context lives.
    unsafe {
        trial.hold(
            memory,
            Held::DeviceMemory(pitch.saturating_mul(height).min(1 << 30)),
            Some(free),
        )
    };
    let sane = row as u64..=row as u64 + (1 << 20);
    trial
        .expect_number("urUSMPitchedAllocExp", answer, size_of::<usize>(), sane)
        .trying("the pitch")?;
    Ok((memory, pitch))
}

/// The memory of an image or a mipmap.
pub fn allocate(trial: &Trial, (shape, format): Kind) -> Result<Handle> {
    Ok(trial.bindless_memory(
        trial.shared_context()?,
        (format.fields(), shape.desc()),
        shape.levels > 0,
    )?)
}

/// A mipmap, and each of its levels, which is filled with its `pixels`.
pub fn mipmap<'a>(
    trial: &'a Trial<'a>,
    (shape, format): Kind,
    pixels: impl Fn(u32) -> Pixels,
) -> Result<(Handle, Vec<Surface<'a>>)> {
    let whole = allocate(trial, (shape, format))?;
    let level = |level| {
        let ask = call!(urBindlessImagesMipmapGetLevelExp {
            hContext: trial.shared_context()?,
            hDevice: trial.device(),
            hImageMem: whole,
            mipmapLevel: level,
            phImageMem: OUT
        });
        // SAFETY: the mipmap has that level, which is freed with it.
        let handle = unsafe {
            trial.hold(trial.output(ask)?, Held::Object("ur_exp_image_mem_native_handle_t"), None)
        };
        let mut surface = Surface {
            trial,
            memory: Image,
            handle,
            kind: (shape.level(level), format),
            held: pixels(level),
        };
        surface.fill(&pixels(level)).map(|()| surface)
    };
    Ok((whole, (0..shape.levels).map(level).collect::<Result<_>>()?))
}

/// Memory of any kind with pixels in it, and what it has to hold.
pub struct Surface<'a> {
    trial: &'a Trial<'a>,
    memory: Memory,
    pub handle: Handle,
    kind: Kind,
    held: Pixels,
}

impl<'a> Surface<'a> {
    /// Memory that holds nothing yet. Unless it is an image's, its rows have gaps.
    pub fn empty(trial: &'a Trial<'a>, memory: Memory, kind: Kind, seed: u32) -> Result<Self> {
        let (Shape { sides: sides @ [width, height, depth], .. }, format) = kind;
        // The host has more rows than the image, so that a copy must use the right description.
        let rows = if height > 1 { height + 1 } else { 1 };
        let loose = Pixels::padded(seed, [width, rows, depth], format, [3, 0]);
        let (handle, held) = match memory {
            Image => (allocate(trial, kind)?, Pixels::tight(seed, sides, format)),
            PitchedUsm => {
                let pixel = loose.pitches[0];
                let (handle, pitch) = pitched(trial, [pixel, width, height * depth], fields!())?;
                (handle, Pixels::new(seed, sides, [pixel, pitch, pitch * height]))
            }
            HostUsm => (trial.new_memory(Usm::Host, loose.bytes.len())?.handle(), loose),
            Host => (trial.host(loose.bytes.len()), loose),
        };
        Ok(Self { trial, memory, handle, kind, held })
    }

    /// The same, with the pixels of `seed`.
    fn new(trial: &'a Trial<'a>, memory: Memory, kind: Kind, seed: u32) -> Result<Self> {
        let mut surface = Self::empty(trial, memory, kind, seed)?;
        surface.fill(&surface.held.clone()).map(|()| surface)
    }

    /// Has all of it hold `pixels`.
    pub fn fill(&mut self, pixels: &Pixels) -> Result {
        let sides = self.held.sides;
        self.held.copy(ORIGIN, pixels, ORIGIN, sides);
        match self.memory {
            Image => self.copy(ORIGIN, &self.on_host(pixels.clone()), ORIGIN, sides),
            PitchedUsm => {
                let queue = self.trial.default_queue()?;
                Ok(self
                    .trial
                    .write(queue, Location::Address(self.handle), &self.held.data())
                    .map(drop)?)
            }
            HostUsm | Host => {
                self.trial.store(self.handle, &self.held.data());
                Ok(())
            }
        }
    }

    fn on_host(&self, held: Pixels) -> Self {
        Self { memory: Host, handle: self.trial.host_with(&held.data()), held, ..*self }
    }

    /// Its `ur_image_desc_t`. Adapters know an image's own memory by a row pitch of 0.
    pub fn desc(&self) -> Struct {
        let (desc, [_, row, slice]) =
            (Shape { sides: self.held.sides, ..self.kind.0 }.desc(), self.held.pitches);
        match self.memory {
            Image => desc,
            _ => desc.with(fields!(
                rowPitch = row,
                slicePitch = if self.held.sides[2] > 1 { slice } else { 0 }
            )),
        }
    }

    /// Has the `region` of `source` at `from` copied to `to`.
    fn copy(&mut self, to: Sides, source: &Self, from: Sides, region: Sides) -> Result {
        let (trial, format) = (self.trial, self.kind.1);
        if trial.session.table.release < Release(2026, 0) {
            return unsupported(
                "adapters before UR 2026.0 count a bindless copy's width in pixels",
            );
        }
        let in_bytes = |[x, y, z]: Sides| [x * self.held.pitches[0], y, z];
        let end = |surface: &Self, origin| BindlessEnd {
            memory: surface.handle,
            is_image: surface.memory == Image,
            format: format.fields(),
            desc: surface.desc(),
            origin: in_bytes(origin),
        };
        let direction = match [source.memory, self.memory].map(|it| [Host, HostUsm].contains(&it)) {
            [true, true] => EXP_IMAGE_COPY_FLAG_HOST_TO_HOST,
            [true, false] => EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE,
            [false, true] => EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST,
            [false, false] => EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE,
        };
        let copy = trial.bindless_copy_call(end(source, from), end(self, to), in_bytes(region));
        let queue = trial.default_queue()?;
        // SAFETY: the region lies within both ends.
        unsafe { trial.call(copy.with(fields!(hQueue = queue, imageCopyFlags = direction))) }?;
        self.held.copy(to, &source.held, from, region);
        Ok(trial.finish(queue)?)
    }

    /// Holds all of it, with its gaps, to what it has been given.
    fn expect(&self) -> Result {
        let (trial, sides, right) = (self.trial, self.held.sides, self.held.data());
        match self.memory {
            Image => {
                let mut seen = self.on_host(Pixels::tight(9, sides, self.kind.1));
                seen.copy(ORIGIN, self, ORIGIN, sides)?;
                trial.expect_memory(COPY, seen.handle, &right)
            }
            PitchedUsm => trial.expect_contents(
                COPY,
                trial.default_queue()?,
                Location::Address(self.handle),
                &right,
            ),
            HostUsm | Host => trial.expect_memory(COPY, self.handle, &right),
        }
    }
}
