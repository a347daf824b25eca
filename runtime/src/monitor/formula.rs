//! The value of a path formula at the start of a run, given the part of the run that is known.
//!
//! Each subformula gets two signals: where it surely holds, and where it may hold, given that the future is unknown.
//! The answer is known when they agree at the start.

use super::history::History;
use super::signal::{Position, Signal};
use crate::Reading;
use crate::bytecode::{Path, Window};

/// Operands are indices of earlier nodes.
#[derive(Clone, Copy)]
enum Node {
    True,
    Atom(usize),
    Not(usize),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize, Window),
}

/// What is known of a node beside its signals.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// A connective, or a part of a temporal operator.
    Derived,
    /// Only connectives lie above it, so it matters at the start of the run alone.
    Outermost,
    /// It was outermost, and what it rested on is forgotten.
    Decided(bool),
}

const SURELY: usize = 0;
const MAYBE: usize = 1;

pub struct Formula {
    nodes: Vec<Node>,
    standings: Vec<Standing>,
    signals: Vec<[Signal; 2]>,
    scratch: Signal,
    /// Before this, the history is gone, and each outermost until that is still open was waiting.
    remembered_from: Option<Position>,
}

impl Formula {
    /// Also gives the atoms, in the order in which a [`History`] must have them.
    pub fn new<Atom: Copy>(path: &Path<Atom>) -> (Formula, Vec<Atom>) {
        let mut formula = Formula {
            nodes: vec![Node::True],
            standings: vec![Standing::Derived],
            signals: Vec::new(),
            scratch: Signal::default(),
            remembered_from: None,
        };
        let mut atoms = Vec::new();
        formula.add(path, true, &mut atoms);
        formula.signals.resize(formula.nodes.len(), Default::default());
        (formula, atoms)
    }

    fn add<Atom: Copy>(&mut self, path: &Path<Atom>, at_start: bool, atoms: &mut Vec<Atom>) -> usize {
        let is_connective = matches!(path, Path::Not(_) | Path::And(_) | Path::Or(_));
        let mut add = |operand: &Path<Atom>| self.add(operand, at_start && is_connective, atoms);
        let node = match path {
            Path::Not(inner) => Node::Not(add(inner)),
            Path::And(pair) => Node::And(add(&pair[0]), add(&pair[1])),
            Path::Or(pair) => Node::Or(add(&pair[0]), add(&pair[1])),
            Path::Next(inner) => Node::Next(add(inner)),
            Path::Until { hold, reach, window } => {
                Node::Until(hold.as_deref().map_or(0, &mut add), add(reach), *window)
            }
            Path::Atom(atom) => {
                atoms.push(*atom);
                Node::Atom(atoms.len() - 1)
            }
        };
        self.nodes.push(node);
        self.standings.push(if at_start && !is_connective { Standing::Outermost } else { Standing::Derived });
        self.nodes.len() - 1
    }

