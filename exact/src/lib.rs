//! Answers without sampling: CTL verdicts with the run that shows them, and probabilities within a stated error.
//!
//! [`verify`] gives verdicts, [`solve`] computes probabilities and means, [`inspect`] looks for faults and for protocols
//! that never end, and [`refute`] tells what a false verdict rests on.
//!
//! The explicit engine goes through the states with the simulator's own bytecode. The symbolic one holds them in
//! binary decision diagrams, built from the flat model. [`verify`] uses whichever can do the job.

#![warn(missing_docs)]

mod chain;
mod computed;
mod ctl;
mod deep;
mod encoding;
mod evidence;
mod explicit;
mod grounds;
mod proof;
mod quantities;
mod states;
mod symbolic;

use std::sync::atomic::Ordering::Relaxed;

use cpss_compiler::analysis::Timing;
use cpss_compiler::flatten::{Cells, Detail, flatten};
use cpss_compiler::model::{Ctl, Query, QueryKind};
use cpss_compiler::{Network, Options};
use cpss_grammar::{Code, Diagnostic};
use cpss_runtime::Observer;
use cpss_runtime::explore::{Halt, Limits, StateSpace, explore};
use serde::{Deserialize, Serialize};

pub use self::computed::Computed;
use self::ctl::{Attempt, System};
pub use self::deep::inspect;
use self::evidence::Run;
use self::explicit::Explicit;
pub use self::grounds::{Closure, Grounds, Occupancy, Refutation, refute};
pub use self::states::Trace;
use self::states::Vocabulary;
use self::symbolic::Symbolic;

/// The explicit engine gets this many steps to finish a small model, before the symbolic one is tried.
const FIRST_TRY: u64 = 2048;
/// To find where a fault is that the symbolic engine has seen.
const FAULT_SEARCH: u64 = 20_000_000;
const INTERRUPTED: &str = "it was interrupted";

/// How the states are held.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Engine {
    /// One by one.
    Explicit,
    /// In binary decision diagrams.
    Symbolic,
}

/// The limits of going through the states.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Chosen automatically if absent.
    pub engine: Option<Engine>,
    /// What the states may fill.
    pub memory_bytes: usize,
    /// How far a value may be from the truth, where doubles allow that.
    pub error: f64,
}

/// The answer to a `verify` query.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Verdict {
    /// It is true or false, whatever the timing.
    Known {
        /// Whether the formula holds in every start state.
        holds: bool,
        /// A counterexample, or a witness if one run can show that it holds.
        trace: Option<Trace>,
        /// The engine that decided it.
        engine: Engine,
        /// The number of reachable settled states.
        states: f64,
    },
    /// It is undecided, for this reason.
    Unknown(String),
}

/// An error that leaves no answer at all, or a warning.
#[derive(Debug)]
pub struct Failure {
    /// What is wrong, and where.
    pub error: Diagnostic,
    /// The run that leads there.
    pub trace: Option<Trace>,
}

impl From<Diagnostic> for Box<Failure> {
    fn from(error: Diagnostic) -> Box<Failure> {
        Box::new(Failure { error, trace: None })
    }
}

/// Answers, or the error that leaves none.
pub type Outcome<T> = Result<T, Box<Failure>>;

struct Job<'a> {
    network: &'a Network,
    queries: &'a [&'a Query],
    settings: Settings,
    observer: &'a Observer,
}

/// The value of each query, which must not be a `verify`.
pub fn solve(network: &Network, queries: &[&Query], settings: Settings, observer: &Observer) -> Outcome<Vec<Computed>> {
    quantities::check_model(Timing::of(network))?;
    queries.iter().try_for_each(|query| quantities::check_query(&network.world, query))?;
    let job = Job { network, queries, settings, observer };
    let space = job.explore(u64::MAX)?.map_err(|reason| quantities::gave_up(&reason))?;
    let chain = Explicit::new(&space, observer);
    let value = |(query, first): (&&Query, usize)| quantities::compute(&chain, query, first, settings.error);
    Ok(queries.iter().zip(job.first_observables()).map(value).collect::<Result<_, _>>()?)
}

