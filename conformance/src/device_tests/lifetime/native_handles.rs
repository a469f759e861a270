//! Native handles go out and come back.
//!
//! The object that is made from a handle is its original's *twin*. A twin that does not own the
//! handle works as the original does, and leaves it unharmed.

use super::SIZE;
use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::{OpenClKind, OpenClObject, image_desc};

const OWNERSHIP: &str = "UR, Native Handle Ownership: an object releases its native handle if it \
    owns it, and otherwise neither retains nor releases it";

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test("platform_from_native_handle", "a platform's native handle gives that platform")
            .without_context()
            .run(platform),
        test("device_from_native_handle", "a device's native handle gives that device")
            .without_context()
            .on_sub_devices()
            .run(device),
        test("context_from_native_handle", "a context's native handle gives a context that works")
            .uses(WITH_BUFFER)
            .run(|trial| context(trial, &[trial.device()])),
        test(
            "context_from_native_handle_alone",
            "a context's native handle gives a context that works, though its devices are not named",
        )
        .uses(WITH_BUFFER)
        .depends_on("context_from_native_handle")
        .run(|trial| unless_needed(context(trial, &[]))),
        test("queue_from_native_handle", "a queue's native handle gives a queue that works")
            .uses(WITH_BUFFER)
            .checks_data()
            .run(|trial| queue(trial, 0, trial.device())),
        test(
            "queues_of_each_kind_from_native_handles",
            "the native handle of a queue with any flag gives a queue that works",
        )
        .uses(WITH_BUFFER)
        .checks_data()
        .depends_on("queue_from_native_handle")
        .run(queues_of_each_kind),
        test(
            "queue_from_native_handle_alone",
            "a queue's native handle gives a queue that works, though its device is not named",
        )
        .uses(WITH_BUFFER)
        .checks_data()
        .depends_on("queue_from_native_handle")
        .run(|trial| queue(trial, 0, Handle::NULL)),
        test(
            "event_from_native_handle",
            "an event's native handle gives an event in the same state",
        )
        .uses(WITH_BUFFER)
        .run(event),
        test(
            "borrowed_event_has_its_owners",
            "an event that borrows a native handle is of the context that was given, and of its device",
        )
        .uses(WITH_BUFFER)
        .run(owners),
        test(
            "buffer_from_native_handle",
            "a buffer's native handle gives a buffer of the same contents",
        )
        .uses(WITH_BUFFER)
        .checks_data()
        .run(|trial| buffer(trial, trial.device())),
        test(
            "buffer_from_native_handle_alone",
            "a buffer's native handle for no one device gives a buffer of the same contents",
        )
        .uses(WITH_BUFFER)
        .checks_data()
        .depends_on("buffer_from_native_handle")
        .run(|trial| unless_needed(buffer(trial, Handle::NULL))),
        test(
            "image_from_native_handle",
            "an image's native handle gives an image of the same contents",
        )
        .requires(IMAGE_SUPPORT)
        .uses(&["command_queue", "image_object"])
        .checks_data()
        .run(image),
        test(
            "sampler_from_native_handle",
            "a sampler's native handle gives a sampler of the same modes",
        )
        .requires(IMAGE_SUPPORT)
        .uses(&["sampler"])
        .run(sampler),
        test(
            "program_from_native_handle",
            "a program's native handle gives a program of the same kernels",
        )
        .uses_kernels()
        .checks_data()
        .run(program),
        test("kernel_from_native_handle", "a kernel's native handle gives a kernel that runs")
            .uses_kernels()
            .checks_data()
            .run(|trial| kernel(trial, true)),
        test(
            "kernel_from_native_handle_alone",
            "a kernel's native handle gives a kernel that runs, though its program is not named",
        )
        .uses_kernels()
        .checks_data()
        .depends_on("kernel_from_native_handle")
        .run(|trial| unless_needed(kernel(trial, false))),
        test(
            "owned_native_handle_is_released",
            "an object that owns its native handle releases it",
        )
        .run(|trial| ownership(trial, true)),
        test(
            "borrowed_native_handle_is_kept",
            "an object that does not own its native handle neither retains nor releases it",
        )
        .run(|trial| ownership(trial, false)),
    ]
}

