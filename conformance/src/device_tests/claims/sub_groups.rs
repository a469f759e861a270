//! Claims about sub-groups.

use super::{DeviceTest, Stop, Trial, kernel_claim};
use crate::device_tests::kernels::KERNEL;
use ur_conform_adapters::Handle;
use ur_conform_adapters::log::Data;
use ur_conform_adapters::ur::{Range, kernels};

/// The items of a work-group: two of the widest sub-group that a kernel can require.
const ITEMS: u64 = 128;
const INPUTS: &[&str] = &["SUB_GROUP_SIZES_INTEL", "MAX_NUM_SUB_GROUPS"];

pub(super) const TESTS: &[DeviceTest] = &[
    kernel_claim(
        "sub_group_size_is_listed",
        "the sub-groups that a kernel runs in have a size that SUB_GROUP_SIZES_INTEL lists",
        INPUTS,
        size_is_listed,
    ),
    kernel_claim(
        "listed_sub_group_sizes_run",
        "a kernel that requires a size in SUB_GROUP_SIZES_INTEL runs in sub-groups of that size",
        INPUTS,
        listed_sizes_run,
    ),
    kernel_claim(
        "sub_groups_are_as_the_kernel_says",
        "a kernel runs in no larger and no more sub-groups than its own queries and MAX_NUM_SUB_GROUPS allow",
        INPUTS,
        as_the_kernel_says,
    )
    .trying(&[
        "KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE",
        "KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS",
    ]),
];

/// One work-group of the kernel that requires sub-groups of some size, or of none if that is 0.
struct Launch {
    kernel: Handle,
    items: u64,
    /// The two words that each item wrote.
    seen: Handle,
    /// The size of sub-groups that the first item was told.
    size: u64,
}

impl Launch {
    fn run(trial: &Trial<'_>, required: u64) -> Result<Self, Stop> {
        let kernel = trial.kernel_named(&format!("sub_groups_{required}"))?;
        let limit =
            trial.kernel_says(kernel, "KERNEL_GROUP_INFO_WORK_GROUP_SIZE")?.unwrap_or(ITEMS);
        let width = trial.session.number(trial.device(), "MAX_WORK_ITEM_SIZES")?.unwrap_or(ITEMS);
        let most = match required {
            0 => ITEMS,
            _ => required.saturating_mul(trial.require(INPUTS[1])?).min(ITEMS),
        };
        let items: u64 = 1 << most.min(limit).min(width).max(1).ilog2();
        let (range, args) = (Range::one_group([items as usize, 1, 1]), [(items as u32).into()]);
        // SAFETY: each item writes two words.
        let seen = unsafe { trial.run_kernel(kernel, range, &args, 8 * items as usize) }?;
        let size = trial.number_at(seen, 4);
        Ok(Self { kernel, items, seen, size })
    }

    /// Holds every item to being in a sub-group of `size`, of which only the last may be short.
    fn expect_size(&self, trial: &Trial<'_>, size: u64) -> Result<(), Stop> {
        let members = |item: u64| size.min(self.items - item / size * size);
        let right = (0..self.items).flat_map(|item| [size, members(item)].map(|word| word as u32));
        trial.expect_memory(KERNEL, self.seen, &Data::words(right))
    }
}

/// The listed sizes, if the device has sub-groups.
fn listed(trial: &Trial<'_>) -> Result<Vec<u64>, Stop> {
    // An adapter answers 1 for a device that has none, and whose compiler knows of none.
    if trial.require(INPUTS[1])? == 1 {
        return Err(Stop::unsupported("the device says that MAX_NUM_SUB_GROUPS is 1"));
    }
    let sizes = trial.session.numbers(trial.device(), INPUTS[0])?;
    match sizes.is_empty() {
        true => Err(Stop::unsupported("the device lists no SUB_GROUP_SIZES_INTEL")),
        false => Ok(sizes),
    }
}

fn size_is_listed(trial: &Trial<'_>) -> Result<(), Stop> {
    let (sizes, launch) = (listed(trial)?, Launch::run(trial, 0)?);
    let distance = |size: &u64| size.abs_diff(launch.size);
    let nearest = sizes.into_iter().filter(|size| *size > 0).min_by_key(distance).unwrap_or(1);
    (trial.expect_number(KERNEL, launch.seen, 4, nearest..=nearest))
        .map_err(|stop| stop.trying(format!("the nearest size that is listed is {nearest}")))?;
    launch.expect_size(trial, nearest)
}

fn listed_sizes_run(trial: &Trial<'_>) -> Result<(), Stop> {
    let mut sizes = listed(trial)?;
    sizes.retain(|size| *size > 0 && kernels::variants("sub_groups").contains(size));
    if sizes.is_empty() {
        return Err(Stop::unsupported("the suite can require none of the listed sizes"));
    }
    sizes.into_iter().try_for_each(|size| {
        let ran = Launch::run(trial, size).and_then(|launch| {
            trial.expect_number(KERNEL, launch.seen, 4, size..=size)?;
            launch.expect_size(trial, size)
        });
        ran.map_err(|stop| stop.trying(format!("the kernel required sub-groups of {size}")))
    })
}

fn as_the_kernel_says(trial: &Trial<'_>) -> Result<(), Stop> {
    listed(trial)?;
    let Launch { kernel, items, size, .. } = Launch::run(trial, 0)?;
    let count = items.div_ceil(size.max(1));
    let ran = |stop: Stop, query| {
        stop.trying(format!("{query}, where {items} items ran in sub-groups of {size}"))
    };
    (trial.expect_output("urDeviceGetInfo", trial.require(INPUTS[1])?, count..=u64::MAX))
        .map_err(|stop| ran(stop, INPUTS[1]))?;
    for (query, least) in [
        ("KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE", size),
        ("KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS", count),
    ] {
        if let Some(said) = trial.kernel_says(kernel, query)? {
            (trial.expect_output("urKernelGetSubGroupInfo", said, least..=u64::MAX))
                .map_err(|stop| ran(stop, query))?;
        }
    }
    Ok(())
}
