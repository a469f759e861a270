//! Moving data to the memory that a claim gave, and seeing what it holds.
//!
//! Each copy is complete before the next is given, so it suits a queue in any order.

use super::{Stop, Trial};
use crate::device_tests::kernels::UNTOUCHED;
use ur_conform_adapters::log::{Call, Data};
use ur_conform_adapters::ur::{Arg, Range, Usm};
use ur_conform_adapters::{Handle, call, fields};

/// The size of the memory that [`stepping`] works on.
pub(super) const STEPPED: usize = 1024;
const COPY: &str = "urEnqueueUSMMemcpy";

/// The range and the arguments with which `multiply_add` takes `memory` one step further.
pub(super) fn stepping(memory: Arg) -> (Range, [Arg; 5]) {
    let count = STEPPED / 4;
    (
        Range::items(count),
        [memory.clone(), memory, (count as u32).into(), 3_u32.into(), 7_u32.into()],
    )
}

/// What that memory holds after so many `steps`.
pub(super) fn stepped(steps: u32) -> Data {
    let (first, step) = (0..steps).fold((1, 5), |(first, step), _| (3 * first + 7, 3 * step));
    Data::Counting { first, step, size: STEPPED }
}

/// The kinds of USM that the device has.
pub(super) fn usm_kinds(trial: &Trial<'_>) -> Result<Vec<Usm>, Stop> {
    let mut kinds = Vec::new();
    for kind in [Usm::Host, Usm::Device, Usm::Shared] {
        kinds.extend(trial.has_usm(kind)?.then_some(kind));
    }
    Ok(kinds)
}

/// Tries each of `cases`. Only the first wrong data is a finding, and it keeps no later case from
/// being tried: where no command runs, each call can still be refused.
pub(super) fn each<T>(
    trial: &Trial<'_>,
    cases: impl IntoIterator<Item = T>,
    mut attempt: impl FnMut(T) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut wrong = None;
    for case in cases {
        match attempt(case) {
            Ok(()) => {}
            Err(Stop::Mismatch(data)) if data.is_of_data() => {
                wrong = wrong.or(Some(Stop::Mismatch(data)))
            }
            Err(stop) => {
                wrong.into_iter().for_each(|wrong| trial.note(wrong));
                return Err(stop);
            }
        }
    }
    wrong.map_or(Ok(()), Err)
}

/// Each of `all` with each, itself included.
pub(super) fn pairs<T: Copy>(all: &[T]) -> impl Iterator<Item = (T, T)> {
    all.iter().flat_map(|first| all.iter().map(|second| (*first, *second)))
}

/// Memory that commands on one queue can reach by its address.
#[derive(Clone, Copy)]
pub(super) struct Memory<'a> {
    trial: &'a Trial<'a>,
    queue: Handle,
    pub start: Handle,
    size: usize,
}

impl<'a> Memory<'a> {
    /// # Safety
    ///
    /// `queue` may copy from and to `size` bytes at `start`, for as long as this is used.
    pub unsafe fn at(trial: &'a Trial<'a>, queue: Handle, start: Handle, size: usize) -> Self {
        Self { trial, queue, start, size }
    }

    /// New USM in the shared context, which `queue` is of.
    pub fn new(trial: &'a Trial<'a>, queue: Handle, kind: Usm, size: usize) -> Result<Self, Stop> {
        Ok(Self { trial, queue, start: trial.usm(trial.shared_context()?, kind, size)?, size })
    }

    /// Copies `data` to its start.
    pub fn put(self, data: &Data) -> Result<Self, Stop> {
        self.copy(self.start, self.trial.host_with(data), data.size()).map(|()| self)
    }

    /// Holds its start, which `function` was to write, to `expected`.
    pub fn expect(self, function: &str, expected: &Data) -> Result<(), Stop> {
        let seen = self.trial.host_with(&Data::filled(UNTOUCHED, expected.size()));
        self.copy(seen, self.start, expected.size())?;
        self.trial.expect_memory(function, seen, expected)
    }

    /// Holds it to keeping what is copied to it.
    pub fn expect_to_keep(self) -> Result<(), Stop> {
        let data = Data::noise(1, self.size);
        self.put(&data)?.expect(COPY, &data)
    }

    fn copy(self, to: Handle, from: Handle, size: usize) -> Result<(), Stop> {
        assert!(size <= self.size);
        let copy = call!(urEnqueueUSMMemcpy { pDst: to, pSrc: from, size });
        // SAFETY: one side is this memory, and the other is host memory of `size` bytes.
        unsafe { self.trial.complete(self.queue, copy) }?;
        Ok(())
    }
}

/// Holds a new buffer to keeping what `queue` writes to it.
pub(super) fn expect_to_move_data(trial: &Trial<'_>, queue: Handle) -> Result<(), Stop> {
    let size = STEPPED;
    let buffer = trial.buffer(trial.shared_context()?, size)?;
    let write = call!(urEnqueueMemBufferWrite { hBuffer: buffer, size });
    let read = call!(urEnqueueMemBufferRead { hBuffer: buffer, size });
    // SAFETY: the buffer is of this size.
    unsafe { round_trip(trial, queue, write, read, size) }
}

/// Writes `pixels` to the whole of `image`, which has that `size` and four bytes to a pixel.
pub(super) fn write_image(
    trial: &Trial<'_>,
    image: Handle,
    size: [usize; 2],
    pixels: &Data,
) -> Result<(), Stop> {
    assert_eq!(pixels.size(), 4 * size[0] * size[1]);
    let [write, _] = image_calls(image, size);
    // SAFETY: the pixels fill the region, and UR refuses a region that the image lacks.
    unsafe { trial.complete(trial.shared_queue()?, write.with("pSrc", trial.host_with(pixels))) }?;
    Ok(())
}

/// Holds such an image to keeping what is written to it.
pub(super) fn expect_to_keep_pixels(
    trial: &Trial<'_>,
    image: Handle,
    size: [usize; 2],
) -> Result<(), Stop> {
    let ([write, read], queue) =
        (image_calls(image, size), trial.queue(trial.shared_context()?, 0)?);
    // SAFETY: the region is of this size, and UR refuses one that the image lacks.
    unsafe { round_trip(trial, queue, write, read, 4 * size[0] * size[1]) }
}

fn image_calls(image: Handle, [width, height]: [usize; 2]) -> [Call; 2] {
    let calls = [call!(urEnqueueMemImageWrite {}), call!(urEnqueueMemImageRead {})];
    calls.map(|call| {
        let call =
            call.with("hImage", image).with("origin", fields! {}).with("rowPitch", 4 * width);
        call.with("region", fields! { width, height, depth: 1 })
    })
}

/// Holds `read` to giving back what `write` was given.
///
/// # Safety
///
/// The calls lack only a queue and `size` bytes of host memory, as `pSrc` and as `pDst`.
pub(super) unsafe fn round_trip(
    trial: &Trial<'_>,
    queue: Handle,
    write: Call,
    read: Call,
    size: usize,
) -> Result<(), Stop> {
    let (data, function) = (Data::noise(2, size), read.function.clone());
    let (from, to) = (trial.host_with(&data), trial.host_with(&Data::filled(UNTOUCHED, size)));
    for call in [write.with("pSrc", from), read.with("pDst", to)] {
        // SAFETY: the caller's promise.
        unsafe { trial.complete(queue, call) }?;
    }
    trial.expect_memory(&function, to, &data)
}
