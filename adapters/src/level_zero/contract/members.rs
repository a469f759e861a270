//! Judges a structure member by member, from calls that found it filled with different bytes.

use level_zero_sys::{CType, Constant, Field, Kind, ze_device_property_flags_t};
use ur_conform_expectations::{Breach, Check, Severity};

/// The first two differ in every bit, so that a flag which is only ever or-ed in shows too. The
/// third tells a member that is left alone from one that changes by itself.
pub const FILLS: [u8; 3] = [0xa5, 0x5a, 0xa5];

/// The specification hands out bits and enumerators from the lowest up. What a driver that is
/// newer than the bindings sets below this may be new; what it sets above is garbage.
const UNTAKEN: u32 = 1 << 24;
/// Every enum ends with this enumerator, which some drivers give for "unknown".
const FORCE_UINT32: u32 = 0x7fff_ffff;

/// The checks that a `T` is open to, and its breaches. `seen` is what it held after each fill.
pub fn judge<T: CType>(call: &str, seen: [&[u8]; 3], known: bool) -> (Vec<Check>, Vec<Breach>) {
    let mut judge = Judge { call, of: T::spelling(), known, checks: vec![], breaches: vec![] };
    match T::KIND {
        Kind::Record(fields) => judge.record("", fields, seen),
        kind => judge.member(&T::spelling(), kind, seen),
    }
    (judge.checks, judge.breaches)
}

struct Judge<'a> {
    call: &'a str,
    of: String,
    known: bool,
    checks: Vec<Check>,
    breaches: Vec<Breach>,
}

impl Judge<'_> {
    fn record(&mut self, prefix: &str, fields: &[Field], seen: [&[u8]; 3]) {
        let bytes = |field: &Field| seen.map(|all| &all[field.offset..][..field.size]);
        // A member that the calls disagree on is a finding, and says nothing of the others.
        let sibling = |name| {
            let [first, second, _] = bytes(fields.iter().find(|field| field.name == name)?);
            Some(if first == second { number(first) } else { 0 })
        };
        for field in fields {
            let path = format!("{prefix}{}", field.name);
            let meant = match field.name {
                "subdeviceId" => {
                    let flag =
                        sibling("flags").map(|it| it & ze_device_property_flags_t::SUBDEVICE.0);
                    if sibling("onSubdevice").or(flag) == Some(0) { 0 } else { field.size }
                }
                "subGroupSizes" => {
                    let (count, room) = (sibling("numSubGroupSizes").unwrap_or(0), field.size / 4);
                    let expected = format!("at most {room}");
                    self.hold(Check::Size, count as usize <= room, &path, &expected, count);
                    room.min(count as usize) * 4
                }
                _ => field.size,
            };
            self.member(&path, field.kind, bytes(field).map(|all| &all[..meant]));
        }
    }

    fn member(&mut self, path: &str, kind: Kind, mut seen: [&[u8]; 3]) {
        let end = seen[0].iter().position(|byte| *byte == 0);
        match (kind, end) {
            (Kind::Input, _) => return,
            (Kind::Record(fields), _) => return self.record(&format!("{path}."), fields, seen),
            (Kind::Text, Some(end)) => seen = seen.map(|text| &text[..=end]),
            // Text that is begun and never ended lacks its NUL, whatever else it lacks.
            (Kind::Text, None) if seen[0][0] == seen[1][0] => {
                self.hold(Check::String, false, path, "a NUL at the end", path);
                return;
            }
            _ => {}
        }

        let [first, other, again] = seen;
        // No clause says that a property stays as it is.
        if !self.hold(Check::Stable, first == again, path, "the same value each time", path) {
            return self.only_warn();
        }
        if !self.hold(Check::Written, first == other, path, "every member written", path) {
            // Sysman's copy of the core properties is deprecated.
            if path.starts_with("core.") {
                self.only_warn();
            }
            return;
        }

        let value = number(seen[0]);
        let new = !self.known && value < UNTAKEN;
        let values = |all: &'static [Constant]| all.iter().map(|constant| constant.value);
        let (defined, expected) = match kind {
            Kind::Text => return self.checks.push(Check::String),
            Kind::Bool => (value <= 1, "0 or 1"),
            Kind::Enum(all) => (new || values(all).any(|it| it == value), "a defined value"),
            Kind::Flags(all) => {
                (new || values(all).fold(value, |rest, bit| rest & !bit) == 0, "defined flags only")
            }
            _ => return,
        };
        // A vendor's extension may add values above the specification's, and C takes any
        // number but 0 for true.
        let may_be_added = match kind {
            Kind::Enum(all) => {
                values(all).all(|it| it < value) && value < UNTAKEN || value == FORCE_UINT32
            }
            _ => value < UNTAKEN,
        };
        if !self.hold(Check::Domain, defined, path, expected, value) && may_be_added {
            self.only_warn();
        }
    }

    /// Makes a warning of the latest breach.
    fn only_warn(&mut self) {
        if let Some(breach) = self.breaches.last_mut() {
            breach.severity = Severity::Warning;
        }
    }

    fn hold(
        &mut self,
        check: Check,
        holds: bool,
        path: &str,
        expected: &str,
        got: impl ToString,
    ) -> bool {
        self.checks.push(check);
        if !holds {
            let breach = Breach::error(check, self.call, expected, got);
            self.breaches.push(breach.because(format!("{path} of {}", self.of)));
        }
        holds
    }
}

/// A boolean, enum, flag set or count. Anything else is 0.
fn number(bytes: &[u8]) -> u32 {
    match *bytes {
        [byte] => byte.into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]),
        _ => 0,
    }
}
