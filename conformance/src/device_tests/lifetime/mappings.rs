//! Where virtual memory is reserved, and the access of a mapping.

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
        test(
            "mapping_starts_with_any_access",
            "a mapping has the access that it was made with, and that of none can be set",
        )
        .requires(VIRTUAL_MEMORY_SUPPORT)
        .uses(&["physical_memory", "virtual_memory"])
        .run(any_access),
        test(
            "reserved_range_is_not_given_again",
            "a wish for a range that is reserved gets another, or none",
        )
        .requires(VIRTUAL_MEMORY_SUPPORT)
        .uses(&["virtual_memory"])
        .run(reserved_again),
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

fn any_access(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    let (size, none) = (trial.page(context)?, VIRTUAL_MEM_ACCESS_FLAG_NONE);
    let expect = |start: Handle, flags| {
        let (function, target) = (trial.latest_function(), Target([context.0, start.0, size]));
        let Some(said) = trial.session.number(target, VIRTUAL_MEM_INFO_ACCESS_MODE)? else {
            return unsupported(format!(
                "a mapping does not answer {VIRTUAL_MEM_INFO_ACCESS_MODE}"
            ));
        };
        // A set of no flags is no access too.
        let least = if flags == none { 0 } else { flags };
        trial.expect_output(&function, said, u64::from(least)..=u64::from(flags))
    };
    trial.each([VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY, none], |flags| {
        let start =
            trial.mapping_with(context, trial.physical_memory(context, size)?, size, flags)?;
        expect(start, flags)?;
        let set =
            call!(urVirtualMemSetAccess { hContext: context, pStart: start, size, flags: none });
        // SAFETY: the range is mapped, and no command uses it.
        unsafe { trial.call(set) }?;
        expect(start, none)
    })
}

/// CUDA and Level Zero take a start for a hint, so only one that cannot be had tells anything.
fn reserved_again(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    let range = fields!(hContext = context, size = trial.page(context)?);
    let reserve = |wanted: Handle| {
        let reserve = call!(urVirtualMemReserve { pStart: wanted, ppStart: OUT });
        // SAFETY: the size is that of a page, and the range is freed once.
        unsafe {
            let start = trial.output(reserve.with(range.clone()))?;
            let free = call!(urVirtualMemFree { pStart: start }).with(range.clone());
            Ok::<_, Stop>(trial.hold(start, Held::DeviceMemory(0), Some(free)))
        }
    };
    let taken = reserve(Handle::NULL)?;
    match reserve(taken) {
        Err(stop) if stop.refusal().is_some() => Ok(()),
        Ok(start) if start == taken => {
            unreproducible("it compares addresses");
            Stop::mismatch("urVirtualMemReserve", "a range that is free", Got::OTHER_HANDLE)
        }
        other => other.map(drop),
    }
}
