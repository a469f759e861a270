//! Which backends, devices and tests a user asked for.

mod device;
#[cfg(test)]
mod tests;

use crate::error::Error;
use crate::model::{self, Device, Libtest, Test};
use crate::vocabulary::Vocabulary;
use device::DeviceSelector;
pub(crate) use device::names_device;
use ur_conform_expectations::{family, names};

/// The selectors, as they were typed.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Selection")]
pub(crate) struct Selectors {
    /// A substring of a test's id; a test that has any of them is selected
    #[arg(value_name = "FILTER", env = "UR_CONFORM_FILTER", value_delimiter = ',')]
    pub filters: Vec<String>,
    /// The filters are whole ids
    #[arg(long, env = "UR_CONFORM_EXACT", value_parser = clap::builder::BoolishValueParser::new())]
    pub exact: bool,
    /// cpu, level-zero, opencl, cuda, ur, or one UR adapter such as ur_opencl [default: all that load]
    #[arg(
        long = "backend",
        value_name = "NAME",
        env = "UR_CONFORM_BACKEND",
        value_delimiter = ','
    )]
    pub backends: Vec<String>,
    /// A family such as memory or kernel; `device` is all the families of device queries
    #[arg(long = "family", value_name = "NAME", env = "UR_CONFORM_FAMILY", value_delimiter = ',')]
    pub families: Vec<String>,
    /// A device with its sub-devices: its id, its UUID, or its name, which may hold * and ?
    #[arg(long = "device", value_name = "ID|UUID|NAME", env = "UR_CONFORM_DEVICE")]
    pub devices: Vec<String>,
}

/// The selectors, checked. An empty list selects all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Folded.
    pub backends: Vec<String>,
    families: Vec<String>,
    pub devices: Vec<DeviceSelector>,
    /// A test must have one filter of each list.
    filters: Vec<Vec<String>>,
    /// `--exact`: the only ids that may be selected.
    exact: Option<Vec<String>>,
    /// libtest's `--skip`, folded.
    skipped: Vec<String>,
}

impl Selectors {
    /// Checks the names against `vocabulary`.
    pub fn resolve(&self, vocabulary: &Vocabulary) -> Result<Selection, Error> {
        let mut selection = Selection::default();
        for typed in filled(&self.backends) {
            let unknown = || Error::UnknownName {
                kind: "backend",
                typed: typed.into(),
                known: vocabulary.backends.iter().cloned().collect(),
            };
            selection
                .backends
                .push(vocabulary.backends.get(&names::fold(typed)).ok_or_else(unknown)?.clone());
        }
        for typed in filled(&self.families) {
            let folded = names::fold(typed);
            match family::all().find(|family| *family == folded) {
                Some(family) => selection.families.push(family.into()),
                None if folded == "device" => selection.families.extend(device_families()),
                None => {
                    let known =
                        ["device"].into_iter().chain(family::all()).map(Into::into).collect();
                    return Err(Error::UnknownName { kind: "family", typed: typed.into(), known });
                }
            }
        }
        for typed in filled(&self.devices) {
            selection.devices.extend(DeviceSelector::list(typed));
        }
        selection.narrow(&self.filters, self.exact);
        Ok(selection)
    }

    /// Whether anything at all was asked for.
    pub fn any(&self) -> bool {
        [&self.filters, &self.backends, &self.families, &self.devices]
            .iter()
            .any(|list| filled(list).next().is_some())
    }

    /// The selectors as a report records them.
    pub fn recorded(&self) -> model::Selection {
        let list = |typed| filled(typed).map(Into::into).collect();
        model::Selection {
            backends: list(&self.backends),
            families: list(&self.families),
            devices: list(&self.devices),
            filters: list(&self.filters),
            exact: self.exact,
            ..Default::default()
        }
    }
}

impl Selection {
    /// What a stored run selected. Its names are not checked: another build may have written them.
    pub fn stored(recorded: &model::Selection) -> Self {
        let mut selection = Self {
            backends: filled(&recorded.backends).map(names::fold).collect(),
            families: filled(&recorded.families).map(names::fold).collect(),
            devices: filled(&recorded.devices).flat_map(DeviceSelector::list).collect(),
            ..Self::default()
        };
        if selection.families.iter().any(|family| family == "device") {
            selection.families.extend(device_families());
        }
        // `filters` ends with those of libtest, which early reports do not list apart.
        let mut libtest = recorded.libtest.clone().unwrap_or_default();
        let (mut own, count) =
            (Vec::new(), recorded.filters.len().saturating_sub(libtest.filters.len()));
        for filter in &recorded.filters[..count] {
            match filter.strip_prefix("--skip ") {
                Some(skipped) => libtest.skip.push(skipped.into()),
                None => own.push(filter.clone()),
            }
        }
        selection.narrow(&own, recorded.exact);
        selection.refine(&libtest);
        selection
    }

