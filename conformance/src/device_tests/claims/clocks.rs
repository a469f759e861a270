//! Claims about a device's times, which are held against the host's clock across a pause.

use crate::device_tests::toolkit::*;
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_millis(25);
/// A device's counter may wrap round, or its machine be suspended, but not this often in a row.
const ATTEMPTS: usize = 3;
/// How far a time may be off, besides a quarter of it.
const SLACK: Duration = Duration::from_millis(2);
const TIMES: [QueryName; 4] = [
    PROFILING_INFO_COMMAND_START,
    PROFILING_INFO_COMMAND_END,
    PROFILING_INFO_COMMAND_QUEUED,
    PROFILING_INFO_COMMAND_SUBMIT,
];
const RESOLUTION: QueryName = PROFILING_TIMER_RESOLUTION;

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "profiling_keeps_time",
            "the profiling times of commands are nanoseconds: they advance as the host's clock \
             does",
        )
        .requires_flag(QUEUE_PROPERTIES, QUEUE_FLAG_PROFILING_ENABLE)
        .reads(&[RESOLUTION])
        .uses(&["buffer", "event"])
        .depends_on(KERNELS_RUN)
        .depends_on("commands_are_profiled")
        .run(|trial| {
            let (queue, buffer) =
                (trial.new_queue(QUEUE_FLAG_PROFILING_ENABLE)?, trial.new_buffer(256)?);
            events_keep_time(trial, || Ok(trial.write(queue, buffer, &Data::filled(0x5a, 256))?))
        }),
        test(
            "timestamps_keep_time",
            "on a device with TIMESTAMP_RECORDING_SUPPORT_EXP, recorded times advance as the \
             host's clock does",
        )
        .requires(TIMESTAMP_RECORDING_SUPPORT_EXP)
        .reads(&[RESOLUTION])
        .uses(&["command_queue"])
        .depends_on(KERNELS_RUN)
        .depends_on("timestamps_are_recorded")
        .run(|trial| events_keep_time(trial, super::queues::timestamps(trial)?)),
        test(
            "global_timestamps_keep_time",
            "both times of urDeviceGetGlobalTimestamps are nanoseconds: they advance as the \
             host's clock does",
        )
        .reads(&[RESOLUTION])
        .without_context()
        .depends_on(KERNELS_RUN)
        .run(global_timestamps),
    ]
}

/// Some clocks, each unless it is unsupported, as they were read between two moments of the host's.
struct Reading {
    before: Instant,
    times: Vec<Option<u64>>,
    after: Instant,
}

/// What a clock did, that it should not have.
struct Drift {
    got: Got,
    detail: String,
}

/// Holds the nanoseconds from `start` to `end` to a time between `least` and `most`.
fn drift([start, end]: [u64; 2], [least, most]: [Duration; 2], slack: Duration) -> Option<Drift> {
    let got = match end.checked_sub(start).map(Duration::from_nanos) {
        None => Got::BACKWARDS,
        Some(time) if time + slack < least * 3 / 4 && time.is_zero() => Got::STOPPED,
        Some(time) if time + slack < least * 3 / 4 => Got::TOO_SLOW,
        Some(time) if time > most * 5 / 4 + slack => Got::TOO_FAST,
        Some(_) => return None,
    };
    Some(Drift { got, detail: format!("it went from {start} to {end} in {least:?} to {most:?}") })
}

/// For each of the `N` things that `compare` looks at in two readings, its drift if no attempt
/// was free of one.
fn lasting_drifts<const N: usize>(
    trial: &Trial,
    read: impl Fn() -> Result<Vec<Option<u64>>>,
    compare: impl Fn(&Reading, &Reading, Duration) -> [Option<Drift>; N],
) -> Result<[Option<Drift>; N]> {
    let resolution = Duration::from_nanos(trial.says(RESOLUTION)?.unwrap_or(0));
    if resolution > PAUSE / 8 {
        return untried(format!("{RESOLUTION} is too coarse for a pause of {PAUSE:?}"));
    }
    // The first command of a queue is slow, which would leave a fast clock room to hide in.
    if read()?.iter().all(Option::is_none) {
        return unsupported("the driver gives none of the times");
    }
    unreproducible("it holds the device's times against the host's clock");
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

/// The first of `drifts` that there is, each of which comes with the name of its clock.
fn first_of<'a>(
    function: &str,
    drifts: impl IntoIterator<Item = (&'a str, Option<Drift>)>,
) -> Result {
    let found = drifts.into_iter().find_map(|(what, drift)| Some((what, drift?)));
    let Some((what, Drift { got, detail })) = found else { return Ok(()) };
    Stop::mismatch(function, "the pace of the host's clock", got)
        .trying(format!("{what}: {detail}"))
}

fn events_keep_time(trial: &Trial, command: impl Fn() -> Result<Handle>) -> Result {
    let read = || {
        let event = command()?;
        TIMES.iter().map(|time| Ok(trial.session.number(event, *time)?)).collect()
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
    let function = "urEventGetProfilingInfo";
    first_of(function, [(&*TIMES[0], start), (&*TIMES[1], end), ("one command's time", length)])?;
    // An adapter need not know when its driver took a command in.
    first_of(function, [(&*TIMES[2], queued), (&*TIMES[3], submitted)]).doubtful()
}

fn global_timestamps(trial: &Trial) -> Result {
    let get = |wanted: Struct| {
        let get = call!(urDeviceGetGlobalTimestamps { hDevice: trial.device() }).with(wanted);
        // SAFETY: the device is live, and either time may be left out.
        trial.optional(unsafe { trial.call(get) })
    };
    let read = || {
        let both = get(fields!(pDeviceTimestamp = OUT, pHostTimestamp = OUT))?;
        let (device, host) =
            (get(fields!(pDeviceTimestamp = OUT))?, get(fields!(pHostTimestamp = OUT))?);
        Ok([both.number(0), both.number(1), device.number(0), host.number(0)].map(Some).into())
    };
    let compare = |first: &Reading, second: &Reading, slack| {
        [0, 1, 2, 3].map(|index| across(first, second, index, slack))
    };
    let [device, host, device_alone, host_alone] = lasting_drifts(trial, read, compare)?;
    first_of(
        "urDeviceGetGlobalTimestamps",
        [
            ("the device's time", device),
            ("the host's time", host),
            ("the device's time, asked alone", device_alone),
            ("the host's time, asked alone", host_alone),
        ],
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::exact(25_000_000, None)]
    #[case::a_fifth_slow(20_000_000, None)]
    #[case::a_fifth_fast(36_000_000, None)]
    #[case::microseconds(25_000, Some(Got::TOO_SLOW))]
    #[case::half(12_500_000, Some(Got::TOO_SLOW))]
    #[case::double(50_000_000, Some(Got::TOO_FAST))]
    #[case::stopped(0, Some(Got::STOPPED))]
    #[case::backwards(-1, Some(Got::BACKWARDS))]
    fn a_clock_has_room_and_no_more(#[case] nanoseconds: i64, #[case] expected: Option<Got>) {
        let times = [1000, 1000_u64.wrapping_add_signed(nanoseconds)];
        let found = drift(times, [25, 30].map(Duration::from_millis), SLACK);
        assert_eq!(found.map(|drift| drift.got), expected);
    }
}
