//! The driver as a caller meets it, less the C.

use super::describe::{DRIVER, LARGEST_ALLOCATION};
use super::events::{Event, Fence, Pool};
use super::host::{Pages, Span};
use super::lists::{Events, Queue};
use super::memory::{Place, Request};
use super::region::Region;
use super::spirv::{Parameter, Spirv};
use super::*;
use crate::Schedule;
use level_zero_sys::*;
use rstest::rstest;

const SIZE: usize = 64;

/// A context on the first device, with one allocation.
struct Caller {
    gpu: Gpu,
    context: Handle,
    device: Handle,
    memory: usize,
}

impl Caller {
    fn on(profile: &str) -> Self {
        let profile = Profile::named(profile).unwrap();
        let mut gpu = Gpu::new(Settings { profile, schedule: Schedule::Late, seed: 0 });
        let (context, device) = (gpu.objects.add(Handle::NULL, Context), gpu.devices_of(DRIVER)[0]);
        let mut caller = Self { gpu, context, device, memory: 0 };
        caller.memory = caller.allocate(SIZE).unwrap();
        caller
    }

    fn allocate(&mut self, size: usize) -> Result<usize> {
        let (kind, device) = (ze_memory_type_t::DEVICE, self.device);
        let request = Request { kind, device, size, alignment: 0, is_relaxed: false };
        self.gpu.allocate(self.context, request)
    }

    fn place(&self, size: usize) -> Result<Place> {
        Ok(self.gpu.place(self.memory, Region::linear(self.memory, size))?.unwrap())
    }

    fn span(&self) -> Span {
        self.place(SIZE).unwrap().span
    }

    fn list(&mut self, is_immediate: bool, is_in_order: bool) -> Handle {
        let flags = ze_command_queue_flags_t(u32::from(is_in_order) << 1);
        let desc = ze_command_queue_desc_t { flags, ..CType::empty() };
        self.gpu.create_list(self.context, self.device, desc, is_immediate).unwrap()
    }

    fn queue(&mut self, ordinal: u32) -> Handle {
        let desc = ze_command_queue_desc_t { ordinal, ..CType::empty() };
        self.gpu.create_queue(self.context, self.device, desc).unwrap()
    }

    fn event(&mut self, is_counter_based: bool) -> Handle {
        let desc = ze_event_pool_desc_t { count: 1, ..CType::empty() };
        let pool = self.gpu.create_pool(self.context, desc, is_counter_based).unwrap();
        self.gpu.create_event(pool, &CType::empty()).unwrap()
    }

    fn fill(&mut self, list: Handle, byte: u8, signal: Handle, waits: &[Handle]) -> Result {
        self.gpu.fill(list, self.place(SIZE)?, &[byte], Events { signal, waits })
    }

    /// An immediate list with a fill in flight, and the fill's event.
    fn busy(&mut self) -> (Handle, Handle) {
        let (list, event) = (self.list(true, false), self.event(false));
        self.fill(list, 1, event, &[]).unwrap();
        (list, event)
    }

    /// A closed list with a fill, and the fill's event.
    fn signalling(&mut self) -> (Handle, Handle) {
        let (list, event) = (self.list(false, false), self.event(false));
        self.fill(list, 1, event, &[]).unwrap();
        self.gpu.close_list(list).unwrap();
        (list, event)
    }

    fn recorded(&mut self) -> Handle {
        self.signalling().0
    }

    fn execute(&mut self, list: Handle, ordinal: u32) -> Result {
        let queue = self.queue(ordinal);
        self.gpu.execute(queue, &[list], Handle::NULL)
    }

    /// As many rounds as the driver asks for, each of which leaves so many lists behind.
    fn rounds(&mut self, left: fn(usize) -> usize) -> Result {
        self.gpu.start_census();
        for round in 0.. {
            let lists = Vec::from_iter((0..=left(round)).map(|_| self.list(true, true)));
            self.gpu.destroy_list(lists[0])?;
            if !self.gpu.end_round() {
                break;
            }
        }
        Ok(())
    }

    fn wait(&mut self, event: Handle) -> bool {
        self.gpu.await_event(event, u64::MAX).unwrap();
        let (goal, _) = self.gpu.wait.take().unwrap();
        self.gpu.timeline.wait(&goal)
    }
}

