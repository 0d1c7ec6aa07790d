//! What every use is given: the common settings, and someone to tell of progress.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::Duration;

use crate::engine::Event;
use crate::model::error::{Blame, Result};
use crate::sandbox::{Interrupt, Level};
use crate::workspace::Overrides;

#[derive(Clone)]
pub struct Settings {
    /// The workspace's folder. Paths in results and messages start with it.
    pub root: PathBuf,
    pub package: Option<PathBuf>,
    pub time_limit: Option<Duration>,
    pub jobs: Option<usize>,
    /// `None` is the strongest that works.
    pub sandbox: Option<Level>,
    pub cold: bool,
    pub overrides: Overrides,
    /// Replaces the workspace's `.judge`.
    pub state_folder: Option<PathBuf>,
    /// The user's own folder of caches, for work outside a workspace.
    pub user_cache: Option<PathBuf>,
}

impl Settings {
    /// Those that decide results, as arguments for another judge that starts in the same folder.
    pub fn passed_on(&self) -> Vec<String> {
        let options = [
            ("--package", self.package.as_ref().map(|path| path.to_string_lossy().into_owned())),
            ("--time-limit", self.time_limit.map(|limit| limit.as_secs_f64().to_string())),
            ("--sandbox", self.sandbox.map(|level| level.to_string())),
        ];
        let valued = options
            .into_iter()
            .chain(self.overrides.as_flags())
            .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
            .flatten();
        valued.chain(self.cold.then(|| "--cold".into())).collect()
    }
}

pub trait Observer: Sync {
    fn note(&self, message: &str);
    fn warn(&self, message: &str);
    /// Hears of one run of the engine, and is dropped at its end.
    fn progress(&self) -> Box<dyn Fn(Event) + Sync>;
}

pub struct Context {
    pub settings: Settings,
    pub observer: &'static dyn Observer,
    interrupt: OnceCell<Result<Interrupt>>,
}

impl Context {
    pub fn new(settings: Settings, observer: &'static dyn Observer) -> Self {
        Self { settings, observer, interrupt: OnceCell::new() }
    }

    /// The same observer and Ctrl-C, for work with other settings.
    pub fn with_settings(&self, settings: Settings) -> Self {
        Self { settings, observer: self.observer, interrupt: OnceCell::from(self.interrupt()) }
    }

    /// Until this is first called, Ctrl-C simply ends the judge.
    pub fn interrupt(&self) -> Result<Interrupt> {
        self.interrupt.get_or_init(|| Interrupt::install().or_judge("handling Ctrl-C")).clone()
    }
}
