//! Repeats runs with tracing on, and keeps what the figures need.

mod census;
mod failures;
mod film;
mod fleet;
mod pilot;
mod sample;
mod suspects;

use std::sync::atomic::AtomicBool;

pub use census::{Census, TIME_SLOTS};
use cpss_compiler::model::{Expr, Query, QueryKind};
use cpss_compiler::{Executable, Network, Options};
use cpss_grammar::{Diagnostic, Sources, Span};
use cpss_runtime::bytecode::Statistic;
use cpss_runtime::{Event, Replay};
pub use failures::Failures;
pub use film::{Film, Frame, Track};
pub use sample::{Example, Sample};

/// What decides the course of each run.
#[derive(Clone, Copy)]
pub struct Simulator<'a> {
    /// The whole model.
    pub network: &'a Network,
    /// Its files, for the words of a step.
    pub sources: &'a Sources,
    /// That of the answers.
    pub seed: u64,
    /// The step limit, unless it is the default.
    pub max_steps: Option<u64>,
}

impl Simulator<'_> {
    fn lower(self, queries: Vec<&Query>, trace: bool) -> Result<Executable, Diagnostic> {
        cpss_compiler::lower(self.network, &Options { queries, trace })
    }

    fn replay(self, executable: &Executable, run: u64, mut listener: impl FnMut(Event) + Send) -> Replay {
        let never = AtomicBool::new(false);
        cpss_runtime::replay(&executable.program, self.seed, run, self.max_steps, &never, &mut listener)
    }
}

/// A run lasts as long as some query is open, so this one keeps it going.
pub fn lasting_until(horizon: f64) -> Query {
    let kind = QueryKind::Expectation { statistic: Statistic::Final, horizon, value: Expr::real(0.0, Span::default()) };
    Query { name: String::new(), span: Span::default(), kind }
}
