//! Samplers, and what a kernel reads from an image through them.

use crate::device_tests::claims::{commands::submit, pairs};
use crate::device_tests::toolkit::*;

/// The width and the height of the image.
pub const SIDE: i32 = 4;
/// Every launch has as many items as the largest needs, since some drivers compile for each size.
const ITEMS: usize = (9 * SIDE * SIDE) as usize;
/// How far a blended channel may be off. No specification bounds it, and texels are 64 apart.
pub const BLENDING: u8 = 8;

/// An addressing mode, whether it needs normalized coordinates, and the texel that a position gives.
type Mode = (u32, &'static str, bool, fn(i32) -> Option<i32>);

const MODES: [Mode; 4] = [
    (SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE, "CLAMP_TO_EDGE", false, |at| {
        Some(at.clamp(0, SIDE - 1))
    }),
    (SAMPLER_ADDRESSING_MODE_REPEAT, "REPEAT", true, |at| Some(at.rem_euclid(SIDE))),
    (SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT, "MIRRORED_REPEAT", true, |at| {
        let at = at.rem_euclid(2 * SIDE);
        Some(at.min(2 * SIDE - 1 - at))
    }),
    (SAMPLER_ADDRESSING_MODE_CLAMP, "CLAMP", false, |at| (0..SIDE).contains(&at).then_some(at)),
];

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "samplers_sample",
            "on a device with IMAGE_SUPPORT, a kernel reads an image as its sampler's \
             coordinates, addressing and filter say",
        )
        .requires(IMAGE_SUPPORT)
        .needs_kernel_results()
        .depends_on("images_are_made")
        .run(|trial| {
            let picture = Picture::new(trial, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA)?;
            let sample = |sampler, points| picture.sample(sampler, points);
            expect_addressing(trial, &sample, false)?;
            // Within the image, no addressing is needed.
            expect_filtering(trial, &sample, SAMPLER_ADDRESSING_MODE_NONE)?;
            expect_filtering(trial, &sample, SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE)
        }),
        test(
            "command_buffers_sample",
            "a kernel in a command buffer reads an image through a sampler",
        )
        .requires(IMAGE_SUPPORT)
        .requires(COMMAND_BUFFER_SUPPORT_EXP)
        .uses(&["command_buffer"])
        .needs_kernel_results()
        .depends_on("samplers_sample")
        .run(command_buffer_samples),
        test(
            "samplers_are_described",
            "a sampler is made with each mode, and each extension that the device claims, and \
             tells its modes",
        )
        .requires(IMAGE_SUPPORT)
        .uses(&["sampler"])
        .verifies(&[
            SAMPLER_INFO_NORMALIZED_COORDS,
            SAMPLER_INFO_ADDRESSING_MODE,
            SAMPLER_INFO_FILTER_MODE,
        ])
        .sweep()
        .run(are_described),
        test(
            "srgb_images_are_decoded",
            "on a device with IMAGE_SRGB, a kernel reads linear colours from an sRGB image",
        )
        .requires(IMAGE_SRGB)
        .needs_kernel_results()
        .depends_on("srgb_images_are_made")
        .run(srgb_is_decoded),
    ]
}

/// The channels at a position, which is counted in halves of a texel from the first one's centre.
fn colour(x: i32, y: i32) -> [u8; 4] {
    [16 + 32 * x, 24 + 32 * y, 240 - 16 * (x + y), 200].map(|channel| channel as u8)
}

fn square(side: i32) -> impl Iterator<Item = (i32, i32)> {
    (0..side * side).map(move |i| (i % side, i / side))
}

/// The pixels of the image that is sampled.
pub fn picture() -> Vec<u8> {
    square(SIDE).flat_map(|(x, y)| colour(2 * x, 2 * y)).collect()
}

/// The modes of a sampler.
#[derive(Clone, Copy)]
pub struct Sampler {
    pub normalized: bool,
    /// Across and down. Only an extension tells them apart.
    pub addressing: [u32; 2],
    pub filter: u32,
}

impl Sampler {
    pub fn desc(self) -> Struct {
        let Self { normalized, addressing: [across, _], filter } = self;
        fields!(normalizedCoords = normalized, addressingMode = across, filterMode = filter)
    }

    /// `side` × `side` points, a texel apart from `first` on.
    fn points(self, side: i32, first: f32) -> Points {
        let step = if self.normalized { 1.0 / SIDE as f32 } else { 1.0 };
        Points { side: side as u32, first: first * step, step }
    }

    fn coordinates(self) -> &'static str {
        if self.normalized { "normalized coordinates" } else { "coordinates in pixels" }
    }
}

/// The extension of a sampler with a mode for each dimension.
pub fn addressing(modes: [u32; 3]) -> Struct {
    fields!(pNext = fields!(ur_exp_sampler_addr_modes_t { addrModes: modes }))
}

/// The extension of a sampler for mipmaps.
pub fn mip_properties([least, most]: [f32; 2], anisotropy: f32, filter: u32) -> Struct {
    fields!(
        pNext = fields!(ur_exp_sampler_mip_properties_t {
            minMipmapLevelClamp: least,
            maxMipmapLevelClamp: most,
            maxAnisotropy: anisotropy,
            mipFilterMode: filter
        })
    )
}

