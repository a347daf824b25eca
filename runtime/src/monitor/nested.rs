//! Any path formula, by evaluating it over the recorded part of the run.
//!
//! Evaluating again only when the record has grown by a share of itself keeps the total cost linear.

use super::Moment;
use super::formula::Formula;
use super::history::History;
use super::signal::Position;
use crate::bytecode::{Path, Pc};
use crate::fault::{FaultKind, Trap};
use crate::machine::Machine;
use crate::{Reading, instant};

/// The most changes of its guards that a nested formula may have to keep in mind at once.
pub const MOST_REMEMBERED: usize = 2_000_000;
/// A history of this length costs too little to be worth shortening.
const SHORT_HISTORY: usize = 256;

pub struct Nested {
    formula: Formula,
    routines: Vec<Pc>,
    history: History,
    latest: Position,
    observations: usize,
    next_evaluation: usize,
    pub horizon: f64,
}

impl Nested {
    pub fn new(path: &Path<Pc>) -> Nested {
        let (formula, routines) = Formula::new(path);
        Nested {
            history: History::new(routines.len(), formula.has_next()),
            formula,
            routines,
            latest: Position::START,
            observations: 0,
            next_evaluation: 0,
            horizon: path.horizon(),
        }
    }

    pub fn reset(&mut self) {
        self.formula.reset();
        self.history.clear();
        (self.latest, self.observations, self.next_evaluation) = (Position::START, 0, 0);
    }

    pub fn observe(
        &mut self,
        machine: &mut Machine,
        moment: Moment,
        transition: bool,
    ) -> Result<Option<Reading>, Trap> {
        let now = machine.now();
        let position = match moment {
            Moment::JustAfter => Position::just_after(now),
            Moment::Instant if instant::before(self.latest.time, now) => Position::first_at(now),
            Moment::Instant if transition => self.latest.successor(),
            Moment::Instant => self.latest,
        };
        if moment == Moment::JustAfter && !instant::before(now, self.horizon) {
            return Ok(Some(self.formula.evaluate(&self.history, position, true).unwrap_or(Reading::Undecided)));
        }
        for (atom, routine) in self.routines.iter().enumerate() {
            if !self.history.is_final(atom) {
                self.history.note_atom(atom, machine.execute(*routine)?, position);
            }
        }
        if transition {
            self.history.note_transition(position);
        }
        self.latest = position;
        self.observations += 1;
        if self.observations <= self.next_evaluation { Ok(None) } else { self.review() }
    }

    fn review(&mut self) -> Result<Option<Reading>, Trap> {
        let reading = self.formula.evaluate(&self.history, self.latest.successor(), self.horizon.is_infinite());
        if reading.is_none() && self.history.len() > SHORT_HISTORY {
            self.formula.forget(&mut self.history, self.latest.time);
            if self.history.len() > MOST_REMEMBERED {
                return Err(Trap { pc: self.routines[0], kind: FaultKind::TooMuchToRemember });
            }
        }
        let remembered = self.history.len().max(4 * SHORT_HISTORY);
        self.next_evaluation = self.observations + self.observations.min(remembered) / 4;
        Ok(reading)
    }

    pub fn conclude(&mut self, time: f64) -> Option<Reading> {
        let later = instant::before(self.latest.time, time);
        let known_until = if later { Position::first_at(time) } else { self.latest.successor() };
        (self.observations > 0).then(|| self.formula.evaluate(&self.history, known_until, true)).flatten()
    }
}
