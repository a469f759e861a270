//! Runs of every family with UR 2026.2. Each takes a while, so the tests that read one share it.

use crate::functions::families_of_effects;
use crate::support::{Outcome, SHIPPED_FILE, Suite};
use crate::virtual_gpu::{first_card, on};
use std::sync::OnceLock;
use ur_conform_adapters::log::values;
use ur_conform_virtual_gpu::PROFILES;

/// A run, and the values that it passed to UR.
pub type WholeRun = (Outcome, String);

fn run(suite: Suite, arguments: &[&str]) -> WholeRun {
    let suite = suite.env(values::FILE, "values");
    (suite.run(arguments), suite.read("values"))
}

/// The run on the first card of the virtual GPU's `profile`.
pub fn on_virtual_gpu(profile: &str) -> &'static WholeRun {
    static RUNS: [OnceLock<WholeRun>; PROFILES.len()] = [const { OnceLock::new() }; PROFILES.len()];
    let arguments = ["--device", first_card(profile), "--known-failures", SHIPPED_FILE];
    let position = PROFILES.iter().position(|known| known.name == profile).unwrap();
    RUNS[position].get_or_init(|| run(on(profile, "2026.2"), &arguments))
}

/// The run on PoCL 7.1 beneath the faulty library, which notes each call.
pub fn on_pocl() -> &'static WholeRun {
    static RUN: OnceLock<WholeRun> = OnceLock::new();
    RUN.get_or_init(|| {
        let device = ["--device", "ur_opencl::0", "--known-failures", "builtin", "--family"];
        run(Suite::on_pocl(""), &[&device[..], &[&families_of_effects()]].concat())
    })
}

/// A user's first run on the simulator: every backend, and no exemptions.
pub fn first_on_simulator() -> &'static Outcome {
    static RUN: OnceLock<Outcome> = OnceLock::new();
    RUN.get_or_init(|| Suite::real(&[]).run(&["--known-failures", "none"]))
}

/// The same with the shipped exemptions.
pub fn green_on_simulator() -> &'static Outcome {
    static RUN: OnceLock<Outcome> = OnceLock::new();
    RUN.get_or_init(|| Suite::real(&[]).run(&["--known-failures", SHIPPED_FILE]))
}

/// The values of those on the virtual GPU and on PoCL.
pub fn values() -> String {
    PROFILES
        .iter()
        .map(|profile| on_virtual_gpu(profile.name))
        .chain([on_pocl()])
        .map(|run| &*run.1)
        .collect()
}
