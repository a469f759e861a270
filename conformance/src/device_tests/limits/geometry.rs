//! The shape of a launch: its dimensions, its ids, and the size and number of its work-groups.

use super::{DeviceTest, FIRST, Stop, Trial, counting, limit};
use crate::device_tests::kernels::fit;
use std::time::{Duration, Instant};
use ur_conform_adapters::Handle;
use ur_conform_adapters::log::Data;
use ur_conform_adapters::ur::{Arg, Range};

const GROUP_LIMITS: &[&str] = &["MAX_WORK_GROUP_SIZE", "MAX_WORK_ITEM_SIZES"];
/// The most groups in a launch, and the most items in a group. Either takes a few milliseconds.
const MOST: usize = (1 << 20) + 1;

pub(super) const TESTS: &[DeviceTest] = &[
    limit(
        "work_items_know_their_ids",
        "in each number of dimensions, a work-item sees the ids and sizes of its launch",
        &["MAX_WORK_ITEM_DIMENSIONS", "MAX_WORK_GROUP_SIZE", "MAX_WORK_ITEM_SIZES"],
        |trial| ids(trial, [0; 3]),
    )
    .also_on_sub_devices(),
    limit(
        "global_offsets_move_the_ids",
        "a launch's offset is added to each global id, and to no other id",
        &["MAX_WORK_ITEM_DIMENSIONS", "MAX_WORK_GROUP_SIZE", "MAX_WORK_ITEM_SIZES"],
        |trial| ids(trial, [0x7000_0005, 70_001, 11]),
    ),
    limit(
        "any_global_size_runs",
        "where the driver chooses the work-group, each item of an awkward global size runs",
        &[],
        |trial| {
            let cube = Range { dimensions: 3, global: [37, 11, 7], ..Range::items(0) };
            [Range::items(1), Range::items(4099), cube].into_iter().try_for_each(|range| {
                trial.go_on(trial.expect_counting(range), || format!("{:?} items", range.global))
            })
        },
    ),
    limit(
        "most_dimensions_launch",
        "a launch may have MAX_WORK_ITEM_DIMENSIONS dimensions, and one with more is refused",
        &["MAX_WORK_ITEM_DIMENSIONS"],
        dimensions,
    ),
    limit(
        "largest_work_group_computes",
        "the largest work-group that the device and a kernel allow shares local memory across a barrier",
        GROUP_LIMITS,
        |trial| {
            let (kernel, most, sides) = group_kernel(trial)?;
            through_group(trial, kernel, fit(most, sides))
        },
    )
    .trying(&["KERNEL_GROUP_INFO_WORK_GROUP_SIZE"])
    .also_on_sub_devices(),
    limit(
        "longest_work_groups_compute",
        "in each dimension, a work-group as long as MAX_WORK_ITEM_SIZES allows does so too",
        &["MAX_WORK_ITEM_SIZES", "MAX_WORK_GROUP_SIZE"],
        |trial| {
            let (kernel, most, sides) = group_kernel(trial)?;
            (0..3).try_for_each(|axis| {
                through_group(trial, kernel, along(axis, sides[axis].min(most)))
            })
        },
    ),
    limit(
        "too_large_a_work_group_is_refused",
        "a work-group past the device's or the kernel's limits is refused, or else runs whole",
        GROUP_LIMITS,
        too_large_a_group,
    )
    .trying(&["KERNEL_GROUP_INFO_WORK_GROUP_SIZE"]),
    limit(
        "most_work_groups_run",
        "each dimension takes as many work-groups as MAX_WORK_GROUPS_3D allows, and refuses more",
        &["MAX_WORK_GROUPS_3D"],
        most_groups,
    ),
    limit(
        "work_groups_past_65535_run",
        "in each dimension, 65,537 work-groups all run, or are refused",
        &[],
        |trial| {
            (0..3).try_for_each(|axis| {
                let range = Range::groups(along(axis, 65_537), [1; 3]);
                let (kernel, args, expected) = count_up(trial, range)?;
                // SAFETY: it writes no more words than it is told.
                unsafe { trial.refused_or_right(kernel, range, &args, &expected) }.map(drop)
            })
        },
    ),
    limit(
        "row_past_2_32_items_runs",
        "more than 2^32 work-items in one dimension all run, or are refused",
        &["ADDRESS_BITS", "MAX_WORK_GROUP_SIZE", "MAX_WORK_ITEM_SIZES"],
        |trial| huge_grid(trial, [RUNS << RUN_BITS, 1, 1]),
    )
    .costly(),
    limit(
        "grid_past_2_32_items_runs",
        "more than 2^32 work-items in two dimensions all run, or are refused",
        &["ADDRESS_BITS", "MAX_WORK_GROUP_SIZE", "MAX_WORK_ITEM_SIZES"],
        |trial| huge_grid(trial, [1 << RUN_BITS, RUNS, 1]),
    )
    .costly(),
];

