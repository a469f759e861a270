//! The choice between the two Level Zero adapters, of which a process gets one.

const FIRST: &str = "ur_level_zero";
const SECOND: &str = "ur_level_zero_v2";
/// UR reads both, and the suite sets the first.
const VARIABLES: [&str; 2] = ["UR_LOADER_USE_LEVEL_ZERO_V2", "SYCL_UR_USE_LEVEL_ZERO_V2"];

/// The variable that has UR load the adapter which `parts` names, unless the user has set one.
pub fn variable_for(parts: &[String]) -> Option<(&'static str, &'static str)> {
    let [value] = values(parts)[..] else { return None };
    chosen().is_none().then_some((VARIABLES[0], value))
}

/// Sets that variable in this process, which can be done only while it has one thread.
pub fn set_variable_for(parts: &[String]) {
    if let Some((name, value)) = variable_for(parts) {
        crate::set_variable(name, Some(value));
    }
}

/// What the user should hear, if the environment does not choose what `parts` names.
pub(super) fn note(parts: &[String]) -> Option<String> {
    match (&values(parts)[..], chosen()) {
        ([], _) => None,
        ([value], None) => {
            Some(format!("to choose that Level Zero adapter, set {}={value}", VARIABLES[0]))
        }
        ([value], Some((name, set))) => {
            (set != *value).then(|| format!("{name} is set, and chooses the Level Zero adapter"))
        }
        _ => Some(format!("UR loads {FIRST} or {SECOND}, never both: give each its own run")),
    }
}

/// The variable's value for each Level Zero adapter among `parts`.
fn values(parts: &[String]) -> Vec<&'static str> {
    let named = [(FIRST, "0"), (SECOND, "1")]
        .into_iter()
        .filter(|(name, _)| parts.iter().any(|part| part == name));
    named.map(|(_, value)| value).collect()
}

fn chosen() -> Option<(&'static str, std::ffi::OsString)> {
    VARIABLES.iter().find_map(|name| Some((*name, std::env::var_os(name)?)))
}
