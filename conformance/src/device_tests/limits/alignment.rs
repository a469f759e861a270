//! The alignment of buffers, sub-buffers and USM.

use super::limit;
use crate::device_tests::toolkit::*;

/// The largest alignment that is tried is 2 to this power.
const MOST_BITS: u32 = 22;
/// So many allocations are held at once, since one may be aligned by chance.
const ALLOCATIONS: usize = 8;
/// UR lets a device refuse an alignment beyond its largest type, which is no smaller than this.
const LEAST_TYPE: u32 = 8;

pub(super) fn tests() -> Vec<DeviceTest> {
    let aligned = |name, kind| {
        test(name, "USM is aligned as it was asked to be, or is refused")
            .requires_usm(kind)
            .run(move |trial| usm(trial, kind))
    };
    vec![
        limit(
            "buffers_have_the_base_alignment",
            "a kernel sees each buffer at a multiple of MEM_BASE_ADDR_ALIGN",
        )
        .requires(MEM_BASE_ADDR_ALIGN)
        .run(buffers),
        limit(
            "sub_buffer_at_base_alignment_works",
            "a sub-buffer may start at any multiple of MEM_BASE_ADDR_ALIGN, and a kernel reads \
             it there",
        )
        .requires(MEM_BASE_ADDR_ALIGN)
        .run(sub_buffers),
        test(
            "misaligned_sub_buffer_is_refused",
            "a sub-buffer that starts at half of MEM_BASE_ADDR_ALIGN is refused",
        )
        .requires(MEM_BASE_ADDR_ALIGN)
        .run(misaligned),
        aligned("host_usm_is_aligned", Usm::Host),
        aligned("device_usm_is_aligned", Usm::Device),
        aligned("shared_usm_is_aligned", Usm::Shared),
    ]
}

/// In bytes. The answer is in bits, and a rule looks after one that is no power of 2.
fn base_alignment(trial: &Trial) -> Result<usize> {
    let bytes = (trial.require(MEM_BASE_ADDR_ALIGN)? as usize).div_ceil(8);
    Ok(bytes.next_power_of_two().min(1 << MOST_BITS))
}

/// The same, unless it is 1, which every address has.
fn wider_alignment(trial: &Trial) -> Result<usize> {
    match base_alignment(trial)? {
        1 => unsupported("MEM_BASE_ADDR_ALIGN is one byte, so every address is aligned"),
        alignment => Ok(alignment),
    }
}

fn buffers(trial: &Trial) -> Result {
    let (alignment, kernel) = (wider_alignment(trial)?, trial.kernel_named("address_of")?);
    let why = format!(
        "the address of a buffer modulo {alignment}; OpenCL promises that alignment, and UR only \
         names it"
    );
    (1..).step_by(37).take(ALLOCATIONS).try_for_each(|size| {
        let args = [
            Arg::Buffer(trial.buffer_with(&Data::filled(0, size))?),
            (alignment as u32 - 1).into(),
        ];
        // SAFETY: it writes one word, and does not touch the other buffer.
        match unsafe { trial.expect_kernel(kernel, Range::items(1), &args, &Data::words([0])) } {
            Err(stop) if stop.refusal().is_some() => Err(stop),
            compared => compared.doubtful().trying(&why),
        }
    })
}

fn sub_buffers(trial: &Trial) -> Result {
    const COUNT: usize = 16;
    // The kernel reads words, which need their own alignment.
    let (words, kernel) = (base_alignment(trial)?.div_ceil(4), trial.kernel_named("multiply_add")?);
    let parent = trial.buffer_with(&counting(3 * words + COUNT))?;
    let is_read = |from: usize| {
        let part = Arg::Buffer(trial.sub_buffer(parent, 4 * from, 4 * COUNT)?);
        let args = [part, (COUNT as u32).into(), 1_u32.into(), 0_u32.into()];
        let expected = Data::Counting { first: FIRST + from as u32, step: 1, size: 4 * COUNT };
        // SAFETY: it copies as many words as the sub-buffer has.
        unsafe { trial.expect_kernel(kernel, Range::items(COUNT), &args, &expected) }
    };
    trial.each([words, 3 * words], |from| {
        is_read(from).trying(format!("a sub-buffer at byte {}", 4 * from))
    })
}

fn misaligned(trial: &Trial) -> Result {
    let alignment = wider_alignment(trial)?;
    let (parent, origin) = (trial.new_buffer(2 * alignment)?, alignment / 2);
    let case = format!("a sub-buffer at byte {origin}, where the alignment is {alignment} bytes");
    trial.expect_refusal(trial.sub_buffer(parent, origin, alignment), &[], &case)
}

fn usm(trial: &Trial, kind: Usm) -> Result {
    let (context, mut pools) = (trial.shared_context()?, vec![(Handle::NULL, "")]);
    if trial.flags(USM_POOL_SUPPORT)? != 0 {
        pools.push((trial.pool(context)?, " from a pool"));
    }
    let is_aligned = |trial: &Trial, (pool, from), alignment| {
        for size in [24, 5000].into_iter().cycle().take(ALLOCATIONS) {
            let tried = format!("{size} bytes{from} with an alignment of {alignment}");
            match trial.usm_from(context, kind, size, pool, alignment) {
                Err(failure) if failure.is_refusal() && alignment > LEAST_TYPE => break,
                memory => trial
                    .expect_aligned(memory.trying(&tried)?, alignment as usize)
                    .trying(tried)?,
            }
        }
        Ok(())
    };
    // From the largest down, so that chance has the least say in which is reported.
    trial.each(pools, |pool| {
        (0..=MOST_BITS)
            .rev()
            .try_for_each(|bits| trial.scoped(|trial| is_aligned(trial, pool, 1 << bits)))
    })
}
