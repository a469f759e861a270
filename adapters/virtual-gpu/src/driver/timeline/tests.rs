use super::schedule::POLLS;
use super::*;
use crate::driver::objects::Kind;
use crate::driver::region::Region;
use rstest::rstest;
use std::cell::RefCell;

/// Two streams, whose commands note when they run.
struct Bench {
    timeline: Timeline,
    streams: [Stream; 2],
    is_in_order: bool,
    ran: Rc<RefCell<String>>,
}

const BUFFER: Handle = Handle::new(Kind::Allocation, 1);

impl Bench {
    fn new(schedule: Schedule, seed: u32) -> Self {
        let (streams, is_in_order, ran) = Default::default();
        Self { timeline: Timeline::new(schedule, seed), streams, is_in_order, ran }
    }

    /// A command of this name, which writes the buffer if the name is a capital, and else reads it.
    fn work(&self, name: char) -> Command {
        let (ran, region) = (self.ran.clone(), Region::linear(64, 8));
        Command {
            origin: Origin("copy", Handle::new(Kind::List, name as usize)),
            work: Some(Rc::new(move || ran.borrow_mut().push(name))),
            accesses: vec![Access {
                region,
                is_write: name.is_uppercase(),
                within: Some((BUFFER, 60)),
            }],
            uses: vec![BUFFER],
            ..Command::default()
        }
    }

    fn submit(&mut self, stream: usize, command: Command, order: Order) {
        self.streams[stream].submit(&mut self.timeline, command, order, self.is_in_order);
    }

    /// Submits work that waits for `waits`, and gives its signal.
    fn copy(&mut self, stream: usize, name: char, waits: &[&Signal]) -> Signal {
        let (signal, waits) = (Signal::default(), waits.iter().copied().cloned().collect());
        let command = Command { waits, raises: Some(signal.clone()), ..self.work(name) };
        self.submit(stream, command, Order::Free);
        signal
    }

    fn wait(&mut self, signal: &Signal) -> bool {
        self.timeline.wait(&Goal::Signal(signal.clone()))
    }

    fn poll(&mut self, signal: &Signal) -> bool {
        self.timeline.poll(BUFFER, &Goal::Signal(signal.clone()))
    }

    fn finish(&mut self) -> String {
        self.streams.iter().for_each(|stream| assert!(self.timeline.wait(&stream.end())));
        self.ran.borrow().clone()
    }
}

fn across(bench: &mut Bench, between: impl FnOnce(&mut Bench, Signal)) {
    let first = bench.copy(0, 'A', &[]);
    between(bench, first);
    bench.copy(1, 'b', &[]);
}

fn along(bench: &mut Bench, order: Order) {
    across(bench, |bench, _| {
        bench.streams.swap(0, 1);
        bench.submit(1, Command::default(), order);
    });
}

#[rstest]
#[case::nothing(|it: &mut Bench| across(it, |_, _| ()), Some("UNORDERED"))]
#[case::two_reads(|it: &mut Bench| drop(['a', 'b'].map(|name| it.copy(0, name, &[]))), None)]
#[case::one_list(|it: &mut Bench| along(it, Order::Free), Some("UNORDERED"))]
#[case::gate(|it: &mut Bench| along(it, Order::Gate), Some("UNORDERED"))]
#[case::stall(|it: &mut Bench| along(it, Order::Stall), Some("UNPROMISED_ORDER"))]
#[case::barrier(|it: &mut Bench| along(it, Order::Barrier), None)]
#[case::in_order_list(|it: &mut Bench| { it.is_in_order = true; along(it, Order::Free) }, None)]
#[case::host_wait(|it: &mut Bench| across(it, |it, a| assert!(it.wait(&a))), None)]
#[case::host_polls(|it: &mut Bench| across(it, |it, a| while !it.poll(&a) {}), None)]
#[case::earlier_wait(|it: &mut Bench| across(it, |it, a| drop(it.copy(1, 'c', &[&a]))), None)]
#[case::wait_comes_too_late(|it: &mut Bench| {
    let a = it.copy(0, 'A', &[]);
    it.copy(1, 'b', &[]);
    it.wait(&a);
}, Some("UNORDERED"))]
#[case::host_signal_after_a_wait(|it: &mut Bench| {
    let (gate, a) = (Signal::default(), it.copy(0, 'A', &[]));
    it.copy(1, 'b', &[&gate]);
    it.wait(&a);
    it.timeline.raise(&gate);
}, None)]
#[case::event_that_was_not_reset(|it: &mut Bench| {
    let stale = Signal::already_raised();
    it.submit(0, Command { raises: Some(stale.clone()), ..it.work('A') }, Order::Free);
    it.copy(1, 'b', &[&stale]);
}, Some("UNORDERED"))]
fn a_hazard_follows_from_the_order_and_not_from_the_schedule(
    #[case] program: fn(&mut Bench),
    #[case] token: Option<&str>,
) {
    for (schedule, seed) in Schedule::ALL.into_iter().flat_map(|it| (0..8).map(move |n| (it, n))) {
        let mut bench = Bench::new(schedule, seed);
        program(&mut bench);
        bench.finish();
        let found = Vec::from_iter(bench.timeline.hazards.iter().map(|it| it.rule.token));
        assert_eq!(found, Vec::from_iter(token), "{schedule:?} {seed}");
        let detail = "copy on list 65 writes and copy on list 98 reads bytes 4..12 of allocation 1";
        assert!(bench.timeline.hazards.iter().all(|it| it.detail == detail));
    }
}

