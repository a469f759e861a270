//! Each function's own test of a [strict](Call::strict) call.
//!
//! The call is made while its queue is busy, and what it made or changed is then used. A driver
//! that reads past an input, or comes back to one, crashes. The results are left to other tests.

use super::valid::{Arguments, SIZE};
use crate::device_tests::toolkit::*;
use ur_conform_adapters::member;
use ur_conform_adapters::ur::Outputs;
use ur_conform_expectations::family;

/// The functions that have a test, with what a device has to say for them to be called. A `*`
/// stands for any ending. The others have no input to lay out, or take what the suite cannot make.
#[rustfmt::skip]
const FUNCTIONS: &[(Option<QueryName>, &[&str])] = &[
    (None, &[
        "urContextCreate", "urDeviceSelectBinary", "urPlatformGetBackendOption", "urQueueCreate",
        "urEventWait", "urEnqueueEventsWait*", "urMemBufferCreate", "urMemBufferPartition",
        "urEnqueueMem*", "urEnqueueUSMFill*", "urEnqueueUSMMemcpy*", "urEnqueueUSMPrefetch",
        "urProgramCreateWithIL", "urProgramCreateWithBinary", "urProgramBuild",
        "urProgramGetFunctionPointer", "urKernelCreate", "urKernelGetSuggested*",
        "urKernelSetArgValue", "urKernelSetArgMemObj", "urKernelSetArgPointer",
        "urKernelSetExecInfo", "urEnqueueKernelLaunch", "urEnqueueKernelLaunchWithArgsExp",
    ]),
    (Some(LINKER_AVAILABLE), &["urProgramCompile", "urProgramLink"]),
    (Some(PROGRAM_SET_SPECIALIZATION_CONSTANTS), &["urProgramSetSpecializationConstants"]),
    (Some(GLOBAL_VARIABLE_SUPPORT), &["urProgramGetGlobalVariablePointer", "urEnqueueDeviceGlobal*"]),
    (Some(KERNEL_LAUNCH_CAPABILITIES), &["urKernelSuggestMaxCooperativeGroupCount"]),
    (Some(IMAGE_SUPPORT), &["urMemImageCreate", "urSamplerCreate"]),
    (Some(USM_HOST_SUPPORT), &["urUSMHostAlloc"]),
    (Some(USM_DEVICE_SUPPORT), &["urUSMDeviceAlloc"]),
    (Some(USM_SINGLE_SHARED_SUPPORT), &["urUSMSharedAlloc"]),
    (Some(USM_POOL_SUPPORT), &["urUSMPoolCreate"]),
    (Some(ASYNC_USM_ALLOCATIONS_SUPPORT_EXP), &["urEnqueueUSMDeviceAllocExp", "urEnqueueUSMFreeExp"]),
    (Some(TIMESTAMP_RECORDING_SUPPORT_EXP), &["urEnqueueTimestampRecordingExp"]),
    (Some(ENQUEUE_HOST_TASK_SUPPORT_EXP), &["urEnqueueHostTaskExp"]),
    (Some(ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP), &["urEnqueueNativeCommandExp"]),
    (Some(COMMAND_BUFFER_SUPPORT_EXP), &[
        "urCommandBufferCreateExp", "urCommandBufferAppendKernel*", "urCommandBufferAppendMem*",
        "urCommandBufferAppendUSM*", "urCommandBufferUpdateKernelLaunchExp",
        "urCommandBufferEnqueueExp", "urEnqueueCommandBufferExp",
    ]),
];

pub(in crate::device_tests) fn tests() -> Vec<DeviceTest> {
    let row = |function: &str| {
        let is_it = |name: &&str| match name.strip_suffix('*') {
            Some(start) => function.starts_with(start),
            None => function == *name,
        };
        FUNCTIONS.iter().find(|(_, names)| names.iter().any(is_it))
    };
    let statement = "reads no input past its end, and is done with each when it returns";
    let tests = super::for_each_function("inputs", statement, |it, _| row(it).is_some());
    let define = |(function, test): (_, Definition)| {
        let claim = row(function).and_then(|row| row.0);
        let test = claim
            .into_iter()
            .fold(test.uses(WITH_BUFFER).reads(&[QUEUE_PROPERTIES]), Definition::requires);
        test.run(move |trial| run(trial, function))
    };
    in_family(family::LIFETIME, [tests.into_iter().map(define).collect()])
}

fn run(trial: &Trial, function: &'static str) -> Result {
    let attempt = |is_strict| match function.starts_with("urEnqueue") {
        true => trial.race(|trial| call_and_use(trial, function, is_strict)),
        false => trial.scoped(|trial| call_and_use(trial, function, is_strict)),
    };
    let Err(stop) = attempt(true) else { return Ok(()) };
    let Some((refuser, code)) = stop.refusal() else { return Err(stop) };
    // A refusal that has nothing to do with where the inputs lie is for another test to judge.
    match attempt(false) {
        Err(again) if again.refusal() == Some((refuser, code)) => {
            let refusal = FailedCall::new(refuser.to_owned(), code);
            match code {
                ResultCode::UNSUPPORTED_FEATURE => unsupported(refusal.to_string()),
                _ => untried(format!("{refusal}, wherever the inputs lie")),
            }
        }
        _ => Err(stop).trying("the inputs end at a guard page, and are gone after the call"),
    }
}

