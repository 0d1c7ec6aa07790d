//! All that is known of each language. To add one, write its file and declare it here.

mod bash;
mod c;
mod cpp;
mod csharp;
mod go;
mod haskell;
mod java;
mod javascript;
mod kotlin;
mod ocaml;
mod python;
mod ruby;
mod rust;

mod asking;
mod call_driver;
mod configured;
mod data_files;
pub mod hints;
pub mod interpreters;
mod language;
mod outline;
mod paths;
mod plan;
mod planning;
mod reach;
mod registry;
mod scanning;
pub mod sources;
mod suite_driver;
mod suites;
pub mod syntax;
mod tokens;
pub mod toolchain;
pub mod vocabulary;

pub use c::includes;
pub use configured::{of, unknown};
pub use language::{Language, SharedWork, Stage};
pub use plan::{BuildFile, BuildPlan, OUTPUT, Unplanned};
pub use planning::{plan_calls, plan_executable, plan_sources, with_sizes};
pub use registry::{built_in, can_be_replaced, is_unsupported_code, marks};
pub use scanning::{LARGEST_SOURCE, is_called_main, read};
pub use suite_driver::SUITE_RESULT;
pub use suites::{plan_for_suite, suite_driver};
pub use tokens::{Token, TokenKind, code_words, statements};
