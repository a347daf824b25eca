//! The compiled form of a model.

mod distribution;
mod exhaustive;
mod op;
mod operation;
mod program;
mod query;

pub use distribution::Distribution;
pub use exhaustive::{Address, Exhaustive, StateCell};
pub use op::{Fired, Op, Pc, Reg};
pub use operation::{Operation, Word, from_real, to_real};
pub use program::{Program, Role, TaskGroup, Tier, TimerKind};
pub use query::{ATOM_FINAL, ATOM_TRUE, Path, Question, Statistic, Threshold, Window};
