//! Calling a static Java method, in any class and package.

use super::GRAMMAR;
use super::project::{class_of, package};
use crate::lang::traits::call_driver::{CallDriver, no_such_function, parameter_list};
use crate::model::call::{Functions, Type};
use crate::syntax::tree::Syntax;
use crate::toolchain::plan::BuildPlan;

pub const DRIVER: &str = "JudgeCall";

pub struct JavaCalls;

impl CallDriver for JavaCalls {
    fn defined(&self, syntax: &Syntax) -> Vec<String> {
        syntax.of_kind(&["method_declaration"]).map(|method| syntax.field(method, "name").into()).collect()
    }

    fn is_typed(&self) -> bool {
        true
    }

    fn add_to(&self, plan: &mut BuildPlan, functions: &Functions) {
        let (Some(signature), Some(file)) = (&functions.signature, plan.file(&plan.main)) else { return };
        let parameters = parameter_list(signature, |name, kind| format!("{} {name}", spelled(kind)));
        let wanted = format!("static {} {}({parameters})", spelled(&signature.returns), signature.name);
        let text = file.text().into_owned();
        let (mut classes, mut defined) = (Vec::new(), Vec::new());
        if let Some(syntax) = GRAMMAR.parse(&text) {
            let methods = syntax
                .of_kind(&["method_declaration"])
                .filter(|method| syntax.field(*method, "name") == signature.name);
            classes.extend(
                methods
                    .take(64)
                    .filter_map(|method| Some(package(&syntax) + &class_of(&syntax, method, &plan.main)?)),
            );
            defined = self.defined(&syntax);
        }
        plan.diagnosis.defect = classes.is_empty().then(|| no_such_function(signature, &wanted, &defined));
        let driver = include_str!("JudgeCall.java")
            .replace(
                "/* classes */",
                &Vec::from_iter(classes.iter().map(|class| serde_json::json!(class).to_string())).join(", "),
            )
            .replace("/* types */", &parameter_list(signature, |_, kind| format!("{}.class", spelled(kind))))
            .replace("/* wanted */", &wanted);
        let name = format!(".call/{DRIVER}.java");
        plan.add_source(&name, &driver);
        plan.driver.push(name);
        plan.class = Some(DRIVER.into());
    }
}

fn spelled(kind: &Type) -> String {
    if kind.is_none() {
        return "void".into();
    }
    kind.spelled(["long", "int", "double", "boolean", "String"], |item| item + "[]")
}
