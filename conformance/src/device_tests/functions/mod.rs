//! The tests that each function of UR gets from its declaration.
//!
//! Each starts from a [valid call](valid) of the function, and changes one thing: [`errors`] an
//! argument's value, and [`inputs`] where the arguments lie and how long they last.

pub(super) mod errors;
pub(super) mod inputs;

mod valid;

use super::toolkit::*;
use ur_conform_expectations::Function;

/// The types of object that a function may take, each with the families that are needed for one.
const NEEDS: [(&str, &[&str]); 9] = [
    ("ur_queue_handle_t ", &["command_queue"]),
    ("ur_event_handle_t ", &["event"]),
    ("ur_mem_handle_t ", &["buffer"]),
    ("ur_mem_handle_t hImage", &["image_object"]),
    ("ur_sampler_handle_t h", &["sampler"]),
    ("ur_program_handle_t ", &["program"]),
    ("ur_kernel_handle_t ", &["kernel"]),
    ("ur_physical_mem_handle_t ", &["physical_memory"]),
    ("ur_exp_command_buffer_", &["command_buffer"]),
];

/// Begins the test `NAME_ending` of each function of any release that is `wanted`, which is told
/// the function and whether it has a simple clause. The test's statement is the function's name
/// and then `statement`.
fn for_each_function(
    ending: &str,
    statement: &str,
    wanted: impl Fn(&str, bool) -> bool,
) -> Vec<(&'static str, Definition)> {
    let forms = Vec::from_iter(Function::forms().filter(|form| wanted(form.0, form.2)));
    let define = |forms: &[(&'static str, &str, bool)]| {
        let function = forms[0].0;
        let test = test(format!("{}_{ending}", words(function)), format!("{function} {statement}"));
        let takes = |ty: &str| forms.iter().any(|form| form.1.contains(ty));
        let needs = NEEDS.iter().filter(|(ty, _)| takes(ty));
        (function, needs.fold(test, |test, (_, needs)| test.uses(needs)).of_function(function))
    };
    forms.chunk_by(|one, next| one.0 == next.0).map(define).collect()
}

/// `enqueue_usm_fill_2d` for `urEnqueueUSMFill2D`.
fn words(function: &str) -> String {
    let letters = function.trim_start_matches("ur").as_bytes();
    let mut name = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(u8::is_ascii_lowercase);
        if at > 0 && !is_lower(at) && (is_lower(at - 1) || is_lower(at + 1)) {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase().into());
    }
    name
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("urEnqueueUSMFill2D", "enqueue_usm_fill_2d")]
    #[case("urProgramCreateWithIL", "program_create_with_il")]
    #[case("urUsmP2PEnablePeerAccessExp", "usm_p2p_enable_peer_access_exp")]
    fn a_test_is_named_for_its_function(#[case] function: &str, #[case] name: &str) {
        assert_eq!(super::words(function), name);
    }
}
