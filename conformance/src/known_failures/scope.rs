//! The devices and the runs that an entry is for.

use super::range::Range;
use crate::model::Device;
use std::collections::{BTreeMap, BTreeSet};
use wildmatch::WildMatch;

/// The variables that were set in a run, with their values.
pub(super) type Variables = BTreeMap<String, String>;

/// The keys that narrow an entry. By default it is for every device of its backend.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Scope {
    pub name: Option<WildMatch>,
    pub platform: Option<WildMatch>,
    pub device_id: Option<u32>,
    /// As [`uuid_digits`] gives them. Empty for any device.
    pub uuids: BTreeSet<String>,
    pub sub_device: Option<bool>,
    pub driver: Range,
    pub spec: Range,
    /// What the device answers, by the key of each query.
    pub answers: BTreeMap<String, Range>,
    /// A pattern for each variable's value, or none if it has to be unset.
    pub env: BTreeMap<String, Option<WildMatch>>,
}

impl Scope {
    /// Whether it is for `device`, under the right variables. What a device would not tell
    /// matches nothing.
    pub fn selects(&self, device: &Device) -> bool {
        let fits = |pattern: &Option<WildMatch>, text: &Option<String>| {
            pattern.as_ref().is_none_or(|p| text.as_ref().is_some_and(|t| p.matches(t.trim())))
        };
        let answered = |(query, range): (&String, &Range)| {
            device.answers.get(query).is_some_and(|&number| range.holds(&[number]))
        };
        self.device_id.is_none_or(|id| device.device_id == Some(id))
            && self.sub_device.is_none_or(|sub| sub == device.is_sub_device())
            && fits(&self.name, &device.name)
            && fits(&self.platform, &device.platform)
            && self.spec.contains(Some(&device.spec))
            && self.driver.contains(device.driver_version.as_deref())
            && self.answers.iter().all(answered)
            && (self.uuids.is_empty()
                || uuids(device).filter_map(uuid_digits).any(|uuid| self.uuids.contains(&uuid)))
    }

    /// Whether a pass on `device` counts against it. The virtual GPU says nothing of hardware, so
    /// it counts only against an entry that names it.
    pub fn is_refuted_by(&self, device: &Device) -> bool {
        let pattern = self.name.as_ref().map(|name| name.pattern().to_lowercase());
        device.virtual_profile().is_none() || pattern.is_some_and(|it| it.contains("virtual"))
    }

    /// Whether it is for a run that had `variables`.
    pub fn holds_under(&self, variables: &Variables) -> bool {
        self.env.iter().all(|(name, pattern)| match (pattern, variables.get(name)) {
            (Some(pattern), Some(value)) => pattern.matches(value.trim()),
            (pattern, value) => pattern.is_none() && value.is_none(),
        })
    }

    /// Whether it asks nothing of a device.
    pub fn is_for_any_device(&self) -> bool {
        *self == Self { env: self.env.clone(), ..Self::default() }
    }
}

/// The UUID of `device`, or in a merged report those of the devices that it stands for.
pub(super) fn uuids(device: &Device) -> impl Iterator<Item = &str> {
    let members = device.members.iter().flat_map(|member| &member.uuid);
    device.uuid.iter().chain(members).map(String::as_str)
}

/// The 32 digits of a UUID, with or without hyphens and the `GPU-` that nvidia-smi prints.
pub(crate) fn uuid_digits(typed: &str) -> Option<String> {
    let digits =
        typed.trim().to_ascii_lowercase().trim_start_matches("gpu").replace(['-', '_'], "");
    (digits.len() == 32 && digits.chars().all(|c| c.is_ascii_hexdigit())).then_some(digits)
}