#[rstest]
#[case::free_in_flight(|it: &mut Caller| { it.busy(); it.gpu.free(it.memory) }, "IN_FLIGHT")]
#[case::free_after_a_wait(|it: &mut Caller| {
    let (_, event) = it.busy();
    it.wait(event);
    it.gpu.free(it.memory)
}, "")]
#[case::blocking_free(|it: &mut Caller| { it.busy(); it.gpu.free_when_idle(it.memory) }, "")]
#[case::list_in_flight(|it: &mut Caller| {
    let list = it.recorded();
    it.execute(list, 0).and(it.gpu.destroy_list(list))
}, "IN_FLIGHT")]
#[case::immediate_list_in_flight(|it: &mut Caller| {
    let (list, _) = it.busy();
    it.gpu.destroy_list(list).and(it.gpu.free(it.memory))
}, "TOLERATED_IN_FLIGHT")]
#[case::queue_in_flight(|it: &mut Caller| {
    let (list, queue) = (it.recorded(), it.queue(0));
    it.gpu.execute(queue, &[list], Handle::NULL).and(it.gpu.destroy::<Queue>(queue))
}, "IN_FLIGHT")]
#[case::fence_after_the_last_event(|it: &mut Caller| {
    let ((list, event), queue) = (it.signalling(), it.queue(0));
    let fence = it.gpu.create_fence(queue, false)?;
    it.gpu.execute(queue, &[list], fence)?;
    it.wait(event);
    it.gpu.destroy::<Fence>(fence).and(it.gpu.destroy::<Queue>(queue))
}, "TOLERATED_IN_FLIGHT")]
#[case::reset_after_the_last_event(|it: &mut Caller| {
    let ((list, event), immediate) = (it.signalling(), it.list(true, false));
    it.gpu.append_lists(immediate, &[list], Events::default())?;
    it.wait(event);
    it.gpu.reset_list(immediate)
}, "")]
#[case::long_pattern(|it: &mut Caller| {
    let (list, size) = (it.list(true, false), 1024);
    it.memory = it.allocate(size)?;
    it.gpu.fill(list, it.place(size)?, &vec![1; size], Events::default())
}, "")]
#[case::list_reset(|it: &mut Caller| { let (list, _) = it.busy(); it.gpu.reset_list(list) }, "IN_FLIGHT")]
#[case::event_reset(|it: &mut Caller| { let (_, event) = it.busy(); it.gpu.reset_event(event) }, "RESET_IN_FLIGHT")]
#[case::executed_twice(|it: &mut Caller| {
    let list = it.recorded();
    it.execute(list, 0).and(it.execute(list, 0))
}, "IN_FLIGHT")]
#[case::free_after_a_restart(|it: &mut Caller| {
    it.busy();
    it.gpu.timeline.restart(Schedule::Late, 0);
    it.gpu.free(it.memory)
}, "")]
#[case::stuck_before_a_restart(|it: &mut Caller| {
    let (list, never) = (it.list(true, true), it.event(false));
    it.fill(list, 1, Handle::NULL, &[never])?;
    it.gpu.timeline.restart(Schedule::Late, 0);
    it.gpu.free(it.memory)
}, "")]
#[case::cache_that_fills(|it: &mut Caller| it.rounds(|round| if round < 6 { 50 } else { 0 }), "")]
#[case::slow_leak(|it: &mut Caller| it.rounds(|_| 1), "KEPT")]
#[case::fast_leak(|it: &mut Caller| it.rounds(|_| 1000), "PILED_UP")]
#[case::freed_twice(|it: &mut Caller| it.gpu.free(it.memory).and(it.gpu.free(it.memory)), "AFTER_END")]
#[case::freed_and_filled(|it: &mut Caller| it.gpu.free(it.memory).and(it.place(1).map(drop)), "AFTER_END")]
#[case::freed_before_execution(|it: &mut Caller| {
    let list = it.recorded();
    it.gpu.free(it.memory).and(it.execute(list, 0))
}, "AFTER_END")]
#[case::stale_event(|it: &mut Caller| {
    let event = it.event(false);
    it.gpu.destroy::<Event>(event).and(it.gpu.signal_event(event))
}, "AFTER_END")]
#[case::pool_first(|it: &mut Caller| {
    let event = it.event(false);
    it.gpu.destroy::<Pool>(it.gpu.objects.parent(event))
}, "HAS_CHILDREN")]
#[case::context_first(|it: &mut Caller| it.gpu.destroy::<Context>(it.context), "LEAKED")]
#[case::open_list(|it: &mut Caller| { let list = it.list(false, false); it.execute(list, 0) }, "LIST_STATE")]
#[case::closed_list(|it: &mut Caller| { let list = it.recorded(); it.fill(list, 1, Handle::NULL, &[]) }, "LIST_STATE")]
#[case::closed_twice(|it: &mut Caller| { let list = it.recorded(); it.gpu.close_list(list) }, "CLOSED_TWICE")]
#[case::copy_engine(|it: &mut Caller| { let list = it.recorded(); it.execute(list, 1) }, "WRONG_QUEUE")]
#[case::other_context(|it: &mut Caller| {
    let list = it.list(true, false);
    it.context = it.gpu.objects.add(Handle::NULL, Context);
    let event = it.event(false);
    it.gpu.append_signal(list, event)
}, "OTHER_CONTEXT")]
#[case::counter_reset(|it: &mut Caller| { let event = it.event(true); it.gpu.reset_event(event) }, "COUNTER_BASED")]
#[case::counter_out_of_order(|it: &mut Caller| {
    let (list, event) = (it.list(true, false), it.event(true));
    it.fill(list, 1, event, &[])
}, "COUNTER_BASED")]
#[case::past_the_end(|it: &mut Caller| it.place(SIZE + 1).map(drop), "OUT_OF_BOUNDS")]
#[case::advice(|it: &mut Caller| { let list = it.list(true, true); it.gpu.hint(list, it.memory, 16) }, "UNDEFINED_VALUE")]
fn each_misuse_breaks_its_rule(#[case] program: fn(&mut Caller) -> Result, #[case] token: &str) {
    let mut caller = Caller::on("dg2");
    match program(&mut caller) {
        Err(Refusal::Broke(rule, detail)) => caller.gpu.report(rule, detail),
        other => other.unwrap(),
    }
    assert_eq!(String::from_iter(caller.gpu.findings.iter().map(|it| it.rule.token)), token);
}

