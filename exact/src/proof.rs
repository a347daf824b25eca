//! The states and transitions that it takes for a formula to have its value, which `grounds` tells in places.

use std::collections::VecDeque;

use cpss_compiler::model::{Ctl, Quantifier};
use fixedbitset::FixedBitSet;

use crate::ctl::{Attempt, System};
use crate::explicit::Explicit;

/// A formula with the states in which it and each of its parts hold.
pub struct Node<'q> {
    formula: &'q Ctl,
    pub states: FixedBitSet,
    parts: Vec<Node<'q>>,
}

fn not(set: &FixedBitSet) -> FixedBitSet {
    let mut rest = set.clone();
    rest.toggle_range(..);
    rest
}

pub fn evaluate<'q>(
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
    let operand = |inner| cpss_compiler::with_stack(|| evaluate(system, inner, atoms));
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
        Ctl::Finally(Exists, _) => system.reaching(&all, part(0))?,
        Ctl::Finally(All, _) => not(&system.lasting(&not(part(0)))?),
        Ctl::Globally(Exists, _) => system.lasting(part(0))?,
        Ctl::Globally(All, _) => not(&system.reaching(&all, &not(part(0)))?),
        Ctl::Until(Exists, _) => system.reaching(part(0), part(1))?,
        Ctl::Until(All, _) => {
            let (unreached, stuck) = (not(part(1)), not(&(part(0) | part(1))));
            not(&(&system.reaching(&unreached, &stuck)? | &system.lasting(&unreached)?))
        }
    };
    Ok(Node { formula, states, parts })
}

pub struct Proof<'s, 'q> {
    pub system: &'s Explicit<'s>,
    /// The states of earlier proofs.
    trodden: &'s FixedBitSet,
    round: usize,
    /// Whether another proof might differ.
    pub has_choice: bool,
    pub visited: FixedBitSet,
    pub steps: Vec<(usize, usize)>,
    pub closures: Vec<ClosedStates>,
    /// Whether it may take for granted, once, that a goal cannot be reached from a state, and where it did.
    may_assume: bool,
    pub unreached: Option<(&'q Ctl, usize)>,
}

pub struct ClosedStates {
    pub states: FixedBitSet,
    pub minds_deadlock: bool,
}

impl<'s, 'q> Proof<'s, 'q> {
    pub fn new(system: &'s Explicit<'s>, trodden: &'s FixedBitSet, round: usize, may_assume: bool) -> Self {
        let (visited, steps, closures) = (system.set([]), Vec::new(), Vec::new());
        Proof { system, trodden, round, has_choice: false, visited, steps, closures, may_assume, unreached: None }
    }

    pub fn freshest(&self, states: impl Iterator<Item = usize>) -> Option<usize> {
        states.min_by_key(|state| self.trodden[*state])
    }

    /// Collects what it takes for the formula to have this value in these states.
    pub fn show(&mut self, node: &Node<'q>, holds: bool, at: &FixedBitSet) {
        if !at.is_clear() {
            self.visited.union_with(at);
            cpss_compiler::with_stack(|| self.show_parts(node, holds, at));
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
                let Ok(endless) = self.system.lasting(&unreached) else { return };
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
