//! Which release a library is, and so which of its functions can be called, and how.

use super::api::Library;
use super::survey::{Survey, printer};
use crate::LoadError;
use std::sync::Arc;
use ur_conform_expectations::{Release, Table};

/// How many differences a message spells out.
const SHOWN: usize = 8;

/// What is known of a library before it is started.
#[derive(Debug)]
pub(super) struct Identity {
    /// The table that its answers are held against.
    pub tested: Arc<Table>,
    /// The table that describes it best, and by which the suite makes its own calls.
    pub own: Arc<Table>,
    /// The tables that must agree on a function's parameters for it to be called.
    pub authorities: Vec<Arc<Table>>,
    pub notes: Vec<String>,
}

/// Recognises `library`, and holds it against `spec` if the user named one.
pub(super) fn recognise(
    library: &Library,
    spec: Option<&Arc<Table>>,
) -> Result<Identity, LoadError> {
    identify(Survey::take(|getter| printer(library, getter)), spec)
}

fn identify<P: Fn(u32) -> Option<String>>(
    survey: Option<Survey<P>>,
    spec: Option<&Arc<Table>>,
) -> Result<Identity, LoadError> {
    let Some(survey) = survey else {
        let mute = "the library names no query through urPrintDeviceInfo";
        let spec = spec.ok_or_else(|| {
            LoadError::UnknownRelease(format!(
                "{mute}, so its release cannot be told; name the release or its ur_api.h with --spec"
            ))
        })?;
        let notes = vec![format!("{mute}, so {} is taken on trust", title(spec))];
        return Ok(Identity { notes, ..Identity::described_by(spec) });
    };
    let (nearest, unlike_nearest) = survey.nearest();
    let Some(spec) = spec else {
        if unlike_nearest.is_empty() {
            return Ok(Identity::described_by(&nearest));
        }
        return Err(LoadError::UnknownRelease(format!(
            "the library is of no built-in release. The nearest is {}, but {}. \
             Give the library's own ur_api.h with --spec",
            nearest.release,
            summary(&unlike_nearest)
        )));
    };
    let unlike_spec = survey.differences(spec);
    let mut identity = if unlike_nearest.is_empty() {
        let mut identity =
            Identity { tested: Arc::clone(spec), ..Identity::described_by(&nearest) };
        // A build between two releases has the earlier one's queries, and its own functions.
        identity.authorities.extend(unlike_spec.is_empty().then(|| Arc::clone(spec)));
        identity
    } else if unlike_spec.is_empty() {
        Identity::described_by(spec)
    } else {
        // Neither is the library's own, so a call is safe only where the two agree.
        let own = if unlike_spec.len() <= unlike_nearest.len() { spec } else { &nearest };
        Identity {
            tested: Arc::clone(spec),
            own: Arc::clone(own),
            authorities: vec![Arc::clone(spec), Arc::clone(&nearest)],
            notes: Vec::new(),
        }
    };
    if !unlike_spec.is_empty() {
        let relation = if unlike_nearest.is_empty() { "is" } else { "is nearest to" };
        identity.notes.push(format!(
            "{} does not match the library, which {relation} {}: {}",
            title(spec),
            nearest.release,
            summary(&unlike_spec)
        ));
    }
    identity.notes.extend(identity.uncalled(spec));
    Ok(identity)
}

impl Identity {
    /// A note on the functions that `spec` adds or changes, and that no test will call.
    fn uncalled(&self, spec: &Table) -> Option<String> {
        let releases = Vec::from_iter(Release::ALL.iter().map(|release| Table::builtin(*release)));
        let is_callable = |name: &&str| {
            let mut declared =
                self.authorities.iter().filter_map(|it| it.parameters(name)).peekable();
            declared.peek().is_some() && declared.all(|own| Some(own) == spec.parameters(name))
        };
        let is_known = |name: &&str| releases.iter().rev().any(|it| it.function(name).is_some());
        // The mismatch of a built-in table has a note already.
        let mut names = spec.header.as_ref().map(|_| spec.functions())?;
        names.retain(|name| !(is_callable(name) && is_known(name)));
        let more = match names.len().saturating_sub(SHOWN) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        names.truncate(SHOWN);
        (!names.is_empty()).then(|| {
            let (names, release) = (names.join(", "), self.own.release);
            format!(
                "not tested as the header declares them, which is unlike {release}: {names}{more}"
            )
        })
    }

