//! The `suite` key, and the cases that its tests become.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::files::ConfiguredFiles;
use crate::lang::suite_driver;
use crate::model::case::Case;
use crate::model::error::{Blame, Result, refuse};
use crate::model::group::Points;
use crate::model::judging::Judging;
use crate::model::problem::{Problem, Reference};
use crate::model::source::{Purpose, Source};
use crate::model::source_file::SourceFile;
use crate::model::suite::{Isolate, Suite, SuiteKind, SuiteTarget, TestList};
use crate::submission::{self, Reader, files_below};
use crate::text::{file_name, read_text, real, stem};
use crate::workspace::config::schema::{ProblemConfig, SuiteConfig};
use crate::workspace::config::values::At;

/// A framework's own start counts, and that of JUnit takes about a second.
pub const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Lists a suite's tests by running the reference.
pub type ListTests<'a> = &'a dyn Fn(&Problem, &Suite, &Source) -> Result<TestList>;

/// Makes a suite of the problem if its settings have one. The reference is loaded afterwards.
pub fn configure(named: &ConfiguredFiles, settings: &ProblemConfig, problem: &mut Problem) -> Result<()> {
    let Some(config) = &settings.suite else { return Ok(()) };
    check_keys(named, settings, config)?;
    let path = named.existing(&config.path, &config.path)?;
    let error = |message: String| named.config.error(&config.path, message);
    if !path.is_dir() {
        return Err(error("`path` names a folder; put the tests in one of their own".into()));
    }
    let folder = file_name(&real(&path));
    let mut files = files_below(&path).map_err(|trouble| error(trouble.to_string()))?;
    let is_stored = settings.reference.is_none();
    files.retain(|file| !(is_stored && file.name == STORED_TESTS));
    let test_files =
        test_files(named, config, &files)?.iter().map(|name| format!("{folder}/{name}")).collect();
    files.iter_mut().for_each(|file| file.name = format!("{folder}/{}", file.name));

    let rules = &mut problem.submissions;
    if let Some(command) = &config.command {
        // As arguments of the shell's, no name of a file or a test is read as a command.
        rules.commands.run = Some(["sh", "-c", command, "suite"].map(String::from).into());
    }
    let mut target =
        SuiteTarget { kind: config.kind, folder, expected: Vec::new(), defines: BTreeMap::new() };
    let mut list = None;
    match &settings.reference {
        Some(reference) => {
            let (mut bare, place) = (rules.clone(), named.existing(reference, reference)?);
            if real(&place).starts_with(real(&path)) {
                return Err(error("solutions can read this folder, so move the reference out of it".into()));
            }
            (bare.purpose, bare.provided) = (Purpose::Suite(Arc::new(target.clone())), Vec::new());
            let source = Reader::new("", &bare, named.languages)
                .load(&place)
                .map_err(|trouble| named.config.error(reference, format!("{}: {trouble}", **reference)))?;
            target.defines = submission::definitions(&source, named.languages);
            target.expected = source.files.into_iter().map(|file| file.name).collect();
        }
        None if path.join(STORED_TESTS).exists() => {
            let stored = read_stored_tests(&path.join(STORED_TESTS), &files)?;
            (target.expected, target.defines, list) =
                (stored.solution_files, stored.solution_names, Some(stored.list));
        }
        None => {
            let message =
                "a suite needs `reference`, a solution that passes it, from which its tests are listed";
            return Err(named.config.error(config, message));
        }
    }
    let is_copy = |file: &&SourceFile| {
        let own = file_name(file.name.as_ref());
        named.languages.of_file(&own).is_some()
            && !own.starts_with("__")
            && target.expected.iter().any(|name| file_name(name.as_ref()) == own)
    };
    if let Some(copy) = files.iter().find(is_copy) {
        return Err(error(format!(
            "{} has the name of a file of the reference, and could be tested in place of a solution's; keep only one",
            copy.path.display()
        )));
    }
    rules.purpose = Purpose::Suite(Arc::new(target));
    let hidden = settings.groups.iter().flatten().filter(|(_, group)| group.hidden);
    let report = config.report.as_ref().map(|name| name.trim_end_matches('/').to_owned());
    let names_autograder = files
        .iter()
        .any(|file| named.languages.of_file(&file.name).is_some() && file.text().contains("/autograder"));
    problem.judging = Judging::Suite(Box::new(Suite {
        kind: config.kind,
        isolate: config.isolate,
        report: report.or((config.command.is_some() && config.list.is_none()).then(|| "report.xml".into())),
        build: config.build.clone(),
        lister: config.list.clone(),
        names_autograder,
        files,
        test_files,
        hidden_groups: hidden.map(|(name, _)| name.trim_matches('/').into()).collect(),
        list,
    }));
    (problem.data.path, problem.limits.cpu) = (path, TIME_LIMIT);
    Ok(())
}

