//! Native handles go out and come back.
//!
//! The object that is made from a handle is its original's *twin*. A twin that does not own the
//! handle works as the original does, and leaves it unharmed.

use super::steps::*;
use super::{DeviceTest, Stop, Trial, test};
use crate::device_tests::kernels::WITH_KERNELS;
use ur_conform_adapters::log::{self, Call, Data, OUT, Step, Struct};
use ur_conform_adapters::ur::{OpenClKind, OpenClObject, image_desc};
use ur_conform_adapters::{Handle, Missing, call, fields};
use ur_conform_expectations::constants::*;

#[rustfmt::skip]
pub(super) const TESTS: &[DeviceTest] = &[
    test("platform_from_native_handle", "a platform's native handle gives that platform", &[], platform),
    DeviceTest { on_sub_devices: true, ..test("device_from_native_handle", "a device's native handle gives that device", &[], device) },
    test("context_from_native_handle", "a context's native handle gives a context that works", WITH_BUFFER, context),
    test("queue_from_native_handle", "a queue's native handle gives a queue that works", WITH_BUFFER, queue).checking_results(),
    test("event_from_native_handle", "an event's native handle gives an event in the same state", WITH_BUFFER, event),
    test("buffer_from_native_handle", "a buffer's native handle gives a buffer of the same contents", WITH_BUFFER, buffer).checking_results(),
    test("image_from_native_handle", "an image's native handle gives an image of the same contents", &["context", "command_queue", "image_object"], image)
        .asking(&["IMAGE_SUPPORT"]).checking_results(),
    test("sampler_from_native_handle", "a sampler's native handle gives a sampler of the same modes", &["context", "sampler"], sampler)
        .asking(&["IMAGE_SUPPORT"]),
    test("program_from_native_handle", "a program's native handle gives a program of the same kernels", WITH_KERNELS, program).checking_results(),
    test("kernel_from_native_handle", "a kernel's native handle gives a kernel that runs", WITH_KERNELS, kernel).checking_results(),
    test("owned_native_handle_is_released", "an object that owns its native handle releases it", &["context"], |trial| ownership(trial, true)),
    test("borrowed_native_handle_is_kept", "an object that does not own its native handle neither retains nor releases it", &["context"], |trial| ownership(trial, false)),
];

const OWNERSHIP: &str = "UR, Native Handle Ownership: an object releases its native handle if it owns it, and otherwise neither retains nor releases it";

/// The native handle that `get` gives. Only a device's can be 0, since it may be an ordinal.
fn native(trial: &Trial<'_>, get: Call) -> Result<Handle, Stop> {
    let function = get.function.clone();
    // SAFETY: the callers hold the object, and the rest is optional.
    let outputs = unsafe { trial.call(get) }.map_err(optional)?;
    match &*function {
        "urDeviceGetNativeHandle" => Ok(Handle(outputs.number(0) as usize)),
        _ => Ok(outputs.handle(0, function)?),
    }
}

fn native_device(trial: &Trial<'_>) -> Result<Handle, Stop> {
    native(trial, call!(urDeviceGetNativeHandle { hDevice: trial.device(), phNativeDevice: OUT }))
}

fn native_context(trial: &Trial<'_>, context: Handle) -> Result<Handle, Stop> {
    native(trial, call!(urContextGetNativeHandle { hContext: context, phNativeContext: OUT }))
}

