//! What is asked of a kernel, or set on it, between its creation and its launch.

use super::steps::*;
use super::{DeviceTest, Stop, Trial, test};
use crate::device_tests::kernels::WITH_KERNELS;
use ur_conform_adapters::log::{Argument, Data, OUT};
use ur_conform_adapters::ur::{Arg, Range, UrError, Usm};
use ur_conform_adapters::{Handle, call, fields};
use ur_conform_expectations::ResultCode;
use ur_conform_expectations::constants::*;

#[rustfmt::skip]
pub(super) const TESTS: &[DeviceTest] = &[
    test("suggested_work_group_launches", "a kernel runs in the work-groups that are suggested for it", WITH_KERNELS, |trial| suggested(trial, false))
        .checking_results(),
    test("work_group_suggested_with_arguments_launches", "a kernel runs in the work-groups that are suggested for it and its arguments", WITH_KERNELS, |trial| suggested(trial, true))
        .checking_results(),
    test("kernel_reaches_usm_indirectly", "a kernel with USM_INDIRECT_ACCESS writes to USM that is not its argument", WITH_KERNELS, indirect)
        .asking(&[Usm::Device.query(), Usm::Shared.query(), Usm::Host.query()]).checking_results(),
    test("function_has_an_address", "a program gives the address of a function that it has, or says that it cannot", WITH_KERNELS, function_pointer),
    test("cooperative_group_count_launches", "a cooperative kernel runs in as many work-groups as are suggested for it", WITH_KERNELS, cooperative)
        .asking(&["KERNEL_LAUNCH_CAPABILITIES"]).checking_results(),
    test("global_variable_keeps_its_value", "on a device with GLOBAL_VARIABLE_SUPPORT, the host and a kernel share a program's variable", WITH_KERNELS, variable)
        .asking(&["GLOBAL_VARIABLE_SUPPORT"]).checking_results(),
];

fn suggested(trial: &Trial<'_>, with_arguments: bool) -> Result<(), Stop> {
    // The sides have odd factors, so a size that takes no notice of them does not divide them.
    const GLOBAL: [usize; 3] = [40, 6, 7];
    let (queue, count) =
        (trial.queue(trial.shared_context()?, 0)?, GLOBAL.iter().product::<usize>());
    let (kernel, out) = (trial.kernel_named("count_up")?, buffer_with(trial, queue, &words_of(0))?);
    let args = [Arg::Buffer(out), (count as u32).into(), 5_u32.into(), 3_u32.into()];
    let range = Range { local: None, ..Range::one_group(GLOBAL) };
    // In an older release this sets the arguments, which a driver may want before it suggests.
    let launch = trial.launch_call(kernel, range, &args)?;
    let suggest = match with_arguments {
        true => call!(urKernelGetSuggestedLocalWorkSizeWithArgs {
            numArgs: args.len(),
            pArgs: launch.argument(usize::MAX, "pArgs").clone()
        }),
        false => {
            // Since 2026.2 only a launch sets them.
            // SAFETY: these are the kernel's arguments, and the buffer has that many words.
            unsafe { trial.complete(queue, launch) }?;
            trial.write(queue, out, &words_of(0))?;
            call!(urKernelGetSuggestedLocalWorkSize {})
        }
    };
    let (function, sizes) = (suggest.function.clone(), trial.host(size_of_val(&GLOBAL)));
    let suggest = (suggest.with("hKernel", kernel).with("hQueue", queue).with("numWorkDim", 3))
        .with("pGlobalWorkOffset", [0; 3])
        .with("pGlobalWorkSize", GLOBAL);
    // SAFETY: each array has three sizes.
    unsafe { trial.call(suggest.with("pSuggestedLocalWorkSize", sizes)) }.map_err(optional)?;
    for (axis, side) in GLOBAL.into_iter().enumerate() {
        let word = size_of::<usize>();
        trial.expect_number(&function, Handle(sizes.0 + axis * word), word, 1..=side as u64)?;
    }
    let launch = trial.launch_call(kernel, range, &args)?.with("pLocalWorkSize", sizes);
    // SAFETY: as for the first launch.
    unsafe { trial.complete(queue, launch) }?;
    expect_buffer(
        trial,
        &function,
        [queue, out],
        &Data::Counting { first: 5, step: 3, size: count * 4 },
    )
}

fn indirect(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, kind) = (trial.shared_context()?, trial.any_usm()?);
    let (queue, kernel, word) =
        (trial.queue(context, 0)?, trial.kernel_named("store_through")?, size_of::<usize>());
    let (target, table, host) =
        (trial.usm(context, kind, SIZE)?, trial.usm(context, kind, SIZE)?, trial.host(4));
    let copy = |to, from: Argument, size: usize| {
        // SAFETY: both ends have that many bytes.
        unsafe {
            trial.complete(
                queue,
                call!(urEnqueueUSMMemcpy {
                    blocking: true,
                    pDst: Argument::Handle(to),
                    pSrc: from,
                    size
                }),
            )
        }
    };
    copy(target, host.into(), 4)?;
    copy(table, [target].into(), word)?;
    let allow = call!(urKernelSetExecInfo {
        hKernel: kernel,
        propName: KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS,
        propSize: 1,
        pPropValue: &[1_u8][..]
    });
    // SAFETY: the value is one boolean, and the kernel writes one word to where the table points.
    unsafe {
        trial.call(allow)?;
        trial.launch(queue, kernel, Range::items(1), &[Arg::Pointer(table), 7_u32.into()])?;
    }
    copy(host, target.into(), 4)?;
    trial.expect_memory("urKernelSetExecInfo", host, &Data::words([7]))
}

