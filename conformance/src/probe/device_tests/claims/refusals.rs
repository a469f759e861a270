//! A "no" is refused, wherever the header's prose says so of the very feature in use.
//!
//! Each test is for the releases whose header has its clause.

use super::launches::{self, OUTPUT, PROPERTIES};
use super::updates::{self, ARGUMENTS, GLOBAL, HANDLE, LOCAL, Launch, OFFSET};
use super::{Body, DeviceTest, Stop, Trial, claim};
use crate::model::Basis;
use crate::probe::device_tests::kernels::{UNTOUCHED, WITH_KERNELS};
use std::collections::BTreeSet;
use ur_conform_adapters::log::{Call, Data, OUT};
use ur_conform_adapters::ur::kernels::{self, Format};
use ur_conform_adapters::ur::objects::{BUFFER, PROGRAM};
use ur_conform_adapters::ur::{Fault, Range, Usm};
use ur_conform_adapters::{Handle, Missing, call, record};
use ur_conform_expectations::constants::*;
use ur_conform_expectations::objects::{IMAGE_SIZE, SMALL};
use ur_conform_expectations::{Release, ResultCode};

const UNSUPPORTED: &[ResultCode] = &[ResultCode::UNSUPPORTED_FEATURE];
const INVALID: &[ResultCode] = &[ResultCode::INVALID_OPERATION];

const fn refusal(
    name: &'static str,
    statement: &'static str,
    inputs: &'static [&'static str],
    needs: &'static [&'static str],
    body: Body,
) -> DeviceTest {
    DeviceTest { on_sub_devices: false, ..claim(name, statement, inputs, needs, body) }
}

