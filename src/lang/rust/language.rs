//! How Rust programs are found, built and run.

use std::path::{Path, PathBuf};

use super::calls::RustCalls;
use crate::lang::registry::BuiltIn;
use crate::lang::traits::call_driver::CallDriver;
use crate::lang::traits::conventions::Conventions;
use crate::lang::traits::language::Language;
use crate::lang::traits::optional::{Instruments, TreeReader};
use crate::model::language::LanguageSettings;
use crate::syntax::outline::{Outline, Start};
use crate::syntax::tree::{Grammar, Syntax, children};
use crate::text::stem;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::{BuildFile, BuildPlan};
use crate::toolchain::probe::ask_path;

pub struct Rust;
inventory::submit!(BuiltIn(&Rust));

impl Language for Rust {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "rust",
            "rs",
            "rustc -O --edition 2021 --crate-name main -C strip=debuginfo --cfg ONLINE_JUDGE -o {exe} {main}",
            "{exe}",
            "rustup toolchain install stable",
        )
    }

    fn grammar(&self) -> Option<Grammar> {
        Some(tree_sitter_rust::LANGUAGE.into())
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        super::cargo::follow_manifest(plan, self.grammar());
    }

    fn call_driver(&self) -> Option<&'static dyn CallDriver> {
        Some(&RustCalls)
    }

    fn sample(&self) -> Option<&'static str> {
        Some("//! Prints ok.\nfn main() { println!(\"ok\"); }\n")
    }

    fn cost(&self) -> u8 {
        1
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            project_files: &["Cargo.toml", "Cargo.lock"],
            vendor_folder: Some("vendor"),
            input_marks: &["stdin"],
            computed_load_marks: &["#[path", "include!"],
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }

    fn instruments(&self) -> &dyn Instruments {
        self
    }

    fn tree_reader(&self) -> &dyn TreeReader {
        self
    }
}

impl ToolOwner for Rust {
    fn owns_tool(&self, name: &str) -> bool {
        ["rustc", "cargo"].contains(&name)
    }

    fn locate_tool(&self, name: &str, found: &Path) -> Option<PathBuf> {
        let real = ask_path(&found.with_file_name("rustc"), &["--print", "sysroot"])
            .map(|top| top.join("bin").join(name));
        if name == "cargo" { real.filter(|real| real.is_file()).or(Some(found.into())) } else { real }
    }

    fn prepare_own_build(&self, files: &mut Vec<BuildFile>) -> Option<&'static str> {
        super::vendor::restore(files);
        Some(r#"export CARGO_NET_OFFLINE=true CARGO_HOME="$HOME/.cache/cargo""#)
    }

    fn compiler_needs<'a>(&self, _: &'a BuildPlan) -> Option<&'a str> {
        Some("cc")
    }
}

impl Instruments for Rust {
    fn debug_flags(&self) -> [&'static str; 2] {
        ["-g", "-Cdebug-assertions=on -Coverflow-checks=on"]
    }

    fn count_tolerance(&self) -> Result<f64, &'static str> {
        Ok(0.01)
    }
}

impl TreeReader for Rust {
    fn outline(&self, name: &str, syntax: &Syntax) -> Outline {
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
}