/// The extension of a sampler for cubemaps.
pub fn cubemap_properties(mode: u32) -> Struct {
    fields!(pNext = fields!(ur_exp_sampler_cubemap_properties_t { cubemapFilterMode: mode }))
}

/// Each valid mix of the header's modes, and each value of each extension that the device claims.
pub fn every_sampler(trial: &Trial) -> Result<Vec<(Sampler, Struct)>> {
    let values = |ty| Vec::from_iter(trial.constants(ty).into_iter().map(|it| it.value));
    let (modes, filters) =
        (values("ur_sampler_addressing_mode_t"), values("ur_sampler_filter_mode_t"));
    let claims = |query| Ok::<_, Stop>(trial.says(query)? > Some(0));
    let (mut all, with) =
        (Vec::new(), |mode, filter| Sampler { normalized: true, addressing: [mode; 2], filter });
    for (mode, filter) in
        modes.iter().flat_map(|mode| filters.iter().map(|filter| (*mode, *filter)))
    {
        let (sampler, repeats) = (with(mode, filter), MODES.iter().any(|it| it.0 == mode && it.2));
        let in_pixels = (!repeats).then_some(Sampler { normalized: false, ..sampler });
        all.extend([sampler].into_iter().chain(in_pixels).map(|it| (it, it.desc())));
    }
    let mut extend = |mode, extension| {
        let sampler = with(mode, SAMPLER_FILTER_MODE_LINEAR);
        all.push((sampler, sampler.desc().with(extension)));
    };
    if claims(BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP)? {
        // No addressing is no mode that a dimension could have apart from the others.
        for turn in 0..MODES.len() {
            let modes = [0, 1, 2].map(|axis| MODES[(turn + axis) % MODES.len()].0);
            extend(modes[0], addressing(modes));
        }
    }
    if claims(MIPMAP_SUPPORT_EXP)? {
        let anisotropy = if claims(MIPMAP_ANISOTROPY_SUPPORT_EXP)? { 2.0 } else { 1.0 };
        filters
            .iter()
            .for_each(|it| extend(MODES[0].0, mip_properties([0.0, 1.0], anisotropy, *it)));
    }
    for (claim, mode) in [
        (CUBEMAP_SUPPORT_EXP, EXP_SAMPLER_CUBEMAP_FILTER_MODE_DISJOINTED),
        (CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP, EXP_SAMPLER_CUBEMAP_FILTER_MODE_SEAMLESS),
    ] {
        if claims(claim)? {
            extend(MODES[0].0, cubemap_properties(mode));
        }
    }
    Ok(all)
}

fn are_described(trial: &Trial) -> Result {
    trial.each(every_sampler(trial)?, |(modes, desc)| {
        let sampler = trial.sampler_from(trial.shared_context()?, desc)?;
        let answers = [
            (SAMPLER_INFO_NORMALIZED_COORDS, modes.normalized.into()),
            (SAMPLER_INFO_ADDRESSING_MODE, modes.addressing[0]),
            (SAMPLER_INFO_FILTER_MODE, modes.filter),
        ];
        trial.each(answers, |(query, right)| {
            trial.expect_answer("urSamplerGetInfo", sampler, query, right)
        })
    })
}

/// A square of points at which an image is sampled.
#[derive(Clone, Copy)]
pub struct Points {
    pub side: u32,
    pub first: f32,
    pub step: f32,
}

impl Points {
    pub fn count(self) -> usize {
        (self.side * self.side) as usize
    }

    pub fn args(self) -> [Arg; 3] {
        [self.side.into(), self.first.into(), self.step.into()]
    }
}

/// Samples the [`picture`], and gives host memory that holds four bytes for each point.
pub type Sample<'a> = &'a dyn Fn(Sampler, Points) -> Result<Handle>;

struct Picture<'a> {
    trial: &'a Trial<'a>,
    kernel: Handle,
    image: Location,
}

impl<'a> Picture<'a> {
    fn new(trial: &'a Trial<'a>, flags: u32, order: u32) -> Result<Self> {
        let kernel = trial.kernel_named("sample_square")?;
        let image = trial.image(trial.shared_context()?, flags, order, [SIDE as usize; 2])?;
        trial.write(trial.default_queue()?, image, &Data::Bytes(picture()))?;
        Ok(Self { trial, kernel, image })
    }

    /// The kernel's arguments after its output.
    fn args(&self, sampler: Sampler, points: Points) -> Result<Vec<Arg>> {
        let sampler = self.trial.sampler_from(self.trial.shared_context()?, sampler.desc())?;
        Ok([&[self.image.arg(), Arg::Sampler(sampler)], &points.args()[..]].concat())
    }

    fn sample(&self, sampler: Sampler, points: Points) -> Result<Handle> {
        let args = self.args(sampler, points)?;
        // SAFETY: it writes a word for each point.
        unsafe {
            self.trial.run_kernel(self.kernel, Range::items(ITEMS), &args, 4 * points.count())
        }
    }
}

