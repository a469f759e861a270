//! The shape of a launch: its dimensions, its ids, and the size and number of its work-groups.

use super::local_memory::free_local_memory;
use super::{limit, reach, refused_or_right};
use crate::device_tests::toolkit::*;
use std::time::{Duration, Instant};

const GROUP_LIMITS: &[QueryName] = &[MAX_WORK_GROUP_SIZE, MAX_WORK_ITEM_SIZES];
/// The most groups in a launch, and the most items in a group. Either takes a few milliseconds.
const MOST: usize = (1 << 20) + 1;
/// A huge grid is of so many runs of 2^24 items, which is a few more than 2^32 in all.
const RUNS: usize = 259;
const RUN_BITS: u32 = 24;

pub(super) fn tests() -> Vec<DeviceTest> {
    let huge = |name, statement, global| {
        let test = test(name, statement).requires(ADDRESS_BITS).reads(GROUP_LIMITS).exclusive();
        test.needs_kernel_results().run(move |trial| huge_grid(trial, global))
    };
    vec![
        limit(
            "work_items_know_their_ids",
            "in each number of dimensions, a work-item sees the ids and sizes of its launch",
        )
        .requires(MAX_WORK_ITEM_DIMENSIONS)
        .reads(GROUP_LIMITS)
        .on_sub_devices()
        .run(|trial| knows_ids(trial, [0; 3])),
        limit(
            "global_offsets_move_the_ids",
            "a launch's offset is added to each global id, and to no other id",
        )
        .requires(MAX_WORK_ITEM_DIMENSIONS)
        .reads(GROUP_LIMITS)
        .run(|trial| knows_ids(trial, [0x7000_0005, 70_001, 11])),
        limit(
            "any_global_size_runs",
            "where the driver chooses the work-group, each item of an awkward global size runs",
        )
        .run(|trial| {
            let cube = Range { dimensions: 3, global: [37, 11, 7], ..Range::items(0) };
            trial.each([Range::items(1), Range::items(4099), cube], |range| {
                trial.expect_counting(range).trying(format!("{:?} items", range.global))
            })
        }),
        limit(
            "most_dimensions_launch",
            "a launch may have MAX_WORK_ITEM_DIMENSIONS dimensions, and one with more is refused",
        )
        .requires(MAX_WORK_ITEM_DIMENSIONS)
        .run(dimensions),
        limit(
            "largest_work_group_computes",
            "the largest work-group that the device and a kernel allow shares local memory \
             across a barrier",
        )
        .reads(GROUP_LIMITS)
        .verifies(&[KERNEL_GROUP_INFO_WORK_GROUP_SIZE])
        .on_sub_devices()
        .run(|trial| through_groups(trial, |most, sides| vec![fit(most, sides)])),
        limit(
            "longest_work_groups_compute",
            "in each dimension, a work-group as long as MAX_WORK_ITEM_SIZES allows does so too",
        )
        .reads(&[MAX_WORK_ITEM_SIZES, MAX_WORK_GROUP_SIZE])
        .run(|trial| {
            through_groups(trial, |most, sides| {
                (0..3).map(|axis| along(axis, sides[axis].min(most))).collect()
            })
        }),
        limit(
            "too_large_a_work_group_is_refused",
            "a work-group past the device's or the kernel's limits is refused, or else runs whole",
        )
        .reads(GROUP_LIMITS)
        .verifies(&[KERNEL_GROUP_INFO_WORK_GROUP_SIZE])
        .run(too_large_a_group),
        limit(
            "most_work_groups_run",
            "each dimension takes as many work-groups as MAX_WORK_GROUPS_3D allows, and refuses \
             more",
        )
        .requires(MAX_WORK_GROUPS_3D)
        .run(most_groups),
        limit(
            "work_groups_past_65535_run",
            "in each dimension, 65,537 work-groups all run, or are refused",
        )
        .run(|trial| {
            trial.each(0..3, |axis| {
                counts_or_is_refused(trial, None, Range::groups(along(axis, 65_537), [1; 3]))
            })
        }),
        huge(
            "row_past_2_32_items_runs",
            "more than 2^32 work-items in one dimension all run, or are refused",
            [RUNS << RUN_BITS, 1, 1],
        ),
        huge(
            "grid_past_2_32_items_runs",
            "more than 2^32 work-items in two dimensions all run, or are refused",
            [1 << RUN_BITS, RUNS, 1],
        ),
    ]
}

/// `length` in the dimension `axis`, and 1 in the others.
fn along(axis: usize, length: usize) -> [usize; 3] {
    [0, 1, 2].map(|each| if each == axis { length } else { 1 })
}

/// Has each item of `range` write a number of its own, unless the launch is refused.
fn counts_or_is_refused(trial: &Trial, past: Option<String>, range: Range) -> Result {
    let (kernel, count) = (trial.kernel_named("count_up")?, range.global.iter().product());
    // SAFETY: it writes no more words than it is told.
    unsafe {
        refused_or_right(trial, past, (kernel, range), &counting_args(count), &counting(count))
    }
}

fn knows_ids(trial: &Trial, offset: [usize; 3]) -> Result {
    let kernel = trial.kernel_named("ids")?;
    let (most, sides) = trial.group_limits(kernel)?;
    let size = fit(most, [0, 1, 2].map(|axis| sides[axis].min([3, 2, 2][axis])));
    trial.each(1..=trial.require(MAX_WORK_ITEM_DIMENSIONS)?.min(3) as usize, |dimensions| {
        let used = |all: [usize; 3], rest| {
            [0, 1, 2].map(|axis| if axis < dimensions { all[axis] } else { rest })
        };
        let (groups, size, offset) = (used([4, 2, 3], 1), used(size, 1), used(offset, 0));
        let range = Range { dimensions, offset, ..Range::groups(groups, size) };
        let count: usize = range.global.iter().product();
        // SAFETY: it writes its words for no more items than it is told.
        unsafe { trial.expect_kernel(kernel, range, &[(count as u32).into()], &ids(range, count)) }
            .trying(format!(
                "{groups:?} groups of {size:?} at {offset:?}, with workDim {dimensions}"
            ))
    })
}

