//! A log's steps as statements.

use super::calls::is_question;
use super::expression::{self, Writer, integer};
use crate::model::{DOCUMENTED, Finding};
use std::ops::Range;
use ur_conform_adapters::Handle;
use ur_conform_adapters::log::{Argument, Call, Data, Expectation, Step};
use ur_conform_expectations::{Check, ResultCode};

/// Why no small program shows a finding.
pub(super) type Unshown = String;

/// The steps of the cases before and after the one that has the step `at`.
fn other_cases(steps: &[Step], at: usize) -> [Range<usize>; 2] {
    let mut starts = (0..steps.len()).filter(|each| steps[*each] == Step::Case);
    let Some(own) = starts.clone().rfind(|start| *start <= at) else { return [0..0, 0..0] };
    let (first, next) = (starts.clone().next(), starts.find(|start| *start > at));
    [first.unwrap_or(own)..own, next.unwrap_or(steps.len())..steps.len()]
}

impl Writer<'_> {
    /// Writes `steps`. `culprit` is the one that shows a finding, with that finding.
    pub fn steps(
        &mut self,
        steps: &[Step],
        culprit: Option<(usize, &Finding)>,
    ) -> Result<(), Unshown> {
        // On the virtual GPU, the test passed under each schedule but the last.
        let last_try = steps.iter().rposition(|step| matches!(step, Step::Schedule(..)));
        // A crash may come of what an earlier case did.
        let alone = culprit.filter(|(_, finding)| finding.check != Check::Crash);
        let other_cases = alone.map(|(at, _)| other_cases(steps, at)).unwrap_or_default();
        for (at, step) in steps.iter().enumerate() {
            let is_other = other_cases.iter().any(|range| range.contains(&at));
            if (Some(at) < last_try || is_other) && !steps[..at].ends_with(&[Step::Shared]) {
                continue;
            }
            let blamed =
                |at| culprit.filter(|(culprit, _)| *culprit == at).map(|(_, finding)| finding);
            let is_past = culprit.is_some_and(|(culprit, _)| at > culprit);
            match step {
                // Such as the end of a handle that only the host's memory was given.
                Step::Call(call) if is_past && self.names_a_stranger(call) => {}
                Step::Call(call) => match (steps.get(at + 1), steps.get(at + 2)) {
                    (Some(Step::Return(_, result, outputs)), next) => {
                        let is_compared = matches!(next, Some(Step::Expect(expectation, _)) if !matches!(expectation, Expectation::Memory(..) | Expectation::Number(..)));
                        if is_compared || blamed(at + 1).is_some() || !self.is_incidental(call) {
                            let is_judged =
                                matches!(next, Some(Step::Expect(Expectation::Result(_), _)));
                            self.made(call, *result, outputs, is_judged, blamed(at + 1))?;
                        }
                    }
                    _ => {
                        let text = self.call(call);
                        self.fatal(&text);
                    }
                },
                Step::NativeCall(function, _) => {
                    return Err(format!("it is in {function}, a function of the native API"));
                }
                Step::Allocate(start, size) => {
                    let name = self.allocated(*start, *size);
                    self.line(format!("void *{name} = allocate({size});"));
                }
                Step::Store(start, data) => {
                    let (start, bytes) = (self.handle(*start, "void *"), self.data(data));
                    self.line(format!("memcpy({start}, {bytes}, {});", data.size()));
                }
                Step::Schedule(name, seed) => self.line(format!("schedule(\"{name}\", {seed});")),
                Step::Heap(0) => self.line("dirty_heap(0);".into()),
                // The program does that from its start, for the sake of the shared objects.
                Step::Heap(_) => {}
                Step::Variable(name, value) => self.line(match value {
                    Some(value) => {
                        format!("setenv(\"{name}\", {}, 1);", expression::string(value.as_bytes()))
                    }
                    None => format!("unsetenv(\"{name}\");"),
                }),
                Step::Pause(time) => self.line(format!("usleep({});", time.as_micros())),
                // Another finding of the test would end the program ahead of this one.
                Step::Expect(_, false) if blamed(at).is_none() => {}
                Step::Expect(expectation, _) => self.expectation(expectation),
                Step::Unreproducible(why) => return Err(why.to_string()),
                Step::Return(..) | Step::Query(_) | Step::Shared | Step::Case => {}
            }
        }
        Ok(())
    }

    /// Writes a call that did not return.
    pub fn fatal(&mut self, call: &str) {
        let function = call.trim_start_matches("reusing(").split('(').next().unwrap_or_default();
        self.line(format!("puts(\"expected {function} to return\");"));
        self.line(format!("result = {call};"));
        self.line("printf(\"got a return with %s\\n\", name_of(result));".into());
    }

    /// Whether a parameter of `call` is an object that no variable stands for.
    fn names_a_stranger(&self, call: &Call) -> bool {
        call.arguments.iter().any(|(_, value)| match value {
            Argument::Handle(handle) => !value.is_null() && self.variables.find(*handle).is_none(),
            _ => false,
        })
    }

    /// Whether `call` asks a device or platform something. That changes nothing that a test rests on.
    fn is_incidental(&self, call: &Call) -> bool {
        is_question(&call.function)
            && ["urDevice", "urPlatform", "urAdapter"]
                .iter()
                .any(|start| call.function.starts_with(start))
    }

    fn made(
        &mut self,
        call: &Call,
        result: ResultCode,
        outputs: &[Vec<u8>],
        is_judged: bool,
        blamed: Option<&Finding>,
    ) -> Result<(), Unshown> {
        let text = self.call(call);
        self.returned(call, outputs);
        self.results.push(result);
        self.first_size = call.arguments.iter().find_map(|(_, value)| {
            if let Argument::Output(..) = value { Some(outputs.first()?.len()) } else { None }
        });
        // The call may fail, but not with this result, which the header does not list for it.
        if let Some(finding) = blamed.filter(|finding| finding.expected == DOCUMENTED) {
            self.line(format!("result = {text};"));
            self.expect_other_result(result, &finding.expected);
            return Ok(());
        }
        // A failure that the test went on after is no part of the finding.
        let must_succeed = !is_judged && (result == ResultCode::SUCCESS || blamed.is_some());
        self.line(if must_succeed {
            format!("MUST({text});")
        } else {
            format!("result = {text};")
        });
        if let Some(finding) = blamed.filter(|_| result == ResultCode::SUCCESS) {
            // The test reasoned about what the call wrote, so the fault is there while it writes the same.
            let wrote = outputs
                .first()
                .filter(|bytes| bytes.len() <= 8)
                .map(|bytes| bytes.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte)));
            let wrote = wrote.filter(|wrote| {
                finding.got == wrote.to_string() || *wrote == 0 && finding.got == "NULL_HANDLE"
            });
            let wrote = wrote.ok_or("it rests on reasoning about several answers")?;
            let output = self.first_output();
            self.expect(
                &format!("{output} != {}", integer(wrote)),
                &finding.expected,
                &format!("decimal({output})"),
            );
        }
        Ok(())
    }

    fn expectation(&mut self, expectation: &Expectation) {
        match expectation {
            Expectation::Memory(start, data) => {
                let (start, bytes) = (self.handle(*start, "void *"), self.data(data));
                self.line(format!("compare({start}, {bytes}, {});", data.size()));
            }
            Expectation::Number(start, size, range) => {
                let number = format!("number_at({}, {size})", self.handle(*start, "void *"));
                self.within(&number, *range);
            }
            Expectation::Output(range) => self.within(&self.first_output(), *range),
            Expectation::Aligned(to) => {
                let rest = format!("{} % {to}", self.first_output());
                self.expect(
                    &format!("{rest} == 0"),
                    &format!("an address that is 0 past a multiple of {to}"),
                    &format!("decimal({rest})"),
                );
            }
            Expectation::Result(allowed) => self.expect_result(allowed),
        }
    }

    /// Holds the latest call to one of `allowed`, or to any error if there is none.
    pub fn expect_result(&mut self, allowed: &[ResultCode]) {
        let names: Vec<String> = allowed.iter().map(|code| self.result(*code)).collect();
        let (condition, expected) = match names.is_empty() {
            true => ("result != UR_RESULT_SUCCESS".into(), "an error".into()),
            false => (format!("result == {}", names.join(" || result == ")), names.join(" or ")),
        };
        self.expect(&condition, &expected, "name_of(result)");
    }

    /// Holds the latest call to any result but `wrong`.
    pub fn expect_other_result(&mut self, wrong: ResultCode, expected: &str) {
        let wrong = self.result(wrong);
        self.expect(&format!("result != {wrong}"), expected, "name_of(result)");
    }

    fn within(&mut self, number: &str, [least, most]: [u64; 2]) {
        let (condition, expected) = match (integer(least), integer(most)) {
            (only, _) if least == most => (format!("{number} == {only}"), least.to_string()),
            (from, _) if most == u64::MAX => {
                (format!("{number} >= {from}"), format!("at least {least}"))
            }
            (from, to) => {
                (format!("{number} >= {from} && {number} <= {to}"), format!("{least} to {most}"))
            }
        };
        self.expect(&condition, &expected, &format!("decimal({number})"));
    }

    /// Fails unless `condition` holds. `got` is an expression of type `const char *`.
    pub fn expect(&mut self, condition: &str, expected: &str, got: &str) {
        self.line(format!(
            "expect({condition}, {}, {got});",
            expression::string(expected.as_bytes())
        ));
    }

    fn first_output(&self) -> String {
        let size = self.first_size.unwrap_or(0).min(8);
        self.outputs
            .first()
            .map_or("0".into(), |output| format!("number_at(&{}, {size})", output.name))
    }

    fn data(&mut self, data: &Data) -> String {
        match data {
            Data::Bytes(bytes) => self.bytes(bytes),
            Data::Repeated { pattern, size } => {
                format!("repeated({}, {}, {size})", self.bytes(pattern), pattern.len())
            }
            Data::Counting { first, step, size } => {
                format!("counting({first:#x}, {step:#x}, {size})")
            }
        }
    }

    /// Names the host memory at `start`.
    pub fn allocated(&mut self, start: Handle, size: usize) -> String {
        let name = self.variables.fresh("host");
        self.variables.bind(start, size, name.clone());
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[rstest::rstest]
    #[case::before_all(0, [0..0, 0..0])]
    #[case::first(2, [1..1, 3..7])]
    #[case::middle(4, [1..3, 5..7])]
    #[case::last(6, [1..5, 7..7])]
    fn a_reproducer_leaves_out_the_other_cases(#[case] at: usize, #[case] left: [Range<usize>; 2]) {
        let steps =
            [0, 1, 0, 1, 0, 1, 0].map(|it| if it == 1 { Step::Case } else { Step::Heap(0) });
        assert_eq!(other_cases(&steps, at), left);
    }
}
