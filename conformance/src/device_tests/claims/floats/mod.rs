//! Claims about floating point: that a device has a precision, and each flag that it gives it.
//!
//! `SOFT_FLOAT` has no test, since it changes no result.

mod cases;
mod functions;
mod precision;

use crate::device_tests::toolkit::*;
use cases::{Case, Operation};
use precision::Precision;

/// Every launch has so many items, since a driver may compile a kernel again for another size.
const ITEMS: usize = 256;

/// A test of each precision: its name, the flag that claims it, what it proves, and its body.
type Row = (&'static str, u32, &'static str, fn(&Trial, Precision) -> Result);

const ROWS: [Row; 9] = [
    (
        "computes",
        0,
        "is not 0 adds, subtracts, multiplies, divides and takes square roots",
        arithmetic,
    ),
    (
        "functions_are_accurate",
        0,
        "is not 0 has a dozen math functions within OpenCL's bounds",
        accurate,
    ),
    (
        "keeps_subnormals",
        DEVICE_FP_CAPABILITY_FLAG_DENORM,
        "has DENORM takes and gives subnormal numbers",
        |trial, precision| expect(trial, precision, &cases::subnormals(precision)),
    ),
    (
        "has_inf_and_nan",
        DEVICE_FP_CAPABILITY_FLAG_INF_NAN,
        "has INF_NAN takes and gives infinities and NaNs",
        non_finite,
    ),
    (
        "rounds_to_nearest",
        DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST,
        "has ROUND_TO_NEAREST rounds so, with ties to even",
        |trial, precision| expect(trial, precision, &cases::to_nearest(precision)),
    ),
    (
        "rounds_to_zero",
        DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO,
        "has ROUND_TO_ZERO converts integers so",
        |trial, precision| converts(trial, precision, &[Operation::ToZero]),
    ),
    (
        "rounds_to_inf",
        DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF,
        "has ROUND_TO_INF converts integers upward and downward",
        |trial, precision| converts(trial, precision, &[Operation::Upward, Operation::Downward]),
    ),
    (
        "fma_is_fused",
        DEVICE_FP_CAPABILITY_FLAG_FMA,
        "has FMA rounds a multiply-add only once",
        |trial, precision| expect(trial, precision, &cases::fused(precision)),
    ),
    (
        "rounds_divide_and_sqrt",
        DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT,
        "has CORRECTLY_ROUNDED_DIVIDE_SQRT rounds both correctly",
        rounded,
    ),
];

pub(super) fn tests() -> Vec<DeviceTest> {
    let of = |precision: Precision| {
        ROWS.map(|(name, flag, what, body)| {
            let (bits, query) = (precision.bits(), precision.query());
            let test =
                test(format!("fp{bits}_{name}"), format!("a device with a {query} that {what}"));
            let test =
                if flag == 0 { test.requires(query) } else { test.requires_flag(query, flag) };
            test.uses_kernels().checks_data().run(move |trial| body(trial, precision))
        })
    };
    [Precision::Half, Precision::Single, Precision::Double].into_iter().flat_map(of).collect()
}

fn arithmetic(trial: &Trial, precision: Precision) -> Result {
    let kernel = trial.kernel_named(&operations(precision))?;
    if compute(trial, precision, kernel, &cases::arithmetic(precision), true)? {
        let bounds = functions::divide_and_sqrt_bounds(precision, is_embedded(trial)?);
        compute(trial, precision, kernel, &cases::divide_and_sqrt(precision, bounds), false)?;
    }
    Ok(())
}

/// UR states no accuracy, so what is beyond OpenCL's bounds is only doubtful.
fn accurate(trial: &Trial, precision: Precision) -> Result {
    let kernel = trial.kernel_named(&format!("fp{}_functions", precision.bits()))?;
    let cases = functions::cases(precision, is_embedded(trial)?);
    compute(trial, precision, kernel, &cases, false).map(drop)
}

fn non_finite(trial: &Trial, precision: Precision) -> Result {
    let nearest = trial.flags(precision.query())? & DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST != 0;
    expect(trial, precision, &cases::non_finite(precision, nearest))
}

