//! What the kernels of `real.h` are given to compute, and what must come out.
//!
//! The host uses only the operations whose results IEEE 754 fixes, on normal numbers. For these,
//! rounding to a double and then to a narrower format is the same as rounding once.

use super::precision::{Precision, power_of_two};
use std::ops::RangeInclusive;

/// How many operands are made up for an operation.
const SAMPLES: u64 = 24;

/// The kernel `OPERATIONS` has these, by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Sqrt,
    Fma,
    ToNearest,
    ToZero,
    Upward,
    Downward,
}

use Operation::*;

/// One computation.
#[derive(Clone, Debug)]
pub(super) struct Case {
    /// What is computed, as a finding names it.
    pub name: &'static str,
    /// What the kernel calls that.
    pub number: u64,
    /// The bits of the operands.
    pub operands: Vec<u64>,
    /// The bits that the result may have, unless it is to be any NaN.
    pub result: Option<RangeInclusive<u64>>,
}

impl Operation {
    fn case(self, operands: Vec<u64>, result: Option<RangeInclusive<u64>>) -> Case {
        #[rustfmt::skip]
        let names = [
            "ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "SQRT", "FMA",
            "CONVERT_RTE", "CONVERT_RTZ", "CONVERT_RTP", "CONVERT_RTN",
        ];
        Case { name: names[self as usize], number: self as u64, operands, result }
    }

    /// The result is to be within `ulps` of the true one. With 0 it is correctly rounded.
    fn on(self, precision: Precision, operands: &[f64], ulps: f64) -> Case {
        let value = match (self, operands) {
            (Add, [x, y]) => x + y,
            (Subtract, [x, y]) => x - y,
            (Multiply, [x, y]) => x * y,
            (Divide, [x, y]) => x / y,
            (Sqrt, [x]) => x.sqrt(),
            (Fma, [x, y, z]) => x.mul_add(*y, *z),
            _ => panic!("{self:?} does not take {operands:?}"),
        };
        let result = match value.is_normal() {
            true => precision.around(value, ulps),
            false => precision.encode(value)..=precision.encode(value),
        };
        let operands = operands.iter().map(|operand| precision.encode(*operand)).collect();
        self.case(operands, (!value.is_nan()).then_some(result))
    }

    /// The same for made-up operands that have `fraction` bits after the point.
    fn sampled(self, precision: Precision, fraction: u32, ulps: f64) -> impl Iterator<Item = Case> {
        pairs(fraction, -2..=2).map(move |[x, y]| match self {
            Sqrt => self.on(precision, &[x.abs()], ulps),
            _ => self.on(precision, &[x, y], ulps),
        })
    }
}

/// Bits with no pattern, which are the same in every run.
fn noise(index: u64) -> u64 {
    let bits = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
}

/// Numbers of either sign, whose last 1 is `fraction` bits after the point.
fn pairs(fraction: u32, exponents: RangeInclusive<i32>) -> impl Iterator<Item = [f64; 2]> {
    let exponents = Vec::from_iter(exponents);
    let number = move |index| {
        let bits = noise(index);
        let digits = (bits >> (63 - fraction) | 1 << fraction | 1) as f64;
        let exponent = exponents[(bits >> 1) as u8 as usize % exponents.len()];
        digits * power_of_two(exponent - fraction as i32) * if bits & 1 == 0 { 1.0 } else { -1.0 }
    };
    (0..SAMPLES).map(move |index| [number(2 * index), number(2 * index + 1)])
}

/// What holds in any rounding mode, and however loosely a device divides.
pub(super) fn arithmetic(precision: Precision) -> Vec<Case> {
    let (all, mut cases) = (precision.fraction(), Vec::new());
    for operation in [Add, Subtract, Multiply] {
        // With so few bits nothing has to be rounded.
        cases.extend(operation.sampled(precision, all / 2 - 1, 0.0));
        cases.extend(operation.sampled(precision, all, 1.0));
    }
    let half_of_the_bits = power_of_two(all as i32 / 2);
    cases.extend(divide_and_sqrt(precision, [half_of_the_bits; 2]));
    cases
}

pub(super) fn divide_and_sqrt(precision: Precision, [divide, sqrt]: [f64; 2]) -> Vec<Case> {
    let all = precision.fraction();
    Divide.sampled(precision, all, divide).chain(Sqrt.sampled(precision, all, sqrt)).collect()
}

/// A device that can round to nearest does so by default.
pub(super) fn to_nearest(precision: Precision) -> Vec<Case> {
    let ulp = precision.ulp(1.0);
    let ties = [1.0, 1.0 + ulp].map(|x| Add.on(precision, &[x, ulp / 2.0], 0.0));
    let sampled = |operation: Operation| operation.sampled(precision, precision.fraction(), 0.0);
    let sampled = [Add, Subtract, Multiply].into_iter().flat_map(sampled);
    sampled.chain(ties).chain(conversions(precision, &[ToNearest])).collect()
}