/// The native handle that `get` gives.
fn native(trial: &Trial, get: Call) -> Result<Handle> {
    // SAFETY: the callers hold the object, and the rest is optional.
    trial.optional(unsafe { trial.output(get) })
}

/// This one may be 0, since it may be an ordinal.
fn native_device(trial: &Trial, device: Handle) -> Result<Handle> {
    let get = call!(urDeviceGetNativeHandle { hDevice: device, phNativeDevice: OUT });
    // SAFETY: the callers' device is live.
    Ok(Handle(trial.optional(unsafe { trial.call(get) })?.number(0) as usize))
}

fn native_context(trial: &Trial, context: Handle) -> Result<Handle> {
    native(trial, call!(urContextGetNativeHandle { hContext: context, phNativeContext: OUT }))
}

fn native_memory(trial: &Trial, memory: Handle) -> Result<Handle> {
    native(
        trial,
        call!(urMemGetNativeHandle { hMem: memory, hDevice: trial.device(), phNativeMem: OUT }),
    )
}

/// The call that makes an object of a `kind` in the shared context from `handle`.
fn adopt(trial: &Trial, kind: OpenClKind, handle: Handle) -> Result<Call> {
    let (context, device) = (trial.shared_context()?, trial.device());
    Ok(match kind {
        OpenClKind::Context => call!(urContextCreateWithNativeHandle {
            hNativeContext: handle,
            hAdapter: trial.fixtures.root.adapter,
            numDevices: 1,
            phDevices: [device],
            phContext: OUT
        }),
        OpenClKind::Queue => call!(urQueueCreateWithNativeHandle {
            hNativeQueue: handle,
            hContext: context,
            hDevice: device,
            phQueue: OUT
        }),
        OpenClKind::Buffer => call!(urMemBufferCreateWithNativeHandle {
            hNativeMem: handle,
            hContext: context,
            phMem: OUT
        }),
    })
}

/// `create`, first with properties that say that the handle is not owned, and then as it is. One
/// that has properties of its own comes only once.
fn with_and_without_properties(create: Call) -> Vec<Call> {
    match create.argument(usize::MAX, "pProperties").is_null() {
        true => vec![create.clone().with(not_owned()), create],
        false => vec![create],
    }
}

fn not_owned() -> Struct {
    fields!(pProperties = fields!(isNativeHandleOwned = false))
}

/// Has `expect` try each twin that `create` makes, and then `original` once the twin is released.
/// It is told which function to blame.
fn round_trip(
    trial: &Trial,
    original: Handle,
    create: Call,
    expect: impl Fn(&Trial, &str, Handle) -> Result,
) -> Result {
    with_and_without_properties(create).into_iter().try_for_each(|create| {
        // SAFETY: the native handle is live, and outlives the twin, which does not own it.
        let (twin, function) =
            (trial.optional(unsafe { trial.make(create) })?, trial.latest_function());
        trial.scoped(|trial| expect(trial, &function, twin))?;
        // SAFETY: all that was made from the twin is released.
        unsafe { trial.release_early(twin) }?;
        expect(trial, &trial.latest_function(), original).citing(OWNERSHIP)
    })
}

/// The `result` of a test that leaves out an object which an adapter may insist on. A refusal by a
/// function of native handles makes it unsupported.
fn unless_needed(result: Result) -> Result {
    match result.as_ref().err().and_then(Stop::refusal) {
        Some((function, code)) if function.contains("NativeHandle") => {
            unsupported(format!("without the optional object, {function} returned {code}"))
        }
        _ => result,
    }
}

/// Holds the native handle of a twin to the one that `function` made it from.
fn expect_same(function: &str, handle: Handle, expected: Handle) -> Result {
    if handle == expected {
        return Ok(());
    }
    unreproducible("it compares two handles");
    Stop::mismatch(function, "an object of the native handle that was given", Got::OTHER_HANDLE)
}

