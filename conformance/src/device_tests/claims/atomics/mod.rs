//! Claims about atomic operations: each one, under contention, on each kind of memory.

mod cells;

use crate::device_tests::toolkit::*;
use cells::{Cells, FOUNDATIONS, OPERATIONS};
use std::time::{Duration, Instant};

const SCOPES: QueryName = ATOMIC_MEMORY_SCOPE_CAPABILITIES;
const RIGHT: &str = "the right result";
const GROUPS: usize = 4;
/// Wider than any sub-group, so that the items of one group contend in both ways.
const GROUP_SIZE: u64 = 128;
/// The rounds of all items together. They are few, since each may cross a bus.
const ROUNDS: u64 = 1 << 11;
/// A CPU's threads only meet if they run for longer.
const CPU_ROUNDS: u64 = 1 << 15;
/// The longest that the host takes part. No verdict rests on it.
const HOST_TIME: Duration = Duration::from_millis(50);

/// Where the words are that the items contend for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arena {
    Buffer,
    Local,
    /// USM of a kind, or else the host's own memory.
    Usm(Option<Usm>),
}

pub(super) fn tests() -> Vec<DeviceTest> {
    let mut tests = Vec::new();
    let mut add = |name: String,
                   place: String,
                   query,
                   flag,
                   arena,
                   body: fn(&Trial, Arena, u32) -> Result| {
        tests.extend([32, 64].map(|bits| {
            let statement =
                format!("each {bits}-bit atomic operation is right and loses no update {place}");
            let test = test(format!("{name}_{bits}"), statement);
            let test =
                if flag == 0 { test.requires(query) } else { test.requires_flag(query, flag) }
                    .reads(&[SCOPES]);
            let test = if bits == 64 { test.requires(ATOMIC_64) } else { test };
            test.uses_kernels().checks_data().run(move |trial| body(trial, arena, bits))
        }));
    };
    add(
        "buffer_atomics".into(),
        "in a buffer".into(),
        GLOBAL_MEM_SIZE,
        0,
        Arena::Buffer,
        among_items,
    );
    add(
        "local_atomics".into(),
        "in local memory".into(),
        LOCAL_MEM_SIZE,
        0,
        Arena::Local,
        among_items,
    );
    let kinds = [
        ("host", "USM", Some(Usm::Host)),
        ("device", "USM", Some(Usm::Device)),
        ("shared", "USM", Some(Usm::Shared)),
        ("system", "memory", None),
    ];
    let query = |kind: Option<Usm>| kind.map_or(USM_SYSTEM_SHARED_SUPPORT, Usm::query);
    for (name, noun, kind) in kinds {
        let (flag, place) = (
            DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS,
            format!("in {name} {noun} that has ATOMIC_ACCESS"),
        );
        add(format!("{name}_usm_atomics"), place, query(kind), flag, Arena::Usm(kind), among_items);
    }
    for (name, noun, kind) in kinds.into_iter().filter(|(.., kind)| *kind != Some(Usm::Device)) {
        let flag = DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS;
        let place = format!("against the host, in {name} {noun} that has ATOMIC_CONCURRENT_ACCESS");
        add(
            format!("{name}_usm_concurrent_atomics"),
            place,
            query(kind),
            flag,
            Arena::Usm(kind),
            with_host,
        );
    }
    tests
}

/// The device's items contend. They are all in one group unless it claims a wider scope.
fn among_items(trial: &Trial, arena: Arena, bits: u32) -> Result {
    let is_wide = trial.flags(SCOPES)? & MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE != 0;
    let groups = if is_wide && arena != Arena::Local { GROUPS } else { 1 };
    let mut contest = Contest::new(trial, if is_wide { "device" } else { "group" }, bits, groups)?;
    contest.args.push(u32::from(arena == Arena::Local).into());
    contest.run(arena, |_| 0)
}

/// The host plays too, until it sees that the device has had all its tickets. It never waits for
/// the device, so it does no harm if the two do not meet.
fn with_host(trial: &Trial, arena: Arena, bits: u32) -> Result {
    if trial.flags(SCOPES)? & MEMORY_SCOPE_CAPABILITY_FLAG_SYSTEM == 0 {
        return unsupported(format!("the device's {SCOPES} lacks SYSTEM"));
    }
    let contest = Contest::new(trial, "system", bits, GROUPS)?;
    // A driver may compile at the first launch, and so start too late to meet the host.
    contest.run(arena, |_| 0)?;
    unreproducible("the host races the kernel for as long as that runs");
    let mut has_met = false;
    contest.run(arena, |words| {
        let (start, mut rounds) = (Instant::now(), 0);
        loop {
            // SAFETY: the device says that its atomic operations and the host's work together here.
            let ticket = unsafe { contest.cells.play(words) };
            let is_over = ticket == contest.cells.ticket(contest.rounds + rounds);
            has_met |= !is_over && ticket != contest.cells.ticket(rounds);
            rounds += 1;
            if is_over || start.elapsed() > HOST_TIME {
                return rounds;
            }
        }
    })?;
    if !has_met {
        trial.missed_the_race();
    }
    Ok(())
}

