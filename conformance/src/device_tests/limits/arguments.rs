//! The size and number of a kernel's arguments, and constant memory.

use super::{DeviceTest, FIRST, POLITE, Stop, Trial, counting, limit};
use ur_conform_adapters::Missing;
use ur_conform_adapters::log::Data;
use ur_conform_adapters::ur::{Arg, Range};

/// What a pointer, an image or a sampler takes of MAX_PARAMETER_SIZE, at most.
pub(super) const POINTER: u64 = 8;

pub(super) const TESTS: &[DeviceTest] = &[
    limit(
        "largest_arguments_arrive",
        "a kernel gets every byte of arguments that come up to MAX_PARAMETER_SIZE",
        &["MAX_PARAMETER_SIZE"],
        |trial| {
            let (kernel, size) =
                trial.largest_variant("argument_bytes", trial.require("MAX_PARAMETER_SIZE")?)?;
            let (value, expected) = words(size, size);
            // SAFETY: it copies out as many words as the first one says.
            unsafe { trial.expect_kernel(kernel, Range::items(1), &[value], &expected) }
                .map_err(|stop| stop.trying(format!("arguments of {size} bytes")))
        },
    ),
    limit(
        "most_arguments_arrive",
        "a kernel gets each of as many 8-byte arguments as MAX_PARAMETER_SIZE has room for",
        &["MAX_PARAMETER_SIZE"],
        |trial| {
            let (kernel, count) =
                trial.largest_variant("arguments", trial.require("MAX_PARAMETER_SIZE")? / 8)?;
            let expected = counting(2 * (count - 1));
            let args =
                Vec::from_iter(expected.bytes().chunks(8).map(|value| Arg::Value(value.into())));
            // SAFETY: it copies out each argument but the first.
            unsafe { trial.expect_kernel(kernel, Range::items(1), &args, &expected) }
                .map_err(|stop| stop.trying(format!("{count} arguments")))
        },
    ),
    limit(
        "too_large_arguments_are_refused",
        "arguments past MAX_PARAMETER_SIZE are refused, or else arrive",
        &["MAX_PARAMETER_SIZE"],
        too_large,
    ),
    limit(
        "largest_constant_buffer_is_read",
        "a kernel reads both ends of a constant buffer of MAX_CONSTANT_BUFFER_SIZE",
        &["MAX_CONSTANT_BUFFER_SIZE", "MAX_MEM_ALLOC_SIZE"],
        constant_buffer,
    )
    .costly(),
    limit(
        "most_constant_arguments_arrive",
        "a kernel reads from as many constant buffers as MAX_CONSTANT_ARGS allows",
        &["MAX_CONSTANT_ARGS", "MAX_PARAMETER_SIZE"],
        |trial| {
            let most = trial.require("MAX_CONSTANT_ARGS")?.min(trial.room_for_pointers(1)?);
            let (kernel, count) = trial.largest_variant("constant_arguments", most)?;
            let buffer = |word| trial.buffer_with(&Data::words([word])).map(Arg::Buffer);
            let args: Vec<Arg> = (FIRST..).take(count).map(buffer).collect::<Result<_, _>>()?;
            // SAFETY: it copies out one word of each.
            unsafe { trial.expect_kernel(kernel, Range::items(1), &args, &counting(count)) }
                .map_err(|stop| stop.trying(format!("{count} constant buffers")))
        },
    ),
];

impl Trial<'_> {
    /// How many pointers a kernel can take beside `others`.
    pub(super) fn room_for_pointers(&self, others: u64) -> Result<u64, Stop> {
        Ok((self.require("MAX_PARAMETER_SIZE")? / POINTER).saturating_sub(others))
    }
}

/// The value for the kernel `argument_bytes_SIZE`, and what it copies out: the part that lies within
/// the first `read` bytes of its arguments.
fn words(size: usize, read: usize) -> (Arg, Data) {
    let part = |all: usize| all.saturating_sub(POINTER as usize).max(4) / 4 * 4;
    let data =
        |all| Data::Counting { first: part(read) as u32 / 4, step: 0x0101_0101, size: part(all) };
    (Arg::Value(data(size).bytes()), data(read))
}

fn too_large(trial: &Trial<'_>) -> Result<(), Stop> {
    let most = trial.require("MAX_PARAMETER_SIZE")?;
    let none = || {
        Stop::unsupported(format!("the device has no kernel with arguments of over {most} bytes"))
    };
    let size =
        trial.variants("argument_bytes")?.into_iter().find(|size| *size > most).ok_or_else(none)?;
    let kernel = match trial.kernel_named(&format!("argument_bytes_{size}")) {
        // The compiler may be the one to refuse.
        Err(Stop::Missing(Missing::Failed(_), _)) => return Ok(()),
        kernel => kernel?,
    };
    let (value, expected) = words(size as usize, most as usize);
    let case = format!("arguments of {size} bytes, where MAX_PARAMETER_SIZE is {most}");
    // SAFETY: it reads only as far as the limit, and copies that out.
    unsafe { trial.expect_launch_refused(case, kernel, Range::items(1), &[value], &expected) }
}

fn constant_buffer(trial: &Trial<'_>) -> Result<(), Stop> {
    let most = trial.require("MAX_CONSTANT_BUFFER_SIZE")?.min(trial.require("MAX_MEM_ALLOC_SIZE")?);
    let (kernel, context) = (trial.kernel_named("copy_constant")?, trial.shared_context()?);
    // Memory may run out, and a kernel's own constants may share this space.
    trial.reach(most.min(POLITE), "bytes", u64::MAX, |size| {
        let scope = trial.nested(trial.device());
        let (buffer, count) = (scope.buffer(context, size)?, (size / 8).min(256));
        let ends = [(0, Data::noise(1, 4 * count)), (size / 4 - count, Data::noise(2, 4 * count))];
        for (from, data) in ends.iter().filter(|_| count > 0) {
            trial.write_at(buffer, 4 * from, data)?;
        }
        for (from, data) in ends.iter().filter(|_| count > 0) {
            let args = [Arg::Buffer(buffer), (*from as u32).into(), (count as u32).into()];
            // SAFETY: it copies out `count` words, which lie within the buffer.
            unsafe { trial.expect_kernel(kernel, Range::items(count), &args, data) }?;
        }
        trial.end(&scope)
    })
}