/// Holds each byte from `seen` on to within `off` of its channel.
pub fn expect_near(
    trial: &Trial,
    seen: Handle,
    channels: impl Iterator<Item = u8>,
    off: u8,
) -> Result {
    channels.enumerate().try_for_each(|(at, right)| {
        let range = right.saturating_sub(off).into()..=right.saturating_add(off).into();
        let compared = trial.expect_number(KERNEL, Handle(seen.0 + at), 1, range);
        compared.trying(format!("channel {} of point {}", at % 4, at / 4))
    })
}

/// Samples beyond the image with each addressing mode, or if `is_mixed` with each pair of them.
pub fn expect_addressing(trial: &Trial, sample: Sample, is_mixed: bool) -> Result {
    let pairs = pairs(&MODES).filter(|(across, down)| is_mixed || across.0 == down.0);
    for ((across, down), normalized) in pairs.flat_map(|pair| [(pair, false), (pair, true)]) {
        if !normalized && (across.2 || down.2) {
            continue;
        }
        let sampler = Sampler {
            normalized,
            addressing: [across.0, down.0],
            filter: SAMPLER_FILTER_MODE_NEAREST,
        };
        // The centres of the image's texels, and of as many on each side of it.
        let seen = sample(sampler, sampler.points(3 * SIDE, 0.5 - SIDE as f32))?;
        let right = square(3 * SIDE).flat_map(|(x, y)| {
            let texel = across.3(x - SIDE).zip(down.3(y - SIDE));
            texel.map_or([0; 4], |(x, y)| colour(2 * x, 2 * y))
        });
        let name = if is_mixed { format!("{} and {}", across.1, down.1) } else { across.1.into() };
        let sampled = trial
            .expect_memory(KERNEL, seen, &Data::Bytes(right.collect()))
            .trying(format!("{name}, with {}", sampler.coordinates()));
        // OpenCL gives the border's colour. UR names the mode, and no colour.
        match sampler.addressing.contains(&SAMPLER_ADDRESSING_MODE_CLAMP) {
            true => drop(trial.go_on(sampled.doubtful())?),
            false => sampled?,
        }
    }
    Ok(())
}

/// Samples within the image with each filter, and with the addressing `mode`.
pub fn expect_filtering(trial: &Trial, sample: Sample, mode: u32) -> Result {
    [false, true].into_iter().try_for_each(|normalized| {
        let nearest =
            Sampler { normalized, addressing: [mode; 2], filter: SAMPLER_FILTER_MODE_NEAREST };
        // Off the centres of the texels, where a blend would show.
        let seen = sample(nearest, nearest.points(SIDE, 0.25))?;
        trial
            .expect_memory(KERNEL, seen, &Data::Bytes(picture()))
            .trying(format!("NEAREST, with {}", nearest.coordinates()))?;
        // The corners at which four texels meet.
        let linear = Sampler { filter: SAMPLER_FILTER_MODE_LINEAR, ..nearest };
        let seen = sample(linear, linear.points(SIDE - 1, 1.0))?;
        let right = square(SIDE - 1).flat_map(|(x, y)| colour(2 * x + 1, 2 * y + 1));
        expect_near(trial, seen, right, BLENDING)
            .trying(format!("LINEAR, with {}", linear.coordinates()))
    })
}

fn command_buffer_samples(trial: &Trial) -> Result {
    let image = Picture::new(trial, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA)?;
    let addressing = [SAMPLER_ADDRESSING_MODE_REPEAT; 2];
    let sampler = Sampler { normalized: true, addressing, filter: SAMPLER_FILTER_MODE_NEAREST };
    // The image's next repeat.
    let (points, right) = (sampler.points(SIDE, SIDE as f32 + 0.25), Data::Bytes(picture()));
    let output = trial.new_output(right.size())?;
    let args = writing_to(output, &image.args(sampler, points)?);
    let (buffer, append) = (
        trial.new_command_buffer(false)?,
        trial.append_call(image.kernel, Range::items(ITEMS), &args)?,
    );
    // SAFETY: it writes a word for each point.
    unsafe { trial.call(append.with(fields!(hCommandBuffer = buffer, pSyncPoint = OUT))) }?;
    trial.finalize(buffer)?;
    submit(trial, buffer)?;
    trial.expect_kernel_output(output, &right)
}

fn srgb_is_decoded(trial: &Trial) -> Result {
    let picture = Picture::new(trial, MEM_FLAG_READ_ONLY, IMAGE_CHANNEL_ORDER_SRGBA)?;
    let sampler = Sampler {
        normalized: false,
        addressing: [MODES[0].0; 2],
        filter: SAMPLER_FILTER_MODE_NEAREST,
    };
    let seen = picture.sample(sampler, sampler.points(SIDE, 0.5))?;
    let right = square(SIDE).flat_map(|(x, y)| {
        let [red, green, blue, alpha] = colour(2 * x, 2 * y);
        [linear(red), linear(green), linear(blue), alpha]
    });
    expect_near(trial, seen, right, 2)
}

/// The sRGB curve, above the darkest values, for which it is a line.
fn linear(channel: u8) -> u8 {
    (((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4) * 255.0).round() as u8
}
