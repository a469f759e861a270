//! The three floating-point formats, and their numbers as bits.

use std::ops::RangeInclusive;
use ur_conform_expectations::{QueryName, queries};

/// One of IEEE 754's binary formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Precision {
    Half,
    Single,
    Double,
}

use Precision::{Double, Half, Single};

impl Precision {
    /// The query by which a device claims it.
    pub const fn query(self) -> QueryName {
        [queries::HALF_FP_CONFIG, queries::SINGLE_FP_CONFIG, queries::DOUBLE_FP_CONFIG]
            [self as usize]
    }

    pub fn bits(self) -> u32 {
        16 << self as u32
    }

    /// The number of bits after the point.
    pub fn fraction(self) -> u32 {
        [10, 23, 52][self as usize]
    }

    /// The bit of the sign.
    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The bits of the number that is nearest to `value`. A tie goes to the even one.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Double => value.to_bits(),
            Single => (value as f32).to_bits().into(),
            Half if value.is_nan() => 0x7e00,
            Half => {
                let size = value.abs().min(65536.0);
                let exponent = exponent(size).max(-14);
                let units = (size * power_of_two(10 - exponent)).round_ties_even() as u64;
                // The leading bit of a normal number carries into the exponent.
                let magnitude = (((exponent + 14) as u64) << 10) + units;
                u64::from(value.is_sign_negative()) << 15 | magnitude
            }
        }
    }

    /// The number that is nearest to `value`, which is in the normal range.
    pub fn round(self, value: f64) -> f64 {
        (value / self.ulp(value)).round_ties_even() * self.ulp(value)
    }

    /// The bits of the numbers within `ulps` of `value`, where none of them is 0. The ends are
    /// rounded, which may allow half an ulp more.
    pub fn around(self, value: f64, ulps: f64) -> RangeInclusive<u64> {
        let error = (ulps * self.ulp(value)).copysign(value);
        self.encode(value - error)..=self.encode(value + error)
    }

    /// The distance between the numbers around `value`.
    pub fn ulp(self, value: f64) -> f64 {
        power_of_two(exponent(value) - self.fraction() as i32)
    }
}

fn exponent(value: f64) -> i32 {
    (value.abs().to_bits() >> 52) as i32 - 1023
}

/// Unlike `powi`, this is exact on every host.
pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023).max(1) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case(1.0, 0x3c00)]
    #[case(-0.0, 0x8000)]
    #[case(1.0 / 3.0, 0x3555)]
    #[case::tie_down(2049.0, 0x6800)]
    #[case::tie_up(2051.0, 0x6802)]
    #[case::carry(-1.9999, 0xc000)]
    #[case(65504.0, 0x7bff)]
    #[case(65520.0, 0x7c00)]
    #[case(f64::NEG_INFINITY, 0xfc00)]
    #[case(power_of_two(-24), 1)]
    fn halves_have_the_bits_of_binary16(#[case] value: f64, #[case] bits: u64) {
        assert_eq!(Half.encode(value), bits);
    }

    #[test]
    fn an_ulp_is_that_of_the_true_value() {
        assert_eq!(Single.around(-1.5, 3.0), 0xbfbf_fffd..=0xbfc0_0003);
        assert_eq!(Half.around(2.0, 2.0), 0x3ffc..=0x4002);
        assert_eq!(Double.around(0.1, 0.0), 0.1_f64.to_bits()..=0.1_f64.to_bits());
    }
}
