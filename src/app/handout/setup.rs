//! The files that a handout gets afresh: its `judge.toml`, its README, and a development container for those
//! whose system cannot run the judge.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use toml::{Table, Value};

use super::files::{HandoutFiles, Layout};
use crate::build::loader_on;
use crate::lang::{packages_for_sources, suite_driver};
use crate::model::error::{Blame, Result};
use crate::model::group::{Points, Scoring};
use crate::model::problem::Problem;
use crate::model::rule::Demand;
use crate::scoring::Scorer;
use crate::text::read_text;

const RUNNING_JUDGE: &str = "/proc/self/exe";
const MACHINE: u16 = if cfg!(target_arch = "aarch64") { libc::EM_AARCH64 } else { libc::EM_X86_64 };
/// The packages for a problem that may be solved in any language.
const USUAL_TOOLS: &[&str] = &["gcc", "g++", "make", "default-jdk-headless", "nodejs", "rustc"];

const SETTINGS: &str = r#"{
  "name": "judge",
  "build": { "dockerfile": "Dockerfile" }
}
"#;

const DOCKERFILE: &str = r#"FROM debian:stable-slim
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends @PACKAGES@
COPY . /opt/judge/
# A wheel for this processor comes before the bare judge, which may be for another.
RUN set -- /opt/judge/judge_harness-*"$(uname -m)".whl; \
    if [ -f "$1" ]; then \
      python3 -m venv /opt/judge-env && /opt/judge-env/bin/pip install --no-index "$1" \
        && ln -s /opt/judge-env/bin/judge /usr/local/bin/judge; \
    else install -m 755 /opt/judge/judge /usr/local/bin/judge; fi; \
    judge --version || { echo "Put the course's judge_harness wheel for $(uname -m) in .devcontainer/, and build again." >&2; exit 1; }
"#;

const WORKFLOW: &str = r#"name: judge
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install the compilers
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends @PACKAGES@
      - name: Install the judge
        run: |
          set -- .devcontainer/judge_harness-*"$(uname -m)".whl
          if [ -f "$1" ]; then
            python3 -m venv "$RUNNER_TEMP" && "$RUNNER_TEMP/bin/pip" install --no-index "$1"
          else
            install -D -m 755 .devcontainer/judge "$RUNNER_TEMP/bin/judge"
          fi
      - name: Judge
        run: |
          "$RUNNER_TEMP/bin/judge" run --report "markdown=$GITHUB_STEP_SUMMARY"
"#;

pub fn add_workflow(files: &mut HandoutFiles, problems: &[Problem]) -> Result<()> {
    files.write(".github/workflows/judge.yml", WORKFLOW.replace("@PACKAGES@", &packages(problems)))
}

/// Debian's and Ubuntu's packages for these problems.
fn packages(problems: &[Problem]) -> String {
    let mut packages = BTreeSet::from(["python3", "python3-venv"]);
    for problem in problems {
        let of_suite = problem.judging.suite().and_then(|it| Some(suite_driver(it.kind)?.packages()));
        packages.extend(of_suite.unwrap_or(USUAL_TOOLS));
        packages.extend(packages_for_sources(problem));
        let checks_memory = problem.rules.iter().any(|rule| matches!(rule.demand, Demand::Memcheck { .. }));
        packages.extend(checks_memory.then_some("valgrind"));
        packages.extend(problem.submissions.commands.words().any(|word| word == "cmake").then_some("cmake"));
    }
    Vec::from_iter(packages).join(" ")
}

/// Adds `.devcontainer/`, and returns whether the judge itself went along.
pub fn add_container(files: &mut HandoutFiles, problems: &[Problem]) -> Result<bool> {
    files.write(".devcontainer/devcontainer.json", SETTINGS)?;
    files.write(".devcontainer/Dockerfile", DOCKERFILE.replace("@PACKAGES@", &packages(problems)))?;
    // Any other build needs the C library of this machine.
    let is_static = File::open(RUNNING_JUDGE).is_ok_and(|judge| loader_on(MACHINE, &judge) == Ok(None));
    if is_static {
        files.copy(".devcontainer/judge", Path::new(RUNNING_JUDGE))?;
    }
    Ok(is_static)
}

const OTHER_SYSTEMS: &str = "## On macOS or Windows

The judge runs only on Linux, so use the container that `.devcontainer/` describes. It has not been tried on
macOS or Windows: tell the course staff if it fails.

1. Install Docker Desktop, and Visual Studio Code with its Dev Containers extension.
2. Unless `.devcontainer/` has it already, put the course's `judge_harness-*.whl` there: the `aarch64` one for Apple
   silicon and other ARM processors, and otherwise the `x86_64` one. A file called `judge` for your processor serves too.
3. Open this folder in Visual Studio Code, and choose \"Dev Containers: Reopen in Container\".
4. In its terminal, `judge doctor` says whether anything is missing, and `judge run` judges your work.
";

