//! Claims about unified shared memory.

use super::{STEPPED, pairs, stepped, stepping};
use crate::device_tests::toolkit::*;

const COPY: &str = "urEnqueueUSMMemcpy";

pub(super) fn tests() -> Vec<DeviceTest> {
    let allocating = |name, statement, kind| {
        test(name, statement)
            .requires_usm(kind)
            .checks_data()
            .on_sub_devices()
            .run(move |trial| allocates(trial, kind))
    };
    let using = |name, statement, kind: Option<Usm>| {
        let query = kind.map_or(USM_SYSTEM_SHARED_SUPPORT, Usm::query);
        test(name, statement)
            .requires_flag(query, DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS)
            .needs_kernel_results()
            .run(move |trial| kernels_use(trial, kind))
    };
    vec![
        allocating(
            "host_usm_allocates",
            "a device with USM_HOST_SUPPORT allocates host USM, which the host and copies can use",
            Usm::Host,
        ),
        allocating(
            "device_usm_allocates",
            "a device with USM_DEVICE_SUPPORT allocates device USM, which keeps what is copied \
             to it",
            Usm::Device,
        ),
        allocating(
            "shared_usm_allocates",
            "a device with USM_SINGLE_SHARED_SUPPORT allocates shared USM, which the host and \
             copies can use",
            Usm::Shared,
        ),
        using(
            "kernels_use_host_usm",
            "on a device with USM_HOST_SUPPORT, a kernel and the host see each other's writes to \
             host USM",
            Some(Usm::Host),
        ),
        using(
            "kernels_use_device_usm",
            "on a device with USM_DEVICE_SUPPORT, a kernel reads and writes device USM",
            Some(Usm::Device),
        ),
        using(
            "kernels_use_shared_usm",
            "on a device with USM_SINGLE_SHARED_SUPPORT, a kernel and the host see each other's \
             writes to shared USM",
            Some(Usm::Shared),
        ),
        using(
            "kernels_use_system_usm",
            "on a device with USM_SYSTEM_SHARED_SUPPORT, a kernel reads and writes the host's \
             own memory",
            None,
        ),
        test(
            "usm_pool_allocates",
            "a device with USM_POOL_SUPPORT makes a pool, whose allocations of each kind keep \
             their own data",
        )
        .requires(USM_POOL_SUPPORT)
        .checks_data()
        .on_sub_devices()
        .run(pool_allocates),
        test(
            "async_usm_allocates",
            "a device with ASYNC_USM_ALLOCATIONS_SUPPORT_EXP enqueues allocations, which keep \
             their own data, and their release",
        )
        .requires(ASYNC_USM_ALLOCATIONS_SUPPORT_EXP)
        .uses(&["command_queue"])
        .checks_data()
        .on_sub_devices()
        .run(allocates_in_a_queue),
        test(
            "context_copies_usm",
            "a device with USM_CONTEXT_MEMCPY_SUPPORT_EXP copies between all kinds of USM with \
             no queue",
        )
        .requires(USM_CONTEXT_MEMCPY_SUPPORT_EXP)
        .uses(&["usm_alloc"])
        .checks_data()
        .on_sub_devices()
        .run(context_copies),
    ]
}

fn allocates(trial: &Trial, kind: Usm) -> Result {
    let memory = trial.new_memory(kind, SMALL)?;
    let target = Target([trial.shared_context()?.0, memory.handle().0, 0]);
    trial.expect_answer("urUSMGetMemAllocInfo", target, USM_ALLOC_INFO_TYPE, kind as u32)?;
    let (queue, data) = (trial.new_queue(0)?, Data::noise(5, SMALL));
    if kind != Usm::Device {
        trial.store(memory.handle(), &data);
        trial.expect_contents(COPY, queue, memory, &data)?;
    }
    trial.expect_to_keep(queue, memory, SMALL)
}

