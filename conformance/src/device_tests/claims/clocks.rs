//! Claims about a device's times, which are held against the host's clock across a pause.

use super::{DeviceTest, Stop, Trial, claim};
use crate::device_tests::{kernels::KERNELS_RUN, trial::pause};
use std::time::{Duration, Instant};
use ur_conform_adapters::log::{self, Data, OUT, Step};
use ur_conform_adapters::ur::UrError;
use ur_conform_adapters::ur::objects::BUFFER;
use ur_conform_adapters::{Handle, call};
use ur_conform_expectations::ResultCode;
use ur_conform_expectations::constants::QUEUE_FLAG_PROFILING_ENABLE;

const PAUSE: Duration = Duration::from_millis(25);
/// A device's counter may wrap round, or its machine be suspended, but not this often in a row.
const ATTEMPTS: usize = 3;
/// How far a time may be off, besides a quarter of it.
const SLACK: Duration = Duration::from_millis(2);
const TIMES: [&str; 4] = [
    "PROFILING_INFO_COMMAND_START",
    "PROFILING_INFO_COMMAND_END",
    "PROFILING_INFO_COMMAND_QUEUED",
    "PROFILING_INFO_COMMAND_SUBMIT",
];
const RESOLUTION: &str = "PROFILING_TIMER_RESOLUTION";

const fn timed(test: DeviceTest, controls: &'static [&'static str]) -> DeviceTest {
    DeviceTest { controls, on_sub_devices: false, ..test }
}

pub(super) const TESTS: &[DeviceTest] = &[
    timed(
        claim(
            "profiling_keeps_time",
            "the profiling times of commands are nanoseconds: they advance as the host's clock does",
            &["QUEUE_PROPERTIES", RESOLUTION],
            &["context", "buffer", "event"],
            |trial| {
                if trial.flags(trial.inputs[0])? & QUEUE_FLAG_PROFILING_ENABLE == 0 {
                    return Err(Stop::unsupported("QUEUE_PROPERTIES lack PROFILING_ENABLE"));
                }
                let queue = trial.queue(trial.shared_context()?, QUEUE_FLAG_PROFILING_ENABLE)?;
                let (buffer, data) = (trial.fixtures.get(&BUFFER)?, Data::filled(0x5a, 256));
                events_keep_time(trial, || trial.write(queue, buffer, &data))
            },
        ),
        &[KERNELS_RUN, "commands_are_profiled"],
    ),
    timed(
        claim(
            "timestamps_keep_time",
            "on a device with TIMESTAMP_RECORDING_SUPPORT_EXP, recorded times advance as the host's clock does",
            &["TIMESTAMP_RECORDING_SUPPORT_EXP", RESOLUTION],
            &["context", "command_queue"],
            |trial| {
                let queue = super::queues::recording_queue(trial)?;
                // SAFETY: the queue is live.
                events_keep_time(trial, || unsafe {
                    trial.complete(queue, call!(urEnqueueTimestampRecordingExp {}))
                })
            },
        ),
        &[KERNELS_RUN, "timestamps_are_recorded"],
    ),
    timed(
        claim(
            "global_timestamps_keep_time",
            "both times of urDeviceGetGlobalTimestamps are nanoseconds: they advance as the host's clock does",
            &[RESOLUTION],
            &[],
            global_timestamps,
        ),
        &[KERNELS_RUN],
    ),
];

/// Some clocks, each unless it is unsupported, as they were read between two moments of the host's.
struct Reading {
    before: Instant,
    times: Vec<Option<u64>>,
    after: Instant,
}

/// What a clock did, that it should not have.
struct Drift {
    got: &'static str,
    detail: String,
}

/// Holds the nanoseconds from `start` to `end` to a time between `least` and `most`.
fn drift([start, end]: [u64; 2], [least, most]: [Duration; 2], slack: Duration) -> Option<Drift> {
    let got = match end.checked_sub(start).map(Duration::from_nanos) {
        None => "BACKWARDS",
        Some(time) if time + slack < least * 3 / 4 && time.is_zero() => "STOPPED",
        Some(time) if time + slack < least * 3 / 4 => "TOO_SLOW",
        Some(time) if time > most * 5 / 4 + slack => "TOO_FAST",
        Some(_) => return None,
    };
    Some(Drift { got, detail: format!("it went from {start} to {end} in {least:?} to {most:?}") })
}

