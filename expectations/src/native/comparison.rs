//! How a query is compared with each API.

use super::Api;
use super::relation::Relation::{self, *};

/// How a query is compared, or why it is not.
#[derive(Clone, Copy, Debug)]
pub(super) enum Comparison {
    Compared {
        /// What no right adapter can break.
        must: Option<Relation>,
        /// What is expected, though an adapter may have a reason to differ.
        should: Option<Relation>,
    },
    LeftOut(&'static str),
}

/// A fact of the device, which no adapter changes.
pub(super) const SAME: Comparison = must(Equal);
/// A limit or a capability. An adapter may offer less, though that is worth a look, and never more.
pub(super) const CAPPED: Comparison = both(AtMost, Equal);
/// An alignment. An adapter may ask for more, and never for less.
pub(super) const ALIGNED: Comparison = both(AtLeast, Equal);
/// An adapter may choose another value, and cannot have one where the driver has none.
pub(super) const CHOSEN: Comparison = both(NoneIfNone, Equal);
/// The driver has only what the feature is built on, and an adapter is free not to build it.
pub(super) const NEEDED: Comparison = must(AtMost);
/// An adapter may know better, or put it differently.
pub(super) const LIKELY: Comparison = should(Equal);

pub(super) const fn must(relation: Relation) -> Comparison {
    Comparison::Compared { must: Some(relation), should: None }
}

pub(super) const fn should(relation: Relation) -> Comparison {
    Comparison::Compared { must: None, should: Some(relation) }
}

pub(super) const fn both(must: Relation, should: Relation) -> Comparison {
    Comparison::Compared { must: Some(must), should: Some(should) }
}

impl Comparison {
    /// In words. `binding` is the severity of breaking what it must keep.
    pub(super) fn describe(self, binding: &str) -> String {
        match self {
            Self::LeftOut(reason) => format!("left out, since {reason}"),
            Self::Compared { must, should } => {
                let part = |(relation, severity): (Option<Relation>, &str)| {
                    Some(format!("{} the driver's, where it has one ({severity})", relation?))
                };
                let parts = [(must, binding), (should, "warning")].map(part);
                parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
            }
        }
    }
}

/// How some queries are compared with the APIs that the row names, and with no other.
#[derive(Debug)]
pub(super) struct Row {
    pub queries: &'static [&'static str],
    /// By a pair of APIs, the lesser first. An API paired with itself is UR over that API.
    pub comparisons: Vec<((Api, Api), Comparison)>,
}

/// A row that compares in one way on and between `apis`, until its methods say otherwise.
pub(super) fn row(apis: &[Api], on: Comparison, queries: &'static [&'static str]) -> Row {
    // Between two APIs neither is the bound of the other.
    let across = match on {
        Comparison::Compared { must: Some(AtMost | AtLeast | NoneIfNone), .. } => LIKELY,
        Comparison::Compared { must: Some(Subset), .. } => should(SameSet),
        symmetric => symmetric,
    };
    let pairs = apis.iter().flat_map(|a| apis.iter().map(move |b| (*a, *b)));
    let comparisons = pairs.filter(|(a, b)| a <= b);
    let comparisons = comparisons.map(|(a, b)| ((a, b), if a == b { on } else { across }));
    Row { queries, comparisons: comparisons.collect() }
}

impl Row {
    /// Sets how UR over `api` is compared with `api`.
    pub(super) fn on(mut self, api: Api, comparison: Comparison) -> Self {
        self.comparisons.retain(|(pair, _)| *pair != (api, api));
        self.comparisons.push(((api, api), comparison));
        self
    }

    /// Sets how each two of `apis` are compared, or one of them and another of the row's.
    pub(super) fn across(mut self, apis: &[Api], comparison: Comparison) -> Self {
        for ((a, b), old) in &mut self.comparisons {
            if a != b && (apis.contains(a) || apis.contains(b)) {
                *old = comparison;
            }
        }
        self
    }

    /// How an answer that came through one of the two APIs is compared with what the other says.
    pub(super) fn comparison(&self, a: Api, b: Api) -> Option<Comparison> {
        let found = self.comparisons.iter().find(|(pair, _)| *pair == (a.min(b), a.max(b)));
        found.map(|(_, comparison)| *comparison)
    }
}
