//! The checks of an answer's bytes.

use super::buffer;
use super::glimpse;
use crate::model::{Answer, GetterCall, Observation};
use ur_conform_expectations::{Check, Kind, Query, Severity, Violation};

/// An answer of a known size, and which of its bytes count.
pub(super) struct Shape<'a> {
    query: &'a Query,
    size: usize,
    significant: Vec<bool>,
    pointers: Vec<usize>,
}

impl<'a> Shape<'a> {
    pub fn new(query: &'a Query, answer: &[u8]) -> Self {
        let size = answer.len();
        Self {
            query,
            size,
            significant: query.ty.significant(answer),
            pointers: query.ty.pointers(size),
        }
    }

    pub fn written(&self, reads: &[&Observation], live: bool) -> Option<Violation> {
        let unwritten = |index: &usize| buffer::is_unwritten(reads, *index, live);
        let missing: Vec<usize> =
            (0..self.size).filter(|index| self.significant[*index]).filter(unwritten).collect();
        let (first, last) = (*missing.first()?, *missing.last()?);
        let read = reads.iter().find(|read| read.kept(first))?;
        let violation =
            Violation::error(Check::Written, read.call.name(), "0 unwritten bytes", missing.len());
        Some(violation.because(format!("from byte {first} to byte {last} of {}", self.size)).citing("UR: after a successful call, pPropValue holds the answer, of the size that was reported"))
    }

    /// The bytes with padding and addresses zeroed.
    fn masked(&self, read: &Observation) -> Vec<u8> {
        let mut bytes = read.bytes(self.size);
        for (byte, _) in
            bytes.iter_mut().zip(&self.significant).filter(|(_, significant)| !**significant)
        {
            *byte = 0;
        }
        for offset in &self.pointers {
            bytes.iter_mut().skip(*offset).take(size_of::<usize>()).for_each(|byte| *byte = 0);
        }
        bytes
    }

    pub fn answer(&self, read: &Observation, live: bool) -> Answer {
        let bytes = self.masked(read);
        let text = if read.handles.is_empty() || matches!(*self.query.ty.kind, Kind::Record { .. })
        {
            self.query.ty.decode(&bytes).map(|value| value.to_string())
        } else {
            Some(read.handles.join(", "))
        };
        Answer {
            size: self.size as u64,
            hex: hex::encode(&bytes),
            handles: read.handles.clone(),
            text,
            live,
        }
    }

    /// Holds `later` to the answer of `first`. Addresses compare only within one process.
    pub fn stable(
        &self,
        first: &Observation,
        later: &Observation,
        live: bool,
        same_process: bool,
    ) -> Option<Violation> {
        let violation = |expected: &dyn ToString, got: &dyn ToString| {
            Violation::error(Check::Stable, later.call.name(), expected.to_string(), got.to_string()).citing(match later.call {
                GetterCall::Threaded => format!("UR: {} may be called from several threads at once", self.query.getter.function()),
                _ => "Contradiction: one object gives two answers, and nothing was done to it in between".into(),
            })
        };
        if later.result != first.result {
            return Some(violation(&first.result, &later.result).because("the result changed"));
        }
        if live || !first.succeeded() {
            return None;
        }
        let same_bytes = || {
            first.touched == later.touched && first.call.fill() == later.call.fill()
                || if same_process {
                    (0..self.size).all(|index| {
                        !self.significant[index] || first.byte(index) == later.byte(index)
                    })
                } else {
                    self.masked(first) == self.masked(later) && first.handles == later.handles
                }
        };
        let show = |read: &Observation| {
            self.answer(read, false).text.unwrap_or_else(|| glimpse(&read.bytes(self.size)))
        };
        // The values themselves differ from run to run, so they cannot be the token.
        let detail = match later.size.filter(|size| *size != self.size) {
            Some(size) => format!("first {} bytes, then {size}", self.size),
            None if same_bytes() => return None,
            None => format!("first {}, then {}", show(first), show(later)),
        };
        let violation = violation(&"1 answer", &2).because(detail);
        // A driver may work a value out as it starts, from the memory that is free then.
        Some(if same_process {
            violation
        } else {
            Violation { clause: None, ..violation }.at(Severity::Warning)
        })
    }
}

pub(super) fn string(query: &Query, bytes: &[u8], call: &str) -> Option<Violation> {
    let violation =
        |expected: &str, got: usize| Violation::error(Check::String, call, expected, got);
    if query.lacks_nul(bytes) {
        let end = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(24)..]);
        let violation = match bytes.last() {
            None => violation("at least 1 byte, the NUL", 0),
            Some(last) => violation("a NUL as the last byte", (*last).into())
                .because(format!("the text ends {end:?}")),
        };
        return Some(
            violation.citing("UR: an answer of the type char[] is a null-terminated string"),
        );
    }
    let (_, text) = bytes.split_last()?;
    let warning = if let Some(early) = text.iter().position(|byte| *byte == 0) {
        violation(&format!("the first NUL at byte {}", text.len()), early)
    } else {
        let offset = std::str::from_utf8(text).err()?.valid_up_to();
        violation("UTF-8", text[offset].into()).because(format!("at byte {offset}"))
    };
    Some(warning.at(Severity::Warning))
}

pub(super) fn domain(query: &Query, bytes: &[u8], call: &str) -> Option<Violation> {
    let undefined = query.ty.undefined(bytes)?;
    let place =
        if undefined.path.is_empty() { String::new() } else { format!("at {}, ", undefined.path) };
    Some(
        Violation::error(Check::Domain, call, undefined.expected, undefined.got)
            .because(format!("{place}{}", glimpse(bytes)))
            .citing(format!(
                "UR: the answer to {} is a {}, which has no such value",
                query.symbol, query.ty.name
            )),
    )
}

/// The handles that a device's own queries return.
pub(super) fn handle(query: &Query, read: &Observation, sub_device: bool) -> Option<Violation> {
    let (expected, allowed): (&str, &[&str]) = match query.name.as_str() {
        "PLATFORM" => ("the device's platform", &["platform"]),
        "PARENT_DEVICE" if sub_device => ("the device that was partitioned", &["parent"]),
        "PARENT_DEVICE" => ("null for a root device", &["null"]),
        "COMPONENT_DEVICES" => ("other devices", &["unknown"]),
        "COMPOSITE_DEVICE" => ("null or another device", &["null", "unknown", "parent"]),
        _ => return None,
    };
    let wrong = read.handles.iter().find(|name| !allowed.contains(&name.as_str()))?;
    let violation = Violation::error(Check::Handle, read.call.name(), expected, wrong);
    Some(violation.citing(match query.name.as_str() {
        "PLATFORM" => "Contradiction: another platform listed the device",
        "PARENT_DEVICE" if sub_device => {
            "Contradiction: it was made by partitioning another device"
        }
        "PARENT_DEVICE" => "Contradiction: its platform lists it as a root device",
        _ => "UR: a composite device contains its components, and so is none of them",
    }))
}
