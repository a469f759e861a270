//! What the process holds of the system's resources, and whether that grows without end.

use std::{fs, io};
use ur_conform_expectations::Got;

/// One reading.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    pub descriptors: i64,
    pub mappings: i64,
    /// The bytes that `malloc` has handed out. Unlike resident memory, this hides no small leak.
    pub heap: i64,
    /// Mapped bytes. Neighbouring mappings merge, and then only this shows them.
    pub addresses: i64,
}

impl Usage {
    pub fn now() -> io::Result<Self> {
        let maps = fs::read("/proc/self/maps")?;
        let size = |line: &str| {
            let (start, end) = line.split_once(' ')?.0.split_once('-')?;
            Some((u64::from_str_radix(end, 16).ok()? - u64::from_str_radix(start, 16).ok()?) as i64)
        };
        let sizes: Vec<i64> = String::from_utf8_lossy(&maps).lines().filter_map(size).collect();
        let (mappings, addresses) = (sizes.len() as i64, sizes.into_iter().sum());
        drop(maps);
        let descriptors = fs::read_dir("/proc/self/fd")?.count() as i64;
        Ok(Self { descriptors, mappings, heap: heap(), addresses })
    }
}

#[cfg(target_env = "gnu")]
fn heap() -> i64 {
    // SAFETY: it only reads the allocator's counters. `mallinfo2` would need glibc 2.33.
    let counters = unsafe { libc::mallinfo() };
    i64::from(counters.uordblks as u32) + i64::from(counters.hblkhd as u32)
}

#[cfg(not(target_env = "gnu"))]
fn heap() -> i64 {
    0
}

/// A resource that can leak.
#[derive(Debug)]
pub(super) struct Resource {
    /// The `got` of its leak.
    pub got: Got,
    pub unit: &'static str,
    amount: fn(&Usage) -> i64,
    /// The least growth in a hundred rounds that counts.
    floor: i64,
    /// More growth than this is not waited for, since it would harm the later tests.
    ceiling: i64,
}

impl Resource {
    const fn new(
        got: Got,
        unit: &'static str,
        amount: fn(&Usage) -> i64,
        [floor, ceiling]: [i64; 2],
    ) -> Self {
        Self { got, unit, amount, floor, ceiling }
    }
}

static RESOURCES: [Resource; 5] = [
    Resource::new(Got::DESCRIPTORS, "descriptors", |usage| usage.descriptors, [2, 150]),
    Resource::new(Got::MEMORY, "bytes of heap", |usage| usage.heap, [100 << 10, 96 << 20]),
    Resource::new(Got::MAPPINGS, "mappings", |usage| usage.mappings, [5, 2000]),
    Resource::new(Got::MAPPINGS, "mapped bytes", |usage| usage.addresses, [200 << 10, i64::MAX]),
    Resource::new(Got::SMALL_BLOCKS, "bytes of heap", |usage| usage.heap, [1600, i64::MAX]),
];

/// A resource that has grown all along.
#[derive(Debug)]
pub(super) struct Growth {
    pub resource: &'static Resource,
    /// How much, from the first reading to the last.
    pub total: i64,
}

impl Growth {
    /// What grows in each of the last three quarters of `readings`, which are `rounds` apart. A
    /// pool that has filled leaves a quarter flat, and so does a single step, however large.
    pub fn of(readings: &[Usage], rounds: usize) -> Option<Self> {
        let (last, quarter) = (readings.len() - 1, (readings.len() - 1) / 4);
        RESOURCES.iter().find_map(|resource| {
            let at = |index: usize| (resource.amount)(&readings[index]);
            let grows = |end: usize| {
                (at(end) - at(end - quarter)) * 100 >= resource.floor * (quarter * rounds) as i64
            };
            let is_steady = quarter > 0 && (0..3).all(|back| grows(last - back * quarter));
            is_steady.then(|| Self { resource, total: at(last) - at(0) })
        })
    }

    /// Whether it is too much to wait any longer for a pool to fill.
    pub fn is_excessive(&self) -> bool {
        self.total > self.resource.ceiling
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn heap(heap: i64) -> Usage {
        Usage { heap, ..Usage::default() }
    }

    #[rstest]
    #[case::flat(|_| heap(1 << 20), None)]
    #[case::pool(|round: i64| heap(round.min(700) << 16), None)]
    #[case::one_late_step(|round| heap((round / 900) << 26), None)]
    #[case::sawtooth(|round| heap((round % 300) << 12), None)]
    #[case::large_blocks(|round| heap(round << 12), Some(Got::MEMORY))]
    #[case::chunks(|round| heap((round / 128) << 21), Some(Got::MEMORY))]
    #[case::small_blocks(|round| heap(round * 32), Some(Got::SMALL_BLOCKS))]
    #[case::rare(|round| Usage { descriptors: round / 32, ..heap(0) }, Some(Got::DESCRIPTORS))]
    #[case::merged(|round| Usage { addresses: round << 12, ..heap(0) }, Some(Got::MAPPINGS))]
    fn only_growth_that_goes_on_is_a_leak(
        #[case] after: fn(i64) -> Usage,
        #[case] got: Option<Got>,
    ) {
        let readings: Vec<Usage> = (0..=1000).step_by(50).map(after).collect();
        assert_eq!(Growth::of(&readings, 50).map(|growth| growth.resource.got.clone()), got);
    }
}
