//! How rules read each language. To add one, write its file and its line in [`support_for`].

mod c;
mod java;
mod javascript;
mod python;
mod rust;

use super::inquiry::Witness;
use crate::lang::Language;
use crate::rules::syntax::vocabulary::Vocabulary;

#[derive(Default)]
pub struct Support {
    /// Without a vocabulary, rules cannot read the language's sources.
    pub vocabulary: Option<&'static Vocabulary>,
    /// Without a witness, rules go by the syntax trees alone.
    pub witness: Option<&'static dyn Witness>,
}

pub fn support_for(language: &Language) -> Support {
    let (vocabulary, witness): (_, Option<&dyn Witness>) = match (language.defaults)().name.as_str() {
        "c" | "cpp" => (&c::VOCABULARY, Some(&c::CallGraph)),
        "java" => (&java::VOCABULARY, Some(&java::ClassFiles)),
        "javascript" => (&javascript::VOCABULARY, None),
        "python" | "pypy" => (&python::VOCABULARY, Some(&python::PythonWitness)),
        "rust" => (&rust::VOCABULARY, None),
        _ => return Support::default(),
    };
    Support { vocabulary: Some(vocabulary), witness }
}
