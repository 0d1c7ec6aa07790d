//! How Java programs are found, built and run.

use std::path::{Path, PathBuf};

use super::GRAMMAR;
use super::calls::JavaCalls;
use super::class_archives::{FOR_JAVA, FOR_JAVAC};
use super::hints::HINTS;
use super::packages::agree_with;
use super::project::{complete, outline, public_class};
use super::warm::{self, FOR_BUILDS, FOR_RUNS, JAVAC};
use crate::lang::traits::language::{Conventions, FastStart, Instruments, Language};
use crate::model::language::LanguageSettings;
use crate::text::{file_name, stem};
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::{BuildFile, BuildPlan};
use crate::toolchain::tool::ask;

pub const JAVA: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "java",
            "java",
            JAVAC,
            &format!("{JVM} -cp {{dir}} {{class}}"),
            "apt install default-jdk-headless",
        )
    },
    grammar: Some(GRAMMAR),
    complete_plan,
    call_driver: Some(&JavaCalls),
    sample: Some("public class Main { public static void main(String[] a) { System.out.println(\"ok\"); } }"),
    file_stem,
    cost: 3,
    conventions: Conventions {
        project_files: &["pom.xml", "build.gradle", "build.gradle.kts"],
        input_marks: &["System.in"],
        unit_test_marks: &["org.junit"],
        links_one_main: false,
        ..Conventions::NONE
    },
    outline,
    tools: ToolOwner {
        owns_tool: |name| ["java", "javac"].contains(&name),
        locate_tool,
        tool_reads,
        adapt_runtime,
        ..ToolOwner::NONE
    },
    fast_start: FastStart {
        shared_work: &[FOR_JAVAC, FOR_JAVA, FOR_BUILDS, FOR_RUNS],
        can_run_warm: true,
        shares_a_process: true,
        warm_plan: warm::plan,
    },
    instruments: Instruments {
        count_tolerance: Err("the JVM compiles on other threads as it runs, so its counts are not steady"),
        ..Instruments::NONE
    },
    hints: HINTS,
    ..Language::PLAIN
};

fn complete_plan(plan: &mut BuildPlan) {
    let (given, own): (Vec<_>, Vec<_>) = plan
        .files
        .iter_mut()
        .filter(|file| plan.sources.contains(&file.name))
        .partition(|file| plan.provided.contains(&file.name));
    agree_with(&Vec::from_iter(given.into_iter().map(|file| &*file)), &mut { own });
    complete(plan);
}

fn file_stem(file: &BuildFile, is_alone: bool) -> String {
    let class =
        GRAMMAR.parse(&file.text()).and_then(|syntax| public_class(&syntax)).filter(|name| name.len() < 200);
    class.unwrap_or_else(|| if is_alone { "main".into() } else { stem(&file.name) })
}

fn locate_tool(name: &str, found: &Path) -> Option<PathBuf> {
    if found.canonicalize().ok()?.with_file_name("../release").exists() {
        return Some(found.into());
    }
    let settings =
        ask(found, &[if name == "java" { "-XshowSettings" } else { "-J-XshowSettings" }, "-version"])?;
    let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "))?;
    Some(Path::new(home).join("bin").join(name))
}

/// Distributions link the JDK's configuration into /etc.
fn tool_reads() -> Vec<PathBuf> {
    let entries = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| file_name(path).starts_with("java")).collect()
}

/// A class must run on the JDK that compiled it, whichever `java` comes first on PATH.
fn adapt_runtime(plan: &mut BuildPlan) {
    let beside = plan.compile.first().map(|compiler| Path::new(compiler).with_file_name("java"));
    if let Some(java) = beside.filter(|java| plan.run[0] == "java" && java.exists()) {
        plan.run[0] = java.to_string_lossy().into_owned();
    }
}

/// The JVM ignores TMPDIR, and the working folder is the only one that every sandbox level lets it write.
pub const JVM: &str = "java -XX:+UseSerialGC -XX:-UsePerfData -Xss{stack_mb}m -Xmx{memory_mb}m -Xms{young_mb}m \
                       -XX:MaxNewSize={young_mb}m -Dfile.encoding=UTF-8 -Djava.io.tmpdir={home} -Duser.home={home} -DONLINE_JUDGE=true";
