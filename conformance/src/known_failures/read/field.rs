//! The value of one key, as people type it.

use super::problem::{Mistake, invisible, is_invisible};
use crate::known_failures::entry::hexadecimal;
use crate::known_failures::range::{BadBound, Range};
use crate::text::clipped;
use std::borrow::Cow;
use std::ops::Range as Span;
use toml::Spanned;
use toml::de::DeValue;
use toml::value::{Date, Datetime};
use ur_conform_expectations::names::fold;
use wildmatch::WildMatch;

/// A key, by its proper name, and its value. Quotes around a number, a date or a boolean, and
/// none around a number that stands for text, change nothing.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub key: &'static str,
    pub value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    pub fn span(self) -> Span<usize> {
        self.value.span()
    }

    pub fn fault(self, cause: impl Into<String>) -> Mistake {
        Mistake::new(self.span().start, cause)
    }

    fn expected(self, what: &str, example: &str) -> Mistake {
        self.fault(format!("`{}` must be {what}", self.key))
            .hint(format!("for example, {} = {example}", self.key))
    }

    /// Text, less the spaces around it.
    pub fn text(self) -> Result<Cow<'a, str>, Mistake> {
        match self.value.get_ref() {
            DeValue::String(text) => Ok(text.trim().into()),
            DeValue::Float(number) => Ok(number.as_str().into()),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map(|number| number.to_string().into())
                .map_err(|_| self.fault("the number is too large")),
            other => Err(self.fault(format!(
                "`{}` must be text in quotes, not this {}",
                self.key,
                other.type_str()
            ))),
        }
    }

    /// The items of a list, or the value as a list of one.
    pub fn items(self) -> Result<Vec<Self>, Mistake> {
        match self.value.get_ref() {
            DeValue::Array(items) if items.is_empty() => {
                Err(self.fault(format!("`{}` is an empty list", self.key)))
            }
            DeValue::Array(items) => Ok(items.iter().map(|value| Self { value, ..self }).collect()),
            _ => Ok(vec![self]),
        }
    }

    /// The names and values of a table such as `{ A = 1 }`.
    pub fn pairs(self, example: &str) -> Result<Vec<(&'a str, Self)>, Mistake> {
        let table = self.value.get_ref().as_table().filter(|table| !table.is_empty());
        let pairs = table.ok_or_else(|| self.expected("names with values", example))?.iter();
        Ok(pairs.map(|(name, value)| (name.get_ref().trim(), Self { value, ..self })).collect())
    }

    /// Where the value ends. A table under a header of its own ends with its last value.
    pub fn end(self) -> usize {
        let values = self.value.get_ref().as_table().into_iter().flat_map(|table| table.values());
        values.map(|value| value.span().end).fold(self.span().end, usize::max)
    }

    /// What is amiss with text that looks like something else, or like nothing. The text is taken
    /// as `typed` if that is given, so that an escape counts as meant.
    pub fn slip(self, typed: Option<&str>) -> Option<Mistake> {
        let text = self.text().ok()?;
        let cause = match typed.unwrap_or(&text).chars().find(|&c| is_invisible(c)) {
            Some(c) if text.contains(c) => format!("has the {}", invisible(c)),
            _ if text.is_empty() && typed.is_none() => "is empty".to_owned(),
            _ => return None,
        };
        Some(self.fault(format!("`{}` {cause}", self.key)))
    }

    /// A pattern with `*` and `?`, for text in any letter case.
    pub fn pattern(self) -> Result<WildMatch, Mistake> {
        Ok(WildMatch::new_case_insensitive(&self.text()?))
    }

    /// One name.
    pub fn name(self) -> Result<Cow<'a, str>, Mistake> {
        let name = self.text()?;
        if name.contains([',', ';']) {
            let items: Vec<_> = name.split([',', ';']).map(str::trim).collect();
            let hint = clipped(&format!("write a list: {} = {items:?}", self.key));
            return Err(self.fault("several names are in one pair of quotes").hint(hint));
        }
        Ok(name)
    }

    /// The one of the `known` values that it names.
    pub fn one_of<T: Copy + ToString>(self, known: &[T]) -> Result<T, Mistake> {
        let typed = self.name()?;
        let folded = fold(&typed);
        let found = known.iter().copied().find(|value| value.to_string() == folded);
        found.ok_or_else(|| Mistake::unknown(self.span().start, self.key, &typed, known))
    }

    pub fn boolean(self) -> Result<bool, Mistake> {
        let quoted = || self.text().ok()?.to_ascii_lowercase().parse().ok();
        let value = self.value.get_ref().as_bool().or_else(quoted);
        value.ok_or_else(|| self.expected("true or false", "true"))
    }

    pub fn number(self, example: &str) -> Result<u32, Mistake> {
        let read = |text: Cow<str>| hexadecimal(&text).or(text.parse().ok())?.try_into().ok();
        let number = self.text().ok().and_then(read);
        number.ok_or_else(|| self.expected("a whole number of at most 32 bits", example))
    }

    pub fn date(self) -> Result<Date, Mistake> {
        let quoted = || self.text().ok()?.parse::<Datetime>().ok();
        let moment = self.value.get_ref().as_datetime().copied().or_else(quoted);
        let date = moment.and_then(|moment| moment.date);
        date.ok_or_else(|| self.expected("a date, with the year first", "2027-06-30"))
    }

    /// A range of versions that have at most `places` numbers. An answer has one, and true is 1.
    pub fn range(self, places: usize, example: &str) -> Result<Range, Mistake> {
        let hint = || format!("for example, {} = \"{example}\"", self.key);
        let text = self.value.get_ref().as_bool().map(|yes| u8::from(yes).to_string().into());
        let range = Range::parse(&text.filter(|_| places == 1).map_or_else(|| self.text(), Ok)?)
            .map_err(|BadBound(part)| {
                self.fault(format!("`{}` is not a comparison with a version", clipped(&part)))
                    .hint(hint())
            })?;
        let range = range.truncated(places);
        if !range.meets(&Range::default()) {
            let why = "a comma means \"and\"; for \"or\", write two entries";
            return Err(self.fault("no version is in this range").hint(why));
        }
        Ok(range)
    }
}
