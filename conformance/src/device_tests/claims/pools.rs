//! Claims about pools of USM: their flags, their limits, and what they say that they hold.

use super::usm::keep_their_own;
use crate::device_tests::toolkit::*;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
/// The largest allocation that is pooled, and the least that is asked of the driver.
const LIMITS: [[usize; 2]; 3] = [[MIB, 128 * KIB], [64 * KIB, 2 * MIB], [0, 64 * KIB]];
const NATIVE: u32 = USM_POOL_FLAG_USE_NATIVE_MEMORY_POOL_EXP;
/// The results by which a property is refused. Whether it may be is for its own test.
const LACKING: &[ResultCode] =
    &[ResultCode::UNSUPPORTED_ENUMERATION, ResultCode::UNSUPPORTED_FEATURE];
/// No pool holds more for the sake of these tests.
const MOST: usize = 1 << 40;
const GET: &str = "urUSMPoolGetInfoExp";
const USED: QueryName = USM_POOL_INFO_USED_CURRENT_EXP;
const RESERVED: QueryName = USM_POOL_INFO_RESERVED_CURRENT_EXP;
const THRESHOLD: QueryName = USM_POOL_INFO_RELEASE_THRESHOLD_EXP;
const MARKS: [QueryName; 2] = [USM_POOL_INFO_USED_HIGH_EXP, USM_POOL_INFO_RESERVED_HIGH_EXP];

pub(super) fn tests() -> Vec<DeviceTest> {
    let plain = |name, statement| {
        test(name, statement).requires(USM_POOL_SUPPORT).depends_on("usm_pool_allocates")
    };
    let enqueued = |name, statement| {
        test(name, statement)
            .requires(ASYNC_USM_ALLOCATIONS_SUPPORT_EXP)
            .uses(&["command_queue"])
            .depends_on("async_usm_allocates")
    };
    vec![
        plain(
            "limited_pool_allocates",
            "a pool with limits serves sizes on each side of them, which keep their own data",
        )
        .checks_data()
        .run(limited),
        plain("zeroed_pool_gives_zeros", "a pool that zeroes its blocks starts with zeros")
            .checks_data()
            .run(zeroed),
        enqueued(
            "pool_counts_its_memory",
            "a pool counts what is in use and what it has reserved, and the most of each",
        )
        .run(counts),
        enqueued("trimmed_pool_keeps_its_data", "trimming a pool spares what is in use")
            .checks_data()
            .run(trimmed),
        enqueued("pool_keeps_its_threshold", "a pool has the release threshold that was last set")
            .run(threshold),
        enqueued("default_pool_allocates", "a device has a default pool, whose memory holds data")
            .checks_data()
            .run(default_pool_allocates),
        enqueued("current_pool_is_kept", "a device's current pool is the one that was last set")
            .run(current_pool),
    ]
}

fn with_limits(flags: u32, [pooled, least]: [usize; 2]) -> Struct {
    let limits =
        fields!(ur_usm_pool_limits_desc_t { maxPoolableSize: pooled, minDriverAllocSize: least });
    fields!(flags, pNext = limits)
}

fn limited(trial: &Trial) -> Result {
    let (context, queue) = (trial.shared_context()?, trial.new_queue(0)?);
    let attempt = |trial: &Trial, limits: [usize; 2]| {
        // The flag is a hint about kernels, and none runs here.
        let is_hinted = limits == LIMITS[1] && trial.session.knows(USED);
        let flags = if is_hinted { USM_POOL_FLAG_READ_ONLY_EXP } else { 0 };
        let pool = trial.pool_with(context, with_limits(flags, limits))?;
        let sizes = limits.map(|limit| [limit, limit + 1].map(|size| size.max(SMALL)));
        trial.each(trial.usm_kinds()?, |kind| {
            let mut parts = Vec::new();
            for size in sizes.into_iter().flatten() {
                let start = trial.usm_from(context, kind, size, pool, 0)?;
                parts.push(start);
                parts.extend((size >= 2 * SMALL).then_some(Handle(start.0 + size - SMALL)));
            }
            keep_their_own(trial, queue, &parts)
        })
    };
    trial.each(LIMITS, |limits| {
        trial.scoped(|trial| attempt(trial, limits)).trying(format!("the limits were {limits:?}"))
    })
}

