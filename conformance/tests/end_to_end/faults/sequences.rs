//! The faults of `transfers` and `ordering`, drawn from each test's operation or name.

use super::{Driver, Round, Row, Trip};
use ur_conform_expectations::commands::{
    self, Command, Mode, Operation, Shape, Storage, Test, Usm,
};
use ur_conform_expectations::constants::QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;
use ur_conform_expectations::family::{ORDERING, TRANSFERS};

/// Whether wrong bytes lie inside a region or outside depends on the sequence.
const ANY: &str = "*";
const WRONG_BYTES: &str = "command WRONG_BYTES";
const NO_WAITS: &str = "numEventsInWaitList:=0 phEventWaitList:=0";
/// The command is over before its call returns, whatever it should have waited for. So it overtakes
/// any command that is still running then.
const OVERTAKES: &str = "hQueue:=spare(hQueue) then call=urQueueFinish(hQueue:=spare(hQueue))";

/// A right 2D fill, which PoCL lacks.
const HABITS: &str = "urQueueCreate then $queue:=phQueue[0] $flags[phQueue[0]]:=pProperties.flags
    urEnqueueUSMFill2D each=height call=urEnqueueUSMFill(pMem:=pMem+(i*pitch),size:=width) call=urQueueFinish skip";

/// A trip whose fault strikes one operation.
struct Aimed {
    trip: Trip,
    operation: Operation,
    /// The operations of its test in which a fault of this kind could show.
    exposed: Vec<Operation>,
}

pub(super) fn rounds() -> Vec<Round> {
    let [transfers, ordering] = [TRANSFERS, ORDERING]
        .map(|family| Vec::from_iter(commands::tests().iter().filter(|it| it.family == family)));
    let mut steady = apart(transfers.iter().copied().filter_map(transfer));
    steady.push(transfers.iter().copied().filter_map(round_trip).collect());
    steady.push(ordering.iter().copied().filter_map(event).collect());
    let mut racing = apart(ordering.iter().copied().filter_map(ignored_wait_list));
    racing.push(ordering.iter().copied().filter_map(flagged_queue).collect());

    let round = |trips| Round::new(Driver::Pocl, trips);
    let links = LINKS.iter().map(|rows| Round::of(Driver::Pocl, rows));
    let racing = racing.into_iter().map(round).chain(links).map(Round::racing);
    steady.into_iter().map(round).chain(racing).map(|round| round.with(HABITS)).collect()
}

/// Shares the trips among rounds, so that no test meets a fault but its own.
fn apart(all: impl Iterator<Item = Aimed>) -> Vec<Vec<Trip>> {
    let strikes = |one: &Aimed, other: &Aimed| {
        one.trip.fault != other.trip.fault && other.exposed.contains(&one.operation)
    };
    let mut rounds: Vec<Vec<Aimed>> = Vec::new();
    for new in all {
        let fits = |old: &Aimed| !strikes(old, &new) && !strikes(&new, old);
        match rounds.iter_mut().find(|round| round.iter().all(fits)) {
            Some(round) => round.push(new),
            None => rounds.push(vec![new]),
        }
    }
    rounds.into_iter().map(|round| round.into_iter().map(|it| it.trip).collect()).collect()
}

fn commands_of(test: &Test) -> impl Iterator<Item = Command> {
    test.sequences(0).flat_map(|sequence| sequence.commands)
}

