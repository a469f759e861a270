//! The claim that a launch in a command buffer can be changed.

use super::commands::submit;
use super::read_back::{Memory, each, usm_kinds};
use super::{DeviceTest, Stop, Trial, claim};
use crate::device_tests::kernels::{KERNEL, UNTOUCHED};
use ur_conform_adapters::log::{Data, Struct};
use ur_conform_adapters::ur::{Arg, Range, UrError};
use ur_conform_adapters::{Handle, Missing, fields};
use ur_conform_expectations::constants::*;

pub(super) const CAPABILITIES: &str = "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP";
pub(super) const ARGUMENTS: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_ARGUMENTS;
pub(super) const OFFSET: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_OFFSET;
pub(super) const GLOBAL: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE;
pub(super) const LOCAL: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE;
pub(super) const HANDLE: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_HANDLE;
/// The most items of a launch, and the bytes that `ids` writes for them.
const ITEMS: u32 = 12;
const SIZE: usize = ITEMS as usize * 21 * 4;

pub(super) const TESTS: &[DeviceTest] = &[claim(
    "command_buffer_updates",
    "a launch in a command buffer runs with each change that COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP allow",
    &[CAPABILITIES],
    &["context", "command_buffer", "program", "kernel"],
    updates,
)
.checking_results()];

/// The kinds of update that the device claims. In 2025.0 one boolean stood for all that there were.
pub(super) fn abilities(trial: &Trial<'_>) -> Result<Option<u32>, Missing> {
    Ok(match trial.session.knows(CAPABILITIES) {
        true => trial.says(CAPABILITIES)?.map(|flags| flags as u32),
        false => (trial.says("COMMAND_BUFFER_UPDATE_SUPPORT_EXP")?)
            .map(|yes| if yes == 0 { 0 } else { ARGUMENTS | OFFSET | GLOBAL | LOCAL }),
    })
}

/// What is updated, each on top of those before it.
#[derive(Clone, Copy, Debug)]
enum Change {
    Nothing,
    Sizes,
    Offset,
    Value,
    Buffer,
    Kernel,
    Pointer,
}

impl Change {
    const ALL: [Self; 7] = [
        Self::Nothing,
        Self::Sizes,
        Self::Offset,
        Self::Value,
        Self::Buffer,
        Self::Kernel,
        Self::Pointer,
    ];

    fn needs(self) -> u32 {
        match self {
            Self::Nothing => 0,
            // A new global size resets the local one.
            Self::Sizes => GLOBAL | LOCAL,
            Self::Offset => OFFSET,
            Self::Value | Self::Buffer | Self::Pointer => ARGUMENTS,
            // A new kernel starts afresh, so all else is given anew.
            Self::Kernel => HANDLE | ARGUMENTS | OFFSET | GLOBAL | LOCAL,
        }
    }
}

/// A finalized command buffer with one launch of `ids`, and how that launch is at present.
pub(super) struct Launch<'a> {
    trial: &'a Trial<'a>,
    buffer: Handle,
    pub command: Handle,
    pub kernel: Handle,
    pub range: Range,
    count: u32,
}

impl<'a> Launch<'a> {
    /// `out` has room for [`SIZE`] bytes. `other` is a kernel that may take the place of `ids`.
    fn writing_to(trial: &'a Trial<'a>, out: Arg, other: Option<Handle>) -> Result<Self, Stop> {
        let (kernel, range) = (trial.kernel_named("ids")?, Range::groups([2, 1, 1], [2, 1, 1]));
        let buffer = trial.command_buffer(trial.shared_context()?, true)?;
        let append = trial.append_call(kernel, range, &[out, ITEMS.into()])?;
        let others = Vec::from_iter(other);
        let append =
            append.with("numKernelAlternatives", others.len()).with("phKernelAlternatives", others);
        // SAFETY: the kernel is told how much it may write.
        let command = unsafe { trial.append_command(buffer, append) }?;
        trial.finalize(buffer)?;
        Ok(Self { trial, buffer, command, kernel, range, count: ITEMS })
    }

    pub fn new(trial: &'a Trial<'a>) -> Result<Self, Stop> {
        Self::writing_to(trial, Arg::Buffer(trial.buffer(trial.shared_context()?, SIZE)?), None)
    }

    /// # Safety
    ///
    /// With these members, the kernel is told how much it may write.
    pub unsafe fn update(&self, mut members: Struct) -> Result<(), UrError> {
        members.members.push(("newWorkDim".into(), 3.into()));
        // SAFETY: the caller's promise.
        unsafe { self.trial.update_launch(self.buffer, self.command, members) }.map(drop)
    }

