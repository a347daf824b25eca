//! Sets of states as bits, over a state space that has been gone through.

use std::cell::OnceCell;
use std::sync::atomic::Ordering::Relaxed;

use cpss_runtime::Observer;
use cpss_runtime::bytecode::Word;
use cpss_runtime::explore::StateSpace;
use fixedbitset::FixedBitSet;

use crate::ctl::{Attempt, Found, GaveUp, System};

pub struct Explicit<'a> {
    pub space: &'a StateSpace,
    pub observer: &'a Observer,
    /// The sources of the transitions into each state, in compressed rows.
    reversed: OnceCell<(Vec<usize>, Vec<u32>)>,
}

impl<'a> Explicit<'a> {
    pub fn new(space: &'a StateSpace, observer: &'a Observer) -> Explicit<'a> {
        Explicit { space, observer, reversed: OnceCell::new() }
    }

    pub fn set(&self, states: impl IntoIterator<Item = usize>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.space.state_count());
        set.extend(states);
        set
    }

    /// The states in which an observable is true.
    pub fn atom(&self, observable: usize) -> FixedBitSet {
        self.set(
            self.space.observed[observable]
                .iter()
                .enumerate()
                .filter(|(_, value)| **value != 0)
                .map(|(state, _)| state),
        )
    }

    pub fn targets(&self, state: usize) -> impl Iterator<Item = usize> {
        let targets = &self.space.targets[self.space.edges(state)];
        targets.iter().map(|target| *target as usize).chain(targets.is_empty().then_some(state))
    }

    pub fn sources(&self, state: usize) -> impl Iterator<Item = usize> {
        let (starts, sources) = self.reversed();
        sources[starts[state]..starts[state + 1]].iter().map(|source| *source as usize)
    }

    fn reversed(&self) -> &(Vec<usize>, Vec<u32>) {
        self.reversed.get_or_init(|| {
            let states = 0..self.space.state_count();
            let mut ends = vec![0; states.len() + 1];
            states.clone().flat_map(|state| self.targets(state)).for_each(|target| ends[target] += 1);
            (1..ends.len()).for_each(|state| ends[state] += ends[state - 1]);
            let mut sources = vec![0; ends[states.len()]];
            for (source, target) in states.flat_map(|state| self.targets(state).map(move |target| (state, target))) {
                ends[target] -= 1;
                sources[ends[target]] = source as u32;
            }
            (ends, sources)
        })
    }

    pub fn unless_cancelled<T>(&self, value: T) -> Attempt<T> {
        if self.observer.cancel.load(Relaxed) { Err(GaveUp) } else { Ok(value) }
    }
}

impl System for Explicit<'_> {
    type Set = FixedBitSet;

    fn all(&self) -> FixedBitSet {
        let mut all = self.set([]);
        all.insert_range(..);
        all
    }

    fn initial(&self) -> FixedBitSet {
        self.set(self.space.initial.iter().map(|(state, _)| *state as usize))
    }

    fn deadlocks(&self) -> FixedBitSet {
        self.set((0..self.space.state_count()).filter(|state| self.space.edges(*state).is_empty()))
    }

    fn and(&self, a: &FixedBitSet, b: &FixedBitSet) -> Attempt<FixedBitSet> {
        Ok(a & b)
    }

    fn or(&self, a: &FixedBitSet, b: &FixedBitSet) -> Attempt<FixedBitSet> {
        Ok(a | b)
    }

    fn minus(&self, a: &FixedBitSet, b: &FixedBitSet) -> Attempt<FixedBitSet> {
        let mut rest = a.clone();
        rest.difference_with(b);
        Ok(rest)
    }

    fn is_empty(&self, set: &FixedBitSet) -> bool {
        set.is_clear()
    }

    fn predecessors(&self, set: &FixedBitSet) -> Attempt<FixedBitSet> {
        self.unless_cancelled(self.set(set.ones().flat_map(|state| self.sources(state))))
    }

    fn pick(&self, set: &FixedBitSet) -> Attempt<(FixedBitSet, Vec<Word>)> {
        let state = set.minimum().ok_or(GaveUp)?;
        Ok((self.set([state]), self.space.cells(state as u32)))
    }

    // These go state by state: a whole set for each step would cost the square of the length of a long chain.

    fn reaching(&self, hold: &FixedBitSet, goal: &FixedBitSet) -> Attempt<FixedBitSet> {
        let (mut found, mut pending) = (goal.clone(), Vec::from_iter(goal.ones()));
        while let Some(state) = pending.pop() {
            pending.extend(self.sources(state).filter(|source| hold[*source] && !found.put(*source)));
        }
        self.unless_cancelled(found)
    }

    fn lasting(&self, hold: &FixedBitSet) -> Attempt<FixedBitSet> {
        let mut ways_on = vec![0u32; hold.len()];
        hold.ones().for_each(|state| ways_on[state] = self.targets(state).filter(|next| hold[*next]).count() as u32);
        let (mut kept, mut lost) = (hold.clone(), Vec::from_iter(hold.ones().filter(|state| ways_on[*state] == 0)));
        while let Some(state) = lost.pop() {
            kept.remove(state);
            for source in self.sources(state).filter(|source| hold[*source]) {
                ways_on[source] -= 1;
                lost.extend((ways_on[source] == 0).then_some(source));
            }
        }
        self.unless_cancelled(kept)
    }

    fn search(
        &self,
        from: &FixedBitSet,
        hold: &FixedBitSet,
        goal: &FixedBitSet,
        must_move: bool,
    ) -> Attempt<Found<FixedBitSet>> {
        let mut seen = if must_move { self.minus(from, goal)? } else { from.clone() };
        // The states of `hold` at each distance, and all at the next, each in ascending order.
        let (mut rings, mut ring): (Vec<Vec<usize>>, Vec<usize>) = (Vec::new(), from.ones().collect());
        let last = loop {
            if let Some(last) = ring.iter().find(|state| goal[**state]).filter(|_| !must_move || !rings.is_empty()) {
                break *last;
            }
            ring.retain(|state| hold[*state]);
            if ring.is_empty() {
                return Ok(Found::Furthest(self.set(rings.into_iter().skip(1).last().unwrap_or_default())));
            }
            let targets = ring.iter().flat_map(|state| self.targets(*state));
            let mut next: Vec<usize> = self.unless_cancelled(targets.filter(|next| !seen.put(*next)).collect())?;
            next.sort_unstable();
            rings.push(std::mem::replace(&mut ring, next));
        };
        let earlier = rings.iter().rev().scan(last, |state, ring| {
            *state = self.sources(*state).filter(|source| ring.binary_search(source).is_ok()).min()?;
            Some(*state)
        });
        let way = [last].into_iter().chain(earlier).map(|state| self.space.cells(state as u32));
        Ok(Found::Way(self.set([last]), way.collect()))
    }
}