    /// Keeps only the tests that also have one of `filters`, or are one if those are `exact`.
    fn narrow(&mut self, filters: &[String], exact: bool) {
        if exact && !filters.is_empty() {
            self.exact = Some(filled(filters).map(Into::into).collect());
        }
        let bare = |filter: &str| {
            let folded = names::fold(filter);
            match folded.strip_prefix("ur_device_info_") {
                Some(name) => format!("::{name}"),
                None if folded.starts_with("ur_")
                    && folded.contains("_info_")
                    && !folded.contains("::") =>
                {
                    folded[3..].into()
                }
                None => folded,
            }
        };
        let filters: Vec<String> = filled(filters).map(bare).collect();
        if !filters.is_empty() {
            self.filters.push(filters);
        }
    }

    /// Keeps only the tests that `libtest` selects too.
    pub fn refine(&mut self, libtest: &Libtest) {
        self.narrow(&libtest.filters, libtest.exact);
        self.skipped = filled(&libtest.skip).map(names::fold).collect();
    }

    /// Keeps only the device whose id is `device`.
    pub fn focus(&mut self, device: &str) {
        self.backends = device.split("::").take(1).map(Into::into).collect();
        self.devices = vec![DeviceSelector::new(device)];
    }

    /// Whether the backend in a device's id is selected. `ur` selects every `ur_…`.
    pub fn has_backend(&self, backend: &str) -> bool {
        self.backends.is_empty() || self.backends.iter().any(|named| covers(named, backend))
    }

    pub fn has_family(&self, family: &str) -> bool {
        self.families.is_empty() || self.families.iter().any(|named| named == family)
    }

    /// Whether `device` is selected, by itself or as a part of `parent`.
    pub fn has_device(&self, device: &Device, parent: Option<&Device>) -> bool {
        let named = |selector: &DeviceSelector| {
            selector.matches(device) || parent.is_some_and(|parent| selector.matches(parent))
        };
        self.has_backend(&device.backend)
            && (self.devices.is_empty() || self.devices.iter().any(named))
    }

    /// Whether `device` is selected wherever it comes in a run, and not only by its id.
    pub fn has_device_anywhere(&self, device: &Device, parent: Option<&Device>) -> bool {
        let mut named = self.devices.iter().filter(|selector| !selector.is_id());
        self.devices.is_empty()
            || named.any(|selector| parent.into_iter().chain([device]).any(|d| selector.matches(d)))
    }

    /// Whether the root device `id` has to be asked anything. One that ids alone rule out does not.
    pub fn may_have_root(&self, id: &str) -> bool {
        self.devices.is_empty() || self.devices.iter().any(|selector| selector.may_be_under(id))
    }

    /// Whether [`has_id`](Self::has_id) holds for any id.
    pub fn has_every_id(&self) -> bool {
        self.filters.is_empty() && self.exact.is_none() && self.skipped.is_empty()
    }

    /// Whether the test `id` passes the filters, under any name that its query has had.
    pub fn has_id(&self, id: &str) -> bool {
        let is_it = |wanted: &String| wanted.eq_ignore_ascii_case(id);
        if self.exact.as_ref().is_some_and(|exact| !exact.iter().any(is_it))
            || self.skipped.iter().any(|skipped| id.to_ascii_lowercase().contains(skipped))
        {
            return false;
        }
        if self.filters.is_empty() {
            return true;
        }
        let (path, name) = id.rsplit_once("::").unwrap_or(("", id));
        let canonical = names::canonical(name);
        let mut others = names::former(&canonical);
        others.extend(Some(canonical.as_str()).filter(|it| !it.eq_ignore_ascii_case(name)));
        let spell = |name: &str| [path, "::", name].concat().to_ascii_lowercase();
        let (own, others) = (spell(name), Vec::from_iter(others.into_iter().map(spell)));
        let is_met =
            |filter: &String| [&own].into_iter().chain(&others).any(|id| id.contains(filter));
        self.filters.iter().all(|filters| filters.iter().any(is_met))
    }

    /// Whether `test`, of a stored `report`, is selected.
    pub fn has_test(&self, test: &Test, report: &model::Report) -> bool {
        let find = |id: &Option<String>| {
            report.devices.iter().find(|device| Some(&device.id) == id.as_ref())
        };
        let device = match find(&test.device) {
            Some(device) => self.has_device(device, find(&device.parent)),
            None => {
                self.devices.is_empty()
                    && (self.has_backend(test.backend())
                        || self.backends.iter().any(|named| covers(test.backend(), named)))
            }
        };
        device && self.has_family(&test.family) && self.has_id(&test.id)
    }
}

fn device_families() -> impl Iterator<Item = String> {
    family::DEVICE.iter().map(ToString::to_string)
}

/// Whether the name `named` selects the devices of `backend`.
pub(crate) fn covers(named: &str, backend: &str) -> bool {
    named == backend || (named == "ur" && backend.starts_with("ur_"))
}

fn filled(list: &[String]) -> impl Iterator<Item = &str> {
    list.iter().map(|typed| typed.trim()).filter(|typed| !typed.is_empty())
}
