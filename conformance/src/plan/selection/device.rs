//! Naming a device by its id, its UUID or its name.

use crate::known_failures::uuid_digits;
use crate::model::Device;
use ur_conform_expectations::names;
use wildmatch::WildMatch;

/// One `--device`.
#[derive(Clone, Debug)]
pub(crate) struct DeviceSelector {
    pub typed: String,
    /// Set if it has the form of an id.
    id: Option<String>,
    name: WildMatch,
}

impl DeviceSelector {
    /// The selectors in one flag's value. A name may hold a comma, and an id or a UUID cannot.
    pub(super) fn list(typed: &str) -> impl Iterator<Item = Self> {
        let list = typed.split(',').all(names_device);
        typed.split(move |c| list && c == ',').map(Self::new)
    }

    pub(super) fn new(typed: &str) -> Self {
        Self { typed: typed.trim().into(), id: as_id(typed), name: WildMatch::new(&alike(typed)) }
    }

    /// Whether it names a place in one run, and not a device.
    pub(super) fn is_id(&self) -> bool {
        self.id.is_some()
    }

    /// Whether it could match the root device `id` or a part of it, whatever their names are.
    pub(super) fn may_be_under(&self, id: &str) -> bool {
        self.id.as_ref().is_none_or(|named| named.split('.').next() == Some(id))
    }

    /// The query by whose answer it knows a device, unless it is an id.
    pub fn query(&self) -> Option<&'static str> {
        self.id.is_none().then(|| if uuid_digits(&self.typed).is_some() { "UUID" } else { "NAME" })
    }

    pub fn matches(&self, device: &Device) -> bool {
        if let Some(id) = &self.id {
            return *id == device.id;
        }
        let by_uuid = device
            .uuid
            .as_deref()
            .and_then(uuid_digits)
            .is_some_and(|uuid| Some(uuid) == uuid_digits(&self.typed));
        by_uuid || device.name.as_deref().is_some_and(|name| self.name.matches(&alike(name)))
    }
}

/// Whether `typed` has the form of a device's id or UUID.
pub(crate) fn names_device(typed: &str) -> bool {
    as_id(typed).is_some() || uuid_digits(typed).is_some()
}

fn alike(name: &str) -> String {
    names::fold(name).to_lowercase()
}

fn as_id(typed: &str) -> Option<String> {
    let id = names::fold(typed);
    let (backend, index) = id.split_once("::")?;
    let numeric = index.split('.').all(|number| number.parse::<usize>().is_ok());
    (numeric && backend.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')).then_some(id)
}
