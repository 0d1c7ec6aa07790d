//! Problems in; a stream of events and a results document out.

mod check;
mod counter;
mod counting;
mod data;
mod debug;
mod plan;
mod pool;
pub mod probes;
mod schedule;
mod side_by_side;
mod time_limit;

pub use counter::Counter;
pub use data::golden::{Destination, Golden};
pub use data::test_data::{InputRequest, TestData};
pub use plan::{Event, Plan, Shard};
pub use pool::{Engine, default_jobs};
pub use schedule::document::{blank_document, describe_problem, result_of};
pub use side_by_side::EarlierSource;
