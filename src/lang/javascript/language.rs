//! How JavaScript programs are found, built and run.

use super::GRAMMAR;
use super::calls::JavaScriptCalls;
use super::hints::HINTS;
use crate::lang::traits::call_driver::CallDriver;
use crate::lang::traits::language::{Conventions, Language};
use crate::model::language::LanguageSettings;
use crate::syntax::outline::{Outline, Start};
use crate::syntax::tree::{Syntax, below};
use crate::text::file_names::{folder_of, joined, without_extension};
use crate::text::stem;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::{BuildFile, BuildPlan, insert_flags};
use crate::toolchain::tool::ask_path;

pub const JAVASCRIPT: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "javascript",
            "js mjs cjs",
            "node --check {main}",
            "node --stack-size={stack_kb} --max-old-space-size={heap_mb} --max-semi-space-size={semi_mb} {main}",
            "apt install nodejs",
        )
    },
    grammar: Some(GRAMMAR),
    call_driver: Some(&JavaScriptCalls),
    sample: Some("console.log('ok')"),
    // Node stops if that file exists and cannot be read.
    environment: &["OPENSSL_CONF=/dev/null"],
    conventions: Conventions {
        project_files: &["package.json"],
        input_marks: &["stdin", "readFileSync(0"],
        unit_test_marks: &["node:test", "describe("],
        computed_load_marks: &["__dirname", "import.meta"],
        is_script: true,
        ..Conventions::NONE
    },
    outline,
    tools: ToolOwner {
        owns_tool: |name| name == "node",
        locate_tool: |_, found| ask_path(found, &["-p", "process.execPath"]),
        adapt_runtime,
        ..ToolOwner::NONE
    },
    hints: HINTS,
    ..Language::PLAIN
};

fn outline(name: &str, syntax: &Syntax) -> Outline {
    let named = |node: tree_sitter::Node| match node.kind() {
        "import_statement" | "export_statement" => Some(syntax.field(node, "source")),
        "call_expression" if ["require", "import"].contains(&syntax.field(node, "function")) => {
            Some(syntax.field(node, "arguments"))
        }
        _ => None,
    };
    let paths = syntax
        .nodes()
        .filter_map(named)
        .map(|path| path.trim_matches(['(', ')', ' ', '"', '\'', '`']))
        .filter(|path| path.starts_with('.'));
    let paths = Vec::from_iter(paths);
    let foreign_modules = paths.iter().map(|path| stem(path)).collect();
    let imports = paths
        .into_iter()
        .filter_map(|path| joined(folder_of(name), path))
        .map(|path| vec![path.clone(), format!("{path}/index")]);
    let is_settings = name.contains(".config.");
    let mut top = below(syntax.root(), |node| {
        !["statement_block", "class_body", "arrow_function"].contains(&node.kind())
    });
    let acts = syntax.root().has_error()
        || top.any(|node| node.kind() == "call_expression" && syntax.field(node, "function") != "require");
    Outline {
        start: if is_settings {
            Start::Never
        } else if acts {
            Start::Acts
        } else {
            Start::Idle
        },
        declares: JavaScriptCalls.defined(syntax).into_iter().collect(),
        foreign_modules,
        imports: imports.collect(),
        importable_as: vec![name.into(), without_extension(name).into()],
        ..Outline::default()
    }
}

fn adapt_runtime(plan: &mut BuildPlan) {
    insert_flags(&mut plan.run, ["--require", "{dir}/.blocking.cjs"]);
    plan.files.push(BuildFile { name: ".blocking.cjs".into(), bytes: include_bytes!("blocking.cjs").into() });
}
