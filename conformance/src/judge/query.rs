//! One query's test: which checks apply, and which would only repeat a failed one.

use super::content::{self, Shape};
use super::{Judgement, known, protocol};
use crate::model::{Device, GetterCall, Observation, Record, Reply, Verdict};
use ur_conform_expectations::objects::Expected;
use ur_conform_expectations::{Check, Getter, Kind, Query, ResultCode, Value, Violation};

/// Everything that was seen of one query on one device.
#[derive(Clone, Debug)]
pub(crate) struct Evidence {
    pub probe: Record,
    /// The later reads: in another order, and from several threads.
    pub repeats: Vec<Record>,
}

/// What a query gives to those who depend on it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Reading {
    /// It is unsupported, as it may be.
    Unsupported,
    Sound(Value),
    /// It failed in a way that leaves no value to trust. There may be one to show.
    Doubtful(Value),
    #[default]
    Failed,
}

impl Reading {
    /// The value, whether or not it can be trusted.
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Sound(value) | Self::Doubtful(value) => Some(value),
            Self::Unsupported | Self::Failed => None,
        }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Doubtful(_) | Self::Failed)
    }
}

impl Evidence {
    /// Whether every task so far came to its end.
    pub fn is_whole(&self) -> bool {
        self.repeats.iter().chain([&self.probe]).all(|record| record.reply().is_some())
    }
}

impl From<Record> for Evidence {
    fn from(probe: Record) -> Self {
        Self { probe, repeats: Vec::with_capacity(1) }
    }
}

pub(crate) fn query(query: &Query, device: &Device, evidence: &Evidence) -> (Judgement, Reading) {
    let records = || std::iter::once(&evidence.probe).chain(&evidence.repeats);
    let mut case = Case { query, device, evidence, judgement: Judgement::default() };
    let whole = case.judgement.endings(
        records(),
        if evidence.probe.seen.is_empty() { "make_object" } else { GetterCall::Read.name() },
    );
    let lacking = matches!(case.judgement.excuse, Some((Verdict::Unsupported, _)));
    let mut reading = if lacking { Reading::Unsupported } else { Reading::Failed };
    if let Some(asked) = evidence.probe.saw(GetterCall::Size) {
        case.judgement
            .check(Check::Bounds, protocol::overrun(records().flat_map(|record| &record.seen)));
        reading = case.judge(asked);
    }
    let mut judgement = case.judgement;
    if !whole {
        // A check whose calls were cut short has proved nothing by finding nothing.
        let found =
            |check: &Check| judgement.violations.iter().any(|violation| violation.check == *check);
        judgement
            .checked
            .retain(|check| matches!(check, Check::Supported | Check::Size) || found(check));
        // The object went down with the worker, and its successor may answer otherwise.
        if let (Reading::Sound(value), false) = (&reading, query.getter == Getter::Device) {
            reading = Reading::Doubtful(value.clone());
        }
    }
    (judgement, reading)
}

struct Case<'a> {
    query: &'a Query,
    device: &'a Device,
    evidence: &'a Evidence,
    judgement: Judgement,
}

impl<'a> Case<'a> {
    fn judge(&mut self, asked: &'a Observation) -> Reading {
        let reads: Vec<&Observation> =
            GetterCall::READS.iter().filter_map(|call| self.evidence.probe.saw(*call)).collect();
        if let Some(Expected::Refused(code)) = self.known() {
            let violation =
                Violation::error(Check::Supported, GetterCall::Size.name(), code, asked.result);
            self.judgement.check(
                Check::Supported,
                (asked.result != *code).then(|| {
                    violation.because("the query does not apply to this object").citing(format!(
                        "UR: {} returns {code} for a query that does not apply to its object",
                        self.query.getter.function()
                    ))
                }),
            );
            return Reading::Unsupported;
        }
        match asked.size.filter(|_| asked.succeeded()) {
            Some(size) => self.answered(asked, size, &reads),
            None => self.refused(asked, &reads),
        }
    }

    fn refused(&mut self, asked: &Observation, reads: &[&Observation]) -> Reading {
        let refusal = protocol::supported(self.query, asked.result);
        // No status of OpenCL's becomes this result, so it is our shim's word and not the driver's.
        if refusal.is_some()
            && self.device.backend == "opencl"
            && asked.result == ResultCode::UNSUPPORTED_ENUMERATION
        {
            let reason = "the device's version and extensions of OpenCL do not tell this";
            self.judgement.excuse.get_or_insert((Verdict::Unsupported, reason.into()));
            return Reading::Unsupported;
        }
        self.judgement.check(Check::Supported, refusal);
        self.judgement.check(Check::Read, protocol::read(self.query, asked, reads));
        if self.judgement.failed(Check::Supported) || self.judgement.failed(Check::Read) {
            return Reading::Failed;
        }
        self.stable(&Shape::new(self.query, &[]), asked, &[]);
        self.judgement.excuse.get_or_insert((Verdict::Unsupported, asked.result.to_string()));
        Reading::Unsupported
    }

