//! Java, and the JVM that Kotlin runs on too.

mod calls;
mod class_archives;
mod hints;
mod language;
mod project;
mod suite;
mod vocabulary;

pub use language::{JVM, Java};
pub use suite::JunitDriver;
