//! The driver. `exports` turns C's calls into those of [`Gpu`], `host` touches memory and runs
//! kernels, and all between them is safe code.

mod census;
mod commands;
mod describe;
mod events;
#[allow(unsafe_code, reason = "it takes pointers from C")]
mod exports;
#[allow(unsafe_code, reason = "it maps memory and calls OpenCL")]
mod host;
mod images;
mod kernels;
mod lists;
mod memory;
mod modules;
mod objects;
mod region;
mod reservations;
mod spirv;
#[cfg(test)]
mod tests;
mod timeline;

use crate::{Finding, Profile, Rule, Settings};
use level_zero_sys::ze_result_t as Code;
use objects::{Handle, Kind, Object, Objects};
use std::time::Duration;
use timeline::{Goal, Timeline};

/// Why a call fails.
#[derive(Debug, PartialEq)]
enum Refusal {
    /// The specification has this result for it.
    Code(Code),
    /// The caller broke this rule, and a real driver might do anything.
    Broke(&'static Rule, String),
}

impl From<Code> for Refusal {
    fn from(code: Code) -> Self {
        Self::Code(code)
    }
}

type Result<T = ()> = std::result::Result<T, Refusal>;

/// Refuses with `code` unless the condition holds.
fn require(condition: bool, code: Code) -> Result {
    if condition { Ok(()) } else { Err(code.into()) }
}

/// A context. Its objects name it as their owner.
struct Context;

/// All that the driver knows.
struct Gpu {
    profile: &'static Profile,
    objects: Objects,
    memory: memory::Memory,
    programs: modules::Programs,
    timeline: Timeline,
    census: census::Census,
    /// The function that is being served.
    call: &'static str,
    /// What was found and is not yet reported.
    findings: Vec<Finding>,
    /// What the call must wait for before it returns, and for how long at most.
    wait: Option<(Goal, Duration)>,
}

impl Gpu {
    fn new(Settings { profile, schedule, seed }: Settings) -> Self {
        let mut gpu = Self {
            profile,
            objects: Objects::default(),
            memory: memory::Memory::new(seed),
            programs: modules::Programs::default(),
            timeline: Timeline::new(schedule, seed),
            census: census::Census::default(),
            call: "",
            findings: Vec::new(),
            wait: None,
        };
        gpu.add_devices();
        gpu
    }

    fn report(&mut self, rule: &'static Rule, detail: String) {
        self.findings.push(Finding { rule, call: self.call.into(), detail });
    }

    /// Reports under `rule` if a command uses `handle`, and the host has not seen it end.
    fn expect_idle(&mut self, handle: Handle, rule: &'static Rule) {
        if let Some(user) = self.timeline.user_of(handle) {
            let detail = format!("{handle} is used by {user}, whose end the host has not seen");
            self.report(rule, detail);
        }
    }

    /// Ends an object.
    fn destroy<T: Object>(&mut self, handle: Handle) -> Result {
        self.objects.get::<T>(handle)?;
        let is_fence = T::KIND == Kind::Fence;
        self.expect_idle(
            handle,
            if is_fence { Rule::TOLERATED_IN_FLIGHT } else { Rule::IN_FLIGHT },
        );
        if let Some(children) = self.objects.remove::<T>(handle) {
            let rule = if T::KIND == Kind::Context { Rule::LEAKED } else { Rule::HAS_CHILDREN };
            self.report(rule, format!("{handle} still has {children}"));
        }
        Ok(())
    }

    /// Asks after `goal` on behalf of `asked`, or with a timeout has the call wait for it.
    fn synchronize(&mut self, asked: Handle, goal: Goal, nanoseconds: u64) -> Result {
        if nanoseconds == 0 {
            return require(self.timeline.poll(asked, &goal), Code::NOT_READY);
        }
        self.wait = Some((goal, Duration::from_nanos(nanoseconds)));
        Ok(())
    }
}
