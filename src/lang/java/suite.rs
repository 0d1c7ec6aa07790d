//! Running JUnit. Each test file is compiled with the solution by itself, so that a run holds no
//! class of another, and a file that does not compile costs only its own tests.

use std::path::{Path, PathBuf};

use super::GRAMMAR;
use super::packages::agree_with;
use super::project::{declared_types, package, public_class};
use super::uncompiled::without_errors;
use crate::lang::traits::suite_driver::{SuiteDriver, TestFiles};
use crate::model::language::LanguageSettings;
use crate::model::suite::SuiteTarget;
use crate::text::{as_text, extension, file_name, stem};
use crate::toolchain::plan::{BuildFile, BuildPlan, Failure, insert_flags};

pub struct JunitDriver;

const DRIVER: [(&str, &str); 3] = [
    ("judge/suite/SuiteDriver.java", include_str!("suite/SuiteDriver.java")),
    ("judge/suite/Surroundings.java", include_str!("suite/Surroundings.java")),
    ("judge/suite/Words.java", include_str!("suite/Words.java")),
];
/// A solution's class in one of these would take the place of the real one.
const RESERVED: [&str; 5] = ["judge/suite/", "junit/", "org/junit/", "org/opentest4j/", "org/hamcrest/"];
const SYSTEM_FOLDER: &str = "/usr/share/java";
const SYSTEM_JARS: &str = "junit-platform-launcher junit-platform-engine junit-platform-commons junit-jupiter-api \
    junit-jupiter-engine junit-jupiter-params opentest4j apiguardian-api univocity-parsers";
/// The engine for JUnit 4 fails without JUnit 4 itself.
const VINTAGE_JARS: &str = "junit-vintage-engine junit4 hamcrest";

impl SuiteDriver for JunitDriver {
    fn language(&self) -> &'static str {
        "java"
    }

    fn packages(&self) -> &'static [&'static str] {
        &["default-jdk-headless", "junit5", "junit4"]
    }

    fn may_hold_tests(&self, name: &str, _: &[&str]) -> bool {
        self.compiles(name) && !name.ends_with("-info.java")
    }

    fn test_files_are(&self) -> &'static str {
        "Java sources in which JUnit finds tests"
    }

    fn goes_by_file_name(&self) -> bool {
        false
    }

    fn plan(
        &self,
        settings: &LanguageSettings,
        given: BuildPlan,
        target: &SuiteTarget,
    ) -> Result<BuildPlan, Failure> {
        let jars = jars(&settings.reads, SYSTEM_FOLDER.as_ref())?;
        let (mut code, mut data): (Vec<_>, Vec<_>) =
            given.files.into_iter().partition(|file| self.compiles(&file.name));
        data.retain(|file| !["class", "jar"].contains(&extension(&file.name).as_str()));
        code.retain(|file| given.sources.contains(&file.name));
        code.iter_mut().for_each(|file| file.bytes = as_text(&file.bytes));
        let (provided, own): (Vec<_>, Vec<_>) =
            code.into_iter().partition(|file| given.provided.contains(&file.name));
        let provided = Vec::from_iter(provided.into_iter().map(|file| in_its_package(file).0));
        let files = [placed(own, &Vec::from_iter(&provided)), provided.clone()].concat();
        let sources = Vec::from_iter(files.iter().map(|file| file.name.clone()));
        if sources.is_empty() {
            return Err(Failure::Compile("there is no Java source besides tests".into()));
        }
        let (mut compile, mut run) = (settings.compile.clone(), settings.run.clone());
        add_to_class_path(&mut compile, &jars);
        insert_flags(&mut compile, ["-sourcepath", "."]);
        add_to_class_path(&mut run, &format!("{jars}:{}", target.folder));
        // Most of a test's time is JUnit's own start, which the second compiler only lengthens.
        insert_flags(&mut run, ["-ea", "-XX:TieredStopAtLevel=1"]);
        let class = Some(DRIVER[0].0.trim_end_matches(".java").replace('/', "."));
        Ok(BuildPlan {
            main: sources[0].clone(),
            provided: provided.into_iter().map(|file| file.name).collect(),
            files,
            sources,
            class,
            compile,
            run,
            data,
            ..BuildPlan::default()
        })
    }

    fn compiles(&self, name: &str) -> bool {
        extension(name) == "java"
    }

    fn add_tests(&self, plan: &mut BuildPlan, TestFiles { files, chosen, .. }: TestFiles) {
        let (provided, own): (Vec<_>, Vec<_>) =
            std::mem::take(&mut plan.files).into_iter().partition(|file| plan.provided.contains(&file.name));
        plan.compile.retain(|word| !own.iter().any(|file| file.name == *word));
        plan.files = placed(own, &Vec::from_iter(files.iter().chain(&provided)));
        plan.compile.extend(plan.files.iter().map(|file| file.name.clone()));
        plan.files.extend(provided);
        // Every error is needed, and the sandbox keeps only the ends of standard error.
        insert_flags(&mut plan.compile, ["-Xmaxerrs", "2000", "-Xstdout", "/dev/stdout"]);
        plan.diagnosis.keeps_whole_message = true;
        let driver = DRIVER.map(|(name, text)| BuildFile { name: name.into(), bytes: text.into() });
        plan.compile.extend(driver.iter().map(|file| file.name.clone()));
        plan.driver.extend(driver.iter().map(|file| file.name.clone()));
        plan.files.extend(driver);
        for file in files.into_iter().filter(|file| !file.name.ends_with("module-info.java")) {
            let is_chosen = file.name == chosen;
            let (file, types) = in_its_package(file);
            if is_chosen {
                plan.run.push(types.join(","));
                plan.compile.push(file.name.clone());
            }
            plan.files.retain(|own| own.name != file.name);
            plan.files.push(file);
        }
    }

    fn do_without(&self, files: &mut [BuildFile], message: &str) -> bool {
        let changed = files.iter_mut().map(|file| {
            without_errors(&in_its_package(file.clone()).0, message).map(|text| file.bytes = text.into())
        });
        changed.flatten().count() > 0
    }
}

