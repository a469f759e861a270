//! Claims about atomic operations: each one, under contention, on each kind of memory.

mod cells;

use super::super::kernels::{KERNEL, KERNELS_RUN, UNTOUCHED, WITH_KERNELS};
use super::{DeviceTest, Stop, Trial, claim};
use crate::model::Mismatch;
use cells::{Cells, FOUNDATIONS, OPERATIONS};
use std::time::{Duration, Instant};
use ur_conform_adapters::log::{self, Data, OUT, Step};
use ur_conform_adapters::ur::{Arg, Range, Usm};
use ur_conform_adapters::{Handle, call};
use ur_conform_expectations::constants::*;

const SCOPES: &str = "ATOMIC_MEMORY_SCOPE_CAPABILITIES";
const SYSTEM_USM: &str = "USM_SYSTEM_SHARED_SUPPORT";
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

/// A kind of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    Buffer,
    Local,
    Usm(Usm),
    /// What the host's own allocator gives.
    System,
}

macro_rules! tests {
    ($($name:literal $query:expr, $what:literal => $body:ident($memory:expr);)*) => {
        &[$(
            tests!(32, $name, $what, &[$query, SCOPES], $body, $memory),
            tests!(64, $name, $what, &[$query, SCOPES, "ATOMIC_64"], $body, $memory),
        )*]
    };
    ($bits:literal, $name:literal, $what:literal, $inputs:expr, $body:ident, $memory:expr) => {
        DeviceTest {
            controls: &[KERNELS_RUN],
            checks_calls: true,
            // The parent's items run on the same units, and meet across them too.
            on_sub_devices: false,
            ..claim(
                concat!($name, "_", $bits),
                concat!("each ", $bits, "-bit atomic operation is right and loses no update ", $what),
                $inputs,
                WITH_KERNELS,
                |trial| $body(trial, $memory, $bits),
            )
        }
    };
}

pub(super) const TESTS: &[DeviceTest] = tests! {
    "buffer_atomics" "GLOBAL_MEM_SIZE", "in a buffer" => among_items(Memory::Buffer);
    "local_atomics" "LOCAL_MEM_SIZE", "in local memory" => among_items(Memory::Local);
    "host_usm_atomics" Usm::Host.query(), "in host USM that has ATOMIC_ACCESS" => among_items(Memory::Usm(Usm::Host));
    "device_usm_atomics" Usm::Device.query(), "in device USM that has ATOMIC_ACCESS" => among_items(Memory::Usm(Usm::Device));
    "shared_usm_atomics" Usm::Shared.query(), "in shared USM that has ATOMIC_ACCESS" => among_items(Memory::Usm(Usm::Shared));
    "system_usm_atomics" SYSTEM_USM, "in system memory that has ATOMIC_ACCESS" => among_items(Memory::System);
    "host_usm_concurrent_atomics" Usm::Host.query(), "against the host, in host USM that has ATOMIC_CONCURRENT_ACCESS" => with_host(Memory::Usm(Usm::Host));
    "shared_usm_concurrent_atomics" Usm::Shared.query(), "against the host, in shared USM that has ATOMIC_CONCURRENT_ACCESS" => with_host(Memory::Usm(Usm::Shared));
    "system_usm_concurrent_atomics" SYSTEM_USM, "against the host, in system memory that has ATOMIC_CONCURRENT_ACCESS" => with_host(Memory::System);
};

/// The device's items contend. They are all in one group unless it claims a wider scope.
fn among_items(trial: &Trial<'_>, memory: Memory, bits: u32) -> Result<(), Stop> {
    trial.claimed()?;
    if !matches!(memory, Memory::Buffer | Memory::Local) {
        trial.claims_flag(DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS, "ATOMIC_ACCESS")?;
    }
    let is_wide = trial.flags(SCOPES)? & MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE != 0;
    let groups = if is_wide && memory != Memory::Local { GROUPS } else { 1 };
    let mut contest = Contest::new(trial, if is_wide { "device" } else { "group" }, bits, groups)?;
    contest.args.push(u32::from(memory == Memory::Local).into());
    contest.run(memory, |_| 0)
}