fn platform(trial: &Trial) -> Result {
    let get = |platform: Handle| {
        native(
            trial,
            call!(urPlatformGetNativeHandle { hPlatform: platform, phNativePlatform: OUT }),
        )
    };
    let (handle, adapter) =
        (get(trial.fixtures.root.listed.platform)?, trial.fixtures.root.adapter);
    let create = call!(urPlatformCreateWithNativeHandle {
        hNativePlatform: handle,
        hAdapter: adapter,
        phPlatform: OUT
    });
    with_and_without_properties(create).into_iter().try_for_each(|create| {
        // SAFETY: the handle is of this adapter's platform. A platform is never released.
        let twin = trial.optional(unsafe { trial.output(create) })?;
        expect_same(&trial.latest_function(), get(twin)?, handle)
    })
}

fn device(trial: &Trial) -> Result {
    let (handle, adapter) = (native_device(trial, trial.device())?, trial.fixtures.root.adapter);
    let create = call!(urDeviceCreateWithNativeHandle {
        hNativeDevice: handle,
        hAdapter: adapter,
        phDevice: OUT
    });
    with_and_without_properties(create).into_iter().try_for_each(|create| {
        // SAFETY: the handle is of this adapter's device. The twin is not released: adapters give
        // the original again, and UR does not say that it is then retained.
        let twin = trial.optional(unsafe { trial.output(create) })?;
        expect_same(&trial.latest_function(), native_device(trial, twin)?, handle)
    })
}

/// The twin is told of the `named` devices.
fn context(trial: &Trial, named: &[Handle]) -> Result {
    let original = trial.context(&[trial.device()])?;
    let handle = native_context(trial, original)?;
    round_trip(
        trial,
        original,
        adopt(trial, OpenClKind::Context, handle)?
            .with(fields!(numDevices = named.len(), phDevices = named.to_vec())),
        |trial, function, context| {
            trial.expect_answer(function, context, CONTEXT_INFO_NUM_DEVICES, 1)?;
            let queue = trial.queue(context, trial.device(), 0)?;
            trial.write(queue, trial.buffer(context, SIZE)?, &Data::noise(1, 64))?;
            expect_same(function, native_context(trial, context)?, handle)
        },
    )
}

fn queues_of_each_kind(trial: &Trial) -> Result {
    let kinds = [
        QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        QUEUE_FLAG_PROFILING_ENABLE,
        QUEUE_FLAG_SUBMISSION_IMMEDIATE,
        QUEUE_FLAG_SUBMISSION_BATCHED,
    ];
    let mut left = kinds.len();
    trial.each(kinds, |flag| {
        match trial.scoped(|trial| queue(trial, flag, trial.device())) {
            // A device need not have each kind, nor each kind a native handle.
            Err(stop) if stop.refusal().is_some_and(|it| it.0 == "urQueueCreate") => left -= 1,
            Err(Stop::Missing(Missing::Unsupported(_))) => left -= 1,
            result => result.trying(format!("the queue's flag was {flag:#x}"))?,
        }
        Ok(())
    })?;
    if left == 0 { unsupported("no queue with a flag has a native handle") } else { Ok(()) }
}

/// The original has `flags`, and the twin is told that `device` is its own. If that is null, the
/// handle is also asked for with no description.
fn queue(trial: &Trial, flags: u32, device: Handle) -> Result {
    let (original, data) = (trial.new_queue(flags)?, Data::noise(1, SIZE));
    // Here Level Zero's adapters note whether the handle is of a queue or of a command list.
    let desc = fields!(ur_queue_native_desc_t { pNativeData: trial.host(64) });
    let get =
        call!(urQueueGetNativeHandle { hQueue: original, pDesc: desc.clone(), phNativeQueue: OUT });
    if device == Handle::NULL {
        native(trial, get.clone().with(fields!(pDesc = 0)))?;
    }
    let create = adopt(trial, OpenClKind::Queue, native(trial, get)?)?;
    round_trip(
        trial,
        original,
        create.with(fields!(hDevice = device, pProperties = fields!(pNext = desc))),
        |trial, function, queue| {
            if flags != 0 {
                expect_no_other_kind(trial, function, queue, flags)?;
            }
            let buffer = trial.new_buffer(SIZE)?;
            trial.write(queue, buffer, &data)?;
            trial.expect_contents(function, queue, buffer, &data)
        },
    )
}

