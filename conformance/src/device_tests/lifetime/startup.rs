//! A second user of UR in the process starts it and shuts it down, and the first is not disturbed.
//!
//! The suite holds on to the loader and the adapters meanwhile. UR leaves undefined what
//! `urAdapterGet` does once an adapter's last reference has gone.

use crate::device_tests::toolkit::*;

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "startup_and_shutdown_repeat",
            "UR is started and shut down again while it is in use, and lists the same devices",
        )
        .uses(WITH_BUFFER)
        .run(repeat),
    ]
}

fn repeat(trial: &Trial) -> Result {
    let (queue, adapter) = (trial.new_queue(0)?, trial.fixtures.root.adapter);
    let every_type = DEVICE_INIT_FLAG_GPU
        | DEVICE_INIT_FLAG_CPU
        | DEVICE_INIT_FLAG_FPGA
        | DEVICE_INIT_FLAG_MCA
        | DEVICE_INIT_FLAG_VPU;
    for flags in [0, every_type, 0] {
        // SAFETY: UR lets it be called any number of times.
        unsafe { trial.call(call!(urLoaderInit { device_flags: flags })) }?;
        let listed = trial.session.list_again(adapter);
        // SAFETY: it undoes this start alone.
        unsafe { trial.call(call!(urLoaderTearDown {})) }?;
        let held = trial.fixtures.roots.iter().filter(|root| root.adapter == adapter);
        if !listed?.iter().eq(held.map(|root| &root.listed)) {
            unreproducible("it compares handles");
            return Stop::mismatch(
                "urDeviceGet",
                "the devices of the first start",
                Got::OTHER_DEVICES,
            )
            .citing(
                "UR, Platforms and Devices: each call lists the same platform and device handles",
            );
        }
        trial.finished_event(queue)?;
    }
    Ok(())
}