/// The host plays too, until it sees that the device has had all its tickets. It never waits for
/// the device, so it does no harm if the two do not meet.
fn with_host(trial: &Trial<'_>, memory: Memory, bits: u32) -> Result<(), Stop> {
    let flag = DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS;
    trial.claims_flag(flag, "ATOMIC_CONCURRENT_ACCESS")?;
    if trial.flags(SCOPES)? & MEMORY_SCOPE_CAPABILITY_FLAG_SYSTEM == 0 {
        return Err(Stop::unsupported(format!("the device's {SCOPES} lacks SYSTEM")));
    }
    let contest = Contest::new(trial, "system", bits, GROUPS)?;
    // A driver may compile at the first launch, and so start too late to meet the host.
    contest.run(memory, |_| 0)?;
    log::record(|| {
        Step::Unreproducible("the host races the kernel for as long as that runs".into())
    });
    contest.run(memory, |words| {
        let (start, mut rounds) = (Instant::now(), 0);
        loop {
            // SAFETY: the device says that its atomic operations and the host's work together here.
            let ticket = unsafe { contest.cells.play(words) };
            let is_over = ticket == contest.cells.ticket(contest.rounds + rounds);
            rounds += 1;
            if is_over || start.elapsed() > HOST_TIME {
                return rounds;
            }
        }
    })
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
    fn new(trial: &'a Trial<'a>, scope: &str, bits: u32, groups: usize) -> Result<Self, Stop> {
        if bits == 64 {
            trial.require("ATOMIC_64")?;
        }
        let kernel = trial.kernel_named(&format!("{scope}_atomics_{bits}"))?;
        let own = trial.kernel_says(kernel, "KERNEL_GROUP_INFO_WORK_GROUP_SIZE")?;
        let side = trial.session.numbers(trial.device(), "MAX_WORK_ITEM_SIZES")?.first().copied();
        let size = own.into_iter().chain(side).fold(GROUP_SIZE, u64::min).max(1);
        let is_cpu = trial.flags("TYPE")? == DEVICE_TYPE_CPU;
        let items = size * groups as u64;
        let each = if is_cpu { CPU_ROUNDS } else { ROUNDS } / items;
        let cells = Cells::new(bits, each * items);
        let step = Arg::Value(Data::numbers(cells.size(), [cells.step]).bytes());
        let range = Range::groups([groups, 1, 1], [size as usize, 1, 1]);
        let args = vec![Arg::from(each as u32), step];
        Ok(Self { trial, kernel, range, args, cells, rounds: each * items })
    }

    /// Holds it in `memory`. `meanwhile` gets the words, and tells how many rounds the host played.
    fn run(&self, memory: Memory, meanwhile: impl FnOnce(Handle) -> u64) -> Result<(), Stop> {
        let (trial, queue) = (self.trial, self.trial.shared_queue()?);
        let first = (0..OPERATIONS.len()).flat_map(|operation| self.cells.after(operation, 0));
        let first = Data::numbers(self.cells.size(), first);
        let size = first.size();
        let copy = |to: Handle, from: Handle| {
            // SAFETY: both are of this size.
            unsafe {
                trial.complete(queue, call!(urEnqueueUSMMemcpy { pDst: to, pSrc: from, size }))
            }
        };
        let is_buffer = matches!(memory, Memory::Buffer | Memory::Local);
        let words = match memory {
            Memory::Buffer | Memory::Local => trial.buffer_with(&first)?,
            Memory::Usm(kind) => trial.usm(trial.shared_context()?, kind, size)?,
            Memory::System => trial.host(size),
        };
        if memory == Memory::Usm(Usm::Device) {
            copy(words, trial.host_with(&first))?;
        } else if !is_buffer {
            trial.store(words, &first);
        }

        let target = if is_buffer { Arg::Buffer(words) } else { Arg::Pointer(words) };
        let launch =
            trial.launch_call(self.kernel, self.range, &[&[target], &self.args[..]].concat())?;
        // SAFETY: the kernel touches only the words, which stay until the queue is finished.
        unsafe {
            trial.make(launch.with("hQueue", queue).with("phEvent", OUT), "urEventRelease")?;
        }
        trial.flush(queue)?;
        let by_host = meanwhile(words);
        trial.finish(queue)?;

        let result = match memory {
            Memory::Buffer | Memory::Local => trial.read_back(words, 0, size)?,
            Memory::Usm(Usm::Device) => {
                let result = trial.host_with(&Data::filled(UNTOUCHED, size));
                copy(result, words).map(|_| result)?
            }
            _ => words,
        };
        self.expect(result, by_host).map_err(|stop| {
            match [first.bytes(), vec![UNTOUCHED; size]].contains(&trial.load(result, size)) {
                true => Stop::mismatch(KERNEL, RIGHT, Mismatch::NOTHING_WRITTEN),
                false => stop,
            }
        })
    }

    /// Notes each operation that went wrong, and ends the test at the last of them.
    fn expect(&self, words: Handle, by_host: u64) -> Result<(), Stop> {
        let mut outcome = Ok(());
        for operation in 0..OPERATIONS.len() {
            if let Err(stop) = self.expect_operation(words, operation, by_host) {
                if let Err(earlier) = std::mem::replace(&mut outcome, Err(stop)) {
                    self.trial.note(earlier);
                }
                if operation < FOUNDATIONS {
                    break;
                }
            }
        }
        outcome
    }

    fn expect_operation(&self, words: Handle, operation: usize, by_host: u64) -> Result<(), Stop> {
        let (trial, size) = (self.trial, self.cells.size());
        let meanings = ["the word ended as", "the old values that were returned gave the checksum"];
        for (index, expected) in
            self.cells.after(operation, self.rounds + by_host).into_iter().enumerate()
        {
            let address = Handle(words.0 + (2 * operation + index) * size);
            trial.expect_number(KERNEL, address, size, expected..=expected).map_err(|_| {
                let (got, meaning) = (trial.number_at(address, size), meanings[index]);
                let host =
                    if by_host > 0 { format!(" and {by_host} by the host") } else { "".into() };
                let (rounds, items) = (self.rounds, self.range.global[0]);
                let token = format!("WRONG_{}", OPERATIONS[operation]);
                Stop::mismatch(KERNEL, RIGHT, token).trying(format!(
                    "after {rounds} operations by {items} items{host}, {meaning} {got:#x}, not {expected:#x}"
                ))
            })?;
        }
        Ok(())
    }
}