/// `length` in the dimension `axis`, and 1 in the others.
fn along(axis: usize, length: usize) -> [usize; 3] {
    [0, 1, 2].map(|each| if each == axis { length } else { 1 })
}

/// The first three numbers of the device's answer to `query`.
fn three(trial: &Trial<'_>, query: &str) -> Result<[usize; 3], Stop> {
    let numbers = trial.session.numbers(trial.device(), query)?;
    Ok([0, 1, 2].map(|axis| numbers.get(axis).map_or(1, |number| (*number).max(1) as usize)))
}

impl Trial<'_> {
    /// The most items, and the longest sides, that a work-group of `kernel` may have.
    pub(super) fn group_limits(&self, kernel: Handle) -> Result<(usize, [usize; 3]), Stop> {
        let most = self.require("MAX_WORK_GROUP_SIZE")?;
        let own = self.kernel_says(kernel, "KERNEL_GROUP_INFO_WORK_GROUP_SIZE")?.unwrap_or(most);
        Ok(((most.min(own) as usize).clamp(1, MOST), three(self, "MAX_WORK_ITEM_SIZES")?))
    }
}

/// `count_up`, with its arguments and its result for `range`.
fn count_up(trial: &Trial<'_>, range: Range) -> Result<(Handle, [Arg; 3], Data), Stop> {
    let count: usize = range.global.iter().product();
    Ok((trial.kernel_named("count_up")?, [count as u32, FIRST, 1].map(Arg::from), counting(count)))
}

fn ids(trial: &Trial<'_>, offset: [usize; 3]) -> Result<(), Stop> {
    let kernel = trial.kernel_named("ids")?;
    let (most, sides) = trial.group_limits(kernel)?;
    let size = fit(most, [0, 1, 2].map(|axis| sides[axis].min([3, 2, 2][axis])));
    for dimensions in 1..=trial.require("MAX_WORK_ITEM_DIMENSIONS")?.min(3) as usize {
        let used = |all: [usize; 3], rest| {
            [0, 1, 2].map(|axis| if axis < dimensions { all[axis] } else { rest })
        };
        let (groups, size, offset) = (used([4, 2, 3], 1), used(size, 1), used(offset, 0));
        let range = Range { dimensions, offset, ..Range::groups(groups, size) };
        let mut expected = Vec::new();
        for (group, local) in
            each_id(groups).flat_map(|group| each_id(size).map(move |local| (group, local)))
        {
            for axis in 0..3 {
                let global = offset[axis] + group[axis] * size[axis] + local[axis];
                expected.extend([
                    global,
                    range.global[axis],
                    offset[axis],
                    local[axis],
                    size[axis],
                    group[axis],
                    groups[axis],
                ]);
            }
        }
        let count = Arg::from(expected.len() as u32 / 21);
        let expected = Data::words(expected.into_iter().map(|id| id as u32));
        // SAFETY: it writes 21 words for each of `count` items.
        let result = unsafe { trial.expect_kernel(kernel, range, &[count], &expected) };
        trial.go_on(result, || {
            format!("{groups:?} groups of {size:?} at {offset:?}, with workDim {dimensions}")
        })?;
    }
    Ok(())
}

/// Every id within `size`, in the order of their linear ids.
fn each_id([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..width * height * depth).map(move |i| [i % width, i / width % height, i / width / height])
}

fn dimensions(trial: &Trial<'_>) -> Result<(), Stop> {
    let most = trial.require("MAX_WORK_ITEM_DIMENSIONS")?.min(64) as usize;
    let (kernel, queue) = (trial.kernel_named("empty")?, trial.shared_queue()?);
    let launch = |dimensions: usize| {
        let list = |value: usize| vec![value; dimensions.max(3)];
        let launch = trial.launch_call(kernel, Range::items(1), &[])?.with("workDim", dimensions);
        let launch = launch.with("pGlobalWorkOffset", list(0)).with("pGlobalWorkSize", list(1));
        Ok::<_, Stop>(launch.with("pLocalWorkSize", list(1)).with("hQueue", queue))
    };
    // SAFETY: the kernel touches nothing, and each list has a number for each dimension.
    unsafe { trial.complete(queue, launch(most)?) }
        .map_err(|fault| Stop::from(fault).trying(format!("workDim {most}")))?;
    let past = launch(most + 1)?;
    // SAFETY: as above.
    let refused = trial.expect_refusal(&past.function.clone(), unsafe { trial.call(past) }, &[]);
    trial.finish(queue)?;
    refused.map_err(|stop| stop.doubtful().trying(format!("workDim {}", most + 1)))
}

