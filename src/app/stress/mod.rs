//! Uses that run solutions on generated inputs.

pub mod class;
pub mod scale;
pub mod solutions;
