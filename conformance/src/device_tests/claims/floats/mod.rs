//! Claims about floating point: that a device has a precision, and each flag that it gives it.
//!
//! `SOFT_FLOAT` has no test, since it changes no result.

mod cases;
mod functions;
mod precision;

use super::super::kernels::{KERNEL, KERNELS_RUN, WITH_KERNELS};
use super::{DeviceTest, Stop, Trial, claim};
use cases::{Case, Operation};
use precision::Precision;
use std::ffi::CStr;
use std::ptr::with_exposed_provenance;
use ur_conform_adapters::log::{Data, OUT};
use ur_conform_adapters::ur::{Arg, Range, UrError};
use ur_conform_adapters::{Handle, call};
use ur_conform_expectations::ResultCode;
use ur_conform_expectations::constants::*;

/// Every launch has so many items, since a driver may compile a kernel again for another size.
const ITEMS: usize = 256;

macro_rules! tests {
    ($type:literal, $query:literal, $precision:expr) => {
        tests! { $type, $precision,
            "computes": " that is not 0 adds, subtracts, multiplies, divides and takes square roots", $query => arithmetic;
            "functions_are_accurate": " that is not 0 has a dozen math functions within OpenCL's bounds", $query => accurate;
            "keeps_subnormals": " that has DENORM takes and gives subnormal numbers", $query => subnormals;
            "has_inf_and_nan": " that has INF_NAN takes and gives infinities and NaNs", $query => non_finite;
            "rounds_to_nearest": " that has ROUND_TO_NEAREST rounds so, with ties to even", $query => to_nearest;
            "rounds_to_zero": " that has ROUND_TO_ZERO converts integers so", $query => to_zero;
            "rounds_to_inf": " that has ROUND_TO_INF converts integers upward and downward", $query => to_infinity;
            "fma_is_fused": " that has FMA rounds a multiply-add only once", $query => fused;
            "rounds_divide_and_sqrt": " that has CORRECTLY_ROUNDED_DIVIDE_SQRT rounds both correctly", $query => rounded;
        }
    };
    ($type:literal, $precision:expr, $($name:literal: $what:literal, $query:literal => $body:ident;)*) => {
        &[$(DeviceTest {
            controls: &[KERNELS_RUN],
            checks_calls: true,
            // A sub-device has its parent's arithmetic.
            on_sub_devices: false,
            ..claim(
                concat!($type, "_", $name),
                concat!("a device with a ", $query, $what),
                &[$precision.query()],
                WITH_KERNELS,
                |trial| $body(trial, $precision),
            )
        }),*]
    };
}

pub(super) const FP16: &[DeviceTest] = tests!("fp16", "HALF_FP_CONFIG", Precision::Half);
pub(super) const FP32: &[DeviceTest] = tests!("fp32", "SINGLE_FP_CONFIG", Precision::Single);
pub(super) const FP64: &[DeviceTest] = tests!("fp64", "DOUBLE_FP_CONFIG", Precision::Double);

fn arithmetic(trial: &Trial<'_>, precision: Precision) -> Result<(), Stop> {
    trial.claimed()?;
    let kernel = trial.kernel_named(&operations(precision))?;
    if compute(trial, precision, kernel, &cases::arithmetic(precision), |stop| stop)? {
        let bounds = functions::divide_and_sqrt_bounds(precision, is_embedded(trial)?);
        let cases = cases::divide_and_sqrt(precision, bounds);
        compute(trial, precision, kernel, &cases, Stop::doubtful)?;
    }
    Ok(())
}

/// UR states no accuracy, so what is beyond OpenCL's bounds is only doubtful.
fn accurate(trial: &Trial<'_>, precision: Precision) -> Result<(), Stop> {
    trial.claimed()?;
    let kernel = trial.kernel_named(&format!("fp{}_functions", precision.bits()))?;
    let cases = functions::cases(precision, is_embedded(trial)?);
    compute(trial, precision, kernel, &cases, Stop::doubtful).map(drop)
}

fn subnormals(trial: &Trial<'_>, precision: Precision) -> Result<(), Stop> {
    trial.claims_flag(DEVICE_FP_CAPABILITY_FLAG_DENORM, "DENORM")?;
    expect(trial, precision, &cases::subnormals(precision))
}

