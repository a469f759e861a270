//! The values that a function's declaration names, and those that calls have passed.
//!
//! A value is an enumerator, a flag, true or false, an extension struct, or whether an optional
//! pointer is null or given. It is written `urQueueCreate pProperties.flags PRIORITY_LOW`.

use super::{Argument, Call, Step, Struct};
use std::collections::BTreeSet;
use ur_conform_expectations::{Kind, ResultCode, Table, Type};

/// The variable that names a file, to which a run adds the values that it passes. It is for the
/// project's own tests.
pub const FILE: &str = "CONFORM_VALUES_FILE";

/// Tells whether the header marks a parameter or member as optional, by its owner and its name.
pub type IsOptional<'a> = &'a dyn Fn(&str, &str) -> bool;

/// Every value of `function`, which takes these `extensions` in a `pNext` chain.
pub fn declared(
    table: &Table,
    function: &str,
    extensions: &[&str],
    is_optional: IsOptional<'_>,
) -> BTreeSet<String> {
    let mut walk = Walk { table, function, is_optional, values: BTreeSet::new() };
    walk.parameters(None);
    extensions.iter().for_each(|ty| walk.extension(ty, None));
    walk.values
}

/// The values of each call in `steps` that the driver took, or said that it does not support.
/// The name of a function by itself says that a call of it succeeded.
pub fn passed(table: &Table, steps: &[Step]) -> BTreeSet<String> {
    let mut values = BTreeSet::new();
    for pair in steps.windows(2) {
        let [Step::Call(call), Step::Return(_, result, _)] = pair else { continue };
        let (function, succeeded) = (&*call.function, *result == ResultCode::SUCCESS);
        if succeeded || result.to_string().starts_with("UNSUPPORTED") {
            let mut walk = Walk { table, function, is_optional: &|_, _| true, values };
            walk.parameters(Some(call));
            values = walk.values;
            values.extend(succeeded.then(|| function.into()));
        }
    }
    values
}

/// Goes through a function's parameters. Where there is no argument, it takes every value.
struct Walk<'a> {
    table: &'a Table,
    function: &'a str,
    is_optional: IsOptional<'a>,
    values: BTreeSet<String>,
}

impl Walk<'_> {
    fn parameters(&mut self, call: Option<&Call>) {
        let Some(declared) = self.table.function(self.function) else { return };
        for (position, (name, ty)) in declared.parameters.iter().zip(&declared.types).enumerate() {
            // The enums of queries are the only types that a table lacks.
            if let Some(ty) = self.table.ty(ty) {
                let argument = call.map(|call| call.argument(position, name));
                self.value(name, &ty, argument, (self.is_optional)(self.function, name));
            }
        }
    }

    fn value(&mut self, path: &str, ty: &Type, argument: Option<&Argument>, may_be_null: bool) {
        let number = argument.map(|it| if let Argument::Number(number) = it { *number } else { 0 });
        let mut add = |value: &str, is_passed: Option<bool>| {
            if is_passed.unwrap_or(true) {
                self.values.insert(format!("{} {path} {value}", self.function));
            }
        };
        match &*ty.kind {
            Kind::Enum(all) => {
                all.iter().for_each(|one| add(&one.name, number.map(|it| it == one.value.into())))
            }
            Kind::Flags(all) => all
                .iter()
                .for_each(|one| add(&one.name, number.map(|it| it & u64::from(one.value) != 0))),
            Kind::Bool => {
                add("false", number.map(|it| it == 0));
                add("true", number.map(|it| it != 0));
            }
            Kind::Handle | Kind::Pointer if may_be_null => {
                add("null", argument.map(Argument::is_null));
                add("given", argument.map(|it| !it.is_null()));
            }
            _ => {}
        }
        let pointee = ty.pointee().and_then(|name| self.table.ty(name));
        let inner = match &*ty.kind {
            Kind::Array { element, .. } => element,
            _ => pointee.as_ref().unwrap_or(ty),
        };
        match argument {
            None => self.members(path, inner, None),
            Some(given) => structs(given).for_each(|one| self.members(path, inner, Some(one))),
        }
    }

    fn members(&mut self, path: &str, ty: &Type, record: Option<&Struct>) {
        let Kind::Record { fields, union, .. } = &*ty.kind else { return };
        for field in fields.iter().filter(|field| field.name != "stype") {
            let given = record.map(|it| it.members.iter().find(|(name, _)| *name == field.name));
            let argument = given.map(|member| member.map_or(&Argument::Number(0), |it| &it.1));
            if field.name == "pNext" {
                for next in argument.into_iter().flat_map(structs) {
                    self.extension(next.ty.as_deref().unwrap_or_default(), Some(next));
                }
            } else if !(*union && matches!(given, Some(None))) {
                let is_optional = (self.is_optional)(&ty.name, &field.name);
                self.value(&format!("{path}.{}", field.name), &field.ty, argument, is_optional);
            }
        }
    }

    fn extension(&mut self, name: &str, record: Option<&Struct>) {
        if let Some(ty) = self.table.ty(name) {
            self.values.insert(format!("{} pNext {name}", self.function));
            self.members(name, &ty, record);
        }
    }
}

/// The structs that `argument` is, or is a list of.
fn structs(argument: &Argument) -> impl Iterator<Item = &Struct> {
    let items =
        if let Argument::List(all) = argument { all } else { std::slice::from_ref(argument) };
    items.iter().filter_map(|item| if let Argument::Struct(one) = item { Some(one) } else { None })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::OUT;
    use crate::{Handle, call, fields};
    use rstest::rstest;
    use ur_conform_expectations::{Release, constants::*};

    fn of(call: Call, result: ResultCode) -> Vec<String> {
        let steps = [Step::Call(call.clone()), Step::Return(call.function, result, Vec::new())];
        Vec::from_iter(passed(&Table::builtin(Release::LATEST), &steps))
    }

    #[test]
    fn a_call_passes_some_of_the_values_of_its_function() {
        let next = fields!(ur_usm_host_desc_t { flags: USM_HOST_MEM_FLAG_INITIAL_PLACEMENT });
        let desc = fields!(pNext = next, hints = USM_ADVICE_FLAG_BIAS_CACHED);
        let call = call!(urUSMHostAlloc { hContext: Handle(1), pUSMDesc: desc, ppMem: OUT });
        let values = of(call, ResultCode::SUCCESS);
        let expected = [
            "",
            " hContext given",
            " pNext ur_usm_host_desc_t",
            " pUSMDesc given",
            " pUSMDesc.hints BIAS_CACHED",
            " pool null",
            " ppMem given",
            " ur_usm_host_desc_t.flags INITIAL_PLACEMENT",
        ];
        assert_eq!(values, expected.map(|value| format!("urUSMHostAlloc{value}")));
        let table = Table::builtin(Release::LATEST);
        let all =
            declared(&table, "urUSMHostAlloc", &["ur_usm_host_desc_t"], &|_, name| name == "pool");
        assert_eq!(all.len(), 17 + 2 + 2, "{all:?}");
        assert_eq!(values.iter().filter(|value| all.contains(*value)).count(), 4);
    }

    #[rstest]
    #[case(ResultCode::UNSUPPORTED_FEATURE, &["urQueueFinish hQueue null"])]
    #[case(ResultCode::INVALID_NULL_HANDLE, &[])]
    fn a_call_that_is_refused_as_invalid_passes_nothing(
        #[case] result: ResultCode,
        #[case] expected: &[&str],
    ) {
        assert_eq!(of(call!(urQueueFinish {}), result), expected);
    }
}
