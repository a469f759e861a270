//! The state of an event or a fence.

use super::{Epoch, Id};
use crate::driver::describe::TICK;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Instant;

/// The device's clock, in nanoseconds. It is never 0.
pub fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    1_000_000_000 + START.elapsed().as_nanos() as u64
}

/// `start`, and the present once that is a later tick. A caller takes an end that is no later than
/// its start for a counter that has wrapped.
pub(super) fn since(start: u64) -> [u64; 2] {
    let end = std::iter::repeat_with(now).find(|end| end / TICK > start / TICK);
    [start, end.expect("time goes on")]
}

/// How a signal came to be raised.
#[derive(Clone, Copy, Debug)]
pub struct Raised {
    /// The command that raised it, unless the host did.
    pub(super) by: Option<Id>,
    pub(super) epoch: Epoch,
    /// When that command started and ended.
    pub times: [u64; 2],
}

#[derive(Default)]
struct State {
    raised: Option<Raised>,
    /// The pending commands that will raise it, oldest first.
    promised: Vec<Id>,
}

/// A flag that commands and the host raise, reset and wait for. Clones share it.
#[derive(Clone, Default)]
pub struct Signal(Rc<RefCell<State>>);

impl Signal {
    /// A signal that starts raised, and so orders nothing.
    pub fn already_raised() -> Self {
        let signal = Self::default();
        signal.raise(Raised { by: None, epoch: 0, times: [0; 2] });
        signal
    }

    pub fn raised(&self) -> Option<Raised> {
        self.0.borrow().raised
    }

    /// Whether nothing has raised it, and nothing that was submitted will.
    pub fn is_unused(&self) -> bool {
        self.raised().is_none() && self.raiser().is_none()
    }

    pub fn reset(&self) {
        self.0.borrow_mut().raised = None;
    }

    pub(super) fn promise(&self, by: Id) {
        self.0.borrow_mut().promised.push(by);
    }

    pub(super) fn raiser(&self) -> Option<Id> {
        self.0.borrow().promised.first().copied()
    }

    /// To raise a raised signal changes only its times: a wait may have passed on the first.
    pub(super) fn raise(&self, raised: Raised) {
        let mut state = self.0.borrow_mut();
        state.promised.retain(|id| Some(*id) != raised.by);
        state.raised.get_or_insert(raised).times = raised.times;
    }
}
