//! Sets of states as binary decision diagrams, over the commands of a flat model.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use cpss_compiler::flatten::{Flat, Section, Term};
use cpss_runtime::Observer;
use cpss_runtime::bytecode::Word;
use oxidd::bcdd::BCDDFunction as Bdd;
use oxidd::util::num::Natural;
use oxidd::util::{OptBool, SatCountCache};
use oxidd::{BooleanFunction, BooleanFunctionQuant, BooleanOperator, FunctionSubst, Subst};

use crate::ctl::{Attempt, Found, GaveUp, System};
use crate::encoding::Encoding;

/// The steps of one timer. It mentions the next state of only the cells that it can change.
struct Relation {
    steps: Bdd,
    present: Bdd,
    next: Bdd,
    to_next: Subst<Bdd>,
    to_present: Subst<Bdd>,
}

pub struct Symbolic<'f> {
    flat: &'f Flat,
    encoding: Encoding<'f>,
    observer: &'f Observer,
    timed: Vec<Relation>,
    instant: Vec<Relation>,
    settled: Bdd,
    /// The reachable states that have settled, and the others.
    reachable: Bdd,
    passing: Bdd,
    initial: Bdd,
    deadlocks: Bdd,
}

impl<'f> Symbolic<'f> {
    pub fn new(flat: &'f Flat, bytes: usize, observer: &'f Observer) -> Attempt<Symbolic<'f>> {
        let mut encoding = Encoding::new(flat, bytes)?;
        let mut relations = |sections: &[Section]| {
            sections.iter().map(|section| Relation::new(&mut encoding, section)).collect::<Attempt<Vec<_>>>()
        };
        let (timed, instant) = (relations(&flat.timed)?, relations(&flat.instant)?);
        let mut cells = flat.initial.iter().enumerate().rev();
        let start = cells.try_fold(encoding.everything.clone(), |rest, (cell, value)| {
            Attempt::Ok(rest.and(&encoding.has(cell, *value, false)?)?)
        })?;
        let (settled, deadlocks) = (encoding.condition(flat.is_settled)?, encoding.condition(flat.is_deadlocked)?);
        let [reachable, passing, initial] = [(); 3].map(|()| start.clone());
        let mut system =
            Symbolic { flat, encoding, observer, timed, instant, settled, reachable, passing, initial, deadlocks };

        let found = system.closure(&start, |set| {
            Ok(system.image(&system.timed, set, true)?.or(&system.image(&system.instant, set, true)?)?)
        })?;
        (system.reachable, system.passing) = (found.and(&system.settled)?, system.settled.imp_strict(&found)?);
        (system.initial, system.deadlocks) = (system.once_settled(&start)?, system.deadlocks.and(&found)?);
        Ok(system)
    }

    fn image(&self, relations: &[Relation], set: &Bdd, forwards: bool) -> Attempt<Bdd> {
        let mut images =
            relations.iter().map(|Relation { steps, present, next, to_next, to_present }| match forwards {
                true => steps.apply_exists(BooleanOperator::And, set, present)?.substitute(to_present),
                false => steps.apply_exists(BooleanOperator::And, &set.substitute(to_next)?, next),
            });
        let union = images.try_fold(self.encoding.nothing.clone(), |all, image| all.or(&image?))?;
        if self.observer.cancel.load(Relaxed) { Err(GaveUp) } else { Ok(union) }
    }

    fn closure(&self, set: &Bdd, step: impl Fn(&Bdd) -> Attempt<Bdd>) -> Attempt<Bdd> {
        let (mut found, mut newest) = (set.clone(), set.clone());
        while newest.satisfiable() {
            newest = found.imp_strict(&step(&newest)?)?;
            found = found.or(&newest)?;
        }
        Ok(found)
    }

    fn once_settled(&self, set: &Bdd) -> Attempt<Bdd> {
        Ok(self.closure(set, |set| self.image(&self.instant, set, true))?.and(&self.settled)?)
    }

    /// The set, and the states that can settle into it.
    fn settling_into(&self, set: &Bdd) -> Attempt<Bdd> {
        self.closure(set, |set| Ok(self.image(&self.instant, set, false)?.and(&self.passing)?))
    }

    fn successors(&self, set: &Bdd) -> Attempt<Bdd> {
        Ok(self.once_settled(&self.image(&self.timed, set, true)?)?.or(&set.and(&self.deadlocks)?)?)
    }

    pub fn atom(&mut self, term: Term) -> Attempt<Bdd> {
        Ok(self.encoding.condition(term)?.and(&self.reachable)?)
    }

    /// If a run can fault or go on for ever in no time: the settled states in which or from which it does.
    pub fn before_faults(&mut self) -> Attempt<Option<Bdd>> {
        let stuck = self.settling_into(&self.reachable)?.imp_strict(&self.passing)?;
        let in_query = self.atom(self.flat.query_faults)?;
        let before =
            self.image(&self.timed, &self.settling_into(&stuck)?, false)?.and(&self.reachable)?.or(&in_query)?;
        Ok((stuck.satisfiable() || in_query.satisfiable()).then_some(before))
    }

    pub fn state_count(&self) -> f64 {
        let bits = self.encoding.cells.iter().map(|bits| bits.numbers.len()).sum::<usize>() as u32;
        let all = 2 * bits + self.encoding.coins.len() as u32;
        // Before the shift, the count is beyond the range of a double for a state of a thousand bits.
        let count: Natural = self.reachable.sat_count::<_, std::hash::RandomState>(all, &mut SatCountCache::default());
        f64::from(&(count >> (all - bits))).min(f64::MAX)
    }
}

