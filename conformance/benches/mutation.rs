//! Changes each answer of a real device in turn, and counts the changes that the suite finds.
//! `docs/performance.md` has the method and the figures.
//!
//! `cargo bench --bench mutation [-- OPTION... QUERY...]`

#[path = "../tests/end_to_end/support/mod.rs"]
mod support;

use clap::Parser;
use std::collections::{BTreeMap, BTreeSet};
use support::{Outcome, Suite, Test};
use ur_conform_expectations::{Getter, Kind, Query, Release, Severity, Table, family};

#[derive(Parser)]
struct Options {
    /// The queries to change [default: every device query that is not experimental]
    queries: Vec<String>,
    /// Count no finding of the `native` check, as when the driver itself is wrong
    #[arg(long)]
    without_native: bool,
    /// A backend of UR, such as ur_opencl
    #[arg(long, default_value = "ur")]
    backend: String,
    /// The devices, as ur-conform takes them [default: the simulated GPU, or with other drivers, all]
    #[arg(long)]
    device: Option<String>,
    /// The families whose tests run
    #[arg(long, default_value = "device,claims,limits")]
    family: String,
    /// Options for scripts/with-drivers, such as '--gpu pvc' or '--intel-cpu'
    #[arg(long, allow_hyphen_values = true)]
    drivers: Option<String>,
    /// A shared UR loader, on this machine's own drivers unless --drivers is given
    #[arg(long)]
    ur_library: Option<String>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Each change to one query of one device, and the worst finding that it brought.
type Tally = Vec<(&'static str, Option<Severity>)>;

/// A finding is known as an exemption knows it: by its test, its check and what it got.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Finding {
    device: String,
    test: String,
    severity: Severity,
    what: String,
    can_race: bool,
}

fn main() {
    let options = Options::parse();
    let table = Table::builtin(Release::LATEST);
    for name in &options.queries {
        assert!(table.find(name).is_some(), "no query is named {name}");
    }
    let simulated = options.drivers.is_none() && options.ur_library.is_none();
    let chosen = options.device.as_deref().or(simulated.then_some("Intel*Graphics*"));
    let baseline = options.run("", chosen.as_slice(), &[]);
    assert!(!baseline.devices().is_empty(), "no device: {baseline}");
    let mut tallies: BTreeMap<&str, BTreeMap<usize, Tally>> = BTreeMap::new();
    for (position, query) in table.queries.iter().enumerate() {
        let wanted = options.queries.is_empty() || options.queries.contains(&query.name);
        if query.getter != Getter::Device || query.experimental || !wanted {
            continue;
        }
        for &change in changes(query) {
            let altered = |test: &Test| test.name() == query.label() && alters(change, *test);
            let devices = baseline.tests().filter(altered);
            let devices = Vec::from_iter(devices.filter_map(|test| test.0["device"].as_str()));
            if devices.is_empty() {
                continue;
            }
            let found = options.new_findings(&format!("{} {change}", query.name), &baseline);
            for device in devices {
                let own = found.iter().filter(|finding| finding.device == device);
                let worst = own.map(|finding| finding.severity).max();
                tallies
                    .entry(device)
                    .or_default()
                    .entry(position)
                    .or_default()
                    .push((change, worst));
            }
        }
    }
    for (device, tallies) in &tallies {
        let rows: Vec<_> = tallies.iter().map(|(at, tally)| (&table.queries[*at], tally)).collect();
        print(device, &rows);
    }
}

impl Options {
    fn run(&self, fault: &str, devices: &[&str], filters: &[&str]) -> Outcome {
        let mut suite = match &self.ur_library {
            Some(path) => (Suite::faulty(fault).env("FAULTY_UR_WRAP", path))
                .env("LD_LIBRARY_PATH", std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default()),
            None => Suite::wrapping(fault),
        };
        if let Some(drivers) = &self.drivers {
            suite = suite.drivers(&Vec::from_iter(drivers.split_whitespace()));
        }
        let mut arguments = vec!["--backend", &self.backend, "--family", &self.family];
        arguments.extend(devices.iter().flat_map(|device| ["--device", device]));
        let run = suite.run(&[&arguments, filters].concat());
        assert!(!run.report.is_null(), "{fault}: {run}");
        run
    }

