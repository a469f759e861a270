//! What a run costs beside starting the driver, and how that grows. `docs/performance.md` has
//! the figures.
//!
//! ```text
//! scripts/with-drivers cargo bench --bench overhead [-- PART... --rounds N]
//! ```

mod count;
mod floor;
mod measure;

use clap::{Parser, ValueEnum};
use count::Counts;
use measure::{Cost, alternate, alternate_some_failing};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use ur_conform_expectations::family::USES;

const SUITE: &str = env!("CARGO_BIN_EXE_ur-conform");

/// Each crash costs a second start of the driver, which is not what is measured here.
const SKIP_THE_SEGFAULT: &str = "
format = 1
[[ur_level_zero]]
query = 'SUPPORTED_PARTITIONS'
check = 'crash'
skip = true
reason = 'segfaults'
";

/// Each of these turns off one driver's cache of compiled kernels.
const COLD_CACHES: [(&str, &str); 3] =
    [("POCL_KERNEL_CACHE", "0"), ("NEO_CACHE_PERSISTENT", "0"), ("CUDA_CACHE_DISABLE", "1")];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The device's queries, against starting the driver
    Queries,
    /// Each family that uses the device, and all of them
    Families,
    /// Two virtual GPUs, against one
    Jobs,
    /// Backends alone and side by side
    Backends,
    /// Many devices and many exemptions
    Growth,
}

#[derive(Parser)]
struct Options {
    /// What is measured
    #[arg(default_values = ["queries", "families", "jobs", "backends", "growth"])]
    parts: Vec<Part>,
    /// The rounds of the quickest commands. Slower ones get fewer
    #[arg(long, default_value_t = 100)]
    rounds: usize,
    /// Another build of ur-conform, whose queries are timed in the same rounds; may repeat
    #[arg(long, value_name = "PROGRAM")]
    older: Vec<PathBuf>,
    /// Any other command, which is timed in the same rounds and may fail; may repeat
    #[arg(long, value_name = "COMMAND")]
    beside: Vec<String>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    // The floor must pay for nothing of ours, not even for parsing its flags.
    if env::args().nth(1).is_some_and(|argument| argument == "floor") {
        return floor::run();
    }
    let (options, folder) = (Options::parse(), tempfile::tempdir().unwrap());
    let rounds = options.rounds;
    // Huge pages speed a driver's start up, and whether a program gets them is the machine's choice.
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    for part in &options.parts {
        match part {
            Part::Queries => against_the_floor(&options, folder.path()),
            Part::Jobs => jobs(rounds.div_ceil(40)),
            Part::Families => families(rounds.div_ceil(40)),
            Part::Backends => side_by_side(rounds.div_ceil(4)),
            Part::Growth => growth(rounds.div_ceil(10), folder.path()),
        }
    }
}

fn suite(arguments: &str) -> Command {
    let mut command = Command::new(SUITE);
    command.args(arguments.split(' '));
    command
}

fn row(name: &str, cost: &Cost, base: &Cost) {
    let [low, median, high] = cost.over(base);
    println!(
        "  {name:<34}{:>8.1} ms  x{median:.3} ({low:.3} to {high:.3}){:>8.1} MiB ({:+.1})",
        cost.milliseconds(),
        cost.memory,
        cost.memory - base.memory
    );
}

