//! The largest allocation of each kind of memory.

use super::{POLITE, reach};
use crate::device_tests::toolkit::*;

const LIMIT: QueryName = MAX_MEM_ALLOC_SIZE;
/// The most host or shared USM that is tried. A driver may pin it all, at a few GiB a second.
const MOST_PINNED: u64 = 16 << 30;
/// So many bytes are written in each place.
const PIECE: usize = 256;

pub(super) fn tests() -> Vec<DeviceTest> {
    let works = |name, kind: Option<Usm>| {
        let test = test(
            name,
            "an allocation may be as large as MAX_MEM_ALLOC_SIZE and free memory allow, and \
             keeps data at both ends",
        );
        // A simulator writes out all the memory that a command uses, and gives no data for it.
        let test = kind
            .into_iter()
            .fold(test.requires(LIMIT), Definition::requires_usm)
            .needs_kernel_results();
        let test =
            if matches!(kind, None | Some(Usm::Device)) { test.on_sub_devices() } else { test };
        test.run(move |trial| largest(trial, kind))
    };
    let past = |trial: &Trial| Ok::<_, Stop>((trial.require(LIMIT)? as usize).saturating_add(1));
    vec![
        works("largest_buffer_works", None),
        works("largest_device_usm_works", Some(Usm::Device)),
        works("largest_host_usm_works", Some(Usm::Host)),
        works("largest_shared_usm_works", Some(Usm::Shared)),
        // Where these are accepted, they take all that memory. Host and shared USM are left out,
        // since a driver may oversubscribe them until the machine stalls.
        test("too_large_a_buffer_is_refused", "a buffer past MAX_MEM_ALLOC_SIZE is refused")
            .requires(LIMIT)
            .exclusive()
            .run(move |trial| {
                let size = past(trial)?;
                trial.expect_refusal(
                    trial.new_buffer(size),
                    &[],
                    &format!("a buffer of {size} bytes, one past {LIMIT}"),
                )
            }),
        test("too_much_device_usm_is_refused", "device USM past MAX_MEM_ALLOC_SIZE is refused")
            .requires(LIMIT)
            .requires_usm(Usm::Device)
            .exclusive()
            .run(move |trial| {
                let size = past(trial)?;
                trial
                    .expect_refusal(
                        trial.new_memory(Usm::Device, size),
                        &[],
                        &format!("{size} bytes"),
                    )
                    .citing(format!(
                        "UR: urUSMDeviceAlloc fails for a size that is greater than {LIMIT}"
                    ))
            }),
    ]
}

/// The most that may be asked for, of a buffer or of USM of `kind`.
pub fn budget(trial: &Trial, kind: Option<Usm>) -> Result<u64> {
    if !trial.session.exclusive {
        return Ok(POLITE);
    }
    // Many devices cannot tell what is free, and that query's own test reports it.
    let free =
        trial.says(GLOBAL_MEM_FREE).ok().flatten().unwrap_or(trial.require(GLOBAL_MEM_SIZE)?);
    let on_host = ur_conform_adapters::free_host_memory() / 4 * 3;
    let shares = trial.is_cpu()? || trial.says(HOST_UNIFIED_MEMORY)? == Some(1);
    Ok((free / 10 * 9).min(match kind {
        Some(Usm::Host | Usm::Shared) => on_host.min(MOST_PINNED),
        _ if shares => on_host,
        _ => u64::MAX,
    }))
}

fn largest(trial: &Trial, kind: Option<Usm>) -> Result {
    // Any allocation may fail for want of memory.
    reach(
        trial,
        trial.require(LIMIT)?.min(budget(trial, kind)?),
        "bytes",
        u64::MAX,
        |trial, size| {
            let memory = match kind {
                Some(kind) => trial.new_memory(kind, size)?,
                None => trial.new_buffer(size)?.into(),
            };
            let (queue, piece) = (trial.default_queue()?, PIECE.min(size));
            // The end is also written where an offset of 32 bits would put it.
            let mut offsets = vec![0, (size - piece) as u32 as usize, size - piece];
            offsets.dedup_by(|later, earlier| *later < *earlier + piece);
            let mut pieces =
                (1..).zip(offsets).map(|(seed, offset)| (offset, Data::noise(seed, piece)));
            for (offset, data) in pieces.clone() {
                trial.write(queue, memory.plus(offset), &data)?;
            }
            pieces.try_for_each(|(offset, data)| {
                trial
                    .expect_contents(&memory.reader(), queue, memory.plus(offset), &data)
                    .trying(format!("at byte {offset}"))
            })
        },
    )
}