    /// What `ids` writes to an output that was untouched.
    fn ids(&self) -> Data {
        let (Range { offset, global, .. }, local) =
            (self.range, self.range.local.unwrap_or([1; 3]));
        let groups = [0, 1, 2].map(|axis| global[axis] / local[axis]);
        let all =
            |[x, y, z]: [usize; 3]| (0..x * y * z).map(move |i| [i % x, i / x % y, i / x / y]);
        let items = all(groups).flat_map(|group| all(local).map(move |item| (group, item)));
        let words = items.take(self.count as usize).flat_map(|(group, item)| {
            [0, 1, 2].map(|a| {
                [
                    offset[a] + group[a] * local[a] + item[a],
                    global[a],
                    offset[a],
                    item[a],
                    local[a],
                    group[a],
                    groups[a],
                ]
            })
        });
        let mut bytes = Data::words(words.flatten().map(|word| word as u32)).bytes();
        bytes.resize(SIZE, UNTOUCHED);
        Data::Bytes(bytes)
    }

    /// Submits it, and holds the buffer `out` to `expected`.
    fn expect(&self, out: Handle, expected: &Data) -> Result<(), Stop> {
        let trial = self.trial;
        trial.write(trial.shared_queue()?, out, &Data::filled(UNTOUCHED, SIZE))?;
        submit(trial, self.buffer)?;
        trial.expect_memory(KERNEL, trial.read_back(out, 0, SIZE)?, expected)
    }
}

/// The new value of a `uint` argument.
pub(super) fn value(index: u32, value: u32) -> Struct {
    fields! { argIndex: index, argSize: 4, pNewValueArg: &value.to_ne_bytes()[..] }
}

fn updates(trial: &Trial<'_>) -> Result<(), Stop> {
    let Some(abilities @ 1..) = abilities(trial)? else {
        return Err(Stop::unsupported("the device says that it can update no command buffer"));
    };
    let (context, can) = (trial.shared_context()?, |flags: u32| abilities & flags == flags);
    let other = can(Change::Kernel.needs()).then(|| trial.kernel_named("count_up")).transpose()?;
    let (mut out, second) = (trial.buffer(context, SIZE)?, trial.buffer(context, SIZE)?);
    let mut launch = Launch::writing_to(trial, Arg::Buffer(out), other)?;
    let memory = |buffer| fields! { argIndex: 0, hNewMemObjArg: buffer };
    let mut attempt = |change| {
        let members = match change {
            Change::Nothing => return launch.expect(out, &launch.ids()),
            Change::Pointer => return update_pointer(trial),
            Change::Sizes => {
                launch.range = Range::groups([1, 3, 1], [2, 1, 2]);
                fields! { pNewGlobalWorkSize: launch.range.global, pNewLocalWorkSize: launch.range.local }
            }
            Change::Offset => {
                launch.range.offset = [5, 6, 7];
                fields! { pNewGlobalWorkOffset: launch.range.offset }
            }
            Change::Value => {
                launch.count = 3;
                fields! { numNewValueArgs: 1, pNewValueArgList: value(1, launch.count) }
            }
            Change::Buffer => {
                out = second;
                fields! { numNewMemObjArgs: 1, pNewMemObjArgList: memory(out) }
            }
            Change::Kernel => fields! {
                hNewKernel: other,
                numNewMemObjArgs: 1,
                pNewMemObjArgList: memory(out),
                numNewValueArgs: 3,
                pNewValueArgList: [value(1, 4), value(2, 9), value(3, 2)],
                pNewGlobalWorkOffset: [0; 3],
                pNewGlobalWorkSize: [4, 1, 1],
                pNewLocalWorkSize: [1; 3],
            },
        };
        // SAFETY: each output is of one size, and no kernel is told a count above ITEMS.
        unsafe { launch.update(members) }?;
        match change {
            Change::Kernel => launch.expect(out, &Data::Counting { first: 9, step: 2, size: 16 }),
            _ => launch.expect(out, &launch.ids()),
        }
    };
    each(trial, Change::ALL.into_iter().filter(|change| can(change.needs())), |change| {
        attempt(change).map_err(|stop| stop.trying(format!("the latest change was {change:?}")))
    })
}

fn update_pointer(trial: &Trial<'_>) -> Result<(), Stop> {
    let Some(kind) = usm_kinds(trial)?.pop() else { return Ok(()) };
    let new = || Memory::new(trial, trial.shared_queue()?, kind, SIZE);
    let (first, second) = (new()?, new()?);
    let launch = Launch::writing_to(trial, Arg::Pointer(first.start), None)?;
    // Unlike a launch, an update takes the address of the pointer.
    let pointer = fields! { argIndex: 0, pNewPointerArg: [second.start] };
    // SAFETY: both allocations are of one size.
    unsafe { launch.update(fields! { numNewPointerArgs: 1, pNewPointerArgList: pointer }) }?;
    second.put(&Data::filled(UNTOUCHED, SIZE))?;
    submit(trial, launch.buffer)?;
    second.expect(KERNEL, &launch.ids())
}
