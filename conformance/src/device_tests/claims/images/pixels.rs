//! The formats and shapes of images, and a model of their pixels.

use crate::device_tests::toolkit::*;
use ur_conform_adapters::log::{self, Step};

/// A place or a size: across, down and deep. The layers of an array are its depth.
pub type Sides = [usize; 3];

/// All that makes one image differ from another.
pub type Kind = (Shape, PixelFormat);

/// A `ur_image_format_t`.
#[derive(Clone, Copy, PartialEq)]
pub struct PixelFormat {
    pub order: u32,
    pub ty: u32,
}

impl PixelFormat {
    /// Four bytes that a sampler blends.
    pub const COLOUR: Self = Self::rgba(IMAGE_CHANNEL_TYPE_UNORM_INT8);
    /// Pixels of 1, 2, 4, 8 and 16 bytes.
    pub const EACH_SIZE: [Self; 5] = [
        Self { order: IMAGE_CHANNEL_ORDER_R, ty: IMAGE_CHANNEL_TYPE_UNORM_INT8 },
        Self { order: IMAGE_CHANNEL_ORDER_RG, ty: IMAGE_CHANNEL_TYPE_UNSIGNED_INT8 },
        Self::COLOUR,
        Self::rgba(IMAGE_CHANNEL_TYPE_HALF_FLOAT),
        Self::rgba(IMAGE_CHANNEL_TYPE_FLOAT),
    ];

    const fn rgba(ty: u32) -> Self {
        Self { order: IMAGE_CHANNEL_ORDER_RGBA, ty }
    }

    /// Each channel order of the header with each channel type.
    pub fn all(trial: &Trial) -> Vec<Self> {
        let types = trial.constants("ur_image_channel_type_t");
        let with = |order: u32| types.iter().map(move |ty| Self { order, ty: ty.value });
        trial.constants("ur_image_channel_order_t").iter().flat_map(|it| with(it.value)).collect()
    }

    /// The channels as they lie in memory, where `x` is one that is not used.
    pub fn channels(self) -> Option<&'static str> {
        Some(match self.order {
            IMAGE_CHANNEL_ORDER_A => "a",
            IMAGE_CHANNEL_ORDER_R
            | IMAGE_CHANNEL_ORDER_INTENSITY
            | IMAGE_CHANNEL_ORDER_LUMINANCE => "r",
            IMAGE_CHANNEL_ORDER_RG => "rg",
            IMAGE_CHANNEL_ORDER_RA => "ra",
            IMAGE_CHANNEL_ORDER_RX => "rx",
            IMAGE_CHANNEL_ORDER_RGB => "rgb",
            IMAGE_CHANNEL_ORDER_RGX => "rgx",
            IMAGE_CHANNEL_ORDER_RGBA | IMAGE_CHANNEL_ORDER_SRGBA => "rgba",
            IMAGE_CHANNEL_ORDER_BGRA => "bgra",
            IMAGE_CHANNEL_ORDER_ARGB => "argb",
            IMAGE_CHANNEL_ORDER_ABGR => "abgr",
            IMAGE_CHANNEL_ORDER_RGBX => "rgbx",
            _ => return None,
        })
    }

    /// The bytes in a channel, unless the channels are packed into one number.
    pub fn channel_size(self) -> Option<usize> {
        match self.ty {
            IMAGE_CHANNEL_TYPE_SNORM_INT8
            | IMAGE_CHANNEL_TYPE_UNORM_INT8
            | IMAGE_CHANNEL_TYPE_SIGNED_INT8
            | IMAGE_CHANNEL_TYPE_UNSIGNED_INT8 => Some(1),
            IMAGE_CHANNEL_TYPE_SNORM_INT16
            | IMAGE_CHANNEL_TYPE_UNORM_INT16
            | IMAGE_CHANNEL_TYPE_SIGNED_INT16
            | IMAGE_CHANNEL_TYPE_UNSIGNED_INT16
            | IMAGE_CHANNEL_TYPE_HALF_FLOAT => Some(2),
            IMAGE_CHANNEL_TYPE_SIGNED_INT32
            | IMAGE_CHANNEL_TYPE_UNSIGNED_INT32
            | IMAGE_CHANNEL_TYPE_FLOAT => Some(4),
            _ => None,
        }
    }

    /// The bytes in a pixel. None for a packed type that has other channels than the order, and for
    /// an enumerator that only a vendor's header has.
    pub fn size(self) -> Option<usize> {
        match (self.channels()?, self.ty) {
            (
                "rgb" | "rgbx",
                IMAGE_CHANNEL_TYPE_UNORM_SHORT_565 | IMAGE_CHANNEL_TYPE_UNORM_SHORT_555,
            ) => Some(2),
            ("rgb" | "rgbx", IMAGE_CHANNEL_TYPE_INT_101010) => Some(4),
            (channels, _) => Some(channels.len() * self.channel_size()?),
        }
    }

    /// Whether it is among the twelve that `urMemImageCreate` requires of every adapter.
    pub fn is_primary(self) -> bool {
        self.order == IMAGE_CHANNEL_ORDER_RGBA && self.channel_size().is_some()
    }

    pub fn fields(self) -> Struct {
        fields!(channelOrder = self.order, channelType = self.ty)
    }
}

