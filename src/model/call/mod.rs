//! Calls of a function, and the values that go in and come out.

mod answer;
mod literal;
mod signature;
mod value;
mod variation;

pub use answer::CallAnswer;
pub use answer::{CallOptions, Feature};
pub use literal::{Call, Ending, LONGEST_LITERAL};
pub use signature::{Functions, Signature, Type};
pub use value::{DEEPEST, MOST_ITEMS, Sequence, Value};
