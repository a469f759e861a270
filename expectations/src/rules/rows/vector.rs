//! Vector widths and floating-point capabilities.

use super::*;

const PREFERRED: &str = "SYCL 2020, info::device::preferred_vector_width";
const NATIVE: &str = "SYCL 2020, info::device::native_vector_width";
/// The embedded profile leaves 64-bit integers optional.
const INT64: &[Condition] = &[PROGRAMMABLE, NOT_EMBEDDED];
const FP64: &[Condition] = &[("DOUBLE_FP_CONFIG", Set)];
const NO_FP64: &[Condition] = &[("DOUBLE_FP_CONFIG", Clear)];
const FP16: &[Condition] = &[("HALF_FP_CONFIG", Set)];
const NO_FP16: &[Condition] = &[("HALF_FP_CONFIG", Clear)];

const fn width(name: &'static str, query: &'static str) -> Rule {
    warning(name, query, All(&[PowerOfTwo, AtMost(N(KIB))]))
        .when(&[PROGRAMMABLE])
        .says("A type that the device has fits 1, 2, 4 or more times into a vector")
}

const fn absent(name: &'static str, query: &'static str) -> Rule {
    warning(name, query, Equal(N(0))).says("A type that the device lacks has the vector width 0")
}

const fn no_wider(name: &'static str, query: &'static str, smaller: &'static str) -> Rule {
    warning(name, query, AtMost(Of(smaller))).says(
        "A vector holds no more of a type than of a smaller one, or of an integer of its size",
    )
}

/// A GPU may prefer the width of a load to that of its arithmetic.
const fn fits_native(name: &'static str, preferred: &'static str, native: &'static str) -> Rule {
    warning(name, preferred, AtMost(Of(native)))
        .when(&[("TYPE", Is("CPU"))])
        .says("A CPU prefers no wider a vector than its registers hold")
}

pub(super) const ROWS: &[Rule] = &[
    width("preferred_char_width", "PREFERRED_VECTOR_WIDTH_CHAR"),
    width("preferred_short_width", "PREFERRED_VECTOR_WIDTH_SHORT"),
    width("preferred_int_width", "PREFERRED_VECTOR_WIDTH_INT"),
    width("preferred_long_width", "PREFERRED_VECTOR_WIDTH_LONG").when(INT64),
    width("preferred_float_width", "PREFERRED_VECTOR_WIDTH_FLOAT"),
    width("preferred_double_width", "PREFERRED_VECTOR_WIDTH_DOUBLE").when(FP64),
    width("preferred_half_width", "PREFERRED_VECTOR_WIDTH_HALF").when(FP16),
    width("native_char_width", "NATIVE_VECTOR_WIDTH_CHAR"),
    width("native_short_width", "NATIVE_VECTOR_WIDTH_SHORT"),
    width("native_int_width", "NATIVE_VECTOR_WIDTH_INT"),
    width("native_long_width", "NATIVE_VECTOR_WIDTH_LONG").when(INT64),
    width("native_float_width", "NATIVE_VECTOR_WIDTH_FLOAT"),
    width("native_double_width", "NATIVE_VECTOR_WIDTH_DOUBLE").when(FP64),
    width("native_half_width", "NATIVE_VECTOR_WIDTH_HALF").when(FP16),
    absent("preferred_double_needs_fp64", "PREFERRED_VECTOR_WIDTH_DOUBLE")
        .when(NO_FP64)
        .citing(PREFERRED),
    absent("preferred_half_needs_fp16", "PREFERRED_VECTOR_WIDTH_HALF")
        .when(NO_FP16)
        .citing(PREFERRED),
    absent("native_double_needs_fp64", "NATIVE_VECTOR_WIDTH_DOUBLE").when(NO_FP64).citing(NATIVE),
    absent("native_half_needs_fp16", "NATIVE_VECTOR_WIDTH_HALF").when(NO_FP16).citing(NATIVE),
    no_wider("short_no_wider_than_char", "NATIVE_VECTOR_WIDTH_SHORT", "NATIVE_VECTOR_WIDTH_CHAR"),
    no_wider("int_no_wider_than_short", "NATIVE_VECTOR_WIDTH_INT", "NATIVE_VECTOR_WIDTH_SHORT"),
    no_wider("long_no_wider_than_int", "NATIVE_VECTOR_WIDTH_LONG", "NATIVE_VECTOR_WIDTH_INT"),
    no_wider("half_no_wider_than_short", "NATIVE_VECTOR_WIDTH_HALF", "NATIVE_VECTOR_WIDTH_SHORT"),
    no_wider(
        "double_no_wider_than_float",
        "NATIVE_VECTOR_WIDTH_DOUBLE",
        "NATIVE_VECTOR_WIDTH_FLOAT",
    ),
    fits_native(
        "preferred_char_fits_native",
        "PREFERRED_VECTOR_WIDTH_CHAR",
        "NATIVE_VECTOR_WIDTH_CHAR",
    ),
    fits_native(
        "preferred_short_fits_native",
        "PREFERRED_VECTOR_WIDTH_SHORT",
        "NATIVE_VECTOR_WIDTH_SHORT",
    ),
    fits_native(
        "preferred_int_fits_native",
        "PREFERRED_VECTOR_WIDTH_INT",
        "NATIVE_VECTOR_WIDTH_INT",
    ),
    warning(
        "preferred_long_long_is_long",
        "PREFERRED_VECTOR_WIDTH_LONG_LONG",
        Equal(Of("PREFERRED_VECTOR_WIDTH_LONG")),
    )
    .says("On a device, long and long long both have 64 bits"),
    warning(
        "native_long_long_is_long",
        "NATIVE_VECTOR_WIDTH_LONG_LONG",
        Equal(Of("NATIVE_VECTOR_WIDTH_LONG")),
    )
    .says("On a device, long and long long both have 64 bits"),
    warning("single_fp_floor", "SINGLE_FP_CONFIG", Has(&["ROUND_TO_NEAREST", "INF_NAN"]))
        .when(&[PROGRAMMABLE, NOT_EMBEDDED])
        .says("Single precision rounds to nearest, and has infinities and NaNs")
        .citing("SYCL 2020, info::device::single_fp_config"),
    // SYCL asks for the directed rounding modes too, which OpenCL has left optional since 2.0.
    warning(
        "double_fp_floor",
        "DOUBLE_FP_CONFIG",
        Has(&["FMA", "ROUND_TO_NEAREST", "INF_NAN", "DENORM"]),
    )
    .when(&[("DOUBLE_FP_CONFIG", Set), PROGRAMMABLE])
    .says("Double precision, where there is any, is that of IEEE 754")
    .citing("OpenCL 3.0, CL_DEVICE_DOUBLE_FP_CONFIG"),
    warning(
        "half_fp_rounds",
        "HALF_FP_CONFIG",
        Any(&[Has(&["ROUND_TO_NEAREST"]), Has(&["ROUND_TO_ZERO"])]),
    )
    .when(FP16)
    .says("Half precision, where there is any, has a way to round"),
    error("fp64_extension_has_flags", "DOUBLE_FP_CONFIG", Set)
        .when(&[("EXTENSIONS", Lists("cl_khr_fp64"))])
        .says("The device lists cl_khr_fp64, and no flags mean that it has no double precision"),
    // The extension alone says whether there is half precision. No flags are not defined as a "no".
    warning("fp16_extension_has_flags", "HALF_FP_CONFIG", Set)
        .when(&[("EXTENSIONS", Lists("cl_khr_fp16"))])
        .says("A device that lists cl_khr_fp16 has half precision"),
];