pub(super) const TESTS: &[DeviceTest] = &[
    refusal(
        "absent_host_usm_is_refused",
        "a device with no USM_HOST_SUPPORT refuses to allocate host USM",
        &[Usm::Host.query()],
        &["context"],
        |trial| {
            let made = trial.usm(denied(trial, Release(2025, 0))?, Usm::Host, SMALL);
            refused(trial, "urUSMHostAlloc", made, INVALID, "USM_HOST_SUPPORT is false")
        },
    ),
    refusal(
        "absent_shared_usm_is_refused",
        "a device with neither USM_SINGLE_SHARED_SUPPORT nor USM_CROSS_SHARED_SUPPORT refuses to allocate shared USM",
        &[Usm::Shared.query(), "USM_CROSS_SHARED_SUPPORT"],
        &["context"],
        |trial| {
            says_no(trial, trial.inputs[1])?;
            let made = trial.usm(denied(trial, Release(2025, 0))?, Usm::Shared, SMALL);
            refused(trial, "urUSMSharedAlloc", made, INVALID, "both kinds of shared USM are absent")
        },
    ),
    refusal(
        "absent_pools_are_refused",
        "a device without USM_POOL_SUPPORT refuses to make a pool, or to give its own",
        &["USM_POOL_SUPPORT"],
        &["context"],
        pools,
    ),
    refusal(
        "absent_images_are_refused",
        "a device without IMAGE_SUPPORT refuses to make an image or a sampler",
        &["IMAGE_SUPPORT"],
        &["context"],
        |trial| {
            let (context, when) = (denied(trial, Release(2026, 0))?, "IMAGE_SUPPORT is false");
            let image =
                trial.image(context, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE);
            refused(trial, "urMemImageCreate", image, UNSUPPORTED, when)?;
            refused(trial, "urSamplerCreate", trial.sampler(context), UNSUPPORTED, when)
        },
    ),
    refusal(
        "absent_il_is_refused",
        "a device with no IL_VERSION, or without COMPILER_AVAILABLE, refuses to make a program of IL",
        &["IL_VERSION", "COMPILER_AVAILABLE"],
        &["context"],
        intermediate_language,
    ),
    refusal(
        "absent_program_constants_are_refused",
        "a device without PROGRAM_SET_SPECIALIZATION_CONSTANTS refuses to set a constant of a program",
        &["PROGRAM_SET_SPECIALIZATION_CONSTANTS"],
        &["context", "program"],
        |trial| {
            let (context, code) =
                (denied(trial, Release(2025, 2))?, trial.fixtures.code("specialized")?);
            if code.format() != Format::Il {
                return Err(Stop::unsupported(
                    "the device makes no program of IL, which the call needs",
                ));
            }
            let set = call!(urProgramSetSpecializationConstants {
                hProgram: trial.program(context, &code)?
            });
            // SAFETY: the program is live, and has the constant.
            unsafe { refuses_constant(trial, set) }
        },
    ),
    refusal(
        "absent_kernel_constants_are_refused",
        "a device without KERNEL_SET_SPECIALIZATION_CONSTANTS refuses to set a constant of a kernel",
        &["KERNEL_SET_SPECIALIZATION_CONSTANTS"],
        &["context", "program", "kernel"],
        |trial| {
            denied(trial, Release(2025, 0))?;
            // The fixture's program has that kernel too, and is built already.
            let program = trial.fixtures.get(&PROGRAM)?;
            let set = call!(urKernelSetSpecializationConstants {
                hKernel: trial.kernel(program, "specialized")?
            });
            // SAFETY: the kernel is live, and has the constant.
            unsafe { refuses_constant(trial, set) }
        },
    ),
    refusal(
        "absent_launch_properties_are_refused",
        "a launch with a property that KERNEL_LAUNCH_CAPABILITIES lack is refused, and does not run",
        &[launches::CAPABILITIES],
        WITH_KERNELS,
        launch_properties,
    ),
    refusal(
        "absent_updates_are_refused",
        "each update of a command buffer that COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP lack is refused",
        &[updates::CAPABILITIES, "COMMAND_BUFFER_SUPPORT_EXP"],
        &["context", "command_buffer", "program", "kernel"],
        command_buffer_updates,
    ),
    refusal(
        "absent_command_events_are_refused",
        "a device without COMMAND_BUFFER_EVENT_SUPPORT_EXP refuses to append a command that has events",
        &["COMMAND_BUFFER_EVENT_SUPPORT_EXP", "COMMAND_BUFFER_SUPPORT_EXP"],
        &["context", "command_queue", "buffer", "event", "command_buffer"],
        command_events,
    ),
    refusal(
        "absent_event_profiling_is_refused",
        "a device without PER_EVENT_PROFILING_SUPPORT_EXP refuses to make an event that is profiled by itself",
        &["PER_EVENT_PROFILING_SUPPORT_EXP"],
        &["context"],
        |trial| {
            let made = super::queues::reusable_event(
                trial,
                denied(trial, Release(2026, 2))?,
                EXP_EVENT_FLAG_ENABLE_PROFILING,
            );
            refused(
                trial,
                "urEventCreateExp",
                made,
                UNSUPPORTED,
                "it is asked for profiling that the platform lacks",
            )
        },
    ),
    refusal(
        "absent_event_sharing_is_refused",
        "a device without IPC_EVENT_SUPPORT_EXP refuses to give a handle by which to share an event",
        &["IPC_EVENT_SUPPORT_EXP"],
        &["context", "command_queue", "buffer", "event"],
        |trial| {
            denied(trial, Release(2026, 2))?;
            let get = call!(urIPCGetEventHandleExp {
                hEvent: finished_event(trial)?,
                ppIPCEventHandleData: OUT,
                pIPCEventHandleDataSizeRet: OUT
            });
            // No such device can make an event for sharing, and the header has a code for that too.
            let codes = [ResultCode::UNSUPPORTED_FEATURE, ResultCode::INVALID_EVENT];
            // SAFETY: the event is live.
            unsafe { refuses(trial, get, &codes, "IPC_EVENT_SUPPORT_EXP is false") }
        },
    ),
];

fn since(trial: &Trial<'_>, first: Release) -> Result<(), Stop> {
    match trial.session.table.release {
        release if release < first => {
            Err(Stop::unsupported(format!("UR {release} requires no such refusal")))
        }
        _ => Ok(()),
    }
}

fn says_no(trial: &Trial<'_>, query: &str) -> Result<(), Stop> {
    match trial.says(query)? {
        Some(0) => Ok(()),
        Some(_) => Err(Stop::unsupported(format!("the device does not say no to {query}"))),
        None => Err(Stop::unsupported(format!("the device does not answer {query}"))),
    }
}

/// The device's context, if its answer to the first input is a "no", and a refusal has been due
/// since the release `first`.
fn denied(trial: &Trial<'_>, first: Release) -> Result<Handle, Stop> {
    since(trial, first)?;
    says_no(trial, trial.inputs[0])?;
    trial.shared_context()
}

