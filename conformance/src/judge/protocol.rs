//! The checks of how a query answers: results, sizes and buffers.

use super::buffer;
use crate::model::{GetterCall, Observation, Record, UNWRITTEN, size_token};
use ur_conform_expectations::{Check, Getter, Query, ResultCode, Severity, Violation};

const ONE_ANSWER: &str =
    "Contradiction: one query has one answer, whichever of its optional outputs are asked for";

/// Judges a refusal to give the size. None where the query's marks allow it.
pub(super) fn supported(query: &Query, result: ResultCode) -> Option<Violation> {
    let unsupported = result == ResultCode::UNSUPPORTED_ENUMERATION;
    let expected = match query {
        Query { deprecated: true, .. } => "SUCCESS, UNSUPPORTED_ENUMERATION or INVALID_ENUMERATION",
        Query { optional: true, .. } => "SUCCESS or UNSUPPORTED_ENUMERATION",
        _ => "SUCCESS",
    };
    query.refusal_fault(result).map(|severity| {
        let violation =
            Violation::error(Check::Supported, GetterCall::Size.name(), expected, result).at(severity);
        if unsupported {
            let violation = violation.because("the query is not marked optional");
            violation.citing("UR, Queries: an adapter may lack only the queries that are marked optional or deprecated")
        } else {
            let function = query.getter.function();
            violation.citing(format!("UR: {function} answers a valid call, or returns UNSUPPORTED_ENUMERATION for a query that the adapter lacks"))
        }
    })
}

pub(super) fn size(query: &Query, size: usize) -> Option<Violation> {
    let (ty, (expected, severity)) = (&query.ty, query.size_fault(size)?);
    let detail = if size == UNWRITTEN {
        "the call succeeded and left the size unwritten".into()
    } else {
        format!("the type is {}", ty.name)
    };
    let violation =
        Violation::error(Check::Size, GetterCall::Size.name(), expected, size_token(size))
            .because(detail);
    Some(match (size, ty.size()) {
        _ if severity == Severity::Warning => violation.at(severity),
        (0, None) => violation
            .citing(format!("UR: {} lists what the object has at least one of", query.symbol)),
        _ => violation.citing(format!(
            "UR: the answer to {} is a {}, and pPropSizeRet receives its size in bytes",
            query.symbol, ty.name
        )),
    })
}

/// Holds each read to what asking for the size gave.
pub(super) fn read(query: &Query, asked: &Observation, reads: &[&Observation]) -> Vec<Violation> {
    let size = asked.size.filter(|_| asked.succeeded());
    let compare = |read: &&Observation| {
        let violation = |expected: String, got: String| {
            Violation::error(Check::Read, read.call.name(), expected, got).citing(ONE_ANSWER)
        };
        if read.result != asked.result {
            let violation = violation(asked.result.to_string(), read.result.to_string())
                .because("asking for the size and reading give different results");
            let exact = reads.iter().find(|exact| exact.lent < read.lent);
            if !(asked.succeeded() && exact.is_some_and(|exact| exact.succeeded())) {
                return Some(violation);
            }
            let function = query.getter.function();
            return Some(match query.getter.checks_size() {
                true => violation.citing(format!(
                    "UR: {function} refuses a propSize only if it is less than the answer"
                )),
                // UR calls their propSize the size of the value, and promises nothing for more.
                false => Violation { clause: None, ..violation }.at(Severity::Warning),
            });
        }
        let (size, reported) = size.zip(read.size).filter(|(size, reported)| size != reported)?;
        let detail = if reported == UNWRITTEN {
            "the read left the size unwritten"
        } else {
            "asking for the size and reading give different sizes"
        };
        Some(violation(size_token(size), size_token(reported)).because(detail))
    };
    let mut violations: Vec<Violation> = reads.iter().filter_map(compare).collect();
    // With no size pointer, what is written is the only word on the size.
    let wrote = |pointer: bool| {
        reads.iter().find(|read| read.size.is_some() == pointer && !read.touched.is_empty())
    };
    if let (Some(0), None, Some(read)) = (size, wrote(true), wrote(false)) {
        let violation = Violation::error(
            Check::Read,
            read.call.name(),
            0,
            read.touched.len() + read.overrun.map_or(0, |overrun| overrun.after),
        );
        violations.push(
            violation
                .because(
                    "the answer is empty, yet bytes are written where there is no size pointer",
                )
                .citing(ONE_ANSWER),
        );
    }
    violations
}

