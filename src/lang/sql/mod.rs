//! SQL, as `sqlite3` runs it.

mod rows;

use super::traits::hints::Hints;
use super::traits::language::{Conventions, Language};
use crate::model::case::{DATABASE, DATABASE_SCRIPT};
use crate::model::language::LanguageSettings;
use crate::toolchain::plan::{BuildFile, BuildPlan};

/// On standard error, around the loading of the database, whose faults are not the solution's.
const LOADING: &str = "judge: loading the database\n";
const LOADED: &str = "judge: loaded the database\n";
/// The solution as it is run, in the program's folder, and one part of it, in the working folder.
pub const MAIN: &str = ".solution.sql";
pub const PART: &str = ".part.sql";
/// Commands of the shell that change how rows look, where they go, or which database is open.
const SETTINGS: &str = "mode headers separator nullvalue width echo changes timer stats eqp explain print output once open bail show prompt";

pub const SQL: Language = Language {
    defaults: || {
        let run = format!(
            "sqlite3 -batch -bail -init {{dir}}/.load -cmd '.read \"{{dir}}/{MAIN}\"' -cmd '.print {}' {DATABASE}",
            rows::CHECK
        );
        LanguageSettings::built_in("sql", "sql", "", &run, "apt install sqlite3")
    },
    sample: Some("SELECT 'ok';"),
    conventions: Conventions {
        often_data: &["sql"],
        loads_from_working_folder: true,
        is_script: true,
        ..Conventions::NONE
    },
    complete_plan,
    as_rows: Some(rows::as_rows),
    hints: Hints {
        own_frames: |text| text.replacen(LOADING, "", 1).replacen(LOADED, "", 1),
        setup_fault,
        crash_hints: &[
            ("no such (table|column)", "check the spelling against the schema; text goes in 'single quotes'"),
            ("ambiguous column name", "two tables have that column; write it as table.column"),
        ],
        ..Hints::NONE
    },
    ..Language::PLAIN
};

fn complete_plan(plan: &mut BuildPlan) {
    let load = format!(
        ".output stderr\n.print {LOADING}.output /dev/null\nPRAGMA synchronous = OFF;\n.read {DATABASE_SCRIPT}\n\
             SELECT count(*) FROM sqlite_master;\n.output stderr\n.print {LOADED}.output stdout\n\
             .headers off\n.mode quote\n.print {}\n",
        rows::SOLUTION
    );
    for file in plan.data.iter_mut().filter(|file| file.name.ends_with(".sql")) {
        file.bytes = without_settings(&file.text()).into();
    }
    let main = plan.file(&plan.main).map(|file| without_settings(&file.text())).unwrap_or_default();
    plan.product.resources.push(BuildFile { name: MAIN.into(), bytes: main.into() });
    plan.product.resources.push(BuildFile { name: ".load".into(), bytes: load.into() });
    // The case's database takes the place of one of these.
    plan.data.retain(|file| ![DATABASE, DATABASE_SCRIPT].contains(&file.name.as_str()));
    plan.data
        .extend([DATABASE, DATABASE_SCRIPT].map(|name| BuildFile { name: name.into(), bytes: Vec::new() }));
}

/// Every line keeps its number.
fn without_settings(script: &str) -> String {
    let command = |line: &'_ str| Some(line.strip_prefix('.')?.split([' ', '\t', ';']).next()?.to_owned());
    let is_one_of = |line: &str, all: &str| {
        command(line).is_some_and(|word| word.len() > 1 && all.split(' ').any(|it| it.starts_with(&word)))
    };
    let lines = script.lines().take_while(|line| !is_one_of(line, "quit exit"));
    lines.flat_map(|line| [if is_one_of(line, SETTINGS) { "" } else { line }, "\n"]).collect()
}

fn setup_fault(stderr: &[u8]) -> Option<&'static str> {
    (stderr.starts_with(LOADING.as_bytes()) && memchr::memmem::find(stderr, LOADED.as_bytes()).is_none())
        .then_some("the case's `database` did not load; correct it, or raise the limits")
}