fn zeroed(trial: &Trial) -> Result {
    let (context, queue) = (trial.shared_context()?, trial.new_queue(0)?);
    let desc = fields!(flags = USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK);
    // The second pool may be given the block that the first has written to.
    let attempt = |trial: &Trial, kind| {
        let pool = trial.optional(trial.pool_with(context, desc.clone()))?;
        let memory = Location::Address(trial.usm_from(context, kind, SMALL, pool, 0)?);
        trial.expect_contents("urUSMPoolCreate", queue, memory, &Data::filled(0, SMALL))?;
        Ok(trial.write(queue, memory, &Data::filled(0x5a, SMALL)).map(drop)?)
    };
    trial.each(trial.usm_kinds()?, |kind| {
        (0..2)
            .try_for_each(|_| trial.scoped(|trial| attempt(trial, kind)))
            .trying(format!("the USM was of the kind {kind:?}"))
    })
}

/// Does `body` with `size` bytes that `queue` has taken from `pool`, and then frees them.
fn with_allocation<T>(
    trial: &Trial,
    [queue, pool]: [Handle; 2],
    size: usize,
    body: impl FnOnce(Handle) -> Result<T>,
) -> Result<T> {
    let allocate =
        call!(urEnqueueUSMDeviceAllocExp { hQueue: queue, pPool: pool, size, ppMem: OUT });
    // SAFETY: the queue and the pool are live, and only that in-order queue uses the memory.
    let start = unsafe { trial.hold(trial.output(allocate)?, Held::DeviceMemory(size), None) };
    let result = trial.finish(queue).map_err(Stop::from).and_then(|()| body(start));
    // SAFETY: it is freed once.
    unsafe { trial.complete(queue, call!(urEnqueueUSMFreeExp { pPool: pool, pMem: start })) }?;
    trial.finish(queue)?;
    result
}

/// The answer of `pool` to `query`, unless it does not support that.
fn says(trial: &Trial, pool: Handle, query: QueryName) -> Result<Option<u64>> {
    let get = call!(urUSMPoolGetInfoExp {
        hPool: pool,
        propName: trial.query(query)?.number,
        pPropValue: Argument::Output(size_of::<usize>(), 0xff)
    });
    // SAFETY: the pool is live, and each of these answers is a `size_t`.
    match unsafe { trial.call(get) } {
        Err(failure) if failure.returned(LACKING) => Ok(None),
        answer => Ok(Some(answer?.number(0))),
    }
}

/// Holds that answer, if there is one, to lying between the two `ends`, inclusive.
fn expect(trial: &Trial, pool: Handle, query: QueryName, ends: [usize; 2], when: &str) -> Result {
    let Some(answer) = says(trial, pool, query)? else { return Ok(()) };
    trial
        .expect_output(GET, answer, ends[0] as u64..=ends[1] as u64)
        .trying(format!("the answer is to {query}, {when}"))
}

fn counts(trial: &Trial) -> Result {
    // CUDA's adapter takes the first limit for the most that the pool may hold.
    let (least, size) = (4 * MIB, MIB);
    let desc = with_limits(NATIVE, [64 * MIB, least]);
    let (pool, queue) =
        (trial.async_pool_with(trial.shared_context()?, desc)?, trial.new_queue(0)?);
    if says(trial, pool, USED)?.or(says(trial, pool, RESERVED)?).is_none() {
        return unsupported("the pool tells neither what is in use nor what is reserved");
    }
    let from = |least, query, when| expect(trial, pool, query, [least, MOST], when);
    trial.go_on(expect(trial, pool, USED, [0, 0], "before any allocation"))?;
    with_allocation(trial, [queue, pool], size, |_| {
        let when = "with 1 MiB in use, from a pool that takes 4 MiB or more at a time";
        trial.each([(size, USED), (least, RESERVED)], |(least, query)| from(least, query, when))
    })?;
    let when = "once the 1 MiB that was in use has been freed";
    // UR does not say how soon the memory of an enqueued free is back in its pool.
    trial.go_on(expect(trial, pool, USED, [0, 0], when).doubtful())?;
    trial.each(MARKS, |mark| from(size, mark, when))
}

