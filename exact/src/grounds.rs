//! Why a formula is false: the states and transitions that its falsity rests on, told in the places of the agents.
//!
//! A counterexample is one run, which cannot show a false `EF` or a formula that mixes `A` and `E`. Grounds can. The
//! formula stays false in every model that has the same `steps`, no further step out of the `closures`, and the same
//! values of its guards in the `visited` states.

use std::collections::{HashSet, VecDeque};

use cpss_compiler::flatten::Cells;
use cpss_compiler::model::{ClassId, Ctl, Quantifier, Query, QueryKind};
use cpss_compiler::{Network, Options};
use cpss_runtime::Observer;
use cpss_runtime::bytecode::Word;
use cpss_runtime::explore::{Halt, Limits, explore};
use fixedbitset::FixedBitSet;

use crate::Settings;
use crate::ctl::{Attempt, System, lasting, reaching};
use crate::explicit::Explicit;

/// Each further run avoids the states of the earlier ones where it can, so that what they share is little.
const RUNS_PER_QUERY: usize = 3;

/// For each space, the places in which some agent is.
pub type Occupancy = Vec<FixedBitSet>;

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

pub struct Grounds<'q> {
    pub visited: Occupancy,
    /// The states that the steps leave.
    pub left: Occupancy,
    /// Each change of place in the steps, as its space and both ends.
    pub steps: HashSet<(usize, u32, u32)>,
    pub closures: Vec<Closure>,
    /// If present, the grounds hold only as long as no run reaches this goal from a state with the agents of each class
    /// in these places. The caller may have an argument for that which needs fewer states.
    pub unreached: Option<(&'q Ctl, Vec<Vec<u32>>)>,
}

/// States of which all successors matter.
pub struct Closure {
    pub states: Occupancy,
    /// Whether more matters than which states they lead to in the end, such as that one becomes a deadlock.
    pub minds_deadlock: bool,
}

/// The queries must be `verify` queries that read no clock. `passes` limits the work, as in [`Limits`].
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
        let QueryKind::Verify(formula) = &query.kind else { unreachable!("only `verify` has a verdict") };
        let Ok(root) = evaluate(&system, formula, &mut atoms) else { return Refutation::Unknown };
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

/// A formula with the states in which it and each of its parts hold.
struct Node<'q> {
    formula: &'q Ctl,
    states: FixedBitSet,
    parts: Vec<Node<'q>>,
}

fn not(set: &FixedBitSet) -> FixedBitSet {
    let mut rest = set.clone();
    rest.toggle_range(..);
    rest
}

fn evaluate<'q>(
    system: &Explicit,
    formula: &'q Ctl,
    atoms: &mut impl Iterator<Item = FixedBitSet>,
) -> Attempt<Node<'q>> {
    use Quantifier::{All, Exists};
    let operands = match formula {
        Ctl::Atom(_) | Ctl::Deadlock => &[][..],
        Ctl::Not(inner) | Ctl::Next(_, inner) | Ctl::Finally(_, inner) | Ctl::Globally(_, inner) => {
            std::slice::from_ref(&**inner)
        }
        Ctl::And(pair) | Ctl::Or(pair) | Ctl::Until(_, pair) => &pair[..],
    };
    let operand = |inner| stacker::maybe_grow(256 << 10, 4 << 20, || evaluate(system, inner, atoms));
    let parts: Vec<Node> = operands.iter().map(operand).collect::<Attempt<_>>()?;
    let (part, all) = (|index: usize| &parts[index].states, system.all());
    let states = match formula {
        Ctl::Atom(_) => atoms.next().expect("each guard is observed"),
        Ctl::Deadlock => system.deadlocks(),
        Ctl::Not(_) => not(part(0)),
        Ctl::And(_) => part(0) & part(1),
        Ctl::Or(_) => part(0) | part(1),
        Ctl::Next(Exists, _) => system.predecessors(part(0))?,
        Ctl::Next(All, _) => not(&system.predecessors(&not(part(0)))?),
        Ctl::Finally(Exists, _) => reaching(system, &all, part(0))?,
        Ctl::Finally(All, _) => not(&lasting(system, &not(part(0)))?),
        Ctl::Globally(Exists, _) => lasting(system, part(0))?,
        Ctl::Globally(All, _) => not(&reaching(system, &all, &not(part(0)))?),
        Ctl::Until(Exists, _) => reaching(system, part(0), part(1))?,
        Ctl::Until(All, _) => {
            let (unreached, stuck) = (not(part(1)), not(&(part(0) | part(1))));
            not(&(&reaching(system, &unreached, &stuck)? | &lasting(system, &unreached)?))
        }
    };
    Ok(Node { formula, states, parts })
}

