//! The choice between the two Level Zero adapters, of which a process gets one.

use super::loading::environment;

const FIRST: &str = "ur_level_zero";
const SECOND: &str = "ur_level_zero_v2";
/// UR reads both, and the suite sets the first.
const VARIABLES: [&str; 2] = ["UR_LOADER_USE_LEVEL_ZERO_V2", "SYCL_UR_USE_LEVEL_ZERO_V2"];

/// Has UR load the Level Zero adapter that `parts` names, unless the user's environment has
/// chosen. Gives what the user should hear of it.
pub(super) fn choose_level_zero(parts: &[String]) -> Option<String> {
    let named = |part| parts.iter().any(|each| each == part);
    let value = match (named(FIRST), named(SECOND)) {
        (false, false) => return None,
        (true, false) => "0",
        (false, true) => "1",
        (true, true) => {
            return Some(format!(
                "UR loads {FIRST} or {SECOND}, never both: give each its own run"
            ));
        }
    };
    let set = VARIABLES.iter().find_map(|name| Some((name, std::env::var_os(name)?)));
    if let Some((name, theirs)) = set {
        let differs = theirs != value;
        return differs.then(|| format!("{name} is set, and chooses the Level Zero adapter"));
    }
    let chosen = environment::set(VARIABLES[0], Some(value));
    (!chosen).then(|| format!("to choose that Level Zero adapter, set {}={value}", VARIABLES[0]))
}
