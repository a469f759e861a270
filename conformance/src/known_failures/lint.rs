//! Entries that a run accepts and a maintainer should not.

use super::clash::Earlier;
use super::entry::Entry;
use super::problem::{Fault, Lines, Problem, is_invisible};
use super::source::Document;
use std::collections::HashSet;
use std::time::SystemTime;
use toml::value::Date;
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
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        Self { today: date_after(seconds / 86_400), require_ticket }
    }
}

/// What is amiss in `documents`, which are read together, in their order, and whether every
/// pair of entries that might clash was compared.
pub(crate) fn lint(documents: &[Document], policy: Policy) -> (Vec<Problem>, bool) {
    let mut problems = Vec::new();
    let mut earlier = Earlier::default();
    for document in documents {
        let lines = Lines::new(&document.name, &document.content.text);
        for entry in &document.entries {
            let faults = own_faults(entry, policy).into_iter().chain(earlier.insert(entry));
            problems.extend(faults.map(|fault| lines.locate(fault)));
        }
    }
    (problems, !earlier.cut_short)
}

fn own_faults(entry: &Entry, policy: Policy) -> Vec<Fault> {
    let fault = |cause: &str| Fault::new(entry.place.whole.start, cause);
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
    let queries = entry.queries.iter().flatten().map(String::as_str).zip(&entry.place.queries);
    let checks = entry.checks.iter().map(|check| check.name()).zip(&entry.place.checks);
    let mut seen = HashSet::new();
    for (name, span) in queries.chain(checks).filter(|&(name, _)| !seen.insert(name)) {
        faults.push(Fault::new(span.start, format!("duplicate item: {name} is in the list twice")));
    }
    faults
}

/// The date that is `days` after 1 January 1970.
fn date_after(mut days: u64) -> Date {
    let (mut year, mut month) = (1970, 1);
    loop {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = match month {
            2 => 28 + u64::from(leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if days < length {
            return Date { year, month, day: days as u8 + 1 };
        }
        days -= length;
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case(0, "1970-01-01")]
    #[case(11_016, "2000-02-29")]
    #[case(20_818, "2026-12-31")]
    #[case(47_541, "2100-03-01")]
    fn days_are_counted_by_the_calendar(#[case] days: u64, #[case] date: &str) {
        assert_eq!(super::date_after(days).to_string(), date);
    }
}
