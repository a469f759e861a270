//! Entries that would list the same finding.
//!
//! Comparing every pair takes minutes on a fleet's file. Two entries that pin one key to different
//! values cannot clash, so each is compared only with those that its most telling key leaves.

use crate::known_failures::entry::{Entry, tables};
use crate::known_failures::read::Mistake;
use crate::known_failures::scope::Scope;
use foldhash::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use wildmatch::WildMatch;

/// Where no key tells more entries apart than this, an entry is compared with the nearest alone.
pub(crate) const MOST_COMPARED: usize = 100;

/// The entries that have been read.
#[derive(Default)]
pub(super) struct Earlier<'a> {
    /// By a hash of their test, the position of a key in [`pins`], and that key's value.
    pinned: HashMap<u64, Vec<&'a Entry>>,
    /// By a hash of all that they say, so that a copy is found however far away it is.
    whole: HashMap<u64, &'a Entry>,
    /// Whether some pairs were not compared.
    pub cut_short: bool,
}

/// The tests that a list of entries is about.
#[derive(Clone, Copy, Hash)]
enum Tests<'a> {
    Named(&'a str),
    Wildcard,
    Any,
}

impl<'a> Earlier<'a> {
    /// Takes in `entry`, and tells of an earlier one that lists a finding that it lists too.
    pub fn insert(&mut self, entry: &'a Entry) -> Option<Mistake> {
        let pins = pins(entry);
        let mut own: Vec<_> = entry.queries.iter().flatten().map(|n| Tests::Named(n)).collect();
        let rivals = match own[..] {
            [] => vec![Tests::Any],
            _ => own.iter().copied().chain([Tests::Wildcard]).collect(),
        };
        let found =
            rivals.iter().find_map(|&tests| Some((tests, self.rival(entry, tests, &pins)?)));
        let Entry { backend, queries, checks, got, calls, severity, scope, skip, .. } = entry;
        let all =
            hash((backend, queries, checks, got, calls, severity, skip, format!("{scope:?}")));
        let found = self.whole.insert(all, entry).map(|copy| (Tests::Any, copy)).or(found);
        own.extend(entry.queries.is_none().then_some(Tests::Wildcard));
        for tests in own.into_iter().chain([Tests::Any]) {
            for pin in pins.iter().copied().enumerate() {
                self.pinned.entry(hash((tests, pin))).or_default().push(entry);
            }
        }
        found.map(|(tests, rival)| fault(entry, rival, tests))
    }

    fn rival(&mut self, entry: &Entry, tests: Tests, pins: &[Option<u64>]) -> Option<&'a Entry> {
        let list = |pin| self.pinned.get(&hash((tests, pin))).map_or(&[][..], Vec::as_slice);
        let pinned = pins.iter().copied().enumerate().filter(|(_, value)| value.is_some());
        let choices = pinned.map(|(key, value)| [list((key, value)), list((key, None))]);
        let lists = choices.min_by_key(|[same, open]| same.len() + open.len())?;
        let mut nearest = lists.iter().flat_map(|l| &l[l.len().saturating_sub(MOST_COMPARED)..]);
        let rival = nearest.find(|rival| overlap(entry, rival)).copied();
        self.cut_short |= rival.is_none() && lists.iter().any(|list| list.len() > MOST_COMPARED);
        rival
    }
}

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// For each key that can tell entries apart, a hash of the one value that `entry` is for.
fn pins(entry: &Entry) -> [Option<u64>; 9] {
    let Entry { backend, checks, got, scope, skip, .. } = entry;
    let name = scope.name.as_ref().map(|name| name.pattern().to_lowercase());
    [
        Some(hash(skip)),
        (backend != "ur").then(|| hash(backend)),
        (!skip && checks.len() == 1).then(|| hash(checks)),
        got.as_ref().filter(|_| !skip).map(hash),
        scope.device_id.map(hash),
        name.filter(|name| !name.contains(['*', '?'])).map(hash),
        (scope.uuids.len() == 1).then(|| hash(&scope.uuids)),
        scope.driver.common_start(2).map(hash),
        scope.driver.common_start(3).map(hash),
    ]
}

fn fault(entry: &Entry, rival: &Entry, tests: Tests) -> Mistake {
    let place = format!("{}:{}", rival.citation.file, rival.citation.line);
    let fault = |cause| Mistake::new(entry.span.start, cause);
    if is_duplicate(entry, rival) {
        return fault(format!("duplicate of the entry at {place}")).hint("remove one of them");
    }
    let named = entry.queries.iter().chain(&rival.queries).flatten().next();
    let shared = match tests {
        Tests::Named(name) => name,
        _ => named.map_or("\"*\"", String::as_str),
    };
    fault(format!("overlaps the entry at {place}: both list {shared}"))
        .hint("narrow one of them, so that each failure has one reason")
}

/// Whether both would list one finding of a test that both name. An entry that skips some devices
/// goes well with one that exempts the others.
fn overlap(a: &Entry, b: &Entry) -> bool {
    let within = |a: &Entry, b: &Entry| tables(&a.backend).any(|table| table == b.backend);
    let same_finding = || {
        agree(&a.got, &b.got)
            && (a.calls.is_empty() || a.calls.iter().any(|call| b.has_call(call)))
            && agree(&a.severity, &b.severity)
            && a.checks.iter().any(|check| b.checks.contains(check))
    };
    a.skip == b.skip
        && (a.skip || same_finding())
        && (within(a, b) || within(b, a))
        && share_devices(&a.scope, &b.scope)
}

/// Two patterns, or a pattern and an id, are taken to mean different devices unless one says all
/// that the other does: some name would match both `*Xeon*` and `*Graphics*`, but no device has it.
fn share_devices(a: &Scope, b: &Scope) -> bool {
    let takes_in = |wide: &Option<WildMatch>, narrow: &Option<WildMatch>| {
        let narrow = || narrow.as_ref().map_or("*".to_owned(), WildMatch::pattern);
        wide.as_ref().is_none_or(|pattern| pattern.matches(&narrow()))
    };
    let covers = |wide: &Scope, narrow: &Scope| {
        wide.device_id.is_none_or(|id| narrow.device_id == Some(id))
            && (wide.uuids.is_empty() || !wide.uuids.is_disjoint(&narrow.uuids))
            && takes_in(&wide.name, &narrow.name)
            && takes_in(&wide.platform, &narrow.platform)
    };
    let same_value = |a: &Option<WildMatch>, b: &Option<WildMatch>| {
        a.is_some() == b.is_some() && (takes_in(a, b) || takes_in(b, a))
    };
    agree(&a.sub_device, &b.sub_device)
        && a.driver.meets(&b.driver)
        && (covers(a, b) || covers(b, a))
        && a.spec.meets(&b.spec)
        && a.answers.iter().all(|(query, a)| b.answers.get(query).is_none_or(|b| a.meets(b)))
        && a.env.iter().all(|(name, a)| b.env.get(name).is_none_or(|b| same_value(a, b)))
}

fn agree<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
    a.is_none() || b.is_none() || a == b
}

fn is_duplicate(a: &Entry, b: &Entry) -> bool {
    let items = |entry: &Entry| {
        let queries: HashSet<_> = entry.queries.iter().flatten().cloned().collect();
        (queries, entry.checks.iter().copied().collect::<HashSet<_>>())
    };
    (&a.backend, &a.got, &a.calls, &a.scope) == (&b.backend, &b.got, &b.calls, &b.scope)
        && items(a) == items(b)
}