    fn answered(&mut self, asked: &Observation, size: usize, reads: &[&Observation]) -> Reading {
        let query = self.query;
        self.judgement.check(Check::Supported, None);
        self.judgement.check(Check::Size, protocol::size(query, size));
        let good: Vec<&Observation> =
            reads.iter().copied().filter(|read| read.succeeded() && read.lent >= size).collect();
        // The object behind a handle is known only for reads that had a size pointer.
        let first = good.iter().copied().find(|read| read.size.is_some());
        if self.judgement.failed(Check::Size) {
            let answer = |read: &Observation| crate::model::Answer {
                size: size as u64,
                hex: hex::encode(read.bytes(size)),
                ..Default::default()
            };
            self.judgement.answer = first.map(answer);
            return Reading::Failed;
        }
        self.judgement.check(Check::Read, protocol::read(query, asked, reads));
        let Some(first) = first else { return Reading::Failed };

        let shape = Shape::new(query, &first.bytes(size));
        // Profiling times hold still within a run, and are like no other run's.
        self.judgement.answer =
            Some(shape.answer(first, self.live() || query.getter == Getter::Profiling));
        if !self.judgement.failed(Check::Bounds) && !self.judgement.failed(Check::Read) {
            self.judgement.check(Check::Bounds, protocol::spare(&good, size));
        }
        if self.evidence.probe.saw(GetterCall::Short).is_some() {
            self.judgement.check(
                Check::ShortBuffer,
                protocol::short_buffer(query, &self.evidence.probe, size),
            );
        }
        if first.size != Some(size) {
            return Reading::Failed;
        }
        self.judgement.check(Check::Written, shape.written(&good, self.live()));
        if self.judgement.failed(Check::Written) {
            return Reading::Failed;
        }
        if !self.judgement.found(Check::Read) {
            self.stable(&shape, first, &good);
        }
        self.content(first, size)
    }

    fn content(&mut self, read: &Observation, size: usize) -> Reading {
        let (query, bytes, call) = (self.query, read.bytes(size), read.call.name());
        self.judgement.check(
            Check::String,
            (*query.ty.kind == Kind::Text).then(|| content::string(query, &bytes, call)).flatten(),
        );
        self.judgement.check(Check::Domain, content::domain(query, &bytes, call));
        self.judgement
            .check(Check::Handle, content::handle(query, read, self.device.parent.is_some()));
        let Some(value) = query.ty.decode(&bytes) else { return Reading::Failed };
        if [Check::String, Check::Domain, Check::Handle, Check::Stable]
            .iter()
            .any(|check| self.judgement.failed(*check))
        {
            return Reading::Doubtful(value);
        }
        if let Some(answer) = self.known() {
            self.judgement.check(
                known::check(answer),
                known::judge(query, answer, read, &value, &self.evidence.probe),
            );
            if self.judgement.failed(known::check(answer)) {
                return Reading::Doubtful(value);
            }
        }
        Reading::Sound(value)
    }

    fn stable(&mut self, shape: &Shape<'_>, first: &Observation, reads: &[&Observation]) {
        let Evidence { probe, repeats } = self.evidence;
        let comparable =
            |record: &&Record| record.worker == probe.worker || self.query.getter == Getter::Device;
        let repeated = repeats.iter().filter(comparable).flat_map(|record| {
            record.seen.iter().map(|read| (read, record.worker == probe.worker))
        });
        let later = reads.iter().map(|read| (*read, true)).chain(repeated);
        let violation = later
            .filter_map(|(read, same_process)| shape.stable(first, read, self.live(), same_process))
            .min_by_key(|violation| std::cmp::Reverse(violation.severity));
        if violation.is_some() || !repeats.is_empty() {
            self.judgement.check(Check::Stable, violation);
        }
    }

    fn known(&self) -> Option<&'a Expected> {
        match self.evidence.probe.reply()? {
            Reply::Expecting(known) => Some(known),
            _ => None,
        }
    }

    /// OpenCL defines its clock rate as the present one.
    fn live(&self) -> bool {
        self.query.live
            || (self.query.name == "MAX_CLOCK_FREQUENCY" && self.device.backend.ends_with("opencl"))
    }
}