/// The command stops short, or gets wrong what its test's name says is special.
fn transfer(test: &Test) -> Option<Aimed> {
    let exposed = Vec::from_iter(commands_of(test).map(|command| command.operation));
    // A copy prepares each map.
    let operation =
        exposed.iter().find(|it| **it == Operation::Map).or(exposed.first()).copied()?;
    let is_hint = matches!(operation, Operation::Prefetch | Operation::Advise);
    if let Mode::Recorded(_) = test.sequences(0).next()?.mode {
        // Nothing is recorded, and a hint overwrites its memory.
        let overwrite =
            "call=urEnqueueUSMFill(hQueue:=$queue,pMem:=pMemory,pPattern:=pMemory,patternSize:=1)";
        let action = if is_hint { overwrite } else { "" };
        let fault = format!("{} {action} code=SUCCESS", operation.appended()?);
        let trip = Trip::new(&test.name, fault, ANY);
        return Some(Aimed { trip, operation, exposed });
    }
    // These conditions spare the calls that give a memory its bytes and read it back.
    let condition = match operation {
        Operation::Read | Operation::Write => "if=offset",
        Operation::ImageRead | Operation::ImageWrite => "if=origin.x",
        Operation::UsmCopy => "if=blocking==0",
        _ => "",
    };
    let shorten = |length: &str| {
        let unit = if operation.fills() { "patternSize" } else { "1" };
        format!("{condition} if={length}>{unit} {length}:={length}-{unit}")
    };
    let action = match operation.shape() {
        _ if test.name.ends_with("_wide_pattern") => "patternSize:=patternSize<?128".into(),
        _ if test.name.ends_with("_odd_pattern") => "patternSize:=1".into(),
        _ if test.name.ends_with("_unaligned") => "pMem:=pMem-(pMem%patternSize)".into(),
        _ if test.name.ends_with("_pitched") => "rowPitch:=0 slicePitch:=0".into(),
        _ if is_hint => "instead=urEnqueueUSMFill(pPattern:=pMem,patternSize:=1)".into(),
        _ if operation == Operation::Map => "if=offset offset:=offset-1".into(),
        Shape::Flat => shorten("size"),
        Shape::Rows => shorten("width"),
        Shape::Rect => shorten("region.depth"),
        Shape::Pixels => shorten("region.width"),
    };
    let trip = Trip::new(&test.name, format!("{} {action}", operation.function()), ANY);
    Some(Aimed { trip, operation, exposed })
}

/// The end of the memory is not read back, or the driver changes memory that the host reads itself.
fn round_trip(test: &Test) -> Option<Trip> {
    let sequence = test.sequences(0).next().filter(|sequence| sequence.commands.is_empty())?;
    let fault = match sequence.memories[0].storage {
        Storage::Image { .. } => "urEnqueueMemImageRead if=region.width>1 region.width:=region.width-1",
        Storage::Usm(Usm::Device) => "urEnqueueUSMMemcpy if=size>1 size:=size-1",
        Storage::Usm(_) => {
            "urUSM*Alloc then $usm:=usm(ppMem[0])!=DEVICE*ppMem[0]; urUSMFree $usm:=0
             urQueueFinish if=$usm call=urEnqueueUSMMemcpy(blocking:=1,pDst:=$usm,pSrc:=hQueue,size:=1)"
        }
        _ => "urEnqueueMemBufferRead if=size%2 if=size>1 size:=size-1",
    };
    Some(Trip::new(&test.name, fault, WRONG_BYTES))
}

/// The event of the command is of another type, or its callback is called twice.
fn event(test: &Test) -> Option<Trip> {
    if commands_of(test).any(|command| !command.callbacks.is_empty()) {
        // UR's OpenCL adapter drops a callback while its twin is pending, so the command ends first.
        let finish = "call=urQueueFinish(hQueue:=ask(hEvent,EVENT_INFO_COMMAND_QUEUE))";
        let fault = format!("urEventSetCallback {finish} call=urEventSetCallback");
        return Some(Trip::new(&test.name, fault, "command CALLED_AGAIN"));
    }
    let is_about_events = test.sequences(0).next()?.mode == Mode::Events;
    let fault = "EVENT_INFO_COMMAND_TYPE answer:=READ_HOST_PIPE";
    (is_about_events && test.name.ends_with("_event"))
        .then(|| Trip::new(&test.name, fault, "command READ_HOST_PIPE"))
}

