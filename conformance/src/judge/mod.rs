//! From what was seen to findings. Everything here is pure.

mod beneath;
mod blockers;
mod buffer;
mod content;
mod device;
mod device_test;
mod driver;
mod known;
mod native;
mod obstacles;
mod protocol;
mod query;
mod rule;
mod task;
mod undocumented;

pub(crate) use blockers::PARTITIONING;
pub(crate) use device::{DeviceResult, DeviceRun, TestResult, devices};
pub(crate) use native::second_opinions;
pub(crate) use query::Reading;
pub(crate) use task::{Symptom, repeated, restart, symptoms, task};
pub(crate) use undocumented::undocumented;

use crate::model::{
    Answer, Death, Ending, Finding, Gap, GetterCall, Record, Reply, SanitizerReport, Test, Verdict,
};
use ur_conform_adapters::{CallError, Missing, log};
use ur_conform_expectations::{Check, Severity, Violation, family};

/// What the judge makes of one test, before any exemption is looked at.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Judgement {
    /// Why the test is unsupported or blocked, if it is.
    pub excuse: Option<(Verdict, String)>,
    pub gap: Option<Gap>,
    pub answer: Option<Answer>,
    pub violations: Vec<Violation>,
    /// The checks that ran to their end.
    pub checked: Vec<Check>,
    pub output: Option<String>,
    /// The stack that goes with each of these violations.
    backtraces: Vec<(Violation, Vec<String>)>,
    /// A worker died in it.
    died: bool,
}

impl Judgement {
    pub fn blocked(reason: impl Into<String>) -> Self {
        Self { excuse: Some((Verdict::Blocked, reason.into())), ..Self::default() }
    }

    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self { excuse: Some((Verdict::Unsupported, reason.into())), ..Self::default() }
    }

    /// Whether `check` found an error.
    pub fn failed(&self, check: Check) -> bool {
        self.violations
            .iter()
            .any(|violation| violation.check == check && violation.severity == Severity::Error)
    }

    /// Whether a call crashed or hung.
    pub fn is_fatal(&self) -> bool {
        self.died
    }

    /// Whether it found an error in what the calls gave. What a sanitizer or the virtual GPU saw
    /// beneath them is none.
    pub fn has_error(&self) -> bool {
        self.died
            || self.violations.iter().any(|violation| {
                violation.severity == Severity::Error
                    && !matches!(violation.check, Check::Sanitizer | Check::Hazard | Check::Usage)
            })
    }

    /// Whether `check` found anything, be it a warning.
    fn found(&self, check: Check) -> bool {
        self.violations.iter().any(|violation| violation.check == check)
    }

    /// The test as reports hold it. The exemptions settle its verdict later.
    pub fn into_test(
        mut self,
        id: String,
        device: Option<&str>,
        family: &str,
        query: Option<&str>,
    ) -> Test {
        self.violations.sort_by_key(|violation| violation.check);
        self.checked.sort_unstable();
        self.checked.dedup();
        let (verdict, reason) =
            self.excuse.map_or((Verdict::Pass, None), |(verdict, reason)| (verdict, Some(reason)));
        let finding = |violation: Violation| {
            let stack = self
                .backtraces
                .iter()
                .find(|(known, _)| Symptom::of(known) == Symptom::of(&violation));
            Finding {
                backtrace: stack.map(|(_, stack)| stack.clone()).unwrap_or_default(),
                ..violation.into()
            }
        };
        Test {
            id,
            device: device.map(Into::into),
            family: family.into(),
            query: query.map(Into::into),
            verdict,
            reason,
            gap: self.gap,
            answer: self.answer,
            output: self.output.filter(|_| !self.violations.is_empty()),
            findings: self.violations.into_iter().map(finding).collect(),
            checked: self.checked,
            stale: Vec::new(),
            repeats: None,
        }
    }

    /// The test `name` of a whole library.
    pub fn into_library_test(self, library: &str, name: &str) -> Test {
        self.into_test(format!("{library}::{name}"), None, family::CONTRACT, None)
    }

    /// Notes that `check` ran, and what it found. Each symptom is reported once.
    fn check(&mut self, check: Check, violations: impl IntoIterator<Item = Violation>) {
        self.checked.push(check);
        for violation in violations {
            let symptom = Symptom::of(&violation);
            if !self.violations.iter().any(|old| Symptom::of(old) == symptom) {
                self.violations.push(violation);
            }
        }
    }

    /// Makes the test unsupported or blocked, unless `missing` is a failure.
    fn excuse_for(&mut self, missing: &Missing) {
        self.excuse = match missing {
            Missing::Unsupported(reason) => Some((Verdict::Unsupported, reason.clone())),
            Missing::Untried(reason) => {
                self.gap = Some(Gap::Untried);
                Some((Verdict::Unsupported, reason.clone()))
            }
            Missing::Blocked { query, .. } => {
                Some((Verdict::Blocked, format!("{query} gave no sound value")))
            }
            Missing::Failed(_) => None,
        }
    }

    /// Judges how the tasks of one test ended, and tells whether all came to their end.
    /// `what` stands for the call where a task announced none.
    fn endings<'a>(&mut self, records: impl IntoIterator<Item = &'a Record>, what: &str) -> bool {
        let mut whole = true;
        for record in records {
            if record.output.is_some() && (self.output.is_none() || record.reply().is_none()) {
                self.output.clone_from(&record.output);
            }
            let call = match record.ending {
                Ending::Died(_, call) => {
                    // For a getter of UR's, the way in which it was called says more than its name.
                    let function = log::in_flight(&record.steps);
                    let native = function.filter(|name| !name.starts_with("ur"));
                    native.or(call.map(GetterCall::name)).or(function).unwrap_or(what)
                }
                _ => what,
            };
            self.beneath(record);
            for report in &record.sanitizers {
                let violation = sanitized(report, call);
                if !self
                    .violations
                    .iter()
                    .any(|known| (known.check, &known.got) == (violation.check, &violation.got))
                {
                    self.violations.push(violation.clone());
                    self.backtraces.push((violation, report.stack.clone()));
                }
            }
            match &record.ending {
                Ending::Replied(Reply::Missing(Missing::Failed(failure))) => {
                    self.check(Check::Supported, [refusal(&failure.clone().into())])
                }
                Ending::Replied(Reply::Missing(missing)) => self.excuse_for(missing),
                Ending::Replied(_) => continue,
                Ending::Died(death, _) => {
                    self.died = true;
                    // A sanitizer ends the process after its report, which says it all.
                    let reported =
                        record.sanitizers.iter().any(|report| report.kind != SanitizerReport::LEAK);
                    if !(reported
                        && (matches!(death, Death::Exit(_))
                            || *death == Death::Signal("SIGABRT".into())))
                    {
                        let violation = fatality(death, call);
                        self.backtraces.push((violation.clone(), record.backtrace.clone()));
                        self.check(violation.check, [violation]);
                    }
                }
                Ending::NotRun(reason) => {
                    self.excuse = Some((Verdict::Blocked, reason.to_string()))
                }
            }
            whole = false;
        }
        if whole {
            self.checked.extend([Check::Crash, Check::Timeout]);
        }
        whole
    }
}

