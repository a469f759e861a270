//! The conditions under which a function's description says that it returns an error.
//!
//! Only the simple ones are understood: those that say of each argument that it is null or 0, that
//! it is not, or that it is out of its type's range. The others are counted.

use crate::ResultCode;
use std::fmt;

/// No longer condition is simple. This bounds the work on any header.
const LONGEST: usize = 400;
const MOST_CASES: usize = 16;

/// One condition in a function's list of results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// What the function returns if it holds.
    pub result: ResultCode,
    /// It holds if all the terms of any of these do. There is none unless it is simple.
    pub cases: Vec<Vec<Term>>,
}

/// What a condition says of one argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// As the header names it.
    pub parameter: String,
    /// The member or the index that is meant, unless it is the whole argument.
    pub part: Option<String>,
    /// What that is.
    pub is: Is,
}

/// What an argument is said to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Is {
    /// Null, or 0.
    Zero,
    /// Anything else.
    Given,
    /// Above its enum's last value, or with a bit that is none of its flags.
    OutOfRange,
}

impl Clause {
    /// The clauses in a function's `documentation`, in their order.
    pub(crate) fn all_in(documentation: &str) -> Vec<Self> {
        let mut clauses = Vec::new();
        for entry in documentation.split("- ::UR_RESULT_ERROR_").skip(1) {
            // Older headers go on with the descriptions of the parameters.
            let entry = [" [in", " [out"]
                .iter()
                .fold(entry, |text, end| text.split_once(end).map_or(text, |(before, _)| before));
            let (mut is_code, mut is_aside) = (false, false);
            let mut parts = entry.split(|letter| {
                is_code ^= letter == '`';
                is_aside = !is_code && (letter == '(' || is_aside && letter != ')');
                letter == '+' && !is_code && !is_aside
            });
            let name = parts.next().and_then(|head| head.split_whitespace().next());
            let Some(result) = name.and_then(ResultCode::named) else { continue };
            clauses.extend(parts.map(|text| {
                let code = text.trim().strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
                let code = code.filter(|code| code.len() <= LONGEST && !code.contains('`'));
                Self { result, cases: code.map(cases).unwrap_or_default() }
            }));
        }
        clauses
    }

    /// Its cases, as the built-in tables hold them: `!pArgs numArgs|~pDesc.flags`.
    pub fn notation(&self) -> String {
        let term = |Term { parameter, part, is }: &Term| {
            let sign = match is {
                Is::Zero => "!",
                Is::Given => "",
                Is::OutOfRange => "~",
            };
            format!(
                "{sign}{parameter}{}",
                part.as_ref().map_or(String::new(), |it| format!(".{it}"))
            )
        };
        let case = |terms: &Vec<Term>| Vec::from_iter(terms.iter().map(term)).join(" ");
        Vec::from_iter(self.cases.iter().map(case)).join("|")
    }

    /// The clause of `result` that has this [`notation`](Self::notation).
    pub(crate) fn noted(result: ResultCode, notation: &str) -> Self {
        let term = |word: &str| match word.split_at(1) {
            ("!", place) => Term::at(place, Is::Zero),
            ("~", place) => Term::at(place, Is::OutOfRange),
            _ => Term::at(word, Is::Given),
        };
        let case = |text: &str| text.split(' ').filter_map(term).collect();
        Self { result, cases: notation.split_terminator('|').map(case).collect() }
    }
}

/// The simple ways in which the C expression `text` can be true.
fn cases(text: &str) -> Vec<Vec<Term>> {
    let text = text.trim();
    if let Some((left, right)) = split(text, "||") {
        return [cases(left), cases(right)].concat();
    }
    if let Some((left, right)) = split(text, "&&") {
        let (left, right) = (cases(left), cases(right));
        let both = left.iter().flat_map(|one| right.iter().map(|other| [&one[..], other].concat()));
        return both.take(MOST_CASES).collect();
    }
    match text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(inner) => cases(inner),
        None => Vec::from_iter(Term::read(text).map(|term| vec![term])),
    }
}

/// `text` on either side of the first `operator` that is in no bracket.
fn split<'a>(text: &'a str, operator: &str) -> Option<(&'a str, &'a str)> {
    let is_outside = |before: &str| before.matches('(').count() == before.matches(')').count();
    let (at, _) = text.match_indices(operator).find(|(at, _)| is_outside(&text[..*at]))?;
    Some((&text[..at], &text[at + operator.len()..]))
}

impl Term {
    fn read(text: &str) -> Option<Self> {
        let is_zero = |word: &str| matches!(word, "NULL" | "nullptr" | "0");
        let is_constant = |word: &str| word.trim_start_matches(':').starts_with("UR_");
        let (place, is) = match Vec::from_iter(text.split_whitespace())[..] {
            [zero, "==", place] | [place, "==", zero] if is_zero(zero) => (place, Is::Zero),
            [zero, "!=", place] | [place, "!=" | ">", zero] if is_zero(zero) => (place, Is::Given),
            [place] => (place, Is::Given),
            [last, "<", place] if is_constant(last) => (place, Is::OutOfRange),
            [mask, "&", place] if mask.ends_with("_MASK") => (place, Is::OutOfRange),
            _ => return None,
        };
        Self::at(&place.replace("->", ".").replace('[', ".").replace(']', ""), is)
    }

    /// Of `place`, which is a name or two with a dot between them.
    fn at(place: &str, is: Is) -> Option<Self> {
        let (parameter, part) = place.split_once('.').map_or((place, None), |(a, b)| (a, Some(b)));
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        (is_word(parameter) && part.is_none_or(is_word)).then(|| Self {
            parameter: parameter.into(),
            part: part.map(Into::into),
            is,
        })
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameter = &self.parameter;
        match &self.part {
            Some(index) if index.parse::<usize>().is_ok() => write!(f, "{parameter}[{index}]"),
            Some(member) => write!(f, "the {member} of {parameter}"),
            None => f.write_str(parameter),
        }?;
        f.write_str(match self.is {
            Is::Zero => " is 0",
            Is::Given => " is not 0",
            Is::OutOfRange => " is out of range",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::null("`NULL == hOne` + `pTwo == nullptr`", &["!hOne", "!pTwo"])]
    #[case::list("`pList == NULL && count > 0`", &["!pList count"])]
    #[case::enumerator("`NULL != pDesc && ::UR_LAST < pDesc->kind`", &["pDesc ~pDesc.kind"])]
    #[case::flags("`::UR_SOME_MASK & flags` + `flags & UR_ONE`", &["~flags", ""])]
    #[case::brackets("`p && (p[0] == 0 || (n >= 2 && p[1] == 0) || s.x == 0)`", &["p !p.0|p !s.x"])]
    #[case::arithmetic("`size != 0 && (size & (size - 1)) != 0` + `(a) + (b)`", &["", ""])]
    #[case::prose("If `offset + size` is over (a + b). + `size` is over `most`", &["", ""])]
    #[case::parameters_follow("`size == 0` [in] a + b", &["!size"])]
    fn only_a_simple_condition_has_cases(#[case] text: &str, #[case] expected: &[&str]) {
        let all = Clause::all_in(&format!(
            "- ::UR_RESULT_ERROR_UNINITIALIZED - ::UR_RESULT_ERROR_INVALID_SIZE + {text} "
        ));
        assert_eq!(Vec::from_iter(all.iter().map(Clause::notation)), expected);
        for clause in all {
            assert_eq!(Clause::noted(ResultCode::INVALID_SIZE, &clause.notation()), clause);
        }
    }
}
