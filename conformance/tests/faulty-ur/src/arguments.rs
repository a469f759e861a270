//! A call's arguments, by the names and types that its release gives them.

use crate::call::{Words, load, store};
use std::cell::Cell;
use ur_conform_expectations::{Function, Kind, Table, Type};

/// The words that x86-64 passes in registers.
const REGISTERS: usize = 6;
const WORD: usize = size_of::<usize>();

pub struct Arguments<'a> {
    pub table: &'a Table,
    pub declared: &'a Function,
    words: Cell<Words>,
}

/// An argument, or something that one points to.
#[derive(Clone)]
pub struct Place {
    pub address: usize,
    pub ty: Type,
}

impl<'a> Arguments<'a> {
    /// The arguments of `function`, if the release has it.
    pub fn of(table: &'a Table, function: &str, words: &Words) -> Option<Self> {
        Some(Self { table, declared: table.function(function)?, words: Cell::new(*words) })
    }

    /// The arguments of a function that the table does not declare, such as a printer.
    pub fn none(table: &'a Table, words: &Words) -> Self {
        static UNDECLARED: Function = Function {
            parameters: Vec::new(),
            types: Vec::new(),
            results: Vec::new(),
            clauses: Vec::new(),
        };
        Self { table, declared: &UNDECLARED, words: Cell::new(*words) }
    }

    /// The words that they now are.
    pub fn words(&self) -> Words {
        self.words.get()
    }

    /// The value of the parameter `name`, if there is one.
    pub fn get(&self, name: &str) -> Option<usize> {
        Some(self.find(name)?.get() as usize)
    }

    /// The event that the call has given, if one was asked for.
    pub fn event(&self) -> Option<usize> {
        let output = self.find("phEvent").filter(|place| place.ty.name.ends_with('*'))?;
        Some(self.element(&output, 0)?.get() as usize)
    }

    /// Gives the parameter `name` the value that is at `from`.
    pub fn adopt(&self, name: &str, from: &Place) {
        let Kind::Record { size, .. } = *from.ty.kind else {
            return self.find(name).into_iter().for_each(|place| place.set(from.get()));
        };
        let words = (0..size / WORD).map(|index| load::<usize>(from.address + index * WORD));
        if cfg!(target_arch = "x86_64") {
            let start = self.find(name).map_or(0, |place| place.address);
            words.enumerate().for_each(|(index, word)| store(start + index * WORD, word));
        } else if let Some(position) = self.declared.parameters.iter().position(|own| own == name) {
            let mut all = self.words();
            all[position] = words.collect::<Vec<_>>().leak().as_mut_ptr() as usize;
            self.words.set(all);
        }
    }

    /// Where the parameter `name` is. Only a struct is larger than a word: x86-64 copies it to
    /// the stack, and AArch64 passes the address of a copy.
    pub fn find(&self, name: &str) -> Option<Place> {
        let word = |index: usize| self.words.as_ptr() as usize + index * WORD;
        let (mut register, mut stack) = (0, REGISTERS);
        for (position, parameter) in self.declared.parameters.iter().enumerate() {
            let ty = self.ty(&self.declared.types[position]);
            let words = ty.size().unwrap_or(WORD).div_ceil(WORD);
            let address = if cfg!(not(target_arch = "x86_64")) {
                if words > 1 { load(word(position)) } else { word(position) }
            } else if words == 1 && register < REGISTERS {
                register += 1;
                word(register - 1)
            } else {
                stack += words;
                word(stack - words)
            };
            if parameter == name {
                return Some(Place { address, ty });
            }
        }
        None
    }

    /// The element at `index` of an array, or of what a pointer points to. None behind a null.
    pub fn element(&self, place: &Place, index: usize) -> Option<Place> {
        let (start, ty) = match (&*place.ty.kind, place.ty.name.strip_suffix('*')) {
            (Kind::Array { element, .. }, _) => (place.address, element.clone()),
            (_, Some("void ")) => (load(place.address), self.ty("uint8_t")),
            (_, Some(target)) => (load(place.address), self.ty(target.trim_end())),
            _ => panic!("FAULTY_UR: {} has no elements", place.ty.name),
        };
        (start != 0).then(|| Place { address: start + index * ty.size().unwrap_or(1), ty })
    }

    /// The member `name` of a struct, or of the one that a pointer points to. None behind a null.
    pub fn member(&self, place: &Place, name: &str) -> Option<Place> {
        let Kind::Record { fields, .. } = &*place.ty.kind else {
            return self.member(&self.element(place, 0)?, name);
        };
        let field = fields.iter().find(|field| field.name == name);
        let field = field.unwrap_or_else(|| panic!("FAULTY_UR: {} has no {name}", place.ty.name));
        Some(Place { address: place.address + field.offset, ty: field.ty.clone() })
    }

    fn ty(&self, name: &str) -> Type {
        // A getter's enum is in the table as queries, and not as a type.
        let name = if name.ends_with("_info_t") && self.table.ty(name).is_none() {
            "uint32_t"
        } else {
            name
        };
        self.table.ty(name).unwrap_or_else(|| panic!("FAULTY_UR: the table has no type {name}"))
    }
}

impl Place {
    /// Its value, as an unsigned number.
    pub fn get(&self) -> u64 {
        match self.ty.size() {
            Some(1) => load::<u8>(self.address).into(),
            Some(2) => load::<u16>(self.address).into(),
            Some(4) => load::<u32>(self.address).into(),
            Some(8) => load(self.address),
            _ => panic!("FAULTY_UR: {} is no number", self.ty.name),
        }
    }

    /// Gives it as much of `value` as it holds.
    pub fn set(&self, value: u64) {
        match self.ty.size() {
            Some(1) => store(self.address, value as u8),
            Some(2) => store(self.address, value as u16),
            Some(4) => store(self.address, value as u32),
            Some(8) => store(self.address, value),
            _ => panic!("FAULTY_UR: {} is no number", self.ty.name),
        }
    }
}
