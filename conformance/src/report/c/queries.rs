//! The statements that show a fault in a query.

use super::expression::{Writer, integer};
use super::steps::Unshown;
use super::variables::Local;
use super::witness::QueryCall;
use crate::model::{Finding, GetterCall, UNWRITTEN, UNWRITTEN_GOT};
use std::cmp::Ordering;
use ur_conform_adapters::log::{self, Argument, QueryStep, Step};
use ur_conform_adapters::{Handle, Target};
use ur_conform_expectations::{Check, Getter, Kind, ResultCode};

/// What a buffer has to spare, where only the value matters.
const ROOM: usize = 4096;

impl Writer<'_> {
    /// The getter of `step`, called as `call` says, with these C expressions for size and buffer.
    pub fn getter(
        &mut self,
        step: &QueryStep,
        call: GetterCall,
        size: &str,
        buffer: &str,
    ) -> String {
        let Target([first, second, third]) = step.target;
        let target =
            Target([if call == GetterCall::NullHandle { 0 } else { first }, second, third]);
        let number =
            if call == GetterCall::UnknownQuery { GetterCall::NO_QUERY } else { step.number };
        let mut rest: Vec<Argument> = vec![number.into()];
        rest.extend((!step.sizeless).then(|| self.verbatim(size)));
        rest.push(self.verbatim(if call.has_buffer() { buffer } else { "NULL" }));
        rest.push(self.verbatim(if call.has_size_pointer() { "&size_ret" } else { "NULL" }));
        self.locals.extend(call.has_size_pointer().then_some(Local::SizeRet));
        let function = if step.sizeless { "urUSMPoolGetInfoExp" } else { step.getter.function() };
        let arity = self.table.parameters(function).map_or(0, <[_]>::len);
        self.call(&log::Call::of_getter(function, arity, target, rest))
    }

    /// Writes the call that shows `finding`, and what it has to do.
    pub fn query(&mut self, witness: &QueryCall<'_>, finding: &Finding) -> Result<(), Unshown> {
        let (step, call, ty) = (witness.step, witness.call, &witness.query.ty);
        match (finding.check, call) {
            (Check::Rule, GetterCall::Retained | GetterCall::Released) => {
                return self.counted(witness, finding);
            }
            (Check::String | Check::Domain | Check::Rule | Check::Native, _) => {
                return self.values(std::slice::from_ref(witness), finding);
            }
            _ => {}
        }
        let (size, fill) = (self.size(witness), format!("{:#x}", call.fill()));
        if call.has_buffer() {
            self.lend(step, &witness.lent().to_string(), &fill);
        }
        let text = self.getter(step, call, &size, "buffer");
        if finding.got == UNWRITTEN_GOT {
            self.line(format!("size_ret = {};", integer(UNWRITTEN as u64)));
        }
        let Some(seen) = witness.seen else {
            self.fatal(&text);
            return Ok(());
        };
        self.line(format!("result = {text};"));
        self.results.push(seen.result);
        let (expected, size_ret) = (finding.expected.as_str(), "decimal(size_ret)");
        let is_result = finding.got == seen.result.to_string()
            && finding.check != Check::Size
            && seen.result.name().is_some();
        match (
            finding.check,
            ResultCode::named(expected).filter(|code| code.name() == Some(expected)),
        ) {
            (Check::Read, _) if is_result => self.expect(
                "result == asked",
                "the result that asking for the size gave",
                "name_of(result)",
            ),
            (Check::Read, _) => {
                self.expect("size_ret == size", "the size that asking gave", size_ret)
            }
            (Check::Supported, Some(ResultCode::SUCCESS)) if witness.query.optional => {
                self.expect_result(&[ResultCode::SUCCESS, ResultCode::UNSUPPORTED_ENUMERATION])
            }
            (_, Some(code)) => self.expect_result(&[code]),
            (Check::Supported | Check::ShortBuffer | Check::Arguments, None) if is_result => {
                self.expect_other_result(seen.result, expected)
            }
            (Check::Size, _) => {
                let sound = match ty.size() {
                    Some(size) => format!("size_ret == {size}"),
                    None => format!(
                        "size_ret != {} && size_ret % {} == 0",
                        integer(seen.size.unwrap_or(0) as u64),
                        ty.stride()
                    ),
                };
                self.expect(
                    &format!("result != UR_RESULT_SUCCESS || ({sound})"),
                    &format!("a size of {expected}"),
                    size_ret,
                );
            }
            (Check::Bounds, _) => {
                let end = witness.size().map_or(witness.lent(), |size| size.min(witness.lent()));
                let changed = format!(
                    "changed(buffer - GUARD, GUARD, {fill}) + changed(buffer + {end}, GUARD, {fill})"
                );
                self.expect(
                    &format!("{changed} == 0"),
                    "0 bytes changed outside the answer",
                    &format!("decimal({changed})"),
                );
            }
            (Check::ShortBuffer, _) => {
                let changed = format!("changed(buffer, {size}, {fill})");
                self.expect(
                    &format!("{changed} == 0"),
                    "0 bytes changed in a buffer that is refused",
                    &format!("decimal({changed})"),
                );
            }
            (Check::Written, _) => self.written(witness, &size),
            (Check::Stable, _) => self.stable(witness, &size),
            (Check::Handle, _) => self.handles(witness, finding)?,
            (check, _) => return Err(format!("the check `{check}` has no counterpart in C")),
        }
        Ok(())
    }

    /// Writes `reads`, and fails while all give the values that they gave.
    pub fn values(&mut self, reads: &[QueryCall<'_>], finding: &Finding) -> Result<(), Unshown> {
        if let [first, second] = reads
            && first.query.getter == Getter::Profiling
        {
            return self.order([first, second], finding);
        }
        self.locals.insert(Local::Unchanged);
        self.line("unchanged = true;".into());
        for read in reads {
            let Some((seen, size)) = read.seen.filter(|seen| seen.succeeded()).zip(read.size())
            else {
                continue;
            };
            let bytes = seen.bytes(size);
            let moves = read
                .record
                .saw(GetterCall::ReadLargerNoSize)
                .is_some_and(|later| later.bytes(size) != bytes && read.query.live);
            if moves
                || read.query.getter == Getter::Profiling && bytes.iter().any(|byte| *byte != 0)
            {
                return Err(format!("{} is another value in every run", read.query.name));
            }
            self.lend(read.step, &(size + ROOM).to_string(), &format!("{:#x}", seen.call.fill()));
            let text = self.getter(
                read.step,
                GetterCall::Read,
                &if read.query.ty.size().is_some() { size } else { size + ROOM }.to_string(),
                "buffer",
            );
            self.line(format!("result = {text};"));
            let was = self.bytes(&bytes);
            self.line(format!("unchanged &= result == UR_RESULT_SUCCESS && size_ret == {size} && !memcmp(buffer, {was}, {size});"));
        }
        let got = [Some(finding.got.as_str()), finding.detail.as_deref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(": ");
        self.expect(
            "!unchanged",
            &finding.expected,
            &super::expression::string(crate::text::clipped(&got).as_bytes()),
        );
        Ok(())
    }

    /// Times differ in every run, so the fault is there while two are in the order that they were.
    fn order(&mut self, reads: [&QueryCall<'_>; 2], finding: &Finding) -> Result<(), Unshown> {
        let times = reads.map(|read| read.query.ty.decode(&read.seen?.bytes(8))?.number());
        let [Some(first), Some(second)] = times else { return Err("a time is missing".into()) };
        self.lend(reads[0].step, "16", "0");
        for (read, buffer) in reads.into_iter().zip(["buffer", "buffer + 8"]) {
            let text = self.getter(read.step, GetterCall::Read, "8", buffer);
            self.line(format!("MUST({text});"));
        }
        let unlike = match first.cmp(&second) {
            Ordering::Less => ">=",
            Ordering::Equal => "!=",
            Ordering::Greater => "<=",
        };
        self.expect(
            &format!("number_at(buffer, 8) {unlike} number_at(buffer + 8, 8)"),
            &finding.expected,
            "\"the times in another order\"",
        );
        Ok(())
    }

    /// Asks for the size first, as the suite did, and gives the expression for `propSize`.
    fn size(&mut self, witness: &QueryCall<'_>) -> String {
        let stated = witness.stated();
        if witness.call == GetterCall::Size || witness.record.saw(GetterCall::Size).is_none() {
            return stated.to_string();
        }
        let text = self.getter(witness.step, GetterCall::Size, "0", "NULL");
        self.locals.extend([Local::Asked, Local::Size]);
        self.line(format!("asked = {text};"));
        self.line("size = size_ret;".into());
        match witness.size() {
            Some(size) if size == stated => "size".into(),
            Some(size) if size == stated + 1 => "size - 1".into(),
            _ => stated.to_string(),
        }
    }

    fn lend(&mut self, step: &QueryStep, size: &str, fill: &str) {
        self.locals.insert(Local::Buffer);
        self.line(format!("buffer = guarded({size}, {fill});"));
        if let Some(pointer) = step.input {
            let pointer = self.handle(pointer, "void *");
            self.line(format!("*(void **)buffer = {pointer};"));
        }
    }

    /// Reads again into a buffer of another fill, and keeps the first one as `earlier`.
    fn again(&mut self, witness: &QueryCall<'_>, size: &str, fill: u8) {
        self.locals.insert(Local::Earlier);
        self.line("earlier = buffer;".into());
        self.lend(witness.step, &witness.lent().to_string(), &format!("{fill:#x}"));
        let text = self.getter(witness.step, GetterCall::Read, size, "buffer");
        self.line(format!("result = {text};"));
    }

    fn written(&mut self, witness: &QueryCall<'_>, size: &str) {
        let (length, fill) = (witness.size().unwrap_or(0), witness.call.fill());
        let reads: Vec<_> = GetterCall::READS
            .iter()
            .filter_map(|call| witness.record.saw(*call))
            .filter(|read| read.succeeded())
            .collect();
        // Padding stays unwritten in a right answer too, so fewer such bytes than now will do.
        let is_padded = matches!(*witness.query.ty.kind, Kind::Record { .. });
        let now = if !is_padded {
            1
        } else {
            (0..length).filter(|at| reads.iter().all(|read| read.kept(*at))).count().max(1)
        };
        self.again(witness, size, !fill);
        let count = format!("unwritten(earlier, buffer, size_ret, {fill:#x})");
        self.expect(
            &format!("result != UR_RESULT_SUCCESS || {count} < {now}"),
            "0 bytes of the answer left unwritten",
            &format!("decimal({count})"),
        );
    }

    fn stable(&mut self, witness: &QueryCall<'_>, size: &str) {
        // An answer may depend on what was asked before it.
        let is_other = |query: &&ur_conform_expectations::Query| {
            query.getter == witness.step.getter && query.number != witness.step.number
        };
        if let Some(other) = self.table.queries.iter().find(is_other) {
            let text = self.getter(
                &QueryStep { number: other.number, ..witness.step.clone() },
                GetterCall::Size,
                "0",
                "NULL",
            );
            self.line(format!("{text};"));
        }
        self.locals.insert(Local::Asked);
        self.line("asked = result;".into());
        self.again(witness, size, witness.call.fill());
        self.expect("result == asked", "the same result twice", "name_of(result)");
        self.line(format!("compare(buffer, earlier, {});", witness.lent()));
    }

    fn handles(&mut self, witness: &QueryCall<'_>, finding: &Finding) -> Result<(), Unshown> {
        let named = |name: &str| {
            witness.step.objects.iter().find(|(own, _)| own == name).map(|(_, handle)| *handle)
        };
        let wanted = finding.expected.split(',').next().unwrap_or_default();
        let (relation, handle) =
            match (named(wanted), finding.got.split(',').next().and_then(named)) {
                (Some(right), _) => ("==", right),
                (None, Some(wrong)) => ("!=", wrong),
                (None, None) => return Err("the right object has no name in it".into()),
            };
        let handle =
            if handle == Handle::NULL { "NULL".into() } else { self.handle(handle, "void *") };
        let holds =
            format!("result != UR_RESULT_SUCCESS || *(void **)buffer {relation} (void *){handle}");
        self.expect(&holds, &finding.expected, "*(void **)buffer ? \"another object\" : \"NULL\"");
        Ok(())
    }

    /// Reads a reference count before and after each of the retain and the release.
    fn counted(&mut self, witness: &QueryCall<'_>, finding: &Finding) -> Result<(), Unshown> {
        let changes = |step: &Step| matches!(step, Step::Call(call) if call.function.contains("Retain") || call.function.contains("Release"));
        let steps = &witness.record.steps;
        self.locals.insert(Local::Size);
        self.lend(witness.step, "4", "0");
        let read = format!("MUST({});", self.getter(witness.step, GetterCall::Read, "4", "buffer"));
        self.line(read.clone());
        for (at, relation) in (0..steps.len()).filter(|at| changes(&steps[*at])).zip([">", "<"]) {
            self.line("size = number_at(buffer, 4);".into());
            self.steps(&steps[at..steps.len().min(at + 2)], None)?;
            self.line(read.clone());
            self.expect(
                &format!("number_at(buffer, 4) {relation} size"),
                &finding.expected,
                "decimal(number_at(buffer, 4))",
            );
        }
        Ok(())
    }
}
