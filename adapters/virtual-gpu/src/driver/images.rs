//! Images and samplers. An image is rows of pixels with no gaps, in pages of its own, unless it is
//! a view of another or lies in the caller's allocation.

use super::describe::{CARD_MEMORY, Device, IMAGE_LAYERS, IMAGE_SIDES, PITCH_ALIGNMENT};
use super::host::{Cpu, Pages, Pixels, Sampling, Span};
use super::memory::Place;
use super::region::Region;
use super::{Code, Context, Gpu, Handle, Refusal, Result, require};
use crate::Rule;
use level_zero_sys::*;
use std::rc::Rc;

type Layout = ze_image_format_layout_t;
type Type = ze_image_type_t;

/// Each layout, its channels, and the bytes in a channel.
const LAYOUTS: [(Layout, usize, usize); 9] = [
    (Layout::LAYOUT_8, 1, 1),
    (Layout::LAYOUT_16, 1, 2),
    (Layout::LAYOUT_32, 1, 4),
    (Layout::LAYOUT_8_8, 2, 1),
    (Layout::LAYOUT_16_16, 2, 2),
    (Layout::LAYOUT_32_32, 2, 4),
    (Layout::LAYOUT_8_8_8_8, 4, 1),
    (Layout::LAYOUT_16_16_16_16, 4, 2),
    (Layout::LAYOUT_32_32_32_32, 4, 4),
];

/// The bytes in a pixel, and the format as OpenCL's channel order and channel type.
pub fn pixel_format(format: &ze_image_format_t) -> Result<(usize, [u32; 2])> {
    type Number = ze_image_format_type_t;
    type Swizzle = ze_image_format_swizzle_t;
    let unsupported = Code::ERROR_UNSUPPORTED_IMAGE_FORMAT;
    let (_, channels, bytes) =
        LAYOUTS.iter().find(|it| it.0 == format.layout).ok_or(unsupported)?;
    let order = match (channels, format.x, format.y) {
        // Kernels could not read these, since OpenCL's drivers for the CPU lack them.
        (4, Swizzle::A | Swizzle::B, _) if *bytes > 1 => return Err(unsupported.into()),
        (2, _, Swizzle::A) | (4, Swizzle::A, Swizzle::B) => return Err(unsupported.into()),
        (1, Swizzle::A, _) => 0x10b1,
        (1, ..) => 0x10b0,
        (2, ..) => 0x10b2,
        (_, Swizzle::B, _) => 0x10b6,
        (_, Swizzle::A, _) => 0x10b7,
        _ => 0x10b5,
    };
    let number = match (format.r#type, bytes.ilog2()) {
        (Number::SNORM, width @ 0..2) => 0x10d0 + width,
        (Number::UNORM, width @ 0..2) => 0x10d2 + width,
        (Number::SINT, width) => 0x10d7 + width,
        (Number::UINT, width) => 0x10da + width,
        (Number::FLOAT, width @ 1..) => 0x10dc + width,
        _ => return Err(unsupported.into()),
    };
    Ok((channels * bytes, [order, number]))
}

/// What is asked of an image beyond its description.
#[derive(Clone, Copy, Default)]
pub struct Extensions {
    pub bindless: Option<ze_image_bindless_exp_flags_t>,
    pub sampler: Option<ze_sampler_desc_t>,
    /// The address of the pitched memory that it lies in.
    pub memory: Option<usize>,
    /// The image that it is a view of.
    pub original: Option<Handle>,
}

/// Where the pixels of an image are.
#[derive(Clone)]
struct Storage {
    pages: Rc<Pages>,
    start: usize,
    /// The bytes from one row to the next.
    row: usize,
    /// The image or allocation that they belong to, unless they are the image's own.
    owner: Option<Handle>,
}

pub struct Image {
    storage: Storage,
    is_bindless: bool,
    r#type: Type,
    /// In pixels. The layers of an array are its last dimension.
    size: [usize; 3],
    pixel: usize,
    format: [u32; 2],
}

