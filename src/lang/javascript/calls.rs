//! Calling a JavaScript function, exported or not.

use super::GRAMMAR;
use crate::lang::traits::call_driver::CallDriver;
use crate::model::call::{Feature, Functions};
use crate::syntax::tree::{Syntax, below, children};
use crate::text::extension;
use crate::toolchain::plan::{BuildFile, BuildPlan, Oldest};

pub struct JavaScriptCalls;

impl CallDriver for JavaScriptCalls {
    fn defined(&self, syntax: &Syntax) -> Vec<String> {
        let is_function = |node: tree_sitter::Node, field| {
            node.child_by_field_name(field).is_some_and(|value| value.kind().contains("function"))
        };
        let name = |node: tree_sitter::Node| match node.kind() {
            "function_declaration" | "generator_function_declaration" | "method_definition" => {
                Some(syntax.field(node, "name"))
            }
            "variable_declarator" if is_function(node, "value") => Some(syntax.field(node, "name")),
            "assignment_expression" if is_function(node, "right") => {
                syntax.field(node, "left").rsplit('.').next()
            }
            "pair" if is_function(node, "value") => Some(syntax.field(node, "key")),
            _ => None,
        };
        below(syntax.root(), |node| !["statement_block", "class_body"].contains(&node.kind()))
            .filter_map(name)
            .map(str::to_owned)
            .collect()
    }

    fn lacks(&self) -> &'static [Feature] {
        &[Feature::Setup, Feature::Seed, Feature::Keywords, Feature::Stdin]
    }

    fn add_to(&self, plan: &mut BuildPlan, _: &Functions) {
        let Some(file) = plan.files.iter_mut().find(|file| file.name == plan.main) else { return };
        let mut text = file.text().into_owned();
        let syntax = GRAMMAR.parse(&text);
        let defined = syntax.as_ref().map(|syntax| self.defined(syntax)).unwrap_or_default();
        // It goes first, so that a function is found even if later code throws, and adds no line.
        let is_code = |node: &tree_sitter::Node| {
            let is_directive = node.kind() == "expression_statement"
                && node.child(0).is_some_and(|first| first.kind() == "string");
            !is_directive && !["comment", "hash_bang_line"].contains(&node.kind())
        };
        let first = syntax.filter(|syntax| !syntax.root().has_error()).and_then(|syntax| {
            children(syntax.root()).into_iter().find(is_code).map(|node| node.start_byte())
        });
        let lookup = ";globalThis.judgeLookup = globalThis.judgeLookup || ((judgeName) => eval(judgeName));";
        let mut start = "{main}".to_owned();
        match first {
            Some(at) => {
                text.insert_str(at, lookup);
                file.bytes = text.into();
            }
            // It goes into a copy, so that a syntax error quotes only the author's own lines.
            None => {
                let name = format!("{}.{}", plan.main, extension(&plan.main));
                start = format!("{{dir}}/{name}");
                plan.product.resources.push(BuildFile { name, bytes: format!("{text}\n{lookup}").into() });
            }
        }
        let driver = include_str!("judge_call.cjs")
            .replace("[/* defined */]", &serde_json::json!(defined).to_string());
        plan.product.resources.push(BuildFile { name: ".judge_call.cjs".into(), bytes: driver.into() });
        // The first with `import()`.
        plan.launch.oldest = Oldest::new("node", "12.17", "calling a function");
        plan.launch.run_main = Some(vec!["{dir}/.judge_call.cjs".into(), start]);
    }
}