#[test]
fn a_counter_based_event_stands_for_the_command_that_it_was_last_given_to() {
    let mut caller = Caller::on("bmg");
    let [first, second] = [(); 2].map(|()| caller.list(true, true));
    let event = caller.event(true);
    assert!(caller.wait(event));
    caller.fill(first, 1, event, &[]).unwrap();
    caller.fill(second, 2, event, &[event]).unwrap();
    assert!(caller.wait(event));
    assert_eq!(caller.span().read(), [2; SIZE]);

    let recorded = caller.list(false, true);
    caller.fill(recorded, 3, event, &[]).and(caller.gpu.close_list(recorded)).unwrap();
    assert!(!caller.wait(event));
    for _ in 0..2 {
        caller.span().fill(&[0]);
        caller.gpu.append_lists(first, &[recorded], Events::default()).unwrap();
        assert!(caller.wait(event));
        assert_eq!(caller.span().read(), [3; SIZE]);
    }
    assert!(caller.gpu.findings.is_empty() && caller.gpu.timeline.hazards.is_empty());
}

#[test]
fn a_closed_list_takes_a_command_and_never_runs_it() {
    let mut caller = Caller::on("dg2");
    let (list, _) = caller.signalling();
    caller.fill(list, 2, Handle::NULL, &[]).and(caller.execute(list, 0)).unwrap();
    assert_eq!(caller.gpu.timeline.submitted(), 1);
}

