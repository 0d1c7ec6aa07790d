//! How Rust programs are found, built and run.

use std::path::{Path, PathBuf};

use super::GRAMMAR;
use super::calls::RustCalls;
use super::hints::HINTS;
use crate::lang::traits::language::{Conventions, Instruments, Language};
use crate::model::language::LanguageSettings;
use crate::syntax::outline::{Outline, Start};
use crate::syntax::tree::{Syntax, children};
use crate::text::stem;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildFile;
use crate::toolchain::tool::ask_path;

pub const RUST: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "rust",
            "rs",
            "rustc -O --edition 2021 --crate-name main -C strip=debuginfo --cfg ONLINE_JUDGE -o {exe} {main}",
            "{exe}",
            "rustup toolchain install stable",
        )
    },
    grammar: Some(GRAMMAR),
    complete_plan: super::cargo::follow_manifest,
    call_driver: Some(&RustCalls),
    sample: Some("//! Prints ok.\nfn main() { println!(\"ok\"); }\n"),
    cost: 1,
    conventions: Conventions {
        project_files: &["Cargo.toml", "Cargo.lock"],
        input_marks: &["stdin"],
        computed_load_marks: &["#[path", "include!"],
        ..Conventions::NONE
    },
    outline,
    tools: ToolOwner {
        owns_tool: |name| ["rustc", "cargo"].contains(&name),
        locate_tool,
        prepare_own_build,
        compiler_needs: |_| Some("cc"),
        ..ToolOwner::NONE
    },
    instruments: Instruments {
        debug_flags: ["-g", "-Cdebug-assertions=on -Coverflow-checks=on"],
        count_tolerance: Ok(0.01),
        ..Instruments::NONE
    },
    hints: HINTS,
    ..Language::PLAIN
};

fn outline(name: &str, syntax: &Syntax) -> Outline {
    let has_main = children(syntax.root())
        .into_iter()
        .any(|item| item.kind() == "function_item" && syntax.field(item, "name") == "main");
    let is_aside = name.split('/').any(|part| ["build.rs", "examples", "benches"].contains(&part));
    let modules = syntax.of_kind(&["mod_item"]).map(|item| vec![syntax.field(item, "name").to_owned()]);
    let start = match (has_main, is_aside) {
        (false, _) => Start::Never,
        (true, true) => Start::SwitchedOff,
        (true, false) => Start::Always,
    };
    let library = has_main.then(|| vec!["lib".into()]);
    let module = stem(name.strip_suffix("/mod.rs").unwrap_or(name));
    Outline {
        start,
        imports: modules.chain(library).collect(),
        importable_as: vec![module],
        ..Outline::default()
    }
}

fn locate_tool(name: &str, found: &Path) -> Option<PathBuf> {
    let real = ask_path(&found.with_file_name("rustc"), &["--print", "sysroot"])
        .map(|top| top.join("bin").join(name));
    if name == "cargo" { real.filter(|real| real.is_file()).or(Some(found.into())) } else { real }
}

fn prepare_own_build(files: &mut Vec<BuildFile>) -> Option<&'static str> {
    super::cargo::restore_vendored(files);
    Some(r#"export CARGO_NET_OFFLINE=true CARGO_HOME="$HOME/.cache/cargo""#)
}
