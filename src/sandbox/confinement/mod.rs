//! What keeps a program in: its view of the files, its user and its system calls.

pub mod exposure;
pub mod jail;
pub mod landlock;
pub mod privileges;
pub mod seccomp;
