//! Asking a compiler, and then a run, about a solution's code.

use std::time::Duration;

use super::code::{Code, reached_files, surveyed};
use super::facts::{Facts, Seen};
use super::finding::Inspection;
use super::languages::support_for;
use super::reach::Called;
use crate::build::Recipe;
use crate::judging::{Candidate, Worker, sample_of_cases};
use crate::lang;
use crate::model::reading::ClassifiedFile;
use crate::model::source::{Purpose, Source, SourceKind};
use crate::model::verdict::Verdict;
use crate::results::document::CaseResult;
use crate::run::Instrument;
use crate::store::digest::key_of;
use crate::text::{file_name, stem};
use crate::toolchain::plan::{BuildFile, BuildPlan};

const MOST_TRACED: usize = 40;
const SLOWDOWN: u32 = 10;

impl<'a> Inspection<'a> {
    /// The error says why the code cannot be read.
    pub(super) fn read(&self, worker: &mut Worker) -> Result<Code<'a>, String> {
        let (files, called) = (reached_files(self.source), self.called);
        let settings =
            self.source.language().filter(|_| !files.is_empty()).ok_or("there is no source to read")?;
        let (language, mut facts) = (lang::of(settings), Facts::default());
        match support_for(language).witness {
            Some(witness) if witness.stands_alone() => {
                let entry = self.source.entry.clone().or(self.source.reading.reached.first().cloned());
                let plain = Source {
                    kind: SourceKind::Code(settings.clone()),
                    purpose: Purpose::Program,
                    entry,
                    ..self.source.clone()
                };
                self.ask(worker, witness, &plain, &files, &mut facts)?;
            }
            witness => {
                facts = surveyed(
                    &files,
                    &self.compiled_texts(worker, &files)?,
                    language,
                    (called.is_started, self.source.entry.as_deref()),
                )?;
                if let Some(witness) = witness.filter(|_| matches!(self.source.kind, SourceKind::Code(_))) {
                    // A compiler that cannot tell, such as Clang, leaves it to the syntax.
                    let _ = self.ask(worker, witness, self.source, &files, &mut facts);
                }
            }
        }
        facts.link_mentions().ok_or("the solution has too many calls and functions to read")?;
        Ok(Code::new(files, facts, language, (self.source, &self.problem.submissions), called))
    }

    fn ask(
        &self,
        worker: &mut Worker,
        witness: &dyn Witness,
        source: &Source,
        files: &[&ClassifiedFile],
        facts: &mut Facts,
    ) -> Result<(), String> {
        let recipe = self.recipe(source)?;
        let asking = recipe.changed(|plan| witness.ask(plan, self.called));
        let built =
            asking.and_then(|recipe| self.runner.machine.builder.build(&recipe, &mut worker.executor));
        let answers = built
            .map_err(|why| format!("its compiler could not be asked: {why}"))?
            .made(witness.answers_in());
        let read =
            witness.amend(&answers.map_err(|why| why.to_string())?, &file_finder(&recipe, files), facts);
        read.ok_or("its compiler's answer could not be read".into())
    }

    /// Runs cases again, until `is_in_doubt` is no longer so or all have run. Without a tracer, the doubt stays.
    pub(super) fn trace(
        &self,
        worker: &mut Worker,
        code: &mut Code,
        results: &[CaseResult],
        is_in_doubt: impl Fn(&Code) -> bool,
    ) -> Result<(), String> {
        let witness = self.source.language().and_then(|settings| support_for(lang::of(settings)).witness);
        let Some(tracer) = witness.and_then(Witness::tracer).filter(|_| is_in_doubt(code)) else {
            return Ok(());
        };
        let (builder, problem) = (&self.runner.machine.builder, self.problem);
        let recipe =
            self.recipe(self.source)?.changed(|plan| tracer.add_to(plan)).map_err(|why| why.to_string())?;
        let files = reached_files(self.source);
        let limits = problem.limits_for(self.source);
        let traced = (Instrument::Log(TRACE), limits.cpu * SLOWDOWN + Duration::from_secs(2));
        let cases = sample_of_cases(results, &Verdict::OF_ENDED_RUNS, MOST_TRACED);
        for test in cases.iter().copied().map(self.test) {
            let key =
                key_of("trace", &(self.runner, &recipe.key, &test, limits)).map_err(|why| why.to_string())?;
            let trace = builder.cache.remembered(&key, || {
                let program = builder.build(&recipe, &mut worker.executor).map_err(|why| why.to_string())?;
                let ran = self.runner.run_under(worker, Candidate::new(&program, limits), &test, traced);
                let mut logs = ran.map_err(|why| format!("a traced run failed: {why}"))?.measured.logs;
                logs.pop().ok_or_else(|| "a traced run failed: it left no trace".to_owned())
            })?;
            code.learn(&tracer.seen(&trace, &file_finder(&recipe, &files)));
            if !is_in_doubt(code) {
                return Ok(());
            }
        }
        if !cases.is_empty() {
            code.end_trace();
        }
        Ok(())
    }
}

/// A build may move a file, and name it after its class.
pub(super) fn file_finder(recipe: &Recipe, files: &[&ClassifiedFile]) -> impl Fn(&str) -> Option<usize> {
    let names = Vec::from_iter(
        files.iter().map(|file| recipe.built_name(file.built_as.as_deref().unwrap_or_default())),
    );
    move |path| {
        let is_library = path.starts_with('/')
            && ["/lib/", "/include/"]
                .iter()
                .any(|it| path.contains(it) && !names.iter().any(|own| format!("/{own}").contains(it)));
        let shared = |at: &usize| {
            names[*at].rsplit('/').zip(path.rsplit('/')).take_while(|(own, told)| own == told).count()
        };
        let declares = |at: &usize| {
            let text = files[*at].original.text();
            ["class", "interface", "enum", "record"]
                .iter()
                .any(|kind| text.contains(&format!("public {kind} {}", stem(path))))
        };
        let best = (0..names.len()).filter(|_| !is_library).max_by_key(shared).filter(|at| shared(at) > 0);
        best.or_else(|| {
            (0..names.len()).filter(|_| file_name(path.as_ref()).ends_with(".java")).find(declares)
        })
    }
}

/// Which of the solution's files a compiler or a run means by a path.
pub type FileOf<'a> = &'a dyn Fn(&str) -> Option<usize>;

pub trait Witness: Sync {
    /// Whether the witness tells everything, from the sources alone. Otherwise it corrects the syntax trees.
    fn stands_alone(&self) -> bool {
        false
    }

    /// Has the build leave its answer.
    fn ask(&self, _plan: &mut BuildPlan, _called: &Called) {}

    /// The extension of the files that hold the answer.
    fn answers_in(&self) -> &'static str;

    /// `None`, with `facts` as they were, if the answer cannot be read.
    fn amend(&self, answers: &[BuildFile], file_of: FileOf, facts: &mut Facts) -> Option<()>;

    fn tracer(&self) -> Option<&dyn Tracer> {
        None
    }
}

/// Watches the calls that a run makes.
/// Where there is a tracer, the parts of the facts number the functions of their calls.
pub trait Tracer {
    /// Has a run leave the file [`TRACE`] in its working folder.
    fn add_to(&self, plan: &mut BuildPlan);

    fn seen(&self, trace: &str, file_of: FileOf) -> Vec<Seen>;
}

pub const TRACE: &str = ".trace";
