//! The faults of the tests that each function gets, which follow from its declaration as they do.

use super::{Driver, FAMILIES, Round, Trip};
use ur_conform_expectations::{Release, Table};

/// Words in the names of the functions that PoCL lacks, and the virtual GPU has.
const VIRTUAL: [&str; 6] =
    ["GlobalVariable", "AllocExp", "FreeExp", "Timestamp", "Pool", "Cooperative"];

/// What no driver at hand claims. Each call is refused once the fault has had its turn.
const CLAIMS: &str = "
    ENQUEUE_HOST_TASK_SUPPORT_EXP set=1; urEnqueueHostTaskExp code=UNSUPPORTED_FEATURE
    ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP set=1; urEnqueueNativeCommandExp code=UNSUPPORTED_FEATURE
    COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP set=1; urCommandBufferUpdateKernelLaunchExp code=UNSUPPORTED_FEATURE
    urCommandBufferCreateExp pCommandBufferDesc.isUpdatable:=0; urCommandBufferAppendKernelLaunch* if=phCommand made";

pub(super) fn rounds() -> Vec<Round> {
    let table = Table::builtin(Release::LATEST);
    let each = |ending: &'static str| {
        let tests =
            FAMILIES.keys().filter_map(move |test| Some((test, test.strip_suffix(ending)?)));
        let of = |(test, words): (&'static String, &str)| {
            let name = format!("ur{}", words.replace('_', ""));
            let function = table.functions().into_iter().find(|it| it.eq_ignore_ascii_case(&name));
            Some((test, function?))
        };
        Vec::from_iter(tests.filter_map(of))
    };
    // The function lets everything pass, and does nothing with what it should have refused.
    let accepts = |(test, function): (&String, &str)| {
        Trip::new(test, format!("{function} then code=SUCCESS"), "arguments SUCCESS")
    };
    // It reads past each array, struct and text that it is given.
    let overreads = |(test, function): (&String, &str)| {
        let declared = table.function(function).unwrap();
        let pointers = (declared.parameters.iter().zip(&declared.types))
            .filter(|(_, ty)| ty.ends_with('*') && *ty != "void *")
            .map(|(name, _)| format!("{function} if={name} $past:=copy({name},256);"));
        Trip::new(test, String::from_iter(pointers), "crash SIGSEGV")
    };
    let (elsewhere, on_pocl): (Vec<_>, Vec<_>) = (each("_inputs").into_iter())
        .partition(|(_, function)| VIRTUAL.iter().any(|word| function.contains(word)));
    vec![
        Round::new(Driver::Pocl, each("_errors").into_iter().map(accepts)),
        Round::new(Driver::Pocl, on_pocl.into_iter().map(overreads)).with(CLAIMS),
        Round::new(Driver::Virtual, elsewhere.into_iter().map(overreads)),
    ]
}
