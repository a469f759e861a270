//! Reserved addresses, and the physical memory that is mapped to them.
//!
//! A reservation is one allocation, so a command may span its mappings. Nothing checks that a
//! command keeps to mapped pages, and two mappings of the same memory are never a hazard.

use super::describe::{CARD_MEMORY, Device};
use super::host::Pages;
use super::memory::Allocation;
use super::{Code, Context, Gpu, Handle, Result, require};
use level_zero_sys::{ze_memory_access_attribute_t as Access, ze_memory_type_t as Type};
use std::ops::Range;
use std::rc::Rc;

pub struct Physical {
    pages: Rc<Pages>,
    device: Handle,
}

/// What is known of one reserved page.
#[derive(Clone, Copy, Default)]
pub struct Mapping {
    /// The device whose memory is mapped there, if any is.
    pub device: Handle,
    access: u32,
}

fn require_pages(start: usize, size: usize) -> Result {
    require(size > 0 && size.is_multiple_of(Pages::SIZE), Code::ERROR_UNSUPPORTED_SIZE)?;
    require(start.is_multiple_of(Pages::SIZE), Code::ERROR_UNSUPPORTED_ALIGNMENT)
}

fn require_defined(access: u32) -> Result {
    require(access <= Access::READONLY.0, Code::ERROR_INVALID_ENUMERATION)
}

impl Gpu {
    pub fn create_physical(
        &mut self,
        context: Handle,
        device: Handle,
        size: usize,
    ) -> Result<Handle> {
        self.objects.get::<Context>(context)?;
        self.objects.get::<Device>(device)?;
        require_pages(0, size)?;
        require(size as u64 <= CARD_MEMORY, Code::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let pages = Pages::shareable(size).ok_or(Code::ERROR_OUT_OF_HOST_MEMORY)?;
        self.memory.scramble(&pages);
        Ok(self.objects.add(context, Physical { pages, device }))
    }

    /// Gives the address of a new reservation.
    pub fn reserve(&mut self, context: Handle, size: usize) -> Result<usize> {
        self.objects.get::<Context>(context)?;
        require_pages(0, size)?;
        let pages = Pages::new(size, 0, self.profile.is_discrete);
        let pages = pages.ok_or(Code::ERROR_OUT_OF_HOST_MEMORY)?;
        let allocation =
            Allocation { pages, kind: Type::UNKNOWN, device: Handle::NULL, card: None };
        Ok(self.add_allocation(context, allocation))
    }

    /// The reservation that holds these whole pages, and their addresses.
    fn reserved(&self, start: usize, size: usize) -> Result<(Rc<Pages>, Range<usize>)> {
        require(start != 0, Code::ERROR_INVALID_NULL_POINTER)?;
        require_pages(start, size)?;
        let (handle, pages) = self.memory.find(start).ok_or(Code::ERROR_INVALID_ARGUMENT)?;
        let is_reserved = self.objects.get::<Allocation>(*handle)?.is_reserved();
        require(is_reserved && size <= pages.range().end - start, Code::ERROR_INVALID_ARGUMENT)?;
        Ok((pages.clone(), start..start + size))
    }

    pub fn map(
        &mut self,
        start: usize,
        size: usize,
        physical: Handle,
        offset: usize,
        access: u32,
    ) -> Result {
        let Physical { pages: source, device } = &*self.objects.get(physical)?;
        let (pages, range) = self.reserved(start, size)?;
        require_defined(access).and(require_pages(offset, size))?;
        require(offset.saturating_add(size) <= source.range().len(), Code::ERROR_INVALID_ARGUMENT)?;
        require(pages.map(range.clone(), source, offset), Code::ERROR_OUT_OF_HOST_MEMORY)?;
        let mapping = Mapping { device: *device, access };
        self.memory.mappings.extend(range.step_by(Pages::SIZE).map(|page| (page, mapping)));
        Ok(())
    }

    pub fn unmap(&mut self, start: usize, size: usize) -> Result {
        let (pages, range) = self.reserved(start, size)?;
        self.memory.mappings.retain(|page, _| !range.contains(page));
        require(pages.unmap(range), Code::ERROR_OUT_OF_HOST_MEMORY)
    }

    pub fn free_reservation(&mut self, start: usize, size: usize) -> Result {
        let (pages, range) = self.reserved(start, size)?;
        require(range == pages.range(), Code::ERROR_INVALID_ARGUMENT)?;
        self.unmap(start, size)?;
        self.end_allocation(start)
    }

    pub fn set_access(&mut self, start: usize, size: usize, access: u32) -> Result {
        require_defined(access)?;
        for page in self.reserved(start, size)?.1.step_by(Pages::SIZE) {
            self.memory.mappings.entry(page).or_default().access = access;
        }
        Ok(())
    }

    /// The mapping of the page that holds `address`.
    pub fn mapping(&self, address: usize) -> Mapping {
        self.memory.mappings.get(&(address - address % Pages::SIZE)).copied().unwrap_or_default()
    }

    /// The access of the first page, and how many bytes from there on have the same.
    pub fn access(&self, start: usize, size: usize) -> Result<(u32, usize)> {
        let (pages, access) = (self.reserved(start, size)?.1, self.mapping(start).access);
        let other = pages.step_by(Pages::SIZE).find(|page| self.mapping(*page).access != access);
        Ok((access, other.map_or(size, |page| page - start)))
    }
}
