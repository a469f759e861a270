//! One exported function, as one release or header declares it.

use crate::{Clause, Is, ResultCode, Term};

/// The declaration of a `ur*` function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The names of its parameters.
    pub parameters: Vec<String>,
    /// Their types, for [`Table::ty`](crate::Table::ty): `size_t`, `ur_event_handle_t *`.
    pub types: Vec<String>,
    /// The results that its description lists, by rising number.
    pub results: Vec<ResultCode>,
    /// The conditions that its description gives for them.
    pub clauses: Vec<Clause>,
}

impl Function {
    /// Whether a clause says that `parameter` may not be null.
    pub fn refuses_null(&self, parameter: &str) -> bool {
        let null = [Term { parameter: parameter.into(), part: None, is: Is::Zero }];
        self.clauses.iter().flat_map(|clause| &clause.cases).any(|case| *case == null)
    }

    /// Each form of each function of the built-in releases, by name: its name, its parameters as C
    /// has them, and whether it has a simple clause. This makes no table, and so costs little.
    pub fn forms() -> impl Iterator<Item = (&'static str, &'static str, bool)> {
        crate::builtin::forms()
    }
}