/// A call failed that had to succeed.
fn refusal(error: &CallError) -> Violation {
    Violation::error(Check::Supported, &error.call, "SUCCESS", &error.got).citing(
        "Contradiction: the call is valid, and asks for nothing that the driver says it lacks",
    )
}

fn sanitized(report: &SanitizerReport, call: &str) -> Violation {
    let violation =
        Violation::error(Check::Sanitizer, call, "no report", &report.kind).because(&report.error);
    match report.kind.as_str() {
        // Any library in the process may have leaked, and many keep memory until the exit on purpose.
        SanitizerReport::LEAK => violation.at(Severity::Warning),
        _ => violation.citing("C and C++: the behaviour is undefined"),
    }
}

fn fatality(death: &Death, call: &str) -> Violation {
    let expected = "the call to return";
    let violation = match death {
        Death::Signal(signal) => Violation::error(Check::Crash, call, expected, signal),
        Death::Exit(status) => Violation::error(Check::Crash, call, expected, status)
            .because(format!("the process exited with status {status}")),
        Death::Garbled => Violation::error(Check::Crash, call, expected, "SIGKILL")
            .because("the worker's messages were overwritten, so it was killed"),
        Death::Timeout(limit) => Violation::error(Check::Timeout, call, expected, "SIGKILL")
            .because(format!("still running after {} s, so it was killed", limit.as_secs_f64())),
    };
    violation.citing(
        "The API: a call ends by returning a result code, even where it refuses its arguments",
    )
}

/// The start of `bytes`, for a finding's detail.
fn glimpse(bytes: &[u8]) -> String {
    const MOST: usize = 32;
    let rest = if bytes.len() > MOST { "…" } else { "" };
    format!("bytes {}{rest}", hex::encode(&bytes[..bytes.len().min(MOST)]))
}