    /// The findings that `fault` adds to `baseline`. One that comes of using the device must come
    /// again when its test is run once more, so that a race is not taken for a catch.
    fn new_findings(&self, fault: &str, baseline: &Outcome) -> BTreeSet<Finding> {
        let new = |filters: &[&str]| {
            &self.findings(&self.run(fault, &baseline.devices(), filters))
                - &self.findings(baseline)
        };
        let mut found = new(&[]);
        let racy = found.iter().filter(|finding| finding.can_race);
        let racy = Vec::from_iter(racy.map(|finding| finding.test.as_str()));
        if !racy.is_empty() {
            let again = new(&racy);
            found.retain(|first| {
                !first.can_race || again.iter().any(|second| second.test == first.test)
            });
        }
        found
    }

    fn findings(&self, run: &Outcome) -> BTreeSet<Finding> {
        let mut all = BTreeSet::new();
        for test in run.tests() {
            let counted =
                test.findings().filter(|it| !self.without_native || it["check"] != "native");
            all.extend(counted.map(|found| Finding {
                device: test["device"].as_str().unwrap_or_default().into(),
                test: test.id().into(),
                severity: serde_json::from_value(found["severity"].clone()).unwrap(),
                what: format!("{} {}", found["check"], found["got"]),
                can_race: family::USES.iter().any(|family| test["family"] == *family),
            }));
        }
        all
    }
}

fn changes(query: &Query) -> &'static [&'static str] {
    match *query.ty.kind {
        Kind::Bool | Kind::Text => &["flip"],
        Kind::Handle => &["zero", "flip"],
        _ => &["zero", "double", "halve", "flip"],
    }
}

/// Whether the device answers the query, with a value that `change` makes another of.
fn alters(change: &str, test: Test) -> bool {
    let hex = test["answer"]["hex"].as_str().unwrap_or_default();
    let is_zero = hex.bytes().all(|digit| digit == b'0');
    !hex.is_empty() && (change == "flip" || !is_zero)
}

fn print(device: &str, rows: &[(&Query, &Tally)]) {
    println!(
        "\n{device}\n{:<10} {:>33} {:>33}",
        "", "caught by an error", "by an error or a warning"
    );
    println!("{:<10}{}", "family", format!(" {:>16} {:>16}", "queries", "changes").repeat(2));
    let share = |part: usize, whole: usize| {
        format!("{part}/{whole} {:>3.0}%", 100.0 * part as f64 / whole as f64)
    };
    for name in family::DEVICE.iter().copied().chain(["all"]) {
        let chosen = rows.iter().filter(|(query, _)| name == "all" || query.family == name);
        let tallies = Vec::from_iter(chosen.map(|(_, tally)| *tally));
        if tallies.is_empty() {
            continue;
        }
        let columns = [Severity::Error, Severity::Warning].map(|least| {
            let caught = |(_, worst): &(&str, Option<Severity>)| *worst >= Some(least);
            let guarded = tallies.iter().filter(|tally| tally.iter().all(caught)).count();
            let changes = || tallies.iter().copied().flatten();
            let singly = share(changes().filter(|it| caught(it)).count(), changes().count());
            format!(" {:>16} {singly:>16}", share(guarded, tallies.len()))
        });
        println!("{name:<10}{}", columns.concat());
    }
    for (label, outcome) in [("only a warning", Some(Severity::Warning)), ("missed", None)] {
        for (query, tally) in rows {
            let changes = tally.iter().filter(|(_, worst)| *worst == outcome);
            let changes = Vec::from_iter(changes.map(|(change, _)| *change));
            if !changes.is_empty() {
                println!("  {label}: {} {}", query.name, changes.join(", "));
            }
        }
    }
}
