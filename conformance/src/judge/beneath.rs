//! What the virtual GPU found beneath a task.

use super::Judgement;
use crate::model::{Ending, Record, Reply};
use ur_conform_expectations::Check;

impl Judgement {
    pub(super) fn beneath(&mut self, record: &Record) {
        let Some(found) = &record.beneath else { return };
        for (violation, _) in found {
            let repeats = self.violations.iter().any(|old| {
                (old.check, &old.got, &old.call)
                    == (violation.check, &violation.got, &violation.call)
            });
            self.violations.extend((!repeats).then(|| violation.clone()));
        }
        // A query submits nothing, and a task that was cut short has not shown all that it would.
        if matches!(record.ending, Ending::Replied(Reply::Tested(_) | Reply::Released(_))) {
            self.checked.extend([Check::Hazard, Check::Usage]);
        }
    }
}
