//! The two calls of an info query, and the checks that keep a wrong answer from being a value.

use super::{Decode, Error, Info, info, object::Kind};
use std::ptr::null_mut;
use std::sync::Arc;
use ur_conform_adapters::{Adapter, Target};
use ur_conform_expectations::{Getter, Query, ResultCode, Table};

/// A larger size is a driver's fault, and is not allocated.
const LARGEST_ANSWER: usize = 1 << 30;

/// A started driver, which the last of its devices and objects shuts down.
pub(super) struct Connection {
    pub adapter: Box<dyn Adapter>,
    pub table: Arc<Table>,
}

/// One query of one object.
struct Question<'a> {
    connection: &'a Connection,
    getter: Getter,
    target: Target,
    name: &'static str,
    number: u32,
    /// The table's row, unless it is a vendor's query that the table lacks.
    row: Option<&'a Query>,
}

impl Connection {
    /// # Safety
    ///
    /// `target` holds live handles of this driver, as the getter of `Q` takes them.
    pub unsafe fn get<Q: Info>(&self, target: Target) -> Result<Q::Value, Error> {
        let question = self.question::<Q>(target)?;
        let row = self.table.numbered(question.getter, question.number);
        // SAFETY: the caller vouches for the target.
        let bytes = unsafe {
            if row.is_some_and(|row| row.name == info::program::Binaries::NAME) {
                return question.convert(&question.binaries()?, None);
            }
            question.bytes()?
        };
        question.convert(&bytes, question.row)
    }

    pub fn spec(&self) -> String {
        let header = self.table.header.as_ref().map(|path| path.display().to_string());
        header.unwrap_or_else(|| self.table.release.to_string())
    }

    fn question<Q: Info>(&self, target: Target) -> Result<Question<'_>, Error> {
        let (getter, name) = (<Q::Of as Kind>::GETTER, Q::NAME);
        let row = self.table.find(name);
        let row = row.or_else(|| self.table.find(&ur_conform_expectations::names::canonical(name)));
        let row = row.filter(|row| row.getter == getter);
        let number = row.map(|row| row.number).or(Q::NUMBER);
        let number =
            number.ok_or_else(|| Error::NotInRelease { query: name, spec: self.spec() })?;
        if !self.adapter.getters().contains(&getter) {
            return Err(Error::Unsupported { query: name });
        }
        Ok(Question { connection: self, getter, target, name, number, row })
    }
}

impl Question<'_> {
    /// Reads into `buffer`, or asks for the size alone if that is empty. Gives the answer's size.
    ///
    /// # Safety
    ///
    /// The target is live, and any pointer in `buffer` is one that the driver may write through.
    unsafe fn call(&self, buffer: &mut [u64], size: usize) -> Result<usize, Error> {
        assert!(size <= size_of_val(buffer));
        let value = if size == 0 { null_mut() } else { buffer.as_mut_ptr().cast() };
        // A driver that leaves it alone on a read has answered with the size that it announced.
        let mut answered = size;
        // SAFETY: the caller vouches for the target; `value` has `size` bytes, as just checked.
        let code = unsafe {
            self.connection.adapter.get_info(
                self.getter,
                self.target,
                self.number,
                size,
                value,
                &mut answered,
            )
        };
        let retired = self.row.is_some_and(|row| row.deprecated);
        match code {
            ResultCode::SUCCESS => Ok(answered),
            ResultCode::UNSUPPORTED_ENUMERATION => Err(Error::Unsupported { query: self.name }),
            ResultCode::INVALID_ENUMERATION if retired => {
                Err(Error::Unsupported { query: self.name })
            }
            code => Err(Error::Call { query: self.name, code }),
        }
    }

    /// # Safety
    ///
    /// The target is live.
    unsafe fn bytes(&self) -> Result<Vec<u8>, Error> {
        // SAFETY: the caller vouches for the target, and there is no buffer.
        let announced = unsafe { self.call(&mut [], 0) }?;
        let size = self.checked(announced, LARGEST_ANSWER)?;
        if size == 0 {
            return Ok(Vec::new());
        }
        // Whole words, since a driver stores its values with their C alignment.
        let mut buffer = vec![0; size.div_ceil(8)];
        // SAFETY: the caller vouches for the target, and the buffer holds no pointer.
        let read = unsafe { self.call(&mut buffer, size) }?;
        let size = self.checked(read, size)?;
        Ok(buffer.iter().flat_map(|word| word.to_ne_bytes()).take(size).collect())
    }

    /// A program's binaries, in the form that [`Binaries`](super::values::Binaries) decodes. This
    /// query alone takes its buffer as input: a pointer to room for each device's binary.
    ///
    /// # Safety
    ///
    /// The target is a live program.
    unsafe fn binaries(&self) -> Result<Vec<u8>, Error> {
        // SAFETY: the caller vouches for the program.
        let sizes = unsafe { self.connection.get::<info::program::BinarySizes>(self.target) }?;
        let total = sizes.iter().fold(0, |total: usize, size| total.saturating_add(*size));
        if total > LARGEST_ANSWER {
            return Err(self.malformed(total, "set of binaries"));
        }
        let mut binaries: Vec<Vec<u8>> = sizes.iter().map(|size| vec![0; *size]).collect();
        let addresses = binaries.iter_mut().map(|binary| binary.as_mut_ptr().expose_provenance());
        let mut pointers: Vec<u64> = addresses.map(|address| address as u64).collect();
        // SAFETY: each pointer has the room that the driver asked for.
        unsafe { self.call(&mut pointers, sizes.len() * size_of::<usize>()) }?;
        let framed = |binary: Vec<u8>| binary.len().to_ne_bytes().into_iter().chain(binary);
        Ok(binaries.into_iter().flat_map(framed).collect())
    }

    fn checked(&self, size: usize, most: usize) -> Result<usize, Error> {
        if size <= most && self.row.is_none_or(|row| row.ty.fits(size)) {
            return Ok(size);
        }
        Err(self.malformed(size, self.row.map_or("value", |row| &row.ty.name)))
    }

    fn convert<T: Decode>(&self, bytes: &[u8], row: Option<&Query>) -> Result<T, Error> {
        let value = match (T::FROM_INTEGER, row) {
            (Some(convert), Some(row)) => {
                row.ty.decode(bytes).and_then(|value| convert(value.number()?))
            }
            _ if T::SIZE.is_some_and(|size| size != bytes.len()) => None,
            _ => T::decode(bytes),
        };
        value.ok_or_else(|| self.malformed(bytes.len(), std::any::type_name::<T>()))
    }

    fn malformed(&self, size: usize, expected: &str) -> Error {
        Error::Malformed { query: self.name, size, expected: expected.into() }
    }
}