fn check_keys(named: &ConfiguredFiles, settings: &ProblemConfig, config: &At<SuiteConfig>) -> Result<()> {
    let is_command = config.kind == SuiteKind::Command;
    let others = [
        ("checker", settings.checker.is_some()),
        ("interactor", settings.interactor.is_some()),
        ("generator", settings.generator.is_some()),
        ("validator", settings.validator.is_some()),
        ("signature", settings.signature.is_some()),
        ("input_file", settings.input_file.is_some()),
        ("output_file", settings.output_file.is_some()),
        ("run", settings.run.is_some()),
        ("build", settings.build.is_some() && !is_command),
    ];
    let is_plain = |name: &At<String>| {
        !name.is_empty() && Path::new(&**name).components().all(|part| matches!(part, Component::Normal(_)))
    };
    let fault = match others.iter().find(|other| other.1) {
        Some((key, _)) => format!("`{key}` has no use with this suite; remove it"),
        None if is_command && config.command.is_none() => {
            "this kind needs `command`, a line for the shell".into()
        }
        None if !is_command
            && ([&config.command, &config.build, &config.list].iter().any(|key| key.is_some())
                || config.report.is_some()) =>
        {
            "`command`, `build`, `list` and `report` go with kind = \"command\"".into()
        }
        None if config.isolate == Isolate::File && config.list.is_some() && config.report.is_none() => {
            "one exit code cannot judge each test of a file; add `report`, or remove `isolate`".into()
        }
        None if !config.report.iter().all(is_plain) => {
            "`report` is a path below the working folder, such as \"report.xml\"".into()
        }
        None => return Ok(()),
    };
    Err(named.config.error(config, fault))
}

fn test_files(named: &ConfiguredFiles, config: &SuiteConfig, files: &[SourceFile]) -> Result<Vec<String>> {
    let mut globs = Vec::new();
    for patterns in config.tests.iter() {
        for pattern in &patterns.0 {
            let glob = globset::Glob::new(pattern).map_err(|cause| named.config.error(patterns, cause))?;
            globs.push(glob.compile_matcher());
        }
    }
    let is_settings = |file: &&SourceFile| {
        ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"].contains(&file.name.as_str())
    };
    for file in files
        .iter()
        .filter(is_settings)
        .filter(|_| config.kind == SuiteKind::Pytest && config.tests.is_none())
    {
        // pytest's own setting. Its value ends at the next key or section.
        let text = file.text();
        let value = text
            .split_once("\npython_files")
            .and_then(|rest| Some(rest.1.split_once('=')?.1))
            .unwrap_or_default();
        let lines = value.lines().take_while(|line| !line.contains('=') && !line.starts_with('['));
        let patterns = lines
            .flat_map(|line| line.split([' ', '\t', ',', '"', '\'', '[', ']']))
            .filter(|word| word.contains(['*', '.']));
        globs.extend(patterns.filter_map(|pattern| {
            Some(globset::Glob::new(&format!("**/{pattern}")).ok()?.compile_matcher())
        }));
    }
    let (driver, all) =
        (suite_driver(config.kind), Vec::from_iter(files.iter().map(|file| file.name.as_str())));
    let holds_tests = |file: &&SourceFile| match driver {
        _ if !globs.is_empty() => globs.iter().any(|glob| glob.is_match(&file.name)),
        Some(driver) => driver.may_hold_tests(&file.name, &all),
        None => {
            named.languages.of_file(&file.name).is_some() && stem(&file.name).to_lowercase().contains("test")
        }
    };
    let mut names = Vec::from_iter(files.iter().filter(holds_tests).map(|file| file.name.clone()));
    names.sort_by(|a, b| crate::text::natural_order(&stem(a), &stem(b)));
    let fault = match () {
        () if names.is_empty() && !globs.is_empty() => "no file here matches `tests`".into(),
        () if names.is_empty() => format!(
            "there are no test files here; they are {}, or else matched by `tests`",
            driver.map_or("sources with `test` in their names", |driver| driver.test_files_are())
        ),
        () => return Ok(names),
    };
    Err(named.config.error(&config.path, fault))
}

