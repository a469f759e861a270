//! Allocations. Fresh and freed memory holds noise, and a discrete card's is closed to the host.

use super::describe::{CARD_MEMORY, Device, LARGEST_ALLOCATION};
use super::host::{Pages, Span};
use super::region::Region;
use super::reservations::Mapping;
use super::{Code, Context, Gpu, Handle, Refusal, Result, require};
use crate::Rule;
use level_zero_sys::ze_memory_type_t as Type;
use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::{Rc, Weak};

/// So many freed allocations keep their addresses, so that a later use of one is noticed.
const QUARANTINE: usize = 16;
/// The bytes at each end of an allocation that get noise. The rest is not mapped until it is used.
const NOISY: usize = 4 << 20;

pub struct Allocation {
    pub pages: Rc<Pages>,
    /// A reservation of addresses has none.
    pub kind: Type,
    /// The device that it was made for, if any.
    pub device: Handle,
    /// The card whose memory it takes up.
    pub card: Option<u32>,
}

impl Allocation {
    pub fn is_reserved(&self) -> bool {
        self.kind == Type::UNKNOWN
    }
}

/// The memory that one side of a command names.
#[derive(Clone)]
pub struct Place {
    pub span: Span,
    /// The allocation or the image that holds it, and that one's address.
    pub within: Option<(Handle, usize)>,
}

pub struct Memory {
    /// The allocations by their addresses, with those in quarantine.
    by_address: BTreeMap<usize, (Handle, Rc<Pages>)>,
    freed: VecDeque<usize>,
    /// The reserved pages that are mapped or were given an access, by their addresses.
    pub mappings: BTreeMap<usize, Mapping>,
    /// The pages that the host cannot touch. A kernel with indirect access opens them all.
    pub protected: Rc<RefCell<Vec<Weak<Pages>>>>,
    /// No byte of it is 0, and its length is prime, so that it looks like no fill.
    noise: Vec<u8>,
}

impl Memory {
    pub fn new(seed: u32) -> Self {
        let step = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
        let states = std::iter::successors(Some(seed), step).skip(1);
        let noise = states.map(|state| ((state >> 24) as u8).max(1)).take(4099).collect();
        Self {
            by_address: BTreeMap::new(),
            freed: VecDeque::new(),
            mappings: BTreeMap::new(),
            protected: Rc::default(),
            noise,
        }
    }

    pub fn scramble(&self, pages: &Rc<Pages>) {
        let (range, _open) = (pages.range(), pages.open());
        let head = range.len().min(NOISY);
        let tail = (range.len() - head).min(NOISY);
        let ends = [Region::linear(range.start, head), Region::linear(range.end - tail, tail)];
        for span in ends.into_iter().filter_map(|region| Span::of(pages, region)) {
            span.fill(&self.noise);
        }
    }

    /// The allocation that holds `address`, even if it was freed a short while ago.
    pub fn find(&self, address: usize) -> Option<&(Handle, Rc<Pages>)> {
        let (_, found) = self.by_address.range(..=address).next_back()?;
        found.1.range().contains(&address).then_some(found)
    }
}

/// What the caller asks to have allocated.
pub struct Request {
    pub kind: Type,
    pub device: Handle,
    pub size: usize,
    pub alignment: usize,
    /// Whether it may be larger than the device's largest allocation.
    pub is_relaxed: bool,
}

