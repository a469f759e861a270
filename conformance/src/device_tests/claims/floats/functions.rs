//! A dozen math functions: some of their true values, and how far from those OpenCL lets them be.
//!
//! The bounds are from the tables of ULP values in the OpenCL SPIR-V Environment Specification.

use super::cases::Case;
use super::precision::Precision;

/// In ulps: for the full profile and the embedded one, and in each for half and for the others.
type Bounds = [[f64; 2]; 2];

/// The functions of the kernel `FUNCTIONS`, in its order. A sample is the operands, which a half
/// holds exactly, and then the double that is nearest to the true value. They are written out,
/// since the host's own functions differ between machines.
#[rustfmt::skip]
const FUNCTIONS: [(&str, Bounds, [&[f64]; 5]); 12] = [
    ("EXP", [[2.0, 3.0], [3.0, 4.0]], [
        &[-7.25, 0.000710174388842549], &[-0.6875, 0.5028315779709409],
        &[0.046875, 1.0479910020166328], &[1.3125, 3.715450737941104],
        &[10.5, 36315.502674246636],
    ]),
    ("EXP2", [[2.0, 3.0], [3.0, 4.0]], [
        &[-11.375, 0.00037651631479686053], &[-0.6875, 0.620928906036742],
        &[0.046875, 1.0330248790212284], &[3.3125, 9.934862496587872],
        &[14.75, 27554.493735033717],
    ]),
    ("LOG", [[2.0, 3.0], [3.0, 4.0]], [
        &[0.0029296875, -5.832859516931343], &[0.6875, -0.3746934494414107],
        &[1.015625, 0.015504186535965254], &[9.75, 2.277267285009756],
        &[60000.0, 11.002099841204238],
    ]),
    ("LOG2", [[2.0, 3.0], [3.0, 4.0]], [
        &[0.0029296875, -8.415037499278844], &[0.6875, -0.5405683813627028],
        &[1.015625, 0.02236781302845451], &[9.75, 3.2854022188622483],
        &[60000.0, 15.872674880270605],
    ]),
    ("SIN", [[2.0, 4.0], [2.0, 4.0]], [
        &[-0.046875, -0.04685783574813424], &[0.6875, 0.6346070800152693],
        &[3.140625, 0.0009676534387822795], &[-9.75, 0.31951919362227366],
        &[30000.0, -0.802665441867374],
    ]),
    ("COS", [[2.0, 4.0], [2.0, 4.0]], [
        &[-0.046875, 0.9989015683384429], &[0.6875, 0.7728349461524715],
        &[1.5703125, 0.0004838267760202487], &[-9.75, -0.9475798039779932],
        &[30000.0, -0.5964295335006922],
    ]),
    ("TAN", [[2.5, 5.0], [3.0, 5.0]], [
        &[-0.046875, -0.04690936247710255], &[0.6875, 0.8211418015898941],
        &[1.5703125, 2066.8551897466036], &[-9.75, -0.3371950228159297],
        &[30000.0, 1.3457841987739905],
    ]),
    ("ATAN", [[2.0, 5.0], [3.0, 5.0]], [
        &[-0.046875, -0.046840712915969654], &[0.6875, 0.6022873461349642],
        &[1.3125, 0.9197196053504169], &[-9.75, -1.468589608687643],
        &[30000.0, 1.5707629934615757],
    ]),
    ("TANH", [[2.0, 5.0], [3.0, 5.0]], [
        &[-0.046875, -0.04684069787264808], &[0.3125, 0.3027097293321085],
        &[0.6875, 0.5963735554792423], &[-1.3125, -0.8649066177207418],
        &[3.25, 0.996997635486526],
    ]),
    ("CBRT", [[2.0, 2.0], [2.0, 4.0]], [
        &[0.0029296875, 0.14308928031916648], &[-0.6875, -0.8825870838315157],
        &[1.3125, 1.0948797849719722], &[-9.75, -2.1363293408489583],
        &[60000.0, 39.14867641168863],
    ]),
    ("POW", [[4.0, 16.0], [5.0, 16.0]], [
        &[0.6875, 9.75, 0.02590650633306325], &[1.015625, 500.5, 2344.542020195868],
        &[9.75, -1.3125, 0.050342113201754385], &[-1.3125, 7.0, -6.709577668458223],
        &[60000.0, 0.6875, 1927.4316431771829],
    ]),
    ("HYPOT", [[2.0, 4.0], [3.0, 4.0]], [
        &[0.6875, 1.3125, 1.4816586988912122], &[-9.75, 3.25, 10.277402395547233],
        &[30000.0, -50016.0, 58323.239416205266], &[0.0029296875, 0.001953125, 0.003521046167445302],
        &[500.5, 9.75, 500.5949585243543],
    ]),
];

pub(super) fn cases(precision: Precision, embedded: bool) -> Vec<Case> {
    let mut cases = Vec::new();
    for (number, (name, bounds, samples)) in (0..).zip(FUNCTIONS) {
        let ulps = bounds[usize::from(embedded)][usize::from(precision != Precision::Half)];
        for (value, operands) in samples.iter().filter_map(|sample| sample.split_last()) {
            let operands = operands.iter().map(|operand| precision.encode(*operand)).collect();
            cases.push(Case {
                name,
                number,
                operands,
                result: Some(precision.around(*value, ulps)),
            });
        }
    }
    cases
}

/// The bounds of a division and a square root, where 0 stands for correct rounding.
pub(super) fn divide_and_sqrt_bounds(precision: Precision, embedded: bool) -> [f64; 2] {
    match (precision, embedded) {
        (Precision::Half, _) => [1.0, 1.5],
        (_, true) => [3.0, 4.0],
        (Precision::Single, false) => [2.5, 3.0],
        (Precision::Double, false) => [0.0, 0.0],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_samples_fit_a_half_and_are_of_the_right_functions() {
        #[rustfmt::skip]
        let plain = [
            f64::exp, f64::exp2, f64::ln, f64::log2, f64::sin, f64::cos, f64::tan, f64::atan,
            f64::tanh, f64::cbrt,
        ];
        for (number, (name, _, samples)) in FUNCTIONS.into_iter().enumerate() {
            for (value, operands) in samples.map(|sample| sample.split_last().unwrap()) {
                let own = match (name, operands) {
                    ("POW", [x, y]) => x.powf(*y),
                    ("HYPOT", [x, y]) => x.hypot(*y),
                    _ => plain[number](operands[0]),
                };
                assert!((own / value - 1.0).abs() < 1e-14, "{name} of {operands:?}");
                assert!(operands.iter().all(|x| Precision::Half.round(*x) == *x), "{operands:?}");
                assert!((1e-4..65000.0).contains(&value.abs()), "{name} of {operands:?}");
            }
        }
    }
}