/// Gives a problem that has a suite its cases. Returns whether it has one.
pub fn discover(problem: &mut Problem, list_tests: ListTests) -> Result<bool> {
    let Some(suite) = problem.judging.suite() else { return Ok(false) };
    let list = match (&problem.reference, &suite.list) {
        _ if problem.takes_tests() => return Ok(true),
        (Some(Reference::Program(reference)), _) => list_tests(problem, suite, reference)?,
        (_, Some(stored)) => stored.clone(),
        _ => refuse!("{} has a suite, so its reference must be a solution", problem.name),
    };
    problem.cases = list.tests.iter().map(|test| Case::of_unit_test(suite, test, &list.withheld)).collect();
    problem.judging = Judging::Suite(Box::new(Suite { list: Some(list), ..suite.clone() }));
    Ok(true)
}

/// Once a test states a weight, weights are points: a group with none of its own is worth their sum.
pub fn apply_weights(problem: &mut Problem) {
    let stated = Vec::from_iter(problem.cases.iter().map(|case| case.options.unit_test()?.test.weight));
    let is_weighted = stated.iter().any(Option::is_some);
    for (index, group) in problem.groups.iter_mut().enumerate().skip(1) {
        let mut own =
            Vec::from_iter(problem.cases.iter_mut().zip(&stated).filter(|case| case.0.group == index));
        group.hidden |= own.iter().all(|case| case.0.options.hidden == Some(true));
        let sum = own.iter().filter_map(|case| *case.1).sum::<f64>() + 0.0;
        if is_weighted && group.points == Points::Pooled {
            group.points = Points::Fixed(sum);
        }
        for (case, weight) in own.iter_mut().filter(|_| sum > 0.0) {
            Arc::make_mut(&mut case.options).weight = Some(weight.unwrap_or(0.0));
        }
    }
}

/// In the suite's folder.
pub const STORED_TESTS: &str = "tests.json";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct StoredTests {
    schema: u64,
    /// The names that the tests expect a solution's files to have.
    pub solution_files: Vec<String>,
    /// What the tests take from each of those files.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub solution_names: BTreeMap<String, BTreeSet<String>>,
    #[serde(flatten)]
    pub list: TestList,
}

/// What students may have of a suite.
pub struct VisibleSuite {
    /// Each is named from above the suite's folder, whose own name must be kept.
    pub files: Vec<SourceFile>,
    /// The text of [`STORED_TESTS`].
    pub stored_tests: String,
}

/// For a problem with its cases. A file that holds any hidden test is left out, with all its tests.
pub fn visible_suite(problem: &Problem) -> Option<VisibleSuite> {
    let (suite, Purpose::Suite(target)) = (problem.judging.suite()?, &problem.submissions.purpose) else {
        return None;
    };
    let whole = suite.list.as_ref()?;
    let tests = whole.tests.iter().filter(|test| !whole.withheld.contains(&test.file)).cloned().collect();
    let list = TestList { tests, ..TestList::default() };
    let visible = BTreeSet::from_iter(list.tests.iter().filter_map(|test| suite.path_of(&test.file)));
    let texts = Vec::from_iter(visible.into_iter().filter_map(|path| read_text(path).ok()));
    let mut solution_names = target.defines.clone();
    solution_names
        .values_mut()
        .for_each(|names| names.retain(|name| texts.iter().any(|text| text.contains(name))));
    let stored =
        StoredTests { schema: VERSION, solution_files: target.expected.clone(), solution_names, list };
    let stored_tests = serde_json::to_string_pretty(&stored).ok()? + "\n";
    Some(VisibleSuite { files: suite.files_without(whole.withheld.iter()), stored_tests })
}

pub fn read_stored_tests(path: &Path, files: &[SourceFile]) -> Result<StoredTests> {
    let value: serde_json::Value =
        serde_json::from_str(&read_text(path).or_bad_file(path)?).or_bad_file(path)?;
    if let Some(version) = value["schema"].as_u64().filter(|version| *version != VERSION) {
        refuse!(
            "{} has schema {version}, and this judge reads schema {VERSION}; upgrade the judge",
            path.display()
        );
    }
    let stored: StoredTests = serde_json::from_value(value).or_bad_file(path)?;
    if let Some(test) = stored.list.tests.iter().find(|test| !files.iter().any(|file| file.name == test.file))
    {
        refuse!("{} lists tests of {}, which is missing; put that file back", path.display(), test.file);
    }
    Ok(stored)
}