/// Has `expect` try the twin that `create` makes, and then `original` once the twin is released.
fn round_trip(
    trial: &Trial<'_>,
    original: Handle,
    create: Call,
    release: &'static str,
    expect: impl Fn(&Trial<'_>, &str, Handle) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let function = create.function.clone();
    // SAFETY: the native handle is live, and outlives the twin, which does not own it.
    let twin = unsafe { trial.make(create, release) }.map_err(optional)?;
    scoped(trial, |trial| expect(trial, &function, twin))?;
    // SAFETY: all that was made from the twin is released.
    unsafe { trial.release_early(twin) }?;
    expect(trial, release, original).map_err(by(OWNERSHIP))
}

/// Holds the answers about `twin` to those about `original`.
fn expect_alike(
    trial: &Trial<'_>,
    function: &str,
    [original, twin]: [Handle; 2],
    queries: &[&str],
) -> Result<(), Stop> {
    for query in queries {
        if let Some(expected) = trial.session.number(original, query)? {
            expect_answer(trial, function, twin, query, expected as u32)?;
        }
    }
    Ok(())
}

/// Holds the native handle that `get` gives of a twin to the one that the twin was made from.
fn expect_same_handle(
    trial: &Trial<'_>,
    function: &str,
    get: Call,
    expected: Handle,
) -> Result<(), Stop> {
    if native(trial, get)? == expected {
        return Ok(());
    }
    log::record(|| Step::Unreproducible("it compares two handles".into()));
    Err(Stop::mismatch(function, "an object of the native handle that was given", "OTHER_HANDLE"))
}

fn platform(trial: &Trial<'_>) -> Result<(), Stop> {
    let root = trial.fixtures.root;
    let get = |platform: Handle| {
        call!(urPlatformGetNativeHandle { hPlatform: platform, phNativePlatform: OUT })
    };
    let handle = native(trial, get(root.listed.platform))?;
    let create = call!(urPlatformCreateWithNativeHandle {
        hNativePlatform: handle,
        hAdapter: root.adapter,
        phPlatform: OUT
    });
    // SAFETY: the handle is of this adapter's platform. A platform is never released.
    let twin = unsafe { trial.output(create) }.map_err(optional)?;
    expect_same_handle(trial, "urPlatformCreateWithNativeHandle", get(twin), handle)
}

fn device(trial: &Trial<'_>) -> Result<(), Stop> {
    let handle = native_device(trial)?;
    let create = call!(urDeviceCreateWithNativeHandle {
        hNativeDevice: handle,
        hAdapter: trial.fixtures.root.adapter,
        phDevice: OUT
    });
    let function = create.function.clone();
    // SAFETY: the handle is of this adapter's device. The twin is not released: adapters give
    // the original again, and UR does not say that it is then retained.
    let twin = unsafe { trial.output(create) }.map_err(optional)?;
    expect_same_handle(
        trial,
        &function,
        call!(urDeviceGetNativeHandle { hDevice: twin, phNativeDevice: OUT }),
        handle,
    )
}

fn adopt_context(trial: &Trial<'_>, handle: Handle) -> Call {
    call!(urContextCreateWithNativeHandle {
        hNativeContext: handle,
        hAdapter: trial.fixtures.root.adapter,
        numDevices: 1,
        phDevices: [trial.device()],
        phContext: OUT
    })
}

fn context(trial: &Trial<'_>) -> Result<(), Stop> {
    let original = trial.context()?;
    let handle = native_context(trial, original)?;
    round_trip(
        trial,
        original,
        adopt_context(trial, handle),
        "urContextRelease",
        |trial, function, context| {
            expect_answer(trial, function, context, "CONTEXT_INFO_NUM_DEVICES", 1)?;
            trial.write(
                trial.queue(context, 0)?,
                trial.buffer(context, SIZE)?,
                &Data::noise(1, 64),
            )?;
            expect_same_handle(
                trial,
                function,
                call!(urContextGetNativeHandle { hContext: context, phNativeContext: OUT }),
                handle,
            )
        },
    )
}

fn adopt_queue(trial: &Trial<'_>, context: Handle, handle: Handle) -> Call {
    call!(urQueueCreateWithNativeHandle {
        hNativeQueue: handle,
        hContext: context,
        hDevice: trial.device(),
        phQueue: OUT
    })
}

fn queue(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, data) = (trial.shared_context()?, Data::noise(1, SIZE));
    let original = trial.queue(context, 0)?;
    // Here Level Zero's adapters note whether the handle is of a queue or of a command list.
    let desc: Struct = fields!(ur_queue_native_desc_t { pNativeData: trial.host(64) });
    let handle = native(
        trial,
        call!(urQueueGetNativeHandle { hQueue: original, pDesc: desc.clone(), phNativeQueue: OUT }),
    )?;
    let create = adopt_queue(trial, context, handle).with("pProperties", fields! { pNext: desc });
    round_trip(trial, original, create, "urQueueRelease", |trial, function, queue| {
        expect_buffer(trial, function, [queue, buffer_with(trial, queue, &data)?], &data)
    })
}

