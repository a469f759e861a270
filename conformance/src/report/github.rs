//! Annotations and a job summary for GitHub Actions.

use super::causes::{self, Case};
use super::describe::{self, Tally, VERDICTS};
use super::untested::{self, Kind, Untested};
use super::{Matrix, finding, rerun};
use crate::model::Verdict;
use crate::text::{clipped, inert, printable, some_of};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// GitHub shows no more error annotations than this from one step.
const MOST_ANNOTATIONS: usize = 10;
const MOST_LINES: usize = 12;
/// In each table, which keeps the summary under GitHub's limit of 1 MiB.
const MOST_ROWS: usize = 100;
/// The characters that the reasons in one cell may take.
const REASONS_ROOM: usize = 150;

/// Whether this is a step of a job on GitHub Actions.
fn is_here() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| !value.is_empty() && value != "false")
}

/// The job summary, if there is one. It is opened so that a run does not learn too late that it
/// cannot be.
pub(crate) fn summary_file() -> io::Result<Option<(PathBuf, File)>> {
    let path = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| is_here() && !path.is_empty());
    let open = |path: PathBuf| match File::options().create(true).append(true).open(&path) {
        Ok(file) => Ok((path, file)),
        Err(error) => Err(unwritable(&path, &error)),
    };
    path.map(PathBuf::from).map(open).transpose()
}

