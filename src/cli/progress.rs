//! Progress on standard error: a live bar on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressStyle};

use super::console;
use crate::engine::Event;
use crate::text::one_line;

#[derive(Default)]
pub struct Progress {
    bar: Option<ProgressBar>,
    ran: AtomicUsize,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{elapsed:>4} [{bar:30}] {pos}/{len} {wide_msg}").ok();
        let bar = style
            .filter(|_| std::io::stderr().is_terminal())
            .map(|style| ProgressBar::new(0).with_style(style.progress_chars("=> ")));
        bar.iter().for_each(|bar| bar.enable_steady_tick(std::time::Duration::from_millis(250)));
        Self { bar: bar.filter(|bar| !bar.is_hidden()), ran: AtomicUsize::new(0) }
    }

    pub fn handle(&self, event: Event) {
        match (event, &self.bar) {
            (Event::Planned { cases }, Some(bar)) => bar.set_length(cases as u64),
            (Event::Planned { .. }, None) => {}
            (Event::Advanced { cases, ran }, bar) => {
                self.ran.fetch_add(if ran { cases } else { 0 }, Ordering::Relaxed);
                bar.iter().for_each(|bar| bar.inc(cases as u64));
            }
            (Event::Finished(result), bar) => {
                let line = format!(
                    "{:<4} {}",
                    result.verdict,
                    one_line(&format!("{}/{}", result.problem, result.label()))
                );
                match bar {
                    Some(bar) => bar.set_message(line),
                    None => console::note(&line),
                }
            }
        }
    }

    /// Clears the bar, and returns how many cases were really run.
    pub fn finish(self) -> usize {
        self.ran.load(Ordering::Relaxed)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
