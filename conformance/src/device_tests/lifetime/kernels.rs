//! What is asked of a kernel, or set on it, between its creation and its launch.

use super::{SIZE, words_of};
use crate::device_tests::claims::COOPERATIVE;
use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::Outputs;

pub(super) fn tests() -> Vec<DeviceTest> {
    let test = |name, statement| test(name, statement).uses_kernels();
    vec![
        test(
            "suggested_work_group_launches",
            "a kernel runs in the work-groups that are suggested for it",
        )
        .checks_data()
        .run(|trial| suggested(trial, false)),
        test(
            "work_group_suggested_with_arguments_launches",
            "a kernel runs in the work-groups that are suggested for it and its arguments",
        )
        .checks_data()
        .run(|trial| suggested(trial, true)),
        test(
            "kernel_reaches_usm_indirectly",
            "a kernel with USM_INDIRECT_ACCESS writes to USM that is not its argument",
        )
        .reads(USM_KINDS)
        .checks_data()
        .run(|trial| indirect(trial, false)),
        test("kernel_reaches_listed_usm", "a kernel writes to the USM that its USM_PTRS list")
            .reads(USM_KINDS)
            .checks_data()
            .run(|trial| indirect(trial, true)),
        test("kernel_takes_each_cache_config", "a kernel runs with any CACHE_CONFIG")
            .checks_data()
            .run(cache_configs),
        test(
            "function_has_an_address",
            "a program gives the address of a function that it has, or says that it cannot",
        )
        .run(|trial| {
            match function_pointer(trial, trial.fixtures.program_with("empty", "")?, "empty") {
                Err(stop) if stop.returned(&[ResultCode::FUNCTION_ADDRESS_NOT_AVAILABLE]) => {
                    unsupported(
                        "urProgramGetFunctionPointer returned FUNCTION_ADDRESS_NOT_AVAILABLE",
                    )
                }
                address => {
                    trial.expect_output("urProgramGetFunctionPointer", address?, 1..=u64::MAX)
                }
            }
        }),
        test(
            "cooperative_group_count_launches",
            "a cooperative kernel runs in as many work-groups as are suggested for it",
        )
        .requires_flag(KERNEL_LAUNCH_CAPABILITIES, COOPERATIVE.flag)
        .checks_data()
        .run(cooperative),
        test(
            "global_variable_keeps_its_value",
            "on a device with GLOBAL_VARIABLE_SUPPORT, the host and a kernel share a program's \
             variable",
        )
        .requires(GLOBAL_VARIABLE_SUPPORT)
        .checks_data()
        .run(variable),
    ]
}

fn suggested(trial: &Trial, with_arguments: bool) -> Result {
    // The sides have odd factors, so a size that takes no notice of them does not divide them.
    const GLOBAL: [usize; 3] = [40, 6, 7];
    let (queue, count) = (trial.new_queue(0)?, GLOBAL.iter().product());
    let (kernel, out) = (trial.kernel_named("count_up")?, trial.buffer_with(&words_of(0))?);
    let args = writing_to(out, &counting_args(count));
    let range = Range { local: None, ..Range::one_group(GLOBAL) };
    // In an older release this sets the arguments, which a driver may want before it suggests.
    let launch = trial.launch_call(kernel, range, &args)?;
    if with_arguments {
        // A kernel may have none.
        let empty = trial.launch_call(trial.kernel_named("empty")?, range, &[])?;
        trial.suggested_group(queue, &empty, false)?;
    } else {
        // Since 2026.2 only a launch sets them.
        // SAFETY: these are the kernel's arguments, and the buffer has that many words.
        unsafe { trial.complete(queue, launch.clone()) }?;
        trial.write(queue, out, &words_of(0))?;
    }
    let sizes = trial.suggested_group(queue, &launch, !with_arguments)?;
    let function = trial.latest_function();
    let launch = trial.launch_call(kernel, range, &args)?.with(fields!(pLocalWorkSize = sizes));
    // SAFETY: as for the first launch.
    unsafe { trial.complete(queue, launch) }?;
    trial.expect_contents(&function, queue, out, &counting(count))
}

fn cache_configs(trial: &Trial) -> Result {
    trial.each(trial.constants("ur_kernel_cache_config_t"), |config| {
        let kernel = trial.kernel_named(SMALLEST)?;
        let set = call!(urKernelSetExecInfo {
            hKernel: kernel,
            propName: KERNEL_EXEC_INFO_CACHE_CONFIG,
            propSize: 4,
            pProperties: fields!(),
            pPropValue: &config.value.to_ne_bytes()[..]
        });
        // SAFETY: the value is of that size.
        let result = unsafe { trial.call(set) }.map_err(Stop::from);
        result.and_then(|set| trial.expect_to_run(&set.function, kernel)).trying(config.name)
    })
}

