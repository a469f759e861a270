//! The tests of the `driver` family.

#[cfg(test)]
mod tests;

use super::{Judgement, buffer};
use crate::model::{GetterCall, Observation, Record, Reply, UNWRITTEN};
use ur_conform_adapters::DriverTest;
use ur_conform_expectations::Violation;
use ur_conform_expectations::driver::{Anomaly, Buffer, Member, MemberKind, Output};
use ur_conform_expectations::driver::{level_zero, number};

/// Judges `test` from the record of each of its parts.
pub(super) fn judge(test: &DriverTest, records: &[Record]) -> Judgement {
    let mut all = Judgement::default();
    for (name, record) in (test.parts)().into_iter().zip(records) {
        let mut part = Judgement::default();
        part.endings([record], name);
        for violation in part.violations.iter_mut().filter(|it| it.call != name) {
            let how = violation.detail.take().map(|detail| format!(": {detail}"));
            violation.detail = Some(name.to_owned() + &how.unwrap_or_default());
        }
        if let Some(Reply::Outputs(outputs)) = record.reply() {
            // The calls of each getter start by asking for the size.
            let calls = record.seen.chunk_by(|_, next| next.call != GetterCall::Size);
            for (output, seen) in outputs.iter().zip(calls) {
                anomalies(test, output, seen, &mut |anomaly| {
                    part.checked.extend(test.contract.checked(output, anomaly));
                    part.violations.extend(test.contract.judge(output, anomaly));
                });
            }
        }
        all.output = all.output.or(part.output.filter(|_| !part.violations.is_empty()));
        all.excuse = all.excuse.or(part.excuse);
        all.checked.extend(part.checked);
        all.backtraces.extend(part.backtraces);
        all.died |= part.died;
        part.violations.into_iter().for_each(|violation| merge(&mut all, violation));
    }
    if !all.violations.is_empty() {
        all.excuse = None;
    }
    all
}

/// A fault shows in many calls, elements and parameters, and is told once.
fn merge(all: &mut Judgement, new: Violation) {
    let is_same = |old: &&mut Violation| {
        (old.check, old.severity, &old.got) == (new.check, new.severity, &new.got)
    };
    match (all.violations.iter_mut().find(is_same).map(|old| &mut old.detail), &new.detail) {
        (Some(Some(old)), Some(new)) if !old.split(", ").any(|it| it == new) && old != new => {
            *old += &format!(", {new}");
        }
        (Some(_), _) => {}
        (None, _) => all.check(new.check, [new]),
    }
}

/// Tells `found` of all that one getter did in the calls `seen`.
fn anomalies(
    test: &DriverTest,
    output: &Output,
    seen: &[Observation],
    found: &mut dyn FnMut(Anomaly<'_>),
) {
    let told = |call: &Observation| call.size.filter(|size| *size != UNWRITTEN);
    if let Some((_, overrun)) = buffer::overrun(seen.iter()) {
        found(Anomaly::Overrun(overrun.before, overrun.after));
    }
    let size = told(&seen[0]).unwrap_or(0);
    for call in seen.iter().filter(|it| it.call != GetterCall::Chained) {
        let buffer = match call.call {
            GetterCall::Size => Buffer::None,
            GetterCall::Read | GetterCall::ReadNoSize => Buffer::Exact,
            GetterCall::ReadLarger | GetterCall::ReadLargerNoSize => Buffer::Larger,
            _ => Buffer::Short(call.lent),
        };
        found(Anomaly::Returned(buffer, &(test.status)(call.result), size));
        if call.call == GetterCall::Size
            && call.succeeded()
            && !told(call).is_some_and(|size| output.allows(size))
        {
            found(Anomaly::Size(told(call)));
        } else if call.succeeded() && call.size.is_some() {
            found(Anomaly::Told(buffer, told(call), size));
        }
        // What follows would only repeat that the plainest read fails.
        if call.call == GetterCall::Read
            && !(call.succeeded() && told(call).is_none_or(|it| it >= size))
        {
            return;
        }
    }
    let is_read = |it: &&Observation| GetterCall::READS.contains(&it.call) && it.succeeded();
    let reads: Vec<&Observation> = seen.iter().filter(is_read).collect();
    if let Some(read) = buffer::spare(&reads, size) {
        found(Anomaly::Spare((size..read.lent).filter(|index| !read.kept(*index)).count()));
    }
    for member in output.members.iter().filter(|_| reads.len() > 1) {
        let starts = (0..size / output.stride).map(|element| element * output.stride);
        for start in starts.take(if member.size.is_some() { usize::MAX } else { 1 }) {
            let range =
                |it: &Member| start + it.offset..start + it.offset + it.size.unwrap_or(size);
            if let MemberKind::Tag(_) | MemberKind::Next = member.kind {
                if seen.iter().any(|call| range(member).any(|index| !call.kept(index))) {
                    found(Anomaly::Changed(member));
                }
                continue;
            }
            let bytes = |read: &Observation, it: &Member| {
                Vec::from_iter(range(it).map(|index| read.byte(index)))
            };
            // A member that the reads disagree on is a finding, and says nothing of the others.
            let name = member.path.rsplit('.').next().unwrap_or_default();
            let sibling = |other: &str| {
                let path = [member.path.strip_suffix(name)?, other].concat();
                let sibling = output.members.iter().find(|it| it.path == path)?;
                let [first, second] =
                    [reads[0], reads[1]].map(|read| number(&bytes(read, sibling)));
                Some(if first == second { first } else { 0 })
            };
            let mut value = bytes(reads[0], member);
            value.truncate(level_zero::significant(name, value.len(), sibling));
            if let (MemberKind::Name, Some(end)) =
                (&member.kind, value.iter().position(|it| *it == 0))
            {
                value.truncate(end + 1);
            }
            let is_unwritten =
                |at: &usize| buffer::is_unwritten(&reads, range(member).start + at, true);
            let unwritten: Vec<usize> = (0..value.len()).filter(is_unwritten).collect();
            found(match unwritten[..] {
                [first, ..] => Anomaly::Unwritten(member, unwritten.len(), &value[..first]),
                [] if reads.iter().any(|read| !bytes(read, member).starts_with(&value)) => {
                    Anomaly::Unstable(member)
                }
                [] => Anomaly::Value(member, &value),
            });
        }
    }
}