fn trimmed(trial: &Trial) -> Result {
    const SIZE: usize = 40 * MIB;
    let (context, queue) = (trial.shared_context()?, trial.new_queue(0)?);
    // Such a pool gives nothing back by itself.
    let pool = trial.async_pool_with(context, with_limits(NATIVE, [128 * MIB, 2 * MIB]))?;
    set_threshold(trial, pool, usize::MAX)?;
    let trim = |kept: usize| {
        let trim = call!(urUSMPoolTrimToExp { hContext: context, hDevice: trial.device() });
        // SAFETY: the pool is of that context and device.
        trial.optional(unsafe {
            trial.call(trim.with(fields!(hPool = pool, minBytesToKeep = kept)))
        })
    };
    with_allocation(trial, [queue, pool], SMALL, |start| {
        let (memory, data) = (Location::Address(start), Data::noise(1, SMALL));
        trial.write(queue, memory, &data)?;
        with_allocation(trial, [queue, pool], SIZE, |_| Ok(()))?;
        let before = says(trial, pool, RESERVED)?.unwrap_or(0) as usize;
        trim(before)?;
        trial.go_on(expect(trial, pool, RESERVED, [before; 2], "after a trim to as much"))?;
        let function = trim(0)?.function;
        if before >= SIZE {
            // A trim is only an attempt.
            let ends = [SMALL, before - 1];
            trial.go_on(expect(trial, pool, RESERVED, ends, "after a trim to 0").doubtful())?;
        }
        trial.expect_contents(&function, queue, memory, &data)
    })
}

/// Sets the release threshold of `pool`, and tells whether it has one.
fn set_threshold(trial: &Trial, pool: Handle, bytes: usize) -> Result<bool> {
    let set = call!(urUSMPoolSetInfoExp {
        hPool: pool,
        propName: trial.query(THRESHOLD)?.number,
        pPropValue: &bytes.to_ne_bytes()[..],
        propSize: size_of::<usize>()
    });
    // SAFETY: the pool is live, and the value is a `size_t`.
    match unsafe { trial.call(set) } {
        Err(failure) if failure.returned(LACKING) => Ok(false),
        set => Ok(set.map(|_| true)?),
    }
}

fn threshold(trial: &Trial) -> Result {
    let pool = trial.async_pool(trial.shared_context()?)?;
    [3 * MIB, 0].into_iter().try_for_each(|bytes| match set_threshold(trial, pool, bytes)? {
        true if says(trial, pool, THRESHOLD)?.is_none() => {
            unsupported("the pool does not tell its release threshold")
        }
        true => expect(trial, pool, THRESHOLD, [bytes; 2], "just after it was set"),
        false => unsupported("the pool's release threshold cannot be set"),
    })
}

/// The pool that the device has in `context` until another is set.
fn default_pool(trial: &Trial, context: Handle) -> Result<Handle> {
    let get = call!(urUSMPoolGetDefaultDevicePoolExp {
        hContext: context,
        hDevice: trial.device(),
        pPool: OUT
    });
    // SAFETY: the context is live, and the pool lives as long.
    unsafe {
        let pool = trial.optional(trial.call(get))?.handle(0)?;
        Ok(trial.hold(pool, Held::Object("ur_usm_pool_handle_t"), None))
    }
}

fn default_pool_allocates(trial: &Trial) -> Result {
    let context = trial.context(&[trial.device()])?;
    let (queue, pool) = (trial.queue(context, trial.device(), 0)?, default_pool(trial, context)?);
    with_allocation(trial, [queue, pool], SMALL, |start| {
        trial.go_on(expect(trial, pool, USED, [SMALL, MOST], "with memory in use"))?;
        trial.expect_to_keep(queue, Location::Address(start), SMALL)
    })
}

fn current_pool(trial: &Trial) -> Result {
    // The current pool is changed, so the context is the test's own.
    let context = trial.context(&[trial.device()])?;
    let site = fields!(hContext = context, hDevice = trial.device());
    // SAFETY: the context is live, and the pools are of it.
    let call = |call: Call| unsafe { trial.call(call.with(site.clone())) };
    let (default, own) = (default_pool(trial, context)?, trial.async_pool(context)?);
    let set = call!(urUSMPoolSetDevicePoolExp {});
    trial.optional(call(set.clone().with(fields!(hPool = own))))?;
    let current = call(call!(urUSMPoolGetDevicePoolExp { pPool: OUT }));
    call(set.clone().with(fields!(hPool = default)))?;
    if current?.handle(0)? == own {
        return Ok(());
    }
    unreproducible("it compares two handles");
    Stop::mismatch(set.function, "the pool that was set", Got::OTHER_HANDLE)
}
