//! Runs compiled models: a register bytecode, the simulator around it, query monitors and statistics.
//!
//! This crate knows nothing of source text; `cpss-compiler` makes a [`bytecode::Program`], and has an example.
//!
//! | to | call |
//! | --- | --- |
//! | answer a program's queries | [`analyse`] |
//! | spread the runs over machines | [`record`] on each, and then [`analyse_recorded`] |
//! | repeat one run, step by step | [`replay`] |
//! | go through all states | [`explore::explore`] |

#![warn(missing_docs)]

mod analysis;
#[allow(missing_docs, reason = "instructions and their operands are explained by group")]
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
pub use run::{Ending, Reading, Replay, replay};
pub use shard::Shard;
