//! A mapping of virtual memory changes its access.

use super::SIZE;
use crate::device_tests::toolkit::*;

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "mapping_changes_its_access",
            "a mapping has the access that was last set, and keeps its contents",
        )
        .requires(VIRTUAL_MEMORY_SUPPORT)
        .uses(&["command_queue", "physical_memory", "virtual_memory"])
        .checks_data()
        .run(access),
    ]
}

fn access(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    let (size, queue) = (trial.page(context)?, trial.new_queue(0)?);
    let start = trial.mapping(context, trial.physical_memory(context, size)?, size)?;
    let (data, target) = (Data::noise(1, size.min(SIZE)), Target([context.0, start.0, size]));
    trial.write(queue, Location::Address(start), &data)?;
    let set = call!(urVirtualMemSetAccess { hContext: context, pStart: start, size });
    for flags in [VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY, VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE] {
        // SAFETY: the range is mapped, and no command uses it.
        unsafe { trial.call(set.clone().with(fields!(flags))) }?;
        trial.expect_answer(&set.function, target, VIRTUAL_MEM_INFO_ACCESS_MODE, flags)?;
    }
    trial.expect_contents(&set.function, queue, Location::Address(start), &data)
}
