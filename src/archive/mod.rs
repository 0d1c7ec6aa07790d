//! Unpacking zips that nobody has vouched for.

mod zip;

pub use self::zip::{Archive, Budget, Fault, plain_parts};
