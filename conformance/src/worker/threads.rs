//! The steps of several threads, which reach the harness interleaved.

use std::collections::BTreeMap;
use ur_conform_adapters::log::{self, Step};

/// The steps, given with their threads, so ordered that each call is followed by its own return.
/// While several threads run, each has its steps together, and one that is still in a call is last.
pub(super) fn untangle(steps: Vec<(i32, Step)>) -> Vec<Step> {
    let (mut caller, mut others) = (None, steps.iter());
    let is_interleaved = others.any(|(thread, step)| {
        let interrupts = caller.is_some_and(|caller| caller != *thread);
        caller = match step {
            Step::Call(_) | Step::NativeCall(..) => Some(*thread),
            Step::Return(..) => None,
            _ => caller,
        };
        interrupts
    });
    if !is_interleaved {
        return steps.into_iter().map(|(_, step)| step).collect();
    }
    let is_other = |step: &(i32, Step)| step.0 != steps[0].0;
    let first = steps.iter().position(is_other).unwrap_or(0);
    let end = steps.iter().rposition(is_other).map_or(0, |last| last + 1);
    let mut steps = steps.into_iter();
    let mut ordered = Vec::from_iter(steps.by_ref().take(first).map(|(_, step)| step));
    let mut threads: BTreeMap<i32, Vec<Step>> = BTreeMap::new();
    for (thread, step) in steps.by_ref().take(end - first) {
        threads.entry(thread).or_default().push(step);
    }
    let (calling, idle): (Vec<_>, Vec<_>) =
        threads.into_values().partition(|own| log::in_flight(own).is_some());
    ordered.extend(idle.into_iter().chain(calling).flatten());
    ordered.extend(steps.map(|(_, step)| step));
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;
    use ur_conform_expectations::ResultCode;

    #[test]
    fn each_call_gets_its_own_return_and_the_one_without_comes_last() {
        let call = |word| Step::NativeCall("f".into(), vec![word]);
        let result = |code| Step::Return("f".into(), ResultCode(code), Vec::new());
        let steps = vec![
            (1, call(1)),
            (1, result(1)),
            (3, call(3)),
            (2, call(2)),
            (4, call(4)),
            (3, result(3)),
            (4, result(4)),
        ];
        let expected = [call(1), result(1), call(3), result(3), call(4), result(4), call(2)];
        assert_eq!(untangle(steps), expected);
        assert_eq!(untangle(Vec::new()), []);
    }
}
