//! Calls and their arguments as C expressions.

use super::variables::{Local, Variables, stem};
use std::collections::BTreeSet;
use ur_conform_adapters::Handle;
use ur_conform_adapters::log::{Argument, Call, KEPT, Struct};
use ur_conform_expectations::{Getter, Kind, ResultCode, Table, Type};

/// The most bytes that are written out where they are used.
const INLINE: usize = 16;
/// An integer that UR takes in the place of an address, and in whose place it takes an address.
const IMAGE_MEMORY: &str = "ur_exp_image_mem_native_handle_t";

/// Writes the calls of one log, in order.
pub(super) struct Writer<'a> {
    pub table: &'a Table,
    /// The statements so far.
    pub lines: Vec<String>,
    pub variables: Variables,
    /// The shared variables that they use.
    pub locals: BTreeSet<Local>,
    /// Constant data, each with its definition.
    pub statics: Vec<(String, String)>,
    /// The declarations that the expressions since the last statement need before them.
    declarations: Vec<String>,
    /// The variables that the latest call writes.
    pub outputs: Vec<Output>,
    /// The size of the first of them.
    pub first_size: Option<usize>,
    /// The results that the program may have to name.
    pub results: Vec<ResultCode>,
    /// Whether a handle was used that no call had given.
    pub lacks_origin: bool,
    /// The function of `support.c` that the input at hand goes through, if its call is strict.
    fence: Option<&'static str>,
}

/// A variable that a call writes.
pub(super) struct Output {
    pub name: String,
    ty: String,
    is_array: bool,
}