/// A launch of one of the kernels that call `contend`.
struct Contest<'a> {
    trial: &'a Trial<'a>,
    kernel: Handle,
    range: Range,
    /// The arguments after the words.
    args: Vec<Arg>,
    cells: Cells,
    /// How many rounds all its items play.
    rounds: u64,
}

impl<'a> Contest<'a> {
    fn new(trial: &'a Trial<'a>, scope: &str, bits: u32, groups: usize) -> Result<Self> {
        let kernel = trial.kernel_named(&format!("{scope}_atomics_{bits}"))?;
        let (most, [width, ..]) = trial.group_limits(kernel)?;
        let size = GROUP_SIZE.min(most.min(width) as u64);
        let items = size * groups as u64;
        let each = if trial.is_cpu()? { CPU_ROUNDS } else { ROUNDS } / items;
        let cells = Cells::new(bits, each * items);
        let step = Arg::Value(Data::numbers(cells.size(), [cells.step]).bytes());
        let range = Range::groups([groups, 1, 1], [size as usize, 1, 1]);
        let args = vec![Arg::from(each as u32), step];
        Ok(Self { trial, kernel, range, args, cells, rounds: each * items })
    }

    /// Holds it in `arena`. `meanwhile` gets the words, and tells how many rounds the host played.
    fn run(&self, arena: Arena, meanwhile: impl FnOnce(Handle) -> u64) -> Result {
        let (trial, queue) = (self.trial, self.trial.default_queue()?);
        let first = (0..OPERATIONS.len()).flat_map(|operation| self.cells.after(operation, 0));
        let first = Data::numbers(self.cells.size(), first);
        let (size, is_on_host) =
            (first.size(), matches!(arena, Arena::Usm(kind) if kind != Some(Usm::Device)));
        let words = match arena {
            Arena::Buffer | Arena::Local => trial.new_buffer(size)?.into(),
            Arena::Usm(kind) => trial.new_memory(kind, size)?,
        };
        match is_on_host {
            true => trial.store(words.handle(), &first),
            false => drop(trial.write(queue, words, &first)?),
        }
        let args = [&[words.arg()], &self.args[..]].concat();
        // SAFETY: the kernel touches only the words, which stay until the queue is finished.
        unsafe { trial.enqueue(queue, trial.launch_call(self.kernel, self.range, &args)?) }?;
        trial.flush(queue)?;
        let by_host = meanwhile(words.handle());
        trial.finish(queue)?;

        let result = if is_on_host { words.handle() } else { trial.read(queue, words, size)? };
        let is_untouched =
            [first.bytes(), vec![UNTOUCHED; size]].contains(&trial.load(result, size));
        for operation in 0..OPERATIONS.len() {
            let compared = self.expect_operation(result, operation, by_host);
            if compared.is_err() && is_untouched {
                return Stop::mismatch(KERNEL, RIGHT, Got::NOTHING_WRITTEN);
            }
            if !trial.go_on(compared)? && operation < FOUNDATIONS {
                break;
            }
        }
        Ok(())
    }

    fn expect_operation(&self, words: Handle, operation: usize, by_host: u64) -> Result {
        let (trial, size) = (self.trial, self.cells.size());
        let meanings = ["the word ended as", "the old values that were returned gave the checksum"];
        let all = self.cells.after(operation, self.rounds + by_host).into_iter().zip(meanings);
        for (index, (expected, meaning)) in all.enumerate() {
            let address = Handle(words.0 + (2 * operation + index) * size);
            if trial.expect_number(KERNEL, address, size, expected..=expected).is_err() {
                let (got, rounds, items) =
                    (trial.number_at(address, size), self.rounds, self.range.global[0]);
                let host =
                    if by_host > 0 { format!(" and {by_host} by the host") } else { "".into() };
                return Stop::mismatch(
                    KERNEL,
                    RIGHT,
                    Got::WrongOperation(OPERATIONS[operation].into()),
                )
                .trying(format!(
                    "after {rounds} operations by {items} items{host}, {meaning} {got:#x}, not \
                     {expected:#x}"
                ));
            }
        }
        Ok(())
    }
}
