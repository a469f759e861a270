//! A "no" is refused, wherever the header's prose says so of the very feature in use.
//!
//! The clauses of `urUSMDeviceAlloc` and `urUSMPitchedAllocExp` name another kind of USM than the
//! call allocates, and so are left out.

mod command_buffers;

use super::kernels::specialize;
use super::launches::{OUTPUT, PROPERTIES};
use super::queues::reusable_event;
use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::kernels;
use ur_conform_adapters::ur::objects::PROGRAM;
use ur_conform_expectations::objects::IMAGE_SIZE;

const UNSUPPORTED: &[ResultCode] = &[ResultCode::UNSUPPORTED_FEATURE];
const INVALID: &[ResultCode] = &[ResultCode::INVALID_OPERATION];

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "absent_host_usm_is_refused",
            "a device with no USM_HOST_SUPPORT refuses to allocate host USM",
        )
        .since(Release(2025, 0))
        .requires_no(USM_HOST_SUPPORT)
        .run(|trial| {
            trial.expect_refusal(
                trial.new_memory(Usm::Host, SMALL),
                INVALID,
                "USM_HOST_SUPPORT is false",
            )
        }),
        test(
            "absent_shared_usm_is_refused",
            "a device with neither USM_SINGLE_SHARED_SUPPORT nor USM_CROSS_SHARED_SUPPORT \
             refuses to allocate shared USM",
        )
        .since(Release(2025, 0))
        .requires_no(USM_SINGLE_SHARED_SUPPORT)
        .requires_no(USM_CROSS_SHARED_SUPPORT)
        .run(|trial| {
            trial.expect_refusal(
                trial.new_memory(Usm::Shared, SMALL),
                INVALID,
                "both kinds of shared USM are absent",
            )
        }),
        test(
            "absent_pools_are_refused",
            "a device without USM_POOL_SUPPORT refuses to make a pool, or to give its own",
        )
        .since(Release(2025, 1))
        .requires_no(USM_POOL_SUPPORT)
        .run(pools),
        test(
            "absent_images_are_refused",
            "a device without IMAGE_SUPPORT refuses to make an image or a sampler",
        )
        .since(Release(2026, 0))
        .requires_no(IMAGE_SUPPORT)
        .run(images),
        test(
            "absent_il_is_refused",
            "a device with no IL_VERSION, or without COMPILER_AVAILABLE, refuses to make a \
             program of IL",
        )
        .reads(&[IL_VERSION, COMPILER_AVAILABLE])
        .run(intermediate_language),
        test(
            "absent_program_constants_are_refused",
            "a device without PROGRAM_SET_SPECIALIZATION_CONSTANTS refuses to set a constant of \
             a program",
        )
        .since(Release(2025, 2))
        .requires_no(PROGRAM_SET_SPECIALIZATION_CONSTANTS)
        .uses(&["program"])
        .run(|trial| {
            if trial.fixtures.code(SMALLEST)?.format() != Format::Il {
                return unsupported("the device makes no program of IL, which the call needs");
            }
            let set =
                call!(urProgramSetSpecializationConstants { hProgram: trial.unbuilt_program()? });
            trial.expect_refusal(specialize(trial, set), UNSUPPORTED, "its query is false")
        }),
        test(
            "absent_kernel_constants_are_refused",
            "a device without KERNEL_SET_SPECIALIZATION_CONSTANTS refuses to set a constant of a \
             kernel",
        )
        .since(Release(2025, 0))
        .requires_no(KERNEL_SET_SPECIALIZATION_CONSTANTS)
        .uses(&["program", "kernel"])
        .run(|trial| {
            // The fixture's program has that kernel too, and is built already.
            let kernel = trial.kernel(trial.fixtures.get(&PROGRAM)?, SMALLEST)?;
            let set = call!(urKernelSetSpecializationConstants { hKernel: kernel });
            trial.expect_refusal(specialize(trial, set), UNSUPPORTED, "its query is false")
        }),
        test(
            "absent_launch_properties_are_refused",
            "a launch with a property that KERNEL_LAUNCH_CAPABILITIES lack is refused, and does \
             not run",
        )
        .since(Release(2025, 3))
        .reads(&[KERNEL_LAUNCH_CAPABILITIES])
        .uses_kernels()
        .run(launch_properties),
        test(
            "absent_updates_are_refused",
            "each update of a command buffer that COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP lack is \
             refused",
        )
        .reads(&[COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP])
        .requires(COMMAND_BUFFER_SUPPORT_EXP)
        .uses(&["command_buffer", "program", "kernel"])
        .run(command_buffers::absent_updates),
        test(
            "absent_command_events_are_refused",
            "a device without COMMAND_BUFFER_EVENT_SUPPORT_EXP refuses to append a command that \
             has events",
        )
        .since(Release(2025, 1))
        .requires_no(COMMAND_BUFFER_EVENT_SUPPORT_EXP)
        .requires(COMMAND_BUFFER_SUPPORT_EXP)
        .uses(WITH_BUFFER)
        .uses(&["command_buffer"])
        .run(command_buffers::absent_events),
        test(
            "absent_event_profiling_is_refused",
            "a device without PER_EVENT_PROFILING_SUPPORT_EXP refuses to make an event that is \
             profiled by itself",
        )
        .since(Release(2026, 2))
        .requires_no(PER_EVENT_PROFILING_SUPPORT_EXP)
        .run(|trial| {
            let made = reusable_event(trial, EXP_EVENT_FLAG_ENABLE_PROFILING);
            trial.expect_refusal(
                made,
                UNSUPPORTED,
                "it is asked for profiling that the platform lacks",
            )
        }),
        test(
            "absent_event_sharing_is_refused",
            "a device without IPC_EVENT_SUPPORT_EXP refuses to give a handle by which to share \
             an event",
        )
        .since(Release(2026, 2))
        .requires_no(IPC_EVENT_SUPPORT_EXP)
        .uses(WITH_BUFFER)
        .run(event_sharing),
    ]
}

