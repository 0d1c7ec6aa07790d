//! An [`Execution`] in, an [`Observation`] out. Every program that the judge sandboxes is started here.

mod data;
mod execution;
mod executor;
mod files;
mod folder;
mod instrument;
mod observation;
mod terminal;
mod warm;

pub use data::{Data, Output, as_plain_text};
pub use execution::Execution;
pub use executor::Executor;
pub use executor::until_sound;
pub use files::{Collect, FileState, Staged, StagedContent};
pub use instrument::{Instrument, Measured};
pub use observation::Observation;
pub use terminal::{Conversation, LastWait, Typing};
pub use warm::{Servers, WarmOption, Warmth};
