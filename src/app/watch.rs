//! Judging again whenever a file is saved. Results are kept by content, so whatever a saved file affects is run again.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use super::context::Context;
use super::problem_set::ProblemSet;
use super::run;
use crate::engine::{Event, Plan};
use crate::model::error::{Blame, Error, Result};
use crate::results::document::{Document, SolutionResult};
use crate::store::digest::key_of;
use crate::store::history::History;
use crate::text::{file_name, is_clutter};

/// An editor saves in several steps.
const SETTLE: Duration = Duration::from_millis(80);

pub enum Round<'a> {
    /// `news` holds only the results that differ from those last told.
    Judged {
        all: &'a Document,
        news: &'a Document,
    },
    Failed(&'a Error),
}

type Tell<'a> = &'a mut dyn FnMut(Round) -> Result<()>;

struct Watch<'a> {
    request: &'a run::Request,
    context: &'a Context,
    history: History,
    watcher: notify::RecommendedWatcher,
    /// The results last shown, by problem and solution.
    shown: HashMap<(String, String), SolutionResult>,
    last_error: String,
}

/// Goes on until it is interrupted, or cannot watch.
pub fn watch(context: &Context, request: &run::Request, tell: Tell) -> Result<std::convert::Infallible> {
    let interrupt = context.interrupt()?;
    let (sender, saves) = channel();
    let on_event = move |event: notify::Result<notify::Event>| {
        let matters = |event: notify::Event| {
            !event.kind.is_access() && !event.paths.iter().all(|path| is_clutter(&file_name(path)))
        };
        if event.is_err() || event.is_ok_and(matters) {
            let _ = sender.send(());
        }
    };
    let watcher = notify::recommended_watcher(on_event).or_judge("watching files")?;
    let history = History::open(Path::new(":memory:"))?;
    let mut watch =
        Watch { request, context, history, watcher, shown: HashMap::new(), last_error: String::new() };
    loop {
        match watch.round(tell) {
            Ok(()) => watch.last_error.clear(),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) if error.to_string() == watch.last_error => {}
            Err(error) => {
                watch.last_error = error.to_string();
                tell(Round::Failed(&error))?;
                // What is judged after the mistake has been put right is news, even if it is the same.
                watch.shown.clear();
            }
        }
        while !is_saved(&saves) {
            interrupt.check()?;
        }
        while is_saved(&saves) && !interrupt.is_raised() {}
    }
}

fn is_saved(saves: &Receiver<()>) -> bool {
    saves.recv_timeout(SETTLE).is_ok()
}

impl Watch<'_> {
    /// A file is watched through its folder, since an editor replaces it.
    fn follow(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let place = |path: PathBuf| {
            if path.is_dir() { (true, path) } else { (false, Path::new(".").join(path).with_file_name("")) }
        };
        for (is_folder, path) in
            BTreeSet::from_iter(paths.into_iter().map(place)).into_iter().filter(|place| place.1.exists())
        {
            let mode = if is_folder { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            self.watcher.watch(&path, mode).or_judge(format_args!("watching {}", path.display()))?;
        }
        Ok(())
    }

    fn round(&mut self, tell: Tell) -> Result<()> {
        let fixed = [crate::workspace::FILE, "solutions", "testdata"]
            .map(|name| self.context.settings.root.join(name));
        self.follow(
            fixed
                .into_iter()
                .chain(self.context.settings.package.clone())
                .chain(self.request.solutions.clone()),
        )?;
        let set = ProblemSet::open(self.context)?;
        let (engine, problems) = run::prepare(self.request, &set)?;
        let solutions = problems.iter().flat_map(|problem| &problem.solutions);
        let sources = solutions.flat_map(|solution| &solution.source.files).map(|file| file.path.clone());
        if !set.is_package() {
            self.follow(problems.iter().flat_map(|problem| problem.own_paths()).chain(sources).filter(
                |path| !path.starts_with(set.path("solutions")) && !path.starts_with(set.path("testdata")),
            ))?;
        }
        let failures = self.shown.values().filter(|result| result.verdict.is_failure()).flat_map(|result| {
            let cases = result.cases.iter().filter(|case| case.verdict.is_failure()).map(|case| &case.case);
            cases
                .chain(result.is_unexpected().then_some(&result.solution))
                .map(|name| (result.problem.clone(), name.clone()))
        });
        let plan = Plan {
            history: Some(&self.history),
            urgent: failures.collect(),
            ..run::plan(self.request, None)
        };
        let key = |result: &SolutionResult| (result.problem.clone(), result.solution.clone());
        let digest = |result: &SolutionResult| key_of("result", result).ok();
        let is_news = |result: &SolutionResult| {
            self.shown.get(&key(result)).is_none_or(|shown| digest(shown) != digest(result))
        };
        let progress = self.context.observer.progress();
        let document = engine.judge(&problems, &plan, &|event| {
            if !matches!(event, Event::Finished(result) if !is_news(result)) {
                progress(event);
            }
        })?;
        drop(progress);
        engine.interrupt().check()?;
        let all: HashMap<_, _> =
            document.results.iter().map(|result| (key(result), result.clone())).collect();
        if document.results.iter().any(is_news) || all.len() != self.shown.len() {
            let mut news = document.clone();
            news.results.retain(is_news);
            tell(Round::Judged { all: &document, news: &news })?;
        }
        self.shown = all;
        Ok(())
    }
}
