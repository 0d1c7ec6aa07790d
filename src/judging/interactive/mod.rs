//! Judging a program that talks to an interactor.

pub mod interaction;
pub mod relay;