fn indirect(trial: &Trial, is_listed: bool) -> Result {
    let (kind, queue, kernel) =
        (trial.any_usm()?, trial.new_queue(0)?, trial.kernel_named("store_through")?);
    let (target, table) = (trial.new_memory(kind, SIZE)?, trial.new_memory(kind, SIZE)?);
    trial.write(queue, target, &Data::words([0]))?;
    let point = table
        .write_call(Handle::NULL, size_of::<usize>(), true)
        .with(fields!(pSrc = [target.handle()]));
    let allow = call!(urKernelSetExecInfo { hKernel: kernel }).with(match is_listed {
        true => fields!(
            propName = KERNEL_EXEC_INFO_USM_PTRS,
            propSize = size_of::<usize>(),
            pPropValue = [target.handle()]
        ),
        false => fields!(
            propName = KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS,
            propSize = 1,
            pPropValue = &[1_u8][..]
        ),
    });
    // SAFETY: the table gets one address, the value is of its size, and the kernel writes one word
    // to that address.
    unsafe {
        trial.complete(queue, point)?;
        trial.call(allow)?;
        trial.launch(queue, kernel, Range::items(1), &[table.arg(), 7_u32.into()])?;
    }
    trial.expect_contents("urKernelSetExecInfo", queue, target, &Data::words([7]))
}

/// The address that `program` gives for the function `name`.
pub(super) fn function_pointer(trial: &Trial, program: Handle, name: &str) -> Result<u64> {
    let get = call!(urProgramGetFunctionPointer {
        hDevice: trial.device(),
        hProgram: program,
        pFunctionName: name,
        ppFunctionPointer: OUT
    });
    // SAFETY: the callers hold the program, which is of the device.
    Ok(trial.optional(unsafe { trial.call(get) })?.number(0))
}

/// The size and the address of the variable `name` of a built `program`.
pub(super) fn find_variable(
    trial: &Trial,
    program: Handle,
    name: &str,
) -> Result<Outputs, FailedCall> {
    let find = call!(urProgramGetGlobalVariablePointer {
        hDevice: trial.device(),
        hProgram: program,
        pGlobalVariableName: name,
        pGlobalVariableSizeRet: OUT,
        ppGlobalVariablePointerRet: OUT
    });
    // SAFETY: the callers hold the program, which is built for the device.
    unsafe { trial.call(find) }
}

fn cooperative(trial: &Trial) -> Result {
    let (queue, kernel) = (trial.new_queue(0)?, trial.kernel_named("count_up")?);
    let (groups, function) = (trial.cooperative_groups(kernel)?, trial.latest_function());
    // They all run at once, and no device has room for so many.
    trial.expect_output(&function, groups, 1..=1 << 24)?;
    let (out, count) = (trial.buffer_with(&words_of(0))?, (groups as usize).min(SIZE / 4));
    let range = Range::groups([groups as usize, 1, 1], [1; 3]);
    let launch = trial.launch_call(kernel, range, &writing_to(out, &counting_args(count)))?;
    // SAFETY: these are the kernel's arguments, and the buffer has that many words.
    unsafe { trial.complete(queue, COOPERATIVE.of(trial, launch)) }?;
    trial.expect_contents(&function, queue, out, &counting(count))
}

fn variable(trial: &Trial) -> Result {
    let (queue, kernel, name) =
        (trial.new_queue(0)?, trial.kernel_named("increment_counters")?, "counters");
    let program = trial.fixtures.program_with("increment_counters", "")?;
    let found = match find_variable(trial, program, name) {
        // UR does not say how a module shows a variable to the host.
        Err(failure)
            if failure.returned(&[ResultCode::INVALID_VALUE, ResultCode::INVALID_ARGUMENT]) =>
        {
            return untried(format!("the adapter does not find the suite's variable: {failure}"));
        }
        found => found?,
    };
    trial.expect_output(&found.function, found.number(0), 16..=u64::MAX)?;
    let address = found.handle(1)?.0 as u64;
    let again = call!(urProgramGetGlobalVariablePointer {
        hDevice: trial.device(),
        hProgram: program,
        pGlobalVariableName: name,
        ppGlobalVariablePointerRet: OUT
    });
    // SAFETY: the size is optional.
    if unsafe { trial.call(again) }?.number(0) != address {
        unreproducible("it compares two addresses");
        Stop::mismatch(&*found.function, "the same address with no size", Got::OTHER_HANDLE)?;
    }
    let (source, copy) = (trial.host_with(&Data::words([1, 2, 10, 20])), trial.host(12));
    // The program is shared, so its variable is given back its first words each time.
    let write = |offset: usize| {
        call!(urEnqueueDeviceGlobalVariableWrite {
            blockingWrite: offset > 0,
            count: 8,
            offset,
            pSrc: Handle(source.0 + offset)
        })
    };
    let read = call!(urEnqueueDeviceGlobalVariableRead {
        hProgram: program,
        name,
        count: 12,
        offset: 4,
        pDst: copy
    });
    // SAFETY: the variable has four words, and the kernel touches nothing else.
    unsafe {
        for offset in [0, 8] {
            trial.complete(queue, write(offset).with(fields!(hProgram = program, name)))?;
        }
        trial.launch(queue, kernel, Range::items(1), &[])?;
        trial.complete(queue, read.clone())?;
    }
    trial.expect_memory(&read.function, copy, &Data::words([3, 11, 21]))?;
    // SAFETY: as above.
    unsafe {
        trial.enqueue(queue, trial.launch_call(kernel, Range::items(1), &[])?)?;
        trial.call(read.clone().with(fields!(hQueue = queue, blockingRead = true)))?;
    }
    let blocked = trial.expect_memory(&read.function, copy, &Data::words([4, 12, 22]));
    trial.finish(queue)?;
    blocked.trying("the read blocks")
}
