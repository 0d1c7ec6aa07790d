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
/// The solution as it is run and as it was written, in the program's folder, and one part of it, in the working folder.
pub const MAIN: &str = ".solution.sql";
pub const WHOLE: &str = ".written.sql";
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
    let whole = plan.file(&plan.main).map(|file| file.text().into_owned()).unwrap_or_default();
    plan.product.resources.push(BuildFile { name: MAIN.into(), bytes: without_settings(&whole).into() });
    plan.product.resources.push(BuildFile { name: WHOLE.into(), bytes: whole.into() });
    plan.product.resources.push(BuildFile { name: ".load".into(), bytes: load.into() });
    // The case's database takes the place of one of these.
    plan.data.retain(|file| ![DATABASE, DATABASE_SCRIPT].contains(&file.name.as_str()));
    plan.data
        .extend([DATABASE, DATABASE_SCRIPT].map(|name| BuildFile { name: name.into(), bytes: Vec::new() }));
}

/// What `sqlite3` is to read of a script. Every line keeps its number.
pub fn without_settings(script: &str) -> String {
    let is_one_of = |line: &str, all: &str| {
        let command = line.strip_prefix('.').and_then(|rest| rest.split([' ', '\t', ';']).next());
        command.is_some_and(|word| word.len() > 1 && all.split(' ').any(|it| it.starts_with(word)))
    };
    let (mut read, mut is_in_statement) = (String::new(), false);
    for (line, is_code) in
        lines(script).take_while(|&(line, is_code)| !(is_code && is_one_of(line, "quit exit")))
    {
        // The shell takes a lone `/` or `go` for the end of a statement, as other databases' shells do.
        let is_misread = is_code
            && is_in_statement
            && ["/", "go"].iter().any(|word| line.trim().eq_ignore_ascii_case(word));
        read += if is_misread { "/**/" } else { "" };
        read += if is_code && is_one_of(line, SETTINGS) { "" } else { line };
        read.push('\n');
        let code = line.split("--").next().unwrap_or_default().trim();
        is_in_statement = if code.is_empty() { is_in_statement } else { !code.ends_with(';') };
    }
    read
}

/// Each line, with whether it starts outside any text and any `/* */`.
pub fn lines(script: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut open: Option<&str> = None;
    script.lines().flat_map(|line| line.split('\r')).map(move |line| {
        let is_code = open.is_none();
        let mut rest = if is_code && line.starts_with('.') { "" } else { line };
        while let Some(first) = rest.chars().next().filter(|_| open.is_some() || !rest.starts_with("--")) {
            let mut length = first.len_utf8();
            match open {
                Some(end) if rest.starts_with(end) => (open, length) = (None, end.len()),
                None if rest.starts_with("/*") => (open, length) = (Some("*/"), 2),
                None => open = ["'", "\""].into_iter().find(|quote| rest.starts_with(quote)),
                _ => {}
            }
            rest = &rest[length..];
        }
        (line, is_code)
    })
}

fn setup_fault(stderr: &[u8]) -> Option<&'static str> {
    (stderr.starts_with(LOADING.as_bytes()) && memchr::memmem::find(stderr, LOADED.as_bytes()).is_none())
        .then_some("the case's `database` did not load; correct it, or raise the limits")
}
