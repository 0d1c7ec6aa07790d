//! Grading a class, here or in shards.

pub mod class;
pub mod feedback_folder;
pub mod merge;
pub mod on_slurm;
pub mod output_folder;
pub mod previous;
pub mod request;
pub mod slurm;
