//! Local memory.

use super::{limit, reach, refused_or_right};
use crate::device_tests::toolkit::*;

const OF_KERNEL: QueryName = KERNEL_GROUP_INFO_LOCAL_MEM_SIZE;
/// The most that is filled. One work-group takes tens of milliseconds for it.
const MOST: u64 = 16 << 20;
/// What a driver may lose to the alignment of arguments, and to uses of its own.
const SLACK: u64 = 1024;
/// The kernel with one local argument, and the one with two beside an array of [`OWN_WORDS`].
const ONE: &str = "count_through_local";
const THREE: &str = "count_through_three_locals";
const OWN_WORDS: usize = 256;

pub(super) fn tests() -> Vec<DeviceTest> {
    let limit = |name, statement| {
        limit(name, statement)
            .requires(LOCAL_MEM_SIZE)
            .reads(&[MAX_WORK_GROUP_SIZE, MAX_WORK_ITEM_SIZES])
    };
    vec![
        limit(
            "all_local_memory_works",
            "an argument can have all of LOCAL_MEM_SIZE that its kernel does not use itself",
        )
        .verifies(&[OF_KERNEL])
        .on_sub_devices()
        .run(all),
        limit(
            "local_arguments_do_not_overlap",
            "two arguments and a kernel's own array share LOCAL_MEM_SIZE, and each keeps its data",
        )
        .run(apart),
        limit(
            "too_much_local_memory_is_refused",
            "a launch with more local memory than LOCAL_MEM_SIZE is refused, or else computes \
             rightly",
        )
        // A GPU may hang on the launch, or on the queue that has refused it.
        .exclusive()
        .run(too_much),
        limit(
            "kernel_counts_its_local_arguments",
            "over OpenCL, a kernel's LOCAL_MEM_SIZE includes the local argument that it was given",
        )
        .verifies(&[OF_KERNEL])
        .run(counts_arguments),
    ]
}

/// The local memory that is left for the arguments of `kernel`, which has none yet.
pub(super) fn free_local_memory(trial: &Trial, kernel: Handle) -> Result<u64> {
    let all = trial.require(LOCAL_MEM_SIZE)?;
    // A kernel that claims more than there is fails a rule of its own.
    Ok(all - trial.kernel_says(kernel, OF_KERNEL)?.filter(|own| *own < all).unwrap_or(0))
}

/// The kernel `name`, and one modest work-group of it.
fn one_group(trial: &Trial, name: &str) -> Result<(Handle, Range)> {
    let kernel = trial.kernel_named(name)?;
    let (most, sides) = trial.group_limits(kernel)?;
    Ok((kernel, Range::one_group([most.min(sides[0]).min(64), 1, 1])))
}

/// Local arguments of these `sizes`, of each of which the kernel is to use the first `words`.
fn locals(sizes: &[usize], words: usize) -> Vec<Arg> {
    sizes.iter().map(|size| Arg::Local(*size)).chain([words as u32, FIRST].map(Arg::from)).collect()
}

fn all(trial: &Trial) -> Result {
    let (kernel, range) = one_group(trial, ONE)?;
    reach(trial, free_local_memory(trial, kernel)?.min(MOST), "bytes", SLACK, |trial, size| {
        // SAFETY: it touches as many words of each memory as it is told.
        unsafe {
            trial.expect_kernel(kernel, range, &locals(&[size], size / 4), &counting(size / 4))
        }
    })
}

fn apart(trial: &Trial) -> Result {
    let (kernel, range) = one_group(trial, THREE)?;
    // The array is taken off again, since not every driver counts it.
    let free =
        free_local_memory(trial, kernel)?.min(MOST).saturating_sub(4 * OWN_WORDS as u64 + SLACK);
    reach(trial, free, "bytes in two arguments", SLACK, |trial, size| {
        let each = (size / 8).max(1);
        let (args, expected) = (locals(&[4 * each; 2], each), counting(OWN_WORDS + 2 * each));
        // SAFETY: it touches `each` words of each argument, and writes them and its own.
        unsafe { trial.expect_kernel(kernel, range, &args, &expected) }
    })
}

fn too_much(trial: &Trial) -> Result {
    let all = trial.require(LOCAL_MEM_SIZE)? as usize;
    if all > MOST as usize {
        return untried(format!("LOCAL_MEM_SIZE is {all}, too much to go past politely"));
    }
    let words = (all / 16).min(64);
    let one = |size| (ONE, vec![size], words, format!("an argument of {size} bytes"));
    // Each of these fits, and only their sum with the kernel's own array does not.
    let what = format!("two arguments of {} bytes beside an array of 1024", all / 2);
    let two = (THREE, vec![all / 2; 2], OWN_WORDS + 2 * words, what);
    trial.each([one(all + 4), one(2 * all), two], |(name, sizes, written, what)| {
        let (launch, past) =
            (one_group(trial, name)?, format!("{what}, where LOCAL_MEM_SIZE is {all}"));
        // SAFETY: it touches only a few words at the start of each argument, within the limit.
        unsafe {
            refused_or_right(trial, Some(past), launch, &locals(&sizes, words), &counting(written))
        }
    })
}

fn counts_arguments(trial: &Trial) -> Result {
    if trial.fixtures.root.listed.backend != "ur_opencl" {
        return unsupported("only OpenCL says that local arguments are counted");
    }
    let (kernel, range) = one_group(trial, ONE)?;
    let size = (free_local_memory(trial, kernel)? / 2).clamp(4, 4096);
    let args = writing_to(trial.new_output(4)?, &locals(&[size as usize], 1));
    // SAFETY: it touches one word of each.
    unsafe { trial.launch(trial.default_queue()?, kernel, range, &args) }?;
    let Some(counted) = trial.kernel_says(kernel, OF_KERNEL)? else {
        return unsupported(format!("the kernel does not answer {OF_KERNEL}"));
    };
    let why = format!(
        "OpenCL's clGetKernelWorkGroupInfo counts the argument of {size} bytes; UR does not say"
    );
    trial.expect_output("urKernelGetGroupInfo", counted, size..=u64::MAX).doubtful().trying(why)
}
