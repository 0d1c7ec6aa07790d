//! Java, and the JVM that Kotlin runs on too.

mod calls;
mod class_archives;
pub mod class_file;
mod hints;
mod language;
mod packages;
mod project;
mod suite;
mod uncompiled;
mod warm;

pub use language::{JAVA, JVM};
pub use suite::JunitDriver;

use crate::syntax::tree::Grammar;

const GRAMMAR: Grammar = Grammar::new(|| tree_sitter_java::LANGUAGE.into());