/// For each of the `N` things that `compare` looks at in two readings, its drift if no attempt
/// was free of one.
fn lasting_drifts<const N: usize>(
    trial: &Trial<'_>,
    read: impl Fn() -> Result<Vec<Option<u64>>, Stop>,
    compare: impl Fn(&Reading, &Reading, Duration) -> [Option<Drift>; N],
) -> Result<[Option<Drift>; N], Stop> {
    let resolution = Duration::from_nanos(trial.says(RESOLUTION)?.unwrap_or(0));
    if resolution > PAUSE / 8 {
        return Err(Stop::unsupported(format!(
            "{RESOLUTION} is too coarse for a pause of {PAUSE:?}"
        )));
    }
    // The first command of a queue is slow, which would leave a fast clock room to hide in.
    if read()?.iter().all(Option::is_none) {
        return Err(Stop::unsupported("the driver gives none of the times"));
    }
    log::record(|| {
        Step::Unreproducible("it holds the device's times against the host's clock".into())
    });
    let timed =
        || Ok::<_, Stop>(Reading { before: Instant::now(), times: read()?, after: Instant::now() });
    let attempt = || {
        let first = timed()?;
        pause(PAUSE);
        Ok::<_, Stop>(compare(&first, &timed()?, SLACK + 2 * resolution))
    };
    let mut drifts = attempt()?;
    for _ in 1..ATTEMPTS {
        if drifts.iter().any(Option::is_some) {
            for (drift, again) in drifts.iter_mut().zip(attempt()?) {
                *drift = drift.take().and(again);
            }
        }
    }
    Ok(drifts)
}

/// The drift of the clock at `index`, from one reading to the next.
fn across(first: &Reading, second: &Reading, index: usize, slack: Duration) -> Option<Drift> {
    let host = [second.before - first.after, second.after - first.before];
    drift([(*first.times.get(index)?)?, (*second.times.get(index)?)?], host, slack)
}

fn mismatch(function: &str, what: &str, Drift { got, detail }: Drift) -> Stop {
    Stop::mismatch(function, "the pace of the host's clock", got)
        .trying(format!("{what}: {detail}"))
}

fn events_keep_time(
    trial: &Trial<'_>,
    command: impl Fn() -> Result<Handle, UrError>,
) -> Result<(), Stop> {
    let read = || {
        let event = command()?;
        TIMES.iter().map(|time| Ok(trial.session.number(event, time)?)).collect()
    };
    let [start, end, length, queued, submitted] =
        lasting_drifts(trial, read, |first, second, slack| {
            let [start, end, queued, submitted] =
                [0, 1, 2, 3].map(|index| across(first, second, index, slack));
            // An end before the start is left to the rules.
            let length = second.times[0].zip(second.times[1]).and_then(|(start, end)| {
                drift(
                    [start, end.max(start)],
                    [Duration::ZERO, second.after - second.before],
                    slack,
                )
            });
            [start, end, length, queued, submitted]
        })?;
    let first = |drifts: Vec<(&str, Option<Drift>)>| {
        let found = drifts
            .into_iter()
            .find_map(|(what, drift)| Some(mismatch("urEventGetProfilingInfo", what, drift?)));
        found.map_or(Ok(()), Err)
    };
    first(vec![(TIMES[0], start), (TIMES[1], end), ("one command's time", length)])?;
    // An adapter need not know when its driver took a command in.
    first(vec![(TIMES[2], queued), (TIMES[3], submitted)]).map_err(Stop::doubtful)
}

fn global_timestamps(trial: &Trial<'_>) -> Result<(), Stop> {
    let read = || {
        let get = call!(urDeviceGetGlobalTimestamps {
            hDevice: trial.device(),
            pDeviceTimestamp: OUT,
            pHostTimestamp: OUT
        });
        // SAFETY: the device is live.
        match unsafe { trial.call(get) } {
            Err(UrError::Returned(_, ResultCode::UNSUPPORTED_FEATURE)) => Ok(Vec::new()),
            outputs => {
                Ok(outputs.map(|outputs| vec![Some(outputs.number(0)), Some(outputs.number(1))])?)
            }
        }
    };
    let compare = |first: &Reading, second: &Reading, slack| {
        [0, 1].map(|index| across(first, second, index, slack))
    };
    let drifts = ["the device's time", "the host's time"]
        .into_iter()
        .zip(lasting_drifts(trial, read, compare)?);
    let mut found = drifts
        .filter_map(|(what, drift)| Some(mismatch("urDeviceGetGlobalTimestamps", what, drift?)));
    found.next().map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::exact(25_000_000, None)]
    #[case::a_fifth_slow(20_000_000, None)]
    #[case::a_fifth_fast(36_000_000, None)]
    #[case::microseconds(25_000, Some("TOO_SLOW"))]
    #[case::half(12_500_000, Some("TOO_SLOW"))]
    #[case::double(50_000_000, Some("TOO_FAST"))]
    #[case::stopped(0, Some("STOPPED"))]
    #[case::backwards(-1, Some("BACKWARDS"))]
    fn a_clock_has_room_and_no_more(#[case] nanoseconds: i64, #[case] expected: Option<&str>) {
        let times = [1000, 1000_u64.wrapping_add_signed(nanoseconds)];
        let found = drift(times, [25, 30].map(Duration::from_millis), SLACK);
        assert_eq!(found.map(|drift| drift.got), expected);
    }
}