fn event(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    let queue = trial.queue(context, 0)?;
    let original = trial.write(queue, trial.buffer(context, SIZE)?, &Data::noise(1, 64))?;
    let handle =
        native(trial, call!(urEventGetNativeHandle { hEvent: original, phNativeEvent: OUT }))?;
    let create = call!(urEventCreateWithNativeHandle {
        hNativeEvent: handle,
        hContext: context,
        phEvent: OUT
    });
    round_trip(trial, original, create, "urEventRelease", |trial, function, event| {
        trial.wait(&[event])?;
        expect_answer(
            trial,
            function,
            event,
            "EVENT_INFO_COMMAND_EXECUTION_STATUS",
            EVENT_STATUS_COMPLETE,
        )
    })
}

fn native_memory(trial: &Trial<'_>, memory: Handle) -> Result<Handle, Stop> {
    native(
        trial,
        call!(urMemGetNativeHandle { hMem: memory, hDevice: trial.device(), phNativeMem: OUT }),
    )
}

fn adopt_buffer(context: Handle, handle: Handle) -> Call {
    call!(urMemBufferCreateWithNativeHandle { hNativeMem: handle, hContext: context, phMem: OUT })
}

fn buffer(trial: &Trial<'_>) -> Result<(), Stop> {
    // Level Zero's adapters take only a whole allocation, and cut smaller buffers from a pool.
    let (context, data) = (trial.shared_context()?, Data::noise(1, SIZE));
    let (queue, original) = (trial.queue(context, 0)?, trial.buffer(context, 8 << 20)?);
    trial.write(queue, original, &data)?;
    let create = adopt_buffer(context, native_memory(trial, original)?);
    round_trip(trial, original, create, "urMemRelease", |trial, function, buffer| {
        expect_buffer(trial, function, [queue, buffer], &data)
    })
}

fn image(trial: &Trial<'_>) -> Result<(), Stop> {
    const SIDE: usize = 64;
    let (context, data, order) =
        (trial.claimed()?, Data::noise(1, SIDE * SIDE * 4), IMAGE_CHANNEL_ORDER_RGBA);
    let (queue, original) =
        (trial.queue(context, 0)?, trial.image(context, MEM_FLAG_READ_WRITE, order, [SIDE; 2])?);
    let whole = |command: Call, image: Handle| {
        command
            .with("hImage", image)
            .with("origin", fields! {})
            .with("region", fields! { width: SIDE, height: SIDE, depth: 1 })
    };
    // SAFETY: the source is of the image's size.
    unsafe {
        trial.complete(
            queue,
            whole(call!(urEnqueueMemImageWrite { pSrc: trial.host_with(&data) }), original),
        )
    }?;
    let (format, desc) = image_desc(order, [SIDE; 2]);
    let create = call!(urMemImageCreateWithNativeHandle {
        hNativeMem: native_memory(trial, original)?,
        hContext: context,
        pImageFormat: format,
        pImageDesc: desc,
        phMem: OUT
    });
    round_trip(trial, original, create, "urMemRelease", |trial, function, image| {
        let copy = trial.host(data.size());
        // SAFETY: the copy is of the image's size.
        unsafe {
            trial.complete(queue, whole(call!(urEnqueueMemImageRead { pDst: copy }), image))
        }?;
        trial.expect_memory(function, copy, &data)
    })
}

