//! The functions by which a harness in the same process steers the driver. `Control` calls them.

use super::serve::{LISTENER, Listener, lock};
use super::{c_char, string};
use crate::Schedule;

#[unsafe(no_mangle)]
extern "C" fn virtualGpuListen(listener: Listener) {
    LISTENER.get_or_init(|| listener);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn virtualGpuRestart(name: *const c_char, seed: u32) {
    // SAFETY: the name is a C string.
    let schedule =
        unsafe { string(name) }.ok().and_then(|name| Schedule::named(name.to_str().ok()?));
    if let (Some(mut shared), Some(schedule)) = (lock(), schedule) {
        shared.gpu.timeline.restart(schedule, seed);
        shared.flush();
    }
}

#[unsafe(no_mangle)]
extern "C" fn virtualGpuSubmitted() -> u64 {
    lock().map_or(0, |shared| shared.gpu.timeline.submitted())
}

#[unsafe(no_mangle)]
extern "C" fn virtualGpuStartCensus() {
    lock().into_iter().for_each(|mut shared| shared.gpu.start_census());
}

#[unsafe(no_mangle)]
extern "C" fn virtualGpuEndRound() -> bool {
    let Some(mut shared) = lock() else { return false };
    let wants_another = shared.gpu.end_round();
    shared.flush();
    wants_another
}
