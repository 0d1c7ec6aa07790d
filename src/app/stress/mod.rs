//! Uses that run solutions on generated inputs.

pub mod scale;
pub mod shrink;
pub mod solutions;
