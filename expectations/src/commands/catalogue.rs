//! The tests of `transfers` and `ordering`, each of which is one operation or one property.

use super::generate::{self, ADVICE, Draw, Focus, Link, Twist};
use super::operation::End;
use super::{Habit, Operation, Sequence, Shape, Usm, text};
use crate::constants::*;
use crate::family::{ORDERING, TRANSFERS, WORKLOADS};
use Operation::*;
use std::sync::LazyLock;

/// Commands of every engine that a device may have, for the tests of one way of ordering.
const COMMON: &[Operation] = &[Read, Write, Copy, Fill, UsmCopy, UsmFill, Kernel];
const ON_BUFFERS: &[Operation] = &[Read, Write, Copy, Fill, ReadRect, WriteRect, CopyRect, Map];
const BUFFERS: &str = "buffer_round_trip";
/// A sub-device has engines and memory of its own. All else is the same code as for its parent.
const ON_SUB_DEVICES: &[&str] = &[
    BUFFERS,
    "buffer_copy",
    "buffer_fill",
    "device_usm_round_trip",
    "device_usm_copy",
    "device_usm_fill",
];

type Theme = dyn Fn(&Sequence) -> bool + Send + Sync;

/// One test, which is a source of sequences.
pub struct Test {
    /// Stable, and in lower case.
    pub name: String,
    /// `transfers`, `ordering` or `workloads`.
    pub family: &'static str,
    /// What UR requires, for people.
    pub statement: String,
    /// The earlier tests that show whether its memory can be set up and read back at all, and
    /// whether its theme works by itself.
    pub controls: Vec<String>,
    /// Whether UR promises its statement. If not, whatever it finds is a warning.
    pub is_promised: bool,
    /// Whether its sequences are whole programs, which are dear to shrink and may spoil a worker.
    pub is_long: bool,
    /// Whether a sequence is worth repeating, to count the driver's objects that it leaves behind.
    pub takes_census: bool,
    /// Whether a sequence has what the test is about, where that is more than its commands.
    pub(super) theme: Option<Box<Theme>>,
    /// How many sequences are of edge cases. A quarter as many follow from the seed.
    edge_cases: usize,
    generate: Box<dyn Fn(&mut Draw) -> Sequence + Send + Sync>,
}

/// The earlier test that a fault belongs to.
#[derive(Debug, PartialEq, Eq)]
pub struct Owner {
    /// That test's.
    pub name: String,
    /// Whether the fault keeps the test that met it from being judged. An event's type does not.
    pub blocks: bool,
}

impl Test {
    /// Its sequences: the edge cases, which no seed changes, and then those of `seed`.
    pub fn sequences(&self, seed: u64) -> impl Iterator<Item = Sequence> + use<'_> {
        let mut draw = Draw::new(&self.name);
        (0..self.edge_cases + self.edge_cases.div_ceil(4)).map(move |index| {
            draw.case = index;
            if index == self.edge_cases {
                draw.stir(seed);
                draw.explores = true;
            }
            Sequence { salt: draw.next() as u32, ..(self.generate)(&mut draw) }
        })
    }

    /// The owner of a fault, if the `shrunk` sequence that shows it does without this test's theme,
    /// or is only about the event of one basic command.
    pub fn owner_of(&self, shrunk: &Sequence) -> Option<Owner> {
        let is_themed = self.theme.as_ref()?(shrunk);
        if let ([command], [Habit::ChecksTypes]) = (&shrunk.commands[..], &shrunk.habits[..]) {
            let operation = if command.operation == Compute { Kernel } else { command.operation };
            let name = format!("{}_event", subject(operation));
            return operation.is_basic().then_some(Owner { name, blocks: false });
        }
        let name = match self.is_long {
            _ if is_themed => return None,
            false => self.test_of_link(shrunk)?,
            // The first of the family has no theme, and takes what no later one does.
            true => {
                let family = tests().iter().filter(|test| test.family == self.family);
                let earlier = Vec::from_iter(family.take_while(|test| test.name != self.name));
                let has_theme = |test: &&&Self| test.theme.as_ref().is_some_and(|has| has(shrunk));
                &earlier.iter().rfind(has_theme).or(earlier.first())?.name
            }
        };
        Some(Owner { name: name.into(), blocks: true })
    }

    /// The earlier test of what keeps `sequence` in order, if this one is about a flag of a queue.
    pub fn test_of_link(&self, sequence: &Sequence) -> Option<&'static str> {
        if self.family != ORDERING || self.theme.is_none() {
            return None;
        }
        let has = |operation| sequence.commands.iter().any(|it| it.operation == operation);
        Some(if has(Barrier) {
            "barrier"
        } else if has(Finish) {
            "host_finishes_queue"
        } else if sequence.queues.len() > 1 {
            "wait_list_across_queues"
        } else if sequence.commands.iter().any(|command| !command.waits.is_empty()) {
            "wait_list"
        } else {
            "in_order_queue"
        })
    }

    /// Whether a sub-device has it too.
    pub fn is_for_sub_devices(&self) -> bool {
        ON_SUB_DEVICES.contains(&&*self.name)
    }
}

