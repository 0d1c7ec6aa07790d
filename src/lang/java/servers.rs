//! The JVMs that the judge starts once: one that runs a program, and one that compiles many.

use std::path::Path;

use super::class_archives::starts_with;
use crate::text::{extension, file_name};
use crate::toolchain::plan::{BuildPlan, OUTPUT, insert_flags};
use crate::toolchain::shared_work::{SharedWork, Stage};

pub const JAVAC: &str = "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Xss64m \
                         -proc:none -encoding UTF-8 -d {dir} {sources}";

pub const PROGRAM_SERVER: &str = "JudgeWarmProgram";
const KEPT: &str = "classes";

pub const FOR_RUNS: SharedWork = SharedWork {
    stage: Stage::WarmRun,
    helps: |_| true,
    is_most_of_a_build: false,
    source: include_str!("warm/JudgeWarmProgram.java"),
    command: |plan| Some(plan.compile.clone()),
    made: "",
    kept: KEPT,
    apply: |command, folder| {
        // The program's folder and its class become the server's arguments.
        let at = command.len().saturating_sub(2);
        command.splice(at..at, [format!("{folder}/{KEPT}"), PROGRAM_SERVER.into()]);
        // Code that earlier runs made hot would throw exceptions with no message.
        insert_flags(command, ["-XX:-OmitStackTraceInFastThrow"]);
    },
};

pub const FOR_BUILDS: SharedWork = SharedWork {
    stage: Stage::SharedCompiler,
    helps: is_plain_build,
    source: include_str!("warm/JudgeCompiler.java"),
    apply: |command, folder| {
        let java = Path::new(&command[0]).with_file_name("java").to_string_lossy().into_owned();
        // With a smaller stack and heap than javac's own, it builds nothing that javac could not.
        let flags = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xss2m -Xmx256m -Xmn16m -cp";
        let (classes, server) = (format!("{folder}/{KEPT}"), "JudgeCompiler".into());
        *command =
            [java].into_iter().chain(flags.split(' ').map(String::from)).chain([classes, server]).collect();
    },
    ..FOR_RUNS
};

/// The judge's own command, with nothing in the folder that javac would find for itself.
fn is_plain_build(plan: &BuildPlan) -> bool {
    let usual = JAVAC.split_whitespace().skip(1).map(|word| if word == "{dir}" { OUTPUT } else { word });
    let usual = usual.filter(|word| *word != "{sources}").chain(plan.sources.iter().map(String::as_str));
    let is_seen = |name: &String| match &*extension(Path::new(name)) {
        "java" => plan.sources.contains(name) && file_name(name.as_ref()) != "module-info.java",
        kind => kind != "class",
    };
    starts_with(&plan.compile, "javac")
        && plan.compile[1..].iter().eq(usual)
        && plan.launch.first_step.is_empty()
        && !plan.product.in_place
        && plan.files.iter().all(|file| is_seen(&file.name))
}
