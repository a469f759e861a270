//! Writing to the terminal, or to a pipe that may close early.

use crate::error::Error;
use crate::text::inert;
use anstream::adapter::strip_str;
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use std::io;

/// Writes `text` to standard output, with its colours only where they are wanted, and with
/// nothing that would be a command in a CI log.
/// A reader that has gone, as `head` does, is no error.
pub(crate) fn print(text: &str) -> Result<(), Error> {
    write(io::stdout().lock(), text)
}

/// As [`print`], to standard error.
pub(crate) fn eprint(text: &str) -> Result<(), Error> {
    write(io::stderr().lock(), text)
}

fn write(mut stream: impl RawStream, text: &str) -> Result<(), Error> {
    // A stream that strips as it goes would make a system call for each piece between two colours.
    let text = match AutoStream::choice(&stream) {
        ColorChoice::Never => inert(&strip_str(text).to_string()),
        _ => inert(text),
    };
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::Terminal(error)),
        _ => Ok(()),
    }
}