/// A twin may not know what its original was made with, but it is not out of order by itself.
fn expect_no_other_kind(trial: &Trial, function: &str, queue: Handle, flags: u32) -> Result {
    let unordered = QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    match trial.session.number(queue, QUEUE_INFO_FLAGS) {
        Ok(Some(said)) if said as u32 & !flags & unordered != 0 => {
            Stop::mismatch(function, "a queue that is in order, as its original is", said)
        }
        // A query that fails is for its own test.
        _ => Ok(()),
    }
}

/// The call that makes a twin of the event `original`.
fn adopt_event(trial: &Trial, original: Handle) -> Result<Call> {
    let get = call!(urEventGetNativeHandle { hEvent: original, phNativeEvent: OUT });
    Ok(call!(urEventCreateWithNativeHandle {
        hNativeEvent: native(trial, get)?,
        hContext: trial.shared_context()?,
        phEvent: OUT
    }))
}

/// A twin of the event `original`, whose properties say that it does not own the handle.
pub(super) fn borrowed_event(trial: &Trial, original: Handle) -> Result<Handle> {
    // SAFETY: the scope releases the twin before the original.
    trial.optional(unsafe { trial.make(adopt_event(trial, original)?.with(not_owned())) })
}

fn owners(trial: &Trial) -> Result {
    let twin = borrowed_event(trial, trial.finished_event(trial.new_queue(0)?)?)?;
    let function = trial.latest_function();
    let expect = |object, query, expected| match trial.session.handles(object, query)?[..] {
        [other] if other != expected => {
            unreproducible("it compares two handles");
            Stop::mismatch(&*function, format!("the original's {query}"), Got::OTHER_HANDLE)
        }
        _ => Ok(()),
    };
    trial.wait(&[twin])?;
    expect(twin, EVENT_INFO_CONTEXT, trial.shared_context()?)?;
    // Not every native event knows its queue.
    let queues = trial.session.handles(twin, EVENT_INFO_COMMAND_QUEUE).unwrap_or_default();
    queues.into_iter().filter(|queue| *queue != Handle::NULL).try_for_each(|queue| {
        // SAFETY: the twin keeps its queue alive.
        let queue = unsafe { trial.hold(queue, Held::Object("ur_queue_handle_t"), None) };
        expect(queue, QUEUE_INFO_DEVICE, trial.device())
    })
}

fn event(trial: &Trial) -> Result {
    let original = trial.finished_event(trial.new_queue(0)?)?;
    round_trip(trial, original, adopt_event(trial, original)?, |trial, function, event| {
        trial.wait(&[event])?;
        trial.expect_answer(
            function,
            event,
            EVENT_INFO_COMMAND_EXECUTION_STATUS,
            EVENT_STATUS_COMPLETE,
        )
    })
}

/// The handle is asked for on `device`, unless that is null.
fn buffer(trial: &Trial, device: Handle) -> Result {
    // Level Zero's adapters take only a whole allocation, and cut smaller buffers from a pool.
    let (queue, original, data) =
        (trial.new_queue(0)?, trial.new_buffer(8 << 20)?, Data::noise(1, SIZE));
    trial.write(queue, original, &data)?;
    let get = call!(urMemGetNativeHandle { hMem: original, hDevice: device, phNativeMem: OUT });
    let create = adopt(trial, OpenClKind::Buffer, native(trial, get)?)?;
    round_trip(trial, original, create, |trial, function, buffer| {
        trial.expect_contents(function, queue, buffer, &data)
    })
}

fn image(trial: &Trial) -> Result {
    const SIDE: usize = 64;
    let (context, queue, order) =
        (trial.shared_context()?, trial.new_queue(0)?, IMAGE_CHANNEL_ORDER_RGBA);
    let original = trial.image(context, MEM_FLAG_READ_WRITE, order, [SIDE; 2])?;
    let (data, (format, desc)) = (Data::noise(1, SIDE * SIDE * 4), image_desc(order, [SIDE; 2]));
    trial.write(queue, original, &data)?;
    let create = call!(urMemImageCreateWithNativeHandle {
        hNativeMem: native_memory(trial, original.handle())?,
        hContext: context,
        pImageFormat: format,
        pImageDesc: desc,
        phMem: OUT
    });
    round_trip(trial, original.handle(), create, |trial, function, image| {
        trial.expect_contents(function, queue, Location::Image(image, [SIDE, SIDE, 1], 4), &data)
    })
}

