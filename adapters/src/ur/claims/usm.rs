//! Claims about unified shared memory.

use super::{Claim, Stop, Trial, claim};
use crate::ur::make::{SMALL, Usm, output};
use crate::ur::objects::fixtures::usm_kind;
use crate::{Handle, Missing, Target};
use std::ptr::{null, null_mut};

/// The width, height and pitch of a region that fits in [`SMALL`] bytes.
const REGION: (usize, usize, usize) = (64, 4, 256);
static PATTERN: u8 = 0x5a;

pub(super) const CLAIMS: &[Claim] = &[
    claim(
        "host_usm_allocates",
        "a device with USM_HOST_SUPPORT allocates host USM, which the host can use",
        &[Usm::Host.query()],
        &["context"],
        |trial| allocates(trial, Usm::Host),
    ),
    claim(
        "device_usm_allocates",
        "a device with USM_DEVICE_SUPPORT allocates device USM",
        &[Usm::Device.query()],
        &["context"],
        |trial| allocates(trial, Usm::Device),
    ),
    claim(
        "shared_usm_allocates",
        "a device with USM_SINGLE_SHARED_SUPPORT allocates shared USM, which the host can use",
        &[Usm::Shared.query()],
        &["context"],
        |trial| allocates(trial, Usm::Shared),
    ),
    claim(
        "usm_pool_allocates",
        "a device with USM_POOL_SUPPORT makes a pool, and allocates from it",
        &["USM_POOL_SUPPORT"],
        &["context"],
        |trial| {
            let context = trial.claimed()?;
            let pool = trial.pool(context)?;
            match usm_kind(trial.shop) {
                Err(Missing::Unsupported(_)) => {}
                kind => _ = trial.usm(context, kind?, pool)?,
            }
            Ok(())
        },
    ),
    claim(
        "async_usm_allocates",
        "a device with ASYNC_USM_ALLOCATIONS_SUPPORT_EXP enqueues an allocation and its release",
        &["ASYNC_USM_ALLOCATIONS_SUPPORT_EXP"],
        &["context", "command_queue"],
        |trial| {
            let context = trial.claimed()?;
            let (pool, queue) = (trial.async_pool(context)?, trial.queue(context, 0)?);
            let ur = trial.library;
            // SAFETY: the queue and the pool are live.
            let memory = output("urEnqueueUSMDeviceAllocExp", |out| unsafe {
                ur.urEnqueueUSMDeviceAllocExp(
                    queue,
                    pool,
                    SMALL,
                    null(),
                    0,
                    null(),
                    out,
                    null_mut(),
                )
            })?;
            // SAFETY: the memory is from this pool, and the queue is in order.
            trial.completed(queue, "urEnqueueUSMFreeExp", |out| unsafe {
                ur.urEnqueueUSMFreeExp(queue, pool, memory, 0, null(), out)
            })?;
            Ok(())
        },
    ),
    claim(
        "usm_fills_in_2d",
        "a context with CONTEXT_INFO_USM_FILL2D_SUPPORT takes a 2D fill",
        &[],
        &["context", "command_queue", "usm_alloc"],
        |trial| {
            let (queue, [memory, _]) = two_regions(trial, "CONTEXT_INFO_USM_FILL2D_SUPPORT")?;
            let ((width, height, pitch), pattern) = (REGION, (&raw const PATTERN).cast());
            // SAFETY: the region is inside the allocation, and the pattern is static.
            unsafe {
                trial.library.urEnqueueUSMFill2D(
                    queue,
                    memory,
                    pitch,
                    1,
                    pattern,
                    width,
                    height,
                    0,
                    null(),
                    null_mut(),
                )
            }?;
            Ok(trial.finish(queue)?)
        },
    ),
    claim(
        "usm_copies_in_2d",
        "a context with CONTEXT_INFO_USM_MEMCPY2D_SUPPORT takes a 2D copy",
        &[],
        &["context", "command_queue", "usm_alloc"],
        |trial| {
            let (queue, [to, from]) = two_regions(trial, "CONTEXT_INFO_USM_MEMCPY2D_SUPPORT")?;
            let (width, height, pitch) = REGION;
            // SAFETY: the region is inside both allocations.
            unsafe {
                trial.library.urEnqueueUSMMemcpy2D(
                    queue,
                    false,
                    to,
                    pitch,
                    from,
                    pitch,
                    width,
                    height,
                    0,
                    null(),
                    null_mut(),
                )
            }?;
            Ok(trial.finish(queue)?)
        },
    ),
    claim(
        "context_copies_usm",
        "a device with USM_CONTEXT_MEMCPY_SUPPORT_EXP copies USM with no queue",
        &["USM_CONTEXT_MEMCPY_SUPPORT_EXP"],
        &["context", "usm_alloc"],
        |trial| {
            let context = trial.claimed()?;
            let [to, from] = two_allocations(trial, context)?;
            // SAFETY: both allocations are of this size.
            Ok(unsafe { trial.library.urUSMContextMemcpyExp(context, to, from, SMALL) }?)
        },
    ),
];

fn allocates(trial: &Trial<'_>, kind: Usm) -> Result<(), Stop> {
    if !trial.has_usm(kind)? {
        return Err(Stop::unclaimed(format!("the device's {} lacks ACCESS", kind.query())));
    }
    let context = trial.shared_context()?;
    let memory = trial.usm(context, kind, Handle::NULL)?;
    let made = trial.session.number(Target([context.0, memory.0, 0]), "USM_ALLOC_INFO_TYPE")?;
    if let Some(other) = made.filter(|made| *made != kind as u64) {
        let expected = format!("{}, an allocation of the kind {kind:?}", kind as u32);
        return Err(Stop::broken("urUSMGetMemAllocInfo", expected, other));
    }
    if kind != Usm::Device {
        // SAFETY: the driver says that the host may write these bytes. If it may not, the
        // worker's crash is the finding.
        unsafe { (memory.0 as *mut u8).add(SMALL - 1).write_volatile(PATTERN) };
    }
    Ok(())
}

fn two_allocations(trial: &Trial<'_>, context: Handle) -> Result<[Handle; 2], Stop> {
    let kind = usm_kind(trial.shop)?;
    Ok([trial.usm(context, kind, Handle::NULL)?, trial.usm(context, kind, Handle::NULL)?])
}

/// A queue and two allocations, if the context's answer to `query` is true.
fn two_regions(trial: &Trial<'_>, query: &str) -> Result<(Handle, [Handle; 2]), Stop> {
    let context = trial.shared_context()?;
    if trial.session.number(context, query)?.unwrap_or(0) == 0 {
        return Err(Stop::unclaimed(format!("the context does not say that {query} is true")));
    }
    let allocations = two_allocations(trial, context)?;
    Ok((trial.queue(context, 0)?, allocations))
}
