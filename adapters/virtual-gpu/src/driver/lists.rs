//! Queues and command lists: how an appended command comes to be submitted.

use super::describe::Device;
use super::events::{Event, Fence, Slot};
use super::timeline::{Command, Order, Origin, Signal, Stream};
use super::{Code, Context, Gpu, Handle, Refusal, Result, require};
use crate::Rule;
use level_zero_sys::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A command queue, or the one within an immediate list.
pub struct Queue {
    context: Handle,
    device: Handle,
    pub desc: ze_command_queue_desc_t,
    stream: RefCell<Stream>,
}

pub struct List {
    pub context: Handle,
    pub device: Handle,
    pub ordinal: u32,
    is_in_order: bool,
    /// An immediate list submits to this. A regular one records.
    pub queue: Option<Queue>,
    recorded: RefCell<Vec<Appended>>,
    is_closed: Cell<bool>,
}

/// The events that a call gives with a command.
#[derive(Clone, Copy, Default)]
pub struct Events<'a> {
    pub signal: Handle,
    pub waits: &'a [Handle],
}

/// A command whose events are looked up anew for each submission.
#[derive(Clone)]
struct Appended {
    command: Command,
    order: Order,
    waits: Vec<Slot>,
    signal: Option<(Rc<Event>, Slot)>,
}

fn wrong_state<T>(list: Handle, state: &str) -> Result<T> {
    Err(Refusal::Broke(Rule::LIST_STATE, format!("{list} is {state}")))
}

impl Gpu {
    fn queue(
        &self,
        context: Handle,
        device: Handle,
        desc: ze_command_queue_desc_t,
    ) -> Result<Queue> {
        self.objects.get::<Context>(context)?;
        self.objects.get::<Device>(device)?;
        let engines = self.profile.engines.get(desc.ordinal as usize);
        require(engines.is_some_and(|count| desc.index < *count), Code::ERROR_INVALID_ARGUMENT)?;
        require(desc.mode.0 <= 2 && desc.priority.0 <= 2, Code::ERROR_INVALID_ENUMERATION)?;
        Ok(Queue { context, device, desc, stream: RefCell::default() })
    }

    pub fn create_queue(
        &mut self,
        context: Handle,
        device: Handle,
        desc: ze_command_queue_desc_t,
    ) -> Result<Handle> {
        Ok(self.objects.add(context, self.queue(context, device, desc)?))
    }

    /// Makes a list for the engines that `desc` names.
    pub fn create_list(
        &mut self,
        context: Handle,
        device: Handle,
        desc: ze_command_queue_desc_t,
        is_immediate: bool,
    ) -> Result<Handle> {
        let list = List {
            context,
            device,
            ordinal: desc.ordinal,
            is_in_order: desc.flags.contains(ze_command_queue_flags_t::IN_ORDER),
            queue: Some(self.queue(context, device, desc)?).filter(|_| is_immediate),
            recorded: RefCell::default(),
            is_closed: Cell::new(false),
        };
        Ok(self.objects.add(context, list))
    }

    pub fn close_list(&mut self, handle: Handle) -> Result {
        let list = self.objects.get::<List>(handle)?;
        if list.queue.is_none() && list.is_closed.replace(true) {
            self.report(Rule::CLOSED_TWICE, format!("{handle} is closed already"));
        }
        Ok(())
    }

    pub fn reset_list(&mut self, handle: Handle) -> Result {
        let list = self.objects.get::<List>(handle)?;
        self.expect_idle(handle, Rule::IN_FLIGHT);
        list.recorded.take();
        list.is_closed.set(false);
        Ok(())
    }

    /// Like Intel's driver, this one lets an immediate list's commands end first.
    pub fn destroy_list(&mut self, handle: Handle) -> Result {
        if let Some(queue) = &self.objects.get::<List>(handle)?.queue {
            self.expect_idle(handle, Rule::TOLERATED_IN_FLIGHT);
            self.timeline.wait(&queue.stream.borrow().end());
        }
        self.destroy::<List>(handle)
    }

    /// Checks the events of a command, and takes their present states.
    fn bind(
        &mut self,
        (handle, list): (Handle, &List),
        mut command: Command,
        order: Order,
        events: Events<'_>,
    ) -> Result<Appended> {
        command.origin = Origin(self.call, handle);
        command.uses.push(handle);
        let mut event = |handle: Handle| -> Result<Rc<Event>> {
            let event = self.objects.get::<Event>(handle)?;
            // A counter-based event may be reused or destroyed at any time.
            if !event.is_counter_based {
                command.uses.push(handle);
            }
            if event.context != list.context {
                let detail = format!("{handle} is of {}, not {}", event.context, list.context);
                self.report(Rule::OTHER_CONTEXT, detail);
            }
            Ok(event)
        };
        let waits = events.waits.iter().map(|handle| Ok(event(*handle)?.slot.borrow().clone()));
        let waits = waits.collect::<Result<_>>()?;
        let signal = events.signal.non_null().map(event).transpose()?;
        if let Some(event) = signal.as_ref().filter(|event| event.is_counter_based) {
            if !list.is_in_order {
                let detail =
                    format!("{} is counter-based, and {handle} is not in order", events.signal);
                return Err(Refusal::Broke(Rule::COUNTER_BASED, detail));
            }
            event.slot.take();
        }
        let signal = signal.map(|event| (event.clone(), event.slot.borrow().clone()));
        Ok(Appended { command, order, waits, signal })
    }

