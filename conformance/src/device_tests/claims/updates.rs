//! The claim that a launch in a command buffer can be changed.

use super::commands::submit;
use crate::device_tests::toolkit::*;

pub const ARGUMENTS: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_ARGUMENTS;
pub(super) const OFFSET: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_OFFSET;
pub const GLOBAL: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE;
pub const LOCAL: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE;
pub(super) const HANDLE: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_HANDLE;
/// The most items of a launch, and the bytes that `ids` writes for them.
const ITEMS: u32 = 12;
pub(super) const SIZE: usize = ITEMS as usize * 21 * 4;

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "command_buffer_updates",
            "a launch in a command buffer runs with each change that \
             COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP allow",
        )
        .reads(&[COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP])
        .uses(&["command_buffer", "program", "kernel"])
        .checks_data()
        .on_sub_devices()
        .run(updates),
    ]
}

/// The kinds of update that the device claims. In 2025.0 one boolean stood for all that there were.
pub fn abilities(trial: &Trial) -> Result<Option<u32>> {
    Ok(match trial.session.knows(COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP) {
        true => trial.says(COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP)?.map(|flags| flags as u32),
        false => (trial.says(COMMAND_BUFFER_UPDATE_SUPPORT_EXP)?)
            .map(|yes| if yes == 0 { 0 } else { ARGUMENTS | OFFSET | GLOBAL | LOCAL }),
    })
}

/// What is updated.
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

/// Each is made on top of those before it, if the device has these abilities.
const CHANGES: [(Change, u32); 7] = [
    (Change::Nothing, 0),
    // A new global size resets the local one.
    (Change::Sizes, GLOBAL | LOCAL),
    (Change::Offset, OFFSET),
    (Change::Value, ARGUMENTS),
    (Change::Buffer, ARGUMENTS),
    (Change::Kernel, NEW_KERNEL),
    (Change::Pointer, ARGUMENTS),
];
/// A new kernel starts afresh, so all else is given anew.
const NEW_KERNEL: u32 = HANDLE | ARGUMENTS | OFFSET | GLOBAL | LOCAL;

/// A finalized command buffer with one launch of `ids`, and how that launch is at present.
pub(super) struct Launch<'a> {
    trial: &'a Trial<'a>,
    buffer: Handle,
    pub command: Handle,
    pub kernel: Handle,
    pub range: Range,
    out: Location,
    count: u32,
}

impl<'a> Launch<'a> {
    /// `out` has [`SIZE`] bytes. `other` is a kernel that may take the place of `ids`.
    pub fn new(trial: &'a Trial<'a>, out: Location, other: Option<Handle>) -> Result<Self> {
        let (kernel, range) = (trial.kernel_named("ids")?, Range::groups([2, 1, 1], [2, 1, 1]));
        let (buffer, others) = (trial.new_command_buffer(true)?, Vec::from_iter(other));
        let append = trial.append_call(kernel, range, &[out.arg(), ITEMS.into()])?;
        let others = fields!(numKernelAlternatives = others.len(), phKernelAlternatives = others);
        // SAFETY: the kernel is told how much it may write.
        let command = unsafe { trial.append_updatable(buffer, append.with(others)) }?.handle(1)?;
        trial.finalize(buffer)?;
        Ok(Self { trial, buffer, command, kernel, range, out, count: ITEMS })
    }

    /// # Safety
    ///
    /// With these members, the kernel is told how much it may write.
    pub unsafe fn update(&self, members: Struct) -> Result<(), FailedCall> {
        // SAFETY: the caller's promise.
        unsafe {
            self.trial.update_launches(
                self.buffer,
                vec![(self.command, members.with(fields!(newWorkDim = 3)))],
            )
        }
    }

    /// Submits it, and holds its output to what `ids` writes, or else to `other`.
    fn expect(&self, other: Option<Data>) -> Result {
        let (trial, mut ids) = (self.trial, ids(self.range, self.count as usize).bytes());
        ids.resize(SIZE, UNTOUCHED);
        trial.write(trial.default_queue()?, self.out, &Data::filled(UNTOUCHED, SIZE))?;
        submit(trial, self.buffer)?;
        trial.expect_contents(
            KERNEL,
            trial.default_queue()?,
            self.out,
            &other.unwrap_or(Data::Bytes(ids)),
        )
    }
}

/// The new value of a `uint` argument.
pub(super) fn value(index: u32, value: u32) -> Struct {
    fields!(argIndex = index, argSize = 4, pNewValueArg = &value.to_ne_bytes()[..])
}

fn updates(trial: &Trial) -> Result {
    let Some(abilities @ 1..) = abilities(trial)? else {
        return unsupported("the device says that it can update no command buffer");
    };
    let can = |flags: u32| abilities & flags == flags;
    let other = can(NEW_KERNEL).then(|| trial.kernel_named("count_up")).transpose()?;
    let mut launch = Launch::new(trial, trial.new_buffer(SIZE)?.into(), other)?;
    let memory = |out: Location| {
        fields!(
            numNewMemObjArgs = 1,
            pNewMemObjArgList = fields!(argIndex = 0, hNewMemObjArg = out.handle())
        )
    };
    let mut attempt = |change| {
        let members = match change {
            Change::Nothing => return launch.expect(None),
            Change::Pointer => return update_pointer(trial),
            Change::Sizes => {
                launch.range = Range::groups([1, 3, 1], [2, 1, 2]);
                fields!(
                    pNewGlobalWorkSize = launch.range.global,
                    pNewLocalWorkSize = launch.range.local
                )
            }
            Change::Offset => {
                launch.range.offset = [5, 6, 7];
                fields!(pNewGlobalWorkOffset = launch.range.offset)
            }
            Change::Value => {
                launch.count = 3;
                fields!(numNewValueArgs = 1, pNewValueArgList = value(1, launch.count))
            }
            Change::Buffer => {
                launch.out = trial.new_buffer(SIZE)?.into();
                memory(launch.out)
            }
            Change::Kernel => memory(launch.out).with(fields!(
                hNewKernel = other,
                numNewValueArgs = 3,
                pNewValueArgList = [value(1, 4), value(2, FIRST), value(3, 1)],
                pNewGlobalWorkOffset = [0; 3],
                pNewGlobalWorkSize = [4, 1, 1],
                pNewLocalWorkSize = [1; 3],
            )),
        };
        // SAFETY: each output is of one size, and no kernel is told a count above ITEMS.
        unsafe { launch.update(members) }?;
        launch.expect(matches!(change, Change::Kernel).then(|| counting(4)))
    };
    for (change, _) in CHANGES.into_iter().filter(|(_, needs)| can(*needs)) {
        match attempt(change).trying(format!("the latest change was {change:?}")) {
            // A refused update leaves the command in no known state.
            Err(stop) if stop.refusal().is_some() => return Err(stop),
            result => trial.go_on(result)?,
        };
    }
    Ok(())
}

fn update_pointer(trial: &Trial) -> Result {
    let Some(kind) = trial.usm_kinds()?.pop() else { return Ok(()) };
    let mut launch = Launch::new(trial, trial.new_memory(kind, SIZE)?, None)?;
    launch.out = trial.new_memory(kind, SIZE)?;
    // Unlike a launch, an update takes the address of the pointer.
    let pointer = fields!(argIndex = 0, pNewPointerArg = [launch.out.handle()]);
    // SAFETY: both allocations are of one size.
    unsafe { launch.update(fields!(numNewPointerArgs = 1, pNewPointerArgList = pointer)) }?;
    launch.expect(None)
}
