//! `judge run --watch`. Results are kept by content, so whatever a saved file affects is run again.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use super::context::Context;
use super::progress::Progress;
use super::{console, run};
use crate::engine::{Event, Plan};
use crate::model::error::{Blame, Error, Result};
use crate::results::document::SolutionResult;
use crate::store::digest::Digest;
use crate::store::history::History;
use crate::text::{file_name, is_clutter};

/// An editor saves in several steps.
const SETTLE: Duration = Duration::from_millis(80);

struct Watch<'a> {
    args: &'a run::Args,
    context: &'a Context,
    history: History,
    watcher: notify::RecommendedWatcher,
    /// The results last shown, by problem and solution.
    shown: HashMap<(String, String), SolutionResult>,
    last_error: String,
}

pub fn watch(args: &run::Args, context: &Context) -> Result<u8> {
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
        Watch { args, context, history, watcher, shown: HashMap::new(), last_error: String::new() };
    loop {
        match watch.round() {
            Ok(()) => watch.last_error.clear(),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) if error.to_string() == watch.last_error => {}
            Err(error) => {
                watch.last_error = error.to_string();
                console::error(&watch.last_error);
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

    fn round(&mut self) -> Result<()> {
        let fixed = [crate::workspace::FILE, "solutions", "testdata"].map(PathBuf::from);
        self.follow(
            fixed.into_iter().chain(self.context.options.package.clone()).chain(self.args.solutions.clone()),
        )?;
        let project = self.context.project()?;
        let (engine, problems) = self.args.prepare(self.context, &project)?;
        if !project.is_package() {
            self.follow(
                problems
                    .iter()
                    .flat_map(|problem| problem.own_paths())
                    .filter(|path| !path.starts_with("solutions") && !path.starts_with("testdata")),
            )?;
        }
        let failures = self.shown.values().filter(|result| result.verdict.is_failure()).flat_map(|result| {
            let cases = result.cases.iter().filter(|case| case.verdict.is_failure()).map(|case| &case.case);
            cases
                .chain(result.is_unexpected().then_some(&result.solution))
                .map(|name| (result.problem.clone(), name.clone()))
        });
        let plan = Plan { history: Some(&self.history), urgent: failures.collect(), ..self.args.plan(None) };
        let key = |result: &SolutionResult| (result.problem.clone(), result.solution.clone());
        let digest = |result: &SolutionResult| Digest::default().value(result).finish();
        let is_news = |result: &SolutionResult| {
            self.shown.get(&key(result)).is_none_or(|shown| digest(shown) != digest(result))
        };
        let progress = Progress::new();
        let mut document = engine.judge(&problems, &plan, &|event| {
            if !matches!(event, Event::Finished(result) if !is_news(result)) {
                progress.handle(event);
            }
        })?;
        drop(progress);
        engine.interrupt().check()?;
        let all: HashMap<_, _> =
            document.results.iter().map(|result| (key(result), result.clone())).collect();
        if document.results.iter().any(is_news) || all.len() != self.shown.len() {
            self.args.reports.write(&document)?;
            document.results.retain(is_news);
            self.context.show(&document, |out| crate::report::terminal::write(&document, out))?;
            let unexpected = all.values().filter(|result| result.is_unexpected()).count();
            console::note(&format!(
                "Watching; {unexpected} of {} not as expected. Ctrl-C stops.\n",
                all.len()
            ));
        }
        self.shown = all;
        Ok(())
    }
}
