//! When to give up on a driver that does nothing but hang and crash.

use crate::model::{Death, DeviceIndex, Ending, Record, Request};
use foldhash::HashMap;

/// A device is given up on after this many hangs, or this many deaths of any kind, in a row.
/// A library is after twice as many.
const HANGS: u32 = 5;
const DEATHS: u32 = 64;

/// The deaths of one library's workers, and of each of its devices.
#[derive(Clone, Default)]
pub(super) struct CrashBudget {
    library: Streak,
    devices: HashMap<DeviceIndex, Streak>,
}

/// Deaths since the last task that came to its end.
#[derive(Clone, Copy, Default)]
struct Streak {
    hangs: u32,
    deaths: u32,
}

impl CrashBudget {
    /// Notes how `request` ended.
    pub fn count(&mut self, request: &Request, record: &Record) {
        self.library.count(record);
        if let Request::Perform(device, _) = request {
            self.devices.entry(*device).or_default().count(record);
        }
    }

    /// Whether the library, or the device of `request`, has been given up on.
    pub fn is_spent(&self, request: &Request) -> bool {
        let spent = |device| self.devices.get(device).is_some_and(|streak| streak.exceeds(1));
        self.library.exceeds(2) || matches!(request, Request::Perform(device, _) if spent(device))
    }
}

impl Streak {
    fn count(&mut self, record: &Record) {
        match &record.ending {
            Ending::Died(death, _) => {
                self.deaths += 1;
                self.hangs += u32::from(matches!(death, Death::Timeout(_)));
            }
            Ending::Replied(_) if record.lost_device().is_some() => self.deaths += 1,
            Ending::Replied(_) => *self = Self::default(),
            Ending::NotRun(_) => {}
        }
    }

    fn exceeds(self, factor: u32) -> bool {
        self.hangs >= factor * HANGS || self.deaths >= factor * DEATHS
    }
}