/// A student's sources, where the course's code and the compiler look for them.
fn placed(mut own: Vec<BuildFile>, course: &[&BuildFile]) -> Vec<BuildFile> {
    agree_with(course, &mut Vec::from_iter(&mut own));
    let placed = own.into_iter().map(|file| in_its_package(file).0);
    placed.filter(|file| !RESERVED.iter().any(|folder| file.name.starts_with(folder))).collect()
}

/// The file at the path where the compiler looks for it, and the types that it declares.
fn in_its_package(file: BuildFile) -> (BuildFile, Vec<String>) {
    let file = BuildFile { bytes: as_text(&file.bytes), ..file };
    let text = file.text().into_owned();
    let Some(syntax) = GRAMMAR.parse(&text) else {
        return (file, Vec::new());
    };
    let (types, own) = (declared_types(&syntax), stem(&file.name));
    let simple = Vec::from_iter(types.iter().filter_map(|name| name.rsplit('.').next()));
    let first = simple.first().filter(|_| !simple.contains(&own.as_str())).map(|name| name.to_string());
    let name = package(&syntax) + &public_class(&syntax).or(first).unwrap_or(own);
    let is_usable = name.len() < 240 && name.split('.').all(|part| !part.is_empty() && !part.contains('/'));
    let name = if is_usable { name.replace('.', "/") + ".java" } else { file.name };
    (BuildFile { name, bytes: file.bytes }, types)
}

fn add_to_class_path(command: &mut Vec<String>, entries: &str) {
    let flag = command.iter().position(|word| ["-cp", "-classpath", "--class-path"].contains(&word.as_str()));
    match flag.and_then(|at| command.get_mut(at + 1)) {
        Some(path) => *path = format!("{path}:{entries}"),
        None => insert_flags(command, ["-cp", entries]),
    }
}

/// The jars in the folders of `reads`, and the system's JUnit unless they hold one.
fn jars(reads: &[PathBuf], system: &Path) -> Result<String, Failure> {
    let entries = reads.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let mut jars = Vec::from_iter(entries.map(|entry| entry.path()).filter(|path| extension(path) == "jar"));
    jars.sort();
    let has_launcher = jars.iter().map(|jar| file_name(jar)).any(|name| {
        name.starts_with("junit-platform-launcher") || name.starts_with("junit-platform-console-standalone")
    });
    if !has_launcher {
        let installed = |names: &str| {
            let paths =
                Vec::from_iter(names.split_whitespace().map(|name| system.join(format!("{name}.jar"))));
            paths.iter().all(|path| path.is_file()).then_some(paths)
        };
        let missing = "JUnit 5 is not installed; apt install junit5, or put junit-platform-console-standalone.jar \
                       in a folder and name that with `reads` in [languages.java]";
        jars.extend(installed(SYSTEM_JARS).ok_or(Failure::MissingToolchain(missing.into()))?);
        jars.extend(installed(VINTAGE_JARS).unwrap_or_default());
    }
    Ok(Vec::from_iter(jars.iter().map(|jar| jar.to_string_lossy())).join(":"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn junit_is_missing_unless_the_system_or_the_problem_has_it() {
        let folder = tempfile::tempdir().unwrap();
        let find = || jars(&[folder.path().into()], folder.path());
        assert!(matches!(find(), Err(Failure::MissingToolchain(why)) if why.contains("apt install junit5")));
        let jar = folder.path().join("junit-platform-console-standalone-1.9.jar");
        std::fs::write(&jar, "").unwrap();
        assert_eq!(find().ok().as_deref(), jar.to_str());
    }
}
