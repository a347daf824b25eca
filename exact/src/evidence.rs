//! The run that shows a verdict: a counterexample, or a witness.

use cpss_runtime::bytecode::Word;

use crate::ctl::{Attempt, Found, GaveUp, Labelled, Shape, System};

/// The cells of each state of a run.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub states: Vec<Vec<Word>>,
    /// The last state is this earlier one again, and the run goes round for ever.
    pub loops_to: Option<usize>,
}

/// The verdict, with a run unless it is true of all runs.
pub fn judge<S: System>(system: &S, formula: &Labelled<S>) -> Attempt<(bool, Option<Run>)> {
    let failing = system.minus(&system.initial(), &formula.states)?;
    let verdict = system.is_empty(&failing);
    let mut search = Search { system, at: if verdict { system.initial() } else { failing }, run: Run::default() };
    search.show(formula, verdict)?;
    if !verdict && search.run.states.is_empty() {
        search.run.states.push(system.pick(&search.at)?.1);
    }
    Ok((verdict, Some(search.run).filter(|run| !run.states.is_empty())))
}

/// A shortest run from the start into `goal`, which must be reachable.
pub fn way_to<S: System>(system: &S, goal: &S::Set) -> Attempt<Run> {
    let mut search = Search { system, at: system.initial(), run: Run::default() };
    search.go(&system.all(), goal, false).map(|()| search.run)
}

struct Search<'s, S: System> {
    system: &'s S,
    /// The last state of the run, or where it may start.
    at: S::Set,
    run: Run,
}

impl<S: System> Search<'_, S> {
    /// Extends the run for as long as one run can show that the formula has this value. Returns whether it did.
    fn show(&mut self, formula: &Labelled<S>, holds: bool) -> Attempt<bool> {
        let system = self.system;
        match (&formula.shape, holds) {
            (Shape::Not(inner), _) => cpss_compiler::with_stack(|| self.show(inner, !holds)),
            (Shape::Or(pair), false) => Ok(self.show(&pair[0], false)? || self.show(&pair[1], false)?),
            (Shape::Or(pair), true) => {
                let side = &pair[usize::from(system.is_empty(&system.and(&self.at, &pair[0].states)?))];
                self.at = system.and(&self.at, &side.states)?;
                self.show(side, true)
            }
            (Shape::Next(goal), true) => {
                self.go(&self.at.clone(), &goal.states, true).and_then(|()| self.show(goal, true)).map(|_| true)
            }
            (Shape::Until(hold, goal), true) => {
                self.go(hold, &goal.states, false).and_then(|()| self.show(goal, true)).map(|_| true)
            }
            (Shape::Forever, true) => self.circle(&formula.states).map(|()| true),
            _ => Ok(false),
        }
    }

    /// Appends a shortest way through `hold` into `goal`.
    fn go(&mut self, hold: &S::Set, goal: &S::Set, must_move: bool) -> Attempt<()> {
        let Found::Way(last, way) = self.system.search(&self.at, hold, goal, must_move)? else { return Err(GaveUp) };
        self.at = last;
        self.run.states.pop();
        self.run.states.extend(way.into_iter().rev());
        Ok(())
    }

    /// Appends a way into a cycle within `inside`, where every state has a successor, and once round it.
    fn circle(&mut self, inside: &S::Set) -> Attempt<()> {
        let system = self.system;
        let mut knot = system.pick(&self.at)?.0;
        // A state that is on no cycle leads to fewer states than the one before it, so this ends.
        while let Found::Furthest(states) = system.search(&knot, inside, &knot, true)? {
            knot = system.pick(&states)?.0;
        }
        self.go(inside, &knot, false)?;
        self.run.loops_to = Some(self.run.states.len() - 1);
        self.go(inside, &knot, true)
    }
}