#[rstest]
#[case::flat(ze_image_type_t::TYPE_2D, true)]
#[case::deep(ze_image_type_t::TYPE_3D, false)]
fn an_origin_counts_only_in_the_dimensions_of_the_image(
    #[case] r#type: ze_image_type_t,
    #[case] fits: bool,
) {
    let Caller { mut gpu, context, device, .. } = Caller::on("dg2");
    let desc = ze_image_desc_t { r#type, width: 4, height: 4, depth: 1, ..CType::empty() };
    let image = gpu.create_image(context, device, &desc, Default::default()).unwrap();
    let part = ze_image_region_t { originZ: 1, width: 1, ..CType::empty() };
    assert_eq!(gpu.pixels(image, Some(&part)).is_ok(), fits);
}

#[rstest]
#[case::cut(Parameter::Value(2), Some(vec![1, 2]))]
#[case::padded(Parameter::Value(6), Some(vec![1, 2, 3, 4, 0, 0]))]
#[case::pointer(Parameter::Pointer, None)]
fn only_a_value_may_have_another_size(
    #[case] parameter: Parameter,
    #[case] bytes: Option<Vec<u8>>,
) {
    assert_eq!(parameter.argument(4, Some(&[1, 2, 3, 4])).ok(), bytes);
}

#[test]
fn fresh_and_freed_memory_holds_noise() {
    let mut caller = Caller::on("dg2");
    let span = caller.span();
    assert!(!span.read().contains(&0));
    span.fill(&[0]);
    caller.gpu.free(caller.memory).unwrap();
    assert!(!span.read().contains(&0));
    let too_large = caller.allocate(LARGEST_ALLOCATION as usize + 1);
    assert_eq!(too_large, Err(Code::ERROR_UNSUPPORTED_SIZE.into()));
}

#[rstest]
fn physical_memory_keeps_its_bytes_wherever_it_is_mapped(#[values("dg2", "lnl")] profile: &str) {
    const PAGE: usize = Pages::SIZE;
    let Caller { mut gpu, context, device, .. } = Caller::on(profile);
    let physical = gpu.create_physical(context, device, 2 * PAGE).unwrap();
    let [first, second] = [(); 2].map(|()| gpu.reserve(context, 3 * PAGE).unwrap());
    let span = |gpu: &Gpu, at| gpu.place(at, Region::linear(at, SIZE)).unwrap().unwrap().span;
    gpu.map(first, 2 * PAGE, physical, 0, 1).unwrap();
    assert!(!span(&gpu, first).read().contains(&0));
    span(&gpu, first + PAGE).fill(&[7]);
    gpu.set_access(first + PAGE, PAGE, 2).unwrap();
    assert_eq!(gpu.access(first, 3 * PAGE), Ok((1, PAGE)));
    assert_eq!(gpu.free(first), Err(Code::ERROR_INVALID_ARGUMENT.into()));
    gpu.free_reservation(first, 3 * PAGE).unwrap();

    let last = second + 2 * PAGE;
    assert_eq!(gpu.map(last, 2 * PAGE, physical, 0, 1), Err(Code::ERROR_INVALID_ARGUMENT.into()));
    gpu.map(last, PAGE, physical, PAGE, 1).unwrap();
    assert_eq!((span(&gpu, last).read(), gpu.mapping(last).device), (vec![7; SIZE], device));
    gpu.unmap(last, PAGE).unwrap();
    assert_ne!(span(&gpu, last).read(), [7; SIZE]);
    assert_eq!(gpu.access(second, 3 * PAGE), Ok((0, 3 * PAGE)));
}

#[rstest]
fn an_allocation_is_no_better_aligned_than_a_page(#[values(1, 1 << 16, 3 << 19)] size: usize) {
    let address = Caller::on("dg2").allocate(size).unwrap();
    assert_eq!(address.trailing_zeros(), Pages::SIZE.ilog2());
}

#[rstest]
#[case("dg2", "---p")]
#[case("tgllp", "rw-p")]
fn only_an_integrated_device_shares_its_memory_with_the_host(
    #[case] profile: &str,
    #[case] access: &str,
) {
    let caller = Caller::on(profile);
    caller.span().fill(&[1]);
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let holds = |line: &&str| {
        let [start, end] = [0, 1].map(|at| line.split(['-', ' ']).nth(at).unwrap());
        let [start, end] = [start, end].map(|hex| usize::from_str_radix(hex, 16).unwrap());
        (start..end).contains(&caller.memory)
    };
    assert_eq!(maps.lines().find(holds).unwrap().split(' ').nth(1), Some(access));
}

/// `kernel void k(global int *, local int *, struct { char; int[3]; })` with a size of group, and
/// a specialization constant of id 7.
fn module() -> Vec<u8> {
    let instructions: &[&[u32]] = &[
        &[14, 2, 2],
        &[15, 6, 20, b'k'.into()],
        &[16, 20, 17, 4, 2, 1],
        &[16, 20, 18, 8, 1, 1],
        &[71, 12, 1, 7],
        &[19, 1],
        &[21, 2, 32, 0],
        &[21, 3, 8, 0],
        &[43, 2, 4, 3],
        &[28, 5, 2, 4],
        &[30, 6, 3, 5],
        &[32, 7, 5, 2],
        &[32, 8, 4, 2],
        &[32, 9, 7, 6],
        &[33, 10, 1, 7, 8, 9],
        &[54, 1, 20, 0, 10],
        &[50, 2, 12, 0],
    ];
    let mut words = vec![0x0723_0203, 0x1_0000, 0, 21, 0];
    for instruction in instructions {
        words.push((instruction.len() as u32) << 16 | instruction[0]);
        words.extend(&instruction[1..]);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_module_says_what_its_kernels_take() {
    let mut spirv = Spirv::parse(&module()).unwrap();
    let entry = spirv.interface().entries.remove(0);
    assert_eq!((entry.name.as_c_str(), entry.group_size), (c"k", Some([4, 2, 1])));
    assert_eq!(
        entry.attributes(),
        c"reqd_work_group_size(4,2,1) work_group_size_hint(8,1,1)".to_owned()
    );
    assert_eq!(entry.parameters, [Parameter::Pointer, Parameter::Local, Parameter::Value(16)]);
    spirv.specialize(7, |size| vec![1; size]);
    spirv.specialize(8, |size| vec![2; size]);
    assert_eq!(spirv.words().last(), Some(&0x0101_0101));
}

#[test]
fn no_damage_to_a_module_makes_the_reader_panic() {
    for (at, byte) in (0..module().len()).flat_map(|at| [0, 1, 2, 0xff].map(|byte| (at, byte))) {
        let mut damaged = module();
        damaged[at] = byte;
        for bytes in [&damaged[..], &damaged[..at]] {
            if let Some(mut spirv) = Spirv::parse(bytes) {
                spirv.specialize(7, |size| vec![1; size]);
                spirv.require_sub_groups(16);
                spirv.add_locators();
                assert_eq!(spirv.words()[0], 0x0723_0203);
            }
        }
    }
}