impl Image {
    fn dimensions(&self) -> usize {
        match self.r#type {
            Type::TYPE_1D => 1,
            Type::TYPE_1DARRAY | Type::TYPE_2D => 2,
            _ => 3,
        }
    }

    /// The image as an argument of a kernel.
    pub fn view(&self, cpu: &Cpu) -> Result<Pixels> {
        let [width, height, depth] = self.size;
        // OpenCL's type of image, and then its width, height, depth and layers.
        let shape = match self.r#type {
            Type::TYPE_1D => [0x10f4, width, 0, 0, 0],
            Type::TYPE_1DARRAY => [0x10f5, width, 0, 0, height],
            Type::TYPE_2D => [0x10f1, width, height, 0, 0],
            Type::TYPE_2DARRAY => [0x10f3, width, height, 0, depth],
            _ => [0x10f2, width, height, depth, 0],
        };
        let Storage { pages, start, row, .. } = &self.storage;
        let is_tight = *start == pages.range().start && *row == width * self.pixel;
        require(is_tight, Code::ERROR_UNSUPPORTED_FEATURE)?;
        let _open = pages.open();
        let view = Pixels::new(cpu, pages, self.format, shape);
        Ok(view.ok_or(Code::ERROR_UNSUPPORTED_IMAGE_FORMAT)?)
    }
}

pub struct Sampler(ze_sampler_desc_t);

impl Sampler {
    /// The sampler as an argument of a kernel.
    pub fn view(&self, cpu: &Cpu) -> Result<Sampling> {
        type Mode = ze_sampler_address_mode_t;
        let ze_sampler_desc_t { addressMode, filterMode, isNormalized, .. } = self.0;
        let addressing = match addressMode {
            Mode::CLAMP => 0x1131,
            Mode::CLAMP_TO_BORDER => 0x1132,
            Mode::REPEAT => 0x1133,
            Mode::MIRROR => 0x1134,
            _ => 0x1130,
        };
        let view = Sampling::new(cpu, isNormalized.0 != 0, addressing, 0x1140 + filterMode.0);
        Ok(view.ok_or(Code::ERROR_UNSUPPORTED_FEATURE)?)
    }
}

fn check_sampler(desc: &ze_sampler_desc_t) -> Result {
    let is_defined = desc.addressMode.0 <= ze_sampler_address_mode_t::MIRROR.0
        && desc.filterMode.0 <= ze_sampler_filter_mode_t::LINEAR.0;
    require(is_defined, Code::ERROR_INVALID_ENUMERATION)
}

impl Gpu {
    fn require_images(&self, context: Handle, device: Handle) -> Result {
        self.objects.get::<Context>(context)?;
        self.objects.get::<Device>(device)?;
        require(self.profile.has_images, Code::ERROR_UNSUPPORTED_FEATURE)
    }

    pub fn create_image(
        &mut self,
        context: Handle,
        device: Handle,
        desc: &ze_image_desc_t,
        Extensions { bindless, sampler, memory, original }: Extensions,
    ) -> Result<Handle> {
        type Flags = ze_image_bindless_exp_flags_t;
        self.require_images(context, device)?;
        let has = |flag| bindless.is_some_and(|flags| flags.contains(flag));
        let (is_bindless, is_sampled) = (has(Flags::BINDLESS), has(Flags::SAMPLED_IMAGE));
        let is_plain = !is_bindless && memory.is_none() && original.is_none();
        require(is_plain || self.profile.has_bindless_images, Code::ERROR_UNSUPPORTED_FEATURE)?;
        if is_sampled {
            check_sampler(&sampler.filter(|_| is_bindless).ok_or(Code::ERROR_INVALID_ARGUMENT)?)?;
        }
        let (pixel, format) = pixel_format(&desc.format)?;
        let (width, [flat, deep]) = (u32::try_from(desc.width).unwrap_or(u32::MAX), IMAGE_SIDES);
        let (size, limits) = match desc.r#type {
            Type::TYPE_1D => ([width, 1, 1], [flat, 1, 1]),
            Type::TYPE_1DARRAY => ([width, desc.arraylevels, 1], [flat, IMAGE_LAYERS, 1]),
            Type::TYPE_2D => ([width, desc.height, 1], [flat, flat, 1]),
            Type::TYPE_2DARRAY => {
                ([width, desc.height, desc.arraylevels], [flat, flat, IMAGE_LAYERS])
            }
            Type::TYPE_3D => ([width, desc.height, desc.depth], [deep; 3]),
            _ => return Err(Code::ERROR_UNSUPPORTED_ENUMERATION.into()),
        };
        let fits = size.iter().zip(limits).all(|(side, limit)| (1..=limit).contains(side));
        require(fits, Code::ERROR_INVALID_SIZE)?;
        require(desc.miplevels == 0, Code::ERROR_UNSUPPORTED_FEATURE)?;
        let size = size.map(|side| side as usize);
        let storage = match (original, memory) {
            (None, None) => self.new_storage(pixel * size[0], size[1] * size[2])?,
            (None, Some(start)) => {
                self.pitched_storage(start, pixel * size[0], size[1] * size[2])?
            }
            (Some(handle), None) => {
                let image = self.objects.get::<Image>(handle)?;
                require((image.size, image.pixel) == (size, pixel), Code::ERROR_INVALID_ARGUMENT)?;
                Storage { owner: image.storage.owner.or(original), ..image.storage.clone() }
            }
            (Some(_), Some(_)) => return Err(Code::ERROR_INVALID_ARGUMENT.into()),
        };
        let image = Image { storage, is_bindless, r#type: desc.r#type, size, pixel, format };
        Ok(self.objects.add(context, image))
    }

