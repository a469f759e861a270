//! A second user of UR in the process starts it and shuts it down, and the first is not disturbed.
//!
//! The suite holds on to the loader and the adapters meanwhile. UR leaves undefined what
//! `urAdapterGet` does once an adapter's last reference has gone.

use super::steps::*;
use super::{DeviceTest, Stop, Trial, test};
use ur_conform_adapters::log::{self, Data, Step};
use ur_conform_adapters::{Missing, call};

pub(super) const TESTS: &[DeviceTest] = &[test(
    "startup_and_shutdown_repeat",
    "UR is started and shut down again while it is in use, and lists the same devices",
    WITH_BUFFER,
    repeat,
)];

fn repeat(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    let (queue, buffer) = (trial.queue(context, 0)?, trial.buffer(context, SIZE)?);
    for _ in 0..3 {
        // SAFETY: UR lets it be called any number of times.
        unsafe { trial.call(call!(urLoaderInit {})) }?;
        let listed = trial.session.list_again(trial.fixtures.root.adapter);
        // SAFETY: it undoes this start alone.
        unsafe { trial.call(call!(urLoaderTearDown {})) }?;
        let held =
            trial.fixtures.roots.iter().filter(|root| root.adapter == trial.fixtures.root.adapter);
        if !listed.map_err(Missing::from)?.iter().eq(held.map(|root| &root.listed)) {
            log::record(|| Step::Unreproducible("it compares handles".into()));
            let stop =
                Stop::mismatch("urDeviceGet", "the devices of the first start", "OTHER_DEVICES");
            return Err(by(
                "UR, Platforms and Devices: each call lists the same platform and device handles",
            )(stop));
        }
        trial.write(queue, buffer, &Data::noise(1, 64))?;
    }
    Ok(())
}
