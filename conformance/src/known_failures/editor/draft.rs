//! New entries, before they are written: the devices that they are for, and their text.

use crate::known_failures::range::{Range, numbers};
use crate::known_failures::read::is_invisible;
use crate::known_failures::scope::{Scope, uuids};
use crate::model::{Device, Finding, Test};
use std::collections::{BTreeMap, BTreeSet};
use toml::value::Date;
use toml_writer::{ToTomlValue, TomlStringBuilder};
use ur_conform_expectations::Check;
use wildmatch::WildMatch;

/// Longer lists have an item a line.
const WIDTH: usize = 100;

/// What the user says of every new entry.
#[derive(Debug, Default)]
pub(crate) struct Remarks {
    pub reason: String,
    pub ticket: Option<String>,
    pub blame: Option<String>,
    pub expires: Option<Date>,
}

/// What the queries of one new entry have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Draft {
    pub backend: String,
    pub check: Check,
    pub got: String,
    /// The calls that gave it. Empty for any.
    pub calls: BTreeSet<String>,
    /// It was an error nowhere, and the entry must not hide one.
    pub warning: bool,
    pub pins: Pins,
    pub flaky: bool,
}

/// The keys that narrow an entry to some of its backend's devices.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pins {
    pub name: Option<String>,
    platform: Option<String>,
    device_id: Option<u32>,
    uuids: BTreeSet<String>,
    sub_device: Option<bool>,
    driver: Option<String>,
    spec: Option<String>,
}

impl Pins {
    /// The fewest keys that select the `failing` devices and none of the `sound` ones, each set
    /// with whether it selects a sound one after all.
    pub fn separating(failing: &[&Device], sound: &[&Device]) -> Vec<(Self, bool)> {
        let sets = Self::by_kind(&kinds(failing), &kinds(sound)).into_iter();
        sets.flat_map(|set| if set.1 { set.0.by_uuid(failing, sound) } else { vec![set] }).collect()
    }

    /// Names the failing cards among their like. One that is sound at other times is still flaky.
    fn by_uuid(self, failing: &[&Device], sound: &[&Device]) -> Vec<(Self, bool)> {
        let scope = self.scope();
        let failing = failing.iter().filter(|device| scope.selects(device));
        if failing.clone().any(|device| uuids(device).next().is_none()) {
            return vec![(self, true)];
        }
        let sound = sound.iter().filter(|device| scope.selects(device));
        let sound: BTreeSet<_> = sound.flat_map(|device| uuids(device)).collect();
        let bad = failing.flat_map(|device| uuids(device)).map(String::from);
        let (flaky, steady): (BTreeSet<_>, _) = bad.partition(|uuid| sound.contains(&**uuid));
        // Where every card fails now and then, their UUIDs say nothing.
        if steady.is_empty() && flaky.len() == sound.len() {
            return vec![(self, true)];
        }
        let sets = [(steady, false), (flaky, true)].into_iter().filter(|set| !set.0.is_empty());
        sets.map(|(uuids, flaky)| (Self { uuids, ..self.clone() }, flaky)).collect()
    }

    fn by_kind(failing: &[&Device], sound: &[&Device]) -> Vec<(Self, bool)> {
        let attempt = |keys| -> Vec<_> {
            let sets: BTreeSet<_> = failing.iter().map(|device| Self::of(device, keys)).collect();
            let judged = sets.into_iter().map(|pins| {
                let scope = pins.scope();
                (pins, sound.iter().any(|device| scope.selects(device)))
            });
            judged.collect()
        };
        let wrongly_selected = |attempt: &[(Self, bool)]| {
            let scopes: Vec<_> =
                attempt.iter().filter(|set| set.1).map(|set| set.0.scope()).collect();
            let all = sound.iter().chain(failing);
            all.filter(|device| scopes.iter().any(|scope| scope.selects(device))).count()
        };
        // In this order the driver's version is the last resort: the next release would void it.
        (0..64).map(attempt).min_by_key(|attempt| wrongly_selected(attempt)).unwrap_or_default()
    }

    /// `keys` has a bit for each key that is to be pinned.
    fn of(device: &Device, keys: u8) -> Self {
        let wanted = |bit: u8| keys & (1 << bit) != 0;
        let version = |text: Option<&String>, bit| {
            let numbers = numbers(text.filter(|_| wanted(bit))?);
            let numbers: Vec<_> = numbers.iter().map(u64::to_string).collect();
            (!numbers.is_empty()).then(|| format!("={}", numbers.join(".")))
        };
        // A pattern has no way to say a star itself, and what cannot be seen is better not typed.
        let pattern = |text: &Option<String>, bit| {
            let text = text.as_deref().map(str::trim).filter(|t| wanted(bit) && !t.is_empty())?;
            Some(text.replace(|c| c == '*' || is_invisible(c), "?"))
        };
        Self {
            sub_device: wanted(0).then(|| device.is_sub_device()),
            device_id: device.device_id.filter(|_| wanted(1)),
            name: pattern(&device.name, 2),
            platform: pattern(&device.platform, 3),
            spec: version(Some(&device.spec), 4),
            driver: version(device.driver_version.as_ref(), 5),
            uuids: BTreeSet::new(),
        }
    }

