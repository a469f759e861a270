//! Claims about what a kernel reads from an image.

use crate::device_tests::toolkit::*;

/// The width and the height of the image.
const SIDE: i32 = 4;
/// Every launch has as many items as the largest needs, since some drivers compile for each size.
const ITEMS: usize = (9 * SIDE * SIDE) as usize;
/// How far a blended channel may be off. No specification bounds it, and texels are 64 apart.
const BLENDING: u8 = 8;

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
        .run(samplers_sample),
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

struct Picture<'a> {
    trial: &'a Trial<'a>,
    kernel: Handle,
    image: Location,
}

impl<'a> Picture<'a> {
    fn new(trial: &'a Trial<'a>, flags: u32, order: u32) -> Result<Self> {
        let kernel = trial.kernel_named("sample_square")?;
        let image = trial.image(trial.shared_context()?, flags, order, [SIDE as usize; 2])?;
        let pixels = square(SIDE).flat_map(|(x, y)| colour(2 * x, 2 * y));
        trial.write(trial.default_queue()?, image, &Data::Bytes(pixels.collect()))?;
        Ok(Self { trial, kernel, image })
    }

    /// Samples `side` × `side` points, a texel apart from `first` on.
    fn sample(&self, normalized: bool, modes: [u32; 2], side: i32, first: f32) -> Result<Handle> {
        let sampler =
            Arg::Sampler(self.trial.sampler(self.trial.shared_context()?, normalized, modes)?);
        let (step, size) =
            (if normalized { 1.0 / SIDE as f32 } else { 1.0 }, 4 * (side * side) as usize);
        let args =
            [self.image.arg(), sampler, (side as u32).into(), (first * step).into(), step.into()];
        // SAFETY: it writes a word for each point.
        unsafe { self.trial.run_kernel(self.kernel, Range::items(ITEMS), &args, size) }
    }

    fn expect_near(&self, seen: Handle, channels: impl Iterator<Item = u8>, off: u8) -> Result {
        channels.enumerate().try_for_each(|(at, right)| {
            let range = right.saturating_sub(off).into()..=right.saturating_add(off).into();
            let compared = self.trial.expect_number(KERNEL, Handle(seen.0 + at), 1, range);
            compared.trying(format!("channel {} of point {}", at % 4, at / 4))
        })
    }
}

fn samplers_sample(trial: &Trial) -> Result {
    let picture = Picture::new(trial, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA)?;
    for (normalized, coordinates) in
        [(false, "coordinates in pixels"), (true, "normalized coordinates")]
    {
        for (mode, name, _, texel) in MODES.into_iter().filter(|mode| normalized || !mode.2) {
            // The centres of the image's texels, and of as many on each side of it.
            let modes = [mode, SAMPLER_FILTER_MODE_NEAREST];
            let seen = picture.sample(normalized, modes, 3 * SIDE, 0.5 - SIDE as f32)?;
            let right = square(3 * SIDE).flat_map(|(x, y)| {
                texel(x - SIDE).zip(texel(y - SIDE)).map_or([0; 4], |(x, y)| colour(2 * x, 2 * y))
            });
            let sampled = trial
                .expect_memory(KERNEL, seen, &Data::Bytes(right.collect()))
                .trying(format!("{name}, with {coordinates}"));
            match mode {
                // OpenCL gives the border's colour. UR names the mode, and no colour.
                SAMPLER_ADDRESSING_MODE_CLAMP => drop(trial.go_on(sampled.doubtful())?),
                _ => sampled?,
            }
        }
        // The corners at which four texels meet.
        let seen =
            picture.sample(normalized, [MODES[0].0, SAMPLER_FILTER_MODE_LINEAR], SIDE - 1, 1.0)?;
        let right = square(SIDE - 1).flat_map(|(x, y)| colour(2 * x + 1, 2 * y + 1));
        picture.expect_near(seen, right, BLENDING).trying(format!("LINEAR, with {coordinates}"))?;
    }
    Ok(())
}

fn srgb_is_decoded(trial: &Trial) -> Result {
    let picture = Picture::new(trial, MEM_FLAG_READ_ONLY, IMAGE_CHANNEL_ORDER_SRGBA)?;
    let seen = picture.sample(false, [MODES[0].0, SAMPLER_FILTER_MODE_NEAREST], SIDE, 0.5)?;
    let right = square(SIDE).flat_map(|(x, y)| {
        let [red, green, blue, alpha] = colour(2 * x, 2 * y);
        [linear(red), linear(green), linear(blue), alpha]
    });
    picture.expect_near(seen, right, 2)
}

/// The sRGB curve, above the darkest values, for which it is a line.
fn linear(channel: u8) -> u8 {
    (((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4) * 255.0).round() as u8
}