impl std::fmt::Debug for Test {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

/// Every test, each after its control.
pub fn tests() -> &'static [Test] {
    static TESTS: LazyLock<Vec<Test>> = LazyLock::new(|| {
        let mut list = List { tests: Vec::new(), family: TRANSFERS, control: None };
        list.transfers();
        (list.family, list.control) = (ORDERING, Some(BUFFERS.into()));
        list.links();
        list.each_operation();
        list.events();
        list.family = WORKLOADS;
        list.workloads();
        list.tests
    });
    &TESTS
}

pub(super) struct List {
    tests: Vec<Test>,
    family: &'static str,
    control: Option<String>,
}

impl List {
    pub(super) fn add(
        &mut self,
        name: impl Into<String>,
        statement: impl Into<String>,
        edge_cases: usize,
        generate: impl Fn(&mut Draw) -> Sequence + Send + Sync + 'static,
    ) -> &mut Test {
        self.tests.push(Test {
            name: name.into(),
            family: self.family,
            statement: statement.into(),
            controls: self.control.iter().cloned().collect(),
            is_promised: true,
            is_long: self.family == WORKLOADS,
            takes_census: self.family != WORKLOADS,
            theme: None,
            edge_cases,
            generate: Box::new(generate),
        });
        self.tests.last_mut().expect("it was added")
    }

    fn transfer(
        &mut self,
        name: &str,
        operation: Operation,
        focus: Focus,
        twist: Twist,
        cases: usize,
    ) {
        let statement = effect(operation, operation.function());
        self.add(name, statement, cases, move |draw| {
            generate::transfer(draw, operation, focus, twist)
        });
    }

    /// The tests of one kind of memory, behind its round trip.
    fn memory(&mut self, kind: &str, focus: Focus, operations: &[Operation], cases: usize) {
        let control = format!("{kind}_round_trip");
        let statement = "memory holds the bytes that it was made with, or was last given";
        self.control = None;
        self.add(&control, statement, 6, move |draw| generate::round_trip(draw, focus));
        self.control = Some(control);
        for &operation in operations {
            // Fills and rectangles have more to vary, and a copy of USM has nine pairs of ends.
            let is_rich = operation.fills() || operation.shape() == Shape::Rect;
            let factor = if is_rich || operation == UsmCopy { 2 } else { 1 };
            let name = format!("{kind}_{}", operation.name());
            self.transfer(&name, operation, focus, Twist::None, cases * factor);
        }
    }

