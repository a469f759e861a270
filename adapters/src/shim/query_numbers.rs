//! All that a shim learns of a table: which number means which query.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use ur_conform_expectations::{Getter, Release, Table};

/// A table with its types and sizes taken out, so that the size check of a shim can fail.
#[derive(Clone, Debug)]
pub struct QueryNumbers {
    /// The release whose conventions the shim follows, as an adapter built against it would.
    pub release: Release,
    names: Arc<HashMap<(Getter, u32), String>>,
    optional: Arc<HashSet<String>>,
}

impl QueryNumbers {
    /// The numbering of `table`.
    pub fn of(table: &Table) -> Self {
        let names =
            table.queries.iter().map(|query| ((query.getter, query.number), query.name.clone()));
        let optional = table.queries.iter().filter(|query| query.optional);
        Self {
            release: table.release,
            names: Arc::new(names.collect()),
            optional: Arc::new(optional.map(|query| query.name.clone()).collect()),
        }
    }

    /// Whether the query with this canonical name may be unsupported.
    pub fn is_optional(&self, name: &str) -> bool {
        self.optional.contains(name)
    }

    /// The canonical name of a query, if the table has that number.
    pub fn name(&self, getter: Getter, number: u32) -> Option<&str> {
        self.names.get(&(getter, number)).map(String::as_str)
    }
}
