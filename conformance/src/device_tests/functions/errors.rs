//! The `errors` family: a valid call is changed so that a simple clause of its function holds.
//!
//! Adapters need not validate, so it is the validation layer that answers. A getter's clauses are
//! left to its own test of arguments.

use super::valid::Arguments;
use crate::device_tests::toolkit::*;
use ur_conform_adapters::log::Name;
use ur_conform_expectations::{Getter, Is, Kind, Table, Term, family};

/// The results by which an adapter, or the loader for it, says that it lacks a function.
const ABSENT: [ResultCode; 2] = [ResultCode::UNSUPPORTED_FEATURE, ResultCode::UNINITIALIZED];
/// Above every value of any enum: its `FORCE_UINT32`.
const LARGEST: u32 = 0x7fff_ffff;

pub(in crate::device_tests) fn tests() -> Vec<DeviceTest> {
    let statement = "returns the error that its description gives for a null handle or pointer, a \
        value that is out of range, or a size of 0";
    let tests = super::for_each_function("errors", statement, |function, has_simple_clause| {
        has_simple_clause && !is_getter(function)
    });
    let define = |(function, test): (_, Definition)| test.run(move |trial| run(trial, function));
    in_family(family::ERRORS, [tests.into_iter().map(define).collect()])
}

fn is_getter(function: &str) -> bool {
    Getter::ALL.iter().any(|getter| getter.function() == function)
}

fn run(trial: &Trial, function: &'static str) -> Result {
    if !trial.session.validates {
        return untried("the validation layer is off, and an adapter need not validate");
    }
    let clauses = trial.session.tested.function(function).map_or(&[][..], |own| &own.clauses);
    let mut arguments = Arguments::new(trial, function, false)?;
    let (valid, mut tried) = (arguments.call()?, Vec::new());
    // A call that lacks an object shows only the clause about that object.
    let lacking = arguments.lacking.take();
    let mut calls = Calls { table: &trial.session.table, arguments };
    for case in clauses.iter().flat_map(|clause| &clause.cases) {
        let call = match lacking {
            Some(_) => valid.clone(),
            None => calls.changed(valid.clone(), case)?,
        };
        if !calls.holds(&call, case) || tried.contains(&call) {
            continue;
        }
        let holding = clauses.iter().filter(|it| it.cases.iter().any(|it| calls.holds(&call, it)));
        let mut codes = Vec::from_iter(holding.map(|clause| clause.result));
        codes.dedup();
        tried.push(call.clone());
        // SAFETY: the description says that the call is refused. If it crashes, that is the finding.
        let result = unsafe { trial.call(call) };
        match &result {
            Err(failure) if failure.returned(&ABSENT) => return unsupported(failure.to_string()),
            Err(_) => {}
            Ok(_) => trial.keep_host_memory(),
        }
        let when = Vec::from_iter(case.iter().map(Term::to_string)).join(" and ");
        trial.go_on(trial.expect_refusal(result, &codes, &when))?;
    }
    match lacking {
        _ if !tried.is_empty() => Ok(()),
        Some(why) => Err(why.into()),
        None => untried(format!("the suite can make no clause of {function} hold")),
    }
}

/// Reads and changes the calls of one function.
struct Calls<'a> {
    table: &'a Table,
    arguments: Arguments<'a>,
}

