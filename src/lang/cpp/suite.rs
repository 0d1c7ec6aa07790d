//! Running GoogleTest and Catch2. Each test file is compiled with the solution by itself, and the framework once.

use std::path::{Path, PathBuf};

use super::GRAMMAR;
use crate::lang::c::{HEADERS, find_headers, outline};
use crate::lang::traits::suite_driver::{SuiteDriver, TestFiles};
use crate::model::language::LanguageSettings;
use crate::model::suite::SuiteTarget;
use crate::syntax::outline::Start;
use crate::syntax::tree::Syntax;
use crate::text::file_names::without_extension;
use crate::text::{extension, file_name};
use crate::toolchain::plan::{BuildFile, BuildPlan, Failure};

pub enum CppDriver {
    Gtest,
    Catch2,
}

const DRIVER: &str = include_str!("suite_driver.cpp");
const WRAP_RUN: &str = "-Wl,--wrap=_ZN7testing8UnitTest3RunEv";
/// Optimising Catch2 would take longer than a build may.
const UNOPTIMISED: &str = "#pragma GCC optimize(\"O0\")\n#line 1\n";
const SOURCES: [&str; 5] = ["cpp", "cc", "cxx", "c++", "c"];
const OWN_CATCH: [&str; 3] = ["catch.hpp", "catch_amalgamated.hpp", "catch_amalgamated.cpp"];

fn is_catch(name: &str) -> bool {
    OWN_CATCH.contains(&file_name(name.as_ref()).as_str())
}

fn is_installed(header: &str, reads: &[PathBuf]) -> bool {
    let folders = ["/usr", "/usr/local"].map(PathBuf::from).into_iter().chain(reads.iter().cloned());
    folders.flat_map(|folder| [folder.join("include"), folder]).any(|folder| folder.join(header).exists())
}

