//! The zip that makes the judge Gradescope's autograder.

pub mod pack;
pub mod venv;
