//! Claims about programs and kernels.

use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::log::{Call, Data};
use ur_conform_adapters::ur::Range;
use ur_conform_adapters::ur::kernels::SPECIALIZATION_ID;
use ur_conform_adapters::{Handle, Target, call, record};

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "largest_work_group_launches",
        "an empty kernel launches with the largest work-group that the device and the kernel allow",
        &["MAX_WORK_GROUP_SIZE", "MAX_WORK_ITEM_SIZES"],
        &["context", "command_queue", "event", "program", "kernel"],
        largest_work_group,
    ),
    claim(
        "program_specializes",
        "a device with PROGRAM_SET_SPECIALIZATION_CONSTANTS sets a constant of a program",
        &["PROGRAM_SET_SPECIALIZATION_CONSTANTS"],
        &["context", "program"],
        |trial| {
            let context = trial.claimed()?;
            let program = trial.program(context, &trial.fixtures.code("specialized")?)?;
            specialize(trial, call!(urProgramSetSpecializationConstants { hProgram: program }))
        },
    ),
    claim(
        "kernel_specializes",
        "a device with KERNEL_SET_SPECIALIZATION_CONSTANTS sets a constant of a kernel",
        &["KERNEL_SET_SPECIALIZATION_CONSTANTS"],
        &["context", "program", "kernel"],
        |trial| {
            trial.claimed()?;
            let kernel = trial.kernel_named("specialized")?;
            specialize(trial, call!(urKernelSetSpecializationConstants { hKernel: kernel }))
        },
    ),
];

fn specialize(trial: &Trial<'_>, call: Call) -> Result<(), Stop> {
    // UR may read a constant's value as late as the build.
    let value = trial.host_with(&Data::words([42]));
    let constant = record! { id: SPECIALIZATION_ID, size: 4, pValue: value };
    // SAFETY: the object is live, and the list is of one constant.
    unsafe { trial.call(call.with("count", 1).with("pSpecConstants", constant)) }?;
    Ok(())
}

/// The kernel that can be launched, from the one program that is built for the device.
pub(super) fn empty_kernel(trial: &Trial<'_>) -> Result<Handle, Stop> {
    trial.kernel_named("empty")
}

fn largest_work_group(trial: &Trial<'_>) -> Result<(), Stop> {
    let most = trial.require("MAX_WORK_GROUP_SIZE")?;
    let sides = trial.session.numbers(trial.device(), "MAX_WORK_ITEM_SIZES")?;
    let (context, kernel) = (trial.shared_context()?, empty_kernel(trial)?);
    let query = "KERNEL_GROUP_INFO_WORK_GROUP_SIZE";
    let own = trial.session.number(Target([kernel.0, trial.device().0, 0]), query)?.unwrap_or(most);
    let (group, queue) = (fit(most.min(own), &sides), trial.queue(context, 0)?);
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

/// A work-group of `most` items, or as near to it as the longest `sides` allow.
fn fit(most: u64, sides: &[u64]) -> [usize; 3] {
    let mut left = most;
    std::array::from_fn(|axis| {
        let side = left.min(sides.get(axis).copied().unwrap_or(left)).max(1);
        left /= side;
        side as usize
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case(512, &[512, 512, 512], [512, 1, 1])]
    #[case(1024, &[256, 2, 64], [256, 2, 2])]
    #[case(256, &[], [256, 1, 1])]
    #[case(256, &[0, 16, 4], [1, 16, 4])]
    fn a_work_group_spills_into_further_dimensions(
        #[case] most: u64,
        #[case] sides: &[u64],
        #[case] expected: [usize; 3],
    ) {
        assert_eq!(super::fit(most, sides), expected);
    }
}