impl<'a> Writer<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (lines, variables, statics, declarations, outputs, first_size, results, lacks_origin) =
            Default::default();
        Self {
            table,
            lines,
            variables,
            locals: BTreeSet::new(),
            statics,
            declarations,
            outputs,
            first_size,
            results,
            lacks_origin,
            fence: None,
        }
    }

    /// Adds a statement.
    pub fn line(&mut self, statement: String) {
        self.lines.append(&mut self.declarations);
        self.lines.push(statement);
    }

    /// An argument that is written as `expression`.
    pub fn verbatim(&mut self, expression: &str) -> Argument {
        // No object is at this address, nor at the few below it that one call needs.
        let handle = Handle(usize::MAX - self.variables.count());
        self.variables.bind(handle, 0, expression.into());
        handle.into()
    }

    /// The expression for `code`. A release may lack the enumerator of a later one's.
    pub fn result(&mut self, code: ResultCode) -> String {
        self.results.push(code);
        let declared = |name: &&str| {
            self.table.function(name).is_some_and(|function| function.results.contains(&code))
        };
        if self.table.functions().iter().any(declared) { result(code) } else { code.0.to_string() }
    }

    pub fn call(&mut self, call: &Call) -> String {
        self.outputs.clear();
        self.fence = call.is_strict.then_some("fenced");
        let mut arguments = Vec::new();
        if let Some(function) = self.table.function(&call.function) {
            for (position, (name, ty)) in
                function.parameters.iter().zip(&function.types).enumerate()
            {
                arguments.push(self.named(name, call.argument(position, name), ty, false));
            }
        }
        let text = format!("{}({})", call.function, arguments.join(", "));
        let reuses = self.fence.take().is_some() && text.contains("fenced(");
        if reuses { format!("reusing({text})") } else { text }
    }

    /// Has the variables of the latest call, which was `call`, stand for what it `wrote`.
    pub fn returned(&mut self, call: &Call, wrote: &[Vec<u8>]) {
        let extent = match call.argument(usize::MAX, "size") {
            Argument::Number(size) if *size > 0 => *size as usize,
            // A mapped image or a pitched allocation has no one size, and is smaller than this.
            _ => 1 << 24,
        };
        for (output, bytes) in self.outputs.iter().zip(wrote) {
            if stem(&output.ty) == "value" && output.ty != "uint64_t" {
                continue;
            }
            for (index, word) in bytes.as_chunks().0.iter().enumerate() {
                let name = if output.is_array {
                    format!("{}[{index}]", output.name)
                } else {
                    output.name.clone()
                };
                let size = if output.ty.ends_with('*') { extent } else { 0 };
                // An answer is untyped, and may hold handles too.
                let (handle, is_answer) =
                    (Handle(usize::from_ne_bytes(*word)), output.ty == "uint64_t");
                if handle != Handle::NULL && !(is_answer && self.variables.find(handle).is_some()) {
                    self.variables.bind(
                        handle,
                        size,
                        if is_answer { format!("(void *){name}") } else { name },
                    );
                }
            }
        }
    }

    /// `handle`, which is of the C type `ty`.
    pub fn handle(&mut self, handle: Handle, ty: &str) -> String {
        self.variables.find(handle).unwrap_or_else(|| {
            self.lacks_origin = true;
            let name = self.variables.fresh(stem(ty));
            self.variables.bind(handle, 0, name.clone());
            name
        })
    }

    /// A pointer to `bytes`.
    pub fn bytes(&mut self, bytes: &[u8]) -> String {
        let numbers = |bytes: &[u8]| {
            bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", ")
        };
        if bytes.len() <= INLINE {
            return format!("(uint8_t[]){{{}}}", numbers(bytes));
        }
        // One string, since a kernel as a list of numbers takes several times the lines.
        let lines: Vec<String> = bytes
            .split_inclusive(|byte| *byte == b'\n')
            .flat_map(|line| line.chunks(48))
            .map(string)
            .collect();
        let definition = format!("[{} + 1] =\n    {};", bytes.len(), lines.join("\n    "));
        if let Some((name, _)) = self.statics.iter().find(|(_, other)| *other == definition) {
            return name.clone();
        }
        let name = self.variables.fresh("bytes");
        self.statics.push((name.clone(), definition));
        name
    }

    /// The value of the parameter or member `name`.
    fn named(&mut self, name: &str, value: &Argument, ty: &str, nested: bool) -> String {
        let outer = self.fence;
        self.fence = outer.map(|fence| if KEPT.contains(&name) { "at_guard_page" } else { fence });
        let text = self.value(value, ty, nested);
        self.fence = outer;
        text
    }

    /// `value` as a `ty`. Within an initializer, a struct needs no type of its own.
    fn value(&mut self, value: &Argument, ty: &str, nested: bool) -> String {
        let known = self.table.ty(ty);
        match (value, known.as_ref().map(|known| &*known.kind)) {
            (_, Some(Kind::Pointer | Kind::Handle)) if value.is_null() => "NULL".into(),
            (Argument::Handle(handle), _) if !value.is_null() => {
                let name = self.handle(*handle, ty);
                match (name.starts_with(stem(IMAGE_MEMORY)), ty == IMAGE_MEMORY) {
                    (true, false) => format!("(void *){name}"),
                    (false, true) => format!("(uintptr_t)({name})"),
                    _ => name,
                }
            }
            (_, Some(Kind::Pointer)) => {
                let to = ty.strip_suffix('*').unwrap_or("void").trim_end();
                let pointer = self.pointer(value, to);
                match self.fence.zip(self.size_of(value, to)) {
                    Some((fence, size)) => format!("{fence}({pointer}, {size})"),
                    None => pointer,
                }
            }
            (Argument::Struct(record), _) => self.record(record, ty, nested),
            (Argument::List(items), Some(Kind::Array { element, .. })) => {
                self.list(items, &element.name)
            }
            (_, Some(Kind::Record { .. })) if !nested => format!("({ty}){{0}}"),
            (Argument::Number(number), Some(Kind::Record { .. })) => format!("{{{number}}}"),
            (Argument::Number(number), _) => self.number(*number, ty, known.as_ref()),
            _ => "0".into(),
        }
    }

    fn number(&self, number: u64, name: &str, ty: Option<&Type>) -> String {
        let getter = Getter::ALL.iter().find(|getter| getter.enum_name() == name);
        let query = getter.and_then(|getter| self.table.numbered(*getter, number as u32));
        let symbol = match ty.map(|ty| &*ty.kind) {
            _ if getter.is_some() => query.map(|query| query.symbol.clone()),
            Some(Kind::Bool) => Some((number != 0).to_string()),
            Some(Kind::Float { size: 4 }) => Some(format!("{:?}f", f32::from_bits(number as u32))),
            Some(Kind::Enum(all)) => all
                .iter()
                .find(|one| u64::from(one.value) == number)
                .map(|one| one.symbol.to_string()),
            Some(Kind::Flags(all)) => {
                let set = all.iter().filter(|one| number & u64::from(one.value) != 0);
                let whole = number != 0
                    && set.clone().fold(0, |bits, one| bits | u64::from(one.value)) == number;
                whole.then(|| set.map(|one| &*one.symbol).collect::<Vec<_>>().join(" | "))
            }
            _ => None,
        };
        symbol.unwrap_or_else(|| integer(number))
    }

    fn pointer(&mut self, value: &Argument, to: &str) -> String {
        match value {
            Argument::Number(number) => format!("(void *){number:#x}"),
            Argument::Counter(parameters) => format!("(void *)count_call{parameters}"),
            Argument::Text(text) => string(text.as_bytes()),
            Argument::Bytes(bytes) if matches!(to, "void" | "uint8_t") => self.bytes(bytes),
            Argument::Bytes(bytes) => format!("(void *){}", self.bytes(bytes)),
            Argument::Struct(record) => format!("&{}", self.record(record, to, false)),
            Argument::Output(count, fill) => self.output(*count, *fill, to),
            Argument::List(items) => {
                let of = if to == "void" { "void *" } else { to };
                // The table leaves `const` out, which matters only behind a second pointer.
                let cast = if to.ends_with('*') { "(void *)" } else { "" };
                format!("{cast}({of}[]){}", self.list(items, of))
            }
            Argument::Handle(handle) => self.handle(*handle, "void *"),
        }
    }

    /// The bytes of the input `value`, where a pointer to a `to` passes it.
    fn size_of(&self, value: &Argument, to: &str) -> Option<usize> {
        let of = |item: &Argument| match item {
            Argument::Struct(Struct { ty: Some(own), .. }) => self.table.ty(own)?.size(),
            _ => self.table.ty(to).map_or(Some(size_of::<usize>()), |ty| ty.size()),
        };
        match value {
            Argument::Text(text) => Some(text.len() + 1),
            Argument::Bytes(bytes) => Some(bytes.len()),
            Argument::Struct(_) => of(value),
            Argument::List(items) => items.iter().map(of).sum(),
            _ => None,
        }
    }

    fn output(&mut self, count: usize, fill: u8, to: &str) -> String {
        let (ty, count) = if to == "void" { ("uint64_t", count.div_ceil(8)) } else { (to, count) };
        let (name, is_array) = (self.variables.fresh(stem(ty)), count != 1);
        let length = if is_array { format!("[{count}]") } else { String::new() };
        let space = if ty.ends_with('*') { "" } else { " " };
        // A test finds that a number was not written by what it held before.
        let first = match ty {
            "uint32_t" if fill != 0 => format!("{:#x}", u32::from_ne_bytes([fill; 4])),
            "uint64_t" if fill != 0 => format!("{:#x}", u64::from_ne_bytes([fill; 8])),
            _ => "0".into(),
        };
        self.declarations.push(format!("{ty}{space}{name}{length} = {{{first}}};"));
        let cast = if ty.ends_with('*') && ty != "void *" { "(void *)" } else { "" };
        let expression = format!("{cast}{}{name}", if is_array { "" } else { "&" });
        self.outputs.push(Output { name, ty: ty.into(), is_array });
        expression
    }

    fn list(&mut self, items: &[Argument], of: &str) -> String {
        let items: Vec<String> = items.iter().map(|item| self.value(item, of, true)).collect();
        format!("{{{}}}", items.join(", "))
    }

    fn record(&mut self, record: &Struct, declared: &str, nested: bool) -> String {
        let name = record.ty.as_deref().unwrap_or(declared);
        let mut members = Vec::new();
        if let Some(ty) = self.table.ty(name)
            && let Kind::Record { fields, .. } = &*ty.kind
        {
            members.extend(
                self.table.structure_type(&ty).map(|stype| format!(".stype = {}", stype.symbol)),
            );
            for (member, value) in record.members.iter().filter(|(_, value)| !value.is_null()) {
                if let Some(field) = fields.iter().find(|field| field.name == *member) {
                    let value = self.named(member, value, &field.ty.name, true);
                    members.push(format!(".{member} = {value}"));
                }
            }
        }
        let members = if members.is_empty() { "0".into() } else { members.join(", ") };
        if nested { format!("{{{members}}}") } else { format!("({name}){{{members}}}") }
    }
}

pub(super) fn integer(number: u64) -> String {
    if number > i64::MAX as u64 { format!("{number:#x}u") } else { number.to_string() }
}

/// The enumerator of `result`, or its number.
pub(super) fn result(result: ResultCode) -> String {
    match result.name() {
        Some("SUCCESS") => "UR_RESULT_SUCCESS".into(),
        Some(name) => format!("UR_RESULT_ERROR_{name}"),
        None => format!("{:#x}", result.0),
    }
}

/// A string literal of `bytes`, whatever they are. `?` is escaped for the sake of trigraphs.
pub(super) fn string(bytes: &[u8]) -> String {
    let escaped = bytes.iter().enumerate().map(|(at, byte)| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", *byte as char),
        b'\n' => "\\n".into(),
        b' '..=b'~' => (*byte as char).into(),
        _ if bytes.get(at + 1).is_some_and(u8::is_ascii_digit) => format!("\\{byte:03o}"),
        _ => format!("\\{byte:o}"),
    });
    format!("\"{}\"", String::from_iter(escaped))
}
