//! Which of a test's records and calls show a finding.

use crate::model::{Ending, Finding, GetterCall, Observation, Record};
use ur_conform_adapters::log::{self, Expectation, QueryStep, Step};
use ur_conform_expectations::{Check, Query, ResultCode, Table};

/// One call of the query under test.
pub(super) struct QueryCall<'a> {
    pub record: &'a Record,
    pub step: &'a QueryStep,
    pub query: &'a Query,
    pub call: GetterCall,
    /// Nothing if the call did not return.
    pub seen: Option<&'a Observation>,
}

/// Where a finding shows.
pub(super) enum Witness<'a> {
    Query(QueryCall<'a>),
    /// In the values that these reads gave, as with a rule.
    Values(Vec<QueryCall<'a>>),
    /// In this record's steps, up to the one at this position if one stands out.
    Steps(&'a Record, Option<usize>),
}

impl<'a> Witness<'a> {
    pub fn of(finding: &Finding, records: &'a [&'a Record], table: &'a Table) -> Option<Self> {
        let fatal = matches!(finding.check, Check::Crash | Check::Timeout);
        let died = |record: &&&Record| matches!(record.ending, Ending::Died(..));
        // Of a test's failing sequences, a finding is shown by the one that it quotes.
        let is_quoted = |record: &&&Record| {
            let quotes =
                |text: String| finding.detail.as_ref().is_some_and(|own| own.ends_with(&text));
            record.found.as_ref().is_none_or(|found| quotes(found.sequence.to_string()))
        };
        let suspects =
            || records.iter().filter(move |record| !fatal || died(record)).filter(is_quoted);
        if matches!(finding.check, Check::Hazard | Check::Usage)
            && let Some(witness) = suspects().find_map(|record| Self::beneath(finding, record))
        {
            return Some(witness);
        }
        let calls = |record: &&'a Record| QueryCall::all(record, table);
        let is_it = |call: &QueryCall<'_>| {
            // One test tries the arguments of several getters.
            let is_its_getter = finding.check != Check::Arguments
                || finding.detail.as_deref() == Some(call.query.getter.function());
            call.call.name() == finding.call && fatal == call.seen.is_none() && is_its_getter
        };
        let queries: Vec<QueryCall<'_>> = suspects().flat_map(calls).collect();
        let is_rule = queries.iter().any(|call| {
            (call.step.number, call.step.target) != (queries[0].step.number, queries[0].step.target)
        }) && finding.check == Check::Rule;
        if !is_rule && queries.iter().any(is_it) {
            return queries.into_iter().find(is_it).map(Self::Query);
        }
        if matches!(finding.check, Check::Rule | Check::Native) && !queries.is_empty() {
            return Some(Self::Values(
                queries.into_iter().filter(|call| call.call == GetterCall::Read).collect(),
            ));
        }
        let placed = |record: &&'a Record| {
            Some(Self::Steps(record, Some(culprit(finding, &record.steps, fatal)?)))
        };
        suspects().find_map(placed).or_else(|| Some(Self::Steps(suspects().next_back()?, None)))
    }

    /// The records that it shows in.
    pub fn records(&self) -> Vec<&'a Record> {
        match self {
            Self::Query(QueryCall { record, .. }) | Self::Steps(record, _) => vec![record],
            Self::Values(reads) => reads.iter().map(|read| read.record).collect(),
        }
    }

    /// The end of the call of UR during which the virtual GPU made `finding`.
    fn beneath(finding: &Finding, record: &'a Record) -> Option<Self> {
        let mut found = record.beneath.iter().flatten();
        let (_, before) = found.find(|(it, _)| it.got == finding.got && it.call == finding.call)?;
        Some(Self::Steps(record, record.steps.len().checked_sub(1).map(|last| last.min(*before))))
    }
}

/// The position of the call that died or failed, or of the comparison that did.
fn culprit(finding: &Finding, steps: &[Step], fatal: bool) -> Option<usize> {
    if fatal {
        let function = log::in_flight(steps)?;
        return steps.iter().rposition(|step| match step {
            Step::Call(call) => call.function == function,
            Step::NativeCall(name, _) => name == function,
            _ => false,
        });
    }
    let is_got =
        |result: &ResultCode| *result != ResultCode::SUCCESS && result.to_string() == finding.got;
    let unmet = |step: &Step| matches!(step, Step::Expect(_, false));
    let gave_it = |at: &usize| matches!(&steps[*at], Step::Return(name, result, _) if *name == finding.call && is_got(result));
    // Of several wrong refusals, the finding tells of the first.
    let refused = (0..steps.len()).find(|at| gave_it(at) && steps.get(at + 1).is_some_and(unmet));
    // Another call of the function may have been right to give that result.
    let failed = (0..steps.len()).rfind(|at| {
        gave_it(at)
            && !matches!(steps.get(at + 1), Some(Step::Expect(Expectation::Result(codes), true)) if !codes.is_empty() && finding.check == Check::Arguments)
    });
    let returned = |step: &Step| matches!(step, Step::Return(name, ..) if *name == finding.call);
    let is_memory = |step: &Step| matches!(step, Step::Expect(Expectation::Memory(..), _));
    let is_about_data =
        finding.got.parse::<u64>().is_err() && ResultCode::named(&finding.got).is_none();
    match refused.or(failed) {
        Some(at) if steps.get(at + 1).is_some_and(unmet) => Some(at + 1),
        Some(at) => Some(at),
        // A comparison of memory may have failed only since the device runs no command.
        None => (steps.iter().position(|step| unmet(step) && is_memory(step) == is_about_data))
            .or_else(|| steps.iter().rposition(returned).filter(|_| !is_about_data))
            .or_else(|| steps.iter().position(unmet))
            .or_else(|| steps.iter().rposition(returned)),
    }
}

impl<'a> QueryCall<'a> {
    fn all(record: &'a Record, table: &'a Table) -> Vec<Self> {
        let step = record
            .steps
            .iter()
            .rev()
            .find_map(|step| if let Step::Query(step) = step { Some(&**step) } else { None });
        let Some((step, query)) =
            step.and_then(|step| Some((step, table.numbered(step.getter, step.number)?)))
        else {
            return Vec::new();
        };
        let fatal = if let Ending::Died(_, call) = record.ending { call } else { None };
        let calls = record
            .seen
            .iter()
            .map(|seen| (seen.call, Some(seen)))
            .chain(fatal.map(|call| (call, None)));
        calls.map(|(call, seen)| Self { record, step, query, call, seen }).collect()
    }

    /// The size that the driver gave for the answer, if it was asked and gave one.
    pub fn size(&self) -> Option<usize> {
        self.record.saw(GetterCall::Size).filter(|asked| asked.succeeded())?.size
    }

    /// The size of the buffer.
    pub fn lent(&self) -> usize {
        let planned = || {
            self.step.size.unwrap_or_else(|| {
                let (ty, stride) = (&self.query.ty, self.query.ty.stride());
                self.call
                    .room(self.size().or(ty.size()).unwrap_or(stride * GetterCall::SPARE), stride)
                    .unwrap_or(0)
            })
        };
        self.seen.map_or_else(planned, |seen| seen.lent)
    }

    /// What is passed as `propSize`.
    pub fn stated(&self) -> usize {
        match self.call {
            GetterCall::Size | GetterCall::ZeroSize | GetterCall::NoOutput => 0,
            GetterCall::NoBuffer => self.step.size.unwrap_or(1),
            _ => self.lent(),
        }
    }
}