/// The verdict of each query, which must be a `verify`.
pub fn verify(network: &Network, queries: &[&Query], settings: Settings, observer: &Observer) -> Outcome<Vec<Verdict>> {
    if queries.is_empty() {
        return Ok(Vec::new());
    }
    let timing = Timing::of(network);
    let obstacle = |query: &Query| match (timing.clock.or(Timing::clock_in(&network.world, query)), timing.draw) {
        (Some(_), _) => Some("a clock or `now` makes the verdict depend on timing; ask for a probability"),
        (_, Some(_)) => Some("a real that is drawn at random has endlessly many values; ask for a probability"),
        _ => None,
    };
    let possible: Vec<&Query> = queries.iter().copied().filter(|query| obstacle(query).is_none()).collect();
    let job = Job { network, queries: &possible, settings, observer };
    let order_is_free = timing.drawn_delay.is_none() || !timing.has_race;
    let mut verdicts = if possible.is_empty() { Vec::new() } else { job.verify(order_is_free)? }.into_iter();
    let verdict = |query: &&Query| {
        if let Some(reason) = obstacle(query) {
            return Verdict::Unknown(reason.to_owned());
        }
        match verdicts.next().expect("each possible query has a verdict") {
            Verdict::Known { holds, .. } if !order_is_free && !ctl::survives_pruning(formula_of(query), holds) => {
                Verdict::Unknown(format!(
                    "it is {holds} if timers can fire in any order, but a delay that is not exponential may rule that out"
                ))
            }
            verdict => verdict,
        }
    };
    Ok(queries.iter().map(verdict).collect())
}

fn formula_of(query: &Query) -> &Ctl {
    let QueryKind::Verify(formula) = &query.kind else { unreachable!("only `verify` has a verdict") };
    formula
}

