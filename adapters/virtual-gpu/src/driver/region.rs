//! The bytes that a command touches.

use std::ops::Range;

/// A box of bytes: slices of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The address of the first byte.
    pub start: usize,
    /// The bytes in a row, the rows in a slice, and the slices.
    pub extent: [usize; 3],
    /// The bytes from one row to the next, and from one slice to the next.
    pub pitches: [usize; 2],
}

impl Region {
    pub fn linear(start: usize, size: usize) -> Self {
        Self { start, extent: [size, 1, 1], pitches: [0; 2] }
    }

    /// The box at `origin` in the array that starts at `base`.
    pub fn within(
        base: usize,
        origin: [usize; 3],
        extent: [usize; 3],
        pitches: [usize; 2],
    ) -> Self {
        Self { start: advance(base, origin, pitches), extent, pitches }
    }

    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    /// From the first byte to the last, with the gaps.
    pub fn bounds(&self) -> Range<usize> {
        if self.is_empty() {
            return self.start..self.start;
        }
        let [width, height, depth] = self.extent;
        self.start..advance(self.start, [width, height - 1, depth - 1], self.pitches)
    }

    /// The address of each row.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let Self { start, extent: [_, height, depth], pitches } = *self;
        let depth = if self.is_empty() { 0 } else { depth };
        (0..depth).flat_map(move |z| (0..height).map(move |y| advance(start, [0, y, z], pitches)))
    }

    /// Whether the bounds meet. This is quick, and the rows may still miss each other.
    pub fn is_near(&self, other: &Self) -> bool {
        !intersection(self.bounds(), other.bounds()).is_empty()
    }

    /// The lowest run of bytes that is in both.
    pub fn overlap(&self, other: &Self) -> Option<Range<usize>> {
        if !self.is_near(other) {
            return None;
        }
        let sorted = |region: &Self| {
            let mut rows = Vec::from_iter(region.rows());
            rows.sort_unstable();
            let width = region.extent[0];
            rows.into_iter().map(move |row| row..row.saturating_add(width)).peekable()
        };
        let (mut ours, mut theirs) = (sorted(self), sorted(other));
        loop {
            let (one, two) = (ours.peek()?, theirs.peek()?);
            let shared = intersection(one.clone(), two.clone());
            if !shared.is_empty() {
                return Some(shared);
            }
            if one.end <= two.start {
                ours.next()
            } else {
                theirs.next()
            };
        }
    }
}

/// A sum too large for an address stays at the top, where no allocation is.
fn advance(base: usize, [x, y, z]: [usize; 3], [row, slice]: [usize; 2]) -> usize {
    [x, y.saturating_mul(row), z.saturating_mul(slice)]
        .into_iter()
        .fold(base, usize::saturating_add)
}

fn intersection(one: Range<usize>, two: Range<usize>) -> Range<usize> {
    one.start.max(two.start)..one.end.min(two.end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    /// Four rows of `width` bytes, 16 apart, in each of two slices.
    fn columns(x: usize, width: usize) -> Region {
        Region::within(1000, [x, 0, 0], [width, 4, 2], [16, 100])
    }

    #[rstest]
    #[case::side_by_side(columns(0, 8), columns(8, 8), None)]
    #[case::one_column(columns(0, 9), columns(8, 8), Some(1008..1009))]
    #[case::between_slices(columns(0, 16), Region::linear(1064, 36), None)]
    #[case::into_a_slice(columns(0, 16), Region::linear(1064, 38), Some(1100..1102))]
    #[case::empty(columns(0, 16), Region::linear(1004, 0), None)]
    fn only_the_very_same_bytes_overlap(
        #[case] one: Region,
        #[case] two: Region,
        #[case] shared: Option<Range<usize>>,
    ) {
        assert_eq!((one.overlap(&two), two.overlap(&one)), (shared.clone(), shared));
    }
}