fn call_and_use(trial: &Trial, function: &'static str, is_strict: bool) -> Result {
    // Whether a timestamp's event can outlive its queue has a test of its own.
    let is_shared = function == "urEnqueueTimestampRecordingExp";
    let queue = if is_shared { trial.default_queue() } else { trial.use_own_queue() }?;
    let is_recorded = function.starts_with("urCommandBufferAppend") || function.contains("Update");
    // The command buffer is not in order, and so neither is its queue, where the device has such.
    let flags = trial.flags(QUEUE_PROPERTIES)? & QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let submitter = is_recorded.then(|| trial.new_queue(flags)).transpose()?;
    let mut arguments = Arguments::new(trial, function, true)?;
    let mut call = arguments.call()?;
    if let Some(why) = arguments.lacking.take() {
        return Err(why.into());
    }
    let launch = function.starts_with("urKernelSet").then(|| arguments.launch()).transpose()?;
    if function.starts_with("urEnqueue") {
        let fill = LateFill { target: trial.new_buffer(4)?.into(), size: 4, word: 1 };
        let (slow, waits) = trial.slow_call(queue, fill, true, false)?;
        // SAFETY: the buffer is of that size.
        let event = unsafe { trial.enqueue(queue, slow.after(&waits)) }?;
        trial.delay_began(queue, Some(event));
        call = call.after(&[event]);
    }
    // SAFETY: the call is valid, and so are those that use what it made or changed.
    unsafe {
        let outputs = trial.call(if is_strict { call.clone().strict() } else { call.clone() })?;
        trial.observe(&[queue])?;
        trial.finish(queue)?;
        give_back(trial, &call, &arguments, &outputs)?;
        if let Some(launch) = launch {
            trial.complete(queue, launch)?;
        } else if let Some(submitter) = submitter {
            let buffer = arguments.command_buffer()?;
            if function.contains("Append") {
                trial.finalize(buffer)?;
            }
            trial.complete(submitter, trial.submit_call(buffer))?;
        }
    }
    Ok(trial.finish(queue)?)
}

/// Has the `trial` release what `call` wrote to its last parameter but an event that was not asked
/// for. A new buffer is mapped first, since a driver may do that in the memory that it came from.
///
/// # Safety
///
/// The call has just given `outputs`.
unsafe fn give_back(trial: &Trial, call: &Call, of: &Arguments, outputs: &Outputs) -> Result {
    let (queue, context) = (trial.default_queue()?, trial.shared_context()?);
    let mut parameters = of.declared.parameters.iter().zip(&of.declared.types);
    let Some((_, ty)) = parameters.find(|(name, _)| *call.argument(usize::MAX, name) == OUT) else {
        return Ok(());
    };
    let unmap = |buffer: Argument, pointer: Handle| {
        call!(urEnqueueMemUnmap { hQueue: queue, hMem: buffer, pMappedPtr: pointer })
    };
    let ty = ty.trim_end_matches([' ', '*']);
    // SAFETY: the caller's promise. Each thing is given back once.
    let undo = unsafe {
        if ty.ends_with("_handle_t") {
            trial.own(outputs.handle(0)?, ty);
        }
        match &*call.function {
            "urEnqueueMemBufferMap" => {
                let buffer = call.argument(usize::MAX, member!(Member::hBuffer));
                unmap(buffer.clone(), outputs.handle(0)?)
            }
            "urMemBufferCreate" => {
                let map = call!(urEnqueueMemBufferMap {
                    hQueue: queue,
                    hBuffer: outputs.handle(0)?,
                    blockingMap: true,
                    mapFlags: MAP_FLAG_READ | MAP_FLAG_WRITE,
                    size: SIZE,
                    ppRetMap: OUT
                });
                let mapped = trial.hold(trial.output(map)?, Held::HostMemory(SIZE), None);
                trial.store(mapped, &Data::filled(0, SIZE));
                unmap(outputs.handle(0)?.into(), mapped)
            }
            "urEnqueueUSMDeviceAllocExp" => {
                call!(urEnqueueUSMFreeExp { hQueue: queue, pMem: outputs.handle(0)? })
            }
            "urUSMHostAlloc" | "urUSMDeviceAlloc" | "urUSMSharedAlloc" => {
                call!(urUSMFree { hContext: context, pMem: outputs.handle(0)? })
            }
            _ => return Ok(()),
        }
    };
    // SAFETY: see above.
    Ok(unsafe { trial.call(undo) }.map(drop)?)
}