fn sampler(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    let (original, reference) = (trial.sampler(context)?, trial.sampler(context)?);
    let handle = native(
        trial,
        call!(urSamplerGetNativeHandle { hSampler: original, phNativeSampler: OUT }),
    )?;
    let create = call!(urSamplerCreateWithNativeHandle {
        hNativeSampler: handle,
        hContext: context,
        phSampler: OUT
    });
    let modes = [
        "SAMPLER_INFO_NORMALIZED_COORDS",
        "SAMPLER_INFO_ADDRESSING_MODE",
        "SAMPLER_INFO_FILTER_MODE",
    ];
    round_trip(trial, original, create, "urSamplerRelease", |trial, function, sampler| {
        expect_alike(trial, function, [reference, sampler], &modes)
    })
}

fn program(trial: &Trial<'_>) -> Result<(), Stop> {
    let original = trial.fixtures.program_with(SMALLEST, "")?;
    let handle = native(
        trial,
        call!(urProgramGetNativeHandle { hProgram: original, phNativeProgram: OUT }),
    )?;
    let create = call!(urProgramCreateWithNativeHandle {
        hNativeProgram: handle,
        hContext: trial.shared_context()?,
        phProgram: OUT
    });
    round_trip(trial, original, create, "urProgramRelease", |trial, function, program| {
        expect_to_run(trial, function, trial.kernel(program, SMALLEST)?)
    })
}

fn kernel(trial: &Trial<'_>) -> Result<(), Stop> {
    let program = trial.fixtures.program_with(SMALLEST, "")?;
    let original = trial.kernel(program, SMALLEST)?;
    let create = call!(urKernelCreateWithNativeHandle {
        hNativeKernel: native(
            trial,
            call!(urKernelGetNativeHandle { hKernel: original, phNativeKernel: OUT })
        )?,
        hContext: trial.shared_context()?,
        hProgram: program,
        phKernel: OUT
    });
    round_trip(trial, original, create, "urKernelRelease", expect_to_run)
}

/// Has UR adopt and release objects of OpenCL's own, and counts their references then.
fn ownership(trial: &Trial<'_>, is_owned: bool) -> Result<(), Stop> {
    let untold =
        || Stop::unsupported("only OpenCL tells whether a native object has been released");
    if trial.fixtures.root.listed.backend != "ur_opencl" {
        return Err(untold());
    }
    log::record(|| Step::Unreproducible("it makes objects through OpenCL itself".into()));
    let context = trial.shared_context()?;
    let (cl_context, cl_device) = (native_context(trial, context)?, native_device(trial)?);
    for kind in [OpenClKind::Context, OpenClKind::Queue, OpenClKind::Buffer] {
        // SAFETY: the OpenCL adapter's native handles are OpenCL's objects.
        let object = unsafe { OpenClObject::new(kind, cl_context, cl_device) };
        let object = object.ok_or_else(untold)?.map_err(Missing::Failed)?;
        let (create, release) = match kind {
            OpenClKind::Context => (adopt_context(trial, object.handle), "urContextRelease"),
            OpenClKind::Queue => (adopt_queue(trial, context, object.handle), "urQueueRelease"),
            OpenClKind::Buffer => (adopt_buffer(context, object.handle), "urMemRelease"),
        };
        let (before, create) = (
            object.references(),
            create.with("pProperties", fields! { isNativeHandleOwned: is_owned }),
        );
        // SAFETY: one of the object's references may be given away, and nothing uses the twin.
        unsafe { trial.release_early(trial.make(create, release).map_err(optional)?) }?;
        let (after, expected) = (object.references(), before.saturating_sub(is_owned.into()));
        if after != expected {
            let stop = Stop::mismatch(
                release,
                format!("{expected} native references"),
                if after < expected { "RELEASED" } else { "NOT_RELEASED" },
            );
            trial.note(
                by(OWNERSHIP)(stop)
                    .trying(format!("OpenCL's {kind:?} had {before}, and now has {after}")),
            );
        }
    }
    Ok(())
}
