//! Images, as UR describes them, and the one function that copies from and to a bindless one.

use super::*;

/// One end of a bindless copy: its memory, its origin in bytes, rows and slices, and for the
/// host's memory the bytes from one row to the next and from one slice to the next.
pub(super) type Side = (Location, [usize; 3], Option<[usize; 2]>);

/// The format and the description of an image of so many `dimensions`, with these `sides`.
pub(super) fn described(
    dimensions: usize,
    [width, height, depth]: [usize; 3],
    pixel: usize,
) -> (Struct, Struct) {
    // Every adapter must have these formats, and in each of them any bits are a value.
    let channel = match pixel {
        4 => IMAGE_CHANNEL_TYPE_UNSIGNED_INT8,
        8 => IMAGE_CHANNEL_TYPE_UNORM_INT16,
        _ => IMAGE_CHANNEL_TYPE_SIGNED_INT32,
    };
    let ty = [MEM_TYPE_IMAGE1D, MEM_TYPE_IMAGE2D, MEM_TYPE_IMAGE3D][dimensions - 1];
    (
        fields!(channelOrder = IMAGE_CHANNEL_ORDER_RGBA, channelType = channel),
        fields!(r#type = ty, width, height, depth),
    )
}

impl Run<'_> {
    /// The copy of `region`, in bytes, rows and slices, less its queue and its events.
    pub(super) fn bindless_copy(&self, from: Side, to: Side, region: [usize; 3]) -> Call {
        let image = if from.2.is_none() { from.0 } else { to.0 }.handle();
        let memory =
            self.memories.iter().position(|memory| memory.handle == image).expect("it is made");
        let commands::Storage::Image { dimensions, pixel, .. } =
            self.sequence.memories[memory].storage
        else {
            unreachable!("one end is an image")
        };
        let end = |(location, origin, strides): Side| {
            let (format, desc) = match (location, strides) {
                (Location::Image(_, sides, _), _) => described(dimensions, sides, pixel),
                (_, strides) => {
                    let [row, slice] = strides.expect("the host has strides");
                    let (format, desc) =
                        described(dimensions, [row / pixel, slice / row, region[2]], pixel);
                    (
                        format,
                        desc.with(fields!(
                            rowPitch = row,
                            slicePitch = if dimensions == 3 { slice } else { 0 }
                        )),
                    )
                }
            };
            BindlessEnd {
                memory: location.handle(),
                is_image: strides.is_none(),
                format,
                desc,
                origin,
            }
        };
        self.trial.bindless_copy_call(end(from), end(to), region)
    }
}
