//! Under nextest each test is a process, and so a start of the driver. There a test is one
//! family of one device: `ur_opencl::0::memory`.

use super::{BASELINE, SELECTION, narrow, selection_failure, show};
use crate::cli::console;
use crate::cli::review::{Baseline, Extent, check_filters};
use crate::error::Failure;
use crate::exit::Exit;
use crate::model::{Libtest, Test};
use crate::plan::Depth;
use crate::report::{Matrix, terminal};
use crate::run::{self, Setup};
use libtest_mimic::{Arguments, Trial};

pub(super) fn main(
    mut setup: Setup<'_>,
    baseline: &Baseline,
    arguments: &Arguments,
    filters: &[String],
) -> Result<Exit, Failure> {
    let name = filters.first().filter(|_| !arguments.list).map(String::as_str);
    // A name with a device in it stands for that device's family. Any other, such as
    // `ur::startup`, stands for what went wrong in finding the devices.
    let family =
        name.and_then(|name| name.rsplit_once("::")).filter(|(device, _)| device.contains("::"));
    let mut libtest = Libtest::default();
    if let Some((device, family)) = family {
        setup.selection.focus(device);
        setup.recorded.devices = vec![device.into()];
        setup.expect_devices = None;
        setup.may_be_blocked = true;
        libtest.filters.push(format!("{device}::{family}::"));
    }
    narrow(&mut setup, libtest);
    let depth = if family.is_some() { Depth::Full } else { Depth::List };
    let mut report = run::run(&setup, depth)?.report;
    if family.is_none() {
        check_filters(&mut report, &setup, &setup.recorded.filters, setup.recorded.exact);
    }
    // Listing and `selection` have the errors so far, and `baseline` has its own.
    if name == Some(BASELINE) {
        report.errors.clear();
    }
    // A device or family that is gone has no test of its own to say so.
    if family.is_some() || name == Some(BASELINE) {
        baseline.hold(&mut report, if family.is_some() { Extent::Part } else { Extent::Names });
    }

    let Some(name) = name else {
        let mut names: Vec<&str> = report.tests.iter().map(group).collect();
        names.extend(setup.recorded.baseline.is_some().then_some(BASELINE));
        names.sort_unstable();
        names.dedup();
        let trials = names
            .into_iter()
            .map(|name| Trial::test(name, || Err("nextest runs each test by name".into())));
        show(arguments, trials.chain(selection_failure(&report)).collect());
        return Ok(Exit::Success);
    };
    if family.is_none() {
        report.tests.retain(|test| test.id == name);
        report.errors.retain(|_| name == SELECTION || name == BASELINE);
    }
    let result = terminal::result(&Matrix::of(&report), false, None);
    console::print(&(result + &terminal::errors(&report)))?;
    Ok(run::exit(&report))
}

fn group(test: &Test) -> &str {
    test.device
        .as_ref()
        .and_then(|_| test.id.rsplit_once("::"))
        .map_or(&test.id, |(group, _)| group)
}
