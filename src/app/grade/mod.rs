//! Grading a class, here or in shards.

pub mod class;
pub mod output_folder;
pub mod slurm;

use std::path::PathBuf;

use crate::engine::Shard;
use crate::workspace::GradeOptions;

pub struct GradeRequest {
    pub submissions: PathBuf,
    pub problems: Vec<String>,
    pub out: Option<PathBuf>,
    /// What is not given here may come from `[grade]`.
    pub options: GradeOptions,
    pub student: Option<String>,
    pub dry_run: bool,
    pub rerun: bool,
    pub fail_fast: bool,
    pub shard: Option<Shard>,
    pub slurm: Option<u16>,
    pub sbatch: Vec<String>,
}
