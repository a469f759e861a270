//! What a driver printed during a task: the reports of sanitizers, and the end of the rest.

use crate::model::SanitizerReport;
use std::ffi::OsString;

/// How much of the end is kept with a finding.
const KEPT: usize = 4096;
const MOST_REPORTS: usize = 16;
const MOST_LINES: usize = 96;

/// The sanitizers' variables for a worker. The user's options stand, unless they would hide a report.
pub(super) fn sanitizer_options() -> [(&'static str, OsString); 2] {
    [("ASAN_OPTIONS", ""), ("UBSAN_OPTIONS", "print_stacktrace=1:")].map(|(name, defaults)| {
        let theirs = std::env::var_os(name).unwrap_or_default();
        (
            name,
            OsString::from_iter([defaults.into(), theirs, ":log_path=stderr:color=never".into()]),
        )
    })
}

/// Parts `printed` into the end of the driver's own words, and the sanitizers' reports.
pub(super) fn digest(printed: &[u8]) -> (Option<String>, Vec<SanitizerReport>) {
    let text = String::from_utf8_lossy(printed);
    let (mut own, mut reports) = (String::new(), Vec::new());
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let mut body = Vec::new();
        let (kind, error) = if let Some(error) = address_error(line) {
            // A report that was cut short has no summary.
            let mut kind = "unknown";
            for line in lines.by_ref() {
                match line.strip_prefix("SUMMARY: ") {
                    Some(summary) => kind = summary.split_whitespace().nth(1).unwrap_or(kind),
                    None => {
                        body.push(line);
                        continue;
                    }
                }
                break;
            }
            let is_legend = |line: &&str| {
                ["Shadow byte", "  ", "=>", "=="].iter().any(|start| line.starts_with(start))
            };
            while lines.next_if(|line| is_legend(line) && address_error(line).is_none()).is_some() {
            }
            (if error.starts_with("Leak") { SanitizerReport::LEAK } else { kind }, error)
        } else if is_undefined_behaviour(line) {
            let belongs = |line: &&str| {
                line.starts_with("    #") || line.starts_with("SUMMARY: ") || *line == "\n"
            };
            body.extend(std::iter::from_fn(|| lines.next_if(belongs)));
            ("undefined-behavior", line)
        } else {
            if !line.starts_with("================================") {
                own.push_str(line);
            }
            continue;
        };
        if reports.len() < MOST_REPORTS {
            reports.push(SanitizerReport {
                kind: kind.into(),
                error: error.trim().into(),
                stack: stack(&body),
            });
        }
    }
    let start = (own.len().saturating_sub(KEPT)..own.len()).find(|at| own.is_char_boundary(*at));
    (start.map(|start| own[start..].to_owned()).filter(|end| !end.trim().is_empty()), reports)
}

/// `AddressSanitizer: heap-use-after-free on address 0x602`, from the first line of a report.
fn address_error(line: &str) -> Option<&str> {
    let (_, error) = line.split_once("==ERROR: ")?;
    let is_ours = error.starts_with("AddressSanitizer") || error.starts_with("LeakSanitizer");
    error.split(" at pc ").next().filter(|_| is_ours)
}

/// Whether it is `file.c:3:5: runtime error: …`, or the same for code with no source.
fn is_undefined_behaviour(line: &str) -> bool {
    let place = line.split_once(": runtime error: ").map(|(place, _)| place);
    place.is_some_and(|place| place.ends_with(|c: char| c.is_ascii_digit() || c == '>' || c == ')'))
}

/// The stacks of a report with the lines that head them, each as far as the suite's call.
fn stack(body: &[&str]) -> Vec<String> {
    let (mut lines, mut in_suite) = (Vec::new(), false);
    for line in body
        .iter()
        .map(|line| line.trim())
        .filter(|line| !line.is_empty() && !line.starts_with("SUMMARY"))
    {
        in_suite = line.starts_with('#')
            && !line.starts_with("#0 ")
            && (in_suite || line.contains("ur_conform"));
        if !in_suite {
            // The number and the address of a frame say nothing once the process has gone.
            let frame = line.strip_prefix('#').and_then(|frame| frame.splitn(3, ' ').nth(2));
            lines.push(frame.map_or_else(|| line.into(), like_ours));
        }
    }
    lines.truncate(MOST_LINES);
    lines
}

/// A sanitizer's frame that has no source line, in the form that can be given one later.
fn like_ours(frame: &str) -> String {
    let frame = frame.split(" (BuildId").next().unwrap_or(frame).trim().trim_start_matches("in ");
    match frame.strip_suffix(')').and_then(|frame| frame.rsplit_once("(/")) {
        Some(("", place)) => format!("/{place}"),
        Some((function, place)) => format!("/{place} in {}", function.trim()),
        None => frame.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[test]
    fn a_report_keeps_its_error_and_stacks_and_loses_its_legend() {
        let printed = "before\n==7==ERROR: AddressSanitizer: attempting double-free on 0x60 at pc 0x1\n\
            \x20   #0 0x10 in drop_it a.c:4\n    #1 0x20 in ur_conform::probe (/bin/x+0x2)\n    #2 0x30 in main\n\n\
            freed by thread T0 here:\n    #0 0x40  (/lib/a.so+0x9)\n\
            SUMMARY: AddressSanitizer: double-free a.c:4\nShadow bytes around:\n  0x0c: fa\n==7==ABORTING\n";
        let (own, reports) = digest(printed.as_bytes());
        assert_eq!((own.as_deref(), &*reports[0].kind), (Some("before\n"), "double-free"));
        assert_eq!(reports[0].error, "AddressSanitizer: attempting double-free on 0x60");
        assert_eq!(
            reports[0].stack,
            ["drop_it a.c:4", "freed by thread T0 here:", "/lib/a.so+0x9"]
        );
    }

    #[rstest]
    #[case("a.c:3:5: runtime error: shift exponent 40 is too large\n", 1)]
    #[case("OpenCL: runtime error: no device\n", 0)]
    #[case("==1==ERROR: of the driver's own\n", 0)]
    fn only_a_sanitizers_words_are_a_report(#[case] printed: &str, #[case] reports: usize) {
        assert_eq!(digest(printed.as_bytes()).1.len(), reports);
    }
}
