//! The library beneath the faults, and the calls that the faults themselves make to it.

use crate::call::{Reply, Words};
use crate::host::Host;
use crate::info::fetch;
use crate::real::Real;
use std::sync::Arc;
use ur_conform_expectations::{Query, ResultCode, Table};

pub struct Beneath {
    pub table: Arc<Table>,
    pub library: Library,
}

pub enum Library {
    Host(Host),
    Real(Real),
}

impl Beneath {
    /// Calls `function` with `arguments`, and zeros after them.
    pub fn call(&self, function: &str, arguments: &[usize]) -> ResultCode {
        let mut words = Words::default();
        words[..arguments.len()].copy_from_slice(arguments);
        match &self.library {
            Library::Host(host) => host.call(function, &words),
            Library::Real(real) => real.call(function, &words),
        }
    }

    /// The handle that `function` gives through the parameter that follows `arguments`.
    pub fn make(&self, function: &str, arguments: &[usize]) -> usize {
        let mut handle = 0_usize;
        let code = self.call(function, &[arguments, &[&raw mut handle as usize]].concat());
        assert!(code == ResultCode::SUCCESS, "FAULTY_UR: its own {function} returned {code}");
        handle
    }

    pub fn query(&self, name: &str) -> &Query {
        self.table.find(name).unwrap_or_else(|| panic!("FAULTY_UR: there is no query {name}"))
    }

    /// The true answer to the query `name`, whose getter takes `handles` first.
    pub fn ask(&self, handles: &[usize], name: &str) -> Reply {
        let query = self.query(name);
        fetch(|size, value, size_ret| {
            let rest = [query.number as usize, size, value as usize, size_ret as usize];
            self.call(query.getter.function(), &[handles, &rest].concat())
        })
    }

    /// The first number of that answer, or 0 if there is none.
    pub fn number(&self, handles: &[usize], name: &str) -> usize {
        let bytes = self.ask(handles, name).unwrap_or_default();
        let first = bytes.iter().take(self.query(name).ty.stride().min(size_of::<usize>()));
        first.rfold(0, |number, byte| number << 8 | usize::from(*byte))
    }
}