/// Notes a `result` of `function` that is none of `codes`, which UR requires `when` this holds.
fn refused<T>(
    trial: &Trial<'_>,
    function: &str,
    result: Result<T, Fault>,
    codes: &[ResultCode],
    when: &str,
) -> Result<(), Stop> {
    match trial.expect_refusal(function, result, codes) {
        Err(stop @ Stop::Mismatch(_)) => {
            let names = Vec::from_iter(codes.iter().map(ToString::to_string)).join(" or ");
            let clause = format!("UR: {function} returns {names} when {when}");
            trial.note(stop.resting_on(Basis::Clause(clause)));
            Ok(())
        }
        other => other,
    }
}

/// The same, for a `call` that makes nothing which has to be released.
///
/// # Safety
///
/// The call would be valid on a device that has the feature.
unsafe fn refuses(
    trial: &Trial<'_>,
    call: Call,
    codes: &[ResultCode],
    when: &str,
) -> Result<(), Stop> {
    let function = call.function.clone();
    // SAFETY: the caller's promise.
    refused(trial, &function, unsafe { trial.call(call) }, codes, when)
}

/// # Safety
///
/// `set` names a live object that has the constant of the kernel `specialized`.
unsafe fn refuses_constant(trial: &Trial<'_>, set: Call) -> Result<(), Stop> {
    let set = super::kernels::specializing(trial, set);
    // SAFETY: the caller's promise.
    unsafe { refuses(trial, set, UNSUPPORTED, "its query is false") }
}

fn finished_event(trial: &Trial<'_>) -> Result<Handle, Stop> {
    // An event that is profiled has a refusal of its own.
    let queue = trial.queue(trial.shared_context()?, 0)?;
    Ok(trial.write(queue, trial.fixtures.get(&BUFFER)?, &Data::filled(0x5a, 256))?)
}

fn pools(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, when) = (denied(trial, Release(2025, 1))?, "USM_POOL_SUPPORT is false");
    refused(trial, "urUSMPoolCreate", trial.pool(context), UNSUPPORTED, when)?;
    // A device that enqueues allocations needs these functions, whatever it says of other pools.
    if since(trial, Release(2025, 2)).is_err()
        || trial.flags("ASYNC_USM_ALLOCATIONS_SUPPORT_EXP")? != 0
    {
        return Ok(());
    }
    refused(trial, "urUSMPoolCreateExp", trial.async_pool(context), UNSUPPORTED, when)?;
    for get in [call!(urUSMPoolGetDefaultDevicePoolExp {}), call!(urUSMPoolGetDevicePoolExp {})] {
        let get = get.with("hContext", context).with("hDevice", trial.device()).with("pPool", OUT);
        // SAFETY: the context is live.
        unsafe { refuses(trial, get, UNSUPPORTED, when) }?;
    }
    Ok(())
}

fn intermediate_language(trial: &Trial<'_>) -> Result<(), Stop> {
    let versions = trial.session.text(trial.device(), trial.inputs[0])?;
    if !versions.is_some_and(|versions| versions.trim().is_empty()) {
        says_no(trial, trial.inputs[1]).map_err(|stop| match stop {
            Stop::Missing(Missing::Unsupported(_), _) => {
                Stop::unsupported("the device says that it compiles IL")
            }
            other => other,
        })?;
    }
    let module = kernels::smallest_spirv();
    let create = call!(urProgramCreateWithIL {
        hContext: trial.shared_context()?,
        pIL: module,
        length: module.len(),
        phProgram: OUT
    });
    // SAFETY: the context is live, and the module is of this length.
    let made = unsafe { trial.make(create, "urProgramRelease") };
    refused(
        trial,
        "urProgramCreateWithIL",
        made,
        &[ResultCode::COMPILER_NOT_AVAILABLE],
        "no device can compile IL",
    )
}

