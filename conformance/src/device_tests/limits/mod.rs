//! The `limits` family: each limit that a device advertises, used to the full and one past it.

mod alignment;
mod allocations;
mod arguments;
mod geometry;
mod images;
mod local_memory;

pub(super) use allocations::budget;

use super::toolkit::*;
use ur_conform_adapters::ur::kernels;
use ur_conform_expectations::family;

/// The largest allocation without `--exclusive`. With the small ones, it stays under 256 MiB.
const POLITE: u64 = 248 << 20;

/// The control of the tests of every family that compare data.
pub(super) fn kernels_run() -> DeviceTest {
    let test = test(
        KERNELS_RUN,
        "a kernel that is launched runs, and what it writes to a buffer can be read back",
    );
    let test =
        test.uses_kernels().on_sub_devices().run(|trial| trial.expect_counting(Range::items(16)));
    in_family(family::LIMITS, [vec![test]]).remove(0)
}

pub(super) fn tests() -> Vec<DeviceTest> {
    let files = [
        geometry::tests(),
        local_memory::tests(),
        arguments::tests(),
        images::tests(),
        alignment::tests(),
        allocations::tests(),
    ];
    in_family(family::LIMITS, files)
}

/// Begins a test that runs kernels, and whose calls are worth checking where no result comes back.
fn limit(name: &str, statement: &str) -> Definition {
    test(name, statement).uses_kernels().checks_data()
}

/// The numbers of the kernels `STEM_NUMBER` that there is code for, in rising order.
fn variants(trial: &Trial, stem: &str) -> Result<Vec<u64>> {
    // Where there is no kernel at all, that is the reason to give.
    trial.fixtures.code("empty")?;
    let mut numbers = kernels::variants(stem);
    numbers.retain(|number| trial.fixtures.code(&format!("{stem}_{number}")).is_ok());
    Ok(numbers)
}

/// The kernel `STEM_NUMBER` whose number is the largest up to `most`, and that number.
fn largest_variant(trial: &Trial, stem: &str, most: u64) -> Result<(Handle, usize)> {
    let Some(number) = variants(trial, stem)?.into_iter().rfind(|number| *number <= most) else {
        return untried(format!("the suite has no kernel {stem} for up to {most}"));
    };
    let name = format!("{stem}_{number}");
    Ok((trial.kernel_named(&name).trying(name)?, number as usize))
}

/// Tries `attempt` with `most` of `unit`. Where a call fails, it steps down to find how much
/// works. A shortfall of up to `tolerated` is doubtful, and a greater one is not.
fn reach(
    trial: &Trial,
    most: u64,
    unit: &str,
    tolerated: u64,
    attempt: impl Fn(&Trial, usize) -> Result,
) -> Result {
    if most == 0 {
        return untried(format!("there is room for no {unit}"));
    }
    let just_below = [0, 64, 256, 1024].into_iter().filter(|less| *less <= most / 32);
    let parts = [31, 30, 28, 24, 20, 16, 12, 8, 4, 2, 1].map(|part| most / 32 * part);
    let mut first_refusal = Ok(());
    for size in just_below.map(|less| most - less).chain(parts).filter(|size| *size > 0) {
        match trial
            .scoped(|trial| trial.use_own_queue().and_then(|_| attempt(trial, size as usize)))
        {
            Err(stop) if stop.refusal().is_some() => first_refusal = first_refusal.and(Err(stop)),
            result => {
                trial.go_on(result.trying(format!("with {size} {unit}")))?;
                let short =
                    first_refusal.trying(format!("{most} {unit} failed, and {size} were reached"));
                return if most - size <= tolerated { short.doubtful() } else { short };
            }
        }
    }
    first_refusal.trying(format!("{most} {unit} failed, as did far fewer"))
}

/// Launches `kernel` as [`Trial::expect_kernel`] does, but lets the driver refuse. If it accepts,
/// the result must be right. Where `past` tells how the launch is past a limit, it is doubtful to
/// accept it at all: UR requires no such refusal.
///
/// # Safety
///
/// As for that method, whether or not the driver gives the kernel all that is asked for.
unsafe fn refused_or_right(
    trial: &Trial,
    past: Option<String>,
    (kernel, range): (Handle, Range),
    args: &[Arg],
    expected: &Data,
) -> Result {
    let (out, queue) = (trial.new_output(expected.size())?, trial.new_queue(0)?);
    let launch = trial.launch_call(kernel, range, &writing_to(out, args));
    // SAFETY: the caller's promise.
    let launched =
        launch.and_then(|launch| unsafe { trial.call(launch.with(fields!(hQueue = queue))) });
    let accepted = trial.expect_refusal(launched.clone(), &[], past.as_deref().unwrap_or_default());
    // A driver that submits late also refuses late.
    match launched.and_then(|_| trial.finish(queue)) {
        Err(failure) if failure.is_refusal() => return Ok(()),
        ran => ran?,
    }
    trial.go_on(trial.expect_kernel_output(out, expected).trying("the launch was accepted"))?;
    trial.go_on(past.map_or(Ok(()), |_| accepted)).map(drop)
}
