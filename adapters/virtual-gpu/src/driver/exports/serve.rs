//! The one [`Gpu`] of the process, and what happens around each call of it.

use super::{Code, Gpu, Handle, Result};
use crate::driver::Refusal;
use crate::{Finding, Settings, variable};
use std::collections::BTreeSet;
use std::ffi::{CString, c_char};
use std::io::Write;
use std::sync::{LazyLock, Mutex, MutexGuard, Once, OnceLock};
use std::time::{Duration, Instant};

/// Submitted work ends even if the host never waits: it runs once no call has come for so many
/// naps. Counting naps, and not the time, keeps a busy machine from passing for an idle host.
const IDLE_NAPS: u32 = 20;
const NAP: Duration = Duration::from_millis(25);
/// How often a wait looks whether another thread has ended it.
const RECHECK: Duration = Duration::from_micros(200);
/// A wait that lasts so long is probably a deadlock, and says what it is stuck on.
const PATIENCE: Duration = Duration::from_secs(3);

pub type Listener = unsafe extern "C" fn(*const c_char, *const c_char, *const c_char);
pub static LISTENER: OnceLock<Listener> = OnceLock::new();

pub struct Shared {
    pub gpu: Gpu,
    naps: u32,
    /// The rules and the calls that stderr has heard of. It hears of each pair once.
    printed: BTreeSet<(&'static str, String)>,
}

// SAFETY: every `Rc` that the `Gpu` makes stays within it, or within a call that holds the lock.
unsafe impl Send for Shared {}

/// The `Gpu`, unless the settings are wrong.
pub fn lock() -> Option<MutexGuard<'static, Shared>> {
    static SHARED: LazyLock<Option<Mutex<Shared>>> = LazyLock::new(|| {
        let settings =
            Settings::of_process().inspect_err(|error| eprintln!("virtual GPU: {error}"));
        let mut gpu = Gpu::new(settings.ok()?);
        gpu.timeline.trace = is_traced().then(Vec::new);
        Some(Mutex::new(Shared { gpu, naps: 0, printed: BTreeSet::new() }))
    });
    SHARED.as_ref()?.lock().ok()
}

pub fn is_traced() -> bool {
    static IS_TRACED: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os(variable::TRACE).is_some());
    *IS_TRACED
}

impl Shared {
    /// Hands on what has been found and traced.
    pub fn flush(&mut self) {
        let timeline = &mut self.gpu.timeline;
        for origin in timeline.trace.iter_mut().flat_map(std::mem::take) {
            eprintln!("virtual GPU:   ran {origin}");
        }
        for finding in self.gpu.findings.drain(..).chain(timeline.hazards.drain(..)) {
            let Finding { rule, call, detail } = &finding;
            if let Some(listener) = LISTENER.get() {
                let texts =
                    [rule.token, call, detail].map(|it| CString::new(it).unwrap_or_default());
                // SAFETY: the listener takes three C strings.
                unsafe { listener(texts[0].as_ptr(), texts[1].as_ptr(), texts[2].as_ptr()) };
            }
            if is_traced()
                || LISTENER.get().is_none() && self.printed.insert((rule.token, call.clone()))
            {
                print(&finding);
            }
        }
    }
}

fn print(finding: &Finding) {
    eprintln!("virtual GPU: {finding}");
    if let Some(path) = std::env::var_os(variable::ERRORS).filter(|_| finding.rule.is_error) {
        let file = std::fs::File::options().append(true).create(true).open(path);
        if let Err(error) = file.and_then(|mut file| writeln!(file, "{finding}")) {
            eprintln!("virtual GPU: {} cannot be written: {error}", variable::ERRORS);
        }
    }
}

fn run_when_idle() {
    loop {
        std::thread::sleep(NAP);
        let Some(mut shared) = lock() else { return };
        shared.naps = shared.naps.saturating_add(1);
        if shared.naps == IDLE_NAPS {
            shared.gpu.timeline.drain();
            shared.flush();
        }
    }
}

/// Serves one call. `traced` holds its arguments, if a trace is wanted.
pub fn serve(
    name: &'static str,
    traced: Option<String>,
    body: impl FnOnce(&mut Gpu) -> Result,
) -> Code {
    let Some(mut shared) = lock() else { return Code::ERROR_UNINITIALIZED };
    shared.gpu.call = name;
    traced.inspect(|arguments| eprintln!("virtual GPU: {name}({arguments})"));
    let result = body(&mut shared.gpu);
    let code = conclude(shared, result);
    if is_traced() && code != Code::SUCCESS {
        eprintln!("virtual GPU:   gave {code}");
    }
    code
}

/// Does the waiting that the call has asked for. Other threads may call meanwhile, since only
/// they can end a wait that the submitted commands do not.
fn conclude(mut shared: MutexGuard<'static, Shared>, result: Result) -> Code {
    static IDLE_THREAD: Once = Once::new();
    if shared.gpu.timeline.has_pending() {
        // Without the thread, work still ends at the next wait.
        IDLE_THREAD.call_once(|| drop(std::thread::Builder::new().spawn(run_when_idle)));
    }
    let mut code = match result {
        Ok(()) => Code::SUCCESS,
        Err(Refusal::Code(code)) => code,
        Err(Refusal::Broke(rule, detail)) => {
            shared.gpu.report(rule, detail);
            Code::ERROR_INVALID_ARGUMENT
        }
    };
    if let Some((goal, timeout)) = shared.gpu.wait.take() {
        let (name, start, mut has_complained) = (shared.gpu.call, Instant::now(), false);
        while !shared.gpu.timeline.wait(&goal) {
            if start.elapsed() >= timeout {
                code = Code::NOT_READY;
                break;
            }
            if start.elapsed() > PATIENCE && !std::mem::replace(&mut has_complained, true) {
                let stuck = shared.gpu.timeline.stuck().map_or(name.into(), |it| it.to_string());
                eprintln!("virtual GPU: {stuck} waits for a signal that no command will give");
            }
            shared.flush();
            drop(shared);
            std::thread::sleep(timeout.saturating_sub(start.elapsed()).min(RECHECK));
            shared = lock().expect("a panic aborts, and so poisons nothing");
        }
    }
    shared.naps = 0;
    shared.flush();
    code
}

/// An argument, as a trace shows it.
pub trait Shown {
    fn show(&self) -> String {
        "_".into()
    }
}

impl<T> Shown for Option<T> {}
impl<T> Shown for *const T {}
impl<T> Shown for *mut T {}

impl Shown for Handle {
    fn show(&self) -> String {
        self.non_null().map_or("null".into(), |handle| handle.to_string())
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Shown for $type {
            fn show(&self) -> String {
                if *self < 1 << 30 { self.to_string() } else { format!("{self:#x}") }
            }
        }
    )*};
}
numbers!(u32, u64, usize);
