//! Finds every settled state of a program and the rates between them, by running its code with every choice.

mod store;
mod vanishing;

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use self::store::Store;
use self::vanishing::{Row, Target};
use crate::bytecode::{Exhaustive, Program, Word};
use crate::fault::Trap;
use crate::machine::{Saved, Simulator, Stepper};
use crate::{Fault, Observer};

const PASSES_BETWEEN_CHECKS: u64 = 1 << 10;
/// Besides the graph itself, for the sets and vectors of whoever analyses it.
const SPARE_BYTES_PER_STATE: usize = 40;
const BYTES_PER_EDGE: usize = 16;
/// A large prime, so that a sample of the states does not fall in step with a variable.
const SCATTER: usize = 1_000_003;

/// When a search gives up.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Of memory, with room for analysing the states.
    pub bytes: usize,
    /// How often a step may be run, counting each of its outcomes.
    pub passes: u64,
}

/// States are numbered breadth first.
pub struct StateSpace {
    store: Store,
    /// With their probabilities.
    pub initial: Vec<(u32, f64)>,
    /// A transition may lead back to its own state. A deadlock has none.
    starts: Vec<usize>,
    /// The state that each transition leads to.
    pub targets: Vec<u32>,
    /// The rate of each transition.
    pub rates: Vec<f64>,
    /// For each of the plan's observables, its value in each state.
    pub observed: Vec<Vec<Word>>,
}

/// Why a search ended early.
pub enum Halt {
    /// With the cells of each state on a shortest way there.
    Fault(Fault, Vec<Vec<Word>>),
    /// With the cells of some of the states that were found.
    TooLarge {
        /// How many were found.
        states: usize,
        /// At most 2000 of them.
        sample: Vec<Vec<Word>>,
    },
    /// The observer asked for it.
    Cancelled,
}

enum Stop {
    Trap(Trap),
    TooLarge,
    Cancelled,
}

impl From<Trap> for Stop {
    fn from(trap: Trap) -> Stop {
        Stop::Trap(trap)
    }
}

impl StateSpace {
    /// Each state is a number below this.
    pub fn state_count(&self) -> usize {
        self.store.len()
    }

    /// The positions of a state's transitions in `targets` and `rates`.
    pub fn edges(&self, state: usize) -> Range<usize> {
        self.starts[state]..self.starts[state + 1]
    }

    /// The value of each of the plan's cells.
    pub fn cells(&self, state: u32) -> Vec<Word> {
        self.store.cells(state).collect()
    }

    /// In a breadth-first numbering, the first state with a transition to another is on a shortest way to it.
    fn way_to(&self, state: u32) -> Vec<Vec<Word>> {
        let mut parents: Vec<Option<u32>> = vec![None; self.state_count()];
        for from in 0..state {
            for target in &self.targets[self.edges(from as usize)] {
                parents[*target as usize].get_or_insert(from);
            }
        }
        self.initial.iter().for_each(|(first, _)| parents[*first as usize] = None);
        let states = std::iter::successors(Some(state), |state| parents[*state as usize]);
        let mut way: Vec<Vec<Word>> = states.map(|state| self.cells(state)).collect();
        way.reverse();
        way
    }
}

struct Search<'p> {
    stepper: Stepper<'p>,
    space: StateSpace,
    unsettled: Store,
    limits: Limits,
    observer: &'p Observer,
    passes: u64,
}

/// Goes through all states that can be reached. `plan` is that of the program.
pub fn explore(program: &Program, plan: &Exhaustive, limits: Limits, observer: &Observer) -> Result<StateSpace, Halt> {
    let (store, observed) = (Store::new(&plan.cells), vec![Vec::new(); plan.observables.len()]);
    let space = StateSpace {
        store: store.clone(),
        initial: Vec::new(),
        starts: vec![0],
        targets: Vec::new(),
        rates: Vec::new(),
        observed,
    };
    let simulator = Simulator::new(program);
    let mut search =
        Search { stepper: Stepper::new(&simulator, plan), space, unsettled: store, limits, observer, passes: 0 };
    let result = search.run(program, plan);
    observer.states.store(0, Relaxed);
    let space = &search.space;
    match result {
        Ok(()) => Ok(search.space),
        Err(Stop::Cancelled) => Err(Halt::Cancelled),
        Err(Stop::TooLarge) => {
            let store = if search.unsettled.len() > space.state_count() { &search.unsettled } else { &space.store };
            let sample =
                (0..store.len().min(2000)).map(|index| store.cells((index * SCATTER % store.len()) as u32).collect());
            Err(Halt::TooLarge { states: store.len(), sample: sample.collect() })
        }
        Err(Stop::Trap(trap)) => {
            let way = if space.initial.is_empty() { Vec::new() } else { space.way_to(space.starts.len() as u32 - 1) };
            Err(Halt::Fault(search.stepper.describe(trap), way))
        }
    }
}

