//! JavaScript, on Node.

mod calls;
mod hints;
mod language;