fn sampler(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    let (original, reference) = (trial.any_sampler(context)?, trial.any_sampler(context)?);
    let handle = native(
        trial,
        call!(urSamplerGetNativeHandle { hSampler: original, phNativeSampler: OUT }),
    )?;
    let create = call!(urSamplerCreateWithNativeHandle {
        hNativeSampler: handle,
        hContext: context,
        phSampler: OUT
    });
    let modes =
        [SAMPLER_INFO_NORMALIZED_COORDS, SAMPLER_INFO_ADDRESSING_MODE, SAMPLER_INFO_FILTER_MODE];
    round_trip(trial, original, create, |trial, function, sampler| {
        modes.into_iter().try_for_each(|query| match trial.session.number(reference, query)? {
            Some(expected) => trial.expect_answer(function, sampler, query, expected as u32),
            None => Ok(()),
        })
    })
}

fn program(trial: &Trial) -> Result {
    let (context, original) = (trial.shared_context()?, trial.fixtures.program_with(SMALLEST, "")?);
    let handle = native(
        trial,
        call!(urProgramGetNativeHandle { hProgram: original, phNativeProgram: OUT }),
    )?;
    let create = call!(urProgramCreateWithNativeHandle {
        hNativeProgram: handle,
        hContext: context,
        phProgram: OUT
    });
    round_trip(trial, original, create, |trial, function, program| {
        trial.expect_to_run(function, trial.kernel(program, SMALLEST)?)
    })
}

fn kernel(trial: &Trial, names_program: bool) -> Result {
    let program = trial.fixtures.program_with(SMALLEST, "")?;
    let original = trial.kernel(program, SMALLEST)?;
    let handle =
        native(trial, call!(urKernelGetNativeHandle { hKernel: original, phNativeKernel: OUT }))?;
    let create = call!(urKernelCreateWithNativeHandle {
        hNativeKernel: handle,
        hContext: trial.shared_context()?,
        hProgram: names_program.then_some(program),
        phKernel: OUT
    });
    round_trip(trial, original, create, |trial, function, kernel| {
        trial.expect_to_run(function, kernel)
    })
}

/// Has UR adopt and release objects of OpenCL's own, and counts their references then.
fn ownership(trial: &Trial, is_owned: bool) -> Result {
    let untold = "only OpenCL tells whether a native object has been released";
    if trial.fixtures.root.listed.backend != "ur_opencl" {
        return untried(untold);
    }
    unreproducible("it makes objects through OpenCL itself");
    let (context, device) =
        (native_context(trial, trial.shared_context()?)?, native_device(trial, trial.device())?);
    trial.each([OpenClKind::Context, OpenClKind::Queue, OpenClKind::Buffer], |kind| {
        // SAFETY: the OpenCL adapter's native handles are OpenCL's objects.
        let Some(object) = (unsafe { OpenClObject::new(kind, context, device) }) else {
            return untried(untold);
        };
        let object = object.map_err(FailedCall::from)?;
        let properties = fields!(pProperties = fields!(isNativeHandleOwned = is_owned));
        let (before, create) =
            (object.references(), adopt(trial, kind, object.handle)?.with(properties));
        // SAFETY: one of the object's references may be given away, and nothing uses the twin.
        unsafe { trial.release_early(trial.optional(trial.make(create))?) }?;
        let (after, expected) = (object.references(), before.saturating_sub(is_owned.into()));
        if after == expected {
            return Ok(());
        }
        let got = if after < expected { Got::RELEASED } else { Got::NOT_RELEASED };
        Stop::mismatch(trial.latest_function(), format!("{expected} native references"), got)
            .citing(OWNERSHIP)
            .trying(format!("OpenCL's {kind:?} had {before}, and now has {after}"))
    })
}
