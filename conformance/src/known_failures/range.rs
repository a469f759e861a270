//! Ranges of versions, numbered as drivers number themselves.

use std::cmp::Ordering;

/// Versions that meet every one of some comparisons: `>=1.3, <1.4`.
///
/// A bound stands for every version that starts with its numbers, as in Cargo: `<=1.3` and `=1.3`
/// hold for 1.3.24595, and `>1.3` does not. With no comparison it holds for all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Range(Vec<Bound>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Bound {
    accepts: &'static [Ordering],
    numbers: Vec<u64>,
}

/// The part of a range that is no comparison.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct BadBound(pub String);

const OPERATORS: &[(&str, &[Ordering])] = &[
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("==", &[Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
    ("=", &[Ordering::Equal]),
];

impl Range {
    /// Reads comparisons with commas between them. A version alone means `=`.
    pub fn parse(text: &str) -> Result<Self, BadBound> {
        let bound = |part: &str| Bound::parse(part).ok_or_else(|| BadBound(part.to_owned()));
        text.split(',').map(str::trim).map(bound).collect::<Result<_, _>>().map(Self)
    }

    /// The same range over versions of only `places` numbers: a release has no patch number.
    pub fn truncated(mut self, places: usize) -> Self {
        self.0.iter_mut().for_each(|bound| bound.numbers.truncate(places));
        self
    }

    /// Whether it holds for `version`. No comparison holds for one that is unknown or has no number.
    pub fn contains(&self, version: Option<&str>) -> bool {
        if self.0.is_empty() {
            return true;
        }
        let numbers = numbers(version.unwrap_or_default());
        !numbers.is_empty() && self.holds(&numbers)
    }

    /// Whether some version is in both.
    pub fn meets(&self, other: &Self) -> bool {
        // The least such version is zero, a bound, or the first one past a bound.
        let shared = |version: &[u64]| self.holds(version) && other.holds(version);
        let mut past = Vec::new();
        shared(&[])
            || self.0.iter().chain(&other.0).any(|Bound { numbers, .. }| {
                past.clone_from(numbers);
                past.last_mut().into_iter().for_each(|last| *last = last.saturating_add(1));
                shared(numbers) || shared(&past)
            })
    }

    /// The first `places` numbers, if an `=` gives them to every version in the range.
    pub fn common_start(&self, places: usize) -> Option<&[u64]> {
        let mut exact = self.0.iter().filter(|bound| bound.accepts == [Ordering::Equal]);
        exact.find_map(|bound| bound.numbers.get(..places))
    }

    /// Whether it holds for the version that has these numbers.
    pub fn holds(&self, version: &[u64]) -> bool {
        self.0.iter().all(|bound| {
            let padded = version.iter().chain(std::iter::repeat(&0)).take(bound.numbers.len());
            bound.accepts.contains(&padded.cmp(&bound.numbers))
        })
    }
}

impl Bound {
    fn parse(text: &str) -> Option<Self> {
        let (accepts, version) = OPERATORS
            .iter()
            .find_map(|(operator, accepts)| Some((*accepts, text.strip_prefix(operator)?)))
            .unwrap_or((&[Ordering::Equal], text));
        let version = version.trim_start().trim_start_matches(['v', 'V']);
        let version = version.strip_suffix(".*").or(version.strip_suffix(".x")).unwrap_or(version);
        let (numbers, rest) = leading_numbers(version);
        // A build's label is allowed, so that a version can be pasted as the driver gives it.
        let label = rest.starts_with(['+', '-', '~'])
            && rest.len() > 1
            && rest.chars().all(|c| c.is_ascii_alphanumeric() || "+-~._".contains(c));
        (!numbers.is_empty() && (rest.is_empty() || label)).then_some(Self { accepts, numbers })
    }
}

/// The numbers of a version as a driver gives it: `1.3.24595+35`, `CUDA 12.4`, `3.1+debian`.
pub(super) fn numbers(version: &str) -> Vec<u64> {
    leading_numbers(version.trim_start_matches(|c: char| !c.is_ascii_digit())).0
}

fn leading_numbers(mut text: &str) -> (Vec<u64>, &str) {
    let mut numbers = Vec::new();
    loop {
        let digits =
            if numbers.is_empty() { Some(text) } else { text.strip_prefix(['.', '+', '-', '_']) };
        let digits = digits.unwrap_or_default();
        let end = digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len());
        if end == 0 {
            return (numbers, text);
        }
        numbers.push(digits[..end].parse().unwrap_or(u64::MAX));
        text = &digits[end..];
    }
}
