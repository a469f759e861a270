//! The claims that USM is filled and copied in two dimensions.

use super::pairs;
use crate::device_tests::toolkit::*;

/// The size of each allocation.
const SIZE: usize = 2048;
const HEIGHT: usize = 5;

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

pub(super) fn tests() -> Vec<DeviceTest> {
    let claim = |name, statement, query, body: fn(&Trial) -> Result| {
        let test = test(name, statement).verifies(&[query]).uses(&["command_queue", "usm_alloc"]);
        test.checks_data().on_sub_devices().run(move |trial| {
            if trial.session.number(trial.shared_context()?, query)?.unwrap_or(0) == 0 {
                return unsupported(format!("the context does not say that {query} is true"));
            }
            trial.any_usm()?;
            trial.use_own_queue()?;
            body(trial)
        })
    };
    vec![
        claim(
            "usm_fills_in_2d",
            "a context with CONTEXT_INFO_USM_FILL2D_SUPPORT fills the rows and not the padding, \
             in each kind of USM",
            CONTEXT_INFO_USM_FILL2D_SUPPORT,
            fills,
        ),
        claim(
            "usm_copies_in_2d",
            "a context with CONTEXT_INFO_USM_MEMCPY2D_SUPPORT copies the rows and not the \
             padding, between all kinds of USM",
            CONTEXT_INFO_USM_MEMCPY2D_SUPPORT,
            copies,
        ),
    ]
}

fn fills(trial: &Trial) -> Result {
    trial.each(trial.usm_kinds()?, |kind| {
        let memory = trial.new_memory(kind, SIZE)?;
        trial.each(FILLS, |(size, width, to)| {
            let pattern = Data::noise(3, size).bytes();
            let fill = call!(urEnqueueUSMFill2D {
                pMem: memory.plus(to.offset).handle(),
                pitch: to.pitch
            });
            // SAFETY: the rows are inside the allocation.
            unsafe {
                expect_rows(trial, fill.with_pattern(&pattern), memory, to, width, |_, x| {
                    pattern[x % size]
                })
            }
            .trying(format!("{kind:?} USM, a pattern of {size} and a width of {width}, in {to:?}"))
        })
    })
}

fn copies(trial: &Trial) -> Result {
    let kinds = trial.usm_kinds()?;
    let mut all = Vec::from_iter(pairs(&kinds).map(|(from, to)| [Some(from), Some(to)]));
    all.extend(kinds.iter().flat_map(|kind| [[None, Some(*kind)], [Some(*kind), None]]));
    trial.each(all, |[from, to]| copy_between(trial, from, to))
}

/// A kind of None is the host's own memory.
fn copy_between(trial: &Trial, from: Option<Usm>, to: Option<Usm>) -> Result {
    let name = |kind: Option<Usm>| {
        kind.map_or("the host's own memory".into(), |kind| format!("{kind:?} USM"))
    };
    let (data, kinds) = (Data::noise(3, SIZE), format!("from {} to {}", name(from), name(to)));
    let (source, target) = (trial.new_memory(from, SIZE)?, trial.new_memory(to, SIZE)?);
    trial.write(trial.default_queue()?, source, &data)?;
    let (bytes, is_usm) = (data.bytes(), from.and(to).is_some());
    trial.each(COPIES, |(width, to, from)| {
        let copy = call!(urEnqueueUSMMemcpy2D {
            pDst: target.plus(to.offset).handle(),
            dstPitch: to.pitch,
            pSrc: source.plus(from.offset).handle(),
            srcPitch: from.pitch,
        });
        let byte = |y: usize, x: usize| bytes[from.offset + y * from.pitch + x];
        // SAFETY: the rows are inside both allocations.
        let copied = unsafe { expect_rows(trial, copy, target, to, width, byte) }
            .trying(format!("{kinds}, a width of {width}, from {from:?} to {to:?}"));
        // SYCL passes the host's own memory too, but UR speaks of USM alone.
        if is_usm { copied } else { copied.doubtful() }
    })
}

/// Holds `command` to writing `byte(row, column)` to the rows `to` of `memory`, and nothing else.
///
/// # Safety
///
/// The command lacks only its queue, its width and its height.
unsafe fn expect_rows(
    trial: &Trial,
    command: Call,
    memory: Location,
    to: Rows,
    width: usize,
    byte: impl Fn(usize, usize) -> u8,
) -> Result {
    let (queue, before) = (trial.default_queue()?, Data::noise(4, SIZE));
    trial.write(queue, memory, &before)?;
    // SAFETY: the caller's promise.
    let called =
        unsafe { trial.call(command.with(fields!(hQueue = queue, width, height = HEIGHT))) }?;
    trial.finish(queue)?;
    let mut after = before.bytes();
    for (y, x) in (0..HEIGHT).flat_map(|y| (0..width).map(move |x| (y, x))) {
        after[to.offset + y * to.pitch + x] = byte(y, x);
    }
    trial.expect_contents(&called.function, queue, memory, &Data::Bytes(after))
}