fn dimensions(trial: &Trial) -> Result {
    let most = trial.require(MAX_WORK_ITEM_DIMENSIONS)?.min(64) as usize;
    let (kernel, queue) = (trial.kernel_named("empty")?, trial.new_queue(0)?);
    let launch = |dimensions: usize| {
        let [zeros, ones] = [0, 1].map(|value: usize| vec![value; dimensions.max(3)]);
        let sizes = fields!(
            pGlobalWorkOffset = zeros,
            pGlobalWorkSize = ones.clone(),
            pLocalWorkSize = ones
        );
        let launch = trial.launch_call(kernel, Range::items(1), &[]);
        launch.map(|launch| launch.with(sizes).with(fields!(hQueue = queue, workDim = dimensions)))
    };
    // SAFETY: the kernel touches nothing, and each list has a number for each dimension.
    unsafe { trial.complete(queue, launch(most)?) }.trying(format!("workDim {most}"))?;
    // SAFETY: as above.
    let past = unsafe { trial.call(launch(most + 1)?) };
    trial.go_on(trial.expect_refusal(past, &[], &format!("workDim {}", most + 1)))?;
    Ok(trial.finish(queue)?)
}

/// Has work-groups pass words through local memory. `sizes` gives their sizes, from the most items
/// and the longest sides that they may have.
fn through_groups(trial: &Trial, sizes: fn(usize, [usize; 3]) -> Vec<[usize; 3]>) -> Result {
    let kernel = trial.kernel_named("count_through_group")?;
    let (most, sides) = trial.group_limits(kernel)?;
    let most = most.min(free_local_memory(trial, kernel)? as usize / 4).clamp(1, MOST);
    trial.each(sizes(most, sides), |size| {
        let (range, items) = (Range::groups([3, 1, 1], size), size.iter().product::<usize>());
        let args =
            [Arg::Local(4 * items), (items as u32).into(), (3 * items as u32).into(), FIRST.into()];
        // SAFETY: it touches a local word for each item, and no more words than it is told.
        unsafe { trial.expect_kernel(kernel, range, &args, &counting(3 * items)) }
            .trying(format!("work-groups of {size:?}"))
    })
}

fn too_large_a_group(trial: &Trial) -> Result {
    let (own, sides) = trial.group_limits(trial.kernel_named("count_up")?)?;
    // Too many items, with each side within its limit where that can be.
    let spread = |most: usize| {
        let rows = most / sides[0] + 1;
        [most / rows + 1, rows, 1]
    };
    let mut sizes = vec![spread(own), spread(trial.require(MAX_WORK_GROUP_SIZE)? as usize)];
    sizes.extend((0..3).map(|axis| along(axis, sides[axis].saturating_add(1))));
    sizes.dedup();
    sizes.retain(|size| size.iter().fold(1, |all, side| side.saturating_mul(all)) <= MOST);
    if sizes.is_empty() {
        return untried("a work-group past these limits would take too long");
    }
    trial.each(sizes, |size| {
        let past = format!(
            "a work-group of {size:?}, where the limits are {own} items and sides of {sides:?}"
        );
        counts_or_is_refused(trial, Some(past), Range::one_group(size))
    })
}

fn most_groups(trial: &Trial) -> Result {
    trial.each(trial.per_dimension(MAX_WORK_GROUPS_3D)?.into_iter().enumerate(), |(axis, most)| {
        let range = |count| Range::groups(along(axis, count), [1; 3]);
        let unit = format!("work-groups in dimension {axis}");
        reach(trial, most.min(MOST) as u64, &unit, 0, |trial, count| {
            trial.expect_counting(range(count))
        })?;
        match most < MOST {
            true => {
                counts_or_is_refused(trial, Some(format!("{} {unit}", most + 1)), range(most + 1))
            }
            false => Ok(()),
        }
    })
}

fn huge_grid(trial: &Trial, global: [usize; 3]) -> Result {
    if trial.require(ADDRESS_BITS)? < 64 {
        return unsupported("the device's addresses, and so its ids, have 32 bits");
    }
    let kernel = trial.kernel_named("count_runs")?;
    let (most, sides) = trial.group_limits(kernel)?;
    let local = Some(along(0, 1 << most.min(sides[0]).min(1024).ilog2()));
    let args = |count: usize| [count as u32, FIRST, RUN_BITS].map(Arg::from);

    // A slow device must not be taken for one that hangs. The first launch may compile the kernel.
    let (queue, idle) = (trial.default_queue()?, writing_to(trial.new_output(4)?, &args(0)));
    for bits in [10, 20, 23, 26] {
        let start = Instant::now();
        // SAFETY: it is told to write nothing.
        unsafe { trial.launch(queue, kernel, Range { local, ..Range::items(1 << bits) }, &idle) }?;
        if bits > 10 && start.elapsed() > Duration::from_millis(250) {
            return untried("the device is too slow to run 2^32 work-items in 16 s");
        }
    }
    let range =
        Range { dimensions: if global[1] > 1 { 2 } else { 1 }, global, local, offset: [0; 3] };
    // SAFETY: it writes no more words than it is told.
    unsafe { refused_or_right(trial, None, (kernel, range), &args(RUNS), &counting(RUNS)) }
}
