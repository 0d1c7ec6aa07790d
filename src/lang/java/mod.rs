//! Java, and the JVM that Kotlin runs on too.

mod calls;
mod class_archives;
mod class_file;
mod hints;
mod language;
mod packages;
mod project;
mod servers;
mod suite;
mod uncompiled;
mod vocabulary;
mod warm;
mod witness;

pub use language::{JVM, Java};
pub use suite::JunitDriver;
