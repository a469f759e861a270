//! The list of causes, cut to what can be read.

use crate::model::Test;
use crate::report::causes::{self, Case, Cause};
use crate::report::{Column, Matrix, finding, rerun};
use crate::text::{BOLD, RED, YELLOW, clipped_to, counted, printable, some_of};
use anstyle::Style;
use ur_conform_expectations::Check;

/// For all the failures. Where they would take more, the least bad ones are cut down first.
const MOST_LINES: usize = 180;
const MOST_WARNINGS: usize = 6;
const MOST_FRAMES: usize = 10;
const MOST_CHARACTERS: usize = 300;
/// The last lines of a driver's output that are shown with a failure.
const OUTPUT_LINES: usize = 8;

/// How long a line is kept when room runs out.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Need {
    Background,
    Evidence,
    Rerun,
    Heading,
}

/// The lines of one cause, ready to print.
type Block = Vec<(Need, String)>;

/// What fails the run, worst first, and then the warnings, counted. With `verbose`, all in full.
pub(crate) fn causes(matrix: &Matrix<'_>, verbose: bool) -> String {
    let (failing, warnings) = (causes::failing(matrix), causes::warnings(matrix));
    let exported = rerun::shared_variables(matrix);
    let block = |cause, label| block(matrix, cause, label, &exported, verbose);
    let mut blocks = Vec::from_iter(failing.iter().map(|cause| block(cause, (RED, "FAIL"))));
    for (entry, tests) in causes::stale(matrix) {
        let title = format!("{}:{} lists a failure that is gone", entry.file, entry.line);
        blocks.push(vec![
            (
                Need::Heading,
                heading((RED, "UNEXPECTED PASS"), &title, &causes::reach(matrix, &tests)),
            ),
            (Need::Background, indented(&clipped_to(&entry.reason, MOST_CHARACTERS))),
            (Need::Rerun, rerun_line(matrix, tests[0].0, tests[0].1, &exported)),
        ]);
    }
    let cut = if verbose { 0 } else { shorten(&mut blocks) };
    let mut text: String = blocks.into_iter().flatten().map(|(_, line)| line).collect();
    if cut > 0 {
        text += &format!(
            "The last {} shown in short; --verbose shows all in full.\n",
            counted(cut, "cause") + if cut == 1 { " is" } else { " are" }
        );
    }
    if !exported.is_empty() {
        text += &format!("Before a rerun in another shell:\n  export {}\n", exported.join(" "));
    }

    let shown = if verbose { warnings.len() } else { MOST_WARNINGS };
    for cause in warnings.iter().take(shown) {
        let lines = block(cause, (YELLOW, "WARN")).into_iter();
        text.extend(
            lines.filter(|(need, _)| verbose || *need == Need::Heading).map(|(_, line)| line),
        );
    }
    if !verbose && !warnings.is_empty() {
        let count = counted(warnings.iter().map(|cause| cause.cases().len()).sum(), "warning");
        text += &format!(
            "{count} from {}; --verbose shows each in full.\n",
            counted(warnings.len(), "cause")
        );
    }
    if text.is_empty() { text } else { text + "\n" }
}

/// One line for each of `causes`.
pub(crate) fn headings(matrix: &Matrix<'_>, causes: &[Cause<'_>]) -> String {
    let line = |cause: &Cause<'_>| {
        let label =
            if cause.first().finding.fails(false) { (RED, "FAIL") } else { (YELLOW, "WARN") };
        heading(label, &cause.title(), &cause.reach(matrix))
    };
    causes.iter().map(line).collect()
}

/// Drops lines from the last block upwards until all fit, and tells how many blocks lost some.
fn shorten(blocks: &mut [Block]) -> usize {
    let (mut lines, mut cut) = (blocks.iter().map(Vec::len).sum::<usize>(), 0);
    for dropped in [Need::Background, Need::Evidence, Need::Rerun] {
        for (count, block) in (1..).zip(blocks.iter_mut().rev()) {
            if lines <= MOST_LINES {
                return cut;
            }
            lines -= block.extract_if(.., |(need, _)| *need <= dropped).count();
            cut = cut.max(count);
        }
    }
    cut
}

fn block(
    matrix: &Matrix<'_>,
    cause: &Cause<'_>,
    label: (Style, &str),
    exported: &[String],
    verbose: bool,
) -> Block {
    let Case { column, test, finding } = cause.first();
    let title = cause.title();
    let mut block = vec![(Need::Heading, heading(label, &title, &cause.reach(matrix)))];
    let most = if verbose { usize::MAX } else { MOST_CHARACTERS };
    let mut add = |need, line: &str| block.push((need, indented(&clipped_to(line, most))));
    // The last call is the offending one, but the first that a rule reads is the one that it is about.
    let main = if finding.check == Check::Rule && test.query.is_none() {
        finding.calls.first()
    } else {
        finding.calls.last()
    };
    if verbose {
        finding.calls.iter().for_each(|call| add(Need::Evidence, call));
    } else if let Some(call) = main {
        add(Need::Evidence, &with_result(call));
    }
    // A query's call says what was tried, but not what a value was compared with.
    let telling =
        finding.calls.is_empty() || test.query.is_none() || finding.check == Check::Native;
    let story = finding::story(test, finding).into_iter().enumerate();
    for (at, line) in story.filter(|(_, line)| !title.contains(&format!("({line})"))) {
        add(if at == 0 && telling { Need::Evidence } else { Need::Background }, &line);
    }
    // That a call must return goes without saying.
    let plain = !verbose && matches!(finding.check, Check::Crash | Check::Timeout);
    finding.clause.iter().filter(|_| !plain).for_each(|clause| add(Need::Background, clause));
    finding::frequency(test, finding).iter().for_each(|line| add(Need::Evidence, line));
    let frames = if verbose { usize::MAX } else { MOST_FRAMES };
    finding::stacks(finding, frames).iter().for_each(|line| add(Need::Evidence, line));
    let output = Vec::from_iter(test.output.iter().flat_map(|output| output.lines()));
    let skipped = if verbose { 0 } else { output.len().saturating_sub(OUTPUT_LINES) };
    output[skipped..].iter().for_each(|line| add(Need::Background, &format!("output: {line}")));
    match &cause.names()[1..] {
        [] => {}
        others if verbose || others.len() <= 3 => {
            add(Need::Background, &format!("also: {}", others.join(", ")))
        }
        others => add(Need::Background, &format!("also: {} (--verbose)", some_of(others, 3))),
    }
    block.push((Need::Rerun, rerun_line(matrix, column, test, exported)));
    block
}

/// `call` with its arguments cut, so that its result stays on the line.
fn with_result(call: &str) -> String {
    let (start, result) = call.split_at(call.rfind(") ").unwrap_or(call.len()));
    clipped_to(start, MOST_CHARACTERS * 2 / 3) + result
}

fn heading((style, label): (Style, &str), title: &str, reach: &str) -> String {
    format!(
        "{style}{label}{style:#}  {BOLD}{:<56}{BOLD:#}   {}\n",
        printable(title),
        printable(reach)
    )
}

fn rerun_line(matrix: &Matrix<'_>, column: &Column, test: &Test, exported: &[String]) -> String {
    let member = matrix.device(column).and_then(|device| device.members.first());
    let host = member.map(|member| &member.host).or(column.hosts.first());
    let place = host.map(|host| format!(" on {host}")).unwrap_or_default();
    indented(&format!("rerun{place}: {}", rerun::command_after(exported, matrix, column, test)))
}

fn indented(line: &str) -> String {
    format!("  {}\n", printable(line))
}
