//! Making the inputs of a problem's generated cases, and finding a generator that does not repeat itself.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::build::Program;
use crate::engine::plan::Event;
use crate::engine::pool::Engine;
use crate::judging::Worker;
use crate::model::case::{Case, Content, Generation};
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::run::{Data, Output};
use crate::store::digest::key_of;

const INPUT: &str = "input";
/// A generator that is seeded by the clock repeats itself within one second.
const CLOCK_TICK: Duration = Duration::from_millis(1100);

struct Recipe<'a> {
    at: usize,
    case: &'a Case,
    program: Arc<Program>,
    arguments: &'a [String],
    key: String,
}

impl Engine {
    fn recipes<'a>(&self, problem: &'a Problem) -> Result<Vec<Recipe<'a>>> {
        let generated = problem.cases.iter().enumerate();
        let generated =
            generated.filter_map(|(at, case)| Some((at, case, case.options.generation.as_deref()?)));
        let sources =
            HashMap::<&Path, _>::from_iter(generated.clone().map(|it| (&*it.2.program.path, &it.2.program)));
        let built = self.map(&Vec::from_iter(sources), |worker, (path, source)| {
            Ok((*path, self.build_helper(worker, source, problem.compile_limits)?))
        })?;
        let built = HashMap::<_, _>::from_iter(built);
        let recipe = |(at, case, Generation { program, arguments }): (usize, &'a Case, &'a Generation)| {
            let program = Arc::clone(&built[&*program.path]);
            Ok(Recipe {
                key: key_of("input", &(&program, arguments)).or_refuse()?,
                at,
                case,
                program,
                arguments,
            })
        };
        generated.map(recipe).collect()
    }

    fn follow(&self, worker: &mut Worker, problem: &Problem, recipe: &Recipe) -> Result<Output> {
        let (Recipe { case, program, arguments, .. }, limits) = (recipe, problem.jury.limits);
        let seen = worker.executor.observe(&program.execution(program.job(limits, arguments)));
        let seen = seen.or_judge(case.place())?;
        let fault = match seen.exit_code(&limits) {
            Ok(0) if seen.stdout.start.is_empty() => {
                "it prints nothing; write the input to standard output".into()
            }
            Ok(0) => return Ok(seen.stdout),
            Ok(code) => format!("exited with code {code}"),
            Err(fault) => fault,
        };
        refuse!("{} failed: {}", case.place(), seen.with_stderr(fault))
    }

    /// Gives each generated case its input, from the cache where that has it.
    pub fn make_cases(&self, problem: &mut Problem, events: &(dyn Fn(Event) + Sync)) -> Result<()> {
        let (recipes, cache) = (self.recipes(problem)?, &self.builder.cache);
        events(Event::Planned { cases: recipes.len() });
        let made = self.map(&recipes, |worker, recipe| {
            let known = cache.get::<()>(&recipe.key);
            let ran = known.is_none();
            let entry = match known {
                Some(entry) => entry,
                None => {
                    let input = self.follow(worker, problem, recipe)?;
                    let stored = cache.draft().and_then(|draft| {
                        draft.add(INPUT, input.data().open()?)?;
                        cache.put(&recipe.key, draft, ())
                    });
                    stored.or_judge("writing the cache")?
                }
            };
            events(Event::Advanced { cases: 1, ran });
            Ok((recipe.at, entry.files.join(INPUT)))
        })?;
        made.into_iter().for_each(|(at, path)| problem.cases[at].input = Content::File(path));
        Ok(())
    }

    /// An error for each generator that gives other bytes when it is run again. Those that do not are remembered.
    pub fn unsteady_generators(&self, problem: &Problem) -> Result<Vec<String>> {
        let (recipes, cache) = (self.recipes(problem)?, &self.builder.cache);
        let differing = self.map(&recipes, |worker, recipe| {
            let (Some(first), key) = (recipe.case.input.path(), format!("{}-steady", recipe.key)) else {
                return Ok(false);
            };
            if cache.has(&key) {
                return Ok(false);
            }
            let made = first.metadata().and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
            std::thread::sleep(CLOCK_TICK.saturating_sub(made.elapsed().unwrap_or(CLOCK_TICK)));
            let second = self.follow(worker, problem, recipe)?;
            let digest = |data: Data| {
                Ok::<_, std::io::Error>(blake3::Hasher::new().update_reader(data.open()?)?.finalize())
            };
            let is_same =
                digest(Data::Raw(first)).or_bad_file(first)? == digest(second.data()).or_bad_file(first)?;
            if is_same {
                cache.draft().and_then(|draft| cache.put(&key, draft, ())).or_judge("writing the cache")?;
            }
            Ok(!is_same)
        })?;
        let mut unsteady = Vec::from_iter(recipes.iter().zip(differing).filter(|it| it.1).map(|it| it.0));
        unsteady.dedup_by_key(|recipe| &recipe.program.key);
        let error = |recipe: &Recipe| {
            format!(
                "{} gives other bytes each time; seed the generator from its arguments",
                recipe.case.place()
            )
        };
        Ok(unsteady.into_iter().map(error).collect())
    }
}
