//! Claims about sub-groups.

use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::kernels;

/// The items of a work-group: two of the widest sub-group that a kernel can require.
const ITEMS: u64 = 128;
const OF_KERNEL: [QueryName; 2] =
    [KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE, KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS];

pub(super) fn tests() -> Vec<DeviceTest> {
    let test = |name, statement| {
        test(name, statement)
            .reads(&[SUB_GROUP_SIZES_INTEL])
            .requires(MAX_NUM_SUB_GROUPS)
            .needs_kernel_results()
    };
    vec![
        test(
            "sub_group_size_is_listed",
            "the sub-groups that a kernel runs in have a size that SUB_GROUP_SIZES_INTEL lists",
        )
        .run(size_is_listed),
        test(
            "listed_sub_group_sizes_run",
            "a kernel that requires a size in SUB_GROUP_SIZES_INTEL runs in sub-groups of that \
             size",
        )
        .run(listed_sizes_run),
        test(
            "sub_groups_are_as_the_kernel_says",
            "a kernel runs in no larger and no more sub-groups than its own queries and \
             MAX_NUM_SUB_GROUPS allow",
        )
        .verifies(&OF_KERNEL)
        .run(as_the_kernel_says),
    ]
}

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
    fn run(trial: &Trial, required: u64) -> Result<Self> {
        let kernel = trial.kernel_named(&format!("sub_groups_{required}"))?;
        let (limit, [width, ..]) = trial.group_limits(kernel)?;
        let most = match required {
            0 => ITEMS,
            _ => required.saturating_mul(trial.require(MAX_NUM_SUB_GROUPS)?).min(ITEMS),
        };
        let items: u64 = 1 << most.min(limit.min(width) as u64).ilog2();
        let (range, args) = (Range::one_group([items as usize, 1, 1]), [(items as u32).into()]);
        // SAFETY: each item writes two words.
        let seen = unsafe { trial.run_kernel(kernel, range, &args, 8 * items as usize) }?;
        Ok(Self { kernel, items, seen, size: trial.number_at(seen, 4) })
    }

    /// Holds every item to being in a sub-group of `size`, of which only the last may be short.
    fn expect_size(&self, trial: &Trial, size: u64) -> Result {
        trial.expect_number(KERNEL, self.seen, 4, size..=size)?;
        let members = |item: u64| size.min(self.items - item / size * size);
        let right = (0..self.items).flat_map(|item| [size, members(item)].map(|word| word as u32));
        trial.expect_memory(KERNEL, self.seen, &Data::words(right))
    }
}

/// The listed sizes, if the device has sub-groups.
fn listed(trial: &Trial) -> Result<Vec<u64>> {
    // An adapter answers 1 for a device that has none, and whose compiler knows of none.
    if trial.require(MAX_NUM_SUB_GROUPS)? == 1 {
        return unsupported("the device says that MAX_NUM_SUB_GROUPS is 1");
    }
    let sizes = trial.session.numbers(trial.device(), SUB_GROUP_SIZES_INTEL)?;
    if sizes.is_empty() {
        unsupported("the device lists no SUB_GROUP_SIZES_INTEL")
    } else {
        Ok(sizes)
    }
}

fn size_is_listed(trial: &Trial) -> Result {
    let (sizes, launch) = (listed(trial)?, Launch::run(trial, 0)?);
    let distance = |size: &u64| size.abs_diff(launch.size);
    let nearest = sizes.into_iter().filter(|size| *size > 0).min_by_key(distance).unwrap_or(1);
    launch
        .expect_size(trial, nearest)
        .trying(format!("the nearest size that is listed is {nearest}"))
}

fn listed_sizes_run(trial: &Trial) -> Result {
    let mut sizes = listed(trial)?;
    sizes.retain(|size| *size > 0 && kernels::variants("sub_groups").contains(size));
    if sizes.is_empty() {
        return untried("the suite can require none of the listed sizes");
    }
    trial.each(sizes, |size| {
        let ran = Launch::run(trial, size).and_then(|launch| launch.expect_size(trial, size));
        ran.trying(format!("the kernel required sub-groups of {size}"))
    })
}

fn as_the_kernel_says(trial: &Trial) -> Result {
    listed(trial)?;
    let Launch { kernel, items, size, .. } = Launch::run(trial, 0)?;
    let count = items.div_ceil(size.max(1));
    let ran = |query| format!("{query}, where {items} items ran in sub-groups of {size}");
    let most = trial.require(MAX_NUM_SUB_GROUPS)?;
    trial.go_on(
        trial
            .expect_output("urDeviceGetInfo", most, count..=u64::MAX)
            .trying(ran(MAX_NUM_SUB_GROUPS)),
    )?;
    trial.each(OF_KERNEL.into_iter().zip([size, count]), |(query, least)| {
        let Some(said) = trial.kernel_says(kernel, query)? else { return Ok(()) };
        trial.expect_output("urKernelGetSubGroupInfo", said, least..=u64::MAX).trying(ran(query))
    })
}