/// The function that the test's statement starts with ignores its wait list.
fn ignored_wait_list(test: &Test) -> Option<Aimed> {
    let function = test.statement.split(' ').next().filter(|_| test.name.ends_with("_waits"))?;
    let waiting = commands_of(test).filter(|command| !command.waits.is_empty());
    let exposed = Vec::from_iter(waiting.map(|command| command.operation));
    let operation = *exposed.iter().find(|operation| operation.function() == function)?;
    let fault = format!("{function} if=numEventsInWaitList {NO_WAITS} {OVERTAKES}");
    let trip = Trip::new(&test.name, fault, ANY);
    Some(Aimed { trip, operation, exposed })
}

/// Commands on buffers keep no order in a queue with the flag in the test's name.
fn flagged_queue(test: &Test) -> Option<Trip> {
    let sequence = test.sequences(0).next().filter(|_| test.name.starts_with("queue_with_"))?;
    let flag = sequence.queues[0] & !QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let fault = format!("urEnqueueMem* if=$flags[hQueue]&{flag} {NO_WAITS} {OVERTAKES}");
    Some(Trip::new(&test.name, fault, ANY))
}

/// The ways of ordering, which each have one test.
#[rustfmt::skip]
const LINKS: &[&[Row]] = &[
    &[
        ("urEnqueueEventsWaitWithBarrier* if=numEventsInWaitList==0 instead=urEnqueueEventsWait", &[("barrier", ANY), ("barrier_ext", ANY)]),
        ("urEnqueueEventsWaitWithBarrier* numEventsInWaitList:=numEventsInWaitList<?1", &[("barrier_with_list", ANY), ("barrier_ext_with_list", ANY)]),
        ("urEnqueueEventsWait hQueue:=spare(hQueue) numEventsInWaitList:=numEventsInWaitList<?1", &[("events_wait", ANY), ("events_wait_with_list", ANY)]),
        ("urEventWait numEvents:=1", &[("host_waits_for_events", ANY)]),
        // A copy runs as it is appended, ahead of the fill that it should follow.
        ("urCommandBufferAppendMemBufferCopyExp call=urEnqueueMemBufferCopy(hQueue:=$queue,hBufferSrc:=hSrcMem,hBufferDst:=hDstMem)
          urCommandBufferAppendUSMMemcpyExp call=urEnqueueUSMMemcpy(hQueue:=$queue)
          urCommandBufferAppend*pyExp call=urQueueFinish(hQueue:=$queue) code=SUCCESS", &[("in_order_command_buffer", ANY), ("sync_points", ANY)]),
        ("PROFILING_INFO_COMMAND_END halve", &[("event_times", "command ENDS_BEFORE_START")]),
    ],
    &[
        ("urEnqueue* if=numEventsInWaitList>1 phEventWaitList:=phEventWaitList+(numEventsInWaitList-1*8) numEventsInWaitList:=1",
         &[("wait_list", ANY), ("wait_list_across_queues", ANY)]),
        ("urEnqueueMemBufferReadRect blockingRead:=0", &[("blocking_calls", ANY)]),
    ],
    &[
        ("urQueueCreate pProperties.flags:=pProperties.flags|OUT_OF_ORDER_EXEC_MODE_ENABLE", &[("in_order_queue", ANY)]),
    ],
    &[
        ("LAUNCH $busy[hQueue]:=1; urEventWait $busy[ask(phEventWaitList[0],EVENT_INFO_COMMAND_QUEUE)]:=0
          urQueueFinish if=$busy[hQueue] $busy[hQueue]:=0 instead=urQueueFlush", &[("host_finishes_queue", ANY)]),
    ],
    &[
        ("EVENT_INFO_COMMAND_EXECUTION_STATUS answer:=COMPLETE", &[("host_polls_event", ANY)]),
    ],
    &[
        ("urEnqueueEventsWaitWithBarrier* if=phEvent numEventsInWaitList:=0 phEventWaitList:=0 hQueue:=spare(hQueue)", &[("barrier_signals", ANY), ("barrier_ext_signals", ANY)]),
    ],
    // The threads share one place for a pattern.
    &[
        ("urEnqueue*Fill if=$filler if=$filler!=hQueue pPattern:=$pattern
          urEnqueue*Fill $pattern:=copy(pPattern,patternSize) $filler:=hQueue", &[("queues_in_threads", ANY)]),
    ],
];