/// The kernel in which each item has a word of local memory, and the limits of its work-groups.
fn group_kernel(trial: &Trial<'_>) -> Result<(Handle, usize, [usize; 3]), Stop> {
    let kernel = trial.kernel_named("count_through_group")?;
    let (most, sides) = trial.group_limits(kernel)?;
    Ok((kernel, most.min(trial.free_local_memory(kernel)? as usize / 4).max(1), sides))
}

fn through_group(trial: &Trial<'_>, kernel: Handle, size: [usize; 3]) -> Result<(), Stop> {
    let items: usize = size.iter().product();
    let args =
        [Arg::Local(4 * items), (items as u32).into(), (3 * items as u32).into(), FIRST.into()];
    // SAFETY: it touches a word of local memory for each item, and no more words than it is told.
    let result = unsafe {
        trial.expect_kernel(kernel, Range::groups([3, 1, 1], size), &args, &counting(3 * items))
    };
    trial.go_on(result, || format!("work-groups of {size:?}"))
}

fn too_large_a_group(trial: &Trial<'_>) -> Result<(), Stop> {
    let (own, sides) = trial.group_limits(trial.kernel_named("count_up")?)?;
    let most = trial.require("MAX_WORK_GROUP_SIZE")? as usize;
    // Too many items, with each side within its limit where that can be.
    let spread = |most: usize| {
        let rows = most / sides[0] + 1;
        [most / rows + 1, rows, 1]
    };
    let mut sizes = vec![spread(own), spread(most)];
    sizes.extend((0..3).map(|axis| along(axis, sides[axis].saturating_add(1))));
    sizes.dedup();
    for size in sizes
        .into_iter()
        .filter(|size| size.iter().fold(1, |all, side| side.saturating_mul(all)) <= MOST)
    {
        let range = Range::one_group(size);
        let (kernel, args, expected) = count_up(trial, range)?;
        let case = format!(
            "a work-group of {size:?}, where the limits are {own} items and sides of {sides:?}"
        );
        // SAFETY: it writes no more words than it is told.
        unsafe { trial.expect_launch_refused(case, kernel, range, &args, &expected) }?;
    }
    Ok(())
}

fn most_groups(trial: &Trial<'_>) -> Result<(), Stop> {
    trial.require("MAX_WORK_GROUPS_3D")?;
    for (axis, most) in three(trial, "MAX_WORK_GROUPS_3D")?.into_iter().enumerate() {
        let range = |count| Range::groups(along(axis, count), [1; 3]);
        let unit = format!("work-groups in dimension {axis}");
        trial
            .reach(most.min(MOST) as u64, &unit, 0, |count| trial.expect_counting(range(count)))?;
        if most < MOST {
            let (kernel, args, expected) = count_up(trial, range(most + 1))?;
            // SAFETY: it writes no more words than it is told.
            unsafe {
                trial.expect_launch_refused(
                    format!("{} {unit}", most + 1),
                    kernel,
                    range(most + 1),
                    &args,
                    &expected,
                )
            }?;
        }
    }
    Ok(())
}

/// A huge grid is of so many runs of 2^24 items, which is a few more than 2^32 in all.
const RUNS: usize = 259;
const RUN_BITS: u32 = 24;

fn huge_grid(trial: &Trial<'_>, global: [usize; 3]) -> Result<(), Stop> {
    trial.require_exclusive()?;
    if trial.require("ADDRESS_BITS")? < 64 {
        return Err(Stop::unsupported("the device's addresses, and so its ids, have 32 bits"));
    }
    let kernel = trial.kernel_named("count_runs")?;
    let (most, sides) = trial.group_limits(kernel)?;
    let local = Some(along(0, 1 << most.min(sides[0]).min(1024).ilog2()));
    let args = |count: usize| [count as u32, FIRST, RUN_BITS].map(Arg::from);

    // A slow device must not be taken for one that hangs. The first launch may compile the kernel.
    let (queue, out) = (trial.shared_queue()?, trial.new_output(4)?);
    for bits in [10, 20, 23, 26] {
        let (start, range) = (Instant::now(), Range { local, ..Range::items(1 << bits) });
        // SAFETY: it is told to write nothing.
        unsafe {
            trial.launch(queue, kernel, range, &[&[Arg::Buffer(out)], &args(0)[..]].concat())
        }?;
        if bits > 10 && start.elapsed() > Duration::from_millis(250) {
            return Err(Stop::unsupported("the device is too slow to run 2^32 work-items in 16 s"));
        }
    }
    let range =
        Range { dimensions: if global[1] > 1 { 2 } else { 1 }, global, local, offset: [0; 3] };
    // SAFETY: it writes no more words than it is told.
    unsafe { trial.refused_or_right(kernel, range, &args(RUNS), &counting(RUNS)) }.map(drop)
}
