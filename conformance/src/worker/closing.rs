//! A worker's last task. Unloading a driver takes a tenth of a run, so other work goes on meanwhile.

use super::linux::{Event, Process};
use super::protocol::Message;
use super::{Death, Ending, Record, Task, interruption};
use std::time::Duration;

/// A worker that has been told to shut its driver down and exit.
pub(crate) struct Closing {
    process: Process,
    limit: Duration,
    worker: usize,
}

impl Closing {
    pub(super) fn begin(mut process: Process, limit: Duration, worker: usize) -> Self {
        process.send(&[Task::Shutdown], limit);
        Self { process, limit, worker }
    }

    /// Waits for the worker's end, and calls `waiting` while that is slow to come.
    /// There is no record if the run is interrupted first.
    pub fn wait(self, waiting: &dyn Fn()) -> Option<Record> {
        let Self { mut process, limit, worker } = self;
        let (mut reply, mut output) = (None, None);
        let death = loop {
            match process.next(limit) {
                Event::Message(Message::Printed(text)) => output = Some(text),
                Event::Message(Message::Done(given)) => reply = Some(given),
                Event::Message(_) => {}
                Event::Silence if interruption().is_some() => return None,
                Event::Silence => waiting(),
                Event::Death(death) => break death,
            }
        };
        // The driver's exit handlers run after the reply, and are a part of its shutdown.
        let ending = match (death, reply) {
            (Death::Exit(0), Some(reply)) => Ending::Replied(reply),
            (death, _) => Ending::Died(death, None),
        };
        Some(Record { seen: Vec::new(), ending, output: process.last_output().or(output), worker })
    }
}
