//! Claims about unified shared memory.

use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::log::{Data, OUT};
use ur_conform_adapters::ur::Usm;
use ur_conform_adapters::{Handle, Missing, Target, call};
use ur_conform_expectations::objects::SMALL;

/// The width, height and pitch of a region that fits in [`SMALL`] bytes.
const REGION: (usize, usize, usize) = (64, 4, 256);
const PATTERN: u8 = 0x5a;

pub(super) const TESTS: &[DeviceTest] = &[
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
            match trial.any_usm() {
                Err(Missing::Unsupported(_)) => {}
                kind => _ = trial.usm_from(context, kind?, SMALL, pool, 0)?,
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
            let allocate = call!(urEnqueueUSMDeviceAllocExp {
                hQueue: queue,
                pPool: pool,
                size: SMALL,
                ppMem: OUT
            });
            let free = call!(urEnqueueUSMFreeExp { pPool: pool });
            // SAFETY: the queue and the pool are live, and the queue is in order.
            unsafe { trial.complete(queue, free.with("pMem", trial.output(allocate)?)) }?;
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
            let (width, height, pitch) = REGION;
            let fill = call!(urEnqueueUSMFill2D {
                hQueue: queue,
                pMem: memory,
                pitch,
                patternSize: 1,
                pPattern: &[PATTERN][..],
                width,
                height
            });
            // SAFETY: the region is inside the allocation.
            unsafe { trial.call(fill) }?;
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
            let copy = call!(urEnqueueUSMMemcpy2D {
                hQueue: queue,
                pDst: to,
                dstPitch: pitch,
                pSrc: from,
                srcPitch: pitch,
                width,
                height
            });
            // SAFETY: the region is inside both allocations.
            unsafe { trial.call(copy) }?;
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
            let copy = call!(urUSMContextMemcpyExp {
                hContext: context,
                pDst: to,
                pSrc: from,
                size: SMALL
            });
            // SAFETY: both allocations are of this size.
            unsafe { trial.call(copy) }?;
            Ok(())
        },
    ),
];

fn allocates(trial: &Trial<'_>, kind: Usm) -> Result<(), Stop> {
    if !trial.has_usm(kind)? {
        return Err(Stop::unsupported(format!("the device's {} lacks ACCESS", kind.query())));
    }
    let context = trial.shared_context()?;
    let memory = trial.usm(context, kind, SMALL)?;
    let made = trial.session.number(Target([context.0, memory.0, 0]), "USM_ALLOC_INFO_TYPE")?;
    if let Some(made) = made {
        let tried = |stop: Stop| stop.trying(format!("the allocation was of the kind {kind:?}"));
        trial
            .expect_output("urUSMGetMemAllocInfo", made, kind as u64..=kind as u64)
            .map_err(tried)?;
    }
    if kind != Usm::Device {
        trial.store(Handle(memory.0 + SMALL - 1), &Data::filled(PATTERN, 1));
    }
    Ok(())
}

fn two_allocations(trial: &Trial<'_>, context: Handle) -> Result<[Handle; 2], Stop> {
    let kind = trial.any_usm()?;
    Ok([trial.usm(context, kind, SMALL)?, trial.usm(context, kind, SMALL)?])
}

/// A queue and two allocations, if the context's answer to `query` is true.
fn two_regions(trial: &Trial<'_>, query: &str) -> Result<(Handle, [Handle; 2]), Stop> {
    let context = trial.shared_context()?;
    if trial.session.number(context, query)?.unwrap_or(0) == 0 {
        return Err(Stop::unsupported(format!("the context does not say that {query} is true")));
    }
    let allocations = two_allocations(trial, context)?;
    Ok((trial.queue(context, 0)?, allocations))
}
