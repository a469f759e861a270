//! What a kernel reads through the handle of a bindless image.

use super::bindless::{Memory, Surface, claim, mipmap};
use super::handles::{handle_calls, hold_handle};
use super::pixels::*;
use super::sampling::*;
use crate::device_tests::toolkit::*;

const FORMAT: PixelFormat = PixelFormat::COLOUR;
const SQUARE: Shape = Shape::new(MEM_TYPE_IMAGE2D, [SIDE as usize, SIDE as usize, 1]);
const EDGE: u32 = SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE;
const NEAREST: u32 = SAMPLER_FILTER_MODE_NEAREST;
const LINEAR: u32 = SAMPLER_FILTER_MODE_LINEAR;

pub(super) fn tests() -> Vec<DeviceTest> {
    let claim = |name, statement| {
        claim(name, statement).needs_kernel_results().depends_on("bindless_handles_are_made")
    };
    vec![
        claim(
            "bindless_handles_are_read",
            "a kernel reads an image's pixels through its unsampled handle, and filters them \
             through a sampled one, also in USM with BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP",
        )
        .reads(&[BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP])
        .run(handles_are_read),
        claim(
            "bindless_samplers_address",
            "a sampled handle has the addressing mode of its sampler",
        )
        .run(|trial| {
            let texture = Texture::picture(trial, "sample_bindless", Memory::Image)?;
            expect_addressing(
                trial,
                &|sampler, points| texture.sample(sampler.desc(), 0.0, points),
                false,
            )
        }),
        claim(
            "bindless_samplers_address_each_dimension",
            "with BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP, a sampled handle has one \
             addressing mode across and another down",
        )
        .requires(BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP)
        .run(|trial| {
            let texture = Texture::picture(trial, "sample_bindless", Memory::Image)?;
            let sample = |sampler: Sampler, points| {
                let [across, down] = sampler.addressing;
                texture.sample(sampler.desc().with(addressing([across, down, down])), 0.0, points)
            };
            expect_addressing(trial, &sample, true)
        }),
        claim(
            "mipmaps_are_sampled",
            "with MIPMAP_SUPPORT_EXP, a kernel reads the level that it asks for, as the sampler \
             clamps and filters it",
        )
        .requires(MIPMAP_SUPPORT_EXP)
        .run(mipmaps_are_sampled),
        claim(
            "cubemaps_are_sampled",
            "with CUBEMAP_SUPPORT_EXP, a kernel reads the face in its direction, and no other",
        )
        .requires(CUBEMAP_SUPPORT_EXP)
        .run(|trial| {
            let axes = (0..6).map(|face| {
                let sign = if face % 2 == 0 { 1.0 } else { -1.0 };
                ([0, 1, 2].map(|axis| if axis == face / 2 { sign } else { 0.0 }), shade(2 * face))
            });
            let cases = axes.chain([(SEAM, shade(0))]);
            cubemap_gives(trial, EXP_SAMPLER_CUBEMAP_FILTER_MODE_DISJOINTED, cases)
        }),
        claim(
            "cubemaps_are_seamless",
            "with CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP, a sampler blends two faces at their edge",
        )
        .requires(CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP)
        .depends_on("cubemaps_are_sampled")
        .run(|trial| {
            cubemap_gives(trial, EXP_SAMPLER_CUBEMAP_FILTER_MODE_SEAMLESS, [(SEAM, shade(4))])
        }),
    ]
}

/// A direction on face 0 of a cubemap, where it meets face 4.
const SEAM: [f32; 3] = [1.0, 0.0, 0.999];

/// The one colour of a level or a face, which is counted in halves.
fn shade(halves: u32) -> [u8; 4] {
    [20 * halves, 240 - 20 * halves, 100, 200].map(|channel| channel as u8)
}

/// Pixels whose slices have one shade each, from that of the level or face `first` on.
fn shaded(sides @ [width, height, depth]: Sides, first: u32) -> Pixels {
    let slices = (first..).take(depth).flat_map(|each| shade(2 * each).repeat(width * height));
    Pixels { bytes: slices.collect(), ..Pixels::tight(0, sides, FORMAT) }
}

/// The memory of an image, and a kernel that reads it.
struct Texture<'a> {
    trial: &'a Trial<'a>,
    kernel: Handle,
    memory: Handle,
    desc: Struct,
}

fn kernel(trial: &Trial, name: &str) -> Result<Handle> {
    match trial.fixtures.code(name)?.format() {
        Format::Il => untried("the suite has no SPIR-V that reads through a bindless handle"),
        _ => trial.kernel_named(name),
    }
}

impl<'a> Texture<'a> {
    fn new(
        trial: &'a Trial<'a>,
        name: &str,
        memory: Memory,
        shape: Shape,
        pixels: &Pixels,
    ) -> Result<Self> {
        let (kernel, mut image) =
            (kernel(trial, name)?, Surface::empty(trial, memory, (shape, FORMAT), 0)?);
        image.fill(pixels)?;
        Ok(Self { trial, kernel, memory: image.handle, desc: image.desc() })
    }

