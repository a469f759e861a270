//! Local memory.

use super::{DeviceTest, FIRST, Stop, Trial, counting, limit};
use ur_conform_adapters::Handle;
use ur_conform_adapters::ur::{Arg, Range};

const INPUTS: &[&str] = &["LOCAL_MEM_SIZE", "MAX_WORK_GROUP_SIZE", "MAX_WORK_ITEM_SIZES"];
const OF_KERNEL: &str = "KERNEL_GROUP_INFO_LOCAL_MEM_SIZE";
/// The most that is filled. One work-group takes tens of milliseconds for it.
const MOST: u64 = 16 << 20;
/// What a driver may lose to the alignment of arguments, and to uses of its own.
const SLACK: u64 = 1024;
/// The words in the array that `count_through_three_locals` declares.
const OWN_WORDS: usize = 256;

pub(super) const TESTS: &[DeviceTest] = &[
    limit(
        "all_local_memory_works",
        "an argument can have all of LOCAL_MEM_SIZE that its kernel does not use itself",
        INPUTS,
        |trial| {
            let (kernel, range) = one_group(trial, "count_through_local")?;
            trial.reach(trial.free_local_memory(kernel)?.min(MOST), "bytes", SLACK, |size| {
                let args = [Arg::Local(size), (size as u32 / 4).into(), FIRST.into()];
                // SAFETY: it touches as many words of each memory as it is told.
                unsafe { trial.expect_kernel(kernel, range, &args, &counting(size / 4)) }
            })
        },
    )
    .trying(&[OF_KERNEL])
    .also_on_sub_devices(),
    limit(
        "local_arguments_do_not_overlap",
        "two arguments and a kernel's own array share LOCAL_MEM_SIZE, and each keeps its data",
        INPUTS,
        |trial| {
            let (kernel, range) = one_group(trial, "count_through_three_locals")?;
            // The array is taken off again, since not every driver counts it.
            let free = trial
                .free_local_memory(kernel)?
                .min(MOST)
                .saturating_sub(4 * OWN_WORDS as u64 + SLACK);
            trial.reach(free, "bytes in two arguments", SLACK, |size| {
                let each = (size / 8).max(1);
                let args = [
                    Arg::Local(4 * each),
                    Arg::Local(4 * each),
                    (each as u32).into(),
                    FIRST.into(),
                ];
                // SAFETY: it touches `each` words of each argument, and writes them and its own.
                unsafe {
                    trial.expect_kernel(kernel, range, &args, &counting(OWN_WORDS + 2 * each))
                }
            })
        },
    ),
    limit(
        "too_much_local_memory_is_refused",
        "a launch with more local memory than LOCAL_MEM_SIZE is refused, or else computes rightly",
        INPUTS,
        too_much,
    ),
    limit(
        "kernel_counts_its_local_arguments",
        "over OpenCL, a kernel's LOCAL_MEM_SIZE includes the local argument that it was given",
        INPUTS,
        counts_arguments,
    )
    .trying(&[OF_KERNEL]),
];

impl Trial<'_> {
    /// The local memory that is left for the arguments of `kernel`, which has none yet.
    pub(super) fn free_local_memory(&self, kernel: Handle) -> Result<u64, Stop> {
        let all = self.require("LOCAL_MEM_SIZE")?;
        // A kernel that claims more than there is fails a rule of its own.
        Ok(all - self.kernel_says(kernel, OF_KERNEL)?.filter(|own| *own < all).unwrap_or(0))
    }
}

/// The kernel `name`, and one modest work-group of it.
fn one_group(trial: &Trial<'_>, name: &str) -> Result<(Handle, Range), Stop> {
    let kernel = trial.kernel_named(name)?;
    let (most, sides) = trial.group_limits(kernel)?;
    Ok((kernel, Range::one_group([most.min(sides[0]).min(64), 1, 1])))
}

fn too_much(trial: &Trial<'_>) -> Result<(), Stop> {
    let all = trial.require("LOCAL_MEM_SIZE")?;
    if all > MOST {
        return Err(Stop::unsupported(format!(
            "LOCAL_MEM_SIZE is {all}, too much to go past politely"
        )));
    }
    let all = all as usize;
    let words = (all / 16).min(64);
    let case = |what: String| format!("{what}, where LOCAL_MEM_SIZE is {all}");
    for size in [all + 4, 2 * all] {
        let (kernel, range) = one_group(trial, "count_through_local")?;
        let args = [Arg::Local(size), (words as u32).into(), FIRST.into()];
        // SAFETY: it touches only a few words, at the start of the argument.
        unsafe {
            trial.expect_launch_refused(
                case(format!("an argument of {size} bytes")),
                kernel,
                range,
                &args,
                &counting(words),
            )
        }?;
    }
    // Each fits, and only their sum with the kernel's own array does not. The second starts within
    // the limit.
    let (kernel, range) = one_group(trial, "count_through_three_locals")?;
    let args = [Arg::Local(all / 2), Arg::Local(all / 2), (words as u32).into(), FIRST.into()];
    let case = case(format!("two arguments of {} bytes beside an array of 1024", all / 2));
    // SAFETY: as above.
    unsafe {
        trial.expect_launch_refused(case, kernel, range, &args, &counting(OWN_WORDS + 2 * words))
    }
}

fn counts_arguments(trial: &Trial<'_>) -> Result<(), Stop> {
    if trial.fixtures.root.listed.backend != "ur_opencl" {
        return Err(Stop::unsupported("only OpenCL says that local arguments are counted"));
    }
    let (kernel, range) = one_group(trial, "count_through_local")?;
    let size = (trial.free_local_memory(kernel)? / 2).clamp(4, 4096);
    let args =
        [Arg::Buffer(trial.new_output(4)?), Arg::Local(size as usize), 1_u32.into(), FIRST.into()];
    // SAFETY: it touches one word of each.
    unsafe { trial.launch(trial.shared_queue()?, kernel, range, &args) }?;
    let Some(counted) = trial.kernel_says(kernel, OF_KERNEL)? else {
        return Err(Stop::unsupported(format!("the kernel does not answer {OF_KERNEL}")));
    };
    let why = format!(
        "OpenCL's clGetKernelWorkGroupInfo counts the argument of {size} bytes; UR does not say"
    );
    trial
        .expect_output("urKernelGetGroupInfo", counted, size..=u64::MAX)
        .map_err(|stop| stop.doubtful().trying(why))
}