    pub fn has_next(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Next(_)))
    }

    pub fn reset(&mut self) {
        if self.remembered_from.take().is_some() {
            let outermost = self.standings.iter_mut().filter(|standing| **standing != Standing::Derived);
            outermost.for_each(|standing| *standing = Standing::Outermost);
        }
    }

    /// An until can be surely true before it is sure when it first came true. Only a `hasty` call settles for that.
    pub fn evaluate(&mut self, history: &History, known_until: Position, hasty: bool) -> Option<Reading> {
        for index in 0..self.nodes.len() {
            self.compute(index, SURELY, history, known_until);
            self.compute(index, MAYBE, history, known_until);
        }
        let root = self.nodes.len() - 1;
        if !self.at_start(root)? {
            return Some(Reading::False);
        }
        let Node::Until(hold, reach, window) = self.nodes[root] else { return Some(Reading::True { time: None }) };
        let witness =
            |side: usize| Signal::first_witness(&self.signals[hold][side], &self.signals[reach][side], window);
        let time = witness(SURELY).filter(|sure| witness(MAYBE) == Some(*sure)).map(|sure| sure.time);
        (hasty || time.is_some()).then_some(Reading::True { time })
    }

    fn at_start(&self, index: usize) -> Option<bool> {
        let [surely, maybe] = self.signals[index].each_ref().map(|signal| signal.first() == Some(Position::START));
        (surely || !maybe).then_some(surely)
    }

    /// After an evaluation at `now`, drops the history that can no longer matter. No operator looks back, so that is
    /// all before the first position at which an operand of an open until is not known.
    pub fn forget(&mut self, history: &mut History, now: f64) {
        // Its time is still to be found.
        if self.at_start(self.nodes.len() - 1).is_some() {
            return;
        }
        let mut needed_from = now;
        for index in 0..self.nodes.len() {
            match (self.standings[index], self.at_start(index), self.nodes[index]) {
                (Standing::Outermost, Some(truth), _) => self.standings[index] = Standing::Decided(truth),
                (Standing::Outermost, None, Node::Until(hold, reach, _)) => {
                    let doubts = [hold, reach].map(|operand| Signal::first_difference(&self.signals[operand]).time);
                    needed_from = needed_from.min(doubts[0]).min(doubts[1]);
                }
                (Standing::Outermost, None, _) => needed_from = 0.0,
                _ => {}
            }
        }
        let position = Position::first_at(needed_from);
        self.remembered_from = Some(position);
        history.forget_before(position);
    }

    fn compute(&mut self, index: usize, side: usize, history: &History, known_until: Position) {
        let (operands, rest) = self.signals.split_at_mut(index);
        let signal = &mut rest[0][side];
        signal.clear();
        match self.nodes[index] {
            _ if self.standings[index] == Standing::Decided(false) => {}
            _ if self.standings[index] == Standing::Decided(true) => signal.add(Position::START, Position::END),
            Node::True => signal.add(Position::START, Position::END),
            Node::Atom(atom) => history.write_atom(atom, known_until, side == MAYBE, signal),
            Node::Not(inner) => signal.add_complement(&operands[inner][1 - side]),
            Node::And(a, b) => signal.add_intersection(&operands[a][side], &operands[b][side]),
            Node::Or(a, b) => signal.add_union(&operands[a][side], &operands[b][side]),
            Node::Next(inner) => {
                let (inner, mut since) = (&operands[inner][side], Position::START);
                for transition in history.transitions() {
                    if inner.contains(*transition) {
                        signal.add(since, *transition);
                    }
                    since = *transition;
                }
                if known_until == Position::END {
                    // A deadlock is its own successor.
                    inner.between(since, Position::END).for_each(|(start, end)| signal.add(start, end));
                } else if side == MAYBE {
                    signal.add(since, Position::END);
                }
            }
            Node::Until(hold, reach, window) => {
                if let Some(position) = self.remembered_from.filter(|_| self.standings[index] == Standing::Outermost) {
                    operands[hold][side].assume_before(position, true);
                    operands[reach][side].assume_before(position, false);
                }
                let (hold, reach) = (&operands[hold][side], &operands[reach][side]);
                if window.from > 0.0 {
                    return signal.add_until(hold, reach, window);
                }
                self.scratch.clear();
                self.scratch.add_until(hold, reach, window);
                signal.add_union(&self.scratch, reach);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::bytecode::ATOM_TRUE;

    const STEPS: usize = 80;

    /// An atom is the chance that it is true after a step.
    fn random_path(rng: &mut Xoshiro256PlusPlus, depth: u32) -> Path<f64> {
        let kind = if depth == 0 { 0 } else { rng.random_range(0..10) };
        let (from, length) = ([0, 0, 0, 1, 7][rng.random_range(0..5)], [0, 1, 3, 10 << depth][rng.random_range(0..4)]);
        let to = if rng.random_bool(0.2) { f64::INFINITY } else { f64::from(from + length) };
        let (window, chance) = (Window { from: from.into(), to }, [0.02, 0.2, 0.8, 0.98][rng.random_range(0..4)]);
        let mut operand = || Box::new(random_path(rng, depth - 1));
        match kind {
            0 => Path::Atom(chance),
            1 | 2 => Path::Not(operand()),
            3 => Path::And(Box::new([*operand(), *operand()])),
            4 => Path::Or(Box::new([*operand(), *operand()])),
            5 => Path::Next(operand()),
            6 | 7 => Path::Until { hold: None, reach: operand(), window },
            _ => Path::Until { hold: Some(operand()), reach: operand(), window },
        }
    }

    #[test]
    fn forgetting_changes_no_reading() {
        let (mut rng, mut forgotten) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
        for case in 0..12_000 {
            let path = random_path(&mut rng, 4);
            let [(mut whole, chances), (mut forgetful, _)] = [(); 2].map(|()| Formula::new(&path));
            let [mut all, mut recent] = [(); 2].map(|()| History::new(chances.len(), true));
            let mut position = Position::START;
            for step in 0..=STEPS {
                for (atom, chance) in chances.iter().enumerate() {
                    let bits = if rng.random_bool(*chance) { ATOM_TRUE } else { 0 };
                    [&mut all, &mut recent].into_iter().for_each(|history| history.note_atom(atom, bits, position));
                }
                let known_until = if step == STEPS { Position::END } else { position.successor() };
                let reading = whole.evaluate(&all, known_until, false);
                assert_eq!(forgetful.evaluate(&recent, known_until, false), reading, "case {case}: {path:?}");
                if reading.is_some() {
                    break;
                }
                forgetful.forget(&mut recent, position.time);
                // Whole times make ties, and events on the ends of windows.
                let delay = [0.0, 1.0, 1.0, 0.5, rng.random()][rng.random_range(0..5)];
                position = if delay == 0.0 { position.successor() } else { Position::first_at(position.time + delay) };
                [&mut all, &mut recent].into_iter().for_each(|history| history.note_transition(position));
            }
            forgotten += u32::from(recent.len() + 10 < all.len());
        }
        assert!(forgotten > 1000, "only {forgotten} cases forgot much");
    }
}
