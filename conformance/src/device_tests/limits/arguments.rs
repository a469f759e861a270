//! The size and number of a kernel's arguments, and constant memory.

use super::{POLITE, largest_variant, limit, reach, refused_or_right, variants};
use crate::device_tests::toolkit::*;

/// What a pointer, an image or a sampler takes of MAX_PARAMETER_SIZE, at most.
const POINTER: u64 = 8;

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        limit(
            "largest_arguments_arrive",
            "a kernel gets every byte of arguments that come up to MAX_PARAMETER_SIZE",
        )
        .requires(MAX_PARAMETER_SIZE)
        .run(largest),
        limit(
            "most_arguments_arrive",
            "a kernel gets each of as many 8-byte arguments as MAX_PARAMETER_SIZE has room for",
        )
        .requires(MAX_PARAMETER_SIZE)
        .run(most),
        limit(
            "too_large_arguments_are_refused",
            "arguments past MAX_PARAMETER_SIZE are refused, or else arrive",
        )
        .requires(MAX_PARAMETER_SIZE)
        .run(too_large),
        test(
            "largest_constant_buffer_is_read",
            "a kernel reads both ends of a constant buffer of MAX_CONSTANT_BUFFER_SIZE",
        )
        .requires(MAX_CONSTANT_BUFFER_SIZE)
        .requires(MAX_MEM_ALLOC_SIZE)
        .needs_kernel_results()
        .run(constant_buffer),
        limit(
            "most_constant_arguments_arrive",
            "a kernel reads from as many constant buffers as MAX_CONSTANT_ARGS allows",
        )
        .requires(MAX_CONSTANT_ARGS)
        .requires(MAX_PARAMETER_SIZE)
        .run(|trial| {
            let buffer = |word| trial.buffer_with(&Data::words([word])).map(Arg::Buffer);
            reads_each(trial, "constant_arguments", MAX_CONSTANT_ARGS, "constant buffers", buffer)
        }),
    ]
}

/// The kernel `STEM_NUMBER` that comes nearest to the limit `query`, with room for `others`
/// pointers too, and that number.
pub(super) fn most_pointers(
    trial: &Trial,
    stem: &str,
    query: QueryName,
    others: u64,
) -> Result<(Handle, usize)> {
    let room = (trial.require(MAX_PARAMETER_SIZE)? / POINTER).saturating_sub(others);
    largest_variant(trial, stem, trial.require(query)?.min(room))
}

/// Has such a kernel copy out the word that each of its arguments is `made` with.
pub(super) fn reads_each(
    trial: &Trial,
    stem: &str,
    query: QueryName,
    what: &str,
    made: impl Fn(u32) -> Result<Arg>,
) -> Result {
    let (kernel, count) = most_pointers(trial, stem, query, 1)?;
    let args: Vec<Arg> = (FIRST..).take(count).map(made).collect::<Result<_>>()?;
    // SAFETY: it copies out one word of each.
    unsafe { trial.expect_kernel(kernel, Range::items(1), &args, &counting(count)) }
        .trying(format!("{count} {what}"))
}

/// The value for the kernel `argument_bytes_SIZE`, and what it copies out: the part that lies within
/// the first `read` bytes of its arguments.
fn words(size: usize, read: usize) -> (Arg, Data) {
    let part = |all: usize| all.saturating_sub(POINTER as usize).max(4) / 4 * 4;
    let data =
        |all| Data::Counting { first: part(read) as u32 / 4, step: 0x0101_0101, size: part(all) };
    (Arg::Value(data(size).bytes()), data(read))
}

fn largest(trial: &Trial) -> Result {
    let (kernel, size) =
        largest_variant(trial, "argument_bytes", trial.require(MAX_PARAMETER_SIZE)?)?;
    let (value, expected) = words(size, size);
    // SAFETY: it copies out as many words as the first one says.
    unsafe { trial.expect_kernel(kernel, Range::items(1), &[value], &expected) }
        .trying(format!("arguments of {size} bytes"))
}

fn most(trial: &Trial) -> Result {
    let (kernel, count) =
        largest_variant(trial, "arguments", trial.require(MAX_PARAMETER_SIZE)? / 8)?;
    let expected = counting(2 * (count - 1));
    let args = Vec::from_iter(expected.bytes().chunks(8).map(|value| Arg::Value(value.into())));
    // SAFETY: it copies out each argument but the first.
    unsafe { trial.expect_kernel(kernel, Range::items(1), &args, &expected) }
        .trying(format!("{count} arguments"))
}

fn too_large(trial: &Trial) -> Result {
    let most = trial.require(MAX_PARAMETER_SIZE)?;
    let Some(size) = variants(trial, "argument_bytes")?.into_iter().find(|size| *size > most)
    else {
        return untried(format!("the suite has no kernel with arguments of over {most} bytes"));
    };
    let kernel = match trial.kernel_named(&format!("argument_bytes_{size}")) {
        // The compiler may be the one to refuse.
        Err(stop) if stop.refusal().is_some() => return Ok(()),
        kernel => kernel?,
    };
    let (value, expected) = words(size as usize, most as usize);
    let past = format!("arguments of {size} bytes, where MAX_PARAMETER_SIZE is {most}");
    // SAFETY: it reads only as far as the limit, and copies that out.
    unsafe { refused_or_right(trial, Some(past), (kernel, Range::items(1)), &[value], &expected) }
}

fn constant_buffer(trial: &Trial) -> Result {
    let most = trial.require(MAX_CONSTANT_BUFFER_SIZE)?.min(trial.require(MAX_MEM_ALLOC_SIZE)?);
    let kernel = trial.kernel_named("copy_constant")?;
    // Memory may run out, and a kernel's own constants may share this space.
    reach(trial, most.min(POLITE), "bytes", u64::MAX, |trial, size| {
        let (buffer, count) = (trial.new_buffer(size)?, (size / 8).min(256));
        let ends = [(0, Data::noise(1, 4 * count)), (size / 4 - count, Data::noise(2, 4 * count))];
        for (from, data) in ends.iter().filter(|_| count > 0) {
            trial.write(trial.default_queue()?, Location::Buffer(buffer, 4 * from), data)?;
        }
        ends.iter().filter(|_| count > 0).try_for_each(|(from, data)| {
            let args = [Arg::Buffer(buffer), (*from as u32).into(), (count as u32).into()];
            // SAFETY: it copies out `count` words, which lie within the buffer.
            unsafe { trial.expect_kernel(kernel, Range::items(count), &args, data) }
        })
    })
}
