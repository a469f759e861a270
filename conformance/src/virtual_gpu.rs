//! The virtual GPU, from the harness's side: how a process is put on it, and how a worker steers
//! and hears it.

use crate::model::{Listing, Outcome, Reply, VirtualGpu};
use std::ffi::OsString;
use std::iter::repeat;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use ur_conform_adapters::log::{self, Step};
use ur_conform_adapters::{LoadError, Missing};
use ur_conform_expectations::{Check, Severity, Violation};
use ur_conform_virtual_gpu::{self as driver, Control, Finding, PROFILES, Profile, Schedule};

const GET_UR: &str = "the virtual GPU needs Unified Runtime: give --ur-library a build \
    of it, or put the `lib` folder of `pip install intel-cmplr-lib-ur intel-cmplr-lib-rt` on \
    LD_LIBRARY_PATH; UR in turn needs the libze_loader.so.1 of `conda install -c conda-forge \
    level-zero`, or one as recent";
pub(crate) const GET_LOADER: &str = "the virtual GPU needs a recent libze_loader.so.1: put the \
    `lib` folder of `conda install -c conda-forge level-zero` on LD_LIBRARY_PATH";

const FIRST_ADAPTER: &str = "ur_level_zero";
const SECOND_ADAPTER: &str = "ur_level_zero_v2";
/// The IP version from which UR takes its second Level Zero adapter.
const SECOND_ADAPTER_FROM: u32 = 0x0500_4000;

/// The profile that the user typed.
pub(crate) fn profile(typed: &str) -> Result<&'static Profile, String> {
    let lines = PROFILES.iter().map(|it| format!("\n  {:6} {}", it.name, it.summary));
    Profile::named(typed).ok_or_else(|| format!("the profiles are:{}", String::from_iter(lines)))
}

/// The backend that is tested on `profile` unless the user names another.
pub(crate) fn backend(profile: &Profile) -> &'static str {
    if profile.ip_version >= SECOND_ADAPTER_FROM { SECOND_ADAPTER } else { FIRST_ADAPTER }
}

/// Writes the driver to the user's cache, unless it is there.
pub(crate) fn install(profile: &Profile, seed: u32) -> Result<VirtualGpu, String> {
    let folder = ur_conform_adapters::cache_folder()?.join("virtual-gpu");
    let library = driver::install(&folder)
        .map_err(|error| format!("{}: {error} (XDG_CACHE_HOME moves it)", folder.display()))?;
    if library.as_os_str().as_encoded_bytes().contains(&b',') {
        let why = "the Level Zero loader takes no path with a comma (XDG_CACHE_HOME moves it)";
        return Err(format!("{}: {why}", folder.display()));
    }
    Ok(VirtualGpu { library, profile: profile.name.into(), seed })
}

/// The variables that put a process on `gpu`.
pub(crate) fn environment(gpu: &VirtualGpu) -> [(&'static str, OsString); 3] {
    [
        (driver::variable::DRIVERS, gpu.library.clone().into()),
        (driver::variable::PROFILE, gpu.profile.clone().into()),
        (driver::variable::SEED, gpu.seed.to_string().into()),
    ]
}

/// What to do, if a Level Zero backend has no device on the virtual GPU after `library` has
/// `started` in this way.
pub(crate) fn advice(library: &str, started: Option<&Result<Listing, LoadError>>) -> &'static str {
    let has = |listing: &Listing, backend| listing.devices.iter().any(|own| own == backend);
    match started {
        Some(Err(LoadError::Absent(_))) if library == "ur" => GET_UR,
        Some(Ok(listing)) if has(listing, FIRST_ADAPTER) => {
            "to test that adapter on this profile, give --backend ur_level_zero"
        }
        Some(Ok(listing)) if has(listing, SECOND_ADAPTER) => {
            "to test that adapter on this profile, give --backend ur_level_zero_v2"
        }
        _ => GET_LOADER,
    }
}

/// The driver within this worker, and the run's seed.
static ATTACHED: OnceLock<(Control, u32)> = OnceLock::new();
/// Whether the driver has found an error since the present schedule started.
static HAS_ERROR: AtomicBool = AtomicBool::new(false);

/// Has `listener` hear what the driver in this worker finds.
pub(crate) fn attach(gpu: &VirtualGpu, listener: fn(Violation)) -> Result<(), LoadError> {
    static LISTENER: OnceLock<fn(Violation)> = OnceLock::new();
    LISTENER.get_or_init(|| listener);
    let hear = |finding: Finding| {
        HAS_ERROR.fetch_or(finding.rule.is_error, Relaxed);
        LISTENER.get().inspect(|listener| listener(violation(finding)));
    };
    // SAFETY: the path is one that `install` was given by the driver's crate.
    let control = unsafe { Control::open(&gpu.library, hear) };
    let control = control.map_err(|error| LoadError::Absent(error.to_string()))?;
    ATTACHED.get_or_init(|| (control, gpu.seed));
    ur_conform_adapters::ur::clear_stack_before_calls();
    Ok(())
}

/// Whether this worker is on the virtual GPU.
pub(crate) fn is_attached() -> bool {
    ATTACHED.get().is_some()
}

fn violation(Finding { rule, call, detail }: Finding) -> Violation {
    let check = if rule.check == driver::Check::Hazard { Check::Hazard } else { Check::Usage };
    Violation::error(check, call, rule.expected, rule.token)
        .at(if rule.is_error { Severity::Error } else { Severity::Warning })
        .because(detail)
        .citing(rule.clause)
}

/// Performs a test. On the virtual GPU it is performed under each schedule in turn, until one
/// finds an error. A test that submits no work has no use for a second schedule. While the test
/// leaves ever more objects behind, it is performed again, up to `most` times in all.
pub(crate) fn on_each_schedule(
    most: usize,
    mut test: impl FnMut() -> Result<Reply, Missing>,
) -> Result<Reply, Missing> {
    let Some((control, seed)) = ATTACHED.get() else { return test() };
    let mut kept: Option<Outcome> = None;
    HAS_ERROR.store(false, Relaxed);
    control.start_census();
    for (round, schedule) in (1..=most).zip(Schedule::ALL.into_iter().chain(repeat(Schedule::Late)))
    {
        control.restart(schedule, *seed);
        log::record(|| Step::Schedule(schedule.name().into(), *seed));
        let reply = test();
        let has_other_schedules = control.submitted() > 0 && round < Schedule::ALL.len();
        // What the test has left unfinished runs now, so that its hazards are this test's.
        control.restart(Schedule::Late, *seed);
        match reply? {
            Reply::Tested(outcome) if outcome.only_warns() && !HAS_ERROR.load(Relaxed) => {
                if kept.as_ref().is_none_or(|kept| outcome.finds_fault() && !kept.finds_fault()) {
                    kept = Some(outcome);
                }
            }
            last => return Ok(last),
        }
        if !control.end_round() && !has_other_schedules {
            break;
        }
    }
    Ok(Reply::Tested(kept.expect("there are schedules")))
}
