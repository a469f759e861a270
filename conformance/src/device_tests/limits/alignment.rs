//! The alignment of buffers, sub-buffers and USM.

use super::{DeviceTest, FIRST, Stop, Trial, counting, limit};
use ur_conform_adapters::Handle;
use ur_conform_adapters::log::Data;
use ur_conform_adapters::ur::{Arg, Range, UrError, Usm};

/// The largest alignment that is tried is 2 to this power.
const MOST_BITS: u32 = 22;
/// So many allocations are held at once, since one may be aligned by chance.
const ALLOCATIONS: usize = 8;
/// UR lets a device refuse an alignment beyond its largest type, which is no smaller than this.
const LEAST_TYPE: u32 = 8;
const USM: &str = "USM is aligned as it was asked to be, or is refused";

pub(super) const TESTS: &[DeviceTest] = &[
    limit(
        "buffers_have_the_base_alignment",
        "a kernel sees each buffer at a multiple of MEM_BASE_ADDR_ALIGN",
        &["MEM_BASE_ADDR_ALIGN"],
        buffers,
    ),
    limit(
        "sub_buffer_at_base_alignment_works",
        "a sub-buffer may start at any multiple of MEM_BASE_ADDR_ALIGN, and a kernel reads it there",
        &["MEM_BASE_ADDR_ALIGN"],
        sub_buffers,
    ),
    limit(
        "misaligned_sub_buffer_is_refused",
        "a sub-buffer that starts at half of MEM_BASE_ADDR_ALIGN is refused",
        &["MEM_BASE_ADDR_ALIGN"],
        |trial| {
            let alignment = base_alignment(trial)?;
            if alignment == 1 {
                return Err(Stop::unsupported("every start is aligned"));
            }
            let parent = trial.buffer(trial.shared_context()?, 2 * alignment)?;
            let made = trial.sub_buffer(parent, alignment / 2, alignment);
            let case = format!(
                "a sub-buffer at byte {}, where the alignment is {alignment} bytes",
                alignment / 2
            );
            trial
                .expect_refusal("urMemBufferPartition", made, &[])
                .map_err(|stop| stop.doubtful().trying(case))
        },
    )
    .without_commands(),
    limit("host_usm_is_aligned", USM, &[Usm::Host.query()], |trial| usm(trial, Usm::Host))
        .without_commands(),
    limit("device_usm_is_aligned", USM, &[Usm::Device.query()], |trial| usm(trial, Usm::Device))
        .without_commands(),
    limit("shared_usm_is_aligned", USM, &[Usm::Shared.query()], |trial| usm(trial, Usm::Shared))
        .without_commands(),
];

/// In bytes. The answer is in bits, and a rule looks after one that is no power of 2.
fn base_alignment(trial: &Trial<'_>) -> Result<usize, Stop> {
    Ok((trial.require("MEM_BASE_ADDR_ALIGN")? as usize)
        .div_ceil(8)
        .next_power_of_two()
        .min(1 << MOST_BITS))
}

fn buffers(trial: &Trial<'_>) -> Result<(), Stop> {
    let (alignment, kernel) = (base_alignment(trial)?, trial.kernel_named("address_of")?);
    for size in (1..).step_by(37).take(ALLOCATIONS) {
        let args = [
            Arg::Buffer(trial.buffer_with(&Data::filled(0, size))?),
            (alignment as u32 - 1).into(),
        ];
        let why = || {
            format!(
                "the address of a buffer modulo {alignment}; OpenCL promises that alignment, and UR only names it"
            )
        };
        // SAFETY: it writes one word, and does not touch the other buffer.
        unsafe { trial.expect_kernel(kernel, Range::items(1), &args, &Data::words([0])) }.map_err(
            |stop| if let Stop::Mismatch(_) = stop { stop.doubtful().trying(why()) } else { stop },
        )?;
    }
    Ok(())
}

fn sub_buffers(trial: &Trial<'_>) -> Result<(), Stop> {
    const COUNT: usize = 16;
    // The kernel reads words, which need their own alignment.
    let words = base_alignment(trial)?.div_ceil(4);
    let (kernel, parent) =
        (trial.kernel_named("multiply_add")?, trial.buffer_with(&counting(3 * words + COUNT))?);
    [words, 3 * words].into_iter().try_for_each(|from| {
        let copied =
            trial.sub_buffer(parent, 4 * from, 4 * COUNT).map_err(Stop::from).and_then(|part| {
                let args = [Arg::Buffer(part), (COUNT as u32).into(), 1_u32.into(), 0_u32.into()];
                let expected =
                    Data::Counting { first: FIRST + from as u32, step: 1, size: 4 * COUNT };
                // SAFETY: it copies as many words as the sub-buffer has.
                unsafe { trial.expect_kernel(kernel, Range::items(COUNT), &args, &expected) }
            });
        copied.map_err(|stop| stop.trying(format!("a sub-buffer at byte {}", 4 * from)))
    })
}

fn usm(trial: &Trial<'_>, kind: Usm) -> Result<(), Stop> {
    let context = trial.with_usm(kind)?;
    let has_pools = trial.says("USM_POOL_SUPPORT")?.is_some_and(|answer| answer != 0);
    let pool = has_pools.then(|| trial.pool(context)).transpose()?;
    for (pool, from) in
        [(Handle::NULL, "")].into_iter().chain(pool.map(|pool| (pool, " from a pool")))
    {
        // From the largest down, so that chance has the least say in which is reported.
        for alignment in (0..=MOST_BITS).rev().map(|bits| 1 << bits) {
            let scope = trial.nested(trial.device());
            for size in [24, 5000].into_iter().cycle().take(ALLOCATIONS) {
                let aligned = match scope.usm_from(context, kind, size, pool, alignment) {
                    Ok(memory) => trial.expect_aligned(kind.function(), memory, alignment as usize),
                    Err(UrError::Returned(..)) if alignment > LEAST_TYPE => break,
                    Err(fault) => Err(fault.into()),
                };
                aligned.map_err(|stop| {
                    stop.trying(format!("{size} bytes{from} with an alignment of {alignment}"))
                })?;
            }
            trial.end(&scope)?;
        }
    }
    Ok(())
}