pub fn readme(problems: &[Problem]) -> String {
    let sections = problems.iter().map(|problem| section(problem, problems.len()));
    Vec::from_iter(sections.chain([OTHER_SYSTEMS.into()])).join("\n")
}

fn section(problem: &Problem, problems: usize) -> String {
    let (name, layout) = (&problem.name, Layout::new(&problem.name, problems));
    let run = if problems > 1 { format!("judge run {name}") } else { "judge run".into() };
    let mut text = format!(
        "# {name}\n\n\
         1. Put your solution in `solutions/{name}/`. If it has several files, give them a folder of their own in there.\n\
         2. Run `{run}` in this folder or in your solution's. It explains the first failure; `{run} --case NAME` tries one case.\n"
    );
    if !problem.submissions.starter.is_empty() {
        let folder = layout.folder("starter");
        text += &format!("\nStart from a copy of what is in `{folder}/`, and keep the names of its files.\n");
    }
    if !problem.submissions.provided.is_empty() {
        let folder = layout.folder("provided");
        text +=
            &format!("\nThe files in `{folder}/` are added to yours, and replace any of the same name.\n");
    }
    if !problem.cases.iter().all(|case| problem.hands_out(case)) {
        text += "\nYour work is also graded on cases that are not here.\n";
    }
    text
}

/// A problem's keys that are secret, or that name what is. All others are kept.
const LEFT_OUT: [&str; 10] = [
    "statement",
    "reference",
    "generator",
    "validator",
    "expect",
    "groups",
    "starter",
    "provide",
    "handout_files",
    "database",
];

/// The `judge.toml` is written from the values, so no comment survives.
/// Each problem comes with the keys that name files in their new places.
pub fn rewrite(config: &Path, problems: Vec<(&Problem, Table)>) -> Result<String> {
    let text = if config.exists() { read_text(config).or_bad_file(config)? } else { String::new() };
    let mut given: Table = toml::from_str(&text).or_bad_file(config)?;
    let (mut defaults, mut all) = (take(&mut given, "defaults"), take(&mut given, "problems"));
    defaults.retain(|key, _| !LEFT_OUT.contains(&key));
    let mut kept = Table::new();
    for (problem, moved) in problems {
        let mut own = take(&mut all, &problem.name);
        own.retain(|key, _| !LEFT_OUT.contains(&key));
        for (key, value) in moved {
            let value = match (value, own.remove(&key).or(defaults.get(&key).cloned())) {
                (Value::Table(changes), Some(Value::Table(table))) => {
                    Value::Table(table.into_iter().chain(changes).collect())
                }
                (value, _) => value,
            };
            own.insert(key, value);
        }
        own.insert("groups".into(), groups(problem).into());
        kept.insert(problem.name.clone(), own.into());
    }
    // A default that every problem replaces may name another problem's program.
    let is_replaced = |key: &str| kept.values().all(|own| own.get(key).is_some());
    defaults.retain(|key, _| !(["checker", "interactor", "suite"].contains(&key) && is_replaced(key)));
    let tables = [("defaults", defaults), ("languages", take(&mut given, "languages")), ("problems", kept)];
    let tables = tables.into_iter().filter(|(_, table)| !table.is_empty());
    let written = toml::to_string(&Table::from_iter(tables.map(|(key, table)| (key.into(), table.into()))));
    Ok(format!("schema = 1\nhandout = true\n\n{}", written.or_judge("writing judge.toml")?))
}

fn take(table: &mut Table, key: &str) -> Table {
    if let Some(Value::Table(inner)) = table.remove(key) { inner } else { Table::new() }
}

/// Each visible case keeps the worth that it has for the grader.
fn groups(problem: &Problem) -> Table {
    let mut counts = vec![(0.0, 0.0); problem.groups.len()];
    for case in &problem.cases {
        counts[case.group].0 += if problem.hands_out(case) { 1.0 } else { 0.0 };
        counts[case.group].1 += 1.0;
    }
    let (scorer, mut tables) = (Scorer::new(problem), Table::new());
    for (index, group) in problem.groups.iter().enumerate().filter(|(index, _)| counts[*index].0 > 0.0) {
        let (visible, all) = counts[index];
        let (mut table, mut points) = (
            Table::new(),
            match group.points {
                Points::Fixed(points) => points,
                _ => scorer.unrounded_points(index).unwrap_or(0.0),
            },
        );
        match group.scoring {
            Scoring::Each => points *= visible / all,
            Scoring::All => table.extend([("scoring".into(), "all".into())]),
            Scoring::Min => table.extend([("scoring".into(), "min".into())]),
        }
        table.insert(
            "points".into(),
            if points.fract() == 0.0 { (points as i64).into() } else { points.into() },
        );
        if group.bonus {
            table.insert("bonus".into(), true.into());
        }
        let required = group.requires.iter().filter(|&&other| counts[other].0 > 0.0);
        let required = Vec::from_iter(required.map(|&other| problem.groups[other].name.as_str()));
        if !required.is_empty() {
            table.insert("requires".into(), required.into());
        }
        tables.insert(group.name.clone(), table.into());
    }
    tables
}
