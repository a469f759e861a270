//! A mapping of virtual memory changes its access.

use super::steps::*;
use super::{DeviceTest, Stop, Trial, test};
use ur_conform_adapters::log::Data;
use ur_conform_adapters::{Target, call};
use ur_conform_expectations::constants::*;

pub(super) const TESTS: &[DeviceTest] = &[test(
    "mapping_changes_its_access",
    "a mapping has the access that was last set, and keeps its contents",
    &["context", "command_queue", "physical_memory", "virtual_memory"],
    access,
)
.asking(&["VIRTUAL_MEMORY_SUPPORT"])
.checking_results()];

fn access(trial: &Trial<'_>) -> Result<(), Stop> {
    const FUNCTION: &str = "urVirtualMemSetAccess";
    let context = trial.claimed()?;
    let (size, queue) = (trial.page(context)?, trial.queue(context, 0)?);
    let start = trial.mapping(context, trial.physical_memory(context, size)?, size)?;
    let data = Data::noise(1, size.min(SIZE));
    let copy =
        call!(urEnqueueUSMMemcpy { pDst: start, pSrc: trial.host_with(&data), size: data.size() });
    // SAFETY: both ends have that many bytes.
    unsafe { trial.complete(queue, copy.clone()) }?;
    for flags in [VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY, VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE] {
        // SAFETY: the range is mapped, and no command uses it.
        unsafe {
            trial.call(call!(urVirtualMemSetAccess {
                hContext: context,
                pStart: start,
                size,
                flags
            }))
        }?;
        expect_answer(
            trial,
            FUNCTION,
            Target([context.0, start.0, size]),
            "VIRTUAL_MEM_INFO_ACCESS_MODE",
            flags,
        )?;
    }
    let seen = trial.host(data.size());
    // SAFETY: as above.
    unsafe { trial.complete(queue, copy.with("pDst", seen).with("pSrc", start)) }?;
    trial.expect_memory(FUNCTION, seen, &data)
}
