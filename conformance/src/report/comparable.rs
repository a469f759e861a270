//! Which answers may be compared between two runs or two devices.

use crate::model::{Answer, Test};
use std::collections::HashSet;
use std::sync::LazyLock;
use ur_conform_expectations::{Release, Table};

/// The queries whose answers tell one device from another of its model.
const INDIVIDUAL: &[&str] = &[
    "UR_DEVICE_INFO_UUID",
    "UR_DEVICE_INFO_PCI_ADDRESS",
    "UR_DEVICE_INFO_LUID",
    "UR_DEVICE_INFO_NODE_MASK",
];

/// A report need not mark its live answers, so the table is asked as well.
static LIVE: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let table = Table::builtin(Release::LATEST);
    table.queries.iter().filter(|query| query.live).map(|query| query.symbol.clone()).collect()
});

impl Test {
    /// Whether its value may change from one call to the next.
    pub fn is_live(&self) -> bool {
        self.answer.as_ref().is_some_and(|answer| answer.live)
            || self.query.as_ref().is_some_and(|query| LIVE.contains(query))
    }

    /// Whether its value may be unlike in devices that are alike.
    pub fn varies(&self) -> bool {
        self.is_live() || self.query.as_deref().is_some_and(|query| INDIVIDUAL.contains(&query))
    }
}

impl Answer {
    /// Whether both hold one value, however each build put it into words.
    pub fn same_value(&self, other: &Self) -> bool {
        self.size == other.size
            && self.hex.eq_ignore_ascii_case(&other.hex)
            && self.handles == other.handles
    }
}
