//! Claims about programs and kernels.

use super::{DeviceTest, Stop, Trial, claim, kernel_claim};
use crate::device_tests::kernels::{KERNEL, fit};
use crate::device_tests::stdout;
use ur_conform_adapters::log::{self, Call, Data, Step};
use ur_conform_adapters::ur::kernels::SPECIALIZATION_ID;
use ur_conform_adapters::ur::objects::PROGRAM;
use ur_conform_adapters::ur::{Arg, Range};
use ur_conform_adapters::{Handle, Target, call, fields};

/// What a constant is set to, and what a kernel prints.
const NUMBER: u32 = 3_141_592_653;

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "largest_work_group_launches",
        "an empty kernel launches with the largest work-group that the device and the kernel allow",
        &["MAX_WORK_GROUP_SIZE", "MAX_WORK_ITEM_SIZES"],
        &["context", "command_queue", "event", "program", "kernel"],
        largest_work_group,
    )
    .trying(&["KERNEL_GROUP_INFO_WORK_GROUP_SIZE"]),
    claim(
        "program_specializes",
        "on a device with PROGRAM_SET_SPECIALIZATION_CONSTANTS, a kernel sees the constant that was set on its program",
        &["PROGRAM_SET_SPECIALIZATION_CONSTANTS"],
        &["context", "program"],
        |trial| {
            let context = trial.claimed()?;
            let program = trial.program(context, &trial.fixtures.code("specialized")?)?;
            let set = call!(urProgramSetSpecializationConstants { hProgram: program });
            // SAFETY: the program is live, and has the constant.
            unsafe { trial.call(specializing(trial, set)) }?;
            trial.build(context, program, "")?;
            expect_specialized(trial, trial.kernel(program, "specialized")?)
        },
    )
    .checking_results(),
    claim(
        "kernel_specializes",
        "on a device with KERNEL_SET_SPECIALIZATION_CONSTANTS, a kernel sees the constant that was set on it",
        &["KERNEL_SET_SPECIALIZATION_CONSTANTS"],
        &["context", "program", "kernel"],
        |trial| {
            trial.claimed()?;
            let kernel = trial.kernel_named("specialized")?;
            let set = call!(urKernelSetSpecializationConstants { hKernel: kernel });
            // SAFETY: the kernel is live, and has the constant.
            unsafe { trial.call(specializing(trial, set)) }?;
            expect_specialized(trial, kernel)
        },
    )
    .checking_results(),
    kernel_claim(
        "required_work_group_runs",
        "a kernel runs with the work-group that its KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE gives",
        &[],
        required_work_group,
    )
    .trying(&["KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE"]),
    kernel_claim(
        "kernels_print",
        "on a device with a PRINTF_BUFFER_SIZE, a kernel that prints runs to its end, and its text comes out",
        &["PRINTF_BUFFER_SIZE"],
        prints,
    ),
];

/// `set`, with the one constant that the kernel `specialized` has.
pub(super) fn specializing(trial: &Trial<'_>, set: Call) -> Call {
    // UR may read a constant's value as late as the build.
    let value = trial.host_with(&Data::words([NUMBER]));
    set.with("count", 1)
        .with("pSpecConstants", fields! { id: SPECIALIZATION_ID, size: 4, pValue: value })
}

fn expect_specialized(trial: &Trial<'_>, kernel: Handle) -> Result<(), Stop> {
    // SAFETY: it writes one word.
    unsafe { trial.expect_kernel(kernel, Range::one_group([1; 3]), &[], &Data::words([NUMBER])) }
}

fn required_work_group(trial: &Trial<'_>) -> Result<(), Stop> {
    let kernel = trial.kernel(trial.fixtures.get(&PROGRAM)?, &trial.fixtures.shaped()?.name)?;
    let query = "KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE";
    let sides = trial.session.numbers(Target([kernel.0, trial.device().0, 0]), query)?;
    let Ok(sides @ [1..=64, 1..=64, 1..=64]) = <[u64; 3]>::try_from(sides) else {
        return Err(Stop::unsupported(format!(
            "{query} gives no work-group, which its own test judges"
        )));
    };
    // The last word of local memory is written by the last item of the group that it was built for.
    let (range, args) =
        (Range::one_group(sides.map(|side| side as usize)), [255_u32; 2].map(Arg::from));
    // SAFETY: it writes one word, whatever its group.
    unsafe { trial.expect_kernel(kernel, range, &args, &Data::words([1])) }
        .map_err(|stop| stop.trying(format!("{query} is {sides:?}")))
}

fn prints(trial: &Trial<'_>) -> Result<(), Stop> {
    let line = format!("ur-conform: a kernel prints {NUMBER}\n");
    trial.claimed()?;
    let launch = || {
        let (kernel, expected) =
            (trial.kernel_named("print_between_writes")?, Data::words([NUMBER, NUMBER + 1]));
        // SAFETY: it writes two words.
        unsafe {
            trial.expect_kernel(kernel, Range::one_group([1; 3]), &[NUMBER.into()], &expected)
        }
    };
    let unread = |error| Stop::unsupported(format!("the standard output cannot be read: {error}"));
    let (ran, has_printed) = stdout::prints(&line, launch).map_err(unread)?;
    ran?;
    if has_printed {
        return Ok(());
    }
    log::record(|| Step::Unreproducible("it reads what the kernel printed".into()));
    // OpenCL has the text come out when the queue is finished. UR does not say when, or where.
    let detail = "the standard output lacked the text when the queue had finished";
    Err(Stop::mismatch(KERNEL, "its text", "NOT_PRINTED").doubtful().trying(detail.into()))
}

fn largest_work_group(trial: &Trial<'_>) -> Result<(), Stop> {
    let most = trial.require("MAX_WORK_GROUP_SIZE")?;
    let sides = trial.session.numbers(trial.device(), "MAX_WORK_ITEM_SIZES")?;
    let sides = [0, 1, 2].map(|axis| sides.get(axis).map_or(usize::MAX, |side| *side as usize));
    let (context, kernel) = (trial.shared_context()?, trial.kernel_named("empty")?);
    let query = "KERNEL_GROUP_INFO_WORK_GROUP_SIZE";
    let own = trial.kernel_says(kernel, query)?.unwrap_or(most);
    let (group, queue) = (fit(most.min(own) as usize, sides), trial.queue(context, 0)?);
    let limits = format!("MAX_WORK_GROUP_SIZE is {most} and {query} is {own}");
    // SAFETY: the kernel has no arguments, and touches nothing.
    unsafe { trial.launch(queue, kernel, Range::one_group(group), &[]) }.map_err(|fault| {
        Stop::from(fault).trying(format!("{limits}, and the work-group was {group:?}"))
    })?;
    if own < most {
        let detail = format!("{limits}, so not even an empty kernel shows the device's limit");
        return Err(Stop::mismatch("urKernelGetGroupInfo", most, own).doubtful().trying(detail));
    }
    Ok(())
}