impl Job<'_> {
    fn first_observables(&self) -> impl Iterator<Item = usize> {
        self.queries.iter().scan(0, |next, query| {
            let (mut kind, mut guards) = (query.kind.clone(), Vec::new());
            kind.add_guards(&mut guards);
            Some(std::mem::replace(next, *next + guards.len()))
        })
    }

    fn unknown(&self, reason: &str) -> Vec<Verdict> {
        vec![
            Verdict::Unknown(if self.observer.cancel.load(Relaxed) { INTERRUPTED } else { reason }.to_owned());
            self.queries.len()
        ]
    }

    /// `order_is_free` if the timers really can fire in every order that is gone through.
    fn verify(&self, order_is_free: bool) -> Outcome<Vec<Verdict>> {
        let explicitly = |passes: u64| match self.explore(passes) {
            Ok(space) => Ok(space.map(|space| self.judge_explicitly(&space))),
            Err(failure) if failure.trace.is_some() && !order_is_free => {
                Ok(Ok(self.unknown(&format!("{}, if timers can fire in any order", failure.error.message))))
            }
            Err(failure) => Err(failure),
        };
        if self.settings.engine.is_none()
            && let Ok(verdicts) = explicitly(FIRST_TRY)?
        {
            return Ok(verdicts);
        }
        if self.settings.engine != Some(Engine::Explicit) {
            match self.judge_symbolically()? {
                Err(reason) if self.settings.engine.is_some() => return Ok(self.unknown(&reason)),
                Err(_) => {}
                Ok(verdicts) => return Ok(verdicts),
            }
        }
        Ok(explicitly(u64::MAX)?.unwrap_or_else(|reason| self.unknown(&reason)))
    }

    /// The inner error says why the states could not all be gone through.
    fn explore(&self, passes: u64) -> Outcome<Result<StateSpace, String>> {
        let cells = match Cells::new(self.network) {
            Ok(cells) => cells,
            Err(refusal) => return Ok(Err(format!("the model has {}; simulate it instead", refusal.what))),
        };
        let vocabulary = Vocabulary { network: self.network, cells: &cells.all };
        let executable =
            cpss_compiler::lower_exhaustively(self.network, &Options { queries: self.queries.to_vec(), trace: false })?;
        let plan = executable.program.exhaustive.as_ref().expect("it was asked for");
        match explore(&executable.program, plan, Limits { bytes: self.settings.memory_bytes, passes }, self.observer) {
            Ok(space) => Ok(Ok(space)),
            Err(Halt::Cancelled) => Ok(Err(INTERRUPTED.to_owned())),
            Err(Halt::TooLarge { states, sample }) => Ok(Err(format!(
                "{states} states filled {} MB, mostly by {}; make the model smaller, raise `--memory`, or simulate it",
                self.settings.memory_bytes >> 20,
                vocabulary.costliest(&sample).join(", "),
            ))),
            Err(Halt::Fault(fault, states)) => {
                let mut error = executable.explain_fault(&self.network.world, &fault);
                error.labels[0].message = error.labels[0].message.replace("at time 0", "in some run");
                Err(Box::new(Failure { error, trace: Some(vocabulary.trace(&Run { states, loops_to: None })) }))
            }
        }
    }

    fn judge<S: System>(
        &self,
        system: &S,
        atoms: Vec<S::Set>,
        vocabulary: &Vocabulary,
        engine: Engine,
        states: f64,
    ) -> Attempt<Vec<Verdict>> {
        let atoms = &mut atoms.into_iter();
        let verdict = |query: &&Query| {
            let (holds, run) = evidence::judge(system, &ctl::label(system, formula_of(query), atoms)?)?;
            Ok(Verdict::Known { holds, trace: run.map(|run| vocabulary.trace(&run)), engine, states })
        };
        self.queries.iter().map(verdict).collect()
    }

    fn judge_explicitly(&self, space: &StateSpace) -> Vec<Verdict> {
        let (system, cells) =
            (Explicit::new(space, self.observer), Cells::new(self.network).map(|cells| cells.all).unwrap_or_default());
        let atoms = (0..space.observed.len()).map(|observable| system.atom(observable)).collect();
        let vocabulary = Vocabulary { network: self.network, cells: &cells };
        self.judge(&system, atoms, &vocabulary, Engine::Explicit, space.state_count() as f64)
            .unwrap_or_else(|_| self.unknown(INTERRUPTED))
    }

    /// The inner error says why this engine cannot do it.
    fn judge_symbolically(&self) -> Outcome<Result<Vec<Verdict>, String>> {
        let flat = flatten(self.network, self.queries, Detail::Possibilities);
        let with_atoms =
            flat.and_then(|flat| Ok((flat.atoms.iter().cloned().collect::<Result<Vec<_>, _>>()?.concat(), flat)));
        let (atoms, flat) = match with_atoms {
            Ok(both) => both,
            Err(refusal) => {
                return Ok(Err(format!("the symbolic engine cannot express {}; {}", refusal.what, refusal.advice)));
            }
        };
        let vocabulary = Vocabulary { network: self.network, cells: &flat.cells };
        let attempt = || {
            let mut system = Symbolic::new(&flat, self.settings.memory_bytes, self.observer)?;
            if let Some(before) = system.before_faults()? {
                return Ok(Err(if system.is_empty(&before) {
                    Run::default()
                } else {
                    evidence::way_to(&system, &before)?
                }));
            }
            let atoms = atoms.iter().map(|atom| system.atom(*atom)).collect::<Attempt<_>>()?;
            self.judge(&system, atoms, &vocabulary, Engine::Symbolic, system.state_count()).map(Ok)
        };
        match attempt() {
            Ok(Ok(verdicts)) => Ok(Ok(verdicts)),
            Ok(Err(run)) => {
                // Only the bytecode knows what the fault is and where.
                let _too_large_to_tell = self.explore(FAULT_SEARCH)?;
                let error =
                    Diagnostic::new(Code::Fault, "a run can fault, such as by taking a value outside its range")
                        .hint("simulation may find where");
                Err(Box::new(Failure { error, trace: Some(vocabulary.trace(&run)) }))
            }
            Err(ctl::GaveUp) => Ok(Err(format!(
                "the decision diagrams filled {} MB, or a number has over {} values",
                self.settings.memory_bytes >> 20,
                encoding::MAX_VALUES
            ))),
        }
    }
}