impl Calls<'_> {
    /// Whether each term of `case` is true of `call`.
    fn holds(&self, call: &Call, case: &[Term]) -> bool {
        case.iter().all(|term| {
            let mut call = call.clone();
            let Some((ty, value)) = self.type_of(term).zip(place(&mut call, term)) else {
                return false;
            };
            match (term.is, &*value) {
                (Is::Zero, value) => value.is_null(),
                (Is::Given, value) => !value.is_null(),
                (Is::OutOfRange, Argument::Number(number)) => {
                    *number == self.out_of_range(&ty, *number)
                }
                (Is::OutOfRange, _) => false,
            }
        })
    }

    /// `call`, with what it takes to make `case` true.
    fn changed(&mut self, mut call: Call, case: &[Term]) -> Result<Call> {
        for term in case {
            let Some((ty, value)) = self.type_of(term).zip(place(&mut call, term)) else { break };
            *value = match (term.is, &*value) {
                (Is::Zero, _) => 0.into(),
                (Is::Given, value) if value.is_null() && ty.ends_with('*') => {
                    self.arguments.value(term.part.as_ref().unwrap_or(&term.parameter), &ty)?
                }
                (Is::Given, value) if value.is_null() && !ty.ends_with("_handle_t") => 1.into(),
                (Is::OutOfRange, Argument::Number(valid)) => self.out_of_range(&ty, *valid).into(),
                _ => continue,
            };
        }
        Ok(call)
    }

    /// The nearest value to `valid` that is no `ty`: one past the last, or with the lowest spare bit.
    fn out_of_range(&self, ty: &str, valid: u64) -> u64 {
        match self.table.ty(ty).as_ref().map(|ty| &*ty.kind) {
            Some(Kind::Flags(all)) => {
                let known = all.iter().fold(0, |bits, flag| bits | u64::from(flag.value));
                valid | (known + 1) & !known
            }
            Some(Kind::Enum(all)) => {
                all.iter().map(|one| u64::from(one.value) + 1).max().unwrap_or(LARGEST.into())
            }
            _ => LARGEST.into(),
        }
    }

    /// The C type of what `term` is about, if the library's function has that.
    fn type_of(&self, term: &Term) -> Option<String> {
        let declared = self.arguments.declared;
        let position = declared.parameters.iter().position(|name| *name == term.parameter)?;
        let ty = &declared.types[position];
        let Some(part) = &term.part else { return Some(ty.clone()) };
        let whole = self.table.ty(ty.trim_end_matches([' ', '*']))?;
        match &*whole.kind {
            Kind::Record { fields, .. } => {
                Some(fields.iter().find(|field| field.name == *part)?.ty.name.to_string())
            }
            _ => Some(whole.name.to_string()),
        }
    }
}

/// What `term` is about in `call`, unless that lies behind a null pointer.
fn place<'a>(call: &'a mut Call, term: &Term) -> Option<&'a mut Argument> {
    let whole = entry(&mut call.arguments, &term.parameter);
    let Some(part) = &term.part else { return Some(whole) };
    let first = match (whole, part.parse::<usize>()) {
        (Argument::List(items), Ok(index)) => return items.get_mut(index),
        (Argument::List(items), Err(_)) => items.first_mut()?,
        (one, _) => one,
    };
    if let Argument::Struct(record) = first { Some(entry(&mut record.members, part)) } else { None }
}

/// The value of `name`, which is 0 if it was left out.
fn entry<'a>(values: &'a mut Vec<(Name, Argument)>, name: &str) -> &'a mut Argument {
    let position = values.iter().position(|(own, _)| own == name).unwrap_or_else(|| {
        values.push((name.to_owned().into(), 0.into()));
        values.len() - 1
    });
    &mut values[position].1
}

#[cfg(test)]
mod tests {
    use super::*;
    use ur_conform_expectations::Release;

    #[test]
    fn the_manual_counts_the_clauses() {
        let (table, mut counts) = (Table::builtin(Release::LATEST), [0; 3]);
        for function in table.functions() {
            for clause in &table.function(function).unwrap().clauses {
                counts[if clause.cases.is_empty() { 2 } else { is_getter(function).into() }] += 1;
            }
        }
        let ([simple, of_getters, others], all) = (counts, counts.iter().sum::<usize>());
        let page = include_str!("../../../../docs/coverage.md");
        for row in [
            format!("| Simple, in `errors` | {simple} |"),
            format!("| Simple, of a getter | {of_getters} |"),
            format!("| Others | {others} |"),
            format!("| All | {all} |"),
        ] {
            assert!(page.contains(&row), "docs/coverage.md should say {row}");
        }
    }
}