    pub fn append(
        &mut self,
        handle: Handle,
        command: Command,
        order: Order,
        events: Events<'_>,
    ) -> Result {
        let list = self.objects.get::<List>(handle)?;
        if list.is_closed.get() {
            // Level Zero's own tests expect success, and that the command never runs.
            self.report(Rule::LIST_STATE, format!("{handle} is closed"));
            return Ok(());
        }
        let appended = self.bind((handle, &list), command, order, events)?;
        self.timeline.on_append();
        match &list.queue {
            Some(queue) => {
                self.submit((handle, queue), appended, list.is_in_order);
                self.end_submission(handle, queue)
            }
            None => {
                list.recorded.borrow_mut().push(appended);
                Ok(())
            }
        }
    }

    fn submit(&mut self, (owner, queue): (Handle, &Queue), appended: Appended, is_in_order: bool) {
        let Appended { mut command, order, waits, signal } = appended;
        command.uses.extend([owner, queue.context, queue.device]);
        command.waits = waits.iter().map(|slot| slot.borrow().clone()).collect();
        if let Some((event, slot)) = signal {
            if event.is_counter_based && !slot.borrow().is_unused() {
                slot.replace(Signal::default());
            }
            command.raises = Some(slot.borrow().clone());
            event.slot.replace(slot);
        }
        queue.stream.borrow_mut().submit(&mut self.timeline, command, order, is_in_order);
    }

    fn end_submission(&mut self, owner: Handle, queue: &Queue) -> Result {
        if queue.desc.mode != ze_command_queue_mode_t::SYNCHRONOUS {
            return Ok(());
        }
        self.synchronize(owner, queue.stream.borrow().end(), u64::MAX)
    }

    /// The lists of `handles`, if each is fit to be executed on `queue`.
    fn executable(&mut self, queue: &Queue, handles: &[Handle]) -> Result<Vec<Rc<List>>> {
        require(!handles.is_empty(), Code::ERROR_INVALID_SIZE)?;
        let check = |&handle: &Handle| {
            let list = self.objects.get::<List>(handle)?;
            if !list.is_closed.get() {
                return wrong_state(
                    handle,
                    if list.queue.is_some() { "immediate" } else { "open" },
                );
            }
            if list.ordinal != queue.desc.ordinal {
                let (own, other) = (list.ordinal, queue.desc.ordinal);
                let detail = format!("{handle} is for queue group {own}, not {other}");
                return Err(Refusal::Broke(Rule::WRONG_QUEUE, detail));
            }
            let ended = list.recorded.borrow().iter().find_map(|Appended { command, .. }| {
                let ended = command.uses.iter().find(|used| !self.objects.exists(**used))?;
                Some(format!("{} uses {ended}, which has been destroyed", command.origin))
            });
            ended.into_iter().for_each(|detail| self.report(Rule::AFTER_END, detail));
            Ok(list)
        };
        handles.iter().map(check).collect()
    }

    fn submit_lists(&mut self, to: (Handle, &Queue), lists: &[Rc<List>]) {
        for list in lists {
            to.1.stream.borrow_mut().start_list();
            for appended in list.recorded.borrow().iter() {
                self.submit(to, appended.clone(), list.is_in_order);
            }
        }
    }

    pub fn execute(&mut self, handle: Handle, lists: &[Handle], fence: Handle) -> Result {
        let queue = self.objects.get::<Queue>(handle)?;
        let mut end = Command { origin: Origin(self.call, handle), ..Command::default() };
        if fence != Handle::NULL {
            end.raises = Some(self.objects.get::<Fence>(fence)?.0.clone());
            end.uses = vec![fence];
            if self.objects.parent(fence) != handle {
                let detail = format!("{fence} was not made from {handle}");
                return Err(Refusal::Broke(Rule::WRONG_QUEUE, detail));
            }
        }
        let executable = self.executable(&queue, lists)?;
        lists.iter().for_each(|list| self.expect_idle(*list, Rule::IN_FLIGHT));
        self.submit_lists((handle, &queue), &executable);
        // "Synchronization Primitives" makes a fence a barrier.
        let order = if fence == Handle::NULL { Order::Stall } else { Order::Barrier };
        queue.stream.borrow_mut().submit(&mut self.timeline, end, order, false);
        self.end_submission(handle, &queue)
    }

    /// Appends regular lists to an immediate one, as one command.
    pub fn append_lists(&mut self, handle: Handle, lists: &[Handle], events: Events<'_>) -> Result {
        let list = self.objects.get::<List>(handle)?;
        let Some(queue) = &list.queue else { return wrong_state(handle, "not immediate") };
        let executable = self.executable(queue, lists)?;
        let (waits, signal) =
            (Events { signal: Handle::NULL, ..events }, Events { waits: &[], ..events });
        let order = if list.is_in_order { Order::Barrier } else { Order::Stall };
        let start = self.bind((handle, &list), Command::default(), order, waits)?;
        let end = self.bind((handle, &list), Command::default(), Order::Barrier, signal)?;
        self.submit((handle, queue), start, false);
        self.submit_lists((handle, queue), &executable);
        if end.signal.is_some() {
            self.submit((handle, queue), end, false);
        } else {
            // This barrier is ours alone, so the caller need not wait for it.
            let end = Command { origin: end.command.origin, ..Command::default() };
            queue.stream.borrow_mut().submit(&mut self.timeline, end, Order::Barrier, false);
        }
        self.end_submission(handle, queue)
    }

    pub fn await_queue(&mut self, handle: Handle, timeout: u64) -> Result {
        let end = self.objects.get::<Queue>(handle)?.stream.borrow().end();
        self.synchronize(handle, end, timeout)
    }

    pub fn await_list(&mut self, handle: Handle, timeout: u64) -> Result {
        let list = self.objects.get::<List>(handle)?;
        let Some(queue) = &list.queue else { return wrong_state(handle, "not immediate") };
        self.synchronize(handle, queue.stream.borrow().end(), timeout)
    }
}
