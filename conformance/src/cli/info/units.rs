//! Values with their units, as people write them.

use crate::text::identifier;
use ur_conform_expectations::{Unit, Value};

/// Whether `value` is bytes that make one number, as a UUID does.
pub(super) fn is_identifier(value: &Value, unit: Option<Unit>) -> bool {
    unit == Some(Unit::Hex) && matches!(value, Value::List(items) if !items.is_empty())
}

pub(super) fn show(value: &Value, unit: Option<Unit>) -> String {
    match (value, unit) {
        (Value::List(bytes), _) if is_identifier(value, unit) => identifier(&Vec::from_iter(
            bytes.iter().map(|byte| byte.number().unwrap_or_default() as u8),
        )),
        (Value::List(items), _) if items.is_empty() => "none".into(),
        (Value::List(items), _) if items.len() > 64 => format!("{} elements", items.len()),
        (Value::List(items), _) => {
            Vec::from_iter(items.iter().map(|item| show(item, unit))).join(", ")
        }
        (Value::Text(text), _) => text.clone(),
        (Value::Bool(yes), _) => if *yes { "yes" } else { "no" }.into(),
        // A negative number is a driver's way to say that it does not know.
        (&Value::Int(number @ 0..), Some(unit)) => quantity(number, unit),
        _ => value.to_string(),
    }
}

fn quantity(number: i128, unit: Unit) -> String {
    match unit {
        Unit::Bytes => scaled(number, 1024, &["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]),
        Unit::BytesPerSecond => {
            scaled(number, 1000, &["B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s"])
        }
        Unit::Milliwatts => scaled(number, 1000, &["mW", "W"]),
        Unit::Bits => format!("{number} bits"),
        Unit::Megahertz => format!("{number} MHz"),
        Unit::Nanoseconds => format!("{number} ns"),
        Unit::Percent => format!("{number}%"),
        Unit::Hex => format!("{number:#x}"),
    }
}

/// In the largest unit that it reaches. A rounded figure has the exact one after it.
fn scaled(number: i128, step: i128, names: &[&str]) -> String {
    let power = (number.max(1).ilog(step) as usize).min(names.len() - 1);
    let (size, name) = (step.pow(power as u32), names[power]);
    match number {
        1 if name == "bytes" => "1 byte".into(),
        _ if number % size == 0 => format!("{} {name}", number / size),
        _ => format!("{:.2} {name} ({number} {})", number as f64 / size as f64, names[0]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case(0, Unit::Bytes, "0 bytes")]
    #[case(1, Unit::Bytes, "1 byte")]
    #[case(1023, Unit::Bytes, "1023 bytes")]
    #[case(65536, Unit::Bytes, "64 KiB")]
    #[case(1536, Unit::Bytes, "1.50 KiB (1536 bytes)")]
    #[case(u64::MAX.into(), Unit::Bytes, "16.00 EiB (18446744073709551615 bytes)")]
    #[case(1980, Unit::Megahertz, "1980 MHz")]
    #[case(700_000, Unit::Milliwatts, "700 W")]
    #[case(1_200_000, Unit::Milliwatts, "1200 W")]
    #[case(3_352_320_000_000, Unit::BytesPerSecond, "3.35 TB/s (3352320000000 B/s)")]
    #[case(-1, Unit::Percent, "-1")]
    #[case(32902, Unit::Hex, "0x8086")]
    fn a_number_has_its_unit(#[case] number: i128, #[case] unit: Unit, #[case] shown: &str) {
        assert_eq!(show(&Value::Int(number), Some(unit)), shown);
    }

    #[rstest]
    #[case(16, "00010203-0405-0607-0809-0a0b0c0d0e0f")]
    #[case(8, "0001020304050607")]
    fn an_identifier_is_one_word(#[case] len: i128, #[case] shown: &str) {
        assert_eq!(show(&Value::List((0..len).map(Value::Int).collect()), Some(Unit::Hex)), shown);
    }
}