    /// What they select, before any UUID is pinned.
    fn scope(&self) -> Scope {
        let range = |text: &Option<String>| text.as_ref().and_then(|text| Range::parse(text).ok());
        Scope {
            name: self.name.as_deref().map(WildMatch::new_case_insensitive),
            platform: self.platform.as_deref().map(WildMatch::new_case_insensitive),
            device_id: self.device_id,
            sub_device: self.sub_device,
            driver: range(&self.driver).unwrap_or_default(),
            spec: range(&self.spec).unwrap_or_default(),
            ..Scope::default()
        }
    }
}

/// One of each set of `devices` that only UUIDs tell apart: a fleet has thousands, of a few kinds.
fn kinds<'a>(devices: &[&'a Device]) -> Vec<&'a Device> {
    let kind = |d: &'a Device| {
        (&d.name, &d.platform, d.device_id, d.is_sub_device(), &d.driver_version, &d.spec)
    };
    devices.iter().map(|&d| (kind(d), d)).collect::<BTreeMap<_, _>>().into_values().collect()
}

impl Draft {
    /// For every device. A run without the device's other API would not show a disagreement with
    /// it, and must not take the entry for stale.
    pub fn of(test: &Test, finding: &Finding) -> Self {
        let (backend, got) = (test.backend().to_owned(), finding.got.clone());
        let flaky = finding.needs_other_api();
        let calls = BTreeSet::new();
        Self {
            backend,
            check: finding.check,
            got,
            calls,
            warning: true,
            pins: Pins::default(),
            flaky,
        }
    }

    /// Takes in one more sight of its failure.
    pub fn include(&mut self, test: &Test, finding: &Finding) {
        self.warning &= !finding.fails(false);
        self.flaky |= test.is_intermittent(finding);
        self.calls.extend(is_of_one_call(test, finding).then(|| finding.call.clone()));
    }

    /// The entry's lines.
    pub fn text(&self, queries: &[&str], remarks: &Remarks) -> String {
        let Self { backend, check, got, calls, warning, pins, flaky } = self;
        let text = |value: &Option<String>| value.as_deref().map(quoted);
        let keys = [
            ("query", list(queries)),
            ("check", Some(quoted(check.name()))),
            ("got", Some(quoted(got))),
            ("call", list(calls)),
            ("severity", warning.then(|| quoted("warning"))),
            ("device", text(&pins.name)),
            ("platform", text(&pins.platform)),
            ("device_id", pins.device_id.map(|id| format!("{id:#06x}"))),
            ("uuid", list(&pins.uuids)),
            ("sub_device", pins.sub_device.map(|sub| sub.to_string())),
            ("driver", text(&pins.driver)),
            ("spec", text(&pins.spec)),
            ("flaky", flaky.then(|| "true".to_owned())),
            ("reason", Some(quoted(&remarks.reason))),
            ("blame", text(&remarks.blame)),
            ("ticket", text(&remarks.ticket)),
            ("expires", remarks.expires.map(|date| date.to_string())),
        ];
        let lines =
            keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
        format!("[[{}]]\n{}", toml_edit::Key::new(backend), lines.collect::<String>())
    }
}

/// Whether the same `got` from another call of `test` would be another fault. A query has one
/// answer however it is read, and wrong bytes show in whichever command comes to read them.
fn is_of_one_call(test: &Test, finding: &Finding) -> bool {
    match finding.check {
        _ if finding.call.trim().is_empty() || finding.call.contains([',', ';']) => false,
        Check::Crash | Check::Timeout | Check::Sanitizer | Check::Arguments => true,
        Check::Supported | Check::Claim | Check::Command => {
            test.query.is_none() && !finding.is_of_data()
        }
        _ => false,
    }
}

/// One item, or a list of several.
fn list(items: impl IntoIterator<Item: AsRef<str>>) -> Option<String> {
    let items: Vec<_> = items.into_iter().map(|item| quoted(item.as_ref())).collect();
    Some(match (items.len(), items.join(", ")) {
        (0, _) => return None,
        (1, only) => only,
        (_, all) if "query = []".len() + all.len() <= WIDTH => format!("[{all}]"),
        _ => format!("[\n    {},\n]", items.join(",\n    ")),
    })
}

/// `text` as a TOML string of one printable line, whatever the file's line ends.
fn quoted(text: &str) -> String {
    let show = |c| if is_invisible(c) { format!("\\U{:08X}", u32::from(c)) } else { c.to_string() };
    TomlStringBuilder::new(text).as_basic().to_toml_value().chars().map(show).collect()
}
