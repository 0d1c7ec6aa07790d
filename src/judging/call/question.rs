//! A case's call, in the form that a solution's language can take.

use crate::build::Program;
use crate::model::call::{Call, CallAnswer, CallOptions, Ending, Feature, Value};
use crate::model::judging::CallRules;

pub enum Code {
    Call(Call),
    /// In Python, after `setup`.
    Expression(String),
}

pub struct Question {
    pub code: Code,
    pub options: CallOptions,
    /// As the case wrote it.
    pub text: String,
    /// How many of its arguments the case gave by position.
    pub positional: usize,
    pub wants_arguments: bool,
}

impl Question {
    /// The reference is asked with nothing `expected`. What a language cannot do is no fault of a solution.
    pub fn new(
        mut code: Code,
        options: CallOptions,
        program: &Program,
        rules: &CallRules,
        expected: Option<&CallAnswer>,
    ) -> Result<Self, String> {
        let driver = program
            .language
            .call_driver
            .ok_or("a function can be called only in source code; give that instead")?;
        let can = |feature| !driver.lacks().contains(&feature);
        let (text, positional, mut has_keywords) = match &code {
            Code::Call(call) => (call.to_string(), call.arguments.len(), !call.keywords.is_empty()),
            Code::Expression(text) => (text.clone(), 0, false),
        };
        if let Code::Call(call) = &mut code {
            if let Some(signature) = rules.signature.as_ref().filter(|_| !can(Feature::Keywords)) {
                signature.place_keywords(call);
                has_keywords = false;
            }
            let returned = match expected.and_then(|expected| expected.ending.as_ref()) {
                Some(Ending::Returns(value)) => Some(value),
                _ => None,
            };
            let after = expected.and_then(|expected| expected.arguments_after.as_ref());
            if let Some(what) =
                call.arguments.iter().chain(returned).chain(after).find_map(|value| driver.cannot_hold(value))
            {
                return Err(format!("this case has {what}"));
            }
        }
        let wants_arguments =
            expected.map_or(can(Feature::ArgumentsAfter), |expected| expected.arguments_after.is_some());
        let used = [
            (Feature::Setup, options.setup.is_some()),
            (Feature::Seed, options.seed.is_some()),
            (Feature::Stdin, options.stdin.is_some()),
            (Feature::Keywords, has_keywords),
            (Feature::ArgumentsAfter, wants_arguments),
        ];
        match used.into_iter().find(|&(feature, is_used)| is_used && !can(feature)) {
            Some((feature, _)) => Err(format!(
                "this case needs {}, which cannot work in this solution's language",
                feature.name()
            )),
            None => Ok(Self { code, options, text, positional, wants_arguments }),
        }
    }

    /// What a message calls the function.
    pub fn function(&self) -> &str {
        match &self.code {
            Code::Call(call) => &call.function,
            Code::Expression(text) => text,
        }
    }

    pub fn arguments(&self) -> &[Value] {
        match &self.code {
            Code::Call(call) => &call.arguments,
            Code::Expression(_) => &[],
        }
    }
}
