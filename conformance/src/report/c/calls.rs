//! The calls that a finding shows: oldest first, each with its result, the offending one last.

use super::expression::{self, Writer};
use super::witness::{QueryCall, Witness};
use crate::model::{Finding, GetterCall, Record};
use ur_conform_adapters::log::{QueryStep, Step};
use ur_conform_adapters::{Handle, Target};
use ur_conform_expectations::{Getter, Query, ResultCode, Table};

/// The most calls that are shown. `repro` has them all.
pub(crate) const MOST_CALLS: usize = 8;

/// The calls of `finding`, from the `records` of its test.
pub(crate) fn calls(finding: &Finding, records: &[&Record], table: &Table) -> Vec<String> {
    let is_native = |step: &Step| matches!(step, Step::NativeCall(..));
    let mut lines = match Witness::of(finding, records, table) {
        // Beneath a shim, the driver's own functions are the ones of interest.
        Some(Witness::Query(call)) if call.record.steps.iter().any(is_native) => {
            steps(&call.record.steps, table)
        }
        Some(Witness::Query(call)) => vec![query(&call, table)],
        Some(Witness::Values(reads)) => reads.iter().map(|read| query(read, table)).collect(),
        Some(Witness::Steps(record, Some(last))) => steps(&record.steps[..=last], table),
        Some(Witness::Steps(record, None)) => steps(&record.steps, table),
        None => Vec::new(),
    };
    lines.dedup();
    lines.split_off(lines.len().saturating_sub(MOST_CALLS))
}

/// A read of `size` bytes of a device's `query`, for a finding about the value alone.
pub(crate) fn plain_read(query: &Query, size: u64, table: &Table) -> String {
    let step = QueryStep::new(query, Target::from(Handle(1)));
    let call = Writer::new(table).getter(&step, GetterCall::Read, &size.to_string(), "buffer");
    returned(call, Some(expression::result(ResultCode::SUCCESS)))
}

fn query(call: &QueryCall<'_>, table: &Table) -> String {
    let text =
        Writer::new(table).getter(call.step, call.call, &call.stated().to_string(), "buffer");
    returned(text, call.seen.map(|seen| expression::result(seen.result)))
}

fn steps(steps: &[Step], table: &Table) -> Vec<String> {
    let (mut writer, mut lines) = (Writer::new(table), Vec::new());
    let last = steps.iter().rposition(|step| matches!(step, Step::Call(_)));
    for (at, step) in steps.iter().enumerate() {
        let ending = match steps.get(at + 1) {
            Some(Step::Return(_, result, outputs)) => Some((*result, outputs)),
            _ => None,
        };
        match step {
            Step::Allocate(start, size) => _ = writer.allocated(*start, *size),
            Step::Call(call) if Some(at) == last || !is_question(&call.function) => {
                let text = writer.call(call);
                ending.inspect(|(_, outputs)| writer.returned(call, outputs));
                lines.push(returned(text, ending.map(|(result, _)| expression::result(result))));
            }
            Step::NativeCall(function, words) => {
                // An address differs from run to run, and tells nothing.
                let word = |word: &u64| {
                    if *word >> 32 == 0 { format!("{word:#x}") } else { "pointer".into() }
                };
                let text = format!(
                    "{function}({})",
                    words.iter().map(word).collect::<Vec<_>>().join(", ")
                );
                lines.push(returned(text, ending.map(|(status, _)| (status.0 as i32).to_string())));
            }
            _ => {}
        }
    }
    lines
}

/// Whether `function` only asks something, by which the suite decided what to do.
pub(super) fn is_question(function: &str) -> bool {
    Getter::ALL.iter().any(|getter| getter.function() == function)
}

fn returned(call: String, result: Option<String>) -> String {
    result.map_or_else(
        || format!("{call} did not return"),
        |result| format!("{call} returned {result}"),
    )
}
