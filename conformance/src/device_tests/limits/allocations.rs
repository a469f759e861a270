//! The largest allocation of each kind of memory.

use super::{DeviceTest, POLITE, Stop, Trial, limit};
use crate::model::Basis;
use ur_conform_adapters::log::Data;
use ur_conform_adapters::ur::{ObjectScope, Usm};
use ur_conform_adapters::{Handle, call};
use ur_conform_expectations::constants::DEVICE_TYPE_CPU;

const LIMIT: &str = "MAX_MEM_ALLOC_SIZE";
const STATEMENT: &str = "an allocation may be as large as MAX_MEM_ALLOC_SIZE and free memory allow, and keeps data at both ends";
/// The most host or shared USM that is tried. A driver may pin it all, at a few GiB a second.
const MOST_PINNED: u64 = 16 << 30;
/// So many bytes are written in each place.
const PIECE: usize = 256;

pub(super) const TESTS: &[DeviceTest] = &[
    limit("largest_buffer_works", STATEMENT, &[LIMIT], |trial| largest(trial, None))
        .costly()
        .also_on_sub_devices(),
    limit("largest_device_usm_works", STATEMENT, &[LIMIT, Usm::Device.query()], |trial| {
        largest(trial, Some(Usm::Device))
    })
    .costly()
    .also_on_sub_devices(),
    limit("largest_host_usm_works", STATEMENT, &[LIMIT, Usm::Host.query()], |trial| {
        largest(trial, Some(Usm::Host))
    })
    .costly(),
    limit("largest_shared_usm_works", STATEMENT, &[LIMIT, Usm::Shared.query()], |trial| {
        largest(trial, Some(Usm::Shared))
    })
    .costly(),
    // Where these are accepted, they take all that memory. Host and shared USM are left out, since
    // a driver may oversubscribe them until the machine stalls.
    limit(
        "too_large_a_buffer_is_refused",
        "a buffer past MAX_MEM_ALLOC_SIZE is refused",
        &[LIMIT],
        |trial| {
            let size = past_the_limit(trial)?;
            let refused = trial.expect_refusal(
                "urMemBufferCreate",
                trial.buffer(trial.shared_context()?, size),
                &[],
            );
            refused.map_err(|stop| {
                stop.doubtful().trying(format!("a buffer of {size} bytes, one past {LIMIT}"))
            })
        },
    )
    .without_commands(),
    limit(
        "too_much_device_usm_is_refused",
        "device USM past MAX_MEM_ALLOC_SIZE is refused",
        &[LIMIT, Usm::Device.query()],
        |trial| {
            let (size, context) = (past_the_limit(trial)?, trial.with_usm(Usm::Device)?);
            let clause = Basis::Clause(format!(
                "UR: urUSMDeviceAlloc fails for a size that is greater than {LIMIT}"
            ));
            let refused = trial.expect_refusal(
                "urUSMDeviceAlloc",
                trial.usm(context, Usm::Device, size),
                &[],
            );
            refused.map_err(|stop| stop.resting_on(clause).trying(format!("{size} bytes")))
        },
    )
    .without_commands(),
];

impl Trial<'_> {
    /// Releases what `scope` holds, so that the next attempt has that memory.
    pub(super) fn end(&self, scope: &ObjectScope<'_>) -> Result<(), Stop> {
        match scope.release().into_iter().next() {
            Some(error) => Err(Stop::mismatch(&error.call, "SUCCESS", error.got)
                .resting_on(Basis::Clause("UR: an object that is live can be released".into()))),
            None => Ok(()),
        }
    }

    /// Writes `data` at `offset` in a buffer of the shared context.
    pub(super) fn write_at(&self, buffer: Handle, offset: usize, data: &Data) -> Result<(), Stop> {
        let write = call!(urEnqueueMemBufferWrite {
            hBuffer: buffer,
            offset,
            size: data.size(),
            pSrc: self.host_with(data)
        });
        // SAFETY: the source is of this size, and UR refuses a range that the buffer lacks.
        unsafe { self.complete(self.shared_queue()?, write) }?;
        Ok(())
    }
}

fn past_the_limit(trial: &Trial<'_>) -> Result<usize, Stop> {
    trial.require_exclusive()?;
    Ok((trial.require(LIMIT)? as usize).saturating_add(1))
}

/// The most that may be asked for, of a buffer or of USM of `kind`.
fn budget(trial: &Trial<'_>, kind: Option<Usm>) -> Result<u64, Stop> {
    if !trial.session.exclusive {
        return Ok(POLITE);
    }
    // Many devices cannot tell what is free, and that query's own test reports it.
    let free =
        trial.says("GLOBAL_MEM_FREE").ok().flatten().unwrap_or(trial.require("GLOBAL_MEM_SIZE")?);
    let on_host = ur_conform_adapters::free_host_memory() / 4 * 3;
    let shares = trial.says("TYPE")? == Some(DEVICE_TYPE_CPU.into())
        || trial.says("HOST_UNIFIED_MEMORY")? == Some(1);
    Ok((free / 10 * 9).min(match kind {
        Some(Usm::Host | Usm::Shared) => on_host.min(MOST_PINNED),
        _ if shares => on_host,
        _ => u64::MAX,
    }))
}

fn largest(trial: &Trial<'_>, kind: Option<Usm>) -> Result<(), Stop> {
    let context = kind.map_or_else(|| trial.shared_context(), |kind| trial.with_usm(kind))?;
    let most = trial.require(LIMIT)?.min(budget(trial, kind)?);
    // Any allocation may fail for want of memory.
    trial.reach(most, "bytes", u64::MAX, |size| {
        let scope = trial.nested(trial.device());
        let memory = kind
            .map_or_else(|| scope.buffer(context, size), |kind| scope.usm(context, kind, size))?;
        let piece = PIECE.min(size);
        // The end is also written where an offset of 32 bits would put it.
        let mut offsets = vec![0, (size - piece) as u32 as usize, size - piece];
        offsets.dedup_by(|later, earlier| *later < *earlier + piece);
        let copy = |to: Handle, from: Handle| {
            // SAFETY: each is host memory of this size, or lies within the allocation.
            unsafe {
                trial.complete(
                    trial.shared_queue()?,
                    call!(urEnqueueUSMMemcpy { pDst: to, pSrc: from, size: piece }),
                )
            }?;
            Ok::<_, Stop>(to)
        };
        for (seed, offset) in (1..).zip(&offsets) {
            let data = Data::noise(seed, piece);
            match kind {
                Some(_) => copy(Handle(memory.0 + offset), trial.host_with(&data)).map(drop)?,
                None => trial.write_at(memory, *offset, &data)?,
            }
        }
        for (seed, offset) in (1..).zip(&offsets) {
            let (function, seen) = match kind {
                Some(_) => {
                    ("urEnqueueUSMMemcpy", copy(trial.host(piece), Handle(memory.0 + offset))?)
                }
                None => ("urEnqueueMemBufferRead", trial.read_back(memory, *offset, piece)?),
            };
            trial
                .expect_memory(function, seen, &Data::noise(seed, piece))
                .map_err(|stop| stop.trying(format!("at byte {offset}")))?;
        }
        trial.end(&scope)
    })
}
