//! Contexts of several devices, and a context's end.

use super::SIZE;
use crate::device_tests::toolkit::*;

const SHARING: &str = "UR: urContextCreate takes devices of one platform, and they share the \
    context's resources";

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test("context_holds_two_devices", "a context of two devices of a platform serves each")
            .uses(WITH_BUFFER)
            .uses_peer()
            .run(|trial| serves_each(trial, &trial.with_peer()?)),
        test("context_holds_sub_devices", "a context of sub-devices serves each")
            .reads(SPLITTING)
            .uses(WITH_BUFFER)
            .run(|trial| serves_each(trial, &trial.fixtures.with_sub_devices()?[1..])),
        test(
            "context_holds_a_parent_with_its_sub_devices",
            "a context of a device and its sub-devices serves each",
        )
        .reads(SPLITTING)
        .uses(WITH_BUFFER)
        .run(|trial| serves_each(trial, &trial.fixtures.with_sub_devices()?)),
        test(
            "two_devices_share_a_buffer",
            "each of a context's two devices sees what the other wrote to a buffer",
        )
        .uses(WITH_BUFFER)
        .checks_data()
        .uses_peer()
        .run(|trial| shares(trial, &trial.with_peer()?).citing(SHARING)),
        test(
            "sub_devices_share_a_buffer",
            "a device and its sub-devices see what each other wrote to a buffer",
        )
        .reads(SPLITTING)
        .uses(WITH_BUFFER)
        .checks_data()
        .run(|trial| shares(trial, &trial.fixtures.with_sub_devices()?).citing(SHARING)),
        test(
            "context_deleter_runs_once",
            "a context's deleter is called once, when the context ends",
        )
        .run(deleter),
    ]
}

fn serves_each(trial: &Trial, devices: &[Handle]) -> Result {
    let context = trial.context(devices).citing(SHARING)?;
    trial
        .expect_answer("urContextCreate", context, CONTEXT_INFO_NUM_DEVICES, devices.len() as u32)
        .citing(SHARING)?;
    let listed = trial.session.handles(context, CONTEXT_INFO_DEVICES)?;
    if !devices.iter().all(|device| listed.contains(device)) {
        unreproducible("it compares handles");
        let required = "CONTEXT_INFO_DEVICES lists each device";
        return Stop::mismatch("urContextCreate", required, Got::MISSING_DEVICE).citing(SHARING);
    }
    let serves = |trial: &Trial| {
        let (queue, data) = (trial.queue(context, trial.device(), 0)?, Data::noise(1, SIZE));
        trial.write(queue, trial.buffer(context, SIZE)?, &data)?;
        // Adapters keep a pool for each device of a context.
        for kind in trial.usm_kinds()?.into_iter().filter(|kind| *kind != Usm::Host) {
            trial.write(queue, Location::Address(trial.usm(context, kind, SIZE)?), &data)?;
        }
        Ok(())
    };
    trial.each(devices, |device| trial.scoped_on(*device, serves).citing(SHARING))
}

/// The devices write in turn, and the next one reads. The first writes all of the buffer, and
/// each of the others a part, so the rest has to come from the device before it. UR's guide has
/// each command wait for the one on another device whose data it needs.
fn shares(trial: &Trial, devices: &[Handle]) -> Result {
    let context = trial.context(devices)?;
    let queues = devices.iter().map(|device| trial.queue(context, *device, 0));
    let queues = queues.collect::<Result<Vec<_>, _>>()?;
    let (buffer, mut bytes, mut latest) =
        (Location::from(trial.buffer(context, SIZE)?), Vec::new(), Vec::new());
    // Twice round, so that each device comes to hold a copy that is out of date.
    for turn in 0..=2 * queues.len() {
        let (offset, size) = if turn == 0 { (0, SIZE) } else { (turn * SIZE / 8, SIZE / 4) };
        let (data, copy) = (Data::noise(1 + turn as u32, size), trial.host(SIZE));
        bytes.splice(offset..(offset + size).min(bytes.len()), data.bytes());
        let write = buffer.plus(offset).write_call(trial.host_with(&data), size, false);
        // Every other turn, the writer is a device that has not seen the last write.
        let writer = turn / 2 * (queues.len() + 1) + turn % 2;
        for (device, command) in
            [(writer, write), (writer + 1, buffer.read_call(copy, SIZE, false))]
        {
            // SAFETY: both ranges lie within the buffer, and within the host's memory.
            latest = vec![unsafe {
                trial.complete(queues[device % queues.len()], command.after(&latest))
            }?];
        }
        trial.expect_memory(&buffer.reader(), copy, &Data::Bytes(bytes.clone()))?;
    }
    Ok(())
}

fn deleter(trial: &Trial) -> Result {
    let (context, calls) = (trial.context(&[trial.device()])?, trial.counter());
    let set = call!(urContextSetExtendedDeleter {
        hContext: context,
        pfnDeleter: Argument::Counter(1),
        pUserData: calls
    });
    // SAFETY: the counter is kept until the driver has shut down.
    let function = trial.optional(unsafe { trial.call(set) })?.function;
    trial.expect_number(&function, calls, 4, 0..=0)?;
    // SAFETY: nothing was made from it.
    unsafe { trial.release_early(context) }?;
    // A driver may call it from a thread of its own.
    eventually(|| Ok(trial.number_at(calls, 4) > 0))?;
    trial.expect_number(&function, calls, 4, 1..=1)
}
