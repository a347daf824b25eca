//! Puts what happens in a run into the model's own names.

mod change;
mod fault;
mod listing;
mod problem;
mod trace;

pub use change::{AgentChange, ChangeKind};
use cpss_runtime::bytecode::{Pc, Program};
pub(crate) use fault::Site;
pub use problem::Problem;
pub(crate) use trace::Note;
pub use trace::TraceLine;

/// A program, with what it takes to explain its runs.
#[derive(Clone, Debug)]
pub struct Executable {
    /// For `cpss_runtime::analyse`.
    pub program: Program,
    /// One for each instruction.
    pub(crate) sites: Vec<Site>,
    pub(crate) notes: Vec<Note>,
    /// The start of each routine, in order, with what it does.
    pub(crate) titles: Vec<(Pc, String)>,
}

/// A time or another measured real, to six significant digits.
pub fn rounded(value: f64) -> String {
    significant(value, 6)
}

pub fn significant(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-5..1e15).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}
