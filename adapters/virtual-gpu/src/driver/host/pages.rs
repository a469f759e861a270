//! Mapped memory, and the reads and writes of commands.

use crate::driver::region::Region;
use std::cell::Cell;
use std::ffi::c_int;
use std::ops::Range;
use std::ptr::with_exposed_provenance_mut as pointer;
use std::rc::Rc;

unsafe extern "C" {
    fn mmap(at: usize, size: usize, access: c_int, flags: c_int, file: c_int, offset: i64)
    -> usize;
    fn mremap(from: usize, old_size: usize, size: usize, flags: c_int, ...) -> usize;
    fn mprotect(at: usize, size: usize, access: c_int) -> c_int;
    fn munmap(at: usize, size: usize) -> c_int;
}

const PROT_NONE: c_int = 0;
const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 0x1;
const MAP_PRIVATE: c_int = 0x2;
const MAP_FIXED: c_int = 0x10;
/// `MAP_ANONYMOUS | MAP_NORESERVE`
const MAP_FLAGS: c_int = 0x20 | 0x4000;
/// `MREMAP_MAYMOVE | MREMAP_FIXED`
const MREMAP_FLAGS: c_int = 0x1 | 0x2;

/// Memory with an unmapped page on each side.
pub struct Pages {
    reserved: Range<usize>,
    start: usize,
    size: usize,
    /// Whether a touch is a segmentation fault, except while a command has the pages open.
    is_protected: bool,
    openings: Cell<usize>,
}

/// While it lives, its pages can be touched.
pub struct Open<'a>(&'a Pages);

impl Pages {
    /// A multiple of the host's page size.
    pub const SIZE: usize = 64 << 10;
    /// No caller looks for a larger alignment within an allocation.
    const LONGEST_PERIOD: usize = 4 << 20;

    /// `alignment` is 0 or a power of two. The start has that one or a page's, and none of the
    /// larger ones up to its size, so a caller that cuts it into pieces does the same in each run.
    pub fn new(size: usize, alignment: usize, is_protected: bool) -> Option<Rc<Self>> {
        let alignment = alignment.max(Self::SIZE);
        let period = size.min(Self::LONGEST_PERIOD).next_power_of_two();
        let period = period.max(alignment.checked_mul(2)?);
        let length = size.checked_add(period)?.checked_add(2 * Self::SIZE)?;
        // SAFETY: a new anonymous mapping replaces nothing.
        let base = unsafe { mmap(0, length, PROT_NONE, MAP_FLAGS | MAP_PRIVATE, -1, 0) };
        if base == usize::MAX {
            return None;
        }
        let start = (base + 1 + alignment).next_multiple_of(period) - alignment;
        let reserved = base..base + length;
        let pages = Self { reserved, start, size, is_protected, openings: Cell::new(0) };
        (is_protected || pages.protect(PROT_READ_WRITE)).then(|| Rc::new(pages))
    }

    /// Pages that others can [`map`](Self::map).
    pub fn shareable(size: usize) -> Option<Rc<Self>> {
        Self::new(size, 0, false).filter(|pages| pages.replace(pages.range(), MAP_SHARED))
    }

    /// Has `part` show the memory of `source` from `offset` on.
    pub fn map(&self, part: Range<usize>, source: &Self, offset: usize) -> bool {
        assert!(self.holds(&part) && offset + part.len() <= source.size);
        let _open = self.open();
        // SAFETY: both ranges are within our own mappings, to which Rust holds no reference. An
        // old size of 0 makes a second mapping of shared pages, and leaves the first.
        unsafe {
            mremap(source.start + offset, 0, part.len(), MREMAP_FLAGS, part.start) == part.start
        }
    }

    /// Gives `part` memory of its own again.
    pub fn unmap(&self, part: Range<usize>) -> bool {
        self.replace(part, MAP_PRIVATE)
    }

    fn replace(&self, part: Range<usize>, sharing: c_int) -> bool {
        assert!(self.holds(&part));
        let (_open, flags) = (self.open(), MAP_FLAGS | MAP_FIXED | sharing);
        // SAFETY: the range is within our own mapping, to which Rust holds no reference.
        unsafe { mmap(part.start, part.len(), PROT_READ_WRITE, flags, -1, 0) == part.start }
    }

    fn holds(&self, part: &Range<usize>) -> bool {
        self.start <= part.start && part.end <= self.range().end
    }

    pub fn is_protected(&self) -> bool {
        self.is_protected
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.size
    }

    fn protect(&self, access: c_int) -> bool {
        // SAFETY: the range is within our own mapping, to which Rust holds no reference.
        unsafe { mprotect(self.start, self.size, access) == 0 }
    }

    pub fn open(&self) -> Open<'_> {
        if self.openings.replace(self.openings.get() + 1) == 0 && self.is_protected {
            assert!(self.protect(PROT_READ_WRITE), "the system refused to open device memory");
        }
        Open(self)
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        if self.0.openings.replace(self.0.openings.get() - 1) == 1 && self.0.is_protected {
            self.0.protect(PROT_NONE);
        }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and every span within it has ended.
        unsafe { munmap(self.reserved.start, self.reserved.len()) };
    }
}

/// A region that a command may read and write.
#[derive(Clone)]
pub struct Span {
    region: Region,
    pages: Option<Rc<Pages>>,
}

impl Span {
    /// `region`, if it lies within `pages`.
    pub fn of(pages: &Rc<Pages>, region: Region) -> Option<Self> {
        pages.holds(&region.bounds()).then(|| Self { region, pages: Some(pages.clone()) })
    }

    /// Memory that the driver did not allocate.
    ///
    /// # Safety
    ///
    /// The region is valid for each read and write that is made through the span.
    pub unsafe fn foreign(region: Region) -> Self {
        Self { region, pages: None }
    }

    pub fn region(&self) -> Region {
        self.region
    }

    fn open(&self) -> Option<Open<'_>> {
        self.pages.as_deref().map(Pages::open)
    }

    /// Copies from a span of the same extent.
    pub fn copy_from(&self, source: &Self) {
        assert_eq!(self.region.extent, source.region.extent);
        let _open = (self.open(), source.open());
        for (to, from) in self.region.rows().zip(source.region.rows()) {
            // SAFETY: each row is within its span, whose pages are open.
            unsafe { pointer::<u8>(to).copy_from(pointer(from), self.region.extent[0]) };
        }
    }

    /// Repeats `pattern` along each row, as often as it fits, and then a part of it.
    pub fn fill(&self, pattern: &[u8]) {
        let (_open, width) = (self.open(), self.region.extent[0]);
        let block = pattern.repeat(width.min(Pages::SIZE).div_ceil(pattern.len()).max(1));
        for row in self.region.rows() {
            for offset in (0..width).step_by(block.len()) {
                let size = block.len().min(width - offset);
                // SAFETY: the row is within the span, whose pages are open.
                unsafe { pointer::<u8>(row + offset).copy_from(block.as_ptr(), size) };
            }
        }
    }

    /// The bytes of the first row.
    pub fn read(&self) -> Vec<u8> {
        let (_open, Region { start, extent: [width, ..], .. }) = (self.open(), self.region);
        let mut bytes = vec![0; if self.region.is_empty() { 0 } else { width }];
        // SAFETY: the row is within the span, whose pages are open.
        unsafe { bytes.as_mut_ptr().copy_from(pointer(start), bytes.len()) };
        bytes
    }
}
