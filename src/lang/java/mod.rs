//! Java, and the JVM that Kotlin runs on too.

mod calls;
mod class_archives;
mod hints;
mod language;
mod project;

pub use language::{JVM, Java};
