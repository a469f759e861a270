//! One exported function, as one release or header declares it.

use crate::ResultCode;

/// The declaration of a `ur*` function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The names of its parameters.
    pub parameters: Vec<String>,
    /// Their types, for [`Table::ty`](crate::Table::ty): `size_t`, `ur_event_handle_t *`.
    pub types: Vec<String>,
    /// The results that its description lists, by rising number.
    pub results: Vec<ResultCode>,
}