/// `kind` is None for the host's own memory.
fn kernels_use(trial: &Trial, kind: Option<Usm>) -> Result {
    let (queue, kernel) = (trial.default_queue()?, trial.kernel_named("multiply_add")?);
    let base = trial.new_memory(kind, SMALL)?;
    // Memory that migrates has to come back, and go out again. A pointer may also point into it.
    trial.each([(0, 0), (4, 0), (2, SMALL - STEPPED - 4)], |(step, offset)| {
        let memory = base.plus(offset);
        match kind {
            Some(Usm::Device) => drop(trial.write(queue, memory, &stepped(step))?),
            _ => trial.store(memory.handle(), &stepped(step)),
        }
        let (range, args) = stepping(memory);
        // SAFETY: the kernel works on bytes inside the allocation.
        unsafe { trial.launch(queue, kernel, range, &args) }?;
        let seen = match kind {
            Some(Usm::Device) => trial.read(queue, memory, STEPPED)?,
            _ => memory.handle(),
        };
        trial
            .expect_memory(KERNEL, seen, &stepped(step + 1))
            .trying(format!("the argument was {offset} bytes into the allocation"))
    })
}

fn pool_allocates(trial: &Trial) -> Result {
    trial.any_usm()?;
    let context = trial.shared_context()?;
    let (pool, mut starts) = (trial.pool(context)?, Vec::new());
    for kind in trial.usm_kinds()?.repeat(2) {
        starts.push(trial.usm_from(context, kind, SMALL, pool, 0)?);
    }
    keep_their_own(trial, trial.new_queue(0)?, &starts)
}

fn allocates_in_a_queue(trial: &Trial) -> Result {
    let (pool, queue) = (trial.async_pool(trial.shared_context()?)?, trial.new_queue(0)?);
    let allocate =
        call!(urEnqueueUSMDeviceAllocExp { hQueue: queue, pPool: pool, size: SMALL, ppMem: OUT });
    let mut starts = Vec::new();
    for _ in 0..2 {
        // SAFETY: the queue and the pool are live, and only that in-order queue uses the memory.
        starts.push(unsafe {
            trial.hold(trial.output(allocate.clone())?, Held::DeviceMemory(SMALL), None)
        });
    }
    trial.go_on(keep_their_own(trial, queue, &starts))?;
    for start in starts {
        // SAFETY: each is freed once.
        unsafe { trial.complete(queue, call!(urEnqueueUSMFreeExp { pPool: pool, pMem: start })) }?;
    }
    Ok(())
}

/// Holds allocations of [`SMALL`] bytes to keeping their data while the others are written.
pub(super) fn keep_their_own(trial: &Trial, queue: Handle, starts: &[Handle]) -> Result {
    let all = (1..)
        .zip(starts)
        .map(|(seed, start)| (Location::Address(*start), Data::noise(seed, SMALL)));
    all.clone().try_for_each(|(memory, data)| trial.write(queue, memory, &data).map(drop))?;
    trial.each(all, |(memory, data)| trial.expect_contents(COPY, queue, memory, &data))
}

fn context_copies(trial: &Trial) -> Result {
    trial.any_usm()?;
    let (queue, data, before) = (trial.new_queue(0)?, Data::noise(6, SMALL), Data::noise(7, SMALL));
    // The last bytes are left out, and must stay as they are.
    let size = SMALL - 3;
    let after = Data::Bytes([&data.bytes()[..size], &before.bytes()[size..]].concat());
    let copies = |from, to| {
        let (source, target) = (trial.new_memory(from, SMALL)?, trial.new_memory(to, SMALL)?);
        trial.write(queue, source, &data)?;
        trial.write(queue, target, &before)?;
        let copy = call!(urUSMContextMemcpyExp {
            hContext: trial.shared_context()?,
            pDst: target.handle(),
            pSrc: source.handle(),
            size
        });
        // SAFETY: both allocations are larger.
        unsafe { trial.call(copy) }?;
        trial.expect_contents("urUSMContextMemcpyExp", queue, target, &after)
    };
    trial.each(pairs(&trial.usm_kinds()?), |(from, to)| {
        copies(from, to).trying(format!("from {from:?} USM to {to:?} USM"))
    })
}