/// A type of image, at a small and odd size.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub ty: u32,
    pub sides: Sides,
    /// Those of a mipmap, and otherwise 0.
    pub levels: u32,
}

impl Shape {
    pub const ROW: Self = Self::new(MEM_TYPE_IMAGE1D, [13, 1, 1]);
    pub const PLANE: Self = Self::new(MEM_TYPE_IMAGE2D, [13, 5, 1]);
    pub const VOLUME: Self = Self::new(MEM_TYPE_IMAGE3D, [7, 5, 6]);
    pub const ROWS: Self = Self::new(MEM_TYPE_IMAGE1D_ARRAY, [13, 1, 5]);
    pub const PLANES: Self = Self::new(MEM_TYPE_IMAGE2D_ARRAY, [7, 5, 6]);
    pub const CUBE: Self = Self::new(MEM_TYPE_IMAGE_CUBEMAP_EXP, [7, 7, 6]);

    pub const fn new(ty: u32, sides: Sides) -> Self {
        Self { ty, sides, levels: 0 }
    }

    /// The mipmap of three levels whose first it is.
    pub const fn mipmap(self) -> Self {
        Self { levels: 3, ..self }
    }

    /// That of one level of the mipmap.
    pub fn level(self, level: u32) -> Self {
        Self::new(self.ty, self.sides.map(|side| (side >> level).max(1)))
    }

    pub fn has_layers(self) -> bool {
        [Self::ROWS, Self::PLANES, Self::CUBE].iter().any(|layered| layered.ty == self.ty)
    }

    pub fn desc(self) -> Struct {
        let [width, height, last] = self.sides;
        let (depth, layers) = if self.has_layers() { (1, last) } else { (last, 0) };
        fields!(
            r#type = self.ty,
            width,
            height,
            depth,
            arraySize = layers,
            numMipLevel = self.levels
        )
    }
}

/// Does `attempt` as a case with objects of its own, and names the image in what it finds.
pub fn with_image(trial: &Trial, kind: Kind, attempt: impl FnOnce(&Trial) -> Result) -> Result {
    log::record(|| Step::Case);
    naming(trial, kind, trial.scoped(attempt))
}

/// `result`, with the type and the format of the image that it is about.
pub fn naming(trial: &Trial, (shape, format): Kind, result: Result) -> Result {
    result.or_else(|stop| {
        let name = |ty, value| trial.session.table.constant(ty, value).unwrap_or_default();
        let named = Err(stop).trying(format!(
            "{}{} of {} {}",
            name("ur_mem_type_t", shape.ty),
            if shape.levels > 0 { " mipmap" } else { "" },
            name("ur_image_channel_order_t", format.order),
            name("ur_image_channel_type_t", format.ty),
        ));
        let is_padded = format.channels().is_some_and(|channels| channels.contains('x'));
        // UR does not say whether an unused channel takes room, or keeps what is written to it.
        named.changing(|it| {
            if is_padded && it.got == Got::WRONG_DATA {
                it.rest_on(crate::model::Basis::Plausibility);
            }
        })
    })
}

