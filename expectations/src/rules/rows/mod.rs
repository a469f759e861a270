//! The table of rules, a file for each group of families.
//!
//! A row reads: severity, name, query, constraint; when it applies; what it says; what it rests on.
//! An error cites a clause, or else is a contradiction: answers that cannot all be true of any
//! device. A loose upper limit is no contradiction, since it can still be true.

mod atomic;
mod bindless;
mod compute;
mod features;
mod identity;
mod image;
mod memory;
mod objects;
mod partition;
mod topology;
mod vector;

use super::constraint::Constraint::{self, *};
use super::format::Format;
use super::term::Term::{self, *};
use super::{Condition, Input::*, Rule, Scope};
use crate::Severity;

pub(super) static ALL: &[&[Rule]] = &[
    identity::ROWS,
    compute::ROWS,
    vector::ROWS,
    memory::ROWS,
    image::ROWS,
    atomic::ROWS,
    partition::ROWS,
    topology::ROWS,
    bindless::ROWS,
    features::ROWS,
    objects::ROWS,
];

const KIB: i128 = 1 << 10;
const MIB: i128 = 1 << 20;
const GIB: i128 = 1 << 30;

/// No specification says so, but no sound device is known to answer otherwise.
const PLAUSIBLE: &str = "Plausibility";
/// The answers cannot all be true.
const CONTRADICTION: &str = "Contradiction";

/// A device that runs a program's own kernels. A custom device, a copy engine and an NPU have
/// fixed functions, and none of the floors is meant for them.
const PROGRAMMABLE: Condition = ("TYPE", Any(&[Is("GPU"), Is("CPU"), Is("FPGA"), Is("DEFAULT")]));
/// What an FPGA has depends on the design that is loaded, and there may be none yet. Adapters
/// also give that type to any accelerator that UR has no type for.
const GPU_OR_CPU: Condition = ("TYPE", Any(&[Is("GPU"), Is("CPU")]));
/// OpenCL 1.1 raised two floors.
const NOT_OPENCL_1_0: Condition = ("VERSION", Not(&Mentions("opencl 1.0")));
const NOT_EMBEDDED: Condition = ("PROFILE", Not(&Mentions("embedded")));
const GPU: Condition = ("TYPE", Is("GPU"));

const fn error(name: &'static str, query: &'static str, constraint: Constraint) -> Rule {
    Rule {
        name,
        severity: Severity::Error,
        statement: "",
        source: CONTRADICTION,
        query,
        constraint,
        conditions: &[],
        certain: None,
        scope: Scope::Any,
        live: false,
    }
}

const fn warning(name: &'static str, query: &'static str, constraint: Constraint) -> Rule {
    Rule { severity: Severity::Warning, source: PLAUSIBLE, ..error(name, query, constraint) }
}

impl Rule {
    const fn when(self, conditions: &'static [Condition]) -> Self {
        Self { conditions, ..self }
    }

    const fn certain_for(self, condition: Condition) -> Self {
        Self { certain: Some(condition), ..self }
    }

    const fn says(self, statement: &'static str) -> Self {
        Self { statement, ..self }
    }

    const fn citing(self, source: &'static str) -> Self {
        Self { source, ..self }
    }

    const fn on(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    const fn live(self) -> Self {
        Self { live: true, ..self }
    }
}
