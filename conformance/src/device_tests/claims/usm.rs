//! Claims about unified shared memory.

use super::read_back::{Memory, STEPPED, each, pairs, stepped, stepping, usm_kinds};
use super::{DeviceTest, Stop, Trial, claim, kernel_claim};
use crate::device_tests::kernels::KERNEL;
use ur_conform_adapters::log::{Data, OUT};
use ur_conform_adapters::ur::{Arg, Usm};
use ur_conform_adapters::{Handle, Target, call};
use ur_conform_expectations::constants::DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS as ACCESS;
use ur_conform_expectations::objects::SMALL;

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "host_usm_allocates",
        "a device with USM_HOST_SUPPORT allocates host USM, which the host and copies can use",
        &[Usm::Host.query()],
        &["context"],
        |trial| allocates(trial, Usm::Host),
    )
    .checking_results(),
    claim(
        "device_usm_allocates",
        "a device with USM_DEVICE_SUPPORT allocates device USM, which keeps what is copied to it",
        &[Usm::Device.query()],
        &["context"],
        |trial| allocates(trial, Usm::Device),
    )
    .checking_results(),
    claim(
        "shared_usm_allocates",
        "a device with USM_SINGLE_SHARED_SUPPORT allocates shared USM, which the host and copies can use",
        &[Usm::Shared.query()],
        &["context"],
        |trial| allocates(trial, Usm::Shared),
    )
    .checking_results(),
    kernel_claim(
        "kernels_use_host_usm",
        "on a device with USM_HOST_SUPPORT, a kernel and the host see each other's writes to host USM",
        &[Usm::Host.query()],
        |trial| kernels_use(trial, Some(Usm::Host)),
    ),
    kernel_claim(
        "kernels_use_device_usm",
        "on a device with USM_DEVICE_SUPPORT, a kernel reads and writes device USM",
        &[Usm::Device.query()],
        |trial| kernels_use(trial, Some(Usm::Device)),
    ),
    kernel_claim(
        "kernels_use_shared_usm",
        "on a device with USM_SINGLE_SHARED_SUPPORT, a kernel and the host see each other's writes to shared USM",
        &[Usm::Shared.query()],
        |trial| kernels_use(trial, Some(Usm::Shared)),
    ),
    kernel_claim(
        "kernels_use_system_usm",
        "on a device with USM_SYSTEM_SHARED_SUPPORT, a kernel reads and writes the host's own memory",
        &["USM_SYSTEM_SHARED_SUPPORT"],
        |trial| kernels_use(trial, None),
    ),
    claim(
        "usm_pool_allocates",
        "a device with USM_POOL_SUPPORT makes a pool, whose allocations of each kind keep their own data",
        &["USM_POOL_SUPPORT"],
        &["context"],
        pool_allocates,
    )
    .checking_results(),
    claim(
        "async_usm_allocates",
        "a device with ASYNC_USM_ALLOCATIONS_SUPPORT_EXP enqueues allocations, which keep their own data, and their release",
        &["ASYNC_USM_ALLOCATIONS_SUPPORT_EXP"],
        &["context", "command_queue"],
        allocates_in_a_queue,
    )
    .checking_results(),
    claim(
        "context_copies_usm",
        "a device with USM_CONTEXT_MEMCPY_SUPPORT_EXP copies between all kinds of USM with no queue",
        &["USM_CONTEXT_MEMCPY_SUPPORT_EXP"],
        &["context", "usm_alloc"],
        context_copies,
    )
    .checking_results(),
];

fn allocates(trial: &Trial<'_>, kind: Usm) -> Result<(), Stop> {
    trial.claims_flag(ACCESS, "ACCESS")?;
    let context = trial.shared_context()?;
    let start = trial.usm(context, kind, SMALL)?;
    let made = trial.session.number(Target([context.0, start.0, 0]), "USM_ALLOC_INFO_TYPE")?;
    if let Some(made) = made {
        let tried = |stop: Stop| stop.trying(format!("the allocation was of the kind {kind:?}"));
        trial
            .expect_output("urUSMGetMemAllocInfo", made, kind as u64..=kind as u64)
            .map_err(tried)?;
    }
    let stored = (kind != Usm::Device).then(|| Data::noise(5, SMALL));
    stored.iter().for_each(|data| trial.store(start, data));
    // SAFETY: the allocation is of this size.
    let memory = unsafe { Memory::at(trial, trial.queue(context, 0)?, start, SMALL) };
    stored.iter().try_for_each(|data| memory.expect("urEnqueueUSMMemcpy", data))?;
    memory.expect_to_keep()
}

