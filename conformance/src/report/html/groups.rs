//! Tests that belong together: by their cause, by the entry that excuses them, or by why they were
//! not tested. Each group has a tag, which its cells carry and its link filters by.

use super::{cell, kind_class};
use crate::model::Citation;
use crate::report::Matrix;
use crate::report::causes::{self, Case, Cause};
use crate::report::untested::{self, Kind, Reason, Untested};
use crate::report::{describe, finding};
use crate::text::{clipped_to, counted, printable};
use maud::{Markup, html};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use ur_conform_expectations::Check;

/// Of each kind and device, the reasons that show without a click.
const MAIN_REASONS: usize = 2;

pub(super) struct Groups<'a> {
    matrix: &'a Matrix<'a>,
    failures: Vec<Faulty<'a>>,
    warnings: Vec<Faulty<'a>>,
    excused: Vec<Faulty<'a>>,
    /// One for each column.
    untested: Vec<Untested<'a>>,
    /// The tag of each reason, which the devices share.
    reasons: BTreeMap<(Kind, String), String>,
    /// By a test's id.
    tags: HashMap<String, Vec<String>>,
    /// By a blocked test's id, the id of the test that blocks it.
    blockers: HashMap<String, String>,
}

/// The tests of one cause, or of one entry among the known failures.
struct Faulty<'a> {
    number: usize,
    title: String,
    reach: String,
    entry: Option<&'a Citation>,
    /// How many tests could not run because of these.
    blocks: usize,
}