#[test]
fn a_late_schedule_runs_only_what_is_waited_for_and_the_newest_first() {
    let mut bench = Bench::new(Schedule::Late, 0);
    let [a, b, _] = ['a', 'b', 'c'].map(|name| bench.copy(0, name, &[]));
    let d = bench.copy(1, 'd', &[&a, &b]);
    assert_eq!(*bench.ran.borrow(), "");
    assert!(bench.wait(&d));
    assert_eq!(*bench.ran.borrow(), "bad");
    assert!(bench.timeline.user_of(BUFFER).is_some());
    assert_eq!(bench.finish(), "badc");
    assert!(bench.timeline.user_of(BUFFER).is_none() && bench.timeline.nodes.is_empty());
}

#[test]
fn a_shuffle_follows_from_its_seed_and_not_from_earlier_work() {
    let order = |bench: &mut Bench, seed| {
        bench.timeline.restart(Schedule::Shuffled, seed);
        bench.ran.take();
        "abc".chars().for_each(|name| drop(bench.copy(0, name, &[])));
        bench.finish()
    };
    let (mut used, mut orders) = (Bench::new(Schedule::Late, 9), BTreeSet::new());
    for seed in 0..40 {
        used.copy(1, 'z', &[]);
        let fresh = order(&mut Bench::new(Schedule::Early, 0), seed);
        assert_eq!(order(&mut used, seed), fresh);
        orders.insert(fresh);
    }
    assert_eq!(orders.len(), 6);
}

#[rstest]
#[case(Schedule::Late, POLLS)]
#[case(Schedule::Shuffled, POLLS)]
#[case(Schedule::Early, 1)]
fn one_query_forces_nothing_and_polling_ends(#[case] schedule: Schedule, #[case] polls: u32) {
    for seed in 0..16 {
        let mut bench = Bench::new(schedule, seed);
        let a = bench.copy(0, 'a', &[]);
        assert_eq!((1..).find(|_| bench.poll(&a)), Some(polls));
    }
}

#[test]
fn work_that_has_run_is_in_flight_until_the_host_has_seen_it_end() {
    let mut bench = Bench::new(Schedule::Early, 0);
    let a = bench.copy(0, 'a', &[]);
    assert!(*bench.ran.borrow() == "a" && bench.timeline.user_of(BUFFER).is_some());
    assert!(bench.poll(&a) && bench.timeline.user_of(BUFFER).is_none());
}

#[test]
fn a_wait_for_a_signal_that_nothing_gives_is_named() {
    let (mut bench, gate) = (Bench::new(Schedule::Late, 0), Signal::default());
    let a = bench.copy(0, 'a', &[&gate]);
    assert!(!bench.wait(&a));
    assert_eq!(bench.timeline.stuck().unwrap().to_string(), "copy on list 97");
    bench.submit(1, Command { raises: Some(gate), ..bench.work('b') }, Order::Free);
    assert!(bench.wait(&a));
    assert_eq!(bench.finish(), "ba");
}

#[test]
fn a_host_that_never_waits_uses_bounded_memory() {
    let mut bench = Bench::new(Schedule::Late, 0);
    bench.is_in_order = true;
    (0..MOST_REMEMBERED + 50).for_each(|_| bench.submit(0, Command::default(), Order::Free));
    assert_eq!(bench.timeline.nodes.len(), MOST_REMEMBERED);
    bench.finish();
}

#[test]
fn forgetting_an_old_wait_breaks_no_order() {
    let (mut bench, a) = (Bench::new(Schedule::Early, 0), Signal::default());
    bench.submit(1, Command { waits: vec![a.clone()], ..Command::default() }, Order::Gate);
    bench.submit(0, Command { raises: Some(a), ..bench.work('A') }, Order::Free);
    (1..MOST_REMEMBERED).for_each(|_| bench.submit(0, Command::default(), Order::Gate));
    bench.copy(1, 'b', &[]);
    assert_eq!((bench.finish().as_str(), &bench.timeline.hazards[..]), ("Ab", &[][..]));
}

#[test]
fn even_a_signal_of_the_host_ends_a_tick_after_it_starts() {
    let signal = Signal::default();
    Timeline::new(Schedule::Late, 0).raise(&signal);
    let ticks = crate::driver::events::timestamps(&signal).global;
    assert!(ticks.kernelStart < ticks.kernelEnd);
}

#[test]
fn only_the_head_of_a_stream_that_waits_is_looked_at() {
    let (mut bench, gate) = (Bench::new(Schedule::Early, 0), Signal::default());
    (0..100).for_each(|_| drop(bench.copy(0, 'a', &[&gate])));
    assert_eq!(bench.timeline.unblocked.len(), 1);
    bench.timeline.raise(&gate);
    assert_eq!(bench.ran.borrow().len(), 100);
}
