//! The claims that USM is filled and copied in two dimensions.

use super::read_back::{Memory, each, pairs, usm_kinds};
use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::log::{Call, Data};
use ur_conform_adapters::ur::Usm;
use ur_conform_adapters::{Handle, call};

/// The size of each allocation.
const SIZE: usize = 2048;
const HEIGHT: usize = 5;
const FILL_SUPPORT: &str = "CONTEXT_INFO_USM_FILL2D_SUPPORT";
const COPY_SUPPORT: &str = "CONTEXT_INFO_USM_MEMCPY2D_SUPPORT";

/// Rows of one width: the first byte of the first, and the bytes from each to the next.
#[derive(Clone, Copy, Debug)]
struct Rows {
    offset: usize,
    pitch: usize,
}

const fn rows(offset: usize, pitch: usize) -> Rows {
    Rows { offset, pitch }
}

/// A pattern's size, a width and the rows that are filled.
const FILLS: [(usize, usize, Rows); 4] =
    [(1, 64, rows(0, 256)), (1, 61, rows(3, 67)), (4, 64, rows(4, 64)), (16, 48, rows(16, 80))];
/// A width, and the rows that are copied to and from.
const COPIES: [(usize, Rows, Rows); 3] = [
    (64, rows(0, 256), rows(0, 256)),
    (61, rows(3, 67), rows(5, 96)),
    (64, rows(0, 128), rows(0, 64)),
];

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "usm_fills_in_2d",
        "a context with CONTEXT_INFO_USM_FILL2D_SUPPORT fills the rows and not the padding, in each kind of USM",
        &[],
        &["context", "command_queue", "usm_alloc"],
        fills,
    )
    .trying(&[FILL_SUPPORT])
    .checking_results(),
    claim(
        "usm_copies_in_2d",
        "a context with CONTEXT_INFO_USM_MEMCPY2D_SUPPORT copies the rows and not the padding, between all kinds of USM",
        &[],
        &["context", "command_queue", "usm_alloc"],
        copies,
    )
    .trying(&[COPY_SUPPORT])
    .checking_results(),
];

fn fills(trial: &Trial<'_>) -> Result<(), Stop> {
    let queue = queue_if(trial, FILL_SUPPORT)?;
    each(trial, usm_kinds(trial)?, |kind| {
        let memory = Memory::new(trial, queue, kind, SIZE)?;
        each(trial, FILLS, |(size, width, to)| {
            let pattern = Data::noise(3, size).bytes();
            let fill = call!(urEnqueueUSMFill2D {
                pMem: Handle(memory.start.0 + to.offset),
                pitch: to.pitch,
                patternSize: size,
                pPattern: &pattern[..],
            });
            let tried =
                format!("{kind:?} USM, a pattern of {size} and a width of {width}, in {to:?}");
            // SAFETY: the rows are inside the allocation.
            unsafe { expect_rows(trial, queue, fill, memory, to, width, |_, x| pattern[x % size]) }
                .map_err(|stop| stop.trying(tried))
        })
    })
}

fn copies(trial: &Trial<'_>) -> Result<(), Stop> {
    let queue = queue_if(trial, COPY_SUPPORT)?;
    let kinds = usm_kinds(trial)?;
    let mut all = Vec::from_iter(pairs(&kinds).map(|(from, to)| [Some(from), Some(to)]));
    all.extend(kinds.iter().flat_map(|kind| [[None, Some(*kind)], [Some(*kind), None]]));
    each(trial, all, |[from, to]| match from.and(to) {
        Some(_) => copy_between(trial, queue, from, to),
        // SYCL passes the host's own memory too, but UR speaks of USM alone.
        None => copy_between(trial, queue, from, to).map_err(Stop::doubtful),
    })
}

/// A kind of None is the host's own memory.
fn copy_between(
    trial: &Trial<'_>,
    queue: Handle,
    from: Option<Usm>,
    to: Option<Usm>,
) -> Result<(), Stop> {
    let new = |kind| match kind {
        Some(kind) => Memory::new(trial, queue, kind, SIZE),
        // SAFETY: a queue can copy the host's own memory.
        None => Ok(unsafe { Memory::at(trial, queue, trial.host(SIZE), SIZE) }),
    };
    let name = |kind: Option<Usm>| {
        kind.map_or("the host's own memory".into(), |kind| format!("{kind:?} USM"))
    };
    let (data, kinds) = (Data::noise(3, SIZE), format!("from {} to {}", name(from), name(to)));
    let (source, target, bytes) = (new(from)?.put(&data)?, new(to)?, data.bytes());
    each(trial, COPIES, |(width, to, from)| {
        let copy = call!(urEnqueueUSMMemcpy2D {
            pDst: Handle(target.start.0 + to.offset),
            dstPitch: to.pitch,
            pSrc: Handle(source.start.0 + from.offset),
            srcPitch: from.pitch,
        });
        let byte = |y: usize, x: usize| bytes[from.offset + y * from.pitch + x];
        // SAFETY: the rows are inside both allocations.
        unsafe { expect_rows(trial, queue, copy, target, to, width, byte) }.map_err(|stop| {
            stop.trying(format!("{kinds}, a width of {width}, from {from:?} to {to:?}"))
        })
    })
}

/// Holds `command` to writing `byte(row, column)` to the rows `to` of `memory`, and nothing else.
///
/// # Safety
///
/// The command lacks only its queue, its width and its height.
unsafe fn expect_rows(
    trial: &Trial<'_>,
    queue: Handle,
    command: Call,
    memory: Memory<'_>,
    to: Rows,
    width: usize,
    byte: impl Fn(usize, usize) -> u8,
) -> Result<(), Stop> {
    let (before, function) = (Data::noise(4, SIZE), command.function.clone());
    memory.put(&before)?;
    // SAFETY: the caller's promise.
    unsafe {
        trial.call(command.with("hQueue", queue).with("width", width).with("height", HEIGHT))
    }?;
    trial.finish(queue)?;
    let mut after = before.bytes();
    for (y, x) in (0..HEIGHT).flat_map(|y| (0..width).map(move |x| (y, x))) {
        after[to.offset + y * to.pitch + x] = byte(y, x);
    }
    memory.expect(&function, &Data::Bytes(after))
}

/// A queue, if the context's answer to `query` is true.
fn queue_if(trial: &Trial<'_>, query: &str) -> Result<Handle, Stop> {
    let context = trial.shared_context()?;
    if trial.session.number(context, query)?.unwrap_or(0) == 0 {
        return Err(Stop::unsupported(format!("the context does not say that {query} is true")));
    }
    trial.any_usm()?;
    Ok(trial.queue(context, 0)?)
}