impl<'a> Groups<'a> {
    pub fn of(matrix: &'a Matrix<'a>) -> Self {
        let blockers = untested::blockers(matrix);
        let mut blocked = HashMap::<&str, Vec<(String, usize)>>::new();
        let mut tags = HashMap::<String, Vec<String>>::new();
        let (mut untested, mut reasons) = (Vec::new(), BTreeMap::new());
        for column in &matrix.columns {
            let own = Untested::of(matrix, column);
            for test in matrix.tests(column) {
                let Some(reason) = own.reason_of(test) else { continue };
                let (id, next) = (column.test_id(test), format!("why-{}", reasons.len() + 1));
                if let Some(blocker) = blockers.get(&id) {
                    blocked.entry(blocker).or_default().push((id.clone(), matrix.weight(column)));
                }
                let tag = reasons.entry((reason.kind, reason.text.clone())).or_insert(next);
                tags.entry(id).or_default().push(tag.clone());
            }
            untested.push(own);
        }

        let mut number = 0;
        let mut faulty = |cases: &[Case<'a>], title: String| {
            number += 1;
            let mut blocks = 0;
            let mut ids = Vec::from_iter(cases.iter().map(|case| case.column.test_id(case.test)));
            ids.dedup();
            // A query that only mishandles a short buffer still gives its value.
            let can_block = cases.iter().any(|Case { finding, .. }| {
                finding.fails(false) && finding.check != Check::ShortBuffer
            });
            for id in ids {
                let victims = blocked.get(&*id).filter(|_| can_block);
                for (victim, weight) in victims.into_iter().flatten() {
                    tags.entry(victim.clone()).or_default().push(format!("blocked-by-{number}"));
                    blocks += weight;
                }
                tags.entry(id).or_default().push(number.to_string());
            }
            let tests = Vec::from_iter(cases.iter().map(|case| (case.column, case.test)));
            let (reach, entry) =
                (causes::reach(matrix, &tests), cases[0].finding.exemption.as_ref());
            Faulty { number, title, reach, entry, blocks }
        };
        let mut by_cause = |causes: Vec<Cause<'a>>| {
            Vec::from_iter(causes.iter().map(|cause| faulty(cause.cases(), cause.title())))
        };
        let failures = by_cause(causes::failing(matrix));
        let warnings = by_cause(causes::warnings(matrix));
        let mut excused = Vec::from_iter(by_entry(matrix).into_iter().map(|cases| {
            (cases.len(), faulty(&cases, finding::title(cases[0].test, cases[0].finding)))
        }));
        excused.sort_by_key(|(tests, group)| Reverse(tests + group.blocks));
        let excused = excused.into_iter().map(|(_, group)| group).collect();
        Self { matrix, failures, warnings, excused, untested, reasons, tags, blockers }
    }

    /// The tags of the test `id`, with spaces between them.
    pub fn tags(&self, id: &str) -> Option<String> {
        self.tags.get(id).map(|tags| tags.join(" "))
    }

    pub fn blocker(&self, id: &str) -> Option<&str> {
        self.blockers.get(id).map(String::as_str)
    }

    pub fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    /// The options of the list that filters by a tag.
    pub fn options(&self) -> Markup {
        let sets = [
            ("Failures", &self.failures),
            ("Warnings", &self.warnings),
            ("Excused", &self.excused),
        ];
        html! {
            @for (label, groups) in sets.iter().filter(|(_, groups)| !groups.is_empty()) {
                optgroup label=(label) { @for Faulty { number, title, blocks, .. } in *groups {
                    option value=(number) { (printable(title)) }
                    @if *blocks > 0 {
                        option value={ "blocked-by-" (number) } { "blocked by " (printable(title)) }
                    }
                } }
            }
            optgroup label="Not tested" { @for ((kind, text), tag) in &self.reasons {
                option value=(tag) { (kind.label()) ": " (printable(&clipped_to(text, 100))) }
            } }
        }
    }

    /// The name and the content of the tab of causes, if there is any.
    pub fn causes(&self) -> Option<(String, Markup)> {
        let name = match (self.failures.len(), self.warnings.len()) {
            (0, 0) => return None,
            (0, warnings) => format!("{} of warnings", counted(warnings, "cause")),
            (failures, 0) => format!("{} of failures", counted(failures, "cause")),
            (failures, warnings) => {
                format!("{} of failures, {warnings} of warnings", counted(failures, "cause"))
            }
        };
        let sets =
            [(&self.failures, "fail", "✗", "fail"), (&self.warnings, "warned", "△", "warning")];
        let table = html! {
            table { tbody { @for (groups, class, sign, label) in sets { @for group in groups {
                tr.(class) {
                    td.number.quiet { (group.number) }
                    td { span.mark role="img" aria-label=(label) { (sign) } (group.link()) }
                    td { (group.extent()) }
                }
                "\n"
            } } } }
        };
        Some((name, table))
    }

    /// The name and the content of the tab of the entries that excused a finding, if any did.
    pub fn excused(&self) -> Option<(String, Markup)> {
        let table = html! {
            table { tbody { @for group in &self.excused {
                tr.known_failure {
                    td {
                        span.mark role="img" aria-label="known failure" { "◆" }
                        (group.link()) br; (group.extent())
                    }
                    td { @if let Some(entry) = group.entry { (cell::citation(entry)) } }
                }
                "\n"
            } } }
        };
        let name = format!("Excused by {}", counted(self.excused.len(), "exemption"));
        (!self.excused.is_empty()).then_some((name, table))
    }

    /// The name and the content of the tab of what was not tested, if anything was not.
    pub fn untested(&self) -> Option<(String, Markup)> {
        let mut rows = Vec::from_iter(self.matrix.columns.iter().zip(&self.untested));
        rows.retain(|(_, untested)| !untested.reasons().is_empty());
        rows.sort_by_key(|(_, untested)| Reverse(untested.doubtful()));
        let occurs = |kind: &Kind| rows.iter().any(|(_, untested)| untested.count(*kind) > 0);
        let kinds = Vec::from_iter(Kind::ALL.into_iter().filter(occurs));
        let table = html! {
            table {
                thead { tr {
                    th scope="col" { "Device" }
                    @for kind in &kinds { th scope="col" { (kind.label()) } }
                } }
                tbody { @for (column, untested) in &rows {
                    tr {
                        th scope="row" {
                            code { (printable(&column.id)) }
                            @if let Some(device) = self.matrix.device(column) {
                                small { (printable(&describe::device(device))) }
                            }
                        }
                        @for &kind in &kinds {
                            td.(kind_class(kind)) { (self.reasons(&column.id, untested, kind)) }
                        }
                    }
                    "\n"
                } }
            }
        };
        (!rows.is_empty()).then(|| ("Not tested".into(), table))
    }

    fn reasons(&self, device: &str, untested: &Untested<'_>, kind: Kind) -> Markup {
        let line = |reason: &Reason<'_>| {
            let tag = &self.reasons[&(kind, reason.text.clone())];
            html! {
                a.reason href={ "#device=" (printable(device)) "&cause=" (tag) } {
                    b { (reason.count) } " " span { (printable(&reason.text)) }
                }
            }
        };
        let all = Vec::from_iter(untested.of_kind(kind));
        let shown = if all.len() == MAIN_REASONS + 1 { all.len() } else { MAIN_REASONS };
        let (main, rest) = all.split_at(all.len().min(shown));
        html! {
            @for reason in main { (line(reason)) }
            @if !rest.is_empty() {
                details {
                    summary.reason {
                        b { (rest.iter().map(|reason| reason.count).sum::<usize>()) } " "
                        span { "for " (rest.len()) " other reasons" }
                    }
                    @for reason in rest { (line(reason)) }
                }
            }
        }
    }
}

impl Faulty<'_> {
    fn link(&self) -> Markup {
        html! { a.title href={ "#cause=" (self.number) } { (printable(&self.title)) } }
    }

    /// Its tests, and those that they block.
    fn extent(&self) -> Markup {
        html! {
            span.reach { (printable(&self.reach)) }
            @if self.blocks > 0 {
                " " a.blocks href={ "#cause=blocked-by-" (self.number) } {
                    "blocks " (counted(self.blocks, "test"))
                }
            }
        }
    }
}

/// The findings that each exemption excuses.
fn by_entry<'a>(matrix: &'a Matrix<'_>) -> Vec<Vec<Case<'a>>> {
    let mut entries = BTreeMap::<_, Vec<_>>::new();
    for (column, test) in matrix.cells() {
        for finding in &test.findings {
            if let Some(Citation { file, line, reason, .. }) = &finding.exemption {
                entries.entry((file, line, reason)).or_default().push(Case {
                    column,
                    test,
                    finding,
                });
            }
        }
    }
    entries.into_values().collect()
}
