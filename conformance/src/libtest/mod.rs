//! The suite as a test target. The run happens first, once, and libtest then shows its verdicts.

mod nextest;
mod workspace;

use crate::cli::review::{Extent, check_filters};
use crate::cli::{self, console};
use crate::error::Failure;
use crate::exit::Exit;
use crate::model::{Libtest, Report, Test, Verdict};
use crate::plan::Depth;
use crate::report::{Column, Matrix, terminal};
use crate::run::{self, Setup};
use crate::text::{inert, printable};
use crate::vocabulary::STARTUP;
use crate::worker::Library;
use clap::Parser;
use libtest_mimic::{Arguments, Completion, Trial};

/// libtest's command line. `cargo test` hands the same one to every target.
#[derive(Debug, Parser)]
struct CommandLine {
    #[command(flatten)]
    arguments: Arguments,
    /// More filters; a test that has any of them is run
    #[arg(value_name = "FILTERS")]
    more: Vec<String>,
}

/// The flags of `run`, which here come from the variables alone.
#[derive(Debug, Parser)]
#[command(
    name = "UR_CONFORM_*",
    override_usage = "each UR_CONFORM_* variable holds the value of the flag of its name"
)]
struct Variables {
    #[command(flatten)]
    run: cli::run::Args,
}

pub(crate) fn main(libraries: &[Library]) -> Result<Exit, Failure> {
    let CommandLine { mut arguments, more } = CommandLine::parse();
    let filters: Vec<String> = arguments.filter.take().into_iter().chain(more).collect();
    arguments.test_threads = Some(1);
    if arguments.ignored || arguments.bench {
        // Nothing here is ignored before it has run, and nothing is a benchmark.
        show(&arguments, Vec::new());
        return Ok(Exit::Success);
    }
    let root = workspace::root();
    let nextest = std::env::var_os("NEXTEST").is_some();
    if !nextest && !arguments.list {
        cli::stale::withdraw(&[], true, &root);
    }
    let Variables { run: mut args } =
        cli::parse(&["ur-conform".into()], libraries).unwrap_or_else(|error| error.exit());
    args.outputs.rebase(&root);
    if nextest {
        args.outputs = Default::default();
        let (setup, baseline) = args.resolve(libraries, &root)?;
        return nextest::main(setup, &baseline, &arguments, &filters);
    }

    let (mut setup, baseline) = args.resolve(libraries, &root)?;
    let skip = std::mem::take(&mut arguments.skip);
    narrow(&mut setup, Libtest { filters: filters.clone(), exact: arguments.exact, skip });
    // `cargo test some_unit_test` reaches this target too, and rightly selects nothing here.
    let ours = filters.iter().any(|filter| is_ours(filter));
    setup.may_be_empty = !(ours || (filters.is_empty() && args.setup.selectors.any()));
    let depth = if arguments.list { Depth::List } else { Depth::Full };
    let run::Run { mut report, absent, .. } = run::run(&setup, depth)?;
    check_filters(&mut report, &setup, &args.setup.selectors.filters, setup.recorded.exact);
    if ours {
        check_filters(&mut report, &setup, &filters, arguments.exact);
    }
    if !arguments.list {
        baseline.hold(&mut report, Extent::Whole);
    }

    let matrix = Matrix::of(&report);
    let mut trials: Vec<Trial> =
        matrix.cells().map(|(column, test)| trial(&matrix, column, test)).collect();
    for (library, reason) in absent.into_iter().filter(|_| filters.is_empty()) {
        trials.push(Trial::ignorable_test(format!("{library}::{STARTUP}"), move || {
            Ok(Completion::ignored_with(plain(&reason)))
        }));
    }
    trials.extend(selection_failure(&report));
    if report.selection.baseline.is_some() && (!report.tests.is_empty() || report.fails()) {
        let lost = report.lost.len();
        let result = if lost == 0 { Ok(()) } else { Err(format!("{lost} lost; see below").into()) };
        trials.push(Trial::test(BASELINE, move || result));
    }
    if !args.outputs.uses_stdout() || arguments.list {
        show(&arguments, trials);
    }
    if arguments.list {
        console::eprint(&terminal::errors(&report))?;
    } else if !report.tests.is_empty() || !report.errors.is_empty() || report.fails() {
        args.publish(&report, String::new())?;
    }
    Ok(run::exit(&report))
}

/// Whether `filter` cannot have been meant for another target: Rust's tests have no capitals.
fn is_ours(filter: &str) -> bool {
    filter.contains("::")
        || (filter.contains(char::is_uppercase) && !filter.contains(char::is_lowercase))
}

/// Narrows the run to what `libtest` selects, and records that.
fn narrow(setup: &mut Setup<'_>, libtest: Libtest) {
    setup.selection.refine(&libtest);
    setup.recorded.filters.extend(libtest.skip.iter().map(|skipped| format!("--skip {skipped}")));
    setup.recorded.filters.extend(libtest.filters.iter().cloned());
    // Cargo names a test's executable after its target, with a hash.
    let executable = std::env::current_exe().unwrap_or_default();
    let name = executable.file_stem().unwrap_or_default().to_string_lossy();
    setup.recorded.test_target =
        Some(name.rsplit_once('-').map_or(&*name, |(target, _)| target).into());
    setup.recorded.libtest = Some(libtest);
}

/// `text` as one line that libtest may print as it is.
fn plain(text: &str) -> String {
    inert(&printable(text))
}

fn show(arguments: &Arguments, trials: Vec<Trial>) {
    // The exit code is the report's, which tells a missing device from a failed test.
    let _ = libtest_mimic::run(arguments, trials);
}

fn trial(matrix: &Matrix<'_>, column: &Column, test: &Test) -> Trial {
    let result = match test.verdict {
        Verdict::Pass => Ok(Completion::Completed),
        Verdict::Fail | Verdict::UnexpectedPass => {
            Err(inert(&terminal::explanation(matrix, column, test)).into())
        }
        Verdict::KnownFailure => {
            let entry = test.findings.iter().find_map(|finding| finding.exemption.as_ref());
            Ok(Completion::ignored_with(format!(
                "known failure: {}",
                plain(entry.map_or("", |entry| &entry.reason))
            )))
        }
        Verdict::Unsupported | Verdict::Blocked => {
            let word = if test.verdict == Verdict::Blocked { "blocked" } else { "unsupported" };
            Ok(Completion::ignored_with(format!(
                "{word}: {}",
                plain(test.reason.as_deref().unwrap_or_default())
            )))
        }
    };
    Trial::ignorable_test(&test.id, move || result)
}

/// The name of the test that fails where a run does, and no test of its own is to blame.
const SELECTION: &str = "selection";
/// The name of the test that fails where something of the baseline is lost.
const BASELINE: &str = "baseline";

fn selection_failure(report: &Report) -> Option<Trial> {
    let unexplained = !report.complete && !report.tests.iter().any(|test| test.verdict.fails());
    let message = if report.errors.is_empty() {
        unexplained.then(|| "the run is incomplete".into())?
    } else {
        plain(&report.errors.join("; "))
    };
    Some(Trial::test(SELECTION, move || Err(message.into())))
}
