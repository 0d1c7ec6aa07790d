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
mod sql;

mod configured;
mod registry;
mod suites;
pub mod traits;

pub use c::includes;
pub use configured::{of, owner_of_tool, unknown};
pub use java::class_file;
pub use python::SELECT_FORK;
pub use registry::{built_in, can_be_replaced, is_unsupported_code, marks, of_file, of_header};
pub use suites::suite_driver;
pub use traits::language::Language;