/// An odd part of an image with these `sides`: two origins at which it fits, and its size.
pub fn part(sides: Sides) -> ([Sides; 2], Sides) {
    let own = |steps: Sides| [0, 1, 2].map(|axis| if sides[axis] > 1 { steps[axis] } else { 0 });
    let margins = own([4, 2, 3]);
    ([own([3, 1, 2]), own([1, 2, 3])], [0, 1, 2].map(|axis| sides[axis] - margins[axis]))
}

/// What an image, or the memory at the other end of a copy, has to hold.
#[derive(Clone)]
pub struct Pixels {
    pub sides: Sides,
    /// The bytes in a pixel, from one row to the next, and from one slice to the next.
    pub pitches: [usize; 3],
    pub bytes: Vec<u8>,
}

impl Pixels {
    /// Pixels that differ from those of another `seed`. In each channel type they are plain values,
    /// which a conversion leaves alone: no NaN, denormal, unused bit or least signed number.
    pub fn new(seed: u32, sides: Sides, pitches: [usize; 3]) -> Self {
        let byte = |at: usize| {
            let mixed = (at as u32 + (seed << 16)).wrapping_mul(0x9e37_79b1);
            8 + ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 16) % 56
        };
        let bytes = (0..pitches[2] * sides[2]).map(|at| byte(at) as u8).collect();
        Self { sides, pitches, bytes }
    }

    /// The same, with room for so many more pixels in a row, and so many more rows in a slice.
    pub fn padded(seed: u32, sides: Sides, format: PixelFormat, more: [usize; 2]) -> Self {
        let pixel = format.size().expect("only such formats are filled");
        let row = pixel * (sides[0] + more[0]);
        Self::new(seed, sides, [pixel, row, row * (sides[1] + more[1])])
    }

    /// The same, with no gaps.
    pub fn tight(seed: u32, sides: Sides, format: PixelFormat) -> Self {
        Self::padded(seed, sides, format, [0; 2])
    }

    /// Takes the `region` of `source` at `from`, and puts it at `to`.
    pub fn copy(&mut self, to: Sides, source: &Self, from: Sides, region: Sides) {
        let length = region[0] * self.pitches[0];
        for (z, y) in (0..region[2]).flat_map(|z| (0..region[1]).map(move |y| (z, y))) {
            let start = |[pixel, row, slice]: [usize; 3], origin: Sides| {
                origin[0] * pixel + (origin[1] + y) * row + (origin[2] + z) * slice
            };
            let row = &source.bytes[start(source.pitches, from)..][..length];
            self.bytes[start(self.pitches, to)..][..length].copy_from_slice(row);
        }
    }

    pub fn data(&self) -> Data {
        Data::Bytes(self.bytes.clone())
    }
}