fn non_finite(trial: &Trial<'_>, precision: Precision) -> Result<(), Stop> {
    let flags = trial.claims_flag(DEVICE_FP_CAPABILITY_FLAG_INF_NAN, "INF_NAN")?;
    let nearest = flags & DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST != 0;
    expect(trial, precision, &cases::non_finite(precision, nearest))
}

fn to_nearest(trial: &Trial<'_>, precision: Precision) -> Result<(), Stop> {
    trial.claims_flag(DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST, "ROUND_TO_NEAREST")?;
    expect(trial, precision, &cases::to_nearest(precision))
}

fn to_zero(trial: &Trial<'_>, precision: Precision) -> Result<(), Stop> {
    trial.claims_flag(DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO, "ROUND_TO_ZERO")?;
    expect(trial, precision, &cases::conversions(precision, &[Operation::ToZero]))
}

fn to_infinity(trial: &Trial<'_>, precision: Precision) -> Result<(), Stop> {
    trial.claims_flag(DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF, "ROUND_TO_INF")?;
    let modes = [Operation::Upward, Operation::Downward];
    expect(trial, precision, &cases::conversions(precision, &modes))
}

fn fused(trial: &Trial<'_>, precision: Precision) -> Result<(), Stop> {
    trial.claims_flag(DEVICE_FP_CAPABILITY_FLAG_FMA, "FMA")?;
    expect(trial, precision, &cases::fused(precision))
}

/// A double is always rounded so. A single is if the build asks for that, and nothing can ask it of
/// a half. Where the driver's compiler was not asked, a loose result is only doubtful.
fn rounded(trial: &Trial<'_>, precision: Precision) -> Result<(), Stop> {
    let flag = DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    trial.claims_flag(flag, "CORRECTLY_ROUNDED_DIVIDE_SQRT")?;
    let name = operations(precision);
    let (mut kernel, mut is_due) = (trial.kernel_named(&name)?, precision == Precision::Double);
    if precision == Precision::Single {
        let option = rounding_option(trial)?;
        kernel = trial.kernel(trial.fixtures.program_with(&name, &option)?, &name)?;
        is_due = !option.is_empty() && !trial.session.has_vendor_kernels();
    }
    let cases = cases::divide_and_sqrt(precision, [0.0; 2]);
    compute(trial, precision, kernel, &cases, |stop| if is_due { stop } else { stop.doubtful() })
        .map(drop)
}

/// The adapter's build option for correct rounding of singles, as SYCL asks for it.
fn rounding_option(trial: &Trial<'_>) -> Result<String, Stop> {
    let ask = call!(urPlatformGetBackendOption {
        hPlatform: trial.fixtures.root.listed.platform,
        pFrontendOption: "-foffload-fp32-prec-div",
        ppPlatformOption: OUT
    });
    // SAFETY: the platform is live, and what it gives is a C string that it keeps.
    match unsafe { trial.output(ask) } {
        Ok(text) => {
            // SAFETY: see above.
            Ok(unsafe { CStr::from_ptr(with_exposed_provenance(text.0)) }.to_string_lossy().into())
        }
        Err(UrError::Returned(_, ResultCode::INVALID_VALUE)) => {
            Err(Stop::unsupported("the adapter has no build option that asks for correct rounding"))
        }
        Err(fault) => Err(fault.into()),
    }
}

fn is_embedded(trial: &Trial<'_>) -> Result<bool, Stop> {
    Ok(trial.session.text(trial.device(), "PROFILE")?.as_deref() == Some("EMBEDDED_PROFILE"))
}

fn operations(precision: Precision) -> String {
    format!("fp{}_operations", precision.bits())
}

fn expect(trial: &Trial<'_>, precision: Precision, cases: &[Case]) -> Result<(), Stop> {
    let kernel = trial.kernel_named(&operations(precision))?;
    compute(trial, precision, kernel, cases, |stop| stop).map(drop)
}

/// Has `kernel` compute `cases`, and tells whether all were right. The first wrong result of each
/// operation is noted, as `weigh` makes it.
fn compute(
    trial: &Trial<'_>,
    precision: Precision,
    kernel: Handle,
    cases: &[Case],
    weigh: impl Fn(Stop) -> Stop,
) -> Result<bool, Stop> {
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
        trial.note(weigh(
            Stop::mismatch(KERNEL, "the right result", format!("WRONG_{name}")).trying(detail),
        ));
        wrong.push(name);
    }
    Ok(wrong.is_empty())
}
