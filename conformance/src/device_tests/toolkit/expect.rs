//! The comparisons. Each is logged, so that a reproducer can make it too.
//!
//! A `function` here is the one that a finding blames.

use super::*;
use crate::model::Required;
use std::ops::RangeInclusive;
use ur_conform_adapters::log::{self, Expectation, Step};
use ur_conform_adapters::ur::number;

impl Trial<'_> {
    /// Holds the host's memory at `address` to `expected`.
    pub fn expect_memory(&self, function: &str, address: Handle, expected: &Data) -> Result {
        let (right, seen) = (expected.bytes(), self.load(address, expected.size()));
        log::record(|| Step::Expect(Expectation::Memory(address, expected.clone()), right == seen));
        if right == seen {
            return Ok(());
        }
        let mut wrong = (0..right.len()).filter(|at| right[*at] != seen[*at]);
        let (first, count) = (wrong.next().unwrap_or_default() / 4 * 4, 1 + wrong.count());
        let [is, not] = [&seen, &right].map(|bytes| number(&bytes[first..]) as u32);
        Stop::mismatch(function, "the right data", Got::WRONG_DATA).trying(format!(
            "{count} of {} bytes are wrong; the word at byte {first} is {is:#x}, not {not:#x}",
            right.len()
        ))
    }

    /// Reads `location` back with `queue`, and holds it to `expected`.
    pub fn expect_contents(
        &self,
        function: &str,
        queue: Handle,
        location: impl Into<Location>,
        expected: &Data,
    ) -> Result {
        self.expect_memory(function, self.read(queue, location, expected.size())?, expected)
    }

    /// Holds `size` bytes at `location` to keeping what `queue` writes to them.
    pub fn expect_to_keep(
        &self,
        queue: Handle,
        location: impl Into<Location>,
        size: usize,
    ) -> Result {
        let (location, data) = (location.into(), Data::noise(2, size));
        self.write(queue, location, &data)?;
        self.expect_contents(&location.reader(), queue, location, &data)
    }

    /// Holds `result`, that of the latest call, to one of `codes`, which UR requires `when`
    /// something is so. With no codes any refusal will do, and accepting is only doubtful.
    pub fn expect_refusal<T>(
        &self,
        result: Result<T, impl Into<Stop>>,
        codes: &[ResultCode],
        when: &str,
    ) -> Result {
        let got = match result.map_err(Into::into) {
            Ok(_) => ResultCode::SUCCESS,
            Err(stop) => stop.refusal().map(|(_, code)| code).ok_or(stop)?,
        };
        let holds = got != ResultCode::SUCCESS && (codes.is_empty() || codes.contains(&got));
        log::record(|| Step::Expect(Expectation::Result(codes.into()), holds));
        let (function, required) = (self.latest_function(), Required::Refusal(codes.into()));
        let clause = format!("UR: {function} returns {required} when {when}");
        match codes {
            _ if holds => Ok(()),
            [] => Stop::mismatch(function, required, got).doubtful().trying(when),
            _ => Stop::mismatch(function, required, got).citing(clause),
        }
    }

    /// Holds `address`, which the latest call gave, to a multiple of `alignment`.
    pub fn expect_aligned(&self, address: Handle, alignment: usize) -> Result {
        let holds = address.0.is_multiple_of(alignment);
        log::record(|| Step::Expect(Expectation::Aligned(alignment), holds));
        let required = format!("a multiple of {alignment}");
        if holds {
            Ok(())
        } else {
            Stop::mismatch(self.latest_function(), required, Got::MISALIGNED)
        }
    }

    /// Holds `value`, which the latest call wrote, to `range`.
    pub fn expect_output(&self, function: &str, value: u64, range: RangeInclusive<u64>) -> Result {
        within(function, value, range, Expectation::Output)
    }

    /// Holds the answer to `query` about `target`, if there is one, to `expected`.
    pub fn expect_answer(
        &self,
        function: &str,
        target: impl Into<Target>,
        query: QueryName,
        expected: u32,
    ) -> Result {
        let Some(answer) = self.session.number(target, query)? else { return Ok(()) };
        self.expect_output(function, answer, expected.into()..=expected.into())
            .trying(format!("the answer is to {query}"))
    }

    /// The unsigned number of `size` bytes at `address`.
    pub fn number_at(&self, address: Handle, size: usize) -> u64 {
        number(&self.load(address, size))
    }

    /// Holds the number of `size` bytes at `address` to `range`.
    pub fn expect_number(
        &self,
        function: &str,
        address: Handle,
        size: usize,
        range: RangeInclusive<u64>,
    ) -> Result {
        let expectation = |ends| Expectation::Number(address, size, ends);
        within(function, self.number_at(address, size), range, expectation)
    }
}

fn within(
    function: &str,
    value: u64,
    range: RangeInclusive<u64>,
    expectation: impl FnOnce([u64; 2]) -> Expectation,
) -> Result {
    let (holds, ends) = (range.contains(&value), range.into_inner().into());
    log::record(|| Step::Expect(expectation(ends), holds));
    if holds { Ok(()) } else { Stop::mismatch(function, Required::Within(ends), value) }
}
