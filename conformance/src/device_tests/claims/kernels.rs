//! Claims about programs and kernels.

use super::stdout;
use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::kernels::SPECIALIZATION_ID;
use ur_conform_adapters::ur::objects::PROGRAM;

/// What a constant is set to, and what a kernel prints.
const NUMBER: u32 = 3_141_592_653;

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "largest_work_group_launches",
            "an empty kernel launches with the largest work-group that the device and the kernel \
             allow",
        )
        .requires(MAX_WORK_GROUP_SIZE)
        .reads(&[MAX_WORK_ITEM_SIZES])
        .verifies(&[KERNEL_GROUP_INFO_WORK_GROUP_SIZE])
        .uses_kernels()
        .on_sub_devices()
        .run(largest_work_group),
        test(
            "program_specializes",
            "on a device with PROGRAM_SET_SPECIALIZATION_CONSTANTS, a kernel sees the constant \
             that was set on its program",
        )
        .requires(PROGRAM_SET_SPECIALIZATION_CONSTANTS)
        .uses(&["program"])
        .checks_data()
        .on_sub_devices()
        .run(|trial| {
            let program = trial.unbuilt_program()?;
            specialize(trial, call!(urProgramSetSpecializationConstants { hProgram: program }))?;
            trial.build(trial.shared_context()?, program, "")?;
            expect_specialized(trial, trial.kernel(program, SMALLEST)?)
        }),
        test(
            "kernel_specializes",
            "on a device with KERNEL_SET_SPECIALIZATION_CONSTANTS, a kernel sees the constant \
             that was set on it",
        )
        .requires(KERNEL_SET_SPECIALIZATION_CONSTANTS)
        .uses(&["program", "kernel"])
        .checks_data()
        .on_sub_devices()
        .run(|trial| {
            let kernel = trial.kernel_named(SMALLEST)?;
            specialize(trial, call!(urKernelSetSpecializationConstants { hKernel: kernel }))?;
            expect_specialized(trial, kernel)
        }),
        test(
            "required_work_group_runs",
            "a kernel runs with the work-group that its \
             KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE gives",
        )
        .verifies(&[KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE])
        .needs_kernel_results()
        .run(required_work_group),
        test(
            "kernels_print",
            "on a device with a PRINTF_BUFFER_SIZE, a kernel that prints runs to its end, and \
             its text comes out",
        )
        .requires(PRINTF_BUFFER_SIZE)
        .needs_kernel_results()
        .run(prints),
    ]
}

/// Makes the call `set`, which names a program or kernel of [`SMALLEST`], with its one constant.
pub(super) fn specialize(trial: &Trial, set: Call) -> Result {
    // UR may read a constant's value as late as the build.
    let value = trial.host_with(&Data::words([NUMBER]));
    let constant = fields!(id = SPECIALIZATION_ID, size = 4, pValue = value);
    // SAFETY: the callers hold the object, and the list is of one constant of that size.
    Ok(unsafe { trial.call(set.with(fields!(count = 1, pSpecConstants = constant))) }.map(drop)?)
}

fn expect_specialized(trial: &Trial, kernel: Handle) -> Result {
    // SAFETY: it writes one word.
    unsafe { trial.expect_kernel(kernel, Range::one_group([1; 3]), &[], &Data::words([NUMBER])) }
}

fn required_work_group(trial: &Trial) -> Result {
    let kernel = trial.kernel(trial.fixtures.get(&PROGRAM)?, &trial.fixtures.shaped()?.name)?;
    let query = KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE;
    let sides = trial.session.numbers(trial.on_device(kernel), query)?;
    let Ok(sides @ [1..=64, 1..=64, 1..=64]) = <[u64; 3]>::try_from(sides) else {
        return unsupported(format!("{query} gives no work-group, which its own test judges"));
    };
    // The kernel copies out word 255 of its local array. That word is 1 only if the group has all
    // the items that the kernel was built for, since the last of them writes it.
    let (range, args) =
        (Range::one_group(sides.map(|side| side as usize)), [255_u32; 2].map(Arg::from));
    // SAFETY: it writes one word, whatever its group.
    unsafe { trial.expect_kernel(kernel, range, &args, &Data::words([1])) }
        .trying(format!("{query} is {sides:?}"))
}

fn prints(trial: &Trial) -> Result {
    let (kernel, range) = (trial.kernel_named("print_between_writes")?, Range::one_group([1; 3]));
    let written = Data::words([NUMBER, NUMBER + 1]);
    // SAFETY: it writes two words.
    let launch = || unsafe { trial.expect_kernel(kernel, range, &[NUMBER.into()], &written) };
    match stdout::prints(&format!("ur-conform: a kernel prints {NUMBER}\n"), launch) {
        Err(error) => untried(format!("the standard output cannot be read: {error}")),
        Ok((Ok(()), false)) => {
            unreproducible("it reads what the kernel printed");
            // OpenCL has the text come out when the queue is finished. UR does not say when.
            Stop::mismatch(KERNEL, "its text", Got::NOT_PRINTED)
                .doubtful()
                .trying("the standard output lacked the text when the queue had finished")
        }
        Ok((ran, _)) => ran,
    }
}

fn largest_work_group(trial: &Trial) -> Result {
    let (most, kernel) = (trial.require(MAX_WORK_GROUP_SIZE)?, trial.kernel_named("empty")?);
    let (own, sides) = trial.group_limits(kernel)?;
    let (group, queue) = (fit(own, sides), trial.new_queue(0)?);
    let limits = format!(
        "MAX_WORK_GROUP_SIZE is {most} and {KERNEL_GROUP_INFO_WORK_GROUP_SIZE} allows {own}"
    );
    // SAFETY: the kernel has no arguments, and touches nothing.
    unsafe { trial.launch(queue, kernel, Range::one_group(group), &[]) }
        .trying(format!("{limits}, and the work-group was {group:?}"))?;
    if own as u64 == most {
        return Ok(());
    }
    Stop::mismatch("urKernelGetGroupInfo", most.to_string(), own as u64)
        .doubtful()
        .trying(format!("{limits}, so not even an empty kernel shows the device's limit"))
}
