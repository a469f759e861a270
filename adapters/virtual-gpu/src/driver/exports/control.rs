//! The functions by which a harness in the same process steers the driver. `Control` calls them.

use super::serve::{LISTENER, Listener, lock};
use crate::Schedule;

#[unsafe(no_mangle)]
extern "C" fn virtualGpuListen(listener: Listener) {
    LISTENER.get_or_init(|| listener);
}

#[unsafe(no_mangle)]
extern "C" fn virtualGpuRestart(schedule: u32, seed: u32) {
    let schedule = Schedule::ALL.into_iter().find(|known| *known as u32 == schedule);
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
extern "C" fn virtualGpuObjects() -> u64 {
    lock().map_or(0, |shared| shared.gpu.objects.count() as u64)
}