/// `kind` is None for the host's own memory.
fn kernels_use(trial: &Trial<'_>, kind: Option<Usm>) -> Result<(), Stop> {
    trial.claims_flag(ACCESS, "ACCESS")?;
    let (queue, kernel) = (trial.shared_queue()?, trial.kernel_named("multiply_add")?);
    let base = match kind {
        Some(kind) => trial.usm(trial.shared_context()?, kind, SMALL)?,
        None => trial.host(SMALL),
    };
    // Memory that migrates has to come back, and go out again. A pointer may also point into it.
    for (step, offset) in [(0, 0), (4, 0), (2, SMALL - STEPPED - 4)] {
        let start = Handle(base.0 + offset);
        // SAFETY: it is inside the allocation.
        let copied = unsafe { Memory::at(trial, queue, start, STEPPED) };
        match kind {
            Some(Usm::Device) => drop(copied.put(&stepped(step))?),
            _ => trial.store(start, &stepped(step)),
        }
        let (range, args) = stepping(Arg::Pointer(start));
        // SAFETY: the kernel works on those bytes.
        unsafe { trial.launch(queue, kernel, range, &args) }?;
        match kind {
            Some(Usm::Device) => copied.expect(KERNEL, &stepped(step + 1)),
            _ => trial.expect_memory(KERNEL, start, &stepped(step + 1)),
        }
        .map_err(|stop| {
            stop.trying(format!("the argument was {offset} bytes into the allocation"))
        })?;
    }
    Ok(())
}

fn pool_allocates(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    let (pool, mut starts) = (trial.pool(context)?, Vec::new());
    for kind in usm_kinds(trial)?.repeat(2) {
        starts.push(trial.usm_from(context, kind, SMALL, pool, 0)?);
    }
    // SAFETY: each is of that size.
    unsafe { keep_their_own(trial, trial.queue(context, 0)?, &starts) }
}

fn allocates_in_a_queue(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    let (pool, queue) = (trial.async_pool(context)?, trial.queue(context, 0)?);
    let allocate =
        call!(urEnqueueUSMDeviceAllocExp { hQueue: queue, pPool: pool, size: SMALL, ppMem: OUT });
    // SAFETY: the queue and the pool are live.
    let starts = unsafe { [trial.output(allocate.clone())?, trial.output(allocate)?] };
    // SAFETY: each is of that size, and the queue is in order.
    let kept = unsafe { keep_their_own(trial, queue, &starts) };
    for start in starts {
        // SAFETY: each is freed once.
        unsafe { trial.complete(queue, call!(urEnqueueUSMFreeExp { pPool: pool, pMem: start })) }?;
    }
    kept
}

/// Holds allocations to keeping their data while the others are written.
///
/// # Safety
///
/// `queue` may copy from and to [`SMALL`] bytes at each of `starts`.
unsafe fn keep_their_own(trial: &Trial<'_>, queue: Handle, starts: &[Handle]) -> Result<(), Stop> {
    // SAFETY: the caller's promise.
    let memories = starts.iter().map(|start| unsafe { Memory::at(trial, queue, *start, SMALL) });
    let all = Vec::from_iter(memories.zip((1..).map(|seed| Data::noise(seed, SMALL))));
    all.iter().try_for_each(|(memory, data)| memory.put(data).map(drop))?;
    all.iter().try_for_each(|(memory, data)| memory.expect("urEnqueueUSMMemcpy", data))
}

fn context_copies(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, kinds) = (trial.claimed()?, usm_kinds(trial)?);
    trial.any_usm()?;
    let queue = trial.queue(context, 0)?;
    let (data, before) = (Data::noise(6, SMALL), Data::noise(7, SMALL));
    // The last bytes are left out, and must stay as they are.
    let size = SMALL - 3;
    let after = Data::Bytes([&data.bytes()[..size], &before.bytes()[size..]].concat());
    each(trial, pairs(&kinds), |(from, to)| {
        let source = Memory::new(trial, queue, from, SMALL)?.put(&data)?;
        let target = Memory::new(trial, queue, to, SMALL)?.put(&before)?;

        let tried = |stop: Stop| stop.trying(format!("from {from:?} USM to {to:?} USM"));
        let copy = call!(urUSMContextMemcpyExp {
            hContext: context,
            pDst: target.start,
            pSrc: source.start,
            size
        });
        // SAFETY: both allocations are larger.
        unsafe { trial.call(copy) }.map_err(|fault| tried(fault.into()))?;
        target.expect("urUSMContextMemcpyExp", &after).map_err(tried)
    })
}
