//! What a language needs in order to have one of a solution's functions called.
//! `engine/judging/call/protocol.rs` describes what its driver reads and writes.

use crate::model::call::{Functions, Signature, Type};
use crate::syntax::tree::Syntax;
use crate::text::suggestion;
use crate::toolchain::plan::BuildPlan;

pub trait CallDriver: Sync {
    /// The functions in a source that could be called.
    fn defined(&self, syntax: &Syntax) -> Vec<String>;

    /// It needs a signature, and its integers have 64 bits.
    fn is_typed(&self) -> bool {
        false
    }

    /// Makes the plan start the driver in place of the program.
    fn add_to(&self, plan: &mut BuildPlan, functions: &Functions);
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
