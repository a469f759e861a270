//! Events and fences.

use super::describe::TICK;
use super::lists::Queue;
use super::timeline::{Goal, Signal};
use super::{Code, Context, Gpu, Handle, Refusal, Result, require};
use crate::Rule;
use level_zero_sys::*;
use std::cell::RefCell;
use std::rc::Rc;

pub struct Pool {
    pub desc: ze_event_pool_desc_t,
    is_counter_based: bool,
}

/// The signal that a command raises or waits for. A regular list may be executed again, and a
/// counter-based event of it then stands for the new execution. So the signal can be replaced.
pub type Slot = Rc<RefCell<Signal>>;

pub struct Event {
    pub context: Handle,
    pub is_counter_based: bool,
    /// The scopes of its signal and of its wait.
    pub scopes: [u32; 2],
    /// A regular event keeps one slot. A counter-based one has that of the latest command that
    /// was given it to signal.
    pub slot: RefCell<Slot>,
}

impl Event {
    /// A counter-based event starts as signalled.
    pub fn new(context: Handle, is_counter_based: bool, scopes: [u32; 2]) -> Self {
        let signal = if is_counter_based { Signal::already_raised() } else { Signal::default() };
        Self {
            context,
            is_counter_based,
            scopes,
            slot: RefCell::new(Rc::new(RefCell::new(signal))),
        }
    }

    pub fn signal(&self) -> Signal {
        self.slot.borrow().borrow().clone()
    }
}

pub struct Fence(pub Signal);

/// When the command that raised `signal` started and ended, in ticks.
pub fn timestamps(signal: &Signal) -> ze_kernel_timestamp_result_t {
    let [start, end] = signal.raised().map_or([0; 2], |raised| raised.times);
    let ticks = ze_kernel_timestamp_data_t { kernelStart: start / TICK, kernelEnd: end / TICK };
    ze_kernel_timestamp_result_t { global: ticks, context: ticks }
}

impl Gpu {
    pub fn create_pool(
        &mut self,
        context: Handle,
        desc: ze_event_pool_desc_t,
        is_counter_based: bool,
    ) -> Result<Handle> {
        self.objects.get::<Context>(context)?;
        require(desc.count > 0, Code::ERROR_INVALID_SIZE)?;
        require(!desc.flags.contains(ze_event_pool_flags_t::IPC), Code::ERROR_UNSUPPORTED_FEATURE)?;
        Ok(self.objects.add(context, Pool { desc, is_counter_based }))
    }

    pub fn create_event(&mut self, pool: Handle, desc: &ze_event_desc_t) -> Result<Handle> {
        let Pool { desc: ze_event_pool_desc_t { count, .. }, is_counter_based } =
            *self.objects.get(pool)?;
        require(desc.index < count, Code::ERROR_INVALID_ARGUMENT)?;
        let scopes = [desc.signal, desc.wait];
        Ok(self.objects.add(pool, Event::new(self.objects.parent(pool), is_counter_based, scopes)))
    }

    /// The signal of an event that may be reset, and signalled by the host.
    pub fn regular_signal(&self, handle: Handle) -> Result<Signal> {
        let event = self.objects.get::<Event>(handle)?;
        if event.is_counter_based {
            return Err(Refusal::Broke(Rule::COUNTER_BASED, format!("{handle} is counter-based")));
        }
        Ok(event.signal())
    }

    pub fn signal_event(&mut self, event: Handle) -> Result {
        self.timeline.raise(&self.regular_signal(event)?);
        Ok(())
    }

    pub fn reset_event(&mut self, event: Handle) -> Result {
        self.regular_signal(event)?.reset();
        self.expect_idle(event, Rule::RESET_IN_FLIGHT);
        Ok(())
    }

    pub fn await_event(&mut self, event: Handle, timeout: u64) -> Result {
        self.synchronize(event, Goal::Signal(self.objects.get::<Event>(event)?.signal()), timeout)
    }

    pub fn create_fence(&mut self, queue: Handle, is_signalled: bool) -> Result<Handle> {
        self.objects.get::<Queue>(queue)?;
        let signal = if is_signalled { Signal::already_raised() } else { Signal::default() };
        Ok(self.objects.add(queue, Fence(signal)))
    }

    pub fn reset_fence(&mut self, fence: Handle) -> Result {
        self.objects.get::<Fence>(fence)?.0.reset();
        self.expect_idle(fence, Rule::RESET_IN_FLIGHT);
        Ok(())
    }

    pub fn await_fence(&mut self, fence: Handle, timeout: u64) -> Result {
        self.synchronize(fence, Goal::Signal(self.objects.get::<Fence>(fence)?.0.clone()), timeout)
    }
}