    fn new_storage(&self, row: usize, rows: usize) -> Result<Storage> {
        require((row * rows) as u64 <= CARD_MEMORY, Code::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let pages = Pages::new(row * rows, 0, false).ok_or(Code::ERROR_OUT_OF_HOST_MEMORY)?;
        self.memory.scramble(&pages);
        Ok(Storage { start: pages.range().start, pages, row, owner: None })
    }

    /// Rows of `width` bytes from `start` on, at the pitch that `zeMemGetPitchFor2dImage` gives.
    fn pitched_storage(&self, start: usize, width: usize, rows: usize) -> Result<Storage> {
        let row = width.next_multiple_of(PITCH_ALIGNMENT);
        self.place(start, Region { start, extent: [width, rows, 1], pitches: [row, 0] })?;
        let (owner, allocation) = self.allocation_at(start).ok_or(Code::ERROR_INVALID_ARGUMENT)?;
        Ok(Storage { pages: allocation.pages.clone(), start, row, owner: Some(owner) })
    }

    /// The number that stands for a bindless image. No two images have the same.
    pub fn device_offset(&self, handle: Handle) -> Result<u64> {
        require(self.objects.get::<Image>(handle)?.is_bindless, Code::ERROR_NOT_AVAILABLE)?;
        Ok(64 * handle.serial() as u64)
    }

    pub fn create_sampler(
        &mut self,
        context: Handle,
        device: Handle,
        desc: ze_sampler_desc_t,
    ) -> Result<Handle> {
        self.require_images(context, device)?;
        check_sampler(&desc)?;
        Ok(self.objects.add(context, Sampler(desc)))
    }

    /// The place of a part of an image, or of all of it.
    pub fn pixels(&self, handle: Handle, part: Option<&ze_image_region_t>) -> Result<Place> {
        let image = self.objects.get::<Image>(handle)?;
        let Image { size, pixel, .. } = *image;
        let (origin, extent) = part.map_or(([0; 3], size), |part| {
            let origin = [part.originX, part.originY, part.originZ].map(|n| n as usize);
            // In a dimension that the image lacks, the origin is ignored, and callers give an
            // extent of 0 or 1.
            let origin =
                std::array::from_fn(
                    |axis| if axis < image.dimensions() { origin[axis] } else { 0 },
                );
            (origin, [part.width, part.height.max(1), part.depth.max(1)].map(|n| n as usize))
        });
        let in_bytes = |[x, y, z]: [usize; 3]| [x * pixel, y, z];
        let Storage { ref pages, start, row, owner } = image.storage;
        if let Some(owner) = owner.filter(|owner| !self.objects.exists(*owner)) {
            let detail = format!("{handle} lies in {owner}, which has been destroyed");
            return Err(Refusal::Broke(Rule::AFTER_END, detail));
        }
        let region =
            Region::within(start, in_bytes(origin), in_bytes(extent), [row, row * size[1]]);
        let fits = (0..3).all(|axis| origin[axis] + extent[axis] <= size[axis]);
        let span = Span::of(pages, region).filter(|_| fits).ok_or_else(|| {
            let detail = format!("{extent:?} pixels at {origin:?} of {handle}, which has {size:?}");
            Refusal::Broke(Rule::OUT_OF_BOUNDS, detail)
        })?;
        Ok(Place { span, within: Some((owner.unwrap_or(handle), pages.range().start)) })
    }
}