fn function_pointer(trial: &Trial<'_>) -> Result<(), Stop> {
    let get = call!(urProgramGetFunctionPointer {
        hDevice: trial.device(),
        hProgram: trial.fixtures.program_with("empty", "")?,
        pFunctionName: "empty",
        ppFunctionPointer: OUT
    });
    // SAFETY: the program is built for the device.
    match unsafe { trial.call(get) } {
        Ok(outputs) => {
            trial.expect_output("urProgramGetFunctionPointer", outputs.number(0), 1..=u64::MAX)
        }
        Err(fault @ UrError::Returned(_, ResultCode::FUNCTION_ADDRESS_NOT_AVAILABLE)) => {
            Err(Stop::unsupported(fault.to_string()))
        }
        Err(fault) => Err(optional(fault)),
    }
}

fn cooperative(trial: &Trial<'_>) -> Result<(), Stop> {
    const FUNCTION: &str = "urKernelSuggestMaxCooperativeGroupCount";
    if trial.require(trial.inputs[0])? as u32 & KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE == 0 {
        return Err(Stop::unsupported("the device's KERNEL_LAUNCH_CAPABILITIES lack COOPERATIVE"));
    }
    let (queue, kernel) =
        (trial.queue(trial.shared_context()?, 0)?, trial.kernel_named("count_up")?);
    let suggest = call!(urKernelSuggestMaxCooperativeGroupCount {
        hKernel: kernel,
        hDevice: trial.device(),
        workDim: 3,
        pLocalWorkSize: [1; 3],
        pGroupCountRet: OUT
    });
    // SAFETY: the array has three sizes.
    let groups = unsafe { trial.call(suggest) }?.number(0);
    // They all run at once, and no device has room for so many.
    trial.expect_output(FUNCTION, groups, 1..=1 << 24)?;
    let (out, count) = (buffer_with(trial, queue, &words_of(0))?, (groups as usize).min(SIZE / 4));
    let args = [Arg::Buffer(out), (count as u32).into(), 5_u32.into(), 3_u32.into()];
    let launch =
        trial.launch_call(kernel, Range::groups([groups as usize, 1, 1], [1; 3]), &args)?;
    let launch = match trial
        .session
        .library
        .has_parameter(&launch.function, "numPropsInLaunchPropList")
    {
        true => {
            let property = fields! { id: KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE, value: fields! { cooperative: 1 } };
            launch.with("numPropsInLaunchPropList", 1).with("launchPropList", property)
        }
        false => launch.with("launchPropList", fields! { flags: KERNEL_LAUNCH_FLAG_COOPERATIVE }),
    };
    // SAFETY: these are the kernel's arguments, and the buffer has that many words.
    unsafe { trial.complete(queue, launch) }?;
    expect_buffer(
        trial,
        FUNCTION,
        [queue, out],
        &Data::Counting { first: 5, step: 3, size: count * 4 },
    )
}

fn variable(trial: &Trial<'_>) -> Result<(), Stop> {
    const NAME: &str = "counters";
    let (queue, kernel) =
        (trial.queue(trial.claimed()?, 0)?, trial.kernel_named("increment_counters")?);
    let program = trial.fixtures.program_with("increment_counters", "")?;
    let find = call!(urProgramGetGlobalVariablePointer {
        hDevice: trial.device(),
        hProgram: program,
        pGlobalVariableName: NAME,
        pGlobalVariableSizeRet: OUT,
        ppGlobalVariablePointerRet: OUT
    });
    // SAFETY: the program is built for the device.
    let found = unsafe { trial.call(find) }.map_err(|fault| match fault {
        // UR does not say how a module shows a variable to the host.
        UrError::Returned(_, ResultCode::INVALID_VALUE | ResultCode::INVALID_ARGUMENT) => {
            Stop::unsupported(format!("the adapter does not find the suite's variable: {fault}"))
        }
        _ => fault.into(),
    })?;
    trial.expect_output("urProgramGetGlobalVariablePointer", found.number(0), 16..=u64::MAX)?;
    found.handle(1, "urProgramGetGlobalVariablePointer")?;
    let (source, copy) = (trial.host_with(&Data::words([10, 20])), trial.host(12));
    let write = call!(urEnqueueDeviceGlobalVariableWrite {
        hProgram: program,
        name: NAME,
        count: 8,
        offset: 8,
        pSrc: source
    });
    let read = call!(urEnqueueDeviceGlobalVariableRead {
        hProgram: program,
        name: NAME,
        count: 12,
        offset: 4,
        pDst: copy
    });
    // SAFETY: the variable has four words, and the kernel touches nothing else.
    unsafe {
        trial.complete(queue, write)?;
        trial.launch(queue, kernel, Range::items(1), &[])?;
        trial.complete(queue, read)?;
    }
    trial.expect_memory("urEnqueueDeviceGlobalVariableRead", copy, &Data::words([3, 11, 21]))
}
