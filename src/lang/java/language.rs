//! How Java programs are found, built and run.

use std::path::{Path, PathBuf};

use super::calls::JavaCalls;
use super::class_archives::{FOR_JAVA, FOR_JAVAC};
use super::packages::agree_with;
use super::project::{complete, outline, public_class};
use super::servers::{FOR_BUILDS, FOR_RUNS, JAVAC};
use super::warm;
use crate::lang::registry::BuiltIn;
use crate::lang::traits::call_driver::CallDriver;
use crate::lang::traits::conventions::Conventions;
use crate::lang::traits::language::Language;
use crate::lang::traits::optional::{FastStart, Instruments, TreeReader};
use crate::model::language::LanguageSettings;
use crate::model::warm::WarmPlan;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Grammar, Syntax};
use crate::text::{file_name, stem};
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::{BuildFile, BuildPlan};
use crate::toolchain::probe::ask;
use crate::toolchain::shared_work::SharedWork;

pub struct Java;
inventory::submit!(BuiltIn(&Java));

impl Language for Java {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "java",
            "java",
            JAVAC,
            &format!("{JVM} -cp {{dir}} {{class}}"),
            "apt install default-jdk-headless",
        )
    }

    fn grammar(&self) -> Option<Grammar> {
        Some(tree_sitter_java::LANGUAGE.into())
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        let (given, own): (Vec<_>, Vec<_>) = plan
            .files
            .iter_mut()
            .filter(|file| plan.sources.contains(&file.name))
            .partition(|file| plan.provided.contains(&file.name));
        agree_with(&Vec::from_iter(given.into_iter().map(|file| &*file)), &mut { own });
        complete(plan, self.grammar());
    }

    fn call_driver(&self) -> Option<&'static dyn CallDriver> {
        Some(&JavaCalls)
    }

    fn sample(&self) -> Option<&'static str> {
        Some("public class Main { public static void main(String[] a) { System.out.println(\"ok\"); } }")
    }

    fn file_stem(&self, file: &BuildFile, is_alone: bool) -> String {
        let class = Syntax::parse(self.grammar(), &file.text())
            .and_then(|syntax| public_class(&syntax))
            .filter(|name| name.len() < 200);
        class.unwrap_or_else(|| if is_alone { "main".into() } else { stem(&file.name) })
    }

    fn cost(&self) -> u8 {
        3
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            project_files: &["pom.xml", "build.gradle", "build.gradle.kts"],
            input_marks: &["System.in"],
            unit_test_marks: &["org.junit"],
            links_one_main: false,
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }

    fn fast_start(&self) -> &dyn FastStart {
        self
    }

    fn instruments(&self) -> &dyn Instruments {
        self
    }

    fn tree_reader(&self) -> &dyn TreeReader {
        self
    }
}

impl ToolOwner for Java {
    fn owns_tool(&self, name: &str) -> bool {
        ["java", "javac"].contains(&name)
    }

    fn locate_tool(&self, name: &str, found: &Path) -> Option<PathBuf> {
        if found.canonicalize().ok()?.with_file_name("../release").exists() {
            return Some(found.into());
        }
        let settings =
            ask(found, &[if name == "java" { "-XshowSettings" } else { "-J-XshowSettings" }, "-version"])?;
        let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "))?;
        Some(Path::new(home).join("bin").join(name))
    }

    /// Distributions link the JDK's configuration into /etc.
    fn tool_reads(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir("/etc").into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| file_name(path).starts_with("java")).collect()
    }

    /// A class must run on the JDK that compiled it, whichever `java` comes first on PATH.
    fn adapt_runtime(&self, plan: &mut BuildPlan) {
        let beside = plan.compile.first().map(|compiler| Path::new(compiler).with_file_name("java"));
        if let Some(java) = beside.filter(|java| plan.run[0] == "java" && java.exists()) {
            plan.run[0] = java.to_string_lossy().into_owned();
        }
    }
}

impl FastStart for Java {
    fn shared_work(&self) -> &'static [SharedWork] {
        &[FOR_JAVAC, FOR_JAVA, FOR_BUILDS, FOR_RUNS]
    }

    fn can_run_warm(&self) -> bool {
        true
    }

    fn warm_plan(&self, plan: &BuildPlan, built: &Path) -> Option<WarmPlan> {
        warm::plan(plan, built)
    }
}

impl Instruments for Java {
    fn count_tolerance(&self) -> Result<f64, &'static str> {
        Err("the JVM compiles on other threads as it runs, so its counts are not steady")
    }
}

impl TreeReader for Java {
    fn outline(&self, name: &str, syntax: &Syntax) -> Outline {
        outline(name, syntax)
    }
}

/// The JVM ignores TMPDIR, and the working folder is the only one that every sandbox level lets it write.
pub const JVM: &str = "java -XX:+UseSerialGC -XX:-UsePerfData -Xss{stack_mb}m -Xmx{memory_mb}m -Xms{young_mb}m \
                       -XX:MaxNewSize={young_mb}m -Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -DONLINE_JUDGE=true";