    fn transfers(&mut self) {
        self.memory("buffer", Focus::Any, ON_BUFFERS, 16);
        self.transfer("buffer_fill_wide_pattern", Fill, Focus::Any, Twist::WidePattern, 6);
        for operation in Operation::basic() {
            let Some(function) = operation.appended() else { continue };
            let name =
                format!("command_buffer_{}", subject(operation).trim_start_matches("buffer_"));
            let cases = if operation == Advise { ADVICE } else { 8 };
            self.add(name, effect(operation, function), cases, move |draw| {
                generate::recorded(draw, operation)
            });
        }
        self.memory("copied_buffer", Focus::Copied, ON_BUFFERS, 16);
        self.memory("sub_buffer", Focus::SubBuffer, ON_BUFFERS, 8);
        self.memory("host_pointer_buffer", Focus::HostPointer, ON_BUFFERS, 8);
        self.memory("host_allocated_buffer", Focus::HostAllocated, ON_BUFFERS, 8);
        self.memory("host_allocated_copy", Focus::HostAllocatedCopy, &[], 0);
        for (name, kind) in
            [("host_usm", Usm::Host), ("shared_usm", Usm::Shared), ("device_usm", Usm::Device)]
        {
            self.memory(name, Focus::Usm(kind), &[UsmFill, UsmFill2d, UsmCopy, UsmCopy2d], 9);
        }
        self.transfer("usm_fill_wide_pattern", UsmFill, Focus::Any, Twist::WidePattern, 6);
        self.transfer("usm_fill_odd_pattern", UsmFill, Focus::Any, Twist::OddPattern, 5);
        self.transfer("usm_fill_unaligned", UsmFill, Focus::Any, Twist::Unaligned, 15);
        self.transfer("usm_prefetch", Prefetch, Focus::Any, Twist::None, 6);
        self.transfer("usm_advise", Advise, Focus::Any, Twist::None, ADVICE);
        // Only managed memory takes most advice.
        self.transfer("shared_usm_advise", Advise, Focus::Usm(Usm::Shared), Twist::None, ADVICE);
        for dimensions in 1..=3 {
            let (kind, focus) = (format!("image_{dimensions}d"), Focus::Image(dimensions));
            self.memory(&kind, focus, &[ImageRead, ImageWrite, ImageCopy], 8);
            for operation in [ImageRead, ImageWrite].into_iter().filter(|_| dimensions > 1) {
                let name = format!("{kind}_{}_pitched", operation.name());
                self.transfer(&name, operation, focus, Twist::Pitched, 6);
            }
        }
    }

    /// The tests of each way of ordering, and of each flag of a queue.
    fn links(&mut self) {
        let barrier = "urEnqueueEventsWaitWithBarrier";
        let whole = "with no wait list waits for all the earlier commands of its queue";
        let holds = "and the later commands of its queue wait for it";
        #[rustfmt::skip]
        let links: [(_, _, String); 14] = [
            ("in_order_queue", Link::InOrder, "a queue that is not out of order runs its commands one after another".into()),
            ("wait_list", Link::WaitList, "a command starts once every event of its wait list is complete".into()),
            ("wait_list_across_queues", Link::OtherQueue, "a command waits for its wait list, whichever queue the events are from".into()),
            ("barrier", Link::Whole(Barrier), format!("{barrier} {whole}, {holds}")),
            ("barrier_with_list", Link::Listed(Barrier), format!("{barrier} waits for each event of its list, {holds}")),
            ("barrier_ext", Link::Whole(BarrierExt), format!("{barrier}Ext {whole}, {holds}")),
            ("barrier_ext_with_list", Link::Listed(BarrierExt), format!("{barrier}Ext waits for each event of its list, {holds}")),
            ("barrier_signals", Link::EventOf(Barrier), format!("the event of {barrier} completes after the commands that it waits for")),
            ("barrier_ext_signals", Link::EventOf(BarrierExt), format!("the event of {barrier}Ext completes after the commands that it waits for")),
            ("events_wait", Link::Whole(Marker), format!("urEnqueueEventsWait {whole}")),
            ("events_wait_with_list", Link::Listed(Marker), "urEnqueueEventsWait completes after each event of its list".into()),
            ("host_waits_for_events", Link::Host(Wait), "urEventWait returns once every event of its list is complete".into()),
            ("host_finishes_queue", Link::Host(Finish), "urQueueFinish returns once every command of the queue is complete".into()),
            ("host_polls_event", Link::Host(Poll), "urQueueFlush issues a command, whose status is COMPLETE only once it has run".into()),
        ];
        for (name, link, statement) in links {
            self.add(name, statement, COMMON.len(), move |draw| {
                let operation = draw.pick(COMMON);
                generate::linked(draw, link, operation, 0)
            });
        }
        self.add(
            "blocking_calls",
            "a blocking call returns once its data is in the host's memory",
            8,
            |draw| {
                let operation =
                    draw.pick(&[Read, ReadRect, Map, Map, ImageRead, UsmCopy, UsmCopy2d, UsmCopy]);
                generate::linked(draw, Link::Blocking, operation, 0)
            },
        );
        for &(flag, name) in text::queue_flags() {
            let eventless = [Link::InOrder, Link::Whole(Barrier), Link::Host(Finish)];
            let others = [Link::InOrder, Link::Whole(Barrier), Link::WaitList, Link::OtherQueue];
            let statement =
                format!("a queue with the flag {name} orders its commands as any other does");
            self.add(format!("queue_with_{}", name.to_lowercase()), statement, 4, move |draw| {
                let link = draw.pick(if flag == QUEUE_FLAG_DISCARD_EVENTS {
                    &eventless[..]
                } else {
                    &others
                });
                let operation = draw.pick(COMMON);
                generate::linked(draw, link, operation, flag)
            })
            .theme = Some(Box::new(move |it| it.queues.iter().any(|flags| flags & flag != 0)));
        }
        for (name, statement, in_order) in [
            (
                "in_order_command_buffer",
                "an in-order command buffer runs its commands one after another",
                true,
            ),
            (
                "sync_points",
                "a command of a command buffer waits for the sync points of its list",
                false,
            ),
        ] {
            self.add(name, statement, 2, move |draw| generate::sync_points(draw, in_order));
        }
        let statement = "threads may call at once, each with its own queue and memory";
        self.add("queues_in_threads", statement, 3, generate::threads);
    }