    fn picture(trial: &'a Trial<'a>, name: &str, memory: Memory) -> Result<Self> {
        let pixels = Pixels { bytes: picture(), ..Pixels::tight(0, SQUARE.sides, FORMAT) };
        Self::new(trial, name, memory, SQUARE, &pixels)
    }

    /// Runs the kernel on a new handle and `args`, and gives the `count` pixels that it wrote.
    fn read(&self, sampler: Option<Struct>, args: &[Arg], count: usize) -> Result<Handle> {
        let Self { trial, kernel, memory, .. } = *self;
        let [create, destroy] = handle_calls(trial, memory, (FORMAT, self.desc.clone()), sampler)?;
        // The handle goes to the kernel through the host's memory, as it must in a reproducer.
        let (place, size) = (trial.host(size_of::<u64>()), size_of::<u64>());
        let args = [&[Arg::ValueAt(place, size)], args].concat();
        // SAFETY: the description is that of the memory, and each item writes one pixel.
        unsafe {
            trial.call(create.with(fields!(phImage = place)))?;
            hold_handle(trial, Handle(trial.number_at(place, size) as usize), destroy);
            trial.run_kernel(kernel, Range::items(count), &args, 4 * count)
        }
    }

    fn sample(&self, sampler: Struct, level: f32, points: Points) -> Result<Handle> {
        self.read(Some(sampler), &[&[level.into()], &points.args()[..]].concat(), points.count())
    }
}

fn handles_are_read(trial: &Trial) -> Result {
    let image = Texture::picture(trial, "load_bindless", Memory::Image)?;
    let seen = image.read(None, &[(SIDE as u32).into()], (SIDE * SIDE) as usize)?;
    trial.expect_memory(KERNEL, seen, &Data::Bytes(picture())).trying("unsampled")?;
    let in_usm =
        (trial.says(BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP)? > Some(0)).then_some(Memory::PitchedUsm);
    trial.each([Memory::Image].into_iter().chain(in_usm), |memory| {
        let texture = Texture::picture(trial, "sample_bindless", memory)?;
        expect_filtering(
            trial,
            &|sampler, points| texture.sample(sampler.desc(), 0.0, points),
            EDGE,
        )
        .trying(format!("in {memory:?}"))
    })
}

fn expect_shade(trial: &Trial, seen: Handle, right: [u8; 4]) -> Result {
    expect_near(trial, seen, right.into_iter(), BLENDING).changing(|it| {
        it.tried = it.tried.take().map(|channel| format!("{channel} is {}", it.got));
        it.got = Got::WRONG_DATA;
    })
}

fn mipmaps_are_sampled(trial: &Trial) -> Result {
    let (kernel, shape) = (kernel(trial, "sample_bindless")?, SQUARE.mipmap());
    let (memory, _) =
        mipmap(trial, (shape, FORMAT), |level| shaded(shape.level(level).sides, level))?;
    let texture = Texture { trial, kernel, memory, desc: shape.desc() };
    let sampler = Sampler { normalized: true, addressing: [EDGE; 2], filter: NEAREST }.desc();
    // The level that is asked for, the least and the most, the filter, and the halves that result.
    let cases = [
        (0.25, [0.0, 2.0], NEAREST, 0),
        (1.0, [0.0, 2.0], NEAREST, 2),
        (2.0, [0.0, 2.0], NEAREST, 4),
        (2.0, [0.0, 1.0], NEAREST, 2),
        (0.0, [1.0, 2.0], NEAREST, 2),
        (1.5, [0.0, 2.0], LINEAR, 3),
    ];
    trial.each(cases, |(level, clamps, filter, halves)| {
        let sampler = sampler.clone().with(mip_properties(clamps, 1.0, filter));
        let seen = texture.sample(sampler, level, Points { side: 1, first: 0.5, step: 0.0 })?;
        expect_shade(trial, seen, shade(halves))
            .trying(format!("level {level}, clamped to {clamps:?}"))
    })
}

fn cubemap_gives(
    trial: &Trial,
    mode: u32,
    cases: impl IntoIterator<Item = ([f32; 3], [u8; 4])>,
) -> Result {
    let pixels = shaded(Shape::CUBE.sides, 0);
    let texture = Texture::new(trial, "sample_cubemap", Memory::Image, Shape::CUBE, &pixels)?;
    let sampler = Sampler { normalized: true, addressing: [EDGE; 2], filter: LINEAR }.desc();
    trial.each(cases, |(direction, right)| {
        let sampler = sampler.clone().with(cubemap_properties(mode));
        let seen = texture.read(Some(sampler), &direction.map(Arg::from), 1)?;
        expect_shade(trial, seen, right).trying(format!("in the direction {direction:?}"))
    })
}
