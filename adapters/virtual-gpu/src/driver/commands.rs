//! The commands that a list takes, other than launches.

use super::describe::{TICK, longest_pattern};
use super::events::{Event, timestamps};
use super::lists::{Events, List};
use super::memory::Place;
use super::timeline::{Access, Command, Order, now};
use super::{Code, Gpu, Handle, Result, require};
use crate::Rule;
use std::rc::Rc;

/// The last value of `ze_memory_advice_t`.
const LAST_ADVICE: u32 = 9;

impl Place {
    fn access(&self, is_write: bool) -> Access {
        Access { region: self.span.region(), is_write, within: self.within }
    }

    pub fn holder(&self) -> Option<Handle> {
        self.within.map(|(holder, _)| holder)
    }
}

fn transfer(accesses: Vec<Access>, work: impl Fn() + 'static) -> Command {
    let uses = accesses.iter().filter_map(|access| Some(access.within?.0)).collect();
    Command { work: Some(Rc::new(work)), accesses, uses, ..Command::default() }
}

impl Gpu {
    pub fn copy(&mut self, list: Handle, to: Place, from: Place, events: Events<'_>) -> Result {
        require(
            to.span.region().extent == from.span.region().extent,
            Code::ERROR_INVALID_ARGUMENT,
        )?;
        let accesses = vec![to.access(true), from.access(false)];
        let command = transfer(accesses, move || to.span.copy_from(&from.span));
        self.append(list, command, Order::Free, events)
    }

    pub fn fill(&mut self, list: Handle, to: Place, pattern: &[u8], events: Events<'_>) -> Result {
        let longest = longest_pattern(self.objects.get::<List>(list)?.ordinal);
        let fits = pattern.len().is_power_of_two() && pattern.len() <= longest;
        require(fits, Code::ERROR_INVALID_SIZE)?;
        let pattern = pattern.to_vec();
        let command = transfer(vec![to.access(true)], move || to.span.fill(&pattern));
        self.append(list, command, Order::Free, events)
    }

    /// A barrier with events waits for those alone, by `zeCommandListAppendBarrier`.
    pub fn barrier(&mut self, list: Handle, events: Events<'_>) -> Result {
        let order = if events.waits.is_empty() { Order::Barrier } else { Order::Stall };
        self.append(list, Command::default(), order, events)
    }

    pub fn append_waits(&mut self, list: Handle, waits: &[Handle]) -> Result {
        self.append(list, Command::default(), Order::Gate, Events { waits, ..Events::default() })
    }

    pub fn append_signal(&mut self, list: Handle, signal: Handle) -> Result {
        self.objects.get::<Event>(signal)?;
        self.append(list, Command::default(), Order::Stall, Events { signal, waits: &[] })
    }

    pub fn append_reset(&mut self, list: Handle, event: Handle) -> Result {
        let resets = Some(self.regular_signal(event)?);
        let command = Command { resets, uses: vec![event], ..Command::default() };
        self.append(list, command, Order::Stall, Events::default())
    }

    /// A prefetch or an advice, which changes nothing that can be seen.
    pub fn hint(&mut self, list: Handle, pointer: usize, advice: u32) -> Result {
        require(pointer != 0, Code::ERROR_INVALID_NULL_POINTER)?;
        if advice > LAST_ADVICE {
            self.report(Rule::UNDEFINED_VALUE, format!("{advice} is no ze_memory_advice_t"));
        }
        self.append(list, Command::default(), Order::Free, Events::default())
    }

    pub fn write_timestamp(&mut self, list: Handle, to: Place, events: Events<'_>) -> Result {
        let uses = Vec::from_iter(to.holder());
        let work = Rc::new(move || to.span.fill(&(now() / TICK).to_ne_bytes()));
        let command = Command { work: Some(work), uses, ..Command::default() };
        self.append(list, command, Order::Stall, events)
    }

    /// Has the device write each event's timestamps to the place that is paired with it.
    pub fn query_timestamps(
        &mut self,
        list: Handle,
        queries: Vec<(Handle, Place)>,
        events: Events<'_>,
    ) -> Result {
        let uses = queries.iter().filter_map(|(_, to)| to.holder()).collect();
        let slot = |(event, to)| -> Result<_> {
            Ok((self.objects.get::<Event>(event)?.slot.borrow().clone(), to))
        };
        let queries: Vec<(_, Place)> = queries.into_iter().map(slot).collect::<Result<_>>()?;
        let work = Rc::new(move || {
            for (slot, to) in &queries {
                let ticks = timestamps(&slot.borrow()).global;
                to.span.fill(
                    [ticks.kernelStart, ticks.kernelEnd].map(u64::to_ne_bytes).as_flattened(),
                );
            }
        });
        let command = Command { work: Some(work), uses, ..Command::default() };
        self.append(list, command, Order::Free, events)
    }
}