impl Search<'_> {
    fn run(&mut self, program: &Program, plan: &Exhaustive) -> Result<(), Stop> {
        let (mut saved, mut row) = (Saved::default(), Row::new());
        self.stepper.run(program.prepare)?;
        self.stepper.save(&mut saved);
        self.outcomes(&saved, 1.0, false, &mut row, |stepper| stepper.run(program.start).map(|_| true))?;
        self.finish_settling(&mut row)?;
        self.space.initial = settled(&mut row).collect();

        let mut state = 0;
        while (state as usize) < self.space.state_count() {
            self.stepper.load(self.space.store.cells(state))?;
            self.stepper.save(&mut saved);
            for (values, routine) in self.space.observed.iter_mut().zip(&plan.observables) {
                values.push(self.stepper.run(*routine)?);
            }
            let mut is_intact = true;
            for index in 0..self.stepper.timers.len() {
                if !std::mem::replace(&mut is_intact, true) {
                    self.stepper.restore(&saved)?;
                }
                let timer = self.stepper.timers[index];
                let rate = self.stepper.rate(timer)?;
                if rate > 0.0 {
                    self.outcomes(&saved, rate, false, &mut row, |stepper| stepper.fire(timer.0))?;
                    is_intact = false;
                }
            }
            self.finish_settling(&mut row)?;
            for (target, rate) in settled(&mut row) {
                self.space.targets.push(target);
                self.space.rates.push(rate);
            }
            self.space.starts.push(self.space.targets.len());
            state += 1;
        }
        Ok(())
    }

    /// Adds where `step` can lead from the machine's state, which is also `from`. A step that returns false is none.
    fn outcomes(
        &mut self,
        from: &Saved,
        weight: f64,
        may_choose: bool,
        row: &mut Row,
        step: impl Fn(&mut Stepper) -> Result<bool, Trap>,
    ) -> Result<(), Stop> {
        self.stepper.trail().restart();
        while step(&mut self.stepper)? {
            let target = if self.stepper.settle(may_choose)? {
                Target::Settled(self.space.store.insert(self.stepper.cells()?))
            } else {
                Target::Unsettled(self.unsettled.insert(self.stepper.cells()?))
            };
            row.push((target, weight * self.stepper.trail().probability));
            self.passes += 1;
            if self.passes.is_multiple_of(PASSES_BETWEEN_CHECKS) {
                self.check_limits(row.len())?;
            }
            if !self.stepper.trail().advance() {
                break;
            }
            self.stepper.restore(from)?;
        }
        Ok(())
    }

    fn check_limits(&self, pending_edges: usize) -> Result<(), Stop> {
        let (space, states) = (&self.space, self.space.state_count());
        self.observer.states.store(states as u64, Relaxed);
        let for_states = space.store.bytes() + states * (SPARE_BYTES_PER_STATE + 8 * space.observed.len());
        let for_unsettled = self.unsettled.bytes() + self.unsettled.len() * 16 * BYTES_PER_EDGE;
        let bytes = for_states + for_unsettled + (space.targets.len() + pending_edges) * BYTES_PER_EDGE;
        if self.observer.cancel.load(Relaxed) {
            Err(Stop::Cancelled)
        } else if bytes > self.limits.bytes || self.passes > self.limits.passes || states > (u32::MAX / 2) as usize {
            Err(Stop::TooLarge)
        } else {
            Ok(())
        }
    }

    /// Leaves only settled targets in the row.
    fn finish_settling(&mut self, source: &mut Row) -> Result<(), Stop> {
        let (mut rows, mut saved) = (Vec::new(), Saved::default());
        while rows.len() < self.unsettled.len() {
            let mut row = Row::new();
            self.stepper.load(self.unsettled.cells(rows.len() as u32))?;
            self.stepper.save(&mut saved);
            self.outcomes(&saved, 1.0, true, &mut row, |_| Ok(true))?;
            rows.push(row);
        }
        if !rows.is_empty()
            && let Err(endless) = vanishing::eliminate(source, rows)
        {
            self.stepper.load(self.unsettled.cells(endless))?;
            return Err(self.stepper.endless().into());
        }
        self.unsettled.clear();
        Ok(())
    }
}

/// Empties a row, with one entry for each target.
fn settled(row: &mut Row) -> impl Iterator<Item = (u32, f64)> {
    row.sort_unstable_by_key(|(target, _)| *target);
    row.dedup_by(|(target, weight), (kept, total)| {
        *total += if target == kept { *weight } else { 0.0 };
        target == kept
    });
    row.drain(..)
        .filter_map(|(target, weight)| if let Target::Settled(state) = target { Some((state, weight)) } else { None })
}
