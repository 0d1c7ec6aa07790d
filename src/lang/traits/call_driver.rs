//! What a language needs in order to have one of a solution's functions called.
//! `judging/call/protocol.rs` describes what its driver reads and writes.

use crate::model::call::{Feature, Functions, Signature, Type, Value};
use crate::syntax::tree::Syntax;
use crate::text::suggestion;
use crate::toolchain::plan::BuildPlan;

pub trait CallDriver: Sync {
    /// The functions in a source that could be called.
    fn defined(&self, syntax: &Syntax) -> Vec<String>;

    /// Whether the language needs a signature, and its integers have 64 bits.
    fn is_typed(&self) -> bool {
        false
    }

    /// The first type that a typed language has no counterpart of.
    fn missing_type<'a>(&self, signature: &'a Signature) -> Option<&'a Type> {
        signature.untyped_part()
    }

    fn lacks(&self) -> &'static [Feature] {
        &[Feature::Setup, Feature::Seed, Feature::Keywords]
    }

    /// The part of a value that does not fit in this language, described.
    fn cannot_hold(&self, value: &Value) -> Option<&'static str> {
        long_integer_in(value).filter(|_| self.is_typed())
    }

    /// Makes the plan start the driver in place of the program.
    fn add_to(&self, plan: &mut BuildPlan, functions: &Functions);
}

pub fn long_integer_in(value: &Value) -> Option<&'static str> {
    let is_long = |part: &Value| matches!(part, Value::Int(digits) if digits.parse::<i64>().is_err());
    value.holds(&is_long).then_some("an integer beyond 64 bits, which this language's `int` cannot hold")
}

/// Why a compiled solution has nothing to call. `wanted` is the signature in its language.
pub fn no_such_function(signature: &Signature, wanted: &str, defined: &[String]) -> String {
    let close = suggestion(&signature.name, defined.iter().map(String::as_str))
        .replace("did you mean", "is that your");
    format!("there is no function `{}`{close}\nit must be declared as `{wanted}`", signature.name)
}

/// Each parameter as `write` puts its name and type, with commas between.
pub fn parameter_list(signature: &Signature, write: impl Fn(&str, &Type) -> String) -> String {
    Vec::from_iter(signature.parameters.iter().map(|(name, kind)| write(name, kind))).join(", ")
}
