//! SQL, as `sqlite3` runs it.

use super::traits::hints::Hints;
use super::traits::language::{Conventions, Language};
use crate::model::case::{DATABASE, DATABASE_SCRIPT};
use crate::model::language::LanguageSettings;
use crate::toolchain::plan::{BuildFile, BuildPlan};

/// On standard error, around the loading of the database, whose faults are not the solution's.
const LOADING: &str = "judge: loading the database\n";
const LOADED: &str = "judge: loaded the database\n";

pub const SQL: Language = Language {
    defaults: || {
        let run = format!(
            "sqlite3 -batch -bail -list -noheader -nullvalue NULL -init {{dir}}/.load -cmd '.read \"{{main}}\"' {DATABASE}"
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
             SELECT count(*) FROM sqlite_master;\n.output stderr\n.print {LOADED}.output stdout\n"
    );
    plan.product.resources.push(BuildFile { name: ".load".into(), bytes: load.into() });
    // The case's database takes the place of one of these.
    plan.data.retain(|file| ![DATABASE, DATABASE_SCRIPT].contains(&file.name.as_str()));
    plan.data
        .extend([DATABASE, DATABASE_SCRIPT].map(|name| BuildFile { name: name.into(), bytes: Vec::new() }));
}

fn setup_fault(stderr: &[u8]) -> Option<&'static str> {
    (stderr.starts_with(LOADING.as_bytes()) && memchr::memmem::find(stderr, LOADED.as_bytes()).is_none())
        .then_some("the case's `database` did not load; correct it, or raise the limits")
}
