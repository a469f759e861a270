//! Each of UR's core functions works in some test, or `docs/coverage.md` lists it.

use crate::support::repository;
use std::collections::BTreeSet;
use ur_conform_expectations::{Release, Table};

/// How the functions for contexts, queues, events, memory, programs, kernels and commands start.
#[rustfmt::skip]
const KINDS: &[&str] = &[
    "urContext", "urQueue", "urEvent", "urMem", "urSampler", "urUSM", "urVirtualMem", "urPhysicalMem",
    "urProgram", "urKernel", "urEnqueue",
];

/// The functions in the first column of the page's table under `heading`.
fn listed<'a>(page: &'a str, heading: &str) -> BTreeSet<&'a str> {
    let section = page.split("\n#").find(|section| section.contains(heading)).expect(heading);
    let cells = section.lines().filter_map(|row| row.strip_prefix('|')?.split('|').next());
    cells.flat_map(|cell| cell.split('`')).filter(|word| word.starts_with("ur")).collect()
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_core_function_is_tested_or_listed() {
    let table = Table::builtin(Release::LATEST);
    let is_core =
        |name: &&str| KINDS.iter().any(|kind| name.starts_with(kind)) && !name.ends_with("Exp");
    let core: BTreeSet<&str> = table.functions().into_iter().filter(is_core).collect();

    // That a test notices the call's failure is for `each_function`, and that it notices a wrong
    // effect is for its family's own tests.
    let (run, _) = crate::whole_runs::on_pocl();
    let working: BTreeSet<&str> = run.events("done").into_iter().collect();

    let page = std::fs::read_to_string(repository().join("docs/coverage.md")).unwrap();
    let (elsewhere, untested) =
        (listed(&page, "Tested on other drivers"), listed(&page, "Not tested"));
    let rest: BTreeSet<&str> = core.difference(&working).copied().collect();
    assert_eq!(rest, &elsewhere | &untested);
    let count = format!("{} of these {}", core.len() - untested.len(), core.len());
    assert!(page.contains(&count), "the page should say {count}");
}