/// On GitHub Actions, prints the workflow commands that annotate failures, to standard error if
/// `aside`, and appends to the job summary.
pub(crate) fn publish(matrix: &Matrix, aside: bool) -> io::Result<()> {
    if !is_here() {
        return Ok(());
    }
    // A terminal that cannot be written has been an error already, for the text before these.
    let _ = if aside {
        annotate(matrix, &mut io::stderr())
    } else {
        annotate(matrix, &mut io::stdout())
    };
    let Some((path, mut file)) = summary_file()? else { return Ok(()) };
    file.write_all(summary(matrix).as_bytes()).map_err(|error| unwritable(&path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> io::Error {
    let path = path.to_string_lossy();
    io::Error::other(format!("cannot write the job summary {}: {error}", printable(&path)))
}

pub(super) fn annotate(matrix: &Matrix, out: &mut dyn Write) -> io::Result<()> {
    let troubles = describe::troubles(&matrix.report);
    let mut annotations: Vec<_> =
        troubles.iter().map(|&trouble| ("title=ur-conform".to_owned(), data(trouble))).collect();
    for cause in causes::failing(matrix) {
        let Case { column, test, finding } = cause.first();
        // The log shows the message alone, so it names the tests too.
        let reach = cause.reach(matrix);
        let lines = [reach.clone(), cause.title()].into_iter().chain(finding::lines(test, finding));
        let lines = lines.take(MOST_LINES).map(|line| clipped(&line));
        let lines = lines.chain([format!("rerun: {}", rerun::command(matrix, column, test))]);
        annotations.push((
            format!("title={}", property(&reach)),
            Vec::from_iter(lines.map(|line| data(&line))).join("%0A"),
        ));
    }
    for (entry, tests) in causes::stale(matrix) {
        let reach = causes::reach(matrix, &tests);
        let mut properties = format!("title={}", property(&reach));
        if entry.file != "builtin" {
            properties += &format!(",file={},line={}", property(&entry.file), entry.line);
        }
        annotations
            .push((properties, format!("{}%0A{}", data(&reach), data(&describe::gone(entry)))));
    }
    if annotations.len() > MOST_ANNOTATIONS {
        let more = annotations.drain(MOST_ANNOTATIONS - 1..).count();
        let message = format!("and {more} more causes; see the job summary");
        annotations.push(("title=ur-conform".to_owned(), message));
    }
    annotations
        .iter()
        .try_for_each(|(properties, text)| writeln!(out, "::error {properties}::{text}"))
}

fn data(text: &str) -> String {
    inert(&printable(text)).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub(super) fn summary(matrix: &Matrix) -> String {
    let troubles = describe::troubles(&matrix.report);
    let outcome = if matrix.report.fails() || !troubles.is_empty() { "failed" } else { "passed" };
    let mut page = format!("## ur-conform {outcome} on {}\n\n", markdown(&matrix.report.host));
    page.extend(describe::left_out(&matrix.report).map(|line| markdown(&line) + "\n\n"));
    page.extend(untested::headline(matrix).map(|line| format!("**{line}**\n\n")));
    page += &table(&["Error"], troubles.iter().map(|&trouble| vec![trouble.to_owned()]));

    let failing = causes::failing(matrix);
    let failing = failing
        .iter()
        .map(|cause| vec![cause.title(), cause.reach(matrix), some_of(&cause.names(), 3)]);
    let stale = causes::stale(matrix);
    let stale = stale.iter().map(|(entry, tests)| {
        vec![describe::gone(entry), causes::reach(matrix, tests), tests[0].1.name().into()]
    });
    page += &table(&["Cause", "Where", "Tests"], failing.chain(stale));

    let devices = matrix.columns.iter().filter_map(|column| {
        let mut row = vec![column.id.clone(), describe::device(matrix.device(column)?)];
        let tally = Tally::of(matrix.tests(column));
        row.extend(VERDICTS.map(|verdict| tally.get(verdict).to_string()));
        Some(row)
    });
    page += &table(&[&["Id", "Device"][..], &VERDICTS.map(describe::verdict)].concat(), devices);

    let reasons = matrix.columns.iter().filter_map(|column| {
        let untested = Some(Untested::of(matrix, column)).filter(|it| !it.reasons().is_empty())?;
        let cells = Kind::ALL.map(|kind| match untested.count(kind) {
            0 => String::new(),
            count => format!("{count}: {}", untested.main_reasons(kind, REASONS_ROOM)),
        });
        Some([column.id.clone()].into_iter().chain(cells).collect())
    });
    page += &table(&[&["Not tested on"][..], &Kind::ALL.map(Kind::label)].concat(), reasons);

    let loaded = super::provenance::rows(&matrix.report).into_iter();
    let loaded = table(&["", "Tested"], loaded.map(|(label, value)| vec![label.into(), value]));
    if !loaded.is_empty() {
        page += &format!(
            "<details><summary>Libraries and variables</summary>\n\n{loaded}</details>\n\n"
        );
    }

    let outliers = matrix.columns.iter().filter_map(|column| {
        let differs = Some(&matrix.device(column)?.differs).filter(|names| !names.is_empty())?;
        Some(vec![column.id.clone(), matrix.hosts(column).join(", "), differs.join(", ")])
    });
    page += &table(&["Stands out", "On", "In"], outliers);

    let known = matrix.cells().filter(|(_, test)| test.verdict == Verdict::KnownFailure);
    let known = table(
        &["Test", "Listed at"],
        known.map(|(column, test)| vec![column.test_id(test), describe::cause(test)]),
    );
    let warnings = causes::warnings(matrix);
    let warnings = table(
        &["Cause", "Where"],
        warnings.iter().map(|cause| vec![cause.title(), cause.reach(matrix)]),
    );
    if !warnings.is_empty() {
        page += &format!("<details><summary>Warnings</summary>\n\n{warnings}</details>\n\n");
    }
    if !known.is_empty() {
        page += &format!("<details><summary>Known failures</summary>\n\n{known}</details>\n\n");
    }
    page
}

/// Nothing, if there are no rows.
fn table(head: &[&str], mut rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |row: Vec<String>| {
        let cells: Vec<_> = row.iter().map(|cell| markdown(cell)).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let body: String = rows.by_ref().take(MOST_ROWS).map(line).collect();
    if body.is_empty() {
        return body;
    }
    let more = match rows.count() {
        0 => String::new(),
        more => format!("And {more} more.\n\n"),
    };
    format!("| {} |\n|{}\n{body}\n{more}", head.join(" | "), "---|".repeat(head.len()))
}

/// `text` as a table's cell that shows just that text.
fn markdown(text: &str) -> String {
    let text: Vec<_> = printable(&clipped(text)).chars().collect();
    let mut cell = String::new();
    for (at, &c) in text.iter().enumerate() {
        let is_word = |at: usize| text.get(at).is_some_and(char::is_ascii_alphanumeric);
        match c {
            // Within a word it is no mark, and ids stay readable in the raw file.
            '_' if is_word(at.wrapping_sub(1)) && is_word(at + 1) => cell.push(c),
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '<' | '>' | '&' | '|' | '$' | '#' | '@' => {
                cell += &format!("&#{};", u32::from(c));
            }
            _ => cell.push(c),
        }
    }
    cell
}