/// The furthest overrun of any call.
pub(super) fn overrun<'a>(
    seen: impl DoubleEndedIterator<Item = &'a Observation>,
) -> Option<Violation> {
    let (observation, overrun) = buffer::overrun(seen)?;
    let reach = match (overrun.before, overrun.after) {
        (0, after) => format!("{after} bytes past the end"),
        (before, 0) => format!("{before} bytes before the start"),
        (before, after) => format!("{before} bytes before the start and {after} past the end"),
    };
    let violation = Violation::error(
        Check::Bounds,
        observation.call.name(),
        "0 bytes outside the buffer",
        overrun.before + overrun.after,
    );
    Some(
        violation
            .because(format!(
                "wrote {reach} of a {}-byte buffer, and returned {}",
                observation.lent, observation.result
            ))
            .citing("UR: propSize is the number of bytes that pPropValue points to"),
    )
}

/// A write beyond an answer of `size` bytes, though inside the buffer.
pub(super) fn spare(reads: &[&Observation], size: usize) -> Option<Violation> {
    let read = buffer::spare(reads, size)?;
    let violation = Violation::error(
        Check::Bounds,
        read.call.name(),
        "0 bytes beyond the answer",
        read.touched.len() - size,
    );
    Some(
        violation
            .at(Severity::Warning)
            .because(format!("the answer has {size} bytes, and the buffer {}", read.lent)),
    )
}

/// Whether `ur_api.h` says that `getter` leaves too small a buffer alone.
fn spares_short_buffer(getter: Getter) -> bool {
    use Getter::{CommandBuffer, Event, Queue, Sampler, UsmPool};
    getter.checks_size() && !matches!(getter, Queue | Event | Sampler | UsmPool | CommandBuffer)
}

pub(super) fn short_buffer(query: &Query, record: &Record, size: usize) -> Vec<Violation> {
    // A code that a full buffer gets too is the `read` check's finding, and says nothing of size.
    let repeats = |short: &Observation| {
        let mut reads = GetterCall::READS.iter().filter_map(|call| record.saw(*call));
        !short.succeeded() && reads.any(|read| read.result == short.result)
    };
    let judge = |short: &Observation| {
        let function = query.getter.function();
        let (violation, clause) = if short.result != ResultCode::INVALID_SIZE && !repeats(short) {
            // Where the specification names no error for it, another refusal is only unusual.
            let clause = if query.getter.checks_size() {
                Some(format!(
                    "UR: {function} returns INVALID_SIZE when propSize is less than the answer"
                ))
            } else {
                short.succeeded().then(|| "Contradiction: the call succeeds, though the answer that it gave the size of does not fit".into())
            };
            (
                Violation::error(
                    Check::ShortBuffer,
                    short.call.name(),
                    ResultCode::INVALID_SIZE,
                    short.result,
                ),
                clause,
            )
        } else if !short.touched.is_empty() {
            let clause = spares_short_buffer(query.getter).then(|| {
                format!("UR: {function} does not use a buffer that is smaller than the answer")
            });
            (
                Violation::error(
                    Check::ShortBuffer,
                    short.call.name(),
                    "0 changed bytes",
                    short.touched.len(),
                ),
                clause,
            )
        } else {
            return None;
        };
        let violation = match clause {
            Some(clause) => violation.citing(clause),
            None => violation.at(Severity::Warning),
        };
        Some(violation.because(format!("a {}-byte buffer for {size} bytes", short.lent)))
    };
    let mut violations: Vec<Violation> =
        GetterCall::SHORT.iter().filter_map(|call| judge(record.saw(*call)?)).collect();
    // Two buffers of different sizes that were both written to are one fault.
    violations.dedup_by(|next, first| {
        next.expected == first.expected && next.got.parse::<usize>().is_ok()
    });
    violations
}