    /// Each function has its own code for its wait list.
    fn each_operation(&mut self) {
        let waits =
            |operation: &Operation| operation.ends()[1] != End::Nothing && *operation != Advise;
        for operation in Operation::basic().filter(waits) {
            let statement = format!(
                "{} starts after its wait list, and its event completes after it",
                operation.function()
            );
            let cases = if matches!(operation, Map | ImageWrite) { 12 } else { 3 };
            self.add(format!("{}_waits", subject(operation)), statement, cases, move |draw| {
                let link = draw.pick(&[Link::WaitList, Link::OtherQueue, Link::InOrder]);
                generate::linked(draw, link, operation, 0)
            });
        }
    }

    /// What an event says of its command's type needs no control.
    fn events(&mut self) {
        self.control = None;
        for operation in Operation::enqueued() {
            let statement = format!("the event of {} tells of that command", operation.function());
            let cases = if matches!(operation, Map | Unmap) { 12 } else { 4 };
            let name = format!("{}_event", subject(operation));
            self.add(name, statement, cases, move |draw| generate::event(draw, operation));
        }
        self.control = Some(BUFFERS.into());
        let statement = "an event's times are those of its own command";
        self.add("event_times", statement, Operation::enqueued().count(), generate::timed);
        let [complete, running, submitted] =
            [EXECUTION_INFO_COMPLETE, EXECUTION_INFO_RUNNING, EXECUTION_INFO_SUBMITTED];
        let statement = "urEventSetCallback has the function called once, when the command \
            reaches or has passed that status";
        for (name, statuses) in [
            ("callback_when_complete", vec![complete]),
            ("callback_when_running", vec![running]),
            ("callback_when_submitted", vec![submitted]),
            ("callbacks_on_one_event", vec![complete, complete]),
        ] {
            self.add(name, statement, 4, move |draw| generate::callbacks(draw, &statuses));
        }
    }
}

/// An operation's name, with the kind of memory that it is for.
fn subject(operation: Operation) -> String {
    let kind =
        ["Buffer", "Image", "USM"].into_iter().find(|kind| operation.function().contains(kind));
    kind.map_or(operation.name().into(), |kind| {
        format!("{}_{}", kind.to_lowercase(), operation.name())
    })
}

fn effect(operation: Operation, function: &str) -> String {
    match operation {
        Map => "a mapping shows the buffer's bytes, as does a host pointer that the buffer uses, \
            and the unmap keeps what the host wrote"
            .into(),
        Prefetch | Advise => format!("{function} is a hint, and changes no byte"),
        _ if operation.fills() => {
            format!("{function} repeats its pattern over its region, and changes no other byte")
        }
        _ => format!("{function} gives its region the source's bytes, and changes no other byte"),
    }
}
