//! Why a formula is false: the states and transitions that its falsity rests on, told in the places of the agents.
//!
//! A counterexample is one run, which cannot show a false `EF` or a formula that mixes `A` and `E`. Grounds can.

use std::collections::HashSet;

use cpss_compiler::flatten::Cells;
use cpss_compiler::model::{ClassId, Ctl, Query};
use cpss_compiler::{Network, Options};
use cpss_runtime::Observer;
use cpss_runtime::bytecode::Word;
use cpss_runtime::explore::{Halt, Limits, explore};
use fixedbitset::FixedBitSet;

use crate::ctl::System;
use crate::explicit::Explicit;
use crate::proof::{ClosedStates, Proof, evaluate};
use crate::{Settings, formula_of};

/// Each further run avoids the states of the earlier ones where it can, so that what they share is little.
const RUNS_PER_QUERY: usize = 3;

/// For each space, the places in which some agent is.
pub type Occupancy = Vec<FixedBitSet>;

/// What [`refute`] finds.
pub enum Refutation<'q> {
    /// No query is false among the states, whatever the timing may add.
    None,
    /// Any one of these suffices.
    False(Vec<Grounds<'q>>),
    /// With the run to the state out of which a step faults; without if the start does.
    Fault(Option<Grounds<'q>>),
    /// The states were not all gone through.
    Unknown,
}

/// What the falsity of one formula rests on. It stays false in every model that has the same `steps`, no further step
/// out of the `closures`, and the same values of its guards in the `visited` states.
pub struct Grounds<'q> {
    /// The states in which it matters what the guards are.
    pub visited: Occupancy,
    /// The states that the steps leave.
    pub left: Occupancy,
    /// Each change of place in the steps, as its space and both ends.
    pub steps: HashSet<(usize, u32, u32)>,
    /// The states out of which a further step could change the verdict.
    pub closures: Vec<Closure>,
    /// If present, the grounds hold only as long as no run reaches this goal from a state with the agents of each class
    /// in these places. The caller may have an argument for that which needs fewer states.
    pub unreached: Option<(&'q Ctl, Vec<Vec<u32>>)>,
}

/// States of which all successors matter.
pub struct Closure {
    /// Where the agents are in them.
    pub states: Occupancy,
    /// Whether more matters than which states they lead to in the end, such as that one becomes a deadlock.
    pub minds_deadlock: bool,
}

/// Finds the grounds on which queries are false. They must be `verify` queries that read no clock. `passes` limits the
/// work, as in [`Limits`].
pub fn refute<'q>(
    network: &Network,
    queries: &[&'q Query],
    settings: Settings,
    passes: u64,
    observer: &Observer,
) -> Refutation<'q> {
    let options = Options { queries: queries.to_vec(), trace: false };
    let (Ok(cells), Ok(executable)) = (Cells::new(network), cpss_compiler::lower_exhaustively(network, &options))
    else {
        return Refutation::Unknown;
    };
    let (plan, census) = (executable.program.exhaustive.as_ref().expect("it was asked for"), Census { network, cells });
    let space = match explore(&executable.program, plan, Limits { bytes: settings.memory_bytes, passes }, observer) {
        Ok(space) => space,
        Err(Halt::Fault(_, way)) => return Refutation::Fault(census.grounds_of_fault(&way)),
        Err(_) => return Refutation::Unknown,
    };
    let system = Explicit::new(&space, observer);
    let mut atoms = (0..space.observed.len()).map(|observable| system.atom(observable));
    let mut found = Vec::new();
    for query in queries {
        let Ok(root) = evaluate(&system, formula_of(query), &mut atoms) else { return Refutation::Unknown };
        let failing = system.set(system.initial().difference(&root.states));
        let mut trodden = system.set([]);
        for round in (0..RUNS_PER_QUERY).take_while(|_| !failing.is_clear()) {
            let prove = |may_assume: bool| {
                let mut proof = Proof::new(&system, &trodden, round, may_assume);
                proof.show(&root, false, &system.set(proof.freshest(failing.ones())));
                proof
            };
            let mut proof = prove(true);
            if proof.unreached.is_some() {
                found.push(census.grounds(std::mem::replace(&mut proof, prove(false))));
            }
            let (visited, has_choice) = (proof.visited.clone(), proof.has_choice || failing.count_ones(..) > 1);
            found.push(census.grounds(proof));
            trodden.union_with(&visited);
            if !has_choice {
                break;
            }
        }
    }
    if found.is_empty() { Refutation::None } else { Refutation::False(found) }
}

/// Reads the places of the agents off the cells of a state.
struct Census<'n> {
    network: &'n Network,
    cells: Cells,
}

impl Census<'_> {
    /// The space and the cell of each agent that is in one.
    fn agents(&self) -> impl Iterator<Item = (usize, usize)> {
        let classes = self.network.world.classes.iter().zip(&self.cells.places);
        classes.flat_map(|(class, first)| {
            class
                .space
                .into_iter()
                .flat_map(|space| (*first..*first + class.size as usize).map(move |at| (space.index(), at)))
        })
    }

    fn occupancy<State: AsRef<[Word]>>(&self, states: impl IntoIterator<Item = State>) -> Occupancy {
        let spaces = self.network.world.spaces.iter();
        let mut places: Occupancy = spaces.map(|space| FixedBitSet::with_capacity(space.map.graph.places())).collect();
        for state in states {
            self.agents().for_each(|(space, cell)| places[space].insert(state.as_ref()[cell] as usize));
        }
        places
    }

    fn moves<'a>(&'a self, from: &'a [Word], to: &'a [Word]) -> impl Iterator<Item = (usize, u32, u32)> {
        let moved = self.agents().filter(|(_, cell)| from[*cell] != to[*cell]);
        moved.map(|(space, cell)| (space, from[cell] as u32, to[cell] as u32))
    }

    fn grounds<'q>(&self, proof: Proof<'_, 'q>) -> Grounds<'q> {
        let cells = |state: usize| proof.system.space.cells(state as u32);
        let places = |state: usize| {
            let (cells, classes) = (cells(state), (0..self.cells.places.len()).map(ClassId::new));
            let of_class = |class: ClassId| {
                let own = &cells[self.cells.places[class.index()]..][..self.network.world[class].size as usize];
                own.iter().map(|place| *place as u32).collect()
            };
            classes.map(of_class).collect()
        };
        let closure = |closed: &ClosedStates| Closure {
            states: self.occupancy(closed.states.ones().map(cells)),
            minds_deadlock: closed.minds_deadlock,
        };
        let mut steps = HashSet::new();
        proof.steps.iter().for_each(|(from, to)| steps.extend(self.moves(&cells(*from), &cells(*to))));
        Grounds {
            visited: self.occupancy(proof.visited.ones().map(cells)),
            left: self.occupancy(proof.steps.iter().map(|(from, _)| cells(*from))),
            steps,
            closures: proof.closures.iter().map(closure).collect(),
            unreached: proof.unreached.map(|(goal, start)| (goal, places(start))),
        }
    }

    fn grounds_of_fault<'q>(&self, way: &[Vec<Word>]) -> Option<Grounds<'q>> {
        // Which step faults is not known, so all of the last state matters.
        let last = Closure { states: self.occupancy([way.last()?]), minds_deadlock: true };
        let steps = way.windows(2).flat_map(|pair| self.moves(&pair[0], &pair[1])).collect();
        Some(Grounds {
            visited: self.occupancy(way),
            left: self.occupancy(way),
            steps,
            closures: vec![last],
            unreached: None,
        })
    }
}
