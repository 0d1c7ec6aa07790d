//! JavaScript, on Node.

use std::path::{Path, PathBuf};

use super::asking::ask_path;
use super::language::Language;
use super::plan::{BuildFile, BuildPlan, insert_flags};
use super::registry::BuiltIn;
use crate::model::language::LanguageSettings;

pub struct JavaScript;
inventory::submit!(BuiltIn(&JavaScript));

impl Language for JavaScript {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "javascript",
            "js mjs cjs",
            "node --check {main}",
            "node --stack-size={stack_kb} --max-old-space-size={heap_mb} --max-semi-space-size={semi_mb} {main}",
            "apt install nodejs",
        )
    }

    fn sample(&self) -> Option<&'static str> {
        Some("console.log('ok')")
    }

    fn unit_test_marks(&self) -> &'static [&'static str] {
        &["node:test", "describe("]
    }

    /// Node stops if that file exists and cannot be read.
    fn environment(&self) -> &'static [&'static str] {
        &["OPENSSL_CONF=/dev/null"]
    }

    fn owns_tool(&self, name: &str) -> bool {
        name == "node"
    }

    fn locate_tool(&self, _: &str, found: &Path) -> Option<PathBuf> {
        ask_path(found, &["-p", "process.execPath"])
    }

    fn adapt_runtime(&self, plan: &mut BuildPlan) {
        insert_flags(&mut plan.run, ["--require", "{dir}/.blocking.cjs"]);
        plan.files.push(BuildFile {
            name: ".blocking.cjs".into(),
            bytes: include_bytes!("javascript_blocking.cjs").into(),
        });
    }

    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        &["JavaScript heap out of memory", "Fatal javascript OOM", "Fatal JavaScript out of memory"]
    }

    fn crash_marks(&self) -> &'static [&'static str] {
        &["Node.js v"]
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["FileSync(\"", "FileSync('"]
    }
}
