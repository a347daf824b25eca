//! Turns a network into guarded commands over finite variables, for tools without statements, arrays or functions.
//!
//! Blocks are executed on terms. The settling after a timed step is folded into that step's commands where it can be
//! bounded. Otherwise the step leaves the model in the phase of settling, and further commands take no time.
//!
//! A cell is a constant until some command is found to change it, so the work is repeated until no cell gains a value.

mod arithmetic;
mod cells;
mod domain;
mod explore;
mod expr;
mod facts;
mod logic;
mod path;
mod settling;
mod start;
mod statement;
mod term;
mod timers;
mod values;

use std::collections::BTreeSet;

use cpss_grammar::Span;
use cpss_runtime::bytecode::Word;

use self::cells::PHASE;
pub use self::cells::{Cell, Cells, Meaning};
pub(crate) use self::cells::{FAULT, SETTLED, SETTLING, STARTING};
use self::explore::{Budget, Explorer, Leaf};
use self::facts::Facts;
use self::path::{Path, Step, Stop};
pub use self::term::{Node, Sort, Term, Terms};
pub use self::values::Values;
use crate::analysis::{Ranges, Routers, settle_alone};
use crate::integrate::Network;
use crate::model::Query;

/// For an attempt that has a fallback, and for a step that has none.
const FOLDING: Budget = Budget { work: 3_000_000, leaves: 1500 };
const LAST_RESORT: Budget = Budget { work: 30_000_000, leaves: 20_000 };
/// For all passes together, which is some tens of seconds.
const MAX_WORK: u64 = 200_000_000;
const MAX_BRANCHES: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Probabilities,
    /// Only what can happen. Weights mean nothing, and no guard or update has a real in it.
    Possibilities,
}

pub struct Flat {
    pub terms: Terms,
    /// Those with more than one value are the variables, by which `Node::Var` and updates go.
    pub cells: Vec<Cell>,
    /// What each cell stores at the start.
    pub initial: Vec<Word>,
    pub coins: usize,
    /// Their weights are rates. They are enabled only in settled states.
    pub timed: Vec<Section>,
    /// In each state that has neither settled nor faulted, the weights of their enabled branches sum to 1.
    pub instant: Vec<Section>,
    /// What first made it necessary to have instant commands, and whether that was the start.
    pub(crate) unfolded: Option<(Span, bool)>,
    pub is_settled: Term,
    pub(crate) has_faulted: Term,
    /// Settled, and no timer can fire.
    pub is_deadlocked: Term,
    /// A bound on the sum of all rates.
    pub(crate) top_rate: f64,
    /// For each query, its guards or its value in the order of `QueryKind::add_guards`, or what cannot be expressed.
    pub atoms: Vec<Result<Vec<Term>, Refusal>>,
    /// A query faults in this state.
    pub query_faults: Term,
}

pub struct Section {
    pub(crate) title: String,
    pub commands: Vec<Command>,
}

pub struct Command {
    pub guard: Term,
    pub branches: Vec<Branch>,
}

pub struct Branch {
    pub(crate) weight: Term,
    /// Simultaneous.
    pub updates: Vec<(usize, Term)>,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub(crate) span: Span,
    /// Completes "cannot express".
    pub what: String,
    pub advice: &'static str,
}

impl Flat {
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.timed.iter().chain(&self.instant).flat_map(|section| &section.commands)
    }

    /// The states in which a step or a query has faulted.
    pub(crate) fn any_fault(&mut self) -> Term {
        let in_query = self.terms.and(self.is_settled, self.query_faults);
        self.terms.or(self.has_faulted, in_query)
    }

    /// Whether some settling is not folded, and so has no known bound.
    pub(crate) fn may_never_settle(&self) -> bool {
        self.cells[PHASE].values.contains(SETTLING)
    }

    /// Every guard, weight and update.
    pub(crate) fn command_terms(&self) -> impl Iterator<Item = Term> {
        let of_branch =
            |branch: &Branch| branch.updates.iter().map(|(_, value)| *value).chain([branch.weight]).collect::<Vec<_>>();
        self.commands().flat_map(move |command| command.branches.iter().flat_map(of_branch).chain([command.guard]))
    }
}

impl Refusal {
    fn too_large(span: Span, what: &str) -> Refusal {
        Refusal { span, what: what.to_owned(), advice: "make the model smaller with `--set`, or export to UPPAAL" }
    }
}

impl Stop {
    fn refusal(self, span: Span) -> Refusal {
        match self {
            Stop::Refused(refusal) => *refusal,
            _ => Refusal::too_large(span, "a step with so many cases"),
        }
    }
}

/// How a run reaches its first settled state.
enum Start {
    /// All at once, in one of these states with its probability.
    States(Vec<(Vec<Word>, f64)>),
    /// Part by part, from this state.
    Parts(Vec<Word>),
}