fn pools(trial: &Trial) -> Result {
    let (context, when) = (trial.shared_context()?, "USM_POOL_SUPPORT is false");
    trial.go_on(trial.expect_refusal(trial.pool(context), UNSUPPORTED, when))?;
    // A device that enqueues allocations needs these functions, whatever it says of other pools.
    if trial.session.table.release < Release(2025, 2)
        || trial.flags(ASYNC_USM_ALLOCATIONS_SUPPORT_EXP)? != 0
    {
        return Ok(());
    }
    trial.go_on(trial.expect_refusal(trial.async_pool(context), UNSUPPORTED, when))?;
    trial.each(
        [call!(urUSMPoolGetDefaultDevicePoolExp {}), call!(urUSMPoolGetDevicePoolExp {})],
        |get| {
            let get = get.with(fields!(hContext = context, hDevice = trial.device(), pPool = OUT));
            // SAFETY: the context is live.
            trial.expect_refusal(unsafe { trial.call(get) }, UNSUPPORTED, when)
        },
    )
}

fn images(trial: &Trial) -> Result {
    let (context, when) = (trial.shared_context()?, "IMAGE_SUPPORT is false");
    let image = trial.image(context, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE);
    trial.go_on(trial.expect_refusal(image, UNSUPPORTED, when))?;
    trial.expect_refusal(trial.any_sampler(context), UNSUPPORTED, when)
}

fn intermediate_language(trial: &Trial) -> Result {
    let lists_none =
        trial.session.text(trial.device(), IL_VERSION)?.is_some_and(|all| all.trim().is_empty());
    if !lists_none && trial.says(COMPILER_AVAILABLE)? != Some(0) {
        return unsupported("the device says that it compiles IL");
    }
    let module = kernels::smallest_spirv();
    let create =
        trial.program_call(trial.shared_context()?, Format::Il, module.into(), module.len());
    // SAFETY: the context is live, and the module is of this length.
    let made = unsafe { trial.make(create) };
    // The header has that result for IL that is not valid for the devices, which may be all IL.
    let blames_il = made.as_ref().is_err_and(|it| it.returned(&[ResultCode::INVALID_BINARY]));
    let refused = trial.expect_refusal(
        made,
        &[ResultCode::COMPILER_NOT_AVAILABLE],
        "no device can compile IL",
    );
    if blames_il && lists_none { refused.doubtful() } else { refused }
}

fn event_sharing(trial: &Trial) -> Result {
    let get = call!(urIPCGetEventHandleExp {
        // An event that is profiled has a refusal of its own.
        hEvent: trial.finished_event(trial.new_queue(0)?)?,
        ppIPCEventHandleData: OUT,
        pIPCEventHandleDataSizeRet: OUT
    });
    // No such device can make an event for sharing, and the header has a code for that too.
    let codes = [ResultCode::UNSUPPORTED_FEATURE, ResultCode::INVALID_EVENT];
    // SAFETY: the event is live.
    trial.expect_refusal(unsafe { trial.call(get) }, &codes, "IPC_EVENT_SUPPORT_EXP is false")
}

fn launch_properties(trial: &Trial) -> Result {
    let (listed, [properties @ .., _hint]) =
        (trial.flags(KERNEL_LAUNCH_CAPABILITIES)?, &PROPERTIES);
    let absent = Vec::from_iter(properties.iter().filter(|property| listed & property.flag == 0));
    if absent.is_empty() {
        return unsupported("the device lists every property of a launch");
    }
    trial.each(absent, |property| {
        let ((launch, out), queue, name) =
            (property.launch(trial)?, trial.new_queue(0)?, property.name);
        // SAFETY: the kernel is told the size of its output.
        let launched = unsafe { trial.call(launch.with(fields!(hQueue = queue))) };
        let (function, is_refused) = (trial.latest_function(), launched.is_err());
        // The header gives the first code for one of its two launches, and the second for the other.
        let codes = [ResultCode::UNSUPPORTED_FEATURE, ResultCode::INVALID_OPERATION];
        trial.go_on(trial.expect_refusal(
            launched,
            &codes,
            &format!("a launch has {name} and the device lacks it"),
        ))?;
        trial.finish(queue)?;
        if !is_refused {
            return Ok(());
        }
        trial
            .expect_contents(
                &function,
                trial.default_queue()?,
                out,
                &Data::filled(UNTOUCHED, 4 * OUTPUT),
            )
            .trying(format!("the launch with {name} was refused"))
    })?;
    if listed & KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE != 0 {
        return Ok(());
    }
    let count = trial.cooperative_groups(trial.kernel_named("empty")?);
    trial.expect_refusal(count, UNSUPPORTED, "KERNEL_LAUNCH_CAPABILITIES lack COOPERATIVE")
}
