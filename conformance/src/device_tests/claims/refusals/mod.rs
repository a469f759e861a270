//! A "no" is refused, wherever the header's prose says so of the very feature in use.
//!
//! Each test is for the releases whose header has its clause.

mod command_buffers;

use super::launches::{self, OUTPUT, PROPERTIES};
use super::updates;
use super::{Body, DeviceTest, Stop, Trial, claim};
use crate::device_tests::kernels::{UNTOUCHED, WITH_KERNELS};
use crate::model::Basis;
use ur_conform_adapters::log::{Call, Data, OUT};
use ur_conform_adapters::ur::kernels::{self, Format};
use ur_conform_adapters::ur::objects::{BUFFER, PROGRAM};
use ur_conform_adapters::ur::{UrError, Usm};
use ur_conform_adapters::{Handle, Missing, call};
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
        command_buffers::absent_updates,
    ),
    refusal(
        "absent_command_events_are_refused",
        "a device without COMMAND_BUFFER_EVENT_SUPPORT_EXP refuses to append a command that has events",
        &["COMMAND_BUFFER_EVENT_SUPPORT_EXP", "COMMAND_BUFFER_SUPPORT_EXP"],
        &["context", "command_queue", "buffer", "event", "command_buffer"],
        command_buffers::absent_events,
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
    result: Result<T, UrError>,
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
