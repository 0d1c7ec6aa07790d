//! Python's constructs, for rules. Its compiler tells the rest.

use crate::syntax::vocabulary::Vocabulary;

pub const VOCABULARY: Vocabulary = Vocabulary {
    keywords: "for while if else break continue return lambda class import try global comprehensions",
    functions: &["function_definition"],
    lambdas: &["lambda"],
    ..Vocabulary::NONE
};
