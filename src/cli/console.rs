//! Results to standard output, and everything else to standard error. Progress there is a live bar on a
//! terminal, and plain lines elsewhere.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use indicatif::{ProgressBar, ProgressStyle};

use crate::app::context::Observer;
use crate::engine::Event;
use crate::model::error::{Blame, Result};
use crate::report::terminal::table::{BAD, NOTICE, with_width};
use crate::text::{count, one_line, printable};

/// A reader that has seen enough, as `| head` has, is no failure.
fn unless_closed(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.or_judge("cannot write to standard output"),
    }
}

/// Prints text, and drops its colours where they are not wanted.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    let columns = rustix::termios::tcgetwinsize(io::stdout()).ok().map(|size| usize::from(size.ws_col));
    let written = with_width(columns.filter(|&columns| columns > 0), || write(&mut out));
    unless_closed(written.and_then(|()| out.flush()))
}

/// Prints bytes as they are.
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

/// Tells the user what the judge is doing.
pub struct Console;

impl Observer for Console {
    fn note(&self, message: &str) {
        note(message);
    }

    fn warn(&self, message: &str) {
        warn(message);
    }

    fn progress(&self) -> Box<dyn Fn(Event) + Sync> {
        // It clears itself when it is dropped.
        let bar = progress_bar();
        let failures = AtomicUsize::new(0);
        Box::new(move |event| show_progress(event, bar.as_ref(), &failures))
    }
}

fn progress_bar() -> Option<ProgressBar> {
    let style =
        ProgressStyle::with_template("{elapsed:>4} [{bar:30}] {pos}/{len} {prefix}{wide_msg}").ok()?;
    let bar =
        io::stderr().is_terminal().then(|| ProgressBar::new(0).with_style(style.progress_chars("=> ")))?;
    bar.enable_steady_tick(std::time::Duration::from_millis(250));
    (!bar.is_hidden()).then_some(bar)
}

fn show_progress(event: Event, bar: Option<&ProgressBar>, failures: &AtomicUsize) {
    match (event, bar) {
        (Event::Planned { cases }, Some(bar)) => bar.set_length(cases as u64),
        (Event::Failed, Some(bar)) => {
            bar.set_prefix(format!("{} failed  ", failures.fetch_add(1, Relaxed) + 1))
        }
        (Event::Planned { .. } | Event::Failed, None) => {}
        (Event::Counting { cases: 0 }, _) => {}
        (Event::Counting { cases }, Some(bar)) => {
            bar.inc_length(cases as u64);
            bar.set_message("counting instructions");
        }
        (Event::Counting { cases }, None) => {
            note(&format!("counting the instructions of {}", count(cases, "case")))
        }
        (Event::Advanced { cases, .. }, bar) => bar.iter().for_each(|bar| bar.inc(cases as u64)),
        (Event::Finished(result), bar) => {
            let line = format!("{:<4} {}", result.verdict, one_line(&result.full_label()));
            match bar {
                Some(bar) => bar.set_message(line),
                None => note(&line),
            }
        }
    }
}
