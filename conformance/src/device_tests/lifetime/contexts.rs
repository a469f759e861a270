//! Contexts of several devices, and a context's end.

use super::steps::*;
use super::{DeviceTest, Stop, Trial, test};
use crate::device_tests::trial::pause;
use std::time::Duration;
use ur_conform_adapters::log::{self, Argument, Data, OUT, Step};
use ur_conform_adapters::ur::{ObjectScope, Usm, has_one_domain};
use ur_conform_adapters::{Handle, call};
use ur_conform_expectations::constants::*;

const SPLITTING: &[&str] =
    &["PARTITION_MAX_SUB_DEVICES", "PARTITION_AFFINITY_DOMAIN", "MAX_COMPUTE_UNITS"];

#[rustfmt::skip]
pub(super) const TESTS: &[DeviceTest] = &[
    test("context_holds_two_devices", "a context of two devices of a platform serves each", WITH_BUFFER, |trial| serves_each(trial, &with_peer(trial)?)),
    test("context_holds_sub_devices", "a context of sub-devices serves each", WITH_BUFFER, |trial| serves_each(trial, &parts(trial)?))
        .asking(SPLITTING),
    test("context_holds_a_parent_with_its_sub_devices", "a context of a device and its sub-devices serves each", WITH_BUFFER, |trial| serves_each(trial, &with_parts(trial)?))
        .asking(SPLITTING),
    test("two_devices_share_a_buffer", "each of a context's two devices sees what the other wrote to a buffer", WITH_BUFFER, |trial| shares(trial, &with_peer(trial)?))
        .checking_results(),
    test("sub_devices_share_a_buffer", "a device and its sub-devices see what each other wrote to a buffer", WITH_BUFFER, |trial| shares(trial, &with_parts(trial)?))
        .asking(SPLITTING).checking_results(),
    test("context_deleter_runs_once", "a context's deleter is called once, when the context ends", &["context"], deleter),
];

const SHARING: &str =
    "UR: urContextCreate takes devices of one platform, and they share the context's resources";

fn with_peer(trial: &Trial<'_>) -> Result<Vec<Handle>, Stop> {
    let own = &trial.fixtures.root.listed;
    let mut others = trial.fixtures.roots.iter().map(|root| &root.listed);
    match others.find(|other| other.platform == own.platform && other.device != own.device) {
        Some(peer) => Ok(vec![own.device, peer.device]),
        None => Err(Stop::unsupported("the platform has no second device")),
    }
}

/// Two sub-devices: tiles if the device has them, or else halves.
fn parts(trial: &Trial<'_>) -> Result<Vec<Handle>, Stop> {
    let none = || Stop::unsupported("the device has no sub-devices");
    if trial.says("PARTITION_MAX_SUB_DEVICES")? < Some(2) {
        return Err(none());
    }
    let listed = trial.session.numbers(trial.device(), "SUPPORTED_PARTITIONS")?;
    let ways = [
        (
            DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
            trial.flags("PARTITION_AFFINITY_DOMAIN")?
                & DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE,
        ),
        (DEVICE_PARTITION_EQUALLY, trial.says("MAX_COMPUTE_UNITS")?.unwrap_or(0) as u32 / 2),
    ];
    for (way, value) in
        ways.into_iter().filter(|(way, value)| listed.contains(&(*way).into()) && *value > 0)
    {
        match trial.split(way, value) {
            Err(fault) if has_one_domain(way, &fault) => {}
            Ok(parts) if parts.is_empty() => {}
            parts => return Ok(parts?.into_iter().take(2).collect()),
        }
    }
    Err(none())
}

fn with_parts(trial: &Trial<'_>) -> Result<Vec<Handle>, Stop> {
    Ok([vec![trial.device()], parts(trial)?].concat())
}