impl Relation {
    fn new(encoding: &mut Encoding, section: &Section) -> Attempt<Relation> {
        let branches = || {
            section
                .commands
                .iter()
                .flat_map(|command| command.branches.iter().map(move |branch| (command.guard, branch)))
        };
        let changed: BTreeSet<usize> =
            branches().flat_map(|(_, branch)| &branch.updates).map(|(cell, _)| *cell).collect();
        let conjunction = |encoding: &Encoding, bits: &[Bdd]| {
            bits.iter().rev().try_fold(encoding.everything.clone(), |all, bit| all.and(bit))
        };
        let (mut steps, coins) = (encoding.nothing.clone(), conjunction(encoding, &encoding.coins)?);
        for (guard, branch) in branches() {
            let mut step = encoding.everything.clone();
            for cell in changed.iter().rev() {
                let update = branch.updates.iter().find(|(updated, _)| updated == cell);
                step = step.and(&if let Some((_, value)) = update {
                    encoding.becomes(*cell, *value)?
                } else {
                    encoding.stays(*cell)?
                })?;
            }
            steps = steps.or(&step.apply_exists(BooleanOperator::And, &encoding.condition(guard)?, &coins)?)?;
        }
        let bits = || changed.iter().map(|cell| &encoding.cells[*cell]);
        let (present, next): (Vec<Bdd>, Vec<Bdd>) =
            bits().flat_map(|bits| bits.present.iter().cloned().zip(bits.next.iter().cloned())).unzip();
        let numbers =
            |offset: u32| bits().flat_map(|bits| &bits.numbers).map(|number| number + offset).collect::<Vec<u32>>();
        let (present_bits, next_bits) = (conjunction(encoding, &present)?, conjunction(encoding, &next)?);
        Ok(Relation {
            steps,
            present: present_bits,
            next: next_bits,
            to_next: Subst::new(numbers(0), next),
            to_present: Subst::new(numbers(1), present),
        })
    }
}

impl System for Symbolic<'_> {
    type Set = Bdd;

    fn all(&self) -> Bdd {
        self.reachable.clone()
    }

    fn initial(&self) -> Bdd {
        self.initial.clone()
    }

    fn deadlocks(&self) -> Bdd {
        self.deadlocks.clone()
    }

    fn and(&self, a: &Bdd, b: &Bdd) -> Attempt<Bdd> {
        Ok(a.and(b)?)
    }

    fn or(&self, a: &Bdd, b: &Bdd) -> Attempt<Bdd> {
        Ok(a.or(b)?)
    }

    fn minus(&self, a: &Bdd, b: &Bdd) -> Attempt<Bdd> {
        Ok(b.imp_strict(a)?)
    }

    fn is_empty(&self, set: &Bdd) -> bool {
        !set.satisfiable()
    }

    fn predecessors(&self, set: &Bdd) -> Attempt<Bdd> {
        Ok(self
            .image(&self.timed, &self.settling_into(set)?, false)?
            .and(&self.reachable)?
            .or(&set.and(&self.deadlocks)?)?)
    }

    fn pick(&self, set: &Bdd) -> Attempt<(Bdd, Vec<Word>)> {
        let cube = set.pick_cube(|_, _, _| false).ok_or(GaveUp)?;
        let (mut state, mut words) = (self.encoding.everything.clone(), Vec::new());
        for (index, (cell, bits)) in self.flat.cells.iter().zip(&self.encoding.cells).enumerate().rev() {
            let offset = bits
                .numbers
                .iter()
                .fold(0, |offset, number| 2 * offset + Word::from(cube[*number as usize] == OptBool::True));
            let value = cell.values.hull().0 + offset;
            state = state.and(&self.encoding.has(index, value, false)?)?;
            words.push(cell.reals.get_index(value as usize).copied().unwrap_or(value));
        }
        words.reverse();
        Ok((state, words))
    }

    fn reaching(&self, hold: &Bdd, goal: &Bdd) -> Attempt<Bdd> {
        self.closure(goal, |set| Ok(self.predecessors(set)?.and(hold)?))
    }

    fn lasting(&self, hold: &Bdd) -> Attempt<Bdd> {
        let mut kept = hold.clone();
        loop {
            let fewer = kept.and(&self.predecessors(&kept)?)?;
            if fewer == kept {
                return Ok(kept);
            }
            kept = fewer;
        }
    }

    fn search(&self, from: &Bdd, hold: &Bdd, goal: &Bdd, must_move: bool) -> Attempt<Found<Bdd>> {
        let mut seen = if must_move { self.minus(from, goal)? } else { from.clone() };
        // The states of `hold` at each distance, and all at the next.
        let (mut rings, mut ring) = (Vec::new(), from.clone());
        while must_move && rings.is_empty() || !ring.and(goal)?.satisfiable() {
            let held = ring.and(hold)?;
            if !held.satisfiable() {
                return Ok(Found::Furthest(rings.into_iter().skip(1).last().unwrap_or(held)));
            }
            ring = self.minus(&self.successors(&held)?, &seen)?;
            seen = seen.or(&ring)?;
            rings.push(held);
        }
        let (last, cells) = self.pick(&ring.and(goal)?)?;
        let (mut state, mut way) = (last.clone(), vec![cells]);
        for ring in rings.iter().rev() {
            let (earlier, cells) = self.pick(&ring.and(&self.predecessors(&state)?)?)?;
            state = earlier;
            way.push(cells);
        }
        Ok(Found::Way(last, way))
    }
}
