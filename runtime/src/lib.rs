//! Runs compiled models: a register bytecode, the simulator around it, query monitors and statistics.
//!
//! This crate knows nothing of source text. [`analyse`] answers the queries of a [`bytecode::Program`].

mod analysis;
pub mod bytecode;
mod estimator;
pub mod explore;
mod fault;
mod instant;
mod machine;
mod monitor;
mod recording;
mod run;
mod shard;
pub mod stats;

pub use analysis::{Analysis, Observer, Settings, analyse, analyse_recorded, record};
pub use estimator::{Answer, Estimate};
pub use fault::{Fault, FaultKind, RunFault};
pub use instant::same_instant;
pub use machine::Event;
pub use monitor::MOST_REMEMBERED;
pub use recording::Recording;
pub use run::{BOUNDED_STEP_LIMIT, Ending, OPEN_STEP_LIMIT, Reading, Replay, replay};
pub use shard::Shard;
