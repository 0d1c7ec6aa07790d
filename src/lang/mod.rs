//! All that is known of each language. To add one, write its file, declare it here, and list it in `registry.rs`.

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
pub mod python;
mod ruby;
mod rust;
pub mod sql;

mod registry;
pub mod traits;

pub use c::includes;
pub use java::class_file;
pub use python::SELECT_FORK;
pub use registry::{
    built_in, can_be_replaced, is_unsupported_code, marks, of, of_file, of_header, owner_of_tool,
    packages_for_sources, suite_driver, unknown,
};
pub use traits::language::Language;