/// Holds each answer of the getter `ask` to how its image was made. A wrong one is named after its
/// query, so that it hides no other.
///
/// # Safety
///
/// The call has its live image, and lacks its query and its outputs.
pub unsafe fn expect_description(trial: &Trial, ask: Call, (shape, format): Kind) -> Result {
    let exactly = |number: u64| number..=number;
    // UR does not say how a dimension that an image lacks is counted, nor how rows are laid out.
    let side = |has: bool, axis: usize| if has { exactly(shape.sides[axis] as u64) } else { 0..=1 };
    let facts = [
        (IMAGE_INFO_FORMAT, exactly(u64::from(format.ty) << 32 | u64::from(format.order))),
        (IMAGE_INFO_WIDTH, side(true, 0)),
        (IMAGE_INFO_HEIGHT, side(shape.sides[1] > 1, 1)),
        (IMAGE_INFO_DEPTH, side(shape.ty == MEM_TYPE_IMAGE3D, 2)),
        (IMAGE_INFO_ARRAY_SIZE, side(shape.has_layers(), 2)),
        (IMAGE_INFO_ELEMENT_SIZE, exactly(format.size().unwrap_or(0) as u64)),
        (IMAGE_INFO_ROW_PITCH, 0..=u32::MAX.into()),
        (IMAGE_INFO_SLICE_PITCH, 0..=u32::MAX.into()),
        (IMAGE_INFO_NUM_MIP_LEVELS, 0..=1),
        (IMAGE_INFO_NUM_SAMPLES, 0..=1),
    ];
    let answer = trial.host(size_of::<u64>());
    trial.each(facts, |(name, range)| {
        let Some(query) = trial.session.table.find(&name) else { return Ok(()) };
        let size = query.ty.size().unwrap_or(0).min(size_of::<u64>());
        let ask = ask.clone().with(fields!(propName = query.number));
        trial.store(answer, &Data::filled(UNTOUCHED, size));
        // SAFETY: the caller's promise, and the answer has room.
        let compared = match unsafe { read_answer(trial, ask, answer, size) } {
            Err(stop) if stop.returned(&[ResultCode::UNSUPPORTED_ENUMERATION]) => return Ok(()),
            read => read
                .and_then(|()| trial.expect_number(&trial.latest_function(), answer, size, range)),
        };
        let compared = compared.changing(|it| {
            if let Got::Number(number) = it.got {
                it.tried = Some(format!("{} is {number}", it.tried.as_deref().unwrap_or("it")));
                it.got = Got::WrongOperation(name.trim_start_matches("IMAGE_INFO_").into());
            }
        });
        let compared = compared.trying(name);
        let compared = naming(trial, (shape, format), compared);
        // OpenCL's element is a whole pixel. UR does not say what it is.
        let is_refused = compared.as_ref().is_err_and(|stop| stop.refusal().is_some());
        if name == IMAGE_INFO_ELEMENT_SIZE && !is_refused { compared.doubtful() } else { compared }
    })
}

/// Has `ask` write its `size` bytes to `answer`.
///
/// # Safety
///
/// The call lacks only its outputs.
unsafe fn read_answer(trial: &Trial, ask: Call, answer: Handle, size: usize) -> Result {
    let read = ask.clone().with(fields!(pPropValue = answer));
    let sized = read.clone().with(fields!(propSize = size));
    // SAFETY: the caller's promise.
    let make = |call| unsafe { trial.call(call) };
    if trial.session.library.takes(&sized) {
        return Ok(make(sized).map(drop)?);
    }
    // The getter of bindless images takes no size, so the one that it gives is all a caller knows.
    let (asked, size) = (make(ask.with(fields!(pPropSizeRet = OUT)))?, size as u64);
    trial.expect_output(&asked.function, asked.number(0), size..=size).trying("its size")?;
    Ok(make(read).map(drop)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_moves_its_region_alone() {
        let source = Pixels { sides: [2, 2, 1], pitches: [2, 6, 12], bytes: (1..=12).collect() };
        let mut target = Pixels { sides: [2, 2, 1], pitches: [2, 4, 8], bytes: vec![0; 8] };
        target.copy([0; 3], &source, [1, 0, 0], [1, 2, 1]);
        assert_eq!(target.bytes, [3, 4, 0, 0, 9, 10, 0, 0]);
    }

    #[test]
    fn each_part_fits_its_shape() {
        for Shape { sides, .. } in
            [Shape::ROW, Shape::PLANE, Shape::VOLUME, Shape::ROWS, Shape::CUBE]
        {
            let (origins, region) = part(sides);
            let fits =
                |origin: &Sides| (0..3).all(|axis| origin[axis] + region[axis] <= sides[axis]);
            assert!(origins.iter().all(fits) && !region.contains(&0), "{sides:?}");
        }
    }
}