impl SuiteDriver for CppDriver {
    fn language(&self) -> &'static str {
        "cpp"
    }

    fn packages(&self) -> &'static [&'static str] {
        match self {
            Self::Gtest => &["g++", "libgtest-dev", "libgmock-dev"],
            Self::Catch2 => &["g++", "catch2"],
        }
    }

    /// A source with a header of its own is a helper, which every test file is linked with.
    fn may_hold_tests(&self, name: &str, all: &[&str]) -> bool {
        let is_header = |other: &&str| {
            without_extension(other) == without_extension(name)
                && HEADERS.contains(&extension(other).as_str())
        };
        SOURCES.contains(&extension(name).as_str()) && !all.iter().any(is_header)
    }

    fn test_files_are(&self) -> &'static str {
        "C++ sources with no header of the same name"
    }

    /// A process of its own costs a compiled test next to nothing.
    fn runs_tests_apart(&self) -> bool {
        false
    }

    fn plan(
        &self,
        settings: &LanguageSettings,
        given: BuildPlan,
        _: &SuiteTarget,
    ) -> Result<BuildPlan, Failure> {
        if matches!(self, Self::Gtest) && !is_installed("gtest/gtest.h", &settings.reads) {
            return Err(Failure::MissingToolchain(
                "GoogleTest is not installed; apt install libgtest-dev".into(),
            ));
        }
        let (mut files, data): (Vec<_>, Vec<_>) =
            given.files.into_iter().partition(|file| self.compiles(&file.name));
        files.retain(|file| !is_catch(&file.name));
        let mut sources = Vec::from_iter(
            given.sources.into_iter().filter(|name| SOURCES.contains(&extension(name).as_str())),
        );
        files.iter_mut().filter(|file| file.text().contains("main")).for_each(rename_main);
        // Headers alone leave the compiler nothing to check yet.
        files.push(BuildFile { name: ".nothing.cpp".into(), bytes: Vec::new() });
        sources.push(".nothing.cpp".into());
        let compile = [&settings.compile[..], &["-fsyntax-only".into()]].concat();
        let mut plan = BuildPlan { files, sources, data, compile, ..BuildPlan::default() };
        complete(&mut plan);
        Ok(plan)
    }

    fn compiles(&self, name: &str) -> bool {
        SOURCES.iter().chain(HEADERS).any(|kind| *kind == extension(name))
    }

    fn support(&self, compile: &[String], files: &[BuildFile]) -> Option<BuildPlan> {
        let own = files.iter().filter(|file| is_catch(&file.name));
        let mut files =
            Vec::from_iter(own.map(|file| BuildFile { name: file_name(file.name.as_ref()), ..file.clone() }));
        files.push(BuildFile { name: "driver.cpp".into(), bytes: DRIVER.into() });
        let framework = if matches!(self, Self::Gtest) { "-DJUDGE_GTEST" } else { "-DJUDGE_CATCH" };
        let compile = [compile, &["-c", "-O0", "-w", framework].map(String::from)].concat();
        Some(BuildPlan { files, sources: vec!["driver.cpp".into()], compile, ..BuildPlan::default() })
    }

    fn add_tests(&self, plan: &mut BuildPlan, TestFiles { mut files, chosen, compile, support }: TestFiles) {
        let names = Vec::from_iter(files.iter().map(|file| file.name.clone()));
        let all = Vec::from_iter(names.iter().map(String::as_str));
        let is_helper = |name: &&String| {
            SOURCES.contains(&extension(name).as_str()) && !self.may_hold_tests(name, &all) && !is_catch(name)
        };
        plan.sources.extend(names.iter().filter(is_helper).cloned().chain([chosen.into()]));
        let is_chosen_or_runner = |file: &&BuildFile| file.name == chosen || is_runner(file);
        let has_own_main = files.iter().any(|file| file.name == chosen && has_main(file));
        let linked = Vec::from_iter(
            files.iter().filter(is_chosen_or_runner).filter(|it| it.name == chosen || !has_own_main),
        );
        let runners = linked.iter().map(|file| file.name.clone()).filter(|name| !plan.sources.contains(name));
        plan.sources.extend(Vec::from_iter(runners.take(1)));
        // Such a file holds Catch2 itself, so only the listener is added.
        let holds_catch = !names.iter().any(|name| name.contains("amalgamated"))
            && linked
                .iter()
                .any(|file| file.text().contains("CATCH_CONFIG_RUNNER") && file.text().contains("catch.hpp"));
        plan.sources.extend(
            plan.files
                .iter()
                .map(|file| file.name.clone())
                .filter(|name| plan.compile.windows(2).any(|it| it == ["c", name])),
        );
        for file in files.iter_mut().filter(|file| !is_catch(&file.name)) {
            // The framework's own code is linked in already.
            file.bytes = file.text().replace("CATCH_CONFIG_MAIN", "JUDGE_HAS_THE_MAIN").into();
            if holds_catch && file.text().contains("CATCH_CONFIG_RUNNER") {
                file.bytes = format!("{UNOPTIMISED}{}", file.text().trim_start_matches('\u{feff}')).into();
            }
        }
        let (has_own, uses_mocks) = (
            names.iter().any(|name| is_catch(name)),
            files.iter().any(|file| file.text().contains("gmock/")),
        );
        if matches!(self, Self::Catch2) && !has_own {
            files.push(BuildFile {
                name: ".catch/catch.hpp".into(),
                bytes: "#include <catch2/catch.hpp>\n".into(),
            });
        }
        plan.files.extend(files);
        (plan.main, plan.compile, plan.run) = (chosen.into(), compile, vec!["{dir}/program".into()]);
        complete(plan);
        if holds_catch {
            let own = names.iter().find(|name| is_catch(name));
            let header = own.map_or("<catch2/catch.hpp>".into(), |name| format!("\"{name}\""));
            plan.add_source(
                ".driver.cpp",
                &format!("{UNOPTIMISED}#define JUDGE_OWN_RUNNER {header}\n{DRIVER}"),
            );
        } else {
            plan.compile.extend(support.map(|folder| format!("{folder}/program")));
        }
        let is_version_3 = Path::new("/usr/include/catch2/catch_session.hpp").exists()
            || plan.compile.iter().any(|word| word == "-lCatch2");
        let libraries: &[&str] = match self {
            Self::Gtest if uses_mocks => &["-lgmock", "-lgtest", WRAP_RUN],
            Self::Gtest => &["-lgtest", WRAP_RUN],
            Self::Catch2 if is_version_3 && !has_own => &["-lCatch2"],
            Self::Catch2 => &[],
        };
        plan.compile.extend(libraries.iter().chain(&["-Wl,--wrap=main"]).map(|word| word.to_string()));
    }
}

fn has_main(file: &BuildFile) -> bool {
    GRAMMAR
        .parse(&file.text())
        .is_some_and(|syntax: Syntax| outline(&file.name, &syntax).start == Start::Always)
}

/// A source with the suite's `main` and no tests serves every test file.
fn is_runner(file: &BuildFile) -> bool {
    let text = file.text().replace("RUN_ALL_TESTS", "").replace("GTEST_", "");
    SOURCES.contains(&extension(&file.name).as_str())
        && !is_catch(&file.name)
        && !["TEST", "SCENARIO"].iter().any(|word| text.contains(word))
        && has_main(file)
}

/// A solution's own `main` must not take the place of the framework's.
fn rename_main(file: &mut BuildFile) {
    if has_main(file) {
        let text = file.bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&file.bytes);
        let name = format!("judge_main_{}", &blake3::hash(file.name.as_bytes()).to_hex()[..8]);
        file.bytes =
            [format!("#define main {name}\n#line 1\n").as_bytes(), text, b"\n#undef main\n"].concat();
    }
}

/// Finds the headers, and has C compiled as C.
fn complete(plan: &mut BuildPlan) {
    find_headers(plan, GRAMMAR);
    let is_c = |name: &mut String| extension(&*name) == "c";
    // Without that line, tests in C++ can call C only where it is compiled as C++ too.
    let is_cpp = !plan.run.is_empty()
        && !plan.files.iter().any(|file| !is_catch(&file.name) && file.text().contains("extern \"C\""));
    for name in Vec::from_iter(plan.sources.extract_if(.., |name| !is_cpp && is_c(name))) {
        plan.compile.extend(["-x", "c", &name, "-x", "none"].map(String::from));
    }
}
