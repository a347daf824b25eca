//! CTL over sets of states, for any engine that can represent those.

use cpss_compiler::model::{Ctl, Quantifier};
use cpss_runtime::bytecode::Word;

/// The engine has run out of memory, or was cancelled.
#[derive(Debug)]
pub struct GaveUp;

pub type Attempt<T> = Result<T, GaveUp>;

/// The reachable settled states, of which each has a successor: a deadlock is its own.
pub trait System {
    type Set: Clone + PartialEq;

    fn all(&self) -> Self::Set;
    fn initial(&self) -> Self::Set;
    fn deadlocks(&self) -> Self::Set;
    fn and(&self, a: &Self::Set, b: &Self::Set) -> Attempt<Self::Set>;
    fn or(&self, a: &Self::Set, b: &Self::Set) -> Attempt<Self::Set>;
    fn minus(&self, a: &Self::Set, b: &Self::Set) -> Attempt<Self::Set>;
    fn is_empty(&self, set: &Self::Set) -> bool;
    fn predecessors(&self, set: &Self::Set) -> Attempt<Self::Set>;
    /// One state of a set that is not empty, with its cells.
    fn pick(&self, set: &Self::Set) -> Attempt<(Self::Set, Vec<Word>)>;

    /// The states from which some path leads through `hold` to `goal`.
    fn reaching(&self, hold: &Self::Set, goal: &Self::Set) -> Attempt<Self::Set>;
    /// The states from which some path stays in `hold` for ever.
    fn lasting(&self, hold: &Self::Set) -> Attempt<Self::Set>;
    /// Goes breadth first from `from` through `hold` until it meets `goal`, after at least one step if `must_move`.
    fn search(
        &self,
        from: &Self::Set,
        hold: &Self::Set,
        goal: &Self::Set,
        must_move: bool,
    ) -> Attempt<Found<Self::Set>>;
}

pub enum Found<Set> {
    /// A shortest way: its last state, and the cells of each state from there backwards.
    Way(Set, Vec<Vec<Word>>),
    /// There is none. These states of `hold` were met last.
    Furthest(Set),
}

/// A formula in the operators that the others reduce to, with the states in which it holds.
pub struct Labelled<S: System> {
    pub states: S::Set,
    pub shape: Shape<S>,
}

pub enum Shape<S: System> {
    Atom,
    Not(Box<Labelled<S>>),
    /// Holds if either does.
    Or(Box<[Labelled<S>; 2]>),
    Next(Box<Labelled<S>>),
    /// Through these states to the goal.
    Until(S::Set, Box<Labelled<S>>),
    Forever,
}

/// `atoms` gives the states of each guard, in the order in which the guards are written.
pub fn label<S: System>(system: &S, formula: &Ctl, atoms: &mut impl Iterator<Item = S::Set>) -> Attempt<Labelled<S>> {
    let mut operand = |inner: &Ctl| cpss_compiler::with_stack(|| label(system, inner, atoms));
    let not = |inner: Labelled<S>| {
        Ok(Labelled { states: system.minus(&system.all(), &inner.states)?, shape: Shape::Not(Box::new(inner)) })
    };
    let or = |a: Labelled<S>, b: Labelled<S>| {
        Ok(Labelled { states: system.or(&a.states, &b.states)?, shape: Shape::Or(Box::new([a, b])) })
    };
    let next = |inner: Labelled<S>| {
        Ok(Labelled { states: system.predecessors(&inner.states)?, shape: Shape::Next(Box::new(inner)) })
    };
    let until = |hold: S::Set, goal: Labelled<S>| {
        Ok(Labelled { states: system.reaching(&hold, &goal.states)?, shape: Shape::Until(hold, Box::new(goal)) })
    };
    let forever = |hold: &S::Set| Ok(Labelled { states: system.lasting(hold)?, shape: Shape::Forever });
    match formula {
        Ctl::Atom(_) => Ok(Labelled { states: atoms.next().ok_or(GaveUp)?, shape: Shape::Atom }),
        Ctl::Deadlock => Ok(Labelled { states: system.deadlocks(), shape: Shape::Atom }),
        Ctl::Not(inner) => not(operand(inner)?),
        Ctl::And(pair) => not(or(not(operand(&pair[0])?)?, not(operand(&pair[1])?)?)?),
        Ctl::Or(pair) => or(operand(&pair[0])?, operand(&pair[1])?),
        Ctl::Next(Quantifier::Exists, inner) => next(operand(inner)?),
        Ctl::Next(Quantifier::All, inner) => not(next(not(operand(inner)?)?)?),
        Ctl::Finally(Quantifier::Exists, inner) => until(system.all(), operand(inner)?),
        Ctl::Finally(Quantifier::All, inner) => not(forever(&not(operand(inner)?)?.states)?),
        Ctl::Globally(Quantifier::Exists, inner) => forever(&operand(inner)?.states),
        Ctl::Globally(Quantifier::All, inner) => not(until(system.all(), not(operand(inner)?)?)?),
        Ctl::Until(Quantifier::Exists, pair) => until(operand(&pair[0])?.states, operand(&pair[1])?),
        Ctl::Until(Quantifier::All, pair) => {
            let (hold, goal) = (operand(&pair[0])?, operand(&pair[1])?);
            let unreached = system.minus(&system.all(), &goal.states)?;
            let never = forever(&unreached)?;
            not(or(until(unreached, not(or(hold, goal)?)?)?, never)?)
        }
    }
}

/// Whether the verdict would stay the same if any transitions were taken away, leaving each state one.
pub fn survives_pruning(formula: &Ctl, verdict: bool) -> bool {
    let is_safe = |quantifier: &Quantifier| (*quantifier == Quantifier::All) == verdict;
    match formula {
        Ctl::Atom(_) | Ctl::Deadlock => true,
        Ctl::Not(inner) => survives_pruning(inner, !verdict),
        Ctl::And(pair) | Ctl::Or(pair) => pair.iter().all(|side| survives_pruning(side, verdict)),
        Ctl::Next(quantifier, inner) | Ctl::Finally(quantifier, inner) | Ctl::Globally(quantifier, inner) => {
            is_safe(quantifier) && survives_pruning(inner, verdict)
        }
        Ctl::Until(quantifier, pair) => is_safe(quantifier) && pair.iter().all(|side| survives_pruning(side, verdict)),
    }
}