    fn described_by(table: &Arc<Table>) -> Self {
        let mut authorities = vec![Arc::clone(table)];
        if table.parameters("urPlatformGet").is_none() {
            // A header cut down to its enums says nothing of functions.
            authorities.push(Table::builtin(table.release));
        }
        Self { tested: Arc::clone(table), own: Arc::clone(table), authorities, notes: Vec::new() }
    }
}

fn title(table: &Table) -> String {
    match &table.header {
        Some(path) => format!("the header {}", path.display()),
        None => format!("the table of {}", table.release),
    }
}

fn summary(differences: &[String]) -> String {
    let shown = differences[..differences.len().min(SHOWN)].join("; ");
    match differences.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown}; and {more} more queries differ"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;
    use std::collections::BTreeMap;
    use ur_conform_expectations::Getter;

    type Names = BTreeMap<(Getter, u32), String>;
    const OLD: Release = Release(2025, 2);

    fn names(release: Release) -> Names {
        let table = Table::builtin(release);
        table.queries.iter().map(|q| ((q.getter, q.number), q.symbol.clone())).collect()
    }

    fn identity(names: &Names, spec: Option<Release>) -> Result<Identity, LoadError> {
        let printer = |getter| Some(move |number| names.get(&(getter, number)).cloned());
        identify(Survey::take(printer), spec.map(Table::builtin).as_ref())
    }

    fn authorities(identity: &Identity) -> Vec<Release> {
        identity.authorities.iter().map(|table| table.release).collect()
    }

    fn with_a_new_query(release: Release) -> Names {
        let mut names = names(release);
        names.insert((Getter::Device, 0xa000), "UR_DEVICE_INFO_NEW".into());
        names
    }

    #[test]
    fn each_release_is_recognised() {
        for &release in Release::ALL {
            let found = identity(&names(release), None).unwrap();
            assert_eq!((found.tested.release, found.notes), (release, Vec::new()));
        }
    }

    #[rstest]
    #[case::next_core(Getter::Device, None, Some(127), "it adds UR_NEW (0x7f)")]
    #[case::far_core(Getter::Device, None, Some(200), "it adds UR_NEW (0xc8)")]
    #[case::next_extension(Getter::Device, None, Some(0x1004), "it adds UR_NEW (0x1004)")]
    #[case::new_extension(Getter::Device, None, Some(0xa000), "it adds UR_NEW (0xa000)")]
    #[case::of_a_kernel(Getter::Kernel, None, Some(8), "it adds UR_NEW (0x8)")]
    #[case::fewer(Getter::Device, Some(1), None, "it lacks UR_DEVICE_INFO_VENDOR_ID (0x1)")]
    #[case::renumbered(Getter::Device, Some(1), Some(127), "VENDOR_ID 0x7f, not 0x1")]
    fn one_difference_makes_a_library_unknown(
        #[case] getter: Getter,
        #[case] from: Option<u32>,
        #[case] to: Option<u32>,
        #[case] difference: &str,
    ) {
        let mut names = names(OLD);
        let name = from.and_then(|number| names.remove(&(getter, number)));
        names.extend(to.map(|number| ((getter, number), name.unwrap_or("UR_NEW".into()))));
        let Err(LoadError::UnknownRelease(why)) = identity(&names, None) else {
            panic!("the library was taken for a release");
        };
        for part in ["The nearest is 2025.2", difference, "--spec"] {
            assert!(why.contains(part), "{why}");
        }
    }

    #[test]
    fn a_recognised_library_is_called_as_its_own_release_whatever_the_spec() {
        let found = identity(&names(OLD), Some(Release::LATEST)).unwrap();
        assert_eq!((found.tested.release, found.own.release), (Release::LATEST, OLD));
        assert_eq!(authorities(&found), [OLD]);
        assert!(found.notes[0].contains("does not match the library, which is 2025.2: it "));
    }

    #[test]
    fn an_unknown_library_is_called_only_as_the_spec_and_its_nearest_release_agree() {
        let found = identity(&with_a_new_query(OLD), Some(Release::LATEST)).unwrap();
        assert_eq!(authorities(&found), [Release::LATEST, OLD]);
    }

    #[test]
    fn a_library_that_names_nothing_needs_a_spec() {
        assert!(matches!(identity(&Names::new(), None), Err(LoadError::UnknownRelease(_))));
        let found = identity(&Names::new(), Some(OLD)).unwrap();
        assert!(found.notes[0].ends_with("the table of 2025.2 is taken on trust"));
    }
}
