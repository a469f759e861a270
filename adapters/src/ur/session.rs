//! A started UR loader.

mod answers;

use super::api::{Fault, Library};
use super::getters::Function;
use super::make::output;
use crate::{CallError, Handle, LoadError, Missing};
use std::sync::Arc;
use ur_conform_expectations::{Getter, ResultCode, Table};

/// Without these no device can be listed or asked. All else is looked up when it is needed.
pub(super) const ESSENTIAL: [&str; 5] =
    ["urLoaderInit", "urAdapterGet", "urPlatformGet", "urDeviceGet", "urDeviceGetInfo"];

/// A library that exports none of these is for device queries alone, and may lack any function.
const OF_OBJECTS: [&str; 3] = ["urContextCreate", "urContextRelease", "urQueueCreate"];

/// The loader between `urLoaderInit` and `urLoaderTearDown`.
pub(super) struct Session {
    pub library: Library,
    /// The table that describes the library.
    pub table: Arc<Table>,
    pub config: Result<Handle, Fault>,
    /// Whether the validation layer is on.
    pub validates: bool,
    /// Whether the library is more than one for device queries.
    pub makes_objects: bool,
    /// The calls that failed at the start, and did not stop it.
    pub failures: Vec<CallError>,
    getters: Vec<(Getter, Function)>,
    is_running: bool,
}

impl Session {
    /// Starts the loader with full validation, or adds to `notes` why it is off.
    pub fn start(
        library: Library,
        table: Arc<Table>,
        notes: &mut Vec<String>,
    ) -> Result<Self, LoadError> {
        let resolve = |&getter: &Getter| Some((getter, Function::of(&library, getter)?));
        let getters: Vec<_> = Getter::ALL.iter().filter_map(resolve).collect();
        if !getters.iter().any(|(getter, _)| *getter == Getter::Device) {
            return Err(Fault::UnknownSignature(Getter::Device.function()).into());
        }
        // SAFETY: the handle is written to a local.
        let config =
            output("urLoaderConfigCreate", |out| unsafe { library.urLoaderConfigCreate(out) });
        // SAFETY: the configuration is live, and the name is a C string.
        let validation = config.clone().and_then(|config| unsafe {
            library.urLoaderConfigEnableLayer(config, c"UR_LAYER_FULL_VALIDATION".as_ptr())
        });
        // SAFETY: the configuration is live or null, and either is allowed.
        unsafe { library.urLoaderInit(0, config.clone().unwrap_or(Handle::NULL)) }?;
        let mut session = Self {
            makes_objects: OF_OBJECTS.iter().any(|function| library.exports(function)),
            validates: validation.is_ok(),
            failures: Vec::new(),
            is_running: true,
            library,
            table,
            config,
            getters,
        };
        if !session.makes_objects {
            notes.push("the library exports no urContextCreate, so no claim is tried".into());
        }
        if let Err(why) = validation {
            notes.push(format!("validation is off, so argument errors may be missing: {why}"));
            if !matches!(why, Fault::Returned(_, ResultCode::LAYER_NOT_PRESENT)) {
                session.failures.extend(session.blame(why));
            }
        }
        // The queries of a getter that cannot be called are no tests, so nothing else would tell.
        for &getter in Getter::ALL {
            let has_queries = || session.table.queries.iter().any(|query| query.getter == getter);
            if session.function(getter).is_none() && has_queries() {
                let fault = session.uncallable(getter.function());
                if matches!(fault, Fault::UnknownSignature(_)) {
                    notes.push(format!("{fault}, so its queries are not tested"));
                }
                session.failures.extend(session.blame(fault));
            }
        }
        Ok(session)
    }

    /// Tears the loader down, and gives the calls that failed. Nothing made through it is left.
    pub fn end(&mut self) -> Vec<CallError> {
        if !std::mem::take(&mut self.is_running) {
            return Vec::new();
        }
        let release = |config: &Handle| {
            // SAFETY: this session holds one reference.
            unsafe { self.library.apply("urLoaderConfigRelease", *config) }
        };
        let released = self.config.as_ref().map_or(Ok(()), release);
        // SAFETY: the loader was started, and this is done once.
        self.failed([released, unsafe { self.library.urLoaderTearDown() }])
    }

    /// Whether the library's release has `function`, and so the library has to.
    pub fn owes(&self, function: &str) -> bool {
        self.table.parameters(function).is_some()
            && (self.makes_objects || self.library.exports(function))
    }

    /// `fault`, unless it only means that this release has no such call for the suite to make.
    pub fn blame(&self, fault: Fault) -> Option<CallError> {
        match self.missing(fault.into()) {
            Missing::Failed(error) => Some(error),
            _ => None,
        }
    }

    /// The errors among `results` that the library is to blame for.
    pub fn failed(&self, results: impl IntoIterator<Item = Result<(), Fault>>) -> Vec<CallError> {
        results.into_iter().filter_map(|result| self.blame(result.err()?)).collect()
    }

    /// `missing`, where a function that the library need not export is no failure.
    pub fn missing(&self, missing: Missing) -> Missing {
        match missing {
            Missing::Failed(error) if error.got == "NOT_EXPORTED" && !self.owes(&error.call) => {
                Missing::Unsupported(format!("the library does not export {}", error.call))
            }
            other => other,
        }
    }

    /// Why the getter `function` cannot be called.
    fn uncallable(&self, function: &'static str) -> Fault {
        match self.library.exports(function) {
            true => Fault::UnknownSignature(function),
            false => Fault::NotExported(function),
        }
    }

    /// The getters that can be called.
    pub fn getters(&self) -> impl Iterator<Item = Getter> {
        self.getters.iter().map(|(getter, _)| *getter)
    }

    /// The function of `getter`, if it can be called.
    pub fn function(&self, getter: Getter) -> Option<Function> {
        self.getters.iter().find(|(each, _)| *each == getter).map(|(_, function)| *function)
    }
}

impl From<Fault> for Missing {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::UnknownSignature(_) => Self::Unsupported(fault.to_string()),
            _ => Self::Failed(fault.into()),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.end();
    }
}
