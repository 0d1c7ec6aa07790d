//! Calling a Python function.

use crate::lang::traits::call_driver::CallDriver;
use crate::model::call::{Feature, Functions};
use crate::syntax::tree::{Syntax, below};
use crate::text::file_name;
use crate::text::file_names::without_extension;
use crate::toolchain::plan::{BuildFile, BuildPlan, Oldest};

pub struct PythonCalls;

/// Modules, so that a warm run need not compile them again.
pub const DRIVER: [(&str, &str); 3] = [
    ("judge_call_driver.py", include_str!("judge_call_driver.py")),
    ("judge_call_extras.py", include_str!("judge_call_extras.py")),
    ("judge_call_errors.py", include_str!("judge_call_errors.py")),
];
const SCRIPT: (&str, &str) = ("judge_call.py", "import judge_call_driver\njudge_call_driver.main()\n");

pub fn makes_calls(plan: &BuildPlan) -> bool {
    plan.product.resources.iter().any(|file| file.name.strip_prefix(".call/") == Some(SCRIPT.0))
}

impl CallDriver for PythonCalls {
    fn defined(&self, syntax: &Syntax) -> Vec<String> {
        let outer =
            below(syntax.root(), |node| !["function_definition", "class_definition"].contains(&node.kind()));
        let name = |node: tree_sitter::Node| match node.kind() {
            "function_definition" | "class_definition" => Some(syntax.field(node, "name").into()),
            "assignment" => Some(syntax.field(node, "left").into()),
            _ => None,
        };
        outer.filter_map(name).collect()
    }

    fn lacks(&self) -> &'static [Feature] {
        &[]
    }

    fn add_to(&self, plan: &mut BuildPlan, _: &Functions) {
        let in_package = plan.launch.run_main.take().and_then(|mut words| words.pop());
        let module =
            in_package.unwrap_or_else(|| without_extension(&file_name(plan.main.as_ref())).replace('.', "_"));
        plan.launch.oldest = Oldest::new("python", "3.6", "calling a function");
        plan.launch.run_main = Some(vec!["{dir}/.call/judge_call.py".into(), "{main}".into(), module]);
        for (name, text) in DRIVER.into_iter().chain([SCRIPT]) {
            plan.product.resources.push(BuildFile { name: format!(".call/{name}"), bytes: text.into() });
        }
    }
}