pub fn flatten(network: &Network, queries: &[&Query], detail: Detail) -> Result<Flat, Refusal> {
    timers::check_delays(network, detail)?;
    let (ranges, cells) = (Ranges::new(&network.world, network.blocks()), Cells::new(network)?);
    let mut explorer = Explorer {
        network,
        ranges,
        detail,
        settle_alone: settle_alone(network),
        cells,
        terms: Terms::default(),
        routers: Routers::new(),
        coins: 0,
    };
    let start_span = network
        .world
        .groups
        .first()
        .map(|group| group.span)
        .or(network.world.vars.first().map(|var| var.span))
        .unwrap_or_default();
    let start = explorer.find_start().map_err(|stop| stop.refusal(start_span))?;
    let mut unfoldable = Vec::new();
    loop {
        let flat = explorer.pass(&start, start_span, queries, &mut unfoldable)?;
        if !explorer.cells.has_grown {
            return Ok(Flat { terms: explorer.terms, cells: explorer.cells.all, coins: explorer.coins, ..flat });
        }
    }
}

impl Explorer<'_> {
    fn constants(&mut self, words: &[Word]) -> Vec<Term> {
        self.cells.all.iter().zip(words).map(|(cell, word)| self.terms.constant(cell.sort(), *word)).collect()
    }

    fn find_start(&mut self) -> Step<Start> {
        let blank: Vec<Word> = self.cells.all.iter().map(Cell::blank).collect();
        let (blank, parts) = (self.constants(&blank), start::parts(self.network));
        let preset = self.evaluate(&blank, LAST_RESORT, |path| path.preset().map(|()| path.state.clone()))?;
        let words =
            |terms: &Terms, state: &[Term]| state.iter().map(|term| terms.word(*term)).collect::<Option<Vec<Word>>>();
        for settles in [true, false] {
            let whole = |path: &mut Path| {
                parts.iter().try_for_each(|part| path.start(*part))?;
                path.state[PHASE] = path.terms.int(SETTLING);
                if settles { path.settle() } else { Ok(()) }
            };
            let leaves = match self.explore(&preset, &BTreeSet::new(), FOLDING, whole) {
                Err(Stop::TooLarge) => continue,
                leaves => leaves?,
            };
            // With coins in them, the states are not constant.
            let state = |leaf: &Leaf| {
                words(&self.terms, &leaf.state).zip(self.terms.number(leaf.weight)).filter(|_| self.coins == 0)
            };
            if let Some(states) = leaves.iter().map(state).collect() {
                return Ok(Start::States(states));
            }
        }
        words(&self.terms, &preset).map(Start::Parts).ok_or(Stop::TooLarge)
    }

    /// `unfoldable` remembers the timers whose settling could not be bounded.
    fn pass(
        &mut self,
        start: &Start,
        start_span: Span,
        queries: &[&Query],
        unfoldable: &mut Vec<Span>,
    ) -> Result<Flat, Refusal> {
        self.terms = self.terms.afresh();
        let at_start = |stop: Stop| stop.refusal(start_span);
        let initial = self.initial_state(start).map_err(at_start)?;
        self.cells.has_grown = false;
        let state = self.cells.symbolic(&mut self.terms);
        let mut instant = self.starting_steps(start, &state).map_err(at_start)?;
        let starts_unsettled = !instant.is_empty() || initial[PHASE] == SETTLING;

        let (is_settled, nothing) = (self.in_phase(&state, SETTLED), BTreeSet::new());
        let excluded = self.evaluate(&state, LAST_RESORT, |path| path.unsettling()).map_err(at_start)?;
        let (mut timed, mut can_fire, mut top_rate, mut branches) = (Vec::new(), Vec::new(), 0.0, 0);
        for timer in timers::timers(self.network) {
            let (span, folds) = (timer.delay.span, !unfoldable.contains(&timer.delay.span));
            let step = |path: &mut Path| {
                path.require(is_settled)?;
                path.fire(&timer)?;
                path.state[PHASE] = path.terms.int(SETTLING);
                if folds { path.settle() } else { Ok(()) }
            };
            let leaves = match self.explore(
                &state,
                if folds { &excluded } else { &nothing },
                if folds { FOLDING } else { LAST_RESORT },
                step,
            ) {
                Err(Stop::TooLarge) if folds => {
                    unfoldable.push(span);
                    self.cells.has_grown = true;
                    continue;
                }
                leaves => leaves.map_err(|stop| stop.refusal(span))?,
            };
            branches += leaves.len();
            if branches > MAX_BRANCHES || self.terms.work > MAX_WORK {
                return Err(Refusal::too_large(span, "so many steps"));
            }
            let commands = self.commands(&state, leaves).map_err(|stop| stop.refusal(span))?;
            let (is_free, rate) =
                self.evaluate(&state, LAST_RESORT, |path| path.pace(&timer)).map_err(|stop| stop.refusal(span))?;
            can_fire.push(is_free);
            top_rate += self.terms.possible_numbers(rate).map_or(self.terms.bounds(rate).1, |rates| {
                rates.into_iter().filter(|rate| rate.is_finite()).fold(0.0, f64::max)
            });
            timed.extend((!commands.is_empty()).then_some(Section { title: timer.title, commands }));
        }
        let unfolded = unfoldable.first().map(|span| (*span, false)).or(starts_unsettled.then_some((start_span, true)));
        let settling = self.instant_step("settling", &state, SETTLING, |path| path.settle_once());
        instant.extend(settling.map_err(|stop| stop.refusal(unfolded.map_or(start_span, |(span, _)| span)))?);

        let can_fire = self.terms.any(can_fire);
        let (is_deadlocked, has_faulted) = (self.terms.and_not(is_settled, can_fire), self.in_phase(&state, FAULT));
        let (atoms, query_faults) = self.atoms(&state, queries);
        let (terms, cells, coins) = Default::default();
        Ok(Flat {
            terms,
            cells,
            initial,
            coins,
            timed,
            instant,
            unfolded,
            is_settled,
            has_faulted,
            is_deadlocked,
            top_rate,
            atoms,
            query_faults,
        })
    }

    /// A random start begins in one of its own results, so that what they all share stays constant.
    fn initial_state(&mut self, start: &Start) -> Step<Vec<Word>> {
        let (mut words, is_final) = match start {
            Start::States(states) => (states.first().ok_or(Stop::Infeasible)?.0.clone(), states.len() == 1),
            Start::Parts(preset) => (preset.clone(), false),
        };
        words[PHASE] = if is_final { words[PHASE] } else { STARTING };
        let stored = self.constants(&words).into_iter().enumerate().map(|(cell, value)| {
            let stored = self.store(cell, value, &Facts::default())?;
            Ok(self.terms.word(stored).unwrap_or_default())
        });
        stored.collect()
    }

    fn starting_steps(&mut self, start: &Start, state: &[Term]) -> Step<Vec<Section>> {
        let mut sections = Vec::new();
        match start {
            Start::States(states) => sections.extend(self.instant_step("the start", state, STARTING, |path| {
                let (drawn, chance) = &states[path.fork(states.len())?];
                path.weight = path.terms.real(*chance);
                for (cell, word) in
                    drawn.iter().enumerate().filter(|(cell, word)| *cell == PHASE || **word != states[0].0[*cell])
                {
                    path.state[cell] = path.terms.constant(path.cells.all[cell].sort(), *word);
                }
                Ok(())
            })?),
            Start::Parts(_) => {
                let parts = start::parts(self.network);
                for (phase, part) in (STARTING..).zip(&parts) {
                    let next = if phase - STARTING + 1 == parts.len() as Word { SETTLING } else { phase + 1 };
                    // Admitting each phase at once saves a pass for each part.
                    self.cells
                        .admit(&self.ranges, PHASE, &Values::only(next))
                        .map_err(|refusal| Stop::Refused(Box::new(refusal)))?;
                    sections.extend(self.instant_step(&part.title(&self.network.world), state, phase, |path| {
                        path.state[PHASE] = path.terms.int(next);
                        path.start(*part)
                    })?);
                }
            }
        }
        Ok(sections)
    }

    fn instant_step(
        &mut self,
        title: &str,
        state: &[Term],
        phase: Word,
        step: impl Fn(&mut Path) -> Step<()>,
    ) -> Step<Option<Section>> {
        let is_due = self.in_phase(state, phase);
        let leaves =
            self.explore(state, &BTreeSet::new(), LAST_RESORT, |path| path.require(is_due).and_then(|()| step(path)))?;
        let commands = self.commands(state, leaves)?;
        if self.terms.work > MAX_WORK {
            return Err(Stop::TooLarge);
        }
        Ok((!commands.is_empty()).then(|| Section { title: title.to_owned(), commands }))
    }

    fn atoms(&mut self, state: &[Term], queries: &[&Query]) -> (Vec<Result<Vec<Term>, Refusal>>, Term) {
        let mut faults = Vec::new();
        let atoms = queries.iter().map(|query| {
            let (mut kind, mut guards) = (query.kind.clone(), Vec::new());
            kind.add_guards(&mut guards);
            let evaluate = |path: &mut Path| {
                Ok((guards.iter().map(|guard| path.scalar(guard)).collect::<Step<Vec<_>>>()?, path.fault))
            };
            let (atoms, fault) =
                self.evaluate(state, LAST_RESORT, evaluate).map_err(|stop| stop.refusal(query.span))?;
            faults.push(fault);
            Ok(atoms)
        });
        (atoms.collect(), self.terms.any(faults))
    }
}
