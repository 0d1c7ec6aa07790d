//! Progress on standard error: a live bar on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;

use indicatif::{ProgressBar, ProgressStyle};

use super::console;
use crate::app::context::Observer;
use crate::engine::Event;
use crate::text::{count, one_line};

/// Tells the user what the judge is doing.
pub struct Console;

impl Observer for Console {
    fn note(&self, message: &str) {
        console::note(message);
    }

    fn warn(&self, message: &str) {
        console::warn(message);
    }

    fn progress(&self) -> Box<dyn Fn(Event) + Sync> {
        let progress = Progress::new();
        Box::new(move |event| progress.handle(event))
    }
}

struct Progress {
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{elapsed:>4} [{bar:30}] {pos}/{len} {wide_msg}").ok();
        let bar = style
            .filter(|_| std::io::stderr().is_terminal())
            .map(|style| ProgressBar::new(0).with_style(style.progress_chars("=> ")));
        bar.iter().for_each(|bar| bar.enable_steady_tick(std::time::Duration::from_millis(250)));
        Self { bar: bar.filter(|bar| !bar.is_hidden()) }
    }

    pub fn handle(&self, event: Event) {
        match (event, &self.bar) {
            (Event::Planned { cases }, Some(bar)) => bar.set_length(cases as u64),
            (Event::Planned { .. }, None) => {}
            (Event::Counting { cases: 0 }, _) => {}
            (Event::Counting { cases }, Some(bar)) => {
                bar.inc_length(cases as u64);
                bar.set_message("counting instructions");
            }
            (Event::Counting { cases }, None) => {
                console::note(&format!("counting the instructions of {}", count(cases, "case")))
            }
            (Event::Advanced { cases, .. }, bar) => bar.iter().for_each(|bar| bar.inc(cases as u64)),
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
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
