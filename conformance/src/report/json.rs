//! The JSON report as a file.

use super::{Matrix, Test};
use crate::text::printable;
use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use std::borrow::Cow;
use std::io::{self, Write};

/// Writes one run, or several as one, with a device or a test a line, for `grep` and `diff`.
pub(super) fn write_matrix(matrix: &Matrix, out: impl Write) -> io::Result<()> {
    match matrix.single() {
        Some(report) => write(report, out),
        None => write(&Merged(matrix), out),
    }
}

fn write(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Lines::default()))?;
    out.write_all(b"\n")
}

/// A report whose tests are made as they are written: those of a fleet may not fit in memory.
struct Merged<'a>(&'a Matrix<'a>);

struct Tests<'a>(&'a Matrix<'a>);

/// A test of a whole library has no device to list its machines.
#[derive(Serialize)]
struct Hosted<'a> {
    #[serde(flatten)]
    test: Test,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    hosts: &'a [String],
}

impl Serialize for Merged<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let head = serde_json::to_value(&self.0.report).map_err(S::Error::custom)?;
        let mut map = serializer.serialize_map(None)?;
        for (name, value) in head.as_object().into_iter().flatten() {
            if name != "tests" {
                map.serialize_entry(name, value)?;
            }
        }
        map.serialize_entry("tests", &Tests(self.0))?;
        map.end()
    }
}

impl Serialize for Tests<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.columns.iter().flat_map(|column| {
            self.0.tests(column).map(|test| Hosted {
                test: Test {
                    id: column.test_id(test),
                    device: column.device.map(|_| column.id.clone()),
                    ..test.clone()
                },
                hosts: &column.hosts,
            })
        }))
    }
}

/// Breaks lines between the report's fields and between the items of its lists, and no deeper.
#[derive(Default)]
struct Lines {
    depth: usize,
    filled: bool,
}

impl Lines {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        self.filled = false;
        out.write_all(bracket)
    }

    fn item<W: Write + ?Sized>(&self, out: &mut W, first: bool) -> io::Result<()> {
        let comma: &[u8] = if first { b"" } else { b"," };
        out.write_all(comma)?;
        out.write_all(match self.depth {
            1 => b"\n  ",
            2 => b"\n    ",
            _ => b"",
        })
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(match self.depth {
            0 => b"\n",
            1 if self.filled => b"\n  ",
            _ => b"",
        })?;
        self.filled = true;
        out.write_all(bracket)
    }
}

impl Formatter for Lines {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.filled = true;
        self.item(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.filled = true;
        self.item(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.depth <= 2 { b": " } else { b":" })
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }

    /// JSON lets through some characters that steer a terminal or a CI log, and `--json -` may reach one.
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if let (Cow::Borrowed(text), false) = (printable(text), text.contains("##")) {
            return out.write_all(text.as_bytes());
        }
        for part in text.split_inclusive(|_| true) {
            if printable(part) == part && part != "#" {
                out.write_all(part.as_bytes())?;
            } else {
                part.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            }
        }
        Ok(())
    }
}
