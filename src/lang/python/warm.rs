//! What an interpreter may load before it forks a program's runs.

use std::collections::BTreeSet;

use super::{GRAMMAR, calls, notebook, suite};
use crate::model::warm::{Serving, WarmPlan, WarmStart};
use crate::syntax::tree::{Syntax, children};
use crate::text::file_name;
use crate::toolchain::plan::BuildPlan;

const SERVER: [(&str, &str); 3] = [
    ("sitecustomize.py", include_str!("warm/sitecustomize.py")),
    ("judge_server.py", include_str!("warm/judge_server.py")),
    ("judge_shutdown.py", include_str!("warm/judge_shutdown.py")),
];

/// Only for a program that ends as a script does. A driver ends its process itself.
const PROBE: (&str, &str) = ("judge_probe.py", include_str!("warm/judge_probe.py"));

/// Importing these reads nothing of the run, and leaves nothing that a fork would spoil.
const FORKABLE: &str = "__future__ abc array bisect cmath collections collections.abc copy csv dataclasses datetime \
    decimal enum fractions functools heapq io itertools json math numbers numpy operator os os.path pathlib pprint \
    queue random re statistics string sys textwrap threading time typing unittest";
/// These are loaded at every start, so naming them would only keep programs from sharing a server.
const LOADED: [&str; 6] = ["abc", "io", "os", "os.path", "sys", "time"];

pub fn plan(plan: &BuildPlan) -> Option<WarmPlan> {
    // With a path of its own, a program's files take part in the interpreter's start.
    let has_own_path = plan.launch.run_env.iter().any(|variable| variable.starts_with("PYTHONPATH="));
    if has_own_path || !file_name(plan.run.first()?.as_ref()).starts_with("python") {
        return None;
    }
    if let Some(driver) = suite::driver_modules(plan) {
        // The driver loads all of these before the solution's folder is on its path, so no file can hide one.
        let names = Vec::from_iter(driver.iter().map(|module| module.0));
        return Some(WarmPlan {
            start: forking(&names, [&SERVER, &driver[..]].concat()),
            note: String::new(),
        });
    }
    let main = plan.file(&plan.main)?;
    let cells = notebook::code_in(main);
    let code = cells.as_deref().map_or_else(|| main.text(), Into::into);
    let mut modules =
        if code.contains("import") { leading_imports(&GRAMMAR.parse(&code)?) } else { Vec::new() };
    let mut files = SERVER.to_vec();
    if cells.is_some() {
        files.push(notebook::RUNNER);
        modules.push(notebook::RUNNER.0.into());
    }
    if calls::makes_calls(plan) {
        files.extend(calls::DRIVER);
        modules.extend(calls::DRIVER.map(|module| module.0.into()));
    } else {
        files.push(PROBE);
    }
    let parts = plan.files.iter().flat_map(|file| file.name.split('/'));
    let own_modules = BTreeSet::from_iter(parts.filter_map(|part| part.split('.').next()));
    let mut start = forking(&Vec::from_iter(modules.iter().map(String::as_str)), files);
    start.env.extend(calls::makes_calls(plan).then(|| "JUDGE_DRIVER=judge_call_driver".into()));
    Some(WarmPlan { start, note: Vec::from_iter(own_modules).join("/") })
}

fn forking(modules: &[&str], files: Vec<(&'static str, &'static str)>) -> WarmStart {
    // Each child would otherwise look up again every C function that its parent has not called.
    let env =
        vec!["PYTHONPATH=.".into(), "LD_BIND_NOW=1".into(), format!("JUDGE_PRELOAD={}", modules.join(" "))];
    WarmStart { serving: Serving::Forks, env, files }
}

/// What a script imports before it does anything else, so that loading it earlier changes nothing.
fn leading_imports(syntax: &Syntax) -> Vec<String> {
    let mut modules = Vec::new();
    for statement in children(syntax.root()) {
        let parts = children(statement);
        let names = match statement.kind() {
            "comment" => Vec::new(),
            "expression_statement" if parts.len() == 1 && parts[0].kind() == "string" => {
                if children(parts[0]).iter().any(|part| part.kind() == "interpolation") {
                    break;
                }
                Vec::new()
            }
            "future_import_statement" => vec!["__future__"],
            "import_from_statement" => vec![syntax.field(statement, "module_name")],
            "import_statement" => Vec::from_iter(
                parts.iter().map(|&name| syntax.text(name.child_by_field_name("name").unwrap_or(name))),
            ),
            _ => break,
        };
        for name in names {
            if !FORKABLE.split(' ').any(|forkable| forkable == name) {
                return modules;
            } else if !LOADED.contains(&name) && !modules.iter().any(|known| known == name) {
                modules.push(name.to_owned());
            }
        }
    }
    modules
}
