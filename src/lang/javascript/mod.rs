//! JavaScript, on Node.

mod hints;
mod language;
