//! Makes a call into guarded memory in each way that the contract covers, and notes the breaches.

use super::super::driver::is_refusal;
use super::super::live::{LONGEST, blank};
use super::members::{self, FILLS};
use crate::Outcome;
use crate::guard::Guarded;
use level_zero_sys::{CType, Field, Kind, ze_result_t};
use std::ptr::null_mut;
use ur_conform_expectations::{Breach, Check, Severity};

/// An `stype` that no specification gives out, for a structure that a driver must pass over.
const FOREIGN: u32 = 0x7fff_fffe;
/// Too many elements are the next multiple of this, so that a count which comes back unchanged
/// is the same finding on a machine with one device and on one with eight.
const ROUND: u32 = 16;

pub struct Trial {
    call: &'static str,
    /// The bindings know every flag of this driver's version.
    known: bool,
    /// The driver may refuse the call.
    optional: bool,
    /// The call is an extension's. The driver lists that for all its devices at once.
    extension: bool,
    /// Why it is no fault if the call is never made, or is not supported.
    excuse: Option<String>,
    memory: Option<Guarded>,
    checks: Vec<Check>,
    breaches: Vec<Breach>,
}

/// What one call did.
struct Seen {
    result: ze_result_t,
    count: u32,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Trial {
    pub fn new(call: &'static str, known: bool, optional: bool, extension: bool) -> Self {
        let (excuse, memory, checks, breaches) = Default::default();
        Self { call, known, optional, extension, excuse, memory, checks, breaches }
    }

    pub fn excuse(&mut self, reason: &str) {
        self.excuse = Some(reason.into());
    }

    pub fn outcome(mut self) -> Outcome {
        self.checks.sort();
        self.checks.dedup();
        match self.excuse {
            Some(reason) if self.checks.is_empty() => Outcome::Unsupported(reason),
            _ => Outcome::Ran(self.checks, self.breaches),
        }
    }

    /// Tries a call that fills one `T`.
    pub fn one<T: CType>(&mut self, call: impl Fn(*mut T) -> ze_result_t) {
        if self.contents(1, &|_, out| call(out)) {
            self.chain(1, &|_, out| call(out));
        }
    }

    /// Tries a call that fills a `T` which is chained to its own structure.
    pub fn chained<T: CType>(&mut self, call: impl Fn(*mut T) -> ze_result_t) {
        self.contents(1, &|_, out| call(out));
    }

    /// Tries a call that fills a `T` which is second in a chain, behind an unknown structure.
    pub fn second<T: CType>(&mut self, call: impl Fn(*mut T) -> ze_result_t) {
        let call = |_, second: *mut T| {
            let mut first = [0; 64];
            first[..2].copy_from_slice(&[FOREIGN as usize, second.expose_provenance()]);
            call(first.as_mut_ptr().cast())
        };
        // No clause says what a driver does on meeting a structure that it does not know.
        if self.offer(1, FILLS[0], 0, &call).result.ok().is_ok() {
            self.contents(1, &call);
        }
        self.checks.push(Check::Bounds);
        for breach in self.breaches.iter_mut().filter(|it| it.check != Check::Bounds) {
            (breach.severity, breach.clause) = (Severity::Warning, None);
        }
    }

    /// Tries a call that counts and lists `T`s.
    pub fn list<T: CType>(&mut self, call: impl Fn(*mut u32, *mut T) -> ze_result_t) {
        let mut total = 0;
        if !self.succeeded(call(&mut total, null_mut())) {
            return;
        }
        let plausible = format!("a count of at most {LONGEST}");
        if !self.hold(Check::Size, total <= LONGEST, &plausible, total) {
            return;
        }
        if total > 0 {
            if !self.contents(total, &call) {
                return;
            }
            self.chain(total, &call);
        }

        for (offered, what) in [(0, "0"), ((total + 1).next_multiple_of(ROUND), "too many")] {
            let seen = self.offer(offered, FILLS[0], 0, &call);
            let expected = format!("SUCCESS when given {what}");
            if self.hold(Check::Read, seen.result.ok().is_ok(), &expected, seen.result) {
                let expected = format!("the count {total} when given {what}");
                self.hold(Check::Size, seen.count == total, &expected, seen.count);
            }
            let pairs = seen.before.iter().zip(&seen.after).skip(total as usize * size_of::<T>());
            let changed = pairs.filter(|(before, after)| before != after).count();
            if changed > 0 {
                let expected = "no change to the spare elements";
                self.note(
                    Breach::error(Check::Bounds, self.call, expected, changed)
                        .at(Severity::Warning),
                );
            }
        }

        if total > 1 {
            let seen = self.offer(total - 1, FILLS[0], 0, &call);
            let expected = "SUCCESS when given too few";
            let succeeded =
                self.hold(Check::ShortBuffer, seen.result.ok().is_ok(), expected, seen.result);
            // The specification limits the elements and is silent on the count, but a caller that
            // loops to a greater count reads past its array.
            if succeeded && seen.count != total - 1 {
                let expected = format!("the count {} when given that many", total - 1);
                self.note(
                    Breach::error(Check::ShortBuffer, self.call, expected, seen.count)
                        .at(Severity::Warning),
                );
            }
        }
    }

    /// Has `count` elements filled, and judges their members. False if the call failed.
    fn contents<T: CType>(
        &mut self,
        count: u32,
        call: &dyn Fn(*mut u32, *mut T) -> ze_result_t,
    ) -> bool {
        let all = FILLS.map(|fill| self.offer(count, fill, 0, call));
        if !all.iter().all(|seen| self.succeeded(seen.result)) {
            return false;
        }
        // The elements beyond a count that came back lower are not meant to be written.
        if all[0].count != count {
            let expected = format!("the count {count} when given that many");
            return self.hold(Check::Size, false, &expected, all[0].count);
        }
        for start in (0..all[0].after.len()).step_by(size_of::<T>()) {
            let element = all.each_ref().map(|seen| &seen.after[start..][..size_of::<T>()]);
            let (checks, breaches) = members::judge::<T>(self.call, element, self.known);
            self.checks.extend(checks);
            breaches.into_iter().for_each(|breach| self.note(breach));
        }
        true
    }

    /// A driver that clears the whole structure leaves a null `pNext` as it was, so this gives
    /// it one that is not null. It may refuse a structure that it does not know.
    fn chain<T: CType>(&mut self, count: u32, call: &dyn Fn(*mut u32, *mut T) -> ze_result_t) {
        if inputs::<T>().next().is_some() {
            let mut foreign = [0_u64; 64];
            let foreign = foreign.as_mut_ptr();
            // SAFETY: the array is ours, and starts where an `stype` would.
            unsafe { foreign.cast::<u32>().write(FOREIGN) };
            self.offer(count, FILLS[0], foreign.expose_provenance(), call);
        }
    }

    /// Calls with `count` elements of `fill`, whose `pNext` is `next`. Notes any forbidden write.
    fn offer<T: CType>(
        &mut self,
        mut count: u32,
        fill: u8,
        next: usize,
        call: &dyn Fn(*mut u32, *mut T) -> ze_result_t,
    ) -> Seen {
        let before = blank::<T>(fill, next).repeat(count as usize);
        let memory = self.memory.get_or_insert_default();
        let out = memory.lend(before.len(), fill);
        // SAFETY: that many bytes have just been lent.
        unsafe { out.copy_from_nonoverlapping(before.as_ptr(), before.len()) };
        let offered = count;
        let result = call(&mut count, out.cast());
        let (after, overrun) = (memory.bytes().to_vec(), memory.overrun());

        if let Some(overrun) = overrun {
            let expected = format!("no write outside the {} bytes given", before.len());
            let detail = format!(
                "given {offered} of {}, it wrote up to {} bytes before and {} after",
                T::spelling(),
                overrun.before,
                overrun.after
            );
            let reach = overrun.after.max(overrun.before);
            self.note(Breach::error(Check::Bounds, self.call, expected, reach).because(detail));
        }
        for (before, after) in before.chunks(size_of::<T>()).zip(after.chunks(size_of::<T>())) {
            for Field { name, offset, size, .. } in inputs::<T>() {
                if before[*offset..][..*size] != after[*offset..][..*size] {
                    let expected = "no change to stype or pNext";
                    // No clause forbids it, though a caller that uses the chain again is misled.
                    let breach = Breach::error(Check::Bounds, self.call, expected, name);
                    self.note(breach.at(Severity::Warning));
                }
            }
        }
        Seen { result, count, before, after }
    }

    fn succeeded(&mut self, result: ze_result_t) -> bool {
        if self.optional && is_refusal(result) {
            self.excuse(&format!("{} returned {result}", self.call));
            return false;
        }
        self.checks.push(Check::Bounds);
        if self.extension && result == ze_result_t::ERROR_UNSUPPORTED_FEATURE {
            let breach = Breach::error(Check::Supported, self.call, "SUCCESS", result);
            self.note(breach.at(Severity::Warning));
            return false;
        }
        self.hold(Check::Supported, result.ok().is_ok(), "SUCCESS", result)
    }

    fn hold(&mut self, check: Check, holds: bool, expected: &str, got: impl ToString) -> bool {
        self.checks.push(check);
        if !holds {
            self.note(Breach::error(check, self.call, expected, got));
        }
        holds
    }

    /// A fault shows in every call and every element, and is told once.
    fn note(&mut self, mut breach: Breach) {
        if breach.severity == Severity::Error {
            let clause = format!("Level Zero, {}: {}", self.call, clause(breach.check));
            breach = breach.citing(clause);
        }
        let key = |it: &Breach| (it.check, it.severity, it.got.clone());
        self.checks.push(breach.check);
        if !self.breaches.iter().any(|noted| key(noted) == key(&breach)) {
            self.breaches.push(breach);
        }
    }
}

/// `stype` and `pNext`, if `T` has them.
fn inputs<T: CType>() -> impl Iterator<Item = &'static Field> {
    let fields = if let Kind::Record(fields) = T::KIND { fields } else { &[] };
    fields.iter().filter(|field| matches!(field.kind, Kind::Input))
}

/// What the specification of each of these calls requires, in our words.
fn clause(check: Check) -> &'static str {
    match check {
        Check::Supported => "valid arguments meet none of the conditions of its errors",
        Check::Size | Check::Read => {
            "a count tells how many there are, and the driver corrects one that is 0 or too great"
        }
        Check::ShortBuffer => "given too small a count, the driver retrieves that many",
        Check::Bounds => "the driver fills the structure, or at most `count` of them",
        Check::Written => "the member is an output",
        Check::String => "a name is a C string",
        _ => "the member holds one of its type's values, or a combination of its flags",
    }
}
