//! Uses that run solutions on generated inputs.

pub mod class;
pub mod input_source;
pub mod scale;
pub mod solutions;