/// Integers of the precision's own size, most of which it cannot hold, rounded in each of `modes`.
pub(super) fn conversions(precision: Precision, modes: &[Operation]) -> Vec<Case> {
    let first_gap = 2_i64 << precision.fraction();
    let chosen = [5, first_gap + 1, first_gap + 2, first_gap + 3, (precision.sign() - 1) as i64];
    let made_up = (0..SAMPLES / 2).map(|index| (noise(index) >> (65 - precision.bits())) as i64);
    let integers = chosen.into_iter().chain(made_up).flat_map(|n| [n, -n]);
    let case = |mode: Operation, n: i64| {
        let gap = 1_i128 << n.unsigned_abs().max(1).ilog2().saturating_sub(precision.fraction());
        let (below, rest) = (i128::from(n).div_euclid(gap), i128::from(n).rem_euclid(gap));
        let up = match mode {
            ToNearest => 2 * rest + (below & 1) > gap,
            ToZero => n < 0,
            _ => mode == Upward,
        };
        let bits = precision.encode(((below + i128::from(up && rest > 0)) * gap) as f64);
        mode.case(vec![n as u64 & u64::MAX >> (64 - precision.bits())], Some(bits..=bits))
    };
    integers.flat_map(|n| modes.iter().map(move |mode| case(*mode, n))).collect()
}

/// Subnormal operands and results. They are given as bits, since a driver in this process may have
/// made the host flush them.
pub(super) fn subnormals(precision: Precision) -> Vec<Case> {
    let (least_normal, minus) = (1 << precision.fraction(), precision.sign());
    let [half, four] = [0.5, 4.0].map(|value| precision.encode(value));
    [
        (Add, [3, 5], 8),
        (Add, [least_normal - 1, 1], least_normal),
        (Subtract, [least_normal, least_normal + 1], minus | 1),
        (Multiply, [least_normal, half], least_normal / 2),
        (Multiply, [minus | (least_normal / 4), four], minus | least_normal),
    ]
    .map(|(operation, operands, result)| operation.case(operands.into(), Some(result..=result)))
    .into()
}

/// Infinities and NaNs. Only a device that rounds to nearest must have a sum overflow to infinity.
pub(super) fn non_finite(precision: Precision, rounds_to_nearest: bool) -> Vec<Case> {
    const INF: f64 = f64::INFINITY;
    let rows: [(Operation, &[f64]); 11] = [
        (Add, &[INF, 1.0]),
        (Add, &[f64::NAN, 1.0]),
        (Subtract, &[1.0, INF]),
        (Subtract, &[INF, INF]),
        (Multiply, &[-INF, 2.0]),
        (Multiply, &[0.0, INF]),
        (Divide, &[-1.0, 0.0]),
        (Divide, &[1.0, INF]),
        (Divide, &[0.0, 0.0]),
        (Sqrt, &[INF]),
        (Sqrt, &[-1.0]),
    ];
    let infinity = precision.encode(INF);
    let overflow = Add.case(vec![infinity - 1; 2], Some(infinity..=infinity));
    let cases =
        rows.into_iter().map(|(operation, operands)| operation.on(precision, operands, 0.0));
    cases.chain(rounds_to_nearest.then_some(overflow)).collect()
}

/// What rounding a product loses. That is exact and never 0, but it is 0 if the product is rounded
/// before the sum. The operands are large enough for it to be a normal number.
pub(super) fn fused(precision: Precision) -> Vec<Case> {
    let case = |[x, y]: [f64; 2]| Fma.on(precision, &[x, y, -precision.round(x * y)], 0.0);
    pairs(precision.fraction(), 4..=6).map(case).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Precision::{Double, Half, Single};
    use rstest::rstest;

    /// A device need not have subnormals for any other test, nor round them in any one way.
    #[rstest]
    fn other_cases_have_no_subnormal(#[values(Half, Single, Double)] precision: Precision) {
        for case in [arithmetic(precision), fused(precision)].concat() {
            let result = case.result.clone().unwrap();
            for bits in case.operands.iter().chain([result.start(), result.end()]) {
                let size = bits & !precision.sign();
                let is_normal = size >> precision.fraction() > 0;
                assert!(is_normal || size == 0 && case.name != "FMA", "{case:?}");
            }
        }
    }

    #[rstest]
    #[case(ToNearest, [0x6800, 0xe800, 0x6801, 0xe801, 0x6802, 0xe802])]
    #[case(ToZero, [0x6800, 0xe800, 0x6801, 0xe801, 0x6801, 0xe801])]
    #[case(Upward, [0x6801, 0xe800, 0x6801, 0xe801, 0x6802, 0xe801])]
    #[case(Downward, [0x6800, 0xe801, 0x6801, 0xe801, 0x6801, 0xe802])]
    fn each_mode_rounds_2049_to_2051_its_own_way(#[case] mode: Operation, #[case] bits: [u64; 6]) {
        let results = conversions(Half, &[mode]).into_iter().map(|case| case.result.unwrap());
        assert_eq!(Vec::from_iter(results)[2..8], bits.map(|bits| bits..=bits));
    }
}