impl Gpu {
    /// Gives the address of a new allocation.
    pub fn allocate(&mut self, context: Handle, request: Request) -> Result<usize> {
        let Request { kind, device, size, alignment, is_relaxed } = request;
        self.objects.get::<Context>(context)?;
        let has_device = kind == Type::DEVICE || device != Handle::NULL;
        let card = if has_device { Some(self.objects.get::<Device>(device)?.card) } else { None };
        let limit = if is_relaxed { CARD_MEMORY } else { LARGEST_ALLOCATION };
        require((1..=limit).contains(&(size as u64)), Code::ERROR_UNSUPPORTED_SIZE)?;
        require(alignment == 0 || alignment.is_power_of_two(), Code::ERROR_UNSUPPORTED_ALIGNMENT)?;

        let card = card.filter(|_| kind == Type::DEVICE);
        if card.is_some() {
            let neighbours = self.objects.all::<Allocation>().filter(|(_, it)| it.card == card);
            let used: usize = neighbours.map(|(_, it)| it.pages.range().len()).sum();
            require((used + size) as u64 <= CARD_MEMORY, Code::ERROR_OUT_OF_DEVICE_MEMORY)?;
        }
        let is_protected = card.is_some() && self.profile.is_discrete;
        let pages = Pages::new(size, alignment, is_protected);
        let pages = pages.ok_or(Code::ERROR_OUT_OF_HOST_MEMORY)?;
        self.memory.scramble(&pages);
        Ok(self.add_allocation(context, Allocation { pages, kind, device, card }))
    }

    /// Gives its address.
    pub fn add_allocation(&mut self, context: Handle, allocation: Allocation) -> usize {
        let pages = allocation.pages.clone();
        if pages.is_protected() {
            let mut protected = self.memory.protected.borrow_mut();
            protected.retain(|pages| pages.strong_count() > 0);
            protected.push(Rc::downgrade(&pages));
        }
        let address = pages.range().start;
        self.memory.by_address.insert(address, (self.objects.add(context, allocation), pages));
        address
    }

    /// The allocation that holds `address`, unless it has been freed.
    pub fn allocation_at(&self, address: usize) -> Option<(Handle, Rc<Allocation>)> {
        let (handle, _) = self.memory.find(address)?;
        Some((*handle, self.objects.get(*handle).ok()?))
    }

    pub fn free(&mut self, address: usize) -> Result {
        require(address != 0, Code::ERROR_INVALID_NULL_POINTER)?;
        let is_reserved = self.allocation_at(address).is_some_and(|(_, it)| it.is_reserved());
        require(!is_reserved, Code::ERROR_INVALID_ARGUMENT)?;
        self.end_allocation(address)
    }

    /// Ends the allocation or the reservation that starts at `address`.
    pub fn end_allocation(&mut self, address: usize) -> Result {
        let found = self.memory.by_address.get(&address);
        let (handle, pages) = found.ok_or(Code::ERROR_INVALID_ARGUMENT)?.clone();
        self.destroy::<Allocation>(handle)?;
        self.memory.scramble(&pages);
        self.memory.freed.push_back(address);
        if self.memory.freed.len() > QUARANTINE
            && let Some(oldest) = self.memory.freed.pop_front()
        {
            self.memory.by_address.remove(&oldest);
        }
        Ok(())
    }

    /// Frees an allocation once its commands have ended. The host learns that they have.
    pub fn free_when_idle(&mut self, address: usize) -> Result {
        if let Some((handle, _)) = self.allocation_at(address) {
            self.timeline.wait(&self.timeline.users_of(handle));
        }
        self.free(address)
    }

    /// The place of a region that the caller reached from `pointer`, if that is the driver's memory.
    pub fn place(&self, pointer: usize, region: Region) -> Result<Option<Place>> {
        require(pointer != 0, Code::ERROR_INVALID_NULL_POINTER)?;
        let Some((handle, pages)) = self.memory.find(pointer) else { return Ok(None) };
        self.objects.get::<Allocation>(*handle)?;
        let (range, bounds) = (pages.range(), region.bounds());
        let span = Span::of(pages, region).ok_or_else(|| {
            let [start, end] = [bounds.start, bounds.end].map(|at| at - range.start);
            let detail = format!("bytes {start}..{end} of {handle}, which has {}", range.len());
            Refusal::Broke(Rule::OUT_OF_BOUNDS, detail)
        })?;
        Ok(Some(Place { span, within: Some((*handle, range.start)) }))
    }
}
