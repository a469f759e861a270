//! Entries that a run accepts and a maintainer should not.

mod clash;

pub(crate) use clash::MOST_COMPARED;

use super::entry::Entry;
use super::read::{Document, Lines, Mistake, is_invisible};
use clash::Earlier;
use std::collections::HashSet;
use std::time::SystemTime;
use toml::value::{Date, Datetime};
use ur_conform_expectations::Check;

/// What a project asks of its entries.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    pub today: Date,
    pub require_ticket: bool,
}

impl Policy {
    /// The policy on this day, by UTC.
    pub fn now(require_ticket: bool) -> Self {
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let today = now.parse::<Datetime>().ok().and_then(|now| now.date);
        Self { today: today.expect("TOML's times are those of RFC 3339"), require_ticket }
    }
}

/// What is amiss in `documents`, which are read together, in their order, and whether every
/// pair of entries that might clash was compared.
pub(crate) fn lint(documents: &[Document], policy: Policy) -> (Vec<String>, bool) {
    let mut problems = Vec::new();
    let mut earlier = Earlier::default();
    for document in documents {
        let lines = Lines::new(&document.name, &document.text);
        for entry in &document.entries {
            let faults = own_faults(entry, policy).into_iter().chain(earlier.insert(entry));
            problems.extend(faults.map(|fault| lines.show(&fault)));
        }
    }
    (problems, !earlier.cut_short)
}

fn own_faults(entry: &Entry, policy: Policy) -> Vec<Mistake> {
    let fault = |cause: &str| Mistake::new(entry.span.start, cause);
    let mut faults = entry.slips.clone();
    if let Some(date) = entry.expires.filter(|&date| date < policy.today) {
        faults
            .push(fault(&format!("expired on {date}")).hint("fix the failure, or set a new date"));
    }
    let deaths = [Check::Crash, Check::Timeout];
    if entry.queries.is_none() && entry.checks.iter().any(|check| deaths.contains(check)) {
        let hint = "name the tests that crash or hang, so that a new one still fails";
        faults.push(fault("\"*\" hides a crash or a timeout in any test").hint(hint));
    }
    if entry.citation.reason.chars().all(|c| c == ' ' || is_invisible(c)) {
        faults.push(fault("the reason is empty"));
    }
    if policy.require_ticket && entry.citation.ticket.is_none() {
        faults.push(fault("the entry has no ticket"));
    }
    let queries = entry.queries.iter().flatten().map(String::as_str);
    let mut seen = HashSet::new();
    for name in queries.chain(entry.checks.iter().map(|check| check.name())) {
        if !seen.insert(name) {
            faults.push(fault(&format!("duplicate item: {name} is in the list twice")));
        }
    }
    faults
}