struct Proof<'s, 'q> {
    system: &'s Explicit<'s>,
    /// The states of earlier proofs.
    trodden: &'s FixedBitSet,
    round: usize,
    /// Whether another proof might differ.
    has_choice: bool,
    visited: FixedBitSet,
    steps: Vec<(usize, usize)>,
    closures: Vec<ClosedStates>,
    /// Whether it may take for granted, once, that a goal cannot be reached from a state, and where it did.
    may_assume: bool,
    unreached: Option<(&'q Ctl, usize)>,
}

struct ClosedStates {
    states: FixedBitSet,
    minds_deadlock: bool,
}

impl<'s, 'q> Proof<'s, 'q> {
    fn new(system: &'s Explicit<'s>, trodden: &'s FixedBitSet, round: usize, may_assume: bool) -> Self {
        let (visited, steps, closures) = (system.set([]), Vec::new(), Vec::new());
        Proof { system, trodden, round, has_choice: false, visited, steps, closures, may_assume, unreached: None }
    }

    fn freshest(&self, states: impl Iterator<Item = usize>) -> Option<usize> {
        states.min_by_key(|state| self.trodden[*state])
    }

    /// Collects what it takes for the formula to have this value in these states.
    fn show(&mut self, node: &Node<'q>, holds: bool, at: &FixedBitSet) {
        if !at.is_clear() {
            self.visited.union_with(at);
            stacker::maybe_grow(256 << 10, 4 << 20, || self.show_parts(node, holds, at));
        }
    }

    fn show_parts(&mut self, node: &Node<'q>, holds: bool, at: &FixedBitSet) {
        let (system, parts) = (self.system, &node.parts[..]);
        let agreeing = |node: &Node| if holds { node.states.clone() } else { not(&node.states) };
        let one_run_shows = |quantifier: &Quantifier| (*quantifier == Quantifier::Exists) == holds;
        match node.formula {
            Ctl::Atom(_) => {}
            Ctl::Finally(Quantifier::Exists, _) | Ctl::Until(Quantifier::Exists, _)
                if !holds && self.may_assume && at.count_ones(..) == 1 =>
            {
                (self.may_assume, self.unreached) = (false, parts.last().map(|goal| goal.formula).zip(at.minimum()));
            }
            Ctl::Deadlock if holds => self.close(at.clone(), true),
            Ctl::Deadlock => drop(self.step_into(at, &system.all())),
            Ctl::Not(_) => self.show(&parts[0], !holds, at),
            Ctl::And(_) | Ctl::Or(_) if matches!(node.formula, Ctl::And(_)) == holds => {
                parts.iter().for_each(|part| self.show(part, holds, at));
            }
            Ctl::And(_) | Ctl::Or(_) => {
                // Either side will do, so proofs take turns.
                self.has_choice = true;
                let (first, second) = (&parts[self.round % 2], &parts[1 - self.round % 2]);
                self.round /= 2;
                self.show(first, holds, &(at & &agreeing(first)));
                self.show(second, holds, &(at & &not(&agreeing(first))));
            }
            Ctl::Next(quantifier, _) if one_run_shows(quantifier) => {
                let next = self.step_into(at, &agreeing(&parts[0]));
                self.show(&parts[0], holds, &next);
            }
            Ctl::Next(..) => {
                self.close(at.clone(), true);
                self.show(&parts[0], holds, &system.set(at.ones().flat_map(|state| system.targets(state))));
            }
            // A true `EF` or a false `AG`, and then the reverse.
            Ctl::Finally(Quantifier::Exists, _) | Ctl::Globally(Quantifier::All, _) => {
                let is_finally = matches!(node.formula, Ctl::Finally(..));
                let states = if is_finally == holds {
                    self.lead(at, &system.all(), &agreeing(&parts[0])).1
                } else {
                    let region = self.region(at, &system.all());
                    self.close(region.clone(), false);
                    region
                };
                self.show(&parts[0], holds, &states);
            }
            Ctl::Finally(quantifier, _) | Ctl::Globally(quantifier, _) if one_run_shows(quantifier) => {
                let lasso = self.circle(at, &agreeing(node));
                self.show(&parts[0], holds, &lasso);
            }
            // A true `AF` or a false `EG`: every run comes to a state that ends it.
            Ctl::Finally(..) | Ctl::Globally(..) => {
                let ends = agreeing(&parts[0]);
                let region = self.region(at, &not(&ends));
                self.close(&region & &not(&ends), true);
                self.show(&parts[0], holds, &(&region & &ends));
            }
            Ctl::Until(quantifier, _) => self.show_until(*quantifier, &parts[0], &parts[1], holds, at),
        }
    }