fn launch_properties(trial: &Trial<'_>) -> Result<(), Stop> {
    since(trial, Release(2025, 3))?;
    let listed = trial.flags(trial.inputs[0])?;
    let absent = Vec::from_iter(
        PROPERTIES.iter().filter(|property| !property.is_hint && listed & property.flag == 0),
    );
    if absent.is_empty() {
        return Err(Stop::unsupported("the device lists every property of a launch"));
    }
    for property in absent {
        let ((launch, out), queue) = (property.launch(trial)?, trial.shared_queue()?);
        let (function, when) = (
            launch.function.clone(),
            format!("a launch has {} and the device lacks it", property.name),
        );
        // SAFETY: the kernel is told the size of its output.
        let launched = unsafe { trial.call(launch.with("hQueue", queue)) };
        let is_refused = launched.is_err();
        // The header gives the first code for one of its two launches, and the second for the other.
        let codes = [ResultCode::UNSUPPORTED_FEATURE, ResultCode::INVALID_OPERATION];
        refused(trial, &function, launched, &codes, &when)?;
        trial.finish(queue)?;
        if is_refused {
            let seen = trial.read_back(out, 0, OUTPUT)?;
            (trial.expect_memory(&function, seen, &Data::filled(UNTOUCHED, OUTPUT))).map_err(
                |stop| stop.trying(format!("the launch with {} was refused", property.name)),
            )?;
        }
    }
    if listed & KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE != 0 {
        return Ok(());
    }
    let suggest = call!(urKernelSuggestMaxCooperativeGroupCount {
        hKernel: trial.kernel_named("empty")?,
        hDevice: trial.device(),
        workDim: 1,
        pLocalWorkSize: [1; 3],
        pGroupCountRet: OUT
    });
    // SAFETY: the kernel is live.
    unsafe { refuses(trial, suggest, UNSUPPORTED, "KERNEL_LAUNCH_CAPABILITIES lack COOPERATIVE") }
}

fn command_buffer_updates(trial: &Trial<'_>) -> Result<(), Stop> {
    trial.require(trial.inputs[1])?;
    let is_recent = since(trial, Release(2025, 2)).is_ok();
    let abilities = match updates::abilities(trial)? {
        None => return Err(Stop::unsupported("the device does not say what it can update")),
        Some(0) => {
            let (made, codes) = (
                trial.command_buffer(trial.shared_context()?, true),
                if is_recent { UNSUPPORTED } else { INVALID },
            );
            return refused(
                trial,
                "urCommandBufferCreateExp",
                made,
                codes,
                "it is to be updatable on a device that updates nothing",
            );
        }
        Some(abilities) => abilities,
    };
    since(trial, Release(2025, 1))?;
    let events = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS;
    let absent = !abilities
        & if is_recent { events | ARGUMENTS | OFFSET | GLOBAL | LOCAL | HANDLE } else { events };
    if absent == 0 {
        return Err(Stop::unsupported("the device says that it can update everything"));
    }
    // A refused update leaves its command in no known state, so each has a launch of its own.
    for flag in
        [ARGUMENTS, OFFSET, GLOBAL, LOCAL, HANDLE].into_iter().filter(|flag| absent & flag != 0)
    {
        let launch = Launch::new(trial)?;
        let Range { global, local, .. } = launch.range;
        let (name, members) = match flag {
            ARGUMENTS => (
                "KERNEL_ARGUMENTS",
                record! { numNewValueArgs: 1, pNewValueArgList: updates::value(1, 1) },
            ),
            OFFSET => ("GLOBAL_WORK_OFFSET", record! { pNewGlobalWorkOffset: [1, 0, 0] }),
            GLOBAL => (
                "GLOBAL_WORK_SIZE",
                record! { pNewGlobalWorkSize: global, pNewLocalWorkSize: local },
            ),
            LOCAL => (
                "LOCAL_WORK_SIZE",
                record! { pNewGlobalWorkSize: global, pNewLocalWorkSize: [1; 3] },
            ),
            _ => ("KERNEL_HANDLE", record! { hNewKernel: launch.kernel }),
        };
        let when = format!("an update needs {name} and the device lacks it");
        refused(
            trial,
            "urCommandBufferUpdateKernelLaunchExp",
            // SAFETY: the command is never submitted.
            unsafe { launch.update(members) },
            UNSUPPORTED,
            &when,
        )?;
    }
    if absent & events == 0 {
        return Ok(());
    }
    let (command, when) = (Launch::new(trial)?.command, "the device cannot update events");
    // The command has no event to replace, and the header has a code for that too.
    let codes = [ResultCode::UNSUPPORTED_FEATURE, ResultCode::INVALID_OPERATION];
    // SAFETY: the command is live.
    unsafe {
        refuses(
            trial,
            call!(urCommandBufferUpdateWaitEventsExp { hCommand: command }),
            &codes,
            when,
        )?;
        refuses(
            trial,
            call!(urCommandBufferUpdateSignalEventExp { hCommand: command, phSignalEvent: OUT }),
            &codes,
            when,
        )
    }
}

