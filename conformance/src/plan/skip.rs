//! Exemptions with `skip`, which forbid a call because it may take the machine down.

use super::Plan;
use crate::model::{Device, Record, Task};

impl Plan<'_> {
    /// As much of `task` as may run on `device`, or else the record that stands in for it.
    /// Every task passes through here on its way to a worker.
    pub fn permit(&self, device: &Device, task: &Task) -> Result<Task, Box<Record>> {
        if let Some(record) = self.skipped(device, &self.test_of(task).1) {
            return Err(record);
        }
        let mut task = task.clone();
        if let Task::QueryNative(queries) = &mut task {
            queries
                .retain(|query| self.skipped(device, &self.table.queries[*query].name).is_none());
        }
        Ok(task)
    }

    /// Whether an entry could forbid the query `name` on some device of `backend`. That is
    /// settled only once the device's other queries have told which device it is.
    pub fn may_skip(&self, backend: &str, name: &str) -> bool {
        self.known.may_skip(backend, name)
    }

    pub(super) fn skipped(&self, device: &Device, name: &str) -> Option<Box<Record>> {
        let entry = self.known.skip(device, name)?;
        let reason = format!("skipped by {}:{}: {}", entry.file, entry.line, entry.reason);
        Some(Record::not_run(reason).into())
    }
}
