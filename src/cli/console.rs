//! Results to standard output; everything else to standard error.

use std::io::{self, BufWriter, Write};

use crate::model::error::{Blame, Result};
use crate::report::terminal::table::{BAD, NOTICE};
use crate::text::printable;

/// A reader that has seen enough, as `| head` has, is no failure.
fn unless_closed(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.or_judge("cannot write to standard output"),
    }
}

/// Text whose colours are dropped where they are not wanted.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    unless_closed(write(&mut out).and_then(|()| out.flush()))
}

/// Bytes as they are.
pub fn print_data(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    unless_closed(write(&mut out).and_then(|()| out.flush()))
}

/// Like [`print`], where standard output is taken by data.
pub fn print_aside(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    let _ = write(&mut anstream::stderr().lock());
}

fn say(line: String) {
    // There is nowhere left to report a failure to.
    let _ = anstream::stderr().write_all(line.as_bytes());
}

pub fn note(message: &str) {
    say(format!("{}\n", printable(message)));
}

pub fn warn(message: &str) {
    say(format!("{NOTICE}warning:{NOTICE:#} {}\n", printable(message)));
}

pub fn error(message: &str) {
    say(format!("{BAD}error:{BAD:#} {}\n", printable(message)));
}