/// Has `expect` try a context of `devices`, with a scope on each.
fn in_context(
    trial: &Trial<'_>,
    devices: &[Handle],
    expect: impl FnOnce(Handle, &[ObjectScope<'_>]) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let create = call!(urContextCreate {
        DeviceCount: devices.len(),
        phDevices: devices.to_vec(),
        phContext: OUT
    });
    // SAFETY: the devices are held, and of one platform.
    let context = unsafe { trial.make(create, "urContextRelease") }
        .map_err(|fault| by(SHARING)(fault.into()))?;
    let scopes = Vec::from_iter(devices.iter().map(|device| trial.nested(*device)));
    let outcome = expect(context, &scopes).map_err(by(SHARING));
    if outcome.is_err() {
        scopes.iter().for_each(ObjectScope::keep_host_memory);
    }
    outcome.and(released(scopes.iter().flat_map(ObjectScope::release).collect()))
}

fn serves_each(trial: &Trial<'_>, devices: &[Handle]) -> Result<(), Stop> {
    in_context(trial, devices, |context, scopes| {
        expect_answer(
            trial,
            "urContextCreate",
            context,
            "CONTEXT_INFO_NUM_DEVICES",
            devices.len() as u32,
        )?;
        let listed = trial.session.handles(context, "CONTEXT_INFO_DEVICES")?;
        if !devices.iter().all(|device| listed.contains(device)) {
            log::record(|| Step::Unreproducible("it compares handles".into()));
            return Err(Stop::mismatch(
                "urContextCreate",
                "CONTEXT_INFO_DEVICES lists each device",
                "MISSING_DEVICE",
            ));
        }
        for scope in scopes {
            let (queue, source) =
                (scope.queue(context, 0)?, scope.host_with(&Data::noise(1, SIZE)));
            scope.write(queue, scope.buffer(context, SIZE)?, &Data::noise(1, 64))?;
            // Adapters keep a pool for each device of a context.
            for kind in [Usm::Device, Usm::Shared] {
                if scope.has_usm(kind)? {
                    let copy = call!(urEnqueueUSMMemcpy {
                        pDst: scope.usm(context, kind, SIZE)?,
                        pSrc: source,
                        size: SIZE
                    });
                    // SAFETY: both are of this size.
                    unsafe { scope.complete(queue, copy) }?;
                }
            }
        }
        Ok(())
    })
}

fn shares(trial: &Trial<'_>, devices: &[Handle]) -> Result<(), Stop> {
    in_context(trial, devices, |context, scopes| {
        let queues =
            scopes.iter().map(|scope| scope.queue(context, 0)).collect::<Result<Vec<_>, _>>()?;
        let buffer = trial.buffer(context, SIZE)?;
        // Twice round, so that each device comes to hold a copy that is out of date.
        let turns = queues.iter().cycle().zip(queues.iter().cycle().skip(1));
        (1..).zip(turns).take(2 * queues.len()).try_for_each(|(seed, (writer, reader))| {
            scoped(trial, |trial| {
                let data = Data::noise(seed, SIZE);
                trial.write(*writer, buffer, &data)?;
                expect_buffer(trial, "urEnqueueMemBufferRead", [*reader, buffer], &data)
            })
        })
    })
}

fn deleter(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, calls) = (trial.context()?, trial.host(4));
    trial.keep_host_memory();
    let set = call!(urContextSetExtendedDeleter {
        hContext: context,
        pfnDeleter: Argument::Counter(1),
        pUserData: calls
    });
    let function = set.function.clone();
    // SAFETY: the counter is kept until the driver has shut down.
    unsafe { trial.call(set) }.map_err(optional)?;
    trial.expect_number(&function, calls, 4, 0..=0)?;
    // SAFETY: nothing was made from it.
    unsafe { trial.release_early(context) }?;
    // A driver may call it from a thread of its own.
    for _ in (0..100).take_while(|_| trial.load(calls, 4) == [0; 4]) {
        pause(Duration::from_millis(10));
    }
    trial.expect_number(&function, calls, 4, 1..=1)
}