fn command_events(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = denied(trial, Release(2025, 1))?;
    trial.require(trial.inputs[1])?;
    let (event, mut appends) = (finished_event(trial)?, memory_appends(trial, context)?);
    match trial.kernel_named("empty") {
        Err(Stop::Missing(Missing::Unsupported(_), _)) => {}
        kernel => appends.insert(0, trial.append_call(kernel?, Range::one_group([1; 3]), &[])?),
    }
    let mut results = BTreeSet::new();
    for append in appends {
        let function = append.function.clone();
        let append = append
            .with("hCommandBuffer", trial.command_buffer(context, false)?)
            .with("pSyncPoint", OUT);
        let waiting =
            append.clone().with("numEventsInWaitList", 1).with("phEventWaitList", [event]);
        for (call, what) in
            [(waiting, "waits for an event"), (append.with("phEvent", OUT), "signals an event")]
        {
            // SAFETY: each command stays inside its memory, and none is submitted.
            let appended = unsafe { trial.call(call) };
            let given = appended
                .as_ref()
                .ok()
                .filter(|outputs| outputs.0.len() > 1)
                .and_then(|outputs| outputs.handle(1, "").ok());
            if let Some(event) = given {
                // SAFETY: an event that is given all the same is new.
                unsafe { trial.own(event, "urEventRelease") };
            }
            // An adapter tends to treat all its commands alike, so each result is judged once.
            if results.insert(appended.as_ref().err().map(|fault| match fault {
                Fault::Returned(_, code) => code.0,
                _ => u32::MAX,
            })) {
                let when =
                    format!("the command {what} and COMMAND_BUFFER_EVENT_SUPPORT_EXP is false");
                refused(trial, &function, appended, UNSUPPORTED, &when)?;
            }
        }
    }
    Ok(())
}

/// A call for each command that moves or touches memory, less its command buffer and its outputs.
fn memory_appends(trial: &Trial<'_>, context: Handle) -> Result<Vec<Call>, Stop> {
    let (size, pattern) = (64_usize, &[0x5a_u8; 4][..]);
    let (first, second, host) =
        (trial.buffer(context, size)?, trial.buffer(context, size)?, trial.host(size));
    let (origin, region) = (|| record! {}, || record! { width: size, height: 1, depth: 1 });
    let rect = |call: Call| {
        let call =
            call.with("hBuffer", first).with("bufferOffset", origin()).with("hostOffset", origin());
        let pitches = ["bufferRowPitch", "bufferSlicePitch", "hostRowPitch", "hostSlicePitch"];
        pitches
            .into_iter()
            .fold(call.with("region", region()), |call, pitch| call.with(pitch, size))
    };
    let mut appends = vec![
        call!(urCommandBufferAppendMemBufferFillExp {
            hBuffer: first,
            pPattern: pattern,
            patternSize: 4,
            size
        }),
        call!(urCommandBufferAppendMemBufferCopyExp { hSrcMem: first, hDstMem: second, size }),
        call!(urCommandBufferAppendMemBufferReadExp { hBuffer: first, size, pDst: host }),
        call!(urCommandBufferAppendMemBufferWriteExp { hBuffer: first, size, pSrc: host }),
        rect(call!(urCommandBufferAppendMemBufferReadRectExp { pDst: host })),
        rect(call!(urCommandBufferAppendMemBufferWriteRectExp { pSrc: host })),
        call!(urCommandBufferAppendMemBufferCopyRectExp {
            hSrcMem: first,
            hDstMem: second,
            srcOrigin: origin(),
            dstOrigin: origin(),
            region: region(),
            srcRowPitch: size,
            srcSlicePitch: size,
            dstRowPitch: size,
            dstSlicePitch: size
        }),
    ];
    if let Some(kind) = super::read_back::usm_kinds(trial)?.pop() {
        let (to, from) = (trial.usm(context, kind, size)?, trial.usm(context, kind, size)?);
        appends.extend([
            call!(urCommandBufferAppendUSMMemcpyExp { pDst: to, pSrc: from, size }),
            call!(urCommandBufferAppendUSMFillExp {
                pMemory: to,
                pPattern: pattern,
                patternSize: 4,
                size
            }),
            call!(urCommandBufferAppendUSMPrefetchExp {
                pMemory: to,
                size,
                flags: USM_MIGRATION_FLAG_HOST_TO_DEVICE
            }),
            call!(urCommandBufferAppendUSMAdviseExp {
                pMemory: to,
                size,
                advice: USM_ADVICE_FLAG_DEFAULT
            }),
        ]);
    }
    Ok(appends)
}