fn converts(trial: &Trial, precision: Precision, modes: &[Operation]) -> Result {
    expect(trial, precision, &cases::conversions(precision, modes))
}

/// A double is always rounded so. A single is if the build asks for that, and nothing can ask it of
/// a half. Where the driver's compiler was not asked, a loose result is only doubtful.
fn rounded(trial: &Trial, precision: Precision) -> Result {
    let name = operations(precision);
    let (mut kernel, mut is_due) = (trial.kernel_named(&name)?, precision == Precision::Double);
    if precision == Precision::Single {
        let option = rounding_option(trial)?;
        kernel = trial.kernel(trial.fixtures.program_with(&name, &option)?, &name)?;
        is_due = !option.is_empty() && !trial.session.has_vendor_kernels();
    }
    compute(trial, precision, kernel, &cases::divide_and_sqrt(precision, [0.0; 2]), is_due)
        .map(drop)
}

/// The adapter's build options for correct rounding of singles, as SYCL asks for them.
fn rounding_option(trial: &Trial) -> Result<String> {
    let ask = |what| trial.backend_option(&format!("-foffload-fp32-prec-{what}"));
    match ask("div").and_then(|div| Ok((div, ask("sqrt")?))) {
        Err(failure) if failure.returned(&[ResultCode::INVALID_VALUE]) => {
            unsupported("the adapter has no build option that asks for correct rounding")
        }
        Ok((div, sqrt)) if div != sqrt => Ok(format!("{div} {sqrt}")),
        same => Ok(same?.0),
    }
}

fn is_embedded(trial: &Trial) -> Result<bool> {
    Ok(trial.session.text(trial.device(), PROFILE)?.as_deref() == Some("EMBEDDED_PROFILE"))
}

fn operations(precision: Precision) -> String {
    format!("fp{}_operations", precision.bits())
}

fn expect(trial: &Trial, precision: Precision, cases: &[Case]) -> Result {
    let kernel = trial.kernel_named(&operations(precision))?;
    compute(trial, precision, kernel, cases, true).map(drop)
}

/// Has `kernel` compute `cases`, and tells whether all were right. The first wrong result of each
/// operation is a finding, which is only doubtful unless that accuracy `is_due`.
fn compute(
    trial: &Trial,
    precision: Precision,
    kernel: Handle,
    cases: &[Case],
    is_due: bool,
) -> Result<bool> {
    assert!(cases.len() <= ITEMS);
    let size = precision.bits() as usize / 8;
    let row =
        |case: &Case| [&[case.number], &case.operands[..], &[0; 3]].concat().into_iter().take(4);
    let input = trial.buffer_with(&Data::numbers(size, cases.iter().flat_map(row)))?;
    let args = [Arg::Buffer(input), Arg::from(cases.len() as u32)];
    // SAFETY: it reads a row and writes a number for each case.
    let results =
        unsafe { trial.run_kernel(kernel, Range::items(ITEMS), &args, cases.len() * size) }?;
    let mut wrong = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let address = Handle(results.0 + index * size);
        let got = trial.number_at(address, size);
        // A NaN may have either sign.
        let (sign, infinity) = (got & precision.sign(), precision.encode(f64::INFINITY));
        let range =
            case.result.clone().unwrap_or(sign + infinity + 1..=sign | (precision.sign() - 1));
        if wrong.contains(&case.name) || trial.expect_number(KERNEL, address, size, range).is_ok() {
            continue;
        }
        let expected = match case.result.clone().map(|range| range.into_inner()) {
            None => "a NaN".into(),
            Some((least, most)) if least == most => format!("{least:#x}"),
            Some((least, most)) => format!("{least:#x} to {most:#x}"),
        };
        let operands = Vec::from_iter(case.operands.iter().map(|bits| format!("{bits:#x}")));
        let (name, operands) = (case.name, operands.join(", "));
        let detail =
            format!("in bits, {}({operands}) gave {got:#x}, not {expected}", name.to_lowercase());
        let found = Stop::mismatch(KERNEL, "the right result", Got::WrongOperation(name.into()))
            .trying(detail);
        trial.go_on(if is_due { found } else { found.doubtful() })?;
        wrong.push(name);
    }
    Ok(wrong.is_empty())
}