fn against_the_floor(Options { rounds, older, beside, .. }: &Options, folder: &Path) {
    let skip = folder.join("skip.toml");
    fs::write(&skip, SKIP_THE_SEGFAULT).unwrap();
    let skipping = |program: &Path, selection: &str| {
        let mut command = Command::new(program);
        command.args(format!("--backend ur {selection} --known-failures builtin").split(' '));
        command.arg("--known-failures").arg(&skip);
        command
    };
    let mut floor = Command::new(env::current_exe().unwrap());
    floor.arg("floor");
    let mut named = vec![
        ("start, list the devices, shut down".to_owned(), floor),
        ("one query".into(), skipping(SUITE.as_ref(), "::identity::VENDOR_ID")),
        ("--family device".into(), skipping(SUITE.as_ref(), "--family device")),
    ];
    let name = |program: &Path| program.file_name().unwrap().display().to_string();
    named.extend(older.iter().map(|program| (name(program), skipping(program, "--family device"))));
    let ours = named.len();
    named.extend(beside.iter().map(|line| {
        let words = shlex::split(line).expect("the command's quotes are closed");
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        (name(words[0].as_ref()), command)
    }));
    let (names, commands): (Vec<_>, Vec<_>) = named.into_iter().unzip();

    println!("UR, with the segfault skipped: instructions and system calls, beyond the floor's");
    let counts = Vec::from_iter(commands.iter().map(|command| Counts::of(command, folder)));
    for (name, own) in names.iter().zip(&counts) {
        println!("  {name:<34}{}", own.beyond(&counts[0]));
    }
    println!("{rounds} rounds; the median of each round's ratio, with its quartiles");
    let costs = alternate_some_failing(*rounds, commands, ours);
    names.iter().zip(&costs).for_each(|(name, cost)| row(name, cost, &costs[0]));
}

fn jobs(rounds: usize) {
    let selections = ["--device ur_level_zero_v2::0", "--jobs 1", "--jobs 2"];
    let on_bmg =
        |selection| suite(&format!("--virtual-gpu bmg --known-failures builtin {selection}"));
    let costs = alternate(rounds, selections.map(on_bmg));
    println!("Every family on one virtual GPU, and on two; {rounds} rounds");
    selections.iter().zip(&costs).for_each(|(name, cost)| row(name, cost, &costs[0]));
}

fn families(rounds: usize) {
    println!("UR with cold kernel caches, {rounds} rounds");
    let selections = USES.map(|family| (family, format!(" --family {family}")));
    for (name, selection) in selections.into_iter().chain([("every family", String::new())]) {
        let mut command = suite(&format!("--backend ur --known-failures builtin{selection}"));
        command.envs(COLD_CACHES);
        let cost = alternate(rounds, [command]).remove(0);
        println!("  {name:<34}{:>8.1} s{:>8.1} MiB", cost.milliseconds() / 1e3, cost.memory);
    }
}

fn side_by_side(rounds: usize) {
    let backends = ["cpu", "level-zero", "opencl", "level-zero,opencl"];
    let costs = alternate(
        rounds,
        backends.map(|backend| suite(&format!("--known-failures builtin --backend {backend}"))),
    );
    println!("Backends alone and side by side, {rounds} rounds");
    for (backend, cost) in backends.iter().zip(&costs) {
        row(backend, cost, &costs[3]);
    }
}

fn growth(rounds: usize, folder: &Path) {
    let devices = |count: usize| {
        let mut command = suite("--backend ur --family device --known-failures none --ur-library");
        command.arg(env::current_exe().unwrap().with_file_name("libfaulty_ur.so"));
        command.env("FAULTY_UR_DEVICES", count.to_string());
        command
    };
    let exemptions = |count: usize| {
        let entry = |index| {
            format!(
                "[[cpu]]\nquery = 'NAME'\ncheck = 'size'\ndevice_id = {index}\nflaky = true\nreason = 'number {index}'\n"
            )
        };
        let file = folder.join(format!("{count}.toml"));
        fs::write(&file, format!("format = 1\n{}", (0..count).map(entry).collect::<String>()))
            .unwrap();
        let mut command = suite("--backend cpu --known-failures");
        command.arg(file);
        command
    };
    println!("Growth, {rounds} rounds");
    series("devices", rounds, [4, 40, 400], devices);
    series("exemptions", rounds, [1000, 10_000, 100_000], exemptions);
}

fn series(what: &str, rounds: usize, counts: [usize; 3], command: impl Fn(usize) -> Command) {
    let costs = alternate(rounds, counts.map(command));
    for (count, cost) in counts.iter().zip(&costs) {
        row(&format!("{count} {what}"), cost, &costs[0]);
    }
}
