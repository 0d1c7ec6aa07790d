//! A problem's inputs, answers and tests, from its own programs.

pub mod answers;
pub mod golden;
mod recipes;
pub mod suite_list;
pub mod test_data;