    fn show_until(&mut self, quantifier: Quantifier, hold: &Node<'q>, goal: &Node<'q>, holds: bool, at: &FixedBitSet) {
        let unreached = not(&goal.states);
        match (quantifier, holds) {
            (Quantifier::Exists, true) => {
                let (before, ends) = self.lead(at, &hold.states, &goal.states);
                self.show(hold, true, &before);
                self.show(goal, true, &ends);
            }
            (Quantifier::Exists, false) => {
                let region = self.region(at, &hold.states);
                self.close(&region & &hold.states, false);
                self.show(hold, false, &(&region & &not(&hold.states)));
                self.show(goal, false, &region);
            }
            (Quantifier::All, true) => {
                let region = self.region(at, &unreached);
                self.close(&region & &unreached, true);
                self.show(hold, true, &(&region & &unreached));
                self.show(goal, true, &(&region & &goal.states));
            }
            (Quantifier::All, false) => {
                let stuck = &unreached & &not(&hold.states);
                // After an interruption nothing reads the proof.
                let Ok(endless) = lasting(self.system, &unreached) else { return };
                let (before, ends) = self.lead(&(at & &not(&endless)), &unreached, &stuck);
                let lasso = self.circle(&(at & &endless), &endless);
                self.show(hold, false, &ends);
                self.show(goal, false, &(&(&before | &ends) | &lasso));
            }
        }
    }

    fn close(&mut self, states: FixedBitSet, minds_deadlock: bool) {
        self.visited.union_with(&states);
        self.closures.push(ClosedStates { states, minds_deadlock });
    }

    /// A deadlock is its own successor only for as long as it has no other.
    fn keep_step(&mut self, from: usize, to: usize) {
        self.has_choice = true;
        self.visited.extend([from, to]);
        if !self.system.space.edges(from).is_empty() {
            self.steps.push((from, to));
        } else if let Some(last) = self.closures.last_mut().filter(|last| last.minds_deadlock) {
            last.states.insert(from);
        } else {
            self.close(self.system.set([from]), true);
        }
    }

    /// Keeps one step from each state into `goal`, and returns where they lead.
    fn step_into(&mut self, from: &FixedBitSet, goal: &FixedBitSet) -> FixedBitSet {
        let mut ends = self.system.set([]);
        for state in from.ones() {
            if let Some(next) = self.freshest(self.system.targets(state).filter(|next| goal[*next])) {
                self.keep_step(state, next);
                ends.insert(next);
            }
        }
        ends
    }

    /// All that runs reach from `from` while they leave only states of `through`.
    fn region(&self, from: &FixedBitSet, through: &FixedBitSet) -> FixedBitSet {
        let (mut found, mut pending) = (from.clone(), Vec::from_iter(from.ones()));
        while let Some(state) = pending.pop() {
            pending.extend(self.system.targets(state).filter(|next| through[state] && !found.put(*next)));
        }
        found
    }

    /// Keeps a way from each state through `hold` into `goal`. Returns the states before their ends, and the ends.
    fn lead(&mut self, from: &FixedBitSet, hold: &FixedBitSet, goal: &FixedBitSet) -> (FixedBitSet, FixedBitSet) {
        // Searching backwards, trodden states wait until there is no other, so that they come up as seldom as can be.
        let (mut fresh, mut stale): (VecDeque<usize>, VecDeque<usize>) =
            goal.ones().partition(|end| !self.trodden[*end]);
        let (mut next, mut found) = (vec![0; goal.len()], goal.clone());
        while let Some(state) = fresh.pop_front().or_else(|| stale.pop_front()) {
            for source in self.system.sources(state).filter(|source| hold[*source] && !found.put(*source)) {
                next[source] = state;
                if self.trodden[source] { &mut stale } else { &mut fresh }.push_back(source);
            }
        }
        let (mut before, mut ends) = (self.system.set([]), self.system.set([]));
        for mut state in from.intersection(&found) {
            while !goal[state] && !before.put(state) {
                self.keep_step(state, next[state]);
                state = next[state];
            }
            ends.extend(goal[state].then_some(state));
        }
        (before, ends)
    }

    /// Keeps a run without end from each state, within `inside`, where every state has a successor. Returns their states.
    fn circle(&mut self, from: &FixedBitSet, inside: &FixedBitSet) -> FixedBitSet {
        let mut lasso = self.system.set([]);
        for mut state in from.ones() {
            while !lasso.put(state) {
                let successors = self.system.targets(state).filter(|next| inside[*next]);
                let Some(next) = successors.min_by_key(|next| (self.trodden[*next], !lasso[*next])) else { break };
                self.keep_step(state, next);
                state = next;
            }
        }
        lasso
    }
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
